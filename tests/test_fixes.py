"""Running a fix's `argv`, from where the user is, repairs its finding."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, needs, planish, report, save
from tests.tasks.driver import noxfile, shell
from tests.tasks.observing import _observable  # noqa: F401
from tests.test_github import SURFACE
from tests.test_reports import model

GOLDEN = Path("goldens/todo.main/typical.a2ui.json")


def edited_model():
    edit(model(), 'value="Done"', 'value="Finish"')


def edited_surface():
    edit(SURFACE, '"To do"', '"Chores"')


def both_edited():
    edited_model()
    edit(SURFACE, '"Done"', '"Tick"')


def edited_golden():
    edit(GOLDEN, '"Done"', '"Tick"')


def removed_case():
    shutil.copy(GOLDEN, GOLDEN.with_name("other.a2ui.json"))
    commit()


def generating():
    """Commit a task whose name needs quoting in a shell, and its output."""
    save("in", "1")
    noxfile(shell("cp in out", "make(out)", inputs=["in"], outputs=["out"], committed=True))
    assert planish("run").status == 0
    commit()


def stale_output():
    generating()
    save("in", "2")


def edited_output():
    stale_output()
    save("out", "mine")


def executable_output():
    generating()
    os.chmod("out", 0o755)


def shallow_clone():
    commit("Again")
    origin = Path("../origin").resolve()
    Path(".git").rename(origin)
    git("clone", "-q", "--depth=1", origin.as_uri(), "../clone")
    Path("../clone/.git").rename(".git")


def lfs_pointer():
    needs("git-lfs")
    git("lfs", "install", "--local")
    git("lfs", "track", "*.wasm")
    git("add", "--renormalize", ".")
    commit()
    git("remote", "add", "origin", Path.cwd().as_uri())
    save("bundles/todo/todo.wasm", git("show", "HEAD:bundles/todo/todo.wasm") + "\n")


# How to go wrong, the command that finds it, its code, and whether each of its fixes destroys.
CASES = {
    "edited model": (edited_model, "check", "gate/changed", [False]),
    "edited surface": (edited_surface, "check", "gate/changed", [False, True]),
    "edited surface in a build": (edited_surface, "build", "build/hand-edited", [False, True]),
    "both edited": (both_edited, f"adopt {SURFACE}", "adopt/model-moved", [True]),
    "edited golden": (edited_golden, "check", "gate/changed", [True]),
    "missing golden": (GOLDEN.unlink, "check", "gate/missing", [False]),
    "removed case": (removed_case, "check", "gate/orphaned", [False]),
    "no case": (lambda: shutil.rmtree("goldens"), "check", "golden/no-case", [False]),
    "stale output": (stale_output, "run --check", "gate/changed", [False]),
    "executable output": (executable_output, "run --check", "gate/changed", [False]),
    "edited output": (edited_output, "run", "task/output-edited", [True]),
    "shallow clone": (shallow_clone, "diff HEAD~", "git/unreadable-ref", [False]),
    "lfs pointer": (lfs_pointer, "inspect bundles/todo/todo.wasm", "component/lfs-pointer", [False]),
}


@pytest.mark.parametrize(
    ("case", "choice"), [(name, choice) for name, case in CASES.items() for choice in range(len(case[-1]))]
)
def test_a_fix_repairs_its_finding(case, choice, monkeypatch):
    go_wrong, command, code, destroys = CASES[case]
    planish("init", "my project")
    with monkeypatch.context() as inside:
        inside.chdir("my project")
        commit()
        go_wrong()
    gate = ["-C", "my project", *command.split()]
    fixes = next(
        diagnostic["fixes"] for diagnostic in report(*gate).diagnostics if diagnostic["code"] == code
    )
    assert [fix["destroys"] for fix in fixes] == destroys
    program, *arguments = argv = fixes[choice]["argv"]
    assert (planish(*arguments).status if program == "planish" else subprocess.call(argv)) == 0
    assert report(*gate).errors == []
