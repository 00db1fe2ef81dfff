"""Which tasks a command line asks for."""

from collections.abc import Sequence

from toolchain.base.diagnostics import Findings, listed, refusal, suggest
from toolchain.tasks.graph.task import Plan, TaskKind


def requested(plan: Plan, names: Sequence[str], tags: Sequence[str], findings: Findings) -> list[str]:
    """The tasks that were asked for, without their requirements."""
    selected = plan.select(names, findings) if names else list(plan.tasks if tags else plan.defaults)
    if tags:
        _check_tags(plan, names, tags, findings)
        selected = _tagged(plan, selected, tags)
    findings.refuse_if_failed()
    if not selected:
        raise refusal("task/unknown", "the noxfile has no default task", plan.place())
    return selected


def shard(names: Sequence[str], index: int, count: int) -> list[str]:
    """Deal the names into `count` shares, and return the one with this number, counted from 1.

    Every machine deals the same names in the same order, so each task lands in exactly one share.
    """
    return sorted(names)[index - 1 :: count]


def _check_tags(plan: Plan, names: Sequence[str], tags: Sequence[str], findings: Findings) -> None:
    """Report each tag that no task has, or else each named task that the tags would leave out."""
    known = sorted({tag for task in plan.tasks.values() for tag in task.tags})
    unknown = [tag for tag in dict.fromkeys(tags) if tag not in known]
    for tag in unknown:
        findings.error("task/unknown", f"no task has the tag `{tag}`", plan.place(), suggest(tag, known))
    if unknown:
        return
    for name in dict.fromkeys(names):
        if (named := plan.named(name)) and not _tagged(plan, named, tags):
            message = f"`{name}` was named, but is not among the tasks tagged {listed(tags)}"
            place = plan.place(plan.tasks[named[0]].line)
            findings.error("task/unknown", message, place, "leave out the name, or `--tag`")


def _tagged(plan: Plan, names: Sequence[str], tags: Sequence[str]) -> list[str]:
    """Those of the tasks that have any of the tags. A group has none, and stands for its members."""
    members: list[str] = []
    for name in names:
        task = plan.tasks[name]
        members += plan.select(task.requires, Findings()) if task.kind is TaskKind.GROUP else [name]
    return [name for name in dict.fromkeys(members) if not set(tags).isdisjoint(plan.tasks[name].tags)]
