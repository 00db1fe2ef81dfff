"""The plugin that `init` writes is real: it keeps items, renders them, and is released only if it fits."""

import random
from contextlib import closing
from pathlib import Path

import pytest
import wasmtime

from tests.driver import REPOSITORY, edit, needs, planish, report, save
from tests.tasks.observing import _observable  # noqa: F401
from toolchain.bundle.compiler import Compiler
from toolchain.rehearsal.host import Host
from toolchain.wit.component import read_component
from toolchain.wit.sources import load_world

BUNDLE = Path("bundles/todo")


@pytest.fixture(autouse=True)
def _project(_own_folder):
    assert planish("init", ".", "--no-mps").status == 0


def test_the_binary_is_its_source_compiled():
    compiled = wasmtime.wat2wasm((BUNDLE / "todo.wat").read_text("utf-8"))
    assert (BUNDLE / "todo.wasm").read_bytes() == compiled, "compile the starter's todo.wat again"


def test_the_guest_has_the_exports_of_its_wit_which_includes_the_host_s():
    wit = load_world(BUNDLE / "wit", "todo").exports
    assert read_component((BUNDLE / "todo.wasm").read_bytes(), "todo.wasm").exports == wit
    host = REPOSITORY / "toolchain/rehearsal/host.wit"
    assert (BUNDLE / "wit/deps/host.wit").read_bytes() == host.read_bytes()


def test_the_guest_renders_what_it_was_told():
    chance = random.Random(1)
    texts = ["", "'$R' \"$\" \\u0041 \0\n\x1f\x7f grüß 🌍", '"' * 70_000, *map(str, range(12))]
    items = []
    assert planish("bundle", "pack").status == 0
    with closing(Host(Compiler())) as host:
        host.install(Path("dist/example.todo-0.1.0"))
        _, view = host.open("todo.main")
        for text in texts:
            assert host.render(view).value == {"items": items, "new": {}}
            items.append({"id": len(items) + 1, "text": text, "state": "open", "due": None})
            assert host.call("add", [text]).value == len(items)
            item = chance.choice(items)
            item["state"] = chance.choice(["open", "done"])
            assert host.call("set-done", [item["id"], item["state"] == "done"]).value is True
            assert host.take_effects().events == ["todo.main", "todo.main"]
        assert [host.call("set-done", [id, True]).value for id in (0, len(items) + 1)] == [False, False]
        assert host.take_effects().events == []


@pytest.mark.observer
def test_a_guest_that_no_longer_fits_its_surface_is_not_packed_until_it_follows():
    edit("surfaces/todo.main.surface.json", '"name": "due"', '"name": "by"')
    edit("goldens/todo.main/typical.data.json", '"due"', '"by"')
    edit("goldens/todo.main/typical.data.json", '"due"', '"by"')
    assert planish("build").status == 0
    tasks = {task["name"]: task["status"] for task in report("run", "pack").json["tasks"]}
    assert tasks == {"guest": "ran", "check": "ran", "rehearse": "failed", "pack": "not-run"}
    assert not Path("dist").exists()

    edit(BUNDLE / "todo.wat", "'due'", "'by'")
    assert report("run", "pack").status == 0
    assert Path("dist/example.todo-0.1.0.zip").exists()


def test_the_client_names_a_button_that_no_case_shows():
    needs("node")
    assert report("check", "--client").diagnostics == []
    save("goldens/todo.main/typical.data.json", {"items": [], "new": {}})
    assert planish("build").status == 0
    (found,) = report("check", "--client").diagnostics
    message = "the button of `finish` was not pressed, because no case of `todo.main` offers it"
    assert (found["code"], found["message"]) == ("golden/unpressed-button", message)
