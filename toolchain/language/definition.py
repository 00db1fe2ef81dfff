"""The surface language, as the shipped structure model declares it.

That model is the one definition of the language's ids. The code names a concept or a
feature as that model does, and looks its id up here. A project's own copy of the
language serves MPS only, so editing it cannot change what is generated.
"""

from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.mps import modules, nodes
from toolchain.mps.modules import Module
from toolchain.mps.nodes import CORE, NAME, NAMED_CONCEPT, REGISTRY_TAGS, Registry
from toolchain.mps.reader import read_model
from toolchain.mps.structure import Enumeration, Link, Property, Structure

FOLDER = Path("languages/planish.surface")
DESCRIPTOR = FOLDER / "planish.surface.mpl"
STRUCTURE = FOLDER / "models/planish.surface.structure.mps"
CORE_NAME = "jetbrains.mps.lang.core"
# The SHA-256 of each structure model that an earlier release put into projects.
_EARLIER_STRUCTURES = ("a1ddafe3cf5895a0e6a5145cdf316db1162926484811c6c84785641f9d6c2530",)

_CORE_CONCEPTS = {
    NAMED_CONCEPT: "INamedConcept",
    nodes.BASE_CONCEPT: "BaseConcept",
    nodes.COMMENT: "BaseCommentAttribute",
    nodes.COMMENTED_ROLE.rpartition("/")[0]: "ChildAttribute",
}
_CORE_FEATURES = {
    NAME: ("property", "name"),
    nodes.ATTRIBUTES: ("child", "smodelAttribute"),
    nodes.COMMENTED_NODE: ("child", "commentedNode"),
    nodes.COMMENTED_ROLE: ("property", "linkId"),
    nodes.COMMENTED_ROLE_NAME: ("property", "role_DebugInfo"),
}


@dataclass(frozen=True)
class Shape:
    """A concept with all that it inherits."""

    key: str
    name: str
    ancestry: frozenset[str]
    """The keys of the concepts that an instance is one of. Empty if it can have no instances."""
    properties: dict[str, Property]
    """By key."""
    links: dict[str, Link]
    """By key."""
    keys: dict[str, str]
    """The key of each property and link, by its name."""
    default_members: dict[str, str | None]
    """The default member of each enumeration property, by the property's name."""


@dataclass(frozen=True)
class Language:
    module: Module
    structure: Structure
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
        enter("language", self.module.id, self.module.name)
        for key in self.shapes:
            concept = self.structure.concepts[key]
            enter_concept(key, self.module.name, concept.name, interface=concept.interface)
            for feature in concept.declared:
                enter(feature.tag, feature.key, feature.name)
        return registry


def shipped(path: Path) -> Path:
    """The package's copy of a file of the language module."""
    return files.shipped("models") / path


def is_earlier_structure(content: bytes) -> bool:
    """Whether these are the unedited bytes of an earlier release's structure model, with any line ends."""
    return sha256(content.replace(b"\r\n", b"\n")).hexdigest() in _EARLIER_STRUCTURES


@cache
def language() -> Language:
    """Read the language from the package's own copy of it."""
    module = modules.read_module(shipped(DESCRIPTOR))
    structure = Structure({module.id: read_model(shipped(STRUCTURE), Findings())})
    shapes = {key: _shape(structure, key) for key in structure.concepts if key.startswith(module.id)}
    named = {shape.name: shape for shape in shapes.values()}
    return Language(module, structure, shapes, named)


def _shape(structure: Structure, key: str) -> Shape:
    concept = structure.concepts[key]
    features = structure.features(key).values()
    properties = [feature for feature in features if isinstance(feature, Property)]
    has_instances = not (concept.abstract or concept.interface)
    return Shape(
        key=key,
        name=concept.name,
        ancestry=frozenset(structure.ancestry(key) if has_instances else ()),
        properties={feature.key: feature for feature in properties},
        links={feature.key: feature for feature in features if isinstance(feature, Link)},
        keys={feature.name: feature.key for feature in features},
        default_members={
            feature.name: feature.type.default
            for feature in properties
            if isinstance(feature.type, Enumeration)
        },
    )
