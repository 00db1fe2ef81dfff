"""A task's outputs in the working tree: clearing the way for a run, and bringing them to a wanted state.

A task always starts without its outputs, so that a stale one can neither pass for new
nor keep a build from happening. They wait in `.planish/` meanwhile, where a killed run
leaves them for the next one to put back.

Invariant: bytes that we did not write are never deleted. Where an output takes the place
of such a file, the file moves to `.planish/displaced/`.
"""

import filecmp
import os
import shutil
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from toolchain.base import atomic, locations, locks, paths
from toolchain.base.diagnostics import Findings, Place
from toolchain.tasks.execute.notes import Notes
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.rules import Owners, report_conflict
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.placing import Source, make_writable, place
from toolchain.tasks.state.states import ABSENT, States, digest_text

_LEDGER = threading.Lock()


def found(task: Task, disk: Disk) -> States:
    return disk.outputs(patterns.select(task.outputs), patterns.select(task.scratch).included, fresh=True)


def check(task: Task, made: States, plan: Plan, owners: Owners, findings: Findings) -> None:
    """A task that passed must have written each of its outputs, and none of another's."""
    line = plan.place(task.line)
    for text in task.outputs:
        if text[0] != "!" and not any(map(patterns.parse(text).matches, made)):
            message = f"`{task.name}` passed, but did not write its output `{text}`"
            findings.error("task/missing-output", message, line)
    rivals: dict[str, str] = {}
    for path, state in made.items():
        if not state.is_file and not state.is_link:
            findings.error(
                "task/missing-output", f"the output `{path}` of `{task.name}` is {state.kind}", line
            )
        rivals = {name: path for name in owners.of(path) if name != task.name} | rivals
    for name, path in rivals.items():
        report_conflict(plan, task, name, path, findings)


def put_back(checkout: Checkout, label: str) -> None:
    """Return what was set aside for a task, wherever nothing has taken its place."""
    aside = f"{checkout.root}/{locations.STATE}/aside/{label}"
    if not os.path.isdir(aside):
        return
    for folder, folders, names in os.walk(aside):
        for name in (*names, *(name for name in folders if os.path.islink(f"{folder}/{name}"))):
            kept = f"{folder}/{name}"
            path = paths.relative(kept, aside)
            home = checkout.disk.path(path)
            if not os.path.lexists(home):
                with suppress(NotADirectoryError, FileExistsError):
                    _move(kept, home)
            if os.path.lexists(kept) and not _same_bytes(kept, home):
                _displace(checkout, kept, path)
    shutil.rmtree(aside)
    checkout.disk.forget_all()


