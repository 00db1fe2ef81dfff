"""Keep an edit from moving a parameter to another field of its name, where the JSON is the source.

With models, `adopt` compares an edit with the model. Without them, `build` compares it with the surface
that it last built, which is kept in `.planish/built/`, or else with the one in git's last commit.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from toolchain.base import files, git, locations, locks
from toolchain.base.diagnostics import Findings, Refused
from toolchain.project.settings import Project
from toolchain.surface.bindings import lost_bindings
from toolchain.surface.reader import Source, parse_surface


def refuse_slips(project: Project, sources: Mapping[str, Source], contents: Mapping[Path, bytes]) -> None:
    """Raise `Refused` if a parameter that states no source has left its field."""
    paths = {id: project.surface_path(id) for id, source in sources.items() if source.implied}
    built = {id: _last_built(project, id) for id in paths}
    edited = {id: path for id, path in paths.items() if built[id] != contents.get(path)}
    committed = git.stored(project.root, edited.values()) if edited else {}
    findings = Findings()
    for id, path in edited.items():
        earlier = built[id] or committed.get(path)
        # What is committed came with a checkout, and is no edit.
        if earlier and committed.get(path) != contents.get(path):
            with suppress(Refused):
                findings.extend(lost_bindings(parse_surface(path, earlier).surface, sources[id]))
    findings.refuse_if_failed()


def remember(project: Project, sources: Mapping[str, Source], contents: Mapping[Path, bytes]) -> None:
    """Keep each surface as it has just been built."""
    for id in sources:
        if content := contents.get(project.surface_path(id)):
            files.write(_file(project, id), content)


def _last_built(project: Project, id: str) -> bytes | None:
    with suppress(Refused):
        return files.read(_file(project, id))
    return None


def _file(project: Project, id: str) -> Path:
    return project.root / f"{locations.STATE}/built/{locks.label(id)}.json"
