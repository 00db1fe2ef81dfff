"""A regular expression for the decimal strings of the integers in a range.

Digits are written `[0-9]`, because Python's `\\d` also matches those of other scripts.
"""

from collections.abc import Iterator


def range_pattern(least: int, most: int) -> str:
    """Make an unanchored pattern for each integer from `least` to `most`, with no leading zero."""
    branches = ["0"] if least <= 0 <= most else []
    if most > 0:
        branches += _positive(max(least, 1), most)
    if least < 0:
        branches.append("-" + _either(list(_positive(max(-most, 1), -least))))
    return "|".join(branches)


def _positive(least: int, most: int) -> Iterator[str]:
    low = str(least)
    high = str(most)
    if len(low) == len(high):
        yield from _between(low, high)
        return
    shortest = len(low)
    if low.rstrip("0") != "1":
        yield from _between(low, "9" * len(low))
        shortest += 1
    if shortest < len(high):
        yield f"[1-9][0-9]{{{shortest - 1},{len(high) - 2}}}"
    yield from _between("1".ljust(len(high), "0"), high)


def _between(low: str, high: str) -> list[str]:
    """List the branches for the strings of digits from `low` to `high`, which are equally long."""
    if low == high:
        return [low]
    if low[0] == high[0]:
        return [low[0] + _either(_between(low[1:], high[1:]))]
    rest = len(low) - 1
    # Any digits may follow a first digit from `first` to `last`.
    first = int(low[0])
    last = int(high[0])
    branches = []
    if low[1:] != "0" * rest:
        branches += _between(low, low[0] + "9" * rest)
        first += 1
    if high[1:] != "9" * rest:
        branches += _between(high[0] + "0" * rest, high)
        last -= 1
    if first <= last:
        branches.append(f"[{first}-{last}]" + (f"[0-9]{{{rest}}}" if rest else ""))
    return branches


def _either(branches: list[str]) -> str:
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
