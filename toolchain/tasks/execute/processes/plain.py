"""Run a task as an ordinary subprocess. Each system says how it starts one, and ends all its descendants."""

import math
import os
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import ExitStack
from typing import BinaryIO, Protocol

from toolchain.base.diagnostics import inert
from toolchain.tasks.execute.processes.launch import CHUNK_BYTES, NOT_STARTED, Ended, Launch, Sink

_POLL_SECONDS = 0.05


class Tree(Protocol):
    """A task's first process, and all that descend from it."""

    def wait(self, seconds: float) -> bool:
        """Wait at most this long, and say whether the first process has ended."""

    def kill(self) -> None:
        """Tell the system to end them all. Any thread may call this, at any time."""

    def end(self) -> Ended:
        """End them all, and say how the first one ended."""


class PlainRunner(ABC):
    def __init__(self, *, apart: bool) -> None:
        self._descriptors = (1, 2) if apart else (1,)
        self._running: Tree | None = None
        self._stopping = False

    @abstractmethod
    def start(self, launch: Launch, out: BinaryIO, err: BinaryIO) -> Tree:
        """Start a task that prints to these files. An `OSError` says why it cannot."""

    def run(self, launch: Launch, sink: Sink) -> Ended:
        # A file, unlike a pipe, cannot be held open against us by a grandchild.
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            files = {number: f"{folder}/{number}" for number in self._descriptors}
            theirs = [stack.enter_context(open(file, "ab")) for file in files.values()]
            ours = {number: stack.enter_context(open(file, "rb")) for number, file in files.items()}
            try:
                tree = self._running = self.start(launch, theirs[0], theirs[-1])
            except (OSError, ValueError) as error:
                reason = getattr(error, "strerror", None) or error
                line = inert(f"cannot run `{launch.argv[0]}`: {reason}")
                sink(self._descriptors[-1], os.fsencode(f"{line}\n"))
                return Ended(NOT_STARTED)
            deadline = time.monotonic() + (launch.timeout or math.inf)
            timed_out = False
            try:
                while not (timed_out or self._stopping or tree.wait(_POLL_SECONDS)):
                    timed_out = time.monotonic() > deadline
                    _pass_on(ours, sink)
            finally:
                self._running = None
                ended = tree.end()
            _pass_on(ours, sink)
            return ended._replace(timed_out=timed_out)

    def stop(self) -> None:
        self._stopping = True
        if tree := self._running:
            tree.kill()

    def close(self) -> None:
        self.stop()


def _pass_on(files: Mapping[int, BinaryIO], sink: Sink) -> None:
    """Hand the sink what the files hold by now. It stops there, since a task may print without end."""
    for descriptor, file in files.items():
        for _ in range(file.tell(), os.fstat(file.fileno()).st_size, CHUNK_BYTES):
            sink(descriptor, file.read(CHUNK_BYTES))
