"""Decide whether a task must run, and say why. This is the one freshness rule.

A pass is replayed only if the task's key is the same, every fact that it observed still holds, its
leftovers are as it left them, and its outputs are in place or can be restored.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from toolchain.base import atomic, fs, locks, paths, permissions
from toolchain.base.diagnostics import Findings, Refused
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import About, Asker, Fact, Hidden, Observed
from toolchain.tasks.cache.fingerprint import Fingerprint, Fingerprinter
from toolchain.tasks.cache.store import Store
from toolchain.tasks.execute.notes import LastRun, Notes
from toolchain.tasks.execute.outcome import SILENCE, UNWATCHED, Log, Outcome, Status, Watcher, brief
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation, Plan, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.placing import WrongBytes
from toolchain.tasks.state.states import State, States

if TYPE_CHECKING:
    from toolchain.tasks.cache.remote import Remote
    from toolchain.tasks.execute.leftovers import Leftovers


class Lookup(NamedTuple):
    isolation: Isolation
    fingerprint: Fingerprint
    result: Result | None
    """A pass that may be replayed."""


class Freshness:
    def __init__(
        self, plan: Plan, checkout: Checkout, findings: Findings, *, force: bool, watcher: Watcher = UNWATCHED
    ) -> None:
        self.plan = plan
        self.checkout = checkout
        self.findings = findings
        self.force = force
        self.watcher = watcher
        self.store = Store(checkout.cache)
        self.notes = Notes(checkout.memo)
        self.fingerprinter = Fingerprinter(plan, checkout)
        self.remote: Remote | None = None
        self.stopping = False
        self.restored: set[str] = set()
        """The tasks whose outputs this run has had to restore."""

    @cached_property
    def leftovers(self) -> "Leftovers":
        from toolchain.tasks.execute.leftovers import Leftovers

        return Leftovers(self.plan, self.checkout)

    def expect_misses(self) -> None:
        """Set up what a run with nothing to do goes without. This comes before any task runs."""
        # It notes where the tasks' leftovers were, which the ledger forgets while they run.
        _ = self.leftovers
        if self.checkout.environ.get("PLANISH_REMOTE_CACHE") and self.remote is None:
            from toolchain.tasks.cache.remote import Remote

            self.remote = Remote(self.checkout.environ, self.store, self.findings)

    def isolation(self, task: Task) -> Isolation:
        if not task.cache:
            return Isolation.NONE
        if task.isolation is Isolation.TREE or self.checkout.isolation is Isolation.TREE:
            return Isolation.TREE
        if reason := self.checkout.unobservable:
            message = f'tasks run every time, because {reason}; `isolation="tree"` caches them, but sees less'
            self.findings.warn("task/not-observed", message)
            return Isolation.NONE
        return Isolation.OBSERVE

    def look_up(self, task: Task, *, fresh: bool = False) -> Lookup:
        """Find a pass to replay. Raises `Refused` if something that the task declares is not there."""
        isolation = self.isolation(task)
        fingerprint = self.fingerprinter.fingerprint(task, isolation, fresh=fresh)
        if isolation is not Isolation.NONE and not self.force:
            for result in self.store.results(fingerprint.key):
                if self._holds(task, fingerprint.key, result):
                    return Lookup(isolation, fingerprint, result)
        return Lookup(isolation, fingerprint, None)

    def with_remote(self, task: Task, lookup: Lookup) -> Lookup:
        """Ask the remote cache for a pass that the local one lacks."""
        if lookup.result or not self.remote or lookup.isolation is Isolation.NONE or self.force:
            return lookup
        key = lookup.fingerprint.key
        result = self.remote.fetch(key, task, lambda result: self._holds(task, key, result))
        try:
            if result:
                self.add_to_store(lookup.fingerprint, result)
        except OSError as error:
            self.report_unwritable(error)
        return lookup._replace(result=result)

    def add_to_store(self, fingerprint: Fingerprint, result: Result) -> None:
        """Store a pass whose blobs are there, with the listings from which a rerun names its cause."""
        for matched in fingerprint.matched.values():
            self.store.put(matched.group.listing())
        self.store.add(fingerprint.key, fingerprint.parts, result)

    def replay(self, task: Task, lookup: Lookup, *, locked: bool = False) -> Outcome | None:
        """Bring back a pass. None if there is none, or if the store has lost a part of it."""
        isolation, fingerprint, result = lookup
        log = result and self.stored_log(result.log)
        if result is None or log is None:
            return None
        restored: list[str] | None = []
        # Under the lock, another run may just have changed what we saw on disk earlier.
        if task.outputs and (locked or not self.are_in_place(task, result.products)):
            restored = self._restore(task, result, locked)
        if restored is None:
            return None
        if restored:
            self.restored.add(task.name)
        origin = self.note_replay(task, fingerprint.key, result.remote)
        reasons = [*origin, *(f"restored {path}" for path in restored)]
        return Outcome(task.name, Status.CACHED, isolation, brief(reasons), log, 0, (), fingerprint, result)

    def note_replay(self, task: Task, key: str, remote: bool) -> tuple[str, ...]:
        """Note that a pass was used, and return what the user is told of its origin."""
        self.store.touch(key)
        self.notes.last_runs.set(task.name, LastRun(key))
        return ("from the remote cache",) if remote else ()

    def can_replay(self, result: Result) -> bool:
        """Whether the store still has all that a replay needs."""
        return self.stored_log(result.log) is not None and all(
            map(os.path.exists, map(self.store.blob_path, result.blobs()))
        )

    def stored_log(self, digest: str) -> Log | None:
        """What a pass printed. None if that is lost, or cannot serve this run."""
        if not digest:
            return SILENCE
        blob = self.store.blob(digest)
        log = None if blob is None else Log.from_blob(blob)
        return None if log is None or (self.watcher.verbatim and not log.is_exact) else log

    def are_in_place(self, task: Task, products: Products) -> bool:
        """Whether the disk holds these outputs, and we know that we wrote them."""
        path = self.checkout.disk.path
        return (
            (self.checkout.ledger.outputs.get(task.name) or {}) == products.owned()
            and products.files.items() <= self._on_disk(task).items()
            and all(os.path.isdir(fs.long(path(folder))) for folder in products.folders)
            and all(permissions.of(path(it)) == mode for it, mode in products.modes.items())
        )

    def reasons(self, task: Task, lookup: Lookup) -> tuple[str, ...]:
        """Say why a task must run."""
        if lookup.isolation is Isolation.NONE:
            return ("it cannot be observed here" if task.cache else "it is never cached",)
        if self.force:
            return ("forced",)
        if lookup.result:
            is_inexact = self.watcher.verbatim and lookup.result.log and self.store.blob(lookup.result.log)
            return (
                "its stored output was masked, cut or merged"
                if is_inexact
                else "its stored result was damaged",
            )
        from toolchain.tasks.cache.differences import differences

        last = self.notes.last_runs.get(task.name) or LastRun()
        key = lookup.fingerprint.key
        entry = self.store.entry(key) or (last.key and self.store.entry(last.key))
        found = []
        if entry:
            newest = entry.results[0]
            found += [
                change.describe() for change in differences(entry.parts, lookup.fingerprint, self.store)
            ]
            broken = self.broken_facts(task, newest.observed, newest.products.files)
            found += [fact.describe_change(*states) for fact, states in broken.items()]
            if not found:
                found += [
                    f"{path} is not as it left it" for path in self.leftovers.changed(task, key, newest)
                ]
        if last.mishap:
            found.append(last.mishap.value)
        return brief(list(dict.fromkeys(found))) or ("no earlier pass is stored",)

    def broken_facts(
        self, task: Task, observed: Observed, outputs: States | None = None
    ) -> dict[Fact, tuple[State, State]]:
        """The facts that have other answers by now, each with the old and the new one."""
        asker = self.asker(task, outputs)
        facts = (observed.project if asker.confirms_tools(observed) else observed.all()).items()
        return {
            fact: (old, asker.answer(fact))
            for fact, old in facts
            if not self._is_true(task, asker, fact, old)
        }

    def asker(self, task: Task, outputs: States | None = None) -> Asker:
        """Make what answers the task's facts. `outputs`, those of a stored pass, count as the task's own."""

        def users_files() -> list[str]:
            ours = self.checkout.ledger.outputs.get(task.name) or {}
            on_disk = self._on_disk(task).items()
            others = (path for path, it in on_disk if path not in (outputs or ()) and ours.get(path) != it)
            return [path for path in others if not atomic.is_draft(paths.last_name(path))]

        hidden = Hidden(patterns.select(task.outputs), self.fingerprinter.scratch, users_files)
        return Asker(self.checkout, hidden)

    def refused(self, task: Task, refused: Refused) -> Outcome:
        isolation = self.isolation(task)
        return Outcome(task.name, Status.FAILED, isolation, (str(refused),), diagnostics=refused.diagnostics)

    def report_unwritable(self, error: OSError) -> None:
        message = f"the cache could not be written: {(error.strerror or str(error)).lower()}"
        help = f"see to {self.store.folder}, or set PLANISH_CACHE"
        self.findings.warn("cache/write-failed", message, help=help)

    @contextmanager
    def turn_at(self, task: Task) -> Iterator[None]:
        """Keep other runs in this checkout from the task's files."""
        file = locks.of_checkout(self.checkout.root, locks.label(task.name))
        with locks.held(file, lambda: self.stopping) as ours:
            if not ours:
                raise KeyboardInterrupt
            yield

    def _holds(self, task: Task, key: str, result: Result) -> bool:
        asker = self.asker(task, result.products.files)
        return (
            asker.confirms_tools(result.observed)
            and all(self._is_true(task, asker, *fact) for fact in result.observed.project.items())
            and not self.leftovers.changed(task, key, result)
        )

    def _is_true(self, task: Task, asker: Asker, fact: Fact, state: State) -> bool:
        """Whether a fact still has this answer.

        A listing may have gained what was made by tasks that this one does not require, since a clean
        checkout in which only this task runs would have none of that.
        """
        if asker.answer(fact) == state:
            return True
        if fact.about is not About.LISTING or fact.is_of_tools:
            return False
        return any(
            asker.answer(fact._replace(left_out=(*fact.left_out, *names))) == state
            for names in self.leftovers.of_strangers(task, fact.name)
        )

    def _on_disk(self, task: Task) -> States:
        scratch = patterns.select(task.scratch).included
        return self.checkout.disk.outputs(patterns.select(task.outputs), scratch)

    def _restore(self, task: Task, result: Result, locked: bool) -> list[str] | None:
        from toolchain.tasks.execute.outputs import Outputs
        from toolchain.tasks.execute.shelf import Shelf

        with nullcontext() if locked else self.turn_at(task):
            Shelf(self.checkout, locks.label(task.name)).empty(self.plan, self.findings)
            try:
                outputs = Outputs(task, self.plan, self.checkout)
                return outputs.restore(result.products, self.store.source, self.findings, force=False)
            except WrongBytes:
                # A remote cache can supply a blob again only once the damaged one is gone.
                for digest in result.blobs():
                    self.store.drop_if_damaged(digest)
                return None
