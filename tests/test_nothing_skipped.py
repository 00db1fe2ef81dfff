"""What is misnamed, misplaced or unsupported is named, and never passed over."""

import json
import os
import shutil
import socket
from pathlib import Path

import pytest
import wasmtime

from tests.driver import commit, edit, planish, report, save, snapshot, spawn
from tests.rehearsal.conftest import bundle, rehearse

SURFACE = Path("surfaces/todo.main.surface.json")
SKIPPED = "project/skipped-file"
UNSTATED = "surface/unstated-source"


def start(*options):
    assert planish("init", ".", *options).status == 0


def change(how):
    surface = json.loads(SURFACE.read_bytes())
    how(surface)
    save(SURFACE, surface)


def rename_field(surface):
    surface["sections"][0]["fields"][0]["name"] = "key"


def remove_field(surface):
    del surface["sections"][0]["fields"][0]


def move_field(surface):
    surface["sections"][1]["fields"] = [surface["sections"][0]["fields"].pop(0)]


def rename_parameter(surface):
    surface["intents"]["finish"]["context"][0]["name"] = "key"


def rename_field_and_intent(surface):
    rename_field(surface)
    surface["intents"]["close"] = surface["intents"].pop("finish")
    surface["sections"][0]["intents"] = ["close"]


def nest(surface):
    inner = {"name": "inner", "fields": [{"name": "id", "type": "u32"}], "intents": ["finish"]}
    surface["sections"][0] |= {"sections": [inner], "intents": []}


@pytest.mark.parametrize(
    "how", [rename_field, remove_field, move_field, rename_parameter, rename_field_and_intent]
)
@pytest.mark.parametrize(("options", "command"), [((), ("adopt", SURFACE)), (("--no-mps",), ("build",))])
def test_a_bound_parameter_never_becomes_an_input_unasked(how, options, command):
    start(*options)
    change(how)
    before = snapshot("surfaces"), snapshot("models")
    run = report(*command)
    assert (run.status, run.codes.count(UNSTATED)) == (1, 1)
    assert (snapshot("surfaces"), snapshot("models")) == before


@pytest.mark.parametrize("stated", [{"field": "items.key"}, {"input": True}])
def test_a_stated_source_is_adopted(stated):
    start()
    change(rename_field)
    change(lambda surface: surface["intents"]["finish"]["context"][0].update(stated))
    assert planish("adopt", SURFACE).status == 0
    assert json.loads(SURFACE.read_bytes())["intents"]["finish"]["context"][0].items() >= stated.items()


def test_a_parameter_never_slips_to_another_field_of_its_name():
    start()
    change(nest)
    message = "`id` of `finish` was bound to `items.id`, and would be bound to `inner.id`"
    assert report("adopt", SURFACE).errors == [(UNSTATED, message)]
    change(lambda surface: surface["intents"]["finish"]["context"][0].update(field="inner.id"))
    assert planish("adopt", SURFACE).status == 0
    change(lambda surface: surface["sections"][0]["sections"][0]["fields"][0].update(name="key"))
    message = "`id` of `finish` was bound to `inner.id`, and would be bound to `items.id`"
    assert report("adopt", SURFACE).errors == [(UNSTATED, message)]


def test_a_binding_follows_a_renamed_section():
    start()
    edit(SURFACE, '"name": "items"', '"name": "rows"')
    assert planish("adopt", SURFACE).status == 0
    assert "id: u32 = field rows.id" in planish("validate", SURFACE).stdout


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("surfaces/x.surface.JSON", SKIPPED),
        ("surfaces/x.surfce.json", SKIPPED),
        ("surfaces/x.surface.json.txt", SKIPPED),
        ("models/x.MPS", SKIPPED),
        ("bundles/other/Bundle.toml", SKIPPED),
        ("bundles/other/bundel.toml", SKIPPED),
        ("bundles/todo/inner/bundle.toml", SKIPPED),
        ("goldens/todo.main/typical.date.json", "golden/unused-case"),
        ("goldens/todo.main/x.data.jsn", "golden/unused-case"),
        ("goldens/todo.main/deeper/x.data.json", "golden/unused-case"),
        ("goldens/todo.mian/x.data.json", "golden/unused-case"),
        ("surfaces/todo.main.surface.json.orig", None),
        ("surfaces/interface.json", None),
        ("goldens/todo.main/typical.data.json~", None),
        ("bundles/todo/assets/bundle.toml", None),
        ("bundles/todo/web/bundle.js", None),
        ("bundles/todo/web/bundle.html", None),
    ],
)
def test_a_near_miss_fails_the_check(name, code):
    start()
    save(name, "{}")
    run = report("check")
    assert (run.status, run.codes) == ((1, [code]) if code else (0, []))


@pytest.mark.parametrize("options", [(), ("--no-mps",)])
def test_a_surface_under_any_other_name_fails_the_check(options):
    start(*options)
    shutil.copy(SURFACE, "surfaces/other.json")
    assert report("check").codes == [SKIPPED]


