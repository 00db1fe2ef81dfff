"""Check a JSON value against a type, and give its one canonical spelling.

Reading is idempotent: a canonical value reads as itself. Nothing is coerced, so `true`
is no number and `5` is no string.
"""

import math
import re
import struct
from collections.abc import Callable

from toolchain.base.diagnostics import Diagnostic, Refused, clipped, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant

MAX_SAFE_INTEGER = 2**53 - 1
# From here upwards, a number rounds to infinity as an `f32`.
F32_OVERFLOW = 2.0**128 - 2.0**103
F32_MOST_DIGITS = 9
MOST_FAULTS = 100


def read_value(
    type: Type,
    value: Json,
    locate: Locate = jsontext.by_pointer,
    is_secret: Callable[[Pointer], bool] = lambda _: False,
    *,
    safe_integers: bool = False,
) -> Json:
    """Check a value and return its canonical form. Raises `Refused` with up to `MOST_FAULTS` faults.

    Where `is_secret` says so, a value of the wrong type is not quoted. With `safe_integers`, an
    integer that JavaScript may have rounded on its way here must be written as a string.
    """
    reader = _Reader(locate, is_secret, safe_integers)
    canonical = reader.read(type, value, ())
    if reader.faults:
        raise Refused(*reader.faults)
    return canonical


def shortest_f32(number: float) -> float:
    """The shortest decimal that reads back as the `f32` nearest to `number`. Raises `OverflowError`."""
    single = struct.pack("<f", abs(number))
    exact: float = struct.unpack("<f", single)[0]
    for places in range(F32_MOST_DIGITS):
        mantissa, exponent = f"{exact:.{places}e}".replace(".", "").split("e")
        # Just above a power of two the gaps are wider, so the next decimal up may fit too.
        for digits in (int(mantissa), int(mantissa) + 1):
            candidate = float(f"{digits}e{int(exponent) - places}")
            if candidate < F32_OVERFLOW and struct.pack("<f", candidate) == single:
                return math.copysign(candidate, number)
    return math.copysign(exact, number)


