"""The commands that show a green run to mean something: `controls` and `receipt`."""

from __future__ import annotations

import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolchain.cli.command import PATH, Outcome, command
from toolchain.cli.tasks import JOBS, RECEIPT, reporting

if TYPE_CHECKING:
    from toolchain.base.diagnostics import Findings
    from toolchain.bundle.signing.requirements import Claim

_OBSERVED = {True: "observed", False: "not observed", None: "not known to be observed"}


@command(gates=True)
@click.argument("names", metavar="[NAME]...", nargs=-1)
@JOBS
@RECEIPT
def controls(findings: Findings, names: tuple[str, ...], jobs: int | None, receipt: Path | None) -> Outcome:
    """Plant each control's fault in a copy, and require its task to fail."""
    from toolchain.base.diagnostics import counted
    from toolchain.base.parallel import cores
    from toolchain.cli.lines import write
    from toolchain.cli.transcript import ending_on_signals
    from toolchain.tasks.evidence.controls import Trial, run_controls
    from toolchain.tasks.noxfile.loading import open_noxfile

    def report(trial: Trial) -> None:
        if click.get_current_context().params["format"] in ("text", "github"):
            word = "caught" if trial.caught else "MISSED"
            write(f"{word}    {trial.control.name}: {trial.log_path}", sys.stdout)

    opened = open_noxfile()
    recorder = reporting(receipt).recorder(opened)
    with ending_on_signals():
        outcomes, trials = run_controls(opened, names, jobs or cores(), findings, report)
    if recorder:
        recorder.write(not findings.failed, outcomes, trials)
    listed = [
        {"name": control.name, "task": control.task, "caught": caught, "log": log_path}
        for control, caught, _, log_path in trials
    ]
    summary = f"{sum(trial.caught for trial in trials)} of {counted(len(trials), 'fault')} caught"
    return Outcome({"controls": listed, "tasks": [outcome.to_json() for outcome in outcomes]}, summary)


@command(gates=True)
@click.argument("folder", metavar="DIR", type=PATH)
def receipt(findings: Findings, folder: Path) -> Outcome:
    """Say whether a receipt is intact, and vouches for this tree."""
    from toolchain.base.diagnostics import Refused
    from toolchain.tasks.evidence import vouching
    from toolchain.tasks.evidence.receipt import read_receipt
    from toolchain.tasks.graph.task import Isolation

    try:
        found = read_receipt(folder)
    except Refused as refused:
        findings.extend(refused.diagnostics)
        return Outcome({"intact": False, "vouches": False})
    vouching.require_passed(found, findings)
    vouching.compare(found, vouching.present_root(found), findings)
    record = found.record
    tasks = [
        {"name": task.name, "status": task.status, "isolation": task.isolation, "remote": task.remote}
        for task in record.tasks
    ]
    keys = {"intact": True, "vouches": not findings.failed, "digest": found.digest, "tasks": tasks}
    keys |= {"commit": record.commit, "dirty": record.dirty, "command": record.command}
    unobserved = record.unobserved()
    lines = [
        f"intact: {_describe_receipt(keys)}",
        f"command: {shlex.join(map(str, record.command))}",
    ]
    for task in record.tasks:
        where = ", in a copy" if task.isolation is Isolation.TREE else ""
        lines.append(f"{task.status:9} {task.name} ({_OBSERVED[task.name not in unobserved]}{where})")
    lines.append("it does not vouch for this tree" if findings.failed else "it vouches for this tree")
    return Outcome(keys, lines)


def describe_claim(claim: Claim | None) -> tuple[dict[str, Any], list[str]]:
    """The JSON keys and the lines that show what stands behind a signature."""
    if claim is None:
        keys: dict[str, Any] = {"receipt": None, "tasks": [], "clean": False}
        return keys, ["no receipt is signed, so no task is known to have passed"]
    lines = [f"receipt {_describe_receipt(claim.receipt)}"]
    for task in claim.tasks:
        notes = [_OBSERVED[task.observed]]
        if task.name == claim.producer:
            notes.append("produced the bundle")
        if task.arguments:
            notes.append(f"given {shlex.join(task.arguments)}")
        if task.stale:
            notes.append(f"saw another {task.stale} than was packed")
        lines.append(f"passed    {task.name} ({', '.join(notes)})")
    lines += describe_cleanness(claim)
    return {"receipt": claim.receipt, "tasks": list(map(vars, claim.tasks)), "clean": claim.clean}, lines


def describe_cleanness(claim: Claim) -> list[str]:
    """The lines that say whether the bundle comes from the receipt's commit alone."""
    if claim.clean:
        return ["clean: every packed source is in the signed commit, or was built from it"]
    return [f"not clean: {doubt}" for doubt in claim.doubts]


def _describe_receipt(about: dict[str, Any]) -> str:
    if not about.get("commit"):
        return f"{about.get('digest')}, made outside git or before the first commit"
    changes = " with uncommitted changes" if about.get("dirty") else ""
    return f"{about.get('digest')}, made at commit {about['commit']}{changes}"
