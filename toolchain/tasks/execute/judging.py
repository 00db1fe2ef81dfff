"""One attempt at a task and the verdict on it, the same in the working tree and in a copy."""

import os
from collections.abc import Set
from typing import NamedTuple

from toolchain.base import paths
from toolchain.base.diagnostics import Findings, listed
from toolchain.tasks.cache.entry import Products
from toolchain.tasks.cache.facts import Asker, Hidden
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.copy.mirror import MirroredTree
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.execute import outputs
from toolchain.tasks.execute.launching import Launcher
from toolchain.tasks.execute.outcome import Log, Watcher
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.execute.undeclared import undeclared_reads
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.task import Plan, Related, Task
from toolchain.tasks.observe.footprint import Footprint
from toolchain.tasks.observe.installed import MarkedOnDisk, Tools, machine_of
from toolchain.tasks.observe.judge import Scope, judge
from toolchain.tasks.observe.recording import Observation, record, survey
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import FOLDER, States


class Attempt(NamedTuple):
    observation: Observation
    findings: Findings
    log: Log


class Judging:
    def __init__(
        self,
        plan: Plan,
        checkout: Checkout,
        scratch: patterns.Patterns,
        watcher: Watcher,
        processes: Processes | None = None,
    ) -> None:
        """`scratch` is that of all tasks. This must be made before any thread starts."""
        self._plan = plan
        self._checkout = checkout
        self._scratch = scratch
        self._owners = Owners(plan)
        self._machine = machine_of(checkout)
        self.launcher = Launcher(plan, checkout, watcher, processes or Processes(apart=watcher.verbatim))
        self.umask = os.umask(0o077)
        os.umask(self.umask)

    @property
    def tools(self) -> Tools:
        return Tools(self._machine, MarkedOnDisk())

    def observed(
        self,
        task: Task,
        fingerprint: Fingerprint,
        folder: str,
        aside: Set[str],
        *,
        kept: States,
        mirror: MirroredTree | None = None,
    ) -> tuple[Attempt, Products]:
        """Run a task under observation. It owns what it writes, and what is `kept` from an earlier run."""
        findings = Findings()
        scope = self._scope(task, fingerprint, folder, aside)._replace(kept=kept)
        ran = self.launcher.run(task, folder, findings, tree=mirror, observe=True)
        self._checkout.disk.forget_answers()
        trace, locate = mirror.as_real(ran.trace) if mirror else (ran.trace, str)
        verdict = judge(trace, survey(trace, self._machine, locate), scope, self._machine)

        place = Disk(mirror.root) if mirror else self._checkout.disk
        on_disk = outputs.found(task, place)
        products = self._products(task, verdict.footprint, on_disk, place, kept)
        ours = self._checkout.ledger.outputs.get(task.name) or {}
        users = [path for path, it in on_disk.items() if path not in products.files and ours.get(path) != it]
        hidden = Hidden(patterns.select(task.outputs), self._scratch, lambda: users)
        observation = record(verdict, Asker(self._checkout, hidden), locate)
        if not task.cache:
            observation.undeclared.clear()
        elif observation.undeclared:
            findings.append(
                undeclared_reads(task, observation.undeclared, self._plan, self._checkout, self._owners)
            )
        if mirror:
            self._report_escapes(task, mirror, findings)
        return self._checked(task, Attempt(observation, findings, ran.log), products)

    def unobserved(self, task: Task, folder: str, tree: Tree | None = None) -> tuple[Attempt, Products]:
        """Run a task unseen. All that matches its outputs then counts as written."""
        findings = Findings()
        ran = self.launcher.run(task, folder, findings, tree=tree)
        self._checkout.disk.forget_answers()
        place = Disk(tree.root) if tree else self._checkout.disk
        folders = outputs.folders_found(task, place) if tree else ()
        products = outputs.products_of(outputs.found(task, place), folders, place, self.umask)
        return self._checked(task, Attempt(Observation({}, [], [], Footprint()), findings, ran.log), products)

    def _report_escapes(self, task: Task, mirror: MirroredTree, findings: Findings) -> None:
        """Fail a task for which its mirror did not stand in for the working tree."""
        place = self._plan.place(task.line)
        start = f"`{task.name}` ran in a copy, and"
        help = "let it find the project from its working directory, not by an absolute path"
        if refused := mirror.refused_writes():
            message = f"{start} tried to change the real {listed(refused, 3)}"
            findings.error("task/left-the-copy", message, place, help)
        elif stale := mirror.stale_reads():
            message = f"{start} used the real {listed(stale, 3)}, where the copy differs"
            findings.error("task/left-the-copy", message, place, help)
        if lapses := mirror.lapses():
            message = f"{start} could not be followed there: {lapses[0]}"
            findings.error("task/left-the-copy", message, place, 'give it `isolation="tree"`')

    def _checked(self, task: Task, attempt: Attempt, products: Products) -> tuple[Attempt, Products]:
        if not attempt.findings.failed:
            outputs.check(task, products, self._plan, self._owners, attempt.findings)
        return attempt, products

    def _products(
        self, task: Task, footprint: Footprint, on_disk: States, place: Disk, kept: States
    ) -> Products:
        written = footprint.written
        files = {path: state for path, state in on_disk.items() if path in written or kept.get(path) == state}
        ours = self._checkout.ledger.outputs.get(task.name) or {}
        # `mkdir -p` only looks at a folder that is there already.
        folders = {
            folder
            for folder in filter(patterns.select(task.outputs).matches, footprint.folders)
            if folder in written or ours.get(folder) == FOLDER or not place.names(folder)
        }
        folders.update(path for path, state in kept.items() if state == FOLDER)
        return outputs.products_of(files, folders, place, self.umask)

    def _scope(self, task: Task, fingerprint: Fingerprint, folder: str, aside: Set[str]) -> Scope:
        disk = self._checkout.disk
        keyed: set[str] = set()
        for pattern, _, group in fingerprint.matched.values():
            if group.links:
                keyed.update(paths.real(disk.path(name)) for name in group.names())
            else:
                base = paths.real(disk.path(pattern.base))
                start = base if pattern.base else f"{base}/"
                keyed.update(start + name[len(pattern.base) :] for name in group.names())
        related = Related(self._plan, task)

        def is_readable(path: str) -> bool:
            producers = (producer.name for producer, _ in self._owners.claims(path))
            return patterns.select(task.tools).matches(path) or any(name in related for name in producers)

        return Scope(
            folder,
            keyed,
            declared=patterns.select((*task.corpora, *task.inputs)),
            is_readable=is_readable,
            hidden=Hidden(patterns.select(task.outputs), self._scratch),
            scratch=patterns.select(task.scratch),
            aside=frozenset(aside),
            is_leftover=lambda name: bool(self._checkout.ledger.left_by_path.at(name)),
            is_built=self._is_built,
        )

    def _is_built(self, name: str) -> bool:
        writers = (it for it in self._owners.of(name) if not self._plan.tasks[it].committed)
        return any(name in (self._checkout.ledger.outputs.get(it) or ()) for it in writers)
