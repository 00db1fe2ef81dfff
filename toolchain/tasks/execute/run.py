"""One run, from a list of tasks to their outcomes. `planish run`, `exec` and `nox -s` all come here."""

from collections.abc import Sequence
from contextlib import closing
from typing import NamedTuple

from toolchain.base.diagnostics import Diagnostic, Findings
from toolchain.base.parallel import cores
from toolchain.tasks.execute import schedule
from toolchain.tasks.execute.engine import Engine
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outcome import UNWATCHED, Outcome, Watcher
from toolchain.tasks.graph.task import Plan
from toolchain.tasks.state.checkout import Checkout


class Options(NamedTuple):
    jobs: int | None = None
    force: bool = False
    dry_run: bool = False
    check: bool = False
    watcher: Watcher = UNWATCHED
    detailed: bool = True
    """Whether the outcome of a replayed pass must have its fingerprint and its result."""


class Opened(NamedTuple):
    plan: Plan
    checkout: Checkout


def run(
    opened: Opened, names: Sequence[str], options: Options, findings: Findings, report: schedule.Report
) -> list[Outcome]:
    """Run exactly these tasks, which must come after their requirements."""
    plan, checkout = opened
    jobs = options.jobs or cores()

    # A task that is done again replaces its earlier outcome.
    diagnostics: dict[str, Sequence[Diagnostic]] = {}

    def reported(outcome: Outcome) -> None:
        diagnostics[outcome.name] = outcome.diagnostics
        report(outcome)

    try:
        if options.check:
            from toolchain.tasks.execute.checking import Checker

            with closing(Checker(plan, checkout, watcher=options.watcher)) as checker:
                return schedule.run(plan, names, checker, jobs, reported)
        freshness = Freshness(plan, checkout, findings, force=options.force, watcher=options.watcher)
        if options.dry_run:
            from toolchain.tasks.execute.foresight import foresee

            return foresee(freshness, names, reported)
        with closing(Engine(freshness, detailed=options.detailed)) as engine:
            engine.prepare([plan.tasks[name] for name in names])
            outcomes = schedule.run(plan, names, engine, jobs, reported)
            engine.conclude(outcomes)
            return outcomes
    finally:
        findings.extend(diagnostic for found in diagnostics.values() for diagnostic in found)
