"""How Windows resolves a path: in any case, by short names, and through junctions and substituted drives."""

import sys

assert sys.platform == "win32"

import hashlib
import os
import re
from contextlib import suppress

from toolchain.base import fs, paths
from toolchain.tasks.observe.accesses import MOST_LINKS, Accesses, Names
from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import Access, Use
from toolchain.tasks.observe.windows import kernel
from toolchain.tasks.state.states import Stamp, stamp_at

_WILDCARD = re.compile(r'[*?<>"]')
_END_OF_PLAIN_START = re.compile(r'[*?<>".~]')


class WindowsAccesses(Accesses):
    def __init__(self, guard: Guard) -> None:
        super().__init__(guard)
        self.sizes: dict[str, int] = {}
        self._entries: dict[bytes, dict[str, int | None]] = {}
        self._missing: dict[str, str] = {}
        """The first spelling of each path at which nothing was, by its folded one."""
        self._spelled: dict[tuple[str, int], str] = {}
        """The disk's spelling of a path, by the task's spelling and the id of the file."""
        self._minds_case: dict[str, bool] = {}
        self._kept: dict[bytes, tuple[int, bytes | None]] = {}
        """The size and digest of each file that it opened only to write, and did not empty."""

    def search(self, folder: bytes, pattern: str) -> None:
        """Note a search of a real folder. That also tells the size of each file that matches."""
        if pattern and not _WILDCARD.search(pattern):
            self.look(os.fsencode(paths.joined(os.fsdecode(folder), pattern)), Use.LOOKED, follow=False)
            return
        self.list(folder)
        # A pattern also matches by short names and by DOS's rules, so only its plain start is trusted.
        start = paths.folded(_END_OF_PLAIN_START.split(pattern)[0])
        for name, size in self._entries[folder].items():
            if size is not None and paths.folded(name).startswith(start):
                self.sizes.setdefault(paths.child(os.fsdecode(folder), name), size)

    def real(self, path: bytes) -> bytes:
        return self._find(path, True)[0]

    def open_to_add(self, path: bytes, flags: int, *, follow: bool) -> None:
        """Note that a file is opened only for writing.

        A C runtime appends by seeking, so `all` decides from the file's content whether the task appended.
        """
        real, stamp = self._find(path, follow)
        self.open(path, flags | os.O_APPEND, follow=follow)
        if stamp and stamp.is_file and not self.wrote(path) and real not in self._kept:
            self._kept[real] = (stamp.size, _digest(real, stamp.size))

    def empty(self, path: bytes) -> None:
        """Note that an open file is cut to nothing, which is how Rust and Go write over one."""
        real, stamp = self._find_afresh(path, False)
        self._guard(real)
        self._kept.pop(real, None)
        self._note(real, stamp, Use.WROTE)
        self.uses[real] &= ~Use.APPENDED

    def all(self) -> list[Access]:
        """All that was noted, once the task has ended."""
        for real, (size, digest) in self._kept.items():
            now = stamp_at(real)
            has_grown = now and now.size > size and digest and _digest(real, size) == digest
            if not has_grown and now != self.before[real]:
                self._note(real, now, Use.CHANGED)
        return [Access(self.final(real), self.before[real], int(uses)) for real, uses in self.uses.items()]

    def final(self, real: bytes) -> str:
        """The path as the disk spells it now. The task may have asked for one spelling, and made another."""
        path = os.fsdecode(real)
        if paths.folded(path) not in self._missing or paths.is_root(path):
            return path
        folder = self.final(os.fsencode(paths.parent(path)))
        return paths.child(folder, kernel.name_on_disk(fs.long(path)) or paths.last_name(path))

    def _names(self, real: bytes) -> Names:
        """List a folder. An `OSError` is a gap in the trace, since the task has it open and can list it."""
        self._entries[real] = kernel.entries(fs.long(os.fsdecode(real)))
        return list(map(os.fsencode, self._entries[real]))

    def _resolve(self, path: bytes, follow: bool, hops: int) -> tuple[bytes, Stamp | None]:
        text = os.fsdecode(path)
        if paths.is_root(text):
            root = paths.real(text)
            return os.fsencode(root), stamp_at(root)
        head = os.fsencode(paths.parent(text))
        if head not in self._folders:
            self._folders[head] = self._resolve(head, True, hops)[0]
        folder = os.fsdecode(self._folders[head])
        stamp = stamp_at(asked := paths.child(folder, paths.last_name(text)))
        real = self._spelling(folder, asked, stamp)
        if follow and stamp and stamp.is_link and hops < MOST_LINKS:
            self._note(os.fsencode(real), stamp, Use.LOOKED)
            with suppress(OSError, ValueError):
                target = fs.readlink(real)
                # A volume that is mounted in a folder has no other path.
                if not target.startswith("//?/"):
                    return self._resolve(os.fsencode(paths.joined(folder, target)), True, hops + 1)
        return os.fsencode(real), stamp

    def _spelling(self, folder: str, path: str, stamp: Stamp | None) -> str:
        """The one spelling under which all the uses of a path are noted."""
        if folder not in self._minds_case:
            self._minds_case[folder] = kernel.minds_case(fs.long(folder))
        if self._minds_case[folder]:
            return path
        if stamp is None:
            return self._missing.setdefault(paths.folded(path), path)
        if (path, stamp.inode) not in self._spelled:
            name = kernel.name_on_disk(fs.long(path)) or paths.last_name(path)
            self._spelled[path, stamp.inode] = paths.child(folder, name)
        spelled = self._spelled[path, stamp.inode]
        return self._missing.get(paths.folded(spelled), spelled)


def _digest(real: bytes, size: int) -> bytes | None:
    """The digest of the start of a file."""
    digest = hashlib.sha256()
    try:
        with open(fs.long(os.fsdecode(real)), "rb") as stream:
            while chunk := stream.read(min(size - stream.tell(), 1 << 20)):
                digest.update(chunk)
    except OSError:
        return None
    return digest.digest()
