"""The rules of a host, for one bundle.

Every request gets a `Reply`. Admission, the data check, lowering and `act` decide as they do
everywhere else; this module only says when each applies.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import wasmtime

from toolchain.a2ui.actions import act
from toolchain.a2ui.lower import lower
from toolchain.base.diagnostics import (
    Diagnostic,
    Findings,
    Refused,
    clipped,
    counted,
    listed,
    refusal,
    suggest,
)
from toolchain.bundle import views
from toolchain.bundle.integrity import Packed, open_bundle
from toolchain.bundle.manifest import WASM_DRIVER, Component
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.rehearsal.compiler import Compiler
from toolchain.rehearsal.imports import RENDER, Canned, Effects, Imports, WrongAnswer
from toolchain.rehearsal.sandbox import Limits, Sandbox, Trap, cause_of
from toolchain.rehearsal.values import from_guest, is_plain, to_guest
from toolchain.surface.calls import check_calls, find_export
from toolchain.surface.model import Surface
from toolchain.wit.exports import World
from toolchain.wit.types import STRING, Result, Tuple
from toolchain.wit.values import read_value


@dataclass(frozen=True)
class Reply:
    outcome: str = "ok"
    reasons: Sequence[Diagnostic] = ()
    value: Json = None
    """What the function returned, or the view's data."""
    messages: Sequence[Json] = ()
    """What draws the view."""


@dataclass(frozen=True)
class Guest:
    world: World
    sandbox: Sandbox


@dataclass(frozen=True, eq=False)
class View:
    """It belongs to the revision that made it. With `faults` it is unavailable."""

    id: str
    surface: Surface | None = None
    guest: Guest | None = None
    faults: Sequence[Diagnostic] = ()


@dataclass
class Revision:
    id: str
    permissions: set[str] = field(default_factory=set)
    guests: list[Guest] = field(default_factory=list)
    views: dict[str, View] = field(default_factory=dict)

    def close(self) -> None:
        for guest in self.guests:
            guest.sandbox.close()


