"""Follow a process and all that it starts with ptrace, and decode each call that the filter stops."""

import ctypes
import os
import struct

from toolchain.tasks.observer import LOOKED, READ, syscalls
from toolchain.tasks.observer.accesses import Accesses
from toolchain.tasks.observer.sockets import Sockets

WAIT_ALL = 0x40000000
_CONT, _SEIZE, _LISTEN, _SYSCALL_INFO = 7, 0x4206, 0x4208, 0x420E
_EVENT_SECCOMP, _EVENT_STOP, _SIGTRAP = 7, 128, 5
# Follow forks, vforks, clones, execs and the filter, and kill every task process if we die.
_OPTIONS = 0x2 | 0x4 | 0x8 | 0x10 | 0x80 | 0x100000
_AT_FDCWD, _AT_SYMLINK_FOLLOW, _RENAME_EXCHANGE = -100 & 0xFFFFFFFF, 0x400, 2
_PAGE = 4096

# These run at every stop, so ctypes is spared both `argtypes` and releasing the GIL.
libc = ctypes.PyDLL(None, use_errno=True)
_ptrace, _readv = libc.ptrace, libc.process_vm_readv
libc.prctl.argtypes = [ctypes.c_long] * 5

_INFO = struct.Struct("4xI16xQ6Q")
_info = ctypes.create_string_buffer(128)
_text = ctypes.create_string_buffer(_PAGE)
_vectors = (ctypes.c_ulong * 4)(ctypes.addressof(_text), _PAGE, 0, 0)
_remote = ctypes.byref(_vectors, 16)
_program = ctypes.create_string_buffer(syscalls.filter_program())
_filter = (ctypes.c_ulong * 2)(len(_program) // 8, ctypes.addressof(_program))


class Unobservable(Exception):
    """The system does not let us observe."""


def seize(pid: int) -> None:
    if not syscalls.ARCH:
        raise Unobservable(f"the observer does not know {syscalls.MACHINE}")
    if _ptrace(_SEIZE, pid, 0, _OPTIONS):
        raise Unobservable(f"ptrace is refused here ({os.strerror(ctypes.get_errno())})")


def install_filter() -> None:
    """Called in the task's process. If it fails no call is ever stopped, which `follow` notices."""
    if libc.prctl(38, 1, 0, 0, 0) or libc.prctl(22, 2, ctypes.addressof(_filter), 0, 0):
        os._exit(126)


class Tracer:
    def __init__(self) -> None:
        self.accesses = Accesses()
        self.unseen: set[str] = set()
        """Why the record may be incomplete."""
        self._sockets = Sockets(self.accesses)

    def follow(self, main: int) -> int:
        """Returns the wait status of the main process."""
        while True:
            pid, status = os.waitpid(-1, WAIT_ALL)
            event, signal = status >> 16, status >> 8 & 0xFF
            if status & 0xFF != 0x7F:
                if pid != main:
                    continue
                if not self.accesses.pid and status == 126 << 8:
                    raise Unobservable("seccomp is refused here")
                for name in self._sockets.strangers():
                    self.unseen.add(f"it connected to {name}, which it did not start")
                return status
            if event == _EVENT_SECCOMP:
                self._stopped(pid)
            # A process that was told to stop must stay stopped, and a signal must still arrive.
            request = _LISTEN if event == _EVENT_STOP and signal != _SIGTRAP else _CONT
            _ptrace(request, pid, 0, 0 if event else signal)

    def _stopped(self, pid: int) -> None:
        if _ptrace(_SYSCALL_INFO, pid, 128, _info) < 0:
            if ctypes.get_errno() == 3:
                return
            raise Unobservable("the kernel is older than 5.3")
        arch, number, *arguments = _INFO.unpack_from(_info)
        self.accesses.pid = pid
        if arch != syscalls.ARCH or number not in syscalls.CALLS:
            self.unseen.add("it ran a program of another architecture")
            return
        try:
            self._decode(pid, arguments, *syscalls.CALLS[number])
        except (FileNotFoundError, ProcessLookupError):
            # The descriptor is not open, or the process was killed. Either way the call fails.
            return
        except (OSError, RecursionError):
            self.unseen.add("a path could not be read from one of its processes")

    def _decode(
        self, pid: int, arguments: list[int], kind: int, folder: int | None, at: int, flag: int | None
    ) -> None:
        accesses, flags = self.accesses, 0 if flag is None else arguments[flag]
        if kind == syscalls.LIST:
            return accesses.list(os.readlink(b"/proc/%d/fd/%d" % (pid, arguments[0] & 0xFFFFFFFF)))
        if kind >= syscalls.BIND:
            return self._other(pid, kind, arguments[0] & 0xFFFFFFFF, *arguments[at : at + 2])
        if (path := _path(pid, arguments, folder, at)) is None:
            return None
        if kind == syscalls.OPEN:
            accesses.open(path, flags)
        elif kind in (syscalls.STAT, syscalls.LSTAT):
            accesses.look(path, LOOKED, kind == syscalls.STAT and not flags & syscalls.AT_SYMLINK_NOFOLLOW)
        elif kind == syscalls.EXEC:
            accesses.run(path, b"/proc/%d/cwd" % pid)
        elif kind == syscalls.OPEN_HOW:
            accesses.open(path, int.from_bytes(_memory(pid, flags, 8), "little"))
        elif kind == syscalls.CREATE:
            accesses.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        elif kind in (syscalls.MAKE, syscalls.SYMLINK):
            accesses.make(path, link=kind == syscalls.SYMLINK)
        elif kind == syscalls.REMOVE:
            accesses.remove(path)
        elif target := _path(pid, arguments, None if folder is None else at + 1, 2 * at + 1):
            if kind == syscalls.RENAME and flags & _RENAME_EXCHANGE:
                accesses.look(target, READ, False)
            accesses.move(path, target, follow=kind == syscalls.LINK and bool(flags & _AT_SYMLINK_FOLLOW))
        return None

    def _other(self, pid: int, kind: int, descriptor: int, pointer: int, length: int) -> None:
        if kind == syscalls.OPAQUE:
            self.unseen.add("it changed its view of the file system")
            return
        if kind == syscalls.SEND_MESSAGE:
            pointer, length = struct.unpack("QI", _memory(pid, pointer, 12).ljust(12, b"\0"))
        if not pointer:
            return
        address = _memory(pid, pointer, min(length & 0xFFFFFFFF, 128))
        if kind == syscalls.BIND:
            self._sockets.bind(pid, descriptor, address)
        else:
            self._sockets.connect(pid, descriptor, address, sending=kind != syscalls.CONNECT)


def _path(pid: int, arguments: list[int], folder: int | None, at: int) -> bytes | None:
    """The absolute path of an argument, or None if the call is bound to fail on its address."""
    address = arguments[at]
    # Most paths are short, and a read must not run on into a page that is not mapped.
    path, end, _ = _memory(pid, address, min(256, _PAGE - address % _PAGE)).partition(b"\0")
    while not end:
        address = arguments[at] + len(path)
        more, end, _ = (chunk := _memory(pid, address, _PAGE - address % _PAGE)).partition(b"\0")
        if not chunk or len(path) > _PAGE:
            return None
        path += more
    if path.startswith(b"/"):
        return path
    descriptor = _AT_FDCWD if folder is None else arguments[folder] & 0xFFFFFFFF
    base = os.readlink(
        b"/proc/%d/cwd" % pid if descriptor == _AT_FDCWD else b"/proc/%d/fd/%d" % (pid, descriptor)
    )
    if not base.startswith(b"/"):
        return None
    return base + b"/" + path if path else base


def _memory(pid: int, address: int, size: int) -> bytes:
    _vectors[2], _vectors[3] = address, size
    count = _readv(pid, _vectors, 1, _remote, 1, 0)
    if count < 0 and (code := ctypes.get_errno()) != 14:
        raise OSError(code, os.strerror(code))
    return _text[: max(count, 0)]  # type: ignore[return-value]
