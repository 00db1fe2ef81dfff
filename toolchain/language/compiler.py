"""From MPS nodes to surfaces.

Each root becomes surface JSON whose objects remember their nodes, and the surface
reader then applies the rules. Only what JSON cannot express is judged here: broken
references, recursive named types, and repeated ids and intent names.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from toolchain.base.diagnostics import Findings, Refused, clipped, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.formats.shapes import BROKEN
from toolchain.language.conformance import Checker
from toolchain.language.origins import FromNode, from_node, locate, name_from_node
from toolchain.mps.nodes import Node
from toolchain.mps.repository import Repository
from toolchain.surface.model import VERSION
from toolchain.surface.reader import Source, read_surface
from toolchain.surface.syntax import MAX_TYPE_DEPTH, Syntax
from toolchain.wit.types import PRIMITIVES


def surface_ids(repository: Repository) -> set[str]:
    """The id of every surface in the models, whether or not it has a mistake."""
    roots = Checker(repository, Findings()).all_roots()
    return {root.name for root in roots["Surface"] if root.name}


def compile_surfaces(
    repository: Repository, findings: Findings, wanted: Callable[[str], bool] = lambda _: True
) -> dict[str, Source]:
    """Compile the wanted surfaces, by id. One with a mistake is left out, and reported in `findings`."""
    compiler = Compiler(repository, findings)
    roots = compiler.all_roots()
    sources: dict[str, Source] = {}
    first_roots: dict[str, Node] = {}
    for root in roots["Surface"]:
        if not wanted(root.name or ""):
            continue
        findings_before = len(findings)
        if root.name and (first := first_roots.setdefault(root.name, root)) is not root:
            message = f"the surface `{root.name}` is already defined at {first.place.file}:{first.line}"
            findings.error("surface/duplicate-id", message, root.place, "rename or delete one of the two")
            sources.pop(root.name, None)
        with findings.collecting():
            source = compiler.surface(root)
            if len(findings) == findings_before:
                sources[source.surface.id] = source
    for root in roots["TypeDefinition"]:
        with findings.collecting():
            compiler.check_if_unused(root)
    return dict(sorted(sources.items()))


class Compiler(Checker):
    """Each method gives the JSON of one kind of node, with `BROKEN` where a mistake was reported."""

    def __init__(self, repository: Repository, findings: Findings) -> None:
        super().__init__(repository, findings)
        self.named_types: dict[Node, tuple[Json, set[Path]]] = {}
        """By definition: its JSON, and the files that it was read from."""
        self.expanding: list[Node] = []
        """The definitions that are being written out, outermost first."""
        self.type_depth = 0
        self.files: set[Path] = set()
        """The files that the current root has been read from."""
        self.field_types: dict[Node, Json] = {}
        self.intent_nodes: list[tuple[Node, list[Json]]] = []
        """Each intent of the current root, with its section's list of intent names."""

    def start(self, root: Node) -> None:
        """Forget the previous root, which a refusal may have left half done."""
        self.expanding = []
        self.type_depth = 0
        self.files = {root.file.on_disk}
        self.field_types = {}
        self.intent_nodes = []

    def surface(self, root: Node) -> Source:
        self.start(root)
        raw = self.members(root)
        raw["version"] = VERSION
        raw["id"] = raw.pop("name", None) or self.unnamed(root)
        raw["sections"] = self.each(self.section, raw.get("sections", ()))
        raw["intents"] = self.intents()
        to_node = partial(locate, raw, root)
        return Source(read_surface(raw, to_node), to_node, tuple(sorted(self.files)))

    def intents(self) -> dict[str, Json]:
        """Compile the intents of all the sections, and add each one's name to its section's list."""
        intents: dict[str, Json] = {}
        for node, placed in self.intent_nodes:
            intent = self.intent(node)
            name = intent.pop("name", None) or self.unnamed(node)
            # Under a stand-in name, the rest of the intent is still checked.
            if name is BROKEN:
                name = f"unnamed-{len(intents)}"
            elif name in intents:
                message = f"there is already an intent named `{clipped(name)}`"
                self.findings.error("surface/duplicate-name", message, node.place, "rename one")
                name = f"repeated-{len(intents)}"
            intents[name] = intent
            placed.append(name_from_node(node, name))
        return intents

    def check_if_unused(self, definition: Node) -> None:
        """Report the mistakes of a type definition that no compiled surface uses."""
        if definition not in self.named_types:
            self.start(definition)
            raw = self.named_type(definition, definition)
            Syntax(partial(locate, raw, definition), self.findings).type(raw, ())

    def members(self, node: Node) -> FromNode:
        """A node's features as a JSON object. Its properties are final, and the caller converts its links."""
        raw = self.features(node)
        # JSON leaves a key out where MPS has an enumeration's default member, such as the role `plain`.
        for name, default in self.language.shapes[node.concept].default_members.items():
            if raw.get(name) == default:
                raw.pop(name, None)
        return raw

    def section(self, node: Node) -> Json:
        raw = self.members(node)
        raw["fields"] = self.each(self.field, raw.get("fields", ()))
        raw["sections"] = self.each(self.section, raw.get("sections", ()))
        # Intents come last, when the types of the fields that they bind are known.
        placed: list[Json] = []
        self.intent_nodes += [(intent, placed) for intent in raw.get("intents", ()) if intent is not BROKEN]
        raw["intents"] = placed
        return raw

    def field(self, node: Node) -> Json:
        raw = self.styled(node)
        self.field_types[node] = raw["type"]
        return raw

    def intent(self, node: Node) -> FromNode:
        raw = self.members(node)
        if "when" in raw:
            raw["when"] = self.target(raw["when"], node)
        if "is" in raw:
            raw["is"] = self.each(self.case_reference, raw["is"])
        raw["context"] = self.each(self.parameter, raw.get("context", ()))
        return raw

    def parameter(self, node: Node) -> Json:
        raw = self.styled(node)
        if "field" in raw:
            raw["type"] = self.field_types.get(raw["field"], BROKEN)
            raw["field"] = self.target(raw["field"], node)
        elif node.concept == self.language.named["InputParameter"].key:
            raw["input"] = True
            if "defaultValue" in raw:
                text = raw.pop("defaultValue")
                # The reader refuses any default of a secret, and a message about its JSON would quote it.
                raw["default"] = text if raw.get("format") == "secret" else self.literal(text, node)
            raw |= {key: self.literal(raw[key], node) for key in ("min", "max") if key in raw}
            raw |= {key: self.target(raw[key], node) for key in ("initial", "choices") if key in raw}
        else:
            raw["value"] = self.literal(raw.get("value", ""), node)
        return raw

    def styled(self, node: Node) -> FromNode:
        """The members of a field or a parameter, with its `type` and its `cases` compiled."""
        raw = self.typed(node)
        cases: dict[str, Json] = {}
        for child in raw.pop("cases", ()):
            if child is BROKEN:
                continue
            style = self.members(child)
            case = style.pop("case")
            name = BROKEN if case is BROKEN else case.name or self.unnamed(case)
            if name in cases:
                message = f"the case `{clipped(name)}` already has a style"
                self.findings.error("surface/duplicate-name", message, child.place, "delete one")
            elif name is not BROKEN:
                cases[name] = style
        if cases:
            raw["cases"] = cases
        return raw

    def case_reference(self, node: Node) -> Json:
        case = self.features(node)["case"]
        return BROKEN if case is BROKEN else self.case_name(case)

    def literal(self, text: str, node: Node) -> Json:
        """Parse a constant, a default or a bound, which a model holds as JSON text."""
        try:
            return jsontext.Document(text.encode()).value
        except Refused as refused:
            fault = refused.diagnostics[0]
            message = fault.message
            if fault.code == "json/malformed":
                message = f"`{clipped(text)}` is not a JSON value" if text else "the constant has no `value`"
            help = 'write JSON, such as `true`, `42`, `"text"` with its quotes, or `null` for none'
            self.findings.error("model/invalid-value", message, node.place, help)
            return BROKEN

    def target(self, target: Json, user: Node) -> Json:
        """Write the node that `user` refers to as `SECTION.NAME`."""
        if target is BROKEN:
            return BROKEN
        root, *below = target.lineage()
        same_surface = root is user.lineage()[0]
        if not same_surface or len(below) < 2:
            where = "a top-level section" if same_surface else f"in another surface, `{root.name}`"
            help = "choose a field or a subsection of this surface"
            self.findings.error("surface/out-of-scope", f"`{target.name}` is {where}", user.place, help)
            return BROKEN
        section = below[-2]
        return f"{section.name}.{target.name}" if section.name and target.name else BROKEN

    def typed(self, node: Node) -> FromNode:
        """The members of a node that may have a `type`, with that type compiled."""
        raw = self.members(node)
        if "type" in raw:
            raw["type"] = self.type(raw["type"])
        return raw

    def type(self, node: Json) -> Json:
        if node is BROKEN:
            return BROKEN
        kind = self.language.shapes[node.concept].name.removesuffix("Type").lower()
        features = self.features(node)
        if kind in PRIMITIVES:
            return kind
        self.type_depth += 1
        # The reader applies the real limit. This one only bounds the recursion, and is twice
        # as high because a use of a named type counts as a level here, but not in the JSON.
        if self.type_depth > 2 * MAX_TYPE_DEPTH:
            message = f"the type nests deeper than the limit of {MAX_TYPE_DEPTH}"
            raise refusal("surface/too-large", message, node.place)
        if kind == "named":
            made = self.named_type(features["definition"], node)
        else:
            made = from_node(node, {kind: self.parts(kind, features)})
        self.type_depth -= 1
        return made

    def parts(self, kind: str, features: dict[str, Json]) -> Json:
        """What a compound type's JSON holds under the key `kind`."""
        match kind:
            case "option" | "list":
                return self.type(features["item"])
            case "tuple":
                return [self.type(item) for item in features["items"]]
            case "result":
                return {side: self.type(features[side]) for side in ("ok", "err") if side in features}
            case "enum" | "flags":
                return self.each(self.case_name, features["cases"])
            case "record":
                return self.each(self.typed, features["fields"])
            case _:
                return self.each(self.typed, features["cases"])

    def case_name(self, node: Node) -> Json:
        name = self.features(node).get("name")
        return name_from_node(node, name) if name else self.unnamed(node)

    def named_type(self, definition: Json, user: Node) -> Json:
        """Write a definition's type out. It is compiled once, and every use gets the same object."""
        if definition is BROKEN:
            return BROKEN
        if definition in self.expanding:
            circle = [*self.expanding[self.expanding.index(definition) :], definition]
            path = " > ".join(str(step.name) for step in circle)
            message = f"the type `{definition.name}` contains itself: {path}"
            self.findings.error("model/recursive-type", message, user.place, "WIT has no recursive types")
            return BROKEN
        if definition not in self.named_types:
            outer_files = self.files
            self.files = {definition.file.on_disk}
            self.expanding.append(definition)
            made = self.typed(definition)["type"]
            self.named_types[definition] = (made, self.files)
            self.expanding.pop()
            self.files = outer_files
        made, used_files = self.named_types[definition]
        self.files |= used_files
        return made

    def unnamed(self, node: Node) -> Json:
        """Report that a node has no name."""
        message = f"this `{self.language.shapes[node.concept].name}` has no name"
        self.findings.error("model/incomplete", message, node.place)
        return BROKEN

    @staticmethod
    def each(convert: Callable[[Node], Json], nodes: Json) -> list[Json]:
        return [BROKEN if node is BROKEN else convert(node) for node in nodes]