_DECIMAL = re.compile("0|-?[1-9][0-9]{0,39}")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _Reader:
    """Each method returns the canonical value, or records a fault and returns None."""

    def __init__(self, locate: Locate, is_secret: Callable[[Pointer], bool], safe_integers: bool) -> None:
        self.safe_integers = safe_integers
        self.is_secret = is_secret
        self.locate = locate
        self.faults: list[Diagnostic] = []

    def read(self, type: Type, value: Json, at: Pointer) -> Json:
        # These are nearly all values, and `match` is slower to tell a class.
        if isinstance(type, Primitive):
            if type.name in ("string", "char"):
                return self.text(type, value, at)
            if type.name in types.INTEGERS:
                return self.integer(type, value, at)
            if type.name == "bool":
                return value if isinstance(value, bool) else self.wrong(type, value, at)
            return self.real(type, value, at)
        if isinstance(type, Record):
            return self.record(type, value, at)
        match type:
            case Option():
                return None if value is None else self.some(type, value, at)
            case Enum():
                return self.case(type, value, at)
            case List():
                if not isinstance(value, list):
                    return self.wrong(type, value, at)
                return [self.read(type.item, item, (*at, index)) for index, item in enumerate(value)]
            case Tuple():
                if not isinstance(value, list) or len(value) != len(type.items):
                    return self.wrong(type, value, at, f"write an array of {len(type.items)}")
                return [self.read(item, value[index], (*at, index)) for index, item in enumerate(type.items)]
            case Flags():
                return self.flags(type, value, at)
            case Variant() | Result():
                return self.variant(type, value, at)

    def text(self, type: Primitive, value: Json, at: Pointer) -> Json:
        if not isinstance(value, str):
            return self.wrong(type, value, at)
        if not value.isascii() and _SURROGATE.search(value):
            return self.fault("value/out-of-range", type, "text with a lone surrogate", at)
        if type.name == "char" and len(value) != 1:
            help = "a `char` is exactly one Unicode scalar value"
            return self.fault("value/out-of-range", type, jsontext.describe(value), at, help)
        return value

    def integer(self, type: Primitive, value: Json, at: Pointer) -> Json:
        number = value
        if isinstance(value, str) and type.name.endswith("64") and _DECIMAL.fullmatch(value):
            number = int(value)
        elif isinstance(value, float) and not isinstance(value, jsontext.Rounded):
            if abs(value) > MAX_SAFE_INTEGER:
                return self.out_of_range(type, value, at)
            number = int(value) if value.is_integer() else value
        if not isinstance(number, int) or isinstance(number, bool):
            return self.wrong(type, value, at, "write a whole number")
        if int(number) not in types.INTEGERS[type.name]:
            return self.out_of_range(type, value, at)
        if self.safe_integers and isinstance(value, int) and abs(value) > MAX_SAFE_INTEGER:
            help = "write it as a string of digits, because a number this large may have been rounded"
            return self.wrong(type, value, at, help)
        return int(number) if abs(number) <= MAX_SAFE_INTEGER else str(number)

    def real(self, type: Primitive, value: Json, at: Pointer) -> Json:
        if not isinstance(value, int | float) or isinstance(value, bool):
            return self.wrong(type, value, at)
        try:
            number = float(value)
            if math.isfinite(number):
                rounded = shortest_f32(number) if type.name == "f32" else number
                # Negative zero is spelled as zero.
                return rounded or 0.0
        except OverflowError:
            pass
        return self.out_of_range(type, value, at)

    def some(self, type: Option, value: Json, at: Pointer) -> Json:
        if not isinstance(type.item, Option):
            return self.read(type.item, value, at)
        if not isinstance(value, dict) or list(value) != ["some"]:
            return self.wrong(type, value, at, 'an option of an option is `null` or `{"some": VALUE}`')
        return {"some": self.read(type.item, value["some"], (*at, "some"))}

    def record(self, type: Record, value: Json, at: Pointer) -> Json:
        if not isinstance(value, dict):
            return self.wrong(type, value, at)
        canonical = {}
        for name, item in type.fields:
            if name in value:
                canonical[name] = self.read(item, value[name], (*at, name))
                continue
            canonical[name] = None
            if not isinstance(item, Option):
                self.missing(name, item, (*at, name))
        if not value.keys() <= canonical.keys():
            for key in (str(key) for key in value if key not in canonical):
                help = suggest(key, canonical)
                self.fault("value/unknown-key", type, f"the extra key `{clipped(key)}`", (*at, key), help)
        return canonical

    def case(self, type: Enum | Flags | Variant | Result, value: Json, at: Pointer) -> Json:
        if not isinstance(value, str):
            return self.wrong(type, value, at)
        if value not in type.payloads:
            found = f"the name `{clipped(value)}`"
            return self.fault("value/unknown-case", type, found, at, suggest(value, type.payloads))
        return value

    def flags(self, type: Flags, value: Json, at: Pointer) -> Json:
        if not isinstance(value, list):
            return self.wrong(type, value, at, "write an array of names")
        chosen = set()
        for index, item in enumerate(value):
            name = self.case(type, item, (*at, index))
            if name is not None and name in chosen:
                self.fault("value/duplicate-flag", type, f"`{name}` twice", (*at, index))
            chosen.add(name)
        return [name for name in type.names if name in chosen]

    def variant(self, type: Variant | Result, value: Json, at: Pointer) -> Json:
        if not isinstance(value, dict) or len(value) != 1:
            help = 'write `{"CASE": PAYLOAD}`, with `null` where there is no payload'
            return self.wrong(type, value, at, help)
        ((name, payload),) = value.items()
        if self.case(type, name, at) is None:
            return None
        if (payload_type := type.payloads[name]) is not None:
            return {name: self.read(payload_type, payload, (*at, name))}
        if payload is not None:
            self.wrong(type, payload, (*at, name), f"`{name}` has no payload, so write `null`")
        return {name: None}

    def wrong(self, type: Type, value: Json, at: Pointer, help: str | None = None) -> Json:
        found = jsontext.describe(value)
        if isinstance(value, str | int | float) and not isinstance(value, bool) and self.is_secret(at):
            found = f"{'a string' if isinstance(value, str) else 'a number'} that may be a secret"
        return self.fault("value/wrong-type", type, found, at, help)

    def out_of_range(self, type: Primitive, value: Json, at: Pointer) -> Json:
        span = types.INTEGERS.get(type.name)
        held = f"{span[0]} to {span[-1]}" if span else "finite numbers of its width only"
        help = f"`{type.name}` holds {held}"
        return self.fault("value/out-of-range", type, jsontext.describe(value), at, help)

    def missing(self, key: str, type: Type, at: Pointer) -> None:
        message = f"the key `{key}` is missing"
        help = f"add `{key}`; only a key whose type is an option may be left out"
        expected = types.type_text(type)
        self.report(Diagnostic("value/missing-key", message, self.locate(at), help, expected, "missing"))

    def fault(self, code: str, type: Type, found: str, at: Pointer, help: str | None = None) -> Json:
        expected = types.type_text(type)
        message = f"expected `{expected}`, found {found}"
        self.report(Diagnostic(code, message, self.locate(at), help, expected, found))
        return None

    def report(self, fault: Diagnostic) -> None:
        self.faults.append(fault)
        if len(self.faults) == MOST_FAULTS:
            raise Refused(*self.faults)
