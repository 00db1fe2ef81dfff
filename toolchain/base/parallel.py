"""Split work over this machine's cores."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import TypeVar

from toolchain.base import fs

Item = TypeVar("Item")
Answer = TypeVar("Answer")

LONGEST_WAIT = 0.1 if sys.platform == "win32" else None
"""How long the main thread may wait for another at a time. On Windows, Ctrl-C does not end such a wait."""
# Below this size a file is hashed so soon that threads would mostly wait for each other.
_THREADED_BYTES = 1 << 16
_BATCH_BYTES = 8 << 20
_MOST_THREADS = 8
_SIGKILL = 9


def cores() -> int:
    """How many cores this process may use."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def may_fork() -> bool:
    """A fork is cheap and safe only on Linux, in a process with one thread."""
    return sys.platform == "linux" and len(fs.names_in("/proc/self/task")) == 1


@contextmanager
def forked(work: Callable[[], object]) -> Iterator[None]:
    """Have a fork do some work, for no longer than the block lasts. Ask `may_fork` first."""
    if sys.platform != "linux":
        raise NotImplementedError
    if not (fork := os.fork()):
        try:
            work()
        finally:
            os._exit(0)
    try:
        yield
    finally:
        with suppress(ProcessLookupError, ChildProcessError):
            os.kill(fork, _SIGKILL)
            os.waitpid(fork, 0)


def mapped(function: Callable[[Sequence[Item]], Answer], items: Sequence[Item], least: int) -> list[Answer]:
    """Call `function` on batches of at least `least` items, one for each core, and return the answers.

    The other processes are forks, so `function` may use whatever this one has loaded. Unless
    it `may_fork`, all items are one batch.
    """
    count = min(len(items) // least, cores())
    if count <= 1 or not may_fork():
        return [function(items)]
    # `multiprocessing` takes ten times as long to import.
    import pickle

    def answer(batch: Sequence[Item], pipe: int) -> None:
        try:
            reply = pickle.dumps(function(batch))
        except BaseException as error:
            reply = pickle.dumps(error)
        with open(pipe, "wb") as stream:
            stream.write(reply)

    first, *others = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
    with ExitStack() as stack:
        replies = []
        for batch in others:
            ours, theirs = os.pipe()
            replies.append(stack.enter_context(open(ours, "rb")))
            stack.enter_context(forked(partial(answer, batch, theirs)))
            os.close(theirs)
        answers = [function(first)]
        try:
            answers += map(pickle.load, replies)
        except (EOFError, pickle.UnpicklingError):
            raise ChildProcessError("a process that did part of the work was killed") from None
    if failure := next((it for it in answers if isinstance(it, BaseException)), None):
        raise failure
    return answers


def hashed(
    function: Callable[[Item], Answer], items: Iterable[Item], size: Callable[[Item], int]
) -> Iterator[tuple[Item, Answer]]:
    """Each item with its answer, in no fixed order. `function` hashes about `size` bytes for it.

    Hashing releases the GIL, so large items go to threads.
    """

    def answered(batch: Iterable[Item]) -> list[tuple[Item, Answer]]:
        return [(item, function(item)) for item in batch]

    large = []
    for item in items:
        if size(item) < _THREADED_BYTES:
            yield item, function(item)
        else:
            large.append(item)
    first, *others = _batches(large, size)
    if not others:
        yield from answered(first)
        return
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(min(cores(), _MOST_THREADS)) as threads:
        for answers in threads.map(answered, (first, *others)):
            yield from answers


def _batches(items: list[Item], size: Callable[[Item], int]) -> list[list[Item]]:
    """Group items into jobs. The largest come first, so that the threads end together."""
    batches: list[list[Item]] = [[]]
    filled = 0
    for item in sorted(items, key=size, reverse=True):
        if filled >= _BATCH_BYTES:
            batches.append([])
            filled = 0
        batches[-1].append(item)
        filled += size(item)
    return batches
