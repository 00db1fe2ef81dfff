"""Run a task as an ordinary subprocess. Each system says how all its descendants are ended."""

import os
import shutil
import subprocess
import tempfile
from abc import ABC, abstractmethod
from contextlib import suppress

from toolchain.tasks.execute.processes.launch import MAX_LOG_BYTES, NOT_STARTED, Ended, Launch


class PlainRunner(ABC):
    def __init__(self) -> None:
        self._running: int | None = None
        self._stopping = False

    @abstractmethod
    def end_tree(self, pid: int) -> None:
        """End a process and all that it started."""

    def run(self, launch: Launch) -> Ended:
        name, *arguments = launch.argv
        wanted = os.path.join(launch.cwd, name) if os.path.dirname(name) else name
        program = shutil.which(wanted, path=launch.env.get("PATH"))
        if program is None:
            return Ended(NOT_STARTED, f"cannot run `{name}`: no such program\n".encode())
        # A file, unlike a pipe, cannot be held open against us by a grandchild.
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                [program, *arguments],
                cwd=launch.cwd,
                env=launch.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            self._running = process.pid
            with suppress(subprocess.TimeoutExpired):
                process.wait(0 if self._stopping else launch.timeout)
            timed_out = process.returncode is None
            self._running = None
            self.end_tree(process.pid)
            log.seek(max(0, log.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
            return Ended(process.wait(), log.read(), timed_out)

    def stop(self) -> None:
        self._stopping = True
        if pid := self._running:
            self.end_tree(pid)

    def close(self) -> None:
        self.stop()
