"""Decode the entries that hold no scope of their own: value types, function types and built-ins.

A resource gets its name only when the outermost component imports or exports it. So a value
type stays a `Shape` until the whole file has been read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolchain.wit.component.cursor import MAX_DEPTH, Cursor, too_complex


class Resource:
    """A resource type, which has nothing but its identity."""


@dataclass(frozen=True, eq=False)
class Shape:
    kind: str
    items: Sequence["Shape | None"] = ()
    names: tuple[str, ...] = ()
    length: int | None = None
    resource: Resource | None = None
    depth: int = 0


@dataclass(frozen=True, eq=False)
class Signature:
    params: list[tuple[str, Shape]]
    result: Shape | None


_NAMES = ("bool", "s8", "u8", "s16", "u16", "s32", "u32", "s64", "u64", "f32", "f64", "char", "string")
_PRIMITIVES = {0x7F - n: Shape(name) for n, name in enumerate(_NAMES)} | {0x64: Shape("error-context")}

# The operands of each built-in: `b` is a byte, `i` an index, `o` options and `r` a function's result.
_BUILT_INS = {
    opcode: operands
    for operands, opcodes in {
        "": "05 0d 1e 1f 22 23 24 25 26 28",
        "b": "06 0c 29 2a 2b 2c 2d 42",
        "bi": "0a 0b 20 21 40",
        "bii": "41",
        "bio": "01",
        "i": "02 03 04 0e 13 14 15 1a 1b",
        "ib": "11 12 18 19",
        "ii": "27",
        "io": "0f 10 16 17",
        "o": "1c 1d",
        "ro": "09",
    }.items()
    for opcode in bytes.fromhex(opcodes)
}


@dataclass
class Definitions:
    cursor: Cursor
    type_at: Callable[[int], object]

    def type(self, code: int) -> Shape | Signature | Resource:
        cursor = self.cursor
        match code:
            case 0x72:
                return self._members("record", cursor.each(self._field))
            case 0x71:
                return self._members("variant", cursor.each(self._case))
            case 0x70 | 0x6B:
                return self._shape("list" if code == 0x70 else "option", [self._value()])
            case 0x67:
                return self._shape("fixed-list", [self._value()], length=cursor.number())
            case 0x6F:
                return self._shape("tuple", cursor.each(self._value))
            case 0x6E | 0x6D:
                return Shape("flags" if code == 0x6E else "enum", names=tuple(cursor.each(cursor.name)))
            case 0x6A:
                return self._shape("result", [cursor.optional(self._value), cursor.optional(self._value)])
            case 0x69 | 0x68:
                resource = self.type_at(cursor.number())
                if not isinstance(resource, Resource):
                    raise cursor.malformed("a handle's type is not a resource")
                return Shape("own" if code == 0x69 else "borrow", resource=resource)
            case 0x66 | 0x65:
                return self._shape("stream" if code == 0x66 else "future", [cursor.optional(self._value)])
            case 0x63:
                return self._shape("map", [self._value(), self._value()])
            case 0x3F:
                self._core_value()
                cursor.optional(cursor.number)
                return Resource()
            case 0x40 | 0x43:
                return Signature(cursor.each(self._field), self._result())
        if code not in _PRIMITIVES:
            raise cursor.unsupported("type", code)
        return _PRIMITIVES[code]

    def canon(self) -> Signature | None:
        """The type of a lifted function. Every other entry makes a core function, and is skipped."""
        cursor = self.cursor
        opcode = cursor.choice("canonical opcode", 0, *_BUILT_INS)
        for operand in _BUILT_INS.get(opcode, "bio"):
            if operand == "o":
                cursor.each(self._option)
            else:
                {"b": cursor.byte, "i": cursor.number, "r": self._result}[operand]()
        return self.signature() if opcode == 0 else None

    def signature(self) -> Signature:
        signature = self.type_at(self.cursor.number())
        if not isinstance(signature, Signature):
            raise self.cursor.malformed("a function's type is not a function type")
        return signature

    def skip_core_type(self, in_module: bool = False) -> None:
        known = (0x60,) if in_module else (0x60, 0x50)
        if self.cursor.choice("core type", *known) == 0x50:
            self.cursor.each(self._module_declaration)
        else:
            self.cursor.each(self._core_value)
            self.cursor.each(self._core_value)

    def _shape(
        self, kind: str, items: Sequence[Shape | None], names: tuple[str, ...] = (), length: int | None = None
    ) -> Shape:
        depth = 1 + max((item.depth for item in items if item), default=0)
        if depth > MAX_DEPTH:
            raise too_complex(self.cursor.file, f"a type nests more than {MAX_DEPTH} levels deep")
        return Shape(kind, items, names, length, depth=depth)

    def _members(self, kind: str, members: Sequence[tuple[str, Shape | None]]) -> Shape:
        return self._shape(kind, [item for _, item in members], tuple(name for name, _ in members))

    def _value(self) -> Shape:
        index = self.cursor.number(signed=True)
        if index < 0:
            if index + 0x80 not in _PRIMITIVES:
                raise self.cursor.unsupported("value type", index & 0x7F)
            return _PRIMITIVES[index + 0x80]
        shape = self.type_at(index)
        if not isinstance(shape, Shape):
            raise self.cursor.malformed(f"type {index} is not a value type")
        return shape

    def _field(self) -> tuple[str, Shape]:
        return self.cursor.name(), self._value()

    def _case(self) -> tuple[str, Shape | None]:
        case = self.cursor.name(), self.cursor.optional(self._value)
        self.cursor.choice("case refinement", 0)
        return case

    def _result(self) -> Shape | None:
        if self.cursor.choice("result form", 0, 1) == 0:
            return self._value()
        self.cursor.choice("count of named results", 0)
        return None

    def _option(self) -> None:
        if self.cursor.choice("canonical option", *range(8)) in (3, 4, 5, 7):
            self.cursor.number()

    def _core_value(self) -> None:
        if self.cursor.choice("core value type", 0x63, 0x64, *range(0x69, 0x75), *range(0x7B, 0x80)) < 0x69:
            self.cursor.number()

    def _module_declaration(self) -> None:
        cursor = self.cursor
        match cursor.choice("module declaration", 0, 1, 2, 3):
            case 0:
                cursor.name()
                self._core_extern()
            case 1:
                self.skip_core_type(in_module=True)
            case 2:
                cursor.skip(2)
                cursor.number()
                cursor.number()
            case 3:
                self._core_extern()

    def _core_extern(self) -> None:
        cursor = self.cursor
        cursor.name()
        match cursor.choice("core item", 0, 1, 2, 3, 4):
            case 0:
                cursor.number()
            case 1:
                self._core_value()
                self._limits()
            case 2:
                self._limits()
            case 3:
                self._core_value()
                cursor.byte()
            case 4:
                cursor.byte()
                cursor.number()

    def _limits(self) -> None:
        flags = self.cursor.choice("kind of limits", *range(16))
        # After the minimum, bit 0 adds a maximum and bit 3 a page size.
        for _ in range(1 + (flags & 0b1001).bit_count()):
            self.cursor.number(bits=64)
