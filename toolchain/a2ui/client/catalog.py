"""Read a host's own catalog: one JSON Schema file with its components and functions.

Invariant: every `$ref` of a `Catalog` leads into the catalog itself or to one of the protocol's common types.
What it takes from the basic catalog is copied in from the client's package. No `$ref` is fetched.
"""

import json
import re
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from jsonschema import Draft202012Validator

from toolchain.a2ui.lower import BASIC_CATALOG
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, clipped
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.schemas import Schemas

BASE = "https://a2ui.org/specification/v0_9/"
COMMON = BASE + "common_types.json#/$defs/"
# The client knows these by their names, whichever document a `$ref` gives.
COMMON_TYPES = frozenset(
    {
        *("AccessibilityAttributes", "Action", "CheckRule", "Checkable", "ChildList", "ComponentCommon"),
        *("ComponentId", "DataBinding", "FunctionCall"),
        *("DynamicBoolean", "DynamicNumber", "DynamicString", "DynamicStringList", "DynamicValue"),
    }
)
COMBINATIONS = ("allOf", "anyOf", "oneOf")

_BAD = "client/bad-catalog"
# The second is its address in earlier releases of the specification.
_BASIC_NAMES = (BASIC_CATALOG, BASE + "basic_catalog.json")
_ANNOTATIONS = {"title", "description", "default", "$comment"}
_SCHEMA = {"type": "object", "$ref": Draft202012Validator.META_SCHEMA["$id"]}
_DEFINITIONS = {"type": "object", "additionalProperties": {"$ref": _SCHEMA["$ref"]}}
_NAMED = {"type": "object", "required": ["name"], "properties": {"name": {"type": "string"}}}
_SHAPE = {
    "type": "object",
    "required": ["catalogId", "components"],
    "properties": {
        "catalogId": {"type": "string", "minLength": 1},
        "protocolVersion": {"enum": ["0.9", "0.9.1", "v0.9", "v0.9.1"]},
        "components": {"type": "object", "additionalProperties": _SCHEMA},
        "functions": {"type": ["object", "array"], "additionalProperties": _SCHEMA, "items": _NAMED},
        "$defs": _DEFINITIONS,
        "definitions": _DEFINITIONS,
    },
}


@dataclass(frozen=True)
class Catalog:
    id: str
    document: Json
    """What the client loads."""
    checkable: Json
    """The same without the patterns that only JavaScript reads. The client checks those."""


def load_catalog(path: Path, find_client: Callable[[], Path]) -> Catalog:
    """Read a catalog, or raise `Refused` with all that is wrong with it.

    The client's folder is asked for only if the catalog refers to the basic one.
    """
    source = jsontext.read(path)
    document = source.value
    findings = Findings()
    references = []
    if isinstance(document, dict):
        if "$id" in document:
            document.setdefault("catalogId", document["$id"])
        references = _settle(document, cache(lambda: basic_catalog(find_client())), source.locate, findings)
    checkable = _without_foreign_patterns(document)
    schemas = Schemas({"urn:catalog": _SHAPE})
    for pointer, message, hint in schemas.violations("urn:catalog", checkable):
        findings.error(_BAD, f"not an A2UI v0.9 catalog: {message}", source.locate(pointer), hint)
    findings.refuse_if_failed()
    for reference, at in references:
        if schemas.violations(_SCHEMA["$ref"], target(checkable, reference)):
            findings.error(_BAD, f"`{clipped(reference, 120)}` leads to no schema", source.locate(at))
    findings.refuse_if_failed()
    for reference, at in references:
        if _loops(checkable, reference):
            findings.error(_BAD, f"`{clipped(reference, 120)}` is defined by itself", source.locate(at))
    findings.refuse_if_failed()
    return Catalog(document["catalogId"], document, checkable)


def basic_catalog(package: Path) -> Json:
    """Read the basic catalog of a copy of the client. Older ones keep it under another name."""
    return official_schema(package, "catalogs/basic/catalog.json", "basic_catalog.json")


def official_schema(package: Path, *names: str) -> Json:
    """Read the first of these files that a copy of the client has among its schemas."""
    for name in names:
        with suppress(FileNotFoundError, ValueError):
            return json.loads((package / "src/v0_9/schemas" / name).read_bytes())
    message = f"the client in `{package.as_posix()}` has no readable A2UI v0.9 schemas"
    hint = "install `@a2ui/web_core` 0.9.2 or later"
    raise CannotRun(Diagnostic("client/unusable", message, help=hint))


