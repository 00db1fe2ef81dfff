"""Plausible data for a surface that has none yet. It is the same on every run."""

import re
from collections import defaultdict

from toolchain.formats.jsontext import Json
from toolchain.surface.data import MASK
from toolchain.surface.model import (
    Field,
    Input,
    Parameter,
    Section,
    Surface,
    Target,
    case_names,
    without_option,
)
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant
from toolchain.wit.values import read_value

_TEXTS = {
    "multiline": "Example paragraph {}.\n\nAnother paragraph.",
    "code": "example --number {}\n  --indented",
    "secret": MASK,
    "url": "https://example.com/{}",
    "date": "2030-01-0{}",
}
_NUMBERS = {"timestamp": 1_893_499_200_000, "percent": 0.25, "bytes": 1536}
# A row's integers are its number, which must fit an `s8`.
_MOST_ROWS = 100


def sample_data(surface: Surface) -> Json:
    """Data with two rows in each collection, or as many as it takes to reach a case of every `is`."""
    first_rows = (
        _first_row(surface, intent.when, intent.is_)
        for intent in surface.intents.values()
        if intent.when and intent.is_
    )
    rows = min(max([1, *first_rows]) + 1, _MOST_ROWS)
    sampler = _Sampler(surface)
    return {section.name: sampler.section(section, rows, row=0) for section in surface.sections}


def sample_value(type: Type, name: str, row: int = 0, format: str | None = None) -> Json:
    """Make up a canonical value for something called `name`.

    An option is none in odd rows, so that a list shows both of its states.
    """
    match type:
        case Primitive():
            return _formatted(type, format, row) or _primitive(type, name, row)
        case Option():
            if row % 2:
                return None
            value = sample_value(type.item, name, row, format)
            return {"some": value} if isinstance(type.item, Option) else value
        case List():
            count = 2 if isinstance(type.item, Primitive) else 1
            return [sample_value(type.item, name, row + index, format) for index in range(count)]
        case Tuple():
            return [sample_value(item, name, row) for item in type.items]
        case Record():
            return {field: sample_value(item, field, row) for field, item in type.fields}
        case Enum():
            return type.names[row % len(type.names)]
        case Flags():
            return list(type.names[: row + 1])
        case Variant() | Result():
            case, payload = type.cases[row % len(type.cases)]
            return {case: sample_value(payload, name, row) if payload else None}


def within_bounds(parameter: Parameter, value: Json) -> Json:
    """Change a value, if need be, so that it meets the parameter's `min`, `max` and `format`."""
    if parameter.spelling and value is not None and not re.fullmatch(parameter.spelling.pattern, value):
        value = sample_value(parameter.type, parameter.name, format=parameter.format)
    if not parameter.out_of_bounds(value):
        return value
    if without_option(parameter.type) == types.STRING:
        longest = None if parameter.max is None else int(parameter.max)
        return value.ljust(int(parameter.min or 0), "x")[:longest]
    return read_value(parameter.type, parameter.max if parameter.min is None else parameter.min)


def _first_row(surface: Surface, when: Target, cases: tuple[str, ...]) -> int:
    """The number of the first row in which the field `when` has one of the cases."""
    wanted = set(cases)
    return next(row for row, name in enumerate(case_names(surface.member(when).type)) if name in wanted)


class _Sampler:
    def __init__(self, surface: Surface) -> None:
        self.surface = surface
        self.supplied: defaultdict[Target | None, list[Parameter]] = defaultdict(list)
        """By a field: the inputs that start from it or are picked from it."""
        for intent in surface.intents.values():
            for parameter in intent.context:
                if isinstance(parameter.source, Input):
                    for target in {parameter.source.initial, parameter.source.choices}:
                        self.supplied[target].append(parameter)

    def section(self, section: Section, rows: int, row: int) -> Json:
        """A section's data. A collection gets `rows` rows, numbered from `row`, and those in it get one."""

        def one(row: int) -> Json:
            targets = (Target(section.name, field.name) for field in section.fields)
            fields = {target.name: self.field(target, row) for target in targets}
            inner_rows = 1 if section.collection else rows
            return fields | {inner.name: self.section(inner, inner_rows, row) for inner in section.sections}

        return [one(row + index) for index in range(rows)] if section.collection else one(row)

    def field(self, target: Target, row: int) -> Json:
        """A field's value, fitted to each input that it supplies."""
        field = self.surface.member(target)
        assert isinstance(field, Field)
        is_in_row = any(section.collection for section in self.surface.scopes[target.section])
        row = row if is_in_row else 0
        value = sample_value(field.type, field.name, row, field.format)
        for parameter in self.supplied[target]:
            match parameter.source:
                case Input(choices=choices) if choices == target:
                    items = [within_bounds(parameter, item) for item in value]
                    value = [item for index, item in enumerate(items) if item not in items[:index]]
                case Input(choices=choices) if value is not None:
                    # An option of an option wraps its value, so an entry of the list is not written like it.
                    if choices and not isinstance(without_option(field.type), Option):
                        value = self.field(choices, row)[0]
                    value = within_bounds(parameter, value)
        return value


def _formatted(type: Primitive, format: str | None, row: int) -> Json:
    """A typical value of a format, or None if there is no format or the type cannot hold that value."""
    if format in _TEXTS:
        return _TEXTS[format].format(row % 9 + 1)
    number = _NUMBERS.get(format or "")
    if type.name in types.INTEGERS:
        return number if isinstance(number, int) and number in types.INTEGERS[type.name] else None
    # An `f32` has too few digits for a timestamp.
    return None if (type.name, format) == ("f32", "timestamp") else number


def _primitive(type: Primitive, name: str, row: int) -> Json:
    if type.name in types.INTEGERS:
        return row + 1
    if type.name in types.FLOATS:
        return row + 1.5
    if type.name == "bool":
        return row % 2 == 0
    if type.name == "char":
        return "ABC"[row % 3]
    templates = {
        "id": "item-{}",
        "path": "src/file{}.txt",
        "file": "file{}.txt",
        "url": "https://example.com/{}",
    }
    if name in templates:
        return templates[name].format(row + 1)
    return f"Example {name.replace('-', ' ')} {row + 1}"
