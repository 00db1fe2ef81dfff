"""Resolve the types and functions of one interface or world.

A type is built once and shared by all who name it. It carries the size that it would
have if written out, so nothing here ever expands one. An item whose feature is off is
still checked, and then left out.
"""

from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from toolchain.base.diagnostics import Refused
from toolchain.formats.versions import precedence
from toolchain.wit import types
from toolchain.wit.exports import Function, name_parts
from toolchain.wit.text.names import distinct, needs_first, unknown
from toolchain.wit.text.syntax import Block, Definition, Func, Gate, PackageName, Reference, Shape, Use
from toolchain.wit.text.tokens import Token
from toolchain.wit.types import Special, Type


class Measured(NamedTuple):
    """A type, with the size and depth that it would have if written out."""

    type: Type
    parts: int = 1
    depth: int = 1
    borrows: bool = False
    borrowed: Special | None = None
    """For a resource or a plain alias of one, the handle that borrows it. `type` owns it."""


class Signature(NamedTuple):
    name: Token
    function: Function
    parts: int
    depth: int


class Gates(NamedTuple):
    package: PackageName
    features: Collection[str]

    def on(self, gate: Gate) -> bool:
        """Whether an item with this gate is switched on. Raises `Refused` for an impossible `@since`."""
        if since := gate.since:
            if not self.package.version:
                raise since.refusal("wit/gate", f"`@since` needs a version on the package `{self.package}`")
            if precedence(since.text) > precedence(self.package.version):
                message = f"`@since` names {since.text}, which is later than the package `{self.package}`"
                raise since.refusal("wit/gate", message)
        return gate.feature is None or gate.feature in self.features


def switched_off(name: Token, gate: Gate) -> Refused:
    message = f"`{name.text}` is left out, because the feature `{gate.feature}` is off"
    help = f"gate this item too, with `@unstable(feature = {gate.feature})`"
    return name.refusal("wit/gate", message, help)


def member_name(kind: str, resource: str, name: str) -> str:
    return f"[constructor]{resource}" if kind == "constructor" else f"[{kind}]{resource}.{name}"


