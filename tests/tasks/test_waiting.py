"""Whether the tracer polls or sleeps, it is told of every process."""

import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="particular to Linux")

SCRIPT = """
import os, sys, time
from itertools import islice
from toolchain.tasks.observe.linux import waiting

waiting._has_spare_core = lambda: {spare}
for number in range(100):
    if not os.fork():
        time.sleep(number % 3 * 0.05)
        os._exit(number)
print(*sorted(os.waitstatus_to_exitcode(status) for _, status in islice(waiting.events(), 100)))
"""


@pytest.mark.parametrize("spare", [True, False])
def test_no_event_is_lost(spare):
    printed = subprocess.check_output([sys.executable, "-c", SCRIPT.format(spare=spare)], text=True)
    assert list(map(int, printed.split())) == list(range(100))
