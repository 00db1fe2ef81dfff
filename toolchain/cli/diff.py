"""`planish diff`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.cli.command import Outcome, command

if TYPE_CHECKING:
    from toolchain.diagnostics import Findings


@command(gates=True)
@click.argument("old", metavar="REF_OR_OLD")
@click.argument("new", required=False)
@click.option("--accept", multiple=True, metavar="CODE:SUBJECT", help="Let this one breaking change pass.")
def diff(findings: Findings, old: str, new: str | None, accept: tuple[str, ...]) -> Outcome:
    """List contract changes, and fail on a breaking one."""
    from collections import Counter

    from toolchain.bundle.contract import judge
    from toolchain.project import diff
    from toolchain.project.settings import find_project

    if any(":" not in name for name in accept):
        raise click.BadParameter("write CODE:SUBJECT, as the report does", param_hint="--accept")
    if new is None:
        contracts = diff.since(find_project(), old, findings)
    else:
        contracts = diff.of_path(Path(old)), diff.of_path(Path(new))
        if bool(contracts[0].bundles) != bool(contracts[1].bundles):
            raise click.UsageError("compare two surface files, or two bundles")
    verdicts = judge(*contracts, accept, findings)
    lines = [
        f"{change.level:9}{change.code}:{change.subject}: {change.message}"
        + (f" ({excuse})" if excuse else "")
        for change, excuse in verdicts
    ]
    counts = Counter(change.level for change, _ in verdicts)
    summary = ", ".join(f"{counts[level]} {level}" for level in ("breaking", "warning", "safe"))
    changes = [{**change._asdict(), **({"excuse": excuse} if excuse else {})} for change, excuse in verdicts]
    return Outcome({"changes": changes}, [*lines, summary if verdicts else "no contract changed"])
