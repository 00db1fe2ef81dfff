"""Observing changes no result, and where it fails nothing is believed."""

import os
import subprocess
import sys

import pytest

from tests.driver import Run, needs, save
from tests.tasks.observing import execute, python, status

pytestmark = pytest.mark.observer

TIMER = """
import ctypes, signal
ticks, access = [], ctypes.CDLL(None).access
signal.signal(signal.SIGALRM, lambda *_: ticks.append(1))
signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
while len(ticks) < 300:
    assert access(b"x", 0) == 0
signal.setitimer(signal.ITIMER_REAL, 0)
"""
STOP = """
import os, signal, time
if not (child := os.fork()):
    os.kill(os.getpid(), signal.SIGSTOP)
    os._exit(7)
assert os.WIFSTOPPED(os.waitpid(child, os.WUNTRACED)[1])
time.sleep(0.1)
assert os.waitpid(child, os.WNOHANG) == (0, 0)
os.kill(child, signal.SIGCONT)
assert os.waitpid(child, 0)[1] == 7 << 8
"""
# What a container does: a seccomp filter under which ptrace fails with EPERM.
WITHOUT_PTRACE = """
import ctypes, os, struct, sys
ptrace = {"x86_64": 101, "aarch64": 117}[os.uname().machine]
steps = [(0x20, 0, 0, 0), (0x15, 0, 1, ptrace), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == 0
assert libc.prctl(22, 2, (ctypes.c_ulong * 2)(4, ctypes.addressof(program))) == 0
os.execv(sys.argv[1], sys.argv[1:])
"""
PLANISH = [sys.executable, "-P", "-m", "toolchain"]


def test_a_child_that_ends_does_not_disturb_a_test_in_dash():
    save("x", "")
    loop = "for i in $(seq 150); do true & for j in $(seq 20); do [ -f x ] || exit 1; done; done"
    assert status(execute([needs("dash"), "-c", loop])) == "ran"


@pytest.mark.parametrize("code", [TIMER, STOP], ids=["timer", "stop-and-continue"])
def test_signals_work_as_ever(code):
    save("x", "")
    assert status(execute(python(code))) == "ran"


def test_a_killed_observer_ends_the_task_and_nothing_is_stored():
    command = "sleep 60 & echo $! > ../pid; kill -9 $PPID; wait"
    for _ in range(2):
        assert execute(command).codes == ["task/worker-lost"]
        with open("../pid") as stream:
            watch = f"while grep -qs '^State:.[^Z]' /proc/{int(stream.read())}/status; do sleep 0.01; done"
        subprocess.run(watch, shell=True, timeout=20)


def test_a_nested_run_is_not_observed_and_says_so():
    inner = " ".join([*PLANISH, "exec -- true"])
    done = execute(f"cd $TMPDIR; mkdir a; cd a; PLANISH_CACHE=$TMPDIR/c {inner} 2>&1 | grep 'do not nest'")
    assert status(done) == "ran", done.stdout


def test_refused_ptrace_means_a_run_every_time_and_one_line_that_says_so():
    words = [
        sys.executable,
        "-c",
        WITHOUT_PTRACE,
        *PLANISH,
        "exec",
        "--format",
        "json",
        "--",
        "touch",
        "here",
    ]
    for _ in range(2):
        done = Run(0, subprocess.run(words, capture_output=True, text=True, check=True).stdout, "")
        assert (status(done), done.json["tasks"][0]["isolation"]) == ("ran", "none")
        assert [d["message"] for d in done.diagnostics] == [
            "tasks run every time, because ptrace is refused here (Operation not permitted); "
            '`isolation="tree"` caches them, but sees less'
        ]
        os.unlink("here")
