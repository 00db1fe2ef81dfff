"""The gate over a project. It regenerates everything and writes nothing."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

from toolchain.base import files, parallel
from toolchain.base.diagnostics import Diagnostic, Findings
from toolchain.formats import jsontext
from toolchain.gate import compare
from toolchain.project.generate import BUILD, Generated, artifacts
from toolchain.project.settings import Project
from toolchain.project.sources import Sources
from toolchain.project.upkeep import Survey

# With fewer surfaces than this to check, another process costs more than it saves.
SURFACES_FOR_A_PROCESS = 40

# Stands in a batch for all that belongs to no surface, such as an orphaned file or a root with no name.
_THE_REST = ""


class Checked(NamedTuple):
    surfaces: list[str]
    goldens: list[str]
    pressed: int
    """How many buttons were pressed in the real client."""


def check(project: Project, ids: Sequence[str], findings: Findings, *, client: bool = False) -> Checked:
    """Check the surfaces that `ids` names, or the whole project. A large one is split over the cores."""
    sources = Sources(project, findings)
    check_batch = partial(_check_batch, sources, ids, findings, client)
    results = parallel.mapped(check_batch, [_THE_REST, *sorted(sources.ids)], SURFACES_FOR_A_PROCESS)
    findings.extend(diagnostic for _, found in results for diagnostic in found)
    findings.extend(Survey(project.models, sources.models).findings)
    return Checked(
        sorted(id for checked, _ in results for id in checked.surfaces),
        sorted(path for checked, _ in results for path in checked.goldens),
        sum(checked.pressed for checked, _ in results),
    )


def judge(project: Project, generated: Generated, findings: Findings) -> None:
    """Report each generated file that is not on disk as it was generated, and each orphan."""
    for path in generated.starters:
        message = f"the surface `{path.parent.name}` has no case, so nothing shows that it can be drawn"
        help = "run `planish build`, which writes a first one"
        findings.error("golden/no-case", message, files.place(path), help, (BUILD,))
    drifts = compare.drifts(generated.expected, generated.found)
    if generated.starters:
        # `golden/no-case` already explains why the golden of such a case is missing.
        unwritten = {case.golden_path for case in generated.cases if case.data_path in generated.starters}
        drifts = [drift for drift in drifts if drift.path not in unwritten]
    if drifts:
        findings.extend(_report(project, generated.sources, drifts))


def _check_batch(
    sources: Sources, asked: Sequence[str], earlier: Findings, client: bool, batch: Sequence[str]
) -> tuple[Checked, list[Diagnostic]]:
    """Check the surfaces of one batch. Return what was checked, and the findings that are new."""
    project = sources.project
    members = set(batch)

    def in_batch(id: str) -> bool:
        return (id if id in sources.ids else _THE_REST) in members

    def wanted(id: str) -> bool:
        return in_batch(id) and (not asked or id in asked)

    findings = Findings(earlier)
    # A mistake in any model counts, also in one that was not asked for.
    surfaces = sources.read(findings, in_batch)
    sources.check_named(asked, findings)
    generated = artifacts(project, surfaces, wanted, findings, keep_equal=client)
    judge(project, generated, findings)
    if project.bundles:
        from toolchain.project.bundles import check_bundles

        also_the_rest = _THE_REST in members and not asked and not generated.sources_failed
        check_bundles(project, generated.sources, sources.ids if also_the_rest else None, findings)
    pressed = _play(project, generated, findings) if client and generated.cases else 0
    paths = (*generated.confirmed, *(case.golden_path for case in generated.cases))
    goldens = [files.shown(path) for path in paths]
    return Checked(list(generated.sources), goldens, pressed), findings[len(earlier) :]


def _play(project: Project, generated: Generated, findings: Findings) -> int:
    """Play every case in the real client, and return how many buttons were pressed."""
    from toolchain.a2ui.client import Payload, proof

    screens = []
    for case in generated.cases:
        document = jsontext.Document(case.golden, files.shown(case.golden_path))
        surface = generated.sources[case.surface_id].surface
        screens.append((surface, Payload(document.value, document.locate)))
    pressed = proof.prove(screens, project.root, project.lowering, findings)
    # A case or a button with a fault may be the one that would have sent an intent.
    if not findings.failed:
        _report_unpressed(generated, set(pressed), findings)
    return len(pressed)


def _report_unpressed(generated: Generated, pressed: set[tuple[str, str]], findings: Findings) -> None:
    """Name each intent whose button no case offers, so that nothing shows that it works."""
    for id, source in generated.sources.items():
        for name in source.surface.intents:
            if (id, name) not in pressed:
                message = f"the button of `{name}` was not pressed, because no case of `{id}` offers it"
                help = "add a case with a row for it, in which its `when` holds"
                findings.warn("golden/unpressed-button", message, source.locate(("intents", name)), help)


def _report(project: Project, ids: Iterable[str], drifts: Sequence[compare.Drift]) -> list[Diagnostic]:
    """Explain each drift, with the command that repairs it."""
    from toolchain.gate import explain
    from toolchain.project.build import Repair, hand_edited, is_golden, keep_or_drop, ways_out

    repairs = {drift.path: Repair("run `planish build`", (BUILD,)) for drift in drifts}
    orphans = [drift.path for drift in drifts if drift.kind == "orphaned"]
    repairs |= dict.fromkeys(orphans, Repair("run `planish build` to remove it", (BUILD,)))
    missing = {drift.path for drift in drifts if drift.kind == "missing"}
    for id in ids:
        if project.surface_path(id) in missing and not project.exporter:
            help = f"run `planish build`, or `planish remove {id}` if the surface should go"
            repairs[project.surface_path(id)] = Repair(help, (BUILD,))
    repairs |= {path: ways_out(project, path) for path in hand_edited(project, drifts)}
    if project.models and not project.exporter:
        overwritable = [d for d in drifts if repairs[d.path].fixes == (BUILD,) and not is_golden(d.path)]
        repairs |= {path: keep_or_drop(path) for path in explain.committed_edits(project.root, overwritable)}
    explained = explain.report(drifts, project.root, {path: repair.help for path, repair in repairs.items()})
    pairs = zip(drifts, explained, strict=True)
    return [diagnostic._replace(fixes=repairs[drift.path].fixes) for drift, diagnostic in pairs]
