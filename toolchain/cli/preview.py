"""The command that writes the gallery."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.cli.command import PATH, Outcome, command

if TYPE_CHECKING:
    from toolchain.base.diagnostics import Findings


@command()
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("--out", metavar="FILE", type=PATH, help="Where to write. Default: .planish/preview.html.")
@click.option("--against", metavar="REF", help="Only what changed since a git ref, old beside new.")
def preview(findings: Findings, paths: tuple[Path, ...], out: Path | None, against: str | None) -> Outcome:
    """Draw the project, or any A2UI files, in one HTML file."""
    from toolchain.base.diagnostics import counted
    from toolchain.preview.gallery import write_gallery

    if out == Path("-"):
        raise click.BadParameter("the gallery is written to a file", param_hint="--out")
    if paths and against:
        raise click.UsageError("`--against` compares a project, not files")
    path, entries = write_gallery(paths, out, findings, against)
    screens = sum(bool(entry.messages or entry.before) for entry in entries)
    keys = {"written": [path.as_posix()], "screens": screens}
    return Outcome(keys, f"wrote {path.as_posix()} with {counted(screens, 'screen')}")