class Outputs:
    """The outputs of one task in one checkout."""

    def __init__(self, task: Task, plan: Plan, checkout: Checkout) -> None:
        self.task = task
        self.plan = plan
        self.checkout = checkout
        self.disk = checkout.disk
        self._notes = Notes(checkout.memo)
        self.label = locks.label(task.name)

    def settle(self, wanted: States, source: Source, *, force: bool = False) -> list[str]:
        """Make the working tree hold `wanted`. Returns the paths that were written.

        Raises `Refused` at a hand edit of a committed output, and `WrongBytes` at a damaged source.
        """
        now = self._on_disk()
        ours = self._last_written()
        wrong, stale = self.changes(now, wanted, source, force=force)
        try:
            self._unlock([*wrong, *stale])
            for path in (*wrong, *stale):
                vouched_for = self.task.committed and not force and now.get(path, ABSENT).is_file
                if path in now and now[path] != ours.get(path) and not vouched_for:
                    _displace(self.checkout, self.disk.path(path), path)
            self._remove(stale)
            for path in wrong:
                place(self.disk.path(path), wanted[path], source(path, wanted[path]))
        finally:
            # Even what was right already may have been written by another run since we last looked.
            self.disk.forget([*wanted, *stale])
        self._wrote(wanted)
        return wrong

    def changes(
        self, now: States, wanted: States, source: Source, *, force: bool = False
    ) -> tuple[list[str], list[str]]:
        """The paths that `settle` would write, and those that it would remove."""
        ours = self._last_written()
        wrong = [path for path in wanted if now.get(path) != wanted[path]]
        folders = {folder for path in wrong for folder in paths.parents(path)}

        def must_go(path: str) -> bool:
            in_the_way = path in folders or not wanted.keys().isdisjoint(paths.parents(path))
            return self.task.committed or ours.get(path) == now[path] or in_the_way

        stale = [path for path in now if path not in wanted and must_go(path)]
        if self.task.committed and not force:
            at_risk = [path for path in (*wrong, *stale) if now.get(path, ABSENT).is_file]
            self._refuse_hand_edits(at_risk, wanted, source)
        return wrong, stale

    @contextmanager
    def cleared(self, products: str) -> Iterator[States]:
        """Run a task in the block. Afterwards the mapping holds what it wrote, and nothing that was there.

        What a committed task writes moves to `products`, to be settled.
        """
        made: States = {}
        try:
            self._set_aside()
            try:
                yield made
            finally:
                made |= found(self.task, self.disk)
                self.disk.forget(made)
                if self.task.committed:
                    for path in made:
                        _move(self.disk.path(path), f"{products}/{path}")
                    self._remove(list(made))
                else:
                    self._wrote(made)
        finally:
            put_back(self.checkout, self.label)

    def _set_aside(self) -> None:
        before = self._on_disk()
        ours = self._last_written()
        self._unlock(before)
        for path, state in before.items():
            if self.task.committed or ours.get(path) != state:
                _move(
                    self.disk.path(path), f"{self.checkout.root}/{locations.STATE}/aside/{self.label}/{path}"
                )
        self._remove(list(before))
        self.disk.forget(before)

    def _unlock(self, names: Iterable[str]) -> None:
        """Only within a folder that is the task's as a whole, and that git does not hold."""
        if self.task.committed:
            return
        whole = [pattern for pattern in patterns.select(self.task.outputs).included if not pattern.tail]
        for folder in {folder for path in names for folder in paths.parents(path)}:
            if any(pattern.matches(folder) for pattern in whole):
                make_writable(self.disk.path(folder))

    def _on_disk(self) -> States:
        """Half-written files that a killed run left among the outputs go first."""
        states = found(self.task, self.disk)
        for path in [path for path in states if atomic.is_draft(paths.last_name(path))]:
            self._remove([path])
            del states[path]
        return states

    def _wrote(self, states: States) -> None:
        self._notes.outputs.set(self.task.name, states)
        if self.task.committed:
            from toolchain.gate import ledger

            files = (Path(self.disk.path(path)) for path, state in states.items() if state.is_file)
            # The ledger only permits overwrites, so a read-only checkout does without it.
            with _LEDGER, suppress(OSError):
                ledger.record(Path(self.checkout.root), {path: path.read_bytes() for path in files})

    def _last_written(self) -> States:
        return self._notes.outputs.get(self.task.name) or {}

    def _remove(self, names: list[str]) -> None:
        """Folders that this empties go too, but for the one that the pattern names."""
        bases = [pattern.base for pattern in patterns.select(self.task.outputs).included]
        for path in names:
            with suppress(FileNotFoundError):
                os.unlink(self.disk.path(path))
            with suppress(OSError):
                for folder in paths.parents(path):
                    if not any(folder != base and paths.is_within(folder, base) for base in bases):
                        break
                    os.rmdir(self.disk.path(folder))

    def _refuse_hand_edits(self, names: list[str], wanted: States, source: Source) -> None:
        if not names:
            return
        from toolchain.gate import compare, ledger

        def drift(path: str) -> compare.Drift:
            known = wanted.get(path, ABSENT).is_file and os.path.exists(source(path, wanted[path]))
            expected = compare.Artifact(Path(source(path, wanted[path])).read_bytes()) if known else None
            return compare.Drift(
                Path(self.disk.path(path)), expected, Path(self.disk.path(path)).read_bytes()
            )

        findings = Findings()
        for path in ledger.irreplaceable(Path(self.checkout.root), [drift(path) for path in names]):
            name = self.plan.shown(os.path.relpath(path, self.checkout.root))
            message = f"`{name}`, a committed output of `{self.task.name}`, was edited by hand"
            help = "make the change in what generates it, or pass `--force` to discard the edit"
            findings.error("task/output-edited", message, Place(name), help)
        findings.refuse_if_failed()


def _same_bytes(one: str, other: str) -> bool:
    return os.path.isfile(one) and os.path.isfile(other) and filecmp.cmp(one, other, shallow=False)


def _displace(checkout: Checkout, file: str, path: str) -> None:
    """Only the latest file is kept for each path, so the folder cannot grow with every run."""
    name = f"{digest_text(path)[:8]}-{os.path.basename(path)[-60:]}"
    target = f"{checkout.root}/{locations.STATE}/displaced/{name}"
    with suppress(FileNotFoundError):
        os.unlink(target)
    _move(file, target)


def _move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(source, target)
