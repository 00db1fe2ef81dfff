"""Read exports from whichever source a path holds: WIT text or a component binary."""

import io
import sys
from codecs import BOM_UTF8
from collections.abc import Collection
from pathlib import Path
from typing import cast

from toolchain.base import files
from toolchain.wit.exports import World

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
    if is_component(path):
        from toolchain.wit.component import read_component

        return read_component(files.read(path), files.shown(path))
    from toolchain.wit.text import read_wit

    return read_wit(path, world, features, merge=merge, strict=strict)


def _head(path: Path) -> bytes:
    if path == files.STDIN:
        return cast(io.BufferedReader, sys.stdin.buffer).peek(_SNIFFED_BYTES)
    if not path.is_file():
        return b""
    with open(path, "rb") as stream:
        return stream.read(_SNIFFED_BYTES)
