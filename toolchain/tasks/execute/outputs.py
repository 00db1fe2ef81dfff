"""A task's outputs in the working tree: which are ours, and how a stored pass is put in their place.

Invariant: a file is deleted only if the ledger proves that a task wrote those bytes, or if it is a
committed output that git holds. Any other file that must make way is displaced.
"""

import os
import stat
import threading
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from toolchain.base import atomic, fs, paths, permissions
from toolchain.base.diagnostics import Findings, Fix, Place
from toolchain.tasks import known_tools
from toolchain.tasks.cache.entry import Products
from toolchain.tasks.execute.shelf import displace
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.rules import report_conflict
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk, Seen
from toolchain.tasks.state.placing import Source, place
from toolchain.tasks.state.states import ABSENT, FOLDER, State, States, stamp_at
from toolchain.tasks.state.walk import Walk

_GATE_LEDGER = threading.Lock()


class Outputs:
    """The outputs of one task in one checkout."""

    def __init__(self, task: Task, plan: Plan, checkout: Checkout) -> None:
        self._task = task
        self._plan = plan
        self._disk = checkout.disk
        self._ledger = checkout.ledger
        declared = patterns.select(task.outputs)
        written = self._ledger.outputs.get(task.name) or {}
        self.ours = {path: state for path, state in written.items() if declared.matches(path)}
        """What the ledger has, and is still an output. A file is ours only while it is in that state."""

    def on_disk(self) -> States:
        """The files and links that match. Half-written ones that a killed run left are deleted."""
        states = found(self._task, self._disk)
        drafts = [path for path in states if atomic.is_draft(paths.last_name(path))]
        delete({path: states.pop(path) for path in drafts}, self._disk)
        return states

    def changes(self, now: States, wanted: Products) -> tuple[list[str], list[str]]:
        """The paths that `restore` would write, and those that it would take away."""
        wanted = self._in_folders_on_disk(wanted)
        wrong = [path for path, state in wanted.files.items() if now.get(path) != state]
        needed_folders = {*wanted.folders, *(folder for path in wrong for folder in paths.parents(path))}
        needed_folders = set(map(paths.folded, needed_folders))
        needed_files = set(map(paths.folded, wanted.files))

        def must_go(path: str) -> bool:
            place = paths.folded(path)
            is_in_the_way = place in needed_folders or paths.is_in_any(place, needed_files)
            return is_in_the_way or self.ours.get(path) == now[path]

        return wrong, [path for path in now if path not in wanted.files and must_go(path)]

    def restore(self, wanted: Products, source: Source, findings: Findings, *, force: bool) -> list[str]:
        """Make the working tree hold `wanted`, and return the paths that were written.

        Raises `Refused` at a hand edit of a committed output, and `WrongBytes` at a damaged source.
        """
        disk = self._disk
        now = self.on_disk()
        wanted = self._in_folders_on_disk(wanted)
        wrong, stale = self.changes(now, wanted)
        doomed = {path: now[path] for path in (*wrong, *stale) if path in now}
        precious = self.precious(doomed, disk.path, wanted.files, source)
        if not force:
            self.refuse_edits(precious)
        try:
            for folder in {folder for path in (*wrong, *stale) for folder in paths.parents(path)}:
                if self.ours.get(folder) == FOLDER:
                    fs.make_writable(disk.path(folder))
            displace({path: disk.path(path) for path in precious}, self._plan, findings)
            old_folders = {path for path, state in self.ours.items() if state == FOLDER}.difference(
                wanted.folders
            )
            delete({path: now[path] for path in stale} | dict.fromkeys(old_folders, FOLDER), disk)
            for folder in wanted.folders:
                if permissions.is_private(wanted.modes.get(folder, 0o777)):
                    permissions.make_private_folder(disk.path(folder))
                os.makedirs(fs.long(disk.path(folder)), exist_ok=True)
            # Links come last, since Windows must know whether one leads to a folder.
            for path in sorted(wrong, key=lambda path: wanted.files[path].is_link):
                state = wanted.files[path]
                place(disk.path(path), state, source(path, state), wanted.modes.get(path))
            self._restore_modes(wanted)
        finally:
            # Even what was right already may have been written by another run since we last looked.
            disk.forget([*wanted.owned(), *stale])
        self.note_written(wanted.owned())
        return wrong

    def precious(self, old: States, locate: paths.Locate, new: States, source: Source) -> list[str]:
        """Of some files that are being replaced by `new`, those whose bytes exist nowhere else."""
        unseen = self._ledger.unseen_outputs.get(self._task.name) or {}
        foreign = [
            path
            for path, state in old.items()
            if state not in (self.ours.get(path), unseen.get(path))
            and state.content != new.get(path, ABSENT).content
            and (state.is_file or state.is_link)
        ]
        if not (self._task.committed and foreign):
            return foreign
        from toolchain.gate import compare, ledger

        def drift(path: str) -> compare.Drift:
            is_known = new.get(path, ABSENT).is_file and os.path.exists(source(path, new[path]))
            expected = compare.Artifact(Path(source(path, new[path])).read_bytes()) if is_known else None
            return compare.Drift(Path(self._disk.path(path)), expected, Path(locate(path)).read_bytes())

        drifts = [drift(path) for path in foreign if old[path].is_file]
        edited = ledger.irreplaceable(Path(self._plan.root), drifts)
        return [path for path in foreign if Path(self._disk.path(path)) in edited]

    def refuse_edits(self, precious: list[str]) -> None:
        """A committed output that was edited by hand is never replaced unasked."""
        findings = Findings()
        forced = Fix(("planish", "run", "--force", self._task.name), destroys=True)
        fixes = (forced,) if self._plan.noxfile else ()
        for name in map(self._plan.shown, precious if self._task.committed else ()):
            message = f"`{name}`, a committed output of `{self._task.name}`, was edited by hand"
            help = "make the change in what generates it, or pass `--force` to set the edit aside"
            findings.error("task/output-edited", message, Place(name), help, fixes)
        findings.refuse_if_failed()

    def note_written(self, states: States) -> None:
        self.ours = states
        self._ledger.own(self._plan, self._task.name, states)
        if self._task.committed:
            from toolchain.gate import ledger

            # `planish build` may then overwrite these too. A read-only checkout does without that.
            files = (Path(self._disk.path(path)) for path, state in states.items() if state.is_file)
            with _GATE_LEDGER, suppress(OSError):
                ledger.record(Path(self._plan.root), {path: path.read_bytes() for path in files})

    def _in_folders_on_disk(self, wanted: Products) -> Products:
        """Rename `dist/a` to `Dist/a` if the checkout has that folder, as the task would have found it."""
        if not paths.IGNORES_CASE:
            return wanted
        folder = cache(lambda path: fs.spelled_as_on_disk(path, self._disk.path))

        def renamed(path: str) -> str:
            if path not in wanted.files:
                return folder(path)
            return paths.child(folder(paths.parent(path)), paths.last_name(path))

        return Products(
            {renamed(path): state for path, state in wanted.files.items()},
            tuple(map(renamed, wanted.folders)),
            {renamed(path): mode for path, mode in wanted.modes.items()},
        )

    def _restore_modes(self, wanted: Products) -> None:
        # Inner paths come first, since a folder's mode may keep us out of it.
        for path, mode in sorted(wanted.modes.items(), reverse=True):
            if permissions.of(self._disk.path(path)) != mode:
                permissions.change(self._disk.path(path), mode)


