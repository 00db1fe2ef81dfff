"""A task's footprint: what it did in the checkout, by the names that the disk gives those paths."""

import stat

from toolchain.base import paths
from toolchain.tasks.observe.trace import Access, Use
from toolchain.tasks.state.states import Stamp


class Footprint:
    def __init__(self) -> None:
        self.used: set[str] = set()
        """Every path that it came to."""
        self.created: set[str] = set()
        self.changed: set[str] = set()
        """What was there before, and it wrote to or replaced."""
        self.removed: set[str] = set()
        """What it took away, its own temporary files included."""
        self.read: set[str] = set()
        """The files whose earlier bytes it read, or whose bytes or mode it kept as it wrote to them."""
        self.looked_at: set[str] = set()
        """What it found there, and did not replace."""
        self.compared: set[str] = set()
        """The files that it looked at and then replaced, as a build does with those that are out of date."""
        self.logs: set[str] = set()
        """The files that it only appended to. An empty one is a stamp, as from `touch`, and no log."""
        self.folders: set[str] = set()
        """Which of all these are folders."""
        self.elsewhere: set[str] = set()
        """The real paths of the files that it changed outside the repository. They are in no other set."""

    def add(self, name: str, access: Access, after: Stamp | None) -> None:
        before = access.before
        self.used.add(name)
        if (found := after or before) and found.is_folder:
            self.folders.add(name)
        if access.did(Use.WROTE | Use.APPENDED | Use.CHANGED) and after != before:
            (self.removed if not after else self.changed if before else self.created).add(name)
        elif access.did(Use.WROTE) and not after:
            self.removed.add(name)
        elif before:
            self.looked_at.add(name)
        if name in self.changed and name not in self.folders and access.did(Use.LOOKED):
            self.compared.add(name)
        keeps_bytes = access.did(Use.APPENDED | Use.CHANGED) and not access.did(Use.WROTE)
        # Writing over a file keeps its mode, which matters if a new file would hardly get that one.
        keeps_mode = (
            name in self.changed and before and after and before.inode == after.inode and _is_rare(before)
        )
        if before and not before.is_folder and (access.did(Use.READ) or keeps_bytes or keeps_mode):
            self.read.add(name)

    def disown(self, name: str) -> None:
        """Note that a file is one that was there before, under another name."""
        self.created.discard(name)
        self.changed.discard(name)

    @property
    def written(self) -> set[str]:
        """What it wrote and left there."""
        return self.created | self.changed

    def written_in(self) -> set[str]:
        """What it wrote, and every folder around that."""
        return {path for name in self.written for path in (name, *paths.parents(name))}


def _is_rare(stamp: Stamp) -> bool:
    return bool(stamp.mode & stat.S_IXUSR) or not stamp.mode & stat.S_IROTH
