"""What a verified statement says of the run behind a bundle, and what a verifier may require of that.

Invariant: a claim that is absent, or has another shape, meets no requirement.
"""

import shlex
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from toolchain.base.diagnostics import Diagnostic, Findings, listed, suggest
from toolchain.bundle.signing.trust import Statement
from toolchain.formats.jsontext import Json

_SIGN_AGAIN = "make a new receipt with `run --receipt`, delete the old signature files, and sign with it"
_MAKE_CLEAN = f"commit each source, or build it in an observed task; then {_SIGN_AGAIN}"
_NO_RECEIPT = "the signature names no receipt"
_OLD_RECEIPT = "the signed receipt is of an earlier Planish, which did not trace what was packed"


@dataclass(frozen=True)
class SignedTask:
    name: str
    observed: bool | None
    """None if the statement does not say."""
    stale: str | None
    """A file of which it saw other bytes than were packed."""
    arguments: tuple[str, ...]
    """What it was given after `--`."""


@dataclass(frozen=True)
class Claim:
    """A statement's `receipt`. Every task in it passed."""

    receipt: dict[str, Json]
    """As it was signed."""
    tasks: tuple[SignedTask, ...]
    producer: str | None
    """The task that made the bundle. None if the statement does not trace the bundle to its sources."""
    doubts: tuple[str, ...]
    """Why it is not clean."""

    @property
    def clean(self) -> bool:
        return not self.doubts


def require(statement: Statement, tasks: Iterable[str] = (), clean: bool = False) -> Claim | None:
    """The statement's claim, if it names a receipt.

    Raises `Refused` unless `tasks` passed on what was packed and, with `clean`, that came from the commit.
    """
    claim = claim_in(statement.predicate)
    place = statement.place
    findings = Findings()
    for name in dict.fromkeys(tasks):
        if objection := _objection(claim, name):
            why, help = objection
            message = f"`{name}` is not known to have passed on what was packed: {why}"
            findings.error("signature/task-not-shown", message, place, help)
    if clean and not (claim and claim.clean):
        first, *others = claim.doubts if claim else (_NO_RECEIPT,)
        message = f"the bundle is not known to come from a commit: {first}"
        help = _MAKE_CLEAN if claim and claim.producer else _SIGN_AGAIN
        findings.append(Diagnostic("signature/not-clean", message, place, help, notes=tuple(others)))
    findings.refuse_if_failed()
    return claim


def meets(tasks: Iterable[str], clean: bool) -> Callable[[Statement], bool]:
    """A test of whether `require` would accept a statement."""

    def is_met(statement: Statement) -> bool:
        findings = Findings()
        with findings.collecting():
            require(statement, tasks, clean)
        return not findings.failed

    return is_met


def claim_in(predicate: Mapping[str, Json]) -> Claim | None:
    """What a statement's predicate says of its receipt, if it names one."""
    receipt: Json = predicate.get("receipt")
    match receipt:
        case {
            "commit": commit,
            "tasks": list(names),
            "unobserved": dict(unobserved),
            "stale": dict(stale),
            "producer": str(producer),
            "arguments": dict(arguments),
            "doubts": list(doubts),
        } if (commit or doubts) and all(isinstance(words, list) for words in arguments.values()):
            tasks = (
                SignedTask(name, name not in unobserved, stale.get(name), _texts(arguments.get(name, [])))
                for name in _texts(names)
            )
            return Claim(receipt, tuple(tasks), producer, _texts(doubts))
        case {"tasks": list(names)}:
            tasks = (SignedTask(name, None, None, ()) for name in _texts(names))
            return Claim(receipt, tuple(tasks), None, (_OLD_RECEIPT,))
    return None


def _objection(claim: Claim | None, name: str) -> tuple[str, str | None] | None:
    """Why the claim does not show this task, and the way out."""
    if claim is None or claim.producer is None:
        return _OLD_RECEIPT if claim else _NO_RECEIPT, _SIGN_AGAIN
    tasks = {task.name: task for task in claim.tasks}
    if name not in tasks:
        return f"the signed receipt has only {listed(tasks)}", suggest(name, tasks)
    if file := tasks[name].stale:
        return f"it saw another `{file}`", "make it require the task that writes that file"
    if words := tasks[name].arguments:
        return f"it was given the arguments `{shlex.join(words)}`", "run it as the noxfile declares it"
    return None


def _texts(values: list[Json]) -> tuple[str, ...]:
    return tuple(map(str, values))
