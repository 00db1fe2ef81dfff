"""On Windows, a task is a job."""

import sys
from typing import BinaryIO

from toolchain.tasks.execute.processes import windows_job, windows_observed
from toolchain.tasks.execute.processes.launch import Launch
from toolchain.tasks.execute.processes.plain import PlainRunner, Tree

assert sys.platform == "win32"


class WindowsRunner(PlainRunner):
    def start(self, launch: Launch, out: BinaryIO, err: BinaryIO) -> Tree:
        if launch.observe:
            return windows_observed.start(launch, out, err)
        return windows_job.Job(launch, out, err)
