"""What one task did with each path, and what was there when it first did so.

Paths are real: every link on the way is followed here, and noted as looked at.
Judging them is the engine's job.
"""

import os
import stat
import struct

from toolchain.tasks.observer import APPENDED, FOUND_FREE, LOOKED, READ, READ_LATER, WROTE

Stamp = tuple[int, int, int, int, int]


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
        """The kernel opens a program's interpreter by itself, so that is noted here."""
        real = self.look(path, READ, True)
        if real and self.before.get(real or b"/") and depth < 5 and (interpreter := _interpreter(real)):
            self.run(os.path.join(cwd, interpreter), cwd, depth + 1)

    def open(self, path: bytes, flags: int) -> None:
        follow, writes = not flags & os.O_NOFOLLOW, flags & os.O_ACCMODE
        if flags & os.O_PATH or flags & os.O_DIRECTORY:
            self.look(path, LOOKED, follow)
        elif not (writes or flags & os.O_CREAT):
            self.look(path, READ, follow)
        elif flags & os.O_CREAT and flags & os.O_EXCL:
            self.make(path)
        else:
            real, stamp = self._find(path, follow)
            creates = flags & os.O_CREAT
            if not creates:
                self._note(real, stamp, LOOKED)
            if stamp is None and not creates:
                return
            if flags & os.O_TRUNC:
                self._note(real, stamp, WROTE)
            elif writes == os.O_WRONLY:
                self._note(real, stamp, APPENDED if stamp else APPENDED | WROTE)
            elif stamp is None:
                self._note(real, stamp, LOOKED | WROTE)
            else:
                # An empty file that it would have made anyway is a lock, not an input.
                lock = creates and stat.S_ISREG(stamp[0]) and not stamp[1]
                self._note(real, stamp, LOOKED if lock else READ)

    def make(self, path: bytes, *, link: bool = False) -> None:
        real, stamp = self._find(path.rstrip(b"/"), False)
        self._note(real, stamp, WROTE | FOUND_FREE if stamp is None else LOOKED)
        if link:
            self._forget_links()

    def remove(self, path: bytes) -> None:
        real, stamp = self._find(path.rstrip(b"/"), False)
        self._note(real, stamp, LOOKED | WROTE if stamp else FOUND_FREE)
        if stamp and stat.S_ISLNK(stamp[0]):
            self._forget_links()

    def move(self, source: bytes, target: bytes, *, follow: bool = False) -> None:
        """A rename or a hard link, which brings what the source holds to the target."""
        real, stamp = self._find(source.rstrip(b"/"), follow)
        self._note(real, stamp, READ)
        moved, replaced = self._find(target.rstrip(b"/"), False)
        if stamp is None and not real.startswith(b"/proc/"):
            return
        if stamp and stat.S_ISDIR(stamp[0]):
            for folder, folders, names in os.walk(real):
                self.list(folder)
                for name in (*folders, *names):
                    self.look(inner := os.path.join(folder, name), READ, False)
                    self._note(moved + inner[len(real) :], None, WROTE)
        self._note(moved, replaced, WROTE)
        if any(side and not stat.S_ISREG(side[0]) for side in (stamp, replaced)):
            self._forget_links()

    def list(self, real: bytes) -> None:
        if real not in self.listings and not real.startswith((b"/proc/", b"/sys/")):
            try:
                self.listings[real] = os.listdir(real)
            except OSError:
                return

    def wrote(self, path: bytes) -> bool:
        return bool(self.uses.get(self._find(path, True)[0], 0) & WROTE)

    def _note(self, real: bytes, stamp: Stamp | None, use: int) -> None:
        real = real or b"/"
        earlier = self.uses.get(real)
        if earlier is None:
            self.before[real], self.uses[real] = stamp, use
        elif not earlier & WROTE:
            self.uses[real] = earlier | use
        elif use == READ or (use == LOOKED and earlier & APPENDED):
            self.uses[real] = earlier | READ_LATER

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
            self._note(parent, _stamp(parent), LOOKED)
            real = parent.rpartition(b"/")[0]
        elif parent == b"/proc":
            self._through_proc = True
            real = b"/proc/%d" % self.pid if name in (b"self", b"thread-self") else b"/proc/" + name
        else:
            real = parent if name in (b"", b".") else parent + b"/" + name
        stamp = _stamp(real)
        if not (follow and stamp and stat.S_ISLNK(stamp[0]) and hops < 40):
            return real, stamp
        self._note(real, stamp, LOOKED)
        try:
            target = os.readlink(real)
        except OSError:
            return real, stamp
        return self._resolve(target if target.startswith(b"/") else parent + b"/" + target, True, hops + 1)


def _stamp(real: bytes) -> Stamp | None:
    try:
        status = os.lstat(real or b"/")
    except OSError:
        return None
    return status.st_mode, status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def _interpreter(program: bytes) -> bytes | None:
    try:
        descriptor = os.open(program, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        head = os.read(descriptor, 4096)
        if head.startswith(b"#!"):
            return next(iter(head[2:].partition(b"\n")[0].split()), None)
        if head.startswith(b"\x7fELF\x02\x01"):
            table, size, count = struct.unpack_from("<Q14xHH", head, 32)
            headers = os.pread(descriptor, size * count, table)
            for index in range(count):
                kind, offset, length = struct.unpack_from("<I4xQ16xQ", headers, index * size)
                if kind == 3:
                    return os.pread(descriptor, min(length, 4096), offset).partition(b"\0")[0]
    except (OSError, OverflowError, struct.error):
        pass
    finally:
        os.close(descriptor)
    return None
