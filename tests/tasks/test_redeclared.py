"""An output that no task declares any more is missing from a clean checkout, and so from this one."""

from pathlib import Path

import pytest

from tests.driver import commit, git, save
from tests.tasks.driver import displaced, execute, nox, noxfile, run, shell

pytestmark = pytest.mark.observer

READER = shell("cat gen/old", inputs=["gen"])


@pytest.fixture(autouse=True)
def _ignored():
    save(".gitignore", "gen")
    commit()


def writer(name, file):
    return shell(f"mkdir -p gen; echo made > gen/{file}", name, outputs=[f"gen/{file}"])


@pytest.mark.parametrize("name", ["make", "renamed"])
def test_a_reader_does_not_pass_on_an_output_that_is_no_longer_made(name):
    noxfile(writer("make", "old") + READER)
    assert run().status == 0
    noxfile(writer(name, "new") + READER)
    assert sorted(run().codes) == ["task/displaced", "task/failed"]
    assert displaced() == ["made\n"]


def test_a_renamed_task_takes_over_its_outputs():
    noxfile(shell("mkdir gen; touch gen/old", "make", outputs=["gen"]))
    assert run().status == 0
    noxfile(shell("mkdir gen; touch gen/new", "renamed", outputs=["gen"]))
    assert run().codes == []
    assert [path.name for path in Path("gen").iterdir()] == ["new"]


@pytest.mark.parametrize("claim", ["edited", "tracked", "not ignored", "another noxfile", "exec"])
def test_an_earlier_output_stays_if_it_is(claim):
    noxfile(writer("make", "old"))
    if claim == "exec":
        assert execute("mkdir gen; echo made > gen/old", "--output=gen").status == 0
    else:
        assert run().status == 0
    if claim == "edited":
        save("gen/old", "mine")
    if claim == "tracked":
        git("add", "--force", "gen")
    if claim == "not ignored":
        save(".gitignore", "")
    file = "other.py" if claim == "another noxfile" else "noxfile.py"
    noxfile(READER, file)
    assert nox("-f", file).status == 0
    assert displaced() == []
