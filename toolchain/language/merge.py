"""Make an existing root say what a freshly decompiled one says, with the smallest change.

Nodes keep their ids through a rename, a move or a change of concept. A type that already
means the right thing is not touched, so its named types survive. What JSON cannot
express stays, and a node that holds any of it is commented out instead of deleted.
"""

import json
from collections import defaultdict
from collections.abc import Iterator

from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext
from toolchain.language.compiler import Compiler
from toolchain.language.definition import language
from toolchain.language.references import case_nodes
from toolchain.mps import writer
from toolchain.mps.nodes import ATTRIBUTES, CORE, NAME, Node
from toolchain.mps.structure import Link, Property
from toolchain.surface.syntax import Syntax
from toolchain.wit.values import read_value


def merge(old: Node, new: Node, compiler: Compiler, fresh: Iterator[str]) -> None:
    """Edit `old` to say what `new` does, taking from `new` the nodes that it lacks.

    `compiler` reads the models that `old` is among, and `fresh` gives unused node ids.
    """
    _Merger(old, new, compiler, fresh).run()


class _Merger:
    def __init__(self, old: Node, new: Node, compiler: Compiler, fresh: Iterator[str]) -> None:
        self.old = old
        self.new = new
        self.type_json = compiler.type
        self.repository = compiler.repository
        self.fresh = fresh
        self.language = language()
        self.twins = _twins(old, new)
        self.spoken_for = set(self.twins.values())
        """The old sections and intents that live on, though perhaps in another place."""
        self.results: dict[str, Node] = {}
        """By the id of a new node: the node that stands for it in the result."""
        self.referring: list[tuple[Node, Node]] = []
        """Each node of the result, with the new node whose references it is to have."""

    def run(self) -> None:
        self.merged(self.old, self.new)
        # References come last, when every target has its final id.
        for node, wanted in self.referring:
            references = {}
            for key, reference in wanted.references.items():
                target = self.results[reference.node]
                present = node.references.get(key)
                if present and (present.model, present.node) == (target.file.model_id, target.id):
                    references[key] = present
                else:
                    references[key] = writer.reference_to(target, node.file)
            node.references = references

    def merged(self, old: Node | None, new: Node) -> Node:
        """Give the node that stands for `new` in the result: `old`, edited, or `new` if there is no `old`."""
        if old and self.is_type(new):
            wanted_cases = case_nodes(self.repository, new)
            if reused := self.reused_type(old, new):
                # References to its cases must lead to those of the old type, which may be in another model.
                cases = case_nodes(self.repository, reused)
                self.results |= {case.id: cases[name] for name, case in wanted_cases.items()}
                return reused
        node = old or new
        self.results[new.id] = node
        self.referring.append((node, new))
        shape = self.language.shapes[new.concept]
        wanted_children = list(new.children)
        if old:
            self.merge_properties(old, new)
            old.concept = new.concept
        else:
            new.children = []
        roles = (child.role for child in (*node.children, *wanted_children) if child.role != ATTRIBUTES)
        for role in dict.fromkeys(filter(None, roles)):
            wanted = [child for child in wanted_children if child.role == role]
            self.merge_children(node, role, wanted, shape.links.get(role))
        return node

    def is_type(self, node: Node) -> bool:
        return self.language.named["Type"].key in self.language.shapes[node.concept].ancestry

    def reused_type(self, old: Node, new: Node) -> Node | None:
        """Make the new type from the untouched old one, if they differ by at most one wrapper."""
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
        if not self.is_type(new):
            return None
        candidates = [old]
        wraps_one_node = len(old.children) == 1 and old.children[0].role != ATTRIBUTES
        if wraps_one_node and old.concept != new.concept:
            candidates.append(old.children[0])
        for candidate in candidates:
            if self.is_type(candidate) and self.type_json(candidate) == self.type_json(new):
                return candidate
        return None

    def merge_properties(self, old: Node, new: Node) -> None:
        """Give `old` the properties of `new`. MPS's own, such as a root's folder, are left alone."""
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
        """Whether a property means the same on both nodes."""
        before = declared.value(old)
        after = declared.value(new)
        if declared.name not in ("value", "defaultValue", "min", "max") or not (before and after):
            return before == after
        # A literal keeps the author's spelling for as long as it stands for the same value.
        type = Syntax(jsontext.by_pointer).type(self.type_json(new.children[0]), ())

        def value(literal: object) -> object:
            return read_value(type, jsontext.Document(str(literal).encode()).value)

        try:
            return value(before) == value(after)
        except Refused:
            return False

    def merge_children(self, parent: Node, role: str, wanted: list[Node], link: Link | None) -> None:
        """Make the children of `parent` in one role say what `wanted` do, in that order."""
        present = parent.in_role(role)
        if link and link.many:
            partners = self.pair(present, wanted)
        else:
            partners = dict(zip(wanted, present, strict=False))
        slots = {node: index for index, node in enumerate(parent.children) if node.role == role}
        results = [self.merged(partners.get(node), node) for node in wanted]
        # Kept nodes take the places that kept nodes had, so other roles and comments do not move.
        kept = [node for node in results if node in slots]
        for index, node in zip(sorted(slots[node] for node in kept), kept, strict=True):
            parent.children[index] = node
        used = {inner for node in results for inner in node.walk()}
        staying = set(kept)
        for node in present:
            if node not in staying:
                self.discard(parent, node, used)
        position = parent.children.index(kept[0]) if kept else len(parent.children)
        for node in results:
            if node not in slots:
                node.role = role
                node.parent = parent
                parent.children.insert(position, node)
            position = parent.children.index(node, position) + 1

    def pair(self, present: list[Node], wanted: list[Node]) -> dict[Node, Node]:
        """Choose an old node for each new one: by name, for types by meaning, and for the rest in order."""
        partners = {node: self.twins[node] for node in wanted if node in self.twins}
        free = [node for node in present if node not in self.spoken_for]
        # The first of several alike is at the end of its list, where it is taken from.
        alike = defaultdict(list)
        for node in reversed(free):
            alike[self.identity(node)].append(node)
        for node in wanted:
            if node not in partners and (matches := alike[self.identity(node)]):
                partners[node] = matches.pop()
        taken = set(partners.values())
        unpaired = (node for node in wanted if node not in partners)
        return partners | dict(zip(unpaired, (node for node in free if node not in taken), strict=False))

    def identity(self, node: Node) -> str | None:
        """What an old node and the new one that corresponds to it have in common."""
        return json.dumps(self.type_json(node), sort_keys=True) if self.is_type(node) else _name(node)

    def discard(self, parent: Node, node: Node, used: set[Node]) -> None:
        """Take a node out of its role. One that holds annotations stays behind as a comment."""
        if not self.lives_on(node, used):
            self.drop_survivors(node, used)
            if any(child.role == ATTRIBUTES for inner in node.walk() for child in inner.children):
                node.comment_out(next(self.fresh))
                return
        parent.children.remove(node)

    def lives_on(self, node: Node, used: set[Node]) -> bool:
        """Whether an old node is in the result, or is yet to be moved there."""
        return node in used or node in self.spoken_for

    def drop_survivors(self, node: Node, used: set[Node]) -> None:
        """Take out of a node whatever lives on elsewhere."""
        node.children = [child for child in node.children if not self.lives_on(child, used)]
        for child in node.children:
            if child.role != ATTRIBUTES:
                self.drop_survivors(child, used)


def _name(node: Node) -> str | None:
    """A node's name. A case's style has none, and goes by the name of the case that it refers to."""
    return node.name or next((reference.resolve for reference in node.references.values()), None)


def _twins(old: Node, new: Node) -> dict[Node, Node]:
    """Find the old node for each new section and intent, by its name, even if it has moved."""
    movable = {language().named[name].key for name in ("Section", "Intent")}
    candidates = (node for node in old.walk() if node.concept in movable and not node.commented_out)
    by_name = {(node.concept, node.name): node for node in candidates}
    twins = {}
    for node in new.walk():
        if twin := by_name.get((node.concept, node.name)):
            twins[node] = twin
    return twins
