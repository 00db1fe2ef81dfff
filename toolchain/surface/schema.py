"""JSON Schemas for a surface's data and for a parameter's value, for programs that speak no WIT.

Each pattern means the same in ECMA-262, Python and RE2, so none looks ahead or names a surrogate.
"""

import math
import sys
from collections.abc import Callable

from toolchain.formats.jsontext import Json
from toolchain.formats.ranges import range_pattern
from toolchain.surface.model import Field, Parameter, Section, Surface
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant
from toolchain.wit.values import F32_OVERFLOW, MAX_SAFE_INTEGER

Schema = dict[str, Json]

_FORMATS = {
    "multiline": "Text of several lines.",
    "code": "Text in which every space counts.",
    "secret": "A secret. Never show or log it.",
    "url": "A URL, with its scheme.",
    "date": "A day, as YYYY-MM-DD.",
    "timestamp": "Milliseconds since 1970 began in UTC.",
    "percent": "A share of 1.",
    "bytes": "A size in bytes.",
}
_LARGEST = {"f32": math.nextafter(F32_OVERFLOW, 0), "f64": sys.float_info.max}


def data_schema(surface: Surface) -> Json:
    """Build the schema of a surface's data. It accepts all valid data, and also a lone surrogate."""
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"The data of {surface.id}"}
    schema = _schema(surface.data_type, _primitive)
    for section in surface.sections:
        _describe(section, schema["properties"][section.name])
    return head | schema


def argument_schema(parameter: Parameter) -> Schema:
    """Build the schema of the values that an agent may send for a parameter."""

    # A parameter with bounds has only one primitive in its type, so they cannot reach another.
    def primitive(name: str) -> Schema:
        schema = _primitive(name, parameter.min, parameter.max)
        if name == "string" and parameter.spelling:
            schema |= _spelled(parameter.spelling.pattern)
        elif name in ("u64", "s64"):
            least = schema["minimum"]
            most = schema["maximum"]
            # Many clients hold a number as a double, which would round a larger one unnoticed.
            schema["minimum"] = max(least, -MAX_SAFE_INTEGER)
            schema["maximum"] = min(most, MAX_SAFE_INTEGER)
            if max(-least, most) > MAX_SAFE_INTEGER:
                schema["description"] = f"From {least} to {most}. Beyond 15 digits, write it as a string."
        return schema

    return _schema(parameter.type, primitive)


def closed_object(properties: dict[str, Schema], required: list[str]) -> Schema:
    return {
        "type": "object",
        "properties": properties,
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


def reading(style: Field | Parameter) -> str | None:
    """Say in a sentence what `format`, `unit` and `decimals` say of a value."""
    if style.format:
        return _FORMATS[style.format]
    unit = f" {style.unit}" if style.unit else ""
    if style.decimals:
        return f"In steps of 0.{'1':0>{style.decimals}}{unit}, so {10**style.decimals} is 1{unit}."
    return f"In{unit}." if unit else None


def _describe(member: Field | Section, schema: Schema) -> None:
    """Add to a member's schema how its fields read, which does not decide whether data is valid."""
    if isinstance(member, Section):
        row = schema["items"] if member.collection else schema
        for name, inner in member.members.items():
            _describe(inner, row["properties"][name])
    elif description := reading(member):
        schema["description"] = description


def _schema(type: Type | None, primitive: Callable[[str], Schema]) -> Schema:
    def inner(part: Type | None) -> Schema:
        return _schema(part, primitive)

    match type:
        case None:
            return {"type": "null"}
        case Primitive():
            return primitive(type.name)
        case Option(item):
            some = closed_object({"some": inner(item)}, ["some"]) if isinstance(item, Option) else inner(item)
            return {"anyOf": [{"type": "null"}, some]}
        case List(item):
            return {"type": "array", "items": inner(item)}
        case Tuple(items):
            # To a validator of draft 7, `"items": false` would forbid every item.
            length = {"minItems": len(items), "maxItems": len(items)}
            return {"type": "array", "prefixItems": list(map(inner, items)), **length}
        case Record(fields):
            required = [name for name, item in fields if not isinstance(item, Option)]
            return closed_object({name: inner(item) for name, item in fields}, required)
        case Enum(names):
            return {"type": "string", "enum": list(names)}
        case Flags(names):
            return {"type": "array", "items": inner(Enum(names)), "uniqueItems": True}
        case Variant() | Result():
            cases = {name: inner(payload) for name, payload in type.cases}
            return closed_object(cases, []) | {"minProperties": 1, "maxProperties": 1}


def _primitive(name: str, least: float | None = None, most: float | None = None) -> Schema:
    """Build the schema of a primitive type, within the bounds of its value or its length."""
    if name == "bool":
        return {"type": "boolean"}
    if name == "char":
        return _primitive("string", 1, 1)
    if name == "string":
        lengths = {"minLength": least, "maxLength": most}
        return {"type": "string"} | {key: length for key, length in lengths.items() if length is not None}
    span = types.INTEGERS.get(name) or (-_LARGEST[name], _LARGEST[name])
    least = span[0] if least is None else least
    most = span[-1] if most is None else most
    schema = {"type": "number" if name in types.FLOATS else "integer", "minimum": least, "maximum": most}
    if name in ("u64", "s64"):
        return schema | {"type": ["integer", "string"]} | _spelled(range_pattern(int(least), int(most)))
    return schema


def _spelled(pattern: str) -> Schema:
    """Require a text to match as a whole. Python's `$` alone also matches before a last line feed."""
    return {"pattern": f"^(?:{pattern})$", "not": {"type": "string", "pattern": r"\n"}}
