"""The system calls that name a file, and the seccomp filter that lets only the harmless ones pass.

seccomp's user notification would be cheaper than ptrace, but a signal makes a call that
waits for it fail, and observing must change no result.
"""

import sys

assert sys.platform == "linux"

import errno
import os
import struct
from enum import Enum, auto
from typing import NamedTuple

AT_SYMLINK_NOFOLLOW = 0x100
AT_SYMLINK_FOLLOW = 0x400
AT_EMPTY_PATH = 0x1000
X32_CALLS = range(1 << 30, 1 << 31)


class Effect(Enum):
    OPEN = auto()
    OPEN_HOW = auto()
    """An open whose flags are in a structure."""
    CREATE = auto()
    STAT = auto()
    LSTAT = auto()
    CHANGE = auto()
    """It cuts a file, or sets its mode, owner, times or attributes."""
    LCHANGE = auto()
    FCHANGE = auto()
    """The same, to the open file in its first argument."""
    QUOTA = auto()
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
    UNKNOWN = auto()
    """It may reach files in a way that is not decoded, like any call that is newer than this table."""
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


BY_NAME = {
    "openat": Call(Effect.OPEN, 257, 56, folder=0, path=1, flags=2),
    "open": Call(Effect.OPEN, 2, None, flags=1),
    "openat2": Call(Effect.OPEN_HOW, 437, 437, folder=0, path=1, flags=2),
    "creat": Call(Effect.CREATE, 85, None),
    "truncate": Call(Effect.CHANGE, 76, 45),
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
    "inotify_add_watch": Call(Effect.STAT, 254, 27, path=1),
    "fanotify_mark": Call(Effect.STAT, 301, 263, folder=3, path=4),
    "name_to_handle_at": Call(Effect.STAT, 303, 264, folder=0, path=1),
    "getxattr": Call(Effect.STAT, 191, 8),
    "lgetxattr": Call(Effect.LSTAT, 192, 9),
    "getxattrat": Call(Effect.STAT, 464, 464, folder=0, path=1, flags=2),
    "listxattr": Call(Effect.STAT, 194, 11),
    "llistxattr": Call(Effect.LSTAT, 195, 12),
    "listxattrat": Call(Effect.STAT, 465, 465, folder=0, path=1, flags=2),
    "file_getattr": Call(Effect.STAT, 468, 468, folder=0, path=1, flags=4),
    "chmod": Call(Effect.CHANGE, 90, None),
    "fchmod": Call(Effect.FCHANGE, 91, 52),
    "fchmodat": Call(Effect.CHANGE, 268, 53, folder=0, path=1),
    "fchmodat2": Call(Effect.CHANGE, 452, 452, folder=0, path=1, flags=3),
    "chown": Call(Effect.CHANGE, 92, None),
    "lchown": Call(Effect.LCHANGE, 94, None),
    "fchown": Call(Effect.FCHANGE, 93, 55),
    "fchownat": Call(Effect.CHANGE, 260, 54, folder=0, path=1, flags=4),
    "utime": Call(Effect.CHANGE, 132, None),
    "utimes": Call(Effect.CHANGE, 235, None),
    "futimesat": Call(Effect.CHANGE, 261, None, folder=0, path=1),
    "utimensat": Call(Effect.CHANGE, 280, 88, folder=0, path=1, flags=3),
    "setxattr": Call(Effect.CHANGE, 188, 5),
    "lsetxattr": Call(Effect.LCHANGE, 189, 6),
    "fsetxattr": Call(Effect.FCHANGE, 190, 7),
    "setxattrat": Call(Effect.CHANGE, 463, 463, folder=0, path=1, flags=2),
    "removexattr": Call(Effect.CHANGE, 197, 14),
    "lremovexattr": Call(Effect.LCHANGE, 198, 15),
    "fremovexattr": Call(Effect.FCHANGE, 199, 16),
    "removexattrat": Call(Effect.CHANGE, 466, 466, folder=0, path=1, flags=2),
    "file_setattr": Call(Effect.CHANGE, 469, 469, folder=0, path=1, flags=4),
    "acct": Call(Effect.CHANGE, 163, 89),
    "swapon": Call(Effect.CHANGE, 167, 224),
    "swapoff": Call(Effect.STAT, 168, 225),
    "quotactl": Call(Effect.QUOTA, 179, 60, path=1),
    "uselib": Call(Effect.EXEC, 134, None),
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
    "umount2": Call(Effect.OPAQUE, 166, 39),
    "open_tree": Call(Effect.OPAQUE, 428, 428),
    "open_tree_attr": Call(Effect.OPAQUE, 467, 467),
    "move_mount": Call(Effect.OPAQUE, 429, 429),
    "fsopen": Call(Effect.OPAQUE, 430, 430),
    "fsconfig": Call(Effect.OPAQUE, 431, 431),
    "fsmount": Call(Effect.OPAQUE, 432, 432),
    "fspick": Call(Effect.OPAQUE, 433, 433),
    "mount_setattr": Call(Effect.OPAQUE, 442, 442),
    "setns": Call(Effect.OPAQUE, 308, 268),
    "bpf": Call(Effect.UNKNOWN, 321, 280),
    "pidfd_getfd": Call(Effect.UNKNOWN, 438, 438),
    "io_uring_setup": Call(Effect.DENIED, 425, 425),
    "open_by_handle_at": Call(Effect.DENIED, 304, 265),
}
REVIEWED = {
    "x86_64": (range(337), range(424, 470)),
    "aarch64": (range(244), range(260, 295), range(424, 470)),
}
"""The calls of Linux 6.17. Those that `BY_NAME` leaves out name no file, and are harmless."""
_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

