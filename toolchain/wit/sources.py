"""Read exports from whichever source a path holds: WIT text or a component binary."""

import io
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Collection, Hashable
from pathlib import Path
from typing import Any, TypeVar, cast

from toolchain.base import files
from toolchain.base.diagnostics import Refused
from toolchain.wit.exports import World

T = TypeVar("T")

_BINARY_SUFFIXES = (".wasm", ".wat")
_SNIFFED_BYTES = 64
# How the other things that `inspect` reads begin: XML, JSON, and a binary MPS model.
_OTHER_STARTS = (b"<", b"{", b"\x91")


def holds_exports(path: Path) -> bool:
    """Whether the path is WIT text, a folder of it, or a component."""
    if path.is_dir():
        return any(path.glob("*.wit"))
    if path == files.STDIN:
        return not _head(path).lstrip(BOM_UTF8 + b" \t\r\n").startswith(_OTHER_STARTS)
    return path.suffix.lower() == ".wit" or is_component(path)


def is_component(path: Path) -> bool:
    return not path.is_dir() and (path.suffix.lower() in _BINARY_SUFFIXES or _head(path).startswith(b"\0asm"))


def load_world(
    path: Path,
    world: str | None = None,
    features: Collection[str] = (),
    *,
    merge: bool = True,
    strict: bool = True,
) -> World:
    """Read the exports and imports of a component, or of a world in WIT text.

    With no `world` named, several are merged or, if `merge` is off, refused.
    With `strict` off, a misnamed file and a feature that the text never names are passed over.
    """
    return Worlds(merge=merge, strict=strict).load(path, world, features)


class Worlds:
    """Loads worlds as `load_world` does, and reads a source only once, however many components share it."""

    def __init__(self, *, merge: bool = True, strict: bool = True) -> None:
        self._merge = merge
        self._strict = strict
        self._known: dict[Hashable, Any] = {}

    def load(self, path: Path, world: str | None, features: Collection[str]) -> World:
        if is_component(path):
            from toolchain.wit.component import read_component

            return self._once(path, lambda: read_component(files.read(path), files.shown(path)))
        from toolchain.wit.text import Wit

        source = (path, frozenset(features))
        wit = self._once(source, lambda: Wit(path, features, strict=self._strict))
        return self._once((source, world), lambda: wit.world(world, merge=self._merge))

    def _once(self, key: Hashable, read: Callable[[], T]) -> T:
        """Call `read` if the key is new. A refusal is remembered too."""
        if key not in self._known:
            try:
                self._known[key] = read()
            except Refused as refused:
                self._known[key] = refused
        if isinstance(known := self._known[key], Refused):
            raise Refused(*known.diagnostics)
        return cast(T, known)


def _head(path: Path) -> bytes:
    if path == files.STDIN:
        return cast(io.BufferedReader, sys.stdin.buffer).peek(_SNIFFED_BYTES)
    if not path.is_file():
        return b""
    with open(path, "rb") as stream:
        return stream.read(_SNIFFED_BYTES)
