"""One run, from a request to the outcome of each task. `planish run`, `exec` and `nox -s` all come here."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from toolchain.base.diagnostics import Findings, refusal
from toolchain.base.machine import cores
from toolchain.tasks import planning, schedule
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.engine import Engine
from toolchain.tasks.outcome import Outcome
from toolchain.tasks.store import Store, default_folder
from toolchain.tasks.task import OBSERVE, PLAIN, TREE, Plan, Task


class Options(NamedTuple):
    jobs: int | None = None
    force: bool = False
    dry_run: bool = False
    check: bool = False


class Opened(NamedTuple):
    plan: Plan
    checkout: Checkout


def open_noxfile(path: str | None = None) -> Opened:
    folder, name = os.path.split(path or planning.find_noxfile())
    checkout = _checkout(folder)
    return Opened(planning.load_plan(name, checkout), checkout)


def open_command(task: Task, findings: Findings) -> Opened:
    """A plan of one task, in the working directory."""
    from toolchain.tasks.rules import check_plan

    checkout = _checkout(os.getcwd())
    plan = Plan(checkout.root, {task.name: task})
    check_plan(plan, findings)
    findings.refuse_if_failed()
    return Opened(plan, checkout)


def requested(
    plan: Plan, names: Sequence[str], tags: Sequence[str], options: Options, findings: Findings
) -> list[str]:
    """The tasks that were asked for, without their requirements."""
    selected = plan.select(names, findings) if names else list(plan.tasks if tags else plan.defaults)
    findings.refuse_if_failed()
    selected = [name for name in selected if not tags or not set(tags).isdisjoint(plan.tasks[name].tags)]
    if options.check and not names:
        for name in [name for name in selected if plan.tasks[name].kind == PLAIN]:
            findings.warn(
                "task/left-out", f"`--check` leaves out `{name}`, a plain nox session", plan.place()
            )
            selected.remove(name)
    if not selected:
        message = f"no task has the tag `{tags[0]}`" if tags else "the noxfile has no default task"
        raise refusal("task/unknown", message, plan.place())
    return selected


def shard(names: Sequence[str], index: int, count: int) -> list[str]:
    """Every machine deals the same names in the same order, so each task lands in exactly one shard."""
    return sorted(names)[index - 1 :: count]


def run(
    opened: Opened, names: Sequence[str], options: Options, findings: Findings, report: schedule.Report
) -> list[Outcome]:
    """Run exactly these tasks, which must come after their requirements."""
    plan, checkout = opened
    jobs = options.jobs or cores()

    def reported(outcome: Outcome) -> None:
        findings.extend(outcome.diagnostics)
        report(outcome)

    if options.check:
        from contextlib import closing

        from toolchain.tasks.aside import AsideEngine

        with closing(AsideEngine(plan, checkout)) as aside:
            return schedule.run(plan, names, aside, jobs, reported)
    engine = Engine(plan, checkout, findings, force=options.force)
    try:
        if options.dry_run:
            return schedule.foresee(plan, names, engine, reported)
        engine.recover()
        engine.look_ahead([plan.tasks[name] for name in names])
        return schedule.run(plan, names, engine, jobs, reported)
    finally:
        engine.close()


def _checkout(folder: str) -> Checkout:
    if (isolation := os.environ.get("PLANISH_ISOLATION") or OBSERVE) not in (OBSERVE, TREE):
        raise refusal("task/invalid", f"PLANISH_ISOLATION is `{isolation}`, not `observe` or `tree`")
    return Checkout(os.path.realpath(folder).replace(os.sep, "/"), Store(default_folder()), os.environ)
