"""Compile a component once, and keep the machine code in the user's cache, or in `PLANISH_CACHE`.

Invariant: machine code is loaded only from that cache, and only when it has the digest that
was stored with it for this component, this wasmtime and these settings.
"""

import os
import platform
import re
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import wasmtime
from wasmtime.component import Component

from toolchain.base import files, locations
from toolchain.base.diagnostics import Refused, clipped

SETTINGS = {"epoch_interruption": True, "cranelift_opt_level": "none"}
MAX_CODE_BYTES = 2048 * files.MIB


class Compiler:
    def __init__(self) -> None:
        config = wasmtime.Config()
        for name, value in SETTINGS.items():
            setattr(config, name, value)
        self.engine = wasmtime.Engine(config)
        self.compiled = 0
        """How many components the cache did not have."""
        self._loaded: dict[str, Component] = {}

    def load(self, binary: bytes) -> Component:
        """Compile a component, or take it from the cache. Raises `WasmtimeError` if it is not valid."""
        target = f"{version('wasmtime')} {platform.machine()} {SETTINGS}"
        key = files.digest(f"{files.digest(binary)} {target}".encode())
        if key not in self._loaded:
            self._loaded[key] = self._cached_or_compiled(key, binary)
        return self._loaded[key]

    def _cached_or_compiled(self, key: str, binary: bytes) -> Component:
        path = Path(locations.movable_cache(os.environ), "components", key)
        with suppress(Refused, OSError, wasmtime.WasmtimeError):
            seal, _, code = files.read(path, MAX_CODE_BYTES).partition(b"\n")
            if seal == _seal(key, code):
                return Component.deserialize(self.engine, code)
        component = Component(self.engine, binary)
        self.compiled += 1
        code = bytes(component.serialize())
        # A cache that cannot be written costs time, and nothing else.
        with suppress(Refused, OSError):
            files.write(path, _seal(key, code) + b"\n" + code)
        return component


def cause_of(error: Exception) -> str:
    """wasmtime's message on one line, without its backtrace."""
    head, _, causes = str(error).partition("Caused by:")
    parts = [] if "wasm backtrace" in head else [head]
    parts += [part for part in re.split(r"\n +\d+: ", causes) if "wasm backtrace" not in part]
    text = ": ".join(" ".join(part.split()) for part in parts if part.strip())
    return clipped(text.removeprefix("wasm trap: "), 400)


def _seal(key: str, code: bytes) -> bytes:
    return f"{key} {files.digest(code)}".encode()
