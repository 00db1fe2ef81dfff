"""On macOS and other POSIX systems, a task is a process group."""

import os
import signal
from contextlib import suppress

from toolchain.tasks.execute.processes.plain import PlainRunner


class PosixRunner(PlainRunner):
    def end_tree(self, pid: int) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
