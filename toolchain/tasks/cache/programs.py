"""The tools of a task that runs in a copy, as parts of its key.

Nothing shows which programs such a task runs, so those count that it names.
"""

import os
import re
import shutil

from toolchain.base import paths
from toolchain.tasks.cache.key import Part, Parts, Topic
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Plan, Task, TaskKind
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk


def program_parts(task: Task, plan: Plan, checkout: Checkout) -> Parts:
    """The digests of its `tools`, and of every program on PATH that its command or its noxfile names."""
    disk = checkout.disk
    parts = {
        Part(Topic.PROGRAM, word): disk.state(paths.real(file)).text
        for word, file in _named_programs(task, plan, checkout).items()
        if file
    }
    tools = patterns.select(task.tools)
    for pattern in tools.included:
        parts[Part(Topic.TOOLS, checkout.portable(pattern.text))] = disk.group(pattern, tools.excluded).digest
    return parts


def _named_programs(task: Task, plan: Plan, checkout: Checkout) -> dict[str, str | None]:
    disk = checkout.disk
    search_path = checkout.environ.get("PATH", "")
    text = " ".join(task.argv)
    if task.kind is TaskKind.SESSION and plan.noxfile:
        with open(disk.path(plan.noxfile), encoding="utf-8", errors="replace") as stream:
            text += " ".join(re.findall(r"""["'][^\n]*["']""", stream.read()))
    on_path = disk.answer("/", "the names on PATH", _names_on_path, disk, search_path)
    words = set(re.findall(r"\w[\w.+-]*", text)) & on_path
    found = {word: shutil.which(word, path=search_path) for word in sorted(words)}
    if task.kind is TaskKind.COMMAND and os.path.dirname(program := task.argv[0]):
        found[checkout.portable(program)] = os.path.join(checkout.root, task.cwd, program)
    return found


def _names_on_path(disk: Disk, search_path: str) -> set[str]:
    names = (name for folder in search_path.split(os.pathsep) for name in disk.names(paths.entered(folder)))
    return {os.path.splitext(name)[0] if os.name == "nt" else name for name in names}
