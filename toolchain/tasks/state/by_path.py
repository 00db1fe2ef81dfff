"""Look into a table by path, where each row tells of the paths of one task.

Every task asks about a few paths and changes its own row, so a search of all rows would be quadratic.
"""

from _thread import allocate_lock
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Generic, TypeVar

from toolchain.base import paths

Value = TypeVar("Value")
Entry = tuple[str, str, Value]
"""A task, a path, and what the task's row says of that path."""


class ByPath(Generic[Value]):
    def __init__(self, changes: Sequence[str], row: Callable[[str], Mapping[str, Value] | None]) -> None:
        """`changes` are those of the table, which this follows. `row` gives the row of a task."""
        self._changes = changes
        self._row = row
        self._followed = 0
        self._places: dict[str, list[str]] = {}
        """For each task, the folded paths of its row."""
        self._entries: dict[str, list[Entry[Value]]] = {}
        self._inner: dict[str, set[str]] = {}
        """For each folder, the paths directly in it that lead to an entry, or once did."""
        self._lock = allocate_lock()

    def at(self, path: str) -> list[Entry[Value]]:
        return self._found([paths.folded(path)])

    def around(self, path: str) -> list[Entry[Value]]:
        """The entries at a path, and at the folders around it."""
        place = paths.folded(path)
        return self._found((place, *paths.parents(place)))

    def within(self, folder: str) -> list[Entry[Value]]:
        """The entries at a folder and under it."""
        return self._found(self._under(paths.folded(folder)))

    def _found(self, places: Iterable[str]) -> list[Entry[Value]]:
        with self._lock:
            news = self._changes[self._followed :]
            self._followed += len(news)
            for task in dict.fromkeys(news):
                self._enter(task)
            return [entry for place in places for entry in self._entries.get(place, ())]

    def _under(self, folder: str) -> Iterable[str]:
        """This is lazy, so it sees what `_found` enters first."""
        pending = [folder]
        while pending:
            yield (place := pending.pop())
            pending += self._inner.get(place, ())

    def _enter(self, task: str) -> None:
        for place in self._places.pop(task, ()):
            self._entries[place] = [entry for entry in self._entries[place] if entry[0] != task]
        for path, value in (self._row(task) or {}).items():
            place = paths.folded(path)
            self._places.setdefault(task, []).append(place)
            self._entries.setdefault(place, []).append((task, path, value))
            for folder in paths.parents(place):
                if not paths.is_within(place, folder) or place in self._inner.setdefault(folder, set()):
                    break
                self._inner[folder].add(place)
                place = folder
