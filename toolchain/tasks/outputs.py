"""A task's outputs in the working tree: clearing the way for a run, and bringing them to a wanted state.

A task always starts without its outputs, so that a stale one can neither pass for new
nor keep a build from happening. They wait in `.planish/` meanwhile, where a killed run
leaves them for the next one to put back.

Invariant: bytes that we did not write are never deleted. Where an output takes the place
of such a file, the file moves to `.planish/displaced/`.
"""

import filecmp
import os
import re
import shutil
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from toolchain.base.diagnostics import Findings, Place
from toolchain.tasks import locks, patterns
from toolchain.tasks.checkout import Checkout, digest_text
from toolchain.tasks.disk import LINK, Disk, is_file
from toolchain.tasks.rules import Owners, report_conflict
from toolchain.tasks.store import file_chunks, make_writable, write_verified
from toolchain.tasks.task import Plan, Task

States = dict[str, str]
# Where the bytes of an output can be read, given its path and its state.
Source = Callable[[str, str], str]

_LEDGER = threading.Lock()
_DRAFT = re.compile(r"(?:^|/)\.planish-[0-9a-f]{12}\.tmp$")


def found(task: Task, disk: Disk) -> States:
    return disk.outputs(patterns.select(task.outputs), patterns.select(task.scratch).included, fresh=True)


def check(task: Task, made: States, plan: Plan, owners: Owners, findings: Findings) -> None:
    """A task that passed must have written each of its outputs, and none of another's."""
    place = plan.place(task.line)
    for text in task.outputs:
        if text[0] != "!" and not any(map(patterns.parse(text).matches, made)):
            message = f"`{task.name}` passed, but did not write its output `{text}`"
            findings.error("task/missing-output", message, place)
    rivals: dict[str, str] = {}
    for path, state in made.items():
        if not is_file(state) and not state.startswith(LINK):
            findings.error("task/missing-output", f"the output `{path}` of `{task.name}` is {state}", place)
        rivals = {name: path for name in owners.of(path) if name != task.name} | rivals
    for name, path in rivals.items():
        report_conflict(plan, task, name, path, findings)


def put_back(checkout: Checkout, label: str) -> None:
    """Return what was set aside for a task, wherever nothing has taken its place."""
    aside = f"{checkout.root}/.planish/aside/{label}"
    if not os.path.isdir(aside):
        return
    for folder, folders, names in os.walk(aside):
        for name in (*names, *(name for name in folders if os.path.islink(f"{folder}/{name}"))):
            kept = f"{folder}/{name}"
            path = os.path.relpath(kept, aside).replace(os.sep, "/")
            home = checkout.disk.path(path)
            if not os.path.lexists(home):
                with suppress(NotADirectoryError, FileExistsError):
                    _move(kept, home)
            if os.path.lexists(kept) and not _same_bytes(kept, home):
                _displace(checkout, kept, path)
    shutil.rmtree(aside)
    checkout.disk.forget_groups()


