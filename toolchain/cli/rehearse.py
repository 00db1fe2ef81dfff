"""`rehearse`: run real components through scenario files."""

from pathlib import Path

import click

from toolchain.base.diagnostics import Findings, counted
from toolchain.cli.command import PATH, Outcome, command


@command(gates=True)
@click.argument("paths", metavar="[FILE]...", nargs=-1, type=PATH)
@click.option("--keep-new", is_flag=True, help="Write each case that a `keep` names and that is absent.")
def rehearse(findings: Findings, paths: tuple[Path, ...], keep_new: bool) -> Outcome:
    """Run a bundle's real component through scenarios."""
    from toolchain.rehearsal.stage import rehearse

    done = rehearse(paths, findings, keep_new=keep_new)
    scenarios = [{"file": path.as_posix(), "ok": bool(steps)} for path, steps in done.steps.items()]
    lines = [
        f"ok      {path.as_posix()} ({counted(steps, 'step')})" if steps else f"failed  {path.as_posix()}"
        for path, steps in done.steps.items()
    ]
    passed = sum(map(bool, done.steps.values()))
    lines.append(
        f"{passed} of {counted(len(scenarios), 'scenario')} went as expected;"
        f" compiled {counted(done.compiled, 'component')}"
    )
    return Outcome({"scenarios": scenarios, "compiled": done.compiled}, lines)
