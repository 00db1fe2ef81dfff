"""The tools of a task that runs in a copy, as parts of its key.

Nothing shows which programs such a task runs, so those count that it names.
"""

import os
import re

from toolchain.base import paths, programs
from toolchain.tasks.cache.key import Part, Parts, Topic
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Plan, Task, TaskKind
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk

_USUAL_ENDINGS = ".COM;.EXE;.BAT;.CMD"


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
    endings = ["", *_endings(checkout)]
    names = {paths.folded(word + ending) for word in re.findall(r"\w[\w.+-]*", text) for ending in endings}
    found = {name: next(filter(_may_run, on_path[name]), None) for name in sorted(names & on_path.keys())}
    if task.kind is TaskKind.COMMAND and os.path.dirname(program := task.argv[0]):
        folder = paths.joined(checkout.root, task.cwd)
        file = programs.find(program, checkout.environ, folder) or os.path.join(folder, program)
        found[checkout.portable(program)] = file
    return found


def _endings(checkout: Checkout) -> list[str]:
    """What Windows may add to a word to find its program."""
    return (checkout.environ.get("PATHEXT") or _USUAL_ENDINGS).split(";") if os.name == "nt" else []


def _names_on_path(disk: Disk, search_path: str) -> dict[str, list[str]]:
    """For each folded name, the files on PATH that have it, in order."""
    files: dict[str, list[str]] = {}
    for folder in paths.search_folders(search_path):
        for name in disk.names(folder):
            files.setdefault(paths.folded(name), []).append(disk.path(paths.child(folder, name)))
    return files


def _may_run(file: str) -> bool:
    return os.path.isfile(file) and os.access(file, os.X_OK)
