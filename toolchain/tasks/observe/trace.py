"""A trace: what one run of a task did with each path. Every system's observer gives one of these."""

from enum import IntEnum
from typing import NamedTuple

from toolchain.tasks.state.states import Stamp

INSTALLING = "PLANISH_INSTALLING"
"""The variable that marks the processes of `session.install`, which may use the network."""

LONGEST_LOCAL_STATE = 1 << 22
"""The size of the largest file in which a `Mirror` makes the project's path lead to the copy."""


class Use(IntEnum):
    """The bits of what a task did with a path."""

    LOOKED = 1
    """It asked what is there, before it wrote there itself."""
    READ = 2
    """It read, ran, linked or renamed what was there, before it wrote there itself."""
    WROTE = 4
    """It made, emptied, replaced, removed or renamed it."""
    READ_LATER = 8
    """It read the file after it had written there."""
    APPENDED = 16
    """It added to the file without emptying it."""
    FOUND_FREE = 32
    """It made a call whose result tells that nothing was there."""
    CHANGED = 64
    """It opened what was there to write in place, cut it, or set its mode, owner, times or attributes.

    Opening a file only to append to it is `APPENDED` alone.
    """


class Access(NamedTuple):
    path: str
    """With every link followed."""
    before: Stamp | None
    """What was there when the task first came to it."""
    uses: int

    def did(self, uses: int) -> bool:
        """Whether the task did any of these."""
        return bool(self.uses & uses)

    @property
    def is_only_appended_to(self) -> bool:
        return self.uses & ~(Use.WROTE | Use.LOOKED) == Use.APPENDED


class Trace(NamedTuple):
    accesses: list[Access]
    listings: dict[str, list[str]]
    """The names in each folder that it listed."""
    gaps: list[str]
    """Why the trace may be incomplete."""
    reached_index: bool = False
    """Whether an installer of packages used the network."""
    refused_writes: tuple[str, ...] = ()
    """The protected paths that the task was kept from changing."""
    lapses: tuple[str, ...] = ()
    """Why else a `Mirror` could not stand in for the real tree, or a protected path may have changed."""
    sizes: tuple[tuple[str, int], ...] = ()
    """The files whose sizes came with a listing, as they do on Windows."""


class Mirror(NamedTuple):
    """A copy of the whole file system that the observer fills as the task comes to each path."""

    top: str
    """The real path P appears at `top + P`."""
    layers: tuple[str, ...]
    """What is at `layer + P` takes the place of P. The first wins. A layer never changes."""
    hidden: tuple[str, ...]
    """Paths, real or of a layer, that are not brought in, with all under them."""
    protected: tuple[str, ...]
    """Real folders that the task may not change. A link that leads into one leads into the copy."""
    origins: tuple[str, ...] = ()
    """The tops of earlier mirrors, each as long as `top`. Where a file of a layer names one, its copy names
    this one.
    """
    sources: tuple[str, ...] = ()
    """Files that list the project's own files by their real paths, with a NUL between them.

    Those keep their bytes, while other text that names a protected folder is made to name its copy. Once
    the task talks to a server, whose reads nobody sees, they are all brought, as is all in the layers.
    """
    unlocks: bool = False
    """Whether the owner may write to all that is brought, as when the whole checkout is read-only."""


EMPTY = Trace([], {}, [])


class Unobservable(Exception):
    """The system does not let us observe. The task did not start."""
