"""Follow a process and all that it starts with ptrace, and decode each call that the filter stops."""

import os
import signal
import struct

from toolchain.tasks.observe.linux import kernel, syscalls
from toolchain.tasks.observe.linux.accesses import Accesses
from toolchain.tasks.observe.linux.sockets import Sockets
from toolchain.tasks.observe.linux.syscalls import Call, Effect
from toolchain.tasks.observe.trace import Unobservable, Use

FILTER_REFUSED = 126
"""The exit status of a task's process that could not install the filter."""

_DESCRIPTOR = 0xFFFFFFFF
_AT_FDCWD = -100 & _DESCRIPTOR
_RENAME_EXCHANGE = 2
_LONGEST_ADDRESS = 128
_ON_SOCKETS = (Effect.BIND, Effect.CONNECT, Effect.SEND, Effect.SEND_MESSAGE)


class Tracer:
    def __init__(self) -> None:
        self.accesses = Accesses()
        self.gaps: set[str] = set()
        """Why the record may be incomplete."""
        self._sockets = Sockets(self.accesses)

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
        self.gaps.update(
            f"it connected to {name}, which it did not start" for name in self._sockets.strangers()
        )
        return status

    def _continue(self, pid: int, event: int, sign: int) -> None:
        if event == kernel.EVENT_SECCOMP:
            self._note_call(pid)
        # A process that was told to stop must stay stopped, and a signal must still arrive.
        if event == kernel.EVENT_STOP and sign != signal.SIGTRAP:
            kernel.leave_stopped(pid)
        else:
            kernel.resume(pid, 0 if event else sign)

    def _note_call(self, pid: int) -> None:
        stop = kernel.stop_of(pid)
        if stop is None:
            return
        self.accesses.pid = pid
        call = syscalls.CALLS.get(stop.number)
        if stop.arch != syscalls.ARCH or call is None:
            self.gaps.add("it ran a program of another architecture")
            return
        try:
            self._decode(pid, call, stop.arguments)
        except (FileNotFoundError, ProcessLookupError):
            # The descriptor is not open, or the process was killed. Either way the call fails.
            return
        except (OSError, RecursionError):
            self.gaps.add("a path could not be read from one of its processes")

    def _decode(self, pid: int, call: Call, arguments: list[int]) -> None:
        if call.effect is Effect.LIST:
            self.accesses.list(_opened_as(pid, arguments[0]))
        elif call.effect is Effect.OPAQUE:
            self.gaps.add("it changed its view of the file system")
        elif call.effect in _ON_SOCKETS:
            self._note_socket(pid, call, arguments)
        elif path := _path(pid, arguments, call.folder, call.path):
            self._note_path(pid, call, path, arguments)

    def _note_path(self, pid: int, call: Call, path: bytes, arguments: list[int]) -> None:
        accesses = self.accesses
        flags = 0 if call.flags is None else arguments[call.flags]
        match call.effect:
            case Effect.OPEN:
                accesses.open(path, flags)
            case Effect.STAT:
                accesses.look(path, Use.LOOKED, follow=not flags & syscalls.AT_SYMLINK_NOFOLLOW)
            case Effect.LSTAT:
                accesses.look(path, Use.LOOKED, follow=False)
            case Effect.EXEC:
                accesses.run(path, b"/proc/%d/cwd" % pid)
            case Effect.OPEN_HOW:
                accesses.open(path, int.from_bytes(kernel.memory(pid, flags, 8), "little"))
            case Effect.CREATE:
                accesses.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
            case Effect.MAKE | Effect.SYMLINK:
                accesses.make(path, link=call.effect is Effect.SYMLINK)
            case Effect.REMOVE:
                accesses.remove(path)
            case Effect.RENAME if target := _second_path(pid, arguments, call):
                if flags & _RENAME_EXCHANGE:
                    accesses.look(target, Use.READ, follow=False)
                accesses.move(path, target)
            case Effect.LINK if target := _second_path(pid, arguments, call):
                accesses.move(path, target, follow=bool(flags & syscalls.AT_SYMLINK_FOLLOW))

    def _note_socket(self, pid: int, call: Call, arguments: list[int]) -> None:
        descriptor = arguments[0] & _DESCRIPTOR
        pointer, length = arguments[call.path : call.path + 2]
        if call.effect is Effect.SEND_MESSAGE:
            pointer, length = struct.unpack("QI", kernel.memory(pid, pointer, 12).ljust(12, b"\0"))
        if not pointer:
            return
        address = kernel.memory(pid, pointer, min(length & _DESCRIPTOR, _LONGEST_ADDRESS))
        if call.effect is Effect.BIND:
            self._sockets.bind(pid, descriptor, address)
        else:
            self._sockets.connect(pid, descriptor, address, sending=call.effect is not Effect.CONNECT)


def _path(pid: int, arguments: list[int], folder: int | None, at: int) -> bytes | None:
    """The absolute path of an argument, or None if the call is bound to fail."""
    path = kernel.string(pid, arguments[at])
    if path is None or path.startswith(b"/"):
        return path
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
