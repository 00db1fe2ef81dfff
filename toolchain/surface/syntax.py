"""The parts of surface JSON that need no context: names, texts and types.

A type with a mistake in it becomes `BROKEN_TYPE`, about which no later rule complains.
"""

import re

from toolchain.base.diagnostics import Findings, clipped, refusal, suggest
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.shapes import ShapeReader
from toolchain.mps.markup import NOT_XML
from toolchain.wit import types
from toolchain.wit.types import Type

NAME = re.compile("[A-Za-z][A-Za-z0-9_-]*")
MAX_TYPE_DEPTH = 32
MAX_TYPE_PARTS = 100_000

BROKEN_TYPE = types.Primitive("?")

_KINDS = ("option", "list", "tuple", "record", "enum", "flags", "variant", "result")


class Syntax(ShapeReader):
    WRONG_TYPE, UNKNOWN_KEY, MISSING_KEY = "surface/wrong-type", "surface/unknown-key", "surface/missing-key"

    def __init__(self, locate: Locate, findings: Findings | None = None) -> None:
        super().__init__(locate, findings)
        self._type_parts = 0
        self._shared: dict[tuple[int, int], tuple[Type, int]] = {}

    def text(self, owner: dict[str, Json], key: str, at: Pointer) -> str | None:
        if key not in owner or not self.is_a(str, "a string", owner[key], (*at, key)):
            return None
        text: str = owner[key]
        if not text:
            message = f"`{key}` is empty"
            self.error("surface/invalid-text", message, (*at, key), "write something, or leave it out")
        elif illegal := NOT_XML.search(text):
            message = f"`{key}` holds U+{ord(illegal[0]):04X}, which an MPS model cannot store"
            self.error("surface/invalid-text", message, (*at, key))
        return text

    def name(self, value: Json, at: Pointer, taken: set[str], noun: str) -> str:
        """A name that joins the namespace `taken`. Empty if there is none to read."""
        if not self.is_a(str, "a name", value, at):
            return ""
        name: str = value
        if not NAME.fullmatch(name):
            help = "start with an ASCII letter, and go on with letters, digits, `_` and `-`"
            self.error("surface/invalid-name", f"`{clipped(name)}` is not a valid name", at, help)
        elif name in taken:
            self.error("surface/duplicate-name", f"there is already {noun} named `{name}`", at, "rename one")
        taken.add(name)
        return name

    def type(self, value: Json, at: Pointer) -> Type:
        """A type, or `BROKEN_TYPE` if any part of it is wrong."""
        broken_before, self.broken = self.broken, False
        type = self._type(value, at, 0)
        type = BROKEN_TYPE if self.broken else type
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
                return self._once(kind, value, at, depth + 1)
            message = "a type object has exactly one key, which names its kind"
            self.error("surface/invalid-type", message, at, suggest(kind if len(value) == 1 else "", _KINDS))
        return BROKEN_TYPE

    def _once(self, kind: str, value: dict[str, Json], at: Pointer, depth: int) -> Type:
        """Every use of a named type is the same object, which is read once and counted each time."""
        if known := self._shared.get((id(value), depth)):
            self._count_parts(known[1])
            return known[0]
        before = self._type_parts
        type = self._compound(kind, value, at, depth)
        if not self.broken:
            self._shared[id(value), depth] = (type, self._type_parts - before)
        return type

    def _compound(self, kind: str, value: dict[str, Json], at: Pointer, depth: int) -> Type:
        def part(owner: dict[str, Json], key: str, at: Pointer) -> Type | None:
            return self._type(owner[key], (*at, key), depth) if key in owner else None

        if kind in ("option", "list"):
            item = self._type(value[kind], (*at, kind), depth)
            return types.Option(item) if kind == "option" else types.List(item)
        if kind == "result":
            sides = self.members(value[kind], (*at, kind), "result", (), ("ok", "err"))
            return types.Result(part(sides, "ok", (*at, kind)), part(sides, "err", (*at, kind)))
        if value[kind] == []:
            self.error("surface/invalid-type", f"the {kind} type is empty", at, "give it at least one member")
        items = self.items(value, kind, at)
        taken: set[str] = set()
        if kind == "tuple":
            return types.Tuple(tuple(self._type(item, where, depth) for item, where in items))
        if kind in ("enum", "flags"):
            names = tuple(self.name(item, where, taken, "a case") for item, where in items)
            self._count_parts(len(names))
            return types.Enum(names) if kind == "enum" else types.Flags(names)
        noun, required = ("record field", ("name", "type")) if kind == "record" else ("case", ("name",))
        cases = []
        for item, where in items:
            case = self.members(item, where, noun, required, ("type",))
            name = self.name(case["name"], (*where, "name"), taken, f"a {noun}")
            cases.append((name, part(case, "type", where)))
        if kind == "variant":
            self._count_parts(len(cases))
            return types.Variant(tuple(cases))
        return types.Record(tuple((name, type or BROKEN_TYPE) for name, type in cases))

    def _count_parts(self, count: int) -> None:
        """Named types can double at each level, so the work is bounded by what they expand to."""
        self._type_parts += count
        if self._type_parts > MAX_TYPE_PARTS:
            message = f"written out, the types here pass the limit of {MAX_TYPE_PARTS:,} parts"
            raise refusal("surface/too-large", message, self.locate(()))
