"""What a kind of storage must do to hold the remote cache: move bytes under a name.

A backend verifies nothing, and need not limit time or size. `Remote` does that for all of them.
"""

import re
from collections.abc import Generator
from typing import BinaryIO, Protocol

CHUNK_BYTES = 1 << 16
IDLE_CONNECTIONS = 64

_UP_TO_A_PASSWORD = re.compile(r"\S*@")


class Backend(Protocol):
    """Several threads may use one at once. A failure is an `OSError` whose text holds no secret."""

    def get(self, name: str) -> Generator[bytes, None, None]:
        """Yield the bytes under a name. Raises `FileNotFoundError` if there are none."""

    def put(self, name: str, body: BinaryIO, size: int) -> None:
        """Store the bytes under a name, in place of any that are there."""


def first_cause(error: BaseException) -> OSError:
    """Return the failure behind a library's error, whose own text may quote the whole address."""
    while not isinstance(error, OSError) and (cause := error.__cause__ or error.__context__):
        error = cause
    return OSError(_UP_TO_A_PASSWORD.sub("", getattr(error, "strerror", None) or str(error)))