def place(path: str, state: str, source: str) -> None:
    """Raises `ValueError` if the source does not hold the state's bytes."""
    if os.path.isdir(path) and not os.path.islink(path):
        for folder, _, _ in os.walk(path, topdown=False):
            os.rmdir(folder)
    if state.startswith(LINK):
        with suppress(FileNotFoundError):
            os.unlink(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(state.removeprefix(LINK), path)
    elif os.path.isfile(source) and os.access(source, os.R_OK):
        write_verified(path, file_chunks(source), state[:64], executable=state.endswith("+x"))
    else:
        raise ValueError(f"the bytes for {path} are gone")


class Outputs:
    """The outputs of one task in one checkout."""

    def __init__(self, task: Task, plan: Plan, checkout: Checkout) -> None:
        self.task, self.plan, self.checkout, self.disk = task, plan, checkout, checkout.disk
        self.label = locks.label(task.name)

    def settle(self, wanted: States, source: Source, *, force: bool = False) -> list[str]:
        """Make the working tree hold `wanted`. Returns the paths that were written.

        Raises `Refused` at a hand edit of a committed output, and `ValueError` at a damaged source.
        """
        now, ours = self._on_disk(), self._last_written()
        wrong, stale = self.changes(now, wanted, source, force=force)
        try:
            self._unlock([*wrong, *stale])
            for path in (*wrong, *stale):
                vouched_for = self.task.committed and not force and is_file(now.get(path, ""))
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
        folders = {folder for path in wrong for folder in patterns.parents(path)}

        def must_go(path: str) -> bool:
            in_the_way = path in folders or not wanted.keys().isdisjoint(patterns.parents(path))
            return self.task.committed or ours.get(path) == now[path] or in_the_way

        stale = [path for path in now if path not in wanted and must_go(path)]
        if self.task.committed and not force:
            at_risk = [path for path in (*wrong, *stale) if is_file(now.get(path, ""))]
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
        before, ours = self._on_disk(), self._last_written()
        self._unlock(before)
        for path, state in before.items():
            if self.task.committed or ours.get(path) != state:
                _move(self.disk.path(path), f"{self.checkout.root}/.planish/aside/{self.label}/{path}")
        self._remove(list(before))
        self.disk.forget(before)

    def _unlock(self, paths: Iterable[str]) -> None:
        """Only within a folder that is the task's as a whole, and that git does not hold."""
        if self.task.committed:
            return
        whole = [pattern for pattern in patterns.select(self.task.outputs).included if not pattern.tail]
        for folder in {folder for path in paths for folder in patterns.parents(path)}:
            if any(pattern.matches(folder) for pattern in whole):
                make_writable(self.disk.path(folder))

    def _on_disk(self) -> States:
        """Half-written files that a killed run left among the outputs go first."""
        states = found(self.task, self.disk)
        for path in [path for path in states if _DRAFT.search(path)]:
            self._remove([path])
            del states[path]
        return states

    def _wrote(self, states: States) -> None:
        self.checkout.remember("outputs", self.task.name, states)
        if self.task.committed:
            from toolchain.gate import ledger

            paths = (Path(self.disk.path(path)) for path, state in states.items() if is_file(state))
            # The ledger only permits overwrites, so a read-only checkout does without it.
            with _LEDGER, suppress(OSError):
                ledger.record(Path(self.checkout.root), {path: path.read_bytes() for path in paths})

    def _last_written(self) -> States:
        return self.checkout.recall("outputs", self.task.name) or {}  # type: ignore[return-value]

    def _remove(self, paths: list[str]) -> None:
        """Folders that this empties go too, but for the one that the pattern names."""
        bases = [pattern.base for pattern in patterns.select(self.task.outputs).included]
        for path in paths:
            with suppress(FileNotFoundError):
                os.unlink(self.disk.path(path))
            with suppress(OSError):
                for folder in patterns.parents(path):
                    if not any(folder != base and patterns.is_within(folder, base) for base in bases):
                        break
                    os.rmdir(self.disk.path(folder))

    def _refuse_hand_edits(self, paths: list[str], wanted: States, source: Source) -> None:
        if not paths:
            return
        from toolchain.gate import compare, ledger

        def drift(path: str) -> compare.Drift:
            known = is_file(wanted.get(path, "")) and os.path.exists(source(path, wanted[path]))
            expected = compare.Artifact(Path(source(path, wanted[path])).read_bytes()) if known else None
            return compare.Drift(
                Path(self.disk.path(path)), expected, Path(self.disk.path(path)).read_bytes()
            )

        findings = Findings()
        for path in ledger.irreplaceable(Path(self.checkout.root), [drift(path) for path in paths]):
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
    target = f"{checkout.root}/.planish/displaced/{name}"
    with suppress(FileNotFoundError):
        os.unlink(target)
    _move(file, target)


def _move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(source, target)
