"""Take tasks through a performer, several at a time, with the result of taking them one by one.

A failure stops only what requires it. Three rules keep a writer from overlapping its readers:

1. Two tasks never run at once if the outputs of one are among the inputs of the other.
2. An uncached task may write anywhere, so it runs beside other uncached tasks only.
3. If a task turns out to have written what another used meanwhile, that other is done again, alone.

    queued -> held -> queued ...       while an unfinished task stands in its way
    queued -> done                     a requirement failed, or a pass was replayed
    queued -> running -> done
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from heapq import heappop, heappush
from itertools import count, groupby, takewhile
from typing import TYPE_CHECKING, Protocol

from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph.task import Isolation, Plan, Task

if TYPE_CHECKING:
    from toolchain.tasks.execute.jobs import Jobs

Report = Callable[[Outcome], None]


class Performer(Protocol):
    def shares_files(self, task: Task, others: Sequence[Task]) -> bool:
        """Whether one of the others is known to write the same undeclared files as the task."""

    def attempt(self, task: Task) -> Outcome | None:
        """The outcome, if it takes no process and no network to reach one."""

    def perform(self, task: Task) -> Outcome:
        """Run the task. Several threads call this at once."""

    def retract(self, outcome: Outcome) -> None:
        """Forget an outcome that another task has disturbed."""

    def stop(self) -> None:
        """End whatever is running."""


def run(plan: Plan, names: Sequence[str], performer: Performer, jobs: int, report: Report) -> list[Outcome]:
    """Run the tasks in this order. A requirement that is not among `names` is taken as met."""
    schedule = _Schedule(plan, performer, jobs, report)
    try:
        for _, batch in groupby((plan.tasks[name] for name in names), key=lambda task: task.cache):
            schedule.run_batch(list(batch))
    finally:
        schedule.close()
    return [schedule.done[name] for name in names]


def blocked_by(task: Task, done: Mapping[str, Outcome]) -> Outcome | None:
    """The outcome of a task that cannot run because of one of its requirements."""
    for name in task.requires:
        if name in done and done[name].status in (Status.FAILED, Status.NOT_RUN):
            return Outcome(
                task.name, Status.NOT_RUN, Isolation.NONE, (f"it requires {name}, which did not pass",)
            )
    return None


class _Schedule:
    def __init__(self, plan: Plan, performer: Performer, jobs: int, report: Report) -> None:
        self._plan = plan
        self._performer = performer
        self._most_jobs = jobs
        self._report = report
        self._jobs: Jobs | None = None
        self._order: dict[str, int] = {}
        """The position of each unfinished task of the batch."""
        self._queued: list[tuple[int, Task]] = []
        """A heap, by position."""
        self._held: dict[str, list[Task]] = {}
        """By the name of the task that stands in their way."""
        self._running: dict[str, Task] = {}
        self.done: dict[str, Outcome] = {}
        self._clock = count()
        self._started: dict[str, int] = {}
        self._ended: dict[str, int] = {}
        self._remarks: dict[str, str] = {}

    def run_batch(self, tasks: list[Task]) -> None:
        self._run(tasks, self._most_jobs)
        if self._most_jobs == 1 or not any(self.done[task.name].touched for task in tasks):
            return
        from toolchain.tasks.execute.overlaps import disturbed

        spans = {task.name: range(self._started[task.name], self._ended[task.name]) for task in tasks}
        self._remarks = disturbed(tasks, self.done, spans)
        again = set(self._remarks)
        for task in tasks:
            if task.name in self._remarks:
                self._performer.retract(self.done[task.name])
            elif not again.isdisjoint(task.requires):
                again.add(task.name)
        self._run([task for task in tasks if task.name in again], 1)

    def close(self) -> None:
        if self._jobs:
            self._performer.stop()
            self._jobs.close()

    def _run(self, tasks: list[Task], most_jobs: int) -> None:
        self._order = {task.name: number for number, task in enumerate(tasks)}
        self._queued = list(enumerate(tasks))
        while self._queued or self._running:
            may_start = self._queued and len(self._running) < most_jobs
            if self._jobs and (self._jobs.has_news() or not may_start):
                self._collect(self._jobs.next_outcome())
            else:
                _, task = heappop(self._queued)
                self._advance(task)

    def _advance(self, task: Task) -> None:
        if self._running and (other := self._in_the_way(task)):
            self._held.setdefault(other, []).append(task)
            return
        self._started[task.name] = next(self._clock)
        if outcome := blocked_by(task, self.done) or self._performer.attempt(task):
            self._finish(outcome)
            return
        if self._jobs is None:
            from toolchain.tasks.execute.jobs import Jobs

            self._jobs = Jobs(self._performer.perform, self._most_jobs)
        self._running[task.name] = task
        self._jobs.start(task)

    def _in_the_way(self, task: Task) -> str | None:
        """Of the running and the earlier unfinished tasks, a late one that this one must wait for."""
        position = self._order[task.name]
        related = (*task.requires, *self._neighbours.get(task.name, ()))
        unfinished = [it for it in related if it in self._running or self._order.get(it, position) < position]
        if unfinished:
            return max(unfinished, key=self._order.__getitem__)
        # Only a task that has undeclared files can share them, and then it shares them with itself.
        if not self._performer.shares_files(task, [task]):
            return None
        earlier = takewhile(lambda name: name != task.name, self._order)
        others = [self._plan.tasks[name] for name in (*self._running, *earlier)]
        if not self._performer.shares_files(task, others):
            return None
        return next((it.name for it in reversed(others) if self._performer.shares_files(task, [it])), None)

    @cached_property
    def _neighbours(self) -> dict[str, list[str]]:
        """For each task, those that write its inputs or read its outputs."""
        found: dict[str, list[str]] = {}
        for reader, writers in (*self._plan.writers.items(), *self._plan.later_writers.items()):
            for writer in writers:
                found.setdefault(reader, []).append(writer)
                found.setdefault(writer, []).append(reader)
        return found

    def _collect(self, outcome: Outcome) -> None:
        del self._running[outcome.name]
        self._finish(outcome)

    def _finish(self, outcome: Outcome) -> None:
        self._ended[outcome.name] = next(self._clock)
        if remark := self._remarks.get(outcome.name):
            outcome = outcome._replace(reasons=(remark, *outcome.reasons))
        self.done[outcome.name] = outcome
        del self._order[outcome.name]
        for task in self._held.pop(outcome.name, ()):
            heappush(self._queued, (self._order[task.name], task))
        self._report(outcome)
