"""Leftovers: what a task writes in the checkout without declaring it, such as `target` or a source map.

They are never stored. A pass is replayed only where they are as it left them, or were never there.
"""

from collections.abc import Container, Iterable
from functools import cached_property

from toolchain.base import paths
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.ledger import Left, Origin

NOT_THERE = ""
"""The digest of a leftover that is not there."""


class Leftovers:
    def __init__(self, plan: Plan, checkout: Checkout) -> None:
        self._plan = plan
        self._checkout = checkout
        self._ledger = checkout.ledger

    def digest(self, task: Task, path: str) -> str:
        """One value for all that is at or under a path, but for the task's outputs."""
        outputs = patterns.select(task.outputs).included
        excluded = tuple(pattern for pattern in outputs if pattern.touches(path))
        group = self._checkout.disk.scan(Pattern(path, ""), excluded, inputs=False)
        return group.digest if group.size else NOT_THERE

    def changed(self, task: Task, key: str, result: Result) -> list[str]:
        """The paths of the leftovers that keep this pass from being replayed."""
        left = self._ledger.left.get(task.name) or Left({})
        if not (left.leftovers or result.leftovers):
            return []
        here = {path: it.digest for path, it in left.leftovers.items() if not paths.is_absolute(path)}
        # A run here may have left other bytes than the stored one did, such as a file of timings.
        wanted = here if left.pass_id == result.id(key) else result.leftovers
        others = {(path, it.digest) for name, path, it in self._ledger.all_leftovers() if name != task.name}
        # A task that installs packages for others has not done its work where they are missing.
        may_be_missing = not (result.installs and task.name in self._required)

        def is_acceptable(path: str) -> bool:
            now = self.digest(task, path)
            never_here = now == NOT_THERE and path not in here and may_be_missing
            return now == wanted.get(path, NOT_THERE) or never_here or (path, now) in others

        return sorted(path for path in here.keys() | wanted.keys() if not is_acceptable(path))

    def are_shared(self, task: Task, others: Iterable[Task]) -> bool:
        """Whether one of the others has left something where this task did."""
        ours = self._ledger.leftovers(task.name)
        theirs = (path for other in (others if ours else ()) for path in self._ledger.leftovers(other.name))
        return any(Pattern(path, "").touches(own) for path in theirs for own in ours)

    def of_strangers(self, task: Task, folder: str) -> list[list[str]]:
        """The names in a folder that unrequired tasks have made: their leftovers, then their outputs too."""
        related = {task.name, *self._plan.closure(task.requires)}
        left = {
            path
            for name, path, leftover in self._ledger.all_leftovers()
            if name not in related and leftover.origin is not Origin.CHANGED
        }
        strangers = [other for other in self._plan.tasks.values() if other.name not in related]
        built = {p for it in strangers if not it.committed for p in self._ledger.outputs.get(it.name) or ()}
        return [self._made_in(folder, left), self._made_in(folder, left | built)]

    def _made_in(self, folder: str, made: set[str]) -> list[str]:
        """The names in a folder that are among `made`, or are folders that hold nothing else."""
        leading = {up for path in made for up in paths.parents(path)}

        def is_made(path: str) -> bool:
            inner = (f"{path}/{name}" for name in self._checkout.disk.names(path))
            return all(map(is_made, inner)) if path in leading else path in made

        return [name for name in self._checkout.disk.names(folder) if is_made(paths.joined(folder, name))]

    def outermost(self, task: Task, name: str, among: Container[str]) -> str | None:
        """Of a path and the folders around it, the outermost that is `among` these and may be a leftover."""
        around = reversed((name, *paths.parents(name)))
        return next((path for path in around if path in among and self._is_free(task, path)), None)

    def _is_free(self, task: Task, path: str) -> bool:
        """Whether nothing is declared at or under the path, but for the task's own outputs."""
        return self._claims.get(path, set()) <= {task.name} and paths.last_name(path) not in ("", "..")

    @cached_property
    def _claims(self) -> dict[str, set[str | None]]:
        """For each path at or above a declared one, the tasks that write there, and None if one reads."""
        claims: dict[str, set[str | None]] = {}
        for task in self._plan.tasks.values():
            kept = (*task.inputs, *task.corpora, *task.tools, *task.scratch, task.cwd)
            for claimant, globs in ((task.name, task.outputs), (None, kept)):
                for base, _ in patterns.select(globs).included:
                    for path in (base, *paths.parents(base)):
                        claims.setdefault(path, set()).add(claimant)
        return claims

    @cached_property
    def _required(self) -> set[str]:
        return {name for task in self._plan.tasks.values() for name in task.requires}
