"""Planish's public Python API, for hosts and for exporters. All else in `toolchain` may change.

A function that meets bad input raises `Refused`, whose `diagnostics` say what is wrong.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from toolchain.a2ui.actions import Call, act
from toolchain.a2ui.lower import Lowering, lower
from toolchain.base.diagnostics import Diagnostic, Findings, Refused
from toolchain.language.navigation import Models, MpsNode
from toolchain.surface import reader
from toolchain.surface.model import Surface
from toolchain.surface.reader import read_surface
from toolchain.wit.values import read_value

__all__ = [
    "Bundle",
    "Call",
    "Diagnostic",
    "Lowering",
    "Models",
    "MpsNode",
    "Refused",
    "Surface",
    "act",
    "check_bundle",
    "check_data",
    "load_surface",
    "lower",
    "read_surface",
]


@dataclass(frozen=True)
class Bundle:
    id: str
    version: str
    identity: str
    surfaces: dict[str, Surface]
    """Its views by id, read from the very bytes that the identity covers."""
    warnings: tuple[Diagnostic, ...]


def load_surface(path: str | os.PathLike[str]) -> Surface:
    return reader.load_surface(Path(path)).surface


def check_data(surface: Surface, data: Any) -> Any:
    """The data in its canonical form."""
    return read_value(surface.data_type, data)


def check_bundle(
    path: str | os.PathLike[str], keys: "list[str | os.PathLike[str]] | None" = None, threshold: int = 1
) -> Bundle:
    """Admit a packed folder or zip. With `keys`, the trusted public keys' files, verify signatures too."""
    from contextlib import closing

    from toolchain.bundle import admission, contents, views

    warnings = Findings()
    with closing(contents.open_contents(Path(path))) as opened:
        packed = admission.admit_contents(opened, warnings)
        manifest = packed.manifest
        surfaces = {id: views.view(packed, id).surface for id in manifest.views}
    if keys is not None:
        from toolchain.bundle.signing import verify

        verify(packed, list(map(Path, keys)), threshold)
    return Bundle(manifest.id, manifest.version, packed.identity, surfaces, tuple(warnings))
