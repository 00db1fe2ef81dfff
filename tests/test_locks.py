"""A lock keeps other processes out, on every system."""

import subprocess
import sys
from pathlib import Path

from tests.driver import save
from toolchain.base import locks, paths

COUNTING = """
import sys, time
from pathlib import Path
from toolchain.base import locks

print(flush=True)
sys.stdin.readline()
for _ in range(20):
    with locks.held(sys.argv[1]):
        count = int(Path("count").read_text())
        time.sleep(0.005)
        Path("count").write_text(str(count + 1))
"""
HOLDING = """
import sys
from toolchain.base import locks

with locks.held(sys.argv[1]):
    print(flush=True)
    sys.stdin.read()
"""


def started(script, lock):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    process = subprocess.Popen([sys.executable, "-c", script, lock], **pipes)
    assert process.stdout.readline()
    return process


def test_two_processes_take_turns():
    save("count", "0")
    lock = locks.of_checkout(paths.real("."), "project")
    with started(COUNTING, lock) as one, started(COUNTING, lock) as other:
        one.stdin.close()
        other.stdin.close()
        assert (one.wait(), other.wait()) == (0, 0)
    assert Path("count").read_text() == "40"


def test_a_lock_is_held_until_its_process_is_killed():
    lock = locks.of_checkout(paths.real("."), "project")
    with started(HOLDING, lock) as holder:
        with locks.held(lock, give_up=lambda: True) as ours:
            assert not ours
        holder.kill()
    with locks.held(lock) as ours:
        assert ours
