"""The surface language: its concepts, their ids, how MPS shows them, and what MPS offers in a reference.

This table is the one definition of the language. `definition` gives it to the compiler, and
`python -m toolchain.language.aspects` writes it out as the language module in `models/languages`.

Each row starts with its id, less `FIRST_ID`. A published id is never changed or reused, so a new row
takes the next free number.

A layout is the text that MPS shows for a node. `{name}` is the cell of that feature, and `{name?}` one
that may stay empty. `{alias}` is the concept's alias. A list is an indented block if it has a line to
itself, and is otherwise separated by commas. Features that a layout leaves out are in the inspector.
A concept with no layout has that of the concept that it extends.
"""

from typing import Literal, NamedTuple

ID = "7d1c9e64-3a5b-4f08-b6e2-91c4a8d05f37"
NAME = "planish.surface"
VERSION = 0
FIRST_ID = 6417302958841730000

Cardinality = Literal["0..1", "1", "0..n", "1..n"]


class Implements(NamedTuple):
    id: int
    interface: str


class Value(NamedTuple):
    """A property."""

    id: int
    name: str
    type: str = "string"


class Child(NamedTuple):
    id: int
    name: str
    target: str
    cardinality: Cardinality


class Refers(NamedTuple):
    id: int
    name: str
    target: str
    cardinality: Cardinality
    within_root: bool = False
    """Whether MPS offers only nodes of the same root. Otherwise it offers the model and its imports."""


Feature = Value | Child | Refers


class Concept(NamedTuple):
    id: int
    name: str
    description: str
    members: tuple[Implements | Feature, ...] = ()
    kind: Literal["concrete", "root", "abstract", "interface"] = "concrete"
    extends: str = "BaseConcept"
    alias: str = ""
    """What an author types to make one. Without it, they type the name of what the concept refers to."""
    layout: str = ""
    folder: str = ""
    """Where MPS lists the declaration."""

    @property
    def features(self) -> list[Feature]:
        """The features that it declares itself."""
        return [member for member in self.members if not isinstance(member, Implements)]

    @property
    def parents(self) -> list[str]:
        interfaces = [member.interface for member in self.members if isinstance(member, Implements)]
        return interfaces if self.kind == "interface" else [self.extends, *interfaces]


class Enum(NamedTuple):
    id: int
    name: str
    members: dict[int, str]
    """Names by id. The first is the default."""
    folder: str = ""


def _type(id: int, alias: str, description: str, *members: Feature, layout: str = "") -> Concept:
    """Declare a kind of type. One with no members is primitive."""
    folder = "types" if members else "types.primitive"
    name = f"{alias.capitalize()}Type"
    return Concept(id, name, description, members, extends="Type", alias=alias, layout=layout, folder=folder)


