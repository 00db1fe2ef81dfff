"""Which generated files hold bytes that exist nowhere else.

The ledger in `.planish/` keeps the digest of what was last written to each path. It
only ever permits an overwrite. No verdict depends on it, so losing it is harmless.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from toolchain.base import files, git, locations
from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext
from toolchain.gate.compare import Drift, visible


def irreplaceable(root: Path, drifts: Sequence[Drift]) -> set[Path]:
    """Find the drifted paths whose content neither Planish nor git could bring back."""
    ledger = Ledger(root)
    doubtful = {}
    for drift in drifts:
        if drift.found is None or ledger.was_written(drift.path, drift.found):
            continue
        if drift.expected is None or visible(drift.expected.content) != visible(drift.found):
            doubtful[drift.path] = visible(drift.found)
    # The empty revision is git's index.
    for revision in ("HEAD", ""):
        for path, content in git.stored(root, doubtful, revision).items():
            if visible(content) == doubtful[path]:
                del doubtful[path]
    return set(doubtful)


class Ledger:
    """The ledger as it is now, read once for any number of questions."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._digests = _read(root)

    def was_written(self, path: Path, content: bytes) -> bool | None:
        """Say whether this content is what Planish last wrote at the path. None if there is no record."""
        digest = self._digests.get(_key(self._root, path))
        return None if digest is None else digest == _digest(content)


def record(root: Path, written: Mapping[Path, bytes], removed: Sequence[Path] = ()) -> None:
    """Note what was written at each path, and forget the removed paths."""
    ledger = _read(root) | {_key(root, path): _digest(content) for path, content in written.items()}
    for path in removed:
        ledger.pop(_key(root, path), None)
    locations.make_state_folder(root)
    files.write(root / _LEDGER, jsontext.dumps(dict(sorted(ledger.items()))))


_LEDGER = f"{locations.STATE}/written.json"


def _read(root: Path) -> dict[str, object]:
    try:
        ledger = jsontext.read(root / _LEDGER).value
    except Refused:
        return {}
    return ledger if isinstance(ledger, dict) else {}


def _key(root: Path, path: Path) -> str:
    return Path(os.path.relpath(path, root)).as_posix()


def _digest(content: bytes) -> str:
    return files.digest(visible(content))
