"""Decide whether a task must run, and say why. This is the one freshness rule.

A pass is replayed only if the task's key is the same, every fact that it observed still
holds, and its outputs are in place or can be restored. Running is the executor's job.
"""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from toolchain.base import locks
from toolchain.base.diagnostics import Findings, Refused
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.facts import Asker, Hidden
from toolchain.tasks.cache.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.cache.store import Store
from toolchain.tasks.execute.notes import LastRun, Notes
from toolchain.tasks.execute.outcome import UNWATCHED, Log, Outcome, Status, Watcher, brief
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.placing import WrongBytes
from toolchain.tasks.state.states import States


class Lookup(NamedTuple):
    isolation: Isolation
    fingerprint: Fingerprint
    result: Result | None
    """A pass that may be replayed."""


class Freshness:
    def __init__(
        self, plan: Plan, checkout: Checkout, findings: Findings, *, force: bool, watcher: Watcher = UNWATCHED
    ) -> None:
        self.plan = plan
        self.checkout = checkout
        self.findings = findings
        self.force = force
        self.watcher = watcher
        self.store = Store(checkout.cache)
        self.notes = Notes(checkout.memo)
        self.fingerprinter = Fingerprinter(plan, checkout)
        self.stopping = False

    def look_up(self, task: Task, *, fresh: bool = False) -> Lookup:
        """Raises `Refused` if something that the task declares is not there."""
        isolation = self.isolation(task)
        fingerprint = self.fingerprinter.fingerprint(task, isolation, fresh=fresh)
        if task.cache and not self.force:
            asker = self.asker(task)
            for result in self.store.results(fingerprint.key):
                if asker.confirms(result.observed):
                    return Lookup(isolation, fingerprint, result)
        return Lookup(isolation, fingerprint, None)

    def replay(self, task: Task, lookup: Lookup, *, locked: bool = False) -> Outcome | None:
        """Bring back a pass. None if there is none, or if the store has lost a part of it."""
        isolation, fingerprint, result = lookup
        if result is None:
            return None
        log = self._log(result)
        if log is None or self._lacks_exact_log(result):
            return None
        reasons = ["from the remote cache"] if result.remote else []
        # Under the lock, another run may just have changed what we saw on disk earlier.
        if task.outputs and (locked or not self._are_in_place(task, result.outputs)):
            restored = self._restore(task, result, locked)
            if restored is None:
                return None
            reasons += [f"restored {path}" for path in restored]
        self.store.touch(fingerprint.key)
        self.notes.last_runs.set(task.name, LastRun(fingerprint.key))
        return Outcome(task.name, Status.CACHED, isolation, brief(reasons), log, 0, (), fingerprint, result)

    def foresee(self, task: Task) -> Outcome:
        """Say what a run would do, with nothing run or written."""
        if task.kind is TaskKind.GROUP:
            return Outcome(task.name, Status.CACHED, Isolation.NONE)
        from toolchain.tasks.execute.outputs import Outputs

        try:
            lookup = self.look_up(task)
            if lookup.result is None or self._lacks_exact_log(lookup.result):
                return Outcome(task.name, Status.NOT_RUN, lookup.isolation, self.reasons(task, lookup))
            outputs = Outputs(task, self.plan, self.checkout)
            wrong, stale = outputs.changes(self._on_disk(task), lookup.result.outputs, self.store.source)
        except Refused as refused:
            return self.refused(task, refused)
        changes = [f"would restore {path}" for path in wrong] + [f"would remove {path}" for path in stale]
        return Outcome(task.name, Status.CACHED, lookup.isolation, brief(changes))

    def reasons(self, task: Task, lookup: Lookup) -> tuple[str, ...]:
        """Say why a task must run."""
        if not task.cache:
            return ("it is never cached",)
        if self.force:
            return ("forced",)
        if lookup.result and self._lacks_exact_log(lookup.result):
            return ("its stored output was masked, cut or merged",)
        if lookup.result:
            return ("its stored result was damaged",)
        from toolchain.tasks.cache.differences import differences

        last = self.notes.last_runs.get(task.name) or LastRun()
        entry = self.store.entry(lookup.fingerprint.key) or (last.key and self.store.entry(last.key))
        found = []
        if entry:
            found += [
                change.describe() for change in differences(entry.parts, lookup.fingerprint, self.store)
            ]
            found += self.asker(task).changes(entry.results[0].observed)
        if last.mishap:
            found.append(last.mishap.value)
        return brief(list(dict.fromkeys(found))) or ("no earlier pass is stored",)

    def isolation(self, task: Task) -> Isolation:
        if not task.cache:
            return Isolation.NONE
        if task.isolation is Isolation.TREE or self.checkout.isolation is Isolation.TREE:
            return Isolation.TREE
        if reason := self.checkout.unobservable:
            self.findings.warn("task/tree-isolation", f"tasks run in a copied tree, because {reason}")
            return Isolation.TREE
        if task.scratch:
            from toolchain.tasks.execute.scratch import Scratch

            if folder := Scratch(task, self.checkout).foreign():
                message = f"`{task.name}` runs in a copy: Planish did not create its scratch `{folder}`"
                help = "delete that folder or name another, and Planish will make and manage it"
                self.findings.warn("task/foreign-scratch", message, self.plan.place(task.line), help)
                return Isolation.TREE
        return Isolation.OBSERVE

    def asker(self, task: Task) -> Asker:
        return Asker(self.checkout, Hidden(patterns.select(task.outputs), self.fingerprinter.scratch))

    def refused(self, task: Task, refused: Refused) -> Outcome:
        isolation = self.isolation(task)
        return Outcome(task.name, Status.FAILED, isolation, (str(refused),), diagnostics=refused.diagnostics)

    def report_unwritable(self, error: OSError) -> None:
        message = f"the cache could not be written: {(error.strerror or str(error)).lower()}"
        help = f"see to {self.store.folder}, or set PLANISH_CACHE"
        self.findings.warn("cache/write-failed", message, help=help)

    @contextmanager
    def turn_at(self, task: Task) -> Iterator[None]:
        """Keep other runs in this checkout from the task's files."""
        file = locks.of_checkout(self.checkout.root, locks.label(task.name))
        with locks.held(file, lambda: self.stopping) as ours:
            if not ours:
                raise KeyboardInterrupt
            yield

    def _log(self, result: Result) -> Log | None:
        blob = self.store.blob(result.log) if result.log else b""
        return None if blob is None else Log.from_blob(blob)

    def _lacks_exact_log(self, result: Result) -> bool:
        log = self._log(result) if self.watcher.verbatim else None
        return log is not None and not log.is_exact

    def _are_in_place(self, task: Task, outputs: States) -> bool:
        """Whether the disk holds just these outputs, and we know that we wrote them."""
        return self.notes.outputs.get(task.name) == outputs and self._on_disk(task) == outputs

    def _on_disk(self, task: Task) -> States:
        scratch = patterns.select(task.scratch).included
        return self.checkout.disk.outputs(patterns.select(task.outputs), scratch)

    def _restore(self, task: Task, result: Result, locked: bool) -> list[str] | None:
        from toolchain.tasks.execute.outputs import Outputs, put_back

        with nullcontext() if locked else self.turn_at(task):
            put_back(self.checkout, locks.label(task.name))
            try:
                return Outputs(task, self.plan, self.checkout).settle(result.outputs, self.store.source)
            except WrongBytes:
                # A remote cache can supply a blob again only once the damaged one is gone.
                for digest in result.blobs():
                    self.store.drop_if_damaged(digest)
                return None
