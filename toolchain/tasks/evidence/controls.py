"""Negative controls: plant a fault in a copy, and require that a task notices it.

The task must pass without the fault, and itself fail with it. It must say the expected text then, and
only then. Both runs are in copies, so no fault can reach the user's files.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, fs, locations, paths
from toolchain.base.diagnostics import Diagnostic, Findings, refusal, suggest
from toolchain.tasks.execute import schedule
from toolchain.tasks.execute.checking import Checker
from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.execute.run import Opened
from toolchain.tasks.execute.staging import Fault
from toolchain.tasks.graph.task import Control, Plan, TaskKind
from toolchain.tasks.state.states import digest_text


class Trial(NamedTuple):
    control: Control
    caught: bool
    log: bytes
    log_path: str


def run_controls(
    opened: Opened, names: Sequence[str], jobs: int, findings: Findings, report: Callable[[Trial], None]
) -> tuple[list[Outcome], list[Trial]]:
    """Try the named controls, or all. Returns the tasks' outcomes without any fault, and each trial."""
    plan = opened.plan
    controls = _chosen(opened, names, findings)
    targets = {control.name: plan.select([control.task], findings) for control in controls}
    findings.refuse_if_failed()
    clean = _run_in_copies(opened, [task for tasks in targets.values() for task in tasks], jobs, None)
    trials = []
    for control in controls:
        log, failure = _try(opened, control, targets[control.name], clean, jobs)
        locations.make_state_folder(plan.root)
        path = plan.shown(f"{locations.STATE}/controls/{_file_name(control.name)}.log")
        files.write(Path(path), log)
        if failure:
            message = f"control `{control.name}`: {failure.message}"
            findings.error(failure.code, message, plan.place(control.line), f"see {path}")
        trials.append(Trial(control, failure is None, log, path))
        report(trials[-1])
    return clean, trials


def _file_name(name: str) -> str:
    safe = re.sub(r"[^\w.-]", "_", name)[:80]
    return name if safe == name else f"{safe}-{digest_text(name)[:6]}"


def _chosen(opened: Opened, names: Sequence[str], findings: Findings) -> list[Control]:
    plan = opened.plan
    if not plan.controls:
        help = "add one with `control(...)`"
        raise refusal("control/none", "the noxfile declares no control", plan.place(), help)
    known = {control.name: control for control in plan.controls}
    for name in sorted(set(names) - known.keys()):
        findings.error("control/none", f"there is no control `{name}`", plan.place(), suggest(name, known))
    return [control for name, control in known.items() if not names or name in names]


def _try(
    opened: Opened, control: Control, tasks: list[str], clean: Sequence[Outcome], jobs: int
) -> tuple[bytes, Diagnostic | None]:
    """Run a control's tasks with its fault. Returns the log to keep, and why the control failed if it did."""
    needed = opened.plan.closure(tasks)
    if broken := [outcome for outcome in clean if outcome.name in needed and outcome.status is Status.FAILED]:
        message = f"`{broken[0].name}` fails even without the fault"
        return _output(broken), Diagnostic("control/no-baseline", message)
    # The text must tell the fault's failure from any other, so a run that passes must not have it.
    named = _members(opened.plan, tasks)
    passes = [outcome for outcome in clean if outcome.name in named]
    if any(_says(outcome, control.expect) for outcome in passes):
        message = f"`{control.task}` says `{control.expect}` even when it passes"
        return _output(passes), Diagnostic("control/wrong-failure", message)
    # For each copy that got the fault, whether that changed the file.
    changes: list[bool] = []

    def edit(content: bytes) -> bytes | None:
        edited = _edited(control, content)
        changes.append(edited != content)
        return edited

    typed = paths.joined(opened.plan.root, paths.entered(control.file.replace("\\", "/")))
    file = fs.spelled_as_on_disk(paths.relative(typed, opened.plan.root), opened.checkout.disk.path)
    outcomes = _run_in_copies(opened, tasks, jobs, Fault(file, edit))
    failures = [outcome for outcome in outcomes if outcome.status is Status.FAILED]
    own_failures = [outcome for outcome in failures if outcome.name in named]
    if not any(changes):
        if changes:
            why = "would not change"
        elif fs.lexists(typed):
            why = f"is not among the files that `{control.task}` declares"
        else:
            why = "does not exist"
        message = f"the fault cannot be planted: `{control.file}` {why}"
        return _output(outcomes), Diagnostic("control/not-planted", message)
    if not failures:
        message = f"`{control.task}` passed with the fault in `{control.file}`"
        return _output(outcomes), Diagnostic("control/survived", message)
    if not own_failures:
        message = f"`{control.task}` never ran, because `{failures[0].name}` failed before it"
        return _output(failures), Diagnostic("control/wrong-failure", message)
    if not any(_says(outcome, control.expect) for outcome in own_failures):
        message = f"`{control.task}` failed, but did not say `{control.expect}`"
        return _output(failures), Diagnostic("control/wrong-failure", message)
    return _output(own_failures), None


def _members(plan: Plan, names: Sequence[str]) -> list[str]:
    """The tasks themselves, or for a group, those that it stands for."""
    tasks = (plan.tasks[name] for name in names)
    return [name for it in tasks for name in (it.requires if it.kind is TaskKind.GROUP else [it.name])]


def _edited(control: Control, content: bytes) -> bytes | None:
    """The content with the fault in it. None if the fault is to delete the file."""
    if control.replace is None:
        return None if control.delete else content + _encoded(control.append or "")
    old, new = map(_encoded, control.replace)
    if old not in content:
        # Git may have checked the file out with Windows line ends.
        old = old.replace(b"\n", b"\r\n")
        new = new.replace(b"\n", b"\r\n")
    return content.replace(old, new) if old else content


def _run_in_copies(opened: Opened, tasks: list[str], jobs: int, fault: Fault | None) -> list[Outcome]:
    with closing(Checker(*opened, fault)) as checker:
        return schedule.run(opened.plan, opened.plan.schedule(tasks), checker, jobs, lambda _: None)


def _says(outcome: Outcome, text: str) -> bool:
    """Whether a task's log, or an error that Planish reports of it, holds the text."""
    # Those errors name the task, and its name must not pass for the expected text.
    ours = _notes(outcome).replace(f"`{outcome.name}`", "")
    log = bytes(outcome.log)
    return any(_encoded(text) in it for it in (log, log.replace(b"\r\n", b"\n"))) or text in ours


def _output(outcomes: Sequence[Outcome]) -> bytes:
    return b"".join(outcome.log + _encoded(_notes(outcome)) for outcome in outcomes)


def _notes(outcome: Outcome) -> str:
    """Planish's own errors about a task, as lines of a log. That it failed goes without saying."""
    return "".join(
        f"error[{d.code}]: {d.message}\n"
        for d in outcome.diagnostics
        if d.code != "task/failed" and d.severity == "error"
    )


def _encoded(text: str) -> bytes:
    return text.encode(errors="surrogatepass")
