"""Edit the MPS project: add its modules, models and roots.

Edits are made in memory, so that the result can be compiled and compared before any
file is replaced.
"""

import os
import re
import uuid
from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, listed, refusal
from toolchain.language import definition, table
from toolchain.language.compiler import Compiler
from toolchain.language.decompiler import fresh_ids, surface_node
from toolchain.language.merge import merge
from toolchain.mps import descriptors, jars, modules, reader, writer
from toolchain.mps.modules import Module
from toolchain.mps.nodes import NAME, Model, ModelFile, Node
from toolchain.mps.repository import Repository
from toolchain.project import upkeep
from toolchain.project.settings import Project
from toolchain.project.sources import load_models
from toolchain.surface.model import Surface
from toolchain.surface.writer import surface_bytes

MODEL_NAME = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)


class Workspace:
    def __init__(self, project: Project, findings: Findings) -> None:
        self.folder = project.models or project.root
        self.repository = load_models(project, findings)
        self._more_folders = list(map(files.real, project.more_models))
        self._new_files: dict[Path, bytes] = {}
        self._edited: dict[Path, ModelFile] = {}
        self._unregistered: set[ModelFile] = set()
        """The files whose nodes may use other concepts and features than their registry lists."""
        self._extended: dict[Model, None] = {}
        """The models whose nodes may use more than their header names."""
        self._file_names: dict[Model, set[str]] = {}
        """The names of the files of each model that has gained a root, in lower case."""
        self._start_project(_identifier(project.root.resolve().name))

    def add_surface(self, surface: Surface, model_name: str | None) -> Model:
        """Add a root to the named model, or to the one named after the id's first part."""
        model = self._model(model_name or _identifier(surface.id.partition(".")[0]))
        file = header = model.files[0]
        if header.path.suffix != ".mps":
            if model not in self._file_names:
                self._file_names[model] = {part.path.name.lower() for part in model.files}
            name = writer.root_file_name(surface.id, self._file_names[model])
            self._file_names[model].add(name.lower())
            file = writer.new_file(header.path.with_name(name), header.head.attributes["ref"])
            file.newline = header.newline
            model.files.append(file)
        root = surface_node(surface, file, _fresh_ids(surface, model))
        file.roots.append(root)
        self._enter(root, model)
        return model

    def edit_surface(self, surface: Surface) -> Model:
        """Make the smallest change to the root that holds an earlier form of this surface."""
        compiler = Compiler(self.repository, Findings())
        root = self._surface_roots[surface.id]
        model = self.repository.models[root.file.model_id]
        fresh = _fresh_ids(surface, model)
        merge(root, surface_node(surface, root.file, fresh), compiler, fresh)
        self._enter(root, model)
        return model

    def rename(self, id: str, names: Sequence[str], new: str, *, is_intent: bool = False) -> None:
        """Rename the node that `names` lead to from a surface's root. Hints in references to it follow."""
        node = self._surface_roots[id]
        for depth, name in enumerate(names, start=1):
            # An intent may have the name of a field or a section beside it.
            roles = ["intents"] if is_intent and depth == len(names) else ["fields", "sections"]
            keys = definition.language().shapes[node.concept].keys
            children = (child for role in roles if role in keys for child in node.in_role(keys[role]))
            node = next(child for child in children if child.name == name)
        for user, key in self._references_to({node}):
            if user.references[key].resolve == node.name:
                user.references[key] = user.references[key]._replace(resolve=new)
                self._edited[user.file.path] = user.file
        node.properties[NAME] = new
        self._edited[node.file.path] = node.file

    def root_file_move(self, id: str, new: str) -> Iterator[tuple[Path, Path]]:
        """Give the old and the new path of a renamed root's file, if that is named after it as in MPS."""
        path = self._surface_roots[id].file.path
        if path.name == writer.root_file_name(id, ()):
            taken = {name.lower() for name in os.listdir(path.parent)}
            yield path, path.with_name(writer.root_file_name(new, taken))

    def jar_of(self, id: str) -> Path | None:
        """Give the jar that holds a surface's root, if one does."""
        return jars.holding(self._surface_roots[id].file.path)

    def users(self, id: str) -> list[Node]:
        """Find the live nodes of other roots that refer to a surface, or to a part of it."""
        parts = set(self._surface_roots[id].walk())
        return [
            user for user, _ in self._references_to(parts) if user not in parts and not user.commented_out
        ]

    def remove_surface(self, id: str) -> list[ModelFile]:
        """Take out every root with this id. Return the files that held nothing else, for deletion.

        A model stays even with no root, because another branch may be adding one to it.
        """
        emptied = []
        for root in Compiler(self.repository, Findings()).all_roots()["Surface"]:
            if root.name != id:
                continue
            if root.file.path.suffix == reader.ROOT_SUFFIX:
                emptied.append(root.file)
            else:
                root.file.roots.remove(root)
                self._touch(root.file)
        return emptied

    def contents(self) -> dict[Path, bytes]:
        """Print every new or edited file."""
        # Each of these goes through a whole file or model, so it is done once and not for each surface.
        for file in self._unregistered:
            writer.refresh(file, definition.language().registry())
        for model in self._extended:
            self._complete_header(model)
        for path in self._edited:
            if path.exists() and b"<!--" in files.read(path):
                message = f"`{files.shown(path)}` holds an XML comment, which rewriting the file would lose"
                help = "remove it; MPS drops it on saving too"
                raise refusal("adopt/would-lose", message, files.place(path), help)
        # By path, a model's header comes before its roots, which cannot be read without it.
        edited = {path: writer.print_file(self._edited[path]) for path in sorted(self._edited)}
        return self._new_files | edited

    def reread(self, contents: dict[Path, bytes]) -> Repository:
        """Read the repository as it will be once `contents` is written."""
        models = dict(self.repository.models)
        for id in {file.model_id for file in self._edited.values()}:
            parts = [reader.read_file(file.path, contents.get(file.path)) for file in models[id].files]
            models[id] = Model(parts)
        return replace(self.repository, models=models)

    @cached_property
    def _surface_roots(self) -> dict[str | None, Node]:
        """The root of each surface that there was at the first edit, by its id."""
        roots = Compiler(self.repository, Findings()).all_roots()["Surface"]
        return {root.name: root for root in roots}

    def _enter(self, root: Node, model: Model) -> None:
        """Note that a model has a new or edited root."""
        model.nodes |= {node.id: node for node in root.walk()}
        self._extended[model] = None
        self._touch(root.file)

    def _touch(self, file: ModelFile) -> None:
        """Note that a file's nodes were edited."""
        self._unregistered.add(file)
        self._edited[file.path] = file

    def _complete_header(self, model: Model) -> None:
        """Make a model's header name the language and the other models that its nodes use."""
        header = model.files[0]
        if upkeep.lacks_use(model):
            writer.use_language(header, table.ID, table.NAME, table.VERSION)
            self._edited[header.path] = header
        for entry in upkeep.lacking_imports(model, self.repository):
            writer.state_import(header, entry)
            self._edited[header.path] = header

    def _references_to(self, targets: Container[Node]) -> Iterator[tuple[Node, str]]:
        """Find each node that refers to one of the targets, with the key of that link."""
        roots = (root for model in self.repository.models.values() for root in model.roots)
        for node in (node for root in roots for node in root.walk()):
            for key, reference in list(node.references.items()):
                if self.repository.target(reference) in targets:
                    yield node, key

    def _start_project(self, name: str) -> None:
        """Plan a new MPS project, if the folder holds none, or only the part that a killed run wrote."""
        descriptor = Path("solutions", name, f"{name}.msd")
        source_root = self.folder / descriptor.with_name("models")
        solution = Module(self.folder / descriptor, "solution", _id(name), name, 0, (source_root,))
        new_files = _project_files(solution, descriptor)
        starter = {self.folder / path: content for path, content in new_files.items()}
        known = {module.path for module in self.repository.modules}
        present = known | {model.files[0].path for model in self.repository.models.values()}
        present.update(filter(Path.exists, starter))
        if all(
            path in starter and files.read(path) == starter[path] for path in filter(self._is_own, present)
        ):
            self._new_files = starter
            if solution.path not in known:
                self.repository.modules.append(solution)

    def _is_own(self, path: Path) -> bool:
        """Whether a path is outside `more-models`, where no new model is put."""
        return not any(map(files.real(path).is_relative_to, self._more_folders))

    @cached_property
    def _own_modules(self) -> list[Module]:
        return [module for module in self.repository.modules if self._is_own(module.path)]

    def _model(self, name: str) -> Model:
        """Find the model of that name in any solution, or else make it."""
        solutions = [it for it in self._own_modules if it.kind == "solution" and it.source_roots]
        names = [name, *(f"{solution.name}.{name}" for solution in solutions)]
        for candidate in names:
            if candidate in self._models_by_name:
                return self._models_by_name[candidate]
        model = self._new_model(name, solutions)
        self._models_by_name[model.name] = model
        return model

    @cached_property
    def _models_by_name(self) -> dict[str, Model]:
        """Of several with one name, this has the first."""
        return {model.name: model for model in reversed(self.repository.models.values())}

    def _new_model(self, name: str, solutions: list[Module]) -> Model:
        if not MODEL_NAME.fullmatch(name) or len(name) > 200:
            message = f"`{name}` is not a model name"
            raise refusal("adopt/invalid-model", message, help="write identifiers joined by dots")
        owner = self._solution_for(name, solutions)
        if owner and not f"{name}.".startswith(f"{owner.name}."):
            name = f"{owner.name}.{name}"
        # With a file for each root, two branches that each add a surface touch no file in common.
        path = (owner.source_roots[0] if owner else self.folder) / name / reader.HEADER
        if path.exists():
            message = f"`{files.shown(path.parent)}` already holds a model of another name"
            raise refusal("adopt/invalid-model", message, files.place(path), "choose another with `--model`")
        id = _id(f"model {name}")
        # A renamed model keeps the id that its first name gave it.
        while f"r:{id}" in self.repository.models:
            id = _id(id)
        model = self.repository.models[f"r:{id}"] = Model([writer.new_file(path, f"r:{id}({name})")])
        writer.skip_generation(model.files[0])
        if owner:
            self.repository.owners[model.id] = owner
        return model

    def _solution_for(self, model_name: str, solutions: list[Module]) -> Module | None:
        """Choose the solution for a new model: the one that its name starts with, or the only likely one."""
        if not self._own_modules:
            return None
        by_name = [solution for solution in solutions if f"{model_name}.".startswith(f"{solution.name}.")]
        if by_name:
            return max(by_name, key=lambda solution: len(solution.name))
        candidates = solutions if len(solutions) == 1 else self._holding_surfaces(solutions)
        if len(candidates) == 1:
            return candidates[0]
        message = f"no single solution is the place for a new model `{model_name}`"
        choices = listed(solution.name for solution in solutions)
        help = f"pass `--model SOLUTION.NAME`, with one of {choices}"
        raise refusal("adopt/invalid-model", message, help=help if solutions else "add a solution in MPS")

    def _holding_surfaces(self, solutions: list[Module]) -> list[Module]:
        """Pick the solutions with a model that uses the surface language, or soon will."""
        users = {
            self.repository.owners.get(id)
            for id, model in self.repository.models.items()
            if model in self._extended or upkeep.holds_the_language(model)
        }
        return [solution for solution in solutions if solution in users]


