"""Start a surface: its root, its JSON and a first case. One made from WIT also joins a bundle."""

from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.project.authoring.hosting import Home, home_for
from toolchain.project.authoring.session import Changed, editing
from toolchain.project.journal import Write
from toolchain.project.settings import Project
from toolchain.surface import drafting
from toolchain.surface.writer import surface_bytes


@dataclass(frozen=True)
class Started:
    changed: Changed
    draft: drafting.Draft
    home: Home | None


def new(
    project: Project,
    id: str,
    findings: Findings,
    *,
    wit: Path | None = None,
    world: str | None = None,
    model: str | None = None,
) -> Started:
    """Add a surface. With `wit`, it has an intent for each function that the world exports."""
    with editing(project.root, findings) as session:
        session.require_free(id)
        home = home_for(session, id, wit, world) if wit else None
        draft = drafting.from_exports(id, home.world) if home else drafting.blank(id)
        if wit and home and not home.world.exports:
            message = f"no world in `{files.shown(wit)}` exports a function"
            help = "add one, such as `world plugin { export NAME; }`"
            raise refusal("author/no-exports", message, files.place(wit), help)
        if session.workspace:
            session.workspace.add_surface(draft.surface, model)
            session.journal.take(session.model_steps())
        else:
            session.journal.take(
                [Write(session.project.surface_path(id), None, surface_bytes(draft.surface))]
            )
        return Started(session.regenerate(id, check_calls=home is not None), draft, home)
