"""What reports share: `-C`, users' text as text, and one report for each cause."""

import os
import re
import shlex
import signal
import sys
from pathlib import Path

import pytest

from tests.driver import commit, edit, planish, report, save, spawn
from tests.tasks.driver import noxfile, shell
from tests.tasks.observing import _observable  # noqa: F401
from tests.tasks.test_streams import WAIT, live
from tests.test_github import SURFACE, annotated, commands, located
from toolchain.base.diagnostics import inert

CASE = "goldens/todo.main/typical.data.json"
HOSTILE = "a\x1b[2J\r\n::error::b\x9b\u202e\u200f\u061c\u2028##[error]c##vso[task.complete]"
ACTED_ON = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\u200f\u061c\u2028]|##\w*\[|^\s*::error::", re.MULTILINE
)


def model(project="."):
    return next(Path(project).glob("models/solutions/*/models/*/*.mpsr"))


@pytest.mark.parametrize(
    "line",
    [
        "-C a/p check",
        "check -C a/p",
        "-Ca check -C p",
        "-C a -C '' -C p/goldens check",
        "bundle -C a/p pack",
        "-C a bundle pack -C p",
        f"validate {SURFACE} -C a/p",
        "-C a/p run check",
        "run check -C a/p",
        "exec -C a/p -- test -f planish.toml",
        "cache -C a prune",
    ],
)
def test_a_command_runs_as_if_started_in_the_folder(line, tmp_path):
    planish("init", "a/p")
    assert (planish(*shlex.split(line)).status, Path.cwd()) == (0, tmp_path)


def test_the_option_of_a_task_is_not_ours():
    echo = [sys.executable, "-S", save("echo.py", "import sys; print(*sys.argv[1:], end='')")]
    assert planish("exec", "--input", "echo.py", *echo, "-C", "nowhere").stdout == "-C nowhere"


@pytest.mark.parametrize("line", ["-C nowhere check", "check -C nowhere", "-C file bundle pack"])
def test_a_folder_that_cannot_be_entered_is_misuse(line):
    save("file", "")
    run = report(*line.split())
    assert (run.status, run.codes) == (2, ["usage/invalid"])
    assert "cannot enter `" in run.diagnostics[0]["message"]


def test_a_help_line_works_from_where_the_user_is():
    os.mkdir("my work")
    assert planish("-C", "my work", "init", "p").stdout.endswith("in my work/p\n")
    edit(model("my work/p"), 'value="Done"', 'value="Finish"')
    (advice,) = set(re.findall("help: run `planish (.*)`", planish("-C", "my work", "check", "-Cp").stderr))
    assert advice == ('-C "my work/p" build' if os.name == "nt" else "-C 'my work/p' build")
    assert planish(*shlex.split(advice)).status == planish("-C", "my work/p", "check").status == 0


