"""Write what the sources generate, and remove what they no longer do.

All or nothing: after any mistake, or at a hand edit that exists nowhere else, no file is touched.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain import files, gate
from toolchain.diagnostics import Findings
from toolchain.project import ledger
from toolchain.project.generate import generate
from toolchain.project.settings import Project


@dataclass(frozen=True)
class Built:
    written: list[Path]
    removed: list[Path]
    unchanged: list[Path]


def build(project: Project, ids: Sequence[str], findings: Findings, *, force: bool = False) -> Built:
    """Raises `Refused` with `findings` if there is a mistake."""
    generated = generate(project, ids, findings)
    findings.refuse_if_failed()
    drifts = gate.drifts(generated.expected, generated.found)
    for path in sorted(() if force else hand_edited(project, drifts)):
        message = f"`{files.shown(path)}` holds content that exists nowhere else, so nothing was written"
        findings.error("build/hand-edited", message, files.place(path), ways_out(path))
    findings.refuse_if_failed()

    contents = {path: artifact.content for path, artifact in generated.expected.items()}
    written = [drift.path for drift in drifts if drift.expected]
    removed = [drift.path for drift in drifts if not drift.expected]
    for path in written:
        files.write(path, contents[path])
    for path in removed:
        path.unlink()
    ledger.record(project.root, contents, removed)
    return Built(written, removed, sorted(contents.keys() - written))


def hand_edited(project: Project, drifts: Sequence[gate.Drift]) -> set[Path]:
    # Without models a surface file is its own source, and making it canonical loses nothing.
    return ledger.irreplaceable(project.root, drifts) if project.models else set()


def ways_out(path: Path) -> str:
    import shlex

    adopt = f"planish adopt {shlex.quote(files.shown(path))}"
    return f"run `{adopt}` to keep this content, or `planish build --force` to discard it"
