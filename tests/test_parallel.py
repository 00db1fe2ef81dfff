"""Large items are hashed in threads, and every item is answered once."""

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
