"""Line up two lists, such as the rows of two tables or the lines of two files.

difflib alone takes quadratic time when changes are spread all over a list. So a long list is first cut at its
anchors: items that each side has exactly once, in the same order. That is the idea of a patience diff.
"""

from bisect import bisect
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import NamedTuple


class Stretch(NamedTuple):
    """The indexes of some old items, and of the new ones that stand in their place."""

    olds: range
    news: range
    is_equal: bool


def stretches(old: Sequence[Hashable], new: Sequence[Hashable], exact_up_to: int = 0) -> Iterator[Stretch]:
    """Divide both lists into stretches that are equal or not. Up to `exact_up_to` items, take no shortcut."""
    cuts = _anchors(old, new) if len(new) > exact_up_to else []
    for (old_start, new_start), (old_end, new_end) in pairwise([(0, 0), *cuts, (len(old), len(new))]):
        olds = range(old_start, old_end)
        news = range(new_start, new_end)
        old_items = old[old_start:old_end]
        new_items = new[new_start:new_end]
        if old_items == new_items:
            yield Stretch(olds, news, is_equal=True)
            continue
        matcher = SequenceMatcher(None, old_items, new_items, autojunk=len(news) > exact_up_to)
        for tag, old_from, old_to, new_from, new_to in matcher.get_opcodes():
            yield Stretch(olds[old_from:old_to], news[new_from:new_to], tag == "equal")


def _anchors(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Find as many anchors as there can be, each by its index in the old list and in the new."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    origins = {key: index for index, key in enumerate(old) if old_counts[key] == new_counts[key] == 1}
    # `ends[n]` is the earliest pair of indexes at which n + 1 items in order can end.
    ends: list[tuple[int, int]] = []
    previous = {}
    for pair in ((origins[key], index) for index, key in enumerate(new) if key in origins):
        length = bisect(ends, pair)
        previous[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    anchors = ends[-1:]
    while anchors and (earlier := previous[anchors[-1]]):
        anchors.append(earlier)
    return anchors[::-1]
