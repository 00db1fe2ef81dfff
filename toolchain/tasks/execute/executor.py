"""Run a task that has no pass to replay, and store its result if that result is sound.

A failure is never stored. Nor is a pass that was not observed, unless the user chose a copied tree,
nor one during which something that it depends on changed.
"""

import time
from contextlib import nullcontext

from toolchain.base import locks, paths
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, listed
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import About, Fact, Facts, Observed
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.copy.tree import Tree
from toolchain.tasks.execute import outputs, storing
from toolchain.tasks.execute.freshness import Freshness, Lookup
from toolchain.tasks.execute.in_place import InPlace, Ran
from toolchain.tasks.execute.jobs import Gate
from toolchain.tasks.execute.judging import Judging
from toolchain.tasks.execute.launching import workplace
from toolchain.tasks.execute.notes import LastRun, Mishap
from toolchain.tasks.execute.outcome import Log, Outcome, Status, Touched
from toolchain.tasks.execute.outputs import Outputs
from toolchain.tasks.execute.shelf import Shelf
from toolchain.tasks.execute.warmth import Warmth
from toolchain.tasks.graph.task import Isolation, Task
from toolchain.tasks.observe.judge import changed_meanwhile
from toolchain.tasks.observe.trace import Unobservable
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.ledger import Origin
from toolchain.tasks.state.placing import WrongBytes
from toolchain.tasks.state.states import await_tick_after


