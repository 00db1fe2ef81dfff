"""A runner for each task that is running, of the kind that this system needs."""

import sys
import threading

from toolchain.tasks.execute.processes.launch import Ended, Launch, Runner, Sink


class Processes:
    def __init__(self, *, apart: bool = False) -> None:
        """Unless `apart`, a task's two streams are one, which keeps the order of all that it prints."""
        self._apart = apart
        self._runners: list[Runner] = []
        self._idle: list[Runner] = []
        self._guard = threading.Lock()
        self._stopping = False

    def prepare(self) -> None:
        """Start a runner now, so that it gets ready while the caller does."""
        self._idle.append(self._new_runner())

    def run(self, launch: Launch, sink: Sink = lambda _, __: None) -> Ended:
        with self._guard:
            if self._stopping:
                return Ended(None)
            runner = self._idle.pop() if self._idle else self._new_runner()
        ended = runner.run(launch, sink)
        with self._guard:
            if ended.status is None:
                self._runners.remove(runner)
                runner.close()
            else:
                self._idle.append(runner)
        return ended

    def stop(self) -> None:
        """End every task that is running, and start no more."""
        with self._guard:
            self._stopping = True
            for runner in self._runners:
                runner.stop()

    def close(self) -> None:
        self.stop()
        for runner in self._runners:
            runner.close()

    def _new_runner(self) -> Runner:
        self._runners.append(new_runner(apart=self._apart))
        return self._runners[-1]


def new_runner(*, apart: bool) -> Runner:
    if sys.platform == "linux":
        from toolchain.tasks.execute.processes.linux import LinuxRunner as SystemRunner
    elif sys.platform == "win32":
        from toolchain.tasks.execute.processes.windows import WindowsRunner as SystemRunner
    else:
        from toolchain.tasks.execute.processes.posix import PosixRunner as SystemRunner
    return SystemRunner(apart=apart)
