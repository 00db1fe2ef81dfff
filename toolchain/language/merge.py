"""Make an existing root say what a freshly decompiled one says, with the smallest change.

Nodes keep their ids through a rename, a move or a change of concept. A type that already
means the right thing is not touched, so its named types survive. What JSON cannot
express stays, and a node that holds any of it is commented out instead of deleted.
"""

from collections.abc import Callable, Iterator

from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.language.definition import language
from toolchain.mps.nodes import ATTRIBUTES, CORE, NAME, Node
from toolchain.mps.structure import Link, Property
from toolchain.surface.syntax import Syntax
from toolchain.wit.values import read_value


def merge(old: Node, new: Node, type_json: Callable[[Node], Json], fresh: Iterator[str]) -> None:
    """Edits `old`, and takes from `new` the nodes that it lacks. `type_json` writes a type node out."""
    _Merger(old, new, type_json, fresh).run()


class _Merger:
    def __init__(self, old: Node, new: Node, type_json: Callable[[Node], Json], fresh: Iterator[str]) -> None:
        self.old, self.new, self.type_json, self.fresh = old, new, type_json, fresh
        self.language = language()
        self.twins = _twins(old, new)
        self.spoken_for = set(self.twins.values())
        self.ids: dict[str, str] = {}
        """By the id of a new node: the id of the node that stands for it in the result."""
        self.referring: list[tuple[Node, Node]] = []
        """Each node of the result, with the new node whose references it is to have."""

    def run(self) -> None:
        self.merged(self.old, self.new)
        # References come last, when every target has its final id.
        for node, wanted in self.referring:
            references = {}
            for key, reference in wanted.references.items():
                target, kept = self.ids[reference.node], node.references.get(key)
                references[key] = kept if kept and kept.node == target else reference._replace(node=target)
            node.references = references

    def merged(self, old: Node | None, new: Node) -> Node:
        """The node that says what `new` does: `old`, edited, wherever there is one."""
        if old and self.is_type(new) and (reused := self.reused_type(old, new)):
            return reused
        node = old or new
        self.ids[new.id] = node.id
        self.referring.append((node, new))
        shape, wanted_children = self.language.shapes[new.concept], list(new.children)
        if old:
            self.properties(old, new)
            old.concept = new.concept
        else:
            new.children = []
        roles = (child.role for child in (*node.children, *wanted_children) if child.role != ATTRIBUTES)
        for role in dict.fromkeys(filter(None, roles)):
            wanted = [child for child in wanted_children if child.role == role]
            self.children(node, role, wanted, shape.links.get(role))
        return node

    def is_type(self, node: Node) -> bool:
        return self.language.named["Type"].key in self.language.shapes[node.concept].ancestry

    def reused_type(self, old: Node, new: Node) -> Node | None:
        """The new type made from the untouched old one, which may have gained or lost a wrapper."""
        if equal := self.equal_type(old, new):
            return equal
        may_be_wrapper = old.concept != new.concept and len(new.children) == 1
        if may_be_wrapper and (inner := self.equal_type(old, new.children[0])):
            role = new.children.pop().role
            new.add(role or "", inner)
            return new
        return None

    def equal_type(self, old: Node, new: Node) -> Node | None:
        """The old type if it means the same as the new, or else the one type that it wraps, if that does."""
        inner = [child for child in old.children if child.role != ATTRIBUTES]
        unwrapped = inner if len(old.children) == len(inner) == 1 and old.concept != new.concept else []
        candidates = (node for node in (old, *unwrapped) if self.is_type(node) and self.is_type(new))
        return next((node for node in candidates if self.type_json(node) == self.type_json(new)), None)

    def properties(self, old: Node, new: Node) -> None:
        declared = self.language.shapes[new.concept].properties
        for key in [*old.properties, *new.properties]:
            if key not in declared:
                if key == NAME or not key.startswith(CORE):
                    del old.properties[key]
            elif not self.says_the_same(declared[key], old, new):
                if key in new.properties:
                    old.properties[key] = new.properties[key]
                else:
                    del old.properties[key]

    def says_the_same(self, declared: Property, old: Node, new: Node) -> bool:
        before, after = declared.value(old), declared.value(new)
        if declared.name not in ("value", "defaultValue") or not (before and after):
            return before == after
        # A literal keeps the author's spelling for as long as it stands for the same value.
        type = Syntax(jsontext.by_pointer).type(self.type_json(new.children[0]), ())

        def value(literal: object) -> object:
            return read_value(type, jsontext.Document(str(literal).encode()).value)

        try:
            return value(before) == value(after)
        except Refused:
            return False

    def children(self, parent: Node, role: str, wanted: list[Node], link: Link | None) -> None:
        present = parent.in_role(role)
        if link and link.many:
            partners = self.pair(present, wanted)
        else:
            partners = dict(zip(wanted, present, strict=False))
        slots = {node: parent.children.index(node) for node in present}
        results = [self.merged(partners.get(node), node) for node in wanted]
        # Kept nodes take the places that kept nodes had, so other roles and comments do not move.
        kept = [node for node in results if node in slots]
        for index, node in zip(sorted(slots[node] for node in kept), kept, strict=True):
            parent.children[index] = node
        used = {inner for node in results for inner in node.walk()}
        for node in present:
            if node not in kept:
                self.discard(parent, node, used)
        position = min((parent.children.index(node) for node in kept), default=len(parent.children))
        for node in results:
            if node not in slots:
                node.role, node.parent = role, parent
                parent.children.insert(position, node)
            position = parent.children.index(node) + 1

    def pair(self, present: list[Node], wanted: list[Node]) -> dict[Node, Node]:
        """The old node for each new one: by name, or a tuple's items by meaning, or else in order."""
        partners = {node: self.twins[node] for node in wanted if node in self.twins}
        free = [node for node in present if node not in self.spoken_for]
        for node in wanted:
            same = (candidate for candidate in free if self.corresponds(candidate, node))
            if node not in partners and (partner := next(same, None)):
                free.remove(partner)
                partners[node] = partner
        unpaired = [node for node in wanted if node not in partners]
        return partners | dict(zip(unpaired, free, strict=False))

    def corresponds(self, old: Node, new: Node) -> bool:
        if self.is_type(new):
            return bool(self.type_json(old) == self.type_json(new))
        return old.name == new.name

    def discard(self, parent: Node, node: Node, used: set[Node]) -> None:
        """Take a node out of its role. One that holds annotations stays behind as a comment."""
        if node not in used and node not in self.spoken_for:
            self.drop_survivors(node, used)
            if any(child.role == ATTRIBUTES for inner in node.walk() for child in inner.children):
                node.comment_out(next(self.fresh))
                return
        parent.children.remove(node)

    def drop_survivors(self, node: Node, used: set[Node]) -> None:
        """Take out of a node whatever lives on elsewhere."""
        node.children = [c for c in node.children if c not in self.spoken_for and c not in used]
        for child in node.children:
            if child.role != ATTRIBUTES:
                self.drop_survivors(child, used)


def _twins(old: Node, new: Node) -> dict[Node, Node]:
    """The old node for each new section and intent. Their names are unique, so a move does not hide one."""
    movable = {language().named[name].key for name in ("Section", "Intent")}
    before = {(n.concept, n.name): n for n in old.walk() if n.concept in movable and not n.commented_out}
    return {
        node: before[node.concept, node.name] for node in new.walk() if (node.concept, node.name) in before
    }
