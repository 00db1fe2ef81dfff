"""What one task did with each path, and what was there when it first did so.

Paths are real: every link on the way is followed here, and noted as looked at.
Judging them is the engine's job.
"""

import os
import struct

from toolchain.tasks.observe.trace import Use
from toolchain.tasks.state.states import Stamp, stamp_at

_MOST_INTERPRETERS = 5
_MOST_LINKS = 40
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_PT_INTERP = 3


class Accesses:
    def __init__(self) -> None:
        self.before: dict[bytes, Stamp | None] = {}
        self.uses: dict[bytes, int] = {}
        self.listings: dict[bytes, list[bytes]] = {}
        self.pid = 0
        """The process whose call is at hand."""
        self._folders: dict[bytes, bytes] = {b"": b""}
        self._settled: set[tuple[bytes, int, bool]] = set()
        self._through_proc = False

    def look(self, path: bytes, use: int, follow: bool) -> bytes | None:
        """Note a lookup or a read. Returns the real path, unless the same was noted before."""
        if (path, use, follow) in self._settled:
            return None
        real, stamp = self._find(path, follow)
        self._note(real, stamp, use)
        if not self._through_proc:
            self._settled.add((path, use, follow))
        return real

    def run(self, path: bytes, cwd: bytes, depth: int = 0) -> None:
        """Note a program that is run, and its interpreter, which the kernel opens by itself."""
        real = self.look(path, Use.READ, True)
        if (
            real
            and self.before.get(real or b"/")
            and depth < _MOST_INTERPRETERS
            and (interpreter := _interpreter(real))
        ):
            self.run(os.path.join(cwd, interpreter), cwd, depth + 1)

    def open(self, path: bytes, flags: int) -> None:
        follow = not flags & os.O_NOFOLLOW
        writes = flags & os.O_ACCMODE
        if flags & os.O_PATH or flags & os.O_DIRECTORY:
            self.look(path, Use.LOOKED, follow)
        elif not (writes or flags & os.O_CREAT):
            self.look(path, Use.READ, follow)
        elif flags & os.O_CREAT and flags & os.O_EXCL:
            self.make(path)
        else:
            real, stamp = self._find(path, follow)
            creates = flags & os.O_CREAT
            if not creates:
                self._note(real, stamp, Use.LOOKED)
            if stamp is None and not creates:
                return
            if flags & os.O_TRUNC:
                self._note(real, stamp, Use.WROTE)
            elif writes == os.O_WRONLY:
                self._note(real, stamp, Use.APPENDED if stamp else Use.APPENDED | Use.WROTE)
            elif stamp is None:
                self._note(real, stamp, Use.LOOKED | Use.WROTE)
            else:
                # An empty file that it would have made anyway is a lock, not an input.
                lock = creates and stamp.is_file and not stamp.size
                self._note(real, stamp, Use.LOOKED if lock else Use.READ)

    def make(self, path: bytes, *, link: bool = False) -> None:
        real, stamp = self._find(path.rstrip(b"/"), False)
        self._note(real, stamp, Use.WROTE | Use.FOUND_FREE if stamp is None else Use.LOOKED)
        if link:
            self._forget_links()

    def remove(self, path: bytes) -> None:
        real, stamp = self._find(path.rstrip(b"/"), False)
        self._note(real, stamp, Use.LOOKED | Use.WROTE if stamp else Use.FOUND_FREE)
        if stamp and stamp.is_link:
            self._forget_links()

    def move(self, source: bytes, target: bytes, *, follow: bool = False) -> None:
        """Note a rename or a hard link, which brings what the source holds to the target."""
        real, stamp = self._find(source.rstrip(b"/"), follow)
        self._note(real, stamp, Use.READ)
        moved, replaced = self._find(target.rstrip(b"/"), False)
        if stamp is None and not real.startswith(b"/proc/"):
            return
        if stamp and stamp.is_folder:
            for folder, folders, names in os.walk(real):
                self.list(folder)
                for name in (*folders, *names):
                    self.look(inner := os.path.join(folder, name), Use.READ, False)
                    self._note(moved + inner[len(real) :], None, Use.WROTE)
        self._note(moved, replaced, Use.WROTE)
        if any(side and not side.is_file for side in (stamp, replaced)):
            self._forget_links()

    def list(self, real: bytes) -> None:
        if real not in self.listings and not real.startswith((b"/proc/", b"/sys/")):
            try:
                self.listings[real] = os.listdir(real)
            except OSError:
                return

    def wrote(self, path: bytes) -> bool:
        return bool(self.uses.get(self._find(path, True)[0], 0) & Use.WROTE)

    def _note(self, real: bytes, stamp: Stamp | None, use: int) -> None:
        real = real or b"/"
        earlier = self.uses.get(real)
        if earlier is None:
            self.before[real], self.uses[real] = stamp, use
        elif not earlier & Use.WROTE:
            self.uses[real] = earlier | use
        elif use == Use.READ or (use == Use.LOOKED and earlier & Use.APPENDED):
            self.uses[real] = earlier | Use.READ_LATER

    def _forget_links(self) -> None:
        self._folders = {b"": b""}
        self._settled.clear()

    def _find(self, path: bytes, follow: bool) -> tuple[bytes, Stamp | None]:
        self._through_proc = False
        return self._resolve(path, follow, 0)

    def _resolve(self, path: bytes, follow: bool, hops: int) -> tuple[bytes, Stamp | None]:
        head, _, name = path.rpartition(b"/")
        parent = self._folders.get(head)
        if parent is None:
            parent = self._resolve(head, True, hops)[0]
            if not self._through_proc:
                self._folders[head] = parent
        if name == b"..":
            self._note(parent, stamp_at(parent or b"/"), Use.LOOKED)
            real = parent.rpartition(b"/")[0]
        elif parent == b"/proc":
            self._through_proc = True
            real = b"/proc/%d" % self.pid if name in (b"self", b"thread-self") else b"/proc/" + name
        else:
            real = parent if name in (b"", b".") else parent + b"/" + name
        stamp = stamp_at(real or b"/")
        if not (follow and stamp and stamp.is_link and hops < _MOST_LINKS):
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
