"""Follow a component's index spaces from its definitions to its exports.

A nested component, a component type and an instance type are each kept as a `Template` and
read anew at every use. That is how a resource that is passed in stays the same resource.
"""

from dataclasses import dataclass
from typing import Literal

from toolchain.base.diagnostics import clipped
from toolchain.wit.component.cursor import HEADER, MAX_DEPTH, Cursor, too_complex
from toolchain.wit.component.definitions import Definitions, Resource, Shape, Signature
from toolchain.wit.component.opcodes import (
    CORE_MODULE_SORT,
    AliasForm,
    Declaration,
    InstanceForm,
    NameAttribute,
    NameForm,
    Section,
    TypeBound,
    TypeCode,
)


@dataclass(frozen=True, eq=False)
class Template:
    kind: Literal["component", "component type", "instance type"]
    start: Cursor
    outer: "Scope"


Instance = dict[str, tuple[str, "Item"]]
"""Each name with its sort and its item."""
Item = Shape | Signature | Resource | Template | Instance | None
"""None stands for a core item or a value, which cannot bear on a function's type."""

_SORTS = ("core item", "function", "value", "type", "component", "instance")
# The sorts that an import or export may have, by their places in `_SORTS`. A value is not supported.
_EXTERN_SORTS = [code for code, sort in enumerate(_SORTS) if sort != "value"]
# A scope takes about as much memory as this many entries.
_STEPS_PER_SCOPE = 10


