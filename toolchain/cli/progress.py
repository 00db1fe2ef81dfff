"""Progress on a terminal, for work that turns out to be long."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import TextIO

from toolchain.base.diagnostics import clipped
from toolchain.base.files import MIB
from toolchain.cli.lines import shown

FIRST_LINE_SECONDS = 0.25
REFRESH_SECONDS = 0.1

# Erasing starts in the second column, since tmux keeps a screen that is erased from its corner as history.
_ERASE = "\r \x1b[J\r"
_NO_WRAPPING = "\x1b[?7l"
_WRAPPING = "\x1b[?7h"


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
            line = shown(f"{label}: {done // MIB:,} of {total // MIB:,} MiB ({percent}%)", sys.stderr)
            due = now + REFRESH_SECONDS
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)


class Board:
    """The tasks that are running and for how long, drawn on a terminal below all that was printed.

    A thread of its own redraws it while holding `lock`. Whoever prints holds that lock too, and
    erases the board first. The cursor rests at the board's top, so erasing needs no count of rows.
    """

    def __init__(self, terminal: TextIO, lock: AbstractContextManager[object]) -> None:
        self._terminal = terminal
        self._lock = lock
        self._since: dict[str, float] = {}
        self._is_drawn = False
        self._closed = threading.Event()
        if os.environ.get("TERM") != "dumb":
            threading.Thread(target=self._keep_drawing, daemon=True).start()

    def add(self, name: str) -> None:
        self._since.setdefault(name, time.monotonic())

    def remove(self, name: str) -> None:
        self._since.pop(name, None)
        self.erase()

    def erase(self) -> None:
        if self._is_drawn:
            self._is_drawn = False
            self._send(_ERASE)

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            self._since.clear()
            self.erase()

    def _keep_drawing(self) -> None:
        while not self._closed.wait(REFRESH_SECONDS):
            with self._lock, suppress(OSError):
                if rows := self._rows():
                    back_up = "\x1b[A" * (len(rows) - 1)
                    self._is_drawn = True
                    self._send(_ERASE + _NO_WRAPPING + "\n".join(rows) + _WRAPPING + back_up + "\r")

    def _rows(self) -> list[str]:
        size = os.get_terminal_size(self._terminal.fileno())
        # A terminal that nobody has sized reports zeros.
        width = size.columns or 80
        height = max((size.lines or 24) - 1, 2)
        now = time.monotonic()
        ages = {name: now - since for name, since in self._since.items() if now - since >= FIRST_LINE_SECONDS}
        rows = [self._row(name, int(age), width) for name, age in ages.items()]
        if len(rows) > height:
            return [*rows[: height - 1], f"and {len(rows) - height + 1} more"]
        return rows

    def _row(self, name: str, seconds: int, width: int) -> str:
        label = "running   "
        age = f" ({seconds // 60}m {seconds % 60:02}s)" if seconds >= 60 else f" ({seconds}s)"
        room = max(width - 1 - len(label) - len(age), 4)
        return label + clipped(shown(name, self._terminal), room) + age

    def _send(self, text: str) -> None:
        with suppress(OSError):
            self._terminal.write(text)
            self._terminal.flush()
