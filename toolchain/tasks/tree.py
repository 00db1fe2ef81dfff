"""The copied tree: a folder outside the project that holds only what a task declares.

It cannot stop a read by absolute path, and it sees only the programs that a task names.
"""

import os
import re
import shutil
from collections.abc import Iterable, Mapping

from toolchain.tasks import outputs, patterns
from toolchain.tasks.checkout import Checkout, digest_text
from toolchain.tasks.disk import LINK, is_file
from toolchain.tasks.task import SESSION, Plan, Task


class Tree:
    def __init__(self, folder: str, task: Task, checkout: Checkout, names: Iterable[str]) -> None:
        """Make room in `folder` for files of these names, some of which may start with `..`."""
        self._checkout, self._task = checkout, task
        root = checkout.root
        self._names = [name for name in names if not os.path.isabs(name)]
        relative = (p.base for p in patterns.select(task.tools).included if not os.path.isabs(p.base))
        folders = {os.path.dirname(name) for name in (*self._names, *relative)}
        self._original = os.path.commonpath(
            [root, *(os.path.normpath(f"{root}/{f}") for f in (*folders, task.cwd))]
        )
        self._top = os.path.join(folder, os.path.basename(self._original))
        self.root = self.translate(root)
        self._real_tools: list[str] = []
        os.makedirs(self.path(task.cwd), exist_ok=True)
        os.makedirs(self.root, exist_ok=True)

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    def translate(self, real: str) -> str:
        return os.path.normpath(os.path.join(self._top, os.path.relpath(real, self._original)))

    def fill(self, states: Mapping[str, str], source: outputs.Source) -> None:
        """Raises `ValueError` if a file no longer has its state."""
        for name in self._names:
            if is_file(states[name]) or states[name].startswith(LINK):
                outputs.place(self.path(name), states[name], source(name, states[name]))
        disk = self._checkout.disk
        for pattern in patterns.select(self._task.outputs).included:
            for folder in (pattern.base, *patterns.parents(pattern.base)):
                if os.path.isdir(disk.path(folder)):
                    os.makedirs(self.path(folder), exist_ok=True)
        for pattern in patterns.select(self._task.scratch).included:
            os.makedirs(self.path(pattern.base), exist_ok=True)
        self._link_tools()

    def command(self, argv: list[str]) -> list[str]:
        """Arguments that name the project by its absolute path name the copy instead."""
        root = re.compile(rf"(?<![\w.-]){re.escape(self._checkout.root)}(?![\w.-])")
        is_tool = [any(patterns.is_within(word, tool) for tool in self._real_tools) for word in argv]
        return [
            word if tool else root.sub(lambda _: self.root, word)
            for word, tool in zip(argv, is_tool, strict=True)
        ]

    def environment(self, env: Mapping[str, str]) -> dict[str, str]:
        """Python must import the project from the copy, even where it is installed as editable."""
        hook = os.path.join(os.path.dirname(__file__), "copy_site")
        return {
            **env,
            "PYTHONPATH": os.pathsep.join(filter(None, [hook, env.get("PYTHONPATH")])),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PLANISH_COPY": "\n".join([self._checkout.root, self.root, *self._real_tools]),
        }

    def _link_tools(self) -> None:
        disk = self._checkout.disk
        folders = {
            folder for name in (*self._names, f"{self._task.cwd}/_") for folder in patterns.parents(name)
        }
        for folder in sorted(folders):
            for name in disk.names(folder):
                real = os.path.normpath(os.path.join(disk.path(folder), name))
                if name == "node_modules" or os.path.exists(f"{real}/pyvenv.cfg"):
                    self._link(real, mirror=name == "node_modules")
        for pattern in patterns.select(self._task.tools).included:
            if not os.path.isabs(pattern.base):
                self._link(os.path.normpath(disk.path(pattern.base)), mirror=False)

    def _link(self, real: str, *, mirror: bool) -> None:
        if not os.path.lexists(copy := self.translate(real)):
            self._real_tools.append(real)
            os.makedirs(os.path.dirname(copy), exist_ok=True)
            if mirror:
                self._mirror(real, copy)
            else:
                os.symlink(real, copy, target_is_directory=True)

    def _mirror(self, real: str, copy: str) -> None:
        """An npm workspace links from `node_modules` back into the project, and must lead to the copy."""
        os.mkdir(copy)
        for entry in list(os.scandir(real)):
            target = os.path.realpath(entry.path)
            if (entry.name == ".bin" or entry.name.startswith("@")) and entry.is_dir(follow_symlinks=False):
                self._mirror(entry.path, f"{copy}/{entry.name}")
                continue
            leads_back = patterns.is_within(
                target, self._checkout.repository
            ) and "node_modules" not in target.split(os.sep)
            inside = patterns.is_within(target, self._original)
            if inside or not leads_back:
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
    on_path = disk.remembered(
        "\0PATH",
        "names",
        lambda: {
            os.path.splitext(n)[0] if os.name == "nt" else n
            for f in path.split(os.pathsep)
            for n in disk.names(f)
        },
    )
    words = set(re.findall(r"\w[\w.+-]*", text)) & on_path
    found = {word: shutil.which(word, path=path) for word in sorted(words)}
    if task.argv and os.path.isabs(task.argv[0]):
        found[os.path.basename(task.argv[0])] = task.argv[0]
    states = {
        f"the program {word}": disk.state(os.path.realpath(program).replace(os.sep, "/"))
        for word, program in found.items()
        if program
    }
    for text in task.tools:
        states[f"the tools in {checkout.portable(text)}"] = digest_text(
            disk.group(patterns.parse(text.lstrip("!")), ()).digest
        )
    return states
