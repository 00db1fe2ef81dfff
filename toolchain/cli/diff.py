"""`planish diff`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.base.diagnostics import Findings
from toolchain.cli.command import Outcome, command

if TYPE_CHECKING:
    from toolchain.bundle.contract import Verdict
    from toolchain.surface.changes import Level

_LEVELS: tuple[Level, ...] = ("breaking", "warning", "safe")


@command(gates=True)
@click.argument("old", metavar="REF_OR_OLD")
@click.argument("new", required=False)
@click.option("--accept", multiple=True, metavar="CODE:SUBJECT", help="Let this one breaking change pass.")
def diff(findings: Findings, old: str, new: str | None, accept: tuple[str, ...]) -> Outcome:
    """List contract changes, and fail on a breaking one."""
    from toolchain.bundle.contract import judge
    from toolchain.project.diff.contracts import of_path, since
    from toolchain.project.settings import find_project

    if any(":" not in name for name in accept):
        raise click.BadParameter("write CODE:SUBJECT, as the report does", param_hint="--accept")
    if new is None:
        before, after = since(find_project(), old, findings)
    else:
        before = of_path(Path(old))
        after = of_path(Path(new))
        if bool(before.bundles) != bool(after.bundles):
            raise click.UsageError("compare two surface files, or two bundles")
    return _listed(judge(before, after, accept, findings))


def _listed(verdicts: list[Verdict]) -> Outcome:
    """Describe the changes, as JSON and as lines of text. The text leaves out those that are diagnostics."""
    changes = []
    lines = []
    for change, excuse in verdicts:
        line = f"{change.level:9}{change.code}:{change.subject}: {change.message}"
        if excuse or change.level == "safe":
            lines.append(f"{line} ({excuse})" if excuse else line)
        changes.append(change._asdict() | ({"excuse": excuse} if excuse else {}))
    levels = [change.level for change, _ in verdicts]
    summary = ", ".join(f"{levels.count(level)} {level}" for level in _LEVELS)
    return Outcome({"changes": changes}, [*lines, summary if verdicts else "no contract changed"])
