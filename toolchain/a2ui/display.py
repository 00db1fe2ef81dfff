"""A canonical value as a person would want to read it.

The client shows an object as `[object Object]` and rounds big integers, so every value
is made a string here. None, zero and empty each look different.
"""

import re

from toolchain.formats.jsontext import Json, number_text
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant

NONE = "(none)"
EMPTY = "(empty)"


def display(type: Type, value: Json, empty: str | None = None) -> str:
    """Write a value as text.

    `empty` is the author's text for an option that is none, or else for an empty string or list.
    """
    if isinstance(type, Option):
        return (empty or NONE) if value is None else _some(type, value, nested=False)
    if value in ("", []):
        return empty or EMPTY
    return _text(type, value, nested=False)


def readable(text: str) -> str:
    """Replace each control character with its visible symbol. Tabs and line ends stay."""
    return text if text.isprintable() else text.translate(_SYMBOLS)


def humanized(name: str) -> str:
    """Make a label for something that has only a name."""
    return name[0].upper() + name[1:].replace("-", " ").replace("_", " ")


# Unicode has a picture of each control character, in the same order. That of DEL comes after them.
_PICTURES = 0x2400
_SYMBOLS = {code: _PICTURES + code for code in range(32) if chr(code) not in "\t\n\r"} | {0x7F: ord("␡")}
_SEPARATOR = re.compile(r"[,()[\]\n]")


def _text(type: Type, value: Json, *, nested: bool) -> str:
    def inner(item: Type, part: Json) -> str:
        return _text(item, part, nested=True)

    match type:
        case Primitive():
            return _primitive(type, value, nested)
        case Enum():
            return str(value)
        case Option():
            return NONE if value is None else _some(type, value, nested=nested)
        case Variant() | Result():
            ((name, payload),) = value.items()
            item = dict(type.cases)[name]
            if item is None:
                return str(name)
            if isinstance(item, Record | Tuple):
                return f"{name} {inner(item, payload)}"
            return f"{name}: {_text(item, payload, nested=nested)}"
        case Flags():
            parts = value
        case List():
            parts = [inner(type.item, part) for part in value]
        case Tuple():
            parts = [inner(*pair) for pair in zip(type.items, value, strict=True)]
        case Record():
            parts = [f"{name}: {inner(item, value[name])}" for name, item in type.fields]
    if not parts:
        return EMPTY
    joined = ", ".join(parts)
    if not nested:
        return joined
    return f"[{joined}]" if isinstance(type, Flags | List) else f"({joined})"


def _some(type: Option, value: Json, *, nested: bool) -> str:
    """Write an option that is not none."""
    if not isinstance(type.item, Option):
        return _text(type.item, value, nested=nested)
    text = _text(type.item, value["some"], nested=nested)
    # An option that holds an inner none would read the same as none, so it gets the words "set to".
    innermost = value["some"]
    item = type.item
    while innermost is not None and isinstance(item.item, Option):
        innermost = innermost["some"]
        item = item.item
    return f"set to {text}" if innermost is None else text


def _primitive(type: Primitive, value: Json, nested: bool) -> str:
    if type.name == "bool":
        return "yes" if value else "no"
    if type.name not in ("string", "char"):
        return number_text(value) if isinstance(value, float) else str(value)
    if not value:
        return EMPTY
    # Quotes tell the text from our own words and punctuation, and show where blank text is.
    unclear = value in (NONE, EMPTY) or value.isspace() or (nested and _SEPARATOR.search(value))
    return f"“{readable(value)}”" if unclear else readable(value)
