"""Links and installs that lead back into the project must lead to the copy."""

import os
import subprocess
import venv
from pathlib import Path

import pytest

from tests.driver import commit, needs, save
from tests.tasks.driver import execute, only
from toolchain.tasks.state import placing


@pytest.fixture(autouse=True)
def _in_a_tree(monkeypatch):
    monkeypatch.setenv("PLANISH_ISOLATION", "tree")


@pytest.fixture
def workspace():
    save("package.json", {"private": True, "workspaces": ["packages/*"]})
    for name, code in (("lib", "module.exports = 'from lib'"), ("app", "console.log(require('@our/lib'))")):
        save(f"packages/{name}/package.json", {"name": f"@our/{name}", "version": "1.0.0"})
        save(f"packages/{name}/index.js", code)
    quiet = ["--offline", "--no-audit", "--no-fund", "--no-update-notifier"]
    subprocess.run([needs("npm"), "install", *quiet], check=True, capture_output=True)
    commit()


def test_an_npm_workspace_sees_only_declared_packages(workspace, monkeypatch):
    assert "Cannot find module '@our/lib'" in execute("node packages/app", "--input=packages/app").stderr
    assert "from lib" in execute("node packages/app", "--input=packages").stderr
    monkeypatch.chdir("packages/app")
    for tools in ([], ["--tool=../../node_modules"]):
        assert "Cannot find module '@our/lib'" in execute("node .", "--input=.", *tools).stderr
    assert "from lib" in execute("node .", "--input=.", "--input=../lib").stderr


def test_an_installed_package_that_loads_a_workspace_reaches_the_original(workspace):
    """This is one of the documented things that a tree cannot see."""
    save("node_modules/loader/index.js", "console.log(require('@our/lib'))")
    assert "from lib" in execute("node node_modules/loader").stderr


FINDER = """
import sys, importlib.util
class Finder:
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, {!r}) if name == "ours" else None
sys.meta_path.append(Finder)
"""


@pytest.mark.parametrize("style", ["path", "finder"])
def test_an_editable_install_imports_from_the_copy(project, style, monkeypatch):
    """Build back ends write one of these two into the venv."""
    venv.create(".venv", symlinks=True)
    (site,) = Path(".venv").glob("lib/*/site-packages")
    save(site / "ours_finder.py", FINDER.format(str(project / "src/ours/__init__.py")))
    save(site / "ours.pth", f"{project}/src" if style == "path" else "import ours_finder")
    save("src/ours/__init__.py", "")
    save("src/ours/part.py", "print('imported', __file__)")
    script = ".venv/bin/python -c 'import ours.part'"
    for inputs in ([], ["--input=src/ours/__init__.py"]):
        assert "ModuleNotFoundError" in execute(script, *inputs).stderr
    said = execute(script, "--input=src").stderr
    assert "imported" in said
    assert str(project) not in said
    # Python's `-I` skips the hook, which is one of the documented things that a tree cannot see.
    assert f"imported {project}" in execute(script.replace("-c", "-I -c")).stderr
    save("member/own", "")
    commit()
    monkeypatch.chdir("member")
    assert "ModuleNotFoundError" in execute(f"../{script}").stderr


def test_an_absolute_path_into_the_project_names_the_copy(project):
    save("declared", "")
    save("other", "")
    assert execute(f"cat {project}/declared", f"--input={project}/declared").status == 0
    assert execute(f"cat {project}/other", f"--input={project}/declared").status == 1


def test_warm_state_is_not_shared_with_the_working_tree():
    save("node_modules/.cache/warm", "")
    save("target/warm", "")
    script = "test ! -e target/warm -a ! -e node_modules/.cache && touch target/new"
    assert execute(script, "--scratch=target").status == 0
    assert os.listdir("target") == ["warm"]


def test_declared_tools_enter_the_key():
    save("vendor/lib.sh", "true")
    execute(". vendor/lib.sh", "--tool=vendor")
    save("vendor/lib.sh", "false")
    assert only(execute(". vendor/lib.sh", "--tool=vendor")) == ("failed", ["changed the tools in vendor"])


def test_an_input_that_changes_before_it_is_copied_fails_the_task(monkeypatch):
    place = placing.place

    def edit_first(*arguments):
        save("input", "new")
        place(*arguments)

    save("input", "old")
    monkeypatch.setattr(placing, "place", edit_first)
    done = execute("cat input", "--input=input")
    assert (done.status, done.codes) == (1, ["task/input-changed"])
