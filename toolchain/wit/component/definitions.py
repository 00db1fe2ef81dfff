"""Decode the entries that hold no scope of their own: value types, function types and built-ins.

A resource gets its name only when the outermost component imports or exports it. So a value
type stays a `Shape` until the whole file has been read.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from toolchain.wit.component import opcodes
from toolchain.wit.component.cursor import MAX_DEPTH, Cursor, too_complex
from toolchain.wit.component.opcodes import (
    CanonOption,
    CoreItem,
    CoreType,
    ModuleDeclaration,
    ResultForm,
    TypeCode,
)


class Resource:
    """A resource type, which has nothing but its identity."""


@dataclass(frozen=True, eq=False)
class Shape:
    """A value type whose resources have no names yet."""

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
    is_async: bool


_PRIMITIVES = {code: Shape(name) for code, name in opcodes.PRIMITIVES.items()}
_OPTIONS_WITH_AN_INDEX = (
    CanonOption.MEMORY,
    CanonOption.REALLOC,
    CanonOption.POST_RETURN,
    CanonOption.CALLBACK,
)
_CORE_VALUE_TYPES = (
    *opcodes.CORE_NUMBER_TYPES,
    *opcodes.CORE_SHORT_REFERENCES,
    *opcodes.CORE_LONG_REFERENCES,
)


@dataclass
class Definitions:
    cursor: Cursor
    type_at: Callable[[int], object]

    def type(self, code: int) -> Shape | Signature | Resource:
        """Read the type that starts with the byte `code`."""
        cursor = self.cursor
        match code:
            case TypeCode.RECORD:
                return self._members("record", cursor.each(self._field))
            case TypeCode.VARIANT:
                return self._members("variant", cursor.each(self._case))
            case TypeCode.LIST:
                return self._shape("list", [self._value()])
            case TypeCode.OPTION:
                return self._shape("option", [self._value()])
            case TypeCode.FIXED_LIST:
                return self._shape("fixed-list", [self._value()], length=cursor.number())
            case TypeCode.TUPLE:
                return self._shape("tuple", cursor.each(self._value))
            case TypeCode.FLAGS:
                return Shape("flags", names=tuple(cursor.each(cursor.name)))
            case TypeCode.ENUM:
                return Shape("enum", names=tuple(cursor.each(cursor.name)))
            case TypeCode.RESULT:
                return self._shape("result", [cursor.optional(self._value), cursor.optional(self._value)])
            case TypeCode.OWN:
                return Shape("own", resource=self._resource())
            case TypeCode.BORROW:
                return Shape("borrow", resource=self._resource())
            case TypeCode.STREAM:
                return self._shape("stream", [cursor.optional(self._value)])
            case TypeCode.FUTURE:
                return self._shape("future", [cursor.optional(self._value)])
            case TypeCode.MAP:
                return self._shape("map", [self._value(), self._value()])
            case TypeCode.RESOURCE:
                self._core_value()  # Its representation.
                cursor.optional(cursor.number)  # Its destructor.
                return Resource()
            case TypeCode.FUNCTION | TypeCode.ASYNC_FUNCTION:
                return Signature(cursor.each(self._field), self._result(), code == TypeCode.ASYNC_FUNCTION)
        if code not in _PRIMITIVES:
            raise cursor.unsupported("type", code)
        return _PRIMITIVES[code]

    def canon(self) -> Signature | None:
        """Read a canonical definition. Returns the type of a lifted function, and None for any other."""
        cursor = self.cursor
        opcode = cursor.choice("canonical opcode", opcodes.CANON_OPERANDS)
        for operand in opcodes.CANON_OPERANDS[opcode]:
            match operand:
                case "b":
                    cursor.byte()
                case "i":
                    cursor.number()
                case "o":
                    cursor.each(self._option)
                case "r":
                    self._result()
        return self.signature() if opcode == opcodes.CANON_LIFT else None

    def signature(self) -> Signature:
        signature = self.type_at(self.cursor.number())
        if not isinstance(signature, Signature):
            raise self.cursor.malformed("a function's type is not a function type")
        return signature

    def skip_core_type(self, in_module: bool = False) -> None:
        known = (CoreType.FUNCTION,) if in_module else tuple(CoreType)
        if self.cursor.choice("core type", known) == CoreType.MODULE:
            self.cursor.each(self._module_declaration)
        else:
            self.cursor.each(self._core_value)  # The parameters.
            self.cursor.each(self._core_value)  # The results.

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
            # Read as a signed number, a primitive's one byte comes out 0x80 too low.
            code = index + 0x80
            if code not in _PRIMITIVES:
                raise self.cursor.unsupported("value type", code % 0x80)
            return _PRIMITIVES[code]
        shape = self.type_at(index)
        if not isinstance(shape, Shape):
            raise self.cursor.malformed(f"type {index} is not a value type")
        return shape

    def _resource(self) -> Resource:
        resource = self.type_at(self.cursor.number())
        if not isinstance(resource, Resource):
            raise self.cursor.malformed("a handle's type is not a resource")
        return resource

    def _field(self) -> tuple[str, Shape]:
        return self.cursor.name(), self._value()

    def _case(self) -> tuple[str, Shape | None]:
        case = self.cursor.name(), self.cursor.optional(self._value)
        self.cursor.choice("case refinement", (0,))
        return case

    def _result(self) -> Shape | None:
        if self.cursor.member("result form", ResultForm) == ResultForm.ONE:
            return self._value()
        self.cursor.choice("count of named results", (0,))
        return None

    def _option(self) -> None:
        if self.cursor.member("canonical option", CanonOption) in _OPTIONS_WITH_AN_INDEX:
            self.cursor.number()

    def _core_value(self) -> None:
        if self.cursor.choice("core value type", _CORE_VALUE_TYPES) in opcodes.CORE_LONG_REFERENCES:
            self.cursor.number()

    def _module_declaration(self) -> None:
        cursor = self.cursor
        match cursor.member("module declaration", ModuleDeclaration):
            case ModuleDeclaration.IMPORT:
                cursor.name()
                self._core_extern()
            case ModuleDeclaration.TYPE:
                self.skip_core_type(in_module=True)
            case ModuleDeclaration.ALIAS:
                # A sort and a form, then how many scopes outwards, and an index there.
                cursor.skip(2)
                cursor.number()
                cursor.number()
            case ModuleDeclaration.EXPORT:
                self._core_extern()

    def _core_extern(self) -> None:
        cursor = self.cursor
        cursor.name()
        match cursor.member("core item", CoreItem):
            case CoreItem.FUNCTION:
                cursor.number()
            case CoreItem.TABLE:
                self._core_value()
                self._limits()
            case CoreItem.MEMORY:
                self._limits()
            case CoreItem.GLOBAL:
                self._core_value()
                cursor.byte()
            case CoreItem.TAG:
                cursor.byte()
                cursor.number()

    def _limits(self) -> None:
        flags = self.cursor.choice("kind of limits", opcodes.LIMITS_FLAGS)
        self.cursor.number(bits=64)  # The minimum.
        if flags & opcodes.LIMITS_HAVE_MAXIMUM:
            self.cursor.number(bits=64)
        if flags & opcodes.LIMITS_HAVE_PAGE_SIZE:
            self.cursor.number(bits=64)
