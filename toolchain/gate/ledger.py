"""Which generated files hold bytes that exist nowhere else.

The ledger in `.planish/` keeps the digest of what was last written to each path. It
only ever permits an overwrite. No verdict depends on it, so losing it is harmless.
"""

from collections.abc import Collection, Mapping, Sequence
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
    # git's index does not count, because the next `git add` replaces what it holds.
    committed = git.stored(root, doubtful)
    return {path for path in doubtful if path not in committed or visible(committed[path]) != doubtful[path]}


class Ledger:
    """The ledger as it is now, read once for any number of questions."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._digests = _read(root)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Ledger) and self._digests == other._digests

    def was_written(self, path: Path, content: bytes) -> bool:
        """Say whether this content is what Planish last wrote at the path, or was about to."""
        return _digest(content) in self._digests.get(_key(self._root, path), "").split()

    def holds(self, written: Mapping[Path, bytes], removed: Collection[Path] = ()) -> bool:
        """Say whether `record` would change nothing."""
        if any(_key(self._root, path) in self._digests for path in removed):
            return False
        return all(self._digests.get(_key(self._root, path)) == _digest(written[path]) for path in written)


def announce(root: Path, coming: Mapping[Path, bytes]) -> None:
    """Note what is about to be written, beside what was. After a killed run, the path may hold either."""
    ledger = _read(root)
    for path, content in coming.items():
        key = _key(root, path)
        ledger[key] = " ".join(sorted({*ledger.get(key, "").split(), _digest(content)}))
    _write(root, ledger)


def record(root: Path, written: Mapping[Path, bytes], removed: Sequence[Path] = ()) -> None:
    """Note what was written at each path, and forget the removed paths."""
    ledger = _read(root) | {_key(root, path): _digest(content) for path, content in written.items()}
    for path in removed:
        ledger.pop(_key(root, path), None)
    _write(root, ledger)


_LEDGER = f"{locations.STATE}/written.json"


def _read(root: Path) -> dict[str, str]:
    try:
        ledger = jsontext.read(root / _LEDGER).value
    except Refused:
        return {}
    return {key: str(digests) for key, digests in ledger.items()} if isinstance(ledger, dict) else {}


def _write(root: Path, ledger: Mapping[str, str]) -> None:
    locations.make_state_folder(root)
    files.write(root / _LEDGER, jsontext.dumps(dict(sorted(ledger.items()))))


def _key(root: Path, path: Path) -> str:
    return git.relative(path, root)


def _digest(content: bytes) -> str:
    return files.digest(visible(content))
