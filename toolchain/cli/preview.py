"""The command that writes the gallery."""

from pathlib import Path

import click

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.command import PATH, Outcome, command


@command()
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("--out", metavar="FILE", type=PATH, help="Where to write. Default: .planish/preview.html.")
@click.option("--against", metavar="REF", help="Only what changed since a git ref, old beside new.")
def preview(findings: Findings, paths: tuple[Path, ...], out: Path | None, against: str | None) -> Outcome:
    """Draw the project, or any A2UI files, in one HTML file."""
    from toolchain.preview.gallery import write_gallery

    if out == Path("-"):
        raise click.BadParameter("the gallery is written to a file", param_hint="--out")
    if paths and against:
        raise click.UsageError("`--against` compares a project, not files")
    path, entries = write_gallery(paths, out, findings, against)
    screens = sum(bool(entry.messages or entry.before) for entry in entries)
    keys = {"written": [path.as_posix()], "screens": screens}
    return Outcome(keys, f"wrote {path.as_posix()} with {counted(screens, 'screen')}")
