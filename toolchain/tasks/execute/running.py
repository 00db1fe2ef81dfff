"""Run a task that has no pass to replay, in the working tree or in a copied one.

A failure is never stored. Nor is a pass that was not observed, unless the user chose a copied tree.
"""

import time

from toolchain.base import fs, locks, paths
from toolchain.base.diagnostics import Findings, listed
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import Observed
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.execute import outputs
from toolchain.tasks.execute.clearing import delete_own
from toolchain.tasks.execute.freshness import Freshness, Lookup
from toolchain.tasks.execute.in_place import InPlace, Ran
from toolchain.tasks.execute.jobs import Gate
from toolchain.tasks.execute.judging import Attempt, Judging
from toolchain.tasks.execute.keeping import Keeper
from toolchain.tasks.execute.launching import workplace
from toolchain.tasks.execute.notes import LastRun, Mishap
from toolchain.tasks.execute.outcome import Outcome, Status, Touched
from toolchain.tasks.execute.outputs import Outputs
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.execute.shelf import Shelf
from toolchain.tasks.execute.warmth import Warmth
from toolchain.tasks.graph.task import Isolation, Task
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import await_tick_after


class Running:
    def __init__(self, freshness: Freshness, processes: Processes) -> None:
        """This must be made before any thread starts."""
        self._freshness = freshness
        self._plan = freshness.plan
        self._checkout = freshness.checkout
        self._gate = Gate()
        scratch = freshness.fingerprinter.scratch
        self._judging = Judging(self._plan, self._checkout, scratch, freshness.watcher, processes)

    def clear(self, task: Task) -> None:
        """Delete what a task made. The caller holds its lock."""
        delete_own(task, self._freshness, self._judging.tools)

    def empty_shelf(self, task: Task) -> None:
        """Put back what a killed run of a task has set aside. The caller holds its lock."""
        Shelf(self._checkout, locks.label(task.name)).empty(self._plan, self._freshness.findings)

    def execute(self, task: Task, lookup: Lookup) -> Outcome:
        """Raises `Unobservable` if the task could not start."""
        reasons = self._freshness.reasons(task, lookup)
        started = time.monotonic()
        isolated = self._in_tree if lookup.isolation is Isolation.TREE else self._in_place
        outcome = isolated(task, lookup)
        if self._freshness.force and not outcome.passed:
            # The newest word on these inputs is a failure, so an older pass must not be replayed.
            self._freshness.store.withdraw(lookup.fingerprint.key)
        if lookup.isolation is not Isolation.NONE:
            self._remember(outcome)
        return outcome._replace(reasons=(*reasons, *outcome.reasons), seconds=time.monotonic() - started)

    def _in_place(self, task: Task, lookup: Lookup) -> Outcome:
        observed = lookup.isolation is Isolation.OBSERVE
        place = InPlace(task, lookup.isolation, self._freshness, self._judging)
        warmth = Warmth(task, self._freshness)
        start = warmth.take(lookup.fingerprint) if task.scratch and observed else None
        ran = None
        while ran is None:
            with self._gate.entered(alone=place.retries.moves_state):
                ran = place.attempt(start)
            if ran and start and not start.was_enough_for(ran.attempt):
                ran = start = None
        observation, findings, _ = ran.attempt
        footprint = observation.footprint
        keeper = Keeper(task, ran, self._checkout.disk, self._freshness, self._judging)
        result = None
        if not findings.failed:
            self._report_strangers(task, ran.products, findings)
            result = Result(Observed.of({}), ran.products)
        if result and observed:
            result = keeper.keep(Isolation.OBSERVE, start.facts if start else None)
            if result and task.scratch:
                read = footprint.read | (start.read if start else set())
                warmth.keep(keeper.fingerprint, (start.facts if start else {}) | observation.facts, read)
        # A corpus outside the repository may be declared by either spelling.
        far = {it for path in footprint.elsewhere for it in (path, paths.relative(path, self._checkout.root))}
        changed = (footprint.changed - footprint.folders) | footprint.elsewhere
        place_of = self._checkout.disk.path
        hard_linked = min((name for name in changed if fs.has_other_names(place_of(name))), default=None)
        wrote = (place.disturbed - footprint.folders) | far
        touched = Touched(wrote, footprint.used, hard_linked) if observed else None
        outcome = _outcome(task, lookup.isolation, ran.attempt, keeper.fingerprint, result)
        return outcome._replace(reasons=tuple(place.reasons), touched=touched)

    def _in_tree(self, task: Task, lookup: Lookup) -> Outcome:
        states = lookup.fingerprint.files()
        await_tick_after(lookup.fingerprint.newest_change())
        with workplace() as folder:
            tree = Tree(folder, task, self._checkout, states)
            tree.fill(states, self._checkout.disk.source)
            tree.link_tools()
            await_tick_after(tree.newest_change())
            attempt, products = self._judging.unobserved(task, folder, tree)
            observation, findings, _ = attempt
            if findings.failed:
                return _outcome(task, Isolation.TREE, attempt, lookup.fingerprint, None)
            for name in tree.edited():
                observation.spoilers.append(f"it changed its input {name}, and only in the copy")
            copy = Disk(tree.root)
            ran = Ran(attempt, lookup.fingerprint, products)
            result = Keeper(task, ran, copy, self._freshness, self._judging).keep(Isolation.TREE)
            with findings.collecting():
                delivery = Outputs(task, self._plan, self._checkout)
                delivery.restore(products, copy.source, self._freshness.findings, force=self._freshness.force)
                self._report_strangers(task, products, findings)
        return _outcome(task, Isolation.TREE, attempt, lookup.fingerprint, result)

    def _report_strangers(self, task: Task, products: Products, findings: Findings) -> None:
        """Warn of files among committed outputs that the task does not write, on which `--check` fails."""
        on_disk = outputs.found(task, self._checkout.disk) if task.committed else {}
        if others := on_disk.keys() - products.files.keys():
            names = listed(sorted(map(self._plan.shown, others)), 3)
            message = f"`{task.name}` did not write {names}, among its committed outputs"
            help = "delete what is no longer generated, and leave your own out of `outputs` with `!PATH`"
            findings.warn("task/foreign-output", message, self._plan.place(task.line), help)

    def _remember(self, outcome: Outcome) -> None:
        last_runs = self._freshness.notes.last_runs
        if outcome.result and outcome.fingerprint:
            last_runs.set(outcome.name, LastRun(outcome.fingerprint.key))
        else:
            earlier = last_runs.get(outcome.name) or LastRun()
            mishap = Mishap.NOT_STORED if outcome.passed else Mishap.FAILED
            last_runs.set(outcome.name, LastRun(earlier.key, mishap))


def _outcome(
    task: Task, isolation: Isolation, attempt: Attempt, fingerprint: Fingerprint, result: Result | None
) -> Outcome:
    _, findings, log = attempt
    status = Status.FAILED if findings.failed else Status.RAN
    return Outcome(task.name, status, isolation, (), log, 0, tuple(findings), fingerprint, result)
