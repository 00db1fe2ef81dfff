"""All use of wasmtime's private API. pyproject.toml holds wasmtime to the versions that it fits."""

from collections.abc import Iterator
from contextlib import contextmanager

from wasmtime import _ffi
from wasmtime.component import FuncType
from wasmtime.component._types import VariantLikeType


@contextmanager
def tagged_cases() -> Iterator[None]:
    """Make wasmtime spell every option, result and variant as a `Variant`.

    Left alone, it guesses the case from the Python class, and guesses wrong: `b(true)` of
    `variant { a(u32), b(bool) }` arrives as `a(1)`. It has no public switch for this.
    """
    original = VariantLikeType._tagged
    VariantLikeType._tagged = lambda self: True  # type: ignore[method-assign]
    try:
        yield
    finally:
        VariantLikeType._tagged = original  # type: ignore[method-assign]


def is_async(type: FuncType) -> bool:
    """Whether a function is async, which only the C binding tells."""
    return bool(_ffi.wasmtime_component_func_type_async(type.ptr()))
