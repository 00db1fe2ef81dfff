"""On Windows, a task is a process and the children that `taskkill` can find."""

import subprocess

from toolchain.tasks.execute.processes.plain import PlainRunner


class WindowsRunner(PlainRunner):
    def end_tree(self, pid: int) -> None:
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(pid)], capture_output=True)
