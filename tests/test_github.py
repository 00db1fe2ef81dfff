"""SARIF and annotations, by the rules that GitHub documents for them."""

import os
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import click
import pytest

from tests.driver import commit, link, planish, save
from tests.tasks.driver import noxfile, shell
from tests.tasks.observing import _observable  # noqa: F401
from toolchain.base.diagnostics import Diagnostic, Place
from toolchain.cli import github, group
from toolchain.cli.codes import explanations

SURFACE = "surfaces/todo.main.surface.json"
# For each command that gates, a way to fail.
FAILURES = {
    "check": "nothing",
    "diff": "no-such-ref",
    "validate": "missing.json",
    "bundle pack": "missing",
    "bundle check": "missing.zip",
    "bundle stage": "missing.zip store",
    "bundle verify": "missing.zip --key k.pub",
    "run": "nothing",
    "exec": "-- false",
    "controls": "nothing",
    "receipt": "missing",
    "rehearse": "missing.toml",
}


@pytest.fixture
def plugin(monkeypatch):
    """The working directory is a project in the folder `plugin` of a repository."""
    assert planish("init", "repository/plugin").status == 0
    commit(cwd="repository")
    monkeypatch.chdir("repository/plugin")


def commands(within=group.planish, prefix=""):
    """Map the name of every command to the command."""
    found = {}
    for name in within.list_commands(None):
        command = within.get_command(None, name)
        is_group = isinstance(command, click.Group)
        found |= commands(command, f"{name} ") if is_group else {prefix + name: command}
    return found


def located(log):
    """Require what code scanning requires of a log, and list the path of each result."""
    assert (log["version"], log["$schema"]) == ("2.1.0", "https://json.schemastore.org/sarif-2.1.0.json")
    (run,) = log["runs"]
    rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
    paths = []
    for result in run["results"]:
        rule = rules[result["ruleId"]]
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription"))
        assert rule["help"]["text"]
        assert result["message"]["text"]
        (location,) = result["locations"]
        assert location["physicalLocation"]["region"]["startLine"] >= 1
        uri = location["physicalLocation"]["artifactLocation"]["uri"]
        assert re.fullmatch(r"(?!/|\.\./)[\w%./~-]+", uri, re.ASCII)
        paths.append(unquote(uri))
    return paths


def annotated(*arguments, **options):
    """The `file` of each annotation, or None for one that has none."""
    lines = planish(*arguments, "--format", "github", **options).stdout.splitlines()
    pattern = r"::(?:error|warning) (?:file=([^,:]+),(?:line=\d+,)?)?title=[\w/-]+::.+"
    return [re.fullmatch(pattern, line)[1] for line in lines if line.startswith("::")]


def test_each_command_that_gates_is_tried():
    def formats(command):
        return next(option.type.choices for option in command.params if option.name == "format")

    assert {name for name, command in commands().items() if "sarif" in formats(command)} == set(FAILURES)


@pytest.mark.parametrize("name", FAILURES)
def test_every_result_is_located_in_the_repository(plugin, name):
    run = planish(*name.split(), "--format", "sarif", *FAILURES[name].split())
    assert run.status in (1, 3)
    assert {path.partition("/")[0] for path in located(run.json)} == {"plugin"}


def test_every_code_makes_a_rule():
    log = github.sarif([Diagnostic(code, "wrong") for code in explanations()])
    assert located(log) == ["."] * len(explanations())


@pytest.mark.parametrize("workspace", [None, "..", "../..", "/elsewhere"])
def test_a_path_starts_at_the_top_of_the_repository(plugin, monkeypatch, workspace):
    if workspace:
        monkeypatch.setenv("GITHUB_WORKSPACE", os.path.abspath(workspace))
    save(SURFACE, Path(SURFACE).read_text() + "\n")
    for way in ([], ["-C", "goldens"]):
        assert located(planish(*way, "check", "--format", "sarif").json) == [f"plugin/{SURFACE}"]
        assert annotated(*way, "check") == [f"plugin/{SURFACE}"]


def test_a_submodule_is_named_from_the_repository_around_it(plugin, monkeypatch):
    commit()
    monkeypatch.setenv("GITHUB_WORKSPACE", os.path.abspath(".."))
    assert annotated("validate", save("s.json", [])) == ["plugin/s.json"]


def test_a_deleted_file_keeps_its_path(plugin):
    Path(SURFACE).unlink()
    assert located(planish("check", "--format", "sarif").json) == [f"plugin/{SURFACE}"]
    shutil.rmtree("bundles")
    paths = located(planish("diff", "HEAD", "--format", "sarif").json)
    assert {path.partition("/")[0] for path in paths} == {"plugin"}


@pytest.mark.parametrize(("file", "named"), [("-", "<stdin>"), ("../../s.json", "../../s.json")])
def test_what_the_repository_does_not_hold_is_named_in_the_message(plugin, file, named):
    save("../../s.json", [])
    log = planish("validate", file, "--format", "sarif", stdin=b"[]").json
    assert located(log) == ["plugin/planish.toml"]
    assert f"\nin: {named}" in log["runs"][0]["results"][0]["message"]["text"]
    assert annotated("validate", file, stdin=b"[]") == [None]


def test_a_link_is_followed(plugin):
    link("link.json", save("../real.json", []))
    assert located(planish("validate", "link.json", "--format", "sarif").json) == ["real.json"]


def test_a_file_in_an_archive_is_located_at_the_archive(plugin):
    save("a.zip", "")
    assert located(github.sarif([Diagnostic("a/b", "wrong", Place("a.zip/x", 3))])) == ["plugin/a.zip"]


def test_a_task_s_output_stays_out_of_the_log(plugin):
    noxfile(shell("echo noise; false", inputs=["surfaces"]))
    assert located(planish("run", "--format", "sarif").json) == ["plugin/noxfile.py"]


def test_a_log_that_would_be_too_long_is_folded(monkeypatch):
    monkeypatch.setattr(github, "MOST_RESULTS", 4)
    repeats = [Diagnostic("a/b", "wrong", Place("a", line)) for line in range(1, 6)]
    assert located(github.sarif([*repeats, Diagnostic("a/c", "other", Place("b"))])) == ["b", "a"]
