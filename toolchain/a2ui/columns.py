"""How wide each column of a table is, judged from the surface alone.

A weight is about the number of characters that a column needs. A host shares out the width by them.
"""

from collections.abc import Iterable

from toolchain.a2ui.display import case_text, humanized
from toolchain.surface.model import Field, Intent, case_names, innermost, without_option
from toolchain.wit.types import FLOATS, INTEGERS, STRING, Enum, Primitive, Record

_NUMBERS = {*INTEGERS, *FLOATS}
_TITLE = 36
_TEXT = 20
_SHORT = 8
# Text can wrap, but a case should not, even where a full table gives each column less than its weight.
_AROUND_A_CASE = 4
_BY_FORMAT = {
    "multiline": 36,
    "code": 24,
    "url": 28,
    "secret": 9,
    "date": 14,
    "timestamp": 27,
    "percent": 9,
    "bytes": 11,
}
_AMOUNT = 13
# A button's border and padding, the gap after it, and the `…` of one that opens a dialog.
_AROUND_A_BUTTON = 6


def heading(field: Field) -> str:
    return field.label or humanized(field.name)


def weight(field: Field) -> int:
    """Weigh a field's column. It has room for the longest word of its heading and of its `empty` text."""
    words = f"{heading(field)} {field.empty or ''}".split()
    return max([_values_width(field), *(len(word) + 1 for word in words)])


def buttons_weight(intents: Iterable[Intent]) -> int:
    return sum(len(intent.label) + _AROUND_A_BUTTON for intent in intents)


def is_number(field: Field) -> bool:
    """Say if a column holds one number to a row, and shows it as a number."""
    type = without_option(field.type)
    return isinstance(type, Primitive) and type.name in _NUMBERS and field.format != "timestamp"


def _values_width(field: Field) -> int:
    type = innermost(field.type)
    if field.format:
        return _BY_FORMAT[field.format]
    if field.unit or field.decimals:
        return _AMOUNT + len(field.unit or "")
    if isinstance(type, Enum):
        return min(_TEXT, _AROUND_A_CASE + max(len(case_text(name, field)) for name in case_names(type)))
    if isinstance(type, Primitive) and type != STRING:
        return _SHORT
    return _TITLE if field.role == "title" or isinstance(type, Record) else _TEXT
