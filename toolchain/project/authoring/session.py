"""What `new`, `rename` and `remove` share: the project as they find it, and how their change ends.

A command edits the files that authors write. The generator then runs on those files as they are on
disk, and any mistake that it finds undoes the change.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import Findings, clipped, refusal, suggest
from toolchain.gate import compare, ledger
from toolchain.project import journal, replacing, versions
from toolchain.project.build import hand_edited, is_golden, ways_out
from toolchain.project.bundles import check_bundles
from toolchain.project.generate import Generated, artifacts
from toolchain.project.goldens import Goldens
from toolchain.project.journal import Journal, Move, Step, Write
from toolchain.project.settings import Project, find_project
from toolchain.project.sources import Sources
from toolchain.project.workspace import Workspace
from toolchain.surface.model import MAX_ID_LENGTH, is_id
from toolchain.surface.reader import Source
from toolchain.surface.writer import surface_bytes


@dataclass(frozen=True)
class Changed:
    written: list[Path]
    moved: dict[Path, Path]
    removed: list[Path]


@contextmanager
def editing(root: Path, findings: Findings) -> Iterator["Session"]:
    """Hold the project's lock, and undo all changes if the block raises."""
    with replacing.locked(find_project(root), findings), journal.all_or_none(root, findings) as steps:
        # The settings are read again, because taking the lock may have undone a change to them.
        yield Session(find_project(root), steps, findings)


