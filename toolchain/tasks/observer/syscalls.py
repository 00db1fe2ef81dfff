"""The system calls that take a path, and the seccomp filter that stops a task at those alone.

seccomp's user notification would be cheaper than ptrace, but a signal makes a call that
waits for it fail, and observing must change no result.
"""

import os
import struct

OPEN, OPEN_HOW, CREATE, STAT, LSTAT, EXEC, LIST, MAKE, REMOVE, RENAME, LINK, SYMLINK = range(12)
BIND, CONNECT, SEND, SEND_MESSAGE, OPAQUE = range(12, 17)

AT_SYMLINK_NOFOLLOW, AT_EMPTY_PATH = 0x100, 0x1000

# By name: the kind; the numbers on x86-64 and AArch64; then which arguments hold the folder's
# descriptor, the path and the flags. A second path follows the first in the same form.
_CALLS: dict[str, tuple[int, int | None, int | None, int | None, int, int | None]] = {
    "openat": (OPEN, 257, 56, 0, 1, 2),
    "open": (OPEN, 2, None, None, 0, 1),
    "openat2": (OPEN_HOW, 437, 437, 0, 1, 2),
    "creat": (CREATE, 85, None, None, 0, None),
    "truncate": (STAT, 76, 45, None, 0, None),
    "newfstatat": (STAT, 262, 79, 0, 1, 3),
    "statx": (STAT, 332, 291, 0, 1, 2),
    "stat": (STAT, 4, None, None, 0, None),
    "lstat": (LSTAT, 6, None, None, 0, None),
    "access": (STAT, 21, None, None, 0, None),
    "faccessat": (STAT, 269, 48, 0, 1, None),
    "faccessat2": (STAT, 439, 439, 0, 1, 3),
    "readlink": (LSTAT, 89, None, None, 0, None),
    "readlinkat": (LSTAT, 267, 78, 0, 1, None),
    "chdir": (STAT, 80, 49, None, 0, None),
    "statfs": (STAT, 137, 43, None, 0, None),
    "chmod": (STAT, 90, None, None, 0, None),
    "fchmodat": (STAT, 268, 53, 0, 1, None),
    "inotify_add_watch": (STAT, 254, 27, None, 1, None),
    "getxattr": (STAT, 191, 8, None, 0, None),
    "lgetxattr": (LSTAT, 192, 9, None, 0, None),
    "execve": (EXEC, 59, 221, None, 0, None),
    "execveat": (EXEC, 322, 281, 0, 1, None),
    "getdents": (LIST, 78, None, None, 0, None),
    "getdents64": (LIST, 217, 61, None, 0, None),
    "mkdir": (MAKE, 83, None, None, 0, None),
    "mkdirat": (MAKE, 258, 34, 0, 1, None),
    "mknod": (MAKE, 133, None, None, 0, None),
    "mknodat": (MAKE, 259, 33, 0, 1, None),
    "symlink": (SYMLINK, 88, None, None, 1, None),
    "symlinkat": (SYMLINK, 266, 36, 1, 2, None),
    "unlink": (REMOVE, 87, None, None, 0, None),
    "rmdir": (REMOVE, 84, None, None, 0, None),
    "unlinkat": (REMOVE, 263, 35, 0, 1, None),
    "rename": (RENAME, 82, None, None, 0, None),
    "renameat": (RENAME, 264, 38, 0, 1, None),
    "renameat2": (RENAME, 316, 276, 0, 1, 4),
    "link": (LINK, 86, None, None, 0, None),
    "linkat": (LINK, 265, 37, 0, 1, 4),
    "bind": (BIND, 49, 200, None, 1, None),
    "connect": (CONNECT, 42, 203, None, 1, None),
    "sendto": (SEND, 44, 206, None, 4, None),
    "sendmsg": (SEND_MESSAGE, 46, 211, None, 1, None),
    "sendmmsg": (SEND_MESSAGE, 307, 269, None, 1, None),
    "chroot": (OPAQUE, 161, 51, None, 0, None),
    "pivot_root": (OPAQUE, 155, 41, None, 0, None),
    "mount": (OPAQUE, 165, 40, None, 0, None),
    "setns": (OPAQUE, 308, 268, None, 0, None),
}
# io_uring_setup and open_by_handle_at open files unseen. Programs fall back when they are absent.
_DENIED = {"x86_64": (425, 304), "aarch64": (425, 265)}
_AUDIT_ARCH = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

MACHINE = os.uname().machine
ARCH = _AUDIT_ARCH.get(MACHINE, 0)
CALLS = {
    number: (kind, folder, path, flags)
    for kind, x86_64, aarch64, folder, path, flags in _CALLS.values()
    if (number := x86_64 if MACHINE == "x86_64" else aarch64) is not None
}


def filter_program() -> bytes:
    load, equal, at_least, any_bit, give = 0x20, 0x15, 0x35, 0x45, 0x06
    allow, trace, no_such_call = (give, 0, 0, 0x7FFF0000), (give, 0, 0, 0x7FF00000), (give, 0, 0, 0x50026)
    # A call of another architecture, x32 included, is traced so that it can be reported as unseen.
    program = [(load, 0, 0, 4), (equal, 1, 0, ARCH), trace, (load, 0, 0, 0), (at_least, 0, 1, 1 << 30), trace]
    for number, (kind, _, path, flags) in CALLS.items():
        body = [trace]
        if kind == STAT and flags is not None:
            # This is how libc spells fstat, which follows every open and names no path.
            body = [(load, 0, 0, 16 + 8 * flags), (any_bit, 0, 1, AT_EMPTY_PATH), allow, trace]
        elif kind == SEND:
            body = [(load, 0, 0, 16 + 8 * (path + 1)), (equal, 0, 1, 0), allow, trace]
        program += [(equal, 0, len(body), number), *body]
    for number in _DENIED.get(MACHINE, ()):
        program += [(equal, 0, 1, number), no_such_call]
    return b"".join(struct.pack("HBBI", *instruction) for instruction in [*program, allow])
