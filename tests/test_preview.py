"""The `preview` command: what it writes, where, and what it refuses."""

import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, planish, report, save, snapshot
from toolchain.preview import renderer
from toolchain.preview.page import SIGNATURE

GOLDEN = REPOSITORY / "goldens/welcome/typical.a2ui.json"


@pytest.fixture
def project():
    needs("npm")
    assert planish("init", ".", "--no-mps").status == 0


def test_the_gallery_of_a_project_goes_into_its_own_folder(project, monkeypatch):
    before = snapshot()
    monkeypatch.chdir("surfaces")
    assert report("preview").json["written"] == ["../.planish/preview.html"]
    after = snapshot("..")
    assert after.pop(".planish/preview.html").startswith(SIGNATURE)
    assert after == before


def test_outside_a_project_files_go_to_preview_html():
    needs("npm")
    assert planish("preview", GOLDEN).stdout == "wrote preview.html with 1 screen\n"
    assert list(snapshot()) == ["preview.html"]


def test_without_files_there_must_be_a_project():
    assert report("preview").codes == ["project/not-found"]


def test_an_earlier_gallery_is_replaced_and_the_bytes_repeat(project):
    assert planish("preview", GOLDEN, "--out", "a.html").status == 0
    earlier = Path("a.html").read_bytes()
    assert [planish("preview", "--out", name).status for name in ("a.html", "new/b.html")] == [0, 0]
    assert earlier != Path("a.html").read_bytes() == Path("new/b.html").read_bytes()


@pytest.mark.parametrize("out", ["preview.html", "input.json", "empty", "folder"])
def test_nothing_else_is_overwritten(out):
    save("preview.html", "<!doctype html><p>Mine")
    save("empty", "")
    save("folder/file", "")
    shutil.copy(GOLDEN, "input.json")
    before = snapshot()
    run = report("preview", "input.json", *(() if out == "preview.html" else ("--out", out)))
    message = f"`{out}` exists, and is not an earlier gallery"
    assert (run.status, run.errors) == (1, [("preview/would-overwrite", message)])
    assert snapshot() == before


def test_every_unreadable_file_is_reported_and_nothing_is_written():
    run = report("preview", save("cut.json", "[{"), "gone.json", GOLDEN)
    assert (run.status, run.codes) == (1, ["json/malformed", "file/missing"])
    assert not Path("preview.html").exists()


@pytest.mark.parametrize("content", [None, 7, [], [1], {"messages": 1}, {"version": 2, "id": "a.surface"}])
def test_a_file_with_nothing_to_draw_is_refused(content):
    run = report("preview", save("a.json", content))
    assert run.errors == [("preview/no-surface", "`a.json` holds no A2UI v0.9 `createSurface` message")]


def test_a_case_with_wrong_data_is_refused(project):
    case = save(next(Path("goldens").rglob("*.data.json")), [])
    run = report("preview")
    assert (run.status, {d["file"] for d in run.diagnostics if d["severity"] == "error"}) == (
        1,
        {case.as_posix()},
    )
    assert not Path(".planish/preview.html").exists()


def test_node_is_needed_only_until_the_renderer_is_cached(monkeypatch, tmp_path):
    needs("npm")
    renderer.load_renderer()
    monkeypatch.setenv("PATH", "")
    assert planish("preview", GOLDEN).status == 0
    for name in ("XDG_CACHE_HOME", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(tmp_path / "cache"))
    run = report("preview", GOLDEN)
    assert (run.status, run.codes) == (3, ["client/no-node"])


def test_a_failed_install_is_reported_and_leaves_nothing(monkeypatch, tmp_path):
    needs("npm")
    for name in ("XDG_CACHE_HOME", "LOCALAPPDATA", "npm_config_cache"):
        monkeypatch.setenv(name, str(tmp_path / name))
    monkeypatch.setenv("npm_config_offline", "true")
    run = report("preview", GOLDEN)
    assert (run.status, run.codes) == (3, ["client/install-failed"])
    assert "ENOTCACHED" in "".join(run.diagnostics[0]["notes"])
    assert not list(tmp_path.rglob("package.json"))


def test_a_changed_entry_script_is_bundled_again_and_a_failure_is_reported(monkeypatch):
    needs("npm")
    renderer.load_renderer()
    monkeypatch.setattr(renderer, "ASSETS", shutil.copytree(renderer.ASSETS, Path("assets").resolve()))
    save("assets/entry.js", 'export * from "./absent.js";')
    run = report("preview", GOLDEN)
    assert (run.status, run.codes) == (3, ["preview/bundle-failed"])
    assert "absent.js" in "".join(run.diagnostics[0]["notes"])
