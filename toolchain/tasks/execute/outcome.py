"""What became of a task in one run."""

from enum import StrEnum
from typing import NamedTuple

from toolchain.base.diagnostics import Diagnostic, counted
from toolchain.tasks.cache.entry import Result
from toolchain.tasks.cache.fingerprint import Fingerprint
from toolchain.tasks.graph.task import Isolation

MOST_REASONS = 20


class Status(StrEnum):
    RAN = "ran"
    CACHED = "cached"
    FAILED = "failed"
    NOT_RUN = "not-run"


class Outcome(NamedTuple):
    name: str
    status: Status
    isolation: Isolation
    reasons: tuple[str, ...] = ()
    """Why it ran, or did not."""
    log: bytes = b""
    seconds: float = 0
    diagnostics: tuple[Diagnostic, ...] = ()
    fingerprint: Fingerprint | None = None
    result: Result | None = None

    @property
    def passed(self) -> bool:
        return self.status in (Status.RAN, Status.CACHED)

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "status": self.status.value,
            "isolation": self.isolation.value,
            "reasons": list(self.reasons),
        }


def brief(reasons: list[str]) -> tuple[str, ...]:
    """The first few reasons, and a count of the rest."""
    if len(reasons) <= MOST_REASONS:
        return tuple(reasons)
    return (*reasons[:MOST_REASONS], f"and {counted(len(reasons) - MOST_REASONS, 'more reason')}")
