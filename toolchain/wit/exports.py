"""What a component exports. WIT text and component binaries both come to this one structure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from toolchain.formats.jsontext import Json
from toolchain.wit.types import Type, type_json

_NUMBER = "(?:0|[1-9][0-9]{0,19})"
_LABELS = r"[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*"
SEMVER = rf"{_NUMBER}\.{_NUMBER}\.{_NUMBER}(?:-{_LABELS})?(?:\+{_LABELS})?"


@dataclass(frozen=True)
class Function:
    params: tuple[tuple[str, Type], ...]
    result: Type | None


@dataclass(frozen=True)
class World:
    """Functions by their call: `NS:PACKAGE/INTERFACE[@VERSION]#NAME`, `LABEL#NAME` or a bare `NAME`."""

    exports: Mapping[str, Function]
    imports: frozenset[str] = frozenset()


class CallName(NamedTuple):
    interface: str
    version: str
    function: str

    @classmethod
    def of(cls, call: str) -> "CallName":
        owner, _, function = call.rpartition("#")
        interface, _, version = owner.partition("@")
        return cls(interface, version, function)


def exports_json(world: World) -> Json:
    return {
        call: {
            "params": [{"name": name, "type": type_json(type)} for name, type in function.params],
            "result": type_json(function.result) if function.result else None,
        }
        for call, function in sorted(world.exports.items())
    }


def name_parts(name: str) -> int:
    """Long names weigh more, so that a limit on parts also bounds the size of what is printed."""
    return 1 + len(name) // 32


def track(version: str) -> str:
    """What compatible versions share: `1` for 1.x.y, `0.2` for 0.2.y, and all of any other."""
    release = re.fullmatch(r"([1-9][0-9]*|0\.[1-9][0-9]*)(\.[0-9]+)+(\+.*)?", version)
    return release[1] if release else version.partition("+")[0]


def precedence(version: str) -> tuple[object, ...]:
    """A key that sorts SemVer versions."""

    def rank(part: str) -> tuple[bool, int, str]:
        """Numbers come before words, and a longer number is a larger one."""
        return (False, len(part), part) if part.isdigit() else (True, 0, part)

    core, dash, labels = version.partition("+")[0].partition("-")
    parts = [rank(part) for part in f"{core}.{labels}".split(".")]
    return (parts[:3], not dash, parts[3:])
