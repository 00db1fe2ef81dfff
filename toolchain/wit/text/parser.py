"""Turn tokens into syntax. Rules that need no lookup are checked here, and the first fault refuses."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from toolchain.base.diagnostics import Refused, clipped, suggest
from toolchain.formats.versions import is_semver
from toolchain.wit.text.limits import MAX_DEPTH, too_large
from toolchain.wit.text.names import distinct
from toolchain.wit.text.syntax import (
    Block,
    Definition,
    Extern,
    Func,
    Gate,
    Include,
    Item,
    PackageName,
    Reference,
    Section,
    Shape,
    Use,
)
from toolchain.wit.text.tokens import KEYWORDS, Token
from toolchain.wit.types import FLOATS, PRIMITIVES

_T = TypeVar("_T")
_DEFINITIONS = ("type", "record", "variant", "enum", "flags", "resource")
_ACCESSORS = {"get": "getter", "set": "setter"}
_ATTRIBUTES = {"since": "version", "unstable": "feature", "deprecated": "version", "external-id": None}
_MAX_LIST_LENGTH = 2**32 - 1
_WORDS = {"name": "a name", "number": "a number", "text": "a string", "end": "the end of the file"}


def parse(tokens: list[Token], features: set[str]) -> tuple[Section, list[Section]]:
    """A file's own section, and the packages nested in it. Each feature that it names joins `features`."""
    return _Parser(tokens, features).file()


