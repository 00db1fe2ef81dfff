"""Find and load all the models of a project, and follow references between them.

Nothing is skipped in silence: a model that cannot be read is an error, and a model
that MPS would not load, because no source root of the project holds it, is a warning.
A folder with no project file has no such rule, so every model in it is read.
"""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.mps import modules
from toolchain.mps.modules import Module
from toolchain.mps.nodes import Model, Node, Reference
from toolchain.mps.reader import HEADER, ROOT_SUFFIX, read_model

GENERATED_FOLDERS = frozenset({"source_gen", "source_gen.caches", "classes_gen", "test_gen", "node_modules"})
_MISNAMED = re.compile(r"[^.].*\.(?!mpsr?\Z)(?i:mpsr?(\.xml|\.txt)?|msp)")


@dataclass
class Repository:
    """The modules and models of a project."""

    modules: list[Module] = field(default_factory=list)
    models: dict[str, Model] = field(default_factory=dict)
    """By model id."""
    owners: dict[str, Module] = field(default_factory=dict)
    """The module of each model that has one, by model id."""
    misnamed: list[Path] = field(default_factory=list)
    """Files such as `a.MPS`, which were not read as the models that they seem to be."""
    complete: bool = True
    """False if some file could not be read. The target of a dangling reference may be in that file."""

    def add(self, model: Model, entry: Path, module: Module | None) -> None:
        """Add the model that was read from `entry`. Raises `Refused` if another one has its id."""
        first = self.models.setdefault(model.id, model)
        if first is not model:
            message = f"the model id `{model.id}` is already used by `{files.shown(first.files[0].path)}`"
            help = "delete the copy; to copy a model, clone it in MPS, which gives it a new id"
            raise refusal("mps/duplicate-id", message, files.place(entry, model.files[0].head.line), help)
        if module:
            self.owners[model.id] = module

    def target(self, reference: Reference) -> Node | None:
        """The node that a reference leads to, if it is in the project."""
        model = self.models.get(reference.model or "")
        return model.nodes.get(reference.node) if model else None


def load(path: Path, findings: Findings) -> Repository:
    """Load a project's folder, a module's descriptor or one model."""
    repository = Repository()
    unread = Findings()
    for entry, module in _discover(path, repository, unread).items():
        with unread.collecting():
            repository.add(read_model(entry, findings), entry, module)
    repository.complete = not unread.failed
    findings.extend(unread)
    return repository


def _discover(path: Path, repository: Repository, findings: Findings) -> dict[Path, Module | None]:
    """Find the file that stands for each model, with its module. The modules join `repository`."""
    present = list(files.walk(path, GENERATED_FOLDERS))
    repository.misnamed = [file for file in present if _MISNAMED.fullmatch(file.name)]
    is_project = files.exists(path / modules.PROJECT_FILE)
    descriptors: list[Path] = []
    if is_project:
        with findings.collecting():
            descriptors = modules.listed_descriptors(path, findings)
    elif path.is_dir():
        visible = (file for file in present if not file.name.startswith("."))
        descriptors = [file for file in visible if file.name.endswith(modules.SUFFIXES)]
    elif path.suffix in modules.SUFFIXES:
        descriptors = [path]
    else:
        return {path: None}

    found: dict[Path, Module | None] = {}
    for descriptor in descriptors:
        with findings.collecting():
            module = modules.read_module(descriptor)
            repository.modules.append(module)
            for source_root in module.source_roots:
                entries = _entries(files.walk(source_root, GENERATED_FOLDERS))
                found |= dict.fromkeys(entries, module)
    loose = [entry for entry in _entries(present) if entry not in found]
    if loose and found:
        # Through a link, a source root can hold a model under another path.
        held = set(map(os.path.realpath, found))
        loose = [entry for entry in loose if os.path.realpath(entry) not in held]
    if not is_project:
        return found | dict.fromkeys(loose)
    # If a descriptor could not be read, the loose models may well be in its source roots.
    if not findings.failed:
        for entry in loose:
            message = f"`{files.shown(entry)}` was not read: it is in no source root of the project's modules"
            help = "move it into a module's source root, or add its module to the project"
            findings.warn("mps/stray-model", message, files.place(entry), help)
    return found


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
