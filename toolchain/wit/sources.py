"""Read exports from whichever source a path holds: WIT text or a component binary."""

from collections.abc import Collection
from pathlib import Path

from toolchain import files
from toolchain.wit.exports import World

_BINARY_SUFFIXES = (".wasm", ".wat")


def holds_exports(path: Path) -> bool:
    if path.is_dir():
        return any(path.glob("*.wit"))
    return path.suffix.lower() in (".wit", *_BINARY_SUFFIXES) or _starts_as_wasm(path)


def load_world(path: Path, world: str | None = None, features: Collection[str] = ()) -> World:
    if not path.is_dir() and (path.suffix.lower() in _BINARY_SUFFIXES or _starts_as_wasm(path)):
        from toolchain.wit.component import read_component

        return read_component(files.read(path), files.shown(path))
    from toolchain.wit.text import read_wit

    return read_wit(path, world, features)


def _starts_as_wasm(path: Path) -> bool:
    if not path.is_file():
        return False
    with open(path, "rb") as stream:
        return stream.read(4) == b"\0asm"
