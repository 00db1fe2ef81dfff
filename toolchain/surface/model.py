"""A surface as a value. One that came from `read_surface` obeys every rule.

An annotated field is a plain attribute, which `attributes` explains. Each stage handles the
other fields by name, and tests/test_attributes.py fails when a stage misses one.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, NamedTuple

from toolchain.formats.jsontext import Json
from toolchain.surface.attributes import Choice, Count, Flag, Text
from toolchain.wit.types import STRING, Enum, Flags, List, Option, Record, Type, Variant

VERSION = 2
MAX_ID_LENGTH = 200
ROLES = ("title", "status", "hidden")
TEXT_FORMATS = ("multiline", "code", "secret", "url", "date")
NUMBER_FORMATS = ("timestamp", "percent", "bytes")
FORMATS = (*TEXT_FORMATS, *NUMBER_FORMATS)
TONES = ("good", "warning", "bad", "info")
MAX_DECIMALS = 20

_ID = re.compile(r"[a-z][a-z0-9_-]*(\.[a-z][a-z0-9_-]*)*")
_FORMAT = Choice(FORMATS, code="surface/invalid-format", display_only=False)
_MONTH_AND_DAY = (
    "(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)|(?:0[13578]|1[02])-31"
)
_LEAP_YEAR = "[0-9]{2}(?:0[48]|[2468][048]|[13579][26])|(?:[02468][048]|[13579][26])00"


class Spelling(NamedTuple):
    """What an input's text must look like. `act`, a form's checks and a tool share the pattern."""

    pattern: str
    words: str


SPELLINGS = {
    "date": Spelling(f"[0-9]{{4}}-(?:{_MONTH_AND_DAY})|(?:{_LEAP_YEAR})-02-29", "day such as 2030-01-31"),
    "url": Spelling(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20\x7f]+", "URL such as https://example.com"),
}


@dataclass(frozen=True)
class Case:
    """How one case of an enum, flags or a variant reads."""

    label: Annotated[str | None, Text()] = None
    tone: Annotated[str | None, Choice(TONES, code="surface/invalid-tone")] = None


@dataclass(frozen=True, kw_only=True)
class Field:
    """One value of a section's data, and how it is shown."""

    name: str
    label: Annotated[str | None, Text()] = None
    meaning: Annotated[str | None, Text()] = None
    role: Annotated[str | None, Choice(ROLES, code="surface/invalid-role")] = None
    empty: Annotated[str | None, Text()] = None
    format: Annotated[str | None, _FORMAT] = None
    unit: Annotated[str | None, Text(display_only=False)] = None
    decimals: Annotated[int | None, Count(MAX_DECIMALS, display_only=False)] = None
    cases: Mapping[str, Case] = field(default_factory=dict, hash=False)
    type: Type


@dataclass(frozen=True, kw_only=True)
class Section:
    """A group of fields, subsections and intents. A collection has them once in each of its rows."""

    name: str
    label: Annotated[str | None, Text()] = None
    meaning: Annotated[str | None, Text()] = None
    collection: Annotated[bool, Flag(display_only=False)] = False
    table: Annotated[bool, Flag()] = False
    empty: Annotated[str | None, Text()] = None
    fields: tuple[Field, ...] = ()
    sections: tuple["Section", ...] = ()
    intents: tuple[str, ...] = ()

    @cached_property
    def members(self) -> Mapping[str, "Field | Section"]:
        """The fields and then the subsections, by name."""
        members: tuple[Field | Section, ...] = (*self.fields, *self.sections)
        return {member.name: member for member in members}

    @cached_property
    def row_title(self) -> Field | None:
        """The field that tells one row of a collection from another."""
        titles = (field for field in self.fields if field.role == "title")
        return next(titles, None) if self.collection else None

    @cached_property
    def type(self) -> Type:
        """The type of this section's data."""
        row = Record(tuple((name, member.type) for name, member in self.members.items()))
        return List(row) if self.collection else row


class Target(NamedTuple):
    """A field or a subsection, by the section that holds it."""

    section: str
    name: str

    def __str__(self) -> str:
        return f"{self.section}.{self.name}"


@dataclass(frozen=True)
class Constant:
    """A value that the surface itself states. It may be null, which None could not tell from no value."""

    value: Json


