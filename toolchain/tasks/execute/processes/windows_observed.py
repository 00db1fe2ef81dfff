"""An observed task on Windows: a job, whose every process this thread debugs.

A security product or another processor may keep the observer from working, with no error to show for it.
So the observer first proves itself on a small task whose every access is known.
"""

import sys

assert sys.platform == "win32"

import os
import sysconfig
import tempfile
import threading
import time
from functools import cache
from typing import BinaryIO

from toolchain.base import paths, programs
from toolchain.tasks.execute.processes.launch import Ended, Launch
from toolchain.tasks.execute.processes.windows_job import Job
from toolchain.tasks.observe.trace import Unobservable, Use
from toolchain.tasks.observe.windows import kernel
from toolchain.tasks.observe.windows.debugger import Debugger

_MOST_SECONDS = 60
_PROOF = "type read & (if exist absent exit 1) & dir /b listed & ren old new & cmd /d /c type deep >written"
_PLANTED = ("read", "old", "deep", "listed/name")
_EXPECTED = {
    "read": Use.READ,
    "absent": Use.LOOKED | Use.READ,
    "new": Use.WROTE,
    "deep": Use.READ,
    "written": Use.WROTE,
}
_proving = threading.Lock()


def start(launch: Launch, out: BinaryIO, err: BinaryIO) -> "ObservedJob":
    with _proving:
        if reason := why_unproven():
            raise Unobservable(reason)
    return ObservedJob(launch, out, err)


class ObservedJob:
    def __init__(self, launch: Launch, out: BinaryIO, err: BinaryIO) -> None:
        self._debugger = Debugger(launch.guard())
        self._console_hosts: set[int] = set()
        self._has_ended = False
        # The search for the program is ours, so no breakpoint shows it.
        for file in programs.candidates(launch.argv[0], launch.env, launch.cwd):
            is_found = os.path.isfile(file)
            use = Use.READ if is_found else Use.LOOKED
            self._debugger.decoder.accesses.look(os.fsencode(paths.entered(file)), use, follow=True)
            if is_found:
                break
        # Under a debugger the heap would otherwise check itself, slowly.
        launch = launch._replace(env=launch.env | {"_NO_DEBUG_HEAP": "1"})
        self._job = Job(launch, out, err, kernel.DEBUG_PROCESS)

    def wait(self, seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not self._has_ended and (left := deadline - time.monotonic()) > 0:
            self._follow(left)
        return self._has_ended

    def kill(self) -> None:
        self._job.kill()

    def end(self) -> Ended:
        debugger = self._debugger
        deadline = time.monotonic() + _MOST_SECONDS
        # A process cannot end until its debugger has heard of that.
        while (not self._has_ended or debugger.processes or self._job.pids()) and time.monotonic() < deadline:
            self._note_console_hosts()
            self.kill()
            self._follow(0.002)
        ended = self._job.end()
        if self._job.process_count() != debugger.started + len(self._console_hosts):
            debugger.decoder.lose_track("it started a process that could not be watched")
        return ended._replace(trace=debugger.decoder.trace())

    def _follow(self, seconds: float) -> None:
        if event := kernel.next_event(seconds):
            if event.what == kernel.Happening.PROCESS_ENDED:
                self._note_console_hosts()
                self._has_ended |= event.pid == self._job.first.pid
            self._debugger.handle(event)

    def _note_console_hosts(self) -> None:
        """For each new console, Windows adds a host to the job and tells no debugger of it."""
        host = paths.folded(kernel.system_program("conhost.exe"))
        unseen = set(self._job.pids()) - self._debugger.decoder.network.own_processes
        self._console_hosts |= {pid for pid in unseen if paths.folded(kernel.program_of(pid)) == host}


@cache
def why_unproven() -> str | None:
    """Observe the known task, and say what was amiss."""
    if sysconfig.get_platform() != "win-amd64":
        return "on Windows, observing takes a Python for x86-64"
    with tempfile.TemporaryDirectory(prefix="planish-", ignore_cleanup_errors=True) as name:
        folder = paths.real(name)
        try:
            fault = _fault_in(_run_proof(folder), folder)
        except OSError as error:
            fault = str(error)
    return fault and f"the observer failed its self-test: {fault}"


def _fault_in(ended: Ended, folder: str) -> str | None:
    if ended.trace.gaps:
        return ended.trace.gaps[0]
    if ended.status:
        return f"the task ended with status {ended.status}"
    seen = {access.path: access.uses for access in ended.trace.accesses}
    for name, use in _EXPECTED.items():
        if not seen.get(f"{folder}/{name}", 0) & use:
            return f"the file `{name}` went unseen"
    return None if f"{folder}/listed" in ended.trace.listings else "a listing went unseen"


def _run_proof(folder: str) -> Ended:
    os.mkdir(f"{folder}/listed")
    for name in _PLANTED:
        with open(f"{folder}/{name}", "x") as stream:
            stream.write(name)
    shell = kernel.system_program("cmd.exe")
    env = {"SYSTEMROOT": os.environ["SYSTEMROOT"], "PATH": os.path.dirname(shell), "PATHEXT": ".EXE"}
    with open(f"{folder}/log", "wb") as log:
        job = ObservedJob(Launch([shell, "/d", "/c", _PROOF], folder, env), log, log)
        try:
            job.wait(_MOST_SECONDS)
        finally:
            ended = job.end()
    return ended
