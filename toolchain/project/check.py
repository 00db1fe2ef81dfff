"""The gate over a project. It regenerates everything and writes nothing."""

from collections.abc import Sequence

from toolchain import files, gate, jsontext
from toolchain.diagnostics import Diagnostic, Findings
from toolchain.project.generate import Generated, generate
from toolchain.project.goldens import data_path
from toolchain.project.settings import Project


def check(project: Project, ids: Sequence[str], findings: Findings) -> Generated:
    generated = generate(project, ids, findings)
    for path in generated.starters:
        message = f"the surface `{path.parent.name}` has no case, so nothing shows that it can be drawn"
        findings.error(
            "golden/no-case", message, files.place(path), "run `planish build`, which writes a first one"
        )
    unwritten = {case.golden_path for case in generated.cases if data_path(case) in generated.starters}
    if drifts := [d for d in gate.drifts(generated.expected, generated.found) if d.path not in unwritten]:
        findings.extend(_report(project, drifts))
    if project.bundles:
        from toolchain.project.bundles import check_bundles

        check_bundles(project, generated.sources, findings, whole=not (ids or generated.sources_failed))
    return generated


def check_in_client(project: Project, generated: Generated, findings: Findings) -> int:
    """Play every golden in the real client. Returns the number of buttons pressed."""
    from toolchain.a2ui import client, proof

    screens = []
    for case in generated.cases:
        document = jsontext.Document(jsontext.dumps(case.messages), files.shown(case.golden_path))
        screens.append(
            (generated.sources[case.surface_id].surface, client.Payload(case.messages, document.locate))
        )
    return proof.prove(screens, project.root, project.lowering, findings)


def _report(project: Project, drifts: Sequence[gate.Drift]) -> list[Diagnostic]:
    from toolchain.project.build import hand_edited, ways_out

    repairs = {
        d.path: "run `planish build`" + (" to remove it" if d.kind == "orphaned" else "") for d in drifts
    }
    repairs |= {path: ways_out(project, path) for path in hand_edited(project, drifts)}
    return gate.report(drifts, project.root, repairs)
