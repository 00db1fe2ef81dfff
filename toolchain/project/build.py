"""Write what the sources generate, and remove what they no longer do.

After any mistake in a model, or at a hand edit that exists nowhere else, no file is touched.
A mistake in a case holds back only that case's golden.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused
from toolchain.gate import compare, ledger
from toolchain.project.generate import generate
from toolchain.project.settings import GOLDEN_SUFFIX, Project
from toolchain.project.sources import Sources


@dataclass(frozen=True)
class Built:
    written: list[Path]
    removed: list[Path]
    unchanged: list[Path]


def build(project: Project, ids: Sequence[str], findings: Findings, *, force: bool = False) -> Built:
    """Bring the generated files of the named surfaces, or of all, up to date.

    Raises `Refused` if nothing may be written. Mistakes in cases join `findings`.
    """
    found = Findings()
    generated = generate(Sources(project, found), ids, found)
    if generated.sources_failed:
        raise Refused(*found)
    drifts = compare.drifts(generated.expected, generated.found)
    if not force:
        refuse_hand_edits(project, drifts)
    findings.extend(found)

    contents = {path: artifact.content for path, artifact in generated.expected.items()}
    written = generated.starters | {drift.path: contents[drift.path] for drift in drifts if drift.expected}
    removed = [drift.path for drift in drifts if not drift.expected]
    for path, content in written.items():
        files.write(path, content)
    for path in removed:
        path.unlink()
    # A surface file that is its own source stays out of the ledger. If the project later takes up
    # models, the file then counts as a hand edit, and is not removed as an orphan.
    sources = [path for path in contents if not project.models and not _is_golden(path)]
    ledger.record(project.root, contents, [*removed, *sources])
    return Built(sorted(written), removed, sorted(contents.keys() - written))


def refuse_hand_edits(project: Project, drifts: Sequence[compare.Drift]) -> None:
    """Raise `Refused` if repairing the drifts would lose a hand edit."""
    findings = Findings()
    for path in hand_edited(project, drifts):
        message = f"`{files.shown(path)}` holds content that exists nowhere else, so nothing was written"
        findings.error("build/hand-edited", message, files.place(path), ways_out(project, path))
    findings.refuse_if_failed()


def hand_edited(project: Project, drifts: Sequence[compare.Drift]) -> set[Path]:
    """Find the drifted files whose content exists nowhere else."""
    # Without models a surface file is its own source, and making it canonical loses nothing.
    at_risk = [drift for drift in drifts if project.models or _is_golden(drift.path)]
    return ledger.irreplaceable(project.root, at_risk)


def ways_out(project: Project, path: Path) -> str:
    """Word the help for a file that holds a hand edit."""
    import shlex

    if _is_golden(path):
        return "make the change in the case's data or in the surface, then run `planish build --force`"
    if project.exporter:
        return "make the change in the model or the exporter, then run `planish build --force`"
    adopt = f"planish adopt {shlex.quote(files.shown(path))}"
    return f"run `{adopt}` to keep this content, or `planish build --force` to discard it"


def _is_golden(path: Path) -> bool:
    return path.name.endswith(GOLDEN_SUFFIX)
