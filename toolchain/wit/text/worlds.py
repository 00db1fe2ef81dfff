"""What a world imports and exports, once its includes are merged and its `use`s are followed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from toolchain.wit.text.limits import Budget
from toolchain.wit.text.names import distinct, duplicate, nearest
from toolchain.wit.text.scopes import Scope, Signature, member_name
from toolchain.wit.text.syntax import Definition, Include, Use
from toolchain.wit.text.tokens import Token

Renamed = tuple[tuple[int, str], ...]
"""The resources that `include ... with` renamed, by the `id` of their handles. The last entry wins."""


class Member(NamedTuple):
    """A function, an interface, or a type of the world `owner`. `name` may be an interface's full name."""

    name: Token
    owner: Scope
    target: Signature | Scope | Definition | Use
    renamed: Renamed = ()

    def calls(self) -> Iterator[tuple[str, Signature]]:
        """Each function that the member gives its world, by its call."""
        name = self.name.text
        target = self.target
        if isinstance(target, Signature):
            yield name, target
        elif isinstance(target, Scope):
            yield from ((f"{name}#{function}", each) for function, each in target.functions.items())
        elif isinstance(target, Definition):
            for function in target.functions:
                declared = member_name(function.kind, target.name.text, function.name.text)
                if signature := self.owner.functions.get(declared):
                    yield member_name(function.kind, name, function.name.text), signature


class Members:
    """The two sides of one world. `budget` bounds the copying that chains of worlds cause."""

    def __init__(self, scope: Scope, budget: Budget) -> None:
        self.scope = scope
        self.budget = budget
        self.sides: dict[str, dict[str, Member]] = {"import": {}, "export": {}}

    def add(self, side: str, member: Member) -> None:
        functions = member.target.functions if isinstance(member.target, Definition) else ()
        self.budget.spend(1 + len(functions) + len(member.renamed), member.name.place)
        name = member.name.text
        first = self.sides[side].setdefault(name if _is_full(name) else name.lower(), member)
        if first is not member and not _is_full(name):
            raise duplicate(member.name, first.name, f"the {side}s of {self.scope.title}")

    def include(self, include: Include, other: "Members") -> None:
        """Add the members of another world, renamed as the `with` says."""
        distinct((old for old, _ in include.names), "this `with`")
        offered = [*other.sides["export"].values(), *other.sides["import"].values()]
        plain = {member.name.text: member for member in offered}
        renamed: list[tuple[int, str]] = []
        for old, new in include.names:
            if not (member := plain.get(old.text)):
                message = f"{other.scope.title} has no import or export with the plain name `{old.text}`"
                help = nearest(old.text, (name for name in plain if not _is_full(name)))
                raise old.refusal("wit/unknown-name", message, help or "only plain names can be renamed")
            if isinstance(member.target, Definition) and member.target.shape.head.kind == "resource":
                resource = member.owner.types[member.target.name.text]
                renamed += [(id(resource.type), new.text), (id(resource.borrowed), new.text)]
        names = {old.text: new.text for old, new in include.names}
        for side, members in other.sides.items():
            for member in members.values():
                name = include.source.name._replace(text=names.get(member.name.text, member.name.text))
                self.add(side, Member(name, member.owner, member.target, (*member.renamed, *renamed)))

    def import_what_is_used(self) -> None:
        """Import each interface that a member uses and the world does not list."""
        exported = self.sides["export"]
        for scope in self._with_uses([*self.scope.uses.values(), *self._used_by("import")], set()):
            self._import(scope)
        seen: set[str] = set()
        for used in self._used_by("export"):
            for scope in self._with_uses([] if used.id in exported else [used], seen):
                # An import cannot use an export, so the interface's types would exist twice over.
                if scope.id in exported:
                    fault = f"is imported but uses the export `{scope.id}`"
                    message = f"an export uses `{used.id}`, which {fault}"
                    raise self.scope.block.name.refusal("wit/world", message, f"export `{used.id}` too")
                self._import(scope)

    def _import(self, scope: Scope) -> None:
        self.add("import", Member(self.scope.block.name._replace(text=scope.id), self.scope, scope))

    def _used_by(self, side: str) -> Iterator[Scope]:
        for member in self.sides[side].values():
            if isinstance(member.target, Scope):
                self.budget.spend(len(member.target.uses), member.name.place)
                yield from member.target.uses.values()

    def _with_uses(self, scopes: Iterable[Scope], seen: set[str]) -> Iterator[Scope]:
        """These interfaces and all that they use in turn, less those in `seen`."""
        pending = list(scopes)
        while pending:
            if (scope := pending.pop()).id not in seen:
                seen.add(scope.id)
                self.budget.spend(len(scope.uses), self.scope.block.name.place)
                pending += scope.uses.values()
                yield scope


def _is_full(name: str) -> bool:
    """Whether a name has its package, as in `wasi:io/poll`."""
    return ":" in name
