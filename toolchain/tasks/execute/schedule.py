"""Take tasks through a performer in the order of their requirements, several at a time.

A failure stops only what requires it. A task is judged only when a job is free for it, so
with one job each sees all that those before it did. Threads start only when something must run.

    queued -> held -> queued ...       while an unfinished task stands in its way
    queued -> done                     a requirement failed, or a pass was replayed
    queued -> running -> done
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph.task import Isolation, Plan, Task

if TYPE_CHECKING:
    from toolchain.tasks.execute.jobs import Jobs

Report = Callable[[Outcome], None]


class Performer(Protocol):
    def must_wait(self, task: Task, unfinished: Sequence[Task]) -> bool:
        """Whether one of these, though the task does not require it, may yet write what it reads."""

    def attempt(self, task: Task) -> Outcome | None:
        """The outcome, if it takes no process and no network to reach one."""

    def perform(self, task: Task) -> Outcome:
        """Run the task. Several threads call this at once."""

    def stop(self) -> None:
        """End whatever is running."""


def run(plan: Plan, names: Sequence[str], performer: Performer, jobs: int, report: Report) -> list[Outcome]:
    """Each name comes after its requirements, and one that is not among `names` is taken as met."""
    outcomes = _Schedule([plan.tasks[name] for name in names], performer, jobs, report).run()
    return [outcomes[name] for name in names]


def foresee(
    plan: Plan, names: Sequence[str], foresee_one: Callable[[Task], Outcome], report: Report
) -> list[Outcome]:
    """Say what a run would do. A key is known only once the outputs of the requirements are in place."""
    outcomes = []
    # The tasks after which, or after whose requirements, files may differ from how they are now.
    writers: set[str] = set()
    for name in names:
        task = plan.tasks[name]
        outcome = foresee_one(task)
        awaited = [required for required in task.requires if required in writers]
        if awaited and not any(found.code == "task/missing-corpus" for found in outcome.diagnostics):
            own = outcome.reasons if outcome.status is Status.NOT_RUN else ()
            reasons = (f"it waits for {', '.join(awaited)}", *own)
            outcome = Outcome(name, Status.NOT_RUN, outcome.isolation, reasons)
        unsettled = outcome.status is not Status.CACHED or outcome.reasons
        if awaited or outcome.status is Status.FAILED or (unsettled and (task.outputs or not task.cache)):
            writers.add(name)
        outcomes.append(outcome)
        report(outcome)
    return outcomes


class _Schedule:
    def __init__(self, tasks: list[Task], performer: Performer, jobs: int, report: Report) -> None:
        self._performer = performer
        self._most_jobs = jobs
        self._report = report
        self._jobs: Jobs | None = None
        self._queued = deque(tasks)
        self._held: dict[str, Task] = {}
        self._running: dict[str, Task] = {}
        self._done: dict[str, Outcome] = {}

    def run(self) -> dict[str, Outcome]:
        try:
            while self._queued or self._running:
                has_free_job = len(self._running) < self._most_jobs
                if self._jobs and (self._jobs.has_news() or not (self._queued and has_free_job)):
                    self._collect(self._jobs.next_outcome())
                else:
                    self._advance(self._queued.popleft())
        finally:
            if self._jobs:
                self._performer.stop()
                self._jobs.close()
        return self._done

    def _advance(self, task: Task) -> None:
        if self._running and self._is_blocked(task):
            self._held[task.name] = task
        elif failed := [name for name in task.requires if name in self._done and not self._done[name].passed]:
            reason = f"it requires {failed[0]}, which did not pass"
            self._finish(Outcome(task.name, Status.NOT_RUN, Isolation.NONE, (reason,)))
        elif outcome := self._performer.attempt(task):
            self._finish(outcome)
        else:
            self._start(task)

    def _is_blocked(self, task: Task) -> bool:
        if any(name in self._running or name in self._held for name in task.requires):
            return True
        return self._performer.must_wait(task, [*self._running.values(), *self._held.values()])

    def _start(self, task: Task) -> None:
        if self._jobs is None:
            from toolchain.tasks.execute.jobs import Jobs

            self._jobs = Jobs(self._performer.perform, self._most_jobs)
        self._running[task.name] = task
        self._jobs.start(task)

    def _collect(self, outcome: Outcome) -> None:
        del self._running[outcome.name]
        self._finish(outcome)
        self._queued.extendleft(reversed(self._held.values()))
        self._held.clear()

    def _finish(self, outcome: Outcome) -> None:
        self._done[outcome.name] = outcome
        self._report(outcome)
