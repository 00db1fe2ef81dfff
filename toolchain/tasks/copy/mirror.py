"""A copy that starts empty, and that the observer fills from the real tree as the task comes to each path.

So the task finds all that it would find in the working tree, and no write reaches a real file.
"""

import os
from collections.abc import Iterable

from toolchain.base import paths
from toolchain.tasks.copy.redirection import Copy
from toolchain.tasks.observe.trace import Access, Mirror, Trace
from toolchain.tasks.state.checkout import Checkout


class MirroredTree(Copy):
    def __init__(
        self, folder: str, checkout: Checkout, upper: str, hidden: Iterable[str], protected: Iterable[str]
    ) -> None:
        """`hidden` and `protected` are named from the root. The rest is as for a `Mirror`."""
        super().__init__(checkout, "/", f"{folder}/copy/all")
        os.makedirs(self._top)

        def real(names: Iterable[str]) -> tuple[str, ...]:
            return tuple(paths.joined(checkout.root, name) for name in names)

        self.mirror = Mirror(self._top, upper, real(hidden), (checkout.repository, *real(protected)))

    def as_real(self, trace: Trace) -> tuple[Trace, paths.Locate]:
        """The trace as if the task had run in the working tree, and where each of its paths really was."""
        places = {}
        accesses: dict[str, Access] = {}
        # Where a task used both the copy and the original, the copy counts, and comes last.
        for access in sorted(trace.accesses, key=lambda access: paths.is_within(access.path, self._top)):
            real = self._real(access.path)
            places[real] = access.path
            uses = access.uses | (accesses[real].uses if real in accesses else 0)
            accesses[real] = Access(real, access.before, uses)
        listings = {self._real(folder): names for folder, names in trace.listings.items()}
        return trace._replace(accesses=list(accesses.values()), listings=listings), lambda it: places.get(
            it, it
        )

    def _real(self, path: str) -> str:
        return path.removeprefix(self._top) or "/" if paths.is_within(path, self._top) else path
