"""How MPS spells ids, and how it derives a file's indexes from them."""

import re
from collections.abc import Container

DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz$_ABCDEFGHIJKLMNOPQRSTUVWXYZ"
DECIMAL = re.compile("-?[0-9]{1,20}")
UUID = re.compile("[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_LOW_64_BITS = (1 << 64) - 1


def encode(number: int) -> str:
    """Spell a 64-bit id in MPS's own digits. Negative ids are written as unsigned."""
    number &= _LOW_64_BITS
    text = ""
    while number:
        number, digit = divmod(number, 64)
        text = DIGITS[digit] + text
    return text or "0"


def from_digest(digest: bytes) -> str:
    """Make a node id of a hash. An id is a Java long, and the shift keeps it positive."""
    return encode(int.from_bytes(digest[:8]) >> 1)


def decode(text: str) -> int | None:
    """The signed number behind an id, or None for a foreign id."""
    if not 0 < len(text) <= 11 or not set(text).issubset(DIGITS):
        return None
    number = 0
    for digit in text:
        number = number * 64 + DIGITS.index(digit)
    is_negative = number >> 63 == 1
    return number - (1 << 64) if is_negative else number


def split_model_reference(reference: str) -> tuple[str, str]:
    """The id and the name in `r:UUID(name)`, with or without a module prefix on each."""
    identity, _, label = reference.partition("(")
    name = label.removesuffix(")").rpartition("/")[2]
    without_module = identity.partition("/")[2]
    # The module is part of a library stub's id. On a regular model, whose id starts with `r:`, it is a hint.
    if without_module.startswith("r:"):
        return without_module, name
    return identity, name


def fold(identity: str) -> int:
    """Java's 32-bit hash of a decimal id or of a UUID."""
    is_uuid = len(identity) == 36
    number = int(identity.replace("-", ""), 16) if is_uuid else int(identity) & _LOW_64_BITS
    return (number ^ (number >> 32) ^ (number >> 64) ^ (number >> 96)) & 0xFFFFFFFF


def registry_order(identity: str) -> int:
    """The number by which MPS sorts the entries of a registry."""
    return fold(identity) & 0x7FFFFFFF


def registry_index(identity: str, taken: Container[str]) -> str:
    """The index that MPS gives an id: its hash, or the next number that is not taken."""
    number = fold(identity)
    while (index := encode(number).rjust(5, "0")) in taken:
        number += 1
    return index
