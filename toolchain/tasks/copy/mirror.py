"""A copy that starts empty, and that the observer fills from a `View` as the task comes to each path.

So the task finds all that it would find in the working tree, and no write reaches a real file.
A read by an absolute path does reach one, and `stale_reads` says where that made a difference.
"""

import os
import stat
import sys
from collections.abc import Iterable

from toolchain.base import atomic, paths
from toolchain.tasks import known_tools
from toolchain.tasks.copy.layers import Changes, View, real_of, real_path, under
from toolchain.tasks.copy.redirection import Copy, starts_in
from toolchain.tasks.observe.trace import EMPTY, Access, Mirror, Trace, Use
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import stamp_at


def list_sources(file: str, root: str, names: Iterable[str]) -> str:
    """Write a list of files for the observer to read, and return its path.

    A project may have far too many files to tell the observer of them again for each task.
    """
    atomic.write(file, [os.fsencode("\0".join(real_path(root, name) for name in names))])
    return file


class MirroredTree(Copy):
    def __init__(
        self, folder: str, checkout: Checkout, view: View, corpora: Iterable[str], lists: Iterable[str] = ()
    ) -> None:
        """Make an empty mirror in `folder`, which protects the repository and the `corpora` from writes.

        `lists` name the project's own files, and come from `list_sources`. See `Mirror.sources`.
        """
        super().__init__(checkout, folder, f"{folder}/all")
        os.makedirs(self.top)
        self._view = view
        self._trace = EMPTY
        git = known_tools.git_folders(checkout.repository)
        around = (paths.real(checkout.disk.path(name)) for name in corpora)
        self.protected = (checkout.repository, git.own, git.shared, *around)
        self._origins = tuple(layer.origin for layer in view.layers if layer.origin)
        self._unlocks = not os.stat(checkout.root).st_mode & stat.S_IWUSR
        self.mirror = Mirror(
            self.top,
            layers=tuple(layer.folder for layer in view.layers),
            hidden=view.hidden_paths(),
            protected=self.protected,
            origins=self._origins,
            unlocks=self._unlocks,
            sources=tuple(lists),
        )

    def translate(self, real: str) -> str:
        return under(self.top, real)

    def missed(self) -> set[str]:
        """The real paths to bring before another attempt, because the task looked there in vain."""
        return set()

    def refused_writes(self) -> list[str]:
        """The real paths that the task was kept from changing, and that it cannot do without."""
        return [path for path in self._trace.refused_writes if not known_tools.is_bytecode(path)]

    def lapses(self) -> list[str]:
        """The reasons why the copy could not stand in for the real tree, besides refused writes."""
        return list(self._trace.lapses)

    def as_real(self, trace: Trace) -> tuple[Trace, paths.Locate]:
        """Keep the task's trace, and translate it to real paths.

        Returns the trace as if it was made in the working tree, and a function that finds each of its
        paths where the task used it.
        """
        self._trace = trace
        places = {}
        accesses: dict[str, Access] = {}
        # Where a task used both the copy and the original, the copy counts, and comes last.
        for access in sorted(trace.accesses, key=lambda access: self._is_in_copy(access.path)):
            real = self._real(access.path)
            places[real] = access.path
            uses = access.uses | (accesses[real].uses if real in accesses else 0)
            accesses[real] = Access(real, access.before, uses)
        listings = {self._real(folder): names for folder, names in trace.listings.items()}
        sizes = tuple((self._real(path), size) for path, size in trace.sizes)
        translated = trace._replace(accesses=list(accesses.values()), listings=listings, sizes=sizes)
        return translated, lambda real: places.get(real, real)

    def changes(self) -> Changes:
        """What the task wrote and removed in the copy."""
        written = set()
        removed = set()
        for access in self._trace.accesses:
            if access.did(Use.WROTE | Use.APPENDED | Use.CHANGED) and self._is_in_copy(access.path):
                # A link may have taken the place of the folder that the path was in.
                folder = paths.parent(access.path)
                after = stamp_at(access.path) if paths.real(folder) == folder else None
                if after and after != access.before:
                    written.add(self._name(access.path))
                elif access.before and not after:
                    removed.add(self._name(access.path))
        return Changes(frozenset(written), frozenset(removed))

    def stale_reads(self) -> list[str]:
        """The real paths that the task used, although its copy has something else there."""
        trace = self._trace
        was_read = {it.path: it.did(Use.READ) for it in trace.accesses if self._is_original(it.path)}
        for folder in filter(self._is_original, trace.listings):
            places = [self.translate(folder), *self._view.places(self._name(folder))]
            names = {name for place in places for name in self._checkout.disk.names(place)}
            was_read = {f"{folder}/{name}": False for name in names} | was_read
        changes = self.changes() if was_read else Changes()
        own = changes.written | changes.removed
        return sorted(path for path, read in was_read.items() if self._differs(path, own, read=read))

    def _differs(self, real: str, own: frozenset[str], *, read: bool) -> bool:
        """Whether the copy differs from a real path: in bytes if the task `read` it, and else in kind.

        `own` are the names that the task itself changed.
        """
        name = self._name(real)
        shown = self.path(name) if name in own else self._view.source(name)
        if shown == real or not known_tools.CACHES.isdisjoint(name.split("/")):
            return False
        if shown is None:
            return os.path.lexists(real)
        original, copied = map(Disk("/").state, (real, shown))
        return original != copied if read else original.kind != copied.kind

    def _is_original(self, path: str) -> bool:
        """Whether a path is in one of the real folders that the copy stands in for."""
        return not self._is_in_copy(path) and any(paths.is_within(path, it) for it in self.protected)

    def _stays_real(self, path: str) -> bool:
        """Whether a path is in the venv that Planish runs from. A mirror can copy any other venv."""
        return sys.prefix != sys.base_prefix and starts_in(path, sys.prefix)

    def _is_in_copy(self, path: str) -> bool:
        return paths.is_within(path, self.top)

    def _real(self, path: str) -> str:
        return real_of(self.top, path) if self._is_in_copy(path) else path

    def _name(self, path: str) -> str:
        return paths.relative(self._real(path), self._checkout.root)
