"""Leftovers: what a task writes in the checkout without declaring it, such as `target` or a source map.

They are never stored. A pass is replayed only where they are as it left them, or were never there.
"""

from collections.abc import Container, Iterable
from functools import cached_property
from itertools import filterfalse
from typing import TYPE_CHECKING

from toolchain.base import paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Plan, Related, Task
from toolchain.tasks.known_tools import Role
from toolchain.tasks.state.by_path import Entry
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Group, Seen
from toolchain.tasks.state.ledger import Left, Leftover, Origin
from toolchain.tasks.state.states import FOLDER, States

if TYPE_CHECKING:
    from toolchain.tasks.state.tracked import GitIndex

NOT_THERE = ""
"""The digest of a leftover that is not there."""


class Leftovers:
    def __init__(self, plan: Plan, checkout: Checkout) -> None:
        self._plan = plan
        self._checkout = checkout
        self._ledger = checkout.ledger
        self._expected = {name: set(left.leftovers) for name, left in checkout.ledger.left.items()}
        """Where each task left something before this run. The ledger forgets that while the task runs."""

    def digest(self, task: Task, path: str) -> str:
        """One value for all that is at or under a path, but for the task's outputs."""
        group = self._group(task, path)
        return group.digest if group.size else NOT_THERE

    def files(self, task: Task, leftovers: Iterable[str]) -> dict[str, Seen]:
        """The files in some leftovers whose stamps vouch for their states, so that none is read twice."""
        groups = [self._group(task, path) for path in leftovers]
        files = ((name, seen, it.scanned) for it in groups for name, seen in it.files().items())
        return {name: seen for name, seen, scanned in files if seen.stamp.is_settled(scanned)}

    def changed(self, task: Task, key: str, result: Result) -> list[str]:
        """The paths of the leftovers that keep this pass from being replayed."""
        left = self._ledger.left.get(task.name) or Left({})
        if not (left.leftovers or result.leftovers):
            return []
        here = {path: it.digest for path, it in left.leftovers.items() if not paths.is_absolute(path)}
        # A run here may have left other bytes than the stored one did, such as a file of timings.
        ran_here = left.pass_id == result.id(key)
        wanted = here if ran_here else result.leftovers
        # A task that installs packages for others has not done its work where they are missing.
        may_be_missing = not (result.installs and task.name in self._required)

        def is_acceptable(path: str) -> bool:
            if self.digest(task, path) == wanted.get(path, NOT_THERE):
                return True
            if path in here:
                return ran_here and self._only_tasks_wrote_since(task, path)
            # It never ran here, so all that is there must be the work of other tasks.
            files = self._group(task, path).states()
            is_needed = not may_be_missing or self._is_handed_on(task, path)
            return not is_needed and self._by_tasks(files) == files

        return sorted(path for path in here.keys() | wanted.keys() if not is_acceptable(path))

    def edited(self, task: Task) -> set[str]:
        """The files among a task's leftovers that no task left as they are now."""
        changed = [
            path
            for path, it in self._ledger.leftovers(task.name).items()
            if it.origin is not Origin.STATE and self.digest(task, path) not in (it.digest, NOT_THERE)
        ]
        near = {(path, it.digest) for folder in changed for _, path, it in self._touching(folder)}
        untouched = {path for path, digest in near if self.digest(task, path) == digest}
        groups = (self._checkout.disk.scan(Pattern(path, ""), inputs=False) for path in changed)
        files = {name: state for group in groups for name, state in group.states().items()}
        return {name for name in files.keys() - self._by_tasks(files) if not paths.is_in_any(name, untouched)}

    def untracked(self, found: set[str]) -> set[str]:
        """Those of the paths at or under which git tracks nothing."""
        return found and set(filterfalse(self.index.tracked().has, found))

    @cached_property
    def index(self) -> "GitIndex":
        from toolchain.tasks.state.tracked import GitIndex

        return GitIndex(self._checkout)

    def _by_tasks(self, files: States) -> States:
        """Those of the files that are as some task left them."""
        return {name: state for name, state in files.items() if state in self._ledger.made_as(name)}

    def _touching(self, path: str) -> list[Entry[Leftover]]:
        """The leftovers of any task at, around or under a path."""
        return self._ledger.left_by_path.around(path) + self._ledger.left_by_path.within(path)

    def _is_handed_on(self, task: Task, path: str) -> bool:
        """Whether a leftover lies in a folder that a task which requires this one names as an input."""
        if task.name not in self._required or known_tools.state_root(path, Role.WARM, Role.RESIDUE):
            return False
        naming = (it for it, pattern in self._readers.claims(path) if pattern.base and it != task)
        readers = (it for it in naming if patterns.select(it.inputs).matches(path))
        return any(task.name in Related(self._plan, reader) for reader in readers)

    @cached_property
    def _readers(self) -> Owners:
        return Owners(self._plan, lambda task: task.inputs)

    def _only_tasks_wrote_since(self, task: Task, path: str) -> bool:
        """Whether others work there too, as in cargo's `target`, and each of its files is still a task's."""
        if all(name == task.name for name, _, _ in self._touching(path)):
            return False
        by_tasks = self._by_tasks(self._group(task, path).states())
        made = self._ledger.other_files.get(task.name) or {}
        own = {name for name, state in made.items() if state != FOLDER and paths.is_within(name, path)}
        return bool(own) and own <= by_tasks.keys()

    def _group(self, task: Task, path: str) -> Group:
        excluded = tuple(patterns.select(task.outputs).included.touching(path))
        return self._checkout.disk.scan(Pattern(path, ""), excluded, inputs=False)

    def are_shared(self, task: Task, others: Iterable[Task]) -> bool:
        """Whether one of the others has left something where this task did, or is likely to."""
        ours = self._places(task)
        theirs = (path for other in (others if ours else ()) for path in self._places(other))
        return any(Pattern(path, "").touches(own) for path in theirs for own in ours)

    def _places(self, task: Task) -> set[str]:
        """The paths of a task's leftovers. Before its first run here, only its command tells of them."""
        if task.name not in self._expected:
            folders = (paths.joined(task.cwd, it) for it in known_tools.build_folders(task.argv))
            path = self._checkout.disk.path
            # A venv that is there already is only read.
            self._expected[task.name] = {it for it in folders if not known_tools.is_marked(path(it))}
        return self._expected[task.name].union(self._ledger.leftovers(task.name))

    def of_strangers(self, task: Task, folder: str) -> list[list[str]]:
        """The names in a folder that unrequired tasks have made: their leftovers, then their outputs too."""
        related = Related(self._plan, task)
        entries = self._ledger.left_by_path.within(folder)
        left = {path for name, path, it in entries if it.is_made and name not in related}
        left -= self._sources(task, entries)
        built = {
            path
            for name, path, _ in self._ledger.outputs_by_path.within(folder)
            if name in self._plan.tasks and not self._plan.tasks[name].committed and name not in related
        }
        return [self._made_in(folder, left), self._made_in(folder, left | built)]

    def _sources(self, task: Task, entries: list[Entry[Leftover]]) -> set[str]:
        """The leftovers among a task's inputs that git tracks or would add. They count, whoever made them."""
        inputs = patterns.select(task.inputs + task.corpora).included
        return {
            path
            for _, path, it in entries
            if any(map(Pattern(path, "").overlaps, inputs.touching(path)))
            if it.origin is Origin.MADE or self.index.tracked().has(path)
        }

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
        claimants = self._claims.get(paths.folded(path), set())
        return claimants <= {task.name} and paths.last_name(path) not in ("", "..")

    @cached_property
    def _claims(self) -> dict[str, set[str | None]]:
        """For each path at or above a declared one, the tasks that write there, and None if one reads."""
        claims: dict[str, set[str | None]] = {}
        for task in self._plan.tasks.values():
            kept = (*task.inputs, *task.corpora, *task.tools, *task.scratch, task.cwd)
            for claimant, globs in ((task.name, task.outputs), (None, kept)):
                for base, _ in patterns.select(globs).included:
                    for path in (base, *paths.parents(base)):
                        claims.setdefault(paths.folded(path), set()).add(claimant)
        return claims

    @cached_property
    def _required(self) -> set[str]:
        return {name for task in self._plan.tasks.values() for name in task.requires}
