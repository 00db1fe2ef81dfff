"""Check one surface file outside any project, with its calls and its data if those are given."""

from collections.abc import Collection
from pathlib import Path

from toolchain.base.diagnostics import Findings
from toolchain.formats import jsontext
from toolchain.surface.calls import check_calls, report_unchecked
from toolchain.surface.data import read_data
from toolchain.surface.model import Surface
from toolchain.surface.reader import load_surface
from toolchain.wit.sources import load_world


def validate(
    path: Path,
    findings: Findings,
    *,
    data: Path | None,
    exports: Path | None,
    world: str | None,
    features: Collection[str],
) -> Surface:
    """Read and check the surface at `path`.

    A fault in a call is added to `findings`. One in the surface or its data raises `Refused`.
    """
    source = load_surface(path)
    with findings.collecting():
        if exports:
            check_calls(source, load_world(exports, world, features), findings)
        else:
            report_unchecked(source, "no exports were given", findings, "pass `--exports WIT_OR_WASM`")
    if data:
        document = jsontext.read(data)
        read_data(source.surface, document.value, document.locate)
    return source.surface