class Executor:
    def __init__(self, freshness: Freshness) -> None:
        self._freshness = freshness
        self._plan = freshness.plan
        self._checkout = freshness.checkout
        self._gate = Gate()
        self._judging = Judging(
            self._plan, self._checkout, freshness.fingerprinter.scratch, freshness.watcher
        )
        self.processes = self._judging.launcher.processes

    def perform(self, task: Task) -> Outcome:
        freshness = self._freshness
        # A task that is never cached and declares no files may well be a server, or start Planish itself.
        turn = freshness.turn_at(task) if task.cache or task.outputs else nullcontext()
        with turn, self._checkout.ledger.opened_at(task.name):
            Shelf(self._checkout, locks.label(task.name)).empty(self._plan, freshness.findings)
            while True:
                # Another run may have stored a pass while we waited.
                lookup = freshness.with_remote(task, freshness.look_up(task, fresh=True))
                try:
                    return freshness.replay(task, lookup, locked=True) or self._execute(task, lookup)
                except Unobservable as error:
                    self._checkout.unobservable = str(error)

    def _execute(self, task: Task, lookup: Lookup) -> Outcome:
        reasons = self._freshness.reasons(task, lookup)
        started = time.monotonic()
        isolated = self._in_tree if lookup.isolation is Isolation.TREE else self._in_place
        outcome = isolated(task, lookup)
        if self._freshness.force and not outcome.passed:
            # The newest word on these inputs is a failure, so an older pass must not be replayed.
            self._freshness.store.withdraw(lookup.fingerprint.key)
        if lookup.isolation is not Isolation.NONE:
            self._remember(outcome)
        return outcome._replace(reasons=(*reasons, *outcome.reasons), seconds=time.monotonic() - started)

    def _in_place(self, task: Task, lookup: Lookup) -> Outcome:
        observed = lookup.isolation is Isolation.OBSERVE
        place = InPlace(task, lookup.isolation, self._freshness, self._judging)
        warmth = Warmth(task, self._freshness)
        start = warmth.take(lookup.fingerprint) if task.scratch and observed else None
        ran = None
        while ran is None:
            with self._gate.entered(alone=place.retries.moves_state):
                ran = place.attempt(warm=start is not None)
            if ran and start and not start.was_enough_for(ran.attempt):
                ran = start = None
        observation, findings, log = ran.attempt
        result = None
        fingerprint = ran.fingerprint
        if not findings.failed:
            self._report_strangers(task, ran.products, findings)
            result = Result(Observed.of({}), ran.products)
        if result and observed:
            fingerprint = self._fingerprint_again(task, ran)
            facts = (start.facts if start else {}) | self._new_folders(task, ran) | observation.facts
            result = self._keep(task, fingerprint, ran, facts, self._checkout.disk, warm=start is not None)
            if result and task.scratch:
                warmth.keep(fingerprint, facts, observation.footprint.read | (start.read if start else set()))
        touched = Touched(place.disturbed - observation.footprint.folders, observation.footprint.used)
        outcome = _outcome(task, lookup.isolation, findings, log, fingerprint, result)
        return outcome._replace(reasons=tuple(place.reasons), touched=touched if observed else None)

    def _new_folders(self, task: Task, ran: Ran) -> Facts:
        """The facts that the output folders which it made hold nothing else.

        It never listed those, but with other files there it might have, as `rm -rf dist` does.
        """
        asker = self._freshness.asker(task, ran.products.files)
        made = ran.attempt.observation.footprint.created.intersection(ran.products.folders)
        empty = {Fact(About.LISTING, folder): asker.listing(folder, ()) for folder in made}
        return {fact: state for fact, state in empty.items() if asker.answer(fact) == state}

    def _in_tree(self, task: Task, lookup: Lookup) -> Outcome:
        states = lookup.fingerprint.files()
        await_tick_after(lookup.fingerprint.newest_change())
        result = None
        with workplace() as folder:
            tree = Tree(f"{folder}/tree", task, self._checkout, states)
            tree.fill(states, self._checkout.disk.source)
            tree.link_tools()
            await_tick_after(tree.newest_change())
            attempt, products = self._judging.unobserved(task, folder, tree)
            observation, findings, log = attempt
            observation.spoilers.extend(
                f"it changed its input {it}, and only in the copy" for it in tree.edited()
            )
            if not findings.failed:
                ran = Ran(attempt, lookup.fingerprint, products)
                self._fingerprint_again(task, ran, Isolation.TREE)
                result = self._keep(task, lookup.fingerprint, ran, {}, Disk(tree.root), warm=False)
                with findings.collecting():
                    delivery = Outputs(task, self._plan, self._checkout)
                    delivery.restore(
                        products,
                        Disk(tree.root).source,
                        self._freshness.findings,
                        force=self._freshness.force,
                    )
                    self._report_strangers(task, products, findings)
        return _outcome(task, Isolation.TREE, findings, log, lookup.fingerprint, result)

    def _fingerprint_again(
        self, task: Task, ran: Ran, isolation: Isolation = Isolation.OBSERVE
    ) -> Fingerprint:
        """The key that the next run will find. Any input that was touched spoils the pass.

        This goes by stamps, so an edit that was put back counts too.
        """
        spoilers = ran.attempt.observation.spoilers
        try:
            after = self._freshness.fingerprinter.fingerprint(task, isolation, fresh=True)
        except Refused:
            spoilers.insert(0, "one of its inputs was removed while it ran")
            return ran.fingerprint
        left_out = {
            path for _, path, it in self._checkout.ledger.all_leftovers() if it.origin is not Origin.CHANGED
        }
        touched = [
            name for name in ran.fingerprint.touched_until(after) if not paths.is_in_any(name, left_out)
        ]
        spoilers[:0] = map(changed_meanwhile, touched)
        return after

    def _keep(
        self, task: Task, fingerprint: Fingerprint, ran: Ran, facts: Facts, place: Disk, *, warm: bool
    ) -> Result | None:
        """Store a pass whose outputs are in `place`. None if something spoils it."""
        observation, findings, log = ran.attempt
        if spoilers := list(dict.fromkeys(observation.spoilers)):
            message = f"the pass of `{task.name}` was not stored: {spoilers[0]}"
            line = self._plan.place(task.line)
            findings.append(
                Diagnostic("task/not-stored", message, line, notes=tuple(spoilers[1:5]), severity="warning")
            )
            return None
        limits = [Fact(About.CHECKOUT)] if warm else []
        if storing.name_the_checkout(ran.products, place, self._checkout.repository):
            limits.append(Fact(About.PLACE))
        asker = self._freshness.asker(task)
        observed = Observed.of(facts | {fact: asker.answer(fact) for fact in limits})
        result = self._with_leftovers(task, fingerprint.key, Result(observed, ran.products))
        try:
            result = result._replace(
                log=storing.put_products(self._freshness.store, ran.products, place, log)
            )
            storing.put_entry(self._freshness.store, fingerprint, result)
        except OSError as error:
            self._freshness.report_unwritable(error)
        except WrongBytes:
            self._freshness.report_unwritable(OSError("an output changed while it was being stored"))
        else:
            if (
                self._freshness.remote
                and not warm
                and not storing.is_private(ran.products, self._judging.umask)
            ):
                self._freshness.remote.offer(fingerprint.key, fingerprint.parts, result)
        return result

    def _with_leftovers(self, task: Task, key: str, result: Result) -> Result:
        ledger = self._checkout.ledger
        left = ledger.left.get(task.name)
        if left is None:
            return result
        ledger.left.set(task.name, left._replace(pass_id=result.id(key)))
        near = {path: it for path, it in left.leftovers.items() if not paths.is_absolute(path)}
        tools = self._judging.tools
        installs = any(tools.is_installation(paths.joined(self._plan.root, path)) for path in near)
        return result._replace(leftovers={path: it.digest for path, it in near.items()}, installs=installs)

    def _report_strangers(self, task: Task, products: Products, findings: Findings) -> None:
        """`--check` fails on a file among committed outputs that the task does not write, so say so now."""
        if task.committed and (
            others := outputs.found(task, self._checkout.disk).keys() - products.files.keys()
        ):
            names = listed(sorted(map(self._plan.shown, others)), 3)
            message = f"`{task.name}` did not write {names}, among its committed outputs"
            help = (
                "delete what is no longer generated, and leave your own files out of `outputs` with `!PATH`"
            )
            findings.warn("task/foreign-output", message, self._plan.place(task.line), help)

    def _remember(self, outcome: Outcome) -> None:
        last_runs = self._freshness.notes.last_runs
        if outcome.result and outcome.fingerprint:
            last_runs.set(outcome.name, LastRun(outcome.fingerprint.key))
        else:
            earlier = last_runs.get(outcome.name) or LastRun()
            last_runs.set(
                outcome.name, LastRun(earlier.key, Mishap.NOT_STORED if outcome.passed else Mishap.FAILED)
            )


def _outcome(
    task: Task,
    isolation: Isolation,
    findings: Findings,
    log: Log,
    fingerprint: Fingerprint,
    result: Result | None,
) -> Outcome:
    status = Status.FAILED if findings.failed else Status.RAN
    return Outcome(task.name, status, isolation, (), log, 0, tuple(findings), fingerprint, result)
