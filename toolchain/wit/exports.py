"""What a component exports and imports. WIT text and component binaries both come to this one structure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from toolchain.formats.jsontext import Json
from toolchain.wit.types import Type, type_json

_CHARACTERS_PER_PART = 32


@dataclass(frozen=True)
class Function:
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


class CallName(NamedTuple):
    interface: str
    version: str
    function: str

    @classmethod
    def of(cls, call: str) -> "CallName":
        owner, _, function = call.rpartition("#")
        interface, _, version = owner.partition("@")
        return cls(interface, version, function)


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
