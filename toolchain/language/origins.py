"""JSON values that remember the node they came from, so that a JSON pointer leads back into the model."""

from toolchain.base.diagnostics import Place
from toolchain.formats.jsontext import Json, Pointer
from toolchain.mps.nodes import Node


class FromNode(dict[str, Json]):
    """A JSON object that was made from a node."""

    __slots__ = ("node",)
    node: Node


class NameFromNode(str):
    """A name that was read from a node."""

    node: Node


def from_node(node: Node, members: dict[str, Json]) -> FromNode:
    made = FromNode(members)
    made.node = node
    return made


def name_from_node(node: Node, name: str) -> NameFromNode:
    made = NameFromNode(name)
    made.node = node
    return made


def innermost(value: Json, pointer: Pointer) -> Node | None:
    """Follow a pointer into a value, and give the node of the innermost part on the way that has one."""
    node = getattr(value, "node", None)
    for step in pointer:
        try:
            value = value[step]
        except (LookupError, TypeError):
            break
        node = getattr(value, "node", node)
    return node


def locate(value: Json, otherwise: Node, pointer: Pointer) -> Place:
    """The place in the model that a pointer into a value leads to."""
    return (innermost(value, pointer) or otherwise).place
