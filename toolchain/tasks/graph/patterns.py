"""Globs, relative to the noxfile.

A pattern that matches a folder matches all that is under it. `*` and `?` stay within a
name and match dot-files, `**` spans folders, and `{a,b}` and `[ab]` offer choices.
Case counts only on a system where it counts in names.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from toolchain.base import paths
from toolchain.base.paths import is_within


class Pattern(NamedTuple):
    base: str
    """The part before the first wildcard. Empty for the noxfile's folder."""
    tail: str
    """The rest. Empty if all of `base` is meant."""

    @property
    def text(self) -> str:
        """The glob that `parse` turns into this pattern."""
        return paths.child(self.base, self.tail) if self.tail else self.base or "."

    def matches(self, path: str) -> bool:
        if not is_within(path, self.base):
            return False
        return not self.tail or bool(tail_regex(self.tail).match(path[len(self.base) :].lstrip("/")))

    def touches(self, folder: str) -> bool:
        """Whether it could match anything under `folder`."""
        return is_within(self.base, folder) or is_within(folder, self.base)

    def overlaps(self, other: "Pattern") -> bool:
        """Whether the two may well match one file."""
        if not self.touches(other.base):
            return False
        outer, inner = sorted((self, other), key=lambda pattern: len(pattern.base))
        return len(outer.base) == len(inner.base) or "**" in outer.tail or outer.matches(inner.base)


class Selection(NamedTuple):
    """Patterns, less those that start with `!`."""

    included: tuple[Pattern, ...]
    excluded: tuple[Pattern, ...]

    def matches(self, path: str) -> bool:
        return any(p.matches(path) for p in self.included) and not any(p.matches(path) for p in self.excluded)

    def overlaps(self, other: "Selection") -> bool:
        met = (theirs for ours in self.included for theirs in other.included if ours.overlaps(theirs))
        return any(not any(p.matches(theirs.base) for p in self.excluded) for theirs in met)


NOTHING = Selection((), ())


class Index:
    """Finds among many patterns those that could match anything under a folder."""

    def __init__(self, patterns: Iterable[Pattern] = ()) -> None:
        self._order = {pattern: number for number, pattern in enumerate(dict.fromkeys(patterns))}
        self.patterns = tuple(self._order)
        self._at: dict[str, list[Pattern]] = {}
        self._below: dict[str, list[Pattern]] = {}
        for pattern in self._order:
            base = paths.folded(pattern.base)
            self._at.setdefault(base, []).append(pattern)
            for folder in paths.parents(base):
                self._below.setdefault(folder, []).append(pattern)

    def matches(self, path: str) -> bool:
        return bool(self._order) and any(it.matches(path) for it in self._around(paths.folded(path)))

    def lies_under(self, folder: str) -> bool:
        """Whether the base of one is at or under a folder."""
        key = paths.folded(folder)
        return any(is_within(it.base, folder) for held in (self._at, self._below) for it in held.get(key, ()))

    def touching(self, folder: str) -> list[Pattern]:
        """Those for which `Pattern.touches` is true, in the order in which they were given."""
        if not self._order:
            return []
        key = paths.folded(folder)
        near = (*self._below.get(key, ()), *self._around(key))
        return sorted((pattern for pattern in near if pattern.touches(folder)), key=self._order.__getitem__)

    def _around(self, key: str) -> list[Pattern]:
        return [pattern for base in (key, *paths.parents(key)) for pattern in self._at.get(base, ())]


@cache
def parse(text: str) -> Pattern:
    path = paths.entered(text.replace("\\", "/"))
    if not _ODD_NAMES.isdisjoint(path.split("/")):
        path = paths.joined("", path)
    if path.endswith("/**"):
        path = paths.parent(path)
    if path in (".", "**"):
        return Pattern("", "")
    wildcard = _WILDCARD.search(path)
    if wildcard is None:
        return Pattern(path, "")
    base = paths.parent(path[: wildcard.start()])
    return Pattern(base, path[len(base) :].lstrip("/"))


@cache
def select(texts: tuple[str, ...]) -> Selection:
    included = [parse(text) for text in wanted(texts)]
    excluded = [parse(text[1:]) for text in texts if text[0] == "!"]
    return Selection(tuple(included), tuple(excluded))


def wanted(texts: tuple[str, ...]) -> list[str]:
    """The globs that add files, as against those that start with `!`."""
    return [text for text in texts if text[0] != "!"]


@cache
def tail_regex(tail: str) -> re.Pattern[str]:
    flags = re.DOTALL | (re.IGNORECASE if paths.IGNORES_CASE else 0)
    # A name such as `[id].tsx` also matches itself.
    return re.compile(f"(?:{_translate(tail)}|{re.escape(tail)})(?:/|\\Z)", flags)


_ODD_NAMES = {"", ".", ".."}
_WILDCARD = re.compile(r"[*?[{]")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_TOKEN = r"(?s)\*\*/|\*\*|\[!?[^]/]+\]|\{[^{}]*,[^{}]*\}|."


def _translate(glob: str) -> str:
    def token(match: re.Match[str]) -> str:
        text = match[0]
        if len(text) > 2 and text[0] == "[":
            return _character_class(text[1:-1])
        if len(text) > 2 and text[0] == "{":
            return f"(?:{'|'.join(map(_translate, text[1:-1].split(',')))})"
        return _WILDCARDS.get(text) or re.escape(text)

    return re.sub(_TOKEN, token, glob)


def _character_class(written: str) -> str:
    negation = "^/" if written.startswith("!") else ""
    members = re.sub(r"[\\^[&|~]", r"\\\g<0>", written.removeprefix("!"))
    # A range that runs backwards matches nothing, but would be an error in a regular expression.
    members = re.sub(r"(.)-(.)", lambda span: span[0] if span[1] <= span[2] else "\\0", members)
    return f"[{negation}{members or '!'}]"