def found(task: Task, disk: Disk) -> States:
    """The files and links that match a task's outputs at this moment."""
    return disk.outputs(patterns.select(task.outputs), patterns.select(task.scratch).included, fresh=True)


def folders_found(task: Task, disk: Disk) -> list[str]:
    """The folders that match a task's outputs at this moment."""
    selection = patterns.select(task.outputs)
    walks = (Walk(disk.path, it, selection.excluded, inputs=False).run() for it in selection.included)
    folders = (folder.rstrip("/") for walk in walks for folder in walk.folders)
    return [it for it in folders if selection.matches(it) and not patterns.select(task.scratch).matches(it)]


def products_of(files: States, folders: Iterable[str], disk: Disk, umask: int) -> Products:
    """Gather what a task made. A mode is kept if the task chose it, or if it keeps others out."""
    kept = tuple(sorted(folder for folder in folders if os.path.isdir(fs.long(disk.path(folder)))))
    modes = {}
    for path in (*kept, *(path for path, state in files.items() if state.is_file)):
        with suppress(OSError):
            mode = permissions.of(disk.path(path)) & 0o777
            usual = (0o777 if mode & stat.S_IXUSR else 0o666) & ~umask
            if mode != usual or not mode & stat.S_IROTH:
                modes[path] = mode
    return Products(files, kept, modes)


def check(task: Task, made: Products, plan: Plan, owners: Owners, findings: Findings) -> None:
    """A task that passed must have written each of its outputs, and none of another's."""
    line = plan.place(task.line)
    unmet = patterns.select(task.outputs).included.unmet_by(made.files)
    for glob in patterns.wanted(task.outputs):
        if patterns.parse(glob) in unmet:
            message = f"`{task.name}` passed, but did not write its output `{glob}`"
            findings.error("task/missing-output", message, line, _help_with_links(glob, plan))
    rivals: dict[str, str] = {}
    for path, state in made.files.items():
        if not state.is_file and not state.is_link:
            findings.error(
                "task/missing-output", f"the output `{path}` of `{task.name}` is {state.kind}", line
            )
        rivals = {name: path for name in owners.of(path) if name != task.name} | rivals
    for name, path in rivals.items():
        report_conflict(plan, task, name, path, findings)


def _help_with_links(glob: str, plan: Plan) -> str | None:
    base = patterns.parse(glob).base
    links = (path for path in (base, *paths.parents(base)) if path and fs.is_link(f"{plan.root}/{path}"))
    link = next(links, None)
    return link and f"`{plan.shown(link)}` is a link; declare the output by the path that it leads to"


def delete(owned: States, disk: Disk, seen: Mapping[str, Seen] = {}) -> None:
    """Delete the files that still have their states, and then the folders that are empty.

    A file that still has the stamp with which it was `seen` is not read.
    """

    def state_of(path: str) -> State:
        known = seen.get(path)
        return known.state if known and known.stamp == stamp_at(disk.path(path)) else disk.state(path)

    folders = sorted(path for path, state in owned.items() if state == FOLDER)
    for folder in folders:
        fs.make_writable(disk.path(folder))
    for path, state in owned.items():
        if state != FOLDER and state_of(path) == state:
            fs.unlink(disk.path(path))
    for folder in reversed(folders):
        fs.remove_tree(disk.path(f"{folder}/{known_tools.BYTECODE}"))
        with suppress(OSError):
            fs.rmdir(disk.path(folder))
