"""`schema --wit`: what it prints, that WIT readers take it, and that a guest of that type gives the data."""

import json
import random
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, planish, report, save
from tests.generators import random_data, random_surface
from toolchain.surface.reader import read_surface
from toolchain.wit.text.tokens import KEYWORDS
from toolchain.wit.types import type_json

EXAMPLES = sorted([*REPOSITORY.glob("surfaces/*.json"), *REPOSITORY.glob("examples/*/surfaces/*.json")])
TODO = "surfaces/todo.main.surface.json"
COPY = "bundles/todo/wit/deps/todo.main.wit"
RECIPE = """
id = "a"
version = "1.0.0"
component = [{{ id = "a", driver = "wasm-component", entry = "a.wasm", wit = "wit", views = {} }}]
resource = [{{ path = "a.wasm" }}]
"""
STATE = {"enum": ["open", "done"]}


def surface(id, *sections):
    return {"version": 2, "id": id, "title": "Title", "sections": list(sections)}


def section(name, fields=(), /, **keys):
    return {
        "name": name,
        "fields": [{"name": key, "type": type} for key, type in dict(fields).items()],
        **keys,
    }


WORDS = sorted(KEYWORDS - {"_"})
CLASHING = [
    "a_b",
    "a-b",
    "ab",
    "aB",
    "AB",
    "a--b",
    "a-b2",
    "ab2",
    "a-",
    "a_1",
    "a1",
    "parseXMLFile",
    "X",
    "x",
]
AWKWARD = [
    surface(
        "list",
        *(section(word, {word: {"enum": [word]}}) for word in WORDS),
        section("all", dict.fromkeys(WORDS, "u8")),
    ),
    surface("error.words", section("error", {"context": {"flags": WORDS[:32]}})),
    surface(
        "my_app.sub-page.v2",
        *(section(name, {"row": {"enum": CLASHING}, "section": {"flags": [name]}}) for name in CLASHING),
    ),
    surface(
        "clash",
        section("data", dict.fromkeys(CLASHING, STATE), collection=True),
        section("render", {"none": {"variant": [{"name": name} for name in CLASHING]}}),
    ),
    surface("form", section("outer", sections=[section("inner")])),
    surface("rows", section("bare", collection=True, sections=[section("inner")])),
    surface("wide", section("many", {"bits": {"flags": [f"bit{number}" for number in range(33)]}})),
]


def without_intents(part):
    inner = {"sections": list(map(without_intents, part["sections"]))} if "sections" in part else {}
    return {key: value for key, value in part.items() if key != "intents"} | inner


def write_project(seeds):
    """Write a project whose one component has many views. Returns their surfaces, by their WIT interfaces."""
    examples = [json.loads(path.read_bytes()) for path in EXAMPLES]
    generated = [random_surface(random.Random(seed), f"random.n{seed}") for seed in seeds]
    surfaces = {}
    exports = []
    for found in map(without_intents, [*examples, *AWKWARD, *generated]):
        text = planish("schema", save(f"surfaces/{found['id']}.surface.json", found), "--wit").stdout
        save(f"bundles/a/wit/deps/{found['id']}.wit", text)
        exports.append(text.splitlines()[1].partition("world: ")[2])
        surfaces[exports[-1].partition("/")[2].removesuffix(";")] = found
    save("bundles/a/wit/all.wit", f"package test:all; world all {{ {' '.join(exports)} }}")
    save("bundles/a/bundle.toml", RECIPE.format(json.dumps([found["id"] for found in surfaces.values()])))
    save("planish.toml", "models = false\ngoldens = false\n")
    assert planish("build").status == 0
    return surfaces


def componentize(*arguments):
    program = Path(sysconfig.get_path("scripts"), "componentize-py")
    subprocess.run([program, "-q", "-d", "bundles/a/wit", *arguments], check=True)


def test_what_it_prints():
    fields = {"type": STATE, "dueDate": {"option": "string"}, "was": {"list": STATE}}
    items = section("items", fields, collection=True, sections=[section("marks", collection=True)])
    path = save("s.json", surface("todo.main", items, section("new")))
    expected = """\
// The data of todo.main, from `planish schema --wit`. Do not edit it by hand.
// Add this line to the guest's world: export surface:todo-main/todo-main-view;
package surface:todo-main;

interface todo-main-view {
  enum items-type {
    open,
    done,
  }

  enum marks-row {
    empty,
  }

  record items-row {
    %type: items-type,
    due-date: option<string>,
    was: list<items-type>,
    marks: list<marks-row>,
  }

  record data {
    items: list<items-row>,
  }

  render: func() -> result<data, string>;
}
"""
    assert planish("schema", path, "--wit").stdout == report("schema", path, "--wit").json["wit"] == expected


