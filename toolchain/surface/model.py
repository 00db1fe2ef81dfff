"""A surface as a value. One that came from `read_surface` obeys every rule.

An annotated field is a plain attribute, which `attributes` explains. Each stage handles the
other fields by name, and tests/test_attributes.py fails when a stage misses one.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

from toolchain.formats.jsontext import Json
from toolchain.surface.attributes import Choice, Flag, Text
from toolchain.wit.types import List, Record, Type

VERSION = 2
MAX_ID_LENGTH = 200
ROLES = ("title", "status", "hidden")

_ID = re.compile(r"[a-z][a-z0-9_-]*(\.[a-z][a-z0-9_-]*)*")


@dataclass(frozen=True, kw_only=True)
class Field:
    name: str
    label: Annotated[str | None, Text()] = None
    meaning: Annotated[str | None, Text()] = None
    role: Annotated[str | None, Choice(ROLES, code="surface/invalid-role")] = None
    empty: Annotated[str | None, Text()] = None
    type: Type


@dataclass(frozen=True, kw_only=True)
class Section:
    name: str
    label: Annotated[str | None, Text()] = None
    meaning: Annotated[str | None, Text()] = None
    collection: Annotated[bool, Flag(display_only=False)] = False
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
    value: Json


@dataclass(frozen=True)
class Input:
    default: Constant | None = None


@dataclass(frozen=True, kw_only=True)
class Parameter:
    name: str
    label: Annotated[str | None, Text()] = None
    meaning: Annotated[str | None, Text()] = None
    type: Type
    source: Constant | Input | Target


@dataclass(frozen=True, kw_only=True)
class Intent:
    name: str
    label: Annotated[str, Text()]
    meaning: Annotated[str | None, Text()] = None
    when: Target | None = None
    context: tuple[Parameter, ...] = ()
    call: str


# A section, preceded by the sections around it, outermost first.
Scope = tuple[Section, ...]


@dataclass(frozen=True, kw_only=True)
class Surface:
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
