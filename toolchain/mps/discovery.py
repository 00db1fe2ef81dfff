"""Find the models under some paths, as MPS would: through projects, their modules and their source roots.

Inside a project, a model that no source root holds is a stray, which MPS never loads.
Outside every project there is no such rule, so every module and model there is found.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.mps import jars, modules
from toolchain.mps.modules import PROJECT_FILE, Module
from toolchain.mps.reader import HEADER, ROOT_SUFFIX
from toolchain.mps.variables import PathVariables

_GENERATED_FOLDERS = {"source_gen", "source_gen.caches", "classes_gen", "test_gen", "node_modules"}
_MISNAMED = re.compile(r"[^.].*\.(?!mpsr?\Z)(?i:mpsr?(\.xml|\.txt)?|msp)")


class Home(NamedTuple):
    """What holds a model: its module, and the folder of the project that lists that module."""

    module: Module | None = None
    project: Path | None = None


@dataclass(eq=False, repr=False)
class Found:
    """What a search came across. No model has been read yet."""

    projects: list[Path] = field(default_factory=list)
    modules: list[Module] = field(default_factory=list)
    entries: dict[Path, Home] = field(default_factory=dict)
    """The file that stands for each model. Those of projects come first, and those of no module last."""
    strays: list[Path] = field(default_factory=list)
    misnamed: list[Path] = field(default_factory=list)
    """Files such as `a.MPS`, which seem to be models and are not."""
    seen: list[Path] = field(default_factory=list)
    """Every file that the search came across. What is loaded depends on no other."""


def discover(paths: Sequence[Path], variables: Mapping[str, Path], damage: Findings, gaps: Findings) -> Found:
    """Search folders, jars, descriptors and model files.

    A file that cannot be read goes to `damage`, or to `gaps` if MPS would open the projects without it.
    """
    found = Found()
    inside: list[Path] = []
    outside: list[Path] = []
    # These are read as models whatever they are called, so that a refusal can say what they are.
    named: list[Path] = []
    for path in paths:
        present: list[Path] = []
        if files.is_folder(path) or jars.holding(path):
            with damage.collecting():
                present = _files_under(path)
        elif _is_descriptor(path):
            present = [path]
        else:
            named.append(path)
        projects = [file.parent.parent for file in present if _is_project_file(file)]
        found.projects += sorted(projects, key=lambda project: (len(project.parts), project))
        found.misnamed += (file for file in present if _MISNAMED.fullmatch(file.name))
        tops = set(projects)
        folders = {file.parent for file in present}
        held_folders = {folder for folder in folders if folder in tops or not tops.isdisjoint(folder.parents)}
        for file in present:
            (inside if file.parent in held_folders else outside).append(file)

    path_variables = PathVariables(variables)
    unread = Findings()
    listed: dict[Path, Path | None] = {}
    for project in found.projects:
        with unread.collecting():
            for descriptor in modules.listed_descriptors(project, path_variables, gaps):
                listed.setdefault(descriptor, project)
    for descriptor in filter(_is_descriptor, outside):
        listed.setdefault(descriptor, None)
    for descriptor, owner in listed.items():
        found.seen.append(descriptor)
        with (gaps if found.projects and not owner else unread).collecting():
            module = modules.read_module(descriptor, path_variables)
            found.modules.append(module)
            for source_root in module.source_roots:
                held = _files_under(source_root)
                found.seen += held
                for entry in _entries(held):
                    found.entries.setdefault(entry, Home(module, owner))
    gaps.extend(path_variables.unknown())
    damage.extend(unread)
    found.seen += [*inside, *outside, *(path for path in paths if not files.is_folder(path))]

    found.entries |= dict.fromkeys(_not_among([*_entries(outside), *named], found.entries), Home())
    # A model that seems a stray may well be in a source root of a module that was not read.
    if not unread and not gaps:
        found.strays = _not_among(_entries(inside), found.entries)
    return found


def model_files(folder: Path) -> list[Path]:
    """The files under a folder, less generated ones, and less all of `.mps/` but the list of modules."""
    settings = PROJECT_FILE.parts[0]
    depth = len(folder.parts)
    present = files.walk(folder, _GENERATED_FOLDERS, dot_folders={settings})
    return [file for file in present if settings not in file.parts[depth:] or _is_project_file(file)]


def _files_under(folder: Path) -> list[Path]:
    """The same for a folder that may be a jar, or lie in one."""
    if jar := jars.holding(folder):
        inside = (path for path in jars.members(jar) if path.is_relative_to(folder))
        return [path for path in inside if not _is_project_file(path)]
    return model_files(folder)


def _is_project_file(path: Path) -> bool:
    return path.parts[-2:] == PROJECT_FILE.parts


def _is_descriptor(path: Path) -> bool:
    return path.suffix in modules.SUFFIXES and not path.name.startswith(".")


def _not_among(entries: list[Path], held: Mapping[Path, Home]) -> list[Path]:
    """The entries that no source root holds, under that path or through a link."""
    loose = [entry for entry in entries if entry not in held]
    if not loose or not held:
        return loose
    real = set(map(os.path.realpath, held))
    return [entry for entry in loose if os.path.realpath(entry) not in real]


def _entries(paths: Iterable[Path]) -> list[Path]:
    """Pick one file for each model among the paths. For a file-per-root model that is its header, if any."""
    singles = []
    folders: dict[Path, Path] = {}
    for path in paths:
        name = path.name
        if name == HEADER:
            folders[path.parent] = path
        elif name.startswith(("._", ".#")):
            # These are macOS's metadata files and Emacs's lock files.
            continue
        elif name.endswith(ROOT_SUFFIX):
            folders.setdefault(path.parent, path)
        elif name.endswith((".mps", ".mpb")):
            singles.append(path)
    return sorted([*singles, *folders.values()], key=Path.as_posix)
