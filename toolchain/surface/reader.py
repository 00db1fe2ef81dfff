"""Read surface JSON, and apply every rule of a surface.

The rules live here alone. A model is checked by turning it into JSON first, with a
`locate` that leads from each pointer back to its node.
"""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import clipped, refusal, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.versions import STORED_VERSION
from toolchain.surface import model
from toolchain.surface.attributes import optional_keys
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Scope, Section, Surface, Target
from toolchain.surface.styles import Styles
from toolchain.surface.syntax import BROKEN_TYPE
from toolchain.wit import types
from toolchain.wit.types import Type, type_text

MAX_SECTION_DEPTH = 12
MAX_BYTES = 16 * files.MIB
RESERVED_PARAMETERS = ("p_path", "p_call")
_SECTION_LISTS = ("fields", "sections", "intents")
_INPUT_KEYS = ("default", "initial", "choices", "min", "max", "format", "unit", "decimals", "cases")
_PARAMETER_KEYS = tuple(dict.fromkeys((*optional_keys(Parameter), "value", "field", "input", *_INPUT_KEYS)))

_WORD = "(?:[a-z][a-z0-9]*|[A-Z][A-Z0-9]*)(?:-(?:[a-z0-9]+|[A-Z0-9]+))*"
CALL = re.compile(f"{_WORD}:{_WORD}/{_WORD}(?:@{STORED_VERSION})?#{_WORD}")


class Source(NamedTuple):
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


