"""The nodes of one parsed model file, each made when it is first asked for.

Every element is checked at once, so damage is reported even in a node that nobody visits,
and making a node later cannot fail.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from toolchain.base.diagnostics import Refused
from toolchain.mps.document import Document, Xml
from toolchain.mps.nodes import ModelFile, Node, Reference


@dataclass
class Indexes:
    """What the short indexes of one file stand for: a key, or for an import a model's id."""

    concepts: dict[str, str] = field(default_factory=dict)
    properties: dict[str, str] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)
    children: dict[str, str] = field(default_factory=dict)
    imports: dict[str, str] = field(default_factory=dict)


class SavedNodes(Mapping[str, Node]):
    """A file's nodes by id, in saved order. Each element gives the same `Node` every time."""

    def __init__(self, document: Document, file: ModelFile, indexes: Indexes) -> None:
        self.document = document
        self._file = file
        self._indexes = indexes
        self._elements: dict[str, Xml] = {}
        self._made: dict[Xml, Node] = {}
        self.count = 0
        """The number of nodes, which is more than the number of ids if an id is repeated."""

    def __getitem__(self, id: str) -> Node:
        element = self._elements[id]
        if element not in self._made:
            # A node knows its parent, so its ancestors are made first, from the root down.
            parent = None
            for step in reversed([element, *element.iterancestors("node")]):
                parent = self.node(step, parent)
        return self._made[element]

    def __iter__(self) -> Iterator[str]:
        return iter(self._elements)

    def __len__(self) -> int:
        return len(self._elements)

    def add_root(self, element: Xml) -> Node:
        """Check a root's element and all below it, and give its node. Raises `Refused` at any damage."""
        if element.tag != "node":
            raise self._out_of_place(element)
        self._check(element, is_root=True)
        return self.node(element, parent=None)

    def node(self, element: Xml, parent: Node | None) -> Node:
        """The node of a checked element."""
        node = self._made.get(element)
        if node is None:
            node = self._made[element] = self._make(element, parent)
        return node

    def _make(self, element: Xml, parent: Node | None) -> Node:
        indexes = self._indexes
        node = _SavedNode(self, element, indexes.concepts[element.get("concept", "")], self._file)
        if parent:
            node.parent = parent
            node.role = indexes.children[element.get("role", "")]
        for part in element:
            tag = part.tag
            if tag == "node":
                node.child_elements.append(part)
            elif tag == "property":
                if (value := part.get("value")) is not None:
                    node.properties[indexes.properties[part.get("role", "")]] = value
            elif tag == "ref":
                node.references[indexes.references[part.get("role", "")]] = self._reference(part)
            else:
                self._file.user_objects.setdefault(node, []).append(dict(part.items()))
        return node

    def _reference(self, element: Xml) -> Reference:
        resolve = element.get("resolve")
        imported = element.get("to")
        if imported is None:
            return Reference(self._file.model_id, element.get("node", ""), resolve)
        via, _, target = imported.partition(":")
        return Reference(self._indexes.imports.get(via), target, resolve, via)

    def _check(self, element: Xml, *, is_root: bool) -> None:
        """Check a `node` element and all below it, and note their ids."""
        indexes = self._indexes
        id = element.get("id")
        if id is None:
            raise self._bad_attribute(element, "id")
        if element.get("concept") not in indexes.concepts:
            raise self._bad_attribute(element, "concept")
        if not is_root and element.get("role") not in indexes.children:
            raise self._bad_attribute(element, "role")
        self._elements[id] = element
        self.count += 1
        for part in element:
            tag = part.tag
            if tag == "node":
                self._check(part, is_root=False)
                continue
            if tag == "property":
                # A property with no value is unset, so its role does not matter.
                if part.get("role") not in indexes.properties and part.get("value") is not None:
                    raise self._bad_attribute(part, "role")
            elif tag == "ref":
                if part.get("node") is None and part.get("to") is None:
                    raise self._bad_attribute(part, "node")
                if part.get("role") not in indexes.references:
                    raise self._bad_attribute(part, "role")
            elif tag != "uo":
                raise self.document.damaged(part, f"`{tag!s}` is not an element of a node")
            if len(part):
                raise self._out_of_place(part[0])

    def _bad_attribute(self, element: Xml, name: str) -> Refused:
        """The refusal for an attribute that is missing, or that holds an unknown index."""
        index = element.get(name)
        if index is None:
            fault = f"lacks its `{name}`"
        else:
            fault = f"uses the index `{index}`, which the registry does not list"
        return self.document.damaged(element, f"`{element.tag!s}` {fault}")

    def _out_of_place(self, element: Xml) -> Refused:
        return self.document.damaged(element, f"`{element.tag!s}` is out of place")


class _SavedNode(Node):
    """A node that was read from a file, and knows its element there."""

    __slots__ = ("_element", "_saved", "child_elements")

    def __init__(self, saved: SavedNodes, element: Xml, concept: str, file: ModelFile) -> None:
        super().__init__(concept, file, element.get("id", ""))
        self._saved = saved
        self._element = element
        self.child_elements: list[Xml] = []

    def _saved_children(self) -> list[Node]:
        return [self._saved.node(element, self) for element in self.child_elements]

    @property
    def line(self) -> int:
        return self._saved.document.line(self._element)