class Scope:
    """The items that one component or type has defined so far, by sort and index."""

    def __init__(self, outer: "Scope | None", given: Instance | None, depth: int) -> None:
        """`given` holds the arguments of a component, or the instance that a type describes."""
        self.imports: Instance = {}
        self.exports: Instance = {}
        self._outer = outer
        self._given = given
        self._depth = depth
        self._tables: dict[str, list[Item]] = {sort: [] for sort in _SORTS}

    def read_sections(self, cursor: Cursor) -> None:
        start = cursor.skip(len(HEADER))
        if cursor.content[start : cursor.at] != HEADER:
            raise cursor.malformed("a nested component has the wrong header")
        # The other sections cannot bear on a function's type, and are stepped over.
        entries = {
            Section.INSTANCE: self._instance,
            Section.ALIAS: self._alias,
            Section.TYPE: self._type,
            Section.CANON: self._canon,
            Section.IMPORT: self._import,
            Section.EXPORT: self._export,
        }
        while not cursor.done:
            section = cursor.member("section", Section)
            body = cursor.section()
            if section == Section.COMPONENT:
                self._tables["component"].append(Template("component", body, self))
            elif section in entries:
                for _ in range(body.number()):
                    entries[section](body)
                if not body.done:
                    raise body.malformed("a section goes on after its last entry")

    def _read_declarations(self, cursor: Cursor) -> None:
        for _ in range(cursor.number()):
            match cursor.member("declaration", Declaration):
                case Declaration.CORE_TYPE:
                    self._definitions(cursor).skip_core_type()
                case Declaration.TYPE:
                    self._type(cursor)
                case Declaration.ALIAS:
                    self._alias(cursor)
                case Declaration.IMPORT:
                    self._declare(cursor, self.imports)
                case Declaration.EXPORT:
                    self._declare(cursor, self.exports)

    def _instance(self, cursor: Cursor) -> None:
        instance: Instance = {}
        if cursor.member("instance form", InstanceForm) == InstanceForm.INSTANTIATE:
            component = self._at(cursor, "component", cursor.number())
            assert isinstance(component, Template)
            arguments = dict(cursor.each(lambda: (cursor.name(), self._reference(cursor))))
            instance = self._expand(component, arguments)
        else:
            for _ in range(cursor.number()):
                _add(cursor, instance, _extern_name(cursor), self._reference(cursor))
        self._tables["instance"].append(instance)

    def _alias(self, cursor: Cursor) -> None:
        sort = _sort(cursor)
        item: Item = None
        match cursor.member("alias form", AliasForm):
            case AliasForm.EXPORT:
                instance = self._at(cursor, "instance", cursor.number())
                assert isinstance(instance, dict)
                name = cursor.name()
                found, item = instance.get(name, (None, None))
                if found != sort:
                    raise cursor.malformed(f"an instance exports no {sort} `{clipped(name)}`")
            case AliasForm.CORE_EXPORT:
                cursor.number()
                cursor.name()
                if sort != "core item":
                    raise cursor.malformed(f"a core instance can export no {sort}")
            case AliasForm.OUTER:
                scope = self
                for _ in range(cursor.number()):
                    if scope._outer is None:
                        raise cursor.malformed("an alias reaches outside the outermost component")
                    cursor.spend(1)
                    scope = scope._outer
                item = scope._at(cursor, sort, cursor.number())
        self._tables[sort].append(item)

    def _type(self, cursor: Cursor) -> None:
        code = cursor.byte()
        if code in (TypeCode.COMPONENT, TypeCode.INSTANCE):
            is_component = code == TypeCode.COMPONENT
            template = Template("component type" if is_component else "instance type", cursor.copy(), self)
            # Declarations do not state their size, so they must be read to find where they end.
            self._inner(cursor, self, None)._read_declarations(cursor)
            self._tables["type"].append(template)
        else:
            self._tables["type"].append(self._definitions(cursor).type(code))

    def _canon(self, cursor: Cursor) -> None:
        if signature := self._definitions(cursor).canon():
            self._tables["function"].append(signature)

    def _import(self, cursor: Cursor) -> None:
        self._declare(cursor, self.imports)

    def _export(self, cursor: Cursor) -> None:
        name = _extern_name(cursor)
        sort, item = self._reference(cursor)
        # A stated type wins, as it may hide some of an instance's functions.
        stated, item = cursor.optional(lambda: self._extern(cursor, item)) or (sort, item)
        if stated != sort:
            raise cursor.malformed(f"the type of the export `{clipped(name)}` is of another sort")
        _add(cursor, self.exports, name, (sort, item))
        self._tables[sort].append(item)

    def _declare(self, cursor: Cursor, names: Instance) -> None:
        name = _extern_name(cursor)
        _, actual = (self._given or {}).get(name, (None, None))
        sort, item = self._extern(cursor, actual)
        _add(cursor, names, name, (sort, item))
        self._tables[sort].append(item)

    def _extern(self, cursor: Cursor, actual: Item) -> tuple[str, Item]:
        """The item that an extern type describes, with the resources of `actual` if that is known."""
        sort = _SORTS[cursor.choice("extern type", _EXTERN_SORTS)]
        if sort == "core item":
            cursor.choice("core sort", (CORE_MODULE_SORT,))
            cursor.number()
            return sort, None
        if sort == "function":
            return sort, self._definitions(cursor).signature()
        if sort == "type" and cursor.member("type bound", TypeBound) == TypeBound.RESOURCE:
            return sort, actual if isinstance(actual, Resource) else Resource()
        type = self._at(cursor, "type", cursor.number())
        if sort == "type":
            return sort, type
        if not isinstance(type, Template) or type.kind != f"{sort} type":
            raise cursor.malformed(f"the type of this {sort} is of another sort")
        if sort == "component":
            return sort, type
        return sort, self._expand(type, actual if isinstance(actual, dict) else None)

    def _expand(self, template: Template, given: Instance | None) -> Instance:
        """Read a template again with these arguments, and return its exports."""
        cursor = template.start.copy()
        scope = self._inner(cursor, template.outer, given)
        if template.kind == "component":
            scope.read_sections(cursor)
        else:
            scope._read_declarations(cursor)
        return scope.exports

    def _inner(self, cursor: Cursor, outer: "Scope", given: Instance | None) -> "Scope":
        if self._depth == MAX_DEPTH:
            raise too_complex(cursor.file, f"definitions nest more than {MAX_DEPTH} levels deep")
        cursor.spend(_STEPS_PER_SCOPE)
        return Scope(outer, given, self._depth + 1)

    def _definitions(self, cursor: Cursor) -> Definitions:
        return Definitions(cursor, lambda index: self._at(cursor, "type", index))

    def _reference(self, cursor: Cursor) -> tuple[str, Item]:
        sort = _sort(cursor)
        return sort, self._at(cursor, sort, cursor.number())

    def _at(self, cursor: Cursor, sort: str, index: int) -> Item:
        if sort in ("core item", "value"):
            return None
        if index >= len(self._tables[sort]):
            raise cursor.malformed(f"there is no {sort} {index}")
        return self._tables[sort][index]


def _sort(cursor: Cursor) -> str:
    sort = _SORTS[cursor.choice("sort", range(len(_SORTS)))]
    if sort == "core item":
        cursor.byte()  # Which kind of core item.
    return sort


def _extern_name(cursor: Cursor) -> str:
    """Read an import's or export's name, and rejoin the end of its version if that is stored apart."""
    form = cursor.member("name form", NameForm)
    name = cursor.name()
    if form != NameForm.WITH_ATTRIBUTES:
        return name
    attributes = dict(cursor.each(lambda: (cursor.member("name attribute", NameAttribute), cursor.name())))
    # On a plain label, the suffix belongs to the interface that the label implements.
    return name + attributes.get(NameAttribute.VERSION_SUFFIX, "") if "@" in name else name


def _add(cursor: Cursor, instance: Instance, name: str, entry: tuple[str, Item]) -> None:
    if name in instance:
        raise cursor.malformed(f"the name `{clipped(name)}` is given twice")
    instance[name] = entry
