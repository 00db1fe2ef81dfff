"""Find the files that one pattern matches, with their stamps."""

import os
import stat
from collections.abc import Callable

from toolchain.base import fs, paths
from toolchain.tasks.graph.patterns import Pattern, tail_regex
from toolchain.tasks.known_tools import CACHES, GIT, MARKERS, PACKAGES
from toolchain.tasks.state.states import Stamp, stamp_of


class Walk:
    """For inputs it follows links and leaves out installed packages. For outputs it does neither.

    It names each file as the disk does, whatever the case of the pattern.
    """

    def __init__(
        self, locate: Callable[[str], str], pattern: Pattern, excluded: tuple[Pattern, ...], *, inputs: bool
    ) -> None:
        self._locate = locate
        pattern = self._pattern = pattern._replace(base=fs.spelled_as_on_disk(pattern.base, locate))
        self._excluded_paths = {paths.folded(pattern.base) for pattern in excluded if not pattern.tail}
        self._excluded = [pattern for pattern in excluded if pattern.tail]
        self._inputs = inputs
        self._top = pattern.base.rstrip("/") + "/" if pattern.base else ""
        self.files: dict[str, Stamp] = {}
        self.folders: dict[str, Stamp] = {}
        """Those that it listed, each as it was just before."""
        self.links: list[str] = []
        """Where the links on the way really lead."""

    def run(self) -> "Walk":
        base, tail = self._pattern
        status = self._base_status(self._locate(base))
        if status is None or paths.is_in_any(paths.folded(base), self._excluded_paths):
            return self
        if stat.S_ISDIR(status.st_mode):
            pending: list[tuple[str, tuple[str, ...]]] = [(self._top, ())]
            for folder, followed in pending:
                pending += self._visit(folder, followed)
        elif not tail and not self._is_excluded(base):
            self.files[base] = stamp_of(status)
        return self

    def _base_status(self, path: str) -> os.stat_result | None:
        try:
            status = fs.lstat(path)
            if not stat.S_ISLNK(status.st_mode):
                return status
            self.links.append(paths.real(path))
            return fs.stat(path) if self._inputs or os.path.isdir(fs.long(path)) else status
        except OSError:
            return None

    def _visit(self, folder: str, followed: tuple[str, ...]) -> list[tuple[str, tuple[str, ...]]]:
        """Note a folder's files, and return its folders, each with the links that were followed to it."""
        try:
            self.folders[folder] = stamp_of(fs.stat(self._locate(folder)))
            with os.scandir(fs.long(self._locate(folder))) as scan:
                entries = list(scan)
        except (FileNotFoundError, NotADirectoryError):
            # A task that runs beside us has just removed it.
            return []
        if self._inputs and folder != self._top and any(entry.name in MARKERS for entry in entries):
            return []
        wanted = tail_regex(self._pattern.tail).match if self._pattern.tail else None
        inner = []
        for entry in entries:
            name = folder + entry.name
            if paths.folded(name) in self._excluded_paths or (self._excluded and self._is_excluded(name)):
                continue
            linked = self._inputs and fs.entry_is_link(entry)
            if linked:
                self.links.append(paths.real(entry.path))
                linked = os.path.exists(entry.path)
            if os.path.isdir(entry.path) if linked else fs.entry_is_folder(entry):
                if not self._may_hold_matches(name):
                    continue
                if not linked:
                    inner.append((f"{name}/", followed))
                elif target := self._new_target(entry.path, followed):
                    inner.append((f"{name}/", (*followed, target)))
            elif (not wanted or wanted(name[len(self._top) :])) and paths.folded(entry.name) != GIT:
                try:
                    self.files[name] = stamp_of(fs.entry_status(entry, follow_symlinks=linked))
                except FileNotFoundError:
                    continue
        return inner

    def _is_excluded(self, name: str) -> bool:
        return any(pattern.matches(name) for pattern in self._excluded)

    def _may_hold_matches(self, folder: str) -> bool:
        name = paths.folded(paths.last_name(folder))
        if name in CACHES or (self._inputs and name in PACKAGES):
            return False
        tail = self._pattern.tail
        if not tail or "**" in tail:
            return True
        below_base = folder[len(self._top) :]
        return below_base.count("/") < tail.count("/") or bool(tail_regex(tail).match(below_base))

    def _new_target(self, link: str, followed: tuple[str, ...]) -> str | None:
        """Where a link to a folder leads, unless we are in that folder already and would go round."""
        target = paths.real(link)
        if target in followed or paths.is_within(paths.real(os.path.dirname(link)), target):
            return None
        return target
