"""The last versions of each surface that its model generated in this checkout.

They are kept in `.planish/versions/`, so that `adopt` can tell what a file was edited from.
"""

from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, locations, locks
from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext

MOST = 50


class Version(NamedTuple):
    content: bytes
    adopted_from: str | None = None
    """The file that brought this version, from the project's root. None if it was made in the model."""


def read(root: Path, id: str) -> list[Version]:
    """List a surface's versions, oldest first. A damaged record counts as none."""
    try:
        entries = jsontext.read(_file(root, id)).value
    except Refused:
        return []
    found = []
    for entry in entries if isinstance(entries, list) else ():
        match entry:
            case [str(content), str() | None as adopted_from]:
                found.append(Version(content.encode(errors="replace"), adopted_from))
    return found


def any_kept(root: Path, id: str) -> bool:
    return _file(root, id).exists()


def add(root: Path, id: str, version: Version) -> None:
    """Note a version, unless it is the newest already."""
    known = read(root, id)
    if not known or known[-1].content != version.content:
        newest = [*known, version][-MOST:]
        files.write(_file(root, id), jsontext.dumps([[v.content.decode(), v.adopted_from] for v in newest]))


def _file(root: Path, id: str) -> Path:
    return root / f"{locations.STATE}/versions/{locks.label(id)}.json"
