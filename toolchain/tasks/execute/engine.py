"""The performer of an ordinary run: it replays what is fresh, and hands the rest to the executor.

The executor is imported only when something must run, so a run with nothing to do stays quick.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolchain.base import locations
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
        if self._checkout.disk.names(f"{locations.STATE}/{locations.SHELVES}"):
            from toolchain.tasks.execute.shelf import recover

            recover(self._freshness.plan, self._checkout, self._freshness.findings)
        if redeclared := self._checkout.ledger.redeclared(self._freshness.plan):
            from toolchain.tasks.execute.clearing import release_outputs

            release_outputs(redeclared, self._freshness)
        self._look_ahead(tasks)

    def shares_files(self, task: Task, others: Sequence[Task]) -> bool:
        return self._freshness.leftovers.are_shared(task, others)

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

            freshness.connect()
            self._executor = Executor(freshness)
        return None

    def perform(self, task: Task) -> Outcome:
        assert self._executor, "`attempt` comes first"
        try:
            return self._executor.perform(task)
        except Refused as refused:
            return self._freshness.refused(task, refused)

    def retract(self, outcome: Outcome) -> None:
        if outcome.status is Status.RAN and outcome.result and outcome.fingerprint:
            self._freshness.store.withdraw(outcome.fingerprint.key)
        if outcome.touched and self._executor:
            self._executor.undo(self._freshness.plan.tasks[outcome.name])

    def stop(self) -> None:
        self._freshness.stopping = True
        if self._executor:
            self._executor.processes.stop()

    def close(self) -> None:
        if self._executor:
            self._executor.processes.close()
        self._checkout.ledger.save()
        try:
            self._checkout.save()
        except OSError as error:
            self._freshness.report_unwritable(error)

    def _look_ahead(self, tasks: Sequence[Task]) -> None:
        """Scan the input patterns from which nothing is excluded, which are nearly all."""
        never_inputs = self._freshness.fingerprinter.scratch + self._freshness.fingerprinter.leftovers()
        ahead = {}
        for task in tasks:
            inputs = patterns.select(task.inputs + task.corpora)
            unwanted = inputs.excluded + patterns.select(task.outputs).included + never_inputs
            for pattern in inputs.included:
                if pattern not in ahead and not any(other.touches(pattern.base) for other in unwanted):
                    ahead[pattern] = True
        self._checkout.disk.look_ahead(list(ahead))
