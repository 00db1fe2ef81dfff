"""From a noxfile to its plan.

Loading the noxfile is itself an observed task, whose output is the plan. So while
nothing that it looked at has changed, nox is not even imported.
"""

import json
import os
import sys
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any

from toolchain.base.diagnostics import Diagnostic, Refused, refusal
from toolchain.tasks.checkout import ROOT, Checkout, digest_text
from toolchain.tasks.facts import Facts
from toolchain.tasks.patterns import Selection
from toolchain.tasks.store import Result
from toolchain.tasks.task import TREE, Control, Plan, Task

if TYPE_CHECKING:
    from toolchain.tasks.processes import Ended

NOXFILE = "noxfile.py"
HOST = [sys.executable, "-P", "-m", "toolchain.tasks.noxhost"]
# The interpreter and libc read these without going through `os.environ`, where we would see it.
_READ_BY_C = ("PYTHON", "LANG", "LC_", "TZ", "LD_")


def find_noxfile() -> str:
    folder = os.getcwd()
    while not os.path.isfile(path := os.path.join(folder, NOXFILE)):
        if folder == (folder := os.path.dirname(folder)):
            help = "write one, or run a single command with `planish exec`"
            raise refusal("task/no-noxfile", f"there is no `{NOXFILE}` here or in a folder above", help=help)
    return path


def load_plan(noxfile: str, checkout: Checkout) -> Plan:
    """`noxfile` is a name within the checkout's root."""
    facts = Facts(checkout, Selection((), ()), ())
    variables = sorted(item for item in checkout.environ.items() if item[0].startswith(_READ_BY_C))
    identity = f"plan {checkout.root}/{noxfile} {checkout.engine} {sys.executable} {variables}"
    key = digest_text(checkout.portable(identity))
    observing = not checkout.unobservable and checkout.environ.get("PLANISH_ISOLATION") != TREE
    entry = checkout.store.entry(key) if observing else None
    for result in entry.results if entry else ():
        if facts.hold(result.facts) and (content := checkout.store.blob(result.log)):
            checkout.store.touch(key)
            text = content.decode().replace(_ROOT_JSON, _in_json(checkout.repository))
            return _plan(json.loads(text), noxfile, checkout)
    return _plan(_describe(noxfile, key, facts, observe=observing), noxfile, checkout)


def _describe(noxfile: str, key: str, facts: Facts, *, observe: bool) -> Any:
    import tempfile

    from toolchain.tasks.observation import Scope, judge
    from toolchain.tasks.tools import Tools

    checkout = facts.checkout
    with tempfile.TemporaryDirectory(prefix="planish-") as folder:
        scope = Scope((), (), Selection((), ()), os.path.realpath(folder))
        ended, text = _ask_nox(noxfile, f"{scope.temporary}/plan.json", checkout, observe=observe)
    described = json.loads(text)
    if "tasks" not in described:
        raise _refusal(described.get("faults"), ended.log, Plan(checkout.root, {}, noxfile))
    checkout.disk.forget()
    if observe and not checkout.unobservable and _may_be_kept(text, described, checkout):
        observation = judge(ended.trace, scope, facts, Tools(checkout))
        if not observation.spoilers:
            _keep(key, text, observation.facts, described["depends on"], facts)
    return described


def _ask_nox(noxfile: str, answer: str, checkout: Checkout, *, observe: bool) -> "tuple[Ended, str]":
    """How the process ended, and the JSON that it wrote to `answer`."""
    from toolchain.tasks.processes import Launch, Processes, Unobservable

    argv = [*HOST, "plan", os.path.join(checkout.root, noxfile), answer]
    launch = Launch(argv, checkout.root, checkout.environ)
    with closing(Processes()) as processes:
        try:
            ended = processes.run(launch._replace(observe=observe))
        except Unobservable as error:
            checkout.unobservable = str(error)
            ended = processes.run(launch)
    with suppress(FileNotFoundError), open(answer) as stream:
        return ended, stream.read()
    return ended, "{}"


def _keep(key: str, text: str, observed: dict[str, str], variables: list[str], facts: Facts) -> None:
    checkout = facts.checkout
    text = checkout.portable(text).replace(ROOT, _ROOT_JSON)
    asked = [f"env:{name}" for name in variables]
    if _spells_its_place(text, checkout):
        asked.append("root:")
    observed = observed | {fact: facts.now(fact) for fact in asked}
    with suppress(OSError):
        checkout.store.add(key, {}, Result(observed, {}, checkout.store.put(text.encode())))


def _refusal(faults: Any, log: bytes, blank: Plan) -> Refused:
    faults = faults or [("task/noxfile-failed", "the noxfile ended its own process", None, None)]
    notes = tuple(log.decode(errors="replace").splitlines()[-10:])
    return Refused(
        *(Diagnostic(code, text, blank.place(line), help, notes=notes) for code, text, line, help in faults)
    )


def _spells_its_place(text: str, checkout: Checkout) -> bool:
    """A plan that holds its folder's name, or a path that may be built from a parent, serves one checkout."""
    top = "/".join(checkout.root.split("/")[:2])
    return any(_in_json(part) in text for part in (os.path.basename(checkout.root), top))


def _may_be_kept(text: str, described: Any, checkout: Checkout) -> bool:
    """Not if any variable could have shaped it, or if it would put a variable's value into the store."""
    values = (checkout.environ.get(name, "") for name in described["variables"])
    return "*" not in described["depends on"] and not any(len(v) > 3 and _in_json(v) in text for v in values)


def _plan(described: Any, noxfile: str, checkout: Checkout) -> Plan:
    def frozen(fields: list[Any]) -> list[Any]:
        return [tuple(field) if type(field) is list else field for field in fields]

    return Plan(
        checkout.root,
        {fields[0]: Task._make(frozen(fields)) for fields in described["tasks"]},
        noxfile,
        tuple(described["defaults"]),
        tuple(described["reads"]),
        tuple(described["variables"]),
        described["envdir"],
        tuple(Control._make(frozen(fields)) for fields in described["controls"]),
    )


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]


_ROOT_JSON = _in_json(ROOT)
