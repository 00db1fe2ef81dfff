"""Write what the sources generate, and remove what they no longer do.

After any mistake in a model, or at a hand edit of a surface that exists nowhere else, no file is touched.
A mistake in a case holds back only that case's golden.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, git
from toolchain.base.diagnostics import Findings, Fix, Refused
from toolchain.gate import compare, ledger
from toolchain.project import journal, rebinding, replacing, versions
from toolchain.project.generate import BUILD, Generated, generate
from toolchain.project.settings import GOLDEN_SUFFIX, Project, find_project
from toolchain.project.sources import Sources
from toolchain.project.upkeep import Survey

FORCE = Fix(("planish", "build", "--force"), destroys=True)


@dataclass(frozen=True)
class Built:
    written: list[Path]
    removed: list[Path]
    unchanged: list[Path]


class Repair(NamedTuple):
    help: str
    fixes: tuple[Fix, ...]


def build(
    project: Project, ids: Sequence[str], findings: Findings, *, force: bool = False, merged: bool = False
) -> Built:
    """Bring the generated files of the named surfaces, or of all, up to date.

    Raises `Refused` if nothing may be written. Mistakes in cases join `findings`.
    Sources that were `merged` are not taken for an edit of the last build.
    """
    if journal.is_unfinished(project.root):
        with replacing.locked(project, findings):
            # Undoing the change may have put back earlier settings.
            project = find_project(project.root)
    plan = _plan(project, ids)
    if plan.is_done():
        findings.extend(plan.mistakes)
        return Built([], [], sorted(plan.contents))
    with replacing.locked(project, findings):
        # Another command may have written files since the plan was made.
        if ledger.Ledger(project.root) != plan.ledger:
            plan = _plan(project, ids)
        if not project.models and not merged:
            rebinding.refuse_slips(project, plan.surfaces, plan.contents)
        edited = plan.hand_edits(force=force)
        findings.extend(plan.mistakes)
        return plan.carry_out(edited, findings)


class Plan:
    """What a build would write and remove, and what it saw in those places."""

    def __init__(
        self, project: Project, generated: Generated, mistakes: Findings, last_written: ledger.Ledger
    ) -> None:
        self.mistakes = mistakes
        self.ledger = last_written
        self.surfaces = generated.sources
        self.contents = {path: artifact.content for path, artifact in generated.expected.items()}
        self._project = project
        self._generated = generated
        self._drifts = compare.drifts(generated.expected, generated.found)
        # A surface file that is its own source stays out of the ledger. If the project later takes up
        # models, the file then counts as a hand edit, and is not removed as an orphan.
        self._sources = {path for path in self.contents if _is_source(project, path)}
        self._ours = {path: self.contents[path] for path in self.contents.keys() - self._sources}

    def is_done(self) -> bool:
        """Say whether the files, and all that `.planish/` records of them, are up to date."""
        if self._drifts or self._generated.starters or self._repairs:
            return False
        return self.ledger.holds(self._ours, self._sources) and not self._new_versions()

    def hand_edits(self, *, force: bool, adopted: Collection[Path] = ()) -> set[Path]:
        """Find the hand edits in the way. Unless forced, raise `Refused` if a surface's file holds one."""
        edited = hand_edited(self._project, [drift for drift in self._drifts if drift.path not in adopted])
        findings = Findings()
        for path in edited:
            if not force and not is_golden(path):
                message = (
                    f"`{files.shown(path)}` holds content that exists nowhere else, so nothing was written"
                )
                findings.error(
                    "build/hand-edited", message, files.place(path), *ways_out(self._project, path)
                )
        if findings:
            git.require_answers(self._project.root)
        findings.refuse_if_failed()
        return edited

    def carry_out(self, hand_edits: Collection[Path], findings: Findings) -> Built:
        """Write and remove the files, and keep a copy of each hand edit. The caller holds the lock."""
        root = self._project.root
        for id, surface in self._new_versions().items():
            versions.add(root, id, versions.Version(surface))
        ledger.announce(root, {d.path: self._ours[d.path] for d in self._drifts if d.path in self._ours})
        changes: list[tuple[Path, bytes | None, bytes | None]] = [
            *self._repairs,
            *((path, None, data) for path, data in self._generated.starters.items()),
            *((drift.path, drift.found, self.contents.get(drift.path)) for drift in self._drifts),
        ]
        written: list[Path] = []
        removed: list[Path] = []
        for path, seen, content in changes:
            if path in hand_edits and seen is not None:
                replacing.keep(self._project, path, seen, findings)
            with findings.collecting():
                replacing.replace(path, seen, content, durable=path in self._sources)
                (removed if content is None else written).append(path)
        unchanged = self.contents.keys() - {drift.path for drift in self._drifts}
        done = {path: self._ours[path] for path in self._ours.keys() & {*written, *unchanged}}
        ledger.record(root, done, [*removed, *self._sources])
        if not self._project.models:
            rebinding.remember(self._project, self.surfaces, self.contents)
        return Built(sorted(written), removed, sorted(unchanged))

    @cached_property
    def _repairs(self) -> list[tuple[Path, bytes | None, bytes]]:
        """What the MPS project lacks. It is surveyed late, because `adopt` first writes files of its own."""
        return Survey(self._project.models, self._generated.models).repairs

    def _new_versions(self) -> dict[str, bytes]:
        """Find what `adopt` must learn of: each surface that is not as it was last written, by id."""
        project = self._project
        if project.exporter or not project.models:
            return {}
        homes = {id: project.surface_path(id) for id in self._generated.sources}
        return {
            id: self.contents[home]
            for id, home in homes.items()
            if home in self.contents
            and not (self.ledger.holds({home: self.contents[home]}) and versions.any_kept(project.root, id))
        }


