"""What tasks print: streamed, kept, and handed on by `exec`."""

import os
import re
import select
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.driver import planish, save, snapshot
from tests.tasks.driver import execute, noxfile, run, shell, until
from toolchain.base.diagnostics import Findings
from toolchain.cli.verbatim import Verbatim
from toolchain.tasks.execute import logs
from toolchain.tasks.execute.outcome import Outcome, Status, Stream
from toolchain.tasks.execute.processes import pool
from toolchain.tasks.execute.run import Options
from toolchain.tasks.graph.task import Isolation, Plan, Task

PLANISH = [sys.executable, "-m", "toolchain"]
WAIT = "until [ -e go ]; do sleep 0.02; done"


def sh(script, *options):
    """The standard output of `exec`, the command's standard error, and Planish's line."""
    done = planish("exec", *options, "--", "sh", "-c", script)
    assert done.status == 0
    line = re.search(r"(?m)^(ran|cached) +sh#.*\n", done.stderr)
    return done.stdout, done.stderr.replace(line[0], ""), line[0]


class Live:
    """A running Planish, and all that it has printed."""

    def __init__(self, process, descriptor):
        self.process = process
        self.descriptor = descriptor
        self.text = ""

    def read(self):
        with suppress(OSError):
            while select.select([self.descriptor], [], [], 0)[0] and (
                chunk := os.read(self.descriptor, 4096)
            ):
                self.text += chunk.decode()
        return self.text

    def shows(self, text):
        until(lambda: text in self.read())

    def rest(self):
        until(lambda: self.read() is not None and self.process.poll() is not None)
        return re.sub(r" \(\d+\.\ds\).*", "", self.read())


