"""When a task with `scratch` may start from all that its last run left, and build only what changed.

A warm build looks at neither its compiler nor an undeclared header, and believes modification
times. So it may start only from a pass whose files nothing has touched, when all that changed is
declared files, each to a newer time. It counts only if it reads each of those that an earlier run
read. The facts of the earlier runs then carry over.
"""

import time
from typing import Any, NamedTuple

from toolchain.base import fs
from toolchain.tasks.cache.differences import differences
from toolchain.tasks.cache.facts import Facts, Observed, parsed_facts, spelled_facts
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.cache.key import Parts, parsed_parts, spelled_parts
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.judging import Attempt
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.state.memo import Table
from toolchain.tasks.state.states import digest_text, stamp_at


class _Pass(NamedTuple):
    """The one that left the files as they are."""

    parts: Parts
    facts: Facts
    read: list[str]
    """The files that it and the passes before it read."""
    ended: int
    stamps: str


class Start(NamedTuple):
    """What a warm run takes over."""

    facts: Facts
    read: set[str]
    must_read: set[str]
    since: int
    """When the last pass ended."""

    def was_enough_for(self, attempt: Attempt) -> bool:
        """A warm failure stands. A warm pass does not, if it overlooked a file that had changed."""
        return attempt.findings.failed or self.must_read <= attempt.observation.footprint.read


class Warmth:
    def __init__(self, task: Task, freshness: Freshness) -> None:
        self._task = task
        self._freshness = freshness
        self._passes = Table[_Pass](freshness.checkout.memo, "warmth", _packed, _unpacked)

    def take(self, fingerprint: Fingerprint) -> Start | None:
        """None if the task must start cold. The warmth is then used up, until `keep` renews it."""
        earlier = self._passes.get(self._task.name)
        self._passes.set(self._task.name, None)
        if earlier is None or self._freshness.force or earlier.stamps != self._stamps():
            return None
        groups = (matched.group for matched in fingerprint.matched.values())
        modified = {name: seen.stamp.modified for group in groups for name, seen in group.files().items()}
        changes = differences(earlier.parts, fingerprint, self._freshness.store)
        if not all(change.old and modified.get(change.name, 0) > earlier.ended for change in changes):
            return None
        if self._freshness.broken_facts(self._task, Observed.of(earlier.facts)):
            return None
        must_read = {it.name for it in changes}.intersection(earlier.read)
        return Start(earlier.facts, set(earlier.read), must_read, earlier.ended)

    def keep(self, fingerprint: Fingerprint, facts: Facts, read: set[str]) -> None:
        kept = _Pass(fingerprint.parts, facts, sorted(read), time.time_ns(), self._stamps())
        self._passes.set(self._task.name, kept)

    def _stamps(self) -> str:
        """One value for the stamps of its outputs, its leftovers and all that is in its scratch."""
        checkout = self._freshness.checkout
        tables = (checkout.ledger.outputs, checkout.ledger.other_files)
        found = [checkout.disk.path(path) for table in tables for path in table.get(self._task.name) or ()]
        for base, _ in patterns.select(self._task.scratch).included:
            found += [f"{top}/{name}" for top, names in fs.walk(checkout.disk.path(base)) for name in names]
        stamps = ((path, stamp_at(path)) for path in sorted(set(found)))
        return digest_text(str([(path, stamp) for path, stamp in stamps if not (stamp and stamp.is_folder)]))


def _packed(kept: _Pass) -> object:
    return tuple(kept._replace(parts=spelled_parts(kept.parts), facts=spelled_facts(kept.facts)))  # type: ignore[arg-type]


def _unpacked(row: Any) -> _Pass:
    parts, facts, *rest = row
    return _Pass(parsed_parts(parts), parsed_facts(facts), *rest)
