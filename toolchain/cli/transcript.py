"""Print each task as it ends: one line that says what happened and why, then all its output."""

import signal
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from toolchain.cli.render import encodable, printable, styled
from toolchain.tasks.execute.outcome import Outcome, Status
from toolchain.tasks.graph.task import Isolation

SHOWN_REASONS = 5
_COLORS = {Status.RAN: "green", Status.CACHED: "cyan", Status.FAILED: "red", Status.NOT_RUN: "yellow"}


class Transcript:
    def __init__(self, lines: TextIO, logs: TextIO, *, dry_run: bool) -> None:
        self._lines = lines
        self._logs = logs
        words = {
            status: "would run" if dry_run and status == Status.NOT_RUN else status for status in _COLORS
        }
        self._words = words
        self._labels = {status: styled(f"{word:9}", _COLORS[status], lines) for status, word in words.items()}
        self._counts: Counter[str] = Counter()

    def add(self, outcome: Outcome) -> None:
        self._counts[outcome.status] += 1
        line = outcome.name
        about = [f"{outcome.seconds:.1f}s"] if outcome.seconds else []
        if outcome.isolation is Isolation.TREE:
            about.append(Isolation.TREE)
        if about:
            line += f" ({', '.join(about)})"
        if outcome.reasons:
            more = len(outcome.reasons) - SHOWN_REASONS
            line += f": {'; '.join(outcome.reasons[:SHOWN_REASONS])}" + ("; and more" if more > 0 else "")
        # A reader that has gone away must not end the tasks half way.
        with suppress(BrokenPipeError):
            self._lines.write(f"{self._labels[outcome.status]} {encodable(printable(line), self._lines)}\n")
            if outcome.log or outcome.status != Status.CACHED:
                self._lines.flush()
            if outcome.log:
                unfinished = self._logs is self._lines and not outcome.log.endswith(b"\n")
                self._logs.buffer.write(outcome.log + b"\n" * unfinished)
                self._logs.buffer.flush()

    def summary(self) -> str:
        counts = [
            f"{self._counts[status]} {word}" for status, word in self._words.items() if self._counts[status]
        ]
        return ", ".join(counts) or "no task falls to this shard"


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """CI cancels a job with SIGTERM, which must end the tasks as Ctrl-C does."""
    earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier)
