"""Split work over this machine's cores."""

import os
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, TypeVar

from toolchain.base import fs

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
Answer = TypeVar("Answer")

LONGEST_WAIT = 0.1 if sys.platform == "win32" else None
"""How long the main thread may wait for another at a time. On Windows, Ctrl-C does not end such a wait."""


def cores() -> int:
    """How many cores this process may use."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


def may_fork() -> bool:
    """A fork is cheap and safe only on Linux, in a process with one thread."""
    return sys.platform == "linux" and len(fs.names_in("/proc/self/task")) == 1


def mapped(function: Callable[[Sequence[Item]], Answer], items: Sequence[Item], least: int) -> list[Answer]:
    """Call `function` on batches of at least `least` items, one for each core, and return the answers.

    The other processes are forks, so `function` may use whatever this one has loaded. Unless
    it `may_fork`, all items are one batch.
    """
    count = min(len(items) // least, cores())
    if count <= 1 or not may_fork():
        return [function(items)]
    # A process pool takes twice as long to import, and starts threads that we have no use for.
    from multiprocessing import get_context

    context = get_context("fork")
    first, *others = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
    children = []
    try:
        for batch in others:
            receiver, sender = context.Pipe(duplex=False)
            child = context.Process(target=_answer, args=(function, batch, sender))
            with sender:
                child.start()
            children.append((child, receiver))
        answers = [function(first)]
        for _, receiver in children:
            answer = receiver.recv()
            if isinstance(answer, BaseException):
                raise answer
            answers.append(answer)
        return answers
    except EOFError:
        raise ChildProcessError("a process that did part of the work was killed") from None
    finally:
        for child, receiver in children:
            receiver.close()
            child.kill()
            child.join()


def _answer(function: Callable[[Item], object], batch: Item, sender: "Connection") -> None:
    try:
        sender.send(function(batch))
    except BaseException as error:
        sender.send(error)
