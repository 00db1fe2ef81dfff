"""The steps of `resolve`.

Nothing is remembered between runs. While a conflict stands, its files hold markers and are unmerged in
git's index, so both `check` and `git commit` refuse.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings, Fix, Place, counted, refusal
from toolchain.formats import markers
from toolchain.formats.threeway import SIDES, Conflict, Side
from toolchain.gate import ledger
from toolchain.mps.merging.table import is_model_file
from toolchain.project import replacing
from toolchain.project.adopt import adopt
from toolchain.project.build import Built, build
from toolchain.project.check import check
from toolchain.project.resolve.attempts import Attempt, Contents, Merging, either, is_generated
from toolchain.project.resolve.cases import fitted_cases
from toolchain.project.resolve.sides import Sides
from toolchain.project.resolve.worktree import WorkTree
from toolchain.project.settings import DATA_SUFFIX, Project, is_named
from toolchain.project.sources import Sources
from toolchain.surface.reader import Source, load_surface

Choices = Mapping[int | None, Side]
"""The winner of each conflict, by its number. Under None is the winner of the rest."""


@dataclass
class Resolved:
    next: str
    """The git command that concludes the merge."""
    kept: list[Path]
    """The files that the author had settled."""
    merged: list[Path] = field(default_factory=list)
    fitted: list[Path] = field(default_factory=list)
    regenerated: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class _Contested:
    """A surface of a model that the conflicts leave in two forms."""

    path: Path
    forms: tuple[bytes | None, bytes | None]
    conflicts: list[Conflict]


def resolve(project: Project, choices: Choices, findings: Findings, *, force: bool = False) -> Resolved:
    """Merge the sources, regenerate the rest, stage all that is resolved, and check the project."""
    with replacing.locked(project, findings):
        sides = Sides(project.root)
        tree = WorkTree(project, sides, findings)
        merging = tree.merging(force=force)
        resolved = Resolved(sides.next, sorted(merging.settled.keys() & sides.touched))
        contested = _contested(project, merging)
        sides.prefetch([one.path for one in contested])
        edited = [] if force or None in choices else _edited(contested, merging, tree)
        taken = {one.path: _winner(one, sides, tree) for one in edited}
        winners = {conflict: taken[one.path] or "ours" for one in edited for conflict in one.conflicts}
        to_adopt = [path for path, side in taken.items() if not side]
        for path in to_adopt:
            load_surface(path)
        attempt, standing = _attempt(merging, choices, winners)
        if standing:
            _mark(project, merging, [one for one in contested if one.path not in taken], sides, tree)
            findings.extend(_reports(standing, contested, sides))
            return resolved
        tree.write(attempt.sources)
        resolved.merged = sorted(tree.changed)
        resolved.kept += [one.path for one in edited]
        # Git notes the files that were unmerged, so a later run sees even a choice that changed no byte.
        sides.unmerge([path for path, content in merging.marked.items() if markers.are_in(content)])
        sides.stage((attempt.sources.keys() & sides.touched) | {*tree.changed})
        tree.release_generated()
        decided = {path: tree.read(path) for path, side in taken.items() if side}
        ledger.announce(project.root, {path: content for path, content in decided.items() if content})
    if to_adopt:
        # The file was written as the answer to these conflicts, so it overrules the model.
        sides.stage(adopt(project, to_adopt, None, Findings(), force=True).written)
    _regenerate(project, sides, tree, resolved, findings, force)
    return resolved


def _regenerate(
    project: Project, sides: Sides, tree: WorkTree, resolved: Resolved, findings: Findings, force: bool
) -> None:
    """Fit the cases, build and check. The generated files stay unmerged unless the build succeeds."""
    with replacing.locked(project, findings):
        mistakes = Findings()
        sources = Sources(project, mistakes).read(mistakes)
        fitted = fitted_cases(project, sides, {id: source.surface for id, source in sources.items()})
        tree.precious |= {path for path in fitted.keys() - sides.touched if not tree.is_as_git_left_it(path)}
        tree.write(fitted)
    resolved.fitted = sorted(fitted)
    sides.stage(fitted)
    built = build(project, (), findings, force=force, merged=True)
    resolved.regenerated = sorted([*built.written, *built.removed])
    if findings.failed:
        return
    sides.stage(_outputs(project, sides, sources, built))
    check(project, (), findings)
    for path in sides.still_unmerged():
        message = f"`{files.shown(path)}` is still unmerged, and is no file that Planish merges"
        findings.warn("resolve/left-to-you", message, files.place(path), "settle it, then `git add` it")


def _outputs(project: Project, sides: Sides, sources: Mapping[str, Source], built: Built) -> set[Path]:
    """List the built files to stage. Those of a surface or a case with unstaged edits are left out."""
    edits = sides.unstaged() - {*built.written}
    edited = [id for id, source in sources.items() if edits.intersection(source.files)]
    apart = {*map(project.surface_path, edited), *(project.goldens / id for id in edited if project.goldens)}
    apart.update(path.parent for path in edits if is_named(path, DATA_SUFFIX))
    made = (*built.written, *built.removed, *built.unchanged)
    own = {path for path in made if apart.isdisjoint((path, path.parent))}
    return own | {path for path in sides.touched if is_generated(project, path)}


def _attempt(
    merging: Merging, choices: Choices, winners: Mapping[Conflict, Side]
) -> tuple[Attempt, dict[int, Conflict]]:
    """Merge as chosen. Also give the conflicts that have no winner yet, by number."""
    numbers: dict[Conflict, int] = {}

    def chosen(conflict: Conflict) -> Side | None:
        # A mix of choices can raise a conflict that neither side's choices do. It gets the next number.
        number = numbers.setdefault(conflict, len(numbers) + 1)
        return winners.get(conflict) or choices.get(number) or choices.get(None)

    for conflict in (*merging.ours.conflicts, *merging.theirs.conflicts):
        numbers.setdefault(conflict, len(numbers) + 1)
    attempt = merging.attempt(lambda conflict: chosen(conflict) or "ours") if numbers else merging.ours
    for number in choices:
        if number and number > len(numbers):
            message = f"there is no conflict {number}: the merge has {counted(len(numbers), 'conflict')}"
            raise refusal("resolve/conflict", message, help="run `planish resolve` to list them")
    return attempt, {numbers[conflict]: conflict for conflict in attempt.conflicts if not chosen(conflict)}


def _contested(project: Project, merging: Merging) -> list[_Contested]:
    ours = merging.ours.models
    theirs = merging.theirs.models
    by_root = defaultdict(list)
    for conflict in (*merging.ours.conflicts, *merging.theirs.conflicts):
        if conflict.names and is_model_file(Path(conflict.file)):
            by_root[conflict.names[0]].append(conflict)
    contested = []
    for id, name in (theirs.known_as | ours.known_as).items():
        forms = ours.surfaces.get(id), theirs.surfaces.get(id)
        has_mistake = any(merged.surfaces.get(id, b"") is None for merged in (ours, theirs))
        if forms[0] != forms[1] and not has_mistake:
            contested.append(_Contested(project.surface_path(id), forms, by_root[name]))
    return contested


def _edited(contested: list[_Contested], merging: Merging, tree: WorkTree) -> list[_Contested]:
    """Find the surfaces whose conflicts the author has answered in their JSON."""
    marked = {path: content for path, content in merging.marked.items() if markers.are_in(content)}
    was_asked = all(tree.holds(path, content) for path, content in marked.items() if is_model_file(path))
    return [
        one
        for one in contested
        if one.conflicts
        and not markers.are_in(tree.read(one.path))
        and (was_asked or not tree.is_as_git_left_it(one.path))
    ]


def _winner(one: _Contested, sides: Sides, tree: WorkTree) -> Side | None:
    """Find the side that a surface's JSON equals, as merged in that side's favour or as committed."""
    committed = [
        sides.read(side, [one.path]).get(one.path) for side in (sides.trees.ours, sides.trees.theirs)
    ]
    for forms in (one.forms, committed):
        for side, form in zip(SIDES, forms, strict=True):
            if tree.holds(one.path, form):
                return side
    return None


def _mark(project: Project, merging: Merging, open_: list[_Contested], sides: Sides, tree: WorkTree) -> None:
    """Write all that is merged, with markers at the conflicts, in the sources and in the surfaces' JSON."""
    ours = merging.ours.models.surfaces
    agreed = (id for id, form in ours.items() if form and form == merging.theirs.models.surfaces.get(id))
    surfaces: Contents = {project.surface_path(id): ours[id] for id in agreed}
    surfaces |= {one.path: either(*one.forms) for one in open_}
    surfaces = {path: surfaces[path] for path in tree.replaceable(surfaces)}
    ledger.announce(project.root, {path: content for path, content in surfaces.items() if content})
    # The JSON comes first: beside a marked model, a JSON without markers is an answer.
    contents = surfaces | merging.marked
    tree.write(contents)
    undecided = {path for path, content in contents.items() if markers.are_in(content)}
    sides.unmerge(undecided | {Path(conflict.file) for conflict in merging.ours.conflicts})


def _reports(
    standing: Mapping[int, Conflict], contested: list[_Contested], sides: Sides
) -> Iterator[Diagnostic]:
    """Report each conflict, in the JSON of its surface if that shows it."""
    in_json = {conflict: files.shown(one.path) for one in reversed(contested) for conflict in one.conflicts}
    notes = tuple(sides.names())
    fixes = tuple(Fix(("planish", "resolve", "--take", side), destroys=True) for side in SIDES)
    for number, conflict in standing.items():
        subject = " > ".join(conflict.names)
        about = ", ".join(filter(None, [f"`{subject or conflict.file}`", conflict.what]))
        message = f"conflict {number}, at {about}: ours {conflict.ours}, and theirs {conflict.theirs}"
        shown = in_json.get(conflict, conflict.file)
        command = f"`planish resolve --take {number}=ours` or `{number}=theirs`"
        help = f"run {command}, with a `--take` for each conflict"
        if not is_model_file(Path(shown)):
            help += f"; or settle the markers in `{shown}`, and run `planish resolve`"
        yield Diagnostic("resolve/conflict", message, Place(shown), help, notes=notes, fixes=fixes)
