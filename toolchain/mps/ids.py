"""How MPS spells ids, and how it derives a file's indexes from them."""

import re
from collections.abc import Container

DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz$_ABCDEFGHIJKLMNOPQRSTUVWXYZ"
DECIMAL = re.compile("-?[0-9]{1,20}")
UUID = re.compile("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")


def encode(number: int) -> str:
    """A 64-bit id in MPS's own digits. Negative ids are written as unsigned."""
    number &= (1 << 64) - 1
    text = ""
    while number:
        number, digit = divmod(number, 64)
        text = DIGITS[digit] + text
    return text or "0"


def decode(text: str) -> int | None:
    """The signed number behind an id, or None for a foreign id."""
    if not 0 < len(text) <= 11 or not set(text).issubset(DIGITS):
        return None
    number = 0
    for digit in text:
        number = number * 64 + DIGITS.index(digit)
    return number - (1 << 64) if number >> 63 == 1 else number


def split_model_reference(reference: str) -> tuple[str, str]:
    """The id and the name in `r:UUID(name)`, with or without a module prefix on each."""
    identity, _, label = reference.partition("(")
    local = identity.partition("/")[2]
    # The prefix is part of a library stub's identity, and only a hint on a regular model.
    return local if local.startswith("r:") else identity, label.removesuffix(")").rpartition("/")[2]


def fold(identity: str) -> int:
    """Java's 32-bit hash of a decimal id or of a UUID."""
    number = int(identity.replace("-", ""), 16) if len(identity) == 36 else int(identity) & (1 << 64) - 1
    return (number ^ number >> 32 ^ number >> 64 ^ number >> 96) & 0xFFFFFFFF


def registry_order(identity: str) -> int:
    return fold(identity) & 0x7FFFFFFF


def registry_index(identity: str, taken: Container[str]) -> str:
    number = fold(identity)
    while (index := encode(number).rjust(5, "0")) in taken:
        number += 1
    return index
