"""The command that writes the gallery, or serves it."""

from pathlib import Path

import click

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.command import PATH, Outcome, command


@command()
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("--out", metavar="FILE", type=PATH, help="Where to write. Default: .planish/preview.html.")
@click.option("--against", metavar="REF", help="Only what changed since a git ref, old beside new.")
@click.option("--catalog", metavar="FILE", type=PATH, help="The host's own catalog, which the files use.")
@click.option("--live", is_flag=True, help="Serve the gallery on the real components, until Ctrl-C.")
@click.option("--port", metavar="N", type=click.IntRange(1, 65535), help="For --live. Default: a free one.")
def preview(
    findings: Findings,
    paths: tuple[Path, ...],
    out: Path | None,
    against: str | None,
    catalog: Path | None,
    live: bool,
    port: int | None,
) -> Outcome:
    """Draw the project, or any A2UI files, in one HTML file."""
    from toolchain.preview.gallery import write_gallery

    if live and (paths or out or against):
        raise click.UsageError("`--live` serves the project, so it takes no file, `--out` or `--against`")
    if catalog and not paths:
        raise click.UsageError("`--catalog` goes with files of messages; a project uses the basic catalog")
    if port and not live:
        raise click.UsageError("`--port` needs `--live`")
    if live:
        from toolchain.cli.live import keep_serving

        keep_serving(port or 0, click.get_current_context().params["format"])
    if out == Path("-"):
        raise click.BadParameter("the gallery is written to a file", param_hint="--out")
    if paths and against:
        raise click.UsageError("`--against` compares a project, not files")
    path, entries = write_gallery(paths, out, findings, against, catalog)
    screens = sum(bool(entry.messages or entry.before) for entry in entries)
    keys = {"written": [path.as_posix()], "screens": screens}
    return Outcome(keys, f"wrote {path.as_posix()} with {counted(screens, 'screen')}")
