"""What makes a graph of tasks sound enough to run."""

from graphlib import CycleError, TopologicalSorter

from toolchain.base import locations, paths
from toolchain.base.diagnostics import Findings
from toolchain.tasks import known_tools
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.options import GLOB_OPTIONS
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.task import Plan, Task, TaskKind

_EVERYTHING = set(map(patterns.parse, (".", "*", "**/*")))


def report_conflict(plan: Plan, task: Task, other: str, path: str, findings: Findings) -> None:
    message = f"`{task.name}` and `{other}` both write `{path}`"
    help = "give each task outputs and scratch of its own"
    findings.error("task/output-conflict", message, plan.place(task.line), help)


def check_plan(plan: Plan, findings: Findings) -> None:
    for task in plan.tasks.values():
        for fault in _faults(task, plan.noxfile):
            findings.error("task/invalid", f"`{task.name}`: {fault}", plan.place(task.line))
    if findings.failed:
        return
    try:
        TopologicalSorter({task.name: task.requires for task in plan.tasks.values()}).prepare()
    except CycleError as error:
        circle = error.args[1][::-1]
        message = f"tasks require each other in a cycle: {' -> '.join(circle)}"
        findings.error("task/cycle", message, plan.place(plan.tasks[circle[0]].line))
    _check_owners(plan, findings)


def _faults(task: Task, noxfile: str | None) -> list[str]:
    globs = [task.cwd, *(glob for key in GLOB_OPTIONS for glob in getattr(task, key))]
    if any(text in ("", "!") or "\0" in text for text in globs):
        return ["a path is empty"]
    faults = []
    for text in (*task.outputs, *task.scratch):
        pattern = patterns.parse(text.removeprefix("!"))
        if paths.is_outside(pattern.base) or pattern in _EVERYTHING:
            faults.append(f"`{text}` must lie within the noxfile's folder, and not be all of it")
        elif (top := paths.folded(pattern.base).partition("/")[0]) in (known_tools.GIT, locations.STATE):
            faults.append(f"`{text}` must not lie in `{top}`")
        elif text in task.scratch and (pattern.tail or text[0] == "!"):
            faults.append(f"the scratch `{text}` must be a folder, not a glob")
    if noxfile and not faults and patterns.select(task.outputs).matches(noxfile):
        faults.append(f"its outputs match `{noxfile}` itself")
    if task.kind is TaskKind.COMMAND and not (task.argv and task.argv[0] and "\0" not in "".join(task.argv)):
        faults.append("the command is empty")
    if task.committed and not task.outputs:
        faults.append("it is `committed`, but has no `outputs`")
    if paths.is_absolute(task.cwd):
        faults.append("`cwd` must be relative to the noxfile")
    return faults


def _check_owners(plan: Plan, findings: Findings) -> None:
    """Report each two tasks that both match a pattern of either, when that is taken for a file's name."""
    owners = Owners(plan, _written)
    reported = set()
    for task in plan.tasks.values():
        for pattern in patterns.select(_written(task)).included:
            claimants = owners.of(pattern.text.replace("**/", ""))
            for other in claimants if task.name in claimants else ():
                pair = frozenset((task.name, other))
                if len(pair) == 2 and pair not in reported:
                    reported.add(pair)
                    report_conflict(plan, task, other, pattern.text, findings)


def _written(task: Task) -> tuple[str, ...]:
    return task.outputs + task.scratch