@dataclass(frozen=True)
class Input:
    """A value that a person or an agent enters."""

    default: Constant | None = None
    initial: Target | None = None
    choices: Target | None = None


@dataclass(frozen=True, kw_only=True)
class Parameter:
    """One argument of an intent's call, and where its value comes from."""

    name: str
    label: Annotated[str | None, Text()] = None
    meaning: Annotated[str | None, Text()] = None
    format: Annotated[str | None, _FORMAT] = None
    unit: Annotated[str | None, Text(display_only=False)] = None
    decimals: Annotated[int | None, Count(MAX_DECIMALS, display_only=False)] = None
    cases: Mapping[str, Case] = field(default_factory=dict, hash=False)
    type: Type
    source: Constant | Input | Target
    min: int | float | None = None
    max: int | float | None = None

    @property
    def spelling(self) -> Spelling | None:
        return SPELLINGS.get(self.format or "")

    def out_of_bounds(self, value: Json) -> str | None:
        """What a canonical value must do to meet `min`, `max` and `format`, such as "be at least 1".

        The result is None if it meets them. It never quotes the value, which may be a secret.
        """
        if self.spelling and isinstance(value, str) and not re.fullmatch(self.spelling.pattern, value):
            return f"be a {self.spelling.words}"
        if value is None or (self.min is None and self.max is None):
            return None
        if without_option(self.type) == STRING:
            size = len(value)
            phrase = "have a length of"
        else:
            # A 64-bit integer may be written as a string.
            size = int(value) if isinstance(value, str) else value
            phrase = "be"
        if self.min is not None and size < self.min:
            return f"{phrase} at least {self.min}"
        if self.max is not None and size > self.max:
            return f"{phrase} at most {self.max}"
        return None


@dataclass(frozen=True, kw_only=True)
class Intent:
    """Something that a person or an agent can do, and the function that does it."""

    name: str
    label: Annotated[str, Text()]
    meaning: Annotated[str | None, Text()] = None
    confirm: Annotated[str | None, Text(display_only=False)] = None
    when: Target | None = None
    is_: tuple[str, ...] = ()
    context: tuple[Parameter, ...] = ()
    call: str


# A section, preceded by the sections around it, outermost first.
Scope = tuple[Section, ...]


@dataclass(frozen=True, kw_only=True)
class Surface:
    """One screen of a plugin."""

    id: str
    title: Annotated[str, Text()]
    meaning: Annotated[str | None, Text()] = None
    sections: tuple[Section, ...]
    intents: Mapping[str, Intent]
    """Sorted by name."""

    @cached_property
    def scopes(self) -> Mapping[str, Scope]:
        """The scope of each section, by its name."""
        return {scope[-1].name: scope for scope in scopes_of(self.sections)}

    @cached_property
    def placements(self) -> Mapping[str, Scope]:
        """The scope of the section that places each intent, by the intent's name."""
        return {name: scope for scope in self.scopes.values() for name in scope[-1].intents}

    @cached_property
    def data_type(self) -> Record:
        return Record(tuple((section.name, section.type) for section in self.sections))

    def member(self, target: Target) -> Field | Section:
        return self.scopes[target.section][-1].members[target.name]


def is_id(text: str) -> bool:
    return len(text) <= MAX_ID_LENGTH and bool(_ID.fullmatch(text))


def without_option(type: Type) -> Type:
    """The type of an option's value, or the type itself if it is no option."""
    return type.item if isinstance(type, Option) else type


def innermost(type: Type) -> Type:
    """The type within any options and lists, which a field's `format` and `cases` are about."""
    return innermost(type.item) if isinstance(type, Option | List) else type


def case_names(type: Type) -> Collection[str]:
    """The names of the cases of an enum, flags or a variant, in their order. Any other type has none."""
    return type.payloads if isinstance(type, Enum | Flags | Variant) else ()


def scopes_of(sections: tuple[Section, ...], around: Scope = ()) -> Iterator[Scope]:
    """The scope of every section at any depth, each before those of its subsections."""
    for section in sections:
        yield (*around, section)
        yield from scopes_of(section.sections, (*around, section))


def nearest(name: str, scope: Scope, *, subsections: bool = False) -> Target | None:
    """The innermost field of that name, in the scope's section or one around it."""
    for section in reversed(scope):
        member = section.members.get(name)
        if member is not None and (subsections or isinstance(member, Field)):
            return Target(section.name, name)
    return None
