"""A mirror that is filled before the task starts, for an observer that cannot fill it on demand.

It gets the project's own files, all else in their folders, and the installed packages. Any other
folder, such as a build's, is left hollow. The trace shows whether the task missed anything there.

Invariant: an attempt counts only if `missed` is empty, so the task found all that the view shows.
"""

import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolchain.base import fs, paths
from toolchain.tasks import known_tools
from toolchain.tasks.copy import repository
from toolchain.tasks.copy.layers import View, real_of, real_path
from toolchain.tasks.copy.links import make_link
from toolchain.tasks.copy.mirror import MirroredTree
from toolchain.tasks.copy.redirection import moved
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.observe.trace import LONGEST_LOCAL_STATE, Use
from toolchain.tasks.state.checkout import Checkout

_TOOL_CACHES = known_tools.CACHES - {known_tools.GIT}
"""The folders that are never filled, because a task gives the same result without them."""


class PrefilledMirror(MirroredTree):
    """A mirror that `fill` fills. Each of its methods takes real paths."""

    def __init__(
        self, folder: str, checkout: Checkout, view: View, corpora: Iterable[str], sources: Iterable[str]
    ) -> None:
        super().__init__(folder, checkout, view, corpora)
        self.mirror = None
        self._sources = {real_path(checkout.root, name) for name in sources}
        self._git = known_tools.git_folders(checkout.repository)
        self._placed: set[str] = set()
        """Each path that was decided on, whether or not the view has anything there."""
        self._folders: set[str] = set()
        self._complete: set[str] = set()
        """The folders that have all their names. The others are hollow."""
        self._withheld: set[str] = set()
        """The files that could not be copied, such as those that another program has locked."""
        self._links: dict[str, str] = {}
        """The target of each link. They are made last, since a junction needs its target."""

    def fill(self, needed: Iterable[str]) -> None:
        """Bring the sources, and all under the paths that are `needed`."""
        on_this_drive = (it for it in self._sources if not paths.is_absolute(self._name(it)))
        for real in sorted({self._checkout.root, *on_this_drive}):
            for folder in filter(self._is_original, self._reach(real)):
                self._open(folder)
        for real in filter(known_tools.holds_packages, self._folders - self._complete):
            self._open(real, deep=not self._stays_real(real))
        self._bring_git()
        for real in needed:
            self._reach(real)
            self._open(real, deep=True)
        self._make_links()

    def missed(self) -> set[str]:
        missed: set[str] = set()
        for access in self._trace.accesses:
            if self._is_in_copy(access.path):
                real = self._real(access.path)
                missed.update(self._lacking(real))
                is_gone = real in self._folders and access.did(Use.WROTE) and not fs.is_folder(access.path)
                if is_gone:
                    # The task moved or removed a folder, and so needed all that belongs in it.
                    missed.update(it for it in self._hollow() if paths.is_within(it, real))
        for folder in map(self._real, filter(self._is_in_copy, self._trace.listings)):
            # In a listing above the project, the judge counts only landmarks too.
            names = self._names_in(folder) if self._is_original(folder) else known(Role.LANDMARK)
            missed.update(it for name in names for it in self._lacking(paths.joined(folder, name)))
        return missed

    def lapses(self) -> list[str]:
        used = {self._real(it.path) for it in self._trace.accesses if self._is_in_copy(it.path)}
        not_copied = [f"{it} could not be copied" for it in sorted(used & self._withheld)]
        return super().lapses() + not_copied

    def refused_writes(self) -> list[str]:
        # Git tries to touch an object that it borrows, and writes one of its own if it cannot.
        return [it for it in super().refused_writes() if not paths.is_within(it, self._objects)]

    @property
    def _objects(self) -> str:
        return f"{self._git.shared}/objects"

    def _names_in(self, folder: str) -> set[str]:
        return self._view.names(self._name(folder))

    def _hollow(self) -> Iterator[str]:
        """The folders of the copy that were not filled, although the view shows something in them."""
        return (it for it in self._folders - self._complete if self._names_in(it))

    def _lacking(self, real: str) -> Iterator[str]:
        """Yield the path to bring, if `real` may be missing only because a folder on its way is hollow."""
        first = next((it for it in _way(real) if it not in self._placed), None)
        if first is None or not _TOOL_CACHES.isdisjoint(self._name(first).split("/")):
            return
        folder = paths.parent(first)
        if folder in self._folders and folder not in self._complete and self._view.source(self._name(first)):
            yield folder if self._is_original(folder) else first

    def _reach(self, real: str) -> list[str]:
        """Place a path and all on the way to it, as far as the first link. Returns the folders."""
        folders = []
        for step in _way(real):
            self._place(step)
            if step not in self._folders:
                break
            folders.append(step)
        return folders

    def _open(self, folder: str, *, deep: bool = False) -> None:
        """Give a folder all its names, and if `deep`, all the folders under it too."""
        if folder not in self._folders or (folder in self._complete and not deep):
            return
        self._complete.add(folder)
        for name in self._names_in(folder):
            real = paths.joined(folder, name)
            self._place(real)
            if deep and name not in _TOOL_CACHES and real != self._objects:
                # A task is led to the real venv that Planish runs from, so it seldom needs a copy.
                self._open(real, deep=self._stays_real(folder) or not self._stays_real(real))

    def _place(self, real: str) -> None:
        """Copy a file, make a folder hollow, or note a link for later. Each path is placed once."""
        if real in self._placed:
            return
        self._placed.add(real)
        # If the copy lies within the real tree, it would otherwise be copied into itself.
        source = self._view.source(self._name(real)) if real != self._folder else None
        if source is None:
            return
        if fs.is_link(source):
            self._links[real] = self._target(real, source)
        elif fs.is_folder(source):
            os.makedirs(fs.long(self.translate(real)), exist_ok=True)
            self._folders.add(real)
        elif os.path.isfile(fs.long(source)):
            try:
                self._copy_file(real, source)
            except OSError:
                self._withheld.add(real)

    def _copy_file(self, real: str, source: str) -> None:
        original = Path(fs.long(source))
        copy = Path(fs.long(self.translate(real)))
        status = original.stat()
        is_own = source == real and real in self._sources
        if is_own or status.st_size > LONGEST_LOCAL_STATE:
            shutil.copyfile(original, copy)
        else:
            copy.write_bytes(self._turned(original.read_bytes(), is_of_layer=source != real))
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
        os.chmod(copy, stat.S_IMODE(status.st_mode) | (stat.S_IWUSR if self._unlocks else 0))

    def _turned(self, content: bytes, *, is_of_layer: bool) -> bytes:
        """Make the paths in a text lead to this copy.

        A file of a layer may name an earlier copy. Local state, such as a venv's script, names the original.
        """
        if b"\0" in content:
            return content
        text = content.decode(errors="surrogateescape")
        if is_of_layer:
            for origin in self._origins:
                text = moved(text, origin, self.top)
        else:
            python = paths.parent(paths.entered(sys.executable))
            for folder in self.protected:
                text = moved(text, folder, self.translate(folder), but=python)
        return text.encode(errors="surrogateescape")

    def _target(self, real: str, source: str) -> str:
        """The real path that a link leads to. One of a layer may name an earlier copy."""
        target = paths.joined(paths.parent(real), fs.readlink(source))
        origin = next((it for it in self._origins if paths.is_within(target, it)), None)
        target = real_of(origin, target) if origin else target
        return target if self._is_original(target) else paths.real(target)

    def _make_links(self) -> None:
        """Bring what each link leads to within the project, which may hold more links, and make them all."""
        followed: set[str] = set()
        while targets := set(filter(self._is_original, self._links.values())) - followed:
            followed |= targets
            for target in targets:
                self._reach(target)
                self._open(target, deep=target not in self._complete)
        # A link that leads to another link is made after it.
        for real in sorted(self._links, key=lambda it: self._links[it] in self._links):
            target = self._links[real]
            make_link(self.translate(target) if target in followed else target, self.translate(real))

    def _bring_git(self) -> None:
        """Give the copy a repository of its own, which borrows the objects of the real one."""
        for folder in filter(os.path.isdir, {self._git.shared, self._git.own}):
            self._reach(folder)
            self._open(folder)
            for name in self._names_in(folder) - repository.BULK:
                self._open(f"{folder}/{name}", deep=True)
        if self._objects in self._folders:
            self._complete.add(self._objects)
            repository.borrow_objects(self.translate(self._git.shared), self._git.shared)
            for written in filter(os.path.isdir, (it.place_of(self._objects) for it in self._view.layers)):
                shutil.copytree(written, self.translate(self._objects), dirs_exist_ok=True)


def _way(real: str) -> list[str]:
    """The folders around a path, outermost first, and then the path."""
    return [it for it in (*reversed(paths.parents(real)), real) if it]
