"""A task's outputs in the working tree: clearing the way for a run, and bringing them to a wanted state.

A task always starts without its outputs, so that a stale one can neither pass for new
nor keep a build from happening. They wait in `.planish/` meanwhile, where a killed run
leaves them for the next one to put back.
"""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from toolchain.diagnostics import Findings, Place
from toolchain.tasks import patterns
from toolchain.tasks.checkout import Checkout, digest_text
from toolchain.tasks.disk import LINK, Disk, is_file
from toolchain.tasks.store import file_chunks, write_verified
from toolchain.tasks.task import Plan, Task

States = dict[str, str]
# Where the bytes of an output can be read, given its path and its state.
Source = Callable[[str, str], str]

_LEDGER = threading.Lock()


def found(task: Task, disk: Disk) -> States:
    return disk.outputs(patterns.select(task.outputs), patterns.select(task.scratch).included, fresh=True)


def require_all(task: Task, states: States, plan: Plan, findings: Findings) -> None:
    for text in task.outputs:
        if text[0] != "!" and not any(map(patterns.parse(text).matches, states)):
            message = f"`{task.name}` passed, but did not write its output `{text}`"
            findings.error("task/missing-output", message, plan.place(task.line))
    for path, state in states.items():
        if not is_file(state) and not state.startswith(LINK):
            findings.error(
                "task/missing-output",
                f"the output `{path}` of `{task.name}` is {state}",
                plan.place(task.line),
            )


def place(path: str, state: str, source: str) -> None:
    """Raises `ValueError` if the source does not hold the state's bytes."""
    if os.path.isdir(path) and not os.path.islink(path):
        os.rmdir(path)
    if state.startswith(LINK):
        with suppress(FileNotFoundError):
            os.unlink(path)
        os.makedirs(os.path.dirname(path), exist_ok=True)
        os.symlink(state.removeprefix(LINK), path)
    elif os.path.exists(source):
        write_verified(path, file_chunks(source), state[:64], executable=state.endswith("+x"))
    else:
        raise ValueError(f"the bytes for {path} are gone")


class Outputs:
    """The outputs of one task in one checkout."""

    def __init__(self, task: Task, plan: Plan, checkout: Checkout) -> None:
        self.task, self.plan, self.checkout, self.disk = task, plan, checkout, checkout.disk
        self.aside = f"{checkout.root}/.planish/aside/{digest_text(task.name)[:16]}"

    def settle(self, wanted: States, source: Source, *, force: bool = False) -> list[str]:
        """Make the working tree hold `wanted`. Returns the paths that were written.

        Raises `Refused` at a hand edit of a committed output, and `ValueError` at a damaged source.
        """
        now, ours = found(self.task, self.disk), self._last_written()
        wrong = [path for path in wanted if now.get(path) != wanted[path]]
        folders = {folder for path in wrong for folder in patterns.parents(path)}
        # A file that is not ours stays, unless it stands where an output must go.
        stale = [
            path
            for path in now.keys() - wanted.keys()
            if self.task.committed
            or ours.get(path) == now[path]
            or path in folders
            or not wanted.keys().isdisjoint(patterns.parents(path))
        ]
        if self.task.committed and not force:
            self._refuse_hand_edits(
                [path for path in (*wrong, *stale) if is_file(now.get(path, ""))], wanted, source
            )
        try:
            self._remove(stale)
            for path in wrong:
                place(self.disk.path(path), wanted[path], source(path, wanted[path]))
        finally:
            self.disk.forget([*wrong, *stale])
        self.wrote(wanted)
        return wrong

    def wrote(self, states: States) -> None:
        self.checkout.remember("outputs", self.task.name, states)
        if self.task.committed:
            from toolchain import ledger

            paths = (Path(self.disk.path(path)) for path, state in states.items() if is_file(state))
            with _LEDGER:
                ledger.record(Path(self.checkout.root), {path: path.read_bytes() for path in paths})

    @contextmanager
    def cleared(self, products: str) -> Iterator[None]:
        """Run a task in the block. What a committed one writes then moves to `products`, to be settled."""
        before, ours = found(self.task, self.disk), self._last_written()
        for path, state in before.items():
            if self.task.committed or ours.get(path) != state:
                _move(self.disk.path(path), f"{self.aside}/{path}")
        self._remove(list(before))
        try:
            yield
        finally:
            made = found(self.task, self.disk)
            if self.task.committed:
                for path in made:
                    _move(self.disk.path(path), f"{products}/{path}")
                self._remove(list(made))
            else:
                self.wrote(made)
            self.put_back()

    def put_back(self) -> None:
        """Return what was set aside, wherever nothing has taken its place."""
        if not os.path.isdir(self.aside):
            return
        for folder, folders, names in os.walk(self.aside):
            for name in (*names, *(name for name in folders if os.path.islink(f"{folder}/{name}"))):
                home = self.disk.path(os.path.relpath(f"{folder}/{name}", self.aside))
                if not os.path.lexists(home):
                    with suppress(NotADirectoryError, FileExistsError):
                        _move(f"{folder}/{name}", home)
        shutil.rmtree(self.aside)
        self.disk.forget()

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
        from toolchain import gate, ledger

        def drift(path: str) -> gate.Drift:
            known = is_file(wanted.get(path, "")) and os.path.exists(source(path, wanted[path]))
            expected = gate.Artifact(Path(source(path, wanted[path])).read_bytes()) if known else None
            return gate.Drift(Path(self.disk.path(path)), expected, Path(self.disk.path(path)).read_bytes())

        findings = Findings()
        for path in ledger.irreplaceable(Path(self.checkout.root), [drift(path) for path in paths]):
            name = self.plan.shown(os.path.relpath(path, self.checkout.root))
            message = f"`{name}`, a committed output of `{self.task.name}`, was edited by hand"
            help = "make the change in what generates it, or pass `--force` to discard the edit"
            findings.error("task/output-edited", message, Place(name), help)
        findings.refuse_if_failed()


def _move(source: str, target: str) -> None:
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(source, target)
