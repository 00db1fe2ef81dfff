"""Make a log of what a process prints, and tell the watcher as it comes.

Invariant: a log never holds a secret, whatever the watcher is shown.
"""

from collections import deque
from collections.abc import Collection

from toolchain.base import console
from toolchain.tasks.execute.masking import Masker
from toolchain.tasks.execute.outcome import MOST_LOG_BYTES, Log, Stream, Watcher

_CUT = b"[earlier output was cut]\n"


class LogWriter:
    """Keeps the end of one process's output."""

    def __init__(self, name: str, secrets: Collection[str], watcher: Watcher) -> None:
        self._name = name
        self._watcher = watcher
        self._maskers = {stream: Masker(secrets) for stream in Stream}
        self._recoders = {stream: console.Recoder() for stream in Stream}
        self._chunks: deque[bytes] = deque()
        self._size = 0
        self._turns: list[int] = []
        self._stream = Stream.OUT
        self._was_cut = False

    def write(self, descriptor: int, chunk: bytes) -> None:
        stream = Stream(descriptor)
        if self._watcher.verbatim:
            self._watcher.printed(self._name, stream, chunk)
        else:
            chunk = self._recoders[stream].feed(chunk)
        self._keep(stream, self._maskers[stream].feed(chunk))

    def finish(self) -> Log:
        for stream, masker in self._maskers.items():
            self._keep(stream, masker.feed(self._recoders[stream].feed(b"", last=True), last=True))
        text = b"".join(self._chunks)
        if self._was_cut:
            return Log(_CUT + text[-MOST_LOG_BYTES:])
        was_masked = any(masker.altered for masker in self._maskers.values())
        return Log(text, self._turns if self._watcher.verbatim and not was_masked else None)

    def _keep(self, stream: Stream, masked: bytes) -> None:
        if not masked:
            return
        if not self._watcher.verbatim:
            self._watcher.printed(self._name, stream, masked)
        if stream is not self._stream and not self._was_cut:
            self._stream = stream
            self._turns.append(self._size)
        self._chunks.append(masked)
        self._size += len(masked)
        self._was_cut |= self._size > MOST_LOG_BYTES
        while self._size - len(self._chunks[0]) >= MOST_LOG_BYTES:
            self._size -= len(self._chunks.popleft())
