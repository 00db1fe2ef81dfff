"""The transcript of `planish exec`, which hands on its command's two streams unchanged.

A command that leaned on stale build state is run again, when its first output has already gone out.
The reader of standard output should still get the output of one run, the last.
"""

import os
import stat
import tempfile
from functools import partial
from typing import IO, TextIO
from zlib import crc32

from toolchain.base.diagnostics import Findings
from toolchain.cli.transcript import Transcript
from toolchain.tasks.execute.outcome import Outcome, Stream
from toolchain.tasks.execute.run import Options
from toolchain.tasks.graph.task import Plan

_CHUNK_BYTES = 1 << 16


class Verbatim(Transcript):
    verbatim = True

    def __init__(
        self, plan: Plan, options: Options, findings: Findings, stdout: TextIO, stderr: TextIO
    ) -> None:
        super().__init__(plan, list(plan.tasks), options, stderr)
        self._streams[Stream.OUT] = stdout
        self._findings = findings
        self._sent = 0
        self._checksum = 0
        self._repeat: IO[bytes] | None = None
        """The standard output of a later run, which waits until it can be compared with what was sent."""

    def started(self, name: str) -> None:
        super().started(name)
        if self._sent and not _is_a_log(self._streams[Stream.OUT], self._lines):
            self._drop_repeat()
            self._repeat = tempfile.TemporaryFile()  # noqa: SIM115

    def printed(self, name: str, stream: Stream, chunk: bytes) -> None:
        if stream is Stream.OUT and self._repeat:
            self._repeat.write(chunk)
            return
        if stream is Stream.OUT:
            self._sent += len(chunk)
            self._checksum = crc32(chunk, self._checksum)
        super().printed(name, stream, chunk)

    def add(self, outcome: Outcome) -> None:
        if repeat := self._repeat:
            if not self._skip_what_was_sent(repeat):
                repeat.seek(0)
                self._take_back(outcome.name)
            for chunk in iter(partial(repeat.read, _CHUNK_BYTES), b""):
                super().printed(outcome.name, Stream.OUT, chunk)
            self._drop_repeat()
        super().add(outcome)

    def close(self) -> None:
        self._drop_repeat()
        super().close()

    def _drop_repeat(self) -> None:
        if self._repeat:
            self._repeat.close()
            self._repeat = None

    def _skip_what_was_sent(self, repeat: IO[bytes]) -> bool:
        """Read as many bytes as were sent, and say whether they are the same."""
        repeat.seek(0)
        checksum = 0
        while chunk := repeat.read(min(_CHUNK_BYTES, self._sent - repeat.tell())):
            checksum = crc32(chunk, checksum)
        return repeat.tell() == self._sent and checksum == self._checksum

    def _take_back(self, name: str) -> None:
        """Empty a file that holds nothing but what was sent. A pipe has passed it on, and gets a warning."""
        stdout = self._streams[Stream.OUT]
        status = _status(stdout)
        if status and stat.S_ISREG(status.st_mode) and status.st_size == self._sent:
            stdout.buffer.seek(0)
            stdout.buffer.truncate()
        else:
            message = f"`{name}` had to run again, so standard output holds the output of two runs"
            self._findings.warn("task/output-repeated", message, help="run it once more, for the last alone")


def _is_a_log(stdout: TextIO, stderr: TextIO) -> bool:
    """Whether standard output goes to a terminal or the null device, or joins standard error."""
    out = _status(stdout)
    error = _status(stderr)
    # Windows gives a pipe no number, so there any two would seem to be one.
    are_one = out and error and out.st_ino and os.path.samestat(out, error)
    return bool(are_one or (out and stat.S_ISCHR(out.st_mode)))


def _status(stream: TextIO) -> os.stat_result | None:
    try:
        return os.fstat(stream.fileno())
    except OSError:
        return None
