"""Which tasks a command line asks for."""

from collections.abc import Sequence

from toolchain.base.diagnostics import Findings, refusal
from toolchain.tasks.graph.task import Plan, TaskKind


def requested(
    plan: Plan, names: Sequence[str], tags: Sequence[str], findings: Findings, *, check: bool
) -> list[str]:
    """The tasks that were asked for, without their requirements."""
    selected = plan.select(names, findings) if names else list(plan.tasks if tags else plan.defaults)
    findings.refuse_if_failed()
    if tags:
        selected = [name for name in selected if not set(tags).isdisjoint(plan.tasks[name].tags)]
    if check and not names:
        for name in [name for name in selected if plan.tasks[name].kind is TaskKind.PLAIN]:
            message = f"`--check` leaves out `{name}`, a plain nox session"
            findings.warn("task/left-out", message, plan.place())
            selected.remove(name)
    if not selected:
        message = f"no task has the tag `{tags[0]}`" if tags else "the noxfile has no default task"
        raise refusal("task/unknown", message, plan.place())
    return selected


def shard(names: Sequence[str], index: int, count: int) -> list[str]:
    """Deal the names into `count` shares, and return the one with this number, counted from 1.

    Every machine deals the same names in the same order, so each task lands in exactly one share.
    """
    return sorted(names)[index - 1 :: count]
