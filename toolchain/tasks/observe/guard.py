"""Which real paths an observed task may not change, and which of them it tried to."""

import os
from collections.abc import Iterable

from toolchain.base import paths


class WriteRefused(Exception):
    """The call at hand would change a protected path, so it must not run."""


class Guard:
    def __init__(self, protected: Iterable[str] = (), writable: Iterable[str] = ()) -> None:
        self.protected = set(map(_real, protected))
        self.refused: set[bytes] = set()
        self._writable = set(map(_real, writable)) if self.protected else set()

    def check(self, real: bytes, *, with_contents: bool = False) -> None:
        """Raise `WriteRefused` if the path is protected, or with its contents holds something that is."""
        holds_one = with_contents and any(folder.startswith(real + b"/") for folder in self.protected)
        if holds_one or (self.protected and self.protects(real)):
            self.refused.add(real)
            raise WriteRefused

    def protects(self, path: bytes) -> bool:
        """The innermost folder decides, since a project may lie in TMPDIR as well as TMPDIR in a project."""
        while path and path not in self.protected and path not in self._writable:
            path = path.rpartition(b"/")[0]
        return path in self.protected


def _real(folder: str) -> bytes:
    return os.fsencode(paths.real(folder)).rstrip(b"/")
