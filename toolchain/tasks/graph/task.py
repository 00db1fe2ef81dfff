"""A task as a value, and the plan that holds a noxfile's tasks."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

from toolchain.base import paths
from toolchain.base.diagnostics import Findings, Place, suggest


class TaskKind(StrEnum):
    COMMAND = "command"
    """One program, from `command` or `planish exec`."""
    SESSION = "session"
    """A nox session that `@task` decorates."""
    PLAIN = "plain"
    """A nox session that declares nothing."""
    GROUP = "group"
    """Only a name for its requirements, as `test` is for `test-3.11` and `test-3.12`."""


class Isolation(StrEnum):
    OBSERVE = "observe"
    """In the working tree, with every path that it uses seen."""
    TREE = "tree"
    """In a copy that holds only what it declares."""
    NONE = "none"
    """In the working tree, unseen."""


class Task(NamedTuple):
    """Every field enters the task's key, unless `cache.fingerprint.UNKEYED` says why it need not."""

    name: str
    kind: TaskKind = TaskKind.COMMAND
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
    timeout: float | None = None
    isolation: Isolation = Isolation.OBSERVE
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
    writers: Mapping[str, tuple[str, ...]] = {}
    """For a task, the others whose outputs are among its inputs. They go first, if they run at all."""
    later_writers: Mapping[str, tuple[str, ...]] = {}
    """Those that cannot go first, because they come after the task for another reason."""

    def place(self, line: int | None = None) -> Place:
        return Place(self.shown(self.noxfile), line) if self.noxfile else Place()

    def shown(self, path: str) -> str:
        """A path of the project, as seen from the working directory."""
        return path if paths.is_absolute(path) else paths.relative(paths.joined(self.root, path), ".")

    def named(self, name: str) -> list[str]:
        """The tasks that one name stands for, as under `nox -s`."""
        if name in self.tasks:
            return [name]
        wanted = _plainly_spelled(name)
        return [
            task.name
            for task in self.tasks.values()
            if wanted in map(_plainly_spelled, (task.name, *task.aliases))
        ]

    def select(self, names: Sequence[str], findings: Findings) -> list[str]:
        """The tasks that the names stand for. A name that stands for none is an error."""
        selected = []
        for name in names:
            matching = self.named(name)
            if not matching:
                message = f"there is no task `{name}`"
                findings.error("task/unknown", message, self.place(), suggest(name, self.tasks))
            selected += matching
        return list(dict.fromkeys(selected))

    def closure(self, names: Iterable[str]) -> list[str]:
        """The tasks and all that they require, each after its requirements."""
        return _in_order(names, lambda name: self.tasks[name].requires)

    def schedule(self, names: Iterable[str]) -> list[str]:
        """The same, with each also after those among them that write its inputs."""
        needed = self.closure(names)
        if not self.writers:
            return needed
        chosen = set(needed)

        def before(name: str) -> list[str]:
            return [*self.tasks[name].requires, *filter(chosen.__contains__, self.writers.get(name, ()))]

        return _in_order(needed, before)

    def requirements(self, task: Task) -> list[Task]:
        """All that a task requires, at any distance."""
        return [self.tasks[name] for name in self.closure(task.requires)]

    def with_arguments(self, arguments: Sequence[str], named: Iterable[str]) -> "Plan":
        """Hand on the arguments after `--`: to every session, as nox does, and to the named commands."""
        if not arguments:
            return self
        sessions = (task.name for task in self.tasks.values() if task.kind is not TaskKind.COMMAND)
        takers = (self.tasks[name] for name in {*named, *sessions})
        given = {task.name: task._replace(argv=(*task.argv, *arguments)) for task in takers}
        return self._replace(tasks=self.tasks | given)


class Related(Container[str]):
    """The names of a task and of all that it requires. The distant ones are found only on demand."""

    def __init__(self, plan: Plan, task: Task) -> None:
        self._plan = plan
        self._task = task
        self._near = {task.name, *task.requires}

    def __contains__(self, name: object) -> bool:
        return name in self._near or name in self._all

    @cached_property
    def _all(self) -> set[str]:
        return set(self._plan.closure(self._task.requires))


def _in_order(names: Iterable[str], before: Callable[[str], Sequence[str]]) -> list[str]:
    ordered: dict[str, None] = {}
    pending = [(name, False) for name in reversed(list(names))]
    while pending:
        name, earlier_ones_are_in = pending.pop()
        if earlier_ones_are_in:
            ordered[name] = None
        elif name not in ordered:
            pending.append((name, True))
            pending += [(other, False) for other in reversed(before(name))]
    return list(ordered)


def _plainly_spelled(name: str) -> str:
    """nox takes `test(x="a")` and `test(x = 'a')` for the same name."""
    return name.replace('"', "'").replace(" ", "")
