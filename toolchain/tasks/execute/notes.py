"""What a checkout remembers about each task from one run to the next."""

from enum import StrEnum
from typing import NamedTuple

from toolchain.tasks.state.memo import Memo, Table


class Mishap(StrEnum):
    FAILED = "its last run failed"
    NOT_STORED = "its last pass was not stored"


class LastRun(NamedTuple):
    key: str | None = None
    """Of its last stored pass, with which a rerun is compared."""
    mishap: Mishap | None = None
    """What has gone wrong since."""


class Notes:
    def __init__(self, memo: Memo) -> None:
        self.last_runs = Table[LastRun](memo, "last runs", _packed, _unpacked)


def _packed(last: LastRun) -> tuple[str | None, str | None]:
    return last.key, last.mishap.name if last.mishap else None


def _unpacked(row: tuple[str | None, str | None]) -> LastRun:
    key, mishap = row
    return LastRun(key, Mishap[mishap] if mishap else None)
