import os
import random
import re
import shutil
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, link, planish, report, save
from tests.generators import edited, random_surface, random_value
from toolchain.a2ui.actions import act
from toolchain.a2ui.drafts import context_key
from toolchain.surface.changes import surface_changes
from toolchain.surface.reader import read_surface

B, W, S = "breaking", "warning", "safe"
SURFACE, RECIPE = "surfaces/todo.main.surface.json", "bundles/todo/bundle.toml"


def option(type):
    return {"option": type}


def record(**fields):
    return {"record": [{"name": name, "type": type} for name, type in fields.items()]}


def variant(**cases):
    return {"variant": [{"name": name, **({"type": type} if type else {})} for name, type in cases.items()]}


def surface(fields=(), context=(), call="a:b/c#d", **section):
    intents = {"go": {"label": "Go", "context": list(context), "call": call}} if call else {}
    sections = [{"name": "a", "fields": list(fields), "intents": list(intents), **section}]
    return {"version": 2, "id": "s", "title": "T", "sections": sections, "intents": intents}


def changes(old, new):
    return [
        (change.code[5:], change.level) for change in surface_changes(read_surface(old), read_surface(new))
    ]


@pytest.mark.parametrize("deep", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "forth", "back"),
    [
        # Each way: the code, its level in data, and its level in a context.
        (record(a="u8"), record(a="u8", b="u8"), ("field-added", S, B), ("field-removed", B, B)),
        (record(a="u8"), record(a="u8", b=option("u8")), ("field-added", S, S), ("field-removed", B, B)),
        (record(a="u8", b="u8"), record(b="u8", a="u8"), ("reordered", S, S), ("reordered", S, S)),
        ("u8", option("u8"), ("became-optional", B, S), ("became-required", S, B)),
        (option("u8"), option(option("u8")), ("type-changed", B, B), ("type-changed", B, B)),
        ({"enum": ["a"]}, {"enum": ["a", "b"]}, ("case-added", B, S), ("case-removed", S, B)),
        ({"flags": ["a"]}, {"flags": ["a", "b"]}, ("case-added", B, S), ("case-removed", S, B)),
        (variant(a=None), variant(a=None, b="u8"), ("case-added", B, S), ("case-removed", S, B)),
        (variant(a=None), variant(a="u8"), ("type-changed", B, B), ("type-changed", B, B)),
        ("u8", "s16", ("number-widened", B, S), ("number-narrowed", S, B)),
        ("f32", "f64", ("number-widened", B, S), ("number-narrowed", S, B)),
        ("u32", "u64", ("number-widened", B, W), ("number-narrowed", S, B)),
        ("u32", "s32", ("type-changed", B, B), ("type-changed", B, B)),
        ({"tuple": ["u8"]}, {"tuple": ["u8", "u8"]}, ("type-changed", B, B), ("type-changed", B, B)),
    ],
)
def test_a_change_of_type_in_each_direction(old, new, forth, back, deep):
    if deep:
        old, new = (option({"list": {"result": {"err": {"tuple": [record(x=type)]}}}}) for type in (old, new))
    for before, after, (code, in_data, in_context) in ((old, new, forth), (new, old, back)):
        old_x, new_x = ([{"name": "x", "type": type}] for type in (before, after))
        assert changes(surface(fields=old_x), surface(fields=new_x)) == [(code, in_data)]
        assert changes(surface(context=old_x), surface(context=new_x)) == [(code, in_context)]


X = {"name": "x", "type": option("u8")}


