"""`new`, `rename` and `remove`, on the starter project."""

import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, planish, report, save, slow, snapshot
from tests.generators import random_data, random_surface, scopes_of
from toolchain.base import atomic
from toolchain.project import journal
from toolchain.project.authoring.session import Session

SURFACE = Path("surfaces/todo.main.surface.json")
ROOT = Path("models/solutions/demo/models/demo.todo/todo.main.mpsr")
CASE = Path("goldens/todo.main/typical.data.json")
RECIPE = Path("bundles/todo/bundle.toml")
SCENARIO = Path("bundles/todo/todo.scenario.toml")


@pytest.fixture
def demo(request, monkeypatch):
    assert planish("init", "demo", *getattr(request, "param", [])).status == 0
    monkeypatch.chdir("demo")


with_and_without_models = pytest.mark.parametrize(
    "demo", [[], ["--no-mps"]], indirect=True, ids=["mps", "json"]
)


def tree():
    return {name: content for name, content in snapshot().items() if not name.startswith(".planish/")}


def refuses(*arguments):
    """The errors of a command that must change nothing."""
    before = tree()
    run = report(*arguments)
    assert (run.status, tree()) == (1, before)
    return run.errors


def node_ids():
    return sorted(
        re.findall(
            r'<node [^>]*id="(.*?)"', "".join(map(Path.read_text, Path("models/solutions").rglob("*.mps*")))
        )
    )


@with_and_without_models
def test_a_new_surface_passes_the_gate_and_removing_it_leaves_no_trace(demo):
    before = tree()
    assert planish("new", "todo.help").status == 0
    assert report("check").json["goldens"] == [
        "goldens/todo.help/typical.a2ui.json",
        "goldens/todo.main/typical.a2ui.json",
    ]
    assert (report("remove", "todo.help").codes, tree()) == (["build/displaced"], before)
    assert not Path("goldens/todo.help").exists()


@with_and_without_models
def test_a_surface_from_a_bundles_wit_is_its_view_and_calls_its_component(demo):
    recipe = (
        RECIPE.read_bytes().replace(b'["todo.main"]', b'[\n  "todo.main", # first\n]').replace(b"\n", b"\r\n")
    )
    save(RECIPE, b"\xef\xbb\xbf" + recipe)
    run = report("new", "todo.admin", "--from-wit", "bundles/todo/wit/todo.wit")
    assert run.json["intents"] == ["add", "set-done"]
    assert run.json["left_out"] == {
        "planish:host/views@0.1.0#render": "the host calls it to get a view's data"
    }
    assert RECIPE.read_bytes() == b"\xef\xbb\xbf" + recipe.replace(
        b"first\r\n", b'first\r\n  "todo.admin",\r\n'
    )
    assert report("check").diagnostics == []
    steps = 'step = [{install = "."}, {open = "todo.admin"}, {act = "add", context.text = "Tea", calls = 1}]'
    assert planish("rehearse", save("bundles/todo/admin.scenario.toml", steps)).status == 0


WIT = """package a:b@1.0.0;
interface one {
  resource file { read: func(); }
  /// Save it,
  /// now.
  ///
  /// Then rest.
  @since(version = 1.0.0)
  save: func(path: string);  /// Not about `load`.
  // A remark.
  load: func();
  /** Count
   * them. */
  count: func() -> u32;
  close: func(files: list<file>);
}
interface two { save: func(); }
world w { export one; export two; export run: func(); export planish:host/views@0.1.0; }
"""


