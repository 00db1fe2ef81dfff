from pathlib import Path

import pytest

from tests.driver import planish, report, save, snapshot
from tests.tasks.driver import noxfile, run, shell, statuses

GRAPH = shell(
    "mkdir -p out warm; cp src/a warm/a; cp warm/a out/a",
    "gen",
    inputs=["src"],
    outputs=["out"],
    scratch=["warm"],
) + shell(
    "grep -qx good out/a || { echo not good; exit 1; }; cat ../corpus/g",
    "test",
    requires=["gen"],
    corpora=["../corpus"],
)


@pytest.fixture(autouse=True)
def _files():
    save("src/a", "good\n"), save("src/unused", "x"), save("../corpus/g", "golden"), save("undeclared", "x")


def control(**options):
    noxfile(GRAPH + f"control('c', **{ {'task': 'test', 'expect': 'not good', **options}!r})")


@pytest.mark.parametrize(
    "fault",
    [
        {"file": "src/a", "replace": ("good", "bad")},
        {"file": "out/a", "replace": ("good\n", "good!")},
        {"file": "../corpus/g", "delete": True, "expect": "No such file"},
    ],
)
def test_a_fault_is_caught_and_its_log_is_kept(fault):
    control(**fault)
    done = report("controls")
    assert (done.status, done.json["controls"]) == (
        0,
        [{"name": "c", "task": "test", "caught": True, "log": ".planish/controls/c.log"}],
    )
    assert fault.get("expect", "not good") in Path(".planish/controls/c.log").read_text()


@pytest.mark.parametrize(
    ("fault", "code"),
    [
        ({"file": "src/a", "append": "more\n"}, "control/survived"),
        ({"file": "src/a", "replace": ("good", "bad"), "expect": "test"}, "control/wrong-failure"),
        ({"file": "src/a", "replace": ("absent", "bad")}, "control/not-planted"),
        ({"file": "undeclared", "delete": True}, "control/not-planted"),
        ({"file": "../../../../../../../../../../etc/hostname.none", "append": "x"}, "control/not-planted"),
        ({"file": "src/a", "delete": True, "task": "tset"}, "task/unknown"),
    ],
)
def test_a_control_that_proves_nothing_fails_and_leaves_all_as_it_was(fault, code):
    def outside_planish():
        return {name: content for name, content in snapshot("..").items() if ".planish/" not in name}

    control(**fault)
    assert run().status == 0
    before = outside_planish()
    assert (report("controls").codes, outside_planish()) == ([code], before)
    assert statuses(run()) == {"gen": "cached", "test": "cached"}
    assert (run("--force").status, Path("out/a").read_text()) == (0, "good\n")


@pytest.mark.parametrize(
    ("file", "why"),
    [("src/gone", "does not exist"), ("undeclared", "is not among the files that `test` declares")],
)
def test_a_missing_file_is_told_from_an_undeclared_one(file, why):
    control(file=file, append="x")
    (found,) = report("controls").json["diagnostics"]
    assert found["message"].endswith(f"the fault cannot be planted: `{file}` {why}")


def test_a_fault_is_never_planted_through_a_link_to_a_tool():
    save("vendor/tool", "real")
    noxfile(
        shell("true", inputs=["src"], tools=["vendor"])
        + "control('c', task='t', file='vendor/tool', append='x', expect='x')"
    )
    assert (report("controls").codes, Path("vendor/tool").read_text()) == (["control/not-planted"], "real")


def test_a_task_that_fails_anyway_proves_nothing():
    control(file="src/a", append="x")
    save("src/a", "bad\n")
    assert report("controls").codes == ["control/no-baseline"]


def test_no_control_is_no_pass():
    noxfile(GRAPH)
    assert report("controls").codes == ["control/none"]


def test_the_starter_projects_control_is_caught():
    assert planish("init", ".").status == 0
    assert report("controls", "--receipt", "r").status == report("receipt", "r").status == 0


def test_the_name_of_a_task_that_hangs_is_not_the_expected_text():
    # On a busy machine even the run without the fault may need longer.
    for seconds in (0.3, 3, 30):
        task = shell("grep -qx good src/a || sleep 60", "lint", inputs=["src"], timeout=seconds)
        noxfile(task + "control('c', task='lint', file='src/a', replace=('good', '\\udcff'), expect='lint')")
        if (codes := report("controls").codes) != ["control/no-baseline"]:
            break
    assert codes == ["control/wrong-failure"]


def test_the_failure_of_a_requirement_catches_nothing():
    save("copy", "good\n")
    tasks = shell("cp src/a copy", "gen", inputs=["src"], outputs=["copy"], committed=True)
    tasks += shell("true", inputs=["src"], requires=["gen"])
    noxfile(tasks + "control('c', task='t', file='src/a', append='x', expect='gate/changed')")
    why = "control `c`: `t` never ran, because `gen` failed before it"
    assert report("controls").errors == [("control/wrong-failure", why)]


def test_a_text_that_a_passing_run_has_too_catches_nothing():
    control(file="../corpus/g", append="x", expect="golden")
    why = "control `c`: `test` says `golden` even when it passes"
    assert report("controls").errors == [("control/wrong-failure", why)]
