"""`plugin.json`, and the identity that covers it and every resource."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Findings, clipped, refusal, suggest
from toolchain.bundle.paths import collisions, path_fault
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.shapes import ShapeReader
from toolchain.formats.versions import is_stored_version
from toolchain.surface.model import is_id

MANIFEST = "plugin.json"
FORMAT = 1
# A recipe names one of these. Only packing makes a resource of the kind `surface`, from a view.
AUTHORS_KINDS = ("asset", "data", "wasm", "shader")
KINDS = (*AUTHORS_KINDS, "surface")
WASM_DRIVER = "wasm-component"
MAX_METADATA_DEPTH = 32


class Resource(NamedTuple):
    path: str
    sha256: str
    size: int
    kind: str


@dataclass(frozen=True)
class Component:
    id: str
    driver: str
    entry: str
    views: tuple[str, ...]
    permissions: tuple[str, ...]
    metadata: Json = None


@dataclass(frozen=True)
class Manifest:
    id: str
    version: str
    metadata: Json
    components: tuple[Component, ...]
    resources: tuple[Resource, ...] = ()

    @property
    def views(self) -> list[str]:
        return [view for component in self.components for view in component.views]


def view_path(surface_id: str) -> str:
    return f"surfaces/{surface_id}.surface.json"


def identity(digests: Mapping[str, str]) -> str:
    """The digest of what `sha256sum` prints for these files. Code point order is UTF-8's byte order."""
    listing = "".join(f"{digests[path]}  {path}\n" for path in sorted(digests))
    return "sha256:" + files.digest(listing.encode())


def manifest_bytes(manifest: Manifest) -> bytes:
    def metadata(value: Json) -> dict[str, Json]:
        return {"metadata": value} if value else {}

    components = [
        {"id": c.id, "driver": c.driver, "entry": c.entry, "views": c.views, "permissions": c.permissions}
        | metadata(c.metadata)
        for c in manifest.components
    ]
    return jsontext.dumps(
        {"format": FORMAT, "id": manifest.id, "version": manifest.version}
        | metadata(manifest.metadata)
        | {"components": components, "resources": [r._asdict() for r in sorted(manifest.resources)]}
    )


def read_manifest(value: Json, locate: Locate, findings: Findings) -> tuple[Manifest, set[str]]:
    """The manifest, and the paths that it may not use, whose faults join `findings`.

    Raises `Refused` if it does not have a manifest's shape.
    """
    if isinstance(value, dict) and value.get("format", FORMAT) != FORMAT:
        message = f"`format` is {jsontext.describe(value['format'])}, and this Planish reads format {FORMAT}"
        raise refusal("manifest/unsupported-format", message, locate(("format",)), "upgrade Planish")
    reader = ManifestReader(locate)
    required = ("format", "id", "version", "components", "resources")
    raw = reader.members(value, (), "manifest", required, ("metadata",))
    reader.is_a(int, "a number", raw["format"], ("format",))
    resources = tuple(reader.resource(item, at) for item, at in reader.items(raw, "resources", ()))
    manifest = replace(reader.head(raw, "components"), resources=resources)
    reader.finish()
    places: dict[str, Pointer] = {r.path: ("resources", index, "path") for index, r in enumerate(resources)}
    faults = path_faults([resource.path for resource in resources])
    for path, fault in faults.items():
        message = f"the path `{clipped(path, 200)}` {fault}"
        findings.error("manifest/resource-path-invalid", message, locate(places[path]))
    return manifest, set(faults)


def path_faults(paths: list[str]) -> dict[str, str]:
    faults = {path: fault for path in paths if (fault := path_fault(path))}
    return faults | dict(collisions([MANIFEST, *(path for path in paths if path not in faults)]))


