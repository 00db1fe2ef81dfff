"""Tasks that affect each other with no `requires`, and a store that holds the project."""

from pathlib import Path

import pytest

from tests.driver import commit, save
from tests.tasks.driver import execute, noxfile, only, run, shell, statuses

pytestmark = pytest.mark.observer

REWRITE = "sleep 0.1; cp word src/a"


@pytest.mark.parametrize("jobs", ["-j1", "-j3"])
@pytest.mark.parametrize(
    "writer",
    [
        pytest.param({"cache": False}, id="uncached"),
        pytest.param({"inputs": ["word", "src"]}, id="formatter"),
        pytest.param({"inputs": ["word"], "outputs": ["src/a"]}, id="generator"),
    ],
)
def test_no_pass_is_replayed_for_files_that_an_earlier_task_rewrites(writer, jobs):
    save("word", "good"), save("src/a", "good")
    checks = [shell("grep -q good src/a", name, inputs=["src"]) for name in ("before", "after")]
    noxfile(shell(REWRITE, "write", **writer) + "".join(checks))
    assert run("before", "after").status == 0
    save("word", "bad")
    done = run(jobs, "before", "write", "after")
    # A task that declares what it writes goes before its readers.
    before = "failed" if "outputs" in writer else "cached"
    assert statuses(done) == {"before": before, "write": "ran", "after": "failed"}


def test_one_job_keeps_the_order_of_the_names():
    note = {name: f"echo {name} >> ../order" for name in "abc"}
    noxfile(shell(note["a"], "a") + shell(note["b"], "b", requires=["a"]) + shell(note["c"], "c"))
    assert run("-j1", "b", "c").status == 0
    assert Path("../order").read_text().split() == ["a", "b", "c"]


@pytest.mark.parametrize("folder", [".", ".."])
def test_a_store_around_the_project_hides_none_of_it(folder, monkeypatch):
    monkeypatch.setenv("PLANISH_CACHE", folder)
    save("a", "a")
    assert execute("cat a").codes == ["task/undeclared-input"]
    assert [only(execute("ls; cat a", "--input", "."))[0] for _ in range(2)] == ["ran", "cached"]


@pytest.mark.parametrize("jobs", ["-j1", "-j2"])
@pytest.mark.parametrize("committed", [False, True])
def test_a_checker_that_is_declared_first_sees_what_its_generator_writes(jobs, committed):
    save("src/main", "good")
    noxfile(
        shell("! grep -r bad src", "lint", inputs=["src"])
        + shell(REWRITE, "write", inputs=["word"], outputs=["src/a"], committed=committed)
    )
    for word, verdict in [("good", 0), ("bad", 1), ("bad", 1), ("good", 0)]:
        save("word", word)
        assert run(jobs).status == verdict


def test_two_tasks_that_raced_for_a_shared_folder_hit_afterwards(tmp_path):
    """Both write the tag, but only the first makes the folder, as with cargo."""
    found_missing = tmp_path / "found-missing"
    wait = "until test -d {}; do sleep 0.01; done"
    first = f"{wait.format(found_missing)}; mkdir -p b"
    second = f"mkdir -p {found_missing}; {wait.format(tmp_path / 'made')}"
    tasks = [
        shell(f"test -f b/tag || {{ {first}; mkdir -p {tmp_path}/made; echo > b/tag; }}; echo > b/1", "one"),
        shell(f"test -d {found_missing} || {{ {second}; echo > b/tag; }}; echo > b/2", "two"),
    ]
    noxfile("".join(tasks))
    save(".gitignore", "b")
    commit()
    assert run("-j2").status == 0
    assert statuses(run("-j2")) == {"one": "cached", "two": "cached"}


def test_two_commands_of_one_build_tool_are_done_once_from_their_first_run():
    save("cargo", "#!/bin/sh\necho $1 >> ../started; mkdir -p target; echo $1 > target/tag\n").chmod(0o755)
    noxfile("".join(shell(f"./cargo {name}", name, inputs=["cargo"]) for name in ("build", "test")))
    assert run("-j2").status == 0
    assert Path("../started").read_text().split() == ["build", "test"]


def test_a_shared_folder_is_still_known_while_one_of_its_writers_runs(tmp_path):
    """`brief` ends while `one` runs, which is when `two` gets its turn."""
    wait = "until test -d {}; do sleep 0.01; done"
    write = "echo {0} >> ../started; mkdir -p b; echo {0} > b/tag"
    noxfile(
        shell(f"{write.format('one')}; mkdir -p {tmp_path}/running; sleep 0.3", "one")
        + shell(wait.format(tmp_path / "running"), "brief")
        + shell(write.format("two"), "two")
    )
    save(".gitignore", "b")
    commit()
    assert run("-j1").status == 0
    (tmp_path / "running").rmdir()
    save("../started", "")
    assert run("-j2", "--force").status == 0
    assert Path("../started").read_text().split() == ["one", "two"]
