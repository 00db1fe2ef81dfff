"""Read the keys that say how a value reads and how large it may be, and check that they fit its type."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from toolchain.base.diagnostics import Refused, clipped, suggest
from toolchain.formats.jsontext import Json, Pointer
from toolchain.formats.shapes import BROKEN
from toolchain.surface import model
from toolchain.surface.attributes import optional_keys
from toolchain.surface.model import Case, Constant, Field, Parameter
from toolchain.surface.syntax import BROKEN_TYPE, Syntax
from toolchain.wit import types
from toolchain.wit.types import Type, type_text
from toolchain.wit.values import read_value


class _Fit(NamedTuple):
    kinds: Collection[str]
    """Names of primitive types, and kinds of compound ones."""
    text: str


_STRING = _Fit(("string",), "a string")
_NUMBER = _Fit((*types.INTEGERS, *types.FLOATS), "a number")
_BOUNDED = _Fit((*_NUMBER.kinds, "string"), "a number or a string")
_FITS = {
    "unit": _NUMBER,
    "decimals": _Fit(types.INTEGERS, "an integer"),
    "cases": _Fit(("enum", "flags", "variant"), "an enum, flags or a variant"),
    "min": _BOUNDED,
    "max": _BOUNDED,
}
_LENGTH = types.PRIMITIVES["u32"]


class Styles(Syntax):
    def cases(self, raw: dict[str, Json], at: Pointer, type: Type) -> dict[str, Case]:
        """Read `cases`, in the order in which the type declares them."""
        if "cases" not in raw:
            return {}
        at = (*at, "cases")
        if not self.is_a(dict, "an object of cases by name", raw["cases"], at):
            return {}
        names = model.case_names(model.innermost(type))
        found = {}
        for name, value in raw["cases"].items():
            members = self.members(value, (*at, name), "case", (), optional_keys(Case))
            found[name] = Case(**self.plain_attributes(Case, members, (*at, name)))
            if names:
                self.check_case(name, (*at, name), model.innermost(type))
        return {name: found[name] for name in names if name in found}

    def check_case(self, name: str, at: Pointer, type: Type) -> None:
        """Report a name that is not one of the type's cases."""
        names = model.case_names(type)
        if name not in names:
            message = f"`{type_text(type)}` has no case `{clipped(str(name))}`"
            self.error("surface/unknown-case", message, at, suggest(str(name), names))

    def bound(self, raw: dict[str, Json], key: str, at: Pointer, type: Type) -> int | float | None:
        """Read `min` or `max`: a value of a number's own type, or a length."""
        bounded = model.without_option(type)
        if key not in raw or _kind(bounded) not in _BOUNDED.kinds:
            return None
        bound = self.value(raw, key, at, _LENGTH if bounded == types.STRING else bounded, f"`{key}`")
        if bound is None:
            return None
        return bound.value if isinstance(bound.value, float) else int(bound.value)

    def value(self, raw: dict[str, Json], key: str, at: Pointer, type: Type, noun: str) -> Constant | None:
        """Read a key as a value of a type. The result is None after a mistake."""
        if raw[key] is BROKEN or type is BROKEN_TYPE:
            self.broken = True
            return None
        try:
            return Constant(read_value(type, raw[key], lambda inner: self.locate((*at, key, *inner))))
        except Refused as refused:
            self.broken = True
            for fault in refused.diagnostics:
                self.findings.append(fault._replace(message=f"{noun} does not fit its type: {fault.message}"))
            return None

    def check_style(self, part: Field | Parameter, raw: dict[str, Json], at: Pointer) -> None:
        """Report each key that does not fit the type of a field or an input, or that another rules out."""
        if "format" not in raw and raw.keys().isdisjoint(_FITS):
            return
        needs = list(_needs(part, raw))
        if not needs or part.type is BROKEN_TYPE:
            return
        is_field = isinstance(part, Field)
        kind = _kind(model.innermost(part.type) if is_field else model.without_option(part.type))
        misfits = [(key, noun, fit) for key, noun, fit in needs if kind not in fit.kinds]
        for key, noun, fit in misfits:
            wrapped = "an option or a list" if is_field else "an option"
            found = f"`{part.name}` is `{type_text(part.type)}`"
            message = f"{noun} fits {fit.text}, or {wrapped} of that, but {found}"
            self.error("surface/unfit-key", message, (*at, key), "remove the key, or change the type")
        if not misfits and part.format in model.NUMBER_FORMATS and (part.unit or part.decimals):
            key = "unit" if part.unit else "decimals"
            message = f"`{part.name}` has `{key}`, but the format `{part.format}` sets how its number reads"
            self.error("surface/conflicting-keys", message, (*at, key), "keep one of the two")

    def check_bounds(self, parameter: Parameter, default: Constant | None, at: Pointer) -> None:
        """Report bounds that leave no value, or that leave out the default."""
        least = parameter.min
        most = parameter.max
        if least is not None and most is not None and least > most:
            message = f"`min` of `{parameter.name}` is {least}, which is above its `max` of {most}"
            self.error("surface/invalid-bounds", message, (*at, "min"))
        elif default and (fault := parameter.out_of_bounds(default.value)):
            message = f"the default of `{parameter.name}` must {fault}"
            self.error("surface/invalid-bounds", message, (*at, "default"))


def _needs(part: Field | Parameter, raw: dict[str, Json]) -> Iterator[tuple[str, str, _Fit]]:
    """Each key of a part that fits only some types: the key, what a message calls it, and those types."""
    if part.format in model.FORMATS:
        fit = _STRING if part.format in model.TEXT_FORMATS else _NUMBER
        yield "format", f"the format `{part.format}`", fit
    for key, fit in _FITS.items():
        if key in raw and hasattr(part, key):
            yield key, f"`{key}`", fit


def _kind(type: Type) -> str:
    return type.name if isinstance(type, types.Primitive) else type.__class__.__name__.lower()
