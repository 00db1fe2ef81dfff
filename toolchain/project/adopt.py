"""Write surface JSON into the models.

The edited models are printed, read again and compiled before any file is replaced, and
each adopted surface must come back as its own canonical bytes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import Findings, Fix, refusal
from toolchain.gate import ledger
from toolchain.language.compiler import compile_surfaces
from toolchain.project import ancestry, replacing, versions
from toolchain.project.build import Built, Plan
from toolchain.project.generate import generate
from toolchain.project.settings import Project
from toolchain.project.sources import Sources
from toolchain.project.workspace import Workspace
from toolchain.surface.bindings import lost_bindings
from toolchain.surface.reader import MAX_BYTES, Source, parse_surface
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
    with replacing.locked(project, findings):
        given: dict[Path, bytes] = {}
        incoming = _read(paths, given, findings)
        workspace = Workspace(project, findings)
        existing = compile_surfaces(workspace.repository, findings)
        findings.refuse_if_failed()
        seen = {
            file.path: file.content for model in workspace.repository.models.values() for file in model.files
        }

        last_written = ledger.Ledger(project.root)
        past = ancestry.Past(project, incoming.keys(), last_written)
        models = {}
        overruled: set[Path] = set()
        for id, source in incoming.items():
            forced = Fix(("planish", "adopt", "--force", files.shown(source.files[0])), destroys=True)
            if id not in existing:
                if not force and (removal := ancestry.removal(past, source)):
                    findings.append(removal._replace(fixes=(forced,)))
                models[id] = workspace.add_surface(source.surface, model_name).name
            elif surface_bytes(existing[id].surface) != surface_bytes(source.surface):
                objection = ancestry.objection(past, existing[id], source)
                if objection and force:
                    overruled.update(existing[id].files)
                elif objection:
                    findings.append(objection._replace(fixes=(forced,)))
                findings.extend(lost_bindings(existing[id].surface, source))
                models[id] = workspace.edit_surface(source.surface).name
        findings.refuse_if_failed()

        contents = workspace.contents()
        edited = Sources(project, findings, workspace.reread(contents))
        _require_round_trip(incoming, edited, findings)
        in_cases = Findings()
        generated = generate(edited, list(incoming), in_cases)
        if generated.sources_failed:
            in_cases.refuse_if_failed()
        # What an adopted file said when it was read will be in the models, so it may be replaced.
        homes = {project.surface_path(id): source.files[0] for id, source in incoming.items()}
        adopted = {home: given[file] for home, file in homes.items() if _same_file(home, file)}
        generated.found |= adopted
        plan = Plan(project, generated, in_cases, last_written)
        hand_edits = plan.hand_edits(force=force, adopted=adopted)

        for path in sorted(overruled & contents.keys()):
            replacing.keep(project, path, seen[path] or b"", findings)
        written = _write_models(contents, seen)
        _remember(project, existing, incoming, adopted)
        # The adoption stands even if a case no longer fits its surface. `check` will insist on that.
        findings.extend(diagnostic._replace(severity="warning") for diagnostic in in_cases)
        if in_cases.failed:
            message = (
                "a case does not fit the adopted surface, so its golden is stale and `planish check` fails"
            )
            findings.warn("adopt/stale-golden", message, help="correct the case, then run `planish build`")
        return Adopted(models, written, plan.carry_out(hand_edits, findings))


def _write_models(contents: Mapping[Path, bytes], seen: Mapping[Path, bytes | None]) -> list[Path]:
    """Replace the model files, or none if one was saved since it was read. Return those that changed."""
    for path in contents.keys() & seen.keys():
        replacing.unchanged(path, seen[path])()
    return [
        path for path in contents if replacing.replace(path, seen.get(path), contents[path], durable=True)
    ]


def _remember(
    project: Project,
    existing: Mapping[str, Source],
    incoming: Mapping[str, Source],
    adopted: Mapping[Path, bytes],
) -> None:
    """Note what each model held, and which file replaced that, for the next adoption."""
    copies = {}
    for id, source in incoming.items():
        home = project.surface_path(id)
        file = home if home in adopted else source.files[0]
        copies[file] = surface_bytes(source.surface)
        if id in existing:
            versions.add(project.root, id, versions.Version(surface_bytes(existing[id].surface)))
        versions.add(project.root, id, versions.Version(copies[file], git.relative(file, project.root)))
    ledger.record(project.root, {**copies, **adopted})


def _read(paths: Sequence[Path], given: dict[Path, bytes], findings: Findings) -> dict[str, Source]:
    """Read the surface files by id, and report any two that have the same one. Their bytes join `given`."""
    sources: dict[str, Source] = {}
    for path in dict.fromkeys(paths):
        with findings.collecting():
            given[path] = files.read(path, MAX_BYTES)
            source = parse_surface(path, given[path])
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


def _same_file(one: Path, other: Path) -> bool:
    return one.exists() and files.real(one) == files.real(other)
