"""Run tasks in copies and touch nothing else: the engine behind `run --check` and `controls`.

Nothing is cached, so every generator really runs. A task gets the outputs of its
requirements as they were just generated, not as the working tree has them.
"""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from toolchain.base import paths
from toolchain.base.diagnostics import Findings, refusal
from toolchain.gate import compare, explain
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.facts import Observed
from toolchain.tasks.cache.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.cache.store import Store
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.execute import outputs
from toolchain.tasks.execute.launching import Launcher, workplace
from toolchain.tasks.execute.outcome import UNWATCHED, Log, Outcome, Status, Watcher
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.rules import Owners
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.placing import file_chunks
from toolchain.tasks.state.states import State, States

# Given each task and its copy, just before it runs.
Tamper = Callable[[Task, Tree], None]


class Checker:
    def __init__(
        self, plan: Plan, checkout: Checkout, tamper: Tamper | None = None, watcher: Watcher = UNWATCHED
    ) -> None:
        self.plan = plan
        self.checkout = checkout
        self._tamper = tamper
        self._fingerprinter = Fingerprinter(plan, checkout)
        self._launcher = Launcher(plan, checkout, watcher)
        self._folder = tempfile.TemporaryDirectory(prefix="planish-")
        self._products = Store(self._folder.name)
        self._owners = Owners(plan)
        self._made: dict[str, States] = {}

    def must_wait(self, task: Task, unfinished: Sequence[Task]) -> bool:
        """A task in a copy changes nothing that another could see."""
        return False

    def attempt(self, task: Task) -> Outcome | None:
        return Outcome(task.name, Status.RAN, Isolation.TREE) if task.kind is TaskKind.GROUP else None

    def perform(self, task: Task) -> Outcome:
        findings = Findings()
        started = time.monotonic()
        log = Log()
        fingerprint = None
        with findings.collecting():
            if task.kind is TaskKind.PLAIN:
                message = f"`{task.name}` is a plain nox session, so nothing says what to put into its copy"
                raise refusal("task/invalid", message, self.plan.place(), "declare it with `@task`")
            log, fingerprint = self._run(task, findings)
        result = None if findings.failed else Result(Observed.of({}), self._made[task.name])
        status = Status.FAILED if findings.failed else Status.RAN
        reasons = ("regenerated aside" if task.committed else "run aside",)
        seconds = time.monotonic() - started
        return Outcome(
            task.name, status, Isolation.TREE, reasons, log, seconds, tuple(findings), fingerprint, result
        )

    def stop(self) -> None:
        self._launcher.processes.stop()

    def close(self) -> None:
        self._launcher.processes.close()
        self._folder.cleanup()

    def _run(self, task: Task, findings: Findings) -> tuple[Log, Fingerprint]:
        required = self.plan.requirements(task)
        overlaid = patterns.select(tuple(text for other in required for text in other.outputs))
        matched = self._fingerprinter.match(task, Isolation.TREE, overlaid=overlaid)
        fingerprint = Fingerprint("", {}, matched)
        generated = {
            path: state for other in required for path, state in self._made.get(other.name, {}).items()
        }
        states = {path: state for path, state in fingerprint.files().items() if not overlaid.matches(path)}
        states |= generated

        def source(path: str, state: State) -> str:
            if path in generated:
                return self._products.blob_path(state.content)
            return self.checkout.disk.path(path)

        with workplace() as folder:
            tree = Tree(f"{folder}/tree", task, self.checkout, states)
            tree.fill(states, source)
            if self._tamper:
                self._tamper(task, tree)
            log = self._launcher.run(task, folder, findings, tree=tree).log
            made = self._made[task.name] = outputs.found(task, Disk(tree.root))
            if not findings.failed:
                outputs.check(task, made, self.plan, self._owners, findings)
            for path, state in made.items():
                if state.is_file:
                    self._products.put_chunks(state.content, file_chunks(tree.path(path)))
        if task.committed and not findings.failed:
            self._compare(task, made, fingerprint, findings)
        return log, fingerprint

    def _compare(self, task: Task, made: States, fingerprint: Fingerprint, findings: Findings) -> None:
        disk = self.checkout.disk
        now = outputs.found(task, disk)
        differing = {path for path in made.keys() | now.keys() if made.get(path) != now.get(path)}

        def content(state: State, file: str) -> bytes:
            return Path(file).read_bytes() if state.is_file else os.fsencode(state.text)

        def shown(path: str) -> Path:
            return Path(self.plan.shown(path))

        sources = tuple(
            shown(path)
            for path, state in fingerprint.files().items()
            if state.is_file and not paths.is_outside(path)
        )
        expected = {
            shown(path): compare.Artifact(
                content(made[path], self._products.blob_path(made[path].content)), sources, source_kind="task"
            )
            for path in differing & made.keys()
        }
        drifts = compare.drifts(
            expected, {shown(path): content(now[path], disk.path(path)) for path in differing & now.keys()}
        )
        repair = f"run `planish run {task.name}`" if self.plan.noxfile else "run it again without `--check`"
        findings.extend(explain.report(drifts, shown("."), {drift.path: repair for drift in drifts}))
        for path in sorted(set(expected) - {drift.path for drift in drifts}):
            message = f"`{path.as_posix()}` differs from what its task generates in its executable bit"
            findings.error("gate/changed", message, self.plan.place()._replace(file=path.as_posix()), repair)
