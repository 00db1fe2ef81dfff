"""`planish diff REF` finds both sides, however git holds them, or fails."""

import json
import shutil
from pathlib import Path

import pytest
from wasmtime import wat2wasm

from tests.driver import commit, edit, git, needs, planish, report, save

SURFACE = "surfaces/todo.main.surface.json"
RECIPE = "bundles/todo/bundle.toml"
WIT = "bundles/todo/wit/todo.wit"
WASM = "bundles/todo/todo.wasm"
NO_EXPORTS = b"\0asm\r\0\1\0"
REMOVED = ["diff/field-removed"]


@pytest.fixture
def project():
    assert planish("init", ".", "--no-mps").status == 0


def rename_a_field(old="due", new="by"):
    edit(SURFACE, f'"name": "{old}"', f'"name": "{new}"')


def outcome(*arguments):
    run = report("diff", *(arguments or ["HEAD"]))
    return run.status, run.codes


def append(path, text):
    save(path, Path(path).read_text("utf-8") + text)


def without_wit():
    edit(RECIPE, 'wit = "wit"\nworld = "todo"\n', "")


@pytest.mark.parametrize(
    ("signature", "level"),
    [
        ("func(b: u8, a: u8)", "breaking"),
        ("async func(a: u8, b: u8)", "breaking"),
        ("func(a: u8, b: u8) -> u8", "breaking"),
        ("func(a: u8, c: u8)", "safe"),
    ],
)
def test_a_changed_export_shows_both_signatures(project, signature, level):
    edit(WIT, "add:", "pay: func(a: u8, b: u8);\nadd:")
    commit()
    edit(WIT, "func(a: u8, b: u8)", signature)
    (change,) = report("diff", "HEAD").json["changes"]
    assert change["level"] == level
    assert change["message"] == f"it was `func(a: u8, b: u8)`, and is now `{signature}`"


def test_a_binary_that_became_async(project):
    def component(word):
        text = f"""(component (core module $m (func (export "f"))) (core instance $i (instantiate $m))
            (func (export "f") {word} (canon lift (core func $i "f"))))"""
        save(WASM, bytes(wat2wasm(text)))

    component("")
    commit()
    component("async")
    (change,) = report("diff", "HEAD").json["changes"][1:]
    assert (change["level"], change["message"]) == ("breaking", "it was `func()`, and is now `async func()`")


@pytest.mark.parametrize("has_wit", [True, False])
def test_a_ref_and_two_packs_agree_on_lost_exports(project, has_wit):
    edit(RECIPE, 'views = ["todo.main"]', "")
    if not has_wit:
        without_wit()
    commit()
    assert planish("bundle", "pack", "--out", "old").status == 0
    save(WASM, NO_EXPORTS)
    edit(RECIPE, '"0.1.0"', '"0.1.1"')
    assert planish("bundle", "pack", "--out", "new").status == 0
    packs = report("diff", "old/example.todo-0.1.0.zip", "new/example.todo-0.1.1.zip")
    assert packs.codes == ["diff/export-removed"] * 3
    assert report("diff", "HEAD").json["changes"] == packs.json["changes"]


def test_exports_that_cannot_be_known_fail(project):
    without_wit()
    append(".gitignore", "*.wasm\n")
    commit()
    assert outcome() == (1, ["diff/exports-unknown"])


def test_a_stand_in_for_the_binary_leaves_the_wit_to_compare(project):
    save(WASM, "built later")
    commit()
    edit(WIT, "add: func", "add: async func")
    assert outcome() == (1, ["diff/export-changed"])


def test_another_catalog_breaks(project):
    commit()
    append("planish.toml", 'catalog-id = "ours"\n')
    assert outcome() == (1, ["diff/catalog-changed"])


def test_a_model_stands_in_for_json_that_was_not_committed():
    planish("init", ".")
    planish("adopt", save("host.json", Path(SURFACE).read_text("utf-8").replace("todo.main", "todo.host")))
    append(".gitignore", f"{SURFACE}\n")
    commit()
    assert outcome() == (0, [])
    rename_a_field()
    assert planish("adopt", SURFACE).status == 0
    assert outcome() == (1, REMOVED)


@pytest.mark.parametrize("ignored", ["surfaces", "bundles"])
def test_what_was_never_committed_is_not_new(project, ignored):
    append(".gitignore", f"{ignored}/\n")
    commit()
    assert outcome() == (3, ["git/unreadable-ref"])


def test_a_project_that_is_not_found_fails_unless_that_is_accepted():
    commit()
    planish("init", ".", "--no-mps")
    assert outcome() == (1, ["diff/no-baseline"])
    assert outcome("HEAD", "--accept", "diff/no-baseline:project") == (0, [])


