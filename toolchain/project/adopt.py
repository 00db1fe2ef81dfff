"""Write surface JSON into the models.

The edited models are printed, read again and compiled before any file is replaced, and
each adopted surface must come back as its own canonical bytes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import Findings, refusal
from toolchain.gate import compare, ledger
from toolchain.language.compiler import compile_surfaces
from toolchain.project.build import Built, build, refuse_hand_edits
from toolchain.project.diff.baseline import baseline
from toolchain.project.generate import generate
from toolchain.project.settings import Project
from toolchain.project.sources import Sources
from toolchain.project.workspace import Workspace
from toolchain.surface.bindings import lost_bindings
from toolchain.surface.reader import Source, load_surface
from toolchain.surface.writer import surface_bytes


@dataclass(frozen=True)
class Adopted:
    models: dict[str, str]
    """The name of the model that now holds each surface, by the surface's id."""
    written: list[Path]
    built: Built


def adopt(
    project: Project,
    paths: Sequence[Path],
    model_name: str | None,
    findings: Findings,
    *,
    force: bool = False,
) -> Adopted:
    """Write the surface files at `paths` into the models, and then build those surfaces."""
    if project.models is None or project.exporter:
        setting = "exporter" if project.exporter else "models = false"
        message = f"this project sets `{setting}`, so it has no models of the surface language to adopt into"
        help = "remove that setting first"
        raise refusal("adopt/no-models", message, files.place(project.settings_file), help)
    incoming = _read(paths, findings)
    workspace = Workspace(project.models, project.root.resolve().name, findings)
    existing = compile_surfaces(workspace.repository, findings)
    findings.refuse_if_failed()

    last_written = ledger.Ledger(project.root)
    models = {}
    for id, source in incoming.items():
        if id not in existing:
            models[id] = workspace.add_surface(source.surface, model_name).name
        elif surface_bytes(existing[id].surface) != surface_bytes(source.surface):
            if not force:
                _require_unmoved(project, existing[id], source.files[0], last_written, findings)
            findings.extend(lost_bindings(existing[id].surface, source))
            models[id] = workspace.edit_surface(source.surface).name
    findings.refuse_if_failed()

    contents = workspace.contents()
    edited = Sources(project, findings, workspace.reread(contents))
    _require_round_trip(incoming, edited, findings)
    # What an adopted file says will be in the models, so only other files can hold a hand edit.
    homes = {project.surface_path(id): source.files[0] for id, source in incoming.items()}
    adopted = {home: files.read(home) for home, file in homes.items() if _same_file(home, file)}
    after = generate(edited, list(incoming), Findings())
    drifts = compare.drifts(after.expected, after.found)
    refuse_hand_edits(project, [drift for drift in drifts if drift.path not in adopted])

    written = [path for path, content in contents.items() if files.write(path, content)]
    copies = {source.files[0]: surface_bytes(source.surface) for source in incoming.values()}
    ledger.record(project.root, copies | adopted)
    # The adoption stands even if a case no longer fits its surface. `check` will insist on that.
    in_cases = Findings()
    built = build(project, list(incoming), in_cases)
    findings.extend(diagnostic._replace(severity="warning") for diagnostic in in_cases)
    return Adopted(models, written, built)


def _read(paths: Sequence[Path], findings: Findings) -> dict[str, Source]:
    """Read the surface files by id, and report any two that have the same one."""
    sources: dict[str, Source] = {}
    for path in dict.fromkeys(paths):
        with findings.collecting():
            source = load_surface(path)
            first = sources.setdefault(source.surface.id, source)
            if first is not source:
                message = f"the surface `{source.surface.id}` is also in `{files.shown(first.files[0])}`"
                help = "adopt one of the two"
                findings.error("surface/duplicate-id", message, source.locate(("id",)), help)
    return sources


def _require_round_trip(incoming: Mapping[str, Source], edited: Sources, findings: Findings) -> None:
    """Make sure that the edited models generate exactly the adopted surfaces."""
    rebuilt = edited.read(findings, lambda id: id in incoming)
    findings.refuse_if_failed()
    for id, source in incoming.items():
        if surface_bytes(rebuilt[id].surface) != surface_bytes(source.surface):
            raise AssertionError(f"the model made for `{id}` does not generate it")


def _require_unmoved(
    project: Project, model: Source, file: Path, last_written: ledger.Ledger, findings: Findings
) -> None:
    """Report a model that has changed since it last agreed with the file, because adopting would undo that.

    The ledger is asked first, and then the history of the surface's own file.
    """
    id = model.surface.id
    home = project.surface_path(id)
    generated = surface_bytes(model.surface)
    # A build brings the surface's own file up to date, but not a copy of it.
    written = last_written.was_written(home if _same_file(home, file) else file, generated)
    if written:
        return
    versions = git.versions(project.root, home)
    if written is None and not versions:
        message = f"nothing records what `{id}` was edited from, so its model is taken not to have moved"
        findings.warn("adopt/model-moved", message, model.locate(()))
    elif not _last_agreed_on(project, id, generated, versions):
        message = f"the model of `{id}` has changed too, and adopting the file would undo that"
        help = "make the file's edit in MPS, or pass `--force` to discard the model's"
        findings.error("adopt/model-moved", message, model.locate(()), help)


def _last_agreed_on(project: Project, id: str, generated: bytes, versions: Mapping[str, bytes]) -> bool:
    """Say whether `generated` is the last content on which the file and its model agreed.

    `versions` holds the file's content by commit, newest first. git's index has the empty name.
    """
    newer: dict[str, bytes] = {}
    for commit, content in versions.items():
        if compare.visible(content) == compare.visible(generated):
            return not any(_generated_at(project, later, id) == newer[later] for later in newer)
        if commit:
            newer[commit] = compare.visible(content)
    return False


def _generated_at(project: Project, commit: str, id: str) -> bytes | None:
    """Compile one surface from the models of a commit. None if that cannot be done."""
    ignored = Findings()
    with ignored.collecting(), baseline(project, commit, ignored) as (old, history):
        if old and old.models and not old.exporter:
            history.export(old.models)
            if source := Sources(old, ignored).read(ignored, lambda other: other == id).get(id):
                return compare.visible(surface_bytes(source.surface))
    return None


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and files.real(one) == files.real(other)
