"""Read the nodes of one parsed model file, and refuse it at any element that MPS would not have written."""

from toolchain.base.diagnostics import Refused
from toolchain.mps.document import Document, Xml
from toolchain.mps.nodes import ModelFile, Node, Reference

# What the short indexes of one file stand for, by the tag that declares them: a key, or a model's id.
Indexes = dict[str, dict[str | None, str]]


class NodeReader:
    """Most of the time of a load is spent here. lxml finds an attribute sooner by its name in bytes."""

    def __init__(self, document: Document, file: ModelFile, indexes: Indexes) -> None:
        self.document = document
        self.file = file
        self.concepts = indexes["concept"]
        self.properties = indexes["property"]
        self.references = indexes["reference"]
        self.roles = indexes["child"]
        self.imports = indexes["import"]

    def root(self, element: Xml) -> Node:
        """Read a root and all below it, and enter each node in the file's `saved`."""
        if element.tag != "node":
            raise self._out_of_place(element)
        return self._node(element, parent=None)

    def _node(self, element: Xml, parent: Node | None) -> Node:
        file = self.file
        id = element.get(b"id")
        if id is None:
            raise self._bad_attribute(element, "id")
        concept = self.concepts.get(element.get(b"concept"))
        if concept is None:
            raise self._bad_attribute(element, "concept")
        node = file.saved[id] = Node(concept, file, id, file.saved_count)
        file.saved_count += 1
        if parent:
            node.parent = parent
            node.role = self.roles.get(element.get(b"role"))
            if node.role is None:
                raise self._bad_attribute(element, "role")
        # A slice is made sooner than an iterator.
        for part in element[:]:
            tag = part.tag
            if tag == "node":
                node.children.append(self._node(part, node))
                continue
            if tag == "property":
                # A property with no value is unset, so its role does not matter.
                if (value := part.get(b"value")) is not None:
                    key = self.properties.get(part.get(b"role"))
                    if key is None:
                        raise self._bad_attribute(part, "role")
                    node.properties[key] = value
            elif tag == "ref":
                reference = self._reference(part)
                key = self.references.get(part.get(b"role"))
                if key is None:
                    raise self._bad_attribute(part, "role")
                node.references[key] = reference
            elif tag == "uo":
                file.user_objects.setdefault(node, []).append(dict(part.items()))
            else:
                raise self.document.damaged(part, f"`{tag!s}` is not an element of a node")
            if len(part):
                raise self._out_of_place(part[0])
        return node

    def _reference(self, element: Xml) -> Reference:
        resolve = element.get(b"resolve")
        if (imported := element.get(b"to")) is not None:
            via, _, target = imported.partition(":")
            return Reference(self.imports.get(via), target, resolve, via)
        if (local := element.get(b"node")) is not None:
            return Reference(self.file.model_id, local, resolve)
        raise self._bad_attribute(element, "node")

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