@pytest.mark.parametrize(
    ("old", "new", "forth", "back"),
    [
        (surface(), surface([X]), ("field-added", S), ("field-removed", B)),
        (surface(call=None), surface(), ("intent-added", S), ("intent-removed", B)),
        (surface(), surface(context=[X]), ("parameter-added", B), ("parameter-removed", B)),
        (surface(), surface(context=[{**X, "value": 1}]), ("constant-changed", W), None),
        (
            surface(context=[{**X, "value": None}]),
            surface(context=[{**X, "value": 1}]),
            ("constant-changed", W),
            None,
        ),
        (surface(context=[X]), surface(context=[{**X, "value": None}]), ("supply-changed", B), None),
        (surface([X], [X]), surface([X], [{**X, "input": True}]), ("source-changed", W), None),
        (surface(context=[X]), surface(context=[{**X, "default": 1}]), ("display-changed", S), None),
        (surface(), surface(call="a:b/c#e"), ("call-changed", W), None),
        (surface(), surface(label="L"), ("display-changed", S), None),
        (surface([X]), surface([X], collection=True), ("type-changed", B), None),
    ],
)
def test_a_change_of_shape_in_each_direction(old, new, forth, back):
    assert (changes(old, new), changes(new, old)) == ([forth], [back or forth])


A, Z = ({"name": name, "type": "string"} for name in "az")
ONE = {"name": "one", "type": "string", "value": "1"}


@pytest.mark.parametrize(
    ("old", "new", "is_swap"),
    [
        ([A, Z], [Z, A], True),
        ([A, ONE], [ONE, A], True),
        ([A, ONE], [{**ONE, "name": "uno"}, A], True),
        ([A, Z], [ONE, Z, A], True),
        ([ONE, {**A, "value": "2"}], [{**ONE, "value": "2"}, {**A, "value": "1"}], True),
        ([ONE, {**A, "value": "1"}], [ONE, {**A, "value": "2"}], False),
        ([A, Z], [ONE, A, Z], False),
        ([A, ONE], [A, {**ONE, "name": "uno"}], False),
    ],
)
def test_an_argument_that_takes_the_place_of_another_breaks(old, new, is_swap):
    found = changes(surface(context=old), surface(context=new))
    assert [code for code, level in found if level == B] == ["arguments-swapped"] * is_swap


def test_two_parameters_that_trade_their_fields_break():
    def bound(*fields):
        return surface([A, Z], [{**it, "field": name} for it, name in zip((A, Z), fields, strict=True)])

    assert ("arguments-swapped", B) in changes(bound("a.a", "a.z"), bound("a.z", "a.a"))


def test_a_swap_shows_both_calls():
    files = save("old.json", surface(context=[A, ONE])), save("new.json", surface(context=[ONE, A]))
    (change,) = report("diff", *files).json["changes"]
    assert change["message"] == 'it called `a:b/c#d(a, "1")`, and now calls `a:b/c#d("1", a)`'


def test_with_nothing_breaking_every_old_action_is_still_accepted():
    rng, tried = random.Random(10), 0
    for _ in range(600):
        old = random_surface(rng)
        new = edited(rng, old)
        levels = {level for _, level in changes(old, new)}
        assert levels
        for name, intent in () if B in levels else old.get("intents", {}).items():
            for _ in range(3):
                sent = [parameter for parameter in intent.get("context", []) if "value" not in parameter]
                context = {context_key(p["name"]): random_value(rng, p["type"]) for p in sent}
                tried += bool(
                    act(read_surface(new), {"name": name, "surfaceId": old["id"], "context": context})
                )
    assert tried > 500


def test_the_text_tells_each_change_once():
    old = surface([X, {"name": "n", "type": "u8", "unit": "m"}])
    new = surface([{"name": "n", "type": "u8", "unit": "km"}, {"name": "y", "type": "bool"}])
    run = planish("diff", save("old.json", old), save("new.json", new))
    assert run.status == 1
    assert re.findall(r"^(\w+)\W+diff/([\w-]+)", run.stderr + run.stdout, re.MULTILINE) == [
        ("error", "field-removed"),
        ("warning", "unit-changed"),
        ("safe", "field-added"),
    ]
    assert run.stdout.endswith("1 breaking, 1 warning, 1 safe\n")


def test_two_files_and_accept():
    files = save("old.json", surface([X])), save("new.json", surface())
    run = report("diff", *files)
    assert (run.status, run.json["changes"]) == (
        1,
        [{"code": "diff/field-removed", "level": B, "subject": "s/data/a/x", "message": "`x` was removed"}],
    )
    accepted = planish("diff", *files, "--accept", "diff/field-removed:s/data/a/x")
    assert accepted.status == 0
    assert "diff/field-removed:s/data/a/x: `x` was removed (accepted)" in accepted.stdout
    assert report("diff", *files, "--accept", "diff/field-removed:s").codes == [
        "diff/unused-accept",
        "diff/field-removed",
    ]


