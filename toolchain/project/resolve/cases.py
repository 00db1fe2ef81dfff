"""Fit each side's cases to the merged surface.

A case follows only what a side did to the surface's members: an added one gets an example value, a renamed
one keeps its value, and a removed one goes. Any other mistake in a case is left for `build` to report.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.project.resolve.attempts import Contents
from toolchain.project.resolve.sides import Sides
from toolchain.project.settings import DATA_SUFFIX, SURFACE_SUFFIX, Project, is_named
from toolchain.surface.model import Section, Surface
from toolchain.surface.reader import parse_surface
from toolchain.surface.samples import sample_data


def fitted_cases(project: Project, sides: Sides, surfaces: Mapping[str, Surface]) -> Contents:
    """Give the new content of each case that has to change, or None for one that has to go."""
    if not project.goldens:
        return {}
    homes = {project.surface_path(id) for id in surfaces}
    paths = [path for path in sorted(sides.touched) if path in homes or is_named(path, SURFACE_SUFFIX)]
    versions = [_surfaces(sides.read(tree, paths)) for tree in sides.trees]
    gone = [[old for id, old in version.items() if id not in surfaces] for version in versions]
    committed = defaultdict(list)
    for path in sides.trees.ours | sides.trees.theirs:
        if is_named(path, DATA_SUFFIX):
            committed[path.parent].append(path)
    fitted: Contents = {}
    for id, surface in surfaces.items():
        if project.surface_path(id) not in sides.touched:
            continue
        folder = project.goldens / id
        cases = {path: files.read(path) for path in files.walk(folder) if is_named(path, DATA_SUFFIX)}
        if not cases:
            # One side removed the surface with its cases, and the other side won.
            for tree in (sides.trees.ours, sides.trees.theirs):
                cases |= sides.read(tree, committed[folder])
            fitted |= cases
        olds = (
            version.get(id) or _likeliest(surface, lost) for version, lost in zip(versions, gone, strict=True)
        )
        found = list(filter(None, olds))
        sample = sample_data(surface)
        earlier = list(map(_top, found))
        for path, content in cases.items():
            # If each side gave the surface another id, the loser's folder holds a copy of the case.
            copies = (project.goldens / old.id / path.name for old in found if old.id != id)
            fitted |= {copy: None for copy in copies if copy.is_file() and files.read(copy) == content}
            with suppress(Refused):
                data = jsontext.Document(content).value
                if (fit := _fit(_top(surface), earlier, data, sample)) != data:
                    fitted[path] = jsontext.dumps(fit)
    return fitted


def _surfaces(contents: Mapping[Path, bytes]) -> dict[str, Surface]:
    found = {}
    for path, content in contents.items():
        with suppress(Refused):
            surface = parse_surface(path, content).surface
            found[surface.id] = surface
    return found


def _likeliest(surface: Surface, gone: Sequence[Surface]) -> Surface | None:
    """Find which of the surfaces that are gone has become this one, by the sections that they share."""

    def shared(old: Surface) -> int:
        return len(old.scopes.keys() & surface.scopes.keys())

    return max(filter(shared, gone), key=shared, default=None)


def _top(surface: Surface) -> Section:
    return Section(name="", sections=surface.sections)


def _fit(section: Section, earlier: Sequence[Section], data: Json, sample: Json) -> Json:
    """Fit the data of a section, given the versions that the section had before the merge."""
    if isinstance(data, list) and isinstance(sample, list):
        return [_fit(section, earlier, row, sample[at % len(sample)]) for at, row in enumerate(data)]
    if not (isinstance(data, dict) and isinstance(sample, dict)):
        return data
    former_names = _former_names(section, earlier)
    row = {}
    for name, member in section.members.items():
        before = [it.members.get(name) or it.members.get(former_names.get(name, name)) for it in earlier]
        written = next((n for n in (name, *(old.name for old in before if old)) if n in data), None)
        if written and isinstance(member, Section):
            inner = [old for old in before if isinstance(old, Section)]
            row[name] = _fit(member, inner, data[written], sample[name])
        elif written:
            row[name] = data[written]
        elif None in before:
            row[name] = sample[name]
    known = {name for version in (section, *earlier) for name in version.members}
    return row | {name: value for name, value in data.items() if name not in known}


def _former_names(section: Section, versions: Sequence[Section]) -> dict[str, str]:
    """Find the members that a side renamed. Each took the place and the type of one that is gone."""
    former: dict[str, str] = {}
    for renamer in versions:
        for old, new in zip(versions[0].members.values(), renamer.members.values(), strict=False):
            is_replaced = old.name not in renamer.members and old.name not in section.members
            if is_replaced and old.type == new.type:
                former.setdefault(new.name, old.name)
    return former
