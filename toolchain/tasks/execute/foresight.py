"""`--dry-run`: say what a run would do, with nothing run or written in the checkout."""

from collections.abc import Sequence

from toolchain.base.diagnostics import Refused
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outcome import Outcome, Status, brief
from toolchain.tasks.execute.outputs import Outputs
from toolchain.tasks.execute.schedule import Report, blocked_by
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation, Task, TaskKind
from toolchain.tasks.state.supposing import SupposedDisk


def foresee(freshness: Freshness, names: Sequence[str], report: Report) -> list[Outcome]:
    plan = freshness.plan
    freshness.expect_misses()
    disk = freshness.checkout.disk = SupposedDisk(freshness.checkout.disk)
    outcomes: dict[str, Outcome] = {}
    # The tasks after which, or after whose requirements, files may differ in ways that we cannot tell.
    unknown: set[str] = set()
    for name in names:
        task = plan.tasks[name]
        outcome = blocked_by(task, outcomes) or _foresee_one(task, freshness, disk)
        awaited = [other for other in (*task.requires, *plan.writers.get(name, ())) if other in unknown]
        is_certain = outcome.status is Status.NOT_RUN or any(
            found.code == "task/missing-corpus" for found in outcome.diagnostics
        )
        if awaited and not is_certain:
            own = outcome.reasons if outcome.status is Status.WOULD_RUN else ()
            reasons = (f"it waits for {', '.join(dict.fromkeys(awaited))}", *own)
            outcome = Outcome(name, Status.WOULD_RUN, outcome.isolation, reasons)
        if awaited or (outcome.status is Status.WOULD_RUN and (task.outputs or not task.cache)):
            unknown.add(name)
        outcomes[name] = outcome
        report(outcome)
    return list(outcomes.values())


def _foresee_one(task: Task, freshness: Freshness, disk: SupposedDisk) -> Outcome:
    if task.kind is TaskKind.GROUP:
        return Outcome(task.name, Status.CACHED, Isolation.NONE)
    try:
        lookup = freshness.with_remote(task, freshness.look_up(task))
        if lookup.result is None or not freshness.can_replay(lookup.result):
            return Outcome(task.name, Status.WOULD_RUN, lookup.isolation, freshness.reasons(task, lookup))
        wanted = lookup.result.products
        outputs = Outputs(task, freshness.plan, freshness.checkout)
        now = disk.outputs(patterns.select(task.outputs), patterns.select(task.scratch).included)
        wrong, stale = outputs.changes(now, wanted)
        doomed = {path: now[path] for path in (*wrong, *stale) if path in now}
        precious = outputs.precious(doomed, disk.path, wanted.files, freshness.store.source)
        outputs.refuse_edits(precious)
    except Refused as refused:
        return freshness.refused(task, refused)
    disk.suppose({path: wanted.files[path] for path in wrong}, wanted.folders, stale)
    changes = [f"would displace {path}" for path in precious]
    changes += [f"would restore {path}" for path in wrong]
    changes += [f"would remove {path}" for path in stale if path not in precious]
    return Outcome(task.name, Status.CACHED, lookup.isolation, brief(changes))
