"""Git is asked what it tracks only once its index has changed."""

import os
from unittest import mock

from tests.driver import commit, save
from toolchain.base import git
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.states import await_tick_after
from toolchain.tasks.state.tracked import GitIndex


def test_the_answer_lasts_until_the_index_changes():
    save("d/a", "")
    commit()
    await_tick_after(os.stat(".git/index").st_ctime_ns)
    index = GitIndex(Checkout(".", os.environ))
    with mock.patch.object(git, "tracked", wraps=git.tracked) as asked:
        assert [index.tracked().has(path) for path in ("d", "d/a", "b")] == [True, True, False]
        assert asked.call_count == 1
    save("b", "")
    commit()
    assert index.tracked().has("b")
