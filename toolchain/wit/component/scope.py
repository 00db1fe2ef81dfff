"""Follow a component's index spaces from its definitions to its exports.

A nested component, a component type and an instance type are each kept as a `Template` and
read anew at every use. That is how a resource that is passed in stays the same resource.
"""

from dataclasses import dataclass
from typing import Literal

from toolchain.base.diagnostics import clipped
from toolchain.wit.component.cursor import HEADER, MAX_DEPTH, Cursor, too_complex
from toolchain.wit.component.definitions import Definitions, Resource, Shape, Signature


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
_NESTED_COMPONENT = 4
# Custom sections, core modules, core instances, core types, the start function and values.
_SKIPPED_SECTIONS = (0, 1, 2, 3, 9, 12)


class Scope:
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
        entries = {
            5: self._instance,
            6: self._alias,
            7: self._type,
            8: self._canon,
            10: self._import,
            11: self._export,
        }
        while not cursor.done:
            id = cursor.choice("section", _NESTED_COMPONENT, *entries, *_SKIPPED_SECTIONS)
            body = cursor.section()
            if id == _NESTED_COMPONENT:
                self._tables["component"].append(Template("component", body, self))
            elif id in entries:
                for _ in range(body.number()):
                    entries[id](body)
                if not body.done:
                    raise body.malformed("a section goes on after its last entry")

    def _read_declarations(self, cursor: Cursor) -> None:
        for _ in range(cursor.number()):
            match cursor.choice("declaration", 0, 1, 2, 3, 4):
                case 0:
                    self._definitions(cursor).skip_core_type()
                case 1:
                    self._type(cursor)
                case 2:
                    self._alias(cursor)
                case 3:
                    self._declare(cursor, self.imports)
                case 4:
                    self._declare(cursor, self.exports)

    def _instance(self, cursor: Cursor) -> None:
        instance: Instance = {}
        if cursor.choice("instance form", 0, 1) == 0:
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
        match cursor.choice("alias form", 0, 1, 2):
            case 0:
                instance = self._at(cursor, "instance", cursor.number())
                assert isinstance(instance, dict)
                name = cursor.name()
                found, item = instance.get(name, (None, None))
                if found != sort:
                    raise cursor.malformed(f"an instance exports no {sort} `{clipped(name)}`")
            case 1:
                cursor.number()
                cursor.name()
                if sort != "core item":
                    raise cursor.malformed(f"a core instance can export no {sort}")
            case 2:
                scope = self
                for _ in range(cursor.number()):
                    if scope._outer is None:
                        raise cursor.malformed("an alias reaches outside the outermost component")
                    # Each step outwards costs one of the budget.
                    cursor.skip(0)
                    scope = scope._outer
                item = scope._at(cursor, sort, cursor.number())
        self._tables[sort].append(item)

    def _type(self, cursor: Cursor) -> None:
        code = cursor.byte()
        if code in (0x41, 0x42):
            template = Template("component type" if code == 0x41 else "instance type", cursor.copy(), self)
            # Declarations have no size, so the only way past them is through them.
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
        sort = _SORTS[cursor.choice("extern type", 0, 1, 3, 4, 5)]
        if sort == "core item":
            cursor.choice("core sort", 0x11)
            cursor.number()
            return sort, None
        if sort == "function":
            return sort, self._definitions(cursor).signature()
        if sort == "type" and cursor.choice("type bound", 0, 1):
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
        # A scope takes as much memory as several entries do.
        cursor.skip(0, steps=10)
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
    code = cursor.choice("sort", *range(len(_SORTS)))
    if code == 0:
        cursor.byte()
    return _SORTS[code]


def _extern_name(cursor: Cursor) -> str:
    """A name, with its version made whole if the binary keeps the end of that apart."""
    form = cursor.choice("name form", 0, 1, 2)
    name = cursor.name()
    if form < 2:
        return name
    attributes = dict(cursor.each(lambda: (cursor.choice("name attribute", 0, 1, 2), cursor.name())))
    # On a plain label, the suffix belongs to the interface that the label implements.
    return name + attributes.get(1, "") if "@" in name else name


def _add(cursor: Cursor, instance: Instance, name: str, entry: tuple[str, Item]) -> None:
    if name in instance:
        raise cursor.malformed(f"the name `{clipped(name)}` is given twice")
    instance[name] = entry
