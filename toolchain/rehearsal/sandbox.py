"""One running component, with nothing around it but what the host hands in.

Of WASI it gets clocks, random numbers, and an empty environment and file system. It gets no
timer, because a guest that waits runs no code, and so could not be stopped at its deadline.
"""

import re
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import wasmtime
from wasmtime import component as wasm

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Refused, clipped
from toolchain.bundle.compiler import cause_of
from toolchain.rehearsal.private_wasmtime import is_async, tagged_cases

MOST_MEMORIES = 8
MOST_TABLE_ELEMENTS = 1_000_000
KEPT_ERROR_BYTES = 4096
SHOWN_ERROR_LINES = 12

# Takes an import's arguments and gives its result, as wasmtime's values.
Answer = Callable[..., Any]
# Given an import's name and type, its answer.
Provide = Callable[[str, wasm.FuncType], Answer]


@dataclass(frozen=True)
class Limits:
    seconds: float = 10
    """How long each call may take, and the start."""
    memory_mib: int = 256


class Trap(Refused):
    """The guest was stopped."""


class Unsupported(Refused):
    """The guest needs what this host lacks. That is no outcome, so no scenario can expect it."""


class Stop(wasmtime.WasmtimeError):
    """An answer raises this, with the reason, to make the guest trap."""


class Sandbox:
    """Runs a component within limits. After a trap, the next call starts a new instance."""

    def __init__(
        self, engine: wasmtime.Engine, component: wasm.Component, provide: Provide, limits: Limits
    ) -> None:
        self._engine = engine
        self._component = component
        self._limits = limits
        self._linker = _link(engine, component, provide)
        self._running: tuple[wasmtime.Store, wasm.Instance] | None = None
        self._errors = bytearray()

    def start(self) -> tuple[wasmtime.Store, wasm.Instance]:
        """Start an instance unless one is running, and return it with its store."""
        if not self._running:
            store = wasmtime.Store(self._engine)
            wasi = wasmtime.WasiConfig()
            errors = self._errors

            def keep_end(written: bytes) -> None:
                errors[:] = (errors + written)[-KEPT_ERROR_BYTES:]

            wasi.stderr_custom = keep_end
            store.set_wasi(wasi)
            store.set_limits(self._limits.memory_mib * files.MIB, MOST_TABLE_ELEMENTS, memories=MOST_MEMORIES)
            with self._bounded(store, "the component could not start"):
                self._running = store, self._linker.instantiate(store, self._component)
        return self._running

    def call(self, export: str, arguments: list[Any]) -> Any:
        """Call an export with wasmtime's values. Raises `Trap` or `Unsupported`."""
        store, instance = self.start()
        index = None
        for name in export.split("#"):
            index = instance.get_export_index(store, name, index)
        function = instance.get_func(store, index) if index else None
        assert function, export
        _refuse_async(function.type(store), f"the export `{export}`")
        with self._bounded(store, f"`{export}` trapped"):
            return function(store, *arguments)

    def close(self) -> None:
        if self._running:
            self._running[0].close()
        self._running = None

    @contextmanager
    def _bounded(self, store: wasmtime.Store, about: str) -> Iterator[None]:
        """Run guest code under the time limit, and turn its failure into a `Trap`."""
        self._errors.clear()
        store.set_epoch_deadline(1)
        timer = threading.Timer(self._limits.seconds, self._engine.increment_epoch)
        timer.start()
        try:
            with tagged_cases():
                yield
        except wasmtime.WasmtimeError as error:
            cause = cause_of(error)
            if cause == "interrupt":
                cause = f"it ran past the limit of {self._limits.seconds:g} s"
            self._running = None
            store.close()
            raise Trap(Diagnostic("guest/trap", f"{about}: {cause}", notes=self._error_notes())) from None
        finally:
            timer.cancel()
            timer.join()

    def _error_notes(self) -> tuple[str, ...]:
        """Quote the last lines that the guest wrote to its standard error."""
        lines = self._errors.decode(errors="replace").splitlines()
        if len(self._errors) == KEPT_ERROR_BYTES:
            # The first line has lost its start, and the tail of a secret could not be recognised.
            del lines[0]
        last_lines = filter(str.strip, lines[-SHOWN_ERROR_LINES:])
        return tuple(f"the guest wrote: {clipped(line, 200)}" for line in last_lines)


_WASI = re.compile(r"wasi:((cli|io|random|filesystem)/[a-z-]+|clocks/wall-clock)@0\.2\.\d+")


def _link(engine: wasmtime.Engine, component: wasm.Component, provide: Provide) -> wasm.Linker:
    """Define every import of the component: by wasmtime's WASI, or else by `provide`."""
    linker = wasm.Linker(engine)
    linker.allow_shadowing = True
    linker.add_wasip2()
    resources: list[wasm.ResourceType] = []

    def define(scope: wasm.LinkerInstance | None, owner: str, name: str, item: object) -> None:
        """Define one import in `scope`. With no scope, wasmtime provides it, so only note its resources."""
        if isinstance(item, wasm.ComponentInstanceType):
            inner = scope.add_instance(name) if scope and not _WASI.fullmatch(name) else None
            try:
                for member, extern in item.exports(engine).items():
                    define(inner, f"{owner}{name}#", member, extern.ty)
            finally:
                if inner:
                    inner.close()
        elif isinstance(item, wasm.ResourceType) and item not in resources:
            # Several imports may name one resource, and wasmtime must be given it only once.
            resources.append(item)
            if scope:
                scope.add_resource(name, wasm.ResourceType.host(len(resources)), lambda *_: None)
        elif isinstance(item, wasm.FuncType) and scope:
            _refuse_async(item, f"the import `{owner}{name}`")
            answer = provide(owner + name, item)
            scope.add_func(name, lambda _, *arguments: answer(*arguments))

    with linker.root() as root:
        for name, extern in component.type.imports(engine).items():
            define(root, "", name, extern.ty)
    return linker


def _refuse_async(type: wasm.FuncType, what: str) -> None:
    """Raise `Unsupported` for an async function, which wasmtime's Python package cannot call or define."""
    if is_async(type):
        message = f"{what} is async, and `rehearse` does not support async functions"
        help = "rehearse the other functions, or declare this one without `async`"
        raise Unsupported(Diagnostic("rehearsal/unsupported", message, help=help))