class Scope:
    """The types and functions of one interface or world.

    `find` looks up the interface that a `use` names, and is told whether that `use` is switched on.
    """

    def __init__(self, block: Block, gates: Gates, find: Callable[[Reference, bool], "Scope | None"]) -> None:
        self.block = block
        self.gates = gates
        self.id = gates.package.item(block.name.text)
        self.title = f"the {block.kind} `{block.name.text}`"
        self.on = gates.on(block.gate)
        self.types: dict[str, Measured] = {}
        self.functions: dict[str, Signature] = {}
        self.uses: dict[str, Scope] = {}
        declared = list(_declared(block))
        distinct((name for name, _ in declared), self.title)
        self.declared = {name.text: item for name, item in declared}
        for item in block.items:
            if isinstance(item, Use):
                self._use(item, find(item.source, gates.on(item.gate)))
        self._define({name.text: item for name, item in declared if isinstance(item, Definition)})

    def signature(self, function: Func, resource: Token | None = None) -> Signature | None:
        """Check a function and build its type. Gives None if its feature is off."""
        shapes = [(name.text, shape) for name, shape in function.params]
        returned = function.result
        if resource and function.kind == "method":
            receiver = Shape(function.name._replace(text=resource.text))
            shapes.insert(0, ("self", Shape(function.name._replace(kind="borrow"), (receiver,))))
        elif resource and function.kind == "constructor":
            returned = _constructed(function, resource)
        for shape in (*(shape for _, shape in shapes), returned):
            self._mentioned(shape)
        if not (self.gates.on(function.gate) and self.on):
            return None
        params = [(name, self._build(shape)) for name, shape in shapes]
        result = self._build(returned) if returned else None
        if result and result.borrows:
            message = f"`{function.name.text}` returns a `borrow`, which only a parameter can hold"
            raise function.name.refusal("wit/invalid-type", message)
        every = [type for _, type in params] + ([result] if result else [])
        taken = tuple((name, type.type) for name, type in params)
        return Signature(
            function.name,
            Function(taken, result.type if result else None, function.is_async, function.name.doc),
            sum(type.parts for type in every) + sum(name_parts(name) for name, _ in params),
            max((type.depth for type in every), default=0),
        )

    def _use(self, use: Use, source: "Scope | None") -> None:
        if source is None:
            return
        for name, alias in use.names:
            source._check_type(name)
            if self._keeps(alias, use.gate):
                self.types[alias.text] = source._named(name)
                self.uses[source.id] = source

    def _define(self, definitions: dict[str, Definition]) -> None:
        def needs(name: str) -> list[Token]:
            return [need for need in self._mentioned(definitions[name].shape) if need.text in definitions]

        for name in needs_first(definitions, needs, "type"):
            definition = definitions[name]
            if not self._keeps(definition.name, definition.gate):
                continue
            if definition.shape.head.kind == "resource":
                owned = Special("own", detail=name)
                borrowed = Special("borrow", detail=name)
                self.types[name] = Measured(owned, name_parts(name), borrowed=borrowed)
            else:
                self.types[name] = self._build(definition.shape)
        for item in self.block.items:
            if isinstance(item, Func) and (signature := self.signature(item)):
                self.functions[item.name.text] = signature
            elif isinstance(item, Definition):
                self._define_members(item)

    def _define_members(self, resource: Definition) -> None:
        where = f"the resource `{resource.name.text}`"
        distinct((each.name for each in resource.functions if each.kind == "constructor"), where)
        distinct((each.name for each in resource.functions if each.kind != "constructor"), where)
        for function in resource.functions:
            if signature := self.signature(function, resource.name):
                self.functions[member_name(function.kind, resource.name.text, function.name.text)] = signature

    def _keeps(self, name: Token, gate: Gate) -> bool:
        """Whether an item is switched on. One that is cannot be in a block that is off."""
        on = self.gates.on(gate)
        if on and not self.on:
            raise switched_off(name._replace(text=self.block.name.text), self.block.gate)
        return on

    def _mentioned(self, shape: Shape | None) -> list[Token]:
        """The names in a type, each checked to be a type of this scope."""
        if shape is None:
            return []
        if shape.head.kind == "name":
            self._check_type(shape.head)
            return [shape.head]
        return [name for item in shape.items for name in self._mentioned(item)]

    def _check_type(self, name: Token) -> None:
        if isinstance(self.declared.get(name.text), Func):
            raise name.refusal("wit/wrong-kind", f"`{name.text}` is a function, not a type")
        if name.text not in self.declared:
            known = [other for other, item in self.declared.items() if not isinstance(item, Func)]
            if name.text in ("float32", "float64"):
                known = [name.text.replace("float", "f")]
            raise unknown(name, "type", self.title, known or types.PRIMITIVES)

    def _named(self, name: Token) -> Measured:
        if name.text not in self.types:
            raise switched_off(name, self.declared[name.text].gate)
        return self.types[name.text]

    def _build(self, shape: Shape) -> Measured:
        kind = shape.head.kind
        if kind == "name":
            return self._named(shape.head)
        items = [self._build(item) if item else None for item in shape.items]
        present = [item for item in items if item]
        if kind in ("own", "borrow"):
            resource = present[0]
            if not resource.borrowed:
                name = self._mentioned(shape)[0]
                message = f"`{kind}` needs a resource, and `{name.text}` is not one"
                raise name.refusal("wit/wrong-kind", message)
            handle = resource.type if kind == "own" else resource.borrowed
            return Measured(handle, resource.parts, borrows=kind == "borrow")
        return Measured(
            types.assemble(kind, [item.type if item else None for item in items], shape.labels, shape.length),
            1 + sum(item.parts for item in present) + sum(map(name_parts, shape.labels)),
            1 + max((item.depth for item in present), default=0),
            any(item.borrows for item in present),
        )


def _declared(block: Block) -> Iterator[tuple[Token, Func | Definition | Use]]:
    for item in block.items:
        if isinstance(item, Use):
            yield from ((alias, item) for _, alias in item.names)
        elif isinstance(item, Func | Definition):
            yield item.name, item


def _constructed(constructor: Func, resource: Token) -> Shape:
    """The type that a resource's constructor returns."""
    result = constructor.result
    if result is None:
        return Shape(resource._replace(place=constructor.name.place))
    ok = result.items[0] if result.head.kind == "result" and result.items else None
    if not ok or (ok.head.kind, ok.head.text) != ("name", resource.text):
        message = f"a constructor can declare only `result<{resource.text}>` or `result<{resource.text}, E>`"
        raise result.head.refusal("wit/invalid-type", message)
    return result
