"""`plugin.json`, and the identity that covers it and every resource."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Findings, clipped, refusal, suggest
from toolchain.bundle.paths import collisions, path_fault
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.shapes import ShapeReader, is_json_scalar
from toolchain.formats.versions import is_stored_version
from toolchain.surface.model import is_id

MANIFEST = "plugin.json"
FORMAT = 1
# A recipe names one of these. Only packing makes a resource of the kind `surface`, from a view.
AUTHORS_KINDS = ("asset", "data", "wasm", "shader")
KINDS = (*AUTHORS_KINDS, "surface")
WASM_DRIVER = "wasm-component"
MAX_METADATA_DEPTH = 32
MAX_VERSION_LENGTH = 40


class Resource(NamedTuple):
    path: str
    sha256: str
    size: int
    kind: str


@dataclass(frozen=True)
class Component:
    """One program of a plugin, with the surfaces that it shows."""

    id: str
    driver: str
    entry: str
    views: tuple[str, ...]
    permissions: tuple[str, ...]
    metadata: Json = None


@dataclass(frozen=True)
class Manifest:
    """The content of `plugin.json`."""

    id: str
    version: str
    metadata: Json
    components: tuple[Component, ...]
    resources: tuple[Resource, ...] = ()

    @property
    def views(self) -> list[str]:
        return [view for component in self.components for view in component.views]


def view_path(surface_id: str) -> str:
    """Where a bundle holds a view. An id that Windows takes for a device, such as `aux.x`, gets a `_`."""
    if is_id(surface_id) and path_fault(surface_id):
        surface_id = f"_{surface_id}"
    return f"surfaces/{surface_id}.surface.json"


def identity(digests: Mapping[str, str]) -> str:
    """The digest of what `sha256sum` prints for these files. Code point order is UTF-8's byte order."""
    listing = "".join(f"{digests[path]}  {path}\n" for path in sorted(digests))
    return "sha256:" + files.digest(listing.encode())


def manifest_bytes(manifest: Manifest) -> bytes:
    written = {
        "format": FORMAT,
        "id": manifest.id,
        "version": manifest.version,
        **_metadata_json(manifest.metadata),
        "components": [_component_json(component) for component in manifest.components],
        "resources": [resource._asdict() for resource in sorted(manifest.resources)],
    }
    return jsontext.dumps(written)


def read_manifest(value: Json, locate: Locate, findings: Findings) -> tuple[Manifest, set[str]]:
    """Read a manifest. Raises `Refused` if the value does not have a manifest's shape.

    A resource path that is not allowed is reported in `findings`, and returned in the set.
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
    indexes = {resource.path: index for index, resource in enumerate(resources)}
    faults = path_faults([resource.path for resource in resources])
    for path, fault in faults.items():
        message = f"the path `{clipped(path, 200)}` {fault}"
        findings.error(
            "manifest/resource-path-invalid", message, locate(("resources", indexes[path], "path"))
        )
    return manifest, set(faults)


def path_faults(paths: list[str]) -> dict[str, str]:
    """What is wrong with each path that a bundle cannot hold, alone or beside the others."""
    faults = {path: fault for path in paths if (fault := path_fault(path))}
    return faults | dict(collisions([MANIFEST, *(path for path in paths if path not in faults)]))


def _component_json(component: Component) -> Json:
    return {
        "id": component.id,
        "driver": component.driver,
        "entry": component.entry,
        "views": component.views,
        "permissions": component.permissions,
        **_metadata_json(component.metadata),
    }


def _metadata_json(metadata: Json) -> dict[str, Json]:
    return {"metadata": metadata} if metadata else {}


class ManifestReader(ShapeReader):
    """Reads `plugin.json`, and the parts that `bundle.toml` shares with it."""

    WRONG_TYPE = "manifest/invalid"
    UNKNOWN_KEY = "manifest/unknown-key"
    MISSING_KEY = "manifest/missing-key"

    def __init__(self, locate: Locate) -> None:
        super().__init__(locate)
        self.component_ids: set[str] = set()
        self.views: set[str] = set()

    def head(self, raw: dict[str, Json], key: str, more_keys: tuple[str, ...] = ()) -> Manifest:
        """Read all but the resources. The components are under `key`, and may also have `more_keys`."""
        id = self.string(raw, "id", ())
        version = self.string(raw, "version", ())
        if id and not (is_id(id) and path_fault(id) is None):
            help = "write lower-case names joined by dots, such as `example.agents`"
            self.error("manifest/invalid", f"`{clipped(id)}` is not a valid bundle id", ("id",), help)
        if version and not (len(version) <= MAX_VERSION_LENGTH and is_stored_version(version)):
            help = f"write one such as `0.1.0` or `1.0.0-rc.1`, up to {MAX_VERSION_LENGTH} long"
            message = f"`{clipped(version)}` is not a SemVer version"
            self.error("manifest/invalid", message, ("version",), help)
        components = [self.component(item, at, more_keys) for item, at in self.items(raw, key, ())]
        return Manifest(id, version, self.metadata(raw, ()), tuple(components))

    def component(self, value: Json, at: Pointer, more_keys: tuple[str, ...]) -> Component:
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
        if component.id and component.id in self.component_ids:
            message = f"the component `{clipped(component.id)}` is listed twice"
            self.error("manifest/invalid", message, (*at, "id"))
        self.component_ids.add(component.id)
        for view in component.views:
            if view in self.views:
                self.error("manifest/invalid", f"the view `{clipped(view)}` is listed twice", (*at, "views"))
            elif not is_id(view):
                self.error("manifest/invalid", f"`{clipped(view)}` is not a valid surface id", (*at, "views"))
            self.views.add(view)
        return component

    def resource(self, value: Json, at: Pointer) -> Resource:
        # A manifest may list 250,000 resources, so `members` and `kind` run only for one that is wrong.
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
        """Read a resource's kind, which is `asset` unless another is stated."""
        kind = self.string(raw, "kind", at)
        if kind and kind not in kinds:
            message = f"`{clipped(kind)}` is not a kind here"
            self.error("manifest/invalid", message, (*at, "kind"), suggest(kind, kinds))
        return kind or "asset"

    def metadata(self, owner: dict[str, Json], at: Pointer) -> Json:
        if "metadata" in owner and self.is_a(dict, "a table", owner["metadata"], (*at, "metadata")):
            self._require_json(owner["metadata"], (*at, "metadata"))
        return owner.get("metadata")

    def _require_json(self, value: Json, at: Pointer) -> None:
        """Report whatever in the metadata could not be written as JSON."""
        if len(at) > MAX_METADATA_DEPTH:
            self.error("manifest/invalid", f"the metadata nests deeper than {MAX_METADATA_DEPTH} levels", at)
        elif isinstance(value, dict):
            for key, item in value.items():
                self._require_json(item, (*at, key))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                self._require_json(item, (*at, index))
        elif not is_json_scalar(value):
            self.error("manifest/invalid", f"JSON has no way to write `{value}`", at, "put it in quotes")


_RESOURCE_KEYS = frozenset(Resource._fields)
_DIGEST = re.compile("[0-9a-f]{64}")
