"""Checkouts as teams keep them: nested projects, dead copies, path variables and leftovers."""

import shutil
import zipfile
from pathlib import Path

import pytest

from tests.driver import edit, planish, report, save
from tests.mps.samples import ID, NODES, model
from toolchain.mps import descriptors


def solution(folder, *ids):
    root = '<modelRoot contentPath="${module}"><sourceRoot location="models" /></modelRoot>'
    save(f"{folder}/s.msd", f'<solution name="s" uuid="u"><models>{root}</models></solution>')
    for id in ids:
        save(f"{folder}/models/{id}.mps", model(id=f"r:{id}").replace("(shop)", f"(shop.{id})"))


def project(folder, *ids):
    save(f"{folder}/.mps/modules.xml", descriptors.print_project(["s/s.msd"]))
    solution(f"{folder}/s", *ids)


def list_module(folder, path):
    edit(f"{folder}/.mps/modules.xml", "</projectModules>", f'<modulePath path="{path}" /></projectModules>')


def inspect(*arguments):
    """The exit status, the ids of the models, and the messages."""
    run = report("inspect", *arguments)
    ids = [found["id"].removeprefix("r:") for found in run.json.get("models", [])]
    return run.status, sorted(ids), [found["message"] for found in run.diagnostics]


def test_projects_are_found_at_any_depth():
    project(".", "a")
    project("samples/one", "b")
    project("samples/one/inner", "c")
    save("only-a-list/.mps/modules.xml", descriptors.print_project(["../shared/s.msd", "../s/s.msd"]))
    solution("shared", "d")
    save(".mps/shelf/old.mps", "shelved")
    assert inspect(".") == (0, ["a", "b", "c", "d"], [])


def test_a_dead_folder_in_a_project_is_one_warning():
    project("code", "a", "b")
    shutil.copytree("code/s", "code/old/s")
    unread = "2 models under `code/old` were not read: they are in no source root of the project's modules"
    assert inspect(".") == (0, ["a", "b"], [unread])


@pytest.mark.parametrize(("copied", "original"), [("code", "code"), ("code/s", "code/s")])
def test_a_copy_beside_a_project_is_one_warning(copied, original):
    project("code", "a", "b")
    shutil.copytree(copied, "copy")
    assert inspect(".") == (0, ["a", "b"], [f"2 models under `copy` repeat the ids of `{original}`"])


def test_a_module_that_is_listed_with_its_copy_is_one_error():
    project(".", "a", "b")
    shutil.copytree("s", "t")
    list_module(".", "$PROJECT_DIR$/t/s.msd")
    assert inspect(".") == (1, [], ["2 models under `t` repeat the ids of `s`"])


def test_a_broken_file_refuses_a_checkout_only_if_a_project_needs_it():
    project("code", "a")
    save("fixtures/broken.mps", "<model")
    assert inspect(".")[:2] == (0, ["a"])
    assert inspect("fixtures")[:2] == (1, [])
    Path("fixtures/broken.mps").rename("code/s/models/broken.mps")
    assert inspect(".")[:2] == (1, [])


@pytest.mark.parametrize("variable", ["${team.home}", "$team.home$"])
def test_a_path_variable(variable):
    project("code", "a")
    for name in "bc":
        solution(f"team/{name}", name)
        list_module("code", f"{variable}/{name}/s.msd")
    unread = "the path uses `${team.home}`, which has no value, so it and 1 more were not read"
    assert inspect("code") == (0, ["a"], [unread])
    assert inspect("code", "--path-variable", "team.home=team") == (0, ["a", "b", "c"], [])
    assert report("inspect", "code", "--path-variable", "team.home=tema").codes == ["file/missing"]
    assert planish("inspect", "code", "--path-variable", "team.home").status == 2


def test_missing_modules_are_one_warning():
    project(".", "a")
    list_module(".", "$PROJECT_DIR$/x.msd")
    list_module(".", "$PROJECT_DIR$/y.msd")
    assert inspect(".") == (0, ["a"], ["the project lists 2 modules that cannot be found: `x.msd`, `y.msd`"])


