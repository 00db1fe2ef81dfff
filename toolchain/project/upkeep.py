"""What a project needs in order to open cleanly in MPS, beyond what its surfaces need.

One survey serves `check`, which reports each flaw, and `build`, which makes each repair. No flaw
changes what is generated, so all are warnings. A repair never rewrites an author's model, never
replaces an edited copy of the language, and only adds to a descriptor.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.language import copies, definition, table
from toolchain.language.copies import State
from toolchain.mps import descriptors, ids, jars, modules, writer
from toolchain.mps.descriptors import Descriptor
from toolchain.mps.markup import Attributes
from toolchain.mps.modules import Module
from toolchain.mps.nodes import Model
from toolchain.mps.repository import Repository
from toolchain.project.generate import BUILD


class Survey:
    """The flaws of the MPS project in a folder. Modules that lie elsewhere belong to somebody else."""

    def __init__(self, folder: Path | None, repository: Repository) -> None:
        self.findings = Findings()
        self.repairs: list[tuple[Path, bytes | None, bytes]] = []
        """Each is a path, the bytes that were seen there, and those that belong there."""
        self._repository = repository
        self._modules = {module.id: module for module in repository.modules}
        self._passed_on = cache(self._read_passed_on)
        # A file that could not be read is reported already, and may hold what seems to be missing.
        if folder is None or not repository.complete:
            return
        # A descriptor within a jar is no file. To pathlib, `../other` lies within `.`.
        on_disk = (module for module in repository.modules if module.path.is_file())
        top = os.path.abspath(folder)
        own = [module for module in on_disk if Path(os.path.abspath(module.path)).is_relative_to(top)]
        if language := next((module for module in own if _is_the_language(module, folder)), None):
            self._survey_language(language)
            self._survey_migrations(folder)
        users = defaultdict(list)
        for id, model in repository.models.items():
            if holds_the_language(model):
                users[repository.owners.get(id)].append(model)
        for module in own:
            if module.kind == "solution" and module in users:
                self._survey_solution(module, users[module])
                for model in users[module]:
                    self._survey_header(model)

    def _survey_language(self, module: Module) -> None:
        if (module.id, module.name, module.version) != (table.ID, table.NAME, table.VERSION):
            attributes = f'namespace="{table.NAME}" uuid="{table.ID}" languageVersion="{table.VERSION}"'
            self._report_edited(module.path, f"put back `{attributes}`")
            return
        renewals = []
        for model in definition.MODELS:
            path = self._copy_of(model, module)
            seen = files.read(path) if files.exists(path) else None
            state = copies.state(model, seen)
            if state is State.OLD:
                renewals.append((path, seen, files.read(definition.shipped(model))))
            elif state is State.EDITED:
                self._report_edited(path, "to have Planish's again, move it away and run `planish build`")
                # The other models refer to the structure, and an edited one may lack what they need.
                if model == definition.STRUCTURE:
                    return
        seen = files.read(module.path)
        descriptor = Descriptor(seen)
        shipped = Descriptor(files.read(definition.shipped(definition.DESCRIPTOR)))
        lacking = shipped.dependencies().keys() - descriptor.dependencies()
        # MPS keeps the lists of versions itself, so a difference there is no reason to write.
        if renewals or lacking or not descriptor.has_facet():
            descriptor.include(shipped)
            if descriptor.is_changed:
                renewals.append((module.path, seen, descriptor.print()))
        if renewals:
            self.repairs += renewals
            message = f"the project's copy of `{table.NAME}` is from an earlier Planish, or lacks a part"
            help = "run `planish build`, and then make the language again in MPS"
            self.findings.warn("language/old-copy", message, files.place(module.path), help, (BUILD,))

    def _copy_of(self, model: Path, language: Module) -> Path:
        """Find the file that has a model of the language, under whatever name, or else the place for it."""
        for id, owner in self._repository.owners.items():
            if owner is language and self._repository.models[id].name == model.stem:
                return self._repository.models[id].files[0].path
        return next(iter(language.source_roots), language.path.with_name("models")) / model.name

    def _report_edited(self, path: Path, help: str) -> None:
        message = f"`{files.shown(path)}` was edited or is from a newer Planish, so `build` leaves it alone"
        self.findings.warn("language/edited-copy", message, files.place(path), help)

    def _survey_migrations(self, folder: Path) -> None:
        path = folder / descriptors.MIGRATION_FILE
        if files.exists(folder / modules.PROJECT_FILE) and not files.exists(path):
            self.repairs.append((path, None, descriptors.print_migrations()))
            self._report(path, f"`{files.shown(path)}` is missing, so MPS would ask to migrate the project")

    def _survey_solution(self, solution: Module, models: list[Model]) -> None:
        seen = files.read(solution.path)
        descriptor = Descriptor(seen)
        about = f"the solution `{solution.name}`"
        if not descriptor.has_facet():
            descriptor.add_java_facet()
            self._report(solution.path, f"{about} has no facet, so Make would fail in MPS")
        if not descriptor.uses_language(table.ID):
            descriptor.use_language(table.ID, table.NAME, table.VERSION)
            self._report(solution.path, f"{about} does not list the version of `{table.NAME}` that it uses")
        imported = (id for model in models for file in model.files for id in file.imports)
        visible = self._visible(descriptor.dependencies())
        for owner in dict.fromkeys(filter(None, map(self._repository.owners.get, imported))):
            if owner.kind == "solution" and owner is not solution and owner.id not in visible:
                visible |= self._visible([owner.id])
                descriptor.depend_on(f"{owner.id}({owner.name})")
                message = f"{about} uses a model of `{owner.name}`, but does not depend on it"
                self._report(solution.path, message)
        if descriptor.is_changed:
            self.repairs.append((solution.path, seen, descriptor.print()))

    def _visible(self, dependencies: Iterable[str]) -> set[str]:
        """These modules, and all that they pass on to whoever depends on them."""
        pending = list(dependencies)
        visible = set()
        while pending:
            if (id := pending.pop()) not in visible:
                visible.add(id)
                pending += self._passed_on(id)
        return visible

    def _read_passed_on(self, id: str) -> list[str]:
        module = self._modules.get(id)
        dependencies = Descriptor(jars.read(module.path)).dependencies() if module else {}
        return [other for other, is_passed_on in dependencies.items() if is_passed_on]

    def _survey_header(self, model: Model) -> None:
        def report(name: str, line: str, part: str) -> None:
            message = f"the model `{model.name}` does not say that it uses `{name}`"
            help = f"add it in the model's properties in MPS, or put `{line}` in its `<{part}>`"
            self.findings.warn("model/undeclared-use", message, files.place(model.files[0].path), help)

        if lacks_use(model):
            line = f'<use id="{table.ID}" name="{table.NAME}" version="{table.VERSION}" />'
            report(table.NAME, line, "languages")
        for entry in lacking_imports(model, self._repository):
            line = f'<import index="{entry["index"]}" ref="{entry["ref"]}" />'
            report(ids.split_model_reference(entry["ref"])[1], line, "imports")

    def _report(self, path: Path, message: str) -> None:
        help = "run `planish build`"
        self.findings.warn("mps/incomplete-project", message, files.place(path), help, (BUILD,))


def lacks_use(model: Model) -> bool:
    """Whether a model's header leaves out the surface language. Any devkit is taken to bring it."""
    head = model.files[0].head
    used = [use.attributes.get("id") for use in head.find("languages", "use")]
    return table.ID not in used and not head.find("languages", "devkit")


def lacking_imports(model: Model, repository: Repository) -> list[Attributes]:
    """The imports of other models of the surface language that a model's header leaves out."""
    return [
        entry
        for id, entry in writer.implicit_imports(model).items()
        if id in repository.models and holds_the_language(repository.models[id])
    ]


def holds_the_language(model: Model) -> bool:
    """Whether any node of a model uses the surface language."""
    return any(table.ID in file.registry["language"] for file in model.files)


def _is_the_language(module: Module, folder: Path) -> bool:
    return module.id == table.ID or module.path == folder / definition.DESCRIPTOR
