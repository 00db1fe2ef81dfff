"""Run tasks in copies and touch nothing else: the engine behind `run --check` and `controls`.

Nothing is cached, so every generator really runs. A task gets the outputs of its
requirements as they were just generated, not as the working tree has them.
"""

import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from toolchain.base.diagnostics import Findings, refusal
from toolchain.gate import compare, explain
from toolchain.tasks import outputs, patterns
from toolchain.tasks.checkout import Checkout
from toolchain.tasks.disk import Disk, is_file
from toolchain.tasks.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.launching import Launcher, workplace
from toolchain.tasks.outcome import FAILED, RAN, Outcome
from toolchain.tasks.rules import Owners
from toolchain.tasks.store import Result, Store, file_chunks
from toolchain.tasks.task import GROUP, PLAIN, TREE, Plan, Task
from toolchain.tasks.tree import Tree

# Given each task and its copy, just before it runs.
Tamper = Callable[[Task, Tree], None]


class AsideEngine:
    def __init__(self, plan: Plan, checkout: Checkout, tamper: Tamper | None = None) -> None:
        self.plan, self.checkout, self._tamper = plan, checkout, tamper
        self._fingerprinter, self._launcher = Fingerprinter(plan, checkout), Launcher(plan, checkout)
        self._folder = tempfile.TemporaryDirectory(prefix="planish-")
        self._products = Store(self._folder.name)
        self._owners = Owners(plan)
        self._made: dict[str, outputs.States] = {}

    def must_wait(self, task: Task, unfinished: Sequence[Task]) -> bool:
        """A task in a copy changes nothing that another could see."""
        return False

    def attempt(self, task: Task) -> Outcome | None:
        return Outcome(task.name, RAN, TREE) if task.kind == GROUP else None

    def perform(self, task: Task) -> Outcome:
        findings, started, log, fingerprint = Findings(), time.monotonic(), b"", None
        with findings.collecting():
            if task.kind == PLAIN:
                message = f"`{task.name}` is a plain nox session, so nothing says what to put into its copy"
                raise refusal("task/invalid", message, self.plan.place(), "declare it with `@task`")
            log, fingerprint = self._run(task, findings)
        result = None if findings.failed else Result({}, self._made[task.name], "")
        status = FAILED if findings.failed else RAN
        reasons = ("regenerated aside" if task.committed else "run aside",)
        seconds = time.monotonic() - started
        return Outcome(task.name, status, TREE, reasons, log, seconds, tuple(findings), fingerprint, result)

    def stop(self) -> None:
        self._launcher.processes.stop()

    def close(self) -> None:
        self._launcher.processes.close()
        self._folder.cleanup()

    def _run(self, task: Task, findings: Findings) -> tuple[bytes, Fingerprint]:
        required = self._fingerprinter.requirements(task)
        overlaid = patterns.select(tuple(text for other in required for text in other.outputs))
        parts = self._fingerprinter.parts(task, TREE, overlaid=overlaid)
        fingerprint = Fingerprint("", {name: part.group.digest for name, part in parts.items()}, parts)
        generated = {
            path: state for other in required for path, state in self._made.get(other.name, {}).items()
        }
        states = {path: state for path, state in fingerprint.files().items() if not overlaid.matches(path)}
        states |= generated

        def source(path: str, state: str) -> str:
            if path in generated:
                return self._products.blob_path(state[:64])
            return self.checkout.disk.path(path)

        with workplace() as folder:
            os.mkdir(temporary := f"{folder}/tmp")
            tree = Tree(f"{folder}/tree", task, self.checkout, states)
            tree.fill(states, source)
            if self._tamper:
                self._tamper(task, tree)
            log = self._launcher.run(task, temporary, findings, tree=tree).log
            made = self._made[task.name] = outputs.found(task, Disk(tree.root, {}, dict))
            if not findings.failed:
                outputs.check(task, made, self.plan, self._owners, findings)
            for path, state in made.items():
                if is_file(state):
                    self._products.put_chunks(state[:64], file_chunks(tree.path(path)))
        if task.committed and not findings.failed:
            self._compare(task, made, fingerprint, findings)
        return log, fingerprint

    def _compare(
        self, task: Task, made: outputs.States, fingerprint: Fingerprint, findings: Findings
    ) -> None:
        disk, now = self.checkout.disk, outputs.found(task, self.checkout.disk)
        differing = {path for path in made.keys() | now.keys() if made.get(path) != now.get(path)}

        def content(state: str, file: str) -> bytes:
            return Path(file).read_bytes() if is_file(state) else os.fsencode(state)

        def shown(path: str) -> Path:
            return Path(self.plan.shown(path))

        sources = tuple(
            shown(path)
            for path, state in fingerprint.files().items()
            if is_file(state) and not patterns.is_outside(path)
        )
        expected = {
            shown(path): compare.Artifact(
                content(made[path], self._products.blob_path(made[path][:64])), sources, source_kind="task"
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
