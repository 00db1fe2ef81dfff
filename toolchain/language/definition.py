"""The surface language as the compiler sees it: the rows of `table`, under the keys that models save.

The code names a concept or a feature as the table does, and looks its id up here. A project's
own copy of the language serves MPS only, so editing it cannot change what is generated.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.language import table
from toolchain.mps import ids, nodes
from toolchain.mps.modules import Module
from toolchain.mps.nodes import CORE, CORE_NAME, NAME, NAMED_CONCEPT, REGISTRY_TAGS, Registry
from toolchain.mps.structure import Enumeration, Link, Property

FOLDER = Path("languages", table.NAME)
DESCRIPTOR = FOLDER / f"{table.NAME}.mpl"
STRUCTURE = FOLDER / f"models/{table.NAME}.structure.mps"
EDITOR = FOLDER / f"models/{table.NAME}.editor.mps"
CONSTRAINTS = FOLDER / f"models/{table.NAME}.constraints.mps"
MODELS = (STRUCTURE, EDITOR, CONSTRAINTS)

_CORE_CONCEPTS = {
    NAMED_CONCEPT: "INamedConcept",
    nodes.BASE_CONCEPT: "BaseConcept",
    nodes.COMMENT: "BaseCommentAttribute",
    nodes.owner_of(nodes.COMMENTED_ROLE): "ChildAttribute",
}
_CORE_FEATURES = {
    NAME: ("property", "name"),
    nodes.ATTRIBUTES: ("child", "smodelAttribute"),
    nodes.COMMENTED_NODE: ("child", "commentedNode"),
    nodes.COMMENTED_ROLE: ("property", "linkId"),
    nodes.COMMENTED_ROLE_NAME: ("property", "role_DebugInfo"),
}


class Shape(NamedTuple):
    """A concept with all that it inherits."""

    key: str
    name: str
    rootable: bool
    ancestry: frozenset[str]
    """The keys of the concepts that an instance is one of. Empty if it can have no instances."""
    properties: dict[str, Property]
    """By key."""
    links: dict[str, Link]
    """By key."""
    required: tuple[Link, ...]
    keys: dict[str, str]
    """The key of each property and link, by its name."""
    default_members: dict[str, str | None]
    """The default member of each enumeration property, by the property's name."""


class Language(NamedTuple):
    module: Module
    shapes: dict[str, Shape]
    """By key."""
    named: dict[str, Shape]
    """The same shapes, by name."""

    def registry(self) -> Registry:
        """The entries that a file needs in order to use any part of the language."""
        registry: Registry = {tag: {} for tag in REGISTRY_TAGS}

        def enter(tag: str, key: str, name: str, **more: str) -> None:
            registry[tag][key] = {"id": key.rpartition("/")[2], "name": name, **more}

        def enter_concept(key: str, language: str, name: str, *, interface: bool) -> None:
            enter("concept", key, f"{language}.structure.{name}", flags="ngI" if interface else "ng")

        enter("language", CORE, CORE_NAME)
        for key, name in _CORE_CONCEPTS.items():
            enter_concept(key, CORE_NAME, name, interface=key == NAMED_CONCEPT)
        for key, (tag, name) in _CORE_FEATURES.items():
            enter(tag, key, name)
        enter("language", table.ID, table.NAME)
        for name, concept in table.CONCEPTS.items():
            enter_concept(_key(name), table.NAME, name, interface=concept.kind == "interface")
            for feature in _declared(name):
                enter(feature.tag, feature.key, feature.name)
        return registry


def shipped(path: Path) -> Path:
    """The package's copy of a file of the language module."""
    return files.shipped("models") / path


@cache
def language() -> Language:
    named = {name: _shape(concept) for name, concept in table.CONCEPTS.items()}
    module = Module(DESCRIPTOR, "language", table.ID, table.NAME, table.VERSION, (STRUCTURE.parent,))
    return Language(module, {shape.key: shape for shape in named.values()}, named)


def _shape(concept: table.Concept) -> Shape:
    ancestry = table.ancestry(concept.name)
    features = [feature for name in reversed(ancestry) for feature in _declared(name)]
    properties = [feature for feature in features if isinstance(feature, Property)]
    links = [feature for feature in features if isinstance(feature, Link)]
    has_instances = concept.kind in ("concrete", "root")
    return Shape(
        key=_key(concept.name),
        name=concept.name,
        rootable=concept.kind == "root",
        ancestry=frozenset(map(_key, ancestry) if has_instances else ()),
        properties={feature.key: feature for feature in properties},
        links={link.key: link for link in links},
        required=tuple(link for link in links if link.required),
        keys={feature.name: feature.key for feature in features},
        default_members={
            feature.name: feature.type.default
            for feature in properties
            if isinstance(feature.type, Enumeration)
        },
    )


def _key(concept: str) -> str:
    """The key of a concept of this language, or of MPS's core."""
    if concept in table.CONCEPTS:
        return f"{table.ID}/{table.FIRST_ID + table.CONCEPTS[concept].id}"
    return next(key for key, name in _CORE_CONCEPTS.items() if name == concept)


@cache
def _declared(concept: str) -> list[Property | Link]:
    """The features that a concept declares itself."""
    if concept in table.CONCEPTS:
        return [_feature(_key(concept), row) for row in table.CONCEPTS[concept].features]
    return [Property(NAME, "name", "string")] if concept == "INamedConcept" else []


def _feature(owner: str, row: table.Feature) -> Property | Link:
    key = f"{owner}/{table.FIRST_ID + row.id}"
    if not isinstance(row, table.Value):
        return Link(
            key,
            row.name,
            child=isinstance(row, table.Child),
            required=row.cardinality.startswith("1"),
            many=row.cardinality.endswith("n"),
            target=_key(row.target),
        )
    match row.type:
        case "string" | "integer" | "boolean":
            return Property(key, row.name, row.type)
    members = {ids.encode(table.FIRST_ID + id): name for id, name in table.ENUMS[row.type].members.items()}
    return Property(key, row.name, Enumeration(members, default=next(iter(members.values()))))
