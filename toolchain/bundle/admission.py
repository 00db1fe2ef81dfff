"""Decide whether a folder or a zip is a whole bundle, and give its identity.

The identity comes from the bytes that were read here. A surface or a component is
judged only from the same bytes that were hashed.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, clipped, refusal
from toolchain.base.parallel import cores
from toolchain.bundle import contents as limits
from toolchain.bundle.contents import Contents, open_contents
from toolchain.bundle.manifest import MANIFEST, Manifest, Resource, identity, read_manifest
from toolchain.bundle.paths import path_fault
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Locate

MAX_MANIFEST_BYTES = 64 * files.MIB
MAX_TEXT_BYTES = 16 * files.MIB
# Below this size a file costs more to hand to a thread than to hash.
THREADED_BYTES = 1 << 17

# Told the bytes done and the bytes in all.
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
        if path not in self.digests:
            message = f"`{path}` is not a resource"
            raise refusal("package/resource-missing", message, self.contents.place(MANIFEST))
        content = self.contents.read(path, limit)
        if files.digest(content) != self.digests[path]:
            message = f"`{path}` changed while it was being checked"
            raise refusal("package/changed", message, self.contents.place(path))
        return content


def admit(location: Path, findings: Findings, progress: Progress | None = None) -> Packed:
    """Warnings join `findings`. Raises `Refused` with one diagnostic for each fault."""
    with closing(open_contents(location)) as contents:
        return admit_contents(contents, findings, progress)


def admit_contents(contents: Contents, findings: Findings, progress: Progress | None = None) -> Packed:
    packed = check_integrity(contents, progress)
    if packed.manifest.components:
        from toolchain.bundle.views import check_components

        found = Findings()
        check_components(packed, found)
        found.refuse_if_failed()
        findings.extend(found)
    return packed


def check_integrity(contents: Contents, progress: Progress | None = None) -> Packed:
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
    digests, done = {MANIFEST: files.digest(content)}, 0
    for resource, measured in _measure_all(contents, present):
        if isinstance(measured, Refused):
            findings.extend(measured.diagnostics)
        elif measured == (resource.sha256, resource.size):
            digests[resource.path] = measured[0]
        else:
            findings.append(_mismatch(contents, resource, *measured))
        if progress:
            progress(done := done + resource.size, total)
    for path in contents.damaged.intersection(digests):
        findings.error("package/malformed", f"`{path}` fails the zip's own checksum", contents.place(path))
    findings.refuse_if_failed()
    return Packed(contents, manifest, document.locate, digests)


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
    for name, what in contents.irregular.items():
        message = f"`{clipped(name, 200)}` is {what}, and a bundle holds regular files only"
        findings.error("package/not-a-file", message, contents.place(name))
    behind_links = tuple(f"{name}/" for name in contents.irregular)
    for path in declared.keys() - contents.names - contents.irregular.keys():
        if not path.startswith(behind_links):
            message = f"`{path}` is declared, but not there"
            findings.error("package/resource-missing", message, contents.place(path))
    for name in contents.names - declared.keys() - invalid - {MANIFEST}:
        if fault := path_fault(name.removesuffix("/")):
            message = f"the path `{clipped(name, 200)}` {fault}"
            findings.error("manifest/resource-path-invalid", message, files.place(contents.location))
        else:
            message = f"`{name}` is there, but not declared"
            findings.error("package/resource-undeclared", message, contents.place(name))


_Measured = tuple[Resource, tuple[str, int] | Refused]


def _measure_all(contents: Contents, resources: Sequence[Resource]) -> Iterator[_Measured]:
    def measure(resource: Resource) -> _Measured:
        digest, size = sha256(), 0
        try:
            if resource.size > limits.MAX_FILE_BYTES:
                most = limits.MAX_FILE_BYTES >> 20
                message = f"`{resource.path}` is declared larger than the limit of {most} MiB"
                raise limits.too_large(message, contents.place(resource.path))
            for chunk in contents.chunks(resource.path):
                digest.update(chunk)
                size += len(chunk)
        except Refused as refused:
            return resource, refused
        return resource, (digest.hexdigest(), size)

    yield from map(measure, (resource for resource in resources if resource.size < THREADED_BYTES))
    if large := [resource for resource in resources if resource.size >= THREADED_BYTES]:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(min(cores(), 8)) as pool:
            yield from pool.map(measure, large)


def _mismatch(contents: Contents, resource: Resource, digest: str, size: int) -> Diagnostic:
    path, place = resource.path, contents.place(resource.path)
    if digest == resource.sha256:
        message = f"`{path}` has {size:,} bytes, but is declared with {resource.size:,}"
        return Diagnostic(
            "package/resource-size-mismatch", message, place, None, str(resource.size), str(size)
        )
    message, help = f"`{path}` does not have its declared digest", None
    if size != resource.size and size <= MAX_TEXT_BYTES:
        with_lf = contents.read(path, MAX_TEXT_BYTES).replace(b"\r\n", b"\n")
        if resource.sha256 in (files.digest(with_lf), files.digest(with_lf.replace(b"\n", b"\r\n"))):
            message += f": its line ends were changed to {'CRLF' if size > resource.size else 'LF'}"
            help = "git's `core.autocrlf` does this; mark a committed bundle `* -text` in .gitattributes"
    return Diagnostic("package/resource-digest-mismatch", message, place, help, resource.sha256, digest)
