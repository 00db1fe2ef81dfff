"""The project as a task finds it under `--check`: the working tree, under a layer for each earlier task.

A layer holds what its task wrote, and names what it removed. It never changes once it is made, so
any number of copies can be filled from it at once.
"""

import os
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from toolchain.base import fs, paths
from toolchain.tasks.state.disk import Disk


class Changes(NamedTuple):
    """What a task did to its copy. Paths are named from the project's root."""

    written: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()


class Layer(NamedTuple):
    folder: str
    """A real path is kept `under` it. The working tree is the layer whose folder is empty."""
    changes: Changes = Changes()
    origin: str = ""
    """The top of the mirror in which its files were written. They may still name it."""

    def place_of(self, real: str) -> str:
        return under(self.folder, real) if self.folder else real


WORKING_TREE = Layer("")
_SHARES = "/UNC/"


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
    """What a stack of layers shows."""

    def __init__(self, root: str, layers: Sequence[Layer]) -> None:
        """The layers lie on the working tree, the first lowest."""
        self._root = root
        self._masked: dict[Layer, set[str]] = {WORKING_TREE: set()}
        for layer in layers:
            self.add(layer)

    def add(self, layer: Layer) -> None:
        self.hide(layer.changes.removed)
        self._masked[layer] = set()

    def hide(self, names: Collection[str], *, but_in: Collection[Layer] = ()) -> None:
        """Take these paths, and all under them, out of the view."""
        for layer, masked in self._masked.items():
            if layer not in but_in:
                masked.update(map(paths.folded, names))

    @property
    def layers(self) -> list[Layer]:
        """All but the working tree, the highest first."""
        return [layer for layer in reversed(self._masked) if layer.folder]

    def hidden_paths(self) -> list[str]:
        """Where each thing that is hidden lies on disk."""
        return [self._place(layer, name) for layer, masked in self._masked.items() for name in masked]

    def source(self, name: str) -> str | None:
        """Where the file or folder lies that the view shows under a name."""
        folded = paths.folded(name)
        shown = (it for it in reversed(self._masked) if not paths.is_in_any(folded, self._masked[it]))
        return next(filter(fs.lexists, (self._place(layer, name) for layer in shown)), None)

    def names(self, folder: str) -> set[str]:
        """What the view shows in a folder."""
        places = (self._place(it, folder) for it in self._masked)
        found = {name for place in places for name in fs.names_in(place)}
        inner = paths.joined(self._root, folder)
        return {it for it in found if self.source(paths.relative(paths.child(inner, it), self._root))}

    def files(self, names: Iterable[str]) -> dict[str, str]:
        """The source of each of the names that is a file or a link."""
        sources = {name: source for name in names if (source := self.source(name))}
        return {name: it for name, it in sources.items() if fs.is_link(it) or os.path.isfile(fs.long(it))}

    def written(self) -> set[str]:
        """What the layers have put over the working tree."""
        return {name for layer in self._masked for name in layer.changes.written}

    def _place(self, layer: Layer, name: str) -> str:
        return layer.place_of(paths.joined(self._root, name))
