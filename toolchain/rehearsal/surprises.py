"""Compare what a step of a scenario expects with what the host replied and the guest did."""

from collections.abc import Iterator
from itertools import zip_longest

from toolchain.base.diagnostics import Diagnostic, clipped
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Pointer
from toolchain.rehearsal.host import Host, Reply
from toolchain.rehearsal.imports import ImportCall
from toolchain.rehearsal.scenario import Scenario, Step
from toolchain.wit.values import MAX_SAFE_INTEGER

MOST_REASONS = 10


def surprises(scenario: Scenario, step: Step, reply: Reply, host: Host) -> Iterator[Diagnostic]:
    """Each way in which the reply and its effects differ from what the step expects."""
    effects = host.take_effects()
    reasons = list(map(_reason_text, reply.reasons))
    notes = (*reasons[:MOST_REASONS], *(note for reason in reply.reasons for note in reason.notes))
    help = next((reason.help for reason in reply.reasons if reason.help), None)

    def surprise(at: Pointer, what: str, expected: str, observed: str) -> Diagnostic:
        message = f"{step.verb} `{step.subject}`: unexpected {what}"
        place = scenario.locate((*step.at, *at))
        return Diagnostic("rehearsal/unexpected", message, place, help, expected, observed, notes)

    if reply.outcome != step.keys["expect"]:
        yield surprise(("expect",), "outcome", f"`{step.keys['expect']}`", f"`{reply.outcome}`")
        return
    if "reason" in step.keys and not any(step.keys["reason"] in reason for reason in reasons):
        yield surprise(("reason",), "reason", jsontext.inline(step.keys["reason"]), reasons[0])
    if "returns" in step.keys and reply.outcome not in ("ok", "error", "denied"):
        yield surprise(("returns",), "`returns`", _shown(step.keys["returns"]), "no value")
        return
    seen = {"returns": reply.value, "data": reply.value, **vars(effects)}
    for key in (key for key in step.keys if key in seen):
        for at, expected, observed in differences(step.keys[key], seen[key]):
            yield surprise((key, *at), f"`{key}`", expected, observed)
    if difference := _first_wrong_call(_listed_calls(scenario, step, host), effects.import_calls):
        at, expected, observed = difference
        yield surprise(("imports", *at), f"`imports` at `{jsontext.pointer_text(at)}`", expected, observed)


def differences(expected: Json, observed: Json, at: Pointer = ()) -> Iterator[tuple[Pointer, str, str]]:
    """Each place where two values differ, with both as text.

    A key that `expected` leaves out is not compared. An array is compared whole.
    """
    if isinstance(expected, dict) and isinstance(observed, dict) and expected.keys() <= observed.keys():
        for key, item in expected.items():
            yield from differences(item, observed[key], (*at, key))
    elif isinstance(expected, list) and isinstance(observed, list) and len(expected) == len(observed):
        for index, item in enumerate(expected):
            yield from differences(item, observed[index], (*at, index))
    elif not _same(expected, observed):
        yield at, _shown(expected), _shown(observed)


def _listed_calls(scenario: Scenario, step: Step, host: Host) -> list[Json]:
    """List a step's `imports`, each with its whole name. Raises `Refused` for a name that has none."""
    calls = []
    for index, call in enumerate(step.keys.get("imports", ())):
        place = scenario.locate((*step.at, "imports", index, "name"))
        calls.append(call | {"name": host.whole_import_name(call["name"], place)})
    return calls


def _first_wrong_call(listed: list[Json], made: list[ImportCall]) -> tuple[Pointer, str, str] | None:
    """Find where the calls of imports first differ, and give both calls as text.

    A call is shown whole, since a secret that is passed as bytes could not be masked byte by byte.
    """
    for index, (expected, observed) in enumerate(zip_longest(listed, map(ImportCall._asdict, made))):
        for at, _, _ in differences(expected, observed):
            return (index, *at), _call_text(expected), _call_text(observed)
    return None


def _call_text(call: Json) -> str:
    if call is None:
        return "no call"
    arguments = ", ".join(map(_shown, call["args"])) if "args" in call else "..."
    return f"{call['name']}({arguments})"


def _reason_text(reason: Diagnostic) -> str:
    where = f" (at {reason.place.subject})" if reason.place.subject else ""
    return f"{reason.code}: {reason.message}{where}"


def _same(expected: Json, observed: Json) -> bool:
    """Whether two values are equal, given that TOML has no null, and that JSON has large integers as text."""
    if expected is None:
        return observed is None or observed == {}
    if type(expected) is int and abs(expected) > MAX_SAFE_INTEGER and isinstance(observed, str):
        return str(expected) == observed
    # In Python, `True == 1`.
    return isinstance(expected, bool) == isinstance(observed, bool) and bool(expected == observed)


def _shown(value: Json) -> str:
    return clipped(jsontext.inline(value), 400)
