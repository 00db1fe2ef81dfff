"""Tell the tree that a receipt is about from what builds and installs put into it.

`recording` and `vouching` both look at a checkout through `Sources`, so they cannot disagree.
Invariant: what git tracks is a source, whoever wrote it, unless it is scratch or the receipt itself.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from toolchain.base import git, locations, paths
from toolchain.tasks import known_tools
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.known_tools import Role
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import ABSENT, FOLDER, States, stamp_at


class Sources:
    """One checkout at one moment. Paths start from its root."""

    def __init__(
        self, checkout: Checkout, receipt: Path, scratch: Iterable[str], made: Iterable[str] = ()
    ) -> None:
        """Look at a checkout. `made` are paths that tasks wrote, besides those that its ledger knows."""
        self._checkout = checkout
        self._disk = checkout.disk
        itself = Pattern(paths.relative(paths.real(str(receipt)), checkout.root), "")
        self._set_apart = patterns.Patterns((itself, *patterns.select(tuple(scratch)).included))
        self._made = {*made, *made_by(checkout)}
        self._around_made = with_parents([*self._made, *(it.base for it in self._set_apart)])
        self.tracked = with_parents(git.tracked(Path(checkout.root)))
        """The files that git tracks, and their folders."""
        self._holds_packages = cache(known_tools.holds_packages)

    def is_set_apart(self, name: str) -> bool:
        """Whether it is scratch, or the receipt itself."""
        return self._set_apart.matches(name)

    def is_beside_the_tree(self, name: str) -> bool:
        """Whether it is set apart, or an untracked part of installed packages or a tool's cache."""
        if self.is_set_apart(name):
            return True
        return name not in self.tracked and (
            known_tools.state_root(name, Role.WARM, Role.RESIDUE) is not None
            or not known_tools.CACHES.isdisjoint(name.split("/"))
            or any(self._holds_packages(self._disk.path(it)) for it in (name, *paths.parents(name)) if it)
        )

    def is_source(self, name: str) -> bool:
        """Whether a path belongs to the tree, and is not there only because a task or a tool made it."""
        if self.is_beside_the_tree(name):
            return False
        if name in self.tracked or name not in self._around_made:
            return True
        # A folder that tasks write in is a source only if it holds one.
        return bool(self.names(name)) if self._disk.state(name) == FOLDER else name not in self._made

    def names(self, folder: str) -> list[str]:
        """The sources directly in a folder."""
        return sorted(name for name in self._disk.names(folder) if self.is_source(paths.child(folder, name)))

    def listings(self, tops: Iterable[str]) -> dict[str, list[str]]:
        """List the sources in these folders, and in every folder of sources under them."""
        found = {}
        pending = list(tops)
        for folder in pending:
            found[folder] = self.names(folder)
            inner = (paths.child(folder, name) for name in found[folder])
            pending += [path for path in inner if (it := stamp_at(self._disk.path(path))) and it.is_folder]
        return found

    def unignored(self) -> States | None:
        """Every file that git tracks or would add. None if git knows nothing of the project."""
        root = Path(self._checkout.root)
        is_in_git = locations.repository_top(self._checkout.root) == self._checkout.repository
        names = git.checked_out(root) if is_in_git and not git.ignored(root, ["."]) else None
        if names is None:
            return None
        states = {name: self._disk.state(name) for name in names if not self.is_beside_the_tree(name)}
        # Git names a submodule, and none of its files.
        submodules = [name.rstrip("/") for name, state in states.items() if state == FOLDER]
        states |= self._disk.files(submodules)
        return {name: state for name, state in states.items() if state not in (ABSENT, FOLDER)}


def made_by(checkout: Checkout, tasks: Iterable[str] | None = None) -> set[str]:
    """The outputs and leftovers that the ledger has for these tasks, or for all."""
    ledger = checkout.ledger
    tables = (ledger.outputs, ledger.unseen_outputs, ledger.other_files)
    made = [(task, path) for table in tables for task, states in table.items() for path in states]
    made += ledger.made_leftovers()
    wanted = None if tasks is None else set(tasks)
    of_wanted = (path for task, path in made if wanted is None or task in wanted)
    return {path for path in of_wanted if not paths.is_absolute(path)}


def with_parents(names: Iterable[str]) -> set[str]:
    """The paths, and every folder around them."""
    return {path for name in names for path in (name, *paths.parents(name))}
