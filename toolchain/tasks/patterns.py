"""Paths and globs, relative to the noxfile.

A pattern that matches a folder matches all that is under it. `*` and `?` stay within a
name and match dot-files, `**` spans folders, and `{a,b}` and `[ab]` offer choices.
"""

import posixpath
import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple


class Pattern(NamedTuple):
    base: str
    """The part before the first wildcard. Empty for the noxfile's folder."""
    tail: str
    """The rest. Empty if all of `base` is meant."""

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
        return outer.base == inner.base or "**" in outer.tail or outer.matches(inner.base)


class Selection(NamedTuple):
    """Patterns, less those that start with `!`."""

    included: tuple[Pattern, ...]
    excluded: tuple[Pattern, ...]

    def matches(self, path: str) -> bool:
        return any(p.matches(path) for p in self.included) and not any(p.matches(path) for p in self.excluded)

    def overlaps(self, other: "Selection") -> bool:
        met = (theirs for ours in self.included for theirs in other.included if ours.overlaps(theirs))
        return any(not any(p.matches(theirs.base) for p in self.excluded) for theirs in met)


@cache
def parse(text: str) -> Pattern:
    path = posixpath.normpath(text.replace("\\", "/")).removesuffix("/**")
    if wildcard := _WILDCARD.search(path):
        cut = path.rfind("/", 0, wildcard.start())
        return Pattern(path[: max(cut, 0)] or "/" * (cut == 0), "" if path == "**" else path[cut + 1 :])
    return Pattern("" if path == "." else path, "")


@cache
def select(texts: tuple[str, ...]) -> Selection:
    included = tuple([parse(text) for text in texts if text[0] != "!"])
    return Selection(included, tuple([parse(text[1:]) for text in texts if text[0] == "!"]))


def is_within(path: str, folder: str) -> bool:
    if not folder:
        return not is_outside(path)
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder == "/")


def is_outside(path: str) -> bool:
    return path.startswith(("/", "../")) or path == ".." or path[1:3] == ":/"


def parents(path: str) -> Iterable[str]:
    """The folders around a relative path, innermost first, down to the empty one."""
    while path:
        path = path.rpartition("/")[0]
        yield path


@cache
def tail_regex(tail: str) -> re.Pattern[str]:
    # A name such as `[id].tsx` also matches itself.
    return re.compile(f"(?:{_translate(tail)}|{re.escape(tail)})(?:/|\\Z)", re.DOTALL)


_WILDCARD = re.compile(r"[*?[{]")
_TOKEN = re.compile(r"\*\*/|\*\*|\[!?[^]/]+\]|\{[^{}]*,[^{}]*\}|.", re.DOTALL)


def _translate(glob: str) -> str:
    def token(match: re.Match[str]) -> str:
        text = match[0]
        if len(text) > 2 and text[0] == "[":
            members = re.sub(r"[\\^[&|~]", r"\\\g<0>", text[1:-1].removeprefix("!"))
            members = re.sub(r"(.)-(.)", lambda span: span[0] if span[1] <= span[2] else "\\0", members)
            return f"[{'^/' if text[1] == '!' else ''}{members or '!'}]"
        if len(text) > 2 and text[0] == "{":
            return f"(?:{'|'.join(map(_translate, text[1:-1].split(',')))})"
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(text) or re.escape(text)

    return _TOKEN.sub(token, glob)