def test_a_lone_wit_file_gets_a_bundle_and_an_intent_for_each_function_that_can_have_one(demo):
    run = report("new", "notes.main", "--from-wit", save("notes.wit", WIT.replace("\n", "\r\n")))
    assert run.json["left_out"] == {
        "a:b/one@1.0.0#[method]file.read": "it belongs to a resource",
        "a:b/one@1.0.0#close": "`files` holds `own<file>`, for which JSON has no value",
        "run": "it is not in an interface of a package",
        "planish:host/views@0.1.0#render": "the host calls it to get a view's data",
    }
    intents = json.loads(Path("surfaces/notes.main.surface.json").read_bytes())["intents"]
    meanings = {name: intent.get("meaning") for name, intent in intents.items()}
    assert meanings == {
        "count": "Count them.",
        "load": None,
        "one-save": "Save it, now.\n\nThen rest.",
        "two-save": None,
    }
    assert report("check").diagnostics == []
    assert 'views = ["notes.main"]' in Path("bundles/notes/bundle.toml").read_text()


def test_wit_under_the_bundles_folder_gets_its_bundle_there_but_not_within_another(demo):
    wit = "package a:b; interface i { f: func(); } world w { export i; }"
    assert planish("new", "a", "--from-wit", save("bundles/team/notes/wit/w.wit", wit)).status == 0
    assert ('wit = "wit"' in Path("bundles/team/notes/bundle.toml").read_text(), report("check").codes) == (
        True,
        [],
    )
    message = "a bundle for `w.wit` would overlap the bundle `bundles/team/notes`"
    assert refuses("new", "team", "--from-wit", save("w.wit", wit)) == [("author/taken", message)]


@pytest.mark.parametrize(
    ("wit", "code", "line"),
    [
        ("package a:b;\ninterface i { f: func() }", "wit/syntax", 2),
        ("package a:b;\ninterface i { f: func(); }", "author/no-exports", None),
        ("package a:b;\nworld x {}\nworld y {}", "wit/unknown-world", None),
    ],
)
def test_unusable_wit_is_reported_in_the_authors_file_and_leaves_no_bundle(demo, wit, code, line):
    (fault,) = report("new", "notes", "--from-wit", save("notes.wit", wit)).diagnostics
    assert (fault["code"], fault["file"], fault.get("line")) == (code, "notes.wit", line)
    assert not Path("bundles/notes").exists()


@with_and_without_models
def test_after_renaming_a_surface_and_an_intent_the_project_is_green(demo):
    ids = node_ids()
    assert report("rename", "todo.main", "tasks.list").diagnostics == []
    assert report("rename", "tasks.list:finish", "tasks.list:complete").diagnostics == []
    assert (planish("check").status, planish("rehearse").status, node_ids()) == (0, 0, ids)
    assert [name for name, content in tree().items() if "todo.main" in name or b"todo.main" in content] == []


def test_after_renaming_a_field_only_the_plugin_is_left_to_change(demo):
    (warning,) = report("rename", "todo.main:items.text", "title").diagnostics
    assert warning["message"] == "the plugin must now give `title` in its data, in place of `text`"
    assert (planish("check").status, planish("rehearse").status) == (0, 1)
    import wasmtime

    edit("bundles/todo/todo.wat", "'text'", "'title'")
    save("bundles/todo/todo.wasm", bytes(wasmtime.wat2wasm(Path("bundles/todo/todo.wat").read_text())))
    assert planish("rehearse").status == 0


def test_a_typed_render_follows_unless_it_was_edited(demo):
    edit(
        "bundles/todo/wit/todo.wit",
        "export items;",
        "export items;\n  export surface:todo-main/todo-main-view;",
    )
    typed = save(
        "bundles/todo/wit/deps/todo.main.wit",
        planish("schema", SURFACE, "--wit").stdout.replace("\n", "\r\n"),
    )
    before = tree()
    for old, new in [("todo.main:items.text", "what"), ("todo.main", "list")]:
        assert (report("rename", old, new).codes, report("check").errors) == (["author/still-named"], [])
    assert "export surface:%list/list-view;" in Path("bundles/todo/wit/todo.wit").read_text()
    assert (
        planish("rename", "list", "todo.main").status
        == planish("rename", "todo.main:items.what", "text").status
        == 0
    )
    assert tree() == before
    edit(typed, "package", "// Mine.\npackage")
    assert refuses("rename", "todo.main:items.text", "what")[0][0] == "call/render-mismatch"


