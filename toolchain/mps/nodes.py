"""Models, their files and their nodes, as saved.

A concept is known by the key `LANGUAGE/CONCEPT` and a feature by `LANGUAGE/CONCEPT/FEATURE`,
made of ids alone. Names are a snapshot from a file's last save and decide nothing.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Place
from toolchain.mps.markup import Attributes, Element

CORE = "ceab5195-25ea-4f22-9b92-103b95ca8c0c"
BASE_CONCEPT = f"{CORE}/1133920641626"
NAMED_CONCEPT = f"{CORE}/1169194658468"
NAME = f"{NAMED_CONCEPT}/1169194664001"
ATTRIBUTES = f"{BASE_CONCEPT}/5169995583184591170"
COMMENT = f"{CORE}/4452961908202556907"
COMMENTED_NODE = f"{COMMENT}/3078666699043039389"
COMMENTED_ROLE_NAME = f"{CORE}/709746936026466394/709746936026609029"
COMMENTED_ROLE = f"{CORE}/709746936026466394/709746936026609031"

# By the tag under which a registry lists them, then by key: the attributes of that entry.
Registry = dict[str, dict[str, Attributes]]
REGISTRY_TAGS = ("language", "concept", "property", "reference", "child")


class Reference(NamedTuple):
    model: str | None
    """The id of the target's model, if the file knows it."""
    node: str
    resolve: str | None = None
    """The target's name when the file was saved. Only a hint."""
    via: str | None = None
    """The index of the import that it goes through, if it leaves the model."""


class Node:
    """One node. `children` holds all roles in saved order, commented-out nodes in their wrappers."""

    __slots__ = ("children", "concept", "file", "id", "line", "parent", "properties", "references", "role")

    id: str
    concept: str
    role: str | None
    properties: dict[str, str]
    references: dict[str, Reference]
    children: list["Node"]
    parent: "Node | None"
    file: "ModelFile"
    line: int | None

    @classmethod
    def new(cls, concept: str, file: "ModelFile", id: str = "") -> "Node":
        # The class has no __init__, because the reader fills in a bare node much faster.
        node = cls()
        node.id, node.concept, node.file = id, concept, file
        node.properties, node.references, node.children = {}, {}, []
        node.role = node.parent = node.line = None
        return node

    def add(self, role: str, child: "Node") -> None:
        child.role, child.parent = role, self
        self.children.append(child)

    def in_role(self, role: str) -> list["Node"]:
        """The live children in one role."""
        return [child for child in self.children if child.role == role]

    def comment_out(self, wrapper_id: str) -> None:
        """As MPS does it: a comment takes the node's place, and holds the node."""
        if self.parent and self.role:
            wrapper = Node.new(COMMENT, self.file, wrapper_id)
            role_name = self.file.registry["child"].get(self.role, {}).get("name", "")
            wrapper.properties = {COMMENTED_ROLE_NAME: role_name, COMMENTED_ROLE: self.role}
            wrapper.role, wrapper.parent = ATTRIBUTES, self.parent
            self.parent.children[self.parent.children.index(self)] = wrapper
            wrapper.add(COMMENTED_NODE, self)

    def has_commented(self, role: str) -> bool:
        return any(c.concept == COMMENT and c.properties.get(COMMENTED_ROLE) == role for c in self.children)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, commented out or not, in saved order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += reversed(node.children)

    def lineage(self) -> list["Node"]:
        """The nodes from the root down to this one."""
        nodes = [self]
        while nodes[-1].parent:
            nodes.append(nodes[-1].parent)
        return nodes[::-1]

    @property
    def name(self) -> str | None:
        return self.properties.get(NAME) or None

    @property
    def concept_name(self) -> str:
        """The qualified name under which this node's file knows its concept."""
        return self.file.registry["concept"][self.concept]["name"]

    @property
    def commented_out(self) -> bool:
        return any(node.concept == COMMENT for node in self.lineage())

    @property
    def place(self) -> Place:
        steps = (node.name or node.concept_name.rpartition(".")[2] for node in self.lineage())
        return Place(files.shown(self.file.path), self.line, " > ".join(steps))


@dataclass(eq=False)
class ModelFile:
    """One `.mps`, `.mpsr` or `.model` file."""

    path: Path
    head: Element
    """The `model` element with all that comes before the nodes."""
    model_id: str = ""
    model_name: str = ""
    registry: Registry = field(default_factory=lambda: {tag: {} for tag in REGISTRY_TAGS})
    roots: list[Node] = field(default_factory=list)
    user_objects: dict[Node, list[Attributes]] = field(default_factory=dict)
    """Data private to some tool. It is only written back."""
    bom: bool = False
    newline: str = "\n"
    final_newlines: int = 2


@dataclass(eq=False)
class Model:
    """A single file, or a header followed by one file for each root."""

    files: list[ModelFile]
    nodes: dict[str, Node]
    """Every node by its id, in saved order, commented-out nodes included."""

    @property
    def id(self) -> str:
        return self.files[0].model_id

    @property
    def name(self) -> str:
        return self.files[0].model_name

    @property
    def is_generator(self) -> bool:
        """A generator's models hold templates, not instances."""
        return self.name.endswith("@generator")

    @property
    def roots(self) -> list[Node]:
        return [root for file in self.files for root in file.roots]
