"""Notice a file that was meant to be read, but whose name or place keeps it from being found."""

import re
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings

# One wrong letter in `.data.json` gives 0.9, and `interface.json` against `.surface.json` gives 0.77.
_LIKENESS = 0.85
_FORMAT = r"(json[5c]?|toml|ya?ml)"


def resembles(path: Path, suffix: str) -> bool:
    """Whether a name nearly ends in a suffix such as `.data.json`. Hidden files and backups do not."""
    if path.name.endswith(suffix) or path.name.startswith("."):
        return False
    name = path.name.lower()
    kind = suffix.rpartition(".")[0]
    if kind in name and re.search(rf"{re.escape(kind)}(\.{_FORMAT})+(\.txt)? *\Z", name):
        return True
    if suffix in name:
        return False
    ending = name[-len(suffix) :]
    # Too few letters in common rule out nearly every name, and spare the import.
    if 2 * sum(letter in ending for letter in suffix) < _LIKENESS * (len(suffix) + len(ending)):
        return False
    from difflib import get_close_matches

    return bool(get_close_matches(suffix, [ending], cutoff=_LIKENESS))


def report_skipped(path: Path, noun: str, help: str, findings: Findings) -> None:
    message = f"`{files.shown(path)}` looks like a {noun}, but is not read as one"
    findings.error("project/skipped-file", message, files.place(path), f"{help}, or move it away")
