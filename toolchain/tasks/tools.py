"""Which paths belong to installed tools. A task may read those without declaring them."""

import os
import sys

from toolchain.base.files import shipped
from toolchain.tasks import environment
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.environment import PACKAGE, SYSTEM
from toolchain.tasks.facts import ancestors, git_folders
from toolchain.tasks.patterns import is_within

GIT_FILES = frozenset({".gitignore", ".gitattributes", ".ignore"})


class Tools:
    """The places that hold installed tools on this machine."""

    def __init__(self, checkout: Checkout) -> None:
        self._repository = checkout.repository
        self.home = os.path.realpath(checkout.environ.get("HOME") or "/nonexistent")
        on_path = _real_folders(checkout.environ.get("PATH", ""))
        prefixes = [os.path.dirname(p) for p in on_path if os.path.basename(p) in ("bin", "sbin", "shims")]
        homes = environment.chosen(environment.KEYED, checkout.environ)
        prefixes += [value for name, value in homes.items() if name.endswith(("_HOME", "_ROOT", "_PREFIX"))]
        candidates = map(os.path.realpath, (*on_path, *prefixes, sys.prefix, sys.base_prefix, PACKAGE))
        self.installed = {p for p in candidates if not is_within(checkout.root, p) and p != self.home}
        # An editable install of Planish reads its data from its own checkout.
        if not is_within(checkout.root, os.path.dirname(PACKAGE)):
            self.installed.update(os.fspath(shipped(name).resolve()) for name in environment.SHIPPED)
        # An editable Planish is on its Python's path, by the absolute name that a `.pth` file gives.
        python_path = [checkout.environ.get("PYTHONPATH", ""), os.path.dirname(environment.PACKAGE)]
        self.python_path = _real_folders(os.pathsep.join(python_path))
        self.git = git_folders(checkout.repository)
        self.volatile = tuple(f"{self.home}/{folder}/" for folder in environment.VOLATILE)
        self.around_volatile = {folder for path in self.volatile for folder in ancestors(path)}
        self._folders: dict[str, bool] = {}

    def hold(self, path: str) -> bool:
        folder, _, name = path.rpartition("/")
        is_home_setting = folder == self.home and name.startswith(".") and self.home != self._repository
        by_name = name in GIT_FILES or name == ".git" or path in self.installed
        return by_name or is_home_setting or self._is_tool_folder(folder)

    def _is_tool_folder(self, folder: str) -> bool:
        if (known := self._folders.get(folder)) is None:
            parent, _, name = folder.rpartition("/")
            # A project under /opt or in a dot-folder does not make tools of itself and its neighbours.
            around_project = folder == os.path.dirname(self._repository) and folder not in SYSTEM
            if folder in ("", self._repository) or around_project:
                known = False
            else:
                known = (
                    name in ("node_modules", ".git")
                    or folder in SYSTEM
                    or folder in self.installed
                    or (parent == self.home and name.startswith("."))
                    or self._is_tool_folder(parent)
                    or os.path.exists(f"{folder}/pyvenv.cfg")
                )
            self._folders[folder] = known
        return known


def _real_folders(search_path: str) -> list[str]:
    return [os.path.realpath(folder) for folder in search_path.split(os.pathsep) if os.path.isabs(folder)]
