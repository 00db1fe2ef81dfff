"""Load all the models under some paths, and follow references between them.

Nothing is skipped in silence, and one cause is reported once, however many models it touches.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType

from toolchain.base import collector, files
from toolchain.base.diagnostics import Diagnostic, Findings, counted
from toolchain.mps import jars
from toolchain.mps.discovery import Home, discover
from toolchain.mps.modules import Module
from toolchain.mps.nodes import Model, Node, Reference
from toolchain.mps.reader import read_model


@dataclass(eq=False, repr=False)
class Repository:
    """The modules and models of a project."""

    modules: list[Module] = field(default_factory=list)
    models: dict[str, Model] = field(default_factory=dict)
    """By model id."""
    owners: dict[str, Module] = field(default_factory=dict)
    """The module of each model that has one, by model id."""
    strays: list[Path] = field(default_factory=list)
    """The models that were not read, because they lie in a project and in none of its source roots."""
    misnamed: list[Path] = field(default_factory=list)
    """Files such as `a.MPS`, which were not read as the models that they seem to be."""
    complete: bool = True
    """False if some file could not be read. The target of a dangling reference may be in that file."""

    def target(self, reference: Reference) -> Node | None:
        """The node that a reference leads to, if it is in the project."""
        model = self.models.get(reference.model or "")
        return model.nodes.get(reference.node) if model else None

    def stray_warnings(self, strays: Iterable[Path]) -> Iterator[Diagnostic]:
        """Report some of the strays, with one warning for a folder in which nothing was read."""
        live = {folder for module in self.modules for folder in module.path.parents}
        by_folder: dict[Path, list[Path]] = {}
        for stray in strays:
            dead = [folder for folder in stray.parents if folder not in live and folder.name]
            by_folder.setdefault(dead[-1] if dead else stray, []).append(stray)
        for folder, (first, *more) in by_folder.items():
            if more:
                unread = f"{len(more) + 1} models under `{files.shown(folder)}` were not read: they are"
            else:
                unread = f"`{files.shown(first)}` was not read: it is"
            message = f"{unread} in no source root of the project's modules"
            help = "move it into a module's source root, or add its module to the project"
            yield Diagnostic("mps/stray-model", message, files.place(first), help, severity="warning")


@collector.paused()
@jars.kept_open()
def load(
    path: Path,
    findings: Findings,
    more: Sequence[Path] = (),
    variables: Mapping[str, Path] = MappingProxyType({}),
    gaps: Findings | None = None,
) -> Repository:
    """Load a folder, a jar, a module's descriptor or one model, and any `more` of those.

    A gap is something unread that MPS would open the projects without: a module that is not there, a copy
    in another project, or a broken file outside every project. It is an error in `gaps`, if that is given.
    """
    damage = Findings()
    missed = Findings()
    for name, folder in variables.items():
        if not files.is_folder(folder):
            message = f"the path variable `{name}` stands for `{files.shown(folder)}`, which is no folder"
            damage.error("file/missing", message, files.place(folder))
    found = discover([] if damage else [path, *more], variables, damage, missed)
    repository = Repository(found.modules, strays=found.strays, misnamed=found.misnamed)
    homes: dict[str, Home] = {}
    clashes: list[tuple[Model, Model]] = []
    copies: list[tuple[Model, Model]] = []
    for entry, home in found.entries.items():
        is_outside = bool(found.projects) and home.project is None and entry not in (path, *more)
        with (missed if is_outside else damage).collecting():
            model = read_model(entry, findings)
            first = repository.models.setdefault(model.id, model)
            if first is model:
                homes[model.id] = home
            elif not _is_same(first, model, home):
                is_copy = is_outside or not _load_together(homes[model.id], home)
                (copies if is_copy else clashes).append((first, model))
    repository.owners = {id: home.module for id, home in homes.items() if home.module}
    damage.extend(_repeated_ids(clashes))
    missed.extend(_repeated_ids(copies))
    repository.complete = not damage.failed and not missed.failed
    findings.extend(damage)
    (findings if gaps is None else gaps).extend(missed)
    return repository


def _is_same(first: Model, second: Model, home: Home) -> bool:
    """Whether two models are one that was reached twice, or equal copies of a part of a language."""
    if home.module and home.module.kind == "language":
        return [file.content for file in first.files] == [file.content for file in second.files]
    return files.real(first.files[0].path) == files.real(second.files[0].path)


def _load_together(first: Home, second: Home) -> bool:
    """Whether models from these two homes have an equal claim to an id."""
    return first.project == second.project and bool(first.module) == bool(second.module)


def _repeated_ids(pairs: list[tuple[Model, Model]]) -> Iterator[Diagnostic]:
    """Report each model that has the id of an earlier one. A copied folder is one error."""
    by_cause: dict[tuple[Path, Path], list[tuple[Model, Model]]] = {}
    for first, second in pairs:
        by_cause.setdefault(_parting(first.files[0].path, second.files[0].path), []).append((first, second))
    for (original, copy), ((first, second), *more) in by_cause.items():
        if more:
            models = counted(len(more) + 1, "model")
            message = f"{models} under `{files.shown(copy)}` repeat the ids of `{files.shown(original)}`"
        else:
            message = f"the model id `{first.id}` is already used by `{files.shown(first.files[0].path)}`"
        place = files.place(second.files[0].path, second.files[0].head.line)
        help = "delete the copy; to copy a model, clone it in MPS, which gives it a new id"
        yield Diagnostic("mps/duplicate-id", message, place, help)


def _parting(first: Path, second: Path) -> tuple[Path, Path]:
    """Two paths without the ending that they share."""
    while first.name and first.name == second.name:
        first = first.parent
        second = second.parent
    return first, second
