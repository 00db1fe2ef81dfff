"""From a project's cases to the entries of its gallery."""

from collections.abc import Iterable

from toolchain.formats.jsontext import Json
from toolchain.preview.page import Entry
from toolchain.project.generate import Generated
from toolchain.project.goldens import STARTER_CASE
from toolchain.project.settings import Project


def entries_of(project: Project, generated: Generated, ids: Iterable[str]) -> list[Entry]:
    """Make an entry of each case of these surfaces."""
    by_surface: dict[str, dict[str, list[Json]]] = {id: {} for id in ids}
    for case in generated.cases:
        if case.surface_id in by_surface:
            by_surface[case.surface_id][case.name] = case.messages
    entries = []
    for id, cases in by_surface.items():
        surface = generated.sources[id].surface
        # The typical case comes first. A surface with no case gets one entry, which shows its contract.
        names = sorted(cases, key=lambda name: (name != STARTER_CASE, name))
        for name in names or [""]:
            entries.append(Entry(id, name, cases.get(name, []), surface, plain=project.lowering.plain))
    return entries
