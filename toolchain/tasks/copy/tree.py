"""The copied tree: a folder outside the project that holds only what a task declares.

It cannot stop a read by absolute path, and it sees only the programs that a task names.
"""

import os
import sys
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from toolchain.base import locations, paths
from toolchain.base.diagnostics import refusal
from toolchain.tasks import known_tools
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.state import placing
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import Stamp, States, stamp_at

_PYTHON_HOOK = f"{locations.PACKAGE}/tasks/copy/python_hook"


class Tree:
    def __init__(self, folder: str, task: Task, checkout: Checkout, names: Iterable[str]) -> None:
        """Make room in `folder` for files of these names, some of which may start with `..`."""
        self.folder = folder
        self._checkout = checkout
        self._task = task
        root = checkout.root
        repository = checkout.repository
        # Anything else that is named by its absolute path is read where it is.
        self._names = [n for n in names if not paths.is_absolute(n) or paths.is_within(n, repository)]
        relative = (p.base for p in patterns.select(task.tools).included if not paths.is_absolute(p.base))
        folders = {task.cwd, *(os.path.dirname(name) for name in (*self._names, *relative))}
        self._folders = {root, *(paths.joined(root, folder) for folder in folders)}
        self._original = paths.entered(os.path.commonpath([repository, *self._folders]))
        self._top = paths.joined(folder, paths.last_name(self._original))
        self.root = self.translate(root)
        self._real_tools: list[str] = []
        self._stamps: dict[str, Stamp | None] = {}
        if os.path.isdir(checkout.disk.path(task.cwd)):
            os.makedirs(self.path(task.cwd), exist_ok=True)
        os.makedirs(self.root, exist_ok=True)

    def path(self, name: str) -> str:
        return self.translate(name) if paths.is_absolute(name) else paths.joined(self.root, name)

    def translate(self, real: str) -> str:
        return paths.joined(self._top, paths.relative(real, self._original))

    def fill(self, states: States, source: placing.Source) -> None:
        """Copy the files in. Raises `Refused` if a file no longer has its state."""
        for name in self._names:
            try:
                if states[name].is_file or states[name].is_link:
                    placing.place(self.path(name), states[name], source(name, states[name]))
                    self._stamps[name] = stamp_at(self.path(name))
            except placing.WrongBytes:
                message = f"`{name}`, an input of `{self._task.name}`, changed while it was being copied"
                raise refusal("task/input-changed", message) from None
        disk = self._checkout.disk
        for pattern in patterns.select(self._task.outputs).included:
            for folder in (pattern.base, *paths.parents(pattern.base)):
                if os.path.isdir(disk.path(folder)):
                    os.makedirs(self.path(folder), exist_ok=True)
        for pattern in patterns.select(self._task.scratch).included:
            os.makedirs(self.path(pattern.base), exist_ok=True)
        self._link_tools()

    def newest_change(self) -> int:
        return max((stamp.changed for stamp in self._stamps.values() if stamp), default=0)

    def edited(self) -> list[str]:
        """The files that were put into the copy, and have been written to or removed since."""
        return [name for name, stamp in self._stamps.items() if stamp_at(self.path(name)) != stamp]

    def command(self, argv: list[str]) -> list[str]:
        """Make the arguments that name the project by its absolute path name the copy instead."""
        copy = self.translate(self._checkout.repository)
        tools = (*self._real_tools, paths.entered(sys.executable))

        def in_copy(word: str) -> str:
            is_tool = any(paths.is_within(word, tool) for tool in tools)
            return word if is_tool else self._checkout.moved(word, copy)

        return [in_copy(word) for word in argv]

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """Add the variables that make Python import the project from the copy, even an editable one."""
        repository = self._checkout.repository
        return {
            **env,
            "PYTHONPATH": os.pathsep.join(filter(None, [_PYTHON_HOOK, env.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PLANISH_COPY": "\n".join([repository, self.translate(repository), *self._real_tools]),
        }

    def _link_tools(self) -> None:
        """Link the installed packages beside each folder of the copy, up to the top of a monorepo."""
        disk = self._checkout.disk
        folders = {self._original}
        for folder in self._folders:
            while folder not in folders:
                folders.add(folder)
                folder = os.path.dirname(folder)
        for folder in sorted(folders):
            for name in disk.names(folder):
                real = paths.joined(folder, name)
                if known_tools.holds_packages(real):
                    self._link(real)
        for pattern in patterns.select(self._task.tools).included:
            if not paths.is_absolute(pattern.base):
                self._link(paths.joined(disk.root, pattern.base))

    def _link(self, real: str) -> None:
        name = paths.relative(real, self._checkout.root)
        # A task that makes a tool folder must not write through a link into the real one.
        written = patterns.select(self._task.outputs)
        is_output = written.matches(name) or any(paths.is_within(p.base, name) for p in written.included)
        if is_output or os.path.lexists(copy := self.translate(real)) or not os.path.exists(real):
            return
        self._real_tools.append(real)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if paths.last_name(real) in known_tools.PACKAGES and os.path.isdir(real):
            self._mirror(real, copy)
        else:
            os.symlink(real, copy, target_is_directory=os.path.isdir(real))

    def _mirror(self, real: str, copy: str) -> None:
        """Link each package, but no warm state. A link back into the project must lead to the copy."""
        os.mkdir(copy)
        for entry in list(os.scandir(real)):
            if entry.name in known(Role.WARM):
                continue
            holds_links = any(fnmatchcase(entry.name, glob) for glob in known(Role.LINKS))
            if holds_links and entry.is_dir(follow_symlinks=False):
                self._mirror(entry.path, f"{copy}/{entry.name}")
                continue
            target = paths.real(entry.path)
            installed = not known_tools.PACKAGES.isdisjoint(paths.relative(target, self._original).split("/"))
            leads_back = paths.is_within(target, self._checkout.repository) and not installed
            os.symlink(
                self.translate(target) if leads_back else target, f"{copy}/{entry.name}", entry.is_dir()
            )
