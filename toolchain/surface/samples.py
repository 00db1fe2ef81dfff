"""Plausible data for a surface that has none yet. It is the same on every run."""

from toolchain.formats.jsontext import Json
from toolchain.surface.model import Section, Surface
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant


def sample_data(surface: Surface) -> Json:
    return {section.name: _section(section, rows=2, row=0) for section in surface.sections}


def sample_value(type: Type, name: str, row: int = 0) -> Json:
    """Make up a canonical value for something called `name`.

    An option is none in odd rows, so that a list shows both of its states.
    """
    match type:
        case Primitive():
            return _primitive(type, name, row)
        case Option():
            if row % 2:
                return None
            value = sample_value(type.item, name, row)
            return {"some": value} if isinstance(type.item, Option) else value
        case List():
            count = 2 if isinstance(type.item, Primitive) else 1
            return [sample_value(type.item, name, row + index) for index in range(count)]
        case Tuple():
            return [sample_value(item, name, row) for item in type.items]
        case Record():
            return {field: sample_value(item, field, row) for field, item in type.fields}
        case Enum():
            return type.names[row % len(type.names)]
        case Flags():
            return list(type.names[: row + 1])
        case Variant() | Result():
            case, payload = type.cases[row % len(type.cases)]
            return {case: sample_value(payload, name, row) if payload else None}


def _section(section: Section, rows: int, row: int) -> Json:
    """A section's data. A collection gets `rows` rows, numbered from `row`, and those within it get one."""

    def one(row: int) -> Json:
        fields = {field.name: sample_value(field.type, field.name, row) for field in section.fields}
        inner_rows = 1 if section.collection else rows
        return fields | {inner.name: _section(inner, inner_rows, row) for inner in section.sections}

    return [one(row + index) for index in range(rows)] if section.collection else one(row)


def _primitive(type: Primitive, name: str, row: int) -> Json:
    if type.name in types.INTEGERS:
        return row + 1
    if type.name in types.FLOATS:
        return row + 1.5
    if type.name == "bool":
        return row % 2 == 0
    if type.name == "char":
        return "ABC"[row % 3]
    templates = {
        "id": "item-{}",
        "path": "src/file{}.txt",
        "file": "file{}.txt",
        "url": "https://example.com/{}",
    }
    if name in templates:
        return templates[name].format(row + 1)
    return f"Example {name.replace('-', ' ')} {row + 1}"
