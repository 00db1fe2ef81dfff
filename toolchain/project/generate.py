"""From a project's sources to the files that it should hold.

`build` writes this result and `check` compares it, so the two cannot disagree.
Nothing is cached, and nothing is written.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolchain import files
from toolchain.diagnostics import Findings, Refused, suggest
from toolchain.gate import Artifact
from toolchain.language.compiler import compile_surfaces
from toolchain.mps import repository
from toolchain.project import goldens
from toolchain.project.goldens import Case, Goldens
from toolchain.project.settings import SURFACE_SUFFIX, Project
from toolchain.surface.reader import Source, load_surface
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


def generate(project: Project, ids: Sequence[str], findings: Findings) -> Generated:
    """The artifacts of the surfaces named by `ids`, or of all."""
    return artifacts(project, read_sources(project, findings), ids, findings)


def artifacts(
    project: Project, sources: dict[str, Source], ids: Sequence[str], findings: Findings
) -> Generated:
    present = project.surface_paths()
    if not findings.failed:
        for id in ids:
            if id not in sources and project.surface_path(id) not in present:
                help = suggest(id, sources)
                findings.error("project/unknown-surface", f"there is no surface `{id}`", help=help)
        if not sources:
            _report_no_surfaces(project, findings)
    chosen = {id: source for id, source in sources.items() if not ids or id in ids}
    generated = Generated(chosen, findings.failed)
    _add_surfaces(project, generated, findings)
    if ids:
        present = list(set(present).intersection(map(project.surface_path, ids)))
    if project.goldens:
        present += _add_goldens(Goldens(project.goldens), project, ids, generated, findings)
    # After a mistake, a file may only look orphaned because its source could not be read.
    for path in {*generated.expected, *(() if generated.sources_failed else present)}:
        try:
            generated.found[path] = files.read(path)
        except Refused as refused:
            if path.exists():
                findings.extend(refused.diagnostics)
                generated.expected.pop(path, None)
    return generated


def read_sources(project: Project, findings: Findings) -> dict[str, Source]:
    sources = (
        _read_models(project, project.models, findings)
        if project.models
        else _read_json_sources(project, findings)
    )
    for id in project.surface_files.keys() - sources.keys():
        if not findings.failed and not project.surface_files[id].exists():
            message = f"`surface-files` moves `{id}`, but there is no such surface"
            findings.error(
                "project/unknown-surface",
                message,
                project.locate(("surface-files", id)),
                suggest(id, sources),
            )
    return sources


def _add_surfaces(project: Project, generated: Generated, findings: Findings) -> None:
    for id, source in generated.sources.items():
        path, content = project.surface_path(id), surface_bytes(source.surface)
        if path in generated.expected:
            message = f"two surfaces would be written to `{files.shown(path)}`"
            findings.error("settings/invalid", message, project.locate(("surface-files",)))
            generated.sources_failed = True
        if project.models:
            generated.expected[path] = Artifact(content, source.files, source.locate, "model")
        else:
            generated.expected[path] = Artifact(content)


def _add_goldens(
    folder: Goldens, project: Project, ids: Sequence[str], generated: Generated, findings: Findings
) -> list[Path]:
    """Returns the goldens on disk that are to be judged."""
    unknown = set()
    for source in generated.sources.values():
        cases = folder.cases(source, project.lowering, findings)
        if not cases:
            starter, data = folder.starter(source, project.lowering)
            generated.starters[goldens.data_path(starter)] = data
            cases = {starter.golden_path: starter}
        for path, case in cases.items():
            if case is None:
                unknown.add(path)
            else:
                generated.cases.append(case)
                generated.expected[path] = goldens.artifact(case, source)
    if not ids and not generated.sources_failed:
        folder.report_unused(generated.sources, findings)
    return [path for path in folder.present if path not in unknown and (not ids or path.parent.name in ids)]


def _read_models(project: Project, folder: Path, findings: Findings) -> dict[str, Source]:
    models = repository.load(folder, findings) if folder.exists() else repository.Repository()
    if not project.exporter:
        return compile_surfaces(models, findings)
    from toolchain.language.exporter import export_surfaces

    with findings.collecting():
        if not findings.failed:
            return export_surfaces(*project.exporter, models, findings)
    return {}


def _read_json_sources(project: Project, findings: Findings) -> dict[str, Source]:
    sources = {}
    for path in project.surface_paths():
        with findings.collecting():
            source = load_surface(path)
            home = project.surface_path(source.surface.id)
            if path == home:
                sources[source.surface.id] = source
            else:
                message = f"the surface `{source.surface.id}` belongs in `{files.shown(home)}`"
                findings.error(
                    "surface/misnamed-file",
                    message,
                    source.locate(("id",)),
                    "rename the file, or change `id`",
                )
    return dict(sorted(sources.items()))


def _report_no_surfaces(project: Project, findings: Findings) -> None:
    if project.exporter:
        message, help = "the exporter returned no surface", "check the `models` setting"
    elif project.models:
        message = f"no model under `{files.shown(project.models)}` holds a surface"
        help = "check the `models` setting, run `planish adopt FILE`, or set `models = false`"
    else:
        message = f"there is no `*{SURFACE_SUFFIX}` under `{files.shown(project.surfaces)}`"
        help = "check the `surfaces` setting"
    findings.error("project/no-surfaces", message, files.place(project.settings_file), help)