def test_a_run_with_nothing_to_report_loads_no_renderer():
    noxfile(shell("true", inputs=["noxfile.py"]))
    assert spawn("run").status == 0
    loaded = re.findall(r"toolchain\.cli\.(\w+)", spawn("run", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr)
    assert set(loaded) == {"lines", "outcome", "running", "transcript", "usual"}


@pytest.mark.parametrize(
    ("line", "shown"),
    [
        ("naïve 日本 می\u200cخواهم a::b # [x]", "naïve 日本 می\u200cخواهم a::b # [x]"),
        ("a\tb\x1b\x85\u202e\u200e", r"a\tb\x1b\x85\u202e\u200e"),
        ("  ::stop-commands::x", r"  \x3a:stop-commands::x"),
        ("x ###[error] ##teamcity[y]", r"x ###\x5berror] ##teamcity\x5by]"),
    ],
)
def test_only_what_would_be_acted_on_is_escaped(line, shown):
    assert inert(line) == shown


def assert_inert(run):
    assert ACTED_ON.findall(run.stdout + run.stderr) == []


@pytest.mark.parametrize("name", commands())
@pytest.mark.posix
def test_a_hostile_argument_stays_text_in_every_command(name, monkeypatch):
    planish("init", HOSTILE)
    monkeypatch.chdir(HOSTILE)
    (formats,) = (option.type.choices for option in commands()[name].params if option.name == "format")
    for format in formats:
        for words in ([HOSTILE], [HOSTILE] * 2, [f"--{HOSTILE}"], ["-C", HOSTILE]):
            assert_inert(planish(*name.split(), "--format", format, *words))


@pytest.mark.parametrize("format", ["text", "json"])
@pytest.mark.posix
def test_hostile_names_and_values_stay_text_when_commands_do_their_work(format):
    def shows(*words):
        run = planish(*words, "--format", format)
        assert_inert(run)
        assert re.search(r"##\\(x5b|u005b)error", run.stdout + run.stderr), run

    shows("init", HOSTILE, "--no-mps")
    planish("init", ".", "--no-mps")
    commit()
    edit(SURFACE, '"Done"', '"##[error]\u202e"')
    shows("check")
    planish("build", "--force")
    shows("preview", "--out", f"{HOSTILE}.html")
    shows("bundle", "pack", "--out", f"{HOSTILE}.out")
    zip = next(Path(f"{HOSTILE}.out").glob("*.zip"))
    shows("bundle", "keygen", HOSTILE)
    shows("bundle", "sign", zip, "--key", f"{HOSTILE}.key")
    shows("bundle", "verify", zip, "--key", f"{HOSTILE}.pub")
    shows("bundle", "stage", zip, f"{HOSTILE}.store")
    shows(
        "act",
        SURFACE,
        save("action.json", {"name": "add", "surfaceId": "todo.main", "context": {"text": HOSTILE}}),
    )
    planish("init", "mps")
    edit(model("mps"), 'value="Done"', 'value="##[error]&#x202e;"')
    shows("inspect", "mps/models")
    shows("-C", HOSTILE, "validate", save(f"{HOSTILE}/{HOSTILE}", []).name)


@pytest.mark.parametrize("format", ["text", "json", "github"])
@pytest.mark.posix
def test_hostile_names_stay_text_in_tasks_and_controls(format):
    save("src/a", "")
    name = "t##[error]"
    control = f"control({name!r}, task={name!r}, file='src/a', append='x', expect='bad')\n"
    noxfile(shell("test ! -s src/a || ! echo bad", name, inputs=["src"]) + control)
    planish("run")
    save(f"src/{HOSTILE}", "")
    receipt = f"../{Path.cwd().name}{HOSTILE}"
    for words in (["run", "--dry-run"], ["run", "--receipt", receipt], ["receipt", receipt], ["controls"]):
        run = planish(*words, "--format", format)
        assert (run.status, "error]" in run.stdout) == (0, True), run
        assert_inert(run)
    assert_inert(planish("graph"))
    assert_inert(planish("graph", "--mermaid"))


@pytest.mark.posix
def test_a_hostile_name_stays_text_on_the_board_of_a_terminal(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    noxfile(shell(WAIT, "t##[error]", cache=False))
    with live("run", columns=80) as running:
        running.shows("running   t##\\x5berror]")
        save("go", "")
        assert "##[" not in running.rest()


@pytest.mark.posix
def test_watching_keeps_names_as_text_and_its_advice_working():
    planish("init", "p")
    save(f"p/{CASE}", {HOSTILE: 1})
    with live("-C", "p", "build", "--watch") as watching:
        watching.shows("##\\x5berror")
        edit(f"p/{SURFACE}", '"To do"', '"Chores"')
        watching.shows("`planish -C p adopt ")
        watching.process.send_signal(signal.SIGINT)
        assert ACTED_ON.findall(watching.rest()) == []


@pytest.mark.posix
def test_json_keeps_the_values_that_it_escapes():
    assert report("validate", save(HOSTILE, [])).diagnostics[0]["file"] == HOSTILE


@pytest.mark.posix
def test_the_output_of_a_task_and_of_lower_is_unchanged():
    assert planish("exec", "cat", save("file", HOSTILE)).stdout == HOSTILE
    planish("init", ".")
    edit(CASE, "Water the plants", "\\u200f##[x]")
    assert planish("build").status == 0
    assert planish("lower", SURFACE, CASE).stdout == Path(CASE.replace("data", "a2ui")).read_text("utf-8")


@pytest.fixture
def many_cases():
    """A project with six cases of ten rows."""
    planish("init", ".")
    for case in ("typical", *"abcde"):
        rows = [{"id": id, "text": f"{case} {id}", "state": "open", "due": None} for id in range(10)]
        save(CASE.replace("typical", case), {"items": rows, "new": {}})
    assert planish("build").status == 0
    commit()


def test_a_renamed_field_is_reported_once(many_cases):
    edit(model(), 'value="state"', 'value="stage"')
    text = planish("check").stderr
    assert (
        "error[value/missing-key]: the key `stage` is missing\n"
        "  --> goldens/todo.main/a.data.json:3\n"
        "  at: /items/0/stage\n"
        "  expected: enum { open, done }\n"
        "  note: found 60 times, in 6 files; `--format json` lists them all\n"
        "  note: also at goldens/todo.main/a.data.json:9 (/items/1/stage)\n"
    ) in text
    assert "  help: add `stage`; only a key whose type is an option may be left out\n" in text
    assert re.findall(r"^error\[(value/.*?)\]", text, re.MULTILINE) == [
        "value/missing-key",
        "value/unknown-key",
    ]
    assert len(text.splitlines()) <= 40
    assert annotated("check") == [SURFACE, *["goldens/todo.main/a.data.json"] * 2]
    assert len(report("check").errors) == len(located(planish("check", "--format", "sarif").json)) == 121


def test_rows_with_different_values_share_a_cause(many_cases):
    for path in Path("goldens").rglob("*.data.json"):
        save(path, re.sub(r'"text": "\w+ (\d)"', r'"text": \1', path.read_text()))
    assert len(annotated("check")) == 1


def test_a_changed_surface_comes_before_its_goldens(many_cases):
    edit(model(), 'value="Done"', 'value="Finish"')
    assert annotated("check") == [SURFACE, "goldens/todo.main/a.a2ui.json"]


def test_missing_goldens_share_a_cause(many_cases):
    for path in Path("goldens").rglob("*.a2ui.json"):
        path.unlink()
    assert len(annotated("check")) == 1


def test_different_mistakes_are_not_folded():
    planish("init", ".")
    save(CASE, {"items": [], "new": {}, "one": 1, "two": 2, "three": 3})
    assert len(annotated("check")) == 3
