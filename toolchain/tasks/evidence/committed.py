"""Say which of the files that tasks read are those of a commit.

Bytes are compared with the commit's own objects. Git's index has no say, so neither has a
staged change, `assume-unchanged` or `skip-worktree`.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, fs, git, paths
from toolchain.tasks.evidence.sources import with_parents
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import State

File = tuple[str, State]
"""A name, and what a task found there."""

_LINK = "120000"
_SUBMODULE = "160000"
_MOST_LINKS = 40


class _Entry(NamedTuple):
    repository: Path
    """The top of the repository or submodule that has the object."""
    path: str
    """The file's path from that top."""
    mode: str
    object: str


class Commit:
    """One commit, with those of its submodules. Names start from the checkout's root."""

    def __init__(self, checkout: Checkout, commit: str) -> None:
        self._root = checkout.root
        self._disk = checkout.disk
        self._entries = dict(self._listed(Path(checkout.repository), commit))
        self.names = with_parents(self._entries)
        """The commit's files, and their folders."""
        self.missing = [
            name
            for name, entry in self._entries.items()
            if entry.mode == _SUBMODULE or not os.path.lexists(self._disk.path(name))
        ]
        """The files and submodules that are not checked out."""

    def held(self, found: Iterable[File]) -> set[File]:
        """Pick the files and links that are as the commit has them. Only committed links may lead to one."""
        held = set()
        by_repository: dict[Path, dict[File, _Entry]] = {}
        for name, state in found:
            if state.is_link and name in self._intact_links:
                held.add((name, state))
            elif state.is_file and (entry := self._followed(name)):
                by_repository.setdefault(entry.repository, {})[name, state] = entry
        for repository, entries in by_repository.items():
            held.update(self._held_in(repository, entries))
        return held

    def _held_in(self, repository: Path, entries: dict[File, _Entry]) -> Iterator[File]:
        """Yield the files whose content is that of their entries in one repository or submodule."""
        now = self._disk.files(name for name, _ in entries)
        on_disk = {(name, state): it for (name, state), it in entries.items() if now.get(name) == state}
        # Most files are the commit's byte for byte, and their objects need not be read.
        verbatim = _hashing_alike(repository, on_disk, "--no-filters")
        yield from verbatim
        others = {file: entry for file, entry in entries.items() if file not in verbatim}
        blobs = git.blobs(repository, [entry.object for entry in others.values()])
        converted = {}
        for (file, entry), blob in zip(others.items(), blobs, strict=True):
            _, state = file
            if blob is not None and state.content in (files.digest(blob), git.lfs_digest(blob)):
                yield file
            elif blob is not None and file in on_disk and _is_checked_out_from(entry, blob):
                converted[file] = entry
        # Other line ends are an edit, unless git is set to convert those of that file.
        yield from _hashing_alike(repository, converted)

    def _listed(self, repository: Path, commit: str) -> Iterator[tuple[str, _Entry]]:
        """Yield each entry of a commit by its name, with those of the submodules that are checked out."""
        rows = git.ask(repository, "--no-replace-objects", "ls-tree", "-rz", "--full-tree", commit) or b""
        for row in filter(None, os.fsdecode(rows).split("\0")):
            about, _, path = row.partition("\t")
            mode, _, object = about.split()
            place = repository / path
            if mode == _SUBMODULE and (place / ".git").exists() and git.commit_of(place, object):
                yield from self._listed(place, object)
            else:
                yield paths.relative(place.as_posix(), self._root), _Entry(repository, path, mode, object)

    def _followed(self, name: str) -> _Entry | None:
        """The entry that a name leads to, by way of committed links alone."""
        for _ in range(_MOST_LINKS):
            way = (*reversed(paths.parents(name)), name)
            link = next((it for it in way if it and fs.is_link(self._disk.path(it))), None)
            if link is None:
                return self._entries.get(name)
            if link not in self._intact_links:
                return None
            place = self._disk.path(link)
            target = paths.joined(paths.parent(place), fs.readlink(place))
            name = paths.relative(target + name.removeprefix(link), self._root)
        return None

    @cached_property
    def _intact_links(self) -> set[str]:
        """The names of the commit's links that have the same target on disk."""
        by_repository: dict[Path, list[str]] = {}
        for name, entry in self._entries.items():
            if entry.mode == _LINK and fs.is_link(self._disk.path(name)):
                by_repository.setdefault(entry.repository, []).append(name)
        intact = set()
        for repository, names in by_repository.items():
            targets = git.blobs(repository, [self._entries[name].object for name in names])
            for name, target in zip(names, targets, strict=True):
                if target == os.fsencode(fs.readlink(self._disk.path(name))):
                    intact.add(name)
        return intact


def _hashing_alike(repository: Path, entries: dict[File, _Entry], *options: str) -> set[File]:
    """The files on disk that git would store as the objects of their entries."""
    if not entries:
        return set()
    lines = b"".join(_quoted_line(entry.path) for entry in entries.values())
    objects = git.ask(repository, "hash-object", *options, "--stdin-paths", stdin=lines) or b""
    pairs = zip(entries.items(), objects.decode().split(), strict=False)
    return {file for (file, entry), object in pairs if object == entry.object}


def _is_checked_out_from(entry: _Entry, blob: bytes) -> bool:
    """Whether the file on disk is the blob but for line ends, or what a checkout makes of the blob.

    That git would store it as the blob is not enough, because a filter may drop any part of a file.
    """
    content = (entry.repository / entry.path).read_bytes()
    if content.replace(b"\r\n", b"\n") == blob:
        return True
    with suppress(git.GitRefused):
        checked_out = git.ask(entry.repository, "cat-file", "--filters", f"--path={entry.path}", entry.object)
        return content == checked_out
    return False


def _quoted_line(path: str) -> bytes:
    """Quote a path as `git hash-object --stdin-paths` reads it."""
    escaped = re.sub(rb'["\\\r\n]', lambda match: b"\\%03o" % ord(match[0]), os.fsencode(path))
    return b'"%s"\n' % escaped
