"""The plain attributes of a surface and its parts: those that hold one text, flag, count or choice.

Each is declared once, in `model`, by annotating a field with its kind:

    empty: Annotated[str | None, Text()] = None

The reader, the writer, the decompiler and `diff` all work from that line. The field's name
is both the JSON key and the name of the MPS property.
"""

from dataclasses import MISSING, fields
from functools import cache
from typing import Annotated, NamedTuple, get_args, get_origin

from toolchain.formats.jsontext import Json


class _Kind:
    """What a plain attribute holds."""

    def __init__(self, *, display_only: bool = True) -> None:
        self.display_only = display_only
        """`diff` reports a change as safe. If this is false, `changes` needs a rule for the attribute."""


class Text(_Kind):
    """A string that is not empty, and that an MPS model can store."""


class Flag(_Kind):
    """True or false."""


class Count(_Kind):
    """A whole number. Zero means that it is unset, as it does in MPS."""

    def __init__(self, most: int, *, display_only: bool = True) -> None:
        super().__init__(display_only=display_only)
        self.most = most


class Choice(_Kind):
    """One of a few names. In MPS it is an enumeration, whose default member means that it is unset."""

    def __init__(self, names: tuple[str, ...], code: str, *, display_only: bool = True) -> None:
        super().__init__(display_only=display_only)
        self.names = names
        self.code = code
        """The code of the diagnostic for any other name."""


class Attribute(NamedTuple):
    key: str
    kind: Text | Flag | Count | Choice
    default: object


@cache
def attributes(part: type) -> tuple[Attribute, ...]:
    """The plain attributes that a class of the model declares, in the order in which they are written."""
    found = []
    for field in fields(part):
        if get_origin(field.type) is Annotated:
            _, kind = get_args(field.type)
            found.append(Attribute(field.name, kind, field.default))
    return tuple(found)


@cache
def optional_keys(part: type) -> tuple[str, ...]:
    """The keys of a class's plain attributes that may be left out."""
    return tuple(key for key, _, default in attributes(part) if default is not MISSING)


def attributes_of(part: object) -> tuple[Attribute, ...]:
    """The plain attributes of a part's class."""
    part_class: type = type(part)
    return attributes(part_class)


def stated(part: object) -> dict[str, Json]:
    """The value of each plain attribute that is set on a part, by key."""
    values = {}
    for key, _, default in attributes_of(part):
        value = getattr(part, key)
        if value != default:
            values[key] = value
    return values
