"""Describe nodes by the names of their concepts and features, and print them as a model of the language."""

from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from toolchain.language import table
from toolchain.language.aspects import vocabulary
from toolchain.mps import ids, writer
from toolchain.mps.markup import Element
from toolchain.mps.nodes import ModelFile, Node, Reference


class Import(NamedTuple):
    """A model, as a file that refers to it names it."""

    alias: str
    """The index that MPS derives from its id."""
    id: str
    name: str
    implicit: bool = True

    def node(self, id: str, name: str) -> "Target":
        return Target(self, id, name)


class Target(NamedTuple):
    model: Import
    id: str
    name: str


class Draft:
    """A node to be. Text is a property, a `Target` a reference, and drafts are children."""

    def __init__(self, concept: str, number: int | None = None, /, **features: "Feature") -> None:
        self.concept = concept
        self.number = number
        """Its id in the table. Without one, it gets an id from its place in its root."""
        self.features = list(features.items())

    def add(self, **features: "Feature") -> "Draft":
        self.features += features.items()
        return self


Feature = str | Target | Draft | list[Draft]

OWN_STRUCTURE = Import("n9d2", "r:e3b7a2d9-6c41-4e85-8f1a-5d92c07b64e8", f"{table.NAME}.structure")
CORE_STRUCTURE = Import("tpck", "r:00000000-0000-4000-0000-011c89590288", "jetbrains.mps.lang.core.structure")
_CORE_DECLARATIONS = {
    "BaseConcept": "gw2VY9q",
    "INamedConcept": "h0TrEE$",
    "name": "h0TrG11",
    "string": "fKAOsGN",
    "integer": "fKAQMTA",
    "boolean": "fKAQMTB",
}


def own(number: int, name: str) -> Target:
    """The node of the structure model that a row of the table becomes."""
    return OWN_STRUCTURE.node(ids.encode(table.FIRST_ID + number), name)


def declaration(name: str) -> Target:
    """The node that declares a concept or a data type of the table, or something of MPS's core."""
    if row := table.CONCEPTS.get(name) or table.ENUMS.get(name):
        return own(row.id, name)
    return CORE_STRUCTURE.node(_CORE_DECLARATIONS[name], name)


def print_model(
    path: Path, id: str, language: vocabulary.Language, devkit: str, roots: dict[str, Draft]
) -> bytes:
    """Print the model that `path` names. The key of each root is the seed of its nodes' ids."""
    file = writer.new_file(path, f"{id}({path.stem})")
    writer.use_language(file, language.id, language.name, language.version)
    file.head.find("languages")[0].children.append(Element("devkit", {"ref": devkit}))
    imports: set[Import] = set()
    for seed, draft in roots.items():
        root = _node(draft, file, imports)
        for position, node in enumerate(root.walk()):
            digest = sha256(f"{id} {seed} {position}".encode()).digest()
            node.id = node.id or ids.from_digest(digest)
        file.roots.append(root)
    file.head.find("imports")[0].children = _import_elements(imports)
    writer.refresh(file, vocabulary.REGISTRY)
    return writer.print_file(file)


def _node(draft: Draft, file: ModelFile, imports: set[Import]) -> Node:
    """Make the node of a draft. The other models that it refers to join `imports`."""
    concept = vocabulary.concept_key(draft.concept)
    node = Node(concept, file, ids.encode(table.FIRST_ID + draft.number) if draft.number else "")
    for name, value in draft.features:
        if isinstance(value, str):
            # MPS does not save a property that is empty.
            if value:
                node.properties[vocabulary.feature_key(concept, "property", name)] = value
        elif isinstance(value, Target):
            via = None
            if value.model.id != file.model_id:
                imports.add(value.model)
                via = value.model.alias
            key = vocabulary.feature_key(concept, "reference", name)
            node.references[key] = Reference(value.model.id, value.id, value.name, via)
        else:
            for child in value if isinstance(value, list) else [value]:
                node.add(vocabulary.feature_key(concept, "child", name), _node(child, file, imports))
    return node


def _import_elements(imports: Iterable[Import]) -> list[Element]:
    elements = []
    for model in sorted(imports, key=lambda model: (model.implicit, model.alias)):
        attributes = {"index": model.alias, "ref": f"{model.id}({model.name})"}
        elements.append(Element("import", attributes | ({"implicit": "true"} if model.implicit else {})))
    return elements
