"""An immutable store of bundles, at STORE/ID/HEX.

A revision is written aside, read back, and then renamed into place, so it is whole or
absent whenever the process dies. One that exists is verified and never written to.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, refusal
from toolchain.bundle.admission import admit_components
from toolchain.bundle.contents import Folder
from toolchain.bundle.integrity import Packed, Progress, check_integrity, open_bundle
from toolchain.bundle.pack import copy


@dataclass(frozen=True)
class Staged:
    packed: Packed
    path: Path
    new: bool


def stage(location: Path, store: Path, findings: Findings, progress: Progress | None = None) -> Staged:
    """Admit a bundle and copy it into the store. If it is there already, verify that copy."""
    if files.real(store).is_relative_to(files.real(location)):
        raise refusal("package/output-exists", "the store cannot be inside the bundle", files.place(store))
    with open_bundle(location, progress) as packed:
        admit_components(packed, findings)
        target = store / packed.manifest.id / packed.identity.removeprefix("sha256:")
        new = not os.path.lexists(target) and _write(packed, store, target, progress)
    if not new:
        _verify(target, packed.identity, progress)
    return Staged(packed, target, new)


def _write(packed: Packed, store: Path, target: Path, progress: Progress | None) -> bool:
    """Copy the bundle to `target`. Returns False if another run put it there first."""
    with files.folder_aside(store) as draft:
        for path in packed.digests:
            copy(packed.contents.chunks(path), draft, path)
        if check_integrity(Folder(draft), progress).identity != packed.identity:
            place = files.place(packed.contents.location)
            raise refusal("package/changed", "the bundle changed while it was being staged", place)
        target.parent.mkdir(exist_ok=True)
        try:
            draft.rename(target)
        except OSError:
            if not os.path.lexists(target):
                raise
            return False
    return True


def _verify(target: Path, identity: str, progress: Progress | None) -> None:
    """Raise `Refused` unless `target` is a whole bundle with this identity."""
    observed = None
    note = "it is not a folder"
    if target.is_dir() and not target.is_symlink():
        try:
            observed = check_integrity(Folder(target), progress).identity
            note = "it is another bundle"
        except Refused as refused:
            note = min(diagnostic.message for diagnostic in refused.diagnostics)
    if observed != identity:
        message = f"`{files.shown(target)}` exists, but does not hold the bundle with that identity"
        help = "the store was altered; find out how, then remove that revision"
        place = files.place(target)
        raise Refused(
            Diagnostic("package/identity-conflict", message, place, help, identity, observed, (note,))
        )