@contextmanager
def live(*arguments, columns=None):
    ours, theirs = os.openpty() if columns else os.pipe()
    if columns:
        pytest.importorskip("termios").tcsetwinsize(theirs, (24, columns))
    with subprocess.Popen([*PLANISH, *arguments], stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        try:
            yield Live(process, ours)
        finally:
            process.kill()
            os.close(ours)


class TestExec:
    @pytest.mark.parametrize("portable", [False, True])
    @pytest.mark.posix
    def test_a_hit_gives_the_same_two_streams(self, portable, monkeypatch):
        if portable:
            from toolchain.tasks.execute.processes.posix import PosixRunner

            monkeypatch.setenv("PLANISH_ISOLATION", "tree")
            monkeypatch.setattr(pool, "new_runner", PosixRunner)
        script = r"echo one >&2; printf 'a\r\n'; sleep 0.1; echo two >&2; printf 'b\0'"
        for status in ("ran", "cached"):
            out, error, line = sh(script)
            assert (out, error, line.split()[0]) == ("a\r\nb\0", "one\ntwo\n", status)

    def test_a_secret_is_handed_on_but_never_stored_or_replayed(self, monkeypatch):
        monkeypatch.setenv("TOKEN", "secret-value")
        script = 'printf %.6s "$TOKEN"; sleep 0.1; echo between >&2; sleep 0.1; echo "${TOKEN#??????}"'
        assert sh(script, "--passenv=TOKEN")[:2] == ("secret-value\n", "between\n")
        out, _, line = sh(script, "--passenv=TOKEN")
        assert out == "secret-value\n"
        assert line.endswith(": its stored output was masked, cut or merged\n")
        stored = b"".join(snapshot(os.environ["PLANISH_CACHE"]).values())
        assert b"between\n" in stored
        assert b"***\n" in stored
        assert b"-value" not in stored

    def test_more_than_a_log_holds_is_handed_on_whole_each_time(self, monkeypatch):
        monkeypatch.setattr(logs, "MOST_LOG_BYTES", 6)
        for _ in range(2):
            assert sh("seq 9")[0] == "1\n2\n3\n4\n5\n6\n7\n8\n9\n"
        assert execute("seq 9").stderr.endswith("[earlier output was cut]\n7\n8\n9\n")

    def test_json_merges_in_order_and_text_does_not_replay_that(self):
        script = "echo a; echo b >&2; echo c"
        assert execute(script).stderr.startswith("a\nb\nc\nran ")
        assert "would run" in planish("exec", "--dry-run", "--", "sh", "-c", script).stderr
        assert sh(script)[:2] == ("a\nc\n", "b\n")

    def test_a_full_pipe_that_does_not_block_loses_nothing(self):
        ours, theirs = os.pipe()
        os.set_blocking(theirs, False)
        argv = [*PLANISH, "exec", "--", "head", "-c", "1000000", "/dev/zero"]
        with subprocess.Popen(argv, stdout=theirs) as process, open(ours, "rb") as stream:
            os.close(theirs)
            stream.peek()
            time.sleep(0.2)
            assert stream.read() == bytes(1_000_000)
        assert process.returncode == 0

    @pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
    def test_output_that_cannot_be_written_is_a_failure(self):
        for _ in ("ran", "cached"):
            with open("/dev/full", "wb") as full:
                done = subprocess.run(
                    [*PLANISH, "exec", "--", "echo", "a"], stdout=full, stderr=subprocess.PIPE
                )
            assert (done.returncode, b"no space left" in done.stderr) == (3, True)

    @pytest.mark.parametrize(
        ("before", "attempts", "expected", "codes"),
        [
            pytest.param(b"old\n", [b"a\n", b"a\nb\n"], b"old\na\nb\n", [], id="same start"),
            pytest.param(b"", [b"stale\n", b"also\n", b"new\n"], b"new\n", [], id="taken back"),
            pytest.param(b"old\n", [b"a\n", b"b\n"], b"old\na\nb\n", ["task/output-repeated"], id="too late"),
        ],
    )
    def test_a_command_that_runs_again_prints_once(self, before, attempts, expected, codes):
        findings = Findings()
        Path("out").write_bytes(before)
        with open("out", "a") as out, open("error", "w") as error:
            transcript = Verbatim(Plan(".", {"t": Task("t")}), Options(), findings, out, error)
            for printed in attempts:
                transcript.started("t")
                transcript.printed("t", Stream.OUT, printed)
            transcript.add(Outcome("t", Status.RAN, Isolation.NONE))
        assert (Path("out").read_bytes(), [found.code for found in findings]) == (expected, codes)


class TestRun:
    def test_a_lone_python_streams_a_masked_prompt(self, monkeypatch):
        monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
        monkeypatch.setenv("TOKEN", "secret-value")
        code = f"import os; print(os.environ['TOKEN'], 'ok? ', end=''); os.system({WAIT!r})"
        noxfile(f"command('t', {[sys.executable, '-c', code]}, passenv=['TOKEN'], cache=False)")
        with live("run") as it:
            it.shows("*** ok? ")
            save("go", "")
            assert it.rest() == "*** ok? \nran       t\n1 ran\n"

    def test_a_chain_streams(self):
        noxfile(
            shell(f"echo one; {WAIT}", "a", cache=False) + shell("echo two", "b", requires=["a"], cache=False)
        )
        with live("run", "-j2") as it:
            it.shows("one")
            save("go", "")
            assert it.rest() == "running   a\none\nran       a\nrunning   b\ntwo\nran       b\n2 ran\n"

    def test_the_last_of_several_begins_to_stream(self):
        first = shell("echo a1; until [ -e b ]; do sleep 0.02; done; echo a2", "a", cache=False)
        noxfile(first + shell(f"echo b1; touch b; {WAIT}; echo b2", "b", cache=False))
        with live("run", "-j2") as it:
            it.shows("b1")
            save("go", "")
            assert it.rest() == "ran       a\na1\na2\nrunning   b\nb1\nb2\nran       b\n2 ran\n"

    @pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
    def test_an_interrupt_keeps_every_log(self, number):
        noxfile("".join(shell(f"echo from {it}; touch {it}; {WAIT}", it, cache=False) for it in "ab"))
        with live("run", "-j2") as it:
            until(lambda: Path("a").exists() and Path("b").exists())
            it.process.send_signal(number)
            text = it.rest()
        assert it.process.returncode == 130
        assert "stopped   a\nfrom a\n" in text
        assert "stopped   b\nfrom b\n" in text
        assert "\x1b" not in text

    def test_a_narrow_terminal_shows_what_runs_and_for_how_long(self, monkeypatch):
        monkeypatch.setenv("TERM", "xterm")
        noxfile(shell(WAIT, "short", cache=False) + shell(WAIT, "a-name-that-is-far-too-long", cache=False))
        with live("run", "-j2", columns=30) as it:
            # A busy machine may skip a second.
            until(lambda: re.search(r"running   short \([1-9]s\)", it.read()))
            until(lambda: re.search(r"running   a-name-that\.\.\. \([1-9]s\)", it.read()))
            save("go", "")
            assert "running" not in it.rest().rpartition("\x1b[J")[2]

    def test_json_has_durations(self):
        noxfile(shell("sleep 0.2"))
        assert 0.2 <= run().json["tasks"][0]["seconds"] < 60
        assert run().json["tasks"][0]["seconds"] == 0
