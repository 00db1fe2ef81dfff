"""The gate over a project. It regenerates everything and writes nothing."""

from collections.abc import Sequence
from typing import NamedTuple

from toolchain.base import files, machine
from toolchain.base.diagnostics import Diagnostic, Findings
from toolchain.formats import jsontext
from toolchain.gate import compare, explain
from toolchain.project.generate import Choice, Generated, artifacts
from toolchain.project.settings import Project
from toolchain.project.sources import Sources

# Below this many surfaces for each, another process costs more than it saves.
SURFACES_FOR_A_PROCESS = 40


class Checked(NamedTuple):
    surfaces: list[str]
    goldens: list[str]
    pressed: int
    """How many buttons were pressed in the real client."""


def check(project: Project, ids: Sequence[str], findings: Findings, *, client: bool = False) -> Checked:
    sources = Sources(project, findings)

    def one_share(index: int, count: int) -> tuple[Checked, list[Diagnostic]]:
        found = Findings(findings)
        generated = judge(sources, Choice(tuple(ids), index, count), found)
        pressed = _play(project, generated, found) if client and generated.cases else 0
        goldens = [files.shown(case.golden_path) for case in generated.cases]
        return Checked(list(generated.sources), goldens, pressed), found[len(findings) :]

    results = machine.shares(one_share, len(sources.ids) // SURFACES_FOR_A_PROCESS)
    findings.extend(diagnostic for _, found in results for diagnostic in found)
    return Checked(
        sorted(id for checked, _ in results for id in checked.surfaces),
        sorted(path for checked, _ in results for path in checked.goldens),
        sum(checked.pressed for checked, _ in results),
    )


def judge(sources: Sources, choice: Choice, findings: Findings) -> Generated:
    """The gate itself, over the chosen surfaces. What fails it joins `findings`."""
    project, generated = sources.project, artifacts(sources, choice, findings)
    for path in generated.starters:
        message = f"the surface `{path.parent.name}` has no case, so nothing shows that it can be drawn"
        help = "run `planish build`, which writes a first one"
        findings.error("golden/no-case", message, files.place(path), help)
    # That a starter's golden is missing too would be an echo.
    starters = generated.starters
    unwritten = {case.golden_path for case in generated.cases if starters and case.data_path in starters}
    if drifts := [d for d in compare.drifts(generated.expected, generated.found) if d.path not in unwritten]:
        findings.extend(_report(project, drifts))
    if project.bundles:
        from toolchain.project.bundles import check_bundles

        whole = not (choice.ids or choice.share or generated.sources_failed)
        check_bundles(project, generated.sources, sources.ids if whole else None, findings)
    return generated


def _play(project: Project, generated: Generated, findings: Findings) -> int:
    from toolchain.a2ui.client import Payload, proof

    screens = []
    for case in generated.cases:
        document = jsontext.Document(jsontext.dumps(case.messages), files.shown(case.golden_path))
        surface = generated.sources[case.surface_id].surface
        screens.append((surface, Payload(case.messages, document.locate)))
    return proof.prove(screens, project.root, project.lowering, findings)


def _report(project: Project, drifts: Sequence[compare.Drift]) -> list[Diagnostic]:
    from toolchain.project.build import hand_edited, ways_out

    repairs = {drift.path: "run `planish build`" for drift in drifts}
    repairs |= {d.path: "run `planish build` to remove it" for d in drifts if d.kind == "orphaned"}
    repairs |= {path: ways_out(project, path) for path in hand_edited(project, drifts)}
    return explain.report(drifts, project.root, repairs)
