"""The working tree, with what a sparse checkout leaves out of it, so that nothing passes for removed."""

import shutil
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import Place
from toolchain.project.diff.snapshot import PathIndex, Snapshot


class WholeTree:
    """Hands out complete files and folders. One that is incomplete on disk is put together in `top`."""

    def __init__(self, root: Path, top: Path) -> None:
        self._root = root
        left_out = git.left_out(root)
        self._head = Snapshot(root, "HEAD", top) if left_out else None
        self._absent = PathIndex(files.normal(self._head.here / name) for name in left_out if self._head)

    def whole(self, path: Path) -> Path:
        """Give the path itself if all of it is checked out, and otherwise a complete copy."""
        if self._head is None:
            return path
        path = self._original(path)
        copy = files.normal(self._head.here / git.relative(path, self._root))
        missing = list(self._absent.under(copy))
        if not missing:
            return path
        self._head.require_inside(copy)
        self._head.export(*missing)
        for file in filter(Path.is_file, files.walk(path)):
            files.make_folder((copy / file.relative_to(path)).parent)
            shutil.copyfile(file, copy / file.relative_to(path))
        return copy

    def place(self, place: Place) -> Place:
        """Name the file of the working tree where `place` names its copy."""
        return place._replace(file=files.shown(self._original(Path(place.file)))) if place.file else place

    def _original(self, path: Path) -> Path:
        return self._head.in_working_tree(path) if self._head and self._head.holds(path) else path
