"""Make an existing root say what a freshly decompiled one says, with the smallest change.

Nodes keep their ids through a rename, a move or a change of concept. A type that already
means the right thing is not touched, so its named types survive. What JSON cannot
express stays, and a node that holds any of it is commented out instead of deleted.
"""

from collections.abc import Callable, Iterator

from toolchain import jsontext
from toolchain.diagnostics import Refused
from toolchain.jsontext import Json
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
        # The names of sections and intents are unique in a surface, so those are found wherever they went.
        movable = {self.language.named[name].key for name in ("Section", "Intent")}
        before = {(n.concept, n.name): n for n in old.walk() if n.concept in movable and not n.commented_out}
        self.twins = {
            node: before[node.concept, node.name]
            for node in new.walk()
            if (node.concept, node.name) in before
        }
        self.spoken_for = set(self.twins.values())
        self.ids: dict[str, str] = {}
        self.referring: list[tuple[Node, Node]] = []

    def run(self) -> None:
        self.merged(self.old, self.new)
        for node, wanted in self.referring:
            references = {key: r._replace(node=self.ids[r.node]) for key, r in wanted.references.items()}
            node.references = {
                key: kept if (kept := node.references.get(key)) and kept.node == reference.node else reference
                for key, reference in references.items()
            }

    def merged(self, old: Node | None, new: Node) -> Node:
        if old and self.is_type(new):
            if reusable := self.equal_type(old, new):
                return reusable
            if (
                old.concept != new.concept
                and len(new.children) == 1
                and (inner := self.equal_type(old, new.children[0]))
            ):
                role = new.children.pop().role
                new.add(role or "", inner)
                return new
        node = old or new
        self.ids[new.id] = node.id
        self.referring.append((node, new))
        shape, wanted_children = self.language.shapes[new.concept], list(new.children)
        if old:
            self.properties(old, new)
            old.concept = new.concept
        else:
            new.children = []
        for role in dict.fromkeys(
            c.role for c in (*node.children, *wanted_children) if c.role and c.role != ATTRIBUTES
        ):
            self.children(
                node, role, [child for child in wanted_children if child.role == role], shape.links.get(role)
            )
        return node

    def is_type(self, node: Node) -> bool:
        return self.language.named["Type"].key in self.language.shapes[node.concept].ancestry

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
        type = Syntax(jsontext.by_pointer).type(self.type_json(new.children[0]), ())
        try:
            values = [
                read_value(type, jsontext.Document(str(text).encode()).value) for text in (before, after)
            ]
        except Refused:
            return False
        return bool(values[0] == values[1])

    def children(self, parent: Node, role: str, wanted: list[Node], link: Link | None) -> None:
        present = parent.in_role(role)
        partners = (
            self.pair(present, wanted) if link and link.many else dict(zip(wanted, present, strict=False))
        )
        slots = {node: parent.children.index(node) for node in present}
        results = [self.merged(partners.get(node), node) for node in wanted]
        # Kept nodes take the places that kept nodes had, so other roles and comments do not move.
        kept = [node for node in results if node in slots]
        for index, node in zip(sorted(slots[node] for node in kept), kept, strict=True):
            parent.children[index] = node
        used = {inner for node in results for inner in node.walk()}
        for node in present:
            if node not in kept:
                if node not in used and node not in self.spoken_for and self.holds_annotations(node, used):
                    node.comment_out(next(self.fresh))
                else:
                    parent.children.remove(node)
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
            same = (
                o
                for o in free
                if (self.type_json(o) == self.type_json(node) if self.is_type(node) else o.name == node.name)
            )
            if node not in partners and (partner := next(same, None)):
                free.remove(partner)
                partners[node] = partner
        return partners | dict(zip([node for node in wanted if node not in partners], free, strict=False))

    def holds_annotations(self, node: Node, used: set[Node]) -> bool:
        """Also takes out of the node whatever lives on elsewhere."""
        node.children = [
            child for child in node.children if child not in self.spoken_for and child not in used
        ]
        inner = [child.role == ATTRIBUTES or self.holds_annotations(child, used) for child in node.children]
        return any(inner)
