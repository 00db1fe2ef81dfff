"""Facts: the things that a task observed, each of which can be asked again.

A fact is `KIND:NAME` with a value. Recording and checking both go through `Facts.now`,
so they cannot disagree.

    file    the state of a path
    tool    the same, for a file in a venv, which has the checkout's own path written into it
    exists  only whether there is anything at a path
    list    the names in a folder, but for any that follow NAME, each after a zero byte
    above   whether a relative path exists in any folder above the repository
    ignored the state of git's `info/exclude`, wherever this checkout keeps it
    env     the digest of a variable, which only a plan records
    root    the checkout's place, for a plan that depends on it
"""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import filterfalse

from toolchain.tasks.checkout import Checkout, digest_text
from toolchain.tasks.disk import ABSENT, CACHES, LINK, is_of_machine
from toolchain.tasks.patterns import Pattern, Selection, is_within

PRESENT = "present"
# The start of a name under the home folder. A project may itself hold a folder called `~`.
HOME = "/~/"


class Facts:
    """A task is blind to what it may not depend on: its own outputs, and all scratch."""

    def __init__(self, checkout: Checkout, outputs: Selection, scratch: tuple[Pattern, ...]) -> None:
        self.checkout, self.disk = checkout, checkout.disk
        self._outputs, self._scratch = outputs, scratch
        self._blind = (*outputs.included, *scratch)

    def hold(self, facts: dict[str, str]) -> bool:
        known = self.disk.true_facts
        for fact, value in filterfalse(known.__contains__, facts.items()):
            if self.now(fact) != value:
                return False
            if is_of_machine(fact):
                known.add((fact, value))
        return True

    def broken(self, facts: dict[str, str]) -> Iterator[tuple[str, str, str]]:
        """Each fact that no longer holds, with its old and its new value."""
        for fact, value in facts.items():
            if (now := self.now(fact)) != value:
                yield fact, value, now

    def now(self, fact: str) -> str:
        kind, _, name = fact.partition(":")
        if kind == "list" and ("\0" in name or any(pattern.touches(name) for pattern in self._blind)):
            folder, *left_out = name.split("\0")
            return self.listing(folder, set(self.disk.names(self._at_home(folder))).difference(left_out))
        return self.disk.remembered(name, kind, self._ask, kind, name)  # type: ignore[no-any-return]

    def listing(self, folder: str, names: Iterable[str]) -> str:
        return digest_text("/".join(sorted(self._visible(folder, names))))

    def is_blind(self, name: str) -> bool:
        return self._outputs.matches(name) or self.is_scratch(name)

    def is_scratch(self, name: str) -> bool:
        return any(pattern.matches(name) for pattern in self._scratch)

    def leads_to_blind(self, name: str) -> bool:
        return any(is_within(pattern.base, name) for pattern in self._blind)

    def _visible(self, folder: str, names: Iterable[str]) -> Iterable[str]:
        kept = set(names) - CACHES
        if not any(pattern.touches(folder) for pattern in self._blind):
            return kept
        paths = {name: f"{folder}/{name}" if folder else name for name in kept}
        # A folder that is there only to hold outputs or scratch comes and goes with them.
        return [
            name
            for name, path in paths.items()
            if not self.is_blind(path)
            and (not self.leads_to_blind(path) or self._visible(path, self.disk.names(path)))
        ]

    def _ask(self, kind: str, name: str) -> str:
        checkout, name = self.checkout, self._at_home(name)
        if kind in ("file", "tool"):
            state = self.disk.state(name, self._mask if kind == "tool" else None)
            return checkout.portable(state) if state.startswith(LINK) else state
        if kind == "list":
            return self.listing(name, self.disk.names(name))
        if kind == "exists":
            return PRESENT if os.path.lexists(self.disk.path(name)) else ABSENT
        if kind == "above":
            found = (os.path.lexists(os.path.join(folder, name)) for folder in ancestors(checkout.repository))
            return PRESENT if any(found) else ABSENT
        if kind == "ignored":
            return self.disk.state(f"{git_folders(checkout.repository)[1]}/info/exclude")
        if kind == "env":
            return digest_text(checkout.environ[name]) if name in checkout.environ else ABSENT
        return digest_text(checkout.root)

    def _at_home(self, name: str) -> str:
        return self.checkout.environ.get("HOME", "") + name[2:] if name.startswith(HOME) else name

    def _mask(self, name: str, content: bytes) -> bytes:
        if name.endswith("/RECORD"):
            # It lists the digests of the venv's scripts, each of which names the venv's Python.
            content = re.sub(rb"(?m)^(\.\./[^,]*),.*$", rb"\1", content)
        # Where the venv's path is long or has a space, pip starts a script through sh instead.
        content = re.sub(rb"""\A#!/bin/sh\n'''exec' ["']?(.*?)["']? "\$0" "\$@"\n' '''""", rb"#!\1", content)
        return content.replace(os.fsencode(self.checkout.repository), b"\0")


def ancestors(folder: str) -> Iterator[str]:
    while folder != (folder := os.path.dirname(folder)):
        yield folder


def git_folders(repository: str) -> tuple[str, str]:
    """The checkout's own git folder, and the one that all worktrees share."""
    own = _pointed_to(f"{repository}/.git") or f"{repository}/.git"
    return own, _pointed_to(f"{own}/commondir") or own


def describe(fact: str, old: str, new: str) -> str:
    kind, _, name = fact.partition("\0")[0].partition(":")
    name = name[1:] if name.startswith(HOME) else name
    if kind == "list":
        return f"the files in {name or '.'} changed"
    if kind == "ignored":
        return "changed .git/info/exclude"
    if kind == "above":
        return f"{name} appeared in a folder above the project"
    return change(name, None if old == ABSENT else old, None if new == ABSENT else new)


def change(name: str, old: str | None, new: str | None) -> str:
    if old is None or new is None:
        return f"{'added' if old is None else 'removed'} {name}"
    same_content = old[:64] == new[:64] and LINK not in old
    return f"changed the executable bit of {name}" if same_content else f"changed {name}"


def _pointed_to(path: str) -> str | None:
    try:
        with open(path, "rb") as stream:
            target = os.fsdecode(stream.readline().removeprefix(b"gitdir: ").strip())
        return os.path.realpath(os.path.join(os.path.dirname(path), target))
    except (OSError, ValueError):
        return None
