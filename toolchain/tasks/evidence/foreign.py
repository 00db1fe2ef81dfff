"""Show this checkout as the system that made a receipt would see it.

Windows and macOS find a name in any case, and Linux only as it is spelled. Windows has no executable bit.
"""

import sys
from enum import StrEnum
from functools import cache
from pathlib import Path

from toolchain.base import fs, git, paths
from toolchain.tasks.state.disk import Disk, Mask
from toolchain.tasks.state.states import Stamp, State

# A path at which nothing can ever be, since it lies under a file.
_NOWHERE = f"{paths.entered(sys.executable)}/nothing"


class System(StrEnum):
    LINUX = "linux"
    MACOS = "macos"
    WINDOWS = "windows"


HERE = {"win32": System.WINDOWS, "darwin": System.MACOS}.get(sys.platform, System.LINUX)


class ForeignDisk(Disk):
    def __init__(self, root: str, system: System, executables: set[str]) -> None:
        """Show `root` as `system` would.

        If either system is Windows, the disk cannot say which files are executable. The receipt's
        `executables` are then taken to be so, except that on Windows git's index has the last word.
        """
        super().__init__(root)
        self._system = system
        self._names_in = cache(lambda folder: frozenset(fs.names_in(folder)))
        self._bits = dict.fromkeys(executables, True)
        if HERE is System.WINDOWS:
            self._bits |= git.executable_bits(Path(root))

    def path(self, name: str) -> str:
        if paths.is_absolute(name):
            return name
        found = self.root
        for part in filter(None, name.split("/")):
            spelling = part if part in (".", "..") else self._spelling(found, part)
            if spelling is None:
                return _NOWHERE
            found = paths.child(found, spelling)
        return found

    def _spelling(self, folder: str, name: str) -> str | None:
        """The name in the folder that the other system would find."""
        names = self._names_in(folder)
        if name in names:
            return name
        if self._system is System.LINUX:
            return None
        return min((it for it in names if it.casefold() == name.casefold()), default=None)

    def _read_state(self, name: str, stamp: Stamp, mask: Mask | None = None) -> State:
        state = super()._read_state(name, stamp, mask)
        if state.is_file and System.WINDOWS in (HERE, self._system):
            return state._replace(executable=self._bits.get(name, False))
        return state
