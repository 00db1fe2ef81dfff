"""Find what MPS writes beside the models, where no task can depend on it."""

import os
import posixpath
from itertools import pairwise

from toolchain.base import paths
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.graph.task import Plan, Task, TaskKind
from toolchain.tasks.known_tools import Role, known

_PROJECT_FILE = ".mps/modules.xml"
_RUNNING_OTHERS = {"run", "exec", "controls"}


def beside_models(plan: Plan) -> list[Pattern]:
    """The patterns for those of MPS's own files that only Planish's commands are given.

    Any other task may use those files, as one that compiles `source_gen` does, so then they count.
    """
    tasks = [task for task in plan.tasks.values() if task.kind is not TaskKind.GROUP]
    others = [task for task in tasks if not _is_planish(task)]
    if len(others) == len(tasks) or not all(task.cache for task in others):
        return []
    inputs = {it.base for task in tasks for it in patterns.select(task.inputs).included}
    # An input such as `.` holds the models in their usual folder.
    folders = inputs | {posixpath.join(base, "models") for base in inputs}
    projects = [it for it in sorted(folders) if os.path.exists(os.path.join(plan.root, it, _PROJECT_FILE))]
    globs = known(Role.BESIDE_MODELS)
    written = [patterns.parse(posixpath.join(project, glob)) for project in projects for glob in globs]
    declared = (option for it in others for option in (it.inputs, it.corpora, it.outputs, it.tools))
    used = list(map(patterns.select, declared))
    return [pattern for pattern in written if not any(_may_match(selection, pattern) for selection in used)]


def _may_match(selection: Selection, written: Pattern) -> bool:
    included, excluded = selection
    if excluded.matches(written.base):
        return False
    if written.tail:
        return bool(included.touching(written.base))
    return included.matches(written.base) or included.lies_under(written.base)


def _is_planish(task: Task) -> bool:
    """Whether the task is a command of Planish that runs no other program of the project."""
    if task.kind is not TaskKind.COMMAND or not _RUNNING_OTHERS.isdisjoint(task.argv):
        return False
    return paths.last_name(task.argv[0]) == "planish" or ("-m", "toolchain") in pairwise(task.argv[:4])
