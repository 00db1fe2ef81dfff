"""Merge the models that either side changed, and compile the result."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.base.diagnostics import Diagnostic, Findings
from toolchain.formats.threeway import Merger
from toolchain.language.compiler import compile_surfaces
from toolchain.language.definition import language
from toolchain.mps.merging.nodes import Merge
from toolchain.mps.merging.printing import print_models
from toolchain.mps.merging.table import CONCEPT, NAMED, Key, Table
from toolchain.mps.nodes import Model, ModelFile
from toolchain.mps.reader import ROOT_SUFFIX, read_file
from toolchain.mps.repository import Repository
from toolchain.surface.reader import Source
from toolchain.surface.writer import surface_bytes


@dataclass
class MergedModels:
    contents: dict[Path, bytes]
    surfaces: dict[str, bytes | None] = field(default_factory=dict)
    """The JSON of each surface in the merged models, by id. None if it has a mistake."""
    known_as: dict[str, str] = field(default_factory=dict)
    """By id, the name under which conflicts mention the surface."""


class Models:
    """Three versions of some model files."""

    def __init__(
        self,
        versions: list[dict[Path, bytes]],
        settled: Mapping[Path, bytes | None],
        others: Collection[ModelFile] | None,
    ) -> None:
        """Read the files. One that an author has `settled` stands in for what it holds, in all three.

        `others` are the rest of the project's model files, or None if its surfaces are not compiled.
        """
        final = [read_file(path, content) for path, content in settled.items() if content is not None]
        self._others = others
        self._versions = []
        final_by_model = defaultdict(set)
        for file in final:
            final_by_model[file.model_id].add(_holding(file))
        for version in versions:
            saved = [read_file(path, content) for path, content in version.items() if path not in settled]
            open_ = [file for file in saved if not _stands_in(final_by_model[file.model_id], file)]
            self._versions.append([*final, *open_])

    def merge(self, merger: Merger) -> MergedModels:
        links = (link for shape in language().shapes.values() for link in shape.links.values())
        base, ours, theirs = map(Table, self._versions)
        merge = Merge(base, ours, theirs, merger, {link.key: link.many for link in links})
        contents = print_models(merge)
        if self._others is None:
            return MergedModels(contents)
        mistakes = Findings()
        sources = self._compile([read_file(*part) for part in contents.items()], mistakes)
        if mistakes.failed:
            sound = [self._compile(side, Findings()) for side in self._versions[1:]]
            first = {(found.place.subject or "").split(" > ")[0]: found for found in reversed(mistakes)}
            for id, root in _surface_roots(merge.result).items():
                names = [table.items.get(root, {}).get(NAMED) for table in (ours, theirs)]
                if id in first and id not in sources and names[0] in sound[0] and names[1] in sound[1]:
                    _choose_whole(merge, root, first[id])
            contents = print_models(merge)
            sources = self._compile([read_file(*part) for part in contents.items()], Findings())
        merged = MergedModels(contents)
        for id, root in _surface_roots(merge.result).items():
            merged.surfaces[id] = surface_bytes(sources[id].surface) if id in sources else None
            merged.known_as[id] = merge.words.name(root)
        return merged

    def _compile(self, parts: list[ModelFile], findings: Findings) -> dict[str, Source]:
        by_model: dict[str, list[ModelFile]] = {}
        merged = {file.model_id for file in parts}
        others = (file for file in self._others or () if file.model_id not in merged)
        for file in sorted([*parts, *others], key=lambda file: file.path.suffix == ROOT_SUFFIX):
            by_model.setdefault(file.model_id, []).append(file)
        models = {id: Model(parts) for id, parts in by_model.items()}
        return compile_surfaces(Repository(models=models), findings)


def _choose_whole(merge: Merge, root: Key, mistake: Diagnostic) -> None:
    """Ask about a surface that is sound on each side, and whose merged form breaks a rule."""
    what = f"the whole surface, because in the merged one {mistake.message}"
    merge.take_root(root, merge.words.at(root).decide(what, "changes it", "changes it"))


def _surface_roots(table: Table) -> dict[str, Key]:
    surface = language().named["Surface"].key
    return {str(item.get(NAMED)): key for key, item in table.items.items() if item.get(CONCEPT) == surface}


def _stands_in(final: Collection[tuple[str, ...] | None], file: ModelFile) -> bool:
    """Whether a settled file of the same model holds what this one does, perhaps under another name."""
    held = _holding(file)
    return bool(final) and (held is None or None in final or held in final)


def _holding(file: ModelFile) -> tuple[str, ...] | None:
    """The ids of a file's roots, or None if it holds its whole model."""
    return None if file.path.suffix == ".mps" else tuple(root.id for root in file.roots)