def _project_files(solution: Module, descriptor: Path) -> dict[Path, bytes]:
    """Make the files of a new MPS project, in the order in which they must be written."""
    listed_modules = [definition.DESCRIPTOR.as_posix(), descriptor.as_posix()]
    new_solution = descriptors.new_solution(solution.id, solution.name)
    new_solution.use_language(table.ID, table.NAME, table.VERSION)
    return {
        descriptor: new_solution.print(),
        **{
            path: files.read(definition.shipped(path)) for path in (definition.DESCRIPTOR, *definition.MODELS)
        },
        descriptors.MIGRATION_FILE: descriptors.print_migrations(),
        # MPS would write this on first opening, and a new source makes every receipt stale.
        Path(".mps/.gitignore"): b"/shelf/\n/workspace.xml\n",
        # This comes last, so that it never lists a module that is not there yet.
        modules.PROJECT_FILE: descriptors.print_project(listed_modules),
    }


def _fresh_ids(surface: Surface, model: Model) -> Iterator[str]:
    return fresh_ids(model.id.encode() + surface_bytes(surface), model.nodes)


def _identifier(text: str) -> str:
    """Turn any text into a name that MPS accepts for a module or a model."""
    name = re.sub("[^a-z0-9]+", "_", text.lower()).strip("_")[:60]
    return name if name[:1].isalpha() else f"plugin{name}"


def _id(name: str) -> str:
    """Derive an id from a name, so that two branches that add the same model give it the same id."""
    return str(uuid.uuid5(uuid.UUID(definition.language().module.id), name))
