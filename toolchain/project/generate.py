"""From a project's sources to the files that it should hold.

`build` writes this result and `check` compares it, so the two cannot disagree.
Nothing is cached, and nothing is written.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain import files
from toolchain.diagnostics import Findings, suggest
from toolchain.gate import Artifact
from toolchain.language.compiler import compile_surfaces
from toolchain.mps import repository
from toolchain.project.settings import SURFACE_SUFFIX, Project, key_place
from toolchain.surface.reader import Source, load_surface
from toolchain.surface.writer import surface_bytes


@dataclass(frozen=True)
class Generated:
    sources: dict[str, Source]
    """The chosen surfaces that have no mistake, by id."""
    expected: dict[Path, Artifact]
    found: dict[Path, bytes]
    """What is on disk at the expected paths, and at orphaned ones."""


def generate(project: Project, ids: Sequence[str], findings: Findings) -> Generated:
    """The artifacts of the surfaces named by `ids`, or of all."""
    sources = read_sources(project, findings)
    present = project.surface_paths()
    # After a mistake, a file may only look orphaned because its source could not be read.
    if findings.failed:
        present = []
    elif ids:
        for id in ids:
            if id not in sources and project.surface_path(id) not in present:
                findings.error(
                    "project/unknown-surface", f"there is no surface `{id}`", help=suggest(id, sources)
                )
        present = [path for path in present if path in map(project.surface_path, ids)]
    elif not sources:
        _report_no_surfaces(project, findings)

    sources = {id: source for id, source in sources.items() if not ids or id in ids}
    kind = "model" if project.models else "canonical form"
    expected: dict[Path, Artifact] = {}
    for id, source in sources.items():
        path = project.surface_path(id)
        if path in expected:
            message = f"two surfaces would be written to `{files.shown(path)}`"
            findings.error("settings/invalid", message, key_place(project.settings_file, "surface-files"))
        content = surface_bytes(source.surface)
        expected[path] = (
            Artifact(content, source.files, source.locate, kind)
            if project.models
            else Artifact(content, source_kind=kind)
        )
    found = {}
    for path in {*expected, *present}:
        if path.exists():
            with findings.collecting():
                found[path] = files.read(path)
    return Generated(sources, expected, found)


def read_sources(project: Project, findings: Findings) -> dict[str, Source]:
    if project.models:
        sources = (
            compile_surfaces(repository.load(project.models, findings), findings)
            if project.models.exists()
            else {}
        )
    else:
        sources = _read_json_sources(project, findings)
    for id in project.surface_files.keys() - sources.keys():
        if not findings.failed and not project.surface_files[id].exists():
            message = f"`surface-files` moves `{id}`, but there is no such surface"
            findings.error(
                "project/unknown-surface", message, key_place(project.settings_file, id), suggest(id, sources)
            )
    return sources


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
    if project.models:
        message = f"no model under `{files.shown(project.models)}` holds a surface"
        help = "check the `models` setting, run `planish adopt FILE`, or set `models = false`"
    else:
        message = f"there is no `*{SURFACE_SUFFIX}` under `{files.shown(project.surfaces)}`"
        help = "check the `surfaces` setting"
    findings.error("project/no-surfaces", message, files.place(project.settings_file), help)
