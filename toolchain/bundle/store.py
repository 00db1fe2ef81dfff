"""An immutable store of bundles, at STORE/ID/HEX.

A revision is written aside, read back, and then renamed into place, so it is whole or
absent whenever the process dies. One that exists is verified and never written to.
A new one needs a version that no other revision of its id has. Its signature files lie beside it,
and only ever gain signatures.
"""

import fnmatch
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files, fs, locks
from toolchain.base.diagnostics import Diagnostic, Refused, refusal
from toolchain.bundle.contents import Folder
from toolchain.bundle.copying import copy
from toolchain.bundle.integrity import MAX_MANIFEST_BYTES, Packed, Progress, check_integrity
from toolchain.bundle.manifest import MANIFEST
from toolchain.bundle.signing import copies
from toolchain.formats import jsontext
from toolchain.formats.versions import is_same

_HEX = "[0-9a-f]" * 64


@dataclass(frozen=True)
class Staged:
    path: Path
    new: bool
    signed: list[Path]
    """The signature files that this run wrote, or added to."""


def stage(
    packed: Packed,
    signature_files: Sequence[copies.SignatureFile],
    store: Path,
    progress: Progress | None = None,
) -> Staged:
    """Copy an open bundle and its signatures into the store. If it is there already, verify that copy."""
    if files.real(store).is_relative_to(files.real(packed.contents.location)):
        raise refusal("package/output-exists", "the store cannot be inside the bundle", files.place(store))
    revisions = store / packed.manifest.id
    target = revisions / packed.identity.removeprefix("sha256:")
    files.make_folder(revisions)
    # The lock is in the store, because those who share a store need not share a cache.
    with locks.held(fs.long(revisions / ".lock")):
        new = not fs.lexists(target)
        if new:
            _require_unused_version(packed, revisions)
        else:
            _verify(target, packed.identity, progress)
        # The signatures go first, so that a host never finds the revision without them.
        written = copies.add(target, signature_files)
        if new:
            _write(packed, store, target, progress)
    return Staged(target, new, written)


def _require_unused_version(packed: Packed, revisions: Path) -> None:
    for name in sorted(fnmatch.filter(os.listdir(fs.long(revisions)), _HEX)):
        revision = revisions / name
        version = _version_of(revision)
        if is_same(version, packed.manifest.version):
            message = f"the store already has `{packed.manifest.id}` {version}, with other bytes"
            help = "raise `version` in bundle.toml, and pack again"
            notes = [f"it is `{files.shown(revision)}`"]
            if version != packed.manifest.version:
                notes.append(f"SemVer counts {packed.manifest.version} as the same version")
            place = packed.locate(("version",))
            raise Refused(Diagnostic("package/version-reused", message, place, help, notes=tuple(notes)))


def _version_of(revision: Path) -> str:
    """Read the version of a stored revision, without hashing its files."""
    with suppress(Refused):
        match jsontext.Document(files.read(revision / MANIFEST, MAX_MANIFEST_BYTES)).value:
            case {"version": str(version)}:
                return version
    raise _altered(revision, None, f"its `{MANIFEST}` gives no version")


def _write(packed: Packed, store: Path, target: Path, progress: Progress | None) -> None:
    with files.folder_aside(store) as draft:
        for path in packed.digests:
            copy(packed.contents.chunks(path), draft, path)
        if check_integrity(Folder(draft), progress).identity != packed.identity:
            place = files.place(packed.contents.location)
            raise refusal("package/changed", "the bundle changed while it was being staged", place)
        fs.rename(draft, target)


def _verify(target: Path, identity: str, progress: Progress | None) -> None:
    """Raise `Refused` unless `target` is a whole bundle with this identity."""
    observed = None
    note = "it is not a folder"
    if fs.is_folder(target):
        try:
            observed = check_integrity(Folder(target), progress).identity
            note = "it is another bundle"
        except Refused as refused:
            note = min(diagnostic.message for diagnostic in refused.diagnostics)
    if observed != identity:
        raise _altered(target, observed, note)


def _altered(revision: Path, observed: str | None, note: str) -> Refused:
    message = f"`{files.shown(revision)}` exists, but does not hold the bundle with that identity"
    help = "the store was altered; find out how, then remove that revision"
    place = files.place(revision)
    expected = f"sha256:{revision.name}"
    return Refused(Diagnostic("package/identity-conflict", message, place, help, expected, observed, (note,)))
