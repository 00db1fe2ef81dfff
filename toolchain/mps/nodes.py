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
from toolchain.mps import ids, jars
from toolchain.mps.document import Document
from toolchain.mps.markup import Attributes, Element

CORE = "ceab5195-25ea-4f22-9b92-103b95ca8c0c"
CORE_NAME = "jetbrains.mps.lang.core"
BASE_CONCEPT = f"{CORE}/1133920641626"
NAMED_CONCEPT = f"{CORE}/1169194658468"
NAME = f"{NAMED_CONCEPT}/1169194664001"
ATTRIBUTES = f"{BASE_CONCEPT}/5169995583184591170"
COMMENT = f"{CORE}/4452961908202556907"
COMMENTED_NODE = f"{COMMENT}/3078666699043039389"
COMMENTED_ROLE_NAME = f"{CORE}/709746936026466394/709746936026609029"
COMMENTED_ROLE = f"{CORE}/709746936026466394/709746936026609031"

# A file's registry lists the languages, concepts and features that its nodes use.
# This holds the attributes of each entry, by the entry's tag and then by its key.
Registry = dict[str, dict[str, Attributes]]
FEATURE_TAGS = ("property", "reference", "child")
REGISTRY_TAGS = ("language", "concept", *FEATURE_TAGS)
# The tags that each element of a registry may hold.
INNER_TAGS: dict[str, tuple[str, ...]] = {
    "registry": ("language",),
    "language": ("concept",),
    "concept": FEATURE_TAGS,
    **dict.fromkeys(FEATURE_TAGS, ()),
}


def owner_of(key: str) -> str:
    """The key of a feature's concept, or of a concept's language."""
    return key.rpartition("/")[0]


class Reference(NamedTuple):
    model: str | None
    """The id of the target's model, if the file knows it."""
    node: str
    resolve: str | None = None
    """The target's name when the file was saved. Only a hint."""
    via: str | None = None
    """The index of the import that it goes through, if it leaves the model."""


class Node:
    """One node, which can be edited. Its properties and references are by key."""

    __slots__ = (
        "_position",
        "children",
        "concept",
        "file",
        "id",
        "parent",
        "properties",
        "references",
        "role",
    )

    def __init__(self, concept: str, file: "ModelFile", id: str, position: int | None = None) -> None:
        """Make an empty node of `file`. If it is being read, `position` counts the nodes before it there."""
        self.id = id
        self.concept = concept
        self.file = file
        self.parent: Node | None = None
        self.role: str | None = None
        self.properties: dict[str, str] = {}
        self.references: dict[str, Reference] = {}
        self.children: list[Node] = []
        """The children of all roles in saved order, commented-out nodes in their wrappers."""
        self._position = position

    @property
    def line(self) -> int | None:
        """The line on which it starts, if it was read from a file."""
        if self._position is None or self.file.document is None:
            return None
        return self.file.document.node_lines[self._position]

    def add(self, role: str, child: "Node") -> None:
        """Add a child after all the others."""
        child.role = role
        child.parent = self
        self.children.append(child)

    def in_role(self, role: str) -> list["Node"]:
        """The live children in one role."""
        return [child for child in self.children if child.role == role]

    def comment_out(self, wrapper_id: str) -> None:
        """Comment the node out as MPS does: a comment takes its place, and holds it."""
        if self.parent and self.role:
            wrapper = Node(COMMENT, self.file, wrapper_id)
            role_name = self.file.registry["child"].get(self.role, {}).get("name", "")
            wrapper.properties = {COMMENTED_ROLE_NAME: role_name, COMMENTED_ROLE: self.role}
            wrapper.role = ATTRIBUTES
            wrapper.parent = self.parent
            self.parent.children[self.parent.children.index(self)] = wrapper
            wrapper.add(COMMENTED_NODE, self)

    def has_commented(self, role: str) -> bool:
        """Whether a child in that role is commented out."""
        comments = (child for child in self.children if child.concept == COMMENT)
        return any(comment.properties.get(COMMENTED_ROLE) == role for comment in comments)

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, commented out or not, in saved order."""
        pending = [self]
        while pending:
            node = pending.pop()
            yield node
            pending += node.children[::-1]

    def walk_live(self) -> Iterator["Node"]:
        """The same, without comments and what they hold."""
        pending = [self]
        while pending:
            node = pending.pop()
            if node.concept != COMMENT:
                yield node
                pending += node.children[::-1]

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
    def short_concept_name(self) -> str:
        return self.concept_name.rpartition(".")[2]

    @property
    def commented_out(self) -> bool:
        """Whether it is a comment, or lies inside one."""
        node: Node | None = self
        while node and node.concept != COMMENT:
            node = node.parent
        return node is not None

    @property
    def place(self) -> Place:
        """Where an author finds it: the file, the line, and the names from the root down."""
        steps = (node.name or node.short_concept_name for node in self.lineage())
        return Place(files.shown(self.file.path), self.line, " > ".join(steps))


@dataclass(eq=False, repr=False)
class ModelFile:
    """One `.mps`, `.mpsr` or `.model` file."""

    path: Path
    head: Element
    """The `model` element with all that comes before the nodes."""
    model_id: str = ""
    model_name: str = ""
    registry: Registry = field(default_factory=lambda: {tag: {} for tag in REGISTRY_TAGS})
    roots: list[Node] = field(default_factory=list)
    saved: dict[str, Node] = field(default_factory=dict)
    """The nodes that the file held when it was read, by id."""
    saved_count: int = 0
    """How many nodes that was. It is more than `len(saved)` if an id is repeated."""
    user_objects: dict[Node, list[Attributes]] = field(default_factory=dict)
    """Data private to some tool. It is only written back."""
    content: bytes | None = None
    """The bytes that were read. None for a file that is not on disk yet."""
    document: Document | None = None
    """What knows the lines of those bytes."""
    bom: bool = False
    newline: str = "\n"
    final_newlines: int = 2
    model_names: dict[str, str] = field(default_factory=dict)
    """The names of its own model and of those that it imported when it was read, by id."""

    @property
    def on_disk(self) -> Path:
        """Its path, or that of the jar that holds it."""
        return jars.holding(self.path) or self.path

    @property
    def imports(self) -> dict[str, Attributes]:
        """The attributes of each import in its head, by the id of the imported model."""
        entries = (element.attributes for element in self.head.find("imports", "import"))
        return {ids.split_model_reference(entry["ref"])[0]: entry for entry in entries}

    def imported_name(self, model_id: str) -> str:
        """The name under which this file knows a model, or else that model's id."""
        return self.model_names.get(model_id) or model_id


class Model:
    """A single file, or a header followed by one file for each root."""

    def __init__(self, files: list[ModelFile]) -> None:
        self.files = files
        self.nodes: dict[str, Node] = {}
        """Every node by its id, in saved order, commented-out nodes included."""
        for file in files:
            self.nodes |= file.saved

    @property
    def id(self) -> str:
        return self.files[0].model_id

    @property
    def name(self) -> str:
        return self.files[0].model_name

    @property
    def is_generator(self) -> bool:
        """Whether it belongs to a generator, and so holds templates and no instances."""
        return self.name.endswith("@generator")

    @property
    def roots(self) -> list[Node]:
        return [root for file in self.files for root in file.roots]
