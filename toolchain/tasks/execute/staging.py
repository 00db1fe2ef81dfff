"""Set the scene for one task of a check: what its copy shows, and which kind of copy that is."""

import os
import shutil
import sys
from collections.abc import Callable, Iterable, Set
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from toolchain.base import git, paths
from toolchain.base.diagnostics import Findings
from toolchain.tasks import known_tools
from toolchain.tasks.cache.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.cache.key import Topic
from toolchain.tasks.copy.filled import FilledTree
from toolchain.tasks.copy.layers import WORKING_TREE, Changes, Layer, View
from toolchain.tasks.copy.mirror import MirroredTree, list_sources
from toolchain.tasks.copy.prefilled import PrefilledMirror
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.patterns import Pattern, Selection
from toolchain.tasks.graph.task import Isolation, Plan, Related, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import FOLDER

_OBSERVER_FILLS = sys.platform == "linux"


class Fault(NamedTuple):
    """A change to one file, made in the copy of each task that may read it."""

    file: str
    edit: Callable[[bytes], bytes | None]
    """Gives the new content, or None to delete the file."""


class Project:
    """What all the tasks of a check start from."""

    def __init__(self, plan: Plan, checkout: Checkout, fault: Fault | None, folder: str) -> None:
        """`folder` is the check's own, and lasts as long as it does."""
        self._folder = folder
        self.plan = plan
        self.checkout = checkout
        self.fault = fault
        self.fingerprinter = Fingerprinter(plan, checkout)

    @cached_property
    def tracked(self) -> set[str]:
        return git.tracked(Path(self.plan.root))

    @cached_property
    def checked_out(self) -> set[str] | None:
        return git.checked_out(Path(self.plan.root))

    @cached_property
    def checked_out_list(self) -> str:
        return list_sources(f"{self._folder}/sources", self.checkout.root, self.checked_out or ())


