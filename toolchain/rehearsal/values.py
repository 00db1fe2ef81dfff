"""Canonical JSON values to wasmtime's and back.

wasmtime wraps an integer that does not fit, so a value is always checked before it crosses.
"""

from typing import Any

from wasmtime import component as wasm

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate
from toolchain.wit import types
from toolchain.wit.types import Type
from toolchain.wit.values import read_value


def to_guest(type: Type, value: Json, locate: Locate = jsontext.by_pointer) -> Any:
    """Check a value and convert it for wasmtime. Pass the result to a guest within `tagged_cases`."""
    return _lower(type, read_value(type, value, locate))


def from_guest(type: Type, value: Any) -> Json:
    """Convert a guest's value to canonical JSON. Raises `Refused` for a float that JSON cannot hold."""
    return read_value(type, _lift(type, value))


def is_plain(type: Type | None) -> bool:
    """Whether JSON has values for the type. It has none for a handle or a stream, for example."""
    return types.first_special(type) is None


def type_of(theirs: wasm.ValType) -> Type:
    """Convert one of wasmtime's types to ours."""

    def optional(item: wasm.ValType | None) -> Type | None:
        return None if item is None else type_of(item)

    match theirs:
        case wasm.OptionType():
            return types.Option(type_of(theirs.payload))
        case wasm.ListType():
            return types.List(type_of(theirs.element))
        case wasm.TupleType():
            return types.Tuple(tuple(map(type_of, theirs.elements)))
        case wasm.RecordType():
            return types.Record(tuple((name, type_of(item)) for name, item in theirs.fields))
        case wasm.EnumType():
            return types.Enum(tuple(theirs.names))
        case wasm.FlagsType():
            return types.Flags(tuple(theirs.names))
        case wasm.VariantType():
            return types.Variant(tuple((name, optional(item)) for name, item in theirs.cases))
        case wasm.ResultType():
            return types.Result(optional(theirs.ok), optional(theirs.err))
    name = type(theirs).__name__.removesuffix("Type").lower()
    return types.PRIMITIVES.get(name) or types.Special(name)


def _lower(type: Type, value: Json) -> Any:
    match type:
        case types.Primitive() if type.name in types.INTEGERS:
            return int(value)
        case types.Option() if value is None:
            return wasm.Variant("none")
        case types.Option():
            inner = value["some"] if isinstance(type.item, types.Option) else value
            return wasm.Variant("some", _lower(type.item, inner))
        case types.List(types.Primitive("u8")):
            return bytes(value)
        case types.List():
            return [_lower(type.item, item) for item in value]
        case types.Tuple():
            return tuple(map(_lower, type.items, value))
        case types.Record():
            record = wasm.Record()
            vars(record).update((name, _lower(item, value[name])) for name, item in type.fields)
            return record
        case types.Flags():
            return set(value)
        case types.Variant() | types.Result():
            ((name, payload),) = value.items()
            case = dict(type.cases)[name]
            return wasm.Variant(name, _lower(case, payload) if case else None)
    return value


def _lift(type: Type, value: Any) -> Json:
    match type:
        case types.Option() if value.tag == "none":
            return None
        case types.Option():
            inner = _lift(type.item, value.payload)
            return {"some": inner} if isinstance(type.item, types.Option) else inner
        case types.List():
            return [_lift(type.item, item) for item in value]
        case types.Tuple():
            return list(map(_lift, type.items, value))
        case types.Record():
            return {name: _lift(item, getattr(value, name)) for name, item in type.fields}
        case types.Flags():
            return list(value)
        case types.Variant() | types.Result():
            case = dict(type.cases)[value.tag]
            return {value.tag: _lift(case, value.payload) if case else None}
    return value
