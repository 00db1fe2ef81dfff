"""A task as a value, and the plan that holds a noxfile's tasks."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from toolchain.base.diagnostics import Findings, Place, suggest

COMMAND, SESSION, PLAIN, GROUP = "command", "session", "plain", "group"
OBSERVE, TREE, NONE = "observe", "tree", "none"


class Task(NamedTuple):
    name: str
    kind: str = COMMAND
    """A `command`; a `session` from `@task`; a `plain` nox session; or a `group` of requirements."""
    argv: tuple[str, ...] = ()
    """A command's own, or the arguments after `--` of a session."""
    inputs: tuple[str, ...] = ()
    corpora: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()
    committed: bool = False
    requires: tuple[str, ...] = ()
    env: tuple[str, ...] = ()
    passenv: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    scratch: tuple[str, ...] = ()
    cwd: str = "."
    timeout: float = 0
    isolation: str | None = None
    cache: bool = True
    aliases: tuple[str, ...] = ()
    """The other names by which nox selects it."""
    tags: tuple[str, ...] = ()
    line: int | None = None


class Control(NamedTuple):
    """A fault that a task must notice."""

    name: str
    task: str
    file: str
    expect: str
    replace: tuple[str, str] | None = None
    append: str | None = None
    delete: bool = False
    line: int | None = None


class Plan(NamedTuple):
    root: str
    """The real path of the noxfile's folder."""
    tasks: dict[str, Task]
    noxfile: str | None = None
    """Its name within `root`. `planish exec` has none."""
    defaults: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()
    """The project files that loading the noxfile reads. They are inputs of every session."""
    variables: tuple[str, ...] = ()
    """The variables that loading it reads. They are in the `env` of every session."""
    envdir: str = ".nox"
    controls: tuple[Control, ...] = ()

    def place(self, line: int | None = None) -> Place:
        return Place(self.shown(self.noxfile), line) if self.noxfile else Place()

    def shown(self, path: str) -> str:
        """A path of the project, as seen from the working directory."""
        return (
            path
            if os.path.isabs(path)
            else os.path.relpath(os.path.join(self.root, path)).replace(os.sep, "/")
        )

    def select(self, names: Sequence[str], findings: Findings) -> list[str]:
        """The tasks that the names stand for, as under `nox -s`."""
        selected = []
        for name in names:
            spelled = _spelled(name)
            aliased = (t.name for t in self.tasks.values() if spelled in map(_spelled, (t.name, *t.aliases)))
            matching = [name] if name in self.tasks else list(aliased)
            if not matching:
                findings.error(
                    "task/unknown", f"there is no task `{name}`", self.place(), suggest(name, self.tasks)
                )
            selected += matching
        return list(dict.fromkeys(selected))

    def closure(self, names: Iterable[str]) -> list[str]:
        """The tasks and all that they require, each after its requirements."""
        ordered: dict[str, None] = {}
        pending = [(name, False) for name in reversed(list(names))]
        while pending:
            name, ready = pending.pop()
            if ready:
                ordered[name] = None
            elif name not in ordered:
                pending += [(name, True), *((other, False) for other in reversed(self.tasks[name].requires))]
        return list(ordered)

    def with_arguments(self, arguments: Sequence[str], named: Iterable[str]) -> "Plan":
        """As in nox, every session gets the arguments after `--`. A command does only if it was named."""
        if not arguments:
            return self
        takers = {*named, *(task.name for task in self.tasks.values() if task.kind != COMMAND)}
        given = {
            name: self.tasks[name]._replace(argv=(*self.tasks[name].argv, *arguments)) for name in takers
        }
        return self._replace(tasks=self.tasks | given)


def _spelled(name: str) -> str:
    return name.replace('"', "'").replace(" ", "")
