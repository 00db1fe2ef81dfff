"""The project as a task finds it under `--check`: the working tree, under a layer for each earlier task.

A layer holds what its task wrote, and names what it removed. It never changes once it is made, so
any number of copies can be filled from it at once.
"""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from functools import cache, reduce
from typing import NamedTuple

from toolchain.base import fs, paths
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.state.disk import Disk


class Changes(NamedTuple):
    """What a task did to its copy. Paths are named from the project's root."""

    written: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()


class Layer(NamedTuple):
    folder: str
    """Where its files are kept, each `under` its real path. For the working tree this is the empty text."""
    changes: Changes = Changes()
    origin: str = ""
    """The top of the mirror in which its files were written. They may still name it."""
    task: str = ""

    def place_of(self, real: str) -> str:
        return under(self.folder, real) if self.folder else real


WORKING_TREE = Layer("")
_SHARES = "/UNC/"


@cache
def real_path(root: str, name: str) -> str:
    """Join a name to the root. The result is kept, because each task of a check asks for the same names."""
    return paths.joined(root, name)


def under(top: str, real: str) -> str:
    """Where a real path appears in a folder that stands for the whole machine. A drive is a folder there."""
    if real.startswith("//"):
        return top + _SHARES + real[2:].rstrip("/")
    return (top + real if real.startswith("/") else f"{top}/{real.replace(':', '', 1)}").rstrip("/")


def real_of(top: str, path: str) -> str:
    """The inverse of `under`."""
    rest = path.removeprefix(top) or "/"
    if not paths.HAS_DRIVES:
        return rest
    if rest.startswith(_SHARES):
        return paths.joined("//" + rest.removeprefix(_SHARES), "")
    drive, _, inner = rest[1:].partition("/")
    return f"{drive}:/{inner}" if len(drive) == 1 else path


def lift(disk: Disk, root: str, layer: Layer) -> None:
    """Put a layer's files in its folder, from the `disk` of a copy of `root`. That must not be used again."""
    for name in sorted(layer.changes.written):
        source = fs.long(disk.path(name))
        target = fs.long(layer.place_of(paths.joined(root, name)))
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if fs.is_link(source):
            fs.rename(source, target)
        elif os.path.isdir(source):
            os.makedirs(target, exist_ok=True)
        elif os.path.isfile(source):
            os.link(source, target)


class View:
    """What a stack of layers shows. Names start from the project's root. What it shows never changes.

    A check has as many layers as tasks, so a name is sought only in the layers that wrote on its way or
    under it. The views that are made from one another share the index of those, since it does no harm
    to seek in a layer too many.
    """

    def __init__(self, root: str) -> None:
        """Show the working tree alone."""
        self._root = root
        self._stack: tuple[Layer, ...] = (WORKING_TREE,)
        """A layer's position here is its height."""
        self._hidden: dict[tuple[int, str], str] = {}
        """By height and `_key`, where each thing that is hidden lies on disk."""
        self._wrote: defaultdict[str, list[int]] = defaultdict(list)
        """By `_key`, the heights of the layers that wrote there."""
        self._wrote_under: defaultdict[str, list[int]] = defaultdict(list)
        """The same, for those that wrote something under it."""

    def with_layer(self, layer: Layer) -> "View":
        """This view with a layer on top."""
        written, removed = layer.changes
        # Each task's observer is told of all that is hidden, so that is kept short.
        outermost = (name for name in removed if removed.isdisjoint(paths.parents(name)))
        view = self.hiding(name for name in outermost if not self._is_overwritten(name, layer))
        view._stack += (layer,)
        keys = set(map(self._key, written))
        for key in keys:
            self._wrote[key].append(len(self._stack))
        for folder in {folder for key in keys for folder in paths.parents(key)}:
            self._wrote_under[folder].append(len(self._stack))
        return view

    def without_layer_of(self, task: str) -> "View":
        """The view that the layers of all other tasks make."""
        others = [layer for layer in self.layers if layer.task != task]
        if len(others) == len(self.layers):
            return self
        return reduce(View.with_layer, reversed(others), View(self._root))

    def hiding(self, names: Iterable[str], but_in: Callable[[Layer], bool] = lambda _: False) -> "View":
        """This view without these paths, and all under them."""
        view = copy(self)
        view._hidden = self._hidden | {
            (height, self._key(name)): self._place(height, name)
            for name in names
            for height in self._heights_for(name)
            if not but_in(self._stack[height])
        }
        return view

    @property
    def layers(self) -> tuple[Layer, ...]:
        """The highest first, and without the working tree."""
        return self._stack[:0:-1]

    def hidden_paths(self) -> tuple[str, ...]:
        """Where each thing that is hidden lies on disk."""
        return tuple(self._hidden.values())

    def source(self, name: str) -> str | None:
        """Where the file or folder lies that the view shows under a name."""
        way = self._way(name)
        for height in self._heights_for(name):
            is_hidden = any((height, step) in self._hidden for step in way)
            if not is_hidden and fs.lexists(place := self._place(height, name)):
                return place
        return None

    def places(self, name: str) -> list[str]:
        """Each place on disk where the working tree or a layer may have something under a name."""
        return [self._place(height, name) for height in self._heights_for(name)]

    def names(self, folder: str) -> set[str]:
        """What the view shows in a folder."""
        found = {name for place in self.places(folder) for name in fs.names_in(place)}
        inner = paths.joined(self._root, folder)
        return {it for it in found if self.source(paths.relative(paths.child(inner, it), self._root))}

    def files(self, names: Iterable[str]) -> dict[str, str]:
        """The source of each of the names that is a file or a link."""
        sources = {name: source for name in names if (source := self.source(name))}
        return {name: it for name, it in sources.items() if fs.is_link(it) or os.path.isfile(fs.long(it))}

    def written(self) -> set[str]:
        """What the layers have put over the working tree."""
        return {name for layer in self._stack for name in layer.changes.written}

    def is_generated(self, name: str) -> bool:
        """Whether the view shows a file or a link under a name that a layer wrote."""
        writers = (self._stack[height].changes.written for height in self._heights_for(name))
        return any(name in written for written in writers) and bool(self.files([name]))

    def generated_near(self, folder: str) -> Iterator[str]:
        """Yield each generated file that is under a folder, or on the way to it. Some may come twice."""
        for height in self._heights_for(folder):
            near = filter(Pattern(folder, "").touches, self._stack[height].changes.written)
            yield from filter(self.is_generated, near)

    def _is_overwritten(self, name: str, layer: Layer) -> bool:
        """Whether a layer has a file at a name, and no folder lies below it. The file then covers all."""
        own = layer.place_of(real_path(self._root, name))
        return os.path.isfile(own) and not any(map(os.path.isdir, self.places(name)))

    def _heights_for(self, name: str) -> list[int]:
        """The layers that may have something at a name, the highest first. The working tree is the last."""
        heights = {0, *self._wrote_under.get(self._key(name), ())}
        # What a layer wrote on the way to the name may be a link to a folder.
        for step in self._way(name):
            heights.update(self._wrote.get(step, ()))
        return sorted((it for it in heights if it < len(self._stack)), reverse=True)

    def _key(self, name: str) -> str:
        """One text for all names of a path, even for those that leave the root and come back."""
        return paths.folded(real_path(self._root, name))

    def _way(self, name: str) -> tuple[str, ...]:
        key = self._key(name)
        return (key, *paths.parents(key))

    def _place(self, height: int, name: str) -> str:
        return self._stack[height].place_of(real_path(self._root, name))
