"""Conditions in the basic catalog's functions, by which a control refuses what `act` would.

Numbers are compared by patterns, because the catalog's `numeric` differs from client to client.
`and` and `or` are not used, because web_core 0.9 does not evaluate their operands.
"""

from collections.abc import Iterator
from decimal import Decimal

from toolchain.formats.jsontext import Json

# The client takes patterns of up to 256 characters. This leaves room for what is around the branches.
_ROOM = 220
# A bound with more digits than this is left to `act`.
_MOST_DIGITS = 60
# The client's `regex` fails any text of more characters than this.
_LONGEST_MATCH = 4096


def check(condition: Json, message: str) -> Json:
    return {"condition": condition, "message": message}


def call(name: str, **arguments: Json) -> Json:
    return {"call": name, "args": arguments, "returnType": "boolean"}


def filled(path: str) -> Json:
    return call("required", value={"path": path})


def matches(path: str, pattern: str) -> Json:
    return call("regex", value={"path": path}, pattern=pattern)


def spells(template: str, pattern: str) -> Json:
    """Test the text that a template makes, which lets one pattern look at several controls."""
    text = {"call": "formatString", "args": {"value": template}, "returnType": "string"}
    return call("regex", value=text, pattern=pattern)


def negated(condition: Json) -> Json:
    return call("not", value=condition)


def length(path: str, least: int, most: int) -> Json:
    """Test how many characters the text at `path` has.

    The catalog's `length` counts an emoji as two, so a pattern counts wherever it can.
    """
    if most > _LONGEST_MATCH:
        return call("length", value={"path": path}, min=least, max=most)
    return matches(path, rf"^[\s\S]{{{least},{most}}}$")


def within(path: str, bound: Decimal, *, upper: bool) -> Iterator[Json]:
    """Make conditions that all hold unless the text at `path` is a numeral beyond the bound.

    Blank text passes, and so does a number with an exponent.
    """
    size = f"{bound.copy_abs():f}"
    if len(size) > _MOST_DIGITS:
        return
    if bound == 0 or (bound > 0) == upper:
        sign = "" if upper else "-"
        for pattern in _patterns(sign, _above(size, inclusive=False)):
            yield negated(matches(path, pattern))
    else:
        sign = "-" if upper else ""
        patterns = _patterns(sign, _above(size, inclusive=True))
        # Any one of several patterns would have to match, and that cannot be said.
        if len(patterns) == 1:
            yield matches(path, f"^$|[eE]|{patterns[0]}")


def _above(size: str, *, inclusive: bool) -> Iterator[str]:
    """Make patterns for the start of each unsigned numeral that is greater than `size`."""
    whole, _, fraction = size.partition(".")
    whole = whole.lstrip("0")
    fraction = fraction.rstrip("0")
    yield rf"[1-9]\d{{{len(whole)}}}"
    for place, digit in enumerate(whole):
        if digit != "9":
            rest = len(whole) - place - 1
            yield f"{whole[:place]}[{int(digit) + 1}-9]" + (rf"\d{{{rest}}}" if rest else "")
    for place, digit in enumerate(fraction):
        if digit != "9":
            yield rf"{whole}\.{fraction[:place]}[{int(digit) + 1}-9]"
    if inclusive:
        yield rf"{whole}\.{fraction}" if fraction else whole
    else:
        yield rf"{whole}\.{fraction}0*[1-9]"


def _patterns(sign: str, branches: Iterator[str]) -> list[str]:
    """Pack branches into as few patterns as the client takes."""
    packs = [next(branches)]
    for branch in branches:
        if len(packs[-1]) + len(branch) < _ROOM:
            packs[-1] += f"|{branch}"
        else:
            packs.append(branch)
    return [rf"^{sign}0*(?:{pack})[\d.]*$" for pack in packs]
