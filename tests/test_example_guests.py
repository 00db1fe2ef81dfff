"""The WAT components of the examples are real: they match their WIT, and they run.

The Python one is tested in `rehearsal/test_sessions.py`.
"""

import json
import runpy
import tomllib
from pathlib import Path

import pytest
import wasmtime
from wasmtime.component import Component, Linker, Variant

from tests.driver import REPOSITORY
from toolchain.wit.component import read_component
from toolchain.wit.sources import load_world

EXAMPLES = {name: REPOSITORY / "bundles" / name for name in ("agents", "board", "probe", "welcome")}
build_guests = runpy.run_path(str(REPOSITORY / "bundles/build_guests.py"))["main"]

# Each step is a function, its arguments and its result.
SCRIPTS = {
    "board": [
        ("findings", "analyze", [False], 1),
        ("findings", "analyze", [False], 2),
        ("findings", "analyze", [True], 1),
        ("findings", "filter", [{"error", "hint"}, ["src", "tests"]], None),
        ("findings", "open-file", ["src/a.py", 3], None),
        ("findings", "apply-fix", [0], False),
        ("findings", "decide", [1, Variant("dismissed", "by design")], True),
        ("findings", "assign", [1, None], True),
        ("findings", "dismiss", [1, "by design"], True),
    ],
    "probe": [
        ("http", "repeat", [1], False),
        ("http", "send", ["get", "https://example.com/", 5], 1),
        ("http", "repeat", [1], True),
        ("echo", "say", ["grüß 🌍"], "grüß 🌍"),
        ("echo", "nudge", [-300, -1], -300),
        ("echo", "reset", [], None),
        ("echo", "nudge", [2, 0], 2),
    ],
    "welcome": [
        ("tour", "set-visible", [False], True),
        ("tour", "start", [4], False),
        ("tour", "set-visible", [False], False),
        ("tour", "start", [1], True),
        ("tour", "set-visible", [False], True),
    ],
}


def guest(name):
    build_guests([name])
    return Path(f"build/{name}.wasm").read_bytes()


def declared(name):
    (component,) = tomllib.loads((EXAMPLES[name] / "bundle.toml").read_text("utf-8"))["component"]
    return component


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_guest_has_the_exports_of_its_wit(name):
    wit = load_world(EXAMPLES[name] / declared(name)["wit"], declared(name)["world"])
    assert read_component(guest(name), name) == wit


@pytest.mark.parametrize("name", SCRIPTS)
def test_every_function_of_a_guest_runs(name):
    engine = wasmtime.Engine()
    store = wasmtime.Store(engine)
    instance = Linker(engine).instantiate(store, Component(engine, guest(name)))
    called = set()
    for interface, function, arguments, expected in SCRIPTS[name]:
        owner = f"bearpunch:{name}/{interface}@0.1.0"
        index = instance.get_export_index(store, function, instance.get_export_index(store, owner))
        assert instance.get_func(store, index)(store, *arguments) == expected, (function, arguments)
        called.add(f"{owner}#{function}")
    assert called == set(read_component(guest(name), name).exports)


def test_each_example_surface_belongs_to_one_bundle():
    ids = [json.loads(path.read_bytes())["id"] for path in (REPOSITORY / "surfaces").glob("*.surface.json")]
    assert sorted(view for name in EXAMPLES for view in declared(name)["views"]) == sorted(ids)


def test_only_the_named_guests_are_built():
    build_guests(["probe"])
    with pytest.raises(SystemExit, match="there is no guest `bored`"):
        build_guests(["welcome", "bored"])
    assert [path.name for path in Path("build").iterdir()] == ["probe.wasm"]
