"""Follow a process and all that it starts with ptrace, and decode each call that the filter stops."""

import sys

assert sys.platform == "linux"

import errno
import os
import signal
import struct
from collections.abc import Callable
from typing import TYPE_CHECKING

from toolchain.tasks.observe.guard import Guard, WriteRefused
from toolchain.tasks.observe.linux import kernel, syscalls, waiting
from toolchain.tasks.observe.linux.accesses import LinuxAccesses
from toolchain.tasks.observe.linux.sockets import Sockets
from toolchain.tasks.observe.linux.syscalls import Call, Effect
from toolchain.tasks.observe.trace import Unobservable, Use

if TYPE_CHECKING:
    from toolchain.tasks.observe.linux.mirror import Copy

FILTER_REFUSED = 126
"""The exit status of a task's process that could not install the filter."""

Arguments = tuple[int, ...]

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
    def __init__(self, guard: Guard, copy: "Copy | None") -> None:
        self.accesses = LinuxAccesses(guard, copy)
        self.gaps: set[str] = set()
        """Why the record may be incomplete."""
        self.sockets = Sockets(self.accesses)
        self._copy = copy
        self._unknown: dict[int, int] = {}
        """For each process that is within an unknown call, the number of that call."""

    def follow(self, main: int) -> int:
        """Trace until the main process ends, and return its wait status."""
        for pid, status in waiting.events():
            if pid in self._unknown and os.WIFSTOPPED(status):
                has_returned = os.WSTOPSIG(status) == kernel.CALL_RETURNED
                self._end_unknown_call(pid, kernel.result_of(pid) if has_returned else None)
            if status == kernel.AT_A_CALL:
                self._note_call(pid)
                (kernel.resume_until_return if pid in self._unknown else kernel.resume)(pid)
            elif os.WIFSTOPPED(status):
                _pass_on(pid, status >> 16, os.WSTOPSIG(status))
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
        known = _DECODERS.get(stop[:2])
        if known is None:
            self._note_unknown_call(pid, *stop[:2])
            return
        decode, call = known
        try:
            decode(self, pid, call, stop[2:])
        except WriteRefused:
            kernel.fail_call(pid, errno.EROFS)
        except (FileNotFoundError, ProcessLookupError):
            # The descriptor is not open, or the process was killed. Either way the call fails.
            return
        except (OSError, RecursionError):
            self._lose_track("a path could not be read from one of its processes")

    def _note_unknown_call(self, pid: int, arch: int, number: int) -> None:
        if arch != syscalls.ARCH or number in syscalls.X32_CALLS:
            self._lose_track("it ran a program of another architecture")
        elif self._copy:
            # It might change a real file. Programs do without a call that an older kernel lacks.
            kernel.fail_call(pid, errno.ENOSYS)
        else:
            self._unknown[pid] = number

    def _lose_track(self, why: str) -> None:
        """Note a gap. In a mirror the call at hand fails, since nothing could guard real files from it."""
        self.gaps.add(why)
        if self._copy:
            self._copy.failures.add(why)
            kernel.fail_call(self.accesses.pid, errno.EPERM)

    def _note_open(self, pid: int, call: Call, arguments: Arguments) -> None:
        if path := _path(pid, arguments, call.folder, call.path):
            self.accesses.open_with(path, 0 if call.flags is None else arguments[call.flags])

    def _note_stat(self, pid: int, call: Call, arguments: Arguments) -> None:
        flags = 0 if call.flags is None else arguments[call.flags]
        # libc's fstat tells nothing new, but the filter cannot see that its name is empty.
        if flags & syscalls.AT_EMPTY_PATH and _names_no_path(pid, call, arguments):
            return
        if path := _path(pid, arguments, call.folder, call.path):
            self.accesses.look(path, Use.LOOKED, not flags & syscalls.AT_SYMLINK_NOFOLLOW)

    def _note_lstat(self, pid: int, call: Call, arguments: Arguments) -> None:
        if path := _path(pid, arguments, call.folder, call.path):
            self.accesses.look(path, Use.LOOKED, False)

    def _note_other(self, pid: int, call: Call, arguments: Arguments) -> None:
        effect = call.effect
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

    def _note_path(self, pid: int, call: Call, path: bytes, arguments: Arguments) -> None:
        accesses = self.accesses
        flags = 0 if call.flags is None else arguments[call.flags]
        match call.effect:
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

    def _note_socket(self, pid: int, call: Call, arguments: Arguments) -> None:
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


# These three make up nearly all stops, so they are reached with no search among the effects.
_FREQUENT = {Effect.OPEN: Tracer._note_open, Effect.STAT: Tracer._note_stat, Effect.LSTAT: Tracer._note_lstat}
_DECODERS: dict[kernel.Stop, tuple[Callable[[Tracer, int, Call, Arguments], None], Call]] = {
    (syscalls.ARCH, number): (_FREQUENT.get(call.effect, Tracer._note_other), call)
    for number, call in syscalls.CALLS.items()
    if call.effect is not Effect.UNKNOWN
}


def _pass_on(pid: int, event: int, sign: int) -> None:
    """Deal with a stop that is at no call. A signal is delivered, and a suspended process stays so."""
    if event == kernel.EVENT_STOP and sign != signal.SIGTRAP:
        kernel.leave_stopped(pid)
    else:
        kernel.resume(pid, 0 if event or sign == kernel.CALL_RETURNED else sign)


def _names_no_path(pid: int, call: Call, arguments: Arguments) -> bool:
    """Whether a call that takes a descriptor and a path is about the descriptor itself."""
    pointer = arguments[call.path]
    return call.folder is not None and (not pointer or kernel.memory(pid, pointer, 1) == b"\0")


def _path(pid: int, arguments: Arguments, folder: int | None, at: int) -> bytes | None:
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


def _second_path(pid: int, arguments: Arguments, call: Call) -> bytes | None:
    if call.folder is None:
        return _path(pid, arguments, None, call.path + 1)
    return _path(pid, arguments, call.path + 1, call.path + 2)


def _opened_as(pid: int, descriptor: int) -> bytes:
    if descriptor & _DESCRIPTOR == _AT_FDCWD:
        return os.readlink(b"/proc/%d/cwd" % pid)
    return os.readlink(b"/proc/%d/fd/%d" % (pid, descriptor & _DESCRIPTOR))
