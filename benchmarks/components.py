"""Listing the exports of a large component, beside wasmtime, which must compile it first."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.timing import Comparison, process

SHOP = Path(__file__).with_name("shop")

WASMTIME = """
import sys
from wasmtime import Engine
from wasmtime.component import Component, ComponentInstanceType, FuncType

def show(owner, prefix):
    for name, export in owner.exports(engine).items():
        if isinstance(export.ty, FuncType):
            print(prefix + name, export.ty.params, export.ty.result)
        elif isinstance(export.ty, ComponentInstanceType):
            show(export.ty, name + "#")

engine = Engine()
show(Component.from_file(engine, sys.argv[1]).type, "")
"""


def comparisons(scratch: Path) -> Iterator[Comparison]:
    component = python_component(scratch)
    yield Comparison(
        f"`planish inspect`, a component built by componentize-py ({component.stat().st_size / 1e6:.1f} MB)",
        process("planish", "inspect", component),
        {"wasmtime": process(sys.executable, "-c", WASMTIME, component)},
        target=20,
        rounds=3,
    )


def python_component(scratch: Path) -> Path:
    """Build the shop, with a whole Python interpreter inside it."""
    folder = shutil.copytree(SHOP, scratch / "shop")
    process("componentize-py", "-d", "shop.wit", "componentize", "till", "-o", "shop.wasm", cwd=folder)()
    return folder / "shop.wasm"
