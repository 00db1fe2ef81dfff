"""The commands that start, rename and remove a surface."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.command import Outcome, command
from toolchain.cli.project import surface_ids

if TYPE_CHECKING:
    from toolchain.project.authoring.session import Changed


@command()
@click.argument("id")
@click.option(
    "--from-wit",
    "wit",
    type=click.Path(path_type=Path, readable=False),
    help="Give it an intent for each function that this WIT exports.",
)
@click.option("--world", metavar="NAME", help="With --from-wit: the world, if there are several.")
@click.option("--model", metavar="NAME", help="The model for its root. It is created if need be.")
def new(findings: Findings, id: str, wit: Path | None, world: str | None, model: str | None) -> Outcome:
    """Start a surface, with its model root and a case."""
    from toolchain.project.authoring.new import new
    from toolchain.project.settings import find_project

    if world and not wit:
        raise click.UsageError("`--world` needs `--from-wit`")
    project = find_project()
    if model and not project.models:
        raise click.UsageError("`--model` needs models, and this project sets `models = false`")
    started = new(project, id, findings, wit=wit, world=world, model=model)
    surface, left_out = started.draft
    keys, lines = _changed(started.changed)
    lines += [f"left out {call}: {reason}" for call, reason in left_out.items()]
    home = started.home
    view_of = f", as a view of {home.recipe.as_posix()}" if home and home.recipe else ""
    lines.append(f"started {id} with {counted(len(surface.intents), 'intent')}{view_of}")
    then = "adopt` on it" if project.models else "build`"
    lines.append(f"Next: edit {project.surface_path(id).as_posix()}, and run `planish {then}")
    if home and home.unbuilt:
        lines.append(f"Then: build the plugin's component as {home.unbuilt.as_posix()}")
    if home and home.recipe:
        lines.append("Try its buttons on the plugin with `planish preview --live`")
    return Outcome({"intents": list(surface.intents), "left_out": left_out, **keys}, lines)


@command()
@click.argument("old", shell_complete=surface_ids)
@click.argument("new")
@click.option(
    "--kind", type=click.Choice(["intent", "section"]), help="Which is meant, if both have the name."
)
def rename(findings: Findings, old: str, new: str, kind: str | None) -> Outcome:
    """Rename a surface or a part of it, wherever the project names it.

    OLD is ID, ID:INTENT, ID:SECTION or ID:SECTION.FIELD. NEW is the new id or name.
    """
    from toolchain.project.authoring.rename import rename
    from toolchain.project.settings import find_project

    keys, lines = _changed(rename(find_project(), old, new, findings, kind))
    return Outcome(keys, [*lines, f"renamed {old} to {new}"])


@command()
@click.argument("id", shell_complete=surface_ids)
def remove(findings: Findings, id: str) -> Outcome:
    """Remove a surface, its generated files and its entry in `views`."""
    from toolchain.project.authoring.remove import remove
    from toolchain.project.settings import find_project

    keys, lines = _changed(remove(find_project(), id, findings))
    return Outcome(keys, [*lines, f"removed the surface {id}"])


def _changed(changed: Changed) -> tuple[dict[str, Any], list[str]]:
    """Describe a change, as JSON keys and as lines of text."""
    moved = {old.as_posix(): new.as_posix() for old, new in changed.moved.items()}
    written = [path.as_posix() for path in changed.written]
    removed = [path.as_posix() for path in changed.removed]
    lines = [f"moved {old} to {new}" for old, new in moved.items()]
    lines += [f"wrote {path}" for path in written]
    lines += [f"removed {path}" for path in removed]
    return {"written": written, "moved": moved, "removed": removed}, lines