class _Reader(Styles):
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
        if section.table and raw.get("collection", False) is False:
            message = f"`table` fits a collection, but `{name}` is not one"
            self.error("surface/unfit-key", message, (*at, "table"), "set `collection`, or remove `table`")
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
        raw = self.members(value, at, "field", ("name", "type"), (*optional_keys(Field), "cases"))
        self.outline_is_whole &= isinstance(raw["name"], str)
        type = self.type(raw["type"], (*at, "type"))
        field = Field(
            name=self.name(raw["name"], (*at, "name"), siblings, "a field"),
            **self.plain_attributes(Field, raw, at),
            cases=self.cases(raw, at, type),
            type=type,
        )
        self.check_style(field, raw, at)
        if field.format == "secret" and field.role in ("title", "status"):
            message = f"`{field.name}` is a secret, which is never shown, so it cannot be the {field.role}"
            self.error("surface/exposed-secret", message, (*at, "role"), "remove the role")
        return field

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
            value, at, "intent", ("label", "call"), (*optional_keys(Intent), "when", "is", "context")
        )
        call = raw["call"]
        if self.is_a(str, "a string", call, (*at, "call")) and not CALL.fullmatch(call):
            help = "write NAMESPACE:PACKAGE/INTERFACE[@VERSION]#FUNCTION in WIT's kebab-case"
            message = f"`{clipped(call, 100)}` is not a valid call"
            self.error("surface/invalid-call", message, (*at, "call"), help)
        parameter_names: set[str] = set()
        parameters = self.items(raw, "context", at)
        when = self.target(raw["when"], (*at, "when"), scope, subsections=True) if "when" in raw else None
        return Intent(
            name=name,
            **self.plain_attributes(Intent, raw, at),
            when=when,
            is_=self.condition(raw, at, when),
            context=tuple(self.parameter(item, where, scope, parameter_names) for item, where in parameters),
            call=call,
        )

    def condition(self, raw: dict[str, Json], at: Pointer, when: Target | None) -> tuple[str, ...]:
        """Check that `when` and `is` make a condition, and give the cases that `is` lists."""
        if "when" not in raw and "is" not in raw:
            return ()
        type = self.type_of(when) if when else BROKEN_TYPE
        has_cases = isinstance(type, types.Enum | types.Variant)
        found = f"`{when}` is `{type_text(type)}`"
        if "is" not in raw:
            if type not in (types.BOOL, BROKEN_TYPE) and not isinstance(type, types.Option | types.List):
                message = f"`when` needs a bool, an option or a list, but {found}"
                help = "list the cases for which the button shows in `is`" if has_cases else None
                self.error("surface/invalid-when", message, (*at, "when"), help)
        elif "when" not in raw:
            help = "name an enum or a variant in `when`"
            self.error("surface/invalid-when", "`is` needs a `when` beside it", (*at, "is"), help)
        elif raw["is"] == []:
            help = "list at least one case"
            self.error("surface/invalid-when", "`is` is empty, so the button never shows", (*at, "is"), help)
        elif not has_cases and type != BROKEN_TYPE:
            self.error("surface/unfit-key", f"`is` fits an enum or a variant, but {found}", (*at, "is"))
        names: dict[str, None] = {}
        for name, where in self.items(raw, "is", at):
            if not self.is_a(str, "a case's name", name, where) or not has_cases:
                continue
            if name in names:
                self.error("surface/duplicate-name", f"`is` already lists `{clipped(name)}`", where)
            else:
                self.check_case(name, where, type)
            names[name] = None
        return tuple(names)

    def parameter(self, value: Json, at: Pointer, scope: Scope, names: set[str]) -> Parameter:
        raw = self.members(value, at, "parameter", ("name", "type"), _PARAMETER_KEYS)
        name = self.name(raw["name"], (*at, "name"), names, "a parameter")
        if name in RESERVED_PARAMETERS:
            message = (
                f"`{name}` is reserved: a parameter named `{name.removeprefix('p_')}` travels under that key"
            )
            self.error("surface/invalid-name", message, (*at, "name"))
        type = self.type(raw["type"], (*at, "type"))
        parameter = Parameter(
            name=name,
            **self.plain_attributes(Parameter, raw, at),
            cases=self.cases(raw, at, type),
            type=type,
            source=self.source(raw, at, scope, name, type),
            min=self.bound(raw, "min", at, type),
            max=self.bound(raw, "max", at, type),
        )
        if isinstance(parameter.source, Input):
            self.check_style(parameter, raw, at)
            self.check_bounds(parameter, parameter.source.default, at)
        return parameter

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
        if stated == ["value"] and raw.get("format") == "secret":
            message = f"`{name}` is a secret, but anyone who has the surface can read a constant"
            self.error("surface/exposed-secret", message, (*at, "value"), "make it an input")
            return Input()
        if stated == ["value"]:
            source = self.value(raw, "value", at, type, f"the constant of `{name}`") or Constant(None)
        elif stated == ["field"]:
            source = self.target(raw["field"], (*at, "field"), scope)
        elif stated == ["input"]:
            source = Input()
        else:
            source = model.nearest(name, scope) or Input()
        if isinstance(source, Input):
            return self.input(raw, at, scope, name, type)
        if source is not None and (key := next((key for key in _INPUT_KEYS if key in raw), None)):
            message = f"the parameter `{name}` has `{key}`, but it is not an input"
            help = 'remove it, or write `"input": true`'
            self.error("surface/conflicting-source", message, (*at, key), help)
        if isinstance(source, Target):
            self.check_not_secret(source, at)
            bound = self.type_of(source)
            if type != bound and BROKEN_TYPE not in (type, bound):
                message = f"`{name}` is `{type_text(type)}`, but its field `{source}` is `{type_text(bound)}`"
                help = 'give it the field\'s type, or write `"input": true`'
                self.error("surface/type-mismatch", message, at, help)
        return source or Input()

    def input(self, raw: dict[str, Json], at: Pointer, scope: Scope, name: str, type: Type) -> Input:
        """Read what an input starts with, and what it is picked from."""
        if raw.get("format") == "secret":
            # The value is not read, because a message about it would quote it.
            for key in filter(raw.__contains__, ("default", "initial", "choices")):
                message = f"`{name}` is a secret, which is always typed afresh, so it cannot have `{key}`"
                self.error("surface/exposed-secret", message, (*at, key), f"remove `{key}`")
            return Input()
        if "default" in raw and "initial" in raw:
            message = f"the parameter `{name}` has both `default` and `initial`"
            self.error("surface/conflicting-keys", message, (*at, "initial"), "keep one of the two")
        default = (
            self.value(raw, "default", at, type, f"the default of `{name}`") if "default" in raw else None
        )
        lists = (types.List(model.without_option(type)), types.List(type))
        return Input(
            default,
            initial=self.supplier(raw, "initial", at, scope, (type,)),
            choices=self.supplier(raw, "choices", at, scope, lists),
        )

    def supplier(
        self, raw: dict[str, Json], key: str, at: Pointer, scope: Scope, fitting: tuple[Type, ...]
    ) -> Target | None:
        """Read `initial` or `choices`, which names a field of one of the `fitting` types."""
        target = self.target(raw[key], (*at, key), scope) if key in raw else None
        if target is None:
            return None
        found = self.type_of(target)
        if found not in fitting and BROKEN_TYPE not in (found, model.innermost(fitting[0])):
            message = (
                f"`{key}` needs a field of `{type_text(fitting[0])}`, but `{target}` is `{type_text(found)}`"
            )
            self.error("surface/type-mismatch", message, (*at, key))
        self.check_not_secret(target, (*at, key))
        return target

    def check_not_secret(self, target: Target, at: Pointer) -> None:
        """Report a use of a field's value, if that is a secret."""
        member = self.member(target)
        if isinstance(member, Field) and member.format == "secret":
            message = f"`{target}` is a secret, so its value never reaches the client"
            help = "let the plugin look it up, or ask for it in an input with the format `secret`"
            self.error("surface/exposed-secret", message, at, help)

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
