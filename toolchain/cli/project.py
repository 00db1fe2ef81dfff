"""The commands that work on a whole project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.base.diagnostics import Findings, Refused
from toolchain.cli.command import PATH, Outcome, command, directory

if TYPE_CHECKING:
    from toolchain.project.build import Built


def surface_ids(ctx: click.Context, _: click.Parameter, start: str) -> list[str]:
    """List the surface ids that begin with `start`, for completion in the shell."""
    from toolchain.project.settings import find_project
    from toolchain.project.sources import Sources

    try:
        project = find_project()
        # Completing a word must not run a project's own code.
        ids = set() if project.exporter else Sources(project, Findings()).ids
    except Refused:
        return []
    return sorted(id for id in ids if id.startswith(start))


@command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--no-mps", is_flag=True, help="Make the JSON the source, with no MPS project.")
def init(findings: Findings, folder: Path, no_mps: bool) -> Outcome:
    """Start a working project in DIR."""
    from toolchain.project.init import init

    written = [path.as_posix() for path in init(folder, findings, mps=not no_mps)]
    where = (directory() / folder).as_posix()
    lines = [*(f"wrote {path}" for path in written), f"Next: run `planish check` in {where}"]
    return Outcome({"written": written}, lines)


@command()
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=surface_ids)
@click.option("--force", is_flag=True, help="Replace hand edits, and keep them in .planish/displaced.")
@click.option("--watch", is_flag=True, help="Build again after each save, and keep the preview current.")
@click.option("--preview", type=PATH, metavar="FILE", help="With --watch: where the preview is.")
def build(
    findings: Findings, ids: tuple[str, ...], force: bool, watch: bool, preview: Path | None
) -> Outcome:
    """Write the generated files, and remove orphaned ones."""
    from toolchain.project.build import build
    from toolchain.project.settings import find_project

    def once(findings: Findings) -> Outcome:
        built = build(find_project(), ids, findings, force=force)
        keys, lines = _built(built)
        return Outcome(keys, lines)

    if (watch and force) or (preview and not watch):
        raise click.UsageError("`--preview` needs `--watch`, and `--force` is for a single build")
    if watch:
        from toolchain.cli.watch import keep_building

        keep_building(once, preview, click.get_current_context().params["format"])
    return once(findings)


@command(gates=True)
@click.argument("ids", metavar="[ID]...", nargs=-1, shell_complete=surface_ids)
@click.option("--client", is_flag=True, help="Also play every golden in the real A2UI client, in Node.")
def check(findings: Findings, ids: tuple[str, ...], client: bool) -> Outcome:
    """Regenerate everything and compare it byte for byte."""
    from toolchain.cli.checking import checked
    from toolchain.project.settings import find_project

    if client and not find_project().goldens:
        raise click.UsageError("`--client` plays the goldens, and this project sets `goldens = false`")
    return checked(findings, ids, client)


@command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--model", metavar="NAME", help="The model for new surfaces. It is created if need be.")
@click.option(
    "--force", is_flag=True, help="Adopt even over other edits, and keep those in .planish/displaced."
)
def adopt(findings: Findings, paths: tuple[Path, ...], model: str | None, force: bool) -> Outcome:
    """Write surface JSON into the models."""
    from toolchain.project.adopt import adopt
    from toolchain.project.settings import find_project

    adopted = adopt(find_project(), paths, model, findings, force=force)
    keys, summary = _built(adopted.built, adopted.written)
    lines = [f"adopted {id} into the model {name}" for id, name in adopted.models.items()]
    return Outcome({"adopted": adopted.models, **keys}, [*lines, *summary])


def _built(built: Built, also_written: list[Path] | None = None) -> tuple[dict[str, list[str]], list[str]]:
    """Describe a build, as JSON keys and as lines of text."""
    groups = {
        "written": [*(also_written or ()), *built.written],
        "removed": built.removed,
        "unchanged": built.unchanged,
    }
    keys = {name: [path.as_posix() for path in paths] for name, paths in groups.items()}
    lines = [f"wrote {path}" for path in keys["written"]]
    lines += [f"removed {path}" for path in keys["removed"]]
    lines.append(", ".join(f"{len(paths)} {name}" for name, paths in keys.items()))
    return keys, lines
