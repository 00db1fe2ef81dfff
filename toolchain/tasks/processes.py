"""Run a task's process with no input, collect its output, and end its whole tree.

On Linux that is a worker's job, one for each thread, which keeps forks cheap and
observation out of the way of the GIL. Elsewhere it is a process group's.
"""

import marshal
import os
import select
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import NamedTuple

from toolchain.tasks.disk import Stamp
from toolchain.tasks.environment import PACKAGE

MAX_LOG_BYTES = 32 << 20


class Launch(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]
    timeout: float = 0
    observe: bool = False


class Trace(NamedTuple):
    paths: list[tuple[str, Stamp | None, int]]
    """Each real path, what was there at first, and what the task did with it."""
    listings: dict[str, str]
    """The names in each folder that it listed, joined by `/`."""
    unseen: list[str]


class Ended(NamedTuple):
    status: int | None
    """None if the worker died."""
    log: bytes
    timed_out: bool = False
    trace: Trace = Trace([], {}, [])


class Unobservable(Exception):
    """The system does not let us observe. The task did not start."""


class Processes:
    def __init__(self) -> None:
        self._local = threading.local()
        self._started: list[subprocess.Popen[bytes]] = []
        self._stopping = False

    def run(self, launch: Launch) -> Ended:
        if self._stopping:
            return Ended(None, b"")
        return self._in_worker(launch) if sys.platform == "linux" else self._in_group(launch)

    def stop(self) -> None:
        """End every task that is running, and start no more."""
        self._stopping = True
        for process in list(self._started):
            if sys.platform == "linux":
                process.terminate()
            else:
                _kill_group(process)

    def close(self) -> None:
        self.stop()
        for process in self._started:
            with suppress(OSError), process:
                pass

    def _in_worker(self, launch: Launch) -> Ended:
        if getattr(self._local, "worker", None) is None:
            self._local.worker = self._start_worker()
        process, answers = self._local.worker
        request, output = marshal.dumps(tuple(launch)), process.stdout.fileno()
        with suppress(BrokenPipeError):
            process.stdin.write(len(request).to_bytes(4) + request)
            process.stdin.flush()
        log, answer = bytearray(), bytearray()
        # The answer comes when every process has ended, so by then all output is in the pipe.
        while len(answer) < 4 + int.from_bytes(answer[:4]) or select.select([output], [], [], 0)[0]:
            ready = select.select([output, answers], [], [])[0][0]
            if not (chunk := os.read(ready, 1 << 16)):
                self._local.worker = None
                return Ended(None, bytes(log))
            (log if ready == output else answer).extend(chunk)
            del log[:-MAX_LOG_BYTES]
        reply = marshal.loads(answer[4:])
        if "unobservable" in reply:
            raise Unobservable(reply["unobservable"])
        trace = Trace(reply["paths"], reply["listings"], reply["unseen"])
        return Ended(reply["status"], bytes(log), reply["timed_out"], trace)

    def _start_worker(self) -> tuple[subprocess.Popen[bytes], int]:
        answers, theirs = os.pipe()
        script = f"import sys; sys.path.append({os.path.dirname(PACKAGE)!a})"
        script += f"; from toolchain.tasks.observer.worker import Worker; Worker().serve({theirs})"
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", "-c", script],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            pass_fds=[theirs],
            start_new_session=True,
        )
        os.close(theirs)
        # The process object closes its streams, so it is given this one too.
        process.stderr = open(answers, "rb", buffering=0)  # noqa: SIM115
        self._register(process)
        return process, answers

    def _in_group(self, launch: Launch) -> Ended:
        import shutil
        import tempfile

        name = launch.argv[0]
        program = shutil.which(
            os.path.join(launch.cwd, name) if os.path.dirname(name) else name, path=launch.env.get("PATH")
        )
        if program is None:
            return Ended(127, f"cannot run `{name}`: no such program\n".encode())
        # A file, unlike a pipe, cannot be held open against us by a grandchild.
        with tempfile.TemporaryFile() as log:
            process = subprocess.Popen(
                [program, *launch.argv[1:]],
                cwd=launch.cwd,
                env=launch.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
            self._register(process)
            with suppress(subprocess.TimeoutExpired):
                process.wait(launch.timeout or None)
            timed_out = process.returncode is None
            _kill_group(process)
            self._started.remove(process)
            log.seek(max(0, log.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
            return Ended(process.wait(), log.read(), timed_out)

    def _register(self, process: subprocess.Popen[bytes]) -> None:
        self._started.append(process)
        if self._stopping:
            self.stop()


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
