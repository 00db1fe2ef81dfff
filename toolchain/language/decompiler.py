"""From a surface to MPS nodes: the inverse of the compiler."""

from collections.abc import Container, Iterable, Iterator
from hashlib import sha256

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.language.definition import language
from toolchain.mps import ids
from toolchain.mps.markup import NOT_XML
from toolchain.mps.nodes import ModelFile, Node, Reference
from toolchain.mps.structure import Enumeration
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Section, Surface, Target
from toolchain.wit import types
from toolchain.wit.types import Type


def surface_node(surface: Surface, file: ModelFile, fresh: Iterator[str]) -> Node:
    """A new root for `file`."""
    return _Builder(surface, file, fresh).root()


def fresh_ids(seed: bytes, taken: Container[str]) -> Iterator[str]:
    """The same for the same seed on every machine, so two branches that make one edit agree on it."""
    while True:
        seed = sha256(seed).digest()
        if (id := ids.encode(int.from_bytes(seed[:8]) >> 1)) not in taken:
            yield id


class _Builder:
    def __init__(self, surface: Surface, file: ModelFile, fresh: Iterator[str]) -> None:
        self.surface, self.file, self.fresh = surface, file, fresh
        self.members: dict[Target, Node] = {}
        self.uses: list[tuple[Node, str, Target]] = []

    def root(self) -> Node:
        surface = self.surface
        sections = [self.section(section) for section in surface.sections]
        root = self.node(
            "Surface", name=surface.id, title=surface.title, meaning=surface.meaning, sections=sections
        )
        for node, key, target in self.uses:
            node.references[key] = Reference(self.file.model_id, self.members[target].id, target.name)
        return root

    def section(self, section: Section) -> Node:
        fields = [self.field(field) for field in section.fields]
        sections = [self.section(inner) for inner in section.sections]
        self.members |= {Target(section.name, member.name or ""): member for member in fields + sections}
        return self.node(
            "Section",
            name=section.name,
            label=section.label,
            meaning=section.meaning,
            collection="true" if section.collection else None,
            empty=section.empty,
            fields=fields,
            sections=sections,
            intents=[self.intent(self.surface.intents[name]) for name in section.intents],
        )

    def field(self, field: Field) -> Node:
        texts = {"name": field.name, "label": field.label, "meaning": field.meaning}
        return self.node("Field", **texts, role=field.role, empty=field.empty, type=self.type(field.type))

    def intent(self, intent: Intent) -> Node:
        return self.node(
            "Intent",
            name=intent.name,
            label=intent.label,
            meaning=intent.meaning,
            call=intent.call,
            when=intent.when,
            context=[self.parameter(parameter) for parameter in intent.context],
        )

    def parameter(self, parameter: Parameter) -> Node:
        source = parameter.source
        texts = {"name": parameter.name, "label": parameter.label, "meaning": parameter.meaning}
        if isinstance(source, Constant):
            value = _literal(source)
            return self.node("ConstantParameter", **texts, value=value, type=self.type(parameter.type))
        if isinstance(source, Input):
            default = source.default and _literal(source.default)
            return self.node("InputParameter", **texts, defaultValue=default, type=self.type(parameter.type))
        return self.node("BoundParameter", **texts, field=source)

    def type(self, type: Type) -> Node:
        def optional(payload: Type | None) -> Node | None:
            return self.type(payload) if payload else None

        def members(concept: str, pairs: Iterable[tuple[str, Type | None]]) -> list[Node]:
            return [self.node(concept, name=name, type=optional(item)) for name, item in pairs]

        match type:
            case types.Primitive():
                return self.node(f"{type.name.capitalize()}Type")
            case types.Option():
                return self.node("OptionType", item=self.type(type.item))
            case types.List():
                return self.node("ListType", item=self.type(type.item))
            case types.Tuple():
                return self.node("TupleType", items=[self.type(item) for item in type.items])
            case types.Record():
                return self.node("RecordType", fields=members("RecordField", type.fields))
            case types.Enum() | types.Flags():
                concept = "EnumType" if isinstance(type, types.Enum) else "FlagsType"
                return self.node(concept, cases=[self.node("Case", name=name) for name in type.names])
            case types.Variant():
                return self.node("VariantType", cases=members("VariantCase", type.cases))
            case types.Result():
                return self.node("ResultType", ok=optional(type.ok), err=optional(type.err))

    def node(self, concept: str, /, **features: Json) -> Node:
        shape = language().named[concept]
        node = Node.new(shape.key, self.file, next(self.fresh))
        for name, value in features.items():
            key = shape.keys[name]
            if isinstance(value, str):
                declared = shape.properties[key].type
                node.properties[key] = declared.encode(value) if isinstance(declared, Enumeration) else value
            elif isinstance(value, Target):
                self.uses.append((node, key, value))
            elif value is not None:
                for child in value if isinstance(value, list) else [value]:
                    node.add(key, child)
        return node


def _literal(constant: Constant) -> str:
    return NOT_XML.sub(lambda match: f"\\u{ord(match[0]):04x}", jsontext.inline(constant.value))
