"""What became of a task in one run."""

from typing import NamedTuple

from toolchain.base.diagnostics import Diagnostic
from toolchain.tasks.fingerprint import Fingerprint
from toolchain.tasks.store import Result

RAN, CACHED, FAILED, NOT_RUN = "ran", "cached", "failed", "not-run"


class Outcome(NamedTuple):
    name: str
    status: str
    isolation: str
    reasons: tuple[str, ...] = ()
    """Why it ran, or did not."""
    log: bytes = b""
    seconds: float = 0
    diagnostics: tuple[Diagnostic, ...] = ()
    fingerprint: Fingerprint | None = None
    result: Result | None = None

    @property
    def passed(self) -> bool:
        return self.status in (RAN, CACHED)

    def to_json(self) -> dict[str, object]:
        return {
            "name": self.name,
            "status": self.status,
            "isolation": self.isolation,
            "reasons": list(self.reasons),
        }
