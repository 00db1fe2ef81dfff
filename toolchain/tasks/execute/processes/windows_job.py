"""A job object: the set of processes in which Windows keeps a task and all that it starts.

Invariant: the task's first instruction runs inside the job, and no descendant may leave it.
Only this process has a handle to the job, so Windows ends them all if Planish is killed.
"""

import _winapi
import ctypes
import subprocess
import sys
import time
import weakref
from contextlib import suppress
from ctypes import wintypes
from typing import BinaryIO

from toolchain.base import programs
from toolchain.tasks.execute.processes.launch import Ended, Launch

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_ACCOUNTING = 1
_PROCESS_IDS = 3
_MOST_LISTED = 1024
_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
# Otherwise a crash waits for someone to close a dialog.
_DIE_ON_UNHANDLED_EXCEPTION = 0x400
_KILLED = 1
# A process that is stuck in a driver cannot be ended, and must not hold up the run for ever.
_MOST_SECONDS_TO_END = 30

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = wintypes.HANDLE
_ntdll = ctypes.WinDLL("ntdll")


class Job:
    def __init__(self, launch: Launch, out: BinaryIO, err: BinaryIO, flags: int = 0) -> None:
        """Start a task in a new job. `flags` are more of `CreateProcess`'s, such as `DEBUG_PROCESS`."""
        args, env = programs.command(launch.argv, launch.env, launch.cwd)
        handle = _checked(_kernel.CreateJobObjectW(None, None))
        weakref.finalize(self, _winapi.CloseHandle, handle)
        self._job = wintypes.HANDLE(handle)
        limits = _Limits(flags=_KILL_ON_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION)
        size = ctypes.sizeof(limits)
        _checked(_kernel.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
        self.first = subprocess.Popen(
            args,
            cwd=launch.cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=err,
            # In a group of its own a task gets no Ctrl-C, to which it might answer with exit status 0.
            creationflags=flags | _CREATE_SUSPENDED | subprocess.CREATE_NEW_PROCESS_GROUP,
        )
        opened = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, self.first.pid)
        try:
            _checked(_kernel.AssignProcessToJobObject(self._job, wintypes.HANDLE(opened)))
            if status := _ntdll.NtResumeProcess(wintypes.HANDLE(opened)):
                raise ctypes.WinError(_ntdll.RtlNtStatusToDosError(status))
        except BaseException:
            self.first.kill()
            raise
        finally:
            _winapi.CloseHandle(opened)

    def process_count(self) -> int:
        """How many processes have ever been in the job."""
        return int(self._accounts().total_processes)

    def pids(self) -> list[int]:
        """The processes that are in the job now."""
        # Two counts of 4 bytes each come first, and the second says how many ids follow.
        listed = (ctypes.c_uint64 * _MOST_LISTED)()
        _kernel.QueryInformationJobObject(self._job, _PROCESS_IDS, listed, ctypes.sizeof(listed), None)
        return listed[1 : 1 + (listed[0] >> 32)]

    def wait(self, seconds: float) -> bool:
        with suppress(subprocess.TimeoutExpired):
            self.first.wait(seconds)
        return self.first.returncode is not None

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._job, _KILLED)

    def end(self) -> Ended:
        """End every process, and wait until they are gone, since they hold their files until then."""
        self.kill()
        deadline = time.monotonic() + _MOST_SECONDS_TO_END
        while self._accounts().active_processes and time.monotonic() < deadline:
            time.sleep(0.001)
            self.kill()
        return Ended(self.first.wait())

    def _accounts(self) -> "_Accounts":
        accounts = _Accounts()
        size = ctypes.sizeof(accounts)
        _checked(
            _kernel.QueryInformationJobObject(self._job, _ACCOUNTING, ctypes.byref(accounts), size, None)
        )
        return accounts


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("most_processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("transfers", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _Accounts(ctypes.Structure):
    """JOBOBJECT_BASIC_ACCOUNTING_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 4),
        ("page_faults", wintypes.DWORD),
        ("total_processes", wintypes.DWORD),
        ("active_processes", wintypes.DWORD),
        ("ended_by_limits", wintypes.DWORD),
    )


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
