"""Make visible the characters that would hide, or would change how the text around them reads.

The ranges are written out, because Python's own tables change with its version and goldens must not.
"""

import re


def readable(text: str) -> str:
    """Replace each control character and each override of direction with its symbol.

    Tabs and line ends stay.
    """
    return text if text.isprintable() else re.sub(_CONTROL, _symbol, text)


def exact(text: str) -> str:
    """Write code so that a reader sees each of its characters, in their order.

    Spaces, tabs and line feeds stay. Whatever else is invisible or looks like a space gets its symbol.
    """
    if text.isascii() and text.isprintable():
        return text
    return re.sub(_REORDERED, _held_in_place, re.sub(_UNSEEN, _symbol, text))


def unfolded(line: str) -> str:
    """Make no-break spaces of the spaces that a browser would fold into one, or drop."""
    return re.sub(r"^ +| +$| {2,}", lambda run: "\xa0" * len(run[0]), line) or "\xa0"


# These patterns are slow to compile and seldom needed, so `re` compiles them on first use.
_CONTROLS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202d\u202e"
_CONTROL = f"[{_CONTROLS}]"
_BLANKS = r"\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u2800\u3000"
# Unicode's default ignorable code points, and the marks that stand for annotations and objects.
_INVISIBLES = (
    r"\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202c\u2060-\u206f\u3164"
    r"\ufe00-\ufe0f\ufeff\uffa0\ufff0-\ufffc\U0001bca0-\U0001bca3\U0001d173-\U0001d17a\U000e0000-\U000e0fff"
)
_UNSEEN = f"[{_CONTROLS}{_BLANKS}{_INVISIBLES}]"

_RIGHT_TO_LEFT = r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff"
# A right-to-left word. `parted` matches if another such word or a number follows, with no letter between.
_REORDERED = (
    f"(?P<word>[{_RIGHT_TO_LEFT}][{_RIGHT_TO_LEFT}0-9]*+)"
    f"(?P<parted>(?=[^{_RIGHT_TO_LEFT}0-9A-Za-z\\n]++[{_RIGHT_TO_LEFT}0-9]))?"
)
_LEFT_TO_RIGHT_MARK = "\u200e"

# Unicode has a picture of each control character, in the same order. That of DEL comes after them.
_PICTURES = 0x2400


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(_PICTURES + code)
    return "␡" if code == 0x7F else f"⟨U+{code:04X}⟩"


def _held_in_place(match: re.Match[str]) -> str:
    """Keep a right-to-left word from trading places with the next, as the arguments of `cp` would."""
    return match["word"] if match["parted"] is None else match["word"] + _LEFT_TO_RIGHT_MARK
