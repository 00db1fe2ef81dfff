"""Small bundles around the lamp. They are packed by hand, since `pack` would refuse most of them."""

import json
import shutil
from pathlib import Path

import pytest
import wasmtime

from tests.driver import report, save
from toolchain.base import files

HERE = Path(__file__).parent
LAMP = (HERE / "lamp.wat").read_text("utf-8")


def surface(id, type):
    say = {"label": "Say", "context": [{"name": "text", "type": type, "input": True}]}
    return {
        "version": 2,
        "id": id,
        "title": "Lamp",
        "sections": [{"name": "lamp", "fields": [{"name": "level", "type": "u8"}], "intents": ["say"]}],
        "intents": {"say": say | {"call": "example:lamp/switch@0.1.0#say"}},
    }


def bundle(folder, wat=LAMP, id="example.lamp", permissions=("log:write", "meter:read")):
    views = {"lamp": "string", "mismatched": "u8"}
    contents = {"lamp.wasm": bytes(wasmtime.wat2wasm(wat)) if isinstance(wat, str) else wat}
    contents |= {f"surfaces/{v}.surface.json": json.dumps(surface(v, t)).encode() for v, t in views.items()}
    resources = []
    for path, content in contents.items():
        save(f"{folder}/{path}", content)
        kind = "wasm" if path.endswith(".wasm") else "surface"
        resources.append({"path": path, "sha256": files.digest(content), "size": len(content), "kind": kind})
    component = {"id": "lamp", "driver": "wasm-component", "entry": "lamp.wasm", "views": list(views)}
    manifest = {"components": [component | {"permissions": permissions}], "resources": resources}
    save(f"{folder}/plugin.json", {"format": 1, "id": id, "version": "0.1.0", **manifest})


def rehearse(*steps, top="", install="lamp"):
    """The first of `steps` has its header on line 4 if `top` is one line."""
    text = "".join(f"[[step]]\n{step}\n" for step in (f'install = "{install}"', *steps))
    return report("rehearse", save("a.scenario.toml", f"{top}\n{text}"))


@pytest.fixture
def lamp(tmp_path, monkeypatch):
    monkeypatch.setenv("PLANISH_CACHE", str(tmp_path / "cache"))
    bundle("lamp")
    shutil.make_archive("lamp", "zip", "lamp")
