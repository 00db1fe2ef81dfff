"""A command line of `run` means the same whether or not click reads it."""

import itertools
import os
import shlex
from unittest import mock

import pytest

from tests.driver import planish, spawn
from tests.tasks.driver import noxfile, run, shell
from toolchain.cli import running
from toolchain.cli.group import dispatch
from toolchain.cli.outcome import Outcome
from toolchain.cli.usual import read_run
from toolchain.formats import jsontext

USUAL = [
    *("", "a b", "-j 2", "-j2", "--jobs=3", "-t x", "-tx", "-t x=y", "--tag=-x", "--tag -j", "--shard 1/2"),
    *("--force", "--dry-run", "--format json", "--format=github", "-C inner", "-Cinner", "-- -j --"),
]
UNUSUAL = [
    *("-j", "-j 0", "-j=2", "-j x", "-j ²", "--shard 3/2", "--shard 1", "--force=yes", "--format xml", "-h"),
    *(
        "--tag=",
        "-t ''",
        "-C missing",
        "--check",
        "--receipt r",
        "--job 2",
        "-",
        "-x",
        "-t -- x",
        "-j 0 -j 1",
    ),
]


def asked(read, words):
    """What the engine is asked for, and in which folder."""
    calls = []

    def note(findings, names, options, reporting, tags, shard, arguments, noxfile=None):
        calls.append((names, options, reporting.format, tags, shard, list(arguments), os.getcwd()))
        return Outcome({})

    with mock.patch.object(running, "run_named", note):
        read(words)
    (call,) = calls
    return call


def test_both_readers_ask_for_the_same(monkeypatch):
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
    os.mkdir("inner")
    noxfile("")
    lines = [f"run {a} {b}" for a, b in itertools.combinations(USUAL, 2) if "" in (a, b) or a[:4] != b[:4]]
    for words in map(shlex.split, [*lines, "-C inner run a"]):
        if read_run(words):
            assert asked(lambda it: planish(*it), words) == asked(dispatch, words), words
    assert [line for line in USUAL if not read_run(["run", *shlex.split(line)])] == []


@pytest.mark.parametrize("line", UNUSUAL)
def test_the_rest_is_left_to_click(line):
    assert read_run(["run", *shlex.split(line)]) is None


@pytest.mark.observer
def test_a_run_with_nothing_to_do_loads_no_heavy_library():
    noxfile(shell("true", tags=["all"]))
    options = ("-j", "2", "-C", ".", "--tag", "all", "--format", "json")
    _, again = (spawn("run", *options, env={"PYTHONPROFILEIMPORTTIME": "1"}) for _ in "12")
    loaded = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
    assert "toolchain.cli.running" in loaded
    assert loaded.isdisjoint({"click", "nox", "orjson", "filelock", "toolchain.tasks.execute.executor"})


def test_the_report_has_the_bytes_of_the_one_serializer():
    noxfile(shell("true", "é\N{GRINNING FACE}") + shell("false", "bad"))
    for done in (run(), run()):
        assert done.stdout.encode() == jsontext.dumps(done.json)
