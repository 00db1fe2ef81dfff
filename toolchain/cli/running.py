"""Run tasks and report on them, for `run`, `exec` and `nox -s` alike. This loads no click."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING, NamedTuple

from toolchain.base import console
from toolchain.base.diagnostics import Findings
from toolchain.cli.outcome import INTERRUPTED, PASSED, Outcome, run_command
from toolchain.cli.transcript import Transcript, ending_on_signals
from toolchain.tasks.execute.run import Opened, Options, run
from toolchain.tasks.graph import selection
from toolchain.tasks.noxfile.finding import Noxfile, find_noxfile
from toolchain.tasks.noxfile.loading import open_noxfile

if TYPE_CHECKING:
    from toolchain.tasks.evidence.recording import Recorder


class Reporting(NamedTuple):
    format: str = "text"
    receipt: os.PathLike[str] | None = None
    command: tuple[str, ...] = ()
    alone: bool = False
    """A lone command's output may be piped on, so nothing of ours joins it."""

    def recorder(self, opened: Opened) -> "Recorder | None":
        if self.receipt is None:
            return None
        from pathlib import Path

        from toolchain.tasks.evidence.recording import Recorder

        return Recorder(Path(self.receipt), opened, self.command)


def run_for_nox(noxfile: str, name: str, arguments: Sequence[str], named: Sequence[str] | None) -> bool:
    """Run one task, whose requirements nox has seen to. True if it passed."""

    def one(findings: Findings) -> Outcome:
        opened = open_noxfile(find_noxfile(noxfile))
        selected = opened.plan.select([name], findings)
        findings.refuse_if_failed()
        takers = opened.plan.select(named, Findings()) if named else selected
        plan = opened.plan.with_arguments(arguments, takers)
        outcome = run_tasks(findings, opened._replace(plan=plan), selected, Options(jobs=1), Reporting())
        return outcome._replace(text="")

    console.prepare()
    if (status := run_command(one, "text")) == INTERRUPTED:
        raise KeyboardInterrupt
    return status == PASSED


def run_named(
    findings: Findings,
    names: Sequence[str],
    options: Options,
    reporting: Reporting,
    tags: Sequence[str] = (),
    shard: tuple[int, int] | None = None,
    arguments: Sequence[str] = (),
    noxfile: Noxfile | None = None,
) -> Outcome:
    opened = open_noxfile(noxfile)
    asked = selection.requested(opened.plan, names, tags, findings)
    asked = selection.shard(asked, *shard) if shard else asked
    plan = opened.plan.with_arguments(arguments, asked)
    return run_tasks(findings, opened._replace(plan=plan), plan.schedule(asked), options, reporting)


def run_tasks(
    findings: Findings, opened: Opened, names: Sequence[str], options: Options, reporting: Reporting
) -> Outcome:
    recorder = reporting.recorder(opened)
    if reporting.format in ("json", "sarif"):
        transcript = Transcript(opened.plan, names, options, sys.stderr)
    elif reporting.alone:
        from toolchain.cli.verbatim import Verbatim

        transcript = Verbatim(opened.plan, options, findings, sys.stdout, sys.stderr)
    else:
        transcript = Transcript(opened.plan, names, options, sys.stdout)
    options = options._replace(watcher=transcript, detailed=recorder is not None)
    with ending_on_signals(), closing(transcript):
        outcomes = run(opened, names, options, findings, transcript.add)
    transcript.raise_if_output_was_lost()
    if recorder:
        recorder.write(not findings.failed, outcomes)
    keys = {"tasks": [outcome.to_json() for outcome in outcomes]} if reporting.format == "json" else {}
    return Outcome(keys, "" if reporting.alone else transcript.summary(), is_plain=True)
