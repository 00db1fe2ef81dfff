"""The copied tree: a folder outside the project that holds only what a task declares.

It cannot stop a read by absolute path, and it sees only the programs that a task names.
"""

import os
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase

from toolchain.base import fs, paths
from toolchain.base.diagnostics import refusal
from toolchain.tasks import known_tools
from toolchain.tasks.copy.links import make_link
from toolchain.tasks.copy.redirection import Copy
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.known_tools import Role, known
from toolchain.tasks.state import placing
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import Stamp, States, stamp_at


class Tree(Copy):
    def __init__(self, folder: str, task: Task, checkout: Checkout, names: Iterable[str]) -> None:
        """Make room in `folder` for files of these names, some of which may start with `..`."""
        self._task = task
        root = checkout.root
        repository = checkout.repository
        # Anything else that is named by its absolute path is read where it is.
        self._names = [n for n in names if not paths.is_absolute(n) or paths.is_within(n, repository)]
        relative = (p.base for p in patterns.select(task.tools).included if not paths.is_absolute(p.base))
        folders = {task.cwd, *(os.path.dirname(name) for name in (*self._names, *relative))}
        self._folders = {root, *(paths.joined(root, folder) for folder in folders)}
        self._original = paths.entered(os.path.commonpath([repository, *self._folders]))
        """The real folder that appears at `top`."""
        super().__init__(checkout, folder, paths.joined(f"{folder}/tree", paths.last_name(self._original)))
        self._stamps: dict[str, Stamp | None] = {}
        if os.path.isdir(checkout.disk.path(task.cwd)):
            os.makedirs(self.path(task.cwd), exist_ok=True)
        os.makedirs(self.root, exist_ok=True)

    def translate(self, real: str) -> str:
        return paths.joined(self.top, paths.relative(real, self._original))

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

    def newest_change(self) -> int:
        """The time at which the last file was put into the copy."""
        return max((stamp.changed for stamp in self._stamps.values() if stamp), default=0)

    def edited(self) -> list[str]:
        """The files that were put into the copy, and have been written to or removed since."""
        return [name for name, stamp in self._stamps.items() if stamp_at(self.path(name)) != stamp]

    def link_tools(self) -> None:
        """Give the copy a link to each of the task's tools."""
        for real, copy in self._tools():
            if paths.last_name(real) in known_tools.PACKAGES and os.path.isdir(real):
                self._link_packages(real, copy)
            else:
                make_link(real, copy)

    def _tools(self) -> Iterator[tuple[str, str]]:
        """Yield each tool's real path and its place in the copy, whose folder is made first."""
        written = patterns.select(self._task.outputs)
        for real in self._tool_paths():
            name = paths.relative(real, self._checkout.root)
            copy = self.translate(real)
            # A task that makes a tool folder must not write through a link into the real one.
            is_output = written.matches(name) or written.included.lies_under(name)
            if not is_output and not os.path.lexists(copy) and os.path.exists(real):
                self._real_tools.append(real)
                os.makedirs(os.path.dirname(copy), exist_ok=True)
                yield real, copy

    def _tool_paths(self) -> Iterator[str]:
        """Yield the installed packages in and above each folder of the copy, and then the task's `tools`."""
        disk = self._checkout.disk
        around = {it for folder in self._folders for it in (folder, *paths.parents(folder))}
        for folder in sorted(it for it in around if paths.is_within(it, self._original)):
            for name in disk.names(folder):
                real = paths.joined(folder, name)
                if known_tools.holds_packages(real):
                    yield real
        for pattern in patterns.select(self._task.tools).included:
            if not paths.is_absolute(pattern.base):
                yield paths.joined(disk.root, pattern.base)

    def _link_packages(self, real: str, copy: str) -> None:
        """Link each package, but no warm state. A link back into the project must lead to the copy."""
        os.mkdir(copy)
        for entry in list(os.scandir(real)):
            if self._warm_state(real, [entry.name]):
                continue
            holds_links = any(fnmatchcase(entry.name, glob) for glob in known(Role.LINKS))
            if holds_links and fs.entry_is_folder(entry):
                self._link_packages(f"{real}/{entry.name}", f"{copy}/{entry.name}")
                continue
            target = paths.real(entry.path)
            installed = not known_tools.PACKAGES.isdisjoint(paths.relative(target, self._original).split("/"))
            leads_back = paths.is_within(target, self._checkout.repository) and not installed
            make_link(self.translate(target) if leads_back else target, f"{copy}/{entry.name}")

    @staticmethod
    def _warm_state(folder: str, names: list[str]) -> list[str]:
        """Those of the names in a folder that hold a tool's state, which a copy must not share."""
        return [it for it in names if known_tools.state_root(f"{paths.last_name(folder)}/{it}", Role.WARM)]
