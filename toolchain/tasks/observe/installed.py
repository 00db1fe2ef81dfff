"""Which paths belong to installed tools. A task may read those without declaring them."""

import sys
from collections.abc import Container
from typing import NamedTuple

from toolchain.base import locations, paths
from toolchain.tasks import known_tools
from toolchain.tasks.known_tools import GitFolders, Role, known
from toolchain.tasks.state.checkout import Checkout

SYSTEM = frozenset(known(Role.SYSTEM))
_SETTINGS_FILES = frozenset(known(Role.SETTINGS_FILE))
_PERSONAL = known(Role.PERSONAL)
_IMPERSONAL = frozenset(known(Role.IMPERSONAL))
_TOOL_FOLDERS = known_tools.PACKAGES | {known_tools.GIT}
# The data that an editable install of Planish reads from its own checkout.
_SHIPPED = ("models/languages", "schemas")


class Machine(NamedTuple):
    """Where things are, for one checkout. All paths are real."""

    root: str
    repository: str
    home: str
    git: GitFolders
    installed: frozenset[str] = frozenset()
    """The folders of the tools that the user's variables lead to, and Planish's own."""
    search_paths: tuple[str, ...] = ()
    """The folders from which Python imports by their absolute names."""
    cache_parts: tuple[str, ...] = ()
    program_folders: tuple[str, ...] = ()
    system: frozenset[str] = SYSTEM

    def is_personal(self, path: str) -> bool:
        """Whether it is among what tools keep for the user in the home folder."""
        inner = path.removeprefix(f"{self.home}/")
        is_kept = inner != path and f"{inner}/".startswith(_PERSONAL)
        return is_kept and not paths.is_in_any(inner, _IMPERSONAL)


def machine_of(checkout: Checkout) -> Machine:
    on_path = checkout.program_folders
    prefixes = [paths.parent(p) for p in on_path if paths.last_name(p) in known(Role.PROGRAMS)]
    homes = checkout.variables(known(Role.HOME)).values()
    candidates = map(
        paths.real, (*on_path, *prefixes, *homes, sys.prefix, sys.base_prefix, locations.PACKAGE)
    )
    installed = {p for p in candidates if not paths.is_within(checkout.root, p) and p != checkout.home}
    around_planish = paths.parent(locations.PACKAGE)
    if not paths.is_within(checkout.root, around_planish):
        installed.update(paths.real(locations.shipped(name)) for name in _SHIPPED)
    searched = checkout.variables(known(Role.SEARCH_PATH)).values()
    # An editable Planish is on its Python's path, by the absolute name that a `.pth` file gives.
    search_paths = (*(folder for value in searched for folder in _listed_folders(value)), around_planish)
    return Machine(
        checkout.root,
        checkout.repository,
        checkout.home,
        known_tools.git_folders(checkout.repository),
        frozenset(installed),
        search_paths,
        tuple(checkout.cache_parts),
        on_path,
        SYSTEM.union(map(paths.real, checkout.variables(known(Role.SYSTEM_VARIABLE)).values())),
    )


class MarkedOnDisk(Container[str]):
    """The folders that a file marks as installed packages, as the disk has them now."""

    def __contains__(self, folder: object) -> bool:
        return known_tools.is_marked(str(folder))


class Tools:
    def __init__(self, machine: Machine, marked: Container[str]) -> None:
        self._machine = machine
        self._marked = marked
        self._folders: dict[str, bool] = {}

    def is_tool(self, path: str) -> bool:
        machine = self._machine
        folder = paths.parent(path)
        return (
            self.is_tool_folder(folder)
            or paths.last_name(path) in _SETTINGS_FILES
            or path in machine.installed
            or (folder == machine.home != machine.repository and machine.is_personal(path))
        )

    def is_tool_folder(self, folder: str) -> bool:
        if folder not in self._folders:
            self._folders[folder] = self._decide(folder)
        return self._folders[folder]

    def is_installation(self, path: str) -> bool:
        """Whether it is or lies in a folder of installed packages, and is not just a tool's state there."""
        is_state = known_tools.state_root(path, Role.WARM, Role.RESIDUE)
        around = (path, *paths.parents(path))
        return not is_state and any(
            paths.last_name(it) in known_tools.PACKAGES or it in self._marked for it in around
        )

    def is_in_use(self, folder: str) -> bool:
        """Whether Planish itself runs from it, or the user's variables lead into a venv there."""
        inside = [path for path in self._machine.installed if paths.is_within(path, folder)]
        return bool(inside) and (folder in self._marked or paths.is_within(locations.PACKAGE, folder))

    def _decide(self, folder: str) -> bool:
        machine = self._machine
        parent = paths.parent(folder)
        if folder in (parent, machine.repository) or folder.removeprefix(f"{machine.home}/") in _IMPERSONAL:
            return False
        if folder in machine.system:
            return True
        # A project under /opt or in a dot-folder does not make tools of itself and its neighbours.
        if folder == paths.parent(machine.repository):
            return False
        return (
            paths.last_name(folder) in _TOOL_FOLDERS
            or folder in machine.installed
            or (parent == machine.home and machine.is_personal(folder))
            or self.is_tool_folder(parent)
            or folder in self._marked
        )


def _listed_folders(search_path: str) -> list[str]:
    return [paths.real(folder) for folder in paths.search_folders(search_path) if paths.is_absolute(folder)]
