"""Run tasks in copies and touch nothing else: the performer behind `run --check` and `controls`.

Nothing is cached, so every task really runs, and is judged as it would be in the working tree.
What a task changes in its copy becomes a layer, which the tasks after it find over the working tree.
"""

import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toolchain.base import fs, git, paths
from toolchain.base.diagnostics import Findings, Refused
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import Observed
from toolchain.tasks.copy.layers import Changes, Layer, View, lift
from toolchain.tasks.execute.comparing import compare_with_working_tree
from toolchain.tasks.execute.judging import Attempt, Judging
from toolchain.tasks.execute.launching import workplace
from toolchain.tasks.execute.leftovers import Leftovers
from toolchain.tasks.execute.outcome import UNWATCHED, Outcome, Status, Touched, Watcher
from toolchain.tasks.execute.retries import Retries
from toolchain.tasks.execute.staging import Fault, Project, Stage
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.observe.trace import Unobservable
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk


class _Ran(NamedTuple):
    """The attempt that counts, and what it left in its copy."""

    attempt: Attempt
    products: Products
    copy: Disk
    changes: Changes
    origin: str = ""
    """The top of its mirror, if it ran in one."""


class Checker:
    def __init__(
        self, plan: Plan, checkout: Checkout, fault: Fault | None = None, watcher: Watcher = UNWATCHED
    ) -> None:
        self._plan = plan
        self._checkout = checkout
        self._folder = paths.real(tempfile.mkdtemp(prefix="planish-"))
        self._project = Project(plan, checkout, fault, self._folder)
        self._leftovers = Leftovers(plan, checkout)
        self._judging = Judging(plan, checkout, self._project.fingerprinter.scratch, watcher)
        self._view = View(checkout.root)
        """It has the layer of each task that has passed, in the order of passing."""
        self._view_lock = threading.Lock()
        self._has_warned = False
        self._is_stopping = False

    def shares_files(self, task: Task, others: Sequence[Task]) -> bool:
        return False

    def attempt(self, task: Task) -> Outcome | None:
        return Outcome(task.name, Status.RAN, Isolation.NONE) if task.kind is TaskKind.GROUP else None

    def perform(self, task: Task) -> Outcome:
        started = time.monotonic()
        self._withdraw(task.name)
        try:
            outcome = self._check(task)
        except Unobservable as error:
            self._checkout.unobservable = str(error)
            return self.perform(task)
        except Refused as refused:
            outcome = Outcome(task.name, Status.FAILED, Isolation.NONE, diagnostics=refused.diagnostics)
        reason = "regenerated in a copy" if task.committed else "run in a copy"
        return outcome._replace(reasons=(reason,), seconds=time.monotonic() - started)

    def retract(self, outcome: Outcome) -> None:
        self._withdraw(outcome.name)

    def stop(self) -> None:
        self._is_stopping = True
        self._judging.launcher.processes.stop()

    def close(self) -> None:
        self._judging.launcher.processes.close()
        fs.remove_tree(self._folder)

    def _withdraw(self, name: str) -> None:
        with self._view_lock:
            self._view = self._view.without_layer_of(name)

    def _check(self, task: Task) -> Outcome:
        isolation = self._isolation(task)
        stage = Stage(task, isolation, self._project, self._view)
        with workplace() as folder:
            run = self._in_mirror if isolation is Isolation.OBSERVE else self._in_tree
            ran = run(task, stage, folder)
            observation, findings, log = ran.attempt
            if not findings.failed:
                findings += self._differences(task, stage, ran)
            if not findings.failed:
                self._hand_on(task, stage, ran)
        self._warn_if_unobserved(isolation, findings)
        is_sound = not findings.failed and not (task.cache and observation.spoilers)
        footprint = observation.footprint
        return Outcome(
            task.name,
            Status.FAILED if findings.failed else Status.RAN,
            isolation,
            log=log,
            diagnostics=tuple(findings),
            fingerprint=stage.fingerprint,
            result=Result(Observed.of(observation.facts), ran.products) if is_sound else None,
            touched=Touched((footprint.written | footprint.removed) - footprint.folders, footprint.used),
        )

    def _isolation(self, task: Task) -> Isolation:
        """Choose a task's isolation. Unlike in a run, an uncached task is observed, to fill its mirror."""
        if Isolation.TREE in (task.isolation, self._checkout.isolation):
            return Isolation.TREE if task.cache else Isolation.NONE
        return Isolation.NONE if self._checkout.unobservable else Isolation.OBSERVE

    def _in_mirror(self, task: Task, stage: Stage, place: str) -> _Ran:
        """Run the task in a mirror, and again in a new one until an attempt counts.

        One does not count if its mirror lacked something, or if it used what an earlier build had left.
        """
        retries = Retries(task, self._plan, self._checkout, self._leftovers, self._judging.tools)
        missed: set[str] = set()
        while True:
            folder = paths.entered(tempfile.mkdtemp(prefix="", dir=place))
            mirror = stage.mirror(folder, retries.aside, missed)
            attempt, products = self._judging.observed(
                task, stage.fingerprint, folder, retries.aside, kept={}, mirror=mirror
            )
            if more := mirror.missed():
                missed |= more
                continue
            # A plain run never repeats an uncached task. A check may, to learn which outputs it writes.
            may_retry = (task.cache or task.outputs) and not self._is_stopping
            if not (may_retry and retries.wants_another(attempt)):
                break
        written, removed = mirror.changes()
        remade = retries.aside & attempt.observation.footprint.written_in()
        changes = Changes(written, removed | remade)
        return _Ran(retries.standing or attempt, products, Disk(mirror.root), changes, mirror.top)

    def _in_tree(self, task: Task, stage: Stage, folder: str) -> _Ran:
        tree = stage.tree(folder)
        attempt, products = self._judging.unobserved(task, folder, tree)
        return _Ran(attempt, products, Disk(tree.root), tree.changes())

    def _differences(self, task: Task, stage: Stage, ran: _Ran) -> Findings:
        """Compare with the working tree whatever the task changed that is part of the project."""
        touched = ran.changes.written | ran.changes.removed | stage.superseded
        declared = touched.intersection(stage.fingerprint.names()) - stage.superseded
        inputs = {name for name in declared if not stage.earlier.is_generated(name)}
        guarded = {name for name in touched if name in self._project.tracked}
        if untracked := inputs - guarded:
            within = {name for name in untracked if not paths.is_outside(name)}
            guarded |= untracked - git.ignored(Path(self._plan.root), within)
        return compare_with_working_tree(
            task, self._plan, self._checkout, ran.copy, ran.products, guarded, stage.fingerprint
        )

    def _hand_on(self, task: Task, stage: Stage, ran: _Ran) -> None:
        """Make a layer of what a run would have left in the working tree, but for scratch."""
        # From a copied tree, a run takes nothing back but the outputs.
        written, removed = Changes() if self._isolation(task) is Isolation.TREE else ran.changes
        is_scratch = self._project.fingerprinter.scratch.matches
        kept = {name for name in written if not is_scratch(name)}.union(ran.products.owned())
        changes = Changes(frozenset(kept), removed | stage.superseded)
        layer = Layer(paths.entered(tempfile.mkdtemp(dir=self._folder)), changes, ran.origin, task.name)
        lift(ran.copy, self._checkout.root, layer)
        with self._view_lock:
            self._view = self._view.with_layer(layer)

    def _warn_if_unobserved(self, isolation: Isolation, findings: Findings) -> None:
        reason = self._checkout.unobservable
        if reason and isolation is Isolation.NONE and not self._has_warned:
            self._has_warned = True
            message = f"tasks are checked in plain copies, which an absolute path can leave, because {reason}"
            findings.warn("task/not-observed", message)
