"""Take a task's turn in the checkout: replay a pass that has turned up meanwhile, or else run it."""

from contextlib import nullcontext

from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.graph.task import Task
from toolchain.tasks.observe.trace import Unobservable


class Executor:
    def __init__(self, freshness: Freshness) -> None:
        self._freshness = freshness
        self._checkout = freshness.checkout
        self.processes = Processes(apart=freshness.watcher.verbatim)
        # The first worker takes about as long to start as this import, so the two go side by side.
        self.processes.prepare()
        from toolchain.tasks.execute.running import Running

        self._running = Running(freshness, self.processes)

    def perform(self, task: Task) -> Outcome:
        freshness = self._freshness
        # A task that is never cached and declares no files may well be a server, or start Planish itself.
        turn = freshness.turn_at(task) if task.cache or task.outputs else nullcontext()
        with turn, self._checkout.ledger.opened_at(task.name):
            self._running.empty_shelf(task)
            while True:
                # Another run may have stored a pass while we waited.
                lookup = freshness.with_remote(task, freshness.look_up(task, fresh=True))
                try:
                    return freshness.replay(task, lookup, locked=True) or self._running.execute(task, lookup)
                except Unobservable as error:
                    self._checkout.unobservable = str(error)

    def undo(self, task: Task) -> None:
        """Delete what a task made beside another.

        Two that raced for a file were both seen to make it. If that were left until each runs again,
        the second would delete what the first had just made anew.
        """
        with self._freshness.turn_at(task), self._checkout.ledger.opened_at(task.name):
            self._running.clear(task)
