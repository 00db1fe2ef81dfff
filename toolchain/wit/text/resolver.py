"""Link packages: find what each reference names, and resolve every block after those it needs.

Every package is checked in full, whether or not the chosen world reaches it.
"""

from collections.abc import Collection, Iterator
from functools import partial

from toolchain.wit.text.limits import MAX_PARTS, Budget
from toolchain.wit.text.names import distinct, duplicate, nearest, needs_first, unknown
from toolchain.wit.text.scopes import Gates, Scope, Signature, switched_off
from toolchain.wit.text.syntax import Block, Extern, Func, Include, Package, PackageName, Reference, Use
from toolchain.wit.text.tokens import Token
from toolchain.wit.text.worlds import Member, Members

_Aliases = dict[str, Reference]
_A = {"interface": "an interface", "world": "a world"}


class Resolved:
    """One package's interfaces and worlds by name. `worlds` holds those that are on, as written."""

    def __init__(self, package: Package, gates: Gates, others: dict[str, "Resolved"], budget: Budget) -> None:
        self.name = package.name
        self.scopes: dict[str, Scope] = {}
        self.worlds: dict[str, Members] = {}
        self._gates, self._others, self._budget = gates, others, budget
        self._title = f"the package `{self.name}`"
        blocks = [block for section in package.sections for block in section.blocks]
        distinct((block.name for block in blocks), self._title)
        self._blocks = {block.name.text: block for block in blocks}
        aliases: dict[str, _Aliases] = {}
        for section in package.sections:
            names = [*(name for name, _ in section.aliases), *(block.name for block in section.blocks)]
            distinct(sorted(names, key=lambda name: name.place.line or 0), "this file")
            for _, source in section.aliases:
                self._owner(source)._block(source.name, "interface" if source.package else None)
            visible = {name.text: source for name, source in section.aliases}
            aliases |= {block.name.text: visible for block in section.blocks}

        def needs(name: str) -> Iterator[Token]:
            for written, kind in _references(self._blocks[name]):
                if not (source := _unaliased(aliases[name], written)).package:
                    self._block(source.name, kind)
                    yield source.name

        for name in needs_first(self._blocks, needs, "interface or world"):
            scope = self.scopes[name] = self._scope(self._blocks[name], aliases[name])
            if scope.block.kind == "world":
                members = self._members(scope, aliases[name])
                if scope.on:
                    self.worlds[name] = members
        self.worlds = {name: self.worlds[name] for name in self._blocks if name in self.worlds}

    def _scope(self, block: Block, aliases: _Aliases) -> Scope:
        return Scope(block, self._gates, partial(self._find, aliases, "interface"))

    def _members(self, scope: Scope, aliases: _Aliases) -> Members:
        members = Members(scope, self._budget)
        written: dict[str, list[Token]] = {"import": [], "export": []}
        for item in scope.block.items:
            if isinstance(item, Extern):
                name = item.name
                if isinstance(item.target, Reference) and not item.labelled:
                    source = _unaliased(aliases, item.target)
                    name = name._replace(text=(source.package or self.name).item(source.name.text))
                written[item.side].append(name)
                if target := self._target(item, scope, aliases):
                    members.add(item.side, Member(name, scope, target))
            elif not isinstance(item, Include | Func):
                for name in [alias for _, alias in item.names] if isinstance(item, Use) else [item.name]:
                    written["import"].append(name)
                    if name.text in scope.types:
                        members.add("import", Member(name, scope, item))
        for side, names in written.items():
            distinct(names, f"the {side}s of {scope.title}")
        for item in scope.block.items:
            if isinstance(item, Include) and self._gates.on(item.gate) and scope.on:
                self._find(aliases, "world", item.source, True)
                source = _unaliased(aliases, item.source)
                members.include(item, self._owner(source).worlds[source.name.text])
        members.import_what_is_used()
        return members

    def _target(self, extern: Extern, world: Scope, aliases: _Aliases) -> Signature | Scope | None:
        if isinstance(extern.target, Func):
            return world.signature(extern.target)
        on = self._gates.on(extern.gate) and world.on
        if isinstance(extern.target, Block):
            scope: Scope | None = self._scope(extern.target, aliases)
        else:
            scope = self._find(aliases, "interface", extern.target, on)
        return scope if on else None

    def _find(self, aliases: _Aliases, kind: str, written: Reference, on: bool) -> Scope | None:
        source = _unaliased(aliases, written)
        if source.package and not on:
            return None  # An item that is off may name what this copy of the other package lacks.
        owner = self._owner(source)
        block = owner._block(source.name, kind)
        scope = owner.scopes[source.name.text]
        if on and not scope.on:
            raise switched_off(source.name, block.gate)
        return scope

    def _owner(self, source: Reference) -> "Resolved":
        return self._others[str(source.package)] if source.package else self

    def _block(self, name: Token, kind: str | None) -> Block:
        if not (block := self._blocks.get(name.text)):
            known = (other for other, each in self._blocks.items() if kind in (None, each.kind))
            raise unknown(name, kind or "interface", self._title, known)
        if kind not in (None, block.kind):
            raise name.refusal("wit/wrong-kind", f"`{name.text}` is {_A[block.kind]}, not {_A[kind or '']}")
        return block


def resolve(packages: list[Package], features: Collection[str]) -> dict[str, Resolved]:
    """The packages by `NS:NAME[@VERSION]`."""
    declared: dict[str, Package] = {}
    for package in packages:
        if (first := declared.setdefault(str(package.name), package)) is not package:
            raise duplicate(_token(package.name), _token(first.name), "the packages")

    def needs(name: str) -> Iterator[Token]:
        for section in declared[name].sections:
            sources = [source for _, source in section.aliases]
            sources += [source for block in section.blocks for source, _ in _references(block)]
            for need in (_token(source.package) for source in sources if source.package):
                if need.text not in declared:
                    close = nearest(need.text, (other for other in declared if other != name))
                    help = "put it in `deps/` and name the folder that holds `deps/`"
                    message = f"the package `{need.text}` was not found"
                    raise need.refusal("wit/unknown-package", message, f"{help}; {close}" if close else help)
                yield need

    budget = Budget(MAX_PARTS, "the worlds have more than the limit of {} imports and exports in all")
    resolved: dict[str, Resolved] = {}
    for name in needs_first(declared, needs, "package"):
        resolved[name] = Resolved(declared[name], Gates(declared[name].name, features), resolved, budget)
    return resolved


def _references(block: Block) -> Iterator[tuple[Reference, str]]:
    """What a block names outside itself, and the kind that each must be."""
    for item in block.items:
        if isinstance(item, Use | Include):
            yield item.source, "interface" if isinstance(item, Use) else "world"
        elif isinstance(item, Extern) and isinstance(item.target, Reference):
            yield item.target, "interface"
        elif isinstance(item, Extern) and isinstance(item.target, Block):
            yield from _references(item.target)


def _unaliased(aliases: _Aliases, written: Reference) -> Reference:
    """What a name stands for after the file's own `use` lines, placed where it was written."""
    if written.package or not (source := aliases.get(written.name.text)):
        return written
    return Reference(source.package, source.name._replace(place=written.name.place))


def _token(name: PackageName) -> Token:
    return name.start._replace(text=str(name))
