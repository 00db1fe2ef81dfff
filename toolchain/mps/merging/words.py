"""Name the nodes and the values of a merge as an author knows them, with no XML and no ids."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from toolchain.base import files
from toolchain.base.diagnostics import clipped
from toolchain.formats import jsontext
from toolchain.formats.threeway import Merger
from toolchain.mps import ids
from toolchain.mps.merging.table import (
    CONCEPT,
    HOME,
    LOCATION,
    NAMED,
    REFERENCE,
    Feature,
    Home,
    Key,
    Table,
    Target,
)


class Words:
    def __init__(
        self, versions: Sequence[Table], result: Table, merger: Merger, holds_many: Mapping[str, bool]
    ) -> None:
        self._base, *self._sides = versions
        self._result = result
        self._merger = merger
        self._holds_many = holds_many

    def at(self, key: Key) -> Merger:
        """The merger for one node, which names it as an author knows it."""
        table = self._holder(key)
        lineage = table.lineage(key)
        file = next(table.files[outer] for outer in lineage if outer in table.files)
        names = tuple(self.name(outer) for outer in reversed(lineage[:-1] or lineage))
        return replace(self._merger, file=files.shown(file.path), names=names)

    def name(self, key: Key) -> str:
        """A node's name, or else its role or its concept."""
        table = self._holder(key)
        if key not in table.items:
            return key.node
        item = table.items[key]
        if not (home := table.home(key)):
            return ids.split_model_reference(str(item[REFERENCE]))[1]
        if home.role and not self._holds_many.get(home.role):
            return str(item.get(NAMED) or self.word("child", home.role))
        return str(item.get(NAMED) or self.word("concept", str(item[CONCEPT])))

    def _holder(self, key: Key) -> Table:
        return next((table for table in self._sides if key in table.items), self._base)

    def path(self, key: Key) -> str:
        return f"`{' > '.join(self.at(key).names)}`"

    def word(self, tag: str, key: str) -> str:
        """The short name of a concept or a feature."""
        return self._result.registry.get(tag, {}).get(key, {}).get("name", key or tag).rpartition(".")[2]

    def outline(self, key: Key, children: Mapping[Key, list[Key]]) -> str:
        """Write a node and all within it on one line."""
        item = self._result.items[key]
        parts = [self._value(f, value) for f, value in item.items() if f not in (CONCEPT, HOME)]
        parts += [self.outline(child, children) for child in children[key]]
        return self.word("concept", str(item[CONCEPT])) + (f"({', '.join(parts)})" if parts else "")

    def described(self, feature: Feature, value: object) -> str:
        if value is None:
            return "removes it"
        if isinstance(value, Home):
            return f"has it in {self.path(value.parent)}"
        return f"has {self._value(feature, value)}"

    def _value(self, feature: Feature, value: object) -> str:
        if isinstance(value, Target):
            return f"`{value.hint or self.name(value.key)}`"
        if feature == CONCEPT:
            return self.word("concept", str(value))
        # An enum's value is its member's id and then its name.
        member, slash, name = str(value).partition("/")
        is_enum = slash and feature != LOCATION and len(member) > 6 and ids.decode(member) is not None
        return jsontext.inline(clipped(name if is_enum else str(value), 100))
