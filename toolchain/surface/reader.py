"""Read surface JSON, and apply every rule of a surface.

The rules live here alone. A model is checked by turning it into JSON first, with a
`locate` that leads from each pointer back to its node.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Refused, clipped, refusal, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.shapes import BROKEN
from toolchain.formats.versions import STORED_VERSION
from toolchain.surface import model
from toolchain.surface.attributes import optional_keys
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Scope, Section, Surface, Target
from toolchain.surface.syntax import BROKEN_TYPE, Syntax
from toolchain.wit import types
from toolchain.wit.types import Type, type_text
from toolchain.wit.values import read_value

MAX_SECTION_DEPTH = 12
MAX_BYTES = 16 * files.MIB
RESERVED_PARAMETERS = ("p_path", "p_call")
_SECTION_LISTS = ("fields", "sections", "intents")

_WORD = "(?:[a-z][a-z0-9]*|[A-Z][A-Z0-9]*)(?:-(?:[a-z0-9]+|[A-Z0-9]+))*"
CALL = re.compile(f"{_WORD}:{_WORD}/{_WORD}(?:@{STORED_VERSION})?#{_WORD}")


@dataclass(frozen=True)
class Source:
    """A surface with the way back to where it was written."""

    surface: Surface
    locate: Locate
    files: tuple[Path, ...] = ()
    implied: tuple[tuple[str, int], ...] = ()
    """The intent and the position of each parameter whose JSON does not say where its value comes from."""


def load_surface(path: Path) -> Source:
    return parse_surface(path, files.read(path, MAX_BYTES))


def parse_surface(path: Path, content: bytes) -> Source:
    """Read a surface from the bytes that the file at `path` held."""
    document = jsontext.Document(content, files.shown(path))
    surface = read_surface(document.value, document.locate)
    implied = tuple(
        (name, position)
        for name in surface.intents
        for position, raw in enumerate(document.value["intents"][name].get("context", ()))
        if not raw.get("input") and raw.keys().isdisjoint(("value", "field", "default"))
    )
    return Source(surface, document.locate, (path,), implied)


def read_surface(value: Json, locate: Locate = jsontext.by_pointer) -> Surface:
    """Turn JSON into a typed surface. Raises `Refused` with every mistake in it."""
    reader = _Reader(locate)
    surface = reader.surface(value)
    reader.finish()
    return surface


class _Reader(Syntax):
    def __init__(self, locate: Locate) -> None:
        super().__init__(locate)
        self.section_names: set[str] = set()
        self.scopes: Mapping[str, Scope] = {}
        self.placed: dict[str, tuple[Section, Pointer]] = {}
        """By an intent's name: the first section that lists it, and where."""
        self.outline_is_whole = True
        """Every section and field so far has a usable name. If not, a failed lookup is not reported."""

    def surface(self, value: Json) -> Surface:
        if isinstance(value, dict) and value.get("version", model.VERSION) != model.VERSION:
            message = f"`version` is {jsontext.describe(value['version'])}, and Planish reads version 2"
            raise refusal("surface/unsupported-version", message, self.locate(("version",)))
        if isinstance(value, list):
            help = "to check A2UI messages, pass `--client` to `planish validate`"
            raise refusal("surface/wrong-type", "a surface is an object, not an array", self.locate(()), help)
        required = ("version", "id", "title", "sections")
        raw = self.members(value, (), "surface", required, (*optional_keys(Surface), "intents"))
        id = raw["id"]
        if self.is_a(str, "a string", id, ("id",)) and not model.is_id(id):
            help = f"join lower-case names by dots, like `board.findings`, up to {model.MAX_ID_LENGTH} long"
            self.error("surface/invalid-id", f"`{clipped(id)}` is not a valid surface id", ("id",), help)
        sections = self.sections(raw, (), set(), 1)
        return Surface(
            id=id,
            **self.plain_attributes(Surface, raw, ()),
            sections=sections,
            intents=self.intents(raw.get("intents", {}), sections),
        )

    def sections(
        self, owner: dict[str, Json], at: Pointer, siblings: set[str], depth: int
    ) -> tuple[Section, ...]:
        """Read the sections of the surface or of a section. `siblings` holds its fields' names."""
        # A section's `intents` is a list of names, but the surface's is an object.
        lists = _SECTION_LISTS if at else ("fields", "sections")
        self.outline_is_whole &= all(isinstance(owner.get(key, []), list) for key in lists)
        if depth > MAX_SECTION_DEPTH and owner.get("sections"):
            message = f"sections nest deeper than the limit of {MAX_SECTION_DEPTH}"
            raise refusal("surface/too-large", message, self.locate(at))
        items = self.items(owner, "sections", at)
        return tuple(self.section(item, where, siblings, depth) for item, where in items)

    def section(self, value: Json, at: Pointer, siblings: set[str], depth: int) -> Section:
        raw = self.members(value, at, "section", ("name",), (*optional_keys(Section), *_SECTION_LISTS))
        name = self.section_name(raw["name"], (*at, "name"), siblings)
        member_names: set[str] = set()
        fields = tuple(self.field(item, where, member_names) for item, where in self.items(raw, "fields", at))
        listed = self.items(raw, "intents", at)
        placed = [(item, where) for item, where in listed if self.is_a(str, "an intent's name", item, where)]
        section = Section(
            name=name,
            **self.plain_attributes(Section, raw, at),
            fields=fields,
            sections=self.sections(raw, at, member_names, depth + 1),
            intents=tuple(intent for intent, _ in placed),
        )
        for intent, where in placed:
            self.place(intent, section, where)
        return section

    def section_name(self, value: Json, at: Pointer, siblings: set[str]) -> str:
        """Read a section's name, which no other section and no field beside it may have."""
        is_new = isinstance(value, str) and value not in self.section_names
        self.outline_is_whole &= is_new
        if is_new and value in siblings:
            return self.name(value, at, siblings, "a field")
        return self.name(value, at, self.section_names, "a section")

    def place(self, intent: str, section: Section, at: Pointer) -> None:
        """Note that a section lists an intent, which only one may do."""
        first, first_at = self.placed.setdefault(intent, (section, at))
        if first_at != at:
            message = f"the intent `{clipped(intent)}` is already placed in `{first.name}`"
            self.error("surface/misplaced-intent", message, at, "an intent belongs to exactly one section")

    def field(self, value: Json, at: Pointer, siblings: set[str]) -> Field:
        raw = self.members(value, at, "field", ("name", "type"), optional_keys(Field))
        self.outline_is_whole &= isinstance(raw["name"], str)
        return Field(
            name=self.name(raw["name"], (*at, "name"), siblings, "a field"),
            **self.plain_attributes(Field, raw, at),
            type=self.type(raw["type"], (*at, "type")),
        )

    def intents(self, value: Json, sections: tuple[Section, ...]) -> dict[str, Intent]:
        if not self.is_a(dict, "an object of intents by name", value, ("intents",)):
            return {}
        # Two sections may wrongly share a name, so an intent finds its section by identity.
        scopes = {id(scope[-1]): scope for scope in model.scopes_of(sections)}
        self.scopes = {scope[-1].name: scope for scope in scopes.values()}
        for name, (_, at) in self.placed.items():
            if name not in value:
                message = f"there is no intent `{clipped(name)}`"
                self.error("surface/unknown-intent", message, at, suggest(name, map(str, value)))
        intents = {}
        for name in sorted(value, key=str):
            at = ("intents", name)
            self.name(name, at, set(), "an intent")
            if not isinstance(name, str):
                continue
            scope: Scope = ()
            if name in self.placed:
                section, _ = self.placed[name]
                scope = scopes[id(section)]
            elif self.outline_is_whole:
                help = "add its name to the `intents` of one section"
                message = f"no section places the intent `{clipped(name)}`"
                self.error("surface/misplaced-intent", message, at, help)
            intents[name] = self.intent(name, value[name], at, scope)
        return intents

    def intent(self, name: str, value: Json, at: Pointer, scope: Scope) -> Intent:
        raw = self.members(
            value, at, "intent", ("label", "call"), (*optional_keys(Intent), "when", "context")
        )
        call = raw["call"]
        if self.is_a(str, "a string", call, (*at, "call")) and not CALL.fullmatch(call):
            help = "write NAMESPACE:PACKAGE/INTERFACE[@VERSION]#FUNCTION in WIT's kebab-case"
            message = f"`{clipped(call, 100)}` is not a valid call"
            self.error("surface/invalid-call", message, (*at, "call"), help)
        parameter_names: set[str] = set()
        parameters = self.items(raw, "context", at)
        return Intent(
            name=name,
            **self.plain_attributes(Intent, raw, at),
            when=self.when(raw["when"], (*at, "when"), scope) if "when" in raw else None,
            context=tuple(self.parameter(item, where, scope, parameter_names) for item, where in parameters),
            call=call,
        )

    def when(self, value: Json, at: Pointer, scope: Scope) -> Target | None:
        target = self.target(value, at, scope, subsections=True)
        type = self.type_of(target) if target else BROKEN_TYPE
        is_condition = type == types.BOOL or isinstance(type, types.Option | types.List)
        if not is_condition and type != BROKEN_TYPE:
            message = f"`when` needs a bool, an option or a list, but `{target}` is `{type_text(type)}`"
            self.error("surface/invalid-when", message, at)
        return target

    def parameter(self, value: Json, at: Pointer, scope: Scope, names: set[str]) -> Parameter:
        optional = (*optional_keys(Parameter), "value", "field", "input", "default")
        raw = self.members(value, at, "parameter", ("name", "type"), optional)
        name = self.name(raw["name"], (*at, "name"), names, "a parameter")
        if name in RESERVED_PARAMETERS:
            message = (
                f"`{name}` is reserved: a parameter named `{name.removeprefix('p_')}` travels under that key"
            )
            self.error("surface/invalid-name", message, (*at, "name"))
        type = self.type(raw["type"], (*at, "type"))
        return Parameter(
            name=name,
            **self.plain_attributes(Parameter, raw, at),
            type=type,
            source=self.source(raw, at, scope, name, type),
        )

    def source(
        self, raw: dict[str, Json], at: Pointer, scope: Scope, name: str, type: Type
    ) -> Constant | Input | Target:
        """Read where a parameter gets its value. After a mistake, an input stands in."""
        stated: list[str] = [key for key in ("value", "field") if key in raw]
        if self.flag(raw, "input", at):
            stated.append("input")
        if len(stated) > 1:
            message = f"the parameter `{name}` has both `{stated[0]}` and `{stated[1]}`"
            self.error("surface/conflicting-source", message, at, "keep one source")
            return Input()
        source: Constant | Input | Target | None
        if stated == ["value"]:
            source = self.constant(raw, "value", at, name, type)
        elif stated == ["field"]:
            source = self.target(raw["field"], (*at, "field"), scope)
        elif stated == ["input"]:
            source = Input()
        else:
            source = model.nearest(name, scope) or Input()
        if isinstance(source, Input):
            return Input(self.constant(raw, "default", at, name, type)) if "default" in raw else source
        if source is not None and "default" in raw:
            message = f"the parameter `{name}` has a `default`, but it is not an input"
            help = 'remove it, or write `"input": true`'
            self.error("surface/conflicting-source", message, (*at, "default"), help)
        if isinstance(source, Target):
            bound = self.type_of(source)
            if type != bound and BROKEN_TYPE not in (type, bound):
                message = f"`{name}` is `{type_text(type)}`, but its field `{source}` is `{type_text(bound)}`"
                help = 'give it the field\'s type, or write `"input": true`'
                self.error("surface/type-mismatch", message, at, help)
        return source or Input()

    def constant(self, raw: dict[str, Json], key: str, at: Pointer, name: str, type: Type) -> Constant:
        """Read a parameter's `value` or `default`, as a value of its type."""
        if raw[key] is BROKEN or type is BROKEN_TYPE:
            self.broken = True
            return Constant(None)
        try:
            return Constant(read_value(type, raw[key], lambda inner: self.locate((*at, key, *inner))))
        except Refused as refused:
            self.broken = True
            noun = "constant" if key == "value" else key
            for fault in refused.diagnostics:
                message = f"the {noun} of `{name}` does not fit its type: {fault.message}"
                self.findings.append(fault._replace(message=message))
            return Constant(None)

    def target(self, value: Json, at: Pointer, scope: Scope, *, subsections: bool = False) -> Target | None:
        """Read a reference to a field, or also to a subsection, that an intent in `scope` can reach."""
        if not self.is_a(str, "`SECTION.FIELD`", value, at) or not scope or not self.outline_is_whole:
            return None
        section, dot, name = value.partition(".")
        target = Target(section, name) if dot else model.nearest(value, scope, subsections=subsections)
        kinds = (Field, Section) if subsections else (Field,)
        if target is None or not isinstance(self.member(target), kinds):
            noun = "field or subsection" if subsections else "field"
            help = suggest(value, self.target_names(kinds))
            self.error("surface/unknown-field", f"there is no {noun} `{clipped(value)}`", at, help)
            return None
        home = self.scopes[target.section]
        encloses_intent = any(around is home[-1] for around in scope)
        is_in_collection = any(around.collection for around in home)
        if is_in_collection and not encloses_intent:
            message = f"`{target}` is out of scope for an intent in `{scope[-1].name}`"
            help = "an intent reaches its own section, those around it, and those outside every collection"
            self.error("surface/out-of-scope", message, at, help)
            return None
        return target

    def target_names(self, kinds: tuple[type, ...]) -> Iterator[str]:
        """`SECTION.NAME` for each member of these kinds in the whole surface."""
        for section_name, scope in self.scopes.items():
            for name, member in scope[-1].members.items():
                if isinstance(member, kinds):
                    yield f"{section_name}.{name}"

    def member(self, target: Target) -> Field | Section | None:
        scope = self.scopes.get(target.section)
        return scope[-1].members.get(target.name) if scope else None

    def type_of(self, target: Target) -> Type:
        member = self.member(target)
        return member.type if member else BROKEN_TYPE
