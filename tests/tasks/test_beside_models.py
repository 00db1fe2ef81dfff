"""What MPS writes beside the models counts only where a task may use it."""

import sys
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, planish, save, spawn

pytestmark = pytest.mark.observer

WRITTEN_BY_MPS = [
    "models/.mps/workspace.xml",
    "models/.mps/shelf/a.patch",
    "models/.mps/vcs.xml",
    "models/languages/planish.surface/source_gen/Language.java",
    "models/languages/planish.surface/source_gen.caches/generated",
    "models/solutions/p/classes_gen/A.class",
]


@pytest.fixture(autouse=True)
def _project(monkeypatch):
    assert planish("init", "p").status == 0
    monkeypatch.chdir("p")


def statuses(*arguments):
    run = spawn("run", *arguments, "--format", "json")
    return {task["name"]: task["status"] for task in run.json["tasks"]}


def test_opening_and_making_the_project_keeps_the_cache_and_the_receipt():
    commit()
    save(WRITTEN_BY_MPS[0], "<project />")
    assert statuses("check", "--receipt", "../evidence")["check"] == "ran"
    for path in WRITTEN_BY_MPS:
        save(path, "new")
    assert statuses("check")["check"] == "cached"
    assert spawn("receipt", "../evidence").status == 0
    git("clone", "-q", ".", "../clone")
    assert spawn("receipt", "../evidence", cwd="../clone").status == 0

    edit("models/.mps/modules.xml", 'folder=""', 'folder="ours"')
    assert spawn("receipt", "../evidence").status == 1
    assert spawn("run", "check", "--check").status == 0


def test_a_task_that_may_use_some_of_those_files_sees_them_come():
    script = "import glob; assert not glob.glob('models/**/*.java', recursive=True)"
    declaration = f'command("java", {[sys.executable, "-c", script]}, inputs=["**/*.{{py,java}}"])\n'
    save("noxfile.py", Path("noxfile.py").read_text() + declaration)
    assert statuses("java") == {"java": "ran"}
    assert statuses("check")["check"] == "ran"
    save(WRITTEN_BY_MPS[0], "<project />")
    assert statuses("check")["check"] == "cached"
    save(WRITTEN_BY_MPS[3], "class Language {}")
    assert statuses("java") == {"java": "failed"}