class Stage:
    def __init__(self, task: Task, isolation: Isolation, project: Project, earlier: View) -> None:
        """`earlier` has the layer of each task that has passed. Raises `Refused` if an input is missing."""
        self._task = task
        self._isolation = isolation
        self._project = project
        self._checkout = project.checkout
        self.earlier = earlier
        self._related = Related(project.plan, task)
        found = project.fingerprinter.match(
            task, isolation, is_overlaid=lambda it: any(earlier.generated_near(it))
        )
        self.fingerprint = Fingerprint("", {}, found)
        self.superseded = self._made_earlier()
        """What a run would delete before it starts the task."""
        self._require_inputs()

    def mirror(self, folder: str, aside: Set[str], missed: Set[str]) -> MirroredTree:
        """A copy that shows all but scratch, and the build state that is `aside`.

        `missed` is what the task's earlier copies have lacked.
        """
        project = self._project
        checkout = self._checkout
        scratch = [base for base, tail in project.fingerprinter.scratch if not tail]
        bytecode = known_tools.bytecode_beside(list(map(checkout.disk.path, self._declared)))
        view = self._view(folder).hiding(scratch + bytecode)
        view = view.hiding(aside, but_in=lambda layer: layer.task in self._related)
        corpora = [base for base, _ in patterns.select(self._task.corpora).included]
        if _OBSERVER_FILLS:
            declared = list_sources(f"{folder}/sources", checkout.root, self._declared)
            mirror = MirroredTree(folder, checkout, view, corpora, [project.checked_out_list, declared])
        else:
            sources = {*self._declared, *self._generated(), *(project.checked_out or ()), self._task.cwd}
            mirror = PrefilledMirror(folder, checkout, view, corpora, sources)
            mirror.fill([*missed, *self._likely_needed(view)])
        for base, _ in patterns.select(self._task.scratch).included:
            os.makedirs(mirror.path(base), exist_ok=True)
        return mirror

    def tree(self, folder: str) -> FilledTree:
        """A copy of what the task declares if it chose a tree, and otherwise of the whole checkout."""
        is_whole = self._isolation is Isolation.NONE
        names = set(self._declared)
        if is_whole:
            names.update(self._generated(), self._whole_checkout())
        else:
            names.update(self._generated_to_read)
        own = patterns.select(self._task.outputs)
        sources = self._view(folder).files(name for name in names if not own.matches(name))
        return FilledTree(folder, self._task, self._checkout, sources, with_git=is_whole)

    def _likely_needed(self, view: View) -> list[str]:
        """The real paths of its tools and of what earlier tasks wrote. Without git, that of the project."""
        names = [*view.written(), *(it.base for it in patterns.select(self._task.tools).included)]
        if self._project.checked_out is None:
            names.append("")
        return [paths.joined(self._checkout.root, it) for it in names if not paths.is_absolute(it)]

    def _view(self, folder: str) -> View:
        view = self.earlier.hiding(self.superseded, but_in=lambda layer: layer is not WORKING_TREE)
        fault = self._project.fault
        source = view.source(fault.file) if fault and self._may_read(fault.file) else None
        if fault and source and os.path.isfile(source):
            return view.with_layer(self._planted(fault, source, f"{folder}/fault"))
        return view

    def _planted(self, fault: Fault, source: str, folder: str) -> Layer:
        content = fault.edit(Path(source).read_bytes())
        if content is None:
            return Layer(folder, Changes(removed=frozenset([fault.file])))
        layer = Layer(folder, Changes(written=frozenset([fault.file])))
        target = Path(layer.place_of(paths.joined(self._checkout.root, fault.file)))
        target.parent.mkdir(parents=True)
        target.write_bytes(content)
        shutil.copymode(source, target)
        return layer

    def _may_read(self, name: str) -> bool:
        """Whether the task declares a file, or a requirement wrote it. An uncached task may read any."""
        return name in self._declared or not self._task.cache or name in self._generated_to_read

    def _generated(self) -> Iterable[str]:
        return self.earlier.files(self.earlier.written())

    @cached_property
    def _generated_to_read(self) -> set[str]:
        """The generated files that the task's inputs match, and those that its requirements wrote."""
        near = (name for it in self._inputs.included for name in self.earlier.generated_near(it.base))
        required = (layer for layer in self.earlier.layers if layer.task in self._related)
        written = (name for layer in required for name in layer.changes.written)
        return {*filter(self._inputs.matches, near), *self.earlier.files(written)}

    @cached_property
    def _declared(self) -> set[str]:
        return set(self.fingerprint.names())

    @cached_property
    def _inputs(self) -> Selection:
        return patterns.select(self._task.inputs + self._task.corpora)

    def _whole_checkout(self) -> Iterable[str]:
        disk = self._checkout.disk
        listed = self._project.checked_out
        if listed is None:
            return disk.group(Pattern("", ""), self._project.fingerprinter.scratch).names()
        return disk.files(listed)

    def _made_earlier(self) -> set[str]:
        """What the ledger proves to be the task's in the working tree, but for committed outputs."""
        ledger = self._checkout.ledger
        name = self._task.name
        leftovers = ledger.other_files.get(name) or {}
        made = {path: state for path, state in leftovers.items() if path not in self._project.tracked}
        if not self._task.committed:
            made |= ledger.outputs.get(name) or {}
        disk = self._checkout.disk
        found = {path for path, state in made.items() if state != FOLDER and disk.state(path) == state}
        # A folder goes too if that empties it. Inner ones sort last, and are decided first.
        for folder in sorted((path for path, state in made.items() if state == FOLDER), reverse=True):
            if all(f"{folder}/{name}" in found for name in disk.names(folder)):
                found.add(folder)
        return found

    def _require_inputs(self) -> None:
        """Refuse a pattern that matches no file once the earlier tasks have done their work."""
        findings = Findings()
        for part, (pattern, _, group) in self.fingerprint.matched.items():
            if part.topic is Topic.REQUIRED or any(map(self.earlier.source, group.names())):
                continue
            if not any(map(pattern.matches, self.earlier.generated_near(pattern.base))):
                message = f"`{self._task.name}`: {part.topic} `{part.name}` matches no file"
                findings.error("task/missing-input", message, self._project.plan.place(self._task.line))
        findings.refuse_if_failed()
