"""Turn a recipe into a folder and a zip.

Both are made aside and admitted like any other bundle. Only then do they get their
names, and they replace nothing but an earlier pack that is still whole.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from pathlib import Path

from toolchain import files
from toolchain.bundle import contents as limits
from toolchain.bundle.admission import Progress, admit, check_integrity
from toolchain.bundle.archive import write_zip
from toolchain.bundle.manifest import MANIFEST, Resource, manifest_bytes, view_path
from toolchain.bundle.recipe import Item, Recipe, gather
from toolchain.bundle.secrets import without_keys
from toolchain.diagnostics import Diagnostic, Findings, Refused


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
        release = self.release
        if os.path.lexists(release.folder):
            # No moment may show the new folder beside the old zip.
            release.zip.unlink(missing_ok=True)
            release.folder.rename(self.place / "earlier")
        (self.place / "zip").replace(release.zip)
        (self.place / "folder").rename(release.folder)
        return release


def draft(
    recipe: Recipe,
    surfaces: Mapping[str, bytes],
    place: Path,
    findings: Findings,
    progress: Progress | None = None,
) -> Draft:
    """Pack into `place`, an empty folder within the output folder. `surfaces` has each view's bytes."""
    manifest, folder = recipe.manifest, place / "folder"
    items = gather(recipe)
    target = place.parent / f"{manifest.id}-{manifest.version}"
    zip_target = target.with_name(f"{target.name}.zip")
    _require_replaceable(target, recipe, folder=True)
    _require_replaceable(zip_target, recipe, folder=False)
    total = sum(item.source.stat().st_size for item in items)
    if total > limits.MAX_TOTAL_BYTES:
        raise limits.bundle_too_large(files.place(recipe.path))

    resources, done = [], 0
    for item in items:
        resources.append(Resource(item.path, *copy(_screened(item), folder, item.path), item.kind))
        if progress:
            progress(done := done + resources[-1].size, total)
    for path, id in ((view_path(id), id) for id in recipe.views):
        resources.append(Resource(path, *copy(iter([surfaces[id]]), folder, path), "surface"))
    content = manifest_bytes(replace(manifest, resources=tuple(resources)))
    copy(without_keys(iter([content]), recipe.path), folder, MANIFEST)

    sources = {MANIFEST: recipe.path, **{item.path: item.source for item in items}}

    def at_source(diagnostic: Diagnostic) -> Diagnostic:
        path = (diagnostic.place.file or "").removeprefix(f"{files.shown(folder)}/")
        line = None if path == MANIFEST else diagnostic.place.line
        name = files.shown(sources[path]) if path in sources else path
        message = diagnostic.message.replace(diagnostic.place.file or "\0", name)
        return diagnostic._replace(message=message, place=diagnostic.place._replace(file=name, line=line))

    warnings = Findings()
    try:
        packed = admit(folder, warnings, progress)
    except Refused as refused:
        raise Refused(*map(at_source, refused.diagnostics)) from None
    findings.extend(map(at_source, warnings))
    write_zip(limits.Folder(folder), place / "zip")
    return Draft(Release(manifest.id, manifest.version, packed.identity, target, zip_target), place)


def copy(chunks: Iterator[bytes], folder: Path, path: str) -> tuple[str, int]:
    """Write a new file into a bundle's folder. Returns its digest and size."""
    target = os.path.join(os.fsencode(folder), path.encode())
    if not os.path.isdir(parent := os.path.dirname(target)):
        os.makedirs(parent)
    digest, size = sha256(), 0
    with open(target, "xb") as stream:
        for chunk in chunks:
            digest.update(chunk)
            size += stream.write(chunk)
    return digest.hexdigest(), size


def _screened(item: Item) -> Iterator[bytes]:
    name, place = files.shown(item.source), files.place(item.source)
    with open(item.source, "rb") as stream:
        if os.fstat(stream.fileno()).st_size > limits.MAX_FILE_BYTES:
            raise limits.too_large(
                f"`{name}` is larger than the limit of {limits.MAX_FILE_BYTES >> 20} MiB", place
            )
        yield from without_keys(iter(partial(stream.read, limits.CHUNK), b""), item.source)


def _require_replaceable(path: Path, recipe: Recipe, *, folder: bool) -> None:
    if not os.path.lexists(path):
        return
    try:
        with closing(limits.open_contents(path)) as contents:
            earlier = check_integrity(contents).manifest
        ours = (earlier.id, earlier.version) == (recipe.manifest.id, recipe.manifest.version)
        notes: tuple[str, ...] = ()
    except Refused as refused:
        ours, notes = False, (refused.diagnostics[0].message,)
    if not ours or path.is_symlink() or path.is_dir() != folder:
        message = f"`{files.shown(path)}` exists, and is not an untouched earlier pack of this bundle"
        raise Refused(
            Diagnostic("package/output-exists", message, files.place(path), "move or delete it", notes=notes)
        )
