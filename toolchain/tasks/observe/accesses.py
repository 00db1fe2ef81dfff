"""What one task did with each path, and what was there when it first did so.

Each system's observer decodes its calls into these, and says how a path is resolved. Paths are real:
every link on the way is followed, and noted as looked at. A change to a protected one raises
`WriteRefused` before it is noted. Judging them is the engine's job.
"""

import os
from abc import ABC, abstractmethod

from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import Use
from toolchain.tasks.state.states import Stamp, stamp_at

Names = list[bytes]

MOST_LINKS = 40
_ACCESS_MODE = os.O_WRONLY | os.O_RDWR
_NAMELESS = b" (deleted)"
"""How Linux ends the path of an open file that has no name."""


class Accesses(ABC):
    def __init__(self, guard: Guard) -> None:
        self.before: dict[bytes, Stamp | None] = {}
        self.uses: dict[bytes, int] = {}
        self.listings: dict[bytes, Names] = {}
        self._guard = guard.check
        self._is_guarded = bool(guard.protected)
        self._folders: dict[bytes, bytes] = {b"": b""}
        """The real path of each folder that was on the way to something."""
        self._settled: set[tuple[bytes, int, bool]] = set()
        self._is_passing = False
        """Whether the path that was last found may lead elsewhere for the next process."""

    def look(self, path: bytes, use: int, follow: bool) -> bytes | None:
        """Note a lookup or a read. Returns the real path, unless the same was noted before."""
        if (path, use, follow) in self._settled:
            return None
        real, stamp = self._find(path, follow)
        self._note(real, stamp, use)
        if not self._is_passing:
            self._settled.add((path, use, follow))
        return real

    def open(self, path: bytes, flags: int, *, follow: bool) -> None:
        """Note an open, given as the flags of `os.open` that every system has."""
        if not opens_to_write(flags):
            self.look(path, Use.READ, follow)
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
            self.forget_links()

    def remove(self, path: bytes) -> None:
        real, stamp = self._find_afresh(path.rstrip(b"/"), False)
        if stamp:
            self._guard(real)
            self._spread(real)
        self._note(real, stamp, Use.LOOKED | Use.WROTE if stamp else Use.FOUND_FREE)
        if stamp and stamp.is_link:
            self.forget_links()

    def link(self, source: bytes, target: bytes, *, follow: bool, replace: bool = False) -> None:
        """Note a hard link, which brings what the source holds to the target."""
        real, stamp = self._find_afresh(source.rstrip(b"/"), follow)
        linked, taken = self._find(target.rstrip(b"/"), False)
        is_nameless = stamp is None and real.endswith(_NAMELESS)
        succeeds = (stamp or is_nameless) and (replace or not taken)
        if succeeds:
            self._guard(linked)
            self._guard(real)
        if not is_nameless:
            self._note(real, stamp, Use.READ)
        if succeeds or taken:
            self._note(linked, taken, Use.WROTE if succeeds else Use.LOOKED)
        if stamp and stamp.is_link:
            self.forget_links()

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
            self.forget_links()

    def list(self, real: bytes) -> None:
        if real not in self.listings and (names := self._names(real)) is not None:
            self.listings[real] = names

    def wrote(self, path: bytes) -> bool:
        return bool(self.uses.get(self._find(path, True)[0], 0) & Use.WROTE)

    def forget_links(self) -> None:
        self._folders = {b"": b""}
        self._settled.clear()

    def _open_to_write(self, real: bytes, stamp: Stamp | None, flags: int) -> None:
        creates = flags & os.O_CREAT
        access = flags & _ACCESS_MODE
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
            for name in self._names(real) or ():
                inner = self._read_whole(*self._find(real + b"/" + name, False))
                endings += [b"/" + name + ending for ending in inner]
        return tuple(endings)

    def _note(self, real: bytes, stamp: Stamp | None, use: int) -> None:
        real = real or b"/"
        earlier = self.uses.get(real)
        if earlier is None:
            self.before[real], self.uses[real] = stamp, use
        elif not earlier & Use.WROTE:
            self.uses[real] = earlier | use
        elif use == Use.READ or (use == Use.LOOKED and earlier & Use.APPENDED):
            self.uses[real] = earlier | Use.READ_LATER

    def _find_afresh(self, path: bytes, follow: bool) -> tuple[bytes, Stamp | None]:
        """Find a path that is about to change. A guard must not trust what another process may outdate."""
        if self._is_guarded:
            self._folders = {b"": b""}
        return self._find(path, follow)

    def _find(self, path: bytes, follow: bool) -> tuple[bytes, Stamp | None]:
        self._is_passing = False
        return self._resolve(path, follow, 0)

    @abstractmethod
    def _resolve(self, path: bytes, follow: bool, hops: int) -> tuple[bytes, Stamp | None]:
        """The real path and what is there. `hops` counts the links that were followed so far."""

    @abstractmethod
    def _names(self, real: bytes) -> Names | None:
        """The names in a folder, if they can be had."""

    def _spread(self, real: bytes) -> None:  # noqa: B027
        """Make ready for a call that depends on all the names in a folder."""


def opens_to_write(flags: int) -> bool:
    return bool(flags & (_ACCESS_MODE | os.O_CREAT | os.O_TRUNC))