def target(document: Json, reference: str) -> Json:
    """Find what a reference such as `#/$defs/Name` leads to, or None."""
    if not reference.startswith("#/"):
        return None
    for step in unquote(reference).split("/")[1:]:
        if isinstance(document, list):
            document = {str(index): item for index, item in enumerate(document)}
        if not isinstance(document, dict):
            return None
        document = document.get(step.replace("~1", "/").replace("~0", "~"))
    return document


def _settle(
    document: Json, basic: Callable[[], Json], locate: Locate, findings: Findings
) -> list[tuple[str, Pointer]]:
    """Give each `$ref` one spelling. Report those that leave the file, and return those that stay in it."""
    references = []
    own_names = ("", "catalog.json", document.get("$id"), document.get("catalogId"))
    pending: list[tuple[Json, Pointer]] = [(document, ())]
    while pending:
        node, at = pending.pop()
        members = node.items() if isinstance(node, dict) else enumerate(node)
        pending += [(item, (*at, key)) for key, item in members if isinstance(item, dict | list)][::-1]
        if isinstance(node, list):
            continue
        # The client ignores these, and jsonschema would start a new document at them.
        for key in ("$id", "$schema"):
            if at and isinstance(node.get(key), str):
                del node[key]
        if "$dynamicRef" in node:
            findings.error(_BAD, "the client knows no `$dynamicRef`", locate(at), "write `$ref`")
        if not isinstance(reference := node.get("$ref"), str):
            continue
        file, _, fragment = reference.partition("#")
        name = re.sub(r"^/(\$defs|definitions)/", "", fragment)
        place = locate((*at, "$ref"))
        if name in COMMON_TYPES:
            node["$ref"] = COMMON + name
        elif file in _BASIC_NAMES and file not in own_names:
            if isinstance(definition := target(basic(), f"#{fragment}"), dict):
                pending.append(_copy_in(definition, node, at))
            else:
                findings.error(_BAD, f"the basic catalog has no `#{clipped(fragment, 120)}`", place)
        elif file not in own_names:
            message = f"`{clipped(reference, 120)}` is outside the catalog, and no `$ref` is fetched"
            findings.error(_BAD, message, place, "copy that definition into this file")
        else:
            node["$ref"] = f"#{fragment}"
            references.append((node["$ref"], (*at, "$ref")))
    return references


def _copy_in(definition: Json, node: Json, at: Pointer) -> tuple[Json, Pointer]:
    """Put a definition of the basic catalog in place of a node's `$ref`. Return the copy and its place."""
    # The definition's own references lead into the basic catalog too.
    copy = json.loads(json.dumps(definition).replace('"$ref": "#', f'"$ref": "{BASIC_CATALOG}#'))
    del node["$ref"]
    if node.keys() <= _ANNOTATIONS:
        node |= copy | node
        return node, at
    # Other keywords apply beside the definition, and could change its meaning from within.
    branches = node.setdefault("allOf", [])
    if isinstance(branches, list):
        branches.append(copy)
    return copy, (*at, "allOf")


def _loops(document: Json, reference: str) -> bool:
    """Whether a definition leads back to itself with no step into the value, so that no check of it ends."""
    seen = set()
    pending = [target(document, reference)]
    while pending:
        schema = pending.pop()
        if not isinstance(schema, dict):
            continue
        # These keywords apply another schema to the same value.
        pending += [branch for keyword in COMBINATIONS for branch in schema.get(keyword, ())]
        pending += [schema.get(keyword) for keyword in ("not", "if", "then", "else")]
        pending += schema.get("dependentSchemas", {}).values()
        inner = schema.get("$ref", "")
        if inner.startswith("#") and inner not in seen:
            seen.add(inner)
            pending.append(target(document, inner))
    return reference in seen


def _without_foreign_patterns(node: Json) -> Json:
    if isinstance(node, list):
        return list(map(_without_foreign_patterns, node))
    if not isinstance(node, dict):
        return node
    is_foreign = isinstance(node.get("pattern"), str) and not _compiles(node["pattern"])
    kept = [key for key in node if not (is_foreign and key == "pattern")]
    return {key: _without_foreign_patterns(node[key]) for key in kept}


def _compiles(pattern: str) -> bool:
    """Whether Python reads a pattern, and with no warning. Some are JavaScript's alone, as with `\\p{L}`."""
    try:
        with warnings.catch_warnings(action="error"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, Warning):
        return False
    return True
