"""Files from git's history, written into a folder where the ordinary readers can take them.

A ref is asked for by name, so here git is not optional: what it cannot show is a `CannotRun`.
Nothing is written outside the given folder, and no link is made in it.
"""

import os
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, fs, git, paths
from toolchain.base.diagnostics import CannotRun, Diagnostic, Fix

MOST_LINKS = 6

# The modes that `git ls-tree` gives these entries.
_LINK = "120000"
_SUBMODULE = "160000"
_FETCH_MORE = "in CI, fetch the whole history: a shallow clone often lacks the merge base"
_COMPARE_FILES = "compare two files or bundles, with `planish diff OLD NEW`"


class Blob(NamedTuple):
    repository: Path
    """A folder of the repository or submodule that holds it."""
    id: str


class PathIndex:
    """Some paths, sorted so that those in one folder are found without a look at the rest."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._paths = sorted(paths, key=_as_folder)

    def under(self, place: Path) -> Iterator[Path]:
        """List the paths that are `place`, or lie under it."""
        prefix = _as_folder(place)
        for index in range(bisect_left(self._paths, prefix, key=_as_folder), len(self._paths)):
            if not _as_folder(self._paths[index]).startswith(prefix):
                return
            yield self._paths[index]


class Snapshot:
    """The repository at the merge base of HEAD and a ref, to be written into `top` piece by piece."""

    def __init__(self, folder: Path, ref: str, top: Path) -> None:
        self._folder = folder
        self._ref = ref
        self._top = top
        prefix = git.ask(folder, "rev-parse", "--show-prefix")
        if prefix is None:
            raise _unreadable(ref, "git is not installed, or this is no repository", _COMPARE_FILES)
        self.commit = _merge_base(folder, ref)
        self.here = top / os.fsdecode(prefix.removesuffix(b"\n"))
        """Where `folder` is in the snapshot."""
        self.paths: dict[Path, Blob] = {}
        """The object behind each regular file."""
        self._links: dict[Path, Path | None] = {}
        """Where each link leads. None for a link out of the repository."""
        self._submodules: dict[Path, str] = {}
        """The commit of each submodule whose files are not listed yet."""
        self._list_files(folder, self.commit, top)
        self._index = PathIndex(self.paths)
        self._link_index = PathIndex(self._links)

    def export(self, *places: Path, lfs: bool = True) -> None:
        """Write these files, and those under these folders. A link becomes a copy of what it leads to.

        With `lfs` off, a file in Git LFS is written as its pointer, which needs no download.
        """
        wanted = self._under(places, ())
        for repository in {blob.repository for blob in wanted.values()}:
            ids = {path: blob.id for path, blob in wanted.items() if blob.repository == repository}
            for path, content in zip(ids, git.blobs(repository, list(ids.values())), strict=True):
                if content is None:
                    raise _unreadable(self._ref, f"`{git.relative(path, self._top)}` is not in this clone")
                if lfs:
                    _write(path, git.through_lfs(repository, git.relative(path, self._top), content))
                elif not path.exists():
                    _write(path, content)

    def holds(self, place: Path) -> bool:
        """Say whether a place is in the repository, as opposed to beside it."""
        return place.is_relative_to(self._top)

    def require_inside(self, *places: Path) -> None:
        """Raise `CannotRun` for a place that is, even in part, outside the repository.

        History cannot show such a place, and it must not pass for one that did not exist.
        """
        seen = set(places)
        pending = list(dict.fromkeys(places))
        for place in pending:
            links = {link: self._links[link] for link in self._links_near(place) if _overlap(link, place)}
            if not self.holds(place) or None in links.values():
                reason = f"`{git.relative(place, self.here)}` leads outside the repository"
                raise _unreadable(self._ref, reason, _COMPARE_FILES)
            targets = {target for target in links.values() if target} - seen
            pending += targets
            seen |= targets

    def in_working_tree(self, path: Path) -> Path:
        """Say where a path of the snapshot is in the working tree."""
        return files.normal(self._folder / git.relative(path, self.here))

    def _links_near(self, place: Path) -> list[Path]:
        """List the links that a place lies beyond, and those at or under it."""
        return [*filter(self._links.__contains__, place.parents), *self._link_index.under(place)]

    def _list_files(self, repository: Path, commit: str, top: Path) -> None:
        """Add the tree of a commit, which belongs at `top`."""
        listing = git.ask(repository, "ls-tree", "-r", "-z", "--full-tree", commit)
        if listing is None:
            raise _unreadable(self._ref, "its files cannot be listed")
        links: dict[Path, str] = {}
        for row in listing.split(b"\0")[:-1]:
            about, _, name = row.partition(b"\t")
            mode, _, id = about.decode().split()
            path = top / os.fsdecode(name)
            # A tree can hold an entry named `..`, or on Windows `..\x` or `C:x`, which would leave `top`.
            if ".." in path.parts or not path.is_relative_to(top):
                continue
            if mode == _SUBMODULE:
                self._submodules[path] = id
            elif mode == _LINK:
                links[path] = id
            else:
                self.paths[path] = Blob(repository, id)
        for link, written in zip(links, git.blobs(repository, list(links.values())), strict=True):
            target = files.normal(link.parent / os.fsdecode(written or b""))
            self._links[link] = target if written and self.holds(target) else None

    def _list_submodules(self, places: Sequence[Path]) -> None:
        """Add the files of each submodule that holds one of the places, or lies under one."""
        while needed := [path for path in self._submodules if any(_overlap(path, it) for it in places)]:
            for path in needed:
                commit = self._submodules.pop(path)
                checkout = self.in_working_tree(path)
                if not ((checkout / ".git").exists() and git.commit_of(checkout, commit)):
                    reason = f"the submodule `{files.shown(checkout)}` is not here with commit {commit[:12]}"
                    raise _unreadable(self._ref, reason, "check the submodule out, with its history")
                self._list_files(checkout, commit, path)
            self._index = PathIndex(self.paths)
            self._link_index = PathIndex(self._links)

    def _under(self, places: Sequence[Path], followed: tuple[Path, ...]) -> dict[Path, Blob]:
        """Find the object behind each file at or under the places, following links not in `followed`."""
        if len(followed) > MOST_LINKS:
            reason = f"`{git.relative(followed[0], self.here)}` leads through more than {MOST_LINKS} links"
            raise _unreadable(self._ref, reason, _COMPARE_FILES)
        self._list_submodules(places)
        found = {path: self.paths[path] for place in places for path in self._index.under(place)}
        places_by_link = defaultdict(list)
        for place in places:
            for link in self._links_near(place):
                places_by_link[link].append(place)
        for link in sorted(places_by_link, key=Path.as_posix):
            target = self._links[link]
            if target is None or link in followed:
                continue
            # A link matters if a place lies beyond it, or if it lies under a place and makes no circle.
            near = places_by_link[link]
            beyond = [target / place.relative_to(link) for place in near if place.is_relative_to(link)]
            if _as_folder(link).startswith(tuple(map(_as_folder, near))) and not link.is_relative_to(target):
                beyond = [target]
            if beyond:
                for path, id in self._under(beyond, (*followed, link)).items():
                    found[link / path.relative_to(target)] = id
        return found


def _write(path: Path, content: bytes) -> None:
    """Write a file plainly. The folder is ours alone, so the care of `files.write` would only cost time."""
    files.make_folder(path.parent)
    Path(fs.long(path)).write_bytes(content)


def _as_folder(path: Path) -> str:
    return paths.folded(f"{path}{os.sep}")


def _overlap(one: Path, other: Path) -> bool:
    return one.is_relative_to(other) or other.is_relative_to(one)


def _merge_base(folder: Path, ref: str) -> str:
    tip = git.commit_of(folder, ref)
    if base := tip and git.ask(folder, "merge-base", tip, "HEAD"):
        return base.decode().strip()
    reason = "it shares no history with HEAD here" if tip else "git knows no such commit"
    if git.ask(folder, "rev-parse", "--is-shallow-repository") != b"true\n":
        raise _unreadable(ref, reason, "check its spelling, or fetch it")
    raise _unreadable(ref, reason, _FETCH_MORE, Fix(("git", "fetch", "--unshallow"), destroys=False))


def _unreadable(ref: str, reason: str, help: str = _FETCH_MORE, *fixes: Fix) -> CannotRun:
    message = f"`{ref}` cannot be read: {reason}"
    return CannotRun(Diagnostic("git/unreadable-ref", message, help=help, fixes=fixes))