@pytest.fixture
def branch():
    """The starter project, on a branch that has committed a breaking change."""
    assert planish("init", ".").status == 0
    commit()
    git("switch", "-c", "work")
    edit(SURFACE, '"done"', '"done", "dropped"')
    assert planish("adopt", SURFACE).status == 0
    commit()


@pytest.mark.parametrize(
    ("version", "status"),
    [("0.1.0", 1), ("0.1.1", 1), ("0.1.1-rc.1", 1), ("0.0.9", 1), ("0.2.0", 0), ("1.0.0-rc.1", 0)],
)
def test_a_breaking_change_needs_a_new_track(branch, version, status):
    edit(RECIPE, 'version = "0.1.0"', f'version = "{version}"')
    run = report("diff", "main")
    assert (run.status, [change["code"] for change in run.json["changes"]]) == (status, ["diff/case-added"])


@pytest.mark.parametrize(
    ("old", "raised"), [("0.0.3", "0.0.4"), ("0.1.4", "0.2.0"), ("1.4.0", "2.0.0"), ("2.0.0-rc.1", "2.0.0")]
)
def test_the_help_names_a_version_that_excuses_the_break(old, raised):
    assert planish("init", "--no-mps", ".").status == 0
    edit(RECIPE, 'version = "0.1.0"', f'version = "{old}"')
    commit()
    edit(SURFACE, '"done"', '"done", "dropped"')
    (found,) = report("diff", "main").json["diagnostics"]
    assert found["help"].startswith(f"if this is meant, raise the version of `example.todo` to {raised}, or ")
    edit(RECIPE, f'version = "{old}"', f'version = "{raised}"')
    assert report("diff", "main").status == 0


def test_the_baseline_is_the_merge_base_and_cannot_be_edited(branch, monkeypatch):
    git("branch", "-f", "main", git("commit-tree", "HEAD^{tree}", "-p", "main", "-m", "The same change"))
    edit(SURFACE, '"dropped"', '"done"')
    save("sub/.keep", "")
    for name in ("planish.toml", "models", "surfaces", "goldens", "bundles"):
        shutil.move(name, "sub")
    monkeypatch.chdir("sub")
    (diagnostic,) = report("diff", "main").diagnostics
    assert (diagnostic["code"], diagnostic["subject"]) == ("diff/case-added", "todo.main > items > state")


@pytest.mark.parametrize("linked", [["surfaces", "models", "bundles"], [SURFACE, "bundles/todo/wit"]])
def test_links_in_the_baseline_hide_no_change(linked):
    planish("init", ".")
    for path in map(Path, linked):
        link(path, os.path.relpath(path.rename(f"real-{path.name}"), path.parent))
    commit()
    assert report("diff", "HEAD").json["changes"] == []
    edit(next(Path("models/solutions").rglob("*.mpsr")), 'value="add"', 'value="create"')
    assert report("diff", "HEAD").codes == ["diff/intent-removed"]


@pytest.mark.parametrize("linked", ["surfaces", SURFACE, "bundles/todo", "bundles/todo/wit"])
def test_what_history_cannot_show_is_not_taken_for_new(linked, monkeypatch):
    planish("init", "project", "--no-mps")
    monkeypatch.chdir("project")
    link(linked, Path(linked).rename("../elsewhere").resolve())
    commit()
    run = report("diff", "HEAD")
    assert (run.status, run.codes) == (3, ["git/unreadable-ref"])


def test_a_second_version_of_a_bundle_excuses_no_break_in_the_first():
    planish("init", ".", "--no-mps")
    commit()
    edit(shutil.copytree("bundles/todo", "bundles/v2") + "/bundle.toml", '"0.1.0"', '"0.2.0"')
    assert [change["subject"] for change in report("diff", "HEAD").json["changes"]] == ["example.todo@0.2"]
    edit(SURFACE, '"name": "due"', '"name": "by"')
    assert report("diff", "HEAD").codes == ["diff/field-removed"]