def test_a_surface_in_a_jar_or_from_an_exporter_is_not_edited(demo):
    shutil.move(shutil.make_archive("lib", "zip", "models/solutions"), "lib.jar")
    shutil.rmtree("models")
    save("planish.toml", 'more-models = ["lib.jar"]')
    assert refuses("remove", "todo.main") == [
        ("author/read-only", "`todo.main` is in `lib.jar`, which Planish cannot edit")
    ]
    save("planish.toml", 'exporter = "export.py:surfaces"')
    assert refuses("new", "x")[0][0] == "author/read-only"


STEPS = """\
step = [
  {{ install = "." }},
  {{ open = '{id}' }},  # todo.main
  {{ act = "{intent}", context = {{ text = "items" }}, events = ["{id}"], surface = "{id}" }},
  {{ render = "{id}", data.{section} = [{{ "{field}" = "text" }}, {{ {field} = "" }}] }},
  {{ open = "{id}", as = "todo.main" }},
  {{ render = "todo.main", data = {{ new = {{}}, '{section}' = [] }} }},
  {{ render = "todo.main", reason = "`{id}`, intent `{intent}`: `add` (at /{section}/0/{field}) /a/items" }},
  {{ open = "other" }},
  {{ act = "add" }},
  {{ act = "{intent}", view = "todo.main" }},
  {{ call = "render", args = ["{id}"] }},
  {{ replace = "old.zip" }},
  {{ open = "todo.main" }},
  {{ act = "add" }},
]
"""
TABLES = """\
[[step]]
open = "{id}"
[[step]]
render = \"""{id}\"""
[[step.data.{section}]]   # items
{field}   = "a"
[[step . data . "{section}"]]
{field} = "b"
"""


@pytest.mark.parametrize("template", [STEPS, TABLES], ids=["inline", "tables"])
def test_a_scenario_follows_in_any_spelling_and_only_where_it_means_this_surface(demo, template):
    def spelled(**names):
        return template.format(**names).replace("\n", "\r\n").encode("utf-8-sig")

    save(SCENARIO, spelled(id="todo.main", intent="add", section="items", field="text"))
    for old, new in [(":add", "put"), (":items.text", "what"), (":items", "rows"), ("", "a.b")]:
        assert planish("rename", f"todo.main{old}", new).status == 0
    assert SCENARIO.read_bytes() == spelled(id="a.b", intent="put", section="rows", field="what")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_case_keeps_its_layout_and_its_values(demo, encoding):
    case = '{"new":{},\r\n\t"items" : [{"id":1.0,"%s":"\\"text\\": é","state":"open"}]}'
    save(CASE, (case % "te\\u0078t").encode(encoding))
    assert planish("rename", "todo.main:items.text", "what").status == 0
    assert (CASE.read_bytes(), planish("check").status) == ((case % "what").encode(encoding), 0)


@pytest.mark.parametrize("key", ["{}", '"{}"'])
def test_a_surface_with_a_file_of_its_own_keeps_it_until_it_is_removed(demo, key):
    settings = "[tool.planish.surface-files]\n{} = 'ui/main.json'  # for the host\n"
    Path("planish.toml").unlink()
    save("pyproject.toml", settings.format(key.format("todo.main")))
    assert (
        planish("build").status
        == planish("rename", "todo.main", "a.b").status
        == planish("check").status
        == 0
    )
    assert Path("pyproject.toml").read_text() == settings.format(key.format("a.b"))
    SCENARIO.unlink()
    assert planish("new", "other").status == planish("remove", "a.b").status == planish("check").status == 0
    assert not Path("ui/main.json").exists()


