"""Make many checks on the other cores, while this process does something else.

`parallel.mapped` would wait for them, and takes longer to import than they save.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from mmap import mmap

from toolchain.base import parallel

_UNTAKEN, _TAKEN, _PASSED = range(3)
_SIGKILL = 9


class Sweep:
    def __init__(self, names: Iterable[str], check: Callable[[str], bool]) -> None:
        self._check = check
        self._numbers = {name: number for number, name in enumerate(names)}
        self._flags = mmap(-1, len(self._numbers) + 1)
        """One for each name, in memory that the forks share."""

    def passes(self, name: str) -> bool:
        """Make a check, unless a fork has found it to pass."""
        number = self._numbers[name]
        if self._flags[number] == _PASSED:
            return True
        self._flags[number] = _TAKEN
        return self._check(name)

    @contextmanager
    def helped(self, most_forks: int) -> Iterator[None]:
        """Let forks work during the block."""
        count = min(most_forks, parallel.cores() - 1) if parallel.may_fork() else 0
        forks = []
        try:
            with suppress(OSError):
                for share in range(count):
                    forks.append(self._fork(len(self._numbers) * share // count))
            yield
        finally:
            for fork in forks:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(fork, _SIGKILL)
                    os.waitpid(fork, 0)

    def _fork(self, start: int) -> int:
        """Start one that goes once round all checks. It goes backwards, since the caller comes forwards."""
        assert sys.platform == "linux"
        if fork := os.fork():
            return fork
        try:
            checks = list(self._numbers.items())
            for name, number in reversed(checks[start:] + checks[:start]):
                if self._flags[number] == _UNTAKEN and self.passes(name):
                    self._flags[number] = _PASSED
        finally:
            os._exit(0)
