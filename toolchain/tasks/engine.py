"""Decide whether a task must run, and say why. This is the one freshness rule.

A pass is replayed only if the task's key is the same, every fact that it observed still
holds, and its outputs are in place or can be restored. Running is `execution`'s job,
which is imported only when something must run.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from toolchain.base.diagnostics import Findings, Refused, counted
from toolchain.tasks import facts, fingerprint, patterns
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.facts import Facts
from toolchain.tasks.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.outcome import CACHED, FAILED, NOT_RUN, RAN, Outcome
from toolchain.tasks.store import Result
from toolchain.tasks.task import GROUP, NONE, OBSERVE, TREE, Plan, Task

if TYPE_CHECKING:
    from toolchain.tasks.execution import Executor
    from toolchain.tasks.locks import Locks

MOST_REASONS = 20


class Lookup(NamedTuple):
    isolation: str
    fingerprint: Fingerprint
    result: Result | None
    """A pass that may be replayed."""


class Engine:
    def __init__(self, plan: Plan, checkout: Checkout, findings: Findings, *, force: bool = False) -> None:
        self.plan, self.checkout, self.findings, self.force = plan, checkout, findings, force
        self.fingerprinter = Fingerprinter(plan, checkout)
        self._performed: set[str] = set()

    def must_wait(self, task: Task, unfinished: Sequence[Task]) -> bool:
        """Whether one of these, though it is not required, may yet write what the task reads."""
        reads = patterns.select(task.inputs + task.corpora)
        if any(reads.overlaps(patterns.select(other.outputs)) for other in unfinished):
            return True
        # An uncached task may write anywhere, and a formatter rewrites its inputs. Neither is likely, so
        # only a hit waits for them, and for a formatter only one that holds up no other task.
        at_risk = not all(other.cache for other in unfinished)
        if not at_risk and task.name not in self._required:
            at_risk = any(reads.overlaps(patterns.select(other.inputs)) for other in unfinished)
        if not at_risk or task.kind == GROUP or not task.cache:
            return False
        try:
            return self.look_up(task).result is not None
        except Refused:
            return True

    def attempt(self, task: Task) -> Outcome | None:
        """The outcome, if it takes no process and no network to reach one."""
        after_a_run = not self._performed.isdisjoint(task.requires)
        if task.kind == GROUP:
            if after_a_run:
                self._performed.add(task.name)
            return Outcome(task.name, RAN if after_a_run else CACHED, NONE)
        try:
            replayable = task.cache and not self.force and not after_a_run
            outcome = self.replay(task, self.look_up(task)) if replayable else None
        except Refused as refused:
            return self.refused(task, refused)
        if outcome is None:
            self._performed.add(task.name)
            # Made before any thread needs it, so that there is only one, and `stop` cannot miss it.
            _ = self.executor
        return outcome

    def look_ahead(self, tasks: Sequence[Task]) -> None:
        """Only patterns from which nothing is excluded, which are nearly all, are scanned ahead."""
        scratch, ahead = self.fingerprinter.scratch, {}
        for task in tasks:
            inputs = patterns.select(task.inputs + task.corpora)
            unwanted = inputs.excluded + patterns.select(task.outputs).included + scratch
            for pattern in inputs.included:
                if pattern not in ahead and not any(other.touches(pattern.base) for other in unwanted):
                    ahead[pattern] = True
        self.checkout.disk.look_ahead(list(ahead))

    def recover(self) -> None:
        """Put back the files that killed runs had set aside, whatever has become of their tasks."""
        for label in self.checkout.disk.names(".planish/aside"):
            from toolchain.tasks.outputs import put_back

            with self.locks.if_free(label) as abandoned:
                if abandoned:
                    put_back(self.checkout, label)

    def perform(self, task: Task) -> Outcome:
        """May be called from several threads."""
        try:
            return self.executor.perform(task)
        except Refused as refused:
            return self.refused(task, refused)

    def foresee(self, task: Task) -> Outcome:
        """What a run would do, with nothing run or written."""
        if task.kind == GROUP:
            return Outcome(task.name, CACHED, NONE)
        from toolchain.tasks.outputs import Outputs

        try:
            lookup = self.look_up(task)
            if lookup.result is None:
                return Outcome(task.name, NOT_RUN, lookup.isolation, self.reasons(task, lookup))
            outputs, now = Outputs(task, self.plan, self.checkout), self.outputs_on_disk(task)
            wrong, stale = outputs.changes(now, lookup.result.outputs, self._stored)
        except Refused as refused:
            return self.refused(task, refused)
        changes = (*(f"would restore {path}" for path in wrong), *(f"would remove {path}" for path in stale))
        return Outcome(task.name, CACHED, lookup.isolation, _brief(changes))

    def isolation(self, task: Task) -> str:
        if not task.cache:
            return NONE
        if TREE in (task.isolation, self.checkout.environ.get("PLANISH_ISOLATION")):
            return TREE
        if reason := self.checkout.unobservable:
            self.findings.warn("task/tree-isolation", f"tasks run in a copied tree, because {reason}")
            return TREE
        if task.scratch:
            from toolchain.tasks import scratch

            if folder := scratch.foreign(task, self.checkout):
                message = f"`{task.name}` runs in a copy: Planish did not create its scratch `{folder}`"
                help = "delete that folder or name another, and Planish will make and manage it"
                self.findings.warn("task/foreign-scratch", message, self.plan.place(task.line), help)
                return TREE
        return OBSERVE

    def look_up(self, task: Task, *, fresh: bool = False) -> Lookup:
        isolation = self.isolation(task)
        found = self.fingerprinter.fingerprint(task, isolation, fresh=fresh)
        if task.cache and not self.force and (entry := self.checkout.store.entry(found.key)):
            asking = self.facts(task)
            for result in entry.results:
                if asking.hold(result.facts):
                    return Lookup(isolation, found, result)
        return Lookup(isolation, found, None)

    def facts(self, task: Task) -> Facts:
        return Facts(self.checkout, patterns.select(task.outputs), self.fingerprinter.scratch)

    def replay(self, task: Task, lookup: Lookup, *, locked: bool = False) -> Outcome | None:
        """None if there is no pass, or if the store has lost a part of it."""
        store, result = self.checkout.store, lookup.result
        if result is None or (log := store.blob(result.log) if result.log else b"") is None:
            return None
        restored: list[str] | None = []
        ours = self.checkout.recall("outputs", task.name)
        if task.outputs and (locked or not ours == result.outputs == self.outputs_on_disk(task)):
            restored = self._restore(task, result, locked)
        if restored is None:
            return None
        store.touch(lookup.fingerprint.key)
        self.checkout.remember("last", task.name, (lookup.fingerprint.key, None))
        origin = ["from the remote cache"] if result.remote else []
        reasons = _brief((*origin, *(f"restored {path}" for path in restored)))
        return Outcome(task.name, CACHED, lookup.isolation, reasons, log, 0, (), lookup.fingerprint, result)

    def outputs_on_disk(self, task: Task) -> dict[str, str]:
        return self.checkout.disk.outputs(
            patterns.select(task.outputs), patterns.select(task.scratch).included
        )

    def reasons(self, task: Task, lookup: Lookup) -> tuple[str, ...]:
        if not task.cache:
            return ("it is never cached",)
        if self.force:
            return ("forced",)
        if lookup.result:
            return ("its stored result was damaged",)
        store, now = self.checkout.store, lookup.fingerprint
        last = self.checkout.recall("last", task.name)
        last_key, mishap = last if isinstance(last, tuple) else (None, None)
        entry = store.entry(now.key) or (store.entry(last_key) if last_key else None)
        found = []
        if entry:
            found = fingerprint.reasons(entry.declared, now, store)
            found += [facts.describe(*broken) for broken in self.facts(task).broken(entry.results[0].facts)]
        found += [mishap] if mishap else []
        return _brief(tuple(dict.fromkeys(found))) or ("no earlier pass is stored",)

    def refused(self, task: Task, refused: Refused) -> Outcome:
        return Outcome(
            task.name, FAILED, self.isolation(task), (str(refused),), diagnostics=refused.diagnostics
        )

    def stop(self) -> None:
        """End whatever is running."""
        if "executor" in vars(self):
            self.locks.cancelled.set()
            self.executor.processes.stop()

    def close(self) -> None:
        if "executor" in vars(self):
            self.executor.close()
        if "locks" in vars(self):
            self.locks.close()
        try:
            self.checkout.save()
        except OSError as error:
            self.report_store(error)

    def report_store(self, error: OSError) -> None:
        message = f"the cache could not be written: {(error.strerror or str(error)).lower()}"
        self.findings.warn(
            "cache/write-failed", message, help=f"see to {self.checkout.store.folder}, or set PLANISH_CACHE"
        )

    @cached_property
    def executor(self) -> "Executor":
        from toolchain.tasks.execution import Executor

        return Executor(self)

    @cached_property
    def locks(self) -> "Locks":
        from toolchain.tasks.locks import Locks

        return Locks(self.checkout.root)

    @cached_property
    def _required(self) -> set[str]:
        return {name for task in self.plan.tasks.values() for name in task.requires}

    def _stored(self, path: str, state: str) -> str:
        return self.checkout.store.blob_path(state[:64])

    def _restore(self, task: Task, result: Result, locked: bool) -> list[str] | None:
        from toolchain.tasks.outputs import Outputs, put_back

        outputs = Outputs(task, self.plan, self.checkout)
        with nullcontext() if locked else self.locks.held(task.name):
            put_back(self.checkout, outputs.label)
            try:
                return outputs.settle(result.outputs, self._stored)
            except ValueError:
                # A remote cache can supply a blob again only once the damaged one is gone.
                for digest in result.blobs():
                    self.checkout.store.verify(digest)
                return None


def _brief(reasons: tuple[str, ...]) -> tuple[str, ...]:
    if len(reasons) <= MOST_REASONS:
        return reasons
    return (*reasons[:MOST_REASONS], f"and {counted(len(reasons) - MOST_REASONS, 'more reason')}")