class ManifestReader(ShapeReader):
    """Also reads the parts that `bundle.toml` shares with the manifest."""

    WRONG_TYPE, UNKNOWN_KEY, MISSING_KEY = "manifest/invalid", "manifest/unknown-key", "manifest/missing-key"

    def head(self, raw: dict[str, Json], key: str, more_keys: tuple[str, ...] = ()) -> Manifest:
        """All but the resources. The components are under `key`, and may also have `more_keys`."""
        id, version = self.string(raw, "id", ()), self.string(raw, "version", ())
        if id and not (is_id(id) and path_fault(id) is None):
            help = "write lower-case names joined by dots, such as `example.agents`"
            self.error("manifest/invalid", f"`{clipped(id)}` is not a valid bundle id", ("id",), help)
        if version and not (len(version) <= 40 and is_stored_version(version)):
            help = "write one such as `0.1.0` or `1.0.0-rc.1`, up to 40 long"
            message = f"`{clipped(version)}` is not a SemVer version"
            self.error("manifest/invalid", message, ("version",), help)
        taken: set[tuple[str, str]] = set()
        components = [self.component(item, at, more_keys, taken) for item, at in self.items(raw, key, ())]
        return Manifest(id, version, self.metadata(raw, ()), tuple(components))

    def component(
        self, value: Json, at: Pointer, more_keys: tuple[str, ...], taken: set[tuple[str, str]]
    ) -> Component:
        optional = ("views", "permissions", "metadata", *more_keys)
        raw = self.members(value, at, "component", ("id", "driver", "entry"), optional)
        component = Component(
            self.string(raw, "id", at),
            self.string(raw, "driver", at),
            self.string(raw, "entry", at),
            self.strings(raw, "views", at),
            self.strings(raw, "permissions", at),
            self.metadata(raw, at),
        )
        names = [("component", "id", component.id), *(("view", "views", view) for view in component.views)]
        for noun, key, name in names:
            if name and (noun, name) in taken:
                self.error("manifest/invalid", f"the {noun} `{clipped(name)}` is listed twice", (*at, key))
            elif noun == "view" and not is_id(name):
                self.error("manifest/invalid", f"`{clipped(name)}` is not a valid surface id", (*at, key))
            taken.add((noun, name))
        return component

    def resource(self, value: Json, at: Pointer) -> Resource:
        # There may be a quarter of a million, so a sound one takes the short way past each check.
        if not (isinstance(value, dict) and value.keys() == _RESOURCE_KEYS):
            value = self.members(value, at, "resource", Resource._fields)
        resource = Resource(value["path"], value["sha256"], value["size"], value["kind"])
        self.is_a(str, "a string", resource.path, (*at, "path"))
        is_text = self.is_a(str, "a digest", resource.sha256, (*at, "sha256"))
        if is_text and not _DIGEST.fullmatch(resource.sha256):
            self.error("manifest/invalid", "`sha256` must be 64 lower-case hex digits", (*at, "sha256"))
        if self.is_a(int, "a whole number", resource.size, (*at, "size")) and resource.size < 0:
            self.error("manifest/invalid", "`size` cannot be negative", (*at, "size"))
        if resource.kind not in KINDS:
            self.kind(value, at, KINDS)
        return resource

    def kind(self, raw: dict[str, Json], at: Pointer, kinds: tuple[str, ...]) -> str:
        if (kind := self.string(raw, "kind", at)) and kind not in kinds:
            message = f"`{clipped(kind)}` is not a kind here"
            self.error("manifest/invalid", message, (*at, "kind"), suggest(kind, kinds))
        return kind or "asset"

    def metadata(self, owner: dict[str, Json], at: Pointer) -> Json:
        if "metadata" in owner and self.is_a(dict, "a table", owner["metadata"], (*at, "metadata")):
            self._plain(owner["metadata"], (*at, "metadata"))
        return owner.get("metadata")

    def _plain(self, value: Json, at: Pointer) -> None:
        if len(at) > MAX_METADATA_DEPTH:
            self.error("manifest/invalid", f"the metadata nests deeper than {MAX_METADATA_DEPTH} levels", at)
        elif isinstance(value, dict | list):
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self._plain(item, (*at, key))
        elif not (isinstance(value, str | int | None) or (isinstance(value, float) and math.isfinite(value))):
            self.error("manifest/invalid", f"JSON has no way to write `{value}`", at, "put it in quotes")


_RESOURCE_KEYS = frozenset(Resource._fields)
_DIGEST = re.compile("[0-9a-f]{64}")
