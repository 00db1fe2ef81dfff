"""Check messages against the official A2UI v0.9 schemas, as a copy of `@a2ui/web_core` ships them."""

import json
from collections.abc import Iterator
from pathlib import Path

from toolchain.a2ui.client.catalog import BASE, Catalog, basic_catalog, official_schema
from toolchain.a2ui.client.messages import KINDS, VERSIONS
from toolchain.a2ui.client.parts import Anatomy, Part, below
from toolchain.base.diagnostics import listed
from toolchain.formats.jsontext import Json, describe
from toolchain.formats.schemas import Schemas, Violation, tagged

# The official schema takes twice as long to apply with each level.
MAX_CALL_DEPTH = 8
_CATALOG = BASE + "catalog.json"


class Protocol:
    """The schemas of one package, with its basic catalog or a custom one."""

    def __init__(self, package: Path, custom: Catalog | None = None) -> None:
        names = ("server_to_client.json", "common_types.json")
        documents = {BASE + name: official_schema(package, name) for name in names}
        catalog = custom.checkable if custom else basic_catalog(package)
        self.catalog_id: str = catalog["catalogId"]
        # The other schemas know the catalog in use by this placeholder.
        self._schemas = Schemas({**documents, _CATALOG: _for_checking(catalog)})
        self._anatomy = Anatomy(catalog, self._fits)
        self._components: dict[str, list[Violation]] = {}

    def violations(self, message: Json) -> Iterator[Violation]:
        """Say what is wrong with a message that a server sends."""
        keys = message if isinstance(message, dict) else ()
        kind = next((kind for kind in KINDS if kind in keys), None)
        if kind is None:
            expected = f"expected a v0.9 message, with one of the keys {listed(KINDS)}"
            yield Violation((), f"{expected}, found {describe(message)}")
            return
        # v0.9.1 has the same messages, but no schemas of its own.
        if message.get("version") in VERSIONS:
            message = {**message, "version": VERSIONS[0]}
        name = f"{kind[0].upper()}{kind[1:]}Message"
        yield from self._schemas.violations(f"{BASE}server_to_client.json#/$defs/{name}", message)
        components = message[kind].get("components") if isinstance(message[kind], dict) else None
        for index, component in enumerate(components if isinstance(components, list) else ()):
            for violation in self._component(component):
                yield violation._replace(pointer=(kind, "components", index, *violation.pointer))

    def parts(self, message: Json) -> list[list[Part]]:
        """Find the parts of each component in a message. One that breaks its schema has none."""
        match message:
            case {"updateComponents": {"components": list(components)}}:
                return [[] if self._component(each) else self._anatomy.parts(each) for each in components]
        return []

    def _fits(self, reference: str, value: Json) -> bool:
        return not self._schemas.violations(_CATALOG + reference, value)

    def _component(self, component: Json) -> list[Violation]:
        """Say what is wrong with a component. One that was met before is not checked again."""
        # Any string is a valid id, so components that differ only in theirs share an answer.
        if isinstance(component, dict) and isinstance(component.get("id"), str):
            component = {**component, "id": ""}
        if _call_depth(component) > MAX_CALL_DEPTH:
            return [Violation((), f"function calls nest deeper than the limit of {MAX_CALL_DEPTH}")]
        key = json.dumps(component)
        if key not in self._components:
            reference = _CATALOG + "#/$defs/oneComponent"
            self._components[key] = self._schemas.violations(reference, component)
        return self._components[key]


def _for_checking(catalog: Json) -> Json:
    """Give a catalog the definitions that the protocol's schemas refer to.

    The official `oneOf` tries every component, and reports why each does not fit. So a message's own
    schema lets any component pass, and `oneComponent` tries only the one that is named.
    """
    envelope = {"id": True, "component": True}
    components = {
        name: {**schema, "properties": envelope | schema.get("properties", {})}
        for name, schema in catalog["components"].items()
    }
    declared = catalog.get("functions", {})
    if isinstance(declared, list):
        declared = {function["name"]: {} for function in declared}
    # Where a function's schema does not describe the whole call, the client checks the arguments.
    functions: Json = {name: s if "call" in s.get("properties", ()) else {} for name, s in declared.items()}
    has_id = {"required": ["id"], "properties": {"id": {"type": "string"}}}
    definitions = {
        "theme": True,
        **catalog.get("$defs", {}),
        "anyComponent": True,
        "oneComponent": {
            **tagged("component", {name: below("#", "components", name) for name in components}),
            "allOf": [has_id],
        },
        "anyFunction": tagged("call", {name: below("#", "$defs", "calls", name) for name in functions}),
        "calls": functions,
    }
    return {**catalog, "components": components, "$defs": definitions}


def _call_depth(value: Json) -> int:
    if isinstance(value, dict):
        deepest = max(map(_call_depth, value.values()), default=0)
        return deepest + 1 if "call" in value else deepest
    return max(map(_call_depth, value), default=0) if isinstance(value, list) else 0
