"""A quick way to know that many paths are as they were: their stamps, kept as one value."""

import marshal
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from toolchain.base import fs
from toolchain.tasks.state.states import BareStamp, Stamp, bare_stamp, clock, stamp_at

_BETWEEN = "\0"


class Proof(NamedTuple):
    stamped: str
    """The files and links, and the folders whose names count. One text is quicker to load than many."""
    stamps: bytes
    folders: Sequence[str] = ()
    """Those that need only be folders."""
    absent: Sequence[str] = ()

    def stamped_paths(self) -> list[str]:
        return self.stamped.split(_BETWEEN) if self.stamped else []

    def holds(self) -> bool:
        try:
            return (
                _packed(list(map(bare_stamp, map(fs.lstat, self.stamped_paths())))) == self.stamps
                and all(map(fs.is_folder, self.folders))
                and not any(map(fs.lexists, self.absent))
            )
        except OSError:
            return False


def take_proof(looked_at: Iterable[str], listed: Iterable[str]) -> Proof | None:
    """Note how these paths are now. None if one is so new that a change might not show in its stamp."""
    started = clock()
    listed = set(listed)
    found = {path: stamp_at(path) for path in (*looked_at, *listed)}
    stamped = {path: it for path, it in found.items() if it and (path in listed or not it.is_folder)}
    proof = proof_of(stamped, started)
    folders = [path for path, stamp in found.items() if stamp and path not in stamped]
    return proof and proof._replace(folders=folders, absent=[path for path in found if not found[path]])


def proof_of(stamps: dict[str, Stamp], started: int) -> Proof | None:
    """The same, from stamps that were taken after `started`."""
    if not all(stamp.is_settled(started) for stamp in stamps.values()):
        return None
    return Proof(_BETWEEN.join(stamps), _packed(list(map(tuple, stamps.values()))))


def _packed(stamps: list[BareStamp]) -> bytes:
    # Later versions of marshal write a value that is met twice as a reference, so their bytes would vary.
    return marshal.dumps(stamps, 2)
