"""Expected bytes against committed bytes: a pure comparison that forgives nothing."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from toolchain.formats import jsontext

BOM = b"\xef\xbb\xbf"


@dataclass(frozen=True)
class Artifact:
    """A generated file. `locate` leads from a JSON pointer in it to the source behind that value."""

    content: bytes
    sources: tuple[Path, ...] = ()
    locate: jsontext.Locate | None = None
    source_kind: str | None = None
    """What to call the sources in a report. None if the file is its own source."""


@dataclass(frozen=True)
class Drift:
    path: Path
    expected: Artifact | None
    found: bytes | None

    @property
    def kind(self) -> Literal["changed", "missing", "orphaned"]:
        return "orphaned" if self.expected is None else "missing" if self.found is None else "changed"


def drifts(expected: Mapping[Path, Artifact], found: Mapping[Path, bytes]) -> list[Drift]:
    differing = [path for path, artifact in expected.items() if artifact.content != found.get(path)]
    return [
        Drift(path, expected.get(path), found.get(path))
        for path in sorted([*differing, *found.keys() - expected.keys()])
    ]


def visible(content: bytes) -> bytes:
    """The content without what an editor or a checkout changes unasked."""
    return content.removeprefix(BOM).replace(b"\r\n", b"\n").rstrip(b"\n")
