"""Answer questions about nodes by the names of concepts and features, or say that there is no telling.

A file names a node's concept, but only that concept's language says what it extends and declares.
So where a language is not among the models, an answer is given only if the files prove it.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from toolchain.base.diagnostics import Refused, listed, refusal, suggest
from toolchain.mps import ids
from toolchain.mps.nodes import BASE_CONCEPT, CORE, CORE_NAME, FEATURE_TAGS, Node, owner_of
from toolchain.mps.repository import Repository
from toolchain.mps.structure import COMMON_FEATURES, Link, Property, Structure


class Feature(NamedTuple):
    key: str
    declaration: Property | Link | None = None
    """None if only a file's registry tells of it."""


class Concepts:
    """All that a repository knows of concepts: from its languages, and from the registries of its files."""

    def __init__(self, repository: Repository) -> None:
        self._structure = Structure.of(repository)
        self._languages = {CORE: CORE_NAME}
        self.names: dict[str, str] = {}
        """The qualified name of each concept by key: as it is declared, or else as some file saved it."""
        self._saved: dict[tuple[str, str], dict[str, str]] = {}
        """The keys of the features that files saved: by tag and declaring concept, and then by name."""
        for file in (file for model in repository.models.values() for file in model.files):
            self._languages |= {id: entry["name"] for id, entry in file.registry["language"].items()}
            self.names |= {key: entry["name"] for key, entry in file.registry["concept"].items()}
            for tag in FEATURE_TAGS:
                for key, entry in file.registry[tag].items():
                    self._saved.setdefault((tag, owner_of(key)), {})[entry["name"]] = key
        self._languages |= {module.id: module.name for module in repository.modules}
        for key, concept in self._structure.concepts.items():
            self.names[key] = f"{self._language(key)}.structure.{concept.name}"
        # An exporter asks the same few questions of thousands of nodes.
        self.named = cache(self._named)
        self._ancestry = cache(self._structure.ancestry)
        self._missing = cache(self._missing_languages)

    def simple_name(self, key: str) -> str:
        return self.names[key].rpartition(".")[2]

    def is_built_in(self, key: str) -> bool:
        """Whether a concept belongs to a language that comes with MPS."""
        return _comes_with_mps(self._language(key))

    def unknown(self, code: str, name: str) -> Refused:
        """The refusal of a name that no concept has."""
        help = suggest(name, sorted(set(map(self.simple_name, self.names))))
        absent = {self._language(key) for key in self.names.keys() - self._structure.concepts.keys()}
        message = f"the models know no concept `{name}`"
        if foreign := sorted(language for language in absent if not _comes_with_mps(language)):
            message += f", though it may be in a language that is not here: {listed(foreign)}"
        return refusal(code, message, help=help)

    def select(self, nodes: Iterable[Node], keys: frozenset[str]) -> tuple[list[Node], dict[str, Node]]:
        """Pick the nodes that are known to be one of these concepts.

        Also gives each missing language through which another node might be one, with the first such node.
        """
        wants_built_in = any(map(self.is_built_in, keys))
        chosen = []
        doubts: dict[str, Node] = {}
        for node in nodes:
            if not keys.isdisjoint(self._proven_ancestry(node)):
                chosen.append(node)
                continue
            for language in self.missing(node):
                # The languages that come with MPS extend nobody else's.
                if wants_built_in or not _comes_with_mps(language):
                    doubts.setdefault(language, node)
        return chosen, doubts

    def missing(self, node: Node) -> list[str]:
        """The languages whose declarations of the node's concept, or of its ancestors, are not here."""
        return self._missing(node.concept)

    def features(self, node: Node, tag: str) -> dict[str, Feature]:
        """The properties, child roles or references that a node is known to have, by name."""
        found = {feature.name: Feature(feature.key, feature) for feature in COMMON_FEATURES[tag]}
        for key in reversed(self._proven_ancestry(node)):
            concept = self._structure.concepts.get(key)
            if concept is None:
                found |= {name: Feature(saved) for name, saved in self._saved.get((tag, key), {}).items()}
                continue
            for feature in (feature for feature in concept.declared if feature.tag == tag):
                feature_key = self._saved_under(node, feature) if isinstance(feature, Link) else feature.key
                if feature_key is not None:
                    found[feature.name] = Feature(feature_key, feature)
        return found

    def _saved_under(self, node: Node, link: Link) -> str | None:
        """The key under which a node saves a link. Empty if it saves none; None if there is no telling."""
        if link.specializes is None:
            return link.key
        links = (key for key in _used(node) if key in node.file.registry[link.tag])
        undeclared = [key for key in links if owner_of(key) not in self._structure.concepts]
        # The original link is in a missing language. Its id is nearly always that of its declaration.
        ending = f"/{ids.decode(link.specializes)}"
        return next((key for key in undeclared if key.endswith(ending)), None) if undeclared else ""

    def _named(self, name: str) -> frozenset[str]:
        """The keys of the concepts called `NAME`, `LANGUAGE.NAME` or `LANGUAGE.structure.NAME`."""
        keys = frozenset(
            key
            for key, qualified in self.names.items()
            if name in (qualified, qualified.replace(".structure.", "."), self.simple_name(key))
        )
        # A team's `Attribute` is not meant to include MPS's.
        return frozenset(key for key in keys if not self.is_built_in(key)) or keys

    def _proven_ancestry(self, node: Node) -> list[str]:
        """The concepts that a node is known to be. It is each concept whose features it uses."""
        declarers = map(owner_of, _used(node)) if self.missing(node) else ()
        ancestors = (key for start in (node.concept, *declarers) for key in self._ancestry(start))
        return list(dict.fromkeys([*ancestors, BASE_CONCEPT]))

    def _missing_languages(self, key: str) -> list[str]:
        missing: set[str] = set()
        for ancestor in self._ancestry(key):
            concept = self._structure.concepts.get(ancestor)
            missing.update(concept.missing if concept else [self._language(ancestor)])
        return sorted(missing)

    def _language(self, key: str) -> str:
        return self._languages[key.partition("/")[0]]


def _comes_with_mps(language: str) -> bool:
    return language.startswith("jetbrains.mps.")


def _used(node: Node) -> Iterable[str]:
    """The keys of the features that a node sets."""
    return dict.fromkeys([*node.properties, *node.references, *(child.role or "" for child in node.children)])
