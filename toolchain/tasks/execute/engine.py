"""The performer of an ordinary run: it replays what is fresh, and hands the rest to the executor.

The executor is imported only when something must run, so a run with nothing to do stays quick.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from toolchain.base import locations, locks
from toolchain.base.diagnostics import Refused
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation, Task, TaskKind

if TYPE_CHECKING:
    from toolchain.tasks.execute.executor import Executor


class Engine:
    def __init__(self, freshness: Freshness) -> None:
        self._freshness = freshness
        self._checkout = freshness.checkout
        self._executor: Executor | None = None
        self._performed: set[str] = set()

    def prepare(self, tasks: Sequence[Task]) -> None:
        self._recover()
        self._look_ahead(tasks)

    def must_wait(self, task: Task, unfinished: Sequence[Task]) -> bool:
        reads = patterns.select(task.inputs + task.corpora)
        if any(reads.overlaps(patterns.select(other.outputs)) for other in unfinished):
            return True
        # An uncached task may write anywhere, and a formatter rewrites its inputs. Neither is likely,
        # so a task that must run anyway starts at once. A stored pass is replayed only after them.
        at_risk = not all(other.cache for other in unfinished)
        if not at_risk and task.name not in self._required:
            at_risk = any(reads.overlaps(patterns.select(other.inputs)) for other in unfinished)
        if not at_risk or task.kind is TaskKind.GROUP or not task.cache:
            return False
        try:
            return self._freshness.look_up(task).result is not None
        except Refused:
            return True

    def attempt(self, task: Task) -> Outcome | None:
        freshness = self._freshness
        after_a_run = not self._performed.isdisjoint(task.requires)
        if task.kind is TaskKind.GROUP:
            if after_a_run:
                self._performed.add(task.name)
            return Outcome(task.name, Status.RAN if after_a_run else Status.CACHED, Isolation.NONE)
        try:
            replayable = task.cache and not freshness.force and not after_a_run
            if replayable and (outcome := freshness.replay(task, freshness.look_up(task))):
                return outcome
        except Refused as refused:
            return freshness.refused(task, refused)
        self._performed.add(task.name)
        if self._executor is None:
            from toolchain.tasks.execute.executor import Executor

            self._executor = Executor(freshness)
        return None

    def perform(self, task: Task) -> Outcome:
        assert self._executor, "`attempt` comes first"
        try:
            return self._executor.perform(task)
        except Refused as refused:
            return self._freshness.refused(task, refused)

    def stop(self) -> None:
        self._freshness.stopping = True
        if self._executor:
            self._executor.launcher.processes.stop()

    def close(self) -> None:
        if self._executor:
            self._executor.launcher.processes.close()
        try:
            self._checkout.save()
        except OSError as error:
            self._freshness.report_unwritable(error)

    def _recover(self) -> None:
        """Put back the files that killed runs had set aside, whatever has become of their tasks."""
        for label in self._checkout.disk.names(f"{locations.STATE}/aside"):
            from toolchain.tasks.execute.outputs import put_back

            with locks.held(locks.of_checkout(self._checkout.root, label), lambda: True) as abandoned:
                if abandoned:
                    put_back(self._checkout, label)

    def _look_ahead(self, tasks: Sequence[Task]) -> None:
        """Scan the input patterns from which nothing is excluded, which are nearly all."""
        scratch = self._freshness.fingerprinter.scratch
        ahead = {}
        for task in tasks:
            inputs = patterns.select(task.inputs + task.corpora)
            unwanted = inputs.excluded + patterns.select(task.outputs).included + scratch
            for pattern in inputs.included:
                if pattern not in ahead and not any(other.touches(pattern.base) for other in unwanted):
                    ahead[pattern] = True
        self._checkout.disk.look_ahead(list(ahead))

    @cached_property
    def _required(self) -> set[str]:
        return {name for task in self._freshness.plan.tasks.values() for name in task.requires}
