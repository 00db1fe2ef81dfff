"""The gate over a project. It regenerates everything and writes nothing."""

from collections.abc import Sequence

from toolchain import gate
from toolchain.diagnostics import Diagnostic, Findings
from toolchain.project.generate import Generated, generate
from toolchain.project.settings import Project


def check(project: Project, ids: Sequence[str], findings: Findings) -> Generated:
    generated = generate(project, ids, findings)
    if drifts := gate.drifts(generated.expected, generated.found):
        findings.extend(_report(project, drifts))
    return generated


def _report(project: Project, drifts: Sequence[gate.Drift]) -> list[Diagnostic]:
    from toolchain.project.build import hand_edited, ways_out

    repairs = {
        d.path: "run `planish build`" + (" to remove it" if d.kind == "orphaned" else "") for d in drifts
    }
    repairs |= {path: ways_out(path) for path in hand_edited(project, drifts)}
    return gate.report(drifts, project.root, repairs)
