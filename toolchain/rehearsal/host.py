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
    Place,
    Refused,
    clipped,
    counted,
    listed,
    refusal,
    suggest,
)
from toolchain.bundle import views
from toolchain.bundle.compiler import Compiler, cause_of
from toolchain.bundle.integrity import Packed, open_bundle
from toolchain.bundle.manifest import WASM_DRIVER, Component
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.rehearsal.imports import RENDER, Canned, Effects, Imports, WrongAnswer
from toolchain.rehearsal.sandbox import Limits, Sandbox, Trap, Unsupported
from toolchain.rehearsal.values import from_guest, is_plain, to_guest
from toolchain.surface.calls import check_calls
from toolchain.surface.data import Secrets, read_data
from toolchain.surface.model import Surface
from toolchain.surface.render import from_wit, render_export, wit_type
from toolchain.wit.exports import CallName, Function, World
from toolchain.wit.types import STRING, Result, Tuple, Type
from toolchain.wit.values import read_value


@dataclass(frozen=True)
class Reply:
    outcome: str = "ok"
    reasons: Sequence[Diagnostic] = ()
    value: Json = None
    """What the function returned, or the view's data."""
    messages: Sequence[Json] = ()
    """The A2UI messages that draw the view."""


@dataclass(frozen=True)
class Guest:
    world: World
    sandbox: Sandbox


@dataclass(frozen=True, eq=False)
class View:
    """A view of one revision of the bundle. With `faults` it is unavailable."""

    id: str
    surface: Surface | None = None
    guest: Guest | None = None
    faults: Sequence[Diagnostic] = ()


