"""Whether a receipt is of a run that passed, and whether it vouches for the present tree."""

import os
from collections.abc import Iterable, Iterator

from toolchain.base import files, locations, paths
from toolchain.base.diagnostics import Findings, counted
from toolchain.tasks import known_tools
from toolchain.tasks.cache.differences import Difference, file_differences
from toolchain.tasks.evidence.receipt import Receipt, TaskRecord
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.graph.task import Isolation
from toolchain.tasks.noxfile.loading import NOXFILE
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import PRESENT, States

_SHOWN_CHANGES = 5


def require_passed(receipt: Receipt, findings: Findings) -> None:
    tasks = receipt.record.tasks
    place = files.place(receipt.folder)
    if not receipt.record.ok or not tasks:
        how = "failed" if tasks else "ran nothing"
        findings.error("receipt/failed", f"the receipt is of a run that {how}", place)
    elif unsound := [task.name for task in tasks if not task.sound]:
        message = f"`{unsound[0]}` passed, but its inputs changed while it ran or could not all be seen"
        findings.error("receipt/failed", message, place)


def present_root(receipt: Receipt) -> str:
    """Where its paths start from: the same folder of this repository, or else this noxfile's."""
    here = paths.real(".")
    top = locations.repository_top(here)
    if top and receipt.record.commit:
        return paths.real(f"{top}/{receipt.record.folder}")
    around = (here, *paths.parents(here)) if receipt.record.noxfile else ()
    return next((folder for folder in around if os.path.exists(f"{folder}/{NOXFILE}")), here)


def compare(receipt: Receipt, root: str, findings: Findings) -> None:
    """Report unless the tree at `root` holds the bytes that the receipt's tasks ran on."""
    tasks = receipt.record.tasks
    place = files.place(receipt.folder)
    by_name = {change.name: change.describe() for change in _Comparison(receipt, root).changes()}
    if changes := list(by_name.values()):
        shown = "; ".join(changes[:_SHOWN_CHANGES]) + ("; and more" if len(changes) > _SHOWN_CHANGES else "")
        message = (
            f"the receipt is for another tree, in which {counted(len(changes), 'file')} differed: {shown}"
        )
        findings.error("receipt/stale", message, place, "run the tasks again")
    uncached = [task for task in tasks if task.key and task.isolation is Isolation.NONE]
    if undeclared := [task.name for task in uncached if not task.inputs]:
        report = findings.warn if any(task.inputs for task in tasks) else findings.error
        message = f"`{undeclared[0]}` declares no inputs, so nothing ties its pass to a tree"
        report("receipt/undeclared", message, place)


class _Comparison:
    """What tasks built need not be there, as in a fresh clone. If it is, it must be the same."""

    def __init__(self, receipt: Receipt, root: str) -> None:
        self._record = receipt.record
        self._disk = Disk(root)
        self._scratch = patterns.select(tuple(self._record.scratch))
        builders = [task for task in self._record.tasks if not task.committed]
        self._built = {name for task in builders for name in task.outputs}
        # The receipt was not there when it was made, and what a task built in a copy never was.
        itself = Selection((Pattern(paths.relative(str(receipt.folder), root), ""),), ())
        self._ignored = [itself, self._scratch, *(_writes(task) for task in builders if not task.key)]
        self._transient = self._ignored + [_writes(task) for task in builders]

    def changes(self) -> Iterator[Difference]:
        yield from self._between(self._record.noxfile, self._disk.files(self._record.noxfile))
        for task in self._record.tasks:
            yield from self._changes_for(task)

    def _changes_for(self, task: TaskRecord) -> Iterator[Difference]:
        disk = self._disk
        for part in task.inputs:
            group = disk.group(patterns.parse(part.pattern), tuple(map(patterns.parse, part.excluded)))
            yield from self._between(part.files, group.states())
        outputs = disk.outputs(_writes(task), self._scratch.included)
        if not task.committed:
            outputs = {name: state for name, state in outputs.items() if name in task.outputs}
        yield from self._between(task.outputs, outputs)
        yield from self._between(task.seen, disk.files(task.seen))
        appeared = (name for name in task.absent if os.path.lexists(disk.path(name)))
        yield from file_differences({}, self._lasting(appeared))
        for folder, names in task.listed.items():
            then = self._lasting(f"{folder}/{name}" for name in names)
            now = self._lasting(f"{folder}/{name}" for name in disk.names(folder))
            yield from file_differences(then, now)

    def _between(self, then: States, now: States) -> Iterator[Difference]:
        for change in file_differences(then, now):
            is_unbuilt = change.name in self._built and change.new is None
            if not is_unbuilt and not any(ignored.matches(change.name) for ignored in self._ignored):
                yield change

    def _lasting(self, names: Iterable[str]) -> States:
        """The names that do not come and go with a build or an install."""
        return {name: PRESENT for name in names if not self._is_transient(name)}

    def _is_transient(self, name: str) -> bool:
        if paths.last_name(name) in known_tools.CACHES or known_tools.holds_packages(self._disk.path(name)):
            return True
        return any(
            selection.matches(name) or any(paths.is_within(p.base, name) for p in selection.included)
            for selection in self._transient
        )


def _writes(task: TaskRecord) -> Selection:
    return patterns.select(tuple(task.writes))
