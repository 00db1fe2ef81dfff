"""Scratch: a build's incremental state, which is kept only while it cannot decide a result.

A warm build looks at neither its compiler nor an undeclared header, and believes
modification times. So scratch survives only from a pass, untouched, to a run in which
nothing but declared files changed, each to a newer time. The old facts then carry over.
"""

import os
import shutil
import time
from hashlib import sha256
from typing import Any, NamedTuple

from toolchain.tasks.cache.differences import differences
from toolchain.tasks.cache.facts import Asker, Facts, Observed, parsed_facts, spelled_facts
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.cache.key import Parts, parsed_parts, spelled_parts
from toolchain.tasks.cache.store import Store
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.memo import Table
from toolchain.tasks.state.placing import make_writable
from toolchain.tasks.state.states import stamp_at

MARKER = ".planish-scratch"


class _Warmth(NamedTuple):
    """The pass that left the scratch as it is."""

    parts: Parts
    facts: Facts
    ended: int
    stamps: str


class Scratch:
    def __init__(self, task: Task, checkout: Checkout) -> None:
        self._name = task.name
        self._checkout = checkout
        self._folders = {p.base: checkout.disk.path(p.base) for p in patterns.select(task.scratch).included}
        self._warmth = Table[_Warmth](checkout.memo, "scratch", _packed, _unpacked)

    def foreign(self) -> str | None:
        """A folder that holds files and that we did not create, and so may not empty."""
        return next((name for name, path in self._folders.items() if not _may_be_emptied(path)), None)

    def prepare(self, fingerprint: Fingerprint, asker: Asker, *, force: bool) -> Facts:
        """Keep or empty the scratch. Returns the facts that carry over."""
        warmth = self._warmth.get(self._name)
        self._warmth.set(self._name, None)
        if warmth and not force and self._is_usable(warmth, fingerprint, asker):
            return warmth.facts
        for path in self._folders.values():
            os.makedirs(path, exist_ok=True)
            _empty(path)
        return {}

    def finish(self, fingerprint: Fingerprint, facts: Facts | None) -> None:
        """Note how the run left the scratch. `facts` are those of its pass, if that was stored."""
        # A task may have removed its scratch and made it again.
        for path in filter(_is_folder, self._folders.values()):
            _mark(path)
        if facts is not None:
            self._warmth.set(self._name, _Warmth(fingerprint.parts, facts, time.time_ns(), self._stamps()))

    def _is_usable(self, warmth: _Warmth, fingerprint: Fingerprint, asker: Asker) -> bool:
        groups = (matched.group for matched in fingerprint.matched.values())
        newer = {
            n for group in groups for n, seen in group.files().items() if seen.stamp.modified > warmth.ended
        }
        changes = differences(warmth.parts, fingerprint, Store(self._checkout.cache))
        only_edits = all(change.old and change.name in newer for change in changes)
        return only_edits and warmth.stamps == self._stamps() and asker.confirms(Observed.of(warmth.facts))

    def _stamps(self) -> str:
        digest = sha256()
        for top in self._folders.values():
            for folder, folders, names in sorted(os.walk(top)):
                stamps = [(name, stamp_at(f"{folder}/{name}")) for name in sorted(folders + names)]
                digest.update(repr(stamps).encode())
        return digest.hexdigest()


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)


def _may_be_emptied(path: str) -> bool:
    if not _is_folder(path):
        return not os.path.lexists(path)
    return os.path.exists(f"{path}/{MARKER}") or not os.listdir(path)


def _empty(top: str) -> None:
    make_writable(top)
    _mark(top)
    for folder, folders, _ in os.walk(top):
        for name in folders:
            make_writable(f"{folder}/{name}")
    for entry in list(os.scandir(top)):
        if entry.is_dir(follow_symlinks=False):
            shutil.rmtree(entry.path)
        elif entry.name != MARKER:
            os.unlink(entry.path)


def _mark(path: str) -> None:
    if not os.path.exists(f"{path}/{MARKER}"):
        with open(f"{path}/{MARKER}", "w") as stream:
            stream.write("Planish made this folder, and empties it whenever its contents could be stale.\n")


def _packed(warmth: _Warmth) -> object:
    return spelled_parts(warmth.parts), spelled_facts(warmth.facts), warmth.ended, warmth.stamps


def _unpacked(row: Any) -> _Warmth:
    parts, facts, ended, stamps = row
    return _Warmth(parsed_parts(parts), parsed_facts(facts), ended, stamps)
