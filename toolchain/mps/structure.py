"""What languages declare: concepts, their features, and how property text becomes a value.

A registry says nothing of inheritance, types or defaults. Those are in each language's
structure model, which is an ordinary model in MPS's own structure language.
"""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Literal, NamedTuple

from toolchain.base.diagnostics import clipped, listed
from toolchain.mps import core, ids
from toolchain.mps.nodes import ATTRIBUTES, BASE_CONCEPT, CORE, Model, Node, Reference
from toolchain.mps.repository import Repository


class Enumeration(NamedTuple):
    members: Mapping[str, str]
    """Names by member id, as an instance spells it."""
    default: str | None = None
    old_values: Mapping[str, str] = MappingProxyType({})
    """Names by the text that MPS saved before 2019.2. The empty text stands for absence."""

    def decode(self, text: str) -> str | None:
        """The name of the member that saved text stands for. Raises `ValueError` if there is none."""
        # An old value comes first, because `1` is also a valid id.
        if text in self.old_values:
            return self.old_values[text]
        if not text:
            return self.default
        if (name := self.members.get(text.partition("/")[0])) is None:
            names = listed(dict.fromkeys([*self.members.values(), *self.old_values.values()]))
            raise ValueError(f"`{clipped(text)}` has the id of none of {names}")
        return name

    def encode(self, name: str) -> str:
        """The text that MPS saves for a member. It is empty for the default, which MPS leaves out."""
        if name == self.default:
            return ""
        return next(f"{id}/{name}" for id, member in self.members.items() if member == name)


class Property(NamedTuple):
    key: str
    name: str
    type: Literal["string", "integer", "boolean"] | Enumeration
    missing: tuple[str, ...] = ()
    """The name of its type's language, if that is not here. Then `type` is only a guess."""

    @property
    def tag(self) -> str:
        """What a file's registry calls this kind of feature."""
        return "property"

    def decode(self, text: str) -> str | int | bool | None:
        """Turn saved text into a value, or raise `ValueError`. An absent property has the empty text."""
        if isinstance(self.type, Enumeration):
            return self.type.decode(text)
        if self.type == "boolean":
            if text not in ("", "true", "false"):
                raise ValueError(f"`{clipped(text)}` is neither `true` nor `false`")
            return text == "true"
        if self.type == "integer" and text:
            is_number = re.fullmatch("0|-?[1-9][0-9]{0,9}", text)
            if not is_number or int(text) not in range(-(2**31), 2**31):
                raise ValueError(f"`{clipped(text)}` is not a 32-bit integer")
            return int(text)
        return text or None

    def value(self, node: Node) -> str | int | bool | None:
        """Decode this property of a node."""
        return self.decode(node.properties.get(self.key, ""))


class Link(NamedTuple):
    key: str
    """A link that specializes another is saved under that one's key. Empty if its language is not here."""
    name: str
    child: bool
    """True for a child role, False for a reference."""
    required: bool
    many: bool
    target: str | None
    """The key of the concept it holds, if that concept's language is known."""
    specializes: str | None = None
    """If `key` is empty, the node id of the declaration that is not here."""

    @property
    def tag(self) -> str:
        """What a file's registry calls this kind of feature."""
        return "child" if self.child else "reference"


class Concept(NamedTuple):
    key: str
    name: str
    parents: tuple[str, ...] = ()
    declared: tuple[Property | Link, ...] = ()
    interface: bool = False
    rootable: bool = False
    alias: str | None = None
    description: str | None = None
    missing: tuple[str, ...] = ()
    """The names of the languages of those parents that are not here."""


# The features of `BaseConcept` by tag. Every node has them, so `Structure.features` leaves them out.
COMMON_FEATURES: dict[str, list[Property | Link]] = {
    "property": [
        Property(f"{BASE_CONCEPT}/{id}", name, "string") for name, id in core.COMMON_PROPERTIES.items()
    ],
    "child": [Link(ATTRIBUTES, "smodelAttribute", child=True, required=False, many=True, target=None)],
    "reference": [],
}


