"""Files from git's history, written into a folder where the ordinary readers can take them.

A ref is asked for by name, so here git is not optional: what it cannot show is a `CannotRun`.
Nothing is written outside the given folder, and no link is made in it.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import CannotRun, Diagnostic

MOST_LINKS = 4

# The modes that `git ls-tree` gives these entries.
_LINK = "120000"
_SUBMODULE = "160000"
_FETCH_MORE = "in CI, fetch the whole history: a shallow clone often lacks the merge base"


class Snapshot:
    """The repository at the merge base of HEAD and a ref, to be written into `top` piece by piece."""

    def __init__(self, folder: Path, ref: str, top: Path) -> None:
        self._folder = folder
        self._ref = ref
        self._top = top
        prefix = git.ask(folder, "rev-parse", "--show-prefix")
        if prefix is None:
            raise _unreadable(ref, "git is not installed, or this is no repository")
        self.commit = _merge_base(folder, ref)
        self.here = top / os.fsdecode(prefix.removesuffix(b"\n"))
        """Where `folder` is in the snapshot."""
        self.paths: dict[Path, str] = {}
        """The object behind each regular file."""
        self._links: dict[Path, Path | None] = {}
        """Where each link leads. None for a submodule, and for a link out of the repository."""
        self._list_files()

    def export(self, *places: Path) -> None:
        """Write these files, and those under these folders. A link becomes a copy of what it leads to."""
        wanted = {path: id for path, id in self._under(places, ()).items() if not path.exists()}
        for path, blob in zip(wanted, git.blobs(self._folder, list(wanted.values())), strict=True):
            if blob is None:
                raise _unreadable(self._ref, f"`{git.relative(path, self._top)}` is not in this clone")
            files.write(path, blob)

    def require_inside(self, *places: Path) -> None:
        """Raise `CannotRun` for a place in a submodule or outside the repository.

        History cannot show such a place, and it must not pass for one that did not exist.
        """
        elsewhere = [link for link, target in self._links.items() if target is None]
        for place in places:
            if not place.is_relative_to(self._top) or any(map(place.is_relative_to, elsewhere)):
                name = git.relative(place, self.here)
                reason = f"`{name}` is in a submodule or outside the repository"
                help = "compare two files or bundles, with `planish diff OLD NEW`"
                raise _unreadable(self._ref, reason, help)

    def in_working_tree(self, path: Path) -> Path:
        """Say where a path of the snapshot is in the working tree."""
        return self._folder / git.relative(path, self.here)

    def _list_files(self) -> None:
        """Fill `paths` and `_links` from the commit's tree."""
        listing = git.ask(self._folder, "ls-tree", "-r", "-z", "--full-tree", self.commit)
        if listing is None:
            raise _unreadable(self._ref, "its files cannot be listed")
        links: dict[Path, str] = {}
        for row in listing.split(b"\0")[:-1]:
            about, _, name = row.partition(b"\t")
            mode, _, id = about.decode().split()
            # A tree can hold an entry named `..`, which would be written outside `top`.
            if b".." in name.split(b"/"):
                continue
            path = self._top / os.fsdecode(name)
            if mode == _SUBMODULE:
                self._links[path] = None
            elif mode == _LINK:
                links[path] = id
            else:
                self.paths[path] = id
        for link, written in zip(links, git.blobs(self._folder, list(links.values())), strict=True):
            target = files.normal(link.parent / os.fsdecode(written or b""))
            self._links[link] = target if written and target.is_relative_to(self._top) else None

    def _under(self, places: Sequence[Path], followed: tuple[Path, ...]) -> dict[Path, str]:
        """Find the object behind each file at or under the places, following links not in `followed`."""
        prefixes = tuple(f"{place}{os.sep}" for place in places)
        found = {path: id for path, id in self.paths.items() if f"{path}{os.sep}".startswith(prefixes)}
        for link, target in self._links.items():
            if target is None or link in followed or len(followed) >= MOST_LINKS:
                continue
            # A link matters if a place lies beyond it, or if it lies under a place and makes no circle.
            beyond = [target / place.relative_to(link) for place in places if place.is_relative_to(link)]
            if f"{link}{os.sep}".startswith(prefixes) and not link.is_relative_to(target):
                beyond = [target]
            if beyond:
                for path, id in self._under(beyond, (*followed, link)).items():
                    found[link / path.relative_to(target)] = id
        return found


def _merge_base(folder: Path, ref: str) -> str:
    tip = git.ask(folder, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if not tip:
        raise _unreadable(ref, "git knows no such commit")
    base = git.ask(folder, "merge-base", tip.decode().strip(), "HEAD")
    if not base:
        raise _unreadable(ref, "it shares no history with HEAD here")
    return base.decode().strip()


def _unreadable(ref: str, reason: str, help: str = _FETCH_MORE) -> CannotRun:
    return CannotRun(Diagnostic("git/unreadable-ref", f"`{ref}` cannot be read: {reason}", help=help))
