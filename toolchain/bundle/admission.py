"""Decide whether a host may take a bundle: its files are whole, and its views fit its components."""

from pathlib import Path
from typing import TYPE_CHECKING

from toolchain.base.diagnostics import Findings
from toolchain.bundle.integrity import Packed, Progress, open_bundle

if TYPE_CHECKING:
    from toolchain.bundle.views import OnView


def admit(location: Path, findings: Findings, progress: Progress | None = None) -> Packed:
    """Check the folder or zip at `location`, and close it.

    Warnings join `findings`. Raises `Refused` with one diagnostic for each fault.
    """
    with open_bundle(location, progress) as packed:
        admit_components(packed, findings)
    return packed


def admit_components(packed: Packed, findings: Findings, on_view: "OnView | None" = None) -> None:
    """Finish the admission of a bundle that is still open. `on_view` is given each view as it is read."""
    if not packed.manifest.components:
        return
    # A bundle of assets alone does not pay for importing the readers of surfaces and components.
    from toolchain.bundle.views import check_components

    found = Findings()
    check_components(packed, found, on_view)
    found.refuse_if_failed()
    findings.extend(found)
