"""`planish conformance`."""

from pathlib import Path

import click

from toolchain.base.diagnostics import Findings
from toolchain.cli.command import PATH, Outcome, command


@command()
@click.argument("folder", metavar="DIR", type=PATH)
@click.option("--force", is_flag=True, help="Replace files that differ from the corpus.")
def conformance(findings: Findings, folder: Path, force: bool) -> Outcome:
    """Write the test cases for other hosts into DIR."""
    from toolchain.project.conformance import write_corpus

    written = [path.as_posix() for path in write_corpus(folder, findings, force=force)]
    lines = [f"wrote {path}" for path in written]
    return Outcome({"written": written}, lines or f"{folder.as_posix()} is up to date")
