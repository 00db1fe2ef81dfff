"""How a number is typed: the text for a value, the value of a text, and the checks on that text."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from typing import NamedTuple

from toolchain.a2ui import checks
from toolchain.formats.jsontext import Json, number_text
from toolchain.wit import types
from toolchain.wit.types import Primitive

_REAL = r"-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,3})?"
_DAY = r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])"
_TIME = r"[ T](?:[01]\d|2[0-3]):[0-5]\d"
_MOMENT = rf"{_DAY}(?:{_TIME}|{_TIME}:[0-5]\d|{_TIME}:[0-5]\d\.\d{{1,3}})?"
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
# A type's own limit helps a person only while it is this short.
_QUOTABLE = 99_999


class Numeral(NamedTuple):
    type: Primitive
    places: int = 0
    """How many places the point moves to the left, from the value to its text."""
    least: int | float | None = None
    most: int | float | None = None

    @property
    def pattern(self) -> str:
        if self.type.name in types.FLOATS:
            return _REAL
        if self.places > 0:
            return rf"-?(?:\d{{1,40}}(?:\.\d{{0,{self.places}}})?|\.\d{{1,{self.places}}})"
        return r"-?\d{1,38}00|0" if self.places else r"-?\d{1,40}"

    @property
    def wanted(self) -> str:
        """What a person must type, in words."""
        if self.type.name in types.FLOATS:
            return "A number"
        if self.places > 0:
            return f"A number such as {Decimal(12):.{self.places}f}, with no more decimals"
        return "A multiple of 100" if self.places else "A whole number"

    def text(self, value: Json) -> str:
        if not self.places:
            return _spelled(value)
        number = _moved(_spelled(value), -self.places)
        return f"{number:f}" if abs(number.adjusted()) < 30 else str(number)

    def value(self, text: str) -> Json:
        """Read typed text. What spells no number comes back as it is, for the type check to refuse."""
        if not re.fullmatch(self.pattern, text, re.ASCII):
            return text
        number = _moved(text, self.places)
        return float(number) if self.type.name in types.FLOATS else int(number)

    def checks(self, path: str) -> Iterator[Json]:
        """Make the checks on the text at `path`. Blank text passes them all."""
        yield checks.check(checks.matches(path, f"^(?:{self.pattern})?$"), self.wanted)
        span = types.INTEGERS.get(self.type.name)
        for given, end, upper in ((self.least, 0, False), (self.most, -1, True)):
            bound = span[end] if span and given is None else given
            if bound is None:
                continue
            message = f"At {'most' if upper else 'least'} {self.text(bound)}"
            if given is None and abs(bound) > _QUOTABLE:
                message = "Too large" if upper else "Too small"
            for condition in checks.within(path, Decimal(self.text(bound)), upper=upper):
                yield checks.check(condition, message)


class Timestamp(Numeral):
    """Milliseconds, typed as a date and time in UTC. What no date can spell stays a plain number."""

    def text(self, value: Json) -> str:
        with suppress(OverflowError):
            if float(value).is_integer():
                moment = (_EPOCH + int(value) * _MILLISECOND).replace(tzinfo=None)
                return moment.isoformat(" ", "milliseconds").removesuffix(".000")
        return super().text(value)

    def value(self, text: str) -> Json:
        with suppress(ValueError):
            if re.fullmatch(_MOMENT, text, re.ASCII):
                return (datetime.fromisoformat(text).replace(tzinfo=UTC) - _EPOCH) // _MILLISECOND
        return super().value(text)

    def checks(self, path: str) -> Iterator[Json]:
        spelled = checks.matches(path, f"^(?:{_MOMENT}|{self.pattern})?$")
        yield checks.check(spelled, "A time such as 2030-01-31 09:30")


def _spelled(value: Json) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _moved(numeral: str, places: int) -> Decimal:
    """Move a numeral's point to the right. Arithmetic on a `Decimal` would round it."""
    digits, _, exponent = numeral.lower().partition("e")
    return Decimal(f"{digits}e{int(exponent or 0) + places}")