def hand_edited(project: Project, drifts: Sequence[compare.Drift]) -> set[Path]:
    """Find the drifted files whose content exists nowhere else."""
    return ledger.irreplaceable(project.root, [d for d in drifts if not _is_source(project, d.path)])


def ways_out(project: Project, path: Path) -> Repair:
    """Say what can be done about a file that holds a hand edit."""
    if is_golden(path):
        help = "make the change in the case's data or in the surface, then run `planish build`"
        return Repair(help, (BUILD._replace(destroys=True),))
    if project.exporter:
        return Repair(
            "make the change in the model or the exporter, then run `planish build --force`", (FORCE,)
        )
    return _adopt_or(path, FORCE, "set it aside")


def keep_or_drop(path: Path) -> Repair:
    """Say what can be done about a hand edit that is committed, and so does not stop a build."""
    return _adopt_or(path, BUILD._replace(destroys=True), "leave it only in git's history")


def is_golden(path: Path) -> bool:
    return path.name.endswith(GOLDEN_SUFFIX)


def _adopt_or(path: Path, other: Fix, outcome: str) -> Repair:
    import shlex

    adopt = Fix(("planish", "adopt", files.shown(path)), destroys=False)
    help = f"run `{shlex.join(adopt.argv)}` to keep this content, or `{shlex.join(other.argv)}` to {outcome}"
    return Repair(help, (adopt, other))


def _plan(project: Project, ids: Sequence[str]) -> Plan:
    last_written = ledger.Ledger(project.root)
    # A file that is its own source is looked at before it is parsed, so that any later save shows.
    seen = {}
    for path in () if project.models else project.surface_paths():
        with Findings().collecting():
            seen[path] = files.read(path)
    mistakes = Findings()
    generated = generate(Sources(project, mistakes), ids, mistakes)
    if generated.sources_failed:
        raise Refused(*mistakes)
    if not project.models:
        goldens = {path: content for path, content in generated.found.items() if is_golden(path)}
        generated.found = goldens | {path: seen[path] for path in seen.keys() & generated.expected.keys()}
    return Plan(project, generated, mistakes, last_written)


def _is_source(project: Project, path: Path) -> bool:
    """Without models a surface file is its own source, and making it canonical loses nothing."""
    return not project.models and not is_golden(path)
