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
    """The paths whose content neither we nor git could bring back."""
    ledger = _read(root)
    doubtful = {
        drift.path: visible(drift.found)
        for drift in drifts
        if drift.found is not None
        and (drift.expected is None or visible(drift.expected.content) != visible(drift.found))
        and ledger.get(_key(root, drift.path)) != _digest(drift.found)
    }
    for revision in ("HEAD", ""):
        for path, content in git.stored(root, doubtful, revision).items():
            if visible(content) == doubtful[path]:
                del doubtful[path]
    return set(doubtful)


def was_written(root: Path, path: Path, content: bytes) -> bool | None:
    """Whether this is what we last wrote there. None if we have no record."""
    digest = _read(root).get(_key(root, path))
    return None if digest is None else digest == _digest(content)


def record(root: Path, written: Mapping[Path, bytes], removed: Sequence[Path] = ()) -> None:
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
