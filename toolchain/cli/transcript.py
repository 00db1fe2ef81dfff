"""Print a run as it goes: for each task, its output and one line that says what happened and why.

The output of two tasks is never mixed. A task streams its output from the moment when no other
can run beside it. Until then its output is kept, to follow its line in one piece.
"""

import signal
import sys
from _thread import allocate_lock
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from toolchain.base import console
from toolchain.base.parallel import cores
from toolchain.cli.lines import shown
from toolchain.tasks.execute.outcome import MOST_LOG_BYTES, Outcome, Status, Stream, Watcher
from toolchain.tasks.execute.run import Options
from toolchain.tasks.graph.task import Isolation, Plan

if TYPE_CHECKING:
    from toolchain.cli.progress import Board

SHOWN_REASONS = 5
_LABEL_WIDTH = 9
_COLORS = {
    Status.RAN: "green",
    Status.CACHED: "cyan",
    Status.FAILED: "red",
    Status.NOT_RUN: "yellow",
    Status.WOULD_RUN: "yellow",
}


class Transcript(Watcher):
    """The `names` come after their requirements. All is printed to `lines`."""

    def __init__(self, plan: Plan, names: Sequence[str], options: Options, lines: TextIO) -> None:
        self._plan = plan
        self._one_job = (options.jobs or cores()) == 1
        self._has_several = len(names) > 1
        self._lines = lines
        self._is_terminal = lines.isatty()
        self._streams = dict.fromkeys(Stream, lines)
        self._words = {status: str(status) for status in _COLORS} | {Status.WOULD_RUN: "would run"}
        self._statuses: dict[str, Status] = {}
        self._unfinished = dict.fromkeys(names)
        self._unshown: dict[str, bytearray] = {}
        """For each task that is running, the output that waits for its turn."""
        self._streaming: str | None = None
        self._mid_line = False
        self._failures: dict[TextIO, OSError] = {}
        self._board: Board | None = None
        self._recoders = {stream: console.Recoder() for stream in Stream}
        # `threading` has the same lock, but a run with nothing to do need not import it.
        self._lock = allocate_lock()

    def started(self, name: str) -> None:
        with self._lock:
            self._erase_board()
            if name == self._streaming:
                self._say("running", f"{name}, again")
            self._unshown[name] = bytearray()
            if self._board is None and not self.verbatim and self._is_terminal:
                from toolchain.cli.progress import Board

                self._board = Board(self._lines, self._lock)
            if self._board and not self._streaming:
                self._board.add(name)

    def printed(self, name: str, stream: Stream, chunk: bytes) -> None:
        with self._lock:
            if self._is_streaming(name):
                self._write(stream, chunk)
            else:
                self._unshown[name] += chunk
                del self._unshown[name][:-MOST_LOG_BYTES]

    def add(self, outcome: Outcome) -> None:
        name = outcome.name
        with self._lock:
            self._erase_board()
            self._statuses[name] = outcome.status
            self._unfinished.pop(name, None)
            self._unshown.pop(name, None)
            if self._board:
                self._board.remove(name)
            status = outcome.status
            self._say(
                self._words[status], _described(outcome), _COLORS[status], flush=status != Status.CACHED
            )
            if name == self._streaming:
                self._streaming = None
            elif outcome.log:
                for stream, piece in outcome.log.pieces():
                    self._write(stream, piece)
                self._end_line()
            for other, unshown in self._unshown.items():
                if unshown:
                    self._is_streaming(other)

    def close(self) -> None:
        """Print what the tasks that never ended had printed, as after Ctrl-C."""
        if self._board:
            self._board.close()
        for name, unshown in self._unshown.items():
            self._say("stopped", name, "yellow")
            self._write(Stream.ERROR, bytes(unshown))
        self._end_line()

    def raise_if_output_was_lost(self) -> None:
        """A reader that went away, as `head` does, has lost nothing that it wanted."""
        for error in self._failures.values():
            if not console.is_closed_pipe(error):
                raise error

    def summary(self) -> str:
        counts = Counter(self._statuses.values())
        parts = [f"{counts[status]} {word}" for status, word in self._words.items() if counts[status]]
        return ", ".join(parts) or "no task falls to this shard"

    def _is_streaming(self, name: str) -> bool:
        """Whether the task streams. It begins to here, if it has come to be alone."""
        if self._streaming is None and self._is_alone(name):
            self._streaming = name
            if self._board:
                self._board.remove(name)
            if self._has_several:
                self._say("running", name)
            self._write(Stream.OUT, bytes(self._unshown[name]))
            self._unshown[name].clear()
        return self._streaming == name

    def _is_alone(self, name: str) -> bool:
        """Whether every other task has ended, or must wait for this one."""
        if self._one_job or len(self._unshown) > 1:
            return len(self._unshown) == 1
        waiting = {name}
        for other in self._unfinished:
            if other != name and waiting.isdisjoint(self._plan.tasks[other].requires):
                return False
            waiting.add(other)
        return True

    def _erase_board(self) -> None:
        if self._board:
            self._board.erase()

    def _say(self, label: str, text: str, color: str | None = None, *, flush: bool = True) -> None:
        self._end_line()
        line = shown(
            f"{label:{_LABEL_WIDTH}} {text}", self._lines, color if self._is_terminal else None, _LABEL_WIDTH
        )
        try:
            self._lines.write(f"{line}\n")
            if flush:
                self._lines.flush()
        except OSError as error:
            self._failures.setdefault(self._lines, error)

    def _end_line(self) -> None:
        if self._mid_line:
            self._write(Stream.ERROR, b"\n")

    def _write(self, stream: Stream, content: bytes) -> None:
        target = self._streams[stream]
        if not content or target in self._failures:
            return
        # The bytes that `exec` hands on may be in a code page, and a console takes only UTF-8 from us.
        if sys.platform == "win32" and target.isatty():
            content = self._recoders[stream].feed(content)
        # A stream that cannot be written must not end the tasks half way.
        try:
            _write_whole(target, content)
        except OSError as error:
            self._failures[target] = error
        if target is self._lines or (self._is_terminal and target.isatty()):
            self._mid_line = not content.endswith(b"\n")


@contextmanager
def ending_on_signals() -> Iterator[None]:
    """CI and editors stop a command with SIGTERM, or Ctrl-Break on Windows. Both must act as Ctrl-C does."""
    if sys.platform == "win32":
        number = signal.SIGBREAK
    else:
        number = signal.SIGTERM
    earlier = signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(number, earlier)


def _described(outcome: Outcome) -> str:
    line = outcome.name
    about = [f"{outcome.seconds:.1f}s"] if outcome.seconds else []
    if outcome.isolation is Isolation.TREE:
        about.append(Isolation.TREE)
    if about:
        line += f" ({', '.join(about)})"
    if outcome.reasons:
        more = len(outcome.reasons) - SHOWN_REASONS
        line += f": {'; '.join(outcome.reasons[:SHOWN_REASONS])}" + ("; and more" if more > 0 else "")
    return line


def _write_whole(target: TextIO, content: bytes) -> None:
    """Write every byte, even into a pipe that its maker, such as Node, has left non-blocking."""
    target.flush()
    raw = getattr(target.buffer, "raw", target.buffer)
    rest = memoryview(content)
    while rest:
        written = raw.write(rest)
        if written is None:
            import select

            select.select([], [raw], [])
        rest = rest[written or 0 :]
