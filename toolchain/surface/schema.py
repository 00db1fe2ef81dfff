"""A JSON Schema for a surface's data, for hosts and editors that speak no WIT."""

from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field, Section, Surface
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant
from toolchain.wit.values import F32_OVERFLOW

_FORMATS = {
    "multiline": "Text of several lines.",
    "code": "Text in which every space counts.",
    "secret": "A secret. Never show or log it.",
    "url": "A URL.",
    "date": "A day, as YYYY-MM-DD.",
    "timestamp": "Milliseconds since 1970 began in UTC.",
    "percent": "A share of 1.",
    "bytes": "A size in bytes.",
}


def data_schema(surface: Surface) -> Json:
    """Build the schema of a surface's data.

    It accepts all valid data. It cannot check the range of a 64-bit number that is written
    as a string, or refuse a lone surrogate.
    """
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": f"The data of {surface.id}"}
    schema = _schema(surface.data_type)
    for section in surface.sections:
        _describe(section, schema["properties"][section.name])
    return head | schema


def _describe(member: Field | Section, schema: dict[str, Json]) -> None:
    """Add to a member's schema what the `format`, `unit` and `decimals` of its fields say.

    They become a description and no rule, because they do not decide whether data is valid.
    """
    if isinstance(member, Section):
        row = schema["items"] if member.collection else schema
        for name, inner in member.members.items():
            _describe(inner, row["properties"][name])
    elif member.format:
        schema["description"] = _FORMATS[member.format]
    elif member.decimals:
        step = f"0.{'1':0>{member.decimals}} {member.unit or ''}".rstrip()
        schema["description"] = f"In steps of {step}."
    elif member.unit:
        schema["description"] = f"In {member.unit}."


def _schema(type: Type | None) -> dict[str, Json]:
    match type:
        case None:
            return {"type": "null"}
        case Primitive():
            return _primitive(type.name)
        case Option(item):
            some = _object({"some": item}, ["some"]) if isinstance(item, Option) else _schema(item)
            return {"anyOf": [{"type": "null"}, some]}
        case List(item):
            return {"type": "array", "items": _schema(item)}
        case Tuple(items):
            return {
                "type": "array",
                "prefixItems": list(map(_schema, items)),
                "minItems": len(items),
                "items": False,
            }
        case Record(fields):
            return _object(dict(fields), [name for name, item in fields if not isinstance(item, Option)])
        case Enum(names):
            return {"enum": list(names)}
        case Flags(names):
            return {"type": "array", "items": {"enum": list(names)}, "uniqueItems": True}
        case Variant() | Result():
            return _object(dict(type.cases), []) | {"minProperties": 1, "maxProperties": 1}


def _object(members: dict[str, Type | None], required: list[str]) -> dict[str, Json]:
    properties = {name: _schema(type) for name, type in members.items()}
    return {
        "type": "object",
        "properties": properties,
        **({"required": required} if required else {}),
        "additionalProperties": False,
    }


def _primitive(name: str) -> dict[str, Json]:
    if span := types.INTEGERS.get(name):
        bounds = {"type": "integer", "minimum": span[0], "maximum": span[-1]}
        if not name.endswith("64"):
            return bounds
        sign = "-?" if span[0] < 0 else ""
        more_digits = len(str(span[-1])) - 1
        return bounds | {
            "type": ["integer", "string"],
            "pattern": f"^(0|{sign}[1-9][0-9]{{0,{more_digits}}})$",
        }
    others: dict[str, Json] = {
        "bool": {"type": "boolean"},
        "string": {"type": "string"},
        "char": {"type": "string", "minLength": 1, "maxLength": 1},
        "f32": {"type": "number", "exclusiveMinimum": -F32_OVERFLOW, "exclusiveMaximum": F32_OVERFLOW},
        "f64": {"type": "number"},
    }
    return dict(others[name])
