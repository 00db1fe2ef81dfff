"""From a surface to MPS nodes: the inverse of the compiler."""

import re
from collections.abc import Container, Iterable, Iterator
from hashlib import sha256

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.language.definition import language
from toolchain.language.references import case_nodes
from toolchain.mps import ids
from toolchain.mps.markup import NOT_XML
from toolchain.mps.nodes import ModelFile, Node, Reference
from toolchain.mps.repository import Repository
from toolchain.mps.structure import Enumeration, Property
from toolchain.surface.attributes import stated
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Section, Surface, Target
from toolchain.surface.writer import bounds_json
from toolchain.wit import types
from toolchain.wit.types import Type


def surface_node(surface: Surface, file: ModelFile, fresh: Iterator[str]) -> Node:
    """Build a new root for `file` that compiles to the surface. Its nodes take their ids from `fresh`."""
    return _Builder(surface, file, fresh).root()


def fresh_ids(seed: bytes, taken: Container[str]) -> Iterator[str]:
    """Generate node ids that are not in `taken`.

    They depend only on the seed, so two branches that make the same edit get the same ids.
    """
    while True:
        seed = sha256(seed).digest()
        id = ids.from_digest(seed)
        if id not in taken:
            yield id


class _Builder:
    def __init__(self, surface: Surface, file: ModelFile, fresh: Iterator[str]) -> None:
        self.surface = surface
        self.file = file
        self.fresh = fresh
        self.members: dict[Target, Node] = {}
        self.references: list[tuple[Node, str, Target]] = []
        """A node, the key of its link, and the target. Each is set once all the nodes exist."""
        self.conditions: list[tuple[Target, dict[str, Node]]] = []
        """Each intent's `when`, with the nodes in its `is` by the names of their cases."""

    def root(self) -> Node:
        surface = self.surface
        sections = [self.section(section) for section in surface.sections]
        root = self.node("Surface", name=surface.id, **stated(surface), sections=sections)
        for node, key, target in self.references:
            node.references[key] = Reference(self.file.model_id, self.members[target].id, target.name)
        for when, referring in self.conditions:
            self.refer_to_cases(referring, self.members[when])
        return root

    def section(self, section: Section) -> Node:
        fields = [self.field(field) for field in section.fields]
        sections = [self.section(inner) for inner in section.sections]
        for name, member in zip(section.members, fields + sections, strict=True):
            self.members[Target(section.name, name)] = member
        return self.node(
            "Section",
            name=section.name,
            **stated(section),
            fields=fields,
            sections=sections,
            intents=[self.intent(self.surface.intents[name]) for name in section.intents],
        )

    def field(self, field: Field) -> Node:
        return self.styled("Field", field)

    def intent(self, intent: Intent) -> Node:
        cases = {name: self.node("CaseReference") for name in intent.is_}
        if intent.when:
            self.conditions.append((intent.when, cases))
        return self.node(
            "Intent",
            name=intent.name,
            **stated(intent),
            call=intent.call,
            when=intent.when,
            context=[self.parameter(parameter) for parameter in intent.context],
            **{"is": list(cases.values())},
        )

    def parameter(self, parameter: Parameter) -> Node:
        source = parameter.source
        common = {"name": parameter.name, **stated(parameter)}
        if isinstance(source, Constant):
            value = _literal(source)
            return self.node("ConstantParameter", **common, value=value, type=self.type(parameter.type))
        if isinstance(source, Input):
            default = _literal(source.default) if source.default else None
            return self.styled(
                "InputParameter",
                parameter,
                defaultValue=default,
                initial=source.initial,
                choices=source.choices,
                **{key: jsontext.inline(bound) for key, bound in bounds_json(parameter).items()},
            )
        return self.node("BoundParameter", **common, field=source)

    def styled(self, concept: str, part: Field | Parameter, **features: Json) -> Node:
        """Make the node of a field or an input, with its type and a style for each of its `cases`."""
        type = self.type(part.type)
        styles = {name: self.node("CaseStyle", **stated(case)) for name, case in part.cases.items()}
        self.refer_to_cases(styles, type)
        cases = list(styles.values())
        return self.node(concept, name=part.name, **stated(part), **features, type=type, cases=cases)

    def refer_to_cases(self, referring: dict[str, Node], typed: Node) -> None:
        """Make each node refer to the case of its name, in the type that `typed` is or has."""
        # A new root uses no named type, so no other model is needed to find the cases.
        cases = case_nodes(Repository(), typed) if referring else {}
        for name, node in referring.items():
            key = language().shapes[node.concept].keys["case"]
            node.references[key] = Reference(self.file.model_id, cases[name].id, name)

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
        """Make a node. Each feature is a property's value, a target, a child, a list of them, or None."""
        shape = language().named[concept]
        node = Node(shape.key, self.file, next(self.fresh))
        for name, value in features.items():
            key = shape.keys[name]
            if value is None:
                continue
            if key in shape.properties:
                node.properties[key] = _saved_text(shape.properties[key], value)
            elif isinstance(value, Target):
                self.references.append((node, key, value))
            elif isinstance(value, list):
                for child in value:
                    node.add(key, child)
            else:
                node.add(key, value)
        return node


def _saved_text(declared: Property, value: Json) -> str:
    """A property's value as MPS saves it."""
    if isinstance(declared.type, Enumeration):
        return declared.type.encode(value)
    return value if isinstance(value, str) else jsontext.inline(value)


def _literal(constant: Constant) -> str:
    """A constant as JSON text, with an escape for each character that XML cannot hold."""
    return re.sub(NOT_XML, lambda match: f"\\u{ord(match[0]):04x}", jsontext.inline(constant.value))
