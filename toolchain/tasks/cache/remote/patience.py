"""One limit on how long a run waits for the remote cache, whatever the backend.

A socket's time-out starts again with every byte, so it never stops a server that drips.
Transfers therefore run on helper threads, and the task that waits for one can walk away.
The helpers are daemons, because Python would wait at exit for those of a `ThreadPoolExecutor`.
"""

import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

PATIENCE_SECONDS = 5.0
"""For the whole run: how far requests may, in sum, exceed what is usual for their sizes."""
USUAL_SECONDS = 0.5
SLOWEST_BYTES_A_SECOND = 256 << 10

T = TypeVar("T")


class Transfer:
    """The progress of one request."""

    def __init__(self, sent: int) -> None:
        self.abandoned = False
        self._started = time.monotonic()
        self._moved = sent

    def metered(self, chunks: Iterable[bytes], limit: int) -> Iterator[bytes]:
        """Hand on the chunks of an answer, each of which earns the request more time."""
        for chunk in chunks:
            self._moved += len(chunk)
            if self._moved > limit:
                raise ValueError("it sent more than an entry or an output may hold")
            if self.abandoned:
                raise TimeoutError
            yield chunk

    def delay(self) -> float:
        """Return how many seconds it has taken beyond what is usual for its size."""
        return time.monotonic() - self._started - USUAL_SECONDS - self._moved / SLOWEST_BYTES_A_SECOND


class Patience:
    def __init__(self) -> None:
        self.seconds = PATIENCE_SECONDS
        self._delays: list[float] = []
        self._own = threading.local()

    def wait_for(self, work: Callable[[Transfer], T], sent: int = 0) -> T:
        """Do one request, and raise `TimeoutError` once it has used up the run's patience."""
        if not hasattr(self._own, "helper"):
            self._own.helper = _Helper()
        transfer = Transfer(sent)
        outcome: Future[T] = self._own.helper.submit(lambda: work(transfer))
        try:
            while not outcome.done():
                left = self.seconds - sum(self._delays) - transfer.delay()
                if left <= 0:
                    del self._own.helper
                    raise TimeoutError("it is too slow")
                wait([outcome], left)
            return outcome.result()
        finally:
            transfer.abandoned = True
            if (delay := transfer.delay()) > 0:
                self._delays.append(delay)


_Jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class _Helper:
    """A thread that does jobs in turn, and ends when nothing refers to this object."""

    def __init__(self) -> None:
        self._jobs = _Jobs()
        threading.Thread(target=_serve, args=(self._jobs,), daemon=True).start()
        weakref.finalize(self, self._jobs.put, None)

    def submit(self, work: Callable[[], T]) -> Future[T]:
        outcome: Future[T] = Future()
        self._jobs.put((work, outcome))
        return outcome


def _serve(jobs: _Jobs) -> None:
    while job := jobs.get():
        work, outcome = job
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)
        # The job refers to its `_Helper`, which could otherwise never end.
        del job, work, outcome
