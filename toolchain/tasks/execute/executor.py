"""Run a task that has no pass to replay, and store its result if that result is sound.

A failure is never stored. Nor is a pass during which something that it depends on changed.
"""

import os
import time
from contextlib import nullcontext, suppress
from typing import NamedTuple

from toolchain.base import locks, paths
from toolchain.base.diagnostics import Diagnostic, Findings, Place, counted
from toolchain.tasks import known_tools
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.facts import Observed
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.execute import outputs
from toolchain.tasks.execute.freshness import Freshness, Lookup
from toolchain.tasks.execute.launching import Launcher, workplace
from toolchain.tasks.execute.notes import LastRun, Mishap
from toolchain.tasks.execute.outcome import Log, Outcome, Status
from toolchain.tasks.execute.outputs import Outputs
from toolchain.tasks.execute.scratch import Scratch
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.rules import Owners
from toolchain.tasks.graph.task import Isolation, Task
from toolchain.tasks.observe.installed import machine_of
from toolchain.tasks.observe.judge import Scope, changed_meanwhile
from toolchain.tasks.observe.recording import Observation, record
from toolchain.tasks.observe.trace import Unobservable
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.placing import WrongBytes, file_chunks
from toolchain.tasks.state.states import States, await_tick_after

MOST_UNDECLARED = 10


class _Run(NamedTuple):
    log: Log
    observation: Observation
    made: States
    products: Disk
    """Where the files that it made are now."""


