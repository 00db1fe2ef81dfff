"""Tasks as nox sessions: declaring, selecting, scheduling and drawing them."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.driver import planish, report, save
from tests.tasks.driver import execute, nox, noxfile, only, run, shell, statuses
from toolchain.tasks.graph import patterns

PYTHON = "{}.{}".format(*sys.version_info)


@pytest.mark.parametrize(
    ("text", "code", "message"),
    [
        (
            shell("", "a", requires=["b"]) + shell("", "b", requires=["a"]),
            "task/cycle",
            "tasks require each other in a cycle: a -> b -> a",
        ),
        (shell("", requires=["x"]), "task/unknown", "`t` requires `x`, but there is no such task"),
        (
            shell("", "a", outputs=["dist"]) + shell("", "b", outputs=["dist/*.js"]),
            "task/output-conflict",
            "`b` and `a` both write `dist/*.js`",
        ),
        (shell("", input=["a"]), "task/invalid", "`t`: `input` is not an option; did you mean `inputs`?"),
        (shell("", outputs=["*.py"]), "task/invalid", "`t`: its outputs match `noxfile.py` itself"),
        (shell("", timeout="5"), "task/invalid", "`t`: `timeout` must be a positive number of seconds"),
        (shell("", ""), "task/invalid", "'' cannot be the name of a task"),
        (
            "@task('x')\ndef t(session): ...",
            "task/invalid",
            '`task` decorates a function; to name it, write `@task(name="...")`',
        ),
        ("1 / 0", "task/noxfile-failed", "the noxfile raised ZeroDivisionError: division by zero"),
        ("raise SystemExit(0)", "task/noxfile-failed", "the noxfile raised SystemExit: 0"),
        (shell("true", outputs=["a"]), "task/missing-output", "`t` passed, but did not write its output `a`"),
    ],
)
def test_a_mistake_is_named_at_its_line(text, code, message):
    noxfile(text)
    done = run()
    assert (done.status, done.errors) == (1, [(code, message)])
    assert done.diagnostics[0]["line"] in (3, 4)


@pytest.mark.parametrize("output", ["../x", "/x", ".", "**", "*", ".git/x", ".planish", ""])
def test_an_output_lies_within_the_project(output):
    assert execute("true", f"--output={output}").codes == ["task/invalid"]


def test_a_run_with_no_noxfile_or_one_that_vanishes_does_not_pass():
    assert (run().status, run().codes) == (1, ["task/no-noxfile"])
    noxfile("import os; os._exit(0)")
    assert (run().status, run().errors) == (1, [("task/noxfile-failed", "the noxfile ended its own process")])


def test_check_does_not_pass_over_a_plain_session():
    noxfile(shell("true") + "@nox.session(python=False)\ndef plain(session): open('ran', 'w'); 1 / 0")
    done = run("--check")
    assert (statuses(done), Path("ran").exists()) == ({"t": "ran", "plain": "failed"}, False)


def test_a_missing_cwd_is_named(isolation):
    noxfile(shell("true", cwd="gone"))
    done = run()
    assert done.errors == [("task/invalid", "`t`: its `cwd`, `gone`, is not a folder")]


@pytest.mark.parametrize(
    ("glob", "matching", "others"),
    [
        ("src", ["src", "src/a/b"], ["src2", "a/src"]),
        ("./src/", ["src/.a"], []),
        ("*.py", ["a.py", ".a.py"], ["src/a.py", "a.pyc", "../a.py"]),
        ("**/*.py", ["a.py", "a/b/c.py"], ["../a.py"]),
        ("a/*", ["a/b", "a/b/c"], ["b/a/c"]),
        ("{a,b/c}/?.[ch]", ["a/x.c", "b/c/x.h"], ["b/x.c", "a/xy.c"]),
        ("[!a-c]", ["d"], ["b"]),
        ("app/[id].tsx", ["app/[id].tsx", "app/i.tsx"], []),
        ("src\\*.c", ["src/a.c"], []),
    ],
)
def test_patterns(glob, matching, others):
    assert [path for path in matching + others if patterns.parse(glob).matches(path)] == matching


def test_paths_made_from_the_noxfiles_own_place_are_relative():
    noxfile("import os\nhere = os.getcwd()\ncommand('t', ['true'], inputs=[here, f'!{here}/a', here + '2'])")
    assert report("graph").json["tasks"][0]["inputs"] == [".", "!a", f"{os.getcwd()}2"]


def test_selecting_by_name_tag_default_and_shard():
    noxfile(
        shell("true", "base", default=False)
        + shell("true", "a", tags=["quick"], requires=["base"])
        + shell("true", "b", requires=["base"])
        + shell("true", "c", tags=["quick"])
        + shell("true", "manual", default=False)
    )
    assert list(statuses(run())) == ["base", "a", "b", "c"]
    assert list(statuses(run("-t", "quick"))) == ["base", "a", "c"]
    shards = [list(statuses(run("--shard", f"{n}/4"))) for n in (1, 2, 3, 4)]
    assert shards == [["base", "a"], ["base", "b"], ["c"], []]
    assert run("--shard", "3/2").status == 2
    (unknown,) = run("manaul").diagnostics
    assert (unknown["code"], unknown["help"]) == ("task/unknown", "did you mean `manual`?")
    assert run("-t", "slow").errors == [("task/unknown", "no task has the tag `slow`")]
    assert "* a [quick] -> sh -c true" in nox("--list").stdout
    assert [line.split()[:2] for line in nox("-t", "quick").stdout.splitlines()] == [
        ["cached", name] for name in ("base", "a", "c")
    ]


def test_a_skip_is_never_a_pass():
    noxfile("""
        nox.options.default_venv_backend = "none"
        @task
        def cached(session): session.skip()
        @nox.session
        def plain(session): session.skip()
        command("after", ["true"], requires=["plain"])
    """)
    done = run()
    assert statuses(done) == {"cached": "failed", "plain": "failed", "after": "not-run"}
    assert done.codes == ["task/skipped"] * 2
    assert nox("-s", "cached").status == nox("-s", "after").status == 1


def test_parameters_above_and_below_and_a_list_of_pythons(monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}")
    noxfile(f"""
        @nox.parametrize("x", [1, 2])
        @task(outputs=["above-{{python}}-{{x}}"], python=["{PYTHON}"], venv_backend="none")
        def above(session, x):
            "Written above."
            open(f"above-{PYTHON}-{{x}}", "w").close()

        @task(outputs=["below-{{x}}"], venv_backend="none", requires=["above"])
        @nox.parametrize("x", ["a b"])
        def below(session, x): open(f"below-{{x}}", "w").close()
    """)
    names = [f"above-{PYTHON}(x=1)", f"above-{PYTHON}(x=2)", "above", "below(x='a b')"]
    assert [name for name, status in statuses(run("below")).items() if status != "failed"] == names
    assert Path("below-a b").exists()
    assert Path(f"above-{PYTHON}-2").exists()
    assert f"* above-{PYTHON}(x=2) -> Written above." in nox("--list").stdout
    assert nox("-s", 'below(x="a b")').stdout.count("cached ") == 3


def test_a_hit_builds_no_venv(isolation):
    noxfile("""
        @task(venv_backend="venv", venv_params=["--without-pip"])
        def t(session): session.run("python", "-c", "import sys; assert '.nox' in sys.prefix")
    """)
    assert only(run())[0] == "ran"
    shutil.rmtree(".nox", ignore_errors=True)
    assert nox("-s", "t").stdout.startswith("cached")
    assert not list(Path().glob(".nox/*/pyvenv.cfg"))


def test_arguments_enter_the_key_and_plain_sessions_always_run():
    noxfile("""
        command("first", ["echo", "first"])
        @task(venv_backend="none", requires=["first"])
        def t(session): print("got", session.posargs)
        @nox.session(venv_backend="none")
        def plain(session): print("plain", session.posargs)
    """)
    done = run("t", "plain", "--", "-k", "a b")
    assert all(text in done.stderr for text in ("first\n", "got ['-k', 'a b']", "plain ['-k', 'a b']"))
    said = nox("-s", "t", "--", "-k", "a b").stdout
    assert "got ['-k', 'a b']" in said
    assert said.count("cached ") == 2
    reasons = {task["name"]: task["reasons"] for task in run().json["tasks"]}
    assert reasons == {"first": [], "t": ["changed the arguments"], "plain": ["it is never cached"]}
    assert "first more\n" in run("first", "--", "more").stderr


def test_tasks_run_side_by_side_with_their_output_kept_together():
    def meeting(name, other):
        script = f"echo {name}1; touch {name}; until test -e {other}; do sleep 0.01; done; echo {name}2 >&2"
        return shell(script, name, cache=False, timeout=30)

    noxfile(
        meeting("a", "b") + meeting("b", "a") + shell("false", "bad") + shell("", "after", requires=["bad"])
    )
    done = run("-j2")
    assert statuses(done) == {"a": "ran", "b": "ran", "bad": "failed", "after": "not-run"}
    assert "a1\na2\n" in done.stderr
    assert "b1\nb2\n" in done.stderr


def test_an_unchanged_output_stops_the_rerun(isolation):
    noxfile(
        shell("wc -c < in > size", "a", inputs=["in"], outputs=["size"])
        + shell("cat size", "b", requires=["a"])
    )
    for content, expected in (("1", "ran"), ("2", "cached"), ("33", "ran")):
        save("in", content)
        assert statuses(run()) == {"a": "ran", "b": expected}


def test_the_graph_in_three_formats():
    noxfile(
        shell("", "make", inputs=["src"], outputs=["out"], committed=True)
        + shell("", 'say "hi"', requires=["make"], corpora=["../cases/**"], cache=False)
    )
    assert planish("graph").stdout.splitlines() == [
        "make",
        "  input    src",
        "  output   out (committed)",
        'say "hi" (never cached)',
        "  requires make",
        "  corpus   ../cases/** (external)",
    ]
    assert planish("graph", "--mermaid").stdout.splitlines() == [
        "flowchart LR",
        '  t0["make"]',
        '  t1["say #34;hi#34;"]',
        '  c0[("corpus: ../cases/**")]',
        "  t0 --> t1",
        "  c0 -.-> t1",
    ]
    assert [(t["requires"], t["corpora"]) for t in report("graph").json["tasks"]] == [
        ([], []),
        (["make"], ["../cases/**"]),
    ]
