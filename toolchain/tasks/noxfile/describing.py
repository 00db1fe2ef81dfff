"""Start the host to load a noxfile, and store its plan if another run may use it."""

from contextlib import closing, suppress

from toolchain.base import paths
from toolchain.base.diagnostics import Diagnostic, Refused
from toolchain.tasks.cache.entry import Products, Result
from toolchain.tasks.cache.facts import About, Asker, Fact, Facts, Hidden, Observed
from toolchain.tasks.cache.store import Store
from toolchain.tasks.execute.launching import HOST, workplace
from toolchain.tasks.execute.logs import LogWriter
from toolchain.tasks.execute.outcome import UNWATCHED, Log
from toolchain.tasks.execute.processes.launch import Ended, Launch
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.graph.task import Plan
from toolchain.tasks.noxfile import description, plan_text
from toolchain.tasks.noxfile.description import Description, Fault
from toolchain.tasks.observe.installed import machine_of
from toolchain.tasks.observe.judge import Scope, judge
from toolchain.tasks.observe.recording import record, survey
from toolchain.tasks.observe.trace import Trace, Unobservable
from toolchain.tasks.state.checkout import Checkout

_SHORTEST_SECRET = 4
_SHOWN_LINES = 10


def describe(noxfile: str, checkout: Checkout, key: str | None) -> Plan:
    """Load a noxfile of the checkout's root. With a key, that is observed and the plan is stored."""
    with workplace() as folder:
        ended, log = _run_host(noxfile, f"{folder}/plan.json", checkout, observe=key is not None)
        plan, faults, variables = _read_answer(f"{folder}/plan.json", checkout)
    if plan is None:
        notes = tuple(log.decode(errors="replace").splitlines()[-_SHOWN_LINES:])
        place = Plan(checkout.root, {}, noxfile).place
        raise Refused(*(Diagnostic(f.code, f.message, place(f.line), f.help, notes=notes) for f in faults))
    checkout.disk.forget_answers()
    if key and not checkout.unobservable and variables is not None and not _holds_a_value(plan, checkout):
        _store(key, plan, variables, ended.trace, Scope(folder), checkout)
    return plan


def observe_loading(noxfile: str, checkout: Checkout) -> Facts | None:
    """Load a noxfile only to see what that looks at. None if it cannot all be seen."""
    if checkout.unobservable:
        return None
    with workplace() as folder:
        ended, _ = _run_host(noxfile, f"{folder}/plan.json", checkout, observe=True)
    return None if checkout.unobservable else _facts(ended.trace, Scope(folder), checkout)


def _facts(trace: Trace, scope: Scope, checkout: Checkout) -> Facts | None:
    machine = machine_of(checkout)
    observation = record(judge(trace, survey(trace, machine), scope, machine), Asker(checkout, Hidden()))
    return None if observation.spoilers else observation.facts


def _run_host(noxfile: str, answer: str, checkout: Checkout, *, observe: bool) -> tuple[Ended, Log]:
    argv = [*HOST, "plan", paths.joined(checkout.root, noxfile), answer]
    launch = Launch(argv, checkout.root, checkout.environ)
    log = LogWriter(noxfile, (), UNWATCHED)
    with closing(Processes()) as processes:
        try:
            ended = processes.run(launch._replace(observe=observe), log.write)
        except Unobservable as error:
            checkout.unobservable = str(error)
            ended = processes.run(launch, log.write)
    return ended, log.finish()


def _read_answer(file: str, checkout: Checkout) -> Description:
    with suppress(FileNotFoundError), open(file) as stream:
        return description.decode(stream.read(), checkout.root)
    return Description(None, [Fault("task/noxfile-failed", "the noxfile ended its own process")])


def _store(
    key: str, plan: Plan, variables: list[str], trace: Trace, scope: Scope, checkout: Checkout
) -> None:
    asker = Asker(checkout, Hidden())
    facts = _facts(trace, scope, checkout)
    if facts is None:
        return
    asked = [Fact(About.VARIABLE, name) for name in variables]
    if _depends_on_its_place(plan, checkout):
        asked.append(Fact(About.PLACE))
    observed = Observed.of(facts | {fact: asker.answer(fact) for fact in asked})
    store = Store(checkout.cache)
    with suppress(OSError):
        store.add(
            key, {}, Result(observed, Products({}, (), {}), store.put(plan_text.to_portable(plan, checkout)))
        )


def _holds_a_value(plan: Plan, checkout: Checkout) -> bool:
    """Whether storing the plan would put the value of a variable into the store."""
    values = [
        value for value in checkout.variables(plan.variables).values() if len(value) >= _SHORTEST_SECRET
    ]
    return any(value in text for text in plan_text.texts_of(plan) for value in values)


def _depends_on_its_place(plan: Plan, checkout: Checkout) -> bool:
    """Whether the noxfile may have built a text from its folder's name, or from a folder above it."""
    outermost = "/".join(checkout.root.split("/")[:2])
    clues = (paths.last_name(checkout.root), outermost)
    texts = (checkout.portable(text).replace("\\", "/") for text in plan_text.texts_of(plan))
    return any(paths.folded(clue) in text for text in map(paths.folded, texts) for clue in clues)
