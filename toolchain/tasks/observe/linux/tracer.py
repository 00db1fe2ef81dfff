"""Follow a process and all that it starts with ptrace, and decode each call that the filter stops."""

import sys

assert sys.platform == "linux"

import errno
import os
import signal
import struct

from toolchain.tasks.observe.guard import Guard, WriteRefused
from toolchain.tasks.observe.linux import kernel, syscalls
from toolchain.tasks.observe.linux.accesses import LinuxAccesses
from toolchain.tasks.observe.linux.mirror import Copy
from toolchain.tasks.observe.linux.sockets import Sockets
from toolchain.tasks.observe.linux.syscalls import Call, Effect
from toolchain.tasks.observe.trace import Unobservable, Use

FILTER_REFUSED = 126
"""The exit status of a task's process that could not install the filter."""

_DESCRIPTOR = 0xFFFFFFFF
_AT_FDCWD = -100 & _DESCRIPTOR
_RENAME_NOREPLACE = 1
_RENAME_EXCHANGE = 2
_RESOLVE_IN_ROOT = 0x10
_QUOTA_ON = 0x800002
_LONGEST_ADDRESS = 128
_ON_SOCKETS = (Effect.BIND, Effect.CONNECT, Effect.SEND, Effect.SEND_MESSAGE)
_OTHER_VIEW = "it changed its view of the file system"


