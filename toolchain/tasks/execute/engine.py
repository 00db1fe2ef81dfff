"""The performer of an ordinary run: it replays what is fresh, and hands the rest to the executor.

The executor is imported only when something must run, so a run with nothing to do stays quick.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from toolchain.base import locations
from toolchain.base.diagnostics import Refused
from toolchain.tasks.cache.key import Topic
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.execute.standings import Standings
from toolchain.tasks.graph.task import Isolation, Task, TaskKind

if TYPE_CHECKING:
    from toolchain.tasks.execute.executor import Executor


class Engine:
    def __init__(self, freshness: Freshness, *, detailed: bool) -> None:
        """If it is `detailed`, each outcome of a pass has its fingerprint and its result."""
        self._standings = None if detailed or freshness.force else Standings(freshness)
        self._freshness = freshness
        self._checkout = freshness.checkout
        self._executor: Executor | None = None
        self._performed: set[str] = set()

    def prepare(self, tasks: Sequence[Task]) -> None:
        """Tidy up after killed runs and changed declarations, and look at the tasks' files in advance."""
        if self._checkout.disk.names(f"{locations.STATE}/{locations.SHELVES}"):
            from toolchain.tasks.execute.shelf import recover

            recover(self._freshness.plan, self._checkout, self._freshness.findings)
        if redeclared := self._checkout.ledger.redeclared(self._freshness.plan):
            from toolchain.tasks.execute.clearing import release_outputs

            release_outputs(redeclared, self._freshness)
        self._look_ahead(self._standings.find(tasks) if self._standings else tasks)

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
            if replayable and (outcome := self._replay(task)):
                return outcome
        except Refused as refused:
            return freshness.refused(task, refused)
        self._performed.add(task.name)
        if self._executor is None:
            from toolchain.tasks.execute.executor import Executor

            freshness.expect_misses()
            self._executor = Executor(freshness)
        return None

    def perform(self, task: Task) -> Outcome:
        assert self._executor, "`attempt` comes first"
        try:
            outcome = self._executor.perform(task)
        except Refused as refused:
            return self._freshness.refused(task, refused)
        finally:
            # A file may have other names than the one it was written by, or lie outside the checkout.
            self._checkout.disk.forget_all()
        if outcome.status is Status.CACHED:
            # Its requirements gave the same bytes again, so those that require it can be replayed at once.
            self._performed.discard(task.name)
        return outcome

    def retract(self, outcome: Outcome) -> None:
        if outcome.status is Status.RAN and outcome.result and outcome.fingerprint:
            self._freshness.store.withdraw(outcome.fingerprint.key)
        if outcome.touched and self._executor:
            self._executor.undo(self._freshness.plan.tasks[outcome.name])

    def conclude(self, outcomes: Sequence[Outcome]) -> None:
        """Give the tasks that passed a standing for the next run, once all have ended."""
        if self._standings:
            # Many a checkout that has its outputs restored is used only once, as in CI.
            self._standings.renew(it for it in outcomes if it.name not in self._freshness.restored)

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

    def _replay(self, task: Task) -> Outcome | None:
        outcome = self._standings.replay(task) if self._standings else None
        return outcome or self._freshness.replay(task, self._freshness.look_up(task))

    def _look_ahead(self, tasks: Sequence[Task]) -> None:
        """Scan the inputs that are there before any task runs."""
        questions = self._freshness.fingerprinter.questions
        asked = (it for task in tasks if task.cache for it in questions(task, Isolation.OBSERVE))
        self._checkout.disk.look_ahead(
            question for topic, _, question in asked if topic is not Topic.REQUIRED
        )
