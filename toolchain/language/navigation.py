"""The node API that an exporter gets: any MPS language, by the names in its structure model.

Where the project holds a language, a name is looked up there and matched by id, so stale
names in instances do no harm, and values come decoded with their defaults. For any other
language only the names that each file saved are known, and values are text.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from toolchain.base.diagnostics import Refused, refusal, suggest
from toolchain.language.definition import CORE_NAME
from toolchain.language.origins import from_node
from toolchain.language.references import follow
from toolchain.mps.nodes import COMMENT, Node
from toolchain.mps.repository import Repository
from toolchain.mps.structure import Link, Property, Structure


class Models:
    """All the models of the project."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._structure = Structure.of(repository)
        self._names = _concept_names(repository, self._structure)

    def roots(self, concept: str | None = None) -> list["MpsNode"]:
        """The roots of a concept, or all. They are ordered by name, so that saving cannot reorder them."""
        models = self._repository.models.values()
        roots = [MpsNode(root, self) for model in models if not model.is_generator for root in model.roots]
        if concept:
            # A misspelt name is an error even where there is no root to try it on.
            self._keys(concept)
        chosen = (root for root in roots if concept is None or root.is_a(concept))
        return sorted(chosen, key=lambda root: (root.name or "", root.model, root.id))

    def _keys(self, concept: str) -> set[str]:
        """The keys of the concepts with a name: `NAME`, `LANGUAGE.NAME` or `LANGUAGE.structure.NAME`."""
        keys = {
            key
            for key, name in self._names.items()
            if concept in (name, name.replace(".structure.", "."), name.rpartition(".")[2])
        }
        if not keys:
            simple_names = {name.rpartition(".")[2] for name in self._names.values()}
            help = suggest(concept, sorted(simple_names))
            raise refusal("exporter/unknown-name", f"the project knows no concept `{concept}`", help=help)
        return keys


@dataclass(frozen=True)
class MpsNode:
    """One live node. Commented-out nodes are never reached."""

    _node: Node
    _models: Models = field(compare=False, repr=False)

    @property
    def id(self) -> str:
        return self._node.id

    @property
    def name(self) -> str | None:
        return self._node.name

    @property
    def concept(self) -> str:
        """The simple name of its concept."""
        return self._models._names[self._node.concept].rpartition(".")[2]

    @property
    def model(self) -> str:
        """The name of its model."""
        return self._node.file.model_name

    @property
    def parent(self) -> "MpsNode | None":
        return MpsNode(self._node.parent, self._models) if self._node.parent else None

    def is_a(self, concept: str) -> bool:
        """Whether its concept is that one, or extends or implements it."""
        ancestry = self._models._structure.ancestry(self._node.concept)
        return not self._models._keys(concept).isdisjoint(ancestry)

    def value(self, name: str) -> str | int | bool | None:
        """A property: text, a number, a bool, or the name of an enum's member. None if it is unset."""
        key, declared = self._feature("property", name)
        if not isinstance(declared, Property):
            return self._node.properties.get(key) or None
        try:
            return declared.value(self._node)
        except ValueError as error:
            message = f"`{name}` is invalid: {error}"
            raise refusal("model/invalid-property", message, self._node.place) from None

    def children(self, role: str) -> list["MpsNode"]:
        """The children in a role, in saved order."""
        key, _ = self._feature("child", role)
        return [MpsNode(child, self._models) for child in self._node.in_role(key) if child.concept != COMMENT]

    def child(self, role: str) -> "MpsNode | None":
        """The first child in a role, or None."""
        return next(iter(self.children(role)), None)

    def target(self, role: str) -> "MpsNode | None":
        """Where a reference leads, in any model. None if it is unset; a broken one is an error."""
        key, _ = self._feature("reference", role)
        if (reference := self._node.references.get(key)) is None:
            return None
        return MpsNode(follow(self._models._repository, self._node, role, reference), self._models)

    def descendants(self) -> Iterator["MpsNode"]:
        """All the nodes below it, in saved order."""
        below = (node for node in self._node.walk() if node is not self._node)
        return (MpsNode(node, self._models) for node in below if not node.commented_out)

    def origin(self, members: dict[str, Any]) -> dict[str, Any]:
        """The same JSON object, marked so that a report about it names this node."""
        return from_node(self._node, members)

    def error(self, message: str) -> Refused:
        """Raise this to report a mistake in the model, at this node."""
        return refusal("exporter/rejected", message, self._node.place)

    def _feature(
        self, tag: Literal["property", "child", "reference"], name: str
    ) -> tuple[str, Property | Link | None]:
        """Find a feature by name. Gives its key, and its declaration if the language is known.

        The key is empty for a feature of an unknown language that this node does not set.
        """
        node = self._node
        structure = self._models._structure
        features = structure.features(node.concept)
        declared = {feature.name: feature for feature in features.values() if feature.tag == tag}
        if name in declared:
            return declared[name].key, declared[name]
        used = {*node.properties, *node.references, *(child.role for child in node.children)}
        for key, entry in node.file.registry[tag].items():
            if entry["name"] == name and key in used:
                return key, None
        if structure.is_complete(node.concept):
            message = f"`{self.concept}` has no {tag} `{name}`"
            raise refusal("exporter/unknown-name", message, node.place, suggest(name, declared))
        return "", None


def _concept_names(repository: Repository, structure: Structure) -> dict[str, str]:
    """The qualified name of each concept by key: as it is declared, or else as some file saved it."""
    names: dict[str, str] = {}
    for model in repository.models.values():
        for file in model.files:
            names |= {key: entry["name"] for key, entry in file.registry["concept"].items()}
    languages = {module.id: module.name for module in repository.modules}
    for key, concept in structure.concepts.items():
        language = languages.get(key.partition("/")[0], CORE_NAME)
        names[key] = f"{language}.structure.{concept.name}"
    return names
