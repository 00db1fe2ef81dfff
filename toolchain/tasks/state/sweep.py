"""Make many checks on the other cores, while this process does something else."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from mmap import mmap

from toolchain.base import parallel

_UNTAKEN, _TAKEN, _PASSED = range(3)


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
        with ExitStack() as forks:
            with suppress(OSError):
                for share in range(count):
                    start = len(self._numbers) * share // count
                    forks.enter_context(parallel.forked(partial(self._go_round, start)))
            yield

    def _go_round(self, start: int) -> None:
        """Make the checks that nobody has taken. This goes backwards, since the caller comes forwards."""
        checks = list(self._numbers.items())
        for name, number in reversed(checks[start:] + checks[:start]):
            if self._flags[number] == _UNTAKEN and self.passes(name):
                self._flags[number] = _PASSED
