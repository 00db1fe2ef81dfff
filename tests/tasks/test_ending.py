"""However a task ends, none of its processes is left."""

import os
import signal
from pathlib import Path

import pytest

from tests.driver import needs, planish
from tests.tasks.driver import execute, only, started, until
from toolchain.tasks.execute.processes import pool
from toolchain.tasks.execute.processes.posix import PosixRunner


def is_gone(pid_file):
    try:
        return ") Z " in Path(f"/proc/{int(pid_file.read_text())}/stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def leaving(pid_file, launcher="setsid"):
    """Starts a grandchild that ignores SIGTERM and holds the task's output open."""
    if launcher:
        needs(launcher)
    grandchild = f"trap '' TERM INT; echo \\$\\$ > {pid_file}; exec sleep 60"
    return f'({launcher} sh -c "{grandchild}" &); until test -s {pid_file}; do sleep 0.01; done'


def timed_out(script, pid_file):
    """Run a script until its time is up. If a busy machine had not started its grandchild, it gets longer."""
    for seconds in (0.2, 2, 30):
        done = execute(f"{script}; sleep 60", f"--timeout={seconds}")
        if pid_file.exists() and pid_file.read_text():
            break
    return done


@pytest.fixture
def pid_file(tmp_path):
    return tmp_path / "pid"


def test_a_time_out_ends_the_whole_tree(isolation, pid_file):
    done = timed_out(f"echo begun; {leaving(pid_file)}", pid_file)
    assert done.codes == ["task/timed-out"]
    assert "begun" in done.stderr
    assert is_gone(pid_file)


def test_a_grandchild_that_holds_the_pipe_does_not_hang_a_pass(isolation, pid_file):
    assert execute(leaving(pid_file), "--timeout=30").status == 0
    assert is_gone(pid_file)


@pytest.mark.parametrize("sign", ["SIGINT", "SIGKILL"])
def test_ending_planish_ends_the_whole_tree(isolation, pid_file, sign):
    with started(f"{leaving(pid_file)}; sleep 60") as process:
        until(lambda: pid_file.exists() and pid_file.read_text())
        process.send_signal(signal.Signals[sign])
        assert process.wait(30) == (130 if sign == "SIGINT" else -signal.SIGKILL)
    until(lambda: is_gone(pid_file))
    assert not list(Path(os.environ["PLANISH_CACHE"]).glob("ac/*"))


def test_a_missing_program_and_a_signal_are_failures(isolation):
    done = planish("exec", "--format=json", "no-such-program")
    assert done.codes == ["task/failed"]
    assert "no-such-program" in done.stderr
    assert execute("kill -9 $$").errors[0][1].endswith("failed with signal 9")


class TestProcessGroups:
    """The way of systems other than Linux."""

    @pytest.fixture(autouse=True)
    def _in_groups(self, monkeypatch):
        monkeypatch.setenv("PLANISH_ISOLATION", "tree")
        monkeypatch.setattr(pool, "new_runner", PosixRunner)

    def test_a_pass_is_stored_and_leaves_nothing(self, pid_file):
        script = f"echo said; {leaving(pid_file, '')}; touch out"
        done = execute(script, "--output=out")
        assert done.status == 0
        assert "said" in done.stderr
        until(lambda: is_gone(pid_file))
        assert only(execute(script, "--output=out"))[0] == "cached"

    def test_a_time_out_ends_the_group(self, pid_file):
        assert timed_out(leaving(pid_file, ""), pid_file).codes == ["task/timed-out"]
        until(lambda: is_gone(pid_file))

    def test_failures(self):
        assert execute("exit 3").errors[0][1].endswith("exit status 3")
        assert planish("exec", "--format=json", "no-such-program").codes == ["task/failed"]


def test_a_time_out_must_be_a_number():
    assert execute("true", "--timeout", "nan").codes == ["task/invalid"]
