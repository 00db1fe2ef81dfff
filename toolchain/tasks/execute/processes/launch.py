"""What every system's way of running a task takes and gives."""

from typing import NamedTuple, Protocol

from toolchain.tasks.observe.trace import EMPTY, Mirror, Trace

MAX_LOG_BYTES = 32 << 20
NOT_STARTED = 127


class Launch(NamedTuple):
    argv: list[str]
    cwd: str
    env: dict[str, str]
    timeout: float | None = None
    observe: bool = False
    mirror: Mirror | None = None
    """With one the task is always observed, and `cwd` is under its `top`."""


class Ended(NamedTuple):
    status: int | None
    """None if the process that watched it died."""
    log: bytes
    timed_out: bool = False
    trace: Trace = EMPTY


class Runner(Protocol):
    """Runs one task at a time, with no input."""

    def run(self, launch: Launch) -> Ended:
        """When this returns, none of the task's processes is left. Raises `Unobservable`."""

    def stop(self) -> None:
        """From another thread: end the task that is running, or the next as soon as it starts."""

    def close(self) -> None: ...
