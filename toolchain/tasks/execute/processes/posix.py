"""On macOS and other POSIX systems, a task is a process group."""

import os
import signal
import subprocess
import sys
from contextlib import suppress
from typing import BinaryIO

from toolchain.base import programs
from toolchain.tasks.execute.processes.launch import Ended, Launch
from toolchain.tasks.execute.processes.plain import PlainRunner, Tree

assert sys.platform != "win32"


class PosixRunner(PlainRunner):
    def start(self, launch: Launch, out: BinaryIO, err: BinaryIO) -> Tree:
        return Group(launch, out, err)


class Group:
    def __init__(self, launch: Launch, out: BinaryIO, err: BinaryIO) -> None:
        args, env = programs.command(launch.argv, launch.env, launch.cwd)
        self._first = subprocess.Popen(
            args,
            cwd=launch.cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            start_new_session=True,
        )

    def wait(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self._first.wait(seconds)
        return self._first.returncode is not None

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._first.pid, signal.SIGKILL)

    def end(self) -> Ended:
        self.kill()
        return Ended(self._first.wait())
