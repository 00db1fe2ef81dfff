"""Tell whether a project's copy of a model of the language is today's, an earlier one, or edited.

Copies are compared by their nodes. Line ends do not count, nor the header, which MPS may rewrite.
"""

from enum import Enum, auto
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Refused
from toolchain.language import definition
from toolchain.mps import reader

# The `fingerprint` of each model that an earlier Planish put into projects.
EARLIER = (
    "258593ce064f0bfa7b62152524a377508eb8010f8e722c0a676eff98512803f4",
    "6edb2ea2e556e407e5a155b92f82f5fe314ed1e7acf4fd77d5a139b3b9fe9d03",
)


class State(Enum):
    CURRENT = auto()
    OLD = auto()
    EDITED = auto()


def state(model: Path, content: bytes | None) -> State:
    """Judge the content of a copy of one of `definition.MODELS`. A copy that is missing is old."""
    shipped = files.read(definition.shipped(model))
    if content is None:
        return State.OLD
    if content.replace(b"\r\n", b"\n") == shipped:
        return State.CURRENT
    found = fingerprint(content)
    if found == fingerprint(shipped):
        return State.CURRENT
    return State.OLD if found in EARLIER else State.EDITED


def fingerprint(content: bytes) -> str:
    """A digest of a model's id and nodes. If the file has a comment or is no model, one of its bytes."""
    try:
        file = reader.read_file(definition.STRUCTURE, content)
    except Refused:
        return files.digest(content)
    if b"<!--" in content:
        return files.digest(content)
    nodes = [
        (
            node.id,
            node.concept,
            node.role,
            [child.id for child in sorted(node.children, key=lambda child: child.role or "")],
            sorted(node.properties.items()),
            sorted((key, target.model, target.node) for key, target in node.references.items()),
        )
        for root in file.roots
        for node in root.walk()
    ]
    return files.digest(ascii([file.model_id, file.model_name, *sorted(nodes, key=ascii)]).encode())
