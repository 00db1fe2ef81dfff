"""What every system's way of running a task takes and gives."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from toolchain.tasks.observe.guard import Guard
from toolchain.tasks.observe.trace import EMPTY, Mirror, Trace

CHUNK_BYTES = 1 << 16
NOT_STARTED = 127

Sink = Callable[[int, bytes], object]
"""Takes what a task prints, with its descriptor: 1 or 2, or always 1 unless the streams are kept apart."""


class Launch(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]
    timeout: float | None = None
    observe: bool = False
    mirror: Mirror | None = None
    """With one the task is always observed, and `cwd` is under its `top`."""
    protected: tuple[str, ...] = ()
    """Real folders that an observed task may not change. Each attempt fails, and joins `refused_writes`."""
    writable: tuple[str, ...] = ()
    """Folders within those that it may change all the same, as it may its temporary one."""

    def guard(self) -> Guard:
        temporary = [self.env["TMPDIR"]] if "TMPDIR" in self.env else []
        if self.mirror:
            return Guard(self.mirror.protected, [self.mirror.top, *temporary])
        return Guard(self.protected, [*self.writable, *temporary])


class Ended(NamedTuple):
    status: int | None
    """None if the process that watched it died."""
    timed_out: bool = False
    trace: Trace = EMPTY


class Runner(Protocol):
    """Runs one task at a time, with no input."""

    def run(self, launch: Launch, sink: Sink) -> Ended:
        """When this returns, none of the task's processes is left. Raises `Unobservable`."""

    def stop(self) -> None:
        """From another thread: end the task that is running, or the next as soon as it starts."""

    def close(self) -> None: ...