MACHINE = os.uname().machine
ARCH = _AUDIT_ARCH.get(MACHINE, 0)
CALLS = {
    number: call
    for call in BY_NAME.values()
    if (number := call.x86_64 if MACHINE == "x86_64" else call.aarch64) is not None
}
HARMLESS = {number for numbers in REVIEWED.get(MACHINE, ()) for number in numbers} - CALLS.keys()


class _Step(NamedTuple):
    """An instruction of a filter. A jump skips so many steps if its test holds, and so many if not."""

    operation: int
    if_true: int
    if_false: int
    operand: int


_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_ALLOW = _Step(_RETURN, 0, 0, 0x7FFF0000)
_TRACE = _Step(_RETURN, 0, 0, 0x7FF00000)
_NO_SUCH_CALL = _Step(_RETURN, 0, 0, 0x50000 | errno.ENOSYS)
_LOAD_NUMBER = _Step(_LOAD, 0, 0, 0)
_LOAD_ARCH = _Step(_LOAD, 0, 0, 4)


def filter_program() -> bytes:
    """A filter that stops at every call but the harmless ones, and at all of another architecture."""
    runs: list[tuple[int, list[_Step]]] = []
    for number in range(max(HARMLESS | CALLS.keys()) + 2):
        steps = _steps_for(number)
        if not runs or runs[-1][1] != steps:
            runs.append((number, steps))
    program = [_LOAD_ARCH, _Step(_IF_EQUAL, 1, 0, ARCH), _TRACE, _LOAD_NUMBER, *_search(runs)]
    return b"".join(struct.pack("HBBI", *step) for step in program)


def _search(runs: list[tuple[int, list[_Step]]]) -> list[_Step]:
    """A binary search among runs of calls that are treated alike, each given by its first number."""
    if len(runs) == 1:
        return runs[0][1]
    middle = len(runs) // 2
    lower = _search(runs[:middle])
    return [_Step(_IF_AT_LEAST, len(lower), 0, runs[middle][0]), *lower, *_search(runs[middle:])]


def _steps_for(number: int) -> list[_Step]:
    call = CALLS.get(number)
    if call is None:
        return [_ALLOW if number in HARMLESS else _TRACE]
    if call.effect is Effect.DENIED:
        return [_NO_SUCH_CALL]
    if call.effect is Effect.SEND:
        # With an address of no length, it sends on a socket that is connected already.
        return [_load_argument(call.path + 1), _Step(_IF_EQUAL, 0, 1, 0), _ALLOW, _TRACE]
    return [_TRACE]


def _load_argument(index: int) -> _Step:
    return _Step(_LOAD, 0, 0, 16 + 8 * index)
