"""`inspect` and `diff` show what a component imports, from its WIT and from its binary."""

import pytest
import wasmtime
from wasmtime import component as wasm

from tests.driver import commit, edit, planish, report, save
from tests.rehearsal.conftest import bundle

AT = "example.lamp/components/lamp/imports/"
GET = '(export "get" (func (param "key" string) (param "scope" string) (result u8)))'
SET = '(export "set" (func))'


def store(functions=GET, version="1.0.0"):
    return f'(import "a:host/store@{version}" (instance {functions}))'


def binary(imports):
    return bytes(wasmtime.wat2wasm(f"(component {imports})"))


def compared(old, new):
    bundle("old", binary(old))
    bundle("new", binary(new))
    run = report("diff", "old", "new", "--accept", "diff/version-reused:example.lamp/version")
    return run.status, [change for change in run.json["changes"] if "/imports/" in change["subject"]]


ADDED = ("diff/import-added", "warning", "a:host/store@1.0.0")
REMOVED = ("diff/import-removed", "safe", "a:host/store@1.0.0")
BROKEN = ("diff/import-changed", "breaking", "a:host/store@1.0.0#get")
MOVED = ("diff/import-changed", "warning", "a:host/store@1.1.0")
SWAPPED = GET.replace("key", "was").replace("scope", "key").replace("was", "scope")


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        pytest.param(store(), store(), [], id="the same"),
        pytest.param("", store(GET + SET), [ADDED], id="an interface more"),
        pytest.param(store(), store(GET + SET), [ADDED], id="a function more"),
        pytest.param("", '(import "tick" (func))', [(*ADDED[:2], "tick")], id="a bare function more"),
        pytest.param(store(GET + SET), store(), [REMOVED], id="a function less"),
        pytest.param(store(), store(GET.replace("u8", "u16")), [BROKEN], id="another result"),
        pytest.param(store(), store(GET.replace("func", "func async")), [BROKEN], id="async"),
        pytest.param(store(), store(SWAPPED), [BROKEN], id="swapped"),
        pytest.param(store(), store(GET.replace("key", "k")), [(BROKEN[0], "safe", BROKEN[2])], id="renamed"),
        pytest.param(store(GET + SET), store(GET + SET, "1.1.0"), [MOVED], id="a compatible version"),
        pytest.param(
            store(),
            store(GET.replace("u8", "u16"), "1.1.0"),
            [MOVED, (*BROKEN[:2], "a:host/store@1.1.0#get")],
            id="a compatible version with other types",
        ),
        pytest.param(
            store(version="0.1.0"), store(), [ADDED, (*REMOVED[:2], "a:host/store@0.1.0")], id="track"
        ),
    ],
)
def test_a_change_of_imports_is_rated(old, new, changes):
    status, found = compared(old, new)
    assert [(it["code"], it["level"], it["subject"].removeprefix(AT)) for it in found] == changes
    assert status == any(level == "breaking" for _, level, _ in changes)


@pytest.mark.parametrize(
    "new",
    ["", store(GET + SET), *(store(version=it) for it in ("1.0.0", "1.1.0", "0.1.0", "2.0.0", "1.1.0-rc.1"))],
)
def test_an_import_is_new_just_when_wasmtime_would_miss_it(new):
    engine = wasmtime.Engine()
    linker = wasm.Linker(engine)
    with linker.root() as root, root.add_instance("a:host/store@1.0.0") as instance:
        instance.add_func("get", lambda *_: 0)
    try:
        linker.instantiate(wasmtime.Store(engine), wasm.Component(engine, binary(new)))
        starts = True
    except wasmtime.WasmtimeError:
        starts = False
    _, found = compared(store(), new)
    assert starts == all(change["code"] != "diff/import-added" for change in found)


def test_a_ref_shows_an_import_that_the_wit_gained_and_then_changed():
    def found():
        return [(it["level"], it["message"]) for it in report("diff", "HEAD").json["changes"]]

    wit = "bundles/todo/wit/todo.wit"
    assert planish("init", ".").status == 0
    commit()
    edit(wit, "world todo {", "world todo { import fetch: func(url: string);")
    assert found() == [("warning", "the host must now provide `fetch`")]
    commit()
    edit(wit, "url: string", "url: u8")
    assert found() == [("breaking", "it was `func(url: string)`, and is now `func(url: u8)`")]


def test_a_new_component_shows_its_imports():
    assert planish("init", ".").status == 0
    commit()
    component = '[[component]]\nid = "b"\ndriver = "wasm-component"\nentry = "b.wasm"\n'
    resource = '[[resource]]\npath = "b.wasm"\nkind = "wasm"\n'
    edit("bundles/todo/bundle.toml", "[[component]]", f"{resource}{component}[[component]]")
    save("bundles/todo/b.wasm", binary(store(GET + SET)))
    (found,) = report("diff", "HEAD").diagnostics
    subject = "example.todo/components/b/imports/a:host/store@1.0.0"
    assert found["message"] == f"{subject}: the host must now provide `get`, `set`"


def test_inspect_shows_the_same_imports_for_wit_and_binary():
    save("a.wasm", binary(store()))
    get = "get: func(key: string, scope: string) -> u8;"
    save("a.wit", f"package a:host@1.0.0; interface store {{ {get} }} world w {{ import store; }}")
    params = [{"name": "key", "type": "string"}, {"name": "scope", "type": "string"}]
    shown = {"exports": {}, "imports": {"a:host/store@1.0.0#get": {"params": params, "result": "u8"}}}
    assert planish("inspect", "a.wasm").json == planish("inspect", "a.wit").json == shown