class Tracer:
    def __init__(self, guard: Guard, copy: Copy | None) -> None:
        self.accesses = LinuxAccesses(guard, copy)
        self.gaps: set[str] = set()
        """Why the record may be incomplete."""
        self.sockets = Sockets(self.accesses)
        self._copy = copy
        self._unknown: dict[int, int] = {}
        """For each process that is within an unknown call, the number of that call."""

    def follow(self, main: int) -> int:
        """Trace until the main process ends, and return its wait status."""
        while True:
            pid, status = os.waitpid(-1, kernel.WAIT_ALL)
            if os.WIFSTOPPED(status):
                self._continue(pid, status >> 16, os.WSTOPSIG(status))
            elif pid == main:
                break
        if not self.accesses.pid and os.waitstatus_to_exitcode(status) == FILTER_REFUSED:
            raise Unobservable("seccomp is refused here")
        for name in self.sockets.strangers():
            self.gaps.add(f"it connected to {name}, which it did not start")
        for pid in list(self._unknown):
            self._end_unknown_call(pid, None)
        if self._copy:
            self.gaps |= self._copy.failures
        return status

    def _continue(self, pid: int, event: int, sign: int) -> None:
        if pid in self._unknown:
            self._end_unknown_call(pid, kernel.result_of(pid) if sign == kernel.CALL_RETURNED else None)
        if event == kernel.EVENT_SECCOMP:
            self._note_call(pid)
        if pid in self._unknown:
            kernel.resume_until_return(pid)
        elif event == kernel.EVENT_STOP and sign != signal.SIGTRAP:
            # A process that was told to stop must stay stopped, and a signal must still arrive.
            kernel.leave_stopped(pid)
        else:
            kernel.resume(pid, 0 if event or sign == kernel.CALL_RETURNED else sign)

    def _end_unknown_call(self, pid: int, result: int | None) -> None:
        """Report an unknown call, unless the kernel lacks it too: programs probe for new calls."""
        number = self._unknown.pop(pid)
        if result != -errno.ENOSYS:
            self.gaps.add(f"it made system call {number}, which the observer cannot follow")

    def _note_call(self, pid: int) -> None:
        stop = kernel.stop_of(pid)
        if stop is None:
            return
        self.accesses.pid = pid
        call = syscalls.CALLS.get(stop.number)
        if stop.arch != syscalls.ARCH or stop.number in syscalls.X32_CALLS:
            self._lose_track("it ran a program of another architecture")
        elif call and call.effect is not Effect.UNKNOWN:
            self._note_known_call(pid, call, stop.arguments)
        elif self._copy:
            # It might change a real file. Programs do without a call that an older kernel lacks.
            kernel.fail_call(pid, errno.ENOSYS)
        else:
            self._unknown[pid] = stop.number

    def _lose_track(self, why: str) -> None:
        """Note a gap. In a mirror the call at hand fails, since nothing could guard real files from it."""
        self.gaps.add(why)
        if self._copy:
            self._copy.failures.add(why)
            kernel.fail_call(self.accesses.pid, errno.EPERM)

    def _note_known_call(self, pid: int, call: Call, arguments: list[int]) -> None:
        try:
            self._decode(pid, call, arguments)
        except WriteRefused:
            kernel.fail_call(pid, errno.EROFS)
        except (FileNotFoundError, ProcessLookupError):
            # The descriptor is not open, or the process was killed. Either way the call fails.
            return
        except (OSError, RecursionError):
            self._lose_track("a path could not be read from one of its processes")

    def _decode(self, pid: int, call: Call, arguments: list[int]) -> None:
        effect = call.effect
        if effect is Effect.STAT and _is_fstat(pid, call, arguments):
            return
        if effect is Effect.LIST:
            self.accesses.list(_opened_as(pid, arguments[0]))
        elif effect is Effect.OPAQUE:
            self._lose_track(_OTHER_VIEW)
        elif effect in _ON_SOCKETS:
            self._note_socket(pid, call, arguments)
        elif effect is Effect.FCHANGE or (effect is Effect.CHANGE and _names_no_path(pid, call, arguments)):
            if (opened := _opened_as(pid, arguments[0])).startswith(b"/"):
                self.accesses.change_opened(opened)
        elif path := _path(pid, arguments, call.folder, call.path):
            self._note_path(pid, call, path, arguments)

    def _note_path(self, pid: int, call: Call, path: bytes, arguments: list[int]) -> None:
        accesses = self.accesses
        flags = 0 if call.flags is None else arguments[call.flags]
        match call.effect:
            case Effect.OPEN:
                accesses.open_with(path, flags)
            case Effect.STAT:
                accesses.look(path, Use.LOOKED, follow=not flags & syscalls.AT_SYMLINK_NOFOLLOW)
            case Effect.LSTAT:
                accesses.look(path, Use.LOOKED, follow=False)
            case Effect.CHANGE:
                accesses.change(path, follow=not flags & syscalls.AT_SYMLINK_NOFOLLOW)
            case Effect.LCHANGE:
                accesses.change(path, follow=False)
            case Effect.EXEC:
                accesses.run(path, b"/proc/%d/cwd" % pid)
            case Effect.OPEN_HOW:
                flags, resolve = struct.unpack("Q8xQ", kernel.memory(pid, flags, 24).ljust(24, b"\0"))
                if resolve & _RESOLVE_IN_ROOT:
                    self._lose_track(_OTHER_VIEW)
                accesses.open_with(path, flags)
            case Effect.CREATE:
                accesses.open_with(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            case Effect.MAKE | Effect.SYMLINK:
                accesses.make(path, link=call.effect is Effect.SYMLINK)
            case Effect.REMOVE:
                accesses.remove(path)
            case Effect.RENAME if target := _second_path(pid, arguments, call):
                replace = not flags & _RENAME_NOREPLACE
                accesses.rename(path, target, replace=replace, exchange=bool(flags & _RENAME_EXCHANGE))
            case Effect.LINK if target := _second_path(pid, arguments, call):
                accesses.link(path, target, follow=bool(flags & syscalls.AT_SYMLINK_FOLLOW))
            case Effect.QUOTA:
                accesses.look(path, Use.LOOKED, follow=True)
                turns_on = (arguments[0] & _DESCRIPTOR) >> 8 == _QUOTA_ON
                if turns_on and (quotas := _path(pid, arguments, None, 3)):
                    accesses.change(quotas, follow=True)

    def _note_socket(self, pid: int, call: Call, arguments: list[int]) -> None:
        descriptor = arguments[0] & _DESCRIPTOR
        pointer, length = arguments[call.path : call.path + 2]
        if call.effect is Effect.SEND_MESSAGE:
            pointer, length = struct.unpack("QI", kernel.memory(pid, pointer, 12).ljust(12, b"\0"))
        if not pointer:
            return
        address = kernel.memory(pid, pointer, min(length & _DESCRIPTOR, _LONGEST_ADDRESS))
        if call.effect is Effect.BIND:
            self.sockets.bind(pid, descriptor, address)
        else:
            self.sockets.connect(pid, descriptor, address, sending=call.effect is not Effect.CONNECT)


def _is_fstat(pid: int, call: Call, arguments: list[int]) -> bool:
    """Whether it is libc's fstat, which follows every open. The filter cannot see that its name is empty."""
    flags = 0 if call.flags is None else arguments[call.flags]
    return bool(flags & syscalls.AT_EMPTY_PATH) and _names_no_path(pid, call, arguments)


def _names_no_path(pid: int, call: Call, arguments: list[int]) -> bool:
    """Whether a call that takes a descriptor and a path is about the descriptor itself."""
    pointer = arguments[call.path]
    return call.folder is not None and (not pointer or kernel.memory(pid, pointer, 1) == b"\0")


def _path(pid: int, arguments: list[int], folder: int | None, at: int) -> bytes | None:
    """The absolute path of an argument, or None if the call is bound to fail."""
    path = kernel.string(pid, arguments[at])
    if path is None or path.startswith(b"/"):
        return path
    if not path and folder is None:
        return None
    start = _opened_as(pid, _AT_FDCWD if folder is None else arguments[folder])
    if not start.startswith(b"/"):
        return None
    return start + b"/" + path if path else start


def _second_path(pid: int, arguments: list[int], call: Call) -> bytes | None:
    if call.folder is None:
        return _path(pid, arguments, None, call.path + 1)
    return _path(pid, arguments, call.path + 1, call.path + 2)


def _opened_as(pid: int, descriptor: int) -> bytes:
    if descriptor & _DESCRIPTOR == _AT_FDCWD:
        return os.readlink(b"/proc/%d/cwd" % pid)
    return os.readlink(b"/proc/%d/fd/%d" % (pid, descriptor & _DESCRIPTOR))
