"""A line of progress on a terminal, for work that turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

PATIENCE, REFRESH = 0.25, 0.1


@contextmanager
def progress_line(label: str) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    due, width = time.monotonic() + PATIENCE, 0

    def show(done: int, total: int) -> None:
        nonlocal due, width
        if (now := time.monotonic()) >= due:
            line = f"{label}: {done >> 20:,} of {total >> 20:,} MiB ({100 * done // max(total, 1)}%)"
            due, width = now + REFRESH, max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
