"""Decide whether a folder or a zip holds exactly what its manifest declares, and give its identity.

The identity comes from the bytes that were read here. A surface or a component is
judged only from the same bytes that were hashed.
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, fs, paths
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, clipped, refusal
from toolchain.base.parallel import hashed
from toolchain.bundle import contents as limits
from toolchain.bundle.contents import Contents, Folder
from toolchain.bundle.manifest import MANIFEST, Manifest, Resource, identity, read_manifest
from toolchain.bundle.paths import path_fault
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Locate

MAX_MANIFEST_BYTES = 64 * files.MIB
MAX_TEXT_BYTES = 16 * files.MIB

# A function that is called with the bytes done so far and the bytes in all.
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Packed:
    """A bundle whose files are exactly those that its manifest declares."""

    contents: Contents
    manifest: Manifest
    locate: Locate
    digests: Mapping[str, str]

    @property
    def identity(self) -> str:
        return identity(self.digests)

    def read(self, path: str, limit: int) -> bytes:
        """Read a file again, and require the digest that it had when the bundle was checked."""
        if path not in self.digests:
            message = f"`{path}` is not a resource"
            raise refusal("package/resource-missing", message, self.contents.place(MANIFEST))
        content = self.contents.read(path, limit)
        if files.digest(content) != self.digests[path]:
            message = f"`{path}` changed while it was being checked"
            raise refusal("package/changed", message, self.contents.place(path))
        return content


@contextmanager
def open_bundle(location: Path, progress: Progress | None = None) -> Iterator[Packed]:
    """Check the integrity of a folder or a zip, and keep it open for reading within the block."""
    with closing(_open_contents(location)) as contents:
        yield check_integrity(contents, progress)


def check_integrity(contents: Contents, progress: Progress | None = None) -> Packed:
    """Hash every file and compare it with the manifest. Raises `Refused` with each fault."""
    if MANIFEST not in contents.names:
        raise _no_manifest(contents)
    findings = Findings()
    content = contents.read(MANIFEST, MAX_MANIFEST_BYTES)
    document = jsontext.Document(content, contents.place(MANIFEST).file)
    manifest, invalid = read_manifest(document.value, document.locate, findings)
    declared = {resource.path: resource for resource in manifest.resources if resource.path not in invalid}
    _check_names(contents, declared, invalid, findings)

    present = [resource for path, resource in declared.items() if path in contents.names]
    total = sum(resource.size for resource in present)
    if total > limits.MAX_TOTAL_BYTES:
        raise limits.bundle_too_large(files.place(contents.location))
    digests = {MANIFEST: files.digest(content)}
    done = 0
    for resource, measured in _measure_all(contents, present):
        if isinstance(measured, Refused):
            findings.extend(measured.diagnostics)
        elif measured == _Measure(resource.sha256, resource.size):
            digests[resource.path] = measured.digest
        else:
            findings.append(_mismatch(contents, resource, measured))
        done += resource.size
        if progress:
            progress(done, total)
    for path in contents.damaged.intersection(digests):
        findings.error("package/malformed", f"`{path}` fails the zip's own checksum", contents.place(path))
    findings.refuse_if_failed()
    return Packed(contents, manifest, document.locate, digests)


def _open_contents(location: Path) -> Contents:
    if os.path.isdir(fs.long(location)):
        return Folder(location)
    if location == files.STDIN:
        message = "a bundle cannot come from standard input"
        raise refusal("file/not-a-file", message, help="name its folder or zip")
    if not location.is_file():
        problem = "is neither a folder nor a zip" if location.exists() else "does not exist"
        raise refusal("file/missing", f"`{files.shown(location)}` {problem}", files.place(location))
    # Checking a folder does not pay for importing `zipfile`.
    from toolchain.bundle.archive import Archive

    return Archive(location)


def _no_manifest(contents: Contents) -> Refused:
    help = None
    if "bundle.toml" in contents.names:
        help = "this is a bundle's source; run `planish bundle pack` first"
    elif nested := [name for name in contents.names if name.endswith(f"/{MANIFEST}")]:
        help = f"it must be at the top, but there is `{clipped(min(nested), 200)}`"
    what = contents.irregular.get(MANIFEST)
    message = f"`{MANIFEST}` is {what}" if what else f"`{files.shown(contents.location)}` has no `{MANIFEST}`"
    return refusal("manifest/missing", message, files.place(contents.location), help)


def _check_names(
    contents: Contents, declared: Mapping[str, Resource], invalid: set[str], findings: Findings
) -> None:
    """Report each file that is irregular, declared but absent, or present but not declared."""
    for name, what in contents.irregular.items():
        message = f"`{clipped(name, 200)}` is {what}, and a bundle holds regular files only"
        findings.error("package/not-a-file", message, contents.place(name))
    for path in declared.keys() - contents.names:
        if not paths.is_in_any(path, contents.irregular.keys()):
            message = f"`{path}` is declared, but not there"
            findings.error("package/resource-missing", message, contents.place(path))
    for name in contents.names - declared.keys() - invalid - {MANIFEST}:
        if fault := path_fault(name.removesuffix("/")):
            message = f"the path `{clipped(name, 200)}` {fault}"
            findings.error("manifest/resource-path-invalid", message, files.place(contents.location))
        else:
            message = f"`{name}` is there, but not declared"
            findings.error("package/resource-undeclared", message, contents.place(name))


class _Measure(NamedTuple):
    digest: str
    size: int


def _measure_all(
    contents: Contents, resources: Sequence[Resource]
) -> Iterator[tuple[Resource, _Measure | Refused]]:
    def measure(resource: Resource) -> _Measure | Refused:
        digest = sha256()
        size = 0
        try:
            if resource.size > limits.MAX_FILE_BYTES:
                most = limits.MAX_FILE_BYTES // files.MIB
                message = f"`{resource.path}` is declared larger than the limit of {most} MiB"
                raise limits.too_large(message, contents.place(resource.path))
            for chunk in contents.chunks(resource.path):
                digest.update(chunk)
                size += len(chunk)
        except Refused as refused:
            return refused
        return _Measure(digest.hexdigest(), size)

    return hashed(measure, resources, lambda resource: resource.size)


def _mismatch(contents: Contents, resource: Resource, found: _Measure) -> Diagnostic:
    """Say how a file differs from its declaration."""
    place = contents.place(resource.path)
    if found.digest == resource.sha256:
        message = f"`{resource.path}` has {found.size:,} bytes, but is declared with {resource.size:,}"
        code = "package/resource-size-mismatch"
        return Diagnostic(code, message, place, expected=str(resource.size), observed=str(found.size))
    message = f"`{resource.path}` does not have its declared digest"
    help = None
    if _only_line_ends_differ(contents, resource, found):
        message += f": its line ends were changed to {'CRLF' if found.size > resource.size else 'LF'}"
        help = "git's `core.autocrlf` does this; mark a committed bundle `* -text` in .gitattributes"
    code = "package/resource-digest-mismatch"
    return Diagnostic(code, message, place, help, expected=resource.sha256, observed=found.digest)


def _only_line_ends_differ(contents: Contents, resource: Resource, found: _Measure) -> bool:
    if found.size == resource.size or found.size > MAX_TEXT_BYTES:
        return False
    with_lf = contents.read(resource.path, MAX_TEXT_BYTES).replace(b"\r\n", b"\n")
    with_crlf = with_lf.replace(b"\n", b"\r\n")
    return resource.sha256 in (files.digest(with_lf), files.digest(with_crlf))