@pytest.mark.parametrize("content", ["", "\r\n", "\ufeff"])
def test_an_empty_header_with_no_roots_is_a_warning(content):
    project(".", "a")
    save("s/models/gone/.model", content)
    assert inspect(".") == (0, ["a"], ["the `.model` header is empty, so the folder holds no model"])


def test_a_copied_root_is_one_error():
    save("m/.model", model("", content="header"))
    save("m/a.mpsr", model(content="root"))
    save("m/a_REMOTE_1.mpsr", model(content="root"))
    assert inspect("m") == (1, [], ["the node id `a` is already used at m/a.mpsr:19"])


@pytest.mark.parametrize(("old", "new"), [('version="9"', 'version="8"'), (ID, "r:other")])
def test_a_fault_of_every_root_is_one_error(old, new):
    save("m/.model", model("", content="header"))
    for name in "ab":
        save(f"m/{name}.mpsr", model(content="root").replace(old, new))
    assert len(report("inspect", "m").errors) == 1


def test_a_jar_is_read_only_when_it_is_named():
    solution("module", "a")
    save("module/models/b/.model", model("", "r:b", content="header"))
    save("module/models/b/root.mpsr", model(id="r:b", content="root"))
    Path(shutil.make_archive("s-src", "zip", base_dir="module")).rename("s-src.jar")
    shutil.rmtree("module")
    assert inspect("s-src.jar") == (0, ["a", "b"], [])
    assert "-src.jar" in report("inspect", ".").diagnostics[0]["help"]


def test_a_jar_that_cannot_be_read_is_one_error():
    with zipfile.ZipFile("s.jar", "w") as jar:
        jar.writestr("models/a.mpb", "")
        jar.writestr("models/b.mpb", "")
    assert inspect("s.jar") == (1, [], ["`s.jar` cannot be read: its models are in MPS's binary persistence"])
    save("s.jar", Path("s.jar").read_bytes()[:-30])
    assert report("inspect", "s.jar").codes == ["mps/archive"]


def test_a_file_of_another_kind_is_not_called_badly_encoded():
    assert inspect(save("a.png", b"\x89PNG")) == (1, [], ["`a.png` is not an MPS file"])


def test_a_folder_that_is_named_twice_is_read_once():
    project("code", "a")
    assert inspect("code", "--more-models", Path("code/s").resolve()) == (0, ["a"], [])
    assert inspect("code", "--more-models", "gone") == (1, [], ["`gone` does not exist"])


def test_select_by_model():
    project(".", "a", "ab", "c")
    assert inspect(".", "--model", "shop.a") == (0, ["a"], [])
    assert inspect(".", "--model", "*.a*", "--model", "r:c") == (0, ["a", "ab", "c"], [])
    assert inspect(".", "--model", "shop.x") == (1, [], ["there is no model `shop.x`"])


def test_dangling_references():
    targets = ['node="a"', 'node="gone"', 'node="^"', 'to=":a"', 'node="off"', 'to="o:x"', 'to="o:y"']
    nodes = [f'<node concept="c" id="n{n}"><ref role="r" {to} /></node>' for n, to in enumerate(targets)]
    off = '<node concept="c" id="off" role="k"><ref role="r" node="gone" /></node>'
    comment = f'<node concept="c" id="z"><node concept="comment" id="y" role="k">{off}</node></node>'
    run = report("inspect", save("m.mps", model(NODES + "\n".join([*nodes, comment]))), "--dangling")
    reasons = {found["id"]: found["reason"] for found in run.json["dangling"]}
    assert reasons == {"n1": "no-node", "n2": "by-name", "n3": "no-model", "n4": "commented-out"}
    assert run.json["dangling"][0] == {
        "model": "shop",
        "file": "m.mps",
        "line": 26,
        "subject": "Item",
        "id": "n1",
        "role": "like",
        "target": {"model": ID, "node": "gone", "resolve": None},
        "reason": "no-node",
    }
    assert run.json["not_read"] == [{"name": "other", "id": "r:other", "references": 2}]