# fmt: off
TABLE: tuple[Concept | Enum, ...] = (
    Concept(1, "Surface", "one screen of a plugin; its name is the surface id", (
        Implements(2, "INamedConcept"),
        Value(3, "title"),
        Value(4, "meaning"),
        Child(5, "sections", "Section", "0..n"),
    ), kind="root", alias="surface", layout="""
        surface {name} "{title}"
          {sections}
    """),
    Concept(6, "IDescribed", "has a name, a label for people and a meaning for agents", (
        Implements(7, "INamedConcept"),
        Value(8, "label"),
        Value(9, "meaning"),
    ), kind="interface"),
    Concept(10, "IMember", "a part of the data that an intent can depend on", (
        Implements(11, "IDescribed"),
        Value(12, "empty"),
    ), kind="interface"),
    Concept(13, "Section", "a group of fields, or a collection of rows", (
        Implements(14, "IMember"),
        Value(15, "collection", "boolean"),
        Child(16, "fields", "Field", "0..n"),
        Child(17, "sections", "Section", "0..n"),
        Child(18, "intents", "Intent", "0..n"),
        Value(93, "table", "boolean"),
    ), alias="section", layout="""
        section {name} "{label?}" collection: {collection}
          {fields}
          {sections}
          {intents}
    """),
    Concept(19, "Field", "one typed value that the plugin reports", (
        Implements(20, "IMember"),
        Value(21, "role", "FieldRole"),
        Child(22, "type", "Type", "1"),
        Implements(94, "IStyled"),
    ), alias="field", layout='{name} "{label?}" {role}: {type}'),
    Enum(23, "FieldRole", {24: "plain", 25: "title", 26: "status", 27: "hidden"}),

    Concept(28, "Intent", "something that a person or an agent can do, bound to an exported function", (
        Implements(29, "IDescribed"),
        Value(30, "call"),
        Refers(31, "when", "IMember", "0..1", within_root=True),
        Child(32, "context", "Parameter", "0..n"),
        Value(95, "confirm"),
        Child(96, "is", "CaseReference", "0..n"),
    ), alias="intent", folder="intents", layout="""
        intent {name} "{label}" when {when?} is {is}
          calls {call}
          {context}
    """),
    Concept(33, "Parameter", "one argument of the call", (
        Implements(34, "IDescribed"),
    ), kind="abstract", folder="intents"),
    Concept(35, "BoundParameter", "an argument taken from a field, whose type it has", (
        Refers(36, "field", "Field", "1", within_root=True),
    ), extends="Parameter", alias="bound", folder="intents", layout="bound {name} = {field}"),
    Concept(37, "InputParameter", "an argument that the user gives; the default is written as JSON", (
        Value(38, "defaultValue"),
        Child(39, "type", "Type", "1"),
        Implements(97, "IStyled"),
        Value(98, "min"),
        Value(99, "max"),
        Refers(100, "initial", "Field", "0..1", within_root=True),
        Refers(101, "choices", "Field", "0..1", within_root=True),
    ), extends="Parameter", alias="input", folder="intents", layout="""
        input {name} "{label?}": {type} = {defaultValue?}
    """),
    Concept(40, "ConstantParameter", "an argument that is always the same, written as JSON", (
        Value(41, "value"),
        Child(42, "type", "Type", "1"),
    ), extends="Parameter", alias="constant", folder="intents", layout="constant {name}: {type} = {value}"),

    Concept(43, "TypeDefinition", "a named type that surfaces in any model can share", (
        Implements(44, "INamedConcept"),
        Child(45, "type", "Type", "1"),
    ), kind="root", alias="type", folder="types", layout="type {name} = {type}"),
    Concept(46, "Type", "a WIT value type", kind="abstract", folder="types", layout="{alias}"),
    Concept(47, "NamedType", "a use of a type definition", (
        Refers(48, "definition", "TypeDefinition", "1"),
    ), extends="Type", folder="types", layout="{definition}"),
    _type(49, "option", "a value or none",
        Child(50, "item", "Type", "1"),
        layout="{alias}<{item}>"),
    _type(51, "list", "any number of values of one type",
        Child(52, "item", "Type", "1"),
        layout="{alias}<{item}>"),
    _type(53, "tuple", "a fixed row of values",
        Child(54, "items", "Type", "1..n"),
        layout="{alias}<{items}>"),
    _type(55, "record", "named values",
        Child(56, "fields", "RecordField", "1..n"),
        layout="{alias}\n  {fields}"),
    Concept(57, "RecordField", "one named value of a record", (
        Implements(58, "INamedConcept"),
        Child(59, "type", "Type", "1"),
    ), alias="field", folder="types", layout="{name}: {type}"),
    _type(60, "enum", "one of some names",
        Child(61, "cases", "Case", "1..n"),
        layout="{alias}({cases})"),
    _type(62, "flags", "any of some names",
        Child(63, "cases", "Case", "1..n"),
        layout="{alias}({cases})"),
    Concept(64, "Case", "one name of an enum or of flags", (
        Implements(65, "INamedConcept"),
        Implements(102, "ICase"),
    ), alias="case", folder="types", layout="{name}"),
    _type(66, "variant", "one of some cases, each with its own payload",
        Child(67, "cases", "VariantCase", "1..n"),
        layout="{alias}\n  {cases}"),
    Concept(68, "VariantCase", "one case of a variant, with a payload if it has a type", (
        Implements(69, "INamedConcept"),
        Child(70, "type", "Type", "0..1"),
        Implements(103, "ICase"),
    ), alias="case", folder="types", layout="{name}: {type?}"),
    _type(71, "result", "success or failure, each with an optional payload",
        Child(72, "ok", "Type", "0..1"),
        Child(73, "err", "Type", "0..1"),
        layout="{alias}<{ok?}, {err?}>"),
    _type(74, "bool", "true or false"),
    _type(75, "string", "Unicode text"),
    _type(76, "char", "one Unicode scalar value"),
    _type(77, "u8", "an unsigned 8-bit integer"),
    _type(78, "u16", "an unsigned 16-bit integer"),
    _type(79, "u32", "an unsigned 32-bit integer"),
    _type(80, "u64", "an unsigned 64-bit integer"),
    _type(81, "s8", "a signed 8-bit integer"),
    _type(82, "s16", "a signed 16-bit integer"),
    _type(83, "s32", "a signed 32-bit integer"),
    _type(84, "s64", "a signed 64-bit integer"),
    _type(85, "f32", "a finite 32-bit float"),
    _type(86, "f64", "a finite 64-bit float"),

    Concept(87, "IStyled", "says how its value reads", (
        Value(104, "format", "Format"),
        Value(105, "unit"),
        Value(106, "decimals", "integer"),
        Child(107, "cases", "CaseStyle", "0..n"),
    ), kind="interface", folder="styles"),
    Enum(88, "Format", {
        108: "plain", 109: "multiline", 110: "code", 111: "secret", 112: "url",
        113: "date", 114: "timestamp", 115: "percent", 116: "bytes",
    }, folder="styles"),
    # A case may belong to a type definition in another root, so no reference to one is `within_root`.
    Concept(89, "ICase", "a case of an enum, flags or a variant", (
        Implements(117, "INamedConcept"),
    ), kind="interface", folder="styles"),
    Concept(90, "CaseStyle", "how one case reads", (
        Value(118, "label"),
        Value(119, "tone", "Tone"),
        Refers(120, "case", "ICase", "1"),
    ), alias="style", folder="styles", layout='{case} "{label?}" {tone}'),
    Enum(91, "Tone", {121: "plain", 122: "good", 123: "warning", 124: "bad", 125: "info"}, folder="styles"),
    Concept(92, "CaseReference", "a case for which the button of an intent shows", (
        Refers(126, "case", "ICase", "1"),
    ), folder="intents", layout="{case}"),
)
# fmt: on

CONCEPTS = {row.name: row for row in TABLE if isinstance(row, Concept)}
ENUMS = {row.name: row for row in TABLE if isinstance(row, Enum)}


def ancestry(name: str) -> list[str]:
    """The names of a concept and of all that it extends or implements, nearest first."""
    found = [name]
    for current in found:
        if current in CONCEPTS:
            found += [parent for parent in CONCEPTS[current].parents if parent not in found]
    return found
