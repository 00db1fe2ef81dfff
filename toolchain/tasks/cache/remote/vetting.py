"""Which results may travel, and what a fetched one may write. This module does no I/O."""

import re

from toolchain.base import paths
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.known_tools import CACHES
from toolchain.tasks.state.states import State

_DIGEST = re.compile("[0-9a-f]{64}")
_MOST_PATH_BYTES = 2047
_MOST_NAME_BYTES = 255
# Windows drops a final dot or space, and knows `.git` as `GIT~1` too.
_OTHER_NAME = r"(?:[. ]|(?:^|/)[^/]{1,6}~[0-9]+)(?:/|\Z)"


def may_travel(result: Result) -> bool:
    """Whether another machine would accept the outputs of this result."""
    products = result.products
    return all(_is_plain_file(*it) for it in products.files.items()) and all(map(_is_plain, products.folders))


def require_declared(result: Result, task: Task) -> None:
    """Raise `ValueError` unless a fetched result writes only files and folders among the declared outputs."""
    if not _is_well_formed(result):
        raise ValueError("it sent a damaged entry")
    files, folders, _ = result.products
    has_repeats = len(result.products.owned()) < len(files) + len(folders)
    declared = patterns.select(task.outputs)
    scratch = patterns.select(task.scratch)
    for path in (*files, *folders):
        is_plain = _is_plain_file(path, files[path]) if path in files else _is_plain(path)
        if not is_plain or not declared.matches(path) or scratch.matches(path):
            raise ValueError(
                f"it sent an entry that would write `{path[:200]}`, which `{task.name}` does not declare"
            )
        is_under_a_file = not files.keys().isdisjoint(paths.parents(path))
        if has_repeats or is_under_a_file:
            raise ValueError("it sent an entry in which one path is both a file and a folder")
    if declared.included.unmet_by(files):
        raise ValueError(f"it sent an entry that lacks an output of `{task.name}`")


def _is_well_formed(result: Result) -> bool:
    """Whether its names are text, its log is a digest, and its modes are plain ones of its own outputs."""
    names = [*(fact.name for fact in result.observed.all()), *result.leftovers, *result.leftovers.values()]
    owned = result.products.owned()
    return (
        all(isinstance(name, str) and "\0" not in name for name in names)
        and (result.log == "" or _DIGEST.fullmatch(result.log) is not None)
        and all(mode in range(0o1000) and path in owned for path, mode in result.products.modes.items())
    )


def _is_plain_file(path: str, state: State) -> bool:
    return state.is_file and _DIGEST.fullmatch(state.content) is not None and _is_plain(path)


def _is_plain(path: str) -> bool:
    """Whether a path means the same on every system."""
    names = path.lower().split("/")
    return (
        (CACHES | {"", ".", ".."}).isdisjoint(names)
        and not re.search(r"[\\\0:\ud800-\udfff]", path)
        and not (paths.HAS_DRIVES and re.search(_OTHER_NAME, path))
        and len(path.encode()) <= _MOST_PATH_BYTES
        and all(len(name.encode()) <= _MOST_NAME_BYTES for name in names)
    )
