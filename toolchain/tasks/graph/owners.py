"""Which tasks declare a path."""

from collections.abc import Callable
from operator import attrgetter

from toolchain.base import paths
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Plan, Task


class Owners:
    def __init__(self, plan: Plan, globs: Callable[[Task], tuple[str, ...]] = attrgetter("outputs")) -> None:
        self._globs = globs
        self._by_base: dict[str, list[tuple[Task, Pattern]]] = {}
        for task in plan.tasks.values():
            for pattern in patterns.select(globs(task)).included:
                self._by_base.setdefault(paths.folded(pattern.base), []).append((task, pattern))

    def of(self, path: str) -> list[str]:
        claimants = (task for task, _ in self.claims(path))
        return [task.name for task in claimants if patterns.select(self._globs(task)).matches(path)]

    def claims(self, path: str) -> list[tuple[Task, Pattern]]:
        """Each pattern that matches a path, with its task, even if a `!` takes the path out again."""
        key = paths.folded(path)
        near = (claim for base in (key, *paths.parents(key)) for claim in self._by_base.get(base, ()))
        return [(task, pattern) for task, pattern in near if pattern.matches(path)]
