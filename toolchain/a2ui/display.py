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
    """`empty` is the author's text for nothing: for none if the type has that, else for empty."""
    if isinstance(type, Option):
        return (empty or NONE) if value is None else _some(type, value, nested=False)
    if value in ("", []):
        return empty or EMPTY
    return _text(type, value, nested=False)


def readable(text: str) -> str:
    """The text with each control character as its visible symbol. Tabs and line ends stay."""
    return text if text.isprintable() else text.translate(_SYMBOLS)


def humanized(name: str) -> str:
    """A label for something that has only a name."""
    return name[0].upper() + name[1:].replace("-", " ").replace("_", " ")


_SYMBOLS = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n\r"} | {0x7F: 0x2421}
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
            parts, brackets = value, "[]"
        case List():
            parts, brackets = [inner(type.item, part) for part in value], "[]"
        case Tuple():
            parts, brackets = [inner(*pair) for pair in zip(type.items, value, strict=True)], "()"
        case Record():
            parts, brackets = [f"{name}: {inner(item, value[name])}" for name, item in type.fields], "()"
    if not parts:
        return EMPTY
    return brackets[0] + ", ".join(parts) + brackets[1] if nested else ", ".join(parts)


def _some(type: Option, value: Json, *, nested: bool) -> str:
    if not isinstance(type.item, Option):
        return _text(type.item, value, nested=nested)
    text = _text(type.item, value["some"], nested=nested)
    # The value alone tells it from none, unless it is itself a none.
    innermost, item = value["some"], type.item
    while innermost is not None and isinstance(item.item, Option):
        innermost, item = innermost["some"], item.item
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
