"""Expected bytes against committed bytes: a pure comparison that forgives nothing."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from toolchain.formats import jsontext

BOM = b"\xef\xbb\xbf"


class Artifact(NamedTuple):
    """A generated file. `locate` leads from a JSON pointer in it to the source behind that value."""

    content: bytes
    sources: tuple[Path, ...] = ()
    locate: jsontext.Locate | None = None
    source_kind: str | None = None
    """What to call the sources in a report. None if the file is its own source."""


class Drift(NamedTuple):
    """A path at which the disk does not hold what is generated."""

    path: Path
    expected: Artifact | None
    found: bytes | None

    @property
    def kind(self) -> Literal["changed", "missing", "orphaned"]:
        if self.expected is None:
            return "orphaned"
        return "missing" if self.found is None else "changed"


def drifts(expected: Mapping[Path, Artifact], found: Mapping[Path, bytes]) -> list[Drift]:
    """List the files that are changed, missing or orphaned, in the order of their paths."""
    differing = [path for path, artifact in expected.items() if artifact.content != found.get(path)]
    orphaned = found.keys() - expected.keys()
    return [Drift(path, expected.get(path), found.get(path)) for path in sorted([*differing, *orphaned])]


def visible(content: bytes) -> bytes:
    """Strip what an editor or a checkout changes unasked: a BOM, CRLF line ends and final newlines."""
    return content.removeprefix(BOM).replace(b"\r\n", b"\n").rstrip(b"\n")
