"""The command that writes the gallery."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.cli.command import PATH, Outcome, command

if TYPE_CHECKING:
    from toolchain.diagnostics import Findings


@command()
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("--out", metavar="FILE", type=PATH, help="Where to write. Default: .planish/preview.html.")
def preview(findings: Findings, paths: tuple[Path, ...], out: Path | None) -> Outcome:
    """Draw the project, or any A2UI files, in one HTML file."""
    from toolchain.diagnostics import counted
    from toolchain.preview.gallery import write_gallery

    if out == Path("-"):
        raise click.BadParameter("the gallery is written to a file", param_hint="--out")
    path, entries = write_gallery(paths, out, findings)
    screens = sum(bool(entry.messages) for entry in entries)
    keys = {"written": [path.as_posix()], "screens": screens}
    return Outcome(keys, f"wrote {path.as_posix()} with {counted(screens, 'screen')}")