class _Parser:
    def __init__(self, tokens: list[Token], features: set[str]) -> None:
        self.tokens = tokens
        self.features = features
        self.at = 0

    def file(self) -> tuple[Section, list[Section]]:
        name = None
        if self.take("package"):
            name = self.package_name()
            if self.peek() == "{":
                # That was a nested package, so the file has no name of its own. Start again.
                name = None
                self.at = 0
            else:
                self.expect(";")
        nested: list[Section] = []
        return self.section(name, "end", nested), nested

    def section(self, name: PackageName | None, end: str, nested: list[Section] | None) -> Section:
        section = Section(name, [], [])
        while not self.take(end):
            gate = self.gate()
            word = self.expect("interface", "world", "use", "package")
            if word.kind == "use":
                source = self.reference()
                section.aliases.append((self.name() if self.take("as") else source.name, source))
                self.expect(";")
            elif word.kind != "package":
                section.blocks.append(self.block(gate, word.kind, self.name()))
            elif nested is None:
                raise word.refusal("wit/syntax", "a nested package cannot hold another package")
            else:
                inner = self.package_name()
                if not self.take("{"):
                    raise self.unexpected("`{`", "only the first item of a file can be `package NAME;`")
                nested.append(self.section(inner, "}", None))
        return section

    def package_name(self) -> PackageName:
        start = self.name()
        self.expect(":")
        return PackageName(start, f"{start.text}:{self.name().text}", self.version_suffix())

    def reference(self) -> Reference:
        start = self.name()
        if not self.take(":"):
            return Reference(None, start)
        package = f"{start.text}:{self.name().text}"
        self.expect("/")
        name = self.name()
        return Reference(PackageName(start, package, self.version_suffix()), name)

    def version_suffix(self) -> str:
        return self.version().text if self.take("@") else ""

    def version(self) -> Token:
        if not is_semver(self.tokens[self.at].text):
            raise self.unexpected("a version such as `1.2.0`")
        return self.expect("number")

    def gate(self) -> Gate:
        """Read the attributes before an item, such as `@since(version = 1.0.0)`."""
        found: dict[str, Token] = {}
        while self.take("@"):
            name = self.name()
            if name.text not in _ATTRIBUTES:
                message = f"there is no attribute `@{name.text}`"
                raise name.refusal("wit/syntax", message, suggest(name.text, _ATTRIBUTES))
            self.expect("(")
            if key := _ATTRIBUTES[name.text]:
                if self.tokens[self.at].text != key:
                    raise self.unexpected(f"`{key}`")
                self.name()
                self.expect("=")
            value = self.version() if key == "version" else self.expect("name" if key else "text")
            self.expect(")")
            if name.text in found:
                raise name.refusal("wit/gate", f"`@{name.text}` is given twice")
            found[name.text] = value
        since = found.get("since")
        feature = found.get("unstable")
        if since and feature:
            raise feature.refusal("wit/gate", "an item cannot be both `@since` and `@unstable`")
        if "deprecated" in found and not (since or feature):
            raise found["deprecated"].refusal("wit/gate", "`@deprecated` needs `@since` or `@unstable` too")
        if feature:
            self.features.add(feature.text)
        return Gate(since, feature.text if feature else None)

    def block(self, gate: Gate, kind: str, name: Token) -> Block:
        self.expect("{")
        items = []
        while not self.take("}"):
            items.append(self.item(kind))
        return Block(gate, kind, name, items)

    def item(self, within: str) -> Item:
        # A doc comment usually stands before the attributes, and so is not on the name's own token.
        doc = self.tokens[self.at].doc
        gate = self.gate()
        if within == "interface" and (self.peek() == "name" or self.peek(1) == ":"):
            name = self.name()
            self.expect(":")
            return self.function(gate, name._replace(doc=doc or name.doc), "func")
        if self.peek() in _DEFINITIONS:
            return self.definition(gate)
        if self.take("use"):
            source = self.reference()
            self.expect(".")
            names = self.listing("{", "}", self.used_name)
            self.expect(";")
            return Use(gate, source, names)
        if within == "interface":
            raise self.unexpected("a function, a type definition, `use` or `}`")
        if self.take("include"):
            source = self.reference()
            if self.take("with"):
                return Include(gate, source, self.listing("{", "}", self.renaming))
            self.expect(";")
            return Include(gate, source, [])
        if self.peek() not in ("import", "export"):
            raise self.unexpected("`import`, `export`, `include`, `use`, a type definition or `}`")
        return self.extern(gate)

    def extern(self, gate: Gate) -> Extern:
        side = self.expect("import", "export").kind
        label = None
        # `a:b/c` is an interface of the package `a:b`, while `a: b` labels the interface `b`.
        if self.peek(1) == ":" and self.peek(3) != "/":
            label = self.name()
            self.expect(":")
            self.refuse_accessor(label)
            if self.peek() in ("func", "async"):
                return Extern(gate, side, label, labelled=True, target=self.function(gate, label, "func"))
            if self.take("interface"):
                return Extern(gate, side, label, labelled=True, target=self.block(gate, "interface", label))
        source = self.reference()
        self.expect(";")
        return Extern(gate, side, label or source.name, label is not None, source)

    def used_name(self) -> tuple[Token, Token]:
        name = self.name()
        return name, self.name() if self.take("as") else name

    def renaming(self) -> tuple[Token, Token]:
        name = self.name()
        self.expect("as")
        return name, self.name()

    def definition(self, gate: Gate) -> Definition:
        head = self.expect(*_DEFINITIONS)
        name = self.name()
        if head.kind == "type":
            self.expect("=")
            shape = self.shape()
            self.expect(";")
            return Definition(gate, name, shape)
        if head.kind == "resource":
            return Definition(gate, name, Shape(head), tuple(self.resource_functions()))
        members = self.listing("{", "}", lambda: self.member(head.kind))
        if not members and head.kind in ("enum", "variant"):
            raise name.refusal("wit/invalid-type", f"the {head.kind} `{name.text}` has no cases")
        distinct((label for label, _ in members), f"the {head.kind} `{name.text}`")
        labels = tuple(label.text for label, _ in members)
        return Definition(gate, name, Shape(head, tuple(shape for _, shape in members), labels))

    def member(self, kind: str) -> tuple[Token, Shape | None]:
        if kind == "record":
            return self.field()
        name = self.name()
        payload = None
        if kind == "variant" and self.take("("):
            payload = self.shape()
            self.expect(")")
        return name, payload

    def field(self) -> tuple[Token, Shape]:
        name = self.name()
        self.expect(":")
        return name, self.shape()

    def resource_functions(self) -> Iterable[Func]:
        if self.expect(";", "{").kind == ";":
            return
        while not self.take("}"):
            gate = self.gate()
            name = self.expect("name", "constructor")
            if name.kind == "constructor":
                yield self.function(gate, name, "constructor")
            else:
                self.expect(":")
                yield self.function(gate, name, "static" if self.take("static") else "method")

    def function(self, gate: Gate, name: Token, kind: str) -> Func:
        is_async = kind != "constructor" and bool(self.take("async"))
        if kind != "constructor":
            self.refuse_accessor(name)
            self.expect("func")
        params = self.listing("(", ")", self.field)
        receiver = [name._replace(text="self")] if kind == "method" else []
        distinct([*receiver, *(param for param, _ in params)], f"the parameters of `{name.text}`")
        result = None
        if self.take("->"):
            if self.peek() == "(":
                raise self.unexpected("a type", "a function has one result or none: use a tuple or a record")
            result = self.shape()
        self.expect(";")
        return Func(gate, name, kind, params, result, is_async)

    def refuse_accessor(self, name: Token) -> None:
        """Raise `Refused` at `get(` or `set(`. Anywhere else those two words are ordinary names."""
        token = self.tokens[self.at]
        if token.text in _ACCESSORS and self.peek(1) == "(":
            message = (
                f"`{name.text}` is a {_ACCESSORS[token.text]}, a WIT feature that Planish does not support"
            )
            raise token.refusal("wit/unsupported", message, "write it as a `func`")

    def shape(self, depth: int = 1) -> Shape:
        head = self.tokens[self.at]
        if depth > MAX_DEPTH:
            raise too_large(f"this type nests deeper than the limit of {MAX_DEPTH} levels", head.place)
        bare = head.kind in ("result", "future", "stream") and self.peek(1) != "<"
        if bare or head.kind in PRIMITIVES or head.kind in ("name", "error-context"):
            self.at += 1
            return Shape(head)
        if self.take("tuple"):
            return Shape(head, tuple(self.listing("<", ">", lambda: self.shape(depth + 1))))
        if head.kind not in ("list", "option", "map", "result", "future", "stream", "own", "borrow"):
            raise self.unexpected("a type")
        self.at += 1
        self.expect("<")
        shape = self.arguments(head, depth + 1)
        self.expect(">")
        return shape

    def arguments(self, head: Token, depth: int) -> Shape:
        """Read what stands between the `<` and `>` of a type."""
        if head.kind in ("own", "borrow"):
            return Shape(head, (Shape(self.name()),))
        if head.kind == "result" and self.take("_"):
            self.expect(",")
            return Shape(head, (None, self.shape(depth)))
        first = self.shape(depth)
        if head.kind == "map":
            if first.head.kind not in PRIMITIVES or first.head.kind in FLOATS:
                key = first.head.text
                message = f"a map's key must be an integer, `char`, `bool` or `string`, not `{key}`"
                raise first.head.refusal("wit/invalid-type", message)
            self.expect(",")
            return Shape(head, (first, self.shape(depth)))
        if head.kind == "result" and self.take(","):
            return Shape(head, (first, self.shape(depth)))
        if head.kind == "list" and self.take(","):
            digits = self.tokens[self.at].text
            if not (digits.isdigit() and 0 < int(digits) <= _MAX_LIST_LENGTH):
                raise self.unexpected(f"a length from 1 to {_MAX_LIST_LENGTH:,}")
            return Shape(head, (first,), length=int(self.expect("number").text))
        return Shape(head, (first,))

    def listing(self, start: str, end: str, read: Callable[[], _T]) -> list[_T]:
        """Read items between two marks. Commas part them, and one may follow the last."""
        self.expect(start)
        items = []
        while not self.take(end):
            items.append(read())
            if self.expect(",", end).kind == end:
                break
        return items

    def name(self) -> Token:
        return self.expect("name")

    def peek(self, ahead: int = 0) -> str:
        return self.tokens[min(self.at + ahead, len(self.tokens) - 1)].kind

    def take(self, kind: str) -> bool:
        """Step over the next token if it is of this kind, and say whether it was."""
        if self.tokens[self.at].kind != kind:
            return False
        self.at += 1
        return True

    def expect(self, *kinds: str) -> Token:
        token = self.tokens[self.at]
        if token.kind not in kinds:
            escapable = kinds == ("name",) and token.kind in KEYWORDS and token.kind != "_"
            help = f"write `%{token.text}` to use this keyword as a name" if escapable else None
            raise self.unexpected(" or ".join(_WORDS.get(kind, f"`{kind}`") for kind in kinds), help)
        self.at += 1
        return token

    def unexpected(self, wanted: str, help: str | None = None) -> Refused:
        token = self.tokens[self.at]
        found = _WORDS[token.kind] if token.kind in ("end", "text") else f"`{clipped(token.text)}`"
        return token.refusal("wit/syntax", f"expected {wanted}, found {found}", help)
