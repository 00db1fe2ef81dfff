"""What became of a task in one run, what it printed, and who is told meanwhile."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum, StrEnum
from itertools import cycle, pairwise
from typing import NamedTuple

from toolchain.base.diagnostics import Diagnostic, counted
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.graph.task import Isolation

MOST_REASONS = 20
MOST_LOG_BYTES = 32 << 20


class Status(StrEnum):
    RAN = "ran"
    CACHED = "cached"
    FAILED = "failed"
    NOT_RUN = "not-run"
    """One of its requirements did not pass."""
    WOULD_RUN = "would-run"
    """Only in a dry run."""


class Stream(IntEnum):
    OUT = 1
    ERROR = 2


class Log(bytes):
    """What a task printed, with its secrets masked."""

    turns: tuple[int, ...] | None
    """The offsets at which it turns from one stream to the other, starting with standard output.

    None if the streams cannot be told from it exactly, because they were merged, masked or cut.
    """

    def __new__(cls, text: bytes = b"", turns: Iterable[int] | None = None) -> "Log":
        log = super().__new__(cls, text)
        log.turns = None if turns is None else tuple(turns)
        return log

    @property
    def is_exact(self) -> bool:
        return self.turns is not None or not self

    def pieces(self) -> Iterator[tuple[Stream, bytes]]:
        bounds = pairwise((0, *(self.turns or ()), len(self)))
        for stream, (start, end) in zip(cycle(Stream), bounds):
            yield stream, self[start:end]

    def to_blob(self) -> bytes:
        """The log as the store keeps it: a line with its turns, and then its text."""
        turns = b"?" if self.turns is None else b" ".join(b"%d" % turn for turn in self.turns)
        return turns + b"\n" + self

    @classmethod
    def from_blob(cls, blob: bytes) -> "Log":
        line, _, text = blob.partition(b"\n")
        turns = line.split()
        return cls(text, map(int, turns) if all(map(bytes.isdigit, turns)) else None)


SILENCE = Log()


class Watcher:
    """Is told of each process of a task, from the thread that runs it. This one does nothing."""

    verbatim = False
    """Whether it needs the two streams apart and unmasked. Only an exact log is then replayed."""

    def started(self, name: str) -> None:
        """One task may start several processes, one after the other."""

    def printed(self, name: str, stream: Stream, chunk: bytes) -> None:
        """Unless the watcher is `verbatim`, the chunk is masked, and both streams count as `OUT`."""


UNWATCHED = Watcher()


class Touched(NamedTuple):
    """What an observed run wrote, and the paths of the checkout that it came to."""

    wrote: set[str]
    used: set[str]
    hard_linked: str | None = None
    """A file that it changed and that has other names, which nothing can list."""


class Basis(NamedTuple):
    """The files of the checkout on which a replayed pass depends."""

    facts: Sequence[str]
    """The paths that its facts are about."""
    inputs: Callable[[], set[str]]
    """Gives those in its key."""


class Outcome(NamedTuple):
    name: str
    status: Status
    isolation: Isolation
    reasons: tuple[str, ...] = ()
    """Why it ran, or did not."""
    log: Log = SILENCE
    seconds: float = 0
    diagnostics: tuple[Diagnostic, ...] = ()
    fingerprint: Fingerprint | None = None
    result: Result | None = None
    touched: Touched | None = None
    basis: Basis | None = None
    """In place of the fingerprint and the result, if the task's standing spared it a look-up."""

    @property
    def passed(self) -> bool:
        return self.status in (Status.RAN, Status.CACHED)

    def to_json(self) -> dict[str, object]:
        seconds = round(self.seconds, 3)
        return {
            "name": self.name,
            "status": self.status.value,
            "isolation": self.isolation.value,
            "reasons": list(self.reasons),
            "seconds": seconds if seconds % 1 else int(seconds),
        }


def brief(reasons: list[str]) -> tuple[str, ...]:
    """The first few reasons, and a count of the rest."""
    if len(reasons) <= MOST_REASONS:
        return tuple(reasons)
    return (*reasons[:MOST_REASONS], f"and {counted(len(reasons) - MOST_REASONS, 'more reason')}")
