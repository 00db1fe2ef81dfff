"""The commands that take files, and need no project."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.cli.command import PATH, Outcome, command

if TYPE_CHECKING:
    from toolchain.diagnostics import Findings


@command(gates=True)
@click.argument("path", metavar="SURFACE", type=PATH)
@click.option("--data", type=PATH, metavar="FILE", help="Also check this data against the surface.")
def validate(findings: Findings, path: Path, data: Path | None) -> Outcome:
    """Check a surface, and show each call with its sources."""
    from toolchain.surface.calls import call_json, call_text, report_unchecked
    from toolchain.surface.data import load_data
    from toolchain.surface.reader import load_surface

    source = load_surface(path)
    surface = source.surface
    report_unchecked(source, findings)
    if data:
        load_data(surface, data)
    lines = [call_text(intent) for intent in surface.intents.values()]
    lines.append(f"the surface {surface.id} is valid" + (", and so is its data" if data else ""))
    return Outcome(
        {"id": surface.id, "calls": list(map(call_json, surface.intents.values()))}, "\n".join(lines)
    )


@command()
@click.argument("path", type=PATH)
def inspect(findings: Findings, path: Path) -> Outcome:
    """Print an MPS model, module or project as JSON."""
    from toolchain import jsontext
    from toolchain.mps.listing import list_models

    keys = {"models": list_models(path, findings)}
    return Outcome(keys, jsontext.dumps(keys))
