"""A canonical value as a person would want to read it.

The client shows an object as `[object Object]` and rounds big integers, so every value
is made a string here. None, zero and empty each look different.
"""

import re

from toolchain.a2ui import numbers
from toolchain.a2ui.characters import exact, readable
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field, Parameter
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant

NONE = "(none)"
EMPTY = "(empty)"
# Every secret looks the same, so that not even its length shows.
MASK = "••••••••"
# A tone is a character, because the basic catalog has no colours and its icons need the host's font.
MARKS = {"good": "✓", "warning": "⚠", "bad": "✘", "info": "ℹ"}

# What has the `format`, `unit`, `decimals` and `cases` of a value. They reach through options and lists.
Style = Field | Parameter | None


def display(type: Type, value: Json, empty: str | None = None, style: Style = None) -> str:
    """Write a value as text.

    `empty` is the author's text for an option that is none, or else for an empty string or list.
    """
    if isinstance(type, Option):
        return (empty or NONE) if value is None else _some(type, value, style, nested=False)
    if value in ("", []):
        return empty or EMPTY
    return _text(type, value, style, nested=False)


def field_text(field: Field, value: Json) -> str:
    """Write a field's value as text, in the field's own style."""
    return display(field.type, value, field.empty, field)


def case_text(name: str, style: Style) -> str:
    """Write a case as its label, after the mark of its tone."""
    case = style.cases.get(name) if style else None
    if case is None:
        return name
    label = readable(case.label or name)
    return f"{MARKS[case.tone]}\xa0{label}" if case.tone else label


def humanized(name: str) -> str:
    """Make a label for something that has only a name."""
    return name[0].upper() + name[1:].replace("-", " ").replace("_", " ")


_SEPARATOR = re.compile(r"[,·()[\]\n]")


def _text(type: Type, value: Json, style: Style, *, nested: bool) -> str:
    if isinstance(type, Primitive):
        return _primitive(type, value, style, nested)
    match type:
        case Enum():
            return case_text(value, style)
        case Option():
            return NONE if value is None else _some(type, value, style, nested=nested)
        case Variant() | Result():
            ((name, payload),) = value.items()
            item = type.payloads[name]
            label = case_text(name, style)
            if item is None:
                return label
            if isinstance(item, Record | Tuple):
                return f"{label} {_inner(item, payload)}"
            return f"{label}: {_text(item, payload, None, nested=nested)}"
        case Flags():
            parts = [case_text(name, style) for name in value]
        case List():
            parts = [_text(type.item, part, style, nested=True) for part in value]
        case Tuple():
            parts = [_inner(*pair) for pair in zip(type.items, value, strict=True)]
        case Record():
            parts = [f"{humanized(name)}: {_inner(item, value[name])}" for name, item in type.fields]
    if not parts:
        return EMPTY
    if not nested:
        return (" · " if isinstance(type, Record) else ", ").join(parts)
    joined = ", ".join(parts)
    return f"[{joined}]" if isinstance(type, Flags | List) else f"({joined})"


def _inner(type: Type, value: Json) -> str:
    """Write a part of a record or a tuple, which the style of the whole does not reach."""
    return _text(type, value, None, nested=True)


def _some(type: Option, value: Json, style: Style, *, nested: bool) -> str:
    """Write an option that is not none."""
    if not isinstance(type.item, Option):
        return _text(type.item, value, style, nested=nested)
    text = _text(type.item, value["some"], style, nested=nested)
    # An option that holds an inner none would read the same as none, so it gets the words "set to".
    innermost = value["some"]
    item = type.item
    while innermost is not None and isinstance(item.item, Option):
        innermost = innermost["some"]
        item = item.item
    return f"set to {text}" if innermost is None else text


def _primitive(type: Primitive, value: Json, style: Style, nested: bool) -> str:
    if type.name == "bool":
        return "yes" if value else "no"
    if type.name not in ("string", "char"):
        # A 64-bit integer may be written as a string.
        number = int(value) if isinstance(value, str) else value
        return numbers.formatted(number, style) if style else numbers.digits(number)
    if not value:
        return EMPTY
    format = style.format if style else None
    if format == "secret":
        return MASK
    text = exact(value) if format in ("code", "url") else readable(value)
    # Quotes tell the text from our own words and punctuation, and show where blank text is.
    unclear = value in (NONE, EMPTY) or value.isspace() or (nested and _SEPARATOR.search(value))
    return f"“{text}”" if unclear else text