@pytest.mark.parametrize("name", ["x.WIT", "x.wit.txt", "deps/x.Wit"])
def test_a_misnamed_wit_file_fails_the_check_but_not_a_later_diff(name):
    start()
    path = save(f"bundles/todo/wit/{name}", "interface more {}")
    assert report("check").codes == [SKIPPED]
    commit()
    path.unlink()
    assert report("diff", "HEAD").codes == []


def test_a_feature_that_the_wit_never_names_fails_the_check_but_not_a_later_diff():
    start()
    edit("bundles/todo/wit/todo.wit", "add:", "@unstable(feature = beta) add:")
    edit("bundles/todo/bundle.toml", "views =", 'features = ["beta", "betta"]\nviews =')
    assert report("check").codes == ["wit/unknown-feature"]
    (found,) = report("inspect", "bundles/todo/wit", "--feature", "betta").diagnostics
    assert (found["code"], "`beta`" in found["help"]) == ("wit/unknown-feature", True)
    commit()
    edit("bundles/todo/bundle.toml", ', "betta"', "")
    assert report("diff", "HEAD").codes == []


def test_a_stray_model_fails_the_check_if_it_may_hold_a_surface():
    start()
    save("models/other.mps", '<model ref="r:other" />')
    assert (report("check").status, report("check").codes) == (0, ["mps/stray-model"])
    shutil.copy(next(Path("models/solutions").rglob("*.mpsr")), "models/other.mps")
    assert (report("check").status, report("check").codes) == (1, ["mps/stray-model"])


def test_scenarios_are_found_at_any_depth_and_a_misnamed_one_is_an_error():
    start()
    save("bundles/todo/deep/a.scenario.toml", '[[step]]\ninstall = ".."\nexpect = "refused"\n')
    save("bundles/todo/b.senario.toml", "")
    assert sorted(report("rehearse").codes) == [SKIPPED, "rehearsal/unexpected"]


def test_hidden_settings_fail_the_check():
    start()
    save("pyproject.toml", '[tool.planish]\nsurfaces = "ui"\n')
    assert report("check").codes == ["settings/invalid"]


def test_a_misnamed_bundles_folder_fails_the_check():
    start()
    Path("bundles").rename("bundle")
    assert report("check").codes == [SKIPPED]


def test_init_does_not_hide_the_settings_in_pyproject():
    save("pyproject.toml", "[tool.planish]\nmodels = false\n")
    assert (report("init", ".").codes, list(snapshot())) == (["init/exists"], ["pyproject.toml"])


@pytest.mark.posix
@pytest.mark.parametrize(
    "name",
    ["goldens/todo.main/x.data.json", "surfaces/x.surface.json", "bundles/todo/wit/x.wit", "planish.toml"],
)
def test_a_pipe_among_the_sources_is_refused(name):
    start()
    Path(name).unlink(missing_ok=True)
    os.mkfifo(name)
    assert report("check").codes == ["file/not-a-file"]


@pytest.mark.posix
def test_a_socket_among_the_sources_is_refused():
    start()
    with socket.socket(socket.AF_UNIX) as unused:
        unused.bind("surfaces/x.surface.json")
        assert report("check").codes == ["file/not-a-file"]


@pytest.mark.posix
@pytest.mark.parametrize("command", ["validate", "schema"])
def test_a_pipe_on_the_command_line_is_read(command):
    start("--no-mps")
    assert spawn(command, "/dev/stdin", input=SURFACE.read_bytes()).status == 0


@pytest.mark.posix
def test_an_id_that_windows_takes_for_a_device_is_packed():
    start("--no-mps")
    shutil.rmtree("goldens")
    edit(SURFACE.rename("surfaces/aux.x.surface.json"), "todo.main", "aux.x")
    edit("bundles/todo/bundle.toml", "todo.main", "aux.x")
    assert (planish("build").status, planish("bundle", "pack").status) == (0, 0)
    assert Path("dist/example.todo-0.1.0/surfaces/_aux.x.surface.json").exists()
    assert planish("bundle", "check", "dist/example.todo-0.1.0.zip").status == 0


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("interface i { level: get() -> u8; }", "getter"),
        ("interface i { resource r { level: static set(v: u8); } }", "setter"),
        ("world w { export level: get() -> u8; }", "getter"),
    ],
)
def test_an_accessor_is_named(text, kind):
    message = f"`level` is a {kind}, a WIT feature that Planish does not support"
    assert report("inspect", save("a.wit", f"package a:b; {text}")).errors == [("wit/unsupported", message)]


ASYNC_EXPORT = """(component
  (core module $m (func (export "f")))
  (core instance $i (instantiate $m))
  (func (export "wait") async (canon lift (core func $i "f"))))"""


@pytest.mark.parametrize(
    ("wat", "what"),
    [(ASYNC_EXPORT, "export"), ('(component (import "wait" (func async)))', "import")],
    ids=["export", "import"],
)
def test_an_async_function_is_named_and_is_no_trap(wat, what):
    bundle("lamp", bytes(wasmtime.wat2wasm(wat)))
    message = f"the {what} `wait` is async, and `rehearse` does not support async functions"
    assert rehearse('call = "wait"\nexpect = "trap"').errors == [("rehearsal/unsupported", message)]
