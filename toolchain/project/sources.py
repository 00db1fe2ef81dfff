"""Where a project's surfaces come from: models of the surface language, an exporter, or JSON files."""

from collections.abc import Callable, Sequence
from functools import cached_property

from toolchain.base import files
from toolchain.base.diagnostics import NOWHERE, Findings, suggest
from toolchain.language.compiler import compile_surfaces, surface_ids
from toolchain.mps import repository
from toolchain.project.settings import SURFACE_SUFFIX, Project
from toolchain.surface.reader import Source, load_surface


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
        elif models is None and project.models.exists():
            self.models = repository.load(project.models, findings)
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
        """Report a project with no surface, and each unknown id in `asked` or in `surface-files`."""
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
        if not ids:
            message, help = _why_none(project)
            findings.error("project/no-surfaces", message, files.place(project.settings_file), help)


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
                help = "rename the file, or change `id`"
                findings.error("surface/misnamed-file", message, source.locate(("id",)), help)
    return dict(sorted(sources.items()))


def _why_none(project: Project) -> tuple[str, str]:
    """Word the message and the help for a project that has no surface."""
    if project.exporter:
        return "the exporter returned no surface", "check the `models` setting"
    if project.models:
        help = "check the `models` setting, run `planish adopt FILE`, or set `models = false`"
        return f"no model under `{files.shown(project.models)}` holds a surface", help
    message = f"there is no `*{SURFACE_SUFFIX}` under `{files.shown(project.surfaces)}`"
    return message, "check the `surfaces` setting"
