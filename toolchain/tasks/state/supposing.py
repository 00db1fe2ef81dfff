"""A disk as it would be once some outputs were restored, for a dry run to ask."""

from collections.abc import Iterable

from toolchain.base import paths
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.state.disk import Disk, Group, Mask, listing_state
from toolchain.tasks.state.states import ABSENT, FOLDER, State, States


class SupposedDisk(Disk):
    def __init__(self, real: Disk) -> None:
        super().__init__(real.root)
        self._real = real
        self._supposed: States = {}
        self._children: dict[str, set[str]] = {}
        """For each folder, the supposed paths directly in it."""

    def suppose(self, files: States, folders: Iterable[str], removed: Iterable[str]) -> None:
        around = {folder for path in (*files, *folders) for folder in paths.parents(path) if folder}
        changes = dict.fromkeys(removed, ABSENT) | dict.fromkeys((*around, *folders), FOLDER) | files
        self._supposed |= changes
        for path in changes:
            self._children.setdefault(paths.parent(path), set()).add(path)
        self.forget(changes)

    def state(self, name: str, mask: Mask | None = None) -> State:
        return self._supposed.get(name) or self._real.state(name, mask)

    def names(self, folder: str) -> list[str]:
        there = {
            paths.last_name(path): self._supposed[path] != ABSENT for path in self._children.get(folder, ())
        }
        return [name for name in {*self._real.names(folder), *there} if there.get(name, True)]

    def listing(self, folder: str) -> State:
        return listing_state(self.names(folder))

    def scan(self, pattern: Pattern, excluded: tuple[Pattern, ...] = (), inputs: bool = True) -> Group:
        group = self._real.scan(pattern, excluded, inputs)
        if pattern.base not in self._supposed and pattern.base not in self._children:
            return group
        matching = {
            path: state
            for path, state in self._supposed.items()
            if state != FOLDER and pattern.matches(path) and not any(p.matches(path) for p in excluded)
        }
        return Group.of(
            {path: state for path, state in (group.states() | matching).items() if state != ABSENT}
        )
