"""`planish explain`, which reads the table in docs/diagnostics.md."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from toolchain.cli.command import Outcome, command

if TYPE_CHECKING:
    from toolchain.base.diagnostics import Findings


@command()
@click.argument("code")
def explain(findings: Findings, code: str) -> Outcome:
    """Say what a diagnostic's code means, and the way out."""
    from textwrap import fill

    from toolchain.base.diagnostics import refusal, suggest

    known = explanations()
    if code not in known:
        raise refusal("usage/unknown-code", f"there is no code `{code}`", help=suggest(code, known))
    meaning, way_out = known[code]
    text = "\n\n".join([code, *(fill(part, 88, break_on_hyphens=False) for part in (meaning, way_out))])
    return Outcome({"code": code, "meaning": meaning, "help": way_out}, text.split("\n"))


def explanations() -> dict[str, tuple[str, str]]:
    from toolchain.base import files

    table = files.read(files.shipped("docs/diagnostics.md")).decode()
    rows = (line.strip("| ").split(" | ") for line in table.splitlines() if line.startswith("| `"))
    return {code.strip("`"): (meaning, way_out) for code, meaning, way_out in rows}
