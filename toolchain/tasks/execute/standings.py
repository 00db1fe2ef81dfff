"""Replay a task without looking it up, while nothing that its last look-up used has changed.

A look-up works out a task's key, reads the passes under it and checks their facts. A standing notes
the stamps of all that this used. It is taken only from a look-up that found a pass with its outputs
in place, and it can only confirm that verdict. If it does not, `Freshness` decides.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial

from toolchain.base import fs, paths
from toolchain.base.diagnostics import Refused
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.facts import About, Fact
from toolchain.tasks.cache.standing import Standing, table_of
from toolchain.tasks.execute.freshness import Freshness
from toolchain.tasks.execute.outcome import Basis, Outcome, Status
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Isolation, Task
from toolchain.tasks.state.disk import Witness, output_questions
from toolchain.tasks.state.proofs import Proof, take_proof

# The answers to these depend only on what is at the fact's path.
_PROVABLE = (About.FILE, About.EXISTENCE, About.SIZE, About.LISTING)


class Standings:
    """Those of one checkout, during one run."""

    def __init__(self, freshness: Freshness) -> None:
        self._freshness = freshness
        self._checkout = freshness.checkout
        self._store = freshness.store
        self._table = table_of(self._checkout)
        self._found: dict[str, Standing] = {}
        self._stored: set[str] = set()
        """The keys whose entries were as their standings have them, when the run began."""

    def find(self, tasks: Iterable[Task]) -> list[Task]:
        """Get ready to replay the tasks that have a standing, and return the others."""
        setting = self._freshness.fingerprinter.setting
        others = []
        for task in tasks:
            standing = self._table.get(task.name)
            if standing and standing.setting == setting:
                self._found[task.name] = standing
            else:
                others.append(task)
        disk = self._checkout.disk
        if sweep := disk.sweep:
            held = [standing for name, standing in self._found.items() if sweep.passes(name)]
            disk.take_as_confirmed(witness for it in held for witness in it.inputs + it.outputs)
            self._stored = {standing.key for standing in held}
            disk.confirmed |= dict.fromkeys(self._stored, True)
        return others

    def replay(self, task: Task) -> Outcome | None:
        """The outcome of a task whose standing holds."""
        # A standing serves once. If another task disturbs this one, it is looked up in full.
        standing = self._found.pop(task.name, None)
        if standing is None:
            return None
        disk = self._checkout.disk
        holds = (
            # A task that ran since `find` may have left something new, or shown that none can be observed.
            standing.left_out == self._left_among(standing.inputs)
            and self._freshness.isolation(task) is Isolation.OBSERVE
            and disk.confirms(standing.inputs + standing.outputs)
            and self._checkout.ledger.outputs.packed(task.name) == standing.owned
            and self._checkout.tools_are_proven(standing.tools)
            and (standing.key in disk.confirmed or self._pass_holds(standing))
            and self._has_own_leftovers(task, standing.pass_id)
        )
        log = self._freshness.stored_log(standing.log) if holds else None
        if log is None:
            return None
        reasons = self._freshness.note_replay(task, standing.key, standing.remote)
        basis = Basis(standing.facts, partial(disk.witnessed, standing.inputs))
        return Outcome(task.name, Status.CACHED, Isolation.OBSERVE, reasons, log, basis=basis)

    def renew(self, outcomes: Iterable[Outcome]) -> None:
        """Give a standing to each task that would now replay the pass of its outcome.

        Nothing may be running. Stamps and checksums are taken before the look-ups, so that no
        change can hide between the two.
        """
        drafts = []
        for outcome in outcomes:
            task = self._freshness.plan.tasks[outcome.name]
            fingerprint = outcome.fingerprint
            result = outcome.result
            if not (result and fingerprint and outcome.isolation is Isolation.OBSERVE):
                continue
            # No stamp shows a change behind a link, and leftovers are known only where the task ran.
            if fingerprint.links() or (result.leftovers and not self._checkout.ledger.leftovers(task.name)):
                continue
            entry = self._store.checksum(fingerprint.key)
            drafts.append((task, result, fingerprint.key, entry, self._prove(task, result)))
        self._checkout.disk.forget_answers()
        for task, result, key, entry, proof in drafts:
            with suppress(Refused, OSError):
                self._table.set(task.name, proof and self._look_up(task, result, key, entry, proof))

    def _pass_holds(self, standing: Standing) -> bool:
        """Whether the store still has the pass, and its facts about the project are still true."""
        return (standing.key in self._stored or standing.is_stored(self._store)) and standing.facts_hold()

    def _prove(self, task: Task, result: Result) -> Proof | None:
        """Take the stamps of all that the pass's facts and outputs depend on, if stamps can show that."""
        facts = result.observed.project
        if any(fact.about not in _PROVABLE for fact in facts):
            return None
        path = self._checkout.disk.path
        listed = {path(it) for fact in facts for it in self._listed_for(task, fact)}
        looked_at = (*(fact.name for fact in facts), *result.products.folders)
        proof = take_proof(map(path, looked_at), [*listed, *map(path, result.products.modes)])
        # A link keeps its stamp when the folder behind it changes.
        return None if any(map(fs.is_link, (*listed, *map(path, result.products.folders)))) else proof

    def _listed_for(self, task: Task, fact: Fact) -> list[str]:
        """The paths whose whole stamps count for a fact, even if they are folders."""
        if fact.about is not About.LISTING:
            return [fact.name] if fact.about is About.SIZE else []
        # A folder that holds nothing but outputs or scratch is not counted, so its names matter too.
        outputs = patterns.select(task.outputs).included
        hidden = (*outputs.touching(fact.name), *self._freshness.fingerprinter.scratch.touching(fact.name))
        on_the_way = (it for pattern in hidden for it in (pattern.base, *paths.parents(pattern.base)))
        return [fact.name, *(it for it in on_the_way if paths.is_within(it, fact.name))]

    def _look_up(self, task: Task, result: Result, key: str, entry: int, proof: Proof) -> Standing | None:
        """Look the task up, and note what that used if it finds this very pass in place."""
        freshness = self._freshness
        isolation, fingerprint, found = freshness.look_up(task)
        asker = freshness.asker(task, result.products.files)
        pass_id = result.id(key) if self._checkout.ledger.leftovers(task.name) else ""
        stands = (
            isolation is Isolation.OBSERVE
            and (fingerprint.key, found) == (key, result)
            and freshness.are_in_place(task, result.products)
            # A look-up tolerates what other tasks have added to a listing or a leftover. Stamps cannot.
            and asker.confirms(result.observed)
            and self._has_own_leftovers(task, pass_id)
        )
        disk = self._checkout.disk
        written = output_questions(patterns.select(task.outputs), patterns.select(task.scratch).included)
        inputs = [disk.witness((it.pattern, it.excluded, True)) for it in fingerprint.matched.values()]
        outputs = list(map(disk.witness, written))
        if not (stands and all(inputs) and all(outputs)):
            return None
        return Standing(
            freshness.fingerprinter.setting,
            tuple(filter(None, inputs)),
            self._left_among(filter(None, inputs)),
            key,
            entry,
            self._checkout.tools_subject(result.observed.tools),
            tuple({fact.name: None for fact in result.observed.project}),
            tuple(proof),
            tuple(filter(None, outputs)),
            self._checkout.ledger.outputs.packed(task.name),
            pass_id,
            result.log,
            result.remote,
        )

    def _left_among(self, inputs: Iterable[Witness]) -> list[str]:
        return self._checkout.ledger.made_within(base for base, _, _ in inputs)

    def _has_own_leftovers(self, task: Task, pass_id: str) -> bool:
        """Whether the task's leftovers are just what this pass left here. With no id, it must have none."""
        left = self._checkout.ledger.left.get(task.name)
        if not (left and left.leftovers):
            return not pass_id
        digest = self._freshness.leftovers.digest
        near = (item for item in left.leftovers.items() if not paths.is_absolute(item[0]))
        is_of_this_pass = bool(pass_id) and left.pass_id == pass_id
        return is_of_this_pass and all(digest(task, path) == it.digest for path, it in near)
