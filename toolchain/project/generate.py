"""From a project's sources to the files that it should hold.

`build` writes this result and `check` compares it, so the two cannot disagree.
Nothing is cached, and nothing is written.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.a2ui.lower import Screen
from toolchain.base import files
from toolchain.base.diagnostics import Findings, Fix, Refused
from toolchain.gate.compare import Artifact
from toolchain.mps.repository import Repository
from toolchain.project.goldens import Case, Goldens
from toolchain.project.settings import SURFACE_SUFFIX, Project
from toolchain.project.sources import Sources
from toolchain.surface.reader import MAX_BYTES, Source
from toolchain.surface.writer import surface_bytes

BUILD = Fix(("planish", "build"), destroys=False)
"""The command that writes what is generated."""


@dataclass(eq=False, repr=False)
class Generated:
    """The files that a project should hold, beside those that it does."""

    sources: dict[str, Source]
    """The chosen surfaces that have no mistake, by id."""
    sources_failed: bool
    """True after any mistake in a model or a surface, which is graver than one in a case."""
    cases: list[Case] = field(default_factory=list)
    confirmed: list[Path] = field(default_factory=list)
    """The goldens that were found equal and not kept. They are in none of the other fields."""
    starters: dict[Path, bytes] = field(default_factory=dict)
    """Data for the surfaces that have no case yet. Their goldens are among the expected files."""
    expected: dict[Path, Artifact] = field(default_factory=dict)
    found: dict[Path, bytes] = field(default_factory=dict)
    """What is on disk at the expected paths, and at orphaned ones."""
    models: Repository = field(default_factory=Repository)
    """The models that `generate` read."""


def generate(sources: Sources, ids: Sequence[str], findings: Findings) -> Generated:
    """Generate the files of the surfaces that `ids` names, or of all if it is empty."""
    # A mistake in any model counts, also in one that was not asked for.
    surfaces = sources.read(findings)
    sources.check_named(ids, findings)
    asked = set(ids)
    generated = artifacts(sources.project, surfaces, lambda id: not asked or id in asked, findings)
    generated.models = sources.models
    return generated


def artifacts(
    project: Project,
    surfaces: Mapping[str, Source],
    wanted: Callable[[str], bool],
    findings: Findings,
    *,
    keep_equal: bool = True,
) -> Generated:
    """Generate the files of the wanted surfaces, and read what is on disk under any wanted id.

    `findings` holds the mistakes that were met in reading `surfaces`. Goldens are most of the memory,
    so a caller that needs only those that differ from the disk turns `keep_equal` off.
    """
    chosen = {id: source for id, source in surfaces.items() if wanted(id)}
    generated = Generated(chosen, sources_failed=findings.failed)
    _add_surfaces(project, generated, findings)
    present = _surface_files(project, wanted)
    if project.goldens:
        folder = Goldens(project.goldens, wanted)
        present += _add_goldens(folder, project, generated, findings, keep_equal)
        if not generated.sources_failed:
            folder.report_unused(generated.sources, findings)
    # After a mistake, a file may only look orphaned because its source could not be read.
    if generated.sources_failed:
        present = []
    for path in {*generated.expected, *present}:
        _add_found(path, generated, findings)
    return generated


def _surface_files(project: Project, wanted: Callable[[str], bool]) -> list[Path]:
    """List the files on disk that stand where the surface of a wanted id would."""
    moved = {path: id for id, path in project.surface_files.items()}
    return [
        path
        for path in project.surface_paths()
        if wanted(moved.get(path) or path.name.removesuffix(SURFACE_SUFFIX))
    ]


def _add_found(path: Path, generated: Generated, findings: Findings) -> None:
    """Note what is on disk at the path. What is there but cannot be read is reported, and not compared."""
    try:
        content = files.read(path)
    except Refused as refused:
        if path.exists():
            findings.extend(refused.diagnostics)
            generated.expected.pop(path, None)
        return
    # Keeping equal bytes once halves the memory of a large check.
    expected = generated.expected.get(path)
    generated.found[path] = expected.content if expected and expected.content == content else content


def _add_surfaces(project: Project, generated: Generated, findings: Findings) -> None:
    for id, source in generated.sources.items():
        path = project.surface_path(id)
        content = surface_bytes(source.surface)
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


def _add_goldens(
    folder: Goldens, project: Project, generated: Generated, findings: Findings, keep_equal: bool
) -> list[Path]:
    """Add the golden of each case. Return the goldens on disk that are still to be compared."""
    unknown = []
    for source in generated.sources.values():
        screen = Screen(source.surface, project.lowering)
        cases = folder.cases(screen, findings)
        if not cases:
            starter, data = folder.starter(screen)
            generated.starters[starter.data_path] = data
            cases = {starter.golden_path: starter}
        for path, case in cases.items():
            if case is None:
                unknown.append(path)
            elif not keep_equal and _is_on_disk(case):
                generated.confirmed.append(path)
            else:
                generated.cases.append(case)
                made_from = (*source.files, case.data_path)
                generated.expected[path] = Artifact(case.golden, made_from, source_kind="case")
    settled = {*unknown, *generated.confirmed}
    return [path for path in folder.present if path not in settled]


def _is_on_disk(case: Case) -> bool:
    with suppress(Refused):
        return files.read(case.golden_path) == case.golden
    return False