@with_and_without_models
def test_what_cannot_be_done_is_refused_with_its_reason(demo):
    assert planish("new", "other").status == planish("rename", "todo.main:new", "add").status == 0
    save("goldens/stale/old.data.json", {})
    reasons = {
        "new other": "there is already a surface `other`",
        "new ../x": "`../x` is not a valid surface id",
        "new x --from-wit absent": "`absent` does not exist",
        "remove todo": "there is no surface `todo`",
        "remove todo.main": "a scenario uses `todo.main`",
        "rename todo.main other": "there is already a surface `other`",
        "rename todo.main stale": "`goldens/stale/old.data.json` is in the way of the surface `stale`",
        "rename todo.main:items.txt x": "`todo.main` has no intent, section or field `items.txt`",
        "rename todo.main:items.text id": "`todo.main:items` already has a field or a section `id`",
        "rename todo.main:items.text 9": "`9` is not a valid name",
        "rename todo.main:items add": "`todo.main` already has a section `add`",
        "rename todo.main:finish add": "`todo.main` already has an intent `add`",
        "rename todo.main:add x": "`add` is both an intent and a section of `todo.main`",
    }
    assert {command: refuses(*command.split())[0][1] for command in reasons} == reasons


@pytest.mark.parametrize("committed", [False, True])
def test_an_edit_that_was_not_adopted_stops_them(demo, committed):
    SCENARIO.unlink()
    edit(SURFACE, '"Done"', '"Finish"')
    if committed:
        commit()
    message = f"`{SURFACE}` differs from what its model generates, so nothing was changed"
    for command in (["rename", "todo.main", "a"], ["remove", "todo.main"]):
        assert refuses(*command) == [("build/hand-edited", message)]


def test_a_mistake_in_another_surface_undoes_a_rename_but_that_surface_can_be_removed(demo):
    assert planish("new", "todo.help").status == 0
    edit(ROOT.with_name("todo.help.mpsr"), 'value="message"', 'value="a b"')
    assert refuses("rename", "todo.main", "a") == [("surface/invalid-name", "`a b` is not a valid name")]
    commit()
    assert planish("remove", "todo.help").status == planish("check").status == 0


def test_a_root_that_another_refers_to_is_not_removed(demo):
    assert planish("new", "todo.help").status == 0
    target = re.search(r'<node [^>]*id="(.*?)"', ROOT.with_name("todo.help.mpsr").read_text())[1]
    save(ROOT, re.sub(r'(<ref [^>]*node=)"[^"]*"', rf'\1"{target}"', ROOT.read_text(), count=1))
    message = "another root refers to `todo.help`, or to a part of it"
    assert refuses("remove", "todo.help") == [("author/still-used", message)]


def test_a_removed_surface_does_not_come_back_and_its_new_case_stays(demo):
    assert planish("new", "other").status == 0
    SCENARIO.unlink()
    edit(CASE, "Water", "Mine")
    copy = shutil.copy(SURFACE, "../copy.json")
    commit()
    mine = shutil.copy(CASE, CASE.with_name("mine.data.json"))
    assert report("remove", "todo.main").codes == ["author/still-named", "author/case-kept"]
    assert (list(CASE.parent.iterdir()), "views = []" in RECIPE.read_text()) == ([mine], True)
    mine.unlink()
    assert (planish("build").status, report("check").json["surfaces"]) == (0, ["other"])
    assert refuses("adopt", copy)[0][0] == "adopt/model-moved"
    commit()
    shutil.rmtree(".planish")
    assert refuses("adopt", copy)[0][0] == "adopt/model-moved"


def test_an_old_copy_does_not_undo_a_rename(demo):
    copy = shutil.copy(SURFACE, "../copy.json")
    assert planish("rename", "todo.main:finish", "complete").status == 0
    assert refuses("adopt", copy)[0][0] == "adopt/model-moved"


