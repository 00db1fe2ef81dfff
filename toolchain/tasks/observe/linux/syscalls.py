"""The system calls that take a path, and the seccomp filter that stops a task at those alone.

seccomp's user notification would be cheaper than ptrace, but a signal makes a call that
waits for it fail, and observing must change no result.
"""

import errno
import os
import struct
from enum import Enum, auto
from typing import NamedTuple

AT_SYMLINK_NOFOLLOW = 0x100
AT_SYMLINK_FOLLOW = 0x400
AT_EMPTY_PATH = 0x1000


class Effect(Enum):
    OPEN = auto()
    OPEN_HOW = auto()
    """An open whose flags are in a structure."""
    CREATE = auto()
    STAT = auto()
    LSTAT = auto()
    EXEC = auto()
    LIST = auto()
    MAKE = auto()
    SYMLINK = auto()
    REMOVE = auto()
    RENAME = auto()
    LINK = auto()
    BIND = auto()
    CONNECT = auto()
    SEND = auto()
    SEND_MESSAGE = auto()
    OPAQUE = auto()
    """After it, paths no longer mean to the task what they mean to us."""
    DENIED = auto()
    """It opens files unseen, so it is made to look absent. Programs then do without it."""


class Call(NamedTuple):
    """A system call. `folder`, `path` and `flags` count its arguments from 0."""

    effect: Effect
    x86_64: int | None
    aarch64: int | None
    folder: int | None = None
    """The descriptor of the folder that a relative path starts from."""
    path: int = 0
    """The path, or a socket's address. A second path follows the first in the same form."""
    flags: int | None = None


_CALLS = {
    "openat": Call(Effect.OPEN, 257, 56, folder=0, path=1, flags=2),
    "open": Call(Effect.OPEN, 2, None, flags=1),
    "openat2": Call(Effect.OPEN_HOW, 437, 437, folder=0, path=1, flags=2),
    "creat": Call(Effect.CREATE, 85, None),
    "truncate": Call(Effect.STAT, 76, 45),
    "newfstatat": Call(Effect.STAT, 262, 79, folder=0, path=1, flags=3),
    "statx": Call(Effect.STAT, 332, 291, folder=0, path=1, flags=2),
    "stat": Call(Effect.STAT, 4, None),
    "lstat": Call(Effect.LSTAT, 6, None),
    "access": Call(Effect.STAT, 21, None),
    "faccessat": Call(Effect.STAT, 269, 48, folder=0, path=1),
    "faccessat2": Call(Effect.STAT, 439, 439, folder=0, path=1, flags=3),
    "readlink": Call(Effect.LSTAT, 89, None),
    "readlinkat": Call(Effect.LSTAT, 267, 78, folder=0, path=1),
    "chdir": Call(Effect.STAT, 80, 49),
    "statfs": Call(Effect.STAT, 137, 43),
    "chmod": Call(Effect.STAT, 90, None),
    "fchmodat": Call(Effect.STAT, 268, 53, folder=0, path=1),
    "inotify_add_watch": Call(Effect.STAT, 254, 27, path=1),
    "getxattr": Call(Effect.STAT, 191, 8),
    "lgetxattr": Call(Effect.LSTAT, 192, 9),
    "execve": Call(Effect.EXEC, 59, 221),
    "execveat": Call(Effect.EXEC, 322, 281, folder=0, path=1),
    "getdents": Call(Effect.LIST, 78, None),
    "getdents64": Call(Effect.LIST, 217, 61),
    "mkdir": Call(Effect.MAKE, 83, None),
    "mkdirat": Call(Effect.MAKE, 258, 34, folder=0, path=1),
    "mknod": Call(Effect.MAKE, 133, None),
    "mknodat": Call(Effect.MAKE, 259, 33, folder=0, path=1),
    "symlink": Call(Effect.SYMLINK, 88, None, path=1),
    "symlinkat": Call(Effect.SYMLINK, 266, 36, folder=1, path=2),
    "unlink": Call(Effect.REMOVE, 87, None),
    "rmdir": Call(Effect.REMOVE, 84, None),
    "unlinkat": Call(Effect.REMOVE, 263, 35, folder=0, path=1),
    "rename": Call(Effect.RENAME, 82, None),
    "renameat": Call(Effect.RENAME, 264, 38, folder=0, path=1),
    "renameat2": Call(Effect.RENAME, 316, 276, folder=0, path=1, flags=4),
    "link": Call(Effect.LINK, 86, None),
    "linkat": Call(Effect.LINK, 265, 37, folder=0, path=1, flags=4),
    "bind": Call(Effect.BIND, 49, 200, path=1),
    "connect": Call(Effect.CONNECT, 42, 203, path=1),
    "sendto": Call(Effect.SEND, 44, 206, path=4),
    "sendmsg": Call(Effect.SEND_MESSAGE, 46, 211, path=1),
    "sendmmsg": Call(Effect.SEND_MESSAGE, 307, 269, path=1),
    "chroot": Call(Effect.OPAQUE, 161, 51),
    "pivot_root": Call(Effect.OPAQUE, 155, 41),
    "mount": Call(Effect.OPAQUE, 165, 40),
    "setns": Call(Effect.OPAQUE, 308, 268),
    "io_uring_setup": Call(Effect.DENIED, 425, 425),
    "open_by_handle_at": Call(Effect.DENIED, 304, 265),
}
_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