class Executor:
    def __init__(self, freshness: Freshness) -> None:
        self._freshness = freshness
        self._plan = freshness.plan
        self._checkout = freshness.checkout
        self._disk = freshness.checkout.disk
        self._owners = Owners(self._plan)
        self._machine = machine_of(self._checkout)
        self.launcher = Launcher(self._plan, self._checkout, freshness.watcher)
        self._remote = None
        if self._checkout.environ.get("PLANISH_REMOTE_CACHE"):
            from toolchain.tasks.cache.remote import Remote

            self._remote = Remote(self._checkout.environ, freshness.store, freshness.findings)

    def perform(self, task: Task) -> Outcome:
        freshness = self._freshness
        with freshness.turn_at(task) if task.outputs or task.scratch else nullcontext():
            outputs.put_back(self._checkout, locks.label(task.name))
            while True:
                # Another run may have stored a pass while we waited.
                lookup = self._with_remote(task, freshness.look_up(task, fresh=True))
                try:
                    return freshness.replay(task, lookup, locked=True) or self._execute(task, lookup)
                except Unobservable as error:
                    self._checkout.unobservable = str(error)

    def _with_remote(self, task: Task, lookup: Lookup) -> Lookup:
        if lookup.result or not (self._remote and task.cache) or self._freshness.force:
            return lookup
        asker = self._freshness.asker(task)
        result = self._remote.fetch(lookup.fingerprint.key, task, lambda it: asker.confirms(it.observed))
        if result:
            self._store(lookup.fingerprint, result, Log(), None)
        return lookup._replace(result=result)

    def _execute(self, task: Task, lookup: Lookup) -> Outcome:
        isolation, fingerprint, _ = lookup
        reasons = self._freshness.reasons(task, lookup)
        started = time.monotonic()
        findings = Findings()
        await_tick_after(_newest_change(fingerprint))
        with workplace() as folder:
            isolated = self._in_tree if isolation is Isolation.TREE else self._in_place
            run = isolated(task, lookup, folder, findings)
            self._report_undeclared(task, run.observation.undeclared, findings)
            if not findings.failed:
                outputs.check(task, run.made, self._plan, self._owners, findings)
            passed = not findings.failed
            result = self._keep(task, fingerprint, run, findings) if passed else None
            if passed and run.products is not self._disk:
                self._deliver(task, run, findings)
        if self._freshness.force and not passed:
            # The newest word on these inputs is a failure, so an older pass must not be replayed.
            self._freshness.store.withdraw(fingerprint.key)
        if task.scratch and isolation is Isolation.OBSERVE:
            Scratch(task, self._checkout).finish(fingerprint, run.observation.facts if result else None)
        self._remember(task, fingerprint.key if result else None, passed)
        status = Status.FAILED if findings.failed else Status.RAN
        seconds = time.monotonic() - started
        return Outcome(
            task.name, status, isolation, reasons, run.log, seconds, tuple(findings), fingerprint, result
        )

    def _keep(self, task: Task, fingerprint: Fingerprint, run: _Run, findings: Findings) -> Result | None:
        """Store a pass. None if something spoils it."""
        result = Result(Observed.of(run.observation.facts), run.made)
        if not task.cache:
            return result
        spoilers = list(dict.fromkeys([*self._moved_inputs(fingerprint), *run.observation.spoilers]))
        if not spoilers:
            return self._store(fingerprint, result, run.log, run.products)
        message = f"the pass of `{task.name}` was not stored: {spoilers[0]}"
        place = self._plan.place(task.line)
        notes = tuple(spoilers[1:5])
        findings.append(Diagnostic("task/not-stored", message, place, notes=notes, severity="warning"))
        return None

    def _deliver(self, task: Task, run: _Run, findings: Findings) -> None:
        with findings.collecting():
            Outputs(task, self._plan, self._checkout).settle(
                run.made, lambda path, _: run.products.path(path), force=self._freshness.force
            )

    def _in_place(self, task: Task, lookup: Lookup, folder: str, findings: Findings) -> _Run:
        fingerprint = lookup.fingerprint
        observe = lookup.isolation is Isolation.OBSERVE
        asker = self._freshness.asker(task)
        carried = {}
        if observe and task.scratch:
            carried = Scratch(task, self._checkout).prepare(fingerprint, asker, force=self._freshness.force)
        scope = self._scope(task, fingerprint, folder)._replace(hidden=asker.hidden)
        if observe:
            _drop_bytecode([self._disk.path(name) for name in fingerprint.files()])
        try:
            with Outputs(task, self._plan, self._checkout).cleared(f"{folder}/products") as made:
                ended = self.launcher.run(task, folder, findings, observe=observe)
        finally:
            self._disk.forget_answers()
        observation = record(ended.trace, scope, self._machine, asker)
        if observation.strayed or not observe:
            self._disk.forget_all()
        products = Disk(f"{folder}/products") if task.committed else self._disk
        return _Run(ended.log, observation._replace(facts=carried | observation.facts), made, products)

    def _in_tree(self, task: Task, lookup: Lookup, folder: str, findings: Findings) -> _Run:
        states = lookup.fingerprint.files()
        tree = Tree(f"{folder}/tree", task, self._checkout, states)
        tree.fill(states, lambda name, _: self._disk.path(name))
        await_tick_after(tree.newest_change())
        ended = self.launcher.run(task, folder, findings, tree=tree)
        self._disk.forget_answers()
        products = Disk(tree.root)
        spoilers = [f"it changed its input {name}, and only in the copy" for name in tree.edited()]
        return _Run(ended.log, Observation({}, [], spoilers), outputs.found(task, products), products)

    def _scope(self, task: Task, fingerprint: Fingerprint, folder: str) -> Scope:
        keyed: set[str] = set()
        for pattern, _, group in fingerprint.matched.values():
            if group.has_links:
                keyed.update(paths.real(self._disk.path(name)) for name in group.names())
            else:
                base = paths.real(self._disk.path(pattern.base))
                start = base if pattern.base else f"{base}/"
                keyed.update(start + name.removeprefix(pattern.base) for name in group.names())
        indirect = (
            glob for other in self._plan.requirements(task) for glob in patterns.wanted(other.outputs)
        )
        return Scope(
            folder,
            keyed,
            declared=patterns.select((*task.corpora, *task.inputs)).included,
            readable=patterns.select((*task.tools, *indirect)),
            scratch=patterns.select(task.scratch),
        )

    def _moved_inputs(self, fingerprint: Fingerprint) -> list[str]:
        """Say which inputs were touched. This goes by stamps, so an edit that was put back counts too."""
        moved = []
        for pattern, excluded, before in fingerprint.matched.values():
            after = self._disk.scan(pattern, excluded)
            if after.packed != before.packed:
                differing = before.files().items() ^ after.files().items()
                moved += sorted({name for name, _ in differing})
        return list(map(changed_meanwhile, moved))

    def _store(self, fingerprint: Fingerprint, result: Result, log: Log, products: Disk | None) -> Result:
        """Put a pass into the store. With no `products`, its blobs are there already."""
        store = self._freshness.store
        try:
            if products:
                result = result._replace(log=store.put(log.to_blob()) if log else "")
                for path, state in result.outputs.items():
                    if state.is_file:
                        store.put_chunks(state.content, file_chunks(products.path(path)))
            for matched in fingerprint.matched.values():
                store.put(matched.group.listing())
            store.add(fingerprint.key, fingerprint.parts, result)
        except OSError as error:
            self._freshness.report_unwritable(error)
        except WrongBytes:
            self._freshness.report_unwritable(OSError("an output changed while it was being stored"))
        else:
            if products and self._remote:
                self._remote.offer(fingerprint.key, fingerprint.parts, result)
        return result

    def _remember(self, task: Task, stored_key: str | None, passed: bool) -> None:
        last_runs = self._freshness.notes.last_runs
        earlier = last_runs.get(task.name) or LastRun()
        mishap = Mishap.NOT_STORED if passed else Mishap.FAILED
        last_runs.set(task.name, LastRun(stored_key) if stored_key else LastRun(earlier.key, mishap))

    def _report_undeclared(self, task: Task, names: list[str], findings: Findings) -> None:
        more = len(set(names)) - MOST_UNDECLARED
        notes = (f"it read {counted(more, 'more undeclared file')}",) if more > 0 else ()
        for name in sorted(set(names))[:MOST_UNDECLARED]:
            owners = self._owners.of(name)
            option, flag = ("corpora", "--corpus") if paths.is_outside(name) else ("inputs", "--input")
            # A neighbour of the project is best named from the noxfile, where every checkout finds it.
            near = paths.is_absolute(name) and paths.is_within(name, paths.parent(self._checkout.repository))
            written = paths.relative(name, self._checkout.root) if near else name
            line = f'requires=["{owners[0]}"]' if owners else f'{option}=["{written}"]'
            help = f"add `{line}` to the task" if self._plan.noxfile else f"add `{flag} {written}`"
            message = f"`{task.name}` read `{written}`, which it does not declare"
            place = self._plan.place(task.line) if self._plan.noxfile else Place(written)
            findings.append(Diagnostic("task/undeclared-input", message, place, help, notes=notes))
            notes = ()


def _newest_change(fingerprint: Fingerprint) -> int:
    files = (seen for matched in fingerprint.matched.values() for seen in matched.group.files().values())
    return max((seen.stamp.changed for seen in files), default=0)


def _drop_bytecode(inputs: list[str]) -> None:
    """Python trusts a `.pyc` by its source's size and time, which an edit can keep."""
    for file in known_tools.bytecode_beside(inputs):
        with suppress(OSError):
            os.unlink(file)
