"""What one task did with each path, and what was there when it first did so.

Paths are real: every link on the way is followed here, and noted as looked at.
In a mirror each is brought in before it is stamped, and a change to a protected one raises
`WriteRefused` before it is noted. Judging them is the engine's job.
"""

import os
import struct

from toolchain.tasks.observe.linux.mirror import Copy
from toolchain.tasks.observe.trace import Use
from toolchain.tasks.state.states import Stamp, stamp_at

_MOST_INTERPRETERS = 5
_MOST_LINKS = 40
_ELF_64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
_PT_INTERP = 3
_NAMELESS = b" (deleted)"
"""How /proc ends the path of an open file that has no name."""


class Accesses:
    def __init__(self, copy: Copy | None = None) -> None:
        self.before: dict[bytes, Stamp | None] = {}
        self.uses: dict[bytes, int] = {}
        self.listings: dict[bytes, list[bytes]] = {}
        self.pid = 0
        """The process whose call is at hand."""
        self._copy = copy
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
        elif flags & os.O_CREAT and flags & os.O_EXCL:
            self.make(path)
        else:
            self._open_to_write(*self._find_afresh(path, follow), flags)

    def change(self, path: bytes, follow: bool) -> None:
        """Note a call that cuts a file, or sets its mode, owner, times or attributes."""
        real, stamp = self._find_afresh(path, follow)
        if stamp:
            self._guard(real)
        self._note(real, stamp, Use.LOOKED)
        if stamp:
            self._note(real, stamp, Use.CHANGED)

    def change_opened(self, path: bytes) -> None:
        """The same through a descriptor, which tells the task nothing that opening it did not."""
        real, stamp = self._find_afresh(path, False)
        if stamp:
            self._guard(real)
            self._note(real, stamp, Use.CHANGED)

    def make(self, path: bytes, *, link: bool = False) -> None:
        real, stamp = self._find_afresh(path.rstrip(b"/"), False)
        if stamp is None:
            self._guard(real)
        self._note(real, stamp, Use.WROTE | Use.FOUND_FREE if stamp is None else Use.LOOKED)
        if link:
            self._forget_links()

    def remove(self, path: bytes) -> None:
        real, stamp = self._find_afresh(path.rstrip(b"/"), False)
        if stamp:
            self._guard(real)
            self._spread(real)
        self._note(real, stamp, Use.LOOKED | Use.WROTE if stamp else Use.FOUND_FREE)
        if stamp and stamp.is_link:
            self._forget_links()

    def link(self, source: bytes, target: bytes, *, follow: bool) -> None:
        """Note a hard link, which brings what the source holds to the target."""
        real, stamp = self._find_afresh(source.rstrip(b"/"), follow)
        linked, taken = self._find(target.rstrip(b"/"), False)
        is_nameless = stamp is None and real.endswith(_NAMELESS)
        succeeds = (stamp or is_nameless) and not taken
        if succeeds:
            self._guard(linked)
            self._guard(real)
        if not is_nameless:
            self._note(real, stamp, Use.READ)
        if succeeds or taken:
            self._note(linked, taken, Use.LOOKED if taken else Use.WROTE)
        if stamp and stamp.is_link:
            self._forget_links()

    def rename(self, source: bytes, target: bytes, *, replace: bool, exchange: bool) -> None:
        """Note a rename, which reads and removes all that the source holds and writes it at the target."""
        old, stamp = self._find_afresh(source.rstrip(b"/"), False)
        new, taken = self._find(target.rstrip(b"/"), False)
        if stamp is None or (taken and not replace) or (exchange and not taken) or old == new:
            self._note(old, stamp, Use.READ)
            if stamp:
                self._note(new, taken, Use.LOOKED)
            return
        self._guard(old, with_contents=True)
        self._guard(new, with_contents=exchange)
        self._spread(new)
        moved = self._read_whole(old, stamp)
        if exchange:
            moved += self._read_whole(new, taken)
        for ending in moved:
            for path in (old + ending, new + ending):
                self._note(path, stamp_at(path), Use.WROTE)
        if any(side and not side.is_file for side in (stamp, taken)):
            self._forget_links()

    def list(self, real: bytes) -> None:
        if real not in self.listings and not real.startswith((b"/proc/", b"/sys/")):
            self._spread(real)
            try:
                self.listings[real] = os.listdir(real)
            except OSError:
                return

    def bring_sources(self) -> None:
        """Fill a mirror for a reader that is not observed. Nothing is noted, not even a link."""
        if self._copy:
            unnoted = Accesses(self._copy)
            for path in self._copy.unbrought_sources():
                unnoted.look(path, Use.LOOKED, follow=True)

    def wrote(self, path: bytes) -> bool:
        return bool(self.uses.get(self._find(path, True)[0], 0) & Use.WROTE)

    def _open_to_write(self, real: bytes, stamp: Stamp | None, flags: int) -> None:
        creates = flags & os.O_CREAT
        access = flags & os.O_ACCMODE
        if (access or flags & os.O_TRUNC) if stamp else creates:
            self._guard(real)
        if not creates:
            self._note(real, stamp, Use.LOOKED)
        if stamp is None and not creates:
            return
        if flags & os.O_TRUNC:
            self._note(real, stamp, Use.WROTE)
        elif access == os.O_WRONLY:
            self._note(real, stamp, Use.APPENDED if stamp else Use.APPENDED | Use.WROTE)
        elif stamp is None:
            self._note(real, stamp, Use.LOOKED | Use.WROTE)
        else:
            # An empty file that it would have made anyway is a lock, not an input.
            lock = creates and stamp.is_file and not stamp.size
            self._note(real, stamp, Use.LOOKED if lock else Use.READ)
        only_appends = access == os.O_WRONLY and flags & os.O_APPEND
        if stamp and stamp.is_file and access and not only_appends:
            self._note(real, stamp, Use.CHANGED)

    def _read_whole(self, real: bytes, stamp: Stamp | None) -> tuple[bytes, ...]:
        """Note a read of a path and of all under it. Returns what follows `real` in each of those paths."""
        self._note(real, stamp, Use.READ)
        endings = [b""]
        if stamp and stamp.is_folder:
            self.list(real)
            for name in os.listdir(real) if os.access(real, os.R_OK) else ():
                inner = self._read_whole(*self._find(real + b"/" + name, False))
                endings += [b"/" + name + ending for ending in inner]
        return tuple(endings)

    def _guard(self, real: bytes, *, with_contents: bool = False) -> None:
        if self._copy:
            self._copy.guard(real, with_contents=with_contents)

    def _spread(self, real: bytes) -> None:
        if self._copy:
            self._copy.spread(real)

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

    def _find_afresh(self, path: bytes, follow: bool) -> tuple[bytes, Stamp | None]:
        """Find a path that is about to change. A guard must not trust what another process may outdate."""
        if self._copy:
            self._folders = {b"": b""}
        return self._find(path, follow)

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
        if self._copy:
            self._copy.bring(real)
        stamp = stamp_at(real or b"/")
        if not (follow and stamp and stamp.is_link and hops < _MOST_LINKS):
            return real, stamp
        self._note(real, stamp, Use.LOOKED)
        try:
            target = os.readlink(real)
        except OSError:
            return real, stamp
        return self._resolve(target if target.startswith(b"/") else parent + b"/" + target, True, hops + 1)


def opens_to_write(flags: int) -> bool:
    return bool(flags & (os.O_ACCMODE | os.O_CREAT | os.O_TRUNC))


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
