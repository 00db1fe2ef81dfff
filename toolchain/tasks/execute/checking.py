"""Run tasks in copies and touch nothing else: the performer behind `run --check` and `controls`.

Nothing is cached, so every task really runs, and is judged as it would be in the working tree. It
finds what the tasks before it have just generated, in place of what the working tree has.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from toolchain.base import git, paths
from toolchain.base.diagnostics import Findings, Refused
from toolchain.tasks import known_tools
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import Observed
from toolchain.tasks.cache.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.copy.mirror import MirroredTree
from toolchain.tasks.copy.redirection import Copy
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.execute.comparing import compare_with_working_tree
from toolchain.tasks.execute.judging import Attempt, Judging
from toolchain.tasks.execute.launching import workplace
from toolchain.tasks.execute.leftovers import Leftovers
from toolchain.tasks.execute.outcome import UNWATCHED, Outcome, Status, Watcher
from toolchain.tasks.execute.retries import Retries
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.observe.trace import Unobservable
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.placing import place
from toolchain.tasks.state.states import State, States


class Fault(NamedTuple):
    """A change to one file, made in the copy of each task that declares it."""

    file: str
    edit: Callable[[bytes], bytes | None]
    """Gives the new content, or None to delete the file."""


class Checker:
    def __init__(
        self, plan: Plan, checkout: Checkout, fault: Fault | None = None, watcher: Watcher = UNWATCHED
    ) -> None:
        self._plan = plan
        self._checkout = checkout
        self._fault = fault
        self._fingerprinter = Fingerprinter(plan, checkout)
        self._leftovers = Leftovers(plan, checkout)
        self._judging = Judging(plan, checkout, self._fingerprinter.scratch, watcher)
        self._folder = tempfile.TemporaryDirectory(prefix="planish-", ignore_cleanup_errors=True)
        self._upper = paths.real(self._folder.name)
        self._generated = Disk(self._upper + checkout.root)
        """Holds what the tasks so far have made for those after them."""
        self._made: dict[str, States] = {}

    def shares_files(self, task: Task, others: Sequence[Task]) -> bool:
        return False

    def attempt(self, task: Task) -> Outcome | None:
        return Outcome(task.name, Status.RAN, Isolation.NONE) if task.kind is TaskKind.GROUP else None

    def perform(self, task: Task) -> Outcome:
        started = time.monotonic()
        reasons = ("regenerated in a copy" if task.committed else "run in a copy",)
        try:
            outcome = self._check(task)
        except Unobservable as error:
            self._checkout.unobservable = str(error)
            return self.perform(task)
        except Refused as refused:
            outcome = Outcome(task.name, Status.FAILED, Isolation.NONE, diagnostics=refused.diagnostics)
        return outcome._replace(reasons=reasons, seconds=time.monotonic() - started)

    def retract(self, outcome: Outcome) -> None:
        """Nothing was stored."""

    def stop(self) -> None:
        self._judging.launcher.processes.stop()

    def close(self) -> None:
        self._judging.launcher.processes.close()
        self._folder.cleanup()

    def _check(self, task: Task) -> Outcome:
        isolation = self._isolation(task)
        generated = {path: state for made in list(self._made.values()) for path, state in made.items()}
        overlaid = Selection(tuple(Pattern(path, "") for path in generated), ())
        fingerprint = Fingerprint("", {}, self._fingerprinter.match(task, Isolation.TREE, overlaid=overlaid))
        retries = Retries(task, self._plan, self._checkout, self._leftovers, self._judging.tools)
        while True:
            with workplace() as folder:
                if isolation is Isolation.OBSERVE:
                    copy, attempt, products = self._in_mirror(task, fingerprint, folder, retries)
                    if retries.wants_another(attempt):
                        continue
                else:
                    copy, attempt, products = self._in_tree(task, fingerprint, folder, isolation)
                observation, findings, log = retries.standing or attempt
                if not findings.failed:
                    findings += self._differences(task, fingerprint, copy, attempt, products)
                    self._hand_on(task, copy, attempt, products)
                break
        is_sound = not findings.failed and not (task.cache and observation.spoilers)
        result = Result(Observed.of(observation.facts), products) if is_sound else None
        status = Status.FAILED if findings.failed else Status.RAN
        return Outcome(task.name, status, isolation, (), log, 0, tuple(findings), fingerprint, result)

    def _isolation(self, task: Task) -> Isolation:
        if task.cache and Isolation.TREE in (task.isolation, self._checkout.isolation):
            return Isolation.TREE
        unobserved = self._checkout.unobservable or Isolation.TREE in (
            task.isolation,
            self._checkout.isolation,
        )
        return Isolation.NONE if unobserved else Isolation.OBSERVE

    def _in_mirror(
        self, task: Task, fingerprint: Fingerprint, folder: str, retries: Retries
    ) -> tuple[Copy, Attempt, Products]:
        disk = self._checkout.disk
        scratch = [base for base, _ in self._fingerprinter.scratch]
        bytecode = known_tools.bytecode_beside(list(map(disk.path, fingerprint.names())))
        hidden = [*retries.aside, *scratch, *bytecode, *self._superseded(task)]
        content = self._faulty(task, fingerprint)
        neighbours = [base for base, _ in patterns.select(task.corpora).included if base.startswith("..")]
        gone = [self._fault.file] if self._fault and content is None else []
        # A mirror cannot hide what was generated, so a deleted file leaves that layer while the task runs.
        upper = self._upper_without(gone, folder)
        mirror = MirroredTree(folder, self._checkout, upper, hidden + gone, neighbours)
        for base, _ in patterns.select(task.scratch).included:
            os.makedirs(mirror.path(base), exist_ok=True)
        if self._fault and isinstance(content, bytes):
            self._plant(mirror, content)
        return mirror, *self._judging.observed(
            task, fingerprint, folder, retries.aside, kept={}, mirror=mirror
        )

    def _in_tree(
        self, task: Task, fingerprint: Fingerprint, folder: str, isolation: Isolation
    ) -> tuple[Copy, Attempt, Products]:
        """Unobserved, a copy must be filled beforehand. Only a task that chose a tree gets less than all."""
        states = fingerprint.files()
        if isolation is Isolation.NONE:
            listed = git.checked_out(Path(self._plan.root))
            everything = self._checkout.disk.group(Pattern("", ""), self._fingerprinter.scratch)
            states |= everything.states() if listed is None else self._checkout.disk.files(listed)
        superseded = self._superseded(task)
        own = patterns.select(task.outputs)
        states = {path: it for path, it in states.items() if path not in superseded and not own.matches(path)}
        producers = (
            self._plan.requirements(task) if isolation is Isolation.TREE else self._plan.tasks.values()
        )
        generated = {path: it for other in producers for path, it in self._made.get(other.name, {}).items()}
        states |= generated

        def source(path: str, _: State) -> str:
            return (self._generated if path in generated else self._checkout.disk).path(path)

        tree = Tree(f"{folder}/tree", task, self._checkout, states)
        tree.fill(states, source)
        tree.copy_tools()
        content = self._faulty(task, fingerprint)
        if self._fault and content is None:
            os.unlink(tree.path(self._fault.file))
        elif isinstance(content, bytes):
            self._plant(tree, content)
        tree.mark_unedited()
        attempt, products = self._judging.unobserved(task, folder, tree)
        attempt.observation.footprint.changed.update(tree.edited())
        return tree, attempt, products

    def _superseded(self, task: Task) -> set[str]:
        """The files of the working tree that this task, or one before it, made there in an earlier run."""
        ledger = self._checkout.ledger
        names = [name for name in (*self._made, task.name) if name != task.name or not task.committed]
        tables = [ledger.outputs.get(name) or {} for name in names] + [
            ledger.other_files.get(task.name) or {}
        ]
        made = {
            path
            for table in tables
            for path, it in table.items()
            if it.content and self._checkout.disk.state(path) == it
        }
        leftovers = made & (tables[-1].keys())
        return made - (git.tracked(Path(self._plan.root)) & leftovers if leftovers else set())

    def _faulty(self, task: Task, fingerprint: Fingerprint) -> bytes | bool | None:
        """The content that the fault gives its file, None if it deletes it, or False if there is no fault."""
        if self._fault is None:
            return False
        name = self._fault.file
        is_generated = any(name in self._made.get(other.name, ()) for other in self._plan.requirements(task))
        if not is_generated and name not in fingerprint.names() and task.kind is not TaskKind.PLAIN:
            return False
        file = Path((self._generated if is_generated else self._checkout.disk).path(name))
        is_in_copy = not paths.is_absolute(name) and file.is_file()
        return self._fault.edit(file.read_bytes()) if is_in_copy else False

    def _plant(self, copy: Copy, content: bytes) -> None:
        assert self._fault
        name = self._fault.file
        target = copy.path(name)
        original = next(filter(os.path.exists, (self._generated.path(name), self._checkout.disk.path(name))))
        os.makedirs(paths.parent(target), exist_ok=True)
        Path(target).unlink(missing_ok=True)
        Path(target).write_bytes(content)
        shutil.copymode(original, target)

    def _upper_without(self, names: list[str], folder: str) -> str:
        if not any(os.path.lexists(self._generated.path(name)) for name in names):
            return self._upper
        upper = shutil.copytree(self._upper, f"{folder}/upper", symlinks=True, copy_function=os.link)
        for name in names:
            os.unlink(paths.joined(upper + self._checkout.root, name))
        return upper

    def _differences(
        self, task: Task, fingerprint: Fingerprint, copy: Copy, attempt: Attempt, products: Products
    ) -> Findings:
        footprint = attempt.observation.footprint
        own = patterns.select(task.outputs)
        rewritten = {name for name in footprint.changed | footprint.removed if not own.matches(name)}
        rewritten -= footprint.folders | {path for made in self._made.values() for path in made}
        if rewritten:
            rewritten &= {*fingerprint.names(), *git.tracked(Path(self._plan.root))}
        return compare_with_working_tree(
            task, self._plan, self._checkout, Disk(copy.root), products, rewritten, fingerprint
        )

    def _hand_on(self, task: Task, copy: Copy, attempt: Attempt, products: Products) -> None:
        """Keep for later tasks its outputs and what it installed, or all that an uncached task wrote."""
        made = Disk(copy.root)
        tools = self._judging.tools
        footprint = attempt.observation.footprint
        others = {
            name: made.state(name)
            for name in footprint.written - footprint.folders
            if not paths.is_absolute(name) and not self._fingerprinter.is_scratch(name)
            if not task.cache or any(map(tools.is_installation, paths.parents(copy.path(name))))
        }
        states = {path: it for path, it in (others | products.files).items() if it.is_file or it.is_link}
        for folder in products.folders:
            os.makedirs(self._generated.path(folder), exist_ok=True)
        for path, state in states.items():
            place(self._generated.path(path), state, made.path(path), products.modes.get(path))
        self._made[task.name] = states
