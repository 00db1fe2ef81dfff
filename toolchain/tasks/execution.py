"""Run a task that has no pass to replay, and store its result if that result is sound.

A failure is never stored. Nor is a pass during which something that it depends on changed.
"""

import os
import time
from collections.abc import Iterable
from contextlib import nullcontext, suppress
from typing import NamedTuple

from toolchain.base.diagnostics import Diagnostic, Findings, Place, counted
from toolchain.tasks import locks, outputs, patterns, scratch
from toolchain.tasks.disk import Disk, clock, is_file, listing
from toolchain.tasks.engine import Engine, Lookup
from toolchain.tasks.fingerprint import Fingerprint
from toolchain.tasks.launching import Launcher, workplace
from toolchain.tasks.observation import Observation, Scope, judge
from toolchain.tasks.outcome import FAILED, RAN, Outcome
from toolchain.tasks.outputs import Outputs
from toolchain.tasks.processes import Unobservable
from toolchain.tasks.rules import Owners
from toolchain.tasks.store import Result, file_chunks
from toolchain.tasks.task import OBSERVE, TREE, Task
from toolchain.tasks.tools import Tools
from toolchain.tasks.tree import Tree

MOST_UNDECLARED = 10


class _Run(NamedTuple):
    log: bytes
    observation: Observation
    made: outputs.States
    products: Disk
    """Where the files that it made are now."""


