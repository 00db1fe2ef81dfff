"""Whether a receipt is of a run that passed, and whether it vouches for the present tree."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from toolchain.base import files, git, locations, paths
from toolchain.base.diagnostics import Findings, counted
from toolchain.tasks.cache.differences import Difference, file_differences
from toolchain.tasks.cache.facts import About, Asker, Facts, Hidden
from toolchain.tasks.evidence import foreign
from toolchain.tasks.evidence.receipt import Input, Looks, Receipt, TaskRecord
from toolchain.tasks.evidence.sources import Sources, with_parents
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.noxfile.finding import NOXFILE
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import ABSENT, FOLDER, PRESENT, States

_SHOWN_CHANGES = 5


def require_passed(receipt: Receipt, findings: Findings) -> None:
    """Report unless the receipt is of a run in which tasks ran, and all passed soundly."""
    tasks = receipt.record.tasks
    place = files.place(receipt.folder)
    if not receipt.record.ok or not tasks:
        how = "failed" if tasks else "ran nothing"
        findings.error("receipt/failed", f"the receipt is of a run that {how}", place)
    elif unsound := [task.name for task in tasks if not task.sound]:
        message = f"`{unsound[0]}` passed, but its inputs changed while it ran or could not all be seen"
        findings.error("receipt/failed", message, place)


def present_root(receipt: Receipt) -> str:
    """Find where a receipt's paths start here: its folder in this repository, or the nearest noxfile's."""
    here = paths.real(".")
    top = locations.repository_top(here)
    if top and receipt.record.commit:
        return paths.real(f"{top}/{receipt.record.folder}")
    around = (here, *paths.parents(here)) if receipt.record.noxfile else ()
    return next((folder for folder in around if os.path.exists(f"{folder}/{NOXFILE}")), here)


def compare(receipt: Receipt, root: str, findings: Findings) -> None:
    """Report unless the receipt's tasks would find in the tree at `root` just what they found."""
    record = receipt.record
    place = files.place(receipt.folder)
    checkout = Checkout(root, os.environ)
    if record.system is not foreign.HERE:
        checkout.disk = foreign.ForeignDisk(checkout.root, record.system, record.executables())
    comparison = _Comparison(receipt, checkout)
    by_name = {change.name: change.describe() for change in comparison.changes()}
    if changes := list(by_name.values()):
        shown = "; ".join(changes[:_SHOWN_CHANGES]) + ("; and more" if len(changes) > _SHOWN_CHANGES else "")
        message = (
            f"the receipt is for another tree, in which {counted(len(changes), 'file')} differed: {shown}"
        )
        findings.error("receipt/stale", message, place, "run the tasks again")
    lookers = {f"`{task.name}`": task.looks for task in record.tasks} | {"the noxfile": record.loading}
    read_history = [name for name, looks in lookers.items() if looks.history]
    if read_history and not changes and git.commit_of(Path(root), "HEAD") != record.commit:
        message = f"{read_history[0]} read git's history, and the receipt is for another commit"
        findings.error("receipt/stale", message, place, "run the tasks again")
    unseen = [name for name, looks in lookers.items() if looks.everything]
    if unseen and (record.tree is None or comparison.unignored is None):
        if record.format == 1:
            why = "a receipt of Planish 0.1.0 does not list them"
            help = "run the tasks again"
        else:
            why = "git does not know this project" if record.tree is not None else "the run was outside git"
            help = "keep the project in git, and run the tasks again"
        message = f"{unseen[0]} was not observed, so it may have read any file, and {why}"
        findings.error("receipt/unobserved", message, place, help)


