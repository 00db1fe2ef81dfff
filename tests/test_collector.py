import gc

import pytest

from toolchain.base import collector


def test_the_collector_runs_again_after_a_failure():
    with pytest.raises(KeyError), collector.paused():
        raise KeyError
    assert gc.isenabled()


def test_a_collector_that_was_off_stays_off():
    with collector.paused():
        with collector.paused():
            pass
        assert not gc.isenabled()
