"""Take tasks through a performer, several at a time, with the result of taking them one by one.

A failure stops only what requires it. Three rules keep a writer from overlapping its readers:

1. Two tasks never run at once if the outputs of one are among the inputs of the other.
2. An uncached task may write anywhere, so it runs beside other uncached tasks only.
3. If a task turns out to have written what another used meanwhile, that other is done again, alone.

    queued -> held -> queued ...       while an unfinished task stands in its way
    queued -> done                     a requirement failed, or a pass was replayed
    queued -> running -> done
"""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from itertools import count, groupby
from typing import TYPE_CHECKING, Protocol

from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph import patterns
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
    schedule = _Schedule(performer, jobs, report)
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
    def __init__(self, performer: Performer, jobs: int, report: Report) -> None:
        self._performer = performer
        self._most_jobs = jobs
        self._report = report
        self._jobs: Jobs | None = None
        self._queued: deque[Task] = deque()
        self._held: dict[str, Task] = {}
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
        self._queued.extend(tasks)
        while self._queued or self._running:
            may_start = self._queued and len(self._running) < most_jobs
            if self._jobs and (self._jobs.has_news() or not may_start):
                self._collect(self._jobs.next_outcome())
            else:
                self._advance(self._queued.popleft())

    def _advance(self, task: Task) -> None:
        if self._running and self._must_wait(task):
            self._held[task.name] = task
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

    def _must_wait(self, task: Task) -> bool:
        if any(name in self._running or name in self._held for name in task.requires):
            return True
        unfinished = [*self._running.values(), *self._held.values()]
        if any(_feeds(task, other) or _feeds(other, task) for other in unfinished):
            return True
        return self._performer.shares_files(task, unfinished)

    def _collect(self, outcome: Outcome) -> None:
        del self._running[outcome.name]
        self._finish(outcome)
        self._queued.extendleft(reversed(self._held.values()))
        self._held.clear()

    def _finish(self, outcome: Outcome) -> None:
        self._ended[outcome.name] = next(self._clock)
        if remark := self._remarks.get(outcome.name):
            outcome = outcome._replace(reasons=(remark, *outcome.reasons))
        self.done[outcome.name] = outcome
        self._report(outcome)


def _feeds(writer: Task, reader: Task) -> bool:
    reads = patterns.select(reader.inputs + reader.corpora)
    return bool(writer.outputs) and reads.overlaps(patterns.select(writer.outputs))
