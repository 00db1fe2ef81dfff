"""The numbers of the component binary format, named as in the component model's `Binary.md`."""

from enum import IntEnum


class Section(IntEnum):
    CUSTOM = 0
    CORE_MODULE = 1
    CORE_INSTANCE = 2
    CORE_TYPE = 3
    COMPONENT = 4
    INSTANCE = 5
    ALIAS = 6
    TYPE = 7
    CANON = 8
    START = 9
    IMPORT = 10
    EXPORT = 11
    VALUE = 12


class Declaration(IntEnum):
    """An entry of a component type or an instance type."""

    CORE_TYPE = 0
    TYPE = 1
    ALIAS = 2
    IMPORT = 3
    EXPORT = 4


class InstanceForm(IntEnum):
    INSTANTIATE = 0
    FROM_EXPORTS = 1


class AliasForm(IntEnum):
    EXPORT = 0
    CORE_EXPORT = 1
    OUTER = 2


class TypeBound(IntEnum):
    EQUAL = 0
    RESOURCE = 1


class NameForm(IntEnum):
    PLAIN = 0
    LEGACY_INTERFACE = 1
    WITH_ATTRIBUTES = 2


class NameAttribute(IntEnum):
    IMPLEMENTS = 0
    VERSION_SUFFIX = 1
    EXTERNAL_ID = 2


class ResultForm(IntEnum):
    ONE = 0
    NAMED = 1


class TypeCode(IntEnum):
    """The first byte of a type that is not a primitive."""

    RESOURCE = 0x3F
    FUNCTION = 0x40
    COMPONENT = 0x41
    INSTANCE = 0x42
    ASYNC_FUNCTION = 0x43
    MAP = 0x63
    FUTURE = 0x65
    STREAM = 0x66
    FIXED_LIST = 0x67
    BORROW = 0x68
    OWN = 0x69
    RESULT = 0x6A
    OPTION = 0x6B
    ENUM = 0x6D
    FLAGS = 0x6E
    TUPLE = 0x6F
    LIST = 0x70
    VARIANT = 0x71
    RECORD = 0x72


PRIMITIVES = {
    0x64: "error-context",
    0x73: "string",
    0x74: "char",
    0x75: "f64",
    0x76: "f32",
    0x77: "u64",
    0x78: "s64",
    0x79: "u32",
    0x7A: "s32",
    0x7B: "u16",
    0x7C: "s16",
    0x7D: "u8",
    0x7E: "s8",
    0x7F: "bool",
}


class CanonOption(IntEnum):
    UTF8 = 0
    UTF16 = 1
    LATIN1_UTF16 = 2
    MEMORY = 3
    REALLOC = 4
    POST_RETURN = 5
    ASYNC = 6
    CALLBACK = 7


CANON_LIFT = 0x00
# The operands that follow each canonical opcode, which is all that is needed to step over one:
# `b` is a byte, `i` an index, `o` a list of options and `r` a function's result.
_CANON_OPCODES = {
    "": "05 0d 1e 1f 22 23 24 25 26 28",
    "b": "06 0c 29 2a 2b 2c 2d 42",
    "bi": "0a 0b 20 21 40",
    "bii": "41",
    "bio": "00 01",
    "i": "02 03 04 0e 13 14 15 1a 1b",
    "ib": "11 12 18 19",
    "ii": "27",
    "io": "0f 10 16 17",
    "o": "1c 1d",
    "ro": "09",
}
CANON_OPERANDS = {
    opcode: operands for operands, opcodes in _CANON_OPCODES.items() for opcode in bytes.fromhex(opcodes)
}


class CoreType(IntEnum):
    MODULE = 0x50
    FUNCTION = 0x60


class ModuleDeclaration(IntEnum):
    IMPORT = 0
    TYPE = 1
    ALIAS = 2
    EXPORT = 3


class CoreItem(IntEnum):
    FUNCTION = 0
    TABLE = 1
    MEMORY = 2
    GLOBAL = 3
    TAG = 4


CORE_MODULE_SORT = 0x11
CORE_NUMBER_TYPES = range(0x7B, 0x80)
CORE_SHORT_REFERENCES = range(0x69, 0x75)
# Each of these two is followed by the type that it refers to.
CORE_LONG_REFERENCES = (0x63, 0x64)

LIMITS_FLAGS = range(0b10000)
LIMITS_HAVE_MAXIMUM = 0b0001
LIMITS_HAVE_PAGE_SIZE = 0b1000
