"""Where a project's surfaces come from: models of the surface language, an exporter, or JSON files."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import NOWHERE, Diagnostic, Findings, Refused, suggest
from toolchain.formats import jsontext
from toolchain.language.compiler import compile_surfaces, surface_ids
from toolchain.language.definition import language
from toolchain.mps import jars, repository
from toolchain.project.settings import GOLDEN_SUFFIX, SETTINGS_FILES, SURFACE_SUFFIX, Project, is_named
from toolchain.project.skipped import report_skipped, resembles
from toolchain.surface.bindings import implied_inputs
from toolchain.surface.reader import Source, load_surface

_SETTINGS_TABLE = re.compile(rb"^[ \t]*\[tool\.planish[].]", re.MULTILINE)


def load_models(project: Project, findings: Findings) -> repository.Repository:
    """Load the models in all the folders that the settings name. `models` itself need not exist yet."""
    for index, path in enumerate(project.more_models):
        # `diff` takes each entry from git, and a descriptor alone would come without its models.
        if path.is_file() and not jars.holding(path):
            message = f"`{files.shown(path)}` is a file, and `more-models` takes folders and jars"
            findings.error("settings/invalid", message, project.locate(("more-models", index)))
    own = [project.models] if project.models and project.models.exists() else []
    paths = [*own, *project.more_models]
    if not paths:
        return repository.Repository()
    return repository.load(paths[0], findings, paths[1:], project.path_variables)


class Sources:
    """A project's surfaces. Files are loaded at once, and a model's roots are compiled when asked for."""

    def __init__(
        self, project: Project, findings: Findings, models: repository.Repository | None = None
    ) -> None:
        """Load the sources. If `models` is given, it stands in for the models on disk."""
        self.project = project
        self.models = models or repository.Repository()
        self._ready: dict[str, Source] | None = None
        """All the surfaces, unless they are compiled from models."""
        if project.models is None:
            self._ready = _from_json(project, findings)
        elif models is None:
            self.models = load_models(project, findings)
        if project.exporter:
            from toolchain.language.exporter import export_surfaces

            self._ready = {}
            if not findings.failed:
                with findings.collecting():
                    self._ready = export_surfaces(*project.exporter, self.models, findings)

    @cached_property
    def ids(self) -> set[str]:
        return surface_ids(self.models) if self._ready is None else set(self._ready)

    def read(self, findings: Findings, wanted: Callable[[str], bool] = lambda _: True) -> dict[str, Source]:
        """Return the wanted surfaces that have no mistake, by id."""
        if self._ready is None:
            return compile_surfaces(self.models, findings, wanted)
        return {id: source for id, source in self._ready.items() if wanted(id)}

    def check_named(self, asked: Sequence[str], findings: Findings) -> None:
        """Report a project with no surface, and each unknown id in `asked` or in `surface-files`.

        If nothing is asked for, that means everything, so each source that was passed over is reported too.
        """
        # After a mistake, a surface may only look absent because its source could not be read.
        if findings.failed:
            return
        project = self.project
        ids = self.ids
        for id in {*asked, *project.surface_files} - ids:
            if not project.surface_path(id).exists():
                place = project.locate(("surface-files", id)) if id in project.surface_files else NOWHERE
                message = f"there is no surface `{id}`"
                findings.error("project/unknown-surface", message, place, suggest(id, ids))
        for id, source in (self._ready or {}).items():
            if source.implied and (not asked or id in asked):
                findings.extend(_implied_inputs(project, source))
        if not asked:
            self._report_skipped(findings)
        if not ids:
            message, help = _why_none(project)
            findings.error("project/no-surfaces", message, files.place(project.settings_file), help)

    def _report_skipped(self, findings: Findings) -> None:
        """Report the files that may hold a surface or settings, and were not read."""
        project = self.project
        shared = project.root / SETTINGS_FILES[1]
        if project.settings_file != shared and _SETTINGS_TABLE.search(_content(shared)):
            message = f"`[tool.planish]` is not read, because `{files.shown(project.settings_file)}` exists"
            findings.error("settings/invalid", message, files.place(shared), "keep the settings in one file")
        grave = dict.fromkeys(filter(self._may_hold_surface, self.models.strays))
        findings.extend(stray._replace(severity="error") for stray in self.models.stray_warnings(grave))
        findings.extend(self.models.stray_warnings(path for path in self.models.strays if path not in grave))
        for path in self.models.misnamed:
            report_skipped(path, "model", "write its suffix in lower case, with nothing after it", findings)
        moved = set(project.surface_files.values())
        for path in files.walk(project.surfaces, {"node_modules"}):
            if is_named(path, SURFACE_SUFFIX) or path in moved:
                continue
            if resembles(path, SURFACE_SUFFIX) or _holds_surface(path):
                report_skipped(path, "surface", f"name it `ID{SURFACE_SUFFIX}`", findings)

    def _may_hold_surface(self, model: Path) -> bool:
        """Whether a model uses the surface language or, with an exporter, any language of the project."""
        languages = [language().module.id]
        if self.project.exporter:
            languages += [module.id for module in self.models.modules if module.kind == "language"]
        content = _content(model)
        # The text of a binary, empty or unreadable model says nothing about its languages.
        return b"<model" not in content or any(id.encode() in content for id in languages)


def _implied_inputs(project: Project, source: Source) -> list[Diagnostic]:
    """Report the inputs that a JSON source only implies.

    `build` writes `"input": true` on every input, so in a built surface these are new or have lost their
    field. Only a surface that is still waiting for its first golden is known to be new.
    """
    goldens = project.goldens
    is_new = goldens and not any((goldens / source.surface.id).glob(f"*{GOLDEN_SUFFIX}"))
    return [] if is_new else list(implied_inputs(source))


def _holds_surface(path: Path) -> bool:
    """Whether a JSON file has the keys that every surface has."""
    content = _content(path) if is_named(path, ".json") else b""
    if b'"sections"' not in content:
        return False
    with suppress(Refused):
        value = jsontext.Document(content).value
        return isinstance(value, dict) and value.keys() >= {"version", "id", "title", "sections"}
    return False


def _content(path: Path) -> bytes:
    with suppress(Refused):
        return files.read(path)
    return b""


def _from_json(project: Project, findings: Findings) -> dict[str, Source]:
    sources = {}
    for path in project.surface_paths():
        with findings.collecting():
            source = load_surface(path)
            home = project.surface_path(source.surface.id)
            if path == home:
                sources[source.surface.id] = source
            else:
                message = f"the surface `{source.surface.id}` belongs in `{files.shown(home)}`"
                help = "rename the file, or change `id`; `planish rename` changes an id everywhere"
                findings.error("surface/misnamed-file", message, source.locate(("id",)), help)
    return dict(sorted(sources.items()))


def _why_none(project: Project) -> tuple[str, str]:
    """Word the message and the help for a project that has no surface."""
    if project.exporter:
        return "the exporter returned no surface", "check the `models` setting"
    if project.models:
        help = "check the `models` setting, run `planish new` or `planish adopt`, or set `models = false`"
        return f"no model under `{files.shown(project.models)}` holds a surface", help
    message = f"there is no `*{SURFACE_SUFFIX}` under `{files.shown(project.surfaces)}`"
    return message, "check the `surfaces` setting"
