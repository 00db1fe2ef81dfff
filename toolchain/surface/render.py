"""A view's typed `render`: the name of that export, the type that it returns, and the way back to data.

A surface can say things that WIT cannot, so the two types differ in three ways. A name is respelled in
WIT's style. A section with no data is left out. Flags that are too many for WIT are a list of an enum.
"""

import re
from functools import lru_cache

from toolchain.base.diagnostics import Diagnostic
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Surface
from toolchain.wit.exports import Function, World
from toolchain.wit.types import (
    STRING,
    Enum,
    Flags,
    List,
    Option,
    Record,
    Result,
    Tuple,
    Type,
    Variant,
    type_text,
)

MOST_FLAGS = 32
NO_DATA = Enum(("empty",))
"""Stands for a record with no fields where it cannot be left out, as in a list."""

_WORD = re.compile("[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z0-9]+")


def render_export(id: str) -> str:
    """Name the function that returns the data of the view with this id."""
    name = respelled(id)
    return f"surface:{name}/{name}-view#render"


def render_fault(surface: Surface, world: World) -> Diagnostic | None:
    """Say how the view's typed `render` differs from what its surface needs, if the world has one."""
    if not (function := world.exports.get(render_export(surface.id))):
        return None
    wanted = wit_type(surface.data_type)
    match function:
        case Function((), Result(data, err)) if data and err == STRING:
            if data == wanted:
                return None
            difference = _difference(wanted, data, "data")
        case _:
            difference = "it is not `func() -> result<data, string>`"
    message = f"the typed `render` of `{surface.id}` does not fit the surface: {difference}"
    renew = "write its WIT again with `planish schema SURFACE --wit`"
    if world.binary:
        help = f"build the guest again; if the WIT does not fit either, first {renew}"
    else:
        help = f"{renew}, and then build the guest again"
    return Diagnostic("call/render-mismatch", message, help=help)


def respelled(name: str) -> str:
    """Spell a name as lower-case words joined by `-`: both `dueDate` and `due_date` give `due-date`."""
    return "-".join(_WORD.findall(name)).lower()


class Namespace:
    """Hands out names that differ in more than their hyphens, which some bindings drop."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def claim(self, name: str) -> str:
        """Return the name or, if it is taken, the name with a number after it."""
        key = name.replace("-", "")
        self._uses[key] = self._uses.get(key, 0) + 1
        return name if self._uses[key] == 1 else self.claim(f"{name}{self._uses[key]}")


@lru_cache(maxsize=1024)
def wit_names(names: tuple[str, ...]) -> dict[str, str]:
    """Give each name in one scope its name in WIT. Those that need no respelling choose first."""
    namespace = Namespace()
    in_turn = sorted(names, key=lambda name: respelled(name) != name)
    claimed = {name: namespace.claim(respelled(name)) for name in in_turn}
    return {name: claimed[name] for name in names}


def wit_fields(record: Record) -> dict[str, str]:
    """Give each field that holds data its name in WIT."""
    return wit_names(tuple(name for name, type in record.fields if _holds_data(type)))


def wit_type(type: Type) -> Type:
    """Convert a type of a surface's data to the nearest one that WIT can write."""
    match type:
        case Option(item):
            return Option(wit_type(item))
        case List(item):
            return List(wit_type(item))
        case Tuple(items):
            return Tuple(tuple(map(wit_type, items)))
        case Result(ok, err):
            return Result(ok and wit_type(ok), err and wit_type(err))
        case Record(fields):
            names = wit_fields(type)
            kept = tuple((names[name], wit_type(item)) for name, item in fields if name in names)
            return Record(kept) if kept else NO_DATA
        case Variant(cases):
            names = wit_names(tuple(type.payloads))
            return Variant(tuple((names[name], item and wit_type(item)) for name, item in cases))
        case Enum():
            return Enum(tuple(wit_names(type.names).values()))
        case Flags():
            spelled = tuple(wit_names(type.names).values())
            return Flags(spelled) if len(spelled) <= MOST_FLAGS else List(Enum(spelled))
    return type


def from_wit(type: Type | None, value: Json) -> Json:
    """Convert a canonical value of `wit_type(type)` to a value of `type`."""
    match type:
        case Option(item) if value is not None:
            is_nested = isinstance(item, Option)
            return {"some": from_wit(item, value["some"])} if is_nested else from_wit(item, value)
        case List(item):
            return [from_wit(item, inner) for inner in value]
        case Tuple(items):
            return list(map(from_wit, items, value))
        case Record(fields):
            names = wit_fields(type)
            return {
                name: from_wit(item, value[names[name]] if name in names else None) for name, item in fields
            }
        case Variant() | Result():
            ((case, payload),) = value.items()
            name = _original(tuple(type.payloads), case)
            return {name: from_wit(type.payloads[name], payload)}
        case Enum():
            return _original(type.names, value)
        case Flags():
            return [_original(type.names, flag) for flag in value]
    return value


def _difference(wanted: Type, found: Type, path: str) -> str:
    """Describe the first place at which two different types differ."""
    match wanted, found:
        case (List(ours), List(theirs)) | (Option(ours), Option(theirs)):
            return _difference(ours, theirs, path)
        case Record(), Record():
            wanted_fields = dict(wanted.fields)
            found_fields = dict(found.fields)
            for name in wanted_fields | found_fields:
                if name not in found_fields:
                    return f"it lacks `{path}.{name}`"
                if name not in wanted_fields:
                    return f"it has `{path}.{name}`, which the surface lacks"
                if wanted_fields[name] != found_fields[name]:
                    return _difference(wanted_fields[name], found_fields[name], f"{path}.{name}")
            return f"it has the fields of `{path}` in another order"
    return f"its `{path}` is `{type_text(found)}`, and must be `{type_text(wanted)}`"


def _holds_data(type: Type) -> bool:
    return not isinstance(type, Record) or any(_holds_data(item) for _, item in type.fields)


def _original(names: tuple[str, ...], in_wit: str) -> str:
    return next(name for name, spelled in wit_names(names).items() if spelled == in_wit)
