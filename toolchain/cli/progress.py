"""A line of progress on a terminal, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from toolchain.base.files import MIB

FIRST_LINE_SECONDS = 0.25
REFRESH_SECONDS = 0.1


@contextmanager
def progress_line(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a function that shows how many bytes of a total are done, or None with no terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + FIRST_LINE_SECONDS
    width = 0

    def show(done: int, total: int) -> None:
        nonlocal due, width
        if (now := time.monotonic()) >= due:
            percent = 100 * done // max(total, 1)
            line = f"{label}: {done // MIB:,} of {total // MIB:,} MiB ({percent}%)"
            due = now + REFRESH_SECONDS
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