class Structure:
    """The concepts of some languages, given as their structure models by language id."""

    def __init__(self, languages: Mapping[str, Model]) -> None:
        # Both are keyed by the id of the structure model, which is what a reference names.
        self._models = {model.id: model for model in languages.values()}
        self._language_ids = {model.id: language for language, model in languages.items()}
        self.concepts = _core_concepts()
        for model in languages.values():
            for root in model.roots:
                if root.concept in (_CONCEPT, _INTERFACE):
                    concept = self._concept(root)
                    self.concepts[concept.key] = concept

    @classmethod
    def of(cls, repository: Repository) -> "Structure":
        """The structure of every language module in a project."""
        languages = {}
        for model_id, module in repository.owners.items():
            model = repository.models[model_id]
            if module.kind == "language" and model.name == f"{module.name}.structure":
                languages[module.id] = model
        return cls(languages)

    def ancestry(self, key: str) -> list[str]:
        """The concept and all that it extends or implements, nearest first."""
        found = [key]
        for current in found:
            parents = self.concepts[current].parents if current in self.concepts else ()
            found += [parent for parent in parents if parent not in found]
        return found

    def features(self, key: str) -> dict[str, Property | Link]:
        """The declared and inherited features of a concept, by name."""
        known = [self.concepts[ancestor] for ancestor in self.ancestry(key) if ancestor in self.concepts]
        return {feature.name: feature for concept in reversed(known) for feature in concept.declared}

    def _concept(self, node: Node) -> Concept:
        key = self._key(node)
        interfaces = [*node.in_role(_IMPLEMENTS), *node.in_role(_INTERFACE_EXTENDS)]
        references = [
            node.references.get(_EXTENDS),
            *(entry.references.get(_INTERFACE_TARGET) for entry in interfaces),
        ]
        # A parent's key is None if its language is not here.
        parents = {reference: self._concept_key(reference) for reference in references if reference}
        return Concept(
            key,
            node.name or "",
            parents=tuple(filter(None, parents.values())),
            declared=(
                *(self._property(key, declaration) for declaration in node.in_role(_PROPERTIES)),
                *(self._link(declaration) for declaration in node.in_role(_LINKS)),
            ),
            interface=node.concept == _INTERFACE,
            rootable=node.properties.get(_ROOTABLE) == "true",
            alias=node.properties.get(_ALIAS),
            description=node.properties.get(_DESCRIPTION),
            missing=tuple(_language_name(node, to) for to, parent in parents.items() if not parent),
        )

    def _property(self, owner: str, node: Node) -> Property:
        key = f"{owner}/{_id(node, _PROPERTY_ID)}"
        name = node.name or ""
        reference = node.references.get(_DATA_TYPE)
        declaration = self._target(reference)
        if declaration and declaration.concept == _ENUM:
            return Property(key, name, _enumeration(declaration))
        if declaration and declaration.concept == _OLD_ENUM:
            return Property(key, name, _old_enumeration(declaration))
        if reference and not declaration and reference.model != _CORE_STRUCTURE:
            return Property(key, name, "string", missing=(_language_name(node, reference),))
        built_in = reference.node if reference and reference.model == _CORE_STRUCTURE else ""
        return Property(key, name, _CORE_TYPES.get(built_in, "string"))

    def _link(self, node: Node) -> Link:
        cardinality = _CARDINALITIES.decode(node.properties.get(_CARDINALITY, "")) or ""
        original = self._original(node)
        absent = original.references.get(_SPECIALIZES)
        return Link(
            "" if absent else f"{self._key(original.lineage()[0])}/{_id(original, _LINK_ID)}",
            node.properties.get(_ROLE, ""),
            child=_LINK_KINDS.decode(node.properties.get(_LINK_KIND, "")) == "aggregation",
            required=cardinality.startswith("1"),
            many=cardinality.endswith("n"),
            target=self._concept_key(node.references.get(_LINK_TARGET)),
            specializes=absent.node if absent else None,
        )

    def _original(self, link: Node) -> Node:
        """The last declaration in these languages along a chain of links that specialize one another."""
        chain = [link]
        while (further := self._target(chain[-1].references.get(_SPECIALIZES))) and further not in chain:
            chain.append(further)
        return chain[-1]

    def _key(self, declaration: Node) -> str:
        """The key of the concept that a node declares."""
        return f"{self._language_ids[declaration.file.model_id]}/{_id(declaration, _CONCEPT_ID)}"

    def _concept_key(self, reference: Reference | None) -> str | None:
        """The key of the concept that a reference leads to, if it is in these languages or in MPS's core."""
        if declaration := self._target(reference):
            return self._key(declaration)
        if reference and reference.model == _CORE_STRUCTURE:
            return f"{CORE}/{ids.decode(reference.node)}"
        return None

    def _target(self, reference: Reference | None) -> Node | None:
        if reference is None or reference.model not in self._models:
            return None
        return self._models[reference.model].nodes.get(reference.node)


def _core_concepts() -> dict[str, Concept]:
    """The concepts of MPS's core language, by key."""
    rows = core.CONCEPTS | core.INTERFACES
    keys = {name: f"{CORE}/{row.id}" for name, row in rows.items()}
    concepts = {}
    for name, row in rows.items():
        key = keys[name]
        declared = tuple(
            Property(f"{key}/{id}", feature, "boolean" if feature in core.FLAGS else "string")
            for feature, id in row.properties
        )
        parents = tuple(keys[parent] for parent in row.parents)
        is_interface = name in core.INTERFACES
        concepts[key] = Concept(key, name, parents, declared, is_interface)
    return concepts


def _language_name(node: Node, reference: Reference) -> str:
    """The name of the language into whose structure model a reference of `node` leads."""
    return node.file.imported_name(reference.model or "?").removesuffix(".structure")


def _id(declaration: Node, id_property: str) -> str:
    """The id that a node declares, in decimal. Old files leave the property out, and mean the node's id."""
    return declaration.properties.get(id_property) or str(ids.decode(declaration.id))


