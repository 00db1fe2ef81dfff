"""Turn a recipe into a folder and a zip.

Both are made aside and admitted like any other bundle. Only then do they get their
names, and they replace nothing but an earlier pack that is still whole.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from toolchain.base import files, fs
from toolchain.base.diagnostics import Diagnostic, Findings, Place, Refused
from toolchain.bundle import contents as limits
from toolchain.bundle.admission import admit
from toolchain.bundle.archive import write_zip
from toolchain.bundle.checkout import require_checked_out
from toolchain.bundle.copying import copy
from toolchain.bundle.entries import check_drivers, compile_entries
from toolchain.bundle.integrity import Progress, open_bundle
from toolchain.bundle.manifest import MANIFEST, Resource, manifest_bytes, view_path
from toolchain.bundle.recipe import Item, Recipe, gather
from toolchain.bundle.screening import screened


@dataclass(frozen=True)
class Release:
    id: str
    version: str
    identity: str
    folder: Path
    zip: Path


@dataclass(frozen=True)
class Draft:
    """A pack that passed admission, and waits under a hidden name."""

    release: Release
    place: Path

    def publish(self) -> Release:
        """Give the folder and the zip their names, in place of an earlier pack."""
        release = self.release
        if fs.lexists(release.folder):
            # The old zip goes first, so that an interrupted pack never leaves it beside the new folder.
            with suppress(FileNotFoundError):
                fs.unlink(release.zip)
            fs.rename(release.folder, self.place / "earlier")
        fs.replace(self.place / "zip", release.zip)
        fs.rename(self.place / "folder", release.folder)
        return release


def draft(
    recipe: Recipe,
    surfaces: Mapping[str, bytes],
    place: Path,
    findings: Findings,
    progress: Progress | None = None,
    *,
    compiles: bool = True,
) -> Draft:
    """Pack into `place`, an empty folder within the output folder. `surfaces` has each view's bytes."""
    manifest = recipe.manifest
    folder = place / "folder"
    require_checked_out(recipe)
    items = gather(recipe)
    target = place.parent / f"{manifest.id}-{manifest.version}"
    zip_target = target.with_name(f"{target.name}.zip")
    _require_replaceable(target, recipe, folder=True)
    _require_replaceable(zip_target, recipe, folder=False)
    total = sum(fs.stat(item.source).st_size for item in items)
    if total > limits.MAX_TOTAL_BYTES:
        raise limits.bundle_too_large(files.place(recipe.path))

    faults = Findings()
    resources = []
    done = 0
    for item in items:
        with faults.collecting():
            digest, size = copy(screened(_chunks(item), item.source), folder, item.path)
            resources.append(Resource(item.path, digest, size, item.kind))
            done += size
        if progress:
            progress(done, total)
    for id in manifest.views:
        with faults.collecting():
            digest, size = copy(screened([surfaces[id]], Path(view_path(id))), folder, view_path(id))
            resources.append(Resource(view_path(id), digest, size, "surface"))
    faults.refuse_if_failed()
    content = manifest_bytes(replace(manifest, resources=tuple(resources)))
    copy(screened([content], recipe.path), folder, MANIFEST)

    sources = {MANIFEST: recipe.path, **{item.path: item.source for item in items}}
    at_source = partial(_at_source, folder, sources)
    warnings = Findings()
    try:
        packed = admit(folder, warnings, progress)
    except Refused as refused:
        raise Refused(*map(at_source, refused.diagnostics)) from None
    findings.extend(map(at_source, warnings))
    contents = limits.Folder(folder)
    check_drivers(recipe, contents, faults)
    if compiles:
        compile_entries(manifest, contents, sources, faults)
    faults.refuse_if_failed()
    findings.extend(faults)
    write_zip(limits.Folder(folder), place / "zip")
    return Draft(Release(manifest.id, manifest.version, packed.identity, target, zip_target), place)


def _at_source(folder: Path, sources: Mapping[str, Path], diagnostic: Diagnostic) -> Diagnostic:
    """Point a diagnostic at the file that was copied into the draft, which is gone when it is reported."""
    file, line, subject = diagnostic.place
    path = (file or "").removeprefix(f"{files.shown(folder)}/")
    name = files.shown(sources[path]) if path in sources else path
    message = diagnostic.message.replace(file, name) if file else diagnostic.message
    if path == MANIFEST:
        # The manifest is reported as `bundle.toml`, whose lines are different ones.
        line = None
    return diagnostic._replace(message=message, place=Place(name, line, subject))


def _chunks(item: Item) -> Iterator[bytes]:
    """A source file's bytes. Raises `Refused` if it is too large."""
    with open(fs.long(item.source), "rb") as stream:
        if os.fstat(stream.fileno()).st_size > limits.MAX_FILE_BYTES:
            most = limits.MAX_FILE_BYTES // files.MIB
            message = f"`{files.shown(item.source)}` is larger than the limit of {most} MiB"
            raise limits.too_large(message, files.place(item.source))
        yield from iter(partial(stream.read, limits.CHUNK), b"")


def _require_replaceable(path: Path, recipe: Recipe, *, folder: bool) -> None:
    """Raise `Refused` unless `path` is free, or holds an untouched pack of this id and version."""
    if not fs.lexists(path):
        return
    ours = False
    notes: tuple[str, ...] = ()
    try:
        with open_bundle(path) as earlier:
            ours = (
                earlier.manifest.id == recipe.manifest.id
                and earlier.manifest.version == recipe.manifest.version
            )
    except Refused as refused:
        notes = (refused.diagnostics[0].message,)
    if not ours or fs.is_link(path) or path.is_dir() != folder:
        message = f"`{files.shown(path)}` exists, and is not an untouched earlier pack of this bundle"
        help = "move or delete it"
        raise Refused(Diagnostic("package/output-exists", message, files.place(path), help, notes=notes))