MACHINE = os.uname().machine
ARCH = _AUDIT_ARCH.get(MACHINE, 0)
CALLS = {
    number: call
    for call in _CALLS.values()
    if (number := call.x86_64 if MACHINE == "x86_64" else call.aarch64) is not None
}


class _Step(NamedTuple):
    """An instruction of a filter. A jump skips so many steps if its test holds, and so many if not."""

    operation: int
    if_true: int
    if_false: int
    operand: int


_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_ALLOW = _Step(_RETURN, 0, 0, 0x7FFF0000)
_TRACE = _Step(_RETURN, 0, 0, 0x7FF00000)
_NO_SUCH_CALL = _Step(_RETURN, 0, 0, 0x50000 | errno.ENOSYS)
_LOAD_NUMBER = _Step(_LOAD, 0, 0, 0)
_LOAD_ARCH = _Step(_LOAD, 0, 0, 4)
_FIRST_X32_CALL = 1 << 30


def filter_program() -> bytes:
    # A call of another architecture, x32 included, is traced so that it can be reported as unseen.
    program = [_LOAD_ARCH, _Step(_IF_EQUAL, 1, 0, ARCH), _TRACE]
    program += [_LOAD_NUMBER, _Step(_IF_AT_LEAST, 0, 1, _FIRST_X32_CALL), _TRACE]
    for number, call in CALLS.items():
        steps = _steps_for(call)
        program += [_Step(_IF_EQUAL, 0, len(steps), number), *steps]
    return b"".join(struct.pack("HBBI", *step) for step in [*program, _ALLOW])


def _steps_for(call: Call) -> list[_Step]:
    if call.effect is Effect.DENIED:
        return [_NO_SUCH_CALL]
    if call.effect is Effect.STAT and call.flags is not None:
        # This is how libc spells fstat, which follows every open and names no path.
        return [_load_argument(call.flags), _Step(_IF_ANY_BIT, 0, 1, AT_EMPTY_PATH), _ALLOW, _TRACE]
    if call.effect is Effect.SEND:
        # With an address of no length, it sends on a socket that is connected already.
        return [_load_argument(call.path + 1), _Step(_IF_EQUAL, 0, 1, 0), _ALLOW, _TRACE]
    return [_TRACE]


def _load_argument(index: int) -> _Step:
    return _Step(_LOAD, 0, 0, 16 + 8 * index)
