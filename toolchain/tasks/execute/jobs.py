"""The threads in which tasks run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from threading import Condition, Thread

from toolchain.base.parallel import LONGEST_WAIT
from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.graph.task import Task


class Jobs:
    """`concurrent.futures` would do, but importing it takes as long as running a short task."""

    def __init__(self, perform: Callable[[Task], Outcome], most: int) -> None:
        self._perform = perform
        self._most = most
        self._threads: list[Thread] = []
        self._waiting: SimpleQueue[Task | None] = SimpleQueue()
        self._ended: SimpleQueue[Outcome | BaseException] = SimpleQueue()

    def start(self, task: Task) -> None:
        self._waiting.put(task)
        if len(self._threads) < self._most:
            self._threads.append(Thread(target=self._serve))
            self._threads[-1].start()

    def has_news(self) -> bool:
        return not self._ended.empty()

    def next_outcome(self) -> Outcome:
        """Wait for a task to end. What its thread raised is raised here."""
        while True:
            with suppress(Empty):
                ended = self._ended.get(timeout=LONGEST_WAIT)
                break
        if isinstance(ended, BaseException):
            raise ended
        return ended

    def close(self) -> None:
        """Wait for every thread, since after Ctrl-C each must still put back the files that it set aside."""
        for _ in self._threads:
            self._waiting.put(None)
        for thread in filter(Thread.is_alive, self._threads):
            thread.join()

    def _serve(self) -> None:
        while task := self._waiting.get():
            try:
                self._ended.put(self._perform(task))
            except BaseException as error:
                self._ended.put(error)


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
