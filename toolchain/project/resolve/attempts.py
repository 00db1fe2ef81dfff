"""Merge all the sources in memory, under some choice for each conflict."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Refused
from toolchain.bundle.recipe import RECIPE
from toolchain.formats.threeway import Conflict, Merger, Side
from toolchain.mps import modules
from toolchain.mps.merging.table import is_model_file
from toolchain.mps.reader import read_file
from toolchain.project.diff.stretches import stretches
from toolchain.project.resolve.models import MergedModels, Models
from toolchain.project.resolve.sides import Sides
from toolchain.project.resolve.texts import merge_text
from toolchain.project.settings import DATA_SUFFIX, GOLDEN_SUFFIX, SURFACE_SUFFIX, Project, is_named

Contents = dict[Path, bytes | None]
"""None stands for no file."""


@dataclass
class Attempt:
    sources: Contents
    models: MergedModels
    conflicts: list[Conflict]


class Merging:
    """The merge of a project's sources, apart from those that an author has settled."""

    def __init__(
        self, project: Project, sides: Sides, paths: Collection[Path], settled: Mapping[Path, bytes | None]
    ) -> None:
        self._sides = sides
        self._paths = sorted(paths)
        self.settled = settled
        model_paths = list(filter(is_model_file, self._paths))
        others = None
        if model_paths and not project.exporter:
            others = []
            for path in sorted(sides.trees.ours.keys() - paths):
                # `build` reports a model that cannot be read, if it is one of the project's.
                with suppress(Refused):
                    others += [read_file(path)] if _is_model(project, path) else []
        versions = [sides.read(tree, model_paths) for tree in sides.trees]
        self._models = Models(versions, {p: settled[p] for p in model_paths if p in settled}, others)
        self.ours = self.attempt(lambda _: "ours")
        """The result if our side wins every conflict."""
        self.theirs = self.attempt(lambda _: "theirs") if self.ours.conflicts else self.ours

    def attempt(self, choose: Callable[[Conflict], Side]) -> Attempt:
        met: dict[Conflict, Side] = {}

        def note(conflict: Conflict) -> Side:
            return met.setdefault(conflict, choose(conflict))

        models = self._models.merge(Merger(note))
        sources: Contents = {}
        for path in self._paths:
            if path in self.settled and not is_model_file(path):
                sources[path] = self.settled[path]
            elif is_model_file(path):
                sources[path] = None
            else:
                by_git = self._sides.read(self._sides.left_by_git, [path]).get(path)
                sources[path] = merge_text(
                    path, self._sides.versions(path), by_git, Merger(note, files.shown(path))
                )
        return Attempt(sources | models.contents, models, list(met))

    @cached_property
    def marked(self) -> Contents:
        """The merged sources, with markers around what the conflicts decide."""
        paths = self.ours.sources | self.theirs.sources
        return {path: either(self.ours.sources.get(path), self.theirs.sources.get(path)) for path in paths}


def either(ours: bytes | None, theirs: bytes | None) -> bytes | None:
    """Write two contents of a file as one, with git's conflict markers wherever they differ."""
    if ours == theirs:
        return ours
    our_lines = _lines(ours)
    their_lines = _lines(theirs)
    lines = []
    for our_span, their_span, is_equal in stretches(our_lines, their_lines):
        our_part = [our_lines[index] for index in our_span]
        their_part = [their_lines[index] for index in their_span]
        if is_equal:
            lines += our_part
        else:
            lines += [b"<<<<<<< ours", *our_part, b"=======", *their_part, b">>>>>>> theirs"]
    return b"\n".join(lines) + b"\n"


def source_paths(project: Project, sides: Sides) -> set[Path]:
    """Find the sources that either side changed. A file-per-root model counts with all of its files."""
    paths = {path for path in sides.touched if _is_source(project, path)}
    folders = {path.parent for path in paths if is_model_file(path) and path.suffix != ".mps"}
    known = [*sides.trees.base, *(path for folder in folders for path in files.walk(folder))]
    return paths | {p for p in known if p.parent in folders and is_model_file(p) and p.suffix != ".mps"}


def is_generated(project: Project, path: Path) -> bool:
    is_golden = _is_in(project.goldens, path) and is_named(path, GOLDEN_SUFFIX)
    return is_golden or (bool(project.models) and _is_surface(project, path))


def _lines(content: bytes | None) -> list[bytes]:
    return content.removesuffix(b"\n").split(b"\n") if content else []


def _is_source(project: Project, path: Path) -> bool:
    is_descriptor = path.suffix in modules.SUFFIXES or path.match(modules.PROJECT_FILE.as_posix())
    return (
        _is_model(project, path)
        or (is_descriptor and _is_among_models(project, path))
        or (_is_in(project.goldens, path) and is_named(path, DATA_SUFFIX))
        or (_is_in(project.bundles, path) and path.name == RECIPE)
        or (not project.models and _is_surface(project, path))
    )


def _is_model(project: Project, path: Path) -> bool:
    return is_model_file(path) and _is_among_models(project, path)


def _is_among_models(project: Project, path: Path) -> bool:
    return any(_is_in(folder, path) for folder in project.model_folders)


def _is_surface(project: Project, path: Path) -> bool:
    is_at_home = _is_in(project.surfaces, path) and is_named(path, SURFACE_SUFFIX)
    return is_at_home or path in project.surface_files.values()


def _is_in(folder: Path | None, path: Path) -> bool:
    return folder is not None and path.is_relative_to(folder) and ".." not in path.relative_to(folder).parts
