"""How Linux opens and runs a file, and resolves a path. In a mirror each is brought in first."""

import sys

assert sys.platform == "linux"

import os
import struct
from typing import TYPE_CHECKING

from toolchain.tasks.observe.accesses import MOST_LINKS, Accesses, Names, opens_to_write
from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import Use
from toolchain.tasks.state.states import Stamp, stamp_at

if TYPE_CHECKING:
    from toolchain.tasks.observe.linux.mirror import Copy

_MOST_INTERPRETERS = 5
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_PT_INTERP = 3


class LinuxAccesses(Accesses):
    def __init__(self, guard: Guard, copy: "Copy | None") -> None:
        super().__init__(guard)
        self.pid = 0
        """The process whose call is at hand."""
        self._copy = copy

    def run(self, path: bytes, cwd: bytes, depth: int = 0) -> None:
        """Note a program that is run, and its interpreter, which the kernel opens by itself."""
        real = self.look(path, Use.READ, True)
        if not (real and self.before.get(real)) or depth == _MOST_INTERPRETERS:
            return
        if interpreter := _interpreter(real):
            self.run(os.path.join(cwd, interpreter), cwd, depth + 1)

    def open_with(self, path: bytes, flags: int) -> None:
        """Note an open with any of Linux's flags."""
        follow = not flags & os.O_NOFOLLOW
        if flags & os.O_PATH:
            self.look(path, Use.LOOKED, follow)
        elif flags & os.O_TMPFILE == os.O_TMPFILE:
            self._guard(self._find_afresh(path, follow)[0])
            self.look(path, Use.LOOKED, follow)
        elif flags & os.O_DIRECTORY or not opens_to_write(flags):
            self.look(path, Use.LOOKED if flags & os.O_DIRECTORY else Use.READ, follow)
            if self._copy:
                # btrfs lists only the names that a folder had when it was opened.
                self._copy.spread(self._find(path, follow)[0])
        else:
            self.open(path, flags, follow=follow)

    def bring_sources(self) -> None:
        """Fill a mirror for a reader that is not observed. Nothing is noted, not even a link."""
        if self._copy:
            unnoted = LinuxAccesses(Guard(), self._copy)
            for path in self._copy.unbrought_sources():
                unnoted.look(path, Use.LOOKED, follow=True)

    def _names(self, real: bytes) -> Names | None:
        if real.startswith((b"/proc/", b"/sys/")):
            return None
        self._spread(real)
        try:
            return os.listdir(real)
        except OSError:
            return None

    def _spread(self, real: bytes) -> None:
        if self._copy:
            self._copy.spread(real)

    def _resolve(self, path: bytes, follow: bool, hops: int) -> tuple[bytes, Stamp | None]:
        head, _, name = path.rpartition(b"/")
        parent = self._folders.get(head)
        if parent is None:
            parent = self._resolve(head, True, hops)[0]
            if not self._is_passing:
                self._folders[head] = parent
        if name == b"..":
            self._note(parent, stamp_at(parent or b"/"), Use.LOOKED)
            real = parent.rpartition(b"/")[0]
        elif parent == b"/proc":
            self._is_passing = True
            real = b"/proc/%d" % self.pid if name in (b"self", b"thread-self") else b"/proc/" + name
        else:
            real = parent if name in (b"", b".") else parent + b"/" + name
        if self._copy:
            self._copy.bring(real)
        stamp = stamp_at(real or b"/")
        if not (follow and stamp and stamp.is_link and hops < MOST_LINKS):
            return real, stamp
        self._note(real, stamp, Use.LOOKED)
        try:
            target = os.readlink(real)
        except OSError:
            return real, stamp
        return self._resolve(target if target.startswith(b"/") else parent + b"/" + target, True, hops + 1)


def _interpreter(program: bytes) -> bytes | None:
    try:
        descriptor = os.open(program, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        head = os.read(descriptor, 4096)
        if head.startswith(b"#!"):
            return next(iter(head[2:].partition(b"\n")[0].split()), None)
        if head.startswith(_ELF_64_LITTLE_ENDIAN):
            table, size, count = struct.unpack_from("<Q14xHH", head, 32)
            headers = os.pread(descriptor, size * count, table)
            for index in range(count):
                kind, offset, length = struct.unpack_from("<I4xQ16xQ", headers, index * size)
                if kind == _PT_INTERP:
                    return os.pread(descriptor, min(length, 4096), offset).partition(b"\0")[0]
    except (OSError, OverflowError, struct.error):
        pass
    finally:
        os.close(descriptor)
    return None
