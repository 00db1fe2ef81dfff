"""Merge three tables of nodes.

A node is matched by its id, so an edit follows it through a rename, a move and a change of file. Each of
its values is merged alone. The later steps find what is wrong only in combination, and ask about that too.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Mapping
from functools import cached_property, partial
from hashlib import sha256

from toolchain.base.diagnostics import clipped
from toolchain.formats.threeway import SIDES, Merger, Side, unasked_order
from toolchain.mps import ids
from toolchain.mps.merging.table import (
    CONCEPT,
    HOME,
    IMPORTS,
    NAMED,
    SETTINGS,
    Feature,
    Item,
    Key,
    Table,
)
from toolchain.mps.merging.words import Words
from toolchain.mps.nodes import ATTRIBUTES

_OTHER: dict[Side, Side] = {"ours": "theirs", "theirs": "ours"}


class Merge:
    """The merge of three tables, which is in `result`."""

    def __init__(
        self, base: Table, ours: Table, theirs: Table, merger: Merger, holds_many: Mapping[str, bool]
    ) -> None:
        """Merge. `holds_many` says, for each role of a known language, whether it takes several children."""
        self.base = base
        self.sides: dict[Side, Table] = {"ours": ours, "theirs": theirs}
        self.versions = (base, ours, theirs)
        self.result = Table()
        for table in (base, theirs, ours):
            self.result.imports |= table.imports
            for tag, entries in table.registry.items():
                self.result.registry[tag] |= entries
        self._holds_many = {**self._roles_seen_with_many(), ATTRIBUTES: True, **holds_many}
        self.words = Words(self.versions, self.result, merger, self._holds_many)
        self._separate_strangers()
        self._merge_items()
        self._settle_concepts()
        for side in SIDES:
            self._merge_removals(side)
        self._settle_rivals()
        self._settle_strays()

    def take_root(self, root: Key, side: Side) -> None:
        """Put one side's version of a root, with all that it holds, in the place of the merged one."""
        table = self.sides[side]
        for key in self._below(self.result, root):
            del self.result.items[key]
        self.result.items |= {key: dict(table.items[key]) for key in self._below(table, root)}
        if root in self.result.items and self.result.lineage(root)[-1].node:
            self._settle_strays()

    def children(self) -> dict[Key, list[Key]]:
        """The merged children of each item, in order. Only the order within a role has meaning."""
        saved = [table.children() for table in self.versions]
        ordered = {}
        for parent, members in self.result.children().items():
            versions = [children.get(parent, []) for children in saved]
            keys = ordered[parent] = unasked_order(versions, dict.fromkeys(members))
            base, ours, theirs = versions
            if base in (ours, theirs):
                continue
            roles = {key: home.role for key in keys if (home := self.result.home(key)) and home.role}
            for role in dict.fromkeys(roles.values()):
                places = {key: at for at, key in enumerate(keys) if roles[key] == role}
                what = f"order of {self.words.word('child', role)}"
                in_order = self.words.at(parent).order(versions, places, what, self.words.name)
                for at, key in zip(places.values(), in_order, strict=True):
                    keys[at] = key
        return ordered

    @cached_property
    def _dependents(self) -> defaultdict[Key, set[Key]]:
        """For each key, the nodes that any version puts into it or lets refer to it.

        The result takes its values from the versions, so no other node of it can depend on that key.
        """
        dependents = defaultdict(set)
        for table in self.versions:
            for key in table.items:
                if parent := table.parent(key):
                    dependents[parent].add(key)
                for _, target in table.targets(key):
                    dependents[target.key].add(key)
        return dependents

    @cached_property
    def _ranks(self) -> dict[Table, dict[Key, int]]:
        """The position of each key in each table. The result gains no key while its rivals are settled."""
        tables = (*self.sides.values(), self.result)
        return {table: {key: rank for rank, key in enumerate(table.items)} for table in tables}

    def _inside(self, table: Table, parent: Key) -> list[Key]:
        """A node's children in a table, in no order."""
        return [key for key in self._dependents[parent] if key in table.items and table.parent(key) == parent]

    def _below(self, table: Table, *tops: Key) -> dict[Key, list[Key]]:
        """The children of these nodes and of all within them, in the table's order."""
        ranks = self._ranks[table]
        children = {}
        pending = [top for top in tops if top in table.items]
        while pending:
            if (key := pending.pop()) not in children:
                children[key] = sorted(self._inside(table, key), key=lambda child: ranks.get(child, 0))
                pending += reversed(children[key])
        return children

    def _separate_strangers(self) -> None:
        """Give a new id to each node of theirs whose id we gave to a different new node."""
        ours, theirs = self.sides.values()
        fresh: dict[Key, Key] = {}
        for key, item in theirs.items.items():
            if key.node and key in ours.items and key not in self.base.items:
                differs = any(item.get(f) != ours.items[key].get(f) for f in (HOME, NAMED, CONCEPT))
                if differs or theirs.parent(key) in fresh:
                    digest = sha256(repr((key, item)).encode()).digest()
                    fresh[key] = Key(key.model, ids.from_digest(digest))
        theirs.renumber(fresh)

    def _merge_items(self) -> None:
        """Merge the nodes that both sides have, and take those that one side added."""
        ours, theirs = (table.items for table in self.sides.values())
        for key, item in (theirs | ours).items():
            if key in ours and key in theirs and ours[key] != theirs[key]:
                self.result.items[key] = self._merge_item(key, ours[key], theirs[key])
            elif key not in self.base.items or (key in ours and key in theirs):
                self.result.items[key] = dict(item)

    def _merge_item(self, key: Key, ours: Item, theirs: Item) -> Item:
        base = self.base.items.get(key, {})
        if base in (ours, theirs):
            return dict(theirs if base == ours else ours)
        merger = self.words.at(key)
        merged: Item = {}
        for feature in ours | theirs:
            if feature in (SETTINGS, IMPORTS):
                start = base.get(feature) or _emptied(feature, ours[feature])
                value = merger.value(start, ours[feature], theirs[feature])
            else:
                what = "place" if feature == HOME else self.words.word(*feature)
                describe = partial(self.words.described, feature)
                value = merger.whole(
                    base.get(feature), ours.get(feature), theirs.get(feature), what, describe
                )
            if value is not None:
                merged[feature] = value
        return merged

    def _settle_concepts(self) -> None:
        """Where each side gave a node another concept, drop the children that came with the loser's."""
        for winner, table in self.sides.items():
            loser = self.sides[_OTHER[winner]]
            for key in loser.items.keys() - self.base.items.keys() - table.items.keys():
                parent = loser.parent(key) or key
                versions = (self.base, loser, table, self.result)
                was, lost, won, merged = (each.items.get(parent, {}).get(CONCEPT) for each in versions)
                all_differ = len({was, lost, won} - {None}) == 3
                if all_differ and merged == won:
                    self._drop(key, winner)

    def _merge_removals(self, remover: Side) -> None:
        """Ask about each part that one side removed, and that the other changed or began to use."""
        keeper = _OTHER[remover]
        kept = self.sides[keeper]
        remaining = self.sides[remover]
        # By each node that goes: the outermost removed node around it.
        tops: dict[Key, Key] = {}
        for key in kept.items:
            if key not in remaining.items:
                if (parent := kept.parent(key)) in tops:
                    tops[key] = tops[parent]
                elif key in self.base.items:
                    tops[key] = key
        objections: dict[Key, str] = {}
        uses: defaultdict[Key, list[tuple[Key, Feature]]] = defaultdict(list)
        for key, item in kept.items.items():
            was = self.base.items.get(key, {})
            if item == was:
                continue
            for feature, target in kept.targets(key):
                if target.key in tops and target != was.get(feature):
                    uses[tops[target.key]].append((key, feature))
                    objections.setdefault(tops[target.key], f"uses it in {self.words.path(key)}")
            if key in tops:
                objections[tops[key]] = "changes it"
            elif (parent := kept.parent(key)) in tops and item[HOME] != was.get(HOME):
                objections[tops[parent]] = "changes it"
        parts = defaultdict(list)
        for key, top in tops.items():
            parts[top].append(key)
        newcomers = defaultdict(list)
        for key in remaining.items:
            if key not in self.base.items and (slot := self._slot(remaining, key)):
                newcomers[slot].append(key)
        for top, objection in objections.items():
            successors = newcomers[self._slot(self.base, top)]
            says = {remover: "replaces it" if successors else "removes it", keeper: objection}
            if self.words.at(top).decide("", says["ours"], says["theirs"]) == keeper:
                self.result.items |= {key: dict(kept.items[key]) for key in parts[top]}
                for key in successors:
                    self._drop(key, keeper)
                continue
            self._drop(top, remover)
            for key, feature in uses[top]:
                self._undo(key, [feature], remover)

    def _settle_rivals(self) -> None:
        """Keep one of each two nodes that the sides put under one name, or into a role that takes one."""
        holders: dict[Hashable, Key] = {}
        for key in list(self.result.items):
            if key not in self.result.items or not (slot := self._slot(self.result, key)):
                continue
            rival = holders.setdefault(slot, key)
            if rival == key or rival not in self.result.items:
                continue
            ours, theirs = (
                [each for each in (rival, key) if each in table.items and self._slot(table, each) == slot]
                for table in self.sides.values()
            )
            # The merge made the two clash only if each side has just one of them there, and not the same one.
            if len(ours) == len(theirs) == 1 and ours != theirs:
                holders[slot] = self._settle({"ours": ours[0], "theirs": theirs[0]})

    def _settle(self, rivals: dict[Side, Key]) -> Key:
        """Choose between two rivals, and let references to the loser lead to the winner."""
        children = self._below(self.result, *rivals.values())
        twins = self._twins(rivals["theirs"], rivals["ours"], children)
        shapes = [self._shape(rivals[side], children, twins) for side in SIDES]
        winner: Side = "ours"
        if shapes[0] != shapes[1] or any(key in self.base.items for key in rivals.values()):
            says = [f"has {clipped(self.words.outline(rivals[side], children), 100)}" for side in SIDES]
            winner = self.words.at(rivals["ours"]).decide("", *says)
        loser = rivals[_OTHER[winner]]
        self._undo(loser, [NAMED, HOME], winner)
        twins = twins if winner == "ours" else {our: their for their, our in twins.items()}
        heirs = {lost: twin for lost, twin in twins.items() if lost not in self.result.items}
        dependents = {key for lost in heirs for key in self._dependents[lost] if key in self.result.items}
        self.result.redirect(dependents, heirs)
        for lost, twin in heirs.items():
            self._dependents[twin] |= self._dependents[lost]
        return rivals[winner]

    def _twins(self, one: Key, other: Key, children: Mapping[Key, list[Key]]) -> dict[Key, Key]:
        """Pair two nodes, and those within them that have the same role and name."""

        def label(key: Key) -> Hashable:
            return (home := self.result.home(key)) and (home.role, self.result.items[key].get(NAMED))

        twins = {one: other}
        free: defaultdict[Hashable, deque[Key]] = defaultdict(deque)
        for key in children[other]:
            free[label(key)].append(key)
        for child in children[one]:
            if alike := free[label(child)]:
                twins |= self._twins(child, alike.popleft(), children)
        return twins

    def _shape(self, key: Key, children: Mapping[Key, list[Key]], twins: Mapping[Key, Key]) -> object:
        """All that a node says, in a form that is equal for two nodes that differ only in ids."""
        values = {**self.result.items[key], HOME: twins.get(key, key)}
        for feature, target in self.result.targets(key):
            # The target may have a rival of its own that is not settled yet.
            is_new = target.key in self.result.items and target.key not in self.base.items
            values[feature] = self.words.path(target.key) if is_new else target
        return values, [self._shape(child, children, twins) for child in children[key]]

    def _settle_strays(self) -> None:
        """Ask about nodes that are left outside every model, as when each side moved one into the other."""
        table = self.result
        for key in list(table.items):
            while key in table.items and (top := table.lineage(key)[-1]).node:
                self._settle_stray(top)

    def _settle_stray(self, top: Key) -> None:
        says = [self.words.described(HOME, side.items.get(top, {}).get(HOME)) for side in self.sides.values()]
        winner = self.words.at(top).decide("place", *says)
        side = self.sides[winner]
        if top not in side.items:
            self._drop(top, winner)
            return
        for key in side.lineage(top)[:-1]:
            self.result.items.setdefault(key, dict(side.items[key]))[HOME] = side.items[key][HOME]
        self.result.items.setdefault(Key(top.model), dict(side.items[Key(top.model)]))

    def _undo(self, key: Key, features: list[Feature], winner: Side) -> None:
        """Give some features of a node the winner's values, or drop the node if the winner lacks it."""
        wanted = self.sides[winner].items.get(key)
        if wanted is None:
            self._drop(key, winner)
        elif item := self.result.items.get(key):
            for feature in features:
                item.pop(feature, None)
                if feature in wanted:
                    item[feature] = wanted[feature]

    def _drop(self, key: Key, winner: Side) -> None:
        """Remove a node. What was moved into it goes back to where the winner has it."""
        self.result.items.pop(key, None)
        lost = self._inside(self.sides[_OTHER[winner]], key)
        gone = [inner for inner in lost if inner not in self.result.items]
        for inner in sorted([*self._inside(self.result, key), *gone]):
            self._undo(inner, [HOME], winner)

    def _slot(self, table: Table, key: Key) -> Hashable:
        """What no two nodes should share: a role that takes one child, or a name within a role."""
        if not (home := table.home(key)):
            return None
        if home.role and not self._holds_many.get(home.role):
            return home
        name = table.items[key].get(NAMED)
        return name and (home, name)

    def _roles_seen_with_many(self) -> dict[str, bool]:
        """Find the roles in which some version gives a node several children."""
        roles = {}
        for table in self.versions:
            for home, children in Counter(map(table.home, table.items)).items():
                if home and home.role and children > 1:
                    roles[home.role] = True
        return roles


def _emptied(feature: Feature, ours: object) -> object:
    """The base for the head of a model that both sides added: its parts, with nothing in them."""
    if feature == SETTINGS and isinstance(ours, list):
        return [part | {"elements": []} for part in ours if part["tag"] != "attribute"]
    return []