def test_a_format_has_no_wit():
    assert planish("schema", "scenario", "--wit").status == 2


def test_our_reader_and_componentize_py_read_every_package():
    surfaces = write_project(range(60))
    assert len(report("inspect", "bundles/a/wit").json["exports"]) == len(surfaces)
    assert report("check").diagnostics == []
    componentize("bindings", "out")
    for interface in surfaces:
        path = Path(f"out/wit_world/exports/{interface.replace('-', '_')}.py")
        compile(path.read_bytes(), path, "exec")


@pytest.mark.slow
def test_a_guest_that_returns_the_type_rehearses_with_the_same_data():
    views = {}
    steps = ['install = "."']
    for interface, found in write_project(range(100, 140)).items():
        id = found["id"]
        data = random_data(random.Random(id), found)
        views[interface.replace("-", "_")] = [type_json(read_surface(found).data_type), data]
        save(f"goldens/{id}/sent.data.json", data)
        steps += [f'open = "{id}"', f'render = "{id}"\nkeep = "sent"']
    save("guest/views.json", views)
    shutil.copy(REPOSITORY / "tests/rehearsal/mirror.py", "guest")
    save("bundles/a/a.scenario.toml", "".join(f"[[step]]\n{step}\n" for step in steps))
    save("planish.toml", "models = false\n")
    componentize("componentize", "mirror", "-p", "guest", "-o", "bundles/a/a.wasm")
    run = report("rehearse")
    assert (run.status, run.diagnostics) == (0, [])

    edit("surfaces/wide.surface.json", '"bit32"', '"other"')
    assert report("rehearse").codes == report("bundle", "pack").codes == ["call/render-mismatch"]
    assert "help: build the guest again; if the WIT does not fit either, first" in planish("rehearse").stderr


@pytest.fixture
def typed():
    """The starter project, whose world also has the typed `render`."""
    assert planish("init", ".", "--no-mps").status == 0
    save(COPY, planish("schema", TODO, "--wit").stdout)
    edit(
        "bundles/todo/wit/todo.wit", "export items;", "export items; export surface:todo-main/todo-main-view;"
    )
    assert report("check").diagnostics == []


@pytest.mark.parametrize(
    ("old", "new", "difference"),
    [
        ("    text: string,\n", "", "it lacks `data.items.text`"),
        ("id: u32,", "id: u32, size: u8,", "it has `data.items.size`, which the surface lacks"),
        ("option<string>", "option<u8>", "its `data.items.due` is `u8`, and must be `string`"),
        ("done,", "", "its `data.items.state` is `enum { open }`, and must be `enum { open, done }`"),
        (
            "id: u32,\n    text: string,",
            "text: string, id: u32,",
            "it has the fields of `data.items` in another order",
        ),
        ("func()", "func(view: string)", "it is not `func() -> result<data, string>`"),
    ],
)
def test_check_fails_on_a_copy_that_is_not_current(typed, old, new, difference):
    edit(COPY, old, new)
    message = f"the typed `render` of `todo.main` does not fit the surface: {difference}"
    assert report("check").errors == [("call/render-mismatch", message)]


def test_diff_judges_new_data_by_the_surface_alone(typed):
    commit()
    edit(TODO, '"fields": [', '"fields": [{"name": "note", "type": {"option": "string"}},')
    save(COPY, planish("schema", TODO, "--wit").stdout)
    assert [change["code"] for change in report("diff", "HEAD").json["changes"]] == ["diff/field-added"]


def test_the_copies_of_the_examples_are_what_it_prints():
    copies = [*REPOSITORY.glob("bundles/*/wit/deps/*"), *REPOSITORY.glob("examples/*/bundles/*/wit/deps/*")]
    assert copies
    for copy in copies:
        source = copy.parents[4] / f"surfaces/{copy.stem}.surface.json"
        assert copy.read_text("utf-8") == planish("schema", source, "--wit").stdout, f"write {copy} again"
