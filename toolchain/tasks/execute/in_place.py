"""Run a task in the working tree, as if that were a clean checkout, and lose nothing of the user's.

Before each attempt, what the task made earlier is deleted, and build state that is not provably
its own is set aside. The user's files among its outputs stay, and a copy of each is kept. After
the attempt the task owns just what it was seen to write.
"""

import os
from typing import NamedTuple

from toolchain.base import fs, locks, paths
from toolchain.base.diagnostics import listed
from toolchain.tasks.cache.entry import Products
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.execute.claiming import claim_leftovers
from toolchain.tasks.execute.clearing import delete_bytecode, delete_own
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.judging import Attempt, Judging
from toolchain.tasks.execute.launching import workplace
from toolchain.tasks.execute.outputs import Outputs, delete
from toolchain.tasks.execute.retries import Retries
from toolchain.tasks.execute.shelf import Shelf
from toolchain.tasks.execute.warmth import Start
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation, Task
from toolchain.tasks.observe.footprint import Footprint
from toolchain.tasks.state.ledger import Left, Leftover
from toolchain.tasks.state.states import States, await_tick_after, stamp_at


class Ran(NamedTuple):
    attempt: Attempt
    fingerprint: Fingerprint
    """Of the inputs as the attempt found them."""
    products: Products


