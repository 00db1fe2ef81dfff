"""What a guest can ask of the host: the functions of `host.wit`, and a scenario's canned answers.

Invariant: a permission is looked up at the moment of the effect, never earlier.
"""

import re
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from wasmtime import component as wasm

from toolchain.base.diagnostics import Diagnostic, Place, Refused, clipped, listed, refusal, suggest
from toolchain.bundle.manifest import Component
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.versions import track
from toolchain.rehearsal.sandbox import Answer, Stop
from toolchain.rehearsal.values import from_guest, is_plain, to_guest, type_of
from toolchain.wit.exports import CallName
from toolchain.wit.types import STRING, Result, Type, type_text

RENDER = "planish:host/views@0.1.0#render"
VIEW_CHANGED = "planish:host/events@0.1.0#view-changed"
LOG = "planish:host/logging@0.1.0#log"
LOG_PERMISSION = "log:write"
MOST_EFFECTS = 10_000
MAX_LINE = 4096
NO_VALUE = "(no JSON value)"

_CLOCK = re.compile(r"wasi:clocks/monotonic-clock@0\.2\.\d+#(?P<function>now|resolution)")
_CLOCK_RESOLUTION_NS = 1


@dataclass(frozen=True)
class Canned:
    """The answer that a scenario gives for an import."""

    returns: Json
    permission: str | None
    locate: Locate
    """The place of a part of its table in the scenario."""


class WrongAnswer(Refused):
    """A canned answer does not fit its import. That is the scenario's mistake, not the bundle's."""


class ImportCall(NamedTuple):
    name: str
    args: list[Json]


@dataclass
class Effects:
    """What guests did during one step."""

    calls: int = 0
    arguments: Sequence[Json] = ()
    """The arguments of the last call."""
    events: list[str] = field(default_factory=list)
    log: list[str] = field(default_factory=list)
    denied: Diagnostic | None = None
    import_calls: list[ImportCall] = field(default_factory=list)
    most_import_calls: int = 0
    """How many of the first `import_calls` are recorded. A guest can make any number, of any size."""


class Imports:
    def __init__(self, canned: Mapping[str, Canned]) -> None:
        self.effects = Effects()
        self.revoked: set[str] = set()
        self._canned = canned
        self._asked: set[str] = set()

    def unused_answers(self) -> Iterator[Diagnostic]:
        """The canned answers for which no component has had a use."""
        for name, canned in self._canned.items():
            if name not in self._asked:
                message = f"no component imports `{clipped(name)}` in a way that the scenario can answer"
                help = suggest(name, sorted(self._asked)) if self._asked else None
                yield Diagnostic("scenario/unused-answer", message, canned.locate(("name",)), help)

    def whole_name(self, name: str, place: Place) -> str:
        """Find a recorded import by its whole name or, if that is unique, its function's."""
        known = sorted(filter(self._is_recorded, self._asked))
        if name in known:
            return name
        found = [call for call in known if CallName.of(call).function == name]
        if len(found) == 1:
            return found[0]
        if found:
            raise refusal("scenario/unknown-import", f"`{name}` could be any of {listed(found)}", place)
        message = f"no component imports `{clipped(name)}` in a way that the scenario can see"
        help = suggest(name, [call if "#" in name else CallName.of(call).function for call in known])
        raise refusal("scenario/unknown-import", message, place, help)

    def provide(self, component: Component, name: str, type: wasm.FuncType) -> Answer:
        """Make the function that records a call of a component's import, and answers it."""
        self._asked.add(name)
        answer = self._answer(component, name, type)

        def recorded(*arguments: object) -> object:
            calls = self.effects.import_calls
            if len(calls) < self.effects.most_import_calls:
                params = [type_of(item) for _, item in type.params]
                calls.append(ImportCall(name, list(map(_argument, params, arguments))))
            return answer(*arguments)

        return recorded if self._is_recorded(name) else answer

    def _is_recorded(self, name: str) -> bool:
        """Whether a step's `imports` covers an import. A language's runtime reads the clock as it likes."""
        return name in self._canned or not _CLOCK.fullmatch(name)

    def _answer(self, component: Component, name: str, type: wasm.FuncType) -> Answer:
        if name in self._canned:
            return self._canned_answer(component, name, type)
        own: dict[str, tuple[Callable[[Component, str], object], Result | None]] = {
            VIEW_CHANGED: (self._view_changed, None),
            LOG: (self._log, Result(None, None)),
        }
        for ours, (function, result) in own.items():
            if _on_track(name) == _on_track(ours):
                params = [type_of(item) for _, item in type.params]
                their_result = type_of(type.result) if type.result else None
                if params != [STRING] or their_result != result:
                    message = f"the component imports `{name}` with other types than `host.wit` gives it"
                    raise Refused(Diagnostic("guest/unusable", message))
                return partial(function, component)
        return _fallback(name)

    def _view_changed(self, component: Component, view: str) -> None:
        if view not in component.views:
            raise Stop(f"it emitted `view-changed` for `{clipped(view)}`, which is not one of its views")
        _record(self.effects.events, view)

    def _log(self, component: Component, message: str) -> wasm.Variant:
        if not self._permits(component, LOG_PERMISSION, LOG):
            return wasm.Variant("err")
        _record(self.effects.log, clipped(message, MAX_LINE))
        return wasm.Variant("ok")

    def _canned_answer(self, component: Component, name: str, type: wasm.FuncType) -> Answer:
        canned = self._canned[name]
        result = type_of(type.result) if type.result else None

        def locate(inner: Pointer) -> Place:
            return canned.locate(("returns", *inner))

        if not is_plain(result) or (result is None and canned.returns is not None):
            returns = f"`{type_text(result)}`" if result else "nothing"
            message = f"`{name}` returns {returns}, so no answer can be written"
            raise WrongAnswer(Diagnostic("scenario/invalid", message, locate(())))
        try:
            value = to_guest(result, canned.returns, locate) if result else None
        except Refused as refused:
            raise WrongAnswer(*refused.diagnostics) from None

        def answer(*_: object) -> object:
            if canned.permission and not self._permits(component, canned.permission, name):
                raise Stop("it was denied")
            return value

        return answer

    def _permits(self, component: Component, permission: str, name: str) -> bool:
        """Whether the component holds the permission now. A denial is recorded in `effects`."""
        if permission in component.permissions and permission not in self.revoked:
            return True
        why = "was revoked" if permission in component.permissions else "the component does not declare"
        self.effects.denied = Diagnostic("host/denied", f"`{name}` needs `{permission}`, which {why}")
        return False


def _fallback(name: str) -> Answer:
    """The answer to an import that the host does not provide: the clock, or else a trap."""

    def trap(*_: object) -> None:
        raise Stop(f"it called the import `{name}`, which the host does not provide")

    if clock := _CLOCK.fullmatch(name):
        return time.monotonic_ns if clock["function"] == "now" else lambda: _CLOCK_RESOLUTION_NS
    return trap


def _argument(type: Type, value: object) -> Json:
    """Convert an import's argument to JSON. One with a handle or a float that is not finite is `NO_VALUE`."""
    if is_plain(type):
        with suppress(Refused):
            return from_guest(type, value)
    return NO_VALUE


def _on_track(name: str) -> CallName:
    """Reduce the version in a call's name to the part that compatible versions share."""
    call = CallName.of(name)
    return call._replace(version=track(call.version))


def _record(effects: list[str], text: str) -> None:
    if len(effects) == MOST_EFFECTS:
        raise Stop(f"it passed the limit of {MOST_EFFECTS:,} events or log lines")
    effects.append(text)
