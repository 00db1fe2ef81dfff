"""From the facts of a run, gather those that are about its tree, in a form that any clone can answer."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from toolchain.base import fs, git, paths
from toolchain.tasks import known_tools
from toolchain.tasks.cache.facts import About, Asker, Fact, Facts, Hidden
from toolchain.tasks.cache.fingerprint import Matched
from toolchain.tasks.evidence.receipt import KEPT_FACTS, Input, Looks
from toolchain.tasks.evidence.sources import Sources, made_by
from toolchain.tasks.execute.outcome import Outcome
from toolchain.tasks.execute.run import Opened
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Isolation, Plan, Task, TaskKind
from toolchain.tasks.state.states import ABSENT, PRESENT, States, stamp_at
from toolchain.tasks.state.walk import Walk


class Start:
    """The tree as it is before the run."""

    def __init__(self, opened: Opened, receipt: Path, scratch: list[str]) -> None:
        self.opened = opened
        self.receipt = receipt
        self.scratch = scratch
        checkout = opened.checkout
        sources = Sources(checkout, receipt, scratch)
        self.listings = sources.listings([""])
        self.unignored = sources.unignored()
        self.made = made_by(checkout)
        self.uncached_outputs = {
            name: stamp
            for task in opened.plan.tasks.values()
            if not task.cache
            for pattern in patterns.select(task.outputs).included
            for name, stamp in Walk(checkout.disk.path, pattern, (), inputs=False).run().files.items()
        }

    def lacked(self, name: str) -> bool:
        """Whether a path lies under the root, and was no source before the run."""
        is_under_root = not (paths.is_absolute(name) or name.startswith("../"))
        return is_under_root and paths.last_name(name) not in self.listings.get(paths.parent(name), ())


class Gatherer:
    """Compares the tree after a run with its `Start`, and says what a receipt must keep of each task."""

    def __init__(self, start: Start, outcomes: Sequence[Outcome]) -> None:
        self._start = start
        self._plan = start.opened.plan
        self._checkout = start.opened.checkout
        self._disk = self._checkout.disk
        self._disk.forget_all()
        self._asker = Asker(self._checkout, Hidden())
        self._git = known_tools.git_folders(self._checkout.repository)
        tasks = [self._plan.tasks[outcome.name] for outcome in outcomes]
        bases = (it.base for task in tasks for it in patterns.select(task.inputs + task.corpora).included)
        self._near = [self._checkout.repository, *(paths.joined(self._plan.root, base) for base in bases)]
        """The folders whose files a receipt is about: the repository, and all that the tasks declare."""
        self._ran_unseen = any(
            outcome.isolation is Isolation.NONE and task.kind is not TaskKind.GROUP
            for task, outcome in zip(tasks, outcomes, strict=True)
        )
        self._outputs = {path for it in outcomes if it.result for path in it.result.products.owned()}
        leftovers = self._leftovers(outcomes)
        self._sources = Sources(self._checkout, start.receipt, start.scratch, leftovers | start.made)
        self.leftovers = {it for it in leftovers if not self._sources.is_beside_the_tree(it)}
        self._declared = _declared_patterns(self._plan)

        before = start.unignored or {}
        after = self._sources.unignored() or {}
        kept = {name for name in before.keys() | self._outputs if self._sources.is_source(name)}
        self._is_edited = any(before[name] != after.get(name) for name in kept - self._outputs)
        self.tree = None if start.unignored is None else {it: after[it] for it in sorted(kept & after.keys())}
        """What becomes `Record.tree`, if something counts as having read every file."""
        self.left: States = {name: after[name] for name in sorted(after.keys() - kept - self._outputs)}
        """What becomes `Record.left`."""
        self.left |= {name: after[name] for name in sorted(self.leftovers & after.keys())}

    def looks(self, facts: Facts, *, everything: bool) -> Looks:
        """The part of these facts that a receipt keeps."""
        facts = facts | {it: self._asker.answer(it) for fact in facts for it in self._tries_on_path(fact)}
        # A receipt has no fact about a size alone, so the whole file stands for one.
        sized = [Fact(About.FILE, it.name) for it in facts if it.about is About.SIZE]
        facts |= {it: self._asker.answer(it) for it in sized if self._is_in_tree(it.name)}
        history = any(state.is_file and self._is_of_git(fact) for fact, state in facts.items())
        of_tree = {fact: state for fact, state in facts.items() if self._is_of_tree(fact)}
        kept = {fact: state for fact, state in of_tree.items() if fact.about in KEPT_FACTS}
        listed = {fact.name: self._listing(fact.name) for fact in of_tree if fact.about is About.LISTING}
        return Looks(kept, listed, everything or history, history)

    def stood_still(self, looks: Looks) -> bool:
        """Whether the tree is still the one that the run began on, as far as these looks went."""
        if looks.everything and self._is_edited:
            return False
        # A name that an unobserved task added is not in the receipt, and so makes it stale while it is there.
        if self._ran_unseen:
            return True
        for folder, names in looks.listed.items():
            has_new_source = not set(names).issuperset(self._sources.names(folder))
            has_lost_name = not set(names).issubset(self._disk.names(folder))
            if has_new_source or has_lost_name:
                return False
        return True

    def input(self, matched: Matched) -> Input:
        """Turn one pattern of a key into one of a receipt.

        A key excludes leftovers from the pattern. A receipt does not, because git may track one later.
        """
        pattern, excluded, group = matched
        lasting = tuple(it for it in excluded if it in self._declared or it.text in self._start.scratch)
        states = group.states()
        if any(it.base in self._sources.tracked for it in excluded if it not in lasting):
            whole = self._disk.group(pattern, lasting).states()
            states = {name: it for name, it in whole.items() if name in self._sources.tracked} | states
        # A system that minds case must find the same files.
        spelled = pattern._replace(base=fs.spelled_as_on_disk(pattern.base, self._disk.path))
        return Input(spelled.text, [it.text for it in lasting], states)

    def users_outputs(self, task: Task, outcome: Outcome) -> Facts:
        """A fact for each file that matches a task's committed outputs, and that the task did not write."""
        if not (task.committed and outcome.result):
            return {}
        found = self._disk.outputs(patterns.select(task.outputs), patterns.select(task.scratch).included)
        return {Fact(About.EXISTENCE, name): PRESENT for name in found.keys() - outcome.result.products.files}

    def untouched(self, outputs: States) -> list[str]:
        """Those of an uncached task's outputs that are as the run found them."""
        before = self._start.uncached_outputs
        return sorted(it for it in outputs if it in before and before[it] == stamp_at(self._disk.path(it)))

    def tools_in_the_tree(self, task: Task) -> list[Input]:
        """What a task in a copy can reach besides its inputs: its `tools`, and the folders on PATH."""
        tools = patterns.select(task.tools)
        on_path = (Pattern(self._name(folder), "") for folder in self._checkout.program_folders)
        excluded = [pattern.text for pattern in tools.excluded]
        return [
            Input(pattern.text, excluded, self._disk.group(pattern, tools.excluded).states())
            for pattern in (*tools.included, *on_path)
            if self._is_of_tree(Fact(About.FILE, pattern.base))
        ]

    def _leftovers(self, outcomes: Sequence[Outcome]) -> set[str]:
        """The untracked paths that these tasks wrote, other than their outputs."""
        made = made_by(self._checkout, (outcome.name for outcome in outcomes))
        # The ledger lacks the files that a task only appends to, such as its logs.
        written = (path for outcome in outcomes if outcome.touched for path in outcome.touched.wrote)
        made.update(path for path in written if self._start.lacked(path) and self._is_there(path))
        made -= self._outputs
        for outcome in outcomes:
            if outcome.result:
                # A hit in a fresh clone has leftovers that this ledger has never seen.
                made.update(path for path in outcome.result.leftovers if not self._is_there(path))
            if outcome.result and outcome.fingerprint and not outcome.fingerprint.key:
                # A check builds in a copy, so the tree may have what an earlier build gave.
                built = outcome.result.products.files.items()
                made.update(path for path, it in built if self._disk.state(path) not in (it, ABSENT))
        return made - git.tracked(Path(self._plan.root))

    def _is_there(self, name: str) -> bool:
        return os.path.lexists(self._disk.path(name))

    def _listing(self, folder: str) -> list[str]:
        """The sources that a folder had when the run began, or all its names if tasks made the folder."""
        if folder and not self._sources.is_source(folder):
            is_beside = self._sources.is_beside_the_tree
            return sorted(it for it in self._disk.names(folder) if not is_beside(paths.child(folder, it)))
        now = self._sources.names(folder)
        before = self._start.listings.get(folder, now)
        return [name for name in before if self._sources.is_source(paths.child(folder, name))]

    def _tries_on_path(self, fact: Fact) -> Iterator[Fact]:
        """Yield a fact for each place in the tree that the search for a program passes on this PATH.

        They are worked out afresh, because a replayed pass may have been stored under another PATH.
        """
        if fact.about is not About.PROGRAM:
            return
        found = 0
        for folder in self._checkout.program_folders:
            name = self._name(paths.joined(folder, fact.name))
            if not paths.is_absolute(name):
                yield Fact(About.EXISTENCE if fact.name else About.LISTING, name)
            found += self._is_there(name)
            if fact.number and found == fact.number:
                return

    def _name(self, path: str) -> str:
        """The path from the root if it is in the repository, and else as it is."""
        if not paths.is_within(path, self._checkout.repository):
            return path
        return "" if path == self._plan.root else paths.relative(path, self._plan.root)

    def _is_in_tree(self, name: str) -> bool:
        return self._sources.is_source(name) if self.tree is None else name in self.tree

    def _is_of_git(self, fact: Fact) -> bool:
        """Whether a fact is about git's own files, other than those that say what git ignores."""
        path = paths.joined(self._plan.root, fact.name)
        return path not in self._git.route_to_excludes and paths.is_within(path, self._git.shared)

    def _is_of_tree(self, fact: Fact) -> bool:
        """Whether a fact is about the tree, and not about the machine or installed packages."""
        if fact.about is About.GIT_EXCLUDES:
            return True
        if fact.about not in (*KEPT_FACTS, About.LISTING) or fact.in_home or paths.is_absolute(fact.name):
            return False
        path = paths.joined(self._plan.root, fact.name)
        is_near = any(paths.is_within(path, folder) for folder in self._near)
        return is_near and not self._sources.is_beside_the_tree(fact.name)


def _declared_patterns(plan: Plan) -> set[Pattern]:
    """Every pattern among the inputs, corpora and outputs of a plan's tasks."""
    declared: set[Pattern] = set()
    for task in plan.tasks.values():
        for selection in map(patterns.select, (task.inputs, task.corpora, task.outputs)):
            declared.update(selection.included, selection.excluded)
    return declared