class InPlace:
    """One task in the working tree. The caller holds its lock."""

    def __init__(self, task: Task, isolation: Isolation, freshness: Freshness, judging: Judging) -> None:
        self._task = task
        self._isolation = isolation
        self._observed = isolation is Isolation.OBSERVE
        self._freshness = freshness
        self._judging = judging
        self._plan = freshness.plan
        self._disk = freshness.checkout.disk
        self._ledger = freshness.checkout.ledger
        self._outputs = Outputs(task, self._plan, freshness.checkout)
        self._shelf = Shelf(freshness.checkout, locks.label(task.name))
        self._moved: set[str] = set()
        self.retries = Retries(task, self._plan, freshness.checkout, freshness.leftovers, judging.tools)
        self.disturbed: set[str] = set()
        """Every path that was written, deleted or moved, over all attempts."""

    @property
    def reasons(self) -> list[str]:
        """What to tell the user of the files that were moved for a while."""
        moved = sorted(map(self._plan.shown, self._moved))
        return [f"ran without the earlier {listed(moved, 3)}, set aside meanwhile"] if moved else []

    def attempt(self, start: Start | None) -> Ran | None:
        """Run the task once. None if it must run again. With a `start`, it finds what its last run left."""
        known = self._ledger.leftovers(self._task.name)
        ran = None
        try:
            ran = self._attempt(start)
        finally:
            if ran is None or ran.attempt.findings.failed:
                self._recall(known)
        return ran

    def _attempt(self, start: Start | None) -> Ran | None:
        task = self._task
        warm = start is not None
        aside = frozenset(self.retries.aside)
        edited = set() if warm else self._edited_leftovers()
        removed: set[str] = set()
        if not warm:
            self.disturbed.update(delete_own(task, self._freshness, self._judging.tools))
            self._ledger.left.set(task.name, None)
        earlier = self._outputs.on_disk()
        try:
            copied = self._shelve(earlier, edited, warm)
            fingerprint = self._freshness.fingerprinter.fingerprint(task, self._isolation, fresh=True)
            if self._observed:
                delete_bytecode(list(map(self._disk.path, fingerprint.names())), start.since if start else 0)
            attempt, products = self._run(fingerprint, earlier, warm)
            footprint = attempt.observation.footprint
            may_retry = self._observed and not (warm or self._freshness.stopping)
            again = may_retry and self.retries.wants_another(attempt)
            # An attempt that was cut short may have lost its trace, so the shelf must then compare bytes.
            if not attempt.findings.failed:
                self._shelf.drop(copied - footprint.written - footprint.removed)
            is_kept = self._keep_or_undo(attempt, products, earlier, again)
            removed = footprint.removed if is_kept else set()
        finally:
            self._shelf.empty(self._plan, self._freshness.findings, removed & {*earlier, *edited})
        if is_kept:
            self._claim_outputs(products, footprint, earlier)
        if self._observed:
            claim_leftovers(task, footprint, aside, self._freshness, self._judging, warm=warm)
        self.disturbed |= footprint.written | footprint.removed | self._moved
        self._disk.forget_all()
        return None if again else Ran(self.retries.standing or attempt, fingerprint, products)

    def _recall(self, known: dict[str, Leftover]) -> None:
        """An attempt that failed may not have come to all its leftovers. Those that remain are still its."""
        name = self._task.name
        remaining = {path: it for path, it in known.items() if fs.lexists(self._disk.path(path))}
        if remaining:
            self._ledger.left.set(name, Left(remaining | self._ledger.leftovers(name)))

    def _edited_leftovers(self) -> set[str]:
        """Those that need a copy. A tracked file, such as a lock file, is there for tools to rewrite."""
        edited = self._freshness.leftovers.edited(self._task)
        tools = self._judging.tools
        edited = {path for path in edited if not tools.is_tool(paths.joined(self._plan.root, path))}
        return self._freshness.leftovers.untracked(edited)

    def _shelve(self, earlier: States, edited: set[str], warm: bool) -> set[str]:
        """Set aside what the attempt must not find, copy what it may write over, and return those paths."""
        declared = patterns.select(self._task.scratch).included
        scratch = {fs.spelled_as_on_disk(base, self._disk.path) for base, _ in declared}
        aside = self.retries.aside | scratch if self._observed and not warm else set()
        # An outer folder sorts before what is in it, and takes that along.
        for path in sorted(aside):
            if fs.lexists(self._disk.path(path)):
                self._shelf.move_in(path)
                self._moved.add(path)
                self._disk.forget_all()
        for path in scratch:
            os.makedirs(fs.long(self._disk.path(path)), exist_ok=True)
        exposed = edited | {
            path
            for path, state in earlier.items()
            if self._task.committed or self._outputs.ours.get(path) != state
            if state.is_file or state.is_link
        }
        # To write to a link is to write over the file that it leads to.
        targets = (paths.real(self._disk.path(path)) for path, state in earlier.items() if state.is_link)
        exposed.update(paths.relative(it, self._disk.root) for it in targets if os.path.isfile(it))
        copied = {path for path in exposed if not paths.is_in_any(path, aside)}
        for path in copied:
            self._shelf.copy_in(path)
        return copied

    def _run(self, fingerprint: Fingerprint, earlier: States, warm: bool) -> tuple[Attempt, Products]:
        task = self._task
        stamps = {path: stamp_at(self._disk.path(path)) for path in earlier}
        await_tick_after(max([fingerprint.newest_change(), *(it.changed for it in stamps.values() if it)]))
        with workplace() as folder:
            if self._observed:
                kept = self._outputs.ours if warm else {}
                return self._judging.observed(task, fingerprint, folder, self.retries.aside, kept=kept)
            attempt, products = self._judging.unobserved(task, folder)
        # Nothing was seen, so any file among the outputs that has changed may be the task's work.
        footprint = attempt.observation.footprint
        footprint.changed = {p for p in products.files if stamp_at(self._disk.path(p)) != stamps.get(p)}
        footprint.removed = earlier.keys() - products.files.keys()
        return attempt, products

    def _keep_or_undo(self, attempt: Attempt, products: Products, earlier: States, again: bool) -> bool:
        """Decide whether the new outputs stay. Committed ones need a pass that spares every edit."""
        footprint = attempt.observation.footprint
        replaced = {
            path: state
            for path, state in earlier.items()
            if path in footprint.written or path in footprint.removed
        }
        precious = self._outputs.precious(replaced, self._shelf.path, products.files, self._disk.source)
        if not (again or attempt.findings.failed or self._freshness.force):
            with attempt.findings.collecting():
                self._outputs.refuse_edits(precious)
        if self._task.committed and (again or attempt.findings.failed):
            delete(
                {path: it for path, it in products.owned().items() if path in footprint.written}, self._disk
            )
            return False
        self._shelf.drop(replaced.keys() - set(precious))
        return True

    def _claim_outputs(self, products: Products, footprint: Footprint, earlier: States) -> None:
        name = self._task.name
        if not self._observed:
            before = self._ledger.unseen_outputs.get(name) or {}
            touched = footprint.written | {
                path for path in before if before[path] == products.files.get(path)
            }
            self._ledger.unseen_outputs.set(name, {path: products.files[path] for path in touched} or None)
            return
        owned = products.owned()
        delete({path: state for path, state in self._outputs.ours.items() if path not in owned}, self._disk)
        self._outputs.note_written(owned)
        self._ledger.users_files.set(
            name, {p: earlier[p] for p in self.retries.users & earlier.keys()} or None
        )
