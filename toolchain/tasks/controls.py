"""Negative controls: plant a fault in a copy, and require that a task notices it.

The task must pass without the fault and fail with it, saying the expected text. Both
runs are aside, with scratch of their own, so no fault can reach the user's files.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from toolchain import files
from toolchain.diagnostics import Findings, refusal, suggest
from toolchain.tasks import patterns, schedule
from toolchain.tasks.aside import AsideEngine, Tamper
from toolchain.tasks.checkout import digest_text
from toolchain.tasks.outcome import FAILED, Outcome
from toolchain.tasks.runs import Opened
from toolchain.tasks.task import Control, Task
from toolchain.tasks.tree import Tree


class Trial(NamedTuple):
    control: Control
    caught: bool
    log: bytes
    log_path: str


def run_controls(
    opened: Opened, names: Sequence[str], jobs: int, findings: Findings, report: Callable[[Trial], None]
) -> tuple[list[Outcome], list[Trial]]:
    """Returns the outcomes without any fault, and then each trial."""
    plan = opened.plan
    controls = _chosen(opened, names, findings)
    targets = {control.name: plan.select([control.task], findings) for control in controls}
    findings.refuse_if_failed()
    clean = _run_aside(opened, [task for tasks in targets.values() for task in tasks], jobs, None)
    trials = []
    for control in controls:
        fault: tuple[str, str] | None
        needed = plan.closure(targets[control.name])
        if broken := [outcome for outcome in clean if outcome.name in needed and outcome.status == FAILED]:
            log, fault = (
                _output(broken),
                ("control/no-baseline", f"`{broken[0].name}` fails even without the fault"),
            )
        else:
            log, fault = _try(opened, control, targets[control.name], jobs)
        path = plan.shown(f".planish/controls/{_file_name(control.name)}.log")
        files.write(Path(plan.shown(".planish/.gitignore")), b"*\n")
        files.write(Path(path), log)
        if fault:
            findings.error(
                fault[0], f"control `{control.name}`: {fault[1]}", plan.place(control.line), f"see {path}"
            )
        trials.append(Trial(control, fault is None, log, path))
        report(trials[-1])
    return clean, trials


def _file_name(name: str) -> str:
    safe = re.sub(r"[^\w.-]", "_", name)[:80]
    return name if safe == name else f"{safe}-{digest_text(name)[:6]}"


def _chosen(opened: Opened, names: Sequence[str], findings: Findings) -> list[Control]:
    plan = opened.plan
    if not plan.controls:
        raise refusal(
            "control/none", "the noxfile declares no control", plan.place(), "add one with `control(...)`"
        )
    known = {control.name: control for control in plan.controls}
    for name in set(names) - known.keys():
        findings.error("control/none", f"there is no control `{name}`", plan.place(), suggest(name, known))
    return [control for name, control in known.items() if not names or name in names]


def _try(
    opened: Opened, control: Control, tasks: list[str], jobs: int
) -> tuple[bytes, tuple[str, str] | None]:
    attempts: list[bool] = []

    def tamper(_: Task, tree: Tree) -> None:
        if (planted := _plant(control, tree, opened.plan.root)) is not None:
            attempts.append(planted)

    outcomes = _run_aside(opened, tasks, jobs, tamper)
    failures = _output([outcome for outcome in outcomes if outcome.status == FAILED])
    if not any(attempts):
        why = "would not change" if attempts else f"is not among the files that `{control.task}` declares"
        return _output(outcomes), (
            "control/not-planted",
            f"the fault cannot be planted: `{control.file}` {why}",
        )
    if all(outcome.passed for outcome in outcomes):
        return _output(outcomes), (
            "control/survived",
            f"`{control.task}` passed with the fault in `{control.file}`",
        )
    if control.expect.encode() not in failures:
        return failures, (
            "control/wrong-failure",
            f"`{control.task}` failed, but did not say `{control.expect}`",
        )
    return failures, None


def _plant(control: Control, tree: Tree, root: str) -> bool | None:
    """None if the copy has no such file of its own, and False if the fault would not change it."""
    path = Path(tree.path(os.path.relpath(os.path.join(root, control.file.replace("\\", "/")), root)))
    # A tool folder is linked into the copy, and writing through that link would reach the original.
    if not (
        path.is_file() and os.path.realpath(path) == str(path) and patterns.is_within(str(path), tree.folder)
    ):
        return None
    if control.delete:
        path.unlink()
        return True
    before = path.read_bytes()
    after = before + (control.append or "").encode()
    if control.replace:
        old, new = (text.encode() for text in control.replace)
        if old not in before:
            old, new = old.replace(b"\n", b"\r\n"), new.replace(b"\n", b"\r\n")
        after = before.replace(old, new) if old else before
    path.write_bytes(after)
    return after != before


def _run_aside(opened: Opened, tasks: list[str], jobs: int, tamper: Tamper | None) -> list[Outcome]:
    with closing(AsideEngine(*opened, tamper)) as engine:
        return schedule.run(opened.plan, opened.plan.closure(tasks), engine, jobs, lambda _: None)


def _output(outcomes: Sequence[Outcome]) -> bytes:
    """Our own word that a task failed holds only its name, and must not pass for the expected text."""
    parts = []
    for outcome in outcomes:
        notes = [f"error[{d.code}]: {d.message}\n" for d in outcome.diagnostics if d.code != "task/failed"]
        parts.append(outcome.log + "".join(notes).encode(errors="replace"))
    return b"".join(parts)
