"""Real projects need only inputs and outputs, hit again and in a fresh clone, and go red when broken."""

import os
import re
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, needs, save
from tests.tasks.driver import noxfile, run, statuses
from tests.tasks.projects import PROJECTS

pytestmark = [pytest.mark.observer, pytest.mark.slow]


@pytest.mark.parametrize("real", PROJECTS.values(), ids=PROJECTS)
def test_a_real_project(real, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    create(real)
    git("clone", "-q", ".", tmp_path / "deeper/down/clone")

    assert quiet_run() == {"ran"}
    built = outputs(real)
    assert quiet_run() == {"cached"}
    save("../stranger.txt", "")
    with chdir(tmp_path / "deeper/down/clone"):
        sh(real.install)
        assert quiet_run() == {"cached"}
        assert outputs(real) == built
        if real.outputs:
            git("clean", "-qfdx", "--exclude=node_modules")
            sh(real.plain)
            assert outputs(real) == built

    assert_red_once_broken(real)


@pytest.mark.parametrize("name", ["uv-sync", "cmake", "cargo"])
def test_a_build_by_hand_that_git_does_not_ignore_decides_nothing(name):
    real = PROJECTS[name]._replace(ignored="")
    create(real)
    sh(real.plain)
    assert_red_once_broken(real)
    git("checkout", ".")
    assert run("-j2").status == 0
    assert quiet_run() == {"cached"}


def assert_red_once_broken(real):
    """The edit keeps the file's size and time, so no tool notices it by itself."""
    source = next(name for name, text in real.files.items() if re.search(r"\b111\b", str(text)))
    before = os.stat(source)
    edit(source, "111", "999")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    broken = run("-j2")
    assert {code for code, _ in broken.errors} == {"task/failed"}
    assert "cached" not in statuses(broken).values()


def create(real):
    for program in real.programs:
        needs(program)
    for name, content in real.files.items():
        save(name, content)
    save(".gitignore", "\n".join(real.ignored.split()))
    noxfile(real.noxfile)
    sh(real.lock)
    commit()
    sh(real.install)


def sh(script):
    subprocess.run(script, shell=True, check=True)


def quiet_run():
    """The statuses in a run that passes without a warning."""
    done = run("-j2")
    assert (done.status, done.diagnostics) == (0, []), done.stdout
    return set(statuses(done).values())


def outputs(real):
    return {name: Path(name).read_bytes() for name in real.outputs}
