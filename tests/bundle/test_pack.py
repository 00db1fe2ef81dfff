import base64
import hashlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, link, needs, planish, report, save, snapshot, spawn


def identity(*arguments):
    run = report("bundle", "pack", *arguments)
    assert run.status == 0, run.stdout
    return run.json["identity"]


def test_the_manifest_and_the_zip_have_pinned_bytes(plain):
    manifest = json.loads((plain / "plugin.json").read_bytes())
    assert list(manifest) == ["format", "id", "version", "metadata", "components", "resources"]
    assert manifest["resources"][:2] == [
        {"path": "assets-b.txt", "sha256": hashlib.sha256(b"").hexdigest(), "size": 0, "kind": "data"},
        {
            "path": "assets/a.txt",
            "sha256": hashlib.sha256(b"one\ntwo\n").hexdigest(),
            "size": 8,
            "kind": "asset",
        },
    ]
    Path("src/assets/a.txt").chmod(0o755)
    env = {"TZ": "Asia/Tokyo", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        spawn(
            "bundle", "pack", "src", "--out", "again", env=env, umask=0o077 if os.name == "posix" else -1
        ).status
        == 0
    )
    for folder in ("dist", "again"):
        assert (
            hashlib.sha256(Path(folder, "plain-1.0.0.zip").read_bytes()).hexdigest()
            == "13fe74b125a96f6934ec46e29caaa00156e0e99555261c7d5d1d48fe7042903d"
        )


def test_folder_zip_and_the_documented_one_liner_agree(plain):
    needs("sha256sum")
    line = re.search(
        r"^find .*sha256sum$", (REPOSITORY / "docs/reference/bundles.md").read_text("utf-8"), re.MULTILINE
    )[0]
    digest = (
        subprocess.run(line, shell=True, cwd=plain, capture_output=True, check=True)
        .stdout.split()[0]
        .decode()
    )
    assert [planish("bundle", "id", path).stdout for path in (plain, f"{plain}.zip")] == [
        f"sha256:{digest}\n"
    ] * 2


def test_a_byte_a_rename_or_an_intent_changes_the_identity(demo):
    seen = [identity()]
    for change in [
        lambda: save("bundles/todo/assets/more.txt", "a"),
        lambda: save("bundles/todo/assets/more.txt", "b"),
        lambda: Path("bundles/todo/assets/more.txt").rename("bundles/todo/assets/less.txt"),
        lambda: edit(next(Path("models/solutions").rglob("*.mpsr")), 'value="Done"', 'value="Finish"'),
    ]:
        change()
        assert planish("build").status == 0
        seen.append(identity())
    assert len(set(seen)) == len(seen)
    assert sorted(path.name for path in Path("dist").iterdir()) == [
        "example.todo-0.1.0",
        "example.todo-0.1.0.zip",
    ]


def test_a_drifted_view_is_not_packed(demo):
    edit("surfaces/todo.main.surface.json", "To do", "Todo")
    assert (report("bundle", "pack").codes, Path("dist").exists()) == (["gate/changed"], False)


def test_calls_are_checked_against_wit_and_then_against_the_binary(demo):
    edit(next(Path("models/solutions").rglob("*.mpsr")), "#add", "#append")
    assert planish("build").status == 0
    assert report("check").codes == ["call/missing-function"]
    edit("bundles/todo/wit/todo.wit", "add:", "append:")
    assert report("check").codes == []
    assert (report("bundle", "pack").codes, Path("dist").exists()) == (["call/missing-function"], False)


def test_a_view_that_is_no_surface_and_a_surface_that_is_no_view(demo):
    edit("bundles/todo/bundle.toml", '"todo.main"', '"todo.man"')
    assert report("check").codes == ["project/unknown-surface", "call/unchecked"]


def key():
    assert planish("bundle", "keygen", "k").status == 0
    return Path("k.key").read_text()


