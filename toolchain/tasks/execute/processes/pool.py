"""A runner for each thread, of the kind that this system needs."""

import sys
import threading

from toolchain.tasks.execute.processes.launch import Ended, Launch, Runner, Sink


class Processes:
    def __init__(self, *, apart: bool = False) -> None:
        """Unless `apart`, a task's two streams are one, which keeps the order of all that it prints."""
        self._apart = apart
        self._runners: dict[int, Runner] = {}
        self._guard = threading.Lock()
        self._stopping = False

    def run(self, launch: Launch, sink: Sink = lambda _, __: None) -> Ended:
        thread = threading.get_ident()
        with self._guard:
            if self._stopping:
                return Ended(None)
            if thread not in self._runners:
                self._runners[thread] = new_runner(apart=self._apart)
        ended = self._runners[thread].run(launch, sink)
        if ended.status is None:
            with self._guard:
                self._runners.pop(thread).close()
        return ended

    def stop(self) -> None:
        """End every task that is running, and start no more."""
        with self._guard:
            self._stopping = True
            for runner in self._runners.values():
                runner.stop()

    def close(self) -> None:
        self.stop()
        for runner in self._runners.values():
            runner.close()


def new_runner(*, apart: bool) -> Runner:
    if sys.platform == "linux":
        from toolchain.tasks.execute.processes.linux import LinuxRunner as SystemRunner
    elif sys.platform == "win32":
        from toolchain.tasks.execute.processes.windows import WindowsRunner as SystemRunner
    else:
        from toolchain.tasks.execute.processes.posix import PosixRunner as SystemRunner
    return SystemRunner(apart=apart)
