"""Take tasks through an engine in the order of their requirements, several at a time.

A failure stops only what requires it. A task is judged only when a job is free for it, so
with one job each sees all that those before it did. Threads start only when something must run.
"""

from collections import deque
from collections.abc import Callable, Sequence
from typing import Protocol

from toolchain.tasks.engine import Engine
from toolchain.tasks.outcome import CACHED, FAILED, NOT_RUN, Outcome
from toolchain.tasks.task import NONE, Plan, Task

Report = Callable[[Outcome], None]


class Performer(Protocol):
    def must_wait(self, task: Task, unfinished: Sequence[Task]) -> bool: ...
    def attempt(self, task: Task) -> Outcome | None: ...
    def perform(self, task: Task) -> Outcome: ...
    def stop(self) -> None: ...


def run(plan: Plan, names: Sequence[str], engine: Performer, jobs: int, report: Report) -> list[Outcome]:
    """Each name comes after its requirements, and one that is not among `names` is taken as met."""
    outcomes: dict[str, Outcome] = {}
    pending = deque(plan.tasks[name] for name in names)
    # Both are empty unless something is running.
    held: list[Task] = []
    unfinished: dict[str, Task] = {}
    pool = None

    def finish(outcome: Outcome) -> None:
        outcomes[outcome.name] = outcome
        report(outcome)

    try:
        while pending or unfinished:
            if pool and (not pending or len(pool.tasks) == jobs or not pool.done.empty()):
                finish(pool.take())
                pending.extendleft(reversed(held))
                held.clear()
                unfinished = dict(pool.tasks)
                continue
            task = pending.popleft()
            if unfinished and (
                not unfinished.keys().isdisjoint(task.requires)
                or engine.must_wait(task, list(unfinished.values()))
            ):
                held.append(task)
                unfinished[task.name] = task
                continue
            if blockers := [name for name in task.requires if name in outcomes and not outcomes[name].passed]:
                finish(Outcome(task.name, NOT_RUN, NONE, (f"it requires {blockers[0]}, which did not pass",)))
            elif outcome := engine.attempt(task):
                finish(outcome)
            else:
                pool = pool or _Pool(engine)
                pool.submit(task)
                unfinished[task.name] = task
    finally:
        if pool:
            pool.close()
    return [outcomes[name] for name in names]


def foresee(plan: Plan, names: Sequence[str], engine: Engine, report: Report) -> list[Outcome]:
    """A key is known only once the requirements' outputs are in place, so beyond those we cannot tell."""
    outcomes: dict[str, Outcome] = {}
    # The tasks after which, or after whose requirements, files may differ from how they are now.
    writers: set[str] = set()
    for name in names:
        task = plan.tasks[name]
        outcome = engine.foresee(task)
        awaited = [required for required in task.requires if required in writers]
        if awaited and not any(found.code == "task/missing-corpus" for found in outcome.diagnostics):
            own = outcome.reasons if outcome.status == NOT_RUN else ()
            outcome = Outcome(name, NOT_RUN, outcome.isolation, (f"it waits for {', '.join(awaited)}", *own))
        unsettled = outcome.status != CACHED or outcome.reasons
        if awaited or outcome.status == FAILED or (unsettled and (task.outputs or not task.cache)):
            writers.add(name)
        outcomes[name] = outcome
        report(outcome)
    return list(outcomes.values())


class _Pool:
    def __init__(self, engine: Performer) -> None:
        from queue import SimpleQueue
        from threading import Thread

        self._engine, self._thread = engine, Thread
        self._todo: SimpleQueue[Task | None] = SimpleQueue()
        self.done: SimpleQueue[Outcome | BaseException] = SimpleQueue()
        self._threads: list[Thread] = []
        self.tasks: dict[str, Task] = {}
        """Those that were submitted, and whose outcomes are not yet taken."""
        self._closing = False

    def submit(self, task: Task) -> None:
        self.tasks[task.name] = task
        self._todo.put(task)
        if len(self._threads) < len(self.tasks):
            self._threads.append(self._thread(target=self._work))
            self._threads[-1].start()

    def take(self) -> Outcome:
        done = self.done.get()
        if isinstance(done, BaseException):
            raise done
        del self.tasks[done.name]
        return done

    def close(self) -> None:
        """After Ctrl-C or a fault, each thread must still put back the outputs that it set aside."""
        self._closing = True
        self._engine.stop()
        for _ in self._threads:
            self._todo.put(None)
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        while (task := self._todo.get()) and not self._closing:
            try:
                self.done.put(self._engine.perform(task))
            except BaseException as error:
                self.done.put(error)
