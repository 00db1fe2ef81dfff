"""The project as a task finds it under `--check`: the working tree, under a layer for each earlier task.

A layer holds what its task wrote, and names what it removed. It never changes once it is made, so
any number of copies can be filled from it at once.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from toolchain.base import fs, paths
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


def lift(copy: Disk, changes: Changes, root: str, folder: str, origin: str) -> Layer:
    """Make a layer in `folder` of the changes in a copy of `root`. The copy must not be used again."""
    layer = Layer(folder, changes, origin)
    for name in sorted(changes.written):
        source = fs.long(copy.path(name))
        target = fs.long(layer.place_of(paths.joined(root, name)))
        os.makedirs(os.path.dirname(target), exist_ok=True)
        if fs.is_link(source):
            fs.rename(source, target)
        elif os.path.isdir(source):
            os.makedirs(target, exist_ok=True)
        elif os.path.isfile(source):
            os.link(source, target)
    return layer


class View:
    """What a stack of layers shows. Names start from the project's root.

    A name is sought only in the layers that wrote on its way or under it, since a check has as many
    layers as tasks.
    """

    def __init__(self, root: str, layers: Sequence[Layer]) -> None:
        """Stack the layers on the working tree, the first lowest."""
        self._root = root
        self._stack = [WORKING_TREE]
        """A layer's position here is its height."""
        self._masked: defaultdict[int, set[str]] = defaultdict(set)
        """By height, the folded names that are hidden."""
        self._wrote: defaultdict[str, list[int]] = defaultdict(list)
        """By folded name, the heights of the layers that wrote it."""
        self._wrote_under: defaultdict[str, list[int]] = defaultdict(list)
        """The same, for those that wrote something under it."""
        for layer in layers:
            self.add(layer)

    def add(self, layer: Layer) -> None:
        """Put a layer on top."""
        self.hide(layer.changes.removed)
        if not layer.changes.written:
            return
        height = len(self._stack)
        self._stack.append(layer)
        written = set(map(paths.folded, layer.changes.written))
        for name in written:
            self._wrote[name].append(height)
        for folder in {folder for name in written for folder in paths.parents(name)}:
            self._wrote_under[folder].append(height)

    def hide(self, names: Collection[str], *, but_in: Collection[Layer] = ()) -> None:
        """Take these paths, and all under them, out of the view."""
        spared = set(but_in)
        for name in names:
            for height in self._heights_for(name):
                if self._stack[height] not in spared:
                    self._masked[height].add(paths.folded(name))

    @property
    def layers(self) -> list[Layer]:
        """The layers that hold something, the highest first and without the working tree."""
        return self._stack[:0:-1]

    def hidden_paths(self) -> list[str]:
        """Where each thing that is hidden lies on disk."""
        return [self._place(height, name) for height, masked in self._masked.items() for name in masked]

    def source(self, name: str) -> str | None:
        """Where the file or folder lies that the view shows under a name."""
        folded = paths.folded(name)
        for height in self._heights_for(name):
            is_hidden = paths.is_in_any(folded, self._masked.get(height, frozenset()))
            if not is_hidden and fs.lexists(place := self._place(height, name)):
                return place
        return None

    def names(self, folder: str) -> set[str]:
        """What the view shows in a folder."""
        places = (self._place(height, folder) for height in self._heights_for(folder))
        found = {name for place in places for name in fs.names_in(place)}
        inner = paths.joined(self._root, folder)
        return {it for it in found if self.source(paths.relative(paths.child(inner, it), self._root))}

    def files(self, names: Iterable[str]) -> dict[str, str]:
        """The source of each of the names that is a file or a link."""
        sources = {name: source for name in names if (source := self.source(name))}
        return {name: it for name, it in sources.items() if fs.is_link(it) or os.path.isfile(fs.long(it))}

    def written(self) -> set[str]:
        """What the layers have put over the working tree."""
        return {name for layer in self._stack for name in layer.changes.written}

    def _heights_for(self, name: str) -> Iterable[int]:
        """The layers that may have something at a name, the highest first. The working tree is the last."""
        if name in ("", ".") or paths.is_outside(name):
            return reversed(range(len(self._stack)))
        folded = paths.folded(name)
        heights = {0, *self._wrote_under.get(folded, ())}
        # What a layer wrote on the way to the name may be a link to a folder.
        for step in (folded, *paths.parents(folded)):
            heights.update(self._wrote.get(step, ()))
        return sorted(heights, reverse=True)

    def _place(self, height: int, name: str) -> str:
        return self._stack[height].place_of(real_path(self._root, name))