@dataclass
class Revision:
    """One installed version of the bundle, with its running components."""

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
        self._compiler = compiler
        self._limits = limits or Limits()
        self._render = render
        self._imports = Imports(canned or {})
        self._serving: Revision | None = None
        self._has_run = False
        self.secrets = Secrets()
        """Each secret that went to a guest or came from one. A reply may repeat them."""

    def take_effects(self) -> Effects:
        """What the guests have done since this was last asked."""
        effects = self._imports.effects
        self._imports.effects = Effects()
        return effects

    def record_imports(self, most: int) -> None:
        """Record the guests' next calls of imports, up to `most`, until the effects are taken."""
        self._imports.effects.most_import_calls = most

    def whole_import_name(self, name: str, place: Place) -> str:
        """Find the import that a scenario names at `place`. Raises `Refused` unless there is just one."""
        return self._imports.whole_name(name, place)

    def unused_answers(self) -> list[Diagnostic]:
        """Report the canned answers that no component imports. There are none until a component has run."""
        return list(self._imports.unused_answers()) if self._has_run else []

    def exports(self) -> dict[str, Function]:
        """The functions that the serving revision exports, apart from those that render."""
        if not self._serving:
            return {}
        renders = {name for id in self._serving.views for name in self._render_names(id)}
        return {
            export: function
            for guest in self._serving.guests
            for export, function in guest.world.exports.items()
            if not any(export == guest.world.exported.find(name) for name in renders)
        }

    def pressed_exports(self) -> set[str | None]:
        """The exports that some intent of the serving revision calls."""
        return {
            view.guest.world.exported.find(intent.call)
            for view in (self._serving.views.values() if self._serving else ())
            if view.surface and view.guest
            for intent in view.surface.intents.values()
        }

    def install(self, location: Path) -> Reply:
        """Load a packed bundle, and start its components."""
        if self._serving:
            return _wrong_request(f"`{self._serving.id}` is installed already")
        return self._publish(location)

    def replace(self, location: Path) -> Reply:
        """Serve another revision of the installed bundle. The views that were open are then gone."""
        return self._publish(location) if self._serving else _NOT_INSTALLED

    def unpublish(self, id: str) -> Reply:
        """Stop serving the bundle with this id."""
        if not self._serving:
            return _NOT_INSTALLED
        if id != self._serving.id:
            return _wrong_request(f"`{self._serving.id}` is installed, not `{id}`")
        self.close()
        return Reply()

    def revoke(self, permission: str) -> Reply:
        """Take a permission from this revision and every later one."""
        if not self._serving:
            return _NOT_INSTALLED
        if permission not in (held := self._serving.permissions):
            message = f"the bundle has no permission `{permission}`"
            return _wrong_request(message, suggest(permission, sorted(held)))
        self._imports.revoked.add(permission)
        return Reply()

    def open(self, id: str) -> tuple[Reply, View]:
        """Open a view of the serving revision. The view can be used only if the reply is `ok`."""
        if not self._serving:
            return _NOT_INSTALLED, View(id)
        if not (view := self._serving.views.get(id)):
            message = f"the bundle has no view `{id}`"
            return _wrong_request(message, suggest(id, self._serving.views)), View(id)
        return self._why_closed(view) or Reply(), view

    def render(self, view: View) -> Reply:
        """Ask the guest for a view's data, and lower it to A2UI messages."""
        if closed := self._why_closed(view):
            return closed
        assert view.guest
        assert view.surface
        world = view.guest.world
        names = self._render_names(view.id)
        if not (export := next(filter(None, (world.exported.find(name) for name in names)), None)):
            message = "the component does not export " + " or ".join(f"`{name}`" for name in names)
            help = "export what `planish schema SURFACE --wit` prints, or name another in `render-export`"
            return _declined("unavailable", "host/no-render", message, help)
        function = world.exports[export]
        params = [type for _, type in function.params]
        if params not in ([], [STRING]):
            return _declined("unavailable", "host/no-render", f"`{export}` must take a view's id, or nothing")
        reply = self._invoke(view.guest, export, [view.id] * len(params))
        if reply.outcome != "ok":
            return reply
        try:
            data = _rendered_data(view.surface, function.result, reply.value)
            self.secrets.add_from_data(view.surface, data)
            data = read_data(view.surface, data)
        except Refused as refused:
            return Reply("bad-data", refused.diagnostics)
        return Reply(value=data, messages=lower(view.surface, data))

    def act(self, view: View, action: Json) -> Reply:
        """Check an A2UI action, and make the call that it stands for."""
        if closed := self._why_closed(view):
            return closed
        assert view.guest
        assert view.surface
        try:
            call = act(view.surface, action)
        except Refused as refused:
            return Reply("invalid", refused.diagnostics)
        return self._invoke(view.guest, view.guest.world.exported.find(call.call) or call.call, call.args)

    def call(self, name: str, arguments: list[Json]) -> Reply:
        """Call an export directly. `name` is a whole call, or a function's name if only one export has it."""
        if not self._serving:
            return _NOT_INSTALLED
        guests = self._serving.guests
        exports = [(guest, export) for guest in guests for export in guest.world.exports]
        found = [(guest, export) for guest in guests if (export := guest.world.exported.find(name))]
        if not found:
            found = [(guest, export) for guest, export in exports if CallName.of(export).function == name]
        if len(found) == 1:
            return self._invoke(*found[0], arguments)
        if found:
            message = f"`{name}` could be any of {listed(export for _, export in found)}"
            return _wrong_request(message)
        known = (export if "#" in name else CallName.of(export).function for _, export in exports)
        return _wrong_request(f"nothing exports `{name}`", suggest(name, known))

    def close(self) -> None:
        if self._serving:
            self._serving.close()
        self._serving = None

    def _publish(self, location: Path) -> Reply:
        """Load a bundle and serve it. The serving revision is closed only once the new one runs."""
        try:
            with open_bundle(location) as packed:
                candidate = self._load(packed)
        except (WrongAnswer, Unsupported):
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
                    source = views.view(packed, id)
                    faults = Findings()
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

    def _render_names(self, id: str) -> list[str]:
        """The exports that could give a view's data. The first that the guest has is called."""
        return [self._render] if self._render else [render_export(id), RENDER]

    def _why_closed(self, view: View) -> Reply | None:
        """The reply for a view that cannot be used, or None if it can."""
        if not self._serving or self._serving.views.get(view.id) is not view:
            message = f"the revision that `{view.id}` was opened in no longer serves"
            return _declined("gone", "host/gone", message)
        return Reply("unavailable", view.faults) if view.faults else None

    def _secret_positions(self, guest: Guest, export: str) -> set[int]:
        """The position of each argument of an export for which some intent passes a secret."""
        assert self._serving
        surfaces = (view.surface for view in self._serving.views.values() if view.surface)
        return {
            position
            for surface in surfaces
            for intent in surface.intents.values()
            for position, parameter in enumerate(intent.context)
            if parameter.format == "secret" and guest.world.exported.find(intent.call) == export
        }

    def _invoke(self, guest: Guest, export: str, arguments: list[Json]) -> Reply:
        """Check the arguments, call the guest, and say how the call ended."""
        function = guest.world.exports[export]
        effects = self._imports.effects
        params = Tuple(tuple(type for _, type in function.params))
        result = function.result
        if not (is_plain(params) and is_plain(result)):
            return _wrong_request(f"`{export}` uses a type that JSON has no value for")
        if len(arguments) != len(params.items):
            message = f"`{export}` takes {counted(len(params.items), 'argument')}, not {len(arguments)}"
            return _wrong_request(message)
        secret_positions = self._secret_positions(guest, export)
        self.secrets.add([value for position, value in enumerate(arguments) if position in secret_positions])
        try:
            checked = read_value(params, arguments, is_secret=lambda at: at[0] in secret_positions)
            lowered = list(to_guest(params, checked))
        except Refused as refused:
            return Reply("invalid", refused.diagnostics)
        effects.calls += 1
        effects.arguments = checked
        effects.denied = None
        try:
            returned = guest.sandbox.call(export, lowered)
            reply = Reply(value=from_guest(result, returned) if result else None)
        except Unsupported:
            raise
        except Refused as refused:
            reply = Reply("trap" if isinstance(refused, Trap) else "bad-data", refused.diagnostics)
        if effects.denied:
            return Reply("denied", [effects.denied, *reply.reasons], reply.value)
        if reply.outcome == "ok" and isinstance(result, Result) and "err" in reply.value:
            message = f"`{export}` returned {clipped(jsontext.inline(reply.value), 200)}"
            return Reply("error", [Diagnostic("guest/error", message)], reply.value)
        return reply


def _rendered_data(surface: Surface, type: Type | None, returned: Json) -> Json:
    """Get a view's data out of what its `render` returned: JSON text or a typed value, perhaps in `ok`."""
    if isinstance(type, Result):
        type = type.ok
        returned = returned["ok"]
    if type == STRING:
        return jsontext.Document(returned.encode()).value
    return from_wit(surface.data_type, returned) if type == wit_type(surface.data_type) else returned


def _declined(outcome: str, code: str, message: str, help: str | None = None) -> Reply:
    return Reply(outcome, [Diagnostic(code, message, help=help)])


def _wrong_request(message: str, help: str | None = None) -> Reply:
    return _declined("invalid", "host/wrong-request", message, help)


_NOT_INSTALLED = _declined("gone", "host/gone", "no bundle is installed")
