"""Wait for the traced processes, by polling for a moment while the machine has a core to spare.

Calls on files come in bursts, and to wake a core that has gone idle takes longer than all else in a stop.
On a busy machine no core goes idle, and polling would only take time from the task.
"""

import sys

assert sys.platform == "linux"

import os
from collections.abc import Iterator
from time import perf_counter

from toolchain.tasks.observe.linux.kernel import WAIT_ALL

_POLLING_SECONDS = 100e-6
_EVENTS_BETWEEN_LOOKS = 64


def events() -> Iterator[tuple[int, int]]:
    """Each process that stops or ends, with its wait status."""
    while True:
        may_poll = _has_spare_core()
        for _ in range(_EVENTS_BETWEEN_LOOKS):
            polled = _polled() if may_poll else None
            yield polled or os.waitpid(-1, WAIT_ALL)
            if may_poll and not polled:
                # The task may have been waiting for this very core.
                break


def _polled() -> tuple[int, int] | None:
    deadline = perf_counter() + _POLLING_SECONDS
    while perf_counter() < deadline:
        event = os.waitpid(-1, WAIT_ALL | os.WNOHANG)
        if event[0]:
            return event
    return None


def _has_spare_core() -> bool:
    """Whether every thread that is ready to run has a core. They include this one and the task."""
    try:
        with open("/proc/loadavg", "rb", buffering=0) as stream:
            ready = int(stream.read(128).split()[3].partition(b"/")[0])
    except (OSError, IndexError, ValueError):
        return False
    return 0 < ready <= len(os.sched_getaffinity(0))
