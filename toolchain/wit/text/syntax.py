"""WIT as it was written: no name is looked up yet."""

from typing import NamedTuple

from toolchain.wit.text.tokens import Token


class Gate(NamedTuple):
    since: Token | None = None
    feature: str | None = None


class PackageName(NamedTuple):
    start: Token
    name: str
    version: str

    def __str__(self) -> str:
        return self.name + (self.version and f"@{self.version}")

    def item(self, name: str) -> str:
        return f"{self.name}/{name}" + (self.version and f"@{self.version}")


class Reference(NamedTuple):
    """An interface or world: in this package or file when `package` is None."""

    package: PackageName | None
    name: Token


class Shape(NamedTuple):
    """A type. The kind of `head` is its keyword, or `name` for a type that is defined elsewhere."""

    head: Token
    items: tuple["Shape | None", ...] = ()
    labels: tuple[str, ...] = ()
    length: int | None = None


class Func(NamedTuple):
    """`kind` is `func`, or in a resource `constructor`, `method` or `static`."""

    gate: Gate
    name: Token
    kind: str
    params: list[tuple[Token, Shape]]
    result: Shape | None
    is_async: bool


class Definition(NamedTuple):
    """A named type. Only a resource has functions."""

    gate: Gate
    name: Token
    shape: Shape
    functions: tuple[Func, ...] = ()


class Use(NamedTuple):
    gate: Gate
    source: Reference
    names: list[tuple[Token, Token]]


class Include(NamedTuple):
    gate: Gate
    source: Reference
    names: list[tuple[Token, Token]]


class Extern(NamedTuple):
    """An `import` or `export`. One without a label is known by its interface's full name."""

    gate: Gate
    side: str
    name: Token
    labelled: bool
    target: "Func | Block | Reference"


Item = Func | Definition | Use | Include | Extern


class Block(NamedTuple):
    """`kind` is `interface` or `world`."""

    gate: Gate
    kind: str
    name: Token
    items: list[Item]


class Section(NamedTuple):
    """What one file, or one nested `package { }`, gives to a package."""

    package: PackageName | None
    blocks: list[Block]
    aliases: list[tuple[Token, Reference]]


class Package(NamedTuple):
    name: PackageName
    sections: list[Section]
