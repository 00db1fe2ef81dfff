"""A quick way to know that many paths are as they were: their stamps, kept as one value."""

import marshal
import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from toolchain.base import fs, parallel
from toolchain.tasks.state.states import BareStamp, Stamp, bare_stamp, clock, stamp_at

_BETWEEN = "\0"
# Those of about 2,000 files. With fewer for each, another process costs more than it saves.
_STAMP_BYTES_FOR_A_PROCESS = 100_000
_UNTAKEN, _TAKEN, _TRUE = range(3)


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


def check_all(checks: Sequence[Callable[[], bool]], stamp_bytes: int) -> list[bool]:
    """Make many checks of proofs, on several cores if they cover enough. False may also mean unchecked.

    `parallel.mapped` takes longer to import than this saves, and no more than a flag has to come back.
    """
    count = min(stamp_bytes // _STAMP_BYTES_FOR_A_PROCESS, parallel.cores())
    if sys.platform != "linux" or count <= 1 or not _has_one_thread():
        return [check() for check in checks]
    from mmap import mmap

    def work(share: int) -> None:
        """Go once round all the checks, from a start of its own, and make those that nobody has taken."""
        start = len(checks) * share // count
        for index in chain(range(start, len(checks)), range(start)):
            if flags[index] == _UNTAKEN:
                flags[index] = _TAKEN
                flags[index] = _TRUE if checks[index]() else _TAKEN

    with mmap(-1, len(checks)) as flags:
        children = []
        with suppress(OSError):
            for share in range(1, count):
                if not (child := os.fork()):
                    try:
                        work(share)
                    finally:
                        os._exit(0)
                children.append(child)
        work(0)
        for child in children:
            with suppress(ChildProcessError):
                os.waitpid(child, 0)
        return [flag == _TRUE for flag in flags[:]]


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


def _has_one_thread() -> bool:
    """Only then is a fork safe."""
    return len(fs.names_in("/proc/self/task")) == 1


def _packed(stamps: list[BareStamp]) -> bytes:
    # Later versions of marshal write a value that is met twice as a reference, so their bytes would vary.
    return marshal.dumps(stamps, 2)