class Session:
    def __init__(self, project: Project, steps: Journal, findings: Findings) -> None:
        if project.exporter:
            message = "this project's surfaces come from an exporter, whose models Planish cannot edit"
            help = "make the change in MPS, and run `planish build`"
            raise refusal("author/read-only", message, project.locate(("exporter",)), help)
        self.project = project
        self.journal = steps
        self.findings = findings
        loading = Findings()
        self.workspace = Workspace(project, loading) if project.models else None
        self.sources = Sources(project, loading, self.workspace.repository if self.workspace else None)
        loading.refuse_if_failed()
        self.seen: dict[Path, bytes] = {}
        """What the surface's file and its goldens held before the change."""
        self.edited_goldens: list[Write] = []
        """The deletion of each golden whose content exists nowhere else."""

    def require_known(self, id: str) -> None:
        if id not in self.sources.ids:
            message = f"there is no surface `{clipped(id)}`"
            raise refusal("project/unknown-surface", message, help=suggest(id, self.sources.ids))

    def require_free(self, id: str) -> None:
        """Refuse an id that is invalid, or that a surface or its files already have."""
        if not is_id(id):
            help = f"join lower-case names by dots, like `board.findings`, up to {MAX_ID_LENGTH} long"
            raise refusal("surface/invalid-id", f"`{clipped(id)}` is not a valid surface id", help=help)
        if id in self.sources.ids:
            raise refusal("author/taken", f"there is already a surface `{id}`", help="choose another id")
        project = self.project
        cases = files.walk(project.goldens / id) if project.goldens else ()
        for path in filter(files.exists, (project.surface_path(id), *cases)):
            message = f"`{files.shown(path)}` is in the way of the surface `{id}`"
            raise refusal("author/taken", message, files.place(path), "move it away, or choose another id")

    def look_at(self, id: str, mistakes: Findings) -> Generated:
        """Generate a surface's files before the change. Raises `Refused` if its JSON holds a hand edit."""
        project = self.project
        generated = artifacts(project, self.sources.read(mistakes, id.__eq__), id.__eq__, mistakes)
        if self.workspace and (jar := self.workspace.jar_of(id)):
            message = f"`{id}` is in `{files.shown(jar)}`, which Planish cannot edit"
            raise refusal("author/read-only", message, files.place(jar), "change it in its own project")
        home = project.surface_path(id)
        goldens = Goldens(project.goldens, id.__eq__).present if project.goldens else []
        self.seen = {path: files.read(path) for path in (home, *goldens) if files.exists(path)}
        expected = {path: generated.expected[path] for path in self.seen.keys() & generated.expected.keys()}
        drifts = compare.drifts(expected, self.seen)
        edited = hand_edited(project, drifts)
        # `build` overwrites a hand edit that is committed, but here it would vanish among the other changes.
        if home in edited or any(drift.path == home and self._is_unadopted(drift) for drift in drifts):
            message = f"`{files.shown(home)}` differs from what its model generates, so nothing was changed"
            raise refusal("build/hand-edited", message, files.place(home), *ways_out(project, home))
        self.edited_goldens = [Write(path, self.seen[path], None) for path in sorted(edited)]
        if project.models and (source := generated.sources.get(id)):
            # From this, `adopt` will know that an older copy of the file would undo the change.
            versions.add(project.root, id, versions.Version(surface_bytes(source.surface)))
        return generated

    def model_steps(self) -> list[Write]:
        """List the writes that save the edits to the workspace."""
        if not self.workspace:
            return []
        models = self.workspace.repository.models.values()
        seen = {file.path: file.content for model in models for file in model.files}
        contents = self.workspace.contents()
        return [
            Write(path, seen.get(path), content)
            for path, content in contents.items()
            if journal.present(path) != content
        ]

    def uncommitted(self, steps: Sequence[Write]) -> list[Write]:
        """Pick the steps that replace content which git's last commit does not hold."""
        held = git.stored(self.project.root, [step.path for step in steps])
        return [
            step
            for step in steps
            if step.before is not None
            and (step.path not in held or compare.visible(held[step.path]) != compare.visible(step.before))
        ]

    def keep(self, steps: Iterable[Write]) -> None:
        """Save a copy of what each step replaces, and say where."""
        for step in steps:
            replacing.keep(self.project, step.path, step.before or b"", self.findings)

    def regenerate(self, id: str, *, check_calls: bool = False) -> Changed:
        """Write the generated files of a surface from the edited sources, and so end the change."""
        project = find_project(self.project.root)
        mistakes = Findings()
        generated = artifacts(project, Sources(project, mistakes).read(mistakes), id.__eq__, mistakes)
        if check_calls:
            mistakes.extend(bundle_faults(project, generated.sources))
        mistakes.refuse_if_failed()
        contents = {path: artifact.content for path, artifact in generated.expected.items()}
        # A surface file that is its own source stays out of the ledger, as in `build`.
        ours = {path: contents[path] for path in contents if project.models or is_golden(path)}
        ledger.announce(project.root, ours)
        starters = [Write(path, None, data) for path, data in generated.starters.items()]
        drifts = compare.drifts(generated.expected, generated.found)
        # A file may have been moved, so it is known by its content.
        known = {None, *self.seen.values()}
        for drift in drifts:
            if drift.found not in known:
                raise journal.saved_meanwhile(drift.path)
        writes = [Write(drift.path, drift.found, contents.get(drift.path)) for drift in drifts]
        changed = self.finish([*starters, *writes])
        ledger.record(project.root, ours)
        if project.models:
            versions.add(project.root, id, versions.Version(contents[project.surface_path(id)]))
        return changed

    def finish(self, steps: Sequence[Step]) -> Changed:
        """Take the last steps, and say what became of each file, under the name that it now has."""
        self.journal.take(steps, last=True)
        moved = {step.path: step.target for step in self.journal.steps if isinstance(step, Move)}

        def now(path: Path) -> Path:
            return moved.get(path) or moved.get(path.parent, path.parent) / path.name

        is_there = {now(s.path): s.after is not None for s in self.journal.steps if isinstance(s, Write)}
        written = [path for path in is_there if is_there[path]]
        return Changed(written, moved, [path for path in is_there if not is_there[path]])

    def _is_unadopted(self, drift: compare.Drift) -> bool:
        """Whether a surface's file is neither what its model generates nor what was last written there."""
        if not (self.project.models and drift.expected and drift.found):
            return False
        is_current = compare.visible(drift.expected.content) == compare.visible(drift.found)
        return not is_current and not ledger.Ledger(self.project.root).was_written(drift.path, drift.found)


def bundle_faults(project: Project, sources: Mapping[str, Source]) -> Findings:
    """Check some surfaces against the WIT of their bundles, as `check` does."""
    faults = Findings()
    if project.bundles:
        check_bundles(project, sources, None, faults)
    return faults
