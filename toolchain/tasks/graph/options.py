"""The options of a task, declared once for `command`, `@task` and `planish exec`.

Each option is a field of `Task` with the same name. `read_options` turns what a user wrote into
those fields, so a value that one interface refuses is refused by all.
"""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from toolchain.base import paths
from toolchain.tasks.graph.task import Isolation, Task

MOST_SECONDS = 1e8


class InvalidDeclaration(Exception):
    """What was written cannot describe a task."""


class Option(NamedTuple):
    read: Callable[[Any], object]
    """Turns what was written into the field's value, or raises `ValueError` with what it must be."""
    flag: str | None = None
    """Its spelling under `planish exec`, if it has a meaning there."""
    metavar: str | None = None
    """What follows the flag. None for a switch."""
    help: str = ""


def read_options(name: str, written: Mapping[str, object]) -> dict[str, Any]:
    """The fields of the task `name`, from those of the written options that `OPTIONS` has."""
    return {key: read_one(name, key, OPTIONS[key].read, written[key]) for key in written if key in OPTIONS}


def filled_in(task: Task, values: Mapping[str, object]) -> Task:
    """The task with each `{NAME}` in its globs replaced by that value."""
    fields: dict[str, Any] = {key: getattr(task, key) for key in GLOB_OPTIONS}
    for name, value in values.items():
        for key in GLOB_OPTIONS:
            fields[key] = tuple(glob.replace(f"{{{name}}}", str(value)) for glob in fields[key])
    return task._replace(**fields)


def read_one(name: str, key: str, read: Callable[[Any], Any], value: object) -> Any:
    try:
        return read(value)
    except ValueError as error:
        raise InvalidDeclaration(f"`{name}`: `{key}` {error}") from None


def strings(value: Any, noun: str = "strings") -> tuple[str, ...]:
    """Read a list of strings or paths. A lone one stands for a list of one."""
    is_lone = isinstance(value, str | os.PathLike) or not isinstance(value, Iterable)
    items = [value] if is_lone else list(value)
    if isinstance(value, dict) or not all(isinstance(item, str | os.PathLike) for item in items):
        raise ValueError(f"must be a list of {noun}")
    texts = [str(os.fspath(item)) for item in items]
    return tuple(sorted(texts) if isinstance(value, set | frozenset) else texts)


def names(value: Any) -> tuple[str, ...]:
    return strings(value, "names")


def globs(value: Any) -> tuple[str, ...]:
    return tuple(map(paths.entered, strings(value)))


def project_globs(value: Any) -> tuple[str, ...]:
    """Read globs, and make those relative that name the project by its absolute path.

    A path that is built from `__file__` must still mean the same in another checkout.
    """
    root = paths.entered(os.getcwd())

    def from_root(glob: str) -> str:
        sign = "!" if glob.startswith("!") else ""
        path = glob.removeprefix(sign)
        return sign + (path[len(root) :].lstrip("/") or ".") if paths.is_within(path, root) else glob

    return tuple(map(from_root, globs(value)))


def _folder(value: Any) -> str:
    if not isinstance(value, str | os.PathLike):
        raise ValueError("must be a path")
    return project_globs(value)[0]


def _seconds(value: Any) -> float | None:
    if value is None:
        return None
    if not (isinstance(value, int | float) and 0 < value < MOST_SECONDS):
        raise ValueError("must be a positive number of seconds")
    return float(value)


def _isolation(value: Any) -> Isolation:
    if value not in (None, Isolation.OBSERVE, Isolation.TREE):
        raise ValueError(f"is `{value}`, not `observe` or `tree`")
    return Isolation(value or Isolation.OBSERVE)


OPTIONS = {
    "inputs": Option(project_globs, "--input", "GLOB", "Files of this project that it reads."),
    "corpora": Option(globs, "--corpus", "GLOB", "Files of another project that it reads."),
    "outputs": Option(project_globs, "--output", "GLOB", "Files that it writes."),
    "committed": Option(bool, "--committed", None, "The outputs are in git."),
    "env": Option(names, "--env", "NAME", "A variable that enters the key."),
    "passenv": Option(names, "--passenv", "NAME", "A variable that is handed on outside the key."),
    "tools": Option(globs, "--tool", "DIR", "Another place that holds installed tools."),
    "scratch": Option(project_globs, "--scratch", "DIR", "A folder of incremental state."),
    "timeout": Option(_seconds, "--timeout", "SECONDS", "End it after this long."),
    "isolation": Option(_isolation, "--isolation", "[observe|tree]", "Observe it, or run it in a copy."),
    "cache": Option(bool),
    "cwd": Option(_folder),
}

GLOB_OPTIONS = tuple(key for key, option in OPTIONS.items() if option.read in (globs, project_globs))
