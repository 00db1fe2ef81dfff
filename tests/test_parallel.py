"""Work that is spread over forks or threads gives each answer once, and loses no failure."""

import os
import signal
import sys
import threading

import pytest

from toolchain.base import parallel

MIB = 1 << 20


@pytest.mark.parametrize(
    ("sizes", "in_threads"),
    [
        pytest.param([], set(), id="none"),
        pytest.param([0, 1, 100 * MIB], set(), id="one large"),
        pytest.param([MIB, 2 * MIB], set(), id="too little for two threads"),
        pytest.param([1, MIB, 9 * MIB, 10 * MIB], {MIB, 9 * MIB, 10 * MIB}, id="several large"),
    ],
)
def test_only_enough_large_items_go_to_threads(sizes, in_threads):
    caller = threading.current_thread()
    answers = parallel.hashed(lambda _: threading.current_thread() is not caller, sizes, int)
    assert sorted(answers) == [(size, size in in_threads) for size in sizes]


@pytest.fixture
def three_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 3)
    # A worker of pytest-xdist has a thread of its own, which these forks never touch.
    monkeypatch.setattr(parallel, "may_fork", lambda: True)


def in_forks(do):
    caller = os.getpid()
    return parallel.mapped(lambda batch: do(batch) if os.getpid() != caller else None, range(6), 1)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.filterwarnings("ignore:.*multi-threaded:DeprecationWarning")
@pytest.mark.usefixtures("three_cores")
class TestForks:
    def test_the_answers_come_in_order(self):
        assert in_forks(lambda batch: [*batch] * 50_000) == [None, [2, 3] * 50_000, [4, 5] * 50_000]

    def test_what_a_fork_raises_is_raised(self):
        with pytest.raises(ZeroDivisionError):
            in_forks(lambda _: 1 / 0)

    def test_a_fork_that_is_killed_is_an_error(self):
        with pytest.raises(ChildProcessError, match="was killed"):
            in_forks(lambda _: os.kill(os.getpid(), signal.SIGKILL))
