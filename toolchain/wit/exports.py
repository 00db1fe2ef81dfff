"""What a component exports and imports. WIT text and component binaries both come to this one structure."""

from bisect import bisect
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from toolchain.formats.jsontext import Json
from toolchain.formats.versions import precedence, track
from toolchain.wit.types import Type, type_json

_CHARACTERS_PER_PART = 32
_NEIGHBOURS = 16


@dataclass(frozen=True)
class Function:
    """A function's signature."""

    params: tuple[tuple[str, Type], ...]
    result: Type | None
    is_async: bool = False
    doc: str = field(default="", compare=False)
    """Its doc comment, which only WIT text has."""


@dataclass(frozen=True)
class World:
    """Functions by their call: `NS:PACKAGE/INTERFACE[@VERSION]#NAME`, `LABEL#NAME` or a bare `NAME`."""

    exports: Mapping[str, Function]
    imports: Mapping[str, Function] = field(default_factory=dict)
    binary: str | None = field(default=None, compare=False)
    """The name of the component's file, unless the functions were read from WIT text."""

    @cached_property
    def exported(self) -> "Calls":
        return Calls(self.exports)

    @cached_property
    def imported(self) -> "Calls":
        return Calls(self.imports)


class CallName(NamedTuple):
    interface: str
    version: str
    function: str

    @classmethod
    def of(cls, call: str) -> "CallName":
        owner, _, function = call.rpartition("#")
        interface, _, version = owner.partition("@")
        return cls(interface, version, function)


class Calls:
    """Calls, indexed so that no question about one has to go through them all."""

    def __init__(self, calls: Collection[str]) -> None:
        self._calls = calls
        self._sorted = sorted(calls)
        self._versions: dict[str, set[str]] = {}
        self._by_function: dict[str, list[str]] = {}
        for call in self._sorted:
            name = CallName.of(call)
            self._versions.setdefault(name.interface, set()).add(name.version)
            self._by_function.setdefault(name.function, []).append(call)

    def compatible_versions(self, wanted: CallName) -> set[str]:
        """The versions of the wanted interface that are here, and on its track."""
        return {it for it in self._versions.get(wanted.interface, ()) if track(it) == track(wanted.version)}

    def find(self, call: str) -> str | None:
        """The one that a host would take: in the exact version, or else in the highest compatible one."""
        if call in self._calls:
            return call
        wanted = CallName.of(call)
        versions = self.compatible_versions(wanted)
        # A host that finds the exact version of the interface looks no further for the function.
        if not versions or wanted.version in versions:
            return None
        found = f"{wanted.interface}@{max(versions, key=precedence)}#{wanted.function}"
        return found if found in self._calls else None

    def nearest(self, call: str) -> str | None:
        """The one most like a missing call, of those with its function's name or next to it in order."""
        from difflib import get_close_matches

        place = bisect(self._sorted, call)
        beside = self._sorted[max(place - _NEIGHBOURS, 0) : place + _NEIGHBOURS]
        named = self._by_function.get(CallName.of(call).function, [])[:_NEIGHBOURS]
        return next(iter(get_close_matches(call, {*beside, *named}, n=1, cutoff=0)), None)


def functions_json(functions: Mapping[str, Function]) -> Json:
    return {
        call: {
            "params": [{"name": name, "type": type_json(type)} for name, type in function.params],
            "result": type_json(function.result) if function.result else None,
        }
        for call, function in sorted(functions.items())
    }


def name_parts(name: str) -> int:
    """How much a name counts towards a limit on parts.

    A long name counts more, so that the limit also bounds the size of what is printed.
    """
    return 1 + len(name) // _CHARACTERS_PER_PART
