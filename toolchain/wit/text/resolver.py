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
_WITH_ARTICLE = {"interface": "an interface", "world": "a world"}


class Resolved:
    """One package's interfaces and worlds by name. `worlds` leaves out those whose feature is off."""

    def __init__(self, package: Package, gates: Gates, others: dict[str, "Resolved"], budget: Budget) -> None:
        self.name = package.name
        self.scopes: dict[str, Scope] = {}
        self.worlds: dict[str, Members] = {}
        self._gates = gates
        self._others = others
        self._budget = budget
        self._title = f"the package `{self.name}`"
        blocks = [block for section in package.sections for block in section.blocks]
        distinct((block.name for block in blocks), self._title)
        self._blocks = {block.name.text: block for block in blocks}
        aliases = self._aliases_by_block(package)

        def needs(name: str) -> Iterator[Token]:
            for written, kind in _references(self._blocks[name]):
                if not (source := _unaliased(aliases[name], written)).package:
                    self._block(source.name, kind)
                    yield source.name

        for name in needs_first(self._blocks, needs, "interface or world"):
            scope = self._scope(self._blocks[name], aliases[name])
            self.scopes[name] = scope
            if scope.block.kind == "world":
                members = self._members(scope, aliases[name])
                if scope.on:
                    self.worlds[name] = members
        # The worlds were resolved in the order of their needs. Put them back in the order of the text.
        self.worlds = {name: self.worlds[name] for name in self._blocks if name in self.worlds}

    def _aliases_by_block(self, package: Package) -> dict[str, _Aliases]:
        """Check each file's own `use` lines, and give each block those of its file."""
        aliases: dict[str, _Aliases] = {}
        for section in package.sections:
            names = [*(name for name, _ in section.aliases), *(block.name for block in section.blocks)]
            distinct(sorted(names, key=lambda name: name.place.line or 0), "this file")
            for _, source in section.aliases:
                self._owner(source)._block(source.name, "interface" if source.package else None)
            visible = {name.text: source for name, source in section.aliases}
            aliases |= {block.name.text: visible for block in section.blocks}
        return aliases

    def _scope(self, block: Block, aliases: _Aliases) -> Scope:
        return Scope(block, self._gates, partial(self._find, aliases, "interface"))

    def _members(self, scope: Scope, aliases: _Aliases) -> Members:
        """Gather what a world imports and exports."""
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
                type_names = [alias for _, alias in item.names] if isinstance(item, Use) else [item.name]
                for name in type_names:
                    written["import"].append(name)
                    if name.text in scope.types:
                        members.add("import", Member(name, scope, item))
        for side, names in written.items():
            distinct(names, f"the {side}s of {scope.title}")
        for item in scope.block.items:
            if isinstance(item, Include) and self._gates.on(item.gate) and scope.on:
                self._find(aliases, "world", item.source, on=True)
                source = _unaliased(aliases, item.source)
                members.include(item, self._owner(source).worlds[source.name.text])
        members.import_what_is_used()
        return members

    def _target(self, extern: Extern, world: Scope, aliases: _Aliases) -> Signature | Scope | None:
        """Resolve what an import or export names. Gives None if its feature is off."""
        if isinstance(extern.target, Func):
            return world.signature(extern.target)
        on = self._gates.on(extern.gate) and world.on
        if isinstance(extern.target, Block):
            scope: Scope | None = self._scope(extern.target, aliases)
        else:
            scope = self._find(aliases, "interface", extern.target, on)
        return scope if on else None

    def _find(self, aliases: _Aliases, kind: str, written: Reference, on: bool) -> Scope | None:
        """Look up an interface or a world. `on` says whether the item that names it is switched on."""
        source = _unaliased(aliases, written)
        if source.package and not on:
            # An item whose feature is off may name something that this copy of the package lacks.
            return None
        owner = self._owner(source)
        block = owner._block(source.name, kind)
        scope = owner.scopes[source.name.text]
        if on and not scope.on:
            raise switched_off(source.name, block.gate)
        return scope

    def _owner(self, source: Reference) -> "Resolved":
        return self._others[str(source.package)] if source.package else self

    def _block(self, name: Token, kind: str | None) -> Block:
        """The block with this name, which must be of `kind` if that is given."""
        if not (block := self._blocks.get(name.text)):
            known = (other for other, each in self._blocks.items() if kind in (None, each.kind))
            raise unknown(name, kind or "interface", self._title, known)
        if kind and kind != block.kind:
            message = f"`{name.text}` is {_WITH_ARTICLE[block.kind]}, not {_WITH_ARTICLE[kind]}"
            raise name.refusal("wit/wrong-kind", message)
        return block


def resolve(packages: list[Package], features: Collection[str]) -> dict[str, Resolved]:
    """Resolve every package, and key them by `NS:NAME[@VERSION]`."""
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