def test_two_projects_that_moved_at_once(monkeypatch):
    for name in ("a", "b"):
        planish("init", name, "--no-mps")
    edit(f"b/{SURFACE}", '"name": "due"', '"name": "by"')
    save("a/own", "a")
    commit()
    git("mv", "a", "c")
    git("mv", "b", "d")
    monkeypatch.chdir("c")
    assert outcome() == (0, [])
    rename_a_field()
    assert outcome() == (1, REMOVED)


def test_a_project_that_moved_out_of_a_pyproject_that_stays(monkeypatch):
    planish("init", "plugin", "--no-mps")
    save("pyproject.toml", '[tool.planish]\nmodels = false\nsurfaces = "plugin/surfaces"\n')
    settings = Path("plugin/planish.toml").read_bytes()
    Path("plugin/planish.toml").unlink()
    commit()
    save("pyproject.toml", "")
    save("plugin/planish.toml", settings)
    monkeypatch.chdir("plugin")
    rename_a_field()
    assert outcome() == (1, REMOVED)


@pytest.mark.parametrize("kept", ["models", "bundles/todo/assets", "surfaces"])
def test_a_sparse_checkout_gives_the_report_of_a_full_one(kept):
    planish("init", ".")
    commit()
    git("switch", "-c", "work")
    rename_a_field()
    planish("adopt", SURFACE)
    edit(WIT, "add: func", "add: async func")
    commit()
    full = report("diff", "main")
    assert sorted(full.codes) == ["diff/export-changed", *REMOVED]
    git("sparse-checkout", "set", kept)
    assert report("diff", "main").json == full.json


def test_a_submodule_is_read_at_its_earlier_commit(project):
    commit(cwd="surfaces")
    commit()
    assert outcome() == (0, [])
    rename_a_field()
    commit(cwd="surfaces")
    assert outcome() == (1, REMOVED)
    shutil.rmtree("surfaces/.git")
    assert outcome() == (3, ["git/unreadable-ref"])


def test_files_in_git_lfs(project):
    needs("git-lfs")
    git("init", "-b", "main")
    git("lfs", "install", "--local")
    git("lfs", "track", "*.json", "*.wasm", "*.svg", "*.wit")
    commit()
    assert git("show", f"HEAD:{SURFACE}").startswith("version https://git-lfs")
    assert report("diff", "HEAD").json["changes"] == []
    rename_a_field()
    save(WASM, NO_EXPORTS)
    assert sorted(outcome()[1]) == ["diff/export-removed"] * 3 + REMOVED
    commit()
    shutil.rmtree(".git/lfs/objects")
    run = report("diff", "HEAD~")
    assert (run.status, run.codes) == (3, ["git/refused"])
    assert "Git LFS" in run.diagnostics[0]["message"]


def test_an_acceptance_in_the_settings_serves_one_change_once(project):
    def accept(*lines):
        save("planish.toml", f"models = false\naccept = {json.dumps(lines)}\n")

    commit()
    rename_a_field()
    line = "diff/field-removed:todo.main/data/items/due: `due` was removed"
    accept(line.replace("was removed", "became another"))
    assert sorted(outcome()[1]) == [*REMOVED, "diff/stale-accept"]
    accept(line)
    assert outcome() == (0, [])
    commit()
    assert outcome() == (0, ["diff/stale-accept"])
    assert outcome("HEAD~") == (0, [])
    rename_a_field("by", "due")
    commit()
    rename_a_field()
    assert outcome()[0] == 1
    accept(line, line)
    assert outcome() == (0, [])
    accept("diff/field-removed:todo.main/data/items/due")
    assert outcome()[1] == ["settings/invalid"]


@pytest.fixture(params=["dubious ownership", "not a git repository", "bad config"])
def refusal(request, monkeypatch):
    """The starter project in a repository that git refuses, and what git says of it."""
    planish("init", ".")
    commit()
    if request.param == "dubious ownership":
        monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
        monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(save("empty", "").resolve()))
    else:
        save(".git/config" if request.param == "bad config" else ".git/HEAD", "[")
    return request.param


def test_a_git_that_refuses_is_quoted_and_decides_no_check(refusal):
    run = report("diff", "HEAD")
    assert (run.status, run.codes) == (3, ["git/refused"])
    assert refusal in run.diagnostics[0]["message"]
    assert report("check").status == 0
    rename_a_field()
    assert report("check").status == 1
    assert report("build").codes == ["git/refused"]


def test_a_damaged_object_is_not_a_missing_file(project):
    commit()
    id = git("rev-parse", f"HEAD:{SURFACE}")
    Path(f".git/objects/{id[:2]}/{id[2:]}").unlink()
    save(f".git/objects/{id[:2]}/{id[2:]}", "damaged")
    assert outcome() == (3, ["git/refused"])
