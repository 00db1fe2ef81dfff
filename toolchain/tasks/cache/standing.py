"""A standing: the stamps of all that one look-up used. `execute/standings` takes and replays them.

This needs little of the engine, so the other cores can check standings while a run is still starting.
"""

from contextlib import AbstractContextManager
from typing import NamedTuple

from toolchain.tasks.cache.store import Store
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Witness
from toolchain.tasks.state.memo import Table
from toolchain.tasks.state.proofs import Proof
from toolchain.tasks.state.sweep import Sweep

# That of about 2,000 files. With fewer for each, another process costs more than it saves.
_MEMO_BYTES_FOR_A_FORK = 300_000


class Standing(NamedTuple):
    """All that one look-up used, in plain values that a memo keeps as they are."""

    setting: str
    """See `Fingerprinter.setting`. With the same inputs and `left_out`, it gives the same key."""
    inputs: tuple[Witness, ...]
    left_out: list[str]
    """The leftovers that lay among the inputs."""
    key: str
    entry: int
    """A checksum of what the store had under the key."""
    tools: str
    """The name of the proof of the pass's facts about tools."""
    facts: tuple[str, ...]
    """The paths that its other facts are about."""
    proof: tuple[object, ...]
    """A `Proof` of those facts, and of the folders and modes among its outputs."""
    outputs: tuple[Witness, ...]
    owned: object
    """The ledger's row of the task's outputs."""
    pass_id: str
    """Empty unless the task has leftovers."""
    log: str
    remote: bool

    def is_stored(self, store: Store) -> bool:
        return store.checksum(self.key) == self.entry

    def facts_hold(self) -> bool:
        return Proof._make(self.proof).holds()


def table_of(checkout: Checkout) -> Table[Standing]:
    """The standings of a checkout, by task."""
    return Table(checkout.memo, "standings", tuple, Standing._make)


def swept(checkout: Checkout) -> AbstractContextManager[None]:
    """Have the other cores check all standings during a block. `Disk.sweep` tells what they have found."""
    table = table_of(checkout)
    store = Store(checkout.cache)

    def holds(task: str) -> bool:
        standing = table.get(task)
        if not (standing and checkout.disk.confirms(standing.inputs + standing.outputs)):
            return False
        return standing.is_stored(store) and standing.facts_hold()

    sweep = checkout.disk.sweep = Sweep(dict.fromkeys(table.changes), holds)
    return sweep.helped(checkout.memo.size // _MEMO_BYTES_FOR_A_FORK)
