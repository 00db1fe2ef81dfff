"""The threads in which tasks run."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue

from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.graph.task import Task


class Jobs:
    def __init__(self, perform: Callable[[Task], Outcome], most: int) -> None:
        self._perform = perform
        self._threads = ThreadPoolExecutor(most)
        self._ended: SimpleQueue[Future[Outcome]] = SimpleQueue()

    def start(self, task: Task) -> None:
        self._threads.submit(self._perform, task).add_done_callback(self._ended.put)

    def has_news(self) -> bool:
        return not self._ended.empty()

    def next_outcome(self) -> Outcome:
        """Wait for a task to end. What its thread raised is raised here."""
        return self._ended.get().result()

    def close(self) -> None:
        """Wait for every thread, since after Ctrl-C each must still put back the files that it set aside."""
        self._threads.shutdown(cancel_futures=True)
