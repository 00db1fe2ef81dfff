"""Globs, relative to the noxfile.

A pattern that matches a folder matches all that is under it. `*` and `?` stay within a
name and match dot-files, `**` spans folders, and `{a,b}` and `[ab]` offer choices.
Case counts only on a system where it counts in names.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property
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


class Patterns(tuple[Pattern, ...]):
    """Any number of patterns. Of many, only those near a path are tried on it."""

    def matches(self, path: str) -> bool:
        return any(pattern.matches(path) for pattern in self._around(path))

    def matching(self, path: str) -> list[Pattern]:
        return [pattern for pattern in self._around(path) if pattern.matches(path)]

    def lies_under(self, folder: str) -> bool:
        """Whether the base of one is at or under a folder."""
        return any(is_within(pattern.base, folder) for pattern in self._under(folder))

    def touching(self, folder: str) -> list[Pattern]:
        """Those for which `Pattern.touches` is true, in an order that does not depend on the others."""
        near = {*self._around(folder), *self._under(folder)}
        return sorted(pattern for pattern in near if pattern.touches(folder))

    def unmet_by(self, names: Iterable[str]) -> set[Pattern]:
        """Those that match none of the names."""
        unmet = set(self)
        for name in names:
            unmet.difference_update([it for it in self._around(name) if it in unmet and it.matches(name)])
        return unmet

    def _around(self, path: str) -> Iterable[Pattern]:
        if len(self) <= _FEW:
            return self
        key = paths.folded(path)
        return (pattern for base in (key, *paths.parents(key)) for pattern in self._by_base.get(base, ()))

    def _under(self, folder: str) -> Iterable[Pattern]:
        return self if len(self) <= _FEW else self._by_folder.get(paths.folded(folder), ())

    @cached_property
    def _by_base(self) -> dict[str, list[Pattern]]:
        found: dict[str, list[Pattern]] = {}
        for pattern in self:
            found.setdefault(paths.folded(pattern.base), []).append(pattern)
        return found

    @cached_property
    def _by_folder(self) -> dict[str, list[Pattern]]:
        """By each folder at or around a base."""
        found: dict[str, list[Pattern]] = {}
        for base, patterns in self._by_base.items():
            for folder in (base, *paths.parents(base)):
                found.setdefault(folder, []).extend(patterns)
        return found


NONE = Patterns()


class Selection(NamedTuple):
    """Patterns, less those that start with `!`."""

    included: Patterns = NONE
    excluded: Patterns = NONE

    def matches(self, path: str) -> bool:
        return self.included.matches(path) and not self.excluded.matches(path)

    def overlaps(self, other: "Selection") -> bool:
        return any(
            any(ours.overlaps(theirs) for ours in self.included.touching(theirs.base))
            for theirs in other.included
            if not self.excluded.matches(theirs.base)
        )


NOTHING = Selection()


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
    return Selection(Patterns(included), Patterns(excluded))


def wanted(texts: tuple[str, ...]) -> list[str]:
    """The globs that add files, as against those that start with `!`."""
    return [text for text in texts if text[0] != "!"]


@cache
def tail_regex(tail: str) -> re.Pattern[str]:
    flags = re.DOTALL | (re.IGNORECASE if paths.IGNORES_CASE else 0)
    # A name such as `[id].tsx` also matches itself.
    return re.compile(f"(?:{_translate(tail)}|{re.escape(tail)})(?:/|\\Z)", flags)


_FEW = 4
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