def test_single_file_models_keep_their_other_roots_and_their_bytes(examples):
    before = tree()
    for old, new in [("probe.http", "probe.web"), ("probe.web", "probe.http")]:
        assert planish("rename", old, new).status == planish("check").status == 0
    assert tree() == before
    assert planish("remove", "probe.http").status == 0
    assert (planish("check").status, "probe.intents" in report("check").json["surfaces"]) == (0, True)


@pytest.mark.parametrize("saved", [SURFACE, CASE, SCENARIO], ids=lambda path: path.name)
def test_a_save_during_a_rename_stays_and_nothing_else_changes(demo, monkeypatch, saved):
    wanted = tree()
    wanted[saved.as_posix()] += b" "
    write = atomic.write

    def write_and_save(path, *arguments, **options):
        write(path, *arguments, **options)
        if path.endswith(".mpsr"):
            save(saved, wanted[saved.as_posix()])

    monkeypatch.setattr(atomic, "write", write_and_save)
    assert (report("rename", "todo.main:items.text", "what").codes, tree()) == (
        ["build/saved-meanwhile"],
        wanted,
    )


def test_undoing_a_killed_rename_leaves_a_later_save_and_keeps_what_was_there(demo, monkeypatch):
    before = tree()
    with monkeypatch.context() as killed:
        # Nothing is undone by a process that is killed.
        killed.setattr(journal, "_undo", lambda *_: None)
        killed.setattr(Session, "regenerate", lambda *_, **__: sys.exit(9))
        assert planish("rename", "todo.main", "a.b").status == 9
    edit(SCENARIO, "[[step]]", "# Mine.\n[[step]]")
    mine = SCENARIO.read_bytes()
    assert set(report("build").codes) == {"author/undone", "build/displaced"}
    assert tree() == before | {SCENARIO.as_posix(): mine}
    assert list(snapshot(".planish/displaced").values()) == [before[SCENARIO.as_posix()]]


@pytest.mark.parametrize(
    "command",
    ["rename todo.main a.b", "rename todo.main:items rows", "remove x", "new y --from-wit bundles/todo"],
)
@pytest.mark.posix
def test_a_kill_at_any_step_leaves_all_or_nothing_once_the_next_command_has_run(demo, command):
    assert planish("new", "x", "--from-wit", "bundles/todo").status == 0
    commit()
    killing = [sys.executable, "-m", "tests.killing", "settle", Path.cwd(), *command.split()]
    outcomes = json.loads(subprocess.check_output(killing, cwd=REPOSITORY))
    assert outcomes == sorted(outcomes, key=["none", "all"].index)
    assert outcomes.count("none") > 4


@pytest.mark.parametrize("models", ["true", "false"])
@pytest.mark.parametrize("seed", [0, 1, *slow(2, 3, 4, 5)])
def test_renaming_there_and_back_gives_the_same_bytes(seed, models):
    rng = random.Random(seed)
    surface = random_surface(rng, "a.b")
    save("planish.toml", f"models = {models}\nbundles = false\n")
    save("goldens/a.b/random.data.json", json.dumps(random_data(rng, surface), indent=rng.choice([None, 3])))
    path = save("surfaces/a.b.surface.json", surface)
    assert planish(*(["adopt", path] if models == "true" else ["build"])).status == 0
    before = tree()
    sections = [scope[-1] for scope in scopes_of(surface["sections"])]
    fields = [(f"a.b:{s['name']}.", field["name"], []) for s in sections for field in s.get("fields", ())]
    intents = [("a.b:", name, ["--kind=intent"]) for name in surface.get("intents", ())]
    renames = [("", "a.b", [])]
    for parts in (fields, fields, intents, [("a.b:", s["name"], ["--kind=section"]) for s in sections]):
        renames += rng.sample(parts, min(len(parts), 1))
    for prefix, old, kind in renames:
        assert report("rename", prefix + old, "fresh", *kind).errors == []
        assert (planish("check").status, tree() == before) == (0, False)
        assert report("rename", prefix + "fresh", old, *kind).errors == []
        assert tree() == before
