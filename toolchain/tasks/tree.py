"""The copied tree: a folder outside the project that holds only what a task declares.

It cannot stop a read by absolute path, and it sees only the programs that a task names.
"""

import os
import re
import shutil
import sys
from collections.abc import Iterable, Mapping

from toolchain.base.diagnostics import refusal
from toolchain.tasks import outputs, patterns
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.disk import LINK, Disk, Stamp, is_file, stamp_at
from toolchain.tasks.task import COMMAND, SESSION, Plan, Task

# In `node_modules`: warm state, which a copy must not share with the working tree.
_TOOL_CACHES = (".cache", ".vite", ".vite-temp", ".tmp")


class Tree:
    def __init__(self, folder: str, task: Task, checkout: Checkout, names: Iterable[str]) -> None:
        """Make room in `folder` for files of these names, some of which may start with `..`."""
        self.folder, self._checkout, self._task = folder, checkout, task
        root, repository = checkout.root, checkout.repository
        # Anything else that is named by its absolute path is read where it is.
        self._names = [n for n in names if not os.path.isabs(n) or patterns.is_within(n, repository)]
        relative = (p.base for p in patterns.select(task.tools).included if not os.path.isabs(p.base))
        folders = {task.cwd, *(os.path.dirname(name) for name in (*self._names, *relative))}
        self._folders = {root, *(os.path.normpath(os.path.join(root, folder)) for folder in folders)}
        self._original = os.path.commonpath([repository, *self._folders])
        self._top = os.path.join(folder, os.path.basename(self._original))
        self.root = self.translate(root)
        self._real_tools: list[str] = []
        self._stamps: dict[str, Stamp | None] = {}
        if os.path.isdir(checkout.disk.path(task.cwd)):
            os.makedirs(self.path(task.cwd), exist_ok=True)
        os.makedirs(self.root, exist_ok=True)

    def path(self, name: str) -> str:
        return self.translate(name) if os.path.isabs(name) else os.path.normpath(f"{self.root}/{name}")

    def translate(self, real: str) -> str:
        return os.path.normpath(os.path.join(self._top, os.path.relpath(real, self._original)))

    def fill(self, states: Mapping[str, str], source: outputs.Source) -> None:
        """Raises `Refused` if a file no longer has its state."""
        for name in self._names:
            try:
                if is_file(states[name]) or states[name].startswith(LINK):
                    outputs.place(self.path(name), states[name], source(name, states[name]))
                    self._stamps[name] = stamp_at(self.path(name))
            except ValueError:
                message = f"`{name}`, an input of `{self._task.name}`, changed while it was being copied"
                raise refusal("task/input-changed", message) from None
        disk = self._checkout.disk
        for pattern in patterns.select(self._task.outputs).included:
            for folder in (pattern.base, *patterns.parents(pattern.base)):
                if os.path.isdir(disk.path(folder)):
                    os.makedirs(self.path(folder), exist_ok=True)
        for pattern in patterns.select(self._task.scratch).included:
            os.makedirs(self.path(pattern.base), exist_ok=True)
        self._link_tools()

    def newest_change(self) -> int:
        return max((stamp[3] for stamp in self._stamps.values() if stamp), default=0)

    def edited(self) -> list[str]:
        """The files that were put into the copy, and have been written to or removed since."""
        return [name for name, stamp in self._stamps.items() if stamp_at(self.path(name)) != stamp]

    def command(self, argv: list[str]) -> list[str]:
        """Arguments that name the project by its absolute path name the copy instead."""
        copy, tools = self.translate(self._checkout.repository), (*self._real_tools, sys.executable)

        def in_copy(word: str) -> str:
            is_tool = any(patterns.is_within(word, tool) for tool in tools)
            return word if is_tool else self._checkout.moved(word, copy)

        return [in_copy(word) for word in argv]

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """Python must import the project from the copy, even where it is installed as editable."""
        hook = os.path.join(os.path.dirname(__file__), "copy_site")
        repository = self._checkout.repository
        return {
            **env,
            "PYTHONPATH": os.pathsep.join(filter(None, [hook, env.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PLANISH_COPY": "\n".join([repository, self.translate(repository), *self._real_tools]),
        }

    def _link_tools(self) -> None:
        """Those beside any folder of the copy, which takes in what a monorepo hoists to its top."""
        disk, folders = self._checkout.disk, {self._original}
        for folder in self._folders:
            while folder not in folders:
                folders.add(folder)
                folder = os.path.dirname(folder)
        for folder in sorted(folders):
            for name in disk.names(folder):
                real = os.path.join(folder, name)
                if name == "node_modules" or os.path.exists(f"{real}/pyvenv.cfg"):
                    self._link(real)
        for pattern in patterns.select(self._task.tools).included:
            if not os.path.isabs(pattern.base):
                self._link(os.path.normpath(disk.path(pattern.base)))

    def _link(self, real: str) -> None:
        name = os.path.relpath(real, self._checkout.root).replace(os.sep, "/")
        # A task that makes a tool folder must not write through a link into the real one.
        written = patterns.select(self._task.outputs)
        is_output = written.matches(name) or any(patterns.is_within(p.base, name) for p in written.included)
        if is_output or os.path.lexists(copy := self.translate(real)) or not os.path.exists(real):
            return
        self._real_tools.append(real)
        os.makedirs(os.path.dirname(copy), exist_ok=True)
        if os.path.basename(real) == "node_modules" and os.path.isdir(real):
            self._mirror(real, copy)
        else:
            os.symlink(real, copy, target_is_directory=os.path.isdir(real))

    def _mirror(self, real: str, copy: str) -> None:
        """An npm workspace links from `node_modules` back into the project, and must lead to the copy."""
        os.mkdir(copy)
        for entry in list(os.scandir(real)):
            if entry.name in _TOOL_CACHES:
                continue
            if (entry.name == ".bin" or entry.name.startswith("@")) and entry.is_dir(follow_symlinks=False):
                self._mirror(entry.path, f"{copy}/{entry.name}")
                continue
            target = os.path.realpath(entry.path)
            installed = "node_modules" in os.path.relpath(target, self._original).split(os.sep)
            leads_back = patterns.is_within(target, self._checkout.repository) and not installed
            os.symlink(
                self.translate(target) if leads_back else target, f"{copy}/{entry.name}", entry.is_dir()
            )


def programs(task: Task, plan: Plan, checkout: Checkout) -> dict[str, str]:
    """The digests of its `tools`, and of every program on PATH that its command or its noxfile names."""
    disk, path = checkout.disk, checkout.environ.get("PATH", "")
    text = " ".join(task.argv)
    if task.kind == SESSION and plan.noxfile:
        with open(disk.path(plan.noxfile), encoding="utf-8", errors="replace") as stream:
            text += " ".join(re.findall(r"""["'][^\n]*["']""", stream.read()))
    on_path = disk.remembered("\0PATH", "names", _names_on_path, disk, path)
    words = set(re.findall(r"\w[\w.+-]*", text)) & on_path
    found = {word: shutil.which(word, path=path) for word in sorted(words)}
    if task.kind == COMMAND and os.path.dirname(program := task.argv[0]):
        found[checkout.portable(program)] = os.path.join(checkout.root, task.cwd, program)
    states = {
        f"the program {word}": disk.state(os.path.realpath(file).replace(os.sep, "/"))
        for word, file in found.items()
        if file
    }
    tools = patterns.select(task.tools)
    for pattern in tools.included:
        label = checkout.portable(f"{pattern.base}/{pattern.tail}".rstrip("/"))
        states[f"the tools in {label}"] = disk.group(pattern, tools.excluded).digest
    return states


def _names_on_path(disk: Disk, path: str) -> set[str]:
    names = (name for folder in path.split(os.pathsep) for name in disk.names(folder))
    return {os.path.splitext(name)[0] if os.name == "nt" else name for name in names}