def _enumeration(node: Node) -> Enumeration:
    """Read an enum as MPS has declared it since 2019.2."""
    # A migrated enum keeps its old members in an attribute, and each new member points at its old one.
    internal_values = {below.id: below.properties.get(_INTERNAL_VALUE) for below in node.walk()}
    default = node.references.get(_DEFAULT)
    default_name = None
    members = {}
    old_values = {}
    for member in node.in_role(_MEMBERS):
        name = member.name or ""
        members[_spelled(_id(member, _MEMBER_ID))] = name
        if default and default.node == member.id:
            default_name = name
        old_member = member.references.get(_OLD_MEMBER)
        if old_member and (old_value := internal_values.get(old_member.node)):
            old_values[old_value] = name
    return Enumeration(members, default_name, old_values)


def _old_enumeration(node: Node) -> Enumeration:
    """Read an enum as MPS declared it before 2019.2, when instances saved a member's internal value."""
    names_by_id = {}
    old_values = {}
    for member in node.in_role(_OLD_MEMBERS):
        value = member.properties.get(_INTERNAL_VALUE, "")
        name = member.properties.get(_EXTERNAL_VALUE) or value
        names_by_id[member.id] = name
        old_values[value] = name
    chosen = node.references.get(_OLD_DEFAULT)
    if chosen and names_by_id.get(chosen.node):
        default = names_by_id[chosen.node]
    elif names_by_id and node.properties.get(_OLD_HAS_NO_DEFAULT) != "true":
        # Unless it says that it has none, an old enum defaults to its first member.
        default = next(iter(names_by_id.values()))
    else:
        default = None
    return Enumeration({}, default, old_values)


def _spelled(decimal: str) -> str:
    """A member's id as an instance spells it."""
    return ids.encode(int(decimal)) if ids.DECIMAL.fullmatch(decimal) else decimal


# The ids of MPS's structure language, which ships inside MPS.
_LANGUAGE = "c72da2b9-7cce-4447-8389-f407dc1158b7"
_DECLARATION = f"{_LANGUAGE}/1169125787135"
_CONCEPT_ID = f"{_DECLARATION}/6714410169261853888"
_ALIAS = f"{_DECLARATION}/5092175715804935370"
_DESCRIPTION = f"{_DECLARATION}/4628067390765907488"
_PROPERTIES = f"{_DECLARATION}/1071489727084"
_LINKS = f"{_DECLARATION}/1071489727083"
_CONCEPT = f"{_LANGUAGE}/1071489090640"
_ROOTABLE = f"{_CONCEPT}/1096454100552"
_EXTENDS = f"{_CONCEPT}/1071489389519"
_IMPLEMENTS = f"{_CONCEPT}/1169129564478"
_INTERFACE = f"{_LANGUAGE}/1169125989551"
_INTERFACE_EXTENDS = f"{_INTERFACE}/1169127546356"
_INTERFACE_TARGET = f"{_LANGUAGE}/1169127622168/1169127628841"
_PROPERTY_ID = f"{_LANGUAGE}/1071489288299/241647608299431129"
_DATA_TYPE = f"{_LANGUAGE}/1071489288299/1082985295845"
_LINK = f"{_LANGUAGE}/1071489288298"
_LINK_ID = f"{_LINK}/241647608299431140"
_ROLE = f"{_LINK}/1071599776563"
_LINK_KIND = f"{_LINK}/1071599937831"
_CARDINALITY = f"{_LINK}/1071599893252"
_LINK_TARGET = f"{_LINK}/1071599976176"
_SPECIALIZES = f"{_LINK}/1071599698500"
_ENUM = f"{_LANGUAGE}/3348158742936976479"
_DEFAULT = f"{_ENUM}/1075010451642646892"
_MEMBERS = f"{_ENUM}/3348158742936976577"
_MEMBER_ID = f"{_LANGUAGE}/3348158742936976480/1421157252384165432"
_OLD_MEMBER = f"{_LANGUAGE}/3348158742936976480/899069222106091871"
_OLD_ENUM = f"{_LANGUAGE}/1082978164219"
_OLD_DEFAULT = f"{_OLD_ENUM}/1083241965437"
_OLD_HAS_NO_DEFAULT = f"{_OLD_ENUM}/1212080844762"
_OLD_MEMBERS = f"{_OLD_ENUM}/1083172003582"
_INTERNAL_VALUE = f"{_LANGUAGE}/1083171877298/1083923523171"
_EXTERNAL_VALUE = f"{_LANGUAGE}/1083171877298/1083923523172"

_CORE_STRUCTURE = "r:00000000-0000-4000-0000-011c89590288"
_CORE_TYPES: dict[str, Literal["string", "integer", "boolean"]] = {"fKAQMTA": "integer", "fKAQMTB": "boolean"}
_LINK_KINDS = Enumeration(
    {"fLJjDmS": "reference", "fLJjDmT": "aggregation"},
    "reference",
    {"reference": "reference", "aggregation": "aggregation"},
)
_CARDINALITIES = Enumeration(
    {"fLJekj3": "0..1", "fLJekj4": "1", "fLJekj5": "0..n", "fLJekj6": "1..n"},
    "0..1",
    {text: text for text in ("0..1", "1", "0..n", "1..n")},
)
