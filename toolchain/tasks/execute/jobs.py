"""The threads in which tasks run."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Condition

from toolchain.base.parallel import LONGEST_WAIT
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
        while True:
            with suppress(Empty):
                return self._ended.get(timeout=LONGEST_WAIT).result()

    def close(self) -> None:
        """Wait for every thread, since after Ctrl-C each must still put back the files that it set aside."""
        self._threads.shutdown(cancel_futures=True)


class Gate:
    """Lets any number of threads through at once, or one alone."""

    def __init__(self) -> None:
        self._changed = Condition()
        self._inside = 0
        self._closed = False

    @contextmanager
    def entered(self, *, alone: bool) -> Iterator[None]:
        with self._changed:
            self._changed.wait_for(lambda: not self._closed)
            self._closed = alone
            self._changed.wait_for(lambda: not (alone and self._inside))
            self._inside += 1
        try:
            yield
        finally:
            with self._changed:
                self._inside -= 1
                self._closed &= not alone
                self._changed.notify_all()
