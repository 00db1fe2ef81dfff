"""Which files of a checkout each task made. Planish deletes a file only if this proves it to be one.

The ledger lives in `.planish/`, so it goes when the checkout is cleaned. Losing it loses nothing:
every file then counts as the user's.
"""

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from enum import StrEnum
from typing import Any, NamedTuple

from toolchain.base import locations, locks
from toolchain.tasks.graph.task import Plan
from toolchain.tasks.state.by_path import ByPath
from toolchain.tasks.state.memo import Memo, Table
from toolchain.tasks.state.states import State, States, parsed, spelled


class Origin(StrEnum):
    """How a leftover came to be, which decides what happens to it before the task runs again."""

    MADE = "made"
    """The task made it. Its files are deleted if they are still as the task left them."""
    STATE = "state"
    """No clean checkout has it. Whatever else is in it is also set aside while the task runs."""
    CHANGED = "changed"
    """It was there before the task wrote to it, or lies among the user's installed tools. It stays."""


class Leftover(NamedTuple):
    """A file or a folder that a task wrote without declaring it."""

    origin: Origin
    digest: str

    @property
    def is_made(self) -> bool:
        return self.origin is not Origin.CHANGED


class Left(NamedTuple):
    """What the last real run of a task left."""

    leftovers: dict[str, Leftover]
    pass_id: str = ""
    """Names the pass that the run gave, if it gave one."""


class Declared(NamedTuple):
    """Where a task was declared when it wrote its outputs, and with which patterns."""

    noxfile: str
    outputs: tuple[str, ...]


class Ledger:
    """Each table is by the name of a task."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._memo = Memo(f"{root}/{locations.STATE}/tasks")
        self.outputs = Table[States](self._memo, "outputs", spelled, parsed)
        """The files, links and folders that it was seen to write, or that a replay wrote for it."""
        self.declared = Table[Declared](self._memo, "declared", tuple, Declared._make)
        self.unseen_outputs = Table[States](self._memo, "unseen outputs", spelled, parsed)
        """Those that changed while it ran unobserved. They may be overwritten, but are never deleted."""
        self.users_files = Table[States](self._memo, "users' files", spelled, parsed)
        """The files among its outputs that it was shown not to write."""
        self.left = Table[Left](self._memo, "left", _packed, _unpacked)
        self.other_files = Table[States](self._memo, "other files", spelled, parsed)
        """All that it made in its leftovers and its scratch."""
        self.left_by_path = ByPath(self.left.changes, self.leftovers)
        self.outputs_by_path = ByPath(self.outputs.changes, self.outputs.get)
        self._other_files_by_path = ByPath(self.other_files.changes, self.other_files.get)

    def own(self, plan: Plan, name: str, outputs: States) -> None:
        """Note that these, and no others, are the outputs that a task has written."""
        self.outputs.set(name, outputs or None)
        if plan.noxfile and outputs:
            self.declared.set(name, Declared(plan.noxfile, plan.tasks[name].outputs))

    def redeclared(self, plan: Plan) -> list[str]:
        """The tasks with outputs that this plan's noxfile no longer has, or gives other `outputs`."""
        return [
            name
            for name, it in self.declared.items()
            if it.noxfile == plan.noxfile
            if name not in plan.tasks or plan.tasks[name].outputs != it.outputs
        ]

    def leftovers(self, task: str) -> dict[str, Leftover]:
        left = self.left.get(task)
        return left.leftovers if left else {}

    def made_leftovers(self) -> list[tuple[str, str]]:
        """All that tasks have made, and not only changed: each with its task and its path."""
        rows = self.left.items()
        return [(task, path) for task, left in rows for path, it in left.leftovers.items() if it.is_made]

    def made_within(self, folders: Iterable[str]) -> list[str]:
        """The paths of those at or under some folders."""
        if not self.left.changes:
            return []
        entries = (entry for folder in folders for entry in self.left_by_path.within(folder))
        return sorted({path for _, path, it in entries if it.is_made})

    def makers_around(self, path: str) -> list[str]:
        """The tasks that have made a leftover at a path, or at a folder around it."""
        return [task for task, _, it in self.left_by_path.around(path) if it.is_made]

    def made_as(self, path: str) -> list[State]:
        """The states in which the tasks that made a file have left it."""
        entries = (*self.outputs_by_path.at(path), *self._other_files_by_path.at(path))
        return [state for _, name, state in entries if name == path]

    @contextmanager
    def opened_at(self, task: str) -> Iterator[None]:
        """Read a task's entries anew and save them after the block, for a run that waits, or is killed."""
        self._memo.reload()
        try:
            yield
        finally:
            if self._memo.has_news(task):
                with suppress(OSError), self._locked():
                    self._memo.save(task)

    def save(self) -> None:
        """Write the ledger. If that fails, as in a read-only checkout, files only count as the user's."""
        if self._memo.has_news():
            with suppress(OSError), self._locked():
                self._memo.save()

    def _locked(self) -> AbstractContextManager[bool]:
        return locks.held(locks.of_checkout(self._root, "tasks"))


def _packed(left: Left) -> object:
    return {path: (it.origin.value, it.digest) for path, it in left.leftovers.items()}, left.pass_id


def _unpacked(row: Any) -> Left:
    leftovers, pass_id = row
    return Left({path: Leftover(Origin(it), digest) for path, (it, digest) in leftovers.items()}, pass_id)