class Executor:
    def __init__(self, engine: Engine) -> None:
        self.engine, self.plan, self.checkout = engine, engine.plan, engine.checkout
        self.disk, self.owners = self.checkout.disk, Owners(self.plan)
        self.launcher = Launcher(self.plan, self.checkout)
        self.processes, self.locks = self.launcher.processes, engine.locks
        self.tools = Tools(self.checkout)
        self.remote = None
        if self.checkout.environ.get("PLANISH_REMOTE_CACHE"):
            from toolchain.tasks.remote import Remote

            self.remote = Remote(self.checkout.environ, self.checkout.store, engine.findings)

    def perform(self, task: Task) -> Outcome:
        with self.locks.held(task.name) if task.outputs or task.scratch else nullcontext():
            outputs.put_back(self.checkout, locks.label(task.name))
            while True:
                # Another run may have stored a pass while we waited.
                lookup = self._with_remote(task, self.engine.look_up(task, fresh=True))
                try:
                    return self.engine.replay(task, lookup, locked=True) or self._execute(task, lookup)
                except Unobservable as error:
                    self.checkout.unobservable = str(error)

    def close(self) -> None:
        self.processes.close()

    def _with_remote(self, task: Task, lookup: Lookup) -> Lookup:
        if lookup.result or not (self.remote and task.cache) or self.engine.force:
            return lookup
        key, facts = lookup.fingerprint.key, self.engine.facts(task)
        if result := self.remote.fetch(key, task, lambda result: facts.hold(result.facts)):
            self._store(lookup.fingerprint, result, b"", None)
        return lookup._replace(result=result)

    def _execute(self, task: Task, lookup: Lookup) -> Outcome:
        reasons, started = self.engine.reasons(task, lookup), time.monotonic()
        findings, fingerprint = Findings(), lookup.fingerprint
        _await_tick_after(_newest_change(fingerprint))
        with workplace() as folder:
            os.mkdir(f"{folder}/tmp")
            isolated = self._in_tree if lookup.isolation == TREE else self._in_place
            run = isolated(task, lookup, folder, findings)
            self._report_undeclared(task, run.observation.undeclared, findings)
            if not findings.failed:
                outputs.check(task, run.made, self.plan, self.owners, findings)
            passed = not findings.failed
            result = self._keep(task, fingerprint, run, findings) if passed else None
            if passed and run.products is not self.disk:
                self._deliver(task, run, findings)
        if self.engine.force and not passed:
            # The newest word on these inputs is a failure, so an older pass must not be replayed.
            self.checkout.store.withdraw(fingerprint.key)
        if task.scratch and lookup.isolation == OBSERVE:
            scratch.finish(task, self.checkout, (fingerprint, run.observation.facts) if result else None)
        mishap = "its last pass was not stored" if passed else "its last run failed"
        self._remember(task, fingerprint.key if result else None, mishap)
        status, seconds = FAILED if findings.failed else RAN, time.monotonic() - started
        return Outcome(
            task.name,
            status,
            lookup.isolation,
            reasons,
            run.log,
            seconds,
            tuple(findings),
            fingerprint,
            result,
        )

    def _keep(self, task: Task, fingerprint: Fingerprint, run: _Run, findings: Findings) -> Result | None:
        """Store a pass. None if something spoils it."""
        result = Result(run.observation.facts, run.made, "")
        if not task.cache:
            return result
        spoilers = list(dict.fromkeys([*self._moved_inputs(fingerprint), *run.observation.spoilers]))
        if not spoilers:
            return self._store(fingerprint, result, run.log, run.products)
        message = f"the pass of `{task.name}` was not stored: {spoilers[0]}"
        place, notes = self.plan.place(task.line), tuple(spoilers[1:5])
        findings.append(Diagnostic("task/not-stored", message, place, notes=notes, severity="warning"))
        return None

    def _deliver(self, task: Task, run: _Run, findings: Findings) -> None:
        with findings.collecting():
            Outputs(task, self.plan, self.checkout).settle(
                run.made, lambda path, _: run.products.path(path), force=self.engine.force
            )

    def _in_place(self, task: Task, lookup: Lookup, folder: str, findings: Findings) -> _Run:
        observe, facts, fingerprint = lookup.isolation == OBSERVE, self.engine.facts(task), lookup.fingerprint
        carried = {}
        if observe and task.scratch:
            carried = scratch.prepare(task, fingerprint, facts, force=self.engine.force)
        scope = self._scope(task, fingerprint, folder)
        if observe:
            _drop_bytecode(map(self.disk.path, fingerprint.files()))
        try:
            with Outputs(task, self.plan, self.checkout).cleared(f"{folder}/products") as made:
                ended = self.launcher.run(task, f"{folder}/tmp", findings, observe=observe)
        finally:
            self.disk.forget()
        observation = judge(ended.trace, scope, facts, self.tools)
        if observation.strayed or not observe:
            self.disk.forget_groups()
        products = Disk(f"{folder}/products", {}, dict) if task.committed else self.disk
        return _Run(ended.log, observation._replace(facts=carried | observation.facts), made, products)

    def _in_tree(self, task: Task, lookup: Lookup, folder: str, findings: Findings) -> _Run:
        states = lookup.fingerprint.files()
        tree = Tree(f"{folder}/tree", task, self.checkout, states)
        tree.fill(states, lambda name, _: self.disk.path(name))
        _await_tick_after(tree.newest_change())
        ended = self.launcher.run(task, f"{folder}/tmp", findings, tree=tree)
        self.disk.forget()
        products = Disk(tree.root, {}, dict)
        spoilers = [f"it changed its input {name}, and only in the copy" for name in tree.edited()]
        return _Run(ended.log, Observation({}, [], spoilers), outputs.found(task, products), products)

    def _scope(self, task: Task, fingerprint: Fingerprint, folder: str) -> Scope:
        files: set[str] = set()
        for part in fingerprint.parts.values():
            base, names = self.disk.path(part.pattern.base).rstrip("/"), part.group.known()
            if part.group.links:
                files.update(os.path.realpath(self.disk.path(name)) for name in names)
            else:
                real, cut = os.path.realpath(base), len(part.pattern.base)
                files.update([real + name[cut:] if cut else f"{real}/{name}" for name in names])
        required = self.engine.fingerprinter.requirements(task)
        indirect = (text for other in required for text in other.outputs if text[0] != "!")
        corpora = patterns.select((*task.corpora, *task.inputs)).included
        readable = patterns.select((*task.tools, *indirect))
        return Scope(files, corpora, readable, folder, patterns.select(task.scratch))

    def _moved_inputs(self, fingerprint: Fingerprint) -> list[str]:
        """By their stamps, so that an edit which was put back counts too."""
        moved = []
        for pattern, excluded, before in fingerprint.parts.values():
            after = self.disk.scan(pattern, excluded)
            if (after.stamps, after.digest) != (before.stamps, before.digest):
                was, now = before.known(), after.known()
                moved += [
                    f"{name} changed while it ran"
                    for name in sorted(was.keys() | now.keys())
                    if was.get(name) != now.get(name)
                ]
        return moved

    def _store(self, fingerprint: Fingerprint, result: Result, log: bytes, products: Disk | None) -> Result:
        """With no `products`, the result's blobs are in the store already."""
        store = self.checkout.store
        try:
            if products:
                result = result._replace(log=store.put(log) if log else "")
                for path, state in result.outputs.items():
                    if is_file(state):
                        store.put_chunks(state[:64], file_chunks(products.path(path)))
            for part in fingerprint.parts.values():
                store.put_chunks(part.group.digest, (listing(group.known()) for group in [part.group]))
            store.add(fingerprint.key, fingerprint.declared, result)
        except OSError as error:
            self.engine.report_store(error)
        except ValueError:
            self.engine.report_store(OSError("an output changed while it was being stored"))
        else:
            if products and self.remote:
                self.remote.offer(fingerprint.key, fingerprint.declared, result)
        return result

    def _remember(self, task: Task, key: str | None, mishap: str) -> None:
        last = self.checkout.recall("last", task.name)
        earlier = last[0] if isinstance(last, tuple) else None
        self.checkout.remember("last", task.name, (key, None) if key else (earlier, mishap))

    def _report_undeclared(self, task: Task, names: list[str], findings: Findings) -> None:
        more = len(set(names)) - MOST_UNDECLARED
        notes = (f"it read {counted(more, 'more undeclared file')}",) if more > 0 else ()
        for name in sorted(set(names))[:MOST_UNDECLARED]:
            owners = self.owners.of(name)
            option, flag = ("corpora", "--corpus") if patterns.is_outside(name) else ("inputs", "--input")
            # A neighbour of the project is best named from the noxfile, where every checkout finds it.
            near = os.path.isabs(name) and patterns.is_within(name, os.path.dirname(self.checkout.repository))
            written = os.path.relpath(name, self.checkout.root) if near else name
            line = f'requires=["{owners[0]}"]' if owners else f'{option}=["{written}"]'
            help = f"add `{line}` to the task" if self.plan.noxfile else f"add `{flag} {written}`"
            message = f"`{task.name}` read `{written}`, which it does not declare"
            place = self.plan.place(task.line) if self.plan.noxfile else Place(written)
            findings.append(Diagnostic("task/undeclared-input", message, place, help, notes=notes))
            notes = ()


def _newest_change(fingerprint: Fingerprint) -> int:
    known = (file for part in fingerprint.parts.values() for file in part.group.known().values())
    return max((stamp[3] for stamp, _ in known), default=0)


def _await_tick_after(newest: int) -> None:
    """An input that was written this very tick could be written again with no change to its stamp."""
    while 0 <= newest - clock() < 50_000_000:
        time.sleep(0.001)


def _drop_bytecode(files: Iterable[str]) -> None:
    """Python trusts a `.pyc` by its source's size and time, which an edit can keep."""
    sources = [path for path in files if path.endswith(".py")]
    sources += [os.path.realpath(path) for path in sources if os.path.islink(path)]
    for cache in {f"{os.path.dirname(path)}/__pycache__" for path in sources}:
        with suppress(OSError):
            for name in os.listdir(cache):
                if name.endswith(".pyc"):
                    with suppress(OSError):
                        os.unlink(f"{cache}/{name}")