@pytest.mark.parametrize(
    ("change", "code"),
    [
        (lambda: save("src/assets/.env", "x"), "package/litter"),
        (lambda: save("src/assets/in/Thumbs.db", "x"), "package/litter"),
        (lambda: save("src/assets/A.txt", "x"), "manifest/resource-path-invalid"),
        (lambda: save("src/assets/aux.txt", "x"), "manifest/resource-path-invalid"),
        (lambda: link("src/assets/link", "a.txt"), "package/not-a-file"),
        (
            lambda: link("src/assets", Path("src/assets").rename("real").resolve()),
            "package/not-a-file",
        ),
        (lambda: Path("src/assets-b.txt").unlink(), "package/resource-missing"),
        (lambda: edit("src/bundle.toml", '"assets/"', '"assets"'), "package/not-a-file"),
        (lambda: edit("src/bundle.toml", '"assets-b.txt"', '"../x"'), "manifest/resource-path-invalid"),
        (
            lambda: edit("src/bundle.toml", '"assets-b.txt"', '"Plugin.json"'),
            "manifest/resource-path-invalid",
        ),
        (lambda: edit("src/bundle.toml", "1.0.0", "1.0"), "manifest/invalid"),
        (lambda: edit("src/bundle.toml", '"plain"', '"../plain"'), "manifest/invalid"),
        (lambda: edit("src/bundle.toml", "2.0", "2027-01-02"), "manifest/invalid"),
        (lambda: edit("src/bundle.toml", "kind", "sha256"), "manifest/unknown-key"),
        (lambda: save("src/assets/k.json", {"key": key()}), "package/private-key"),
        (lambda: save("src/assets/k.txt", key().encode("utf-16")), "package/private-key"),
        (lambda: save("src/assets/k.der", base64.b64decode(key().split("-----")[2])), "package/private-key"),
        (lambda: edit("src/bundle.toml", "2.0", json.dumps(key())), "package/private-key"),
        (lambda: save("dist/plain-1.0.0/mine.txt", "x"), "package/output-exists"),
        (lambda: save("dist/plain-1.0.0/assets/a.txt", "edited"), "package/output-exists"),
        (lambda: save("dist/plain-1.0.0.zip", "mine"), "package/output-exists"),
    ],
)
def test_a_refused_pack_leaves_the_output_as_it_was(plain, change, code):
    change()
    before = snapshot("dist")
    assert (report("bundle", "pack", "src").codes, snapshot("dist")) == ([code], before)


def test_a_mistake_in_the_recipe_has_its_line(plain):
    edit("src/bundle.toml", '"data"', '"dta"')
    (diagnostic,) = report("bundle", "pack", "src").diagnostics
    assert (diagnostic["line"], diagnostic["help"]) == (11, "did you mean `data`?")


def test_a_dot_file_is_packed_when_listed_singly(plain):
    save("src/assets/.keep", "x")
    edit("src/bundle.toml", "[[resource]]", '[[resource]]\npath = "assets/.keep"\n[[resource]]')
    identity("src")
    assert (plain / "assets/.keep").read_text() == "x"


def test_a_recipe_saved_on_windows_gives_the_same_bundle(plain):
    first = identity("src")
    shutil.move("src/assets-b.txt", "b.txt")
    text = Path("src/bundle.toml").read_text() + "from = '..\\b.txt'\n"
    save("src/bundle.toml", text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert identity("src") == first


def test_text_about_keys_is_no_key(plain):
    save("src/assets/en.yaml", "-----END PRIVATE KEY-----\r\n" + "label: Save\r\n" * 100)
    assert identity("src")


def test_a_file_in_the_way_of_the_output_is_named(plain):
    assert report("bundle", "pack", "src", "--out", save("o", "")).errors == [
        ("file/not-a-folder", "`o` is a file, where a folder is needed")
    ]


def test_the_call_check_cannot_be_lost_by_accident(demo):
    edit("bundles/todo/bundle.toml", 'world = "todo"', "")
    edit("bundles/todo/wit/todo.wit", "world todo", "world host {}\nworld todo")
    Path("bundles/group").mkdir()
    Path("bundles/todo").rename("bundles/group/todo")
    assert report("check").codes == ["wit/unknown-world"]
    save("planish.toml", 'bundles = "bundels"')
    assert report("check").codes == ["settings/invalid"]


def test_a_component_can_switch_on_a_feature(demo):
    edit("bundles/todo/wit/todo.wit", "add:", "@unstable(feature = beta) add:")
    assert report("check").codes == ["call/missing-function"]
    edit("bundles/todo/bundle.toml", "views =", 'features = ["beta"]\nviews =')
    assert report("check").codes == []


@pytest.mark.parametrize("path", ["bundles/todo/todo.wasm", "bundles/todo/wit/deps/host.wit"])
def test_exports_can_come_from_standard_input(demo, path):
    assert planish("inspect", "-", stdin=Path(path).read_bytes()).json == planish("inspect", path).json


def test_the_report_on_several_folders_does_not_depend_on_the_hash_seed():
    recipe = 'id = "plain"\nversion = "1.0.0"\n'
    for name in "abcdefgh":
        recipe += f'[[resource]]\npath = "{name}/"\n'
        Path("src", name).mkdir(parents=True)
    save("src/bundle.toml", recipe)
    for seed in ("1", "2"):
        run = spawn("bundle", "pack", "src", "--format=json", env={"PYTHONHASHSEED": seed})
        assert [d["message"] for d in run.diagnostics] == ["the folder `src/a` holds no files"]


def test_a_resource_that_is_not_built_yet_has_a_way_out(plain):
    Path("src/assets-b.txt").unlink()
    (found,) = report("bundle", "pack", "src").json["diagnostics"]
    assert found["help"] == "build it first, with `planish run` if a task makes it, or correct the path"