class Host:
    def __init__(
        self,
        compiler: Compiler,
        limits: Limits | None = None,
        render: str | None = None,
        canned: Mapping[str, Canned] | None = None,
    ) -> None:
        self._compiler, self._limits, self._render = compiler, limits or Limits(), render or RENDER
        self._imports = Imports(canned or {})
        self._serving: Revision | None = None
        self._has_run = False

    def take_effects(self) -> Effects:
        """What the guests have done since this was last asked."""
        effects, self._imports.effects = self._imports.effects, Effects()
        return effects

    def unused_answers(self) -> list[Diagnostic]:
        """None can be called unused before a component has run."""
        return list(self._imports.unused_answers()) if self._has_run else []

    def install(self, location: Path) -> Reply:
        if self._serving:
            return _no("invalid", "host/wrong-request", f"`{self._serving.id}` is installed already")
        return self._publish(location)

    def replace(self, location: Path) -> Reply:
        return self._publish(location) if self._serving else _NOTHING

    def unpublish(self, id: str) -> Reply:
        if not self._serving:
            return _NOTHING
        if id != self._serving.id:
            return _no("invalid", "host/wrong-request", f"`{self._serving.id}` is installed, not `{id}`")
        self.close()
        return Reply()

    def revoke(self, permission: str) -> Reply:
        """It stays revoked for every later revision."""
        if not self._serving:
            return _NOTHING
        if permission not in (held := self._serving.permissions):
            message = f"the bundle has no permission `{permission}`"
            return _no("invalid", "host/wrong-request", message, suggest(permission, sorted(held)))
        self._imports.revoked.add(permission)
        return Reply()

    def open(self, id: str) -> tuple[Reply, View]:
        if not self._serving:
            return _NOTHING, View(id)
        if not (view := self._serving.views.get(id)):
            message = f"the bundle has no view `{id}`"
            return _no("invalid", "host/wrong-request", message, suggest(id, self._serving.views)), View(id)
        return self._closed(view) or Reply(), view

    def render(self, view: View) -> Reply:
        if closed := self._closed(view):
            return closed
        assert view.guest
        assert view.surface
        world = view.guest.world
        if not (export := find_export(self._render, world)):
            message = f"the component does not export `{self._render}`"
            return _no("unavailable", "host/no-render", message, "name another in `render-export`")
        params, result = [type for _, type in world.exports[export].params], world.exports[export].result
        if params not in ([], [STRING]):
            return _no("unavailable", "host/no-render", f"`{export}` must take a view's id, or nothing")
        reply = self._invoke(view.guest, export, [view.id] * len(params))
        if reply.outcome != "ok":
            return reply
        result, data = (result.ok, reply.value["ok"]) if isinstance(result, Result) else (result, reply.value)
        try:
            data = jsontext.Document(data.encode()).value if result == STRING else data
            data = read_value(view.surface.data_type, data)
        except Refused as refused:
            return Reply("bad-data", refused.diagnostics)
        return Reply(value=data, messages=lower(view.surface, data))

    def act(self, view: View, action: Json) -> Reply:
        if closed := self._closed(view):
            return closed
        assert view.guest
        assert view.surface
        try:
            call = act(view.surface, action)
        except Refused as refused:
            return Reply("invalid", refused.diagnostics)
        return self._invoke(view.guest, find_export(call.call, view.guest.world) or call.call, call.args)

    def call(self, name: str, arguments: list[Json]) -> Reply:
        """`name` is a whole call, or a function's own name if only one export has it."""
        if not self._serving:
            return _NOTHING
        guests = self._serving.guests
        exports = [(guest, export) for guest in guests for export in guest.world.exports]
        found = [(guest, export) for guest in guests if (export := find_export(name, guest.world))]
        found = found or [(guest, export) for guest, export in exports if export.rpartition("#")[2] == name]
        if len(found) == 1:
            return self._invoke(*found[0], arguments)
        if found:
            message = f"`{name}` could be any of {listed(export for _, export in found)}"
            return _no("invalid", "host/wrong-request", message)
        known = (export if "#" in name else export.rpartition("#")[2] for _, export in exports)
        return _no("invalid", "host/wrong-request", f"nothing exports `{name}`", suggest(name, known))

    def close(self) -> None:
        if self._serving:
            self._serving.close()
        self._serving = None

    def _publish(self, location: Path) -> Reply:
        """The serving revision is touched only once the candidate runs."""
        try:
            with open_bundle(location) as packed:
                candidate = self._load(packed)
        except WrongAnswer:
            raise
        except Refused as refused:
            return Reply("refused", refused.diagnostics)
        self.close()
        self._serving = candidate
        return Reply()

    def _load(self, packed: Packed) -> Revision:
        revision = Revision(packed.manifest.id)
        if self._serving and self._serving.id != revision.id:
            raise refusal("host/wrong-request", f"`{revision.id}` cannot replace `{self._serving.id}`")
        try:
            for component in packed.manifest.components:
                revision.permissions.update(component.permissions)
                if guest := self._start(packed, component):
                    revision.guests.append(guest)
                for id in component.views:
                    source, faults = views.view(packed, id), Findings()
                    if guest:
                        check_calls(source, guest.world, faults)
                    else:
                        message = f"its driver is `{component.driver}`, and only a `{WASM_DRIVER}` is run"
                        faults.error("guest/unusable", message)
                    revision.views[id] = View(id, source.surface, guest, faults if faults.failed else ())
        except Refused:
            revision.close()
            raise
        return revision

    def _start(self, packed: Packed, component: Component) -> Guest | None:
        if not (world := views.world_of(packed, component)):
            return None
        provide = partial(self._imports.provide, component)
        try:
            compiled = self._compiler.load(packed.read(component.entry, views.MAX_COMPONENT_BYTES))
            sandbox = Sandbox(self._compiler.engine, compiled, provide, self._limits)
        except wasmtime.WasmtimeError as error:
            message = f"wasmtime cannot load `{component.entry}`: {cause_of(error)}"
            raise refusal("guest/unusable", message) from None
        self._has_run = True
        sandbox.start()
        return Guest(world, sandbox)

    def _closed(self, view: View) -> Reply | None:
        if not self._serving or self._serving.views.get(view.id) is not view:
            return _no("gone", "host/gone", f"the revision that `{view.id}` was opened in no longer serves")
        return Reply("unavailable", view.faults) if view.faults else None

    def _invoke(self, guest: Guest, export: str, arguments: list[Json]) -> Reply:
        function, effects = guest.world.exports[export], self._imports.effects
        params, result = Tuple(tuple(type for _, type in function.params)), function.result
        if not (is_plain(params) and is_plain(result)):
            return _no("invalid", "host/wrong-request", f"`{export}` uses a type that JSON has no value for")
        if len(arguments) != len(params.items):
            message = f"`{export}` takes {counted(len(params.items), 'argument')}, not {len(arguments)}"
            return _no("invalid", "host/wrong-request", message)
        try:
            lowered = list(to_guest(params, arguments))
        except Refused as refused:
            return Reply("invalid", refused.diagnostics)
        effects.calls, effects.denied = effects.calls + 1, None
        try:
            returned = guest.sandbox.call(export, lowered)
            reply = Reply(value=result and from_guest(result, returned))
        except Refused as refused:
            reply = Reply("trap" if isinstance(refused, Trap) else "bad-data", refused.diagnostics)
        if effects.denied:
            return Reply("denied", [effects.denied, *reply.reasons], reply.value)
        if reply.outcome == "ok" and isinstance(result, Result) and "err" in reply.value:
            message = f"`{export}` returned {clipped(jsontext.inline(reply.value), 200)}"
            return Reply("error", [Diagnostic("guest/error", message)], reply.value)
        return reply


def _no(outcome: str, code: str, message: str, help: str | None = None) -> Reply:
    return Reply(outcome, [Diagnostic(code, message, help=help)])


_NOTHING = _no("gone", "host/gone", "no bundle is installed")
