"""WIT's value types.

Types compare by structure: the name under which one was declared does not count, while
the names and order of fields and cases do.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

from toolchain.formats.jsontext import Json

INTEGERS = {
    **{f"u{bits}": range(2**bits) for bits in (8, 16, 32, 64)},
    **{f"s{bits}": range(-(2 ** (bits - 1)), 2 ** (bits - 1)) for bits in (8, 16, 32, 64)},
}
FLOATS = ("f32", "f64")
_MOST_SHOWN_MEMBERS = 8


@dataclass(frozen=True)
class Primitive:
    """A bool, a number, a character or a string."""

    name: str


@dataclass(frozen=True)
class Special(Primitive):
    """A type that a function can have but a surface cannot, so no value is ever read as one.

    `name` is `own`, `borrow`, `stream`, `future`, `map`, `fixed-list` or `error-context`.
    """

    items: tuple["Type", ...] = ()
    detail: str | int | None = None
    """A handle's resource, or a fixed list's length."""


@dataclass(frozen=True)
class Option:
    """An item, or none."""

    item: "Type"


@dataclass(frozen=True)
class List:
    """Any number of items of one type."""

    item: "Type"


@dataclass(frozen=True)
class Tuple:
    """A fixed row of items, each of its own type."""

    items: tuple["Type", ...]


@dataclass(frozen=True)
class Record:
    """Fields, each with a name and a type."""

    fields: tuple[tuple[str, "Type"], ...]


@dataclass(frozen=True)
class _Names:
    """A type that is no more than the names of its cases."""

    names: tuple[str, ...]

    @cached_property
    def payloads(self) -> Mapping[str, None]:
        """The cases by name, as a variant gives its own. None of them has a payload."""
        return dict.fromkeys(self.names)


class Enum(_Names):
    """One of the names."""


class Flags(_Names):
    """Any set of the names."""


@dataclass(frozen=True)
class Variant:
    """One of the cases, each of which has a name and may have a payload."""

    cases: tuple[tuple[str, "Type | None"], ...]

    @cached_property
    def payloads(self) -> Mapping[str, "Type | None"]:
        return dict(self.cases)


@dataclass(frozen=True)
class Result:
    """A variant whose cases are `ok` and `err`."""

    ok: "Type | None"
    err: "Type | None"

    @property
    def cases(self) -> tuple[tuple[str, "Type | None"], ...]:
        return (("ok", self.ok), ("err", self.err))

    @property
    def payloads(self) -> Mapping[str, "Type | None"]:
        return dict(self.cases)


Type = Primitive | Option | List | Tuple | Record | Enum | Flags | Variant | Result

PRIMITIVES = {name: Primitive(name) for name in ("bool", "string", "char", *INTEGERS, *FLOATS)}
BOOL = PRIMITIVES["bool"]
STRING = PRIMITIVES["string"]


def assemble(kind: str, items: Sequence[Type | None], names: tuple[str, ...], length: int | None) -> Type:
    """The type that WIT calls `kind`, from the types of its items and the names of its members."""
    present = tuple(item for item in items if item)
    match kind:
        case "list" if length:
            return Special("fixed-list", present, length)
        case "list":
            return List(present[0])
        case "option":
            return Option(present[0])
        case "tuple":
            return Tuple(present)
        case "result":
            # `result` and `result<T>` have fewer than two items.
            ok, err, *_ = (*items, None, None)
            return Result(ok, err)
        case "record":
            return Record(tuple(zip(names, present, strict=True)))
        case "variant":
            return Variant(tuple(zip(names, items, strict=True)))
        case "enum":
            return Enum(names)
        case "flags":
            return Flags(names)
    return PRIMITIVES.get(kind) or Special(kind, present, length)


def first_special(type: Type | None) -> Special | None:
    """Find a part of the type that JSON has no values for, such as a handle or a stream."""
    parts: Iterable[Type | None] = ()
    match type:
        case Special():
            return type
        case Option() | List():
            parts = [type.item]
        case Tuple():
            parts = type.items
        case Record():
            parts = (item for _, item in type.fields)
        case Variant() | Result():
            parts = (item for _, item in type.cases)
    return next(filter(None, map(first_special, parts)), None)


def type_json(type: Type) -> Json:
    """The type as surface JSON writes it."""
    match type:
        case Special("own" | "borrow"):
            return {type.name: type.detail}
        case Special("stream" | "future"):
            return {type.name: type_json(type.items[0]) if type.items else None}
        case Special("map"):
            return {"map": {"key": type_json(type.items[0]), "value": type_json(type.items[1])}}
        case Special("fixed-list"):
            return {"fixed-list": {"type": type_json(type.items[0]), "length": type.detail}}
        case Primitive():
            return type.name
        case Option():
            return {"option": type_json(type.item)}
        case List():
            return {"list": type_json(type.item)}
        case Tuple():
            return {"tuple": [type_json(item) for item in type.items]}
        case Record():
            return {"record": [_member_json(name, item) for name, item in type.fields]}
        case Enum():
            return {"enum": list(type.names)}
        case Flags():
            return {"flags": list(type.names)}
        case Variant():
            return {"variant": [_member_json(name, payload) for name, payload in type.cases]}
        case Result():
            return {"result": {name: type_json(payload) for name, payload in type.cases if payload}}


def type_text(type: Type, depth: int = 3) -> str:
    """The type much as WIT writes it, cut short below `depth` levels so that it fits a message."""

    def inner(item: Type) -> str:
        return type_text(item, depth - 1) if depth > 0 or item in PRIMITIVES.values() else "..."

    def joined(parts: Iterable[str]) -> str:
        shown = list(islice(parts, _MOST_SHOWN_MEMBERS + 1))
        if len(shown) > _MOST_SHOWN_MEMBERS:
            shown[_MOST_SHOWN_MEMBERS - 1 :] = ["..."]
        return ", ".join(shown)

    match type:
        case Special() if type.items or type.detail:
            parts = [*map(inner, type.items), *([str(type.detail)] if type.detail else [])]
            return f"{type.name.removeprefix('fixed-')}<{joined(parts)}>"
        case Primitive():
            return type.name
        case Option():
            return f"option<{inner(type.item)}>"
        case List():
            return f"list<{inner(type.item)}>"
        case Tuple():
            return f"tuple<{joined(map(inner, type.items))}>"
        case Record():
            fields = (f"{name}: {inner(item)}" for name, item in type.fields)
            return f"record {{ {joined(fields)} }}"
        case Enum():
            return f"enum {{ {joined(type.names)} }}"
        case Flags():
            return f"flags {{ {joined(type.names)} }}"
        case Variant():
            cases = (f"{name}({inner(payload)})" if payload else name for name, payload in type.cases)
            return f"variant {{ {joined(cases)} }}"
        case Result():
            ok = inner(type.ok) if type.ok else "_"
            if type.err:
                return f"result<{ok}, {inner(type.err)}>"
            return f"result<{ok}>" if type.ok else "result"


def _member_json(name: str, type: Type | None) -> Json:
    return {"name": name} if type is None else {"name": name, "type": type_json(type)}
