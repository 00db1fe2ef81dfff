"""Run a task as an ordinary subprocess. Each system says how all its descendants are ended."""

import math
import os
import shutil
import subprocess
import tempfile
import time
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import BinaryIO

from toolchain.base.diagnostics import inert
from toolchain.tasks.execute.processes.launch import CHUNK_BYTES, NOT_STARTED, Ended, Launch, Sink

_POLL_SECONDS = 0.05


class PlainRunner(ABC):
    def __init__(self, *, apart: bool) -> None:
        self._descriptors = (1, 2) if apart else (1,)
        self._running: int | None = None
        self._stopping = False

    @abstractmethod
    def end_tree(self, pid: int) -> None:
        """End a process and all that it started."""

    def run(self, launch: Launch, sink: Sink) -> Ended:
        name, *arguments = launch.argv
        wanted = os.path.join(launch.cwd, name) if os.path.dirname(name) else name
        program = shutil.which(wanted, path=launch.env.get("PATH"))
        if program is None:
            sink(self._descriptors[-1], f"cannot run `{inert(name)}`: no such program\n".encode())
            return Ended(NOT_STARTED)
        # A file, unlike a pipe, cannot be held open against us by a grandchild.
        with ExitStack() as stack:
            folder = stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True))
            files = {number: f"{folder}/{number}" for number in self._descriptors}
            theirs = [stack.enter_context(open(file, "ab")) for file in files.values()]
            ours = {number: stack.enter_context(open(file, "rb")) for number, file in files.items()}
            process = subprocess.Popen(
                [program, *arguments],
                cwd=launch.cwd,
                env=launch.env,
                stdin=subprocess.DEVNULL,
                stdout=theirs[0],
                stderr=theirs[-1],
                start_new_session=True,
            )
            self._running = process.pid
            deadline = time.monotonic() + (launch.timeout or math.inf)
            while process.returncode is None and not self._stopping and time.monotonic() < deadline:
                _pass_on(ours, sink)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
            timed_out = process.poll() is None
            self._running = None
            self.end_tree(process.pid)
            status = process.wait()
            _pass_on(ours, sink)
            return Ended(status, timed_out)

    def stop(self) -> None:
        self._stopping = True
        if pid := self._running:
            self.end_tree(pid)

    def close(self) -> None:
        self.stop()


def _pass_on(files: Mapping[int, BinaryIO], sink: Sink) -> None:
    """Hand the sink what the files hold by now. It stops there, since a task may print without end."""
    for descriptor, file in files.items():
        for _ in range(file.tell(), os.fstat(file.fileno()).st_size, CHUNK_BYTES):
            sink(descriptor, file.read(CHUNK_BYTES))