class _Comparison:
    """Finds the differences between a receipt and a checkout.

    What the run's tasks built need not be there, as in a fresh clone. If it is, it must be the same.
    """

    def __init__(self, receipt: Receipt, checkout: Checkout) -> None:
        record = self._record = receipt.record
        self._disk = checkout.disk
        self._asker = Asker(checkout, Hidden())
        builders = [task for task in record.tasks if not task.committed]
        self._built = {name: state for task in builders for name, state in task.outputs.items()}
        self._leftovers = set(record.leftovers)
        made = [*self._built, *self._leftovers]
        self._around_made = {folder for name in made for folder in paths.parents(name) if folder}
        self._sources = Sources(checkout, receipt.folder, record.scratch, made)
        self.unignored = self._sources.unignored()
        left = {path for _, path in checkout.ledger.made_leftovers()} - self._sources.tracked
        self._left_here = patterns.Patterns(Pattern(path, "") for path in left)

    def changes(self) -> Iterator[Difference]:
        record = self._record
        yield from self._between(record.noxfile, self._disk.files(record.noxfile))
        yield from self._changed_facts(record.loading.facts, {})
        yield from self._changed_listings(record.loading)
        built_so_far: States = {}
        for task in record.tasks:
            built_so_far |= task.outputs
            yield from self._changed_files(task)
            yield from self._changed_facts(self._facts_of(task), built_so_far)
            yield from self._changed_listings(task.looks)
        yield from self._changed_leftovers()
        yield from self._changed_tree()

    def _changed_files(self, task: TaskRecord) -> Iterator[Difference]:
        disk = self._disk
        for part in task.inputs:
            yield from self._between(part.files, self._matches(part))
        yield from self._between(task.outputs, {name: disk.state(name) for name in task.outputs})
        for folder in sorted({folder for name in task.outputs for folder in paths.parents(name)}):
            if disk.state(folder).is_file:
                yield Difference(folder, FOLDER, disk.state(folder))
        if task.committed:
            found = disk.outputs(patterns.select(tuple(task.writes)), ())
            known = {*task.outputs, *(fact.name for fact in task.looks.facts)}
            yield from self._between({}, {name: state for name, state in found.items() if name not in known})

    def _matches(self, part: Input) -> States:
        """The files that a pattern matches now, less what any task has left among them in this checkout."""
        pattern = patterns.parse(part.pattern)
        recorded = with_parents(part.files)
        leftovers = (it for it in self._left_here.touching(pattern.base) if it.base not in recorded)
        return self._disk.group(pattern, (*map(patterns.parse, part.excluded), *leftovers)).states()

    def _facts_of(self, task: TaskRecord) -> Facts:
        """The facts of a task that are to be asked again."""
        if task.key:
            return task.looks.facts
        # A task with no key ran in a copy, so its facts about built files say nothing of the tree.
        return {fact: it for fact, it in task.looks.facts.items() if not self._comes_with_a_build(fact.name)}

    def _changed_facts(self, facts: Facts, built_so_far: States) -> Iterator[Difference]:
        """Ask each fact again. A file may be missing only if the run builds it before it is looked at."""
        for fact, then in facts.items():
            now = self._asker.answer(fact)
            name = ".git/info/exclude" if fact.about is About.GIT_EXCLUDES else fact.name
            if now == then:
                continue
            if then == ABSENT:
                is_harmless = self._sources.is_beside_the_tree(name)
            else:
                will_be_built = name in built_so_far or name in self._around_made
                is_harmless = (now == ABSENT and will_be_built) or self._is_leftover(name)
            if not is_harmless or fact.about is About.GIT_EXCLUDES:
                yield Difference(name, then, now)

    def _changed_listings(self, looks: Looks) -> Iterator[Difference]:
        for folder, names in looks.listed.items():
            now_there = set(self._disk.names(folder)).intersection(names).union(self._sources.names(folder))
            for change in self._between(_entries(folder, names), _entries(folder, now_there)):
                # Format 1 kept the names of installed packages too.
                was_beside = self._record.format == 1 and not self._sources.is_source(change.name)
                if not (was_beside or self._comes_with_a_build(change.name)):
                    yield change

    def _changed_leftovers(self) -> Iterator[Difference]:
        """Yield each leftover that has become a source, and is not as the run left it."""
        for name, state in (self.unignored or {}).items():
            then = self._record.left.get(name)
            is_as_left = state in (then, self._built.get(name))
            if name in self._leftovers and not is_as_left and self._sources.is_source(name):
                yield Difference(name, then, state)

    def _changed_tree(self) -> Iterator[Difference]:
        """Compare every file that git tracks or would add, if the receipt lists them."""
        tree = self._record.tree
        if tree is None or self.unignored is None:
            return
        for change in file_differences(tree, self.unignored):
            name = change.name
            is_left = name not in self._sources.tracked and change.new == self._record.left.get(name)
            is_built = change.new == self._built.get(name)
            if change.old or (self._sources.is_source(name) and not is_left and not is_built):
                yield change

    def _comes_with_a_build(self, name: str) -> bool:
        """Whether a path is an output, a leftover, or a folder that holds nothing else."""
        if name in self._built or self._is_leftover(name):
            return True
        return name in self._around_made and not self._is_users(name)

    def _is_leftover(self, name: str) -> bool:
        return name in self._leftovers and not (self._disk.state(name) == FOLDER and self._is_users(name))

    def _is_users(self, name: str) -> bool:
        return self._disk.state(name) != ABSENT and self._sources.is_source(name)

    def _between(self, then: States, now: States) -> Iterator[Difference]:
        return filter(self._counts, file_differences(then, now))

    def _counts(self, change: Difference) -> bool:
        """Whether a difference makes the receipt stale."""
        name = change.name
        is_absent_or_as_built = name in self._built and change.new in (None, ABSENT, self._built[name])
        return not (is_absent_or_as_built or self._is_leftover(name) or self._sources.is_set_apart(name))


def _entries(folder: str, names: Iterable[str]) -> States:
    return {paths.child(folder, name): PRESENT for name in names}
