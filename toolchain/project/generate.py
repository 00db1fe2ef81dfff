"""From a project's sources to the files that it should hold.

`build` writes this result and `check` compares it, so the two cannot disagree.
Nothing is cached, and nothing is written.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from toolchain.a2ui.lower import Screen
from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused
from toolchain.formats import jsontext
from toolchain.gate.compare import Artifact
from toolchain.project.goldens import Case, Goldens
from toolchain.project.settings import SURFACE_SUFFIX, Project
from toolchain.project.sources import Sources
from toolchain.surface.reader import MAX_BYTES, Source
from toolchain.surface.writer import surface_bytes


@dataclass
class Generated:
    sources: dict[str, Source]
    """The chosen surfaces that have no mistake, by id."""
    sources_failed: bool
    """True after any mistake in a model or a surface, which is graver than one in a case."""
    cases: list[Case] = field(default_factory=list)
    starters: dict[Path, bytes] = field(default_factory=dict)
    """Data for the surfaces that have no case yet. Their goldens are among the expected files."""
    expected: dict[Path, Artifact] = field(default_factory=dict)
    found: dict[Path, bytes] = field(default_factory=dict)
    """What is on disk at the expected paths, and at orphaned ones."""


class Choice(NamedTuple):
    """Which surfaces and files to judge: those named or all, and of these one process's share."""

    ids: tuple[str, ...] = ()
    share: int = 0
    shares: int = 1

    def in_share(self, id: str) -> bool:
        return self.shares == 1 or crc32(os.fsencode(id)) % self.shares == self.share

    def wants(self, id: str) -> bool:
        return self.in_share(id) and (not self.ids or id in self.ids)


def generate(project: Project, ids: Sequence[str], findings: Findings) -> Generated:
    """The artifacts of the surfaces named by `ids`, or of all."""
    return artifacts(Sources(project, findings), Choice(tuple(ids)), findings)


def artifacts(sources: Sources, choice: Choice, findings: Findings) -> Generated:
    project = sources.project
    # A mistake in any model counts, also in one that was not asked for.
    read = sources.read(findings, choice.in_share)
    if not findings.failed:
        sources.check_named(choice.ids, findings)
    generated = Generated({id: source for id, source in read.items() if choice.wants(id)}, findings.failed)
    _add_surfaces(project, generated, findings)
    present = _surface_files(project, choice)
    if project.goldens:
        folder = Goldens(project.goldens, choice.wants)
        present += _add_goldens(folder, project, generated, findings)
        if not generated.sources_failed:
            folder.report_unused(generated.sources, findings)
    # After a mistake, a file may only look orphaned because its source could not be read.
    for path in {*generated.expected, *(() if generated.sources_failed else present)}:
        try:
            generated.found[path] = _on_disk(path, generated.expected.get(path))
        except Refused as refused:
            if path.exists():
                findings.extend(refused.diagnostics)
                generated.expected.pop(path, None)
    return generated


def _surface_files(project: Project, choice: Choice) -> list[Path]:
    """Those on disk that stand where a chosen surface's would."""
    moved = {path: id for id, path in project.surface_files.items()}
    ids = {
        path: moved.get(path) or path.name.removesuffix(SURFACE_SUFFIX) for path in project.surface_paths()
    }
    return [path for path, id in ids.items() if choice.wants(id)]


def _on_disk(path: Path, expected: Artifact | None) -> bytes:
    """Equal bytes are kept once, which halves the memory of a large check."""
    content = files.read(path)
    return expected.content if expected and expected.content == content else content


def _add_surfaces(project: Project, generated: Generated, findings: Findings) -> None:
    for id, source in generated.sources.items():
        path, content = project.surface_path(id), surface_bytes(source.surface)
        if path in generated.expected:
            message = f"two surfaces would be written to `{files.shown(path)}`"
            findings.error("settings/invalid", message, project.locate(("surface-files",)))
            generated.sources_failed = True
        if len(content) > MAX_BYTES:
            message = f"the JSON of `{id}` would be larger than the limit of {MAX_BYTES // files.MIB} MiB"
            findings.error("surface/too-large", message, source.locate(()), "split the surface")
            generated.sources_failed = True
        if project.models:
            generated.expected[path] = Artifact(content, source.files, source.locate, "model")
        else:
            generated.expected[path] = Artifact(content)


def _add_goldens(folder: Goldens, project: Project, generated: Generated, findings: Findings) -> list[Path]:
    """Returns the goldens on disk that are to be judged."""
    unknown = set()
    for source in generated.sources.values():
        screen = Screen(source.surface, project.lowering)
        cases = folder.cases(screen, findings)
        if not cases:
            starter, data = folder.starter(screen)
            generated.starters[starter.data_path] = data
            cases = {starter.golden_path: starter}
        for path, case in cases.items():
            if case is None:
                unknown.add(path)
            else:
                generated.cases.append(case)
                content, made_from = jsontext.dumps(case.messages), (*source.files, case.data_path)
                generated.expected[path] = Artifact(content, made_from, source_kind="case")
    return [path for path in folder.present if path not in unknown]
