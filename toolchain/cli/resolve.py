"""The command that finishes a git merge."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

import click

from toolchain.base.diagnostics import Findings
from toolchain.cli.command import Outcome, command

if TYPE_CHECKING:
    from toolchain.formats.threeway import Side


def _choices(_: click.Context, __: click.Parameter, written: tuple[str, ...]) -> dict[int | None, Side]:
    choices: dict[int | None, Side] = {}
    for text in written:
        choice = re.fullmatch("(?:([1-9][0-9]{0,8})=)?(ours|theirs)", text)
        if not choice:
            raise click.BadParameter(f"`{text}` is not `ours`, `theirs`, or one of them after `N=`")
        side: Side = "ours" if choice[2] == "ours" else "theirs"
        if choices.setdefault(int(choice[1]) if choice[1] else None, side) != side:
            raise click.BadParameter(f"`{text}` contradicts an earlier choice")
    return choices


@command()
@click.option(
    "--take",
    metavar="[N=]SIDE",
    multiple=True,
    callback=_choices,
    help="Let `ours` or `theirs` win conflict N, or every other conflict.",
)
@click.option("--force", is_flag=True, help="Start over, and keep hand edits in .planish/displaced.")
def resolve(findings: Findings, take: dict[int | None, Side], force: bool) -> Outcome:
    """Finish a git merge or rebase: merge the models, and build."""
    from toolchain.project.resolve.resolving import resolve
    from toolchain.project.settings import find_project

    resolved = resolve(find_project(), take, findings, force=force)
    groups = {
        "kept": resolved.kept,
        "merged": resolved.merged,
        "fitted": resolved.fitted,
        "regenerated": resolved.regenerated,
    }
    keys = {name: [path.as_posix() for path in paths] for name, paths in groups.items()}
    lines = [f"{name} {path}" for name, paths in keys.items() for path in paths]
    if not findings.failed:
        lines.append(f"The result is staged, and `check` passes. Next: read it, then run `{resolved.next}`")
    return Outcome(keys, lines)
