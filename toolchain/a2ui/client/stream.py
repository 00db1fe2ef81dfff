"""The faults that show in a stream of messages without running it.

The messages have passed the schemas. A surface's graph is judged as it stands when the surface
is deleted or the stream ends, because a producer may send its components in any order.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import NamedTuple

from toolchain.a2ui.client.catalog import BASE
from toolchain.a2ui.client.messages import KINDS, Payload
from toolchain.a2ui.client.parts import Part, Role
from toolchain.a2ui.lower import BASIC_CATALOG
from toolchain.base.diagnostics import Findings, clipped, suggest
from toolchain.formats.jsontext import Json, Pointer

OUTDATED_CATALOG = BASE + "basic_catalog.json"
# A suggestion compares an id with every other, so only the first findings get one.
MOST_SUGGESTIONS = 20

# A payload with one of these faults is not played: the client would repeat the fault, hang or be corrupted.
UNPLAYABLE = frozenset(
    {
        "client/cycle",
        "client/duplicate-id",
        "client/forbidden-path",
        "client/no-surface",
        "client/surface-exists",
    }
)


def review(
    payload: Payload, parts: Sequence[Sequence[list[Part]]], own_catalog: str, host_catalog: str | None
) -> Findings:
    """Find the faults in a payload, given the parts of each component of each message.

    `own_catalog` is the client's, and `host_catalog` the host's if known.
    """
    stream = _Stream(payload, parts, {BASIC_CATALOG, own_catalog}, host_catalog)
    for index, message in enumerate(payload.messages):
        kind = next(kind for kind in KINDS if kind in message)
        stream.take(kind, message[kind], (index, kind))
    stream.end()
    return stream.findings


class _Component(NamedTuple):
    value: Json
    at: Pointer
    parts: list[Part]

    def having(self, *roles: Role) -> Iterator[tuple[Json, Pointer]]:
        """Yield each part in one of the roles, with its place in the messages."""
        for role, within in self.parts:
            if role in roles:
                yield reduce(getitem, within, self.value), (*self.at, *within)


@dataclass
class _Surface:
    name: str
    at: Pointer
    components: dict[str, _Component] = field(default_factory=dict)


class _Stream:
    """Follows the surfaces through the messages, and gathers the findings."""

    def __init__(
        self,
        payload: Payload,
        parts: Sequence[Sequence[list[Part]]],
        known: Collection[str],
        host_catalog: str | None,
    ) -> None:
        self.findings = Findings()
        self._payload = payload
        self._parts = parts
        self._known = known
        self._host_catalog = host_catalog
        self._live: dict[str, _Surface] = {}

    def take(self, kind: str, body: Json, at: Pointer) -> None:
        """Follow one message."""
        name = body["surfaceId"]
        if kind == "createSurface":
            if name in self._live:
                message = f"the surface `{name}` is created while it exists"
                self._error("client/surface-exists", message, at, "send `deleteSurface` first")
            self._catalog(body["catalogId"], (*at, "catalogId"))
            self._live[name] = _Surface(name, at)
        elif kind == "deleteSurface":
            if (surface := self._live.pop(name, None)) and surface.components:
                self._graph(surface)
        elif name not in self._live:
            message = f"the surface `{name}` does not exist at this point"
            self._error("client/no-surface", message, (*at, "surfaceId"), "send `createSurface` first")
            self._live[name] = _Surface(name, at)
            self.take(kind, body, at)
        elif kind == "updateComponents":
            self._components(self._live[name], body["components"], (*at, "components"))
        else:
            self._path(body.get("path", "/"), (*at, "path"))
            self._data(body.get("value"), (*at, "value"))

    def end(self) -> None:
        """Judge the surfaces that are left after the last message."""
        if not any("createSurface" in message for message in self._payload.messages) and not self._live:
            self._error("client/no-surface", "no message creates a surface", ())
        pickers: dict[str, str] = {}
        for surface in self._live.values():
            self._graph(surface)
            for name, (value, at, _) in surface.components.items():
                single = value["component"] == "ChoicePicker" and value.get("variant") != "multipleSelection"
                if single and (other := pickers.setdefault(name, surface.name)) != surface.name:
                    message = f"the surface `{other}` also has a single-choice picker `{name}`"
                    hint = "give each its own id: some renderers merge them into one radio group"
                    self._warn("client/shared-picker", message, (*at, "id"), hint)

    def _catalog(self, name: str, at: Pointer) -> None:
        if self._host_catalog is not None:
            if name != self._host_catalog:
                message = f"the host registers the catalog `{self._host_catalog}`, not `{name}`"
                self._error("client/catalog", message, at)
        elif name == OUTDATED_CATALOG and name not in self._known:
            message = f"this client does not know the outdated catalog id `{name}`"
            self._error("client/catalog", message, at, f"write `{BASIC_CATALOG}`")
        elif name not in self._known:
            message = f"`{name}` is not the client's own catalog, so it is played as the basic one"
            self._warn("client/catalog", message, at, "the host must register exactly this id")

    def _components(self, surface: _Surface, components: Json, at: Pointer) -> None:
        seen = set()
        for index, component in enumerate(components):
            name = component["id"]
            here = (*at, index)
            if name in seen:
                message = f"two components of one message have the id `{name}`"
                self._error("client/duplicate-id", message, (*here, "id"))
            seen.add(name)
            surface.components[name] = _Component(component, here, self._parts[int(at[0])][index])
            for path, where in _paths(component, here):
                self._path(path, where)
            for action, where in surface.components[name].having(Role.ACTION):
                self._context(action, where)

    def _context(self, action: Json, at: Pointer) -> None:
        match action:
            case {"event": {"context": dict(context)}}:
                for key in sorted(context.keys() & {"path", "call"}):
                    message = f"a context key named `{key}` breaks the button in clients up to 0.12"
                    where = (*at, "event", "context", key)
                    self._warn("client/reserved-key", message, where, "rename the key")

    def _path(self, path: str, at: Pointer) -> None:
        for step in path.split("/"):
            if step in ("__proto__", "constructor", "prototype"):
                shown = clipped(path)
                message = f"the path `{shown}` goes through `{step}`, which clients from 0.10.7 refuse"
                self._error("client/forbidden-path", message, at, "rename the key")

    def _data(self, value: Json, at: Pointer) -> None:
        """Warn of the first key named `path` in the data."""
        for _, where in _paths(value, at):
            message = "a client in strict mode reads the data under a key named `path` as a pointer"
            self._warn("client/reserved-key", message, where, "rename the key")
            return

    def _graph(self, surface: _Surface) -> None:
        """Report a missing root, each reference to no component, and each cycle."""
        components = surface.components
        if "root" not in components:
            message = f"the surface `{surface.name}` has no component with the id `root`, so it stays blank"
            self._error("client/no-root", message, surface.at)
        done: set[str] = set()
        for start in components:
            # The components from `start` to the one at hand, each with its children that are still to visit.
            trail = {} if start in done else {start: _children(components[start])}
            while trail:
                parent = next(reversed(trail))
                child, at = next(trail[parent], (None, ()))
                if child is None:
                    done.add(trail.popitem()[0])
                elif child not in components:
                    message = f"`{parent}` refers to `{child}`, which is no component of `{surface.name}`"
                    hint = suggest(child, components) if len(self.findings) < MOST_SUGGESTIONS else None
                    self._error("client/dangling-id", message, at, hint)
                elif child in trail:
                    self._error("client/cycle", f"`{child}` contains itself, by way of `{parent}`", at)
                elif child not in done:
                    trail[child] = _children(components[child])

    def _error(self, code: str, message: str, at: Pointer, help: str | None = None) -> None:
        self.findings.error(code, message, self._payload.locate(at), help)

    def _warn(self, code: str, message: str, at: Pointer, help: str | None = None) -> None:
        self.findings.warn(code, message, self._payload.locate(at), help)


def _children(component: _Component) -> Iterator[tuple[str, Pointer]]:
    """Yield each id that a component refers to, with where the reference is."""
    for value, at in component.having(Role.CHILD, Role.TEMPLATE):
        yield (value, at) if isinstance(value, str) else (value["componentId"], (*at, "componentId"))


def _paths(value: Json, at: Pointer) -> Iterator[tuple[str, Pointer]]:
    """Yield every string under a key named `path`."""
    pending = [(value, at)]
    while pending:
        value, at = pending.pop()
        if isinstance(value, dict) and isinstance(value.get("path"), str):
            yield value["path"], (*at, "path")
        if isinstance(value, dict | list):
            members = value.items() if isinstance(value, dict) else enumerate(value)
            inner = [(item, (*at, key)) for key, item in members if isinstance(item, dict | list)]
            pending += reversed(inner)
