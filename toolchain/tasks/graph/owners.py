"""Which tasks declare a path."""

from collections.abc import Callable
from operator import attrgetter

from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Plan, Task


class Owners:
    def __init__(self, plan: Plan, globs: Callable[[Task], tuple[str, ...]] = attrgetter("outputs")) -> None:
        self._globs = globs
        self._tasks: dict[Pattern, list[Task]] = {}
        for task in plan.tasks.values():
            for pattern in patterns.select(globs(task)).included:
                self._tasks.setdefault(pattern, []).append(task)
        self._patterns = patterns.Patterns(self._tasks)

    def of(self, path: str) -> list[str]:
        claimants = (task for task, _ in self.claims(path))
        return [task.name for task in claimants if patterns.select(self._globs(task)).matches(path)]

    def claims(self, path: str) -> list[tuple[Task, Pattern]]:
        """Each pattern that matches a path, with its task, even if a `!` takes the path out again."""
        return [(task, pattern) for pattern in self._patterns.matching(path) for task in self._tasks[pattern]]

    def near(self, folder: str) -> set[str]:
        """The tasks with a pattern that could match anything under a folder."""
        return {task.name for pattern in self._patterns.touching(folder) for task in self._tasks[pattern]}
