"""Planish's public Python API, for hosts and for exporters. All else in `toolchain` may change.

A function that meets bad input raises `Refused`, whose `diagnostics` say what is wrong.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolchain.a2ui.actions import Call, act
from toolchain.a2ui.lower import Lowering, lower
from toolchain.a2ui.tools import check_tool_call, list_tools
from toolchain.a2ui.updates import Move, Updates, updates
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, refusal
from toolchain.bundle.manifest import Component
from toolchain.language.navigation import Models, MpsNode
from toolchain.mps import repository
from toolchain.surface import reader
from toolchain.surface.data import read_data
from toolchain.surface.model import Surface
from toolchain.surface.reader import read_surface

__all__ = [
    "Bundle",
    "Call",
    "Component",
    "Diagnostic",
    "Lowering",
    "Models",
    "Move",
    "MpsNode",
    "Refused",
    "Surface",
    "Updates",
    "act",
    "check_bundle",
    "check_data",
    "check_tool_call",
    "list_tools",
    "load_models",
    "load_surface",
    "lower",
    "read_surface",
    "updates",
]


@dataclass(frozen=True)
class Bundle:
    """A bundle that passed `check_bundle`."""

    id: str
    version: str
    identity: str
    surfaces: dict[str, Surface]
    """Its views by id, read from the very bytes that the identity covers."""
    warnings: tuple[Diagnostic, ...]
    components: tuple[Component, ...]
    """In the manifest's order, each with its driver, entry, views and permissions."""

    @property
    def permissions(self) -> frozenset[str]:
        """All that its components ask for."""
        return frozenset(name for component in self.components for name in component.permissions)


def load_surface(path: str | os.PathLike[str]) -> Surface:
    """Read and check a surface's JSON file."""
    return reader.load_surface(Path(path)).surface


def load_models(
    path: str | os.PathLike[str],
    more_models: Iterable[str | os.PathLike[str]] = (),
    path_variables: Mapping[str, str | os.PathLike[str]] | None = None,
) -> Models:
    """Read MPS models as an exporter gets them. The arguments are the settings of those names."""
    variables = {name: Path(folder) for name, folder in (path_variables or {}).items()}
    findings = Findings()
    loaded = repository.load(Path(path), findings, list(map(Path, more_models)), variables)
    findings.refuse_if_failed()
    return Models(loaded)


def check_data(surface: Surface, data: Any) -> Any:
    """Check data against the surface's type, and return it in its canonical form."""
    return read_data(surface, data)


def check_bundle(
    path: str | os.PathLike[str],
    keys: "list[str | os.PathLike[str]] | None" = None,
    threshold: int = 1,
    *,
    id: str | None = None,
    version: str | None = None,
    require_tasks: Iterable[str] = (),
    require_clean: bool = False,
) -> Bundle:
    """Admit a packed folder or zip. With `keys`, the trusted public keys' files, verify signatures too.

    `id` and `version` are what the bundle must have, and `require_tasks` and `require_clean` are demands
    on the signed receipt. All four need `keys`, because an unsigned bundle can claim anything.
    """
    from toolchain.bundle.admission import admit_components
    from toolchain.bundle.integrity import open_bundle

    if keys is None and (id is not None or version is not None or require_tasks or require_clean):
        message = "`id`, `version`, `require_tasks` and `require_clean` need `keys`"
        raise refusal("signature/untrusted-key", message)
    warnings = Findings()
    views: list[Surface] = []
    with open_bundle(Path(path)) as packed:
        admit_components(packed, warnings, on_view=views.append)
    if keys is not None:
        from toolchain.bundle.signing.requirements import meets, require
        from toolchain.bundle.signing.signatures import expect, load_trusted, verify

        prefer = meets(require_tasks, require_clean)
        verified = verify(packed, load_trusted(list(map(Path, keys))), warnings, threshold, prefer=prefer)
        expect(packed, id, version)
        require(verified.statement, require_tasks, require_clean)
    surfaces = {surface.id: surface for surface in views}
    manifest = packed.manifest
    return Bundle(
        manifest.id, manifest.version, packed.identity, surfaces, tuple(warnings), manifest.components
    )
