"""The parts of surface JSON that need no context: names, plain attributes and types.

A type with a mistake in it becomes `BROKEN_TYPE`, about which no later rule complains.
"""

import re
from collections.abc import Iterable, Sequence
from typing import assert_never

from toolchain.base.diagnostics import Findings, clipped, refusal, suggest
from toolchain.formats.jsontext import Json, Locate, Pointer, describe
from toolchain.formats.shapes import BROKEN, ShapeReader
from toolchain.mps.markup import NOT_XML
from toolchain.surface.attributes import Choice, Count, Flag, Text, attributes
from toolchain.wit import types
from toolchain.wit.types import Type

NAME = re.compile("[A-Za-z][A-Za-z0-9_-]*")
MAX_TYPE_DEPTH = 32
MAX_TYPE_PARTS = 100_000

BROKEN_TYPE = types.Primitive("?")

_KINDS = ("option", "list", "tuple", "record", "enum", "flags", "variant", "result")


class Syntax(ShapeReader):
    WRONG_TYPE = "surface/wrong-type"
    UNKNOWN_KEY = "surface/unknown-key"
    MISSING_KEY = "surface/missing-key"

    def __init__(self, locate: Locate, findings: Findings | None = None) -> None:
        super().__init__(locate, findings)
        self._type_parts = 0
        self._known_types: dict[tuple[int, int], tuple[Type, int]] = {}
        """By the `id` of a type's JSON and its depth: the type, and how many parts it has."""

    def plain_attributes(self, part: type, raw: dict[str, Json], at: Pointer) -> dict[str, Json]:
        """The value of each plain attribute of `part` that `raw` states, by key."""
        values: dict[str, Json] = {}
        for key, kind, _ in attributes(part):
            if key not in raw:
                continue
            if isinstance(kind, Text):
                values[key] = self.text(raw, key, at)
            elif isinstance(kind, Flag):
                values[key] = self.flag(raw, key, at)
            elif isinstance(kind, Count):
                values[key] = self.count(raw, key, at, kind)
            elif isinstance(kind, Choice):
                values[key] = self.choice(raw, key, at, kind)
            else:
                assert_never(kind)
        return values

    def count(self, owner: dict[str, Json], key: str, at: Pointer, count: Count) -> int | None:
        number = owner[key]
        if not isinstance(number, bool) and number in range(count.most + 1):
            return int(number) or None
        if number is not BROKEN:
            message = f"expected a whole number from 0 to {count.most}, found {describe(number)}"
            self.error(self.WRONG_TYPE, message, (*at, key))
        self.broken = True
        return None

    def choice(self, owner: dict[str, Json], key: str, at: Pointer, choice: Choice) -> str | None:
        name = self.text(owner, key, at)
        if name and name not in choice.names:
            message = f"`{clipped(name)}` is not a {key}"
            self.error(choice.code, message, (*at, key), suggest(name, choice.names))
        return name

    def text(self, owner: dict[str, Json], key: str, at: Pointer) -> str | None:
        text: str = owner[key]
        # Nearly all text is printable, and so has none of the faults below.
        if isinstance(text, str) and text and text.isprintable():
            return text
        if not self.is_a(str, "a string", text, (*at, key)):
            return None
        if not text:
            message = f"`{key}` is empty"
            self.error("surface/invalid-text", message, (*at, key), "write something, or leave it out")
        elif illegal := re.search(NOT_XML, text):
            message = f"`{key}` holds U+{ord(illegal[0]):04X}, which an MPS model cannot store"
            self.error("surface/invalid-text", message, (*at, key))
        return text

    def name(self, value: Json, at: Pointer, taken: set[str], noun: str) -> str:
        """Read a name, and add it to the namespace `taken`. The result is empty if it is no string."""
        if not self.is_a(str, "a name", value, at):
            return ""
        # A name from a model remembers its node, and orjson takes no such string for a key.
        name = str(value)
        if not NAME.fullmatch(name):
            help = "start with an ASCII letter, and go on with letters, digits, `_` and `-`"
            self.error("surface/invalid-name", f"`{clipped(name)}` is not a valid name", at, help)
        elif name in taken:
            self.error("surface/duplicate-name", f"there is already {noun} named `{name}`", at, "rename one")
        taken.add(name)
        return name

    def type(self, value: Json, at: Pointer) -> Type:
        """Read a type. The result is `BROKEN_TYPE` if any part of it is wrong."""
        broken_before = self.broken
        self.broken = False
        type = self._type(value, at, 0)
        if self.broken:
            type = BROKEN_TYPE
        self.broken |= broken_before
        return type

    def _type(self, value: Json, at: Pointer, depth: int) -> Type:
        self._count_parts(1)
        if isinstance(value, str):
            if value in types.PRIMITIVES:
                return types.PRIMITIVES[value]
            help = suggest(value, types.PRIMITIVES)
            self.error("surface/invalid-type", f"`{clipped(value)}` is not a type", at, help)
        elif depth == MAX_TYPE_DEPTH:
            self.error("surface/too-large", f"the type nests deeper than the limit of {MAX_TYPE_DEPTH}", at)
        elif self.is_a(dict, "a type", value, at):
            kind = str(next(iter(value), ""))
            if len(value) == 1 and kind in _KINDS:
                return self._cached_compound(kind, value, at, depth + 1)
            message = "a type object has exactly one key, which names its kind"
            help = suggest(kind if len(value) == 1 else "", _KINDS)
            self.error("surface/invalid-type", message, at, help)
        return BROKEN_TYPE

    def _cached_compound(self, kind: str, value: dict[str, Json], at: Pointer, depth: int) -> Type:
        """Read a compound type, unless this very object has been read before.

        The compiler gives the same object for every use of a named type. Each use counts towards the limit.
        """
        key = (id(value), depth)
        if key in self._known_types:
            type, parts = self._known_types[key]
            self._count_parts(parts)
            return type
        parts_before = self._type_parts
        type = self._compound(kind, value, at, depth)
        if not self.broken:
            self._known_types[key] = (type, self._type_parts - parts_before)
        return type

    def _compound(self, kind: str, value: dict[str, Json], at: Pointer, depth: int) -> Type:
        inside = (*at, kind)
        if kind == "option":
            return types.Option(self._type(value[kind], inside, depth))
        if kind == "list":
            return types.List(self._type(value[kind], inside, depth))
        if kind == "result":
            sides = self.members(value[kind], inside, "result", (), ("ok", "err"))
            ok = self._optional_type(sides, "ok", inside, depth)
            err = self._optional_type(sides, "err", inside, depth)
            return types.Result(ok, err)
        if value[kind] == []:
            self.error("surface/invalid-type", f"the {kind} type is empty", at, "give it at least one member")
        items = self.items(value, kind, at)
        if kind == "tuple":
            return types.Tuple(tuple(self._type(item, where, depth) for item, where in items))
        if kind == "record":
            fields = self._named_types(items, "record field", ("name", "type"), depth)
            return types.Record(tuple((name, type or BROKEN_TYPE) for name, type in fields))
        if kind == "variant":
            cases = self._named_types(items, "case", ("name",), depth)
            self._count_parts(len(cases))
            return types.Variant(tuple(cases))
        taken: set[str] = set()
        names = tuple(self.name(item, where, taken, "a case") for item, where in items)
        self._count_parts(len(names))
        return types.Enum(names) if kind == "enum" else types.Flags(names)

    def _named_types(
        self, items: Iterable[tuple[Json, Pointer]], noun: str, required: Sequence[str], depth: int
    ) -> list[tuple[str, Type | None]]:
        """Read the fields of a record or the cases of a variant."""
        taken: set[str] = set()
        members = []
        for item, at in items:
            raw = self.members(item, at, noun, required, ("type",))
            name = self.name(raw["name"], (*at, "name"), taken, f"a {noun}")
            members.append((name, self._optional_type(raw, "type", at, depth)))
        return members

    def _optional_type(self, owner: dict[str, Json], key: str, at: Pointer, depth: int) -> Type | None:
        return self._type(owner[key], (*at, key), depth) if key in owner else None

    def _count_parts(self, count: int) -> None:
        """Add to the count of parts, and stop at the limit. Named types can double in size at each level."""
        self._type_parts += count
        if self._type_parts > MAX_TYPE_PARTS:
            message = f"written out, the types here pass the limit of {MAX_TYPE_PARTS:,} parts"
            raise refusal("surface/too-large", message, self.locate(()))
