"""Which results may travel, and what a fetched one may write. This module does no I/O."""

import re

from toolchain.base import paths
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.known_tools import CACHES
from toolchain.tasks.state.states import State

_DIGEST = re.compile("[0-9a-f]{64}")


def may_travel(result: Result) -> bool:
    """Whether another machine would accept the outputs of this result."""
    return all(_is_plain_file(path, state) for path, state in result.outputs.items())


def require_declared(result: Result, task: Task) -> None:
    """Raise `ValueError` unless a fetched result writes only regular files among the declared outputs."""
    if not all(isinstance(fact.name, str) for fact in result.observed.all()):
        raise ValueError("it sent a damaged entry")
    if result.log != "" and not _DIGEST.fullmatch(result.log):
        raise ValueError("it sent a damaged entry")
    declared, scratch = patterns.select(task.outputs), patterns.select(task.scratch)
    for path, state in result.outputs.items():
        if not _is_plain_file(path, state) or not declared.matches(path) or scratch.matches(path):
            raise ValueError(
                f"it sent an entry that would write `{path[:200]}`, which `{task.name}` does not declare"
            )
        if not result.outputs.keys().isdisjoint(paths.parents(path)):
            raise ValueError("it sent an entry in which one path is both a file and a folder")
    if not all(any(map(pattern.matches, result.outputs)) for pattern in declared.included):
        raise ValueError(f"it sent an entry that lacks an output of `{task.name}`")


def _is_plain_file(path: str, state: State) -> bool:
    """Whether it is a regular file, at a path that means the same on every system."""
    names = path.lower().split("/")
    return (
        state.is_file
        and _DIGEST.fullmatch(state.content) is not None
        and (CACHES | {"", ".", ".."}).isdisjoint(names)
        and not re.search(r"[\\\0:\ud800-\udfff]", path)
        and len(path.encode()) < 2048
        and all(len(name.encode()) < 256 for name in names)
    )
