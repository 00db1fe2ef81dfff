"""The floor of observation: a tracer that stops at the calls that Planish's does, and looks at nothing."""

import os
import sys
from collections.abc import Callable

from benchmarks.timing import Work
from toolchain.tasks.observe.linux import kernel, waiting


def only_continued(*works: Work) -> None:
    """Do each work at the same time, under a tracer of its own."""
    tracers = [_forked(_trace, work) for work in works]
    if any([os.waitpid(tracer, 0)[1] for tracer in tracers]):  # noqa: C419
        sys.exit("a command failed under the tracer")


def _trace(work: Work) -> None:
    wait, go = os.pipe()

    def filtered(work: Work) -> None:
        os.read(wait, 1)
        kernel.install_filter()
        work()

    child = _forked(filtered, work)
    kernel.seize(child)
    os.write(go, b"!")
    for pid, status in waiting.events():
        if os.WIFSTOPPED(status):
            kernel.resume(pid, 0 if status >> 16 else os.WSTOPSIG(status))
        elif pid == child:
            os._exit(os.waitstatus_to_exitcode(status))


def _forked(do: Callable[[Work], None], work: Work) -> int:
    if child := os.fork():
        return child
    try:
        do(work)
        os._exit(0)
    finally:
        os._exit(1)
