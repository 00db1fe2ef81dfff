"""An immutable store of bundles, at STORE/ID/HEX.

A revision is written aside, read back, and then renamed into place, so it is whole or
absent whenever the process dies. One that exists is verified and never written to.
"""

import os
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, refusal
from toolchain.bundle.admission import Packed, Progress, admit_contents, check_integrity
from toolchain.bundle.contents import Folder, open_contents
from toolchain.bundle.pack import copy


@dataclass(frozen=True)
class Staged:
    packed: Packed
    path: Path
    new: bool


def stage(location: Path, store: Path, findings: Findings, progress: Progress | None = None) -> Staged:
    if files.real(store).is_relative_to(files.real(location)):
        raise refusal("package/output-exists", "the store cannot be inside the bundle", files.place(store))
    with closing(open_contents(location)) as contents:
        packed = admit_contents(contents, findings, progress)
        target = store / packed.manifest.id / packed.identity.removeprefix("sha256:")
        new = not os.path.lexists(target) and _write(packed, store, target, progress)
    if not new:
        _verify(target, packed.identity, progress)
    return Staged(packed, target, new)


def _write(packed: Packed, store: Path, target: Path, progress: Progress | None) -> bool:
    """False if another run put the revision there first."""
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
    observed, notes = None, ("it is not a folder",)
    if target.is_dir() and not target.is_symlink():
        try:
            observed, notes = check_integrity(Folder(target), progress).identity, ("it is another bundle",)
        except Refused as refused:
            notes = (min(diagnostic.message for diagnostic in refused.diagnostics),)
    if observed != identity:
        message = f"`{files.shown(target)}` exists, but does not hold the bundle with that identity"
        help = "the store was altered; find out how, then remove that revision"
        raise Refused(
            Diagnostic(
                "package/identity-conflict", message, files.place(target), help, identity, observed, notes
            )
        )
