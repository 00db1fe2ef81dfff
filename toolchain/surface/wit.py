"""Write a view's typed `render` as a WIT package, for the `deps/` of a guest's own WIT.

Only names and types are written, so a new label or meaning never calls for a new guest.
"""

from collections.abc import Iterable

from toolchain.surface.model import Section, Surface
from toolchain.surface.render import NO_DATA, Namespace, respelled, wit_fields, wit_type
from toolchain.wit.text.tokens import KEYWORDS
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant


def data_wit(surface: Surface) -> str:
    """Write the package that declares the type of a surface's data, and the `render` that returns it."""
    name = respelled(surface.id)
    package = f"surface:{_escaped(name)}"
    writer = _Writer()
    writer.row(Section(name=name, sections=surface.sections), "data")
    return (
        f"// The data of {surface.id}, from `planish schema --wit`. Do not edit it by hand.\n"
        f"// Add this line to the guest's world: export {view_interface(surface.id)};\n"
        f"package {package};\n\n"
        f"interface {name}-view {{\n"
        f"{''.join(writer.definitions)}"
        "  render: func() -> result<data, string>;\n"
        "}\n"
    )


def view_interface(id: str) -> str:
    """Name the interface in `data_wit`, as a world exports it."""
    name = respelled(id)
    return f"surface:{_escaped(name)}/{name}-view"


class _Writer:
    """Each method returns how a type is written where it is used, and adds the definitions that it needs.

    Every type but `data` has a name of two words or more. So it is never a name such as `list` or `none`,
    which the code that is generated for a language may need for itself.
    """

    def __init__(self) -> None:
        self.definitions: list[str] = []
        self._names = Namespace()
        self._defined: dict[Type, str] = {}

    def row(self, section: Section, name: str) -> str:
        """Define the record of a section, or of one row if it is a collection."""
        members = section.members
        record = Record(tuple((key, member.type) for key, member in members.items()))
        fields = []
        for key, in_wit in wit_fields(record).items():
            member = members[key]
            if not isinstance(member, Section):
                type = self._type(wit_type(member.type), respelled(section.name), in_wit)
            elif member.collection:
                type = f"list<{self.row(member, f'{respelled(key)}-row')}>"
            else:
                type = self.row(member, f"{respelled(key)}-section")
            fields.append(f"{_escaped(in_wit)}: {type}")
        return self._define("record", name, fields) if fields else self._define("enum", name, NO_DATA.names)

    def _type(self, type: Type, section: str, member: str) -> str:
        """Write a field's type. Equal types share one definition, which is named for its first use."""

        def inner(item: Type, name: str = member) -> str:
            return self._type(item, section, name)

        if type in self._defined:
            return self._defined[type]
        match type:
            case Primitive():
                return type.name
            case Option(item):
                return f"option<{inner(item)}>"
            case List(item):
                return f"list<{inner(item)}>"
            case Tuple(items):
                return f"tuple<{', '.join(map(inner, items))}>"
            case Result(ok, None):
                return f"result<{inner(ok)}>" if ok else "result"
            case Result(ok, err):
                assert err
                return f"result<{inner(ok) if ok else '_'}, {inner(err)}>"
            case Record(fields):
                kind = "record"
                lines = [f"{_escaped(name)}: {inner(item, name)}" for name, item in fields]
            case Variant(cases):
                kind = "variant"
                lines = [_escaped(name) + (f"({inner(item, name)})" if item else "") for name, item in cases]
            case Enum() | Flags():
                kind = "enum" if isinstance(type, Enum) else "flags"
                lines = list(map(_escaped, type.names))
        self._defined[type] = self._define(kind, f"{section}-{member}", lines)
        return self._defined[type]

    def _define(self, kind: str, wanted: str, lines: Iterable[str]) -> str:
        name = _escaped(self._names.claim(wanted))
        body = "".join(f"    {line},\n" for line in lines)
        self.definitions.append(f"  {kind} {name} {{\n{body}  }}\n\n")
        return name


def _escaped(name: str) -> str:
    return f"%{name}" if name in KEYWORDS else name
