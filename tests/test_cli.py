"""What every command shares, and the small commands."""

import json
import re
import runpy
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, planish, report, save, snapshot, spawn
from toolchain.cli.codes import explanations, topics

SESSIONS = REPOSITORY / "surfaces/sessions.main.surface.json"


@pytest.mark.parametrize("flags", [[], ["--no-mps"]])
def test_init_gives_a_project_that_passes(flags, monkeypatch):
    assert planish("init", "my demo", *flags).status == 0
    monkeypatch.chdir("my demo")
    run = report("check")
    assert (run.status, run.diagnostics, run.json["surfaces"]) == (0, [], ["todo.main"])
    assert Path("models/.mps/modules.xml").exists() == (not flags)
    assert {".gitattributes", ".gitignore"} <= set(snapshot())


@pytest.mark.parametrize("existing", ["planish.toml", "surfaces"])
def test_init_overwrites_nothing(existing):
    save(existing, "mine")
    assert (report("init", ".").codes, snapshot()) == (["init/exists"], {existing: b"mine"})


def test_init_keeps_a_gitignore_and_says_what_it_lacks():
    save(".gitignore", "mine\n")
    run = report("init", ".")
    assert (run.status, run.codes, Path(".gitignore").read_text()) == (0, ["init/kept"], "mine\n")


def test_validate_shows_each_call_with_its_sources():
    assert (
        "approve -> bearpunch:agents/control@0.1.0#respond\n"
        "    id: string = field sessions.id\n"
        "    allow: bool = constant true\n"
    ) in planish("validate", "-", stdin=SESSIONS.read_bytes()).stdout


def test_validate_checks_data():
    assert (
        planish(
            "validate", SESSIONS, "--data", save("d.json", {"summary": {"waiting": 0}, "sessions": []})
        ).status
        == 0
    )
    run = report("validate", SESSIONS, "--data", save("d.json", {"summary": {"waiting": -1}, "sessions": []}))
    assert (run.status, run.json["ok"]) == (1, False)
    assert {
        "code": "value/out-of-range",
        "severity": "error",
        "message": "expected `u32`, found the number -1",
        "file": "d.json",
        "line": 3,
        "subject": "/summary/waiting",
        "expected": "u32",
        "observed": "the number -1",
        "help": "`u32` holds 0 to 4294967295",
    } in run.diagnostics


@pytest.mark.parametrize(
    ("settings", "code", "help"),
    [
        ('\nsurfacs = "x"', "settings/unknown-key", "did you mean `surfaces`?"),
        ('\nsurface-files = { a = "planish.toml" }', "settings/invalid", None),
        ("\nsurfaces = false", "settings/invalid", None),
        ("\nmodels = ", "toml/malformed", None),
        (
            '\nmodels = "a\\mps"',
            "toml/malformed",
            "in double quotes a backslash starts an escape; write paths with `/`",
        ),
    ],
)
def test_bad_settings(settings, code, help):
    save("planish.toml", "\ufeff" + settings)
    assert [(d["code"], d["line"], d.get("help")) for d in report("check").diagnostics] == [(code, 2, help)]


@pytest.mark.parametrize(
    "line",
    [
        "check --bogus --format json",
        "check --client=yes --format=json",
        "chek --format json",
        "--format json check",
        "bundle pack --bogus --format json",
        "run --shard 3/2 --format json -- -k x",
        "exec --bogus --format json -- tool --format text",
    ],
)
def test_a_wrong_command_line_is_answered_in_the_format_that_it_asks_for(line):
    run = planish(*line.split())
    assert (run.status, run.codes, run.stderr) == (2, ["usage/invalid"], "")


@pytest.mark.parametrize(
    "line",
    [
        "exec --bogus -- tool --format json",
        "exec --timeout soon tool --format=json",
        "run --bogus -- --format json",
        "exce -- tool --format json",
        "adopt --model --format=json",
        "check --bogus --format json --format text",
    ],
)
def test_a_format_that_is_not_ours_changes_no_answer(line):
    run = planish(*line.split())
    assert (run.status, run.stdout) == (2, "")
    assert "Error: " in run.stderr


def test_exit_statuses(monkeypatch):
    assert (planish("check").status, report("check").codes) == (1, ["project/not-found"])
    assert (planish("chek").status, planish("check", "--nope").status) == (2, 2)
    assert report("validate").codes == ["usage/invalid"]
    monkeypatch.delenv("PLANISH_TRACEBACK")
    for raised, status, code in [
        (KeyboardInterrupt(), 130, "system/interrupted"),
        (OSError(28, "No space left on device"), 3, "system/failed"),
        (KeyError("x"), 3, "system/bug"),
    ]:

        def fail(raised=raised):
            raise raised

        monkeypatch.setattr("toolchain.project.settings.find_project", fail)
        run = report("check")
        assert (run.status, run.codes, run.json["ok"]) == (status, [code], False)


def test_users_text_stays_text_in_every_format():
    path = save("a,b.json", {**json.loads(SESSIONS.read_bytes()), "\x1b[2J\n::error::[x](y) 100%": 1})
    assert "`\\x1b[2J\\n::error::[x](y) 100%` is not a key" in planish("validate", path).stderr
    (annotation,) = planish("validate", path, "--format", "github").stdout.splitlines()
    assert re.match(
        r"::error file=a%2Cb.json,line=\d+,title=surface/unknown-key::`\\x1b\[2J\\n.* 100%25`", annotation
    )
    (result,) = planish("validate", path, "--format", "sarif").json["runs"][0]["results"]
    assert "\\[x\\](y)" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"] == {"uri": "a%2Cb.json"}


def test_a_console_that_is_not_utf8():
    run = spawn("validate", save("s.json", {"日本": 1}), env={"PYTHONIOENCODING": "cp1252"})
    assert (run.status, "`\\u65e5\\u672c` is not a key" in run.stderr) == (1, True)


def test_explain():
    assert planish("explain", "gate/changed").stdout.startswith("gate/changed\n\nA generated file")
    assert report("explain", "gate/change").diagnostics[0]["help"] == "did you mean `gate/changed`?"


def test_the_explained_codes_are_those_in_the_source():
    sources = [path for path in (REPOSITORY / "toolchain").rglob("*") if path.suffix in (".py", ".mjs")]
    areas = "|".join({code.partition("/")[0] for code in explanations()})
    used = {
        code
        for path in sources
        for code in re.findall(rf'"((?:{areas})/[a-z0-9-]+)"', path.read_text("utf-8"))
    }
    called = r'(?:error|warn|refusal|Diagnostic)\(\s*"([a-z0-9]+/[a-z0-9-]+)"'
    used |= {code for path in sources for code in re.findall(called, path.read_text("utf-8"))}
    assert used == set(explanations()), "toolchain/cli/codes.toml must list each code in the source"


def test_no_code_is_under_two_topics():
    assert [code for topic in topics() for code in topic.codes] == list(explanations())


def test_the_manuals_page_of_codes_is_fresh():
    generated = runpy.run_path(str(REPOSITORY / "docs/reference/diagnostics.py"))["page"]()
    way_out = "make the edit in toolchain/cli/codes.toml, then run `python docs/reference/diagnostics.py`"
    assert (REPOSITORY / "docs/reference/diagnostics.md").read_text("utf-8") == generated, way_out


def test_packing_no_bundle_does_not_pass():
    planish("init", ".")
    Path("bundles/todo/bundle.toml").unlink()
    run = report("bundle", "pack")
    assert (run.status, run.codes) == (1, ["project/no-bundles"])
