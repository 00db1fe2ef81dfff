"""The node API that an exporter gets: any MPS language, by the names in its structure model.

A name is looked up in its language and matched by id, so stale names in instances do no harm,
and values come decoded with their defaults. No answer is ever partial: a question whose answer
lies in a language that is not among the models is refused.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from toolchain.base.diagnostics import Refused, listed, refusal, suggest
from toolchain.language.origins import from_node
from toolchain.language.references import follow
from toolchain.mps.concepts import Concepts, Feature
from toolchain.mps.nodes import COMMENT, CORE, Node
from toolchain.mps.repository import Repository
from toolchain.mps.structure import Property

# How MPS saves a boolean, an integer and a member of an enum.
_MAY_NEED_DECODING = re.compile(r"true|false|-?[0-9]+|[0-9A-Za-z$_]{7,11}/\w+(#[0-9]+)?")


class Models:
    """All the models of the project."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._concepts = Concepts(repository)

    def roots(self, concept: str | None = None) -> list["MpsNode"]:
        """The roots of a concept, or all. They are ordered by name, so that saving cannot reorder them."""
        models = self._repository.models.values()
        roots = [root for model in models if not model.is_generator for root in model.roots]
        if concept is not None:
            if all(key.startswith(CORE) for key in self._keys(concept)):
                roots = [root for root in roots if not self._defines_a_language(root)]
            roots = self._those_of(concept, roots)
        chosen = (MpsNode(root, self) for root in roots)
        return sorted(chosen, key=lambda root: (root.name or "", root.model, root.id))

    def _defines_a_language(self, root: Node) -> bool:
        owner = self._repository.owners.get(root.file.model_id)
        return owner is not None and owner.kind == "language" and self._concepts.is_built_in(root.concept)

    def _those_of(self, concept: str, nodes: list[Node]) -> list[Node]:
        """The nodes that are of a concept. Raises `Refused` if there is no telling for one of them."""
        keys = self._keys(concept)
        chosen, doubts = self._concepts.select(nodes, keys)
        if doubts:
            first = next(iter(doubts.values()))
            question = f"whether a `{self._concepts.simple_name(first.concept)}` is a `{concept}`"
            raise _no_telling(question, sorted(doubts), first, "compare `node.concept` instead")
        return chosen

    def _keys(self, concept: str) -> frozenset[str]:
        if keys := self._concepts.named(concept):
            return keys
        raise self._concepts.unknown("exporter/unknown-name", concept)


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
        return self._models._concepts.simple_name(self._node.concept)

    @property
    def model(self) -> str:
        """The name of its model."""
        return self._node.file.model_name

    @property
    def parent(self) -> "MpsNode | None":
        return MpsNode(self._node.parent, self._models) if self._node.parent else None

    def is_a(self, concept: str) -> bool:
        """Whether its concept is that one, or extends or implements it."""
        return bool(self._models._those_of(concept, [self._node]))

    def text(self, name: str) -> str | None:
        """A property as it was saved, which needs no language. None if it is unset or has its default."""
        return self._node.properties.get(self._feature("property", name).key) or None

    def value(self, name: str) -> str | int | bool | None:
        """A property: text, a number, a bool, or the name of an enum's member. None if it is unset."""
        declared = self._feature("property", name).declaration
        if not isinstance(declared, Property) or declared.missing:
            if (text := self.text(name)) and not _MAY_NEED_DECODING.fullmatch(text):
                return text
            concepts = self._models._concepts
            missing = declared.missing if isinstance(declared, Property) else concepts.missing(self._node)
            question = f"the type and the default of `{name}`"
            raise _no_telling(question, missing, self._node, "take the saved text with `node.text`")
        try:
            return declared.value(self._node)
        except ValueError as error:
            message = f"`{name}` is invalid: {error}"
            raise refusal("model/invalid-property", message, self._node.place) from None

    def children(self, role: str) -> list["MpsNode"]:
        """The children in a role, in saved order."""
        key = self._feature("child", role).key
        return [MpsNode(child, self._models) for child in self._node.in_role(key) if child.concept != COMMENT]

    def child(self, role: str) -> "MpsNode | None":
        """The first child in a role, or None."""
        return next(iter(self.children(role)), None)

    def target(self, role: str) -> "MpsNode | None":
        """Where a reference leads, in any model. None if it is unset; a broken one is an error."""
        key = self._feature("reference", role).key
        if (reference := self._node.references.get(key)) is None:
            return None
        return MpsNode(follow(self._models._repository, self._node, role, reference), self._models)

    def descendants(self) -> Iterator["MpsNode"]:
        """All the nodes below it, in saved order."""
        return (MpsNode(node, self._models) for node in self._node.walk_live() if node is not self._node)

    def origin(self, members: dict[str, Any]) -> dict[str, Any]:
        """The same JSON object, marked so that a report about it names this node."""
        return from_node(self._node, members)

    def error(self, message: str) -> Refused:
        """Raise this to report a mistake in the model, at this node."""
        return refusal("exporter/rejected", message, self._node.place)

    def _feature(self, tag: Literal["property", "child", "reference"], name: str) -> Feature:
        """Find a feature by name. Raises `Refused` unless the node is known to have it."""
        concepts = self._models._concepts
        features = concepts.features(self._node, tag)
        if name in features:
            return features[name]
        if missing := concepts.missing(self._node):
            question = f"whether a `{self.concept}` has a {tag} `{name}`"
            otherwise = f"use one that it is known to have: {listed(features)}" if features else None
            raise _no_telling(question, missing, self._node, otherwise)
        message = f"`{self.concept}` has no {tag} `{name}`"
        raise refusal("exporter/unknown-name", message, self._node.place, suggest(name, features))


def _no_telling(question: str, languages: Iterable[str], node: Node, otherwise: str | None) -> Refused:
    """The refusal of a question whose answer is declared in one of these languages."""
    message = f"cannot tell {question}: that needs declarations of {listed(languages)} that are not here"
    help = "add the folder of each language to the setting `more-models`"
    help += f", or {otherwise}" if otherwise else ""
    return refusal("exporter/unknown-language", message, node.place, help)
