"""Find a component's children, bindings and actions from its catalog's schema, be that basic or custom."""

import re
from collections.abc import Callable, Iterator
from enum import StrEnum
from typing import NamedTuple
from urllib.parse import quote

from toolchain.a2ui.client.catalog import COMBINATIONS, target
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Pointer


class Role(StrEnum):
    """What a part of a component is. Each value is the protocol's name for its type."""

    CHILD = "ComponentId"
    TEMPLATE = "ChildList"
    ACTION = "Action"
    CHECK = "CheckRule"
    CHECKABLE = "Checkable"
    """The whole component, if it may have checks. Such a one is an input or a button."""
    STRING = "DynamicString"
    NUMBER = "DynamicNumber"
    BOOLEAN = "DynamicBoolean"
    STRINGS = "DynamicStringList"
    VALUE = "DynamicValue"


class Part(NamedTuple):
    role: Role
    at: Pointer


def _reference(name: str) -> Json:
    return {"$ref": f"#/$defs/{name}"}


_ROLES = {role.value: role for role in Role} | {"DataBinding": Role.VALUE, "FunctionCall": Role.VALUE}
# The common types that only hold others.
_HOLDERS = {
    "ComponentCommon": {"properties": {"accessibility": _reference("AccessibilityAttributes")}},
    "AccessibilityAttributes": {"additionalProperties": _reference(Role.STRING)},
    "Checkable": {"properties": {"checks": {"items": _reference(Role.CHECK)}}},
}
# A catalog may spell a common type out. The client then knows it by these keys.
_SHAPES = {
    frozenset({"componentId", "path"}): Role.TEMPLATE,
    frozenset({"event"}): Role.ACTION,
    frozenset({"functionCall"}): Role.ACTION,
}
# The client also takes these properties for children, if their schema says nothing else.
_NAMED = {"child": Role.CHILD, "children": Role.TEMPLATE}


class Anatomy:
    """The parts of one catalog's components. `fits` tests a value against the schema at a reference."""

    def __init__(self, catalog: Json, fits: Callable[[str, Json], bool]) -> None:
        self._catalog = catalog
        self._fits = fits

    def parts(self, component: Json) -> list[Part]:
        """List the parts of a component that fits its schema. A scalar is no part, but for an id."""
        name = component["component"]
        schema = self._catalog["components"][name]
        body = {key: value for key, value in component.items() if key not in ("id", "component")}
        found: dict[Pointer, Role] = {}
        for role, at in self._walk(schema, below("#", "components", name), body, ()):
            found.setdefault(at, role)
        return [Part(role, at) for at, role in found.items()]

    def _walk(self, schema: Json, uri: str, value: Json, at: Pointer) -> Iterator[Part]:
        """Yield the parts of the value at `at`, which fits the schema at `uri`."""
        if not isinstance(schema, dict):
            return
        name = _type_name(schema)
        if name == Role.CHECKABLE or (not at and "checks" in schema.get("properties", ())):
            yield Part(Role.CHECKABLE, ())
        if name in _HOLDERS:
            yield from self._walk(_HOLDERS[name], uri, value, at)
        elif role := _ROLES.get(name) or _SHAPES.get(frozenset(schema.get("properties", ()))):
            yield from _parts_of(role, value, at)
            return
        elif "$ref" in schema:
            yield from self._walk(target(self._catalog, schema["$ref"]), schema["$ref"], value, at)
        yield from self._walk_branches(schema, uri, value, at)
        yield from self._walk_members(schema, uri, value, at)

    def _walk_branches(self, schema: Json, uri: str, value: Json, at: Pointer) -> Iterator[Part]:
        for keyword in COMBINATIONS:
            for index, branch in enumerate(schema.get(keyword, ())):
                here = below(uri, keyword, index)
                if keyword == "allOf":
                    yield from self._walk(branch, here, value, at)
                elif self._fits(here, value):
                    is_binding = isinstance(branch, dict) and set(branch.get("properties", ())) == {"path"}
                    known_as = _reference("DataBinding") if is_binding else branch
                    yield from self._walk(known_as, here, value, at)

    def _walk_members(self, schema: Json, uri: str, value: Json, at: Pointer) -> Iterator[Part]:
        if isinstance(value, list):
            for index, item in enumerate(value):
                yield from self._walk(schema.get("items"), below(uri, "items"), item, (*at, index))
        elif isinstance(value, dict):
            properties = schema.get("properties", {})
            for key, item in value.items():
                steps = ("properties", key) if key in properties else ("additionalProperties",)
                inner = properties.get(key, schema.get("additionalProperties"))
                yield from self._walk(inner, below(uri, *steps), item, (*at, key))
                if key in _NAMED:
                    yield from _parts_of(_NAMED[key], item, (*at, key))


def below(uri: str, *steps: str | int) -> str:
    """Extend a reference by steps into its schema."""
    return uri + quote(jsontext.pointer_text(steps), errors="replace")


def _type_name(schema: Json) -> str:
    """Name the type that a schema refers to. A catalog that a client wrote out says it in a description."""
    reference = schema.get("$ref") or schema.get("description", "")
    found = re.match(r"(?:REF:)?[^\s|]*#/\$defs/(\w+)(?:\||$)", reference)
    return found[1] if found else ""


def _parts_of(role: Role, value: Json, at: Pointer) -> Iterator[Part]:
    match role, value:
        case Role.TEMPLATE, list():
            for index, item in enumerate(value):
                yield from _parts_of(Role.CHILD, item, (*at, index))
        case (Role.CHILD, str()) | (Role.TEMPLATE, {"componentId": str(), "path": str()}):
            yield Part(role, at)
        case _, dict() | list() if role not in (Role.CHILD, Role.TEMPLATE):
            yield Part(role, at)