def test_adding_a_surface_and_a_bundle_is_safe_and_removing_them_is_not():
    planish("init", ".", "--no-mps")
    commit()
    added = save("surfaces/s.surface.json", surface())
    recipe = save("bundles/b/bundle.toml", 'id = "b"\nversion = "1.0.0"\n')
    run = report("diff", "HEAD")
    assert run.status == 0
    assert [change["code"] for change in run.json["changes"]] == ["diff/surface-added", "diff/bundle-added"]
    commit()
    added.unlink()
    recipe.unlink()
    run = report("diff", "HEAD")
    assert (run.status, sorted(run.codes)) == (1, ["diff/bundle-removed", "diff/surface-removed"])


def test_a_ref_that_cannot_be_read_exits_3(branch, monkeypatch):
    git("clone", "--depth=1", "--no-single-branch", Path().resolve().as_uri(), "shallow")
    monkeypatch.chdir("shallow")
    for ref in ("nowhere", "origin/main"):
        run = report("diff", ref)
        assert (run.status, run.codes) == (3, ["git/unreadable-ref"])


@pytest.mark.parametrize(
    ("path", "old", "new", "forth", "back"),
    [
        (
            RECIPE,
            "views =",
            'permissions = ["net"]\nviews =',
            ("permission-added", W),
            ("permission-removed", S),
        ),
        (RECIPE, "views =", "metadata = { a = 1 }\nviews =", ("metadata-changed", W), None),
        (RECIPE, '"wasm-component"', '"script"', ("component-changed", W), None),
        (RECIPE, 'views = ["todo.main"]', "", ("surface-removed", B), ()),
        (
            RECIPE,
            "[[resource]]",
            '[[resource]]\npath = "todo.wat"\n[[resource]]',
            ("resource-added", S),
            ("resource-removed", W),
        ),
        (
            RECIPE,
            "[[resource]]",
            '[[component]]\nid = "b"\ndriver = "x"\nentry = "todo.wasm"\n[[resource]]',
            ("component-added", S),
            ("component-removed", B),
        ),
        ("bundles/todo/assets/icon.svg", "<svg", "<svg ", ("resource-changed", S), None),
        (
            "bundles/todo/wit/todo.wit",
            "add:",
            "more: func();\nadd:",
            ("export-added", S),
            ("export-removed", B),
        ),
        ("bundles/todo/wit/todo.wit", "add: func(", "add: func(at: u8, ", ("export-changed", B), None),
    ],
)
def test_a_change_to_a_bundle_in_each_direction(path, old, new, forth, back):
    def found():
        return [(change["code"][5:], change["level"]) for change in report("diff", "HEAD").json["changes"]]

    assert planish("init", ".").status == 0
    commit()
    original = Path(path).read_bytes()
    edit(path, old, new)
    assert found() == [forth]
    commit()
    save(path, original)
    assert found() == ([] if back == () else [back or forth])


def test_a_view_that_moves_to_another_component_is_a_warning():
    assert planish("init", ".").status == 0
    other = '[[component]]\nid = "b"\ndriver = "x"\nentry = "todo.wasm"\n'
    views = 'views = ["todo.main"]\n'
    edit(RECIPE, "[[resource]]", f"{other}[[resource]]")
    commit()
    edit(RECIPE, views, "")
    edit(RECIPE, other, other + views)
    (change,) = report("diff", "HEAD").json["changes"]
    assert (change["code"], change["level"]) == ("diff/component-changed", W)
    assert change["subject"].endswith("/views/todo.main")


def test_two_packed_bundles(branch):
    assert planish("bundle", "pack", "--out", "new").status == 0
    git("switch", "main")
    assert planish("bundle", "pack", "--out", "old").status == 0
    packs = report("diff", "old/example.todo-0.1.0.zip", "new/example.todo-0.1.0")
    assert sorted(packs.codes) == ["diff/case-added", "diff/version-reused"]
    assert planish("diff", "old/example.todo-0.1.0.zip", SURFACE).status == 2
