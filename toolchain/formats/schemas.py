"""Check a value against JSON Schemas that are already at hand, and say where it goes wrong.

Invariant: no schema is fetched. A reference leads to one of the given documents, or it fails.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from jsonschema import Draft202012Validator, ValidationError, validators
from referencing import Registry
from referencing.jsonschema import DRAFT202012

from toolchain.base.diagnostics import clipped, listed, suggest
from toolchain.formats.jsontext import Json, Pointer, describe, inline


class Violation(NamedTuple):
    pointer: Pointer
    message: str
    help: str | None = None


class Schemas:
    """Draft 2020-12 documents, each under its URI."""

    def __init__(self, documents: Mapping[str, Json]) -> None:
        # On meeting `$schema`, jsonschema would go back to its own validator, which lacks `tagged`.
        self._registry: Registry[Any] = Registry().with_resources(
            (uri, DRAFT202012.create_resource({**_without(document, "$schema"), "$id": uri}))
            for uri, document in documents.items()
        )

    def violations(self, reference: str, value: Json) -> list[Violation]:
        """Check a value against the schema at the URI `reference`."""
        validator = _Validator({"$ref": reference}, registry=self._registry, format_checker=_FORMATS)
        try:
            causes = _causes(validator.iter_errors(value))
            return list(dict.fromkeys(map(_violation, causes)))
        except RecursionError:
            return [Violation((), "the value nests too deeply to be checked")]


def tagged(key: str, references: Mapping[str, str]) -> Json:
    """A `oneOf` whose branches differ in the constant under `key`. Only the one named is tried."""
    return {
        "type": "object",
        "required": [key],
        "properties": {key: {"enum": list(references)}},
        "tagged": (key, references),
    }


def _tagged(validator: Any, choice: Any, value: Json, _: Json) -> Iterator[ValidationError]:
    """Apply the keyword that `tagged` writes."""
    key, references = choice
    if isinstance(value, dict) and isinstance(value.get(key), str) and value[key] in references:
        yield from validator.descend(value, {"$ref": references[value[key]]})


def _without(document: Json, key: str) -> Json:
    return {name: value for name, value in document.items() if name != key}


def _causes(errors: Iterable[ValidationError]) -> Iterator[ValidationError]:
    """The errors worth reporting. For a union, they are those of the branch that the value is nearest to."""
    found = list(errors)
    # A failed subschema makes all its properties count as unevaluated.
    direct = [error for error in found if error.validator != "unevaluatedProperties"]
    for error in direct or found:
        branches = defaultdict(list)
        for inner in error.context or ():
            branches[inner.relative_schema_path[0]].append(inner)
        near = [branch for branch in branches.values() if not _fails(branch, "type")]
        if near:
            nearest = min(near, key=lambda branch: (_fails(branch, "required"), len(branch)))
            yield from _causes(nearest)
        else:
            yield error


def _fails(branch: list[ValidationError], keyword: str) -> bool:
    """Whether the value itself, and not something within it, fails this keyword of the branch."""
    return any(error.validator == keyword and not error.relative_path for error in branch)


def _violation(error: ValidationError) -> Violation:
    pointer = tuple(error.absolute_path)
    found = describe(error.instance)
    expected: Json = error.validator_value
    match error.validator:
        case "type":
            return Violation(pointer, f"expected the type {inline(expected)}, found {found}")
        case "const":
            return Violation(pointer, f"expected {inline(expected)}, found {found}")
        case "enum" if not expected:
            return Violation(pointer, f"found {found}, but the schema offers nothing here")
        case "enum":
            names = list(map(str, expected))
            hint = suggest(error.instance, names) if isinstance(error.instance, str) else None
            return Violation(pointer, f"expected one of {listed(names)}, found {found}", hint)
        case "oneOf" | "anyOf":
            return Violation(pointer, f"{found} is none of the forms allowed here")
    text = error.message.replace(repr(error.instance), found, 1)
    return Violation(pointer, clipped(text[0].lower() + text[1:], 200))


# These checks of `format` need the packages rfc3339-validator and rfc3986-validator.
_FORMATS = Draft202012Validator.FORMAT_CHECKER
_Validator = validators.extend(Draft202012Validator, {"tagged": _tagged})  # type: ignore[no-untyped-call]
