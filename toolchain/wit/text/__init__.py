"""Read WIT text into the exports and imports of a world.

Files become tokens, syntax and then resolved packages; this module picks the worlds and
flattens them into calls. What it returns is small enough to compare and print as a tree.
"""

from collections.abc import Collection
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from toolchain.base import files
from toolchain.base.diagnostics import listed, refusal
from toolchain.wit.exports import Function, World, name_parts
from toolchain.wit.text.limits import MAX_DEPTH, MAX_PARTS, Budget, too_large
from toolchain.wit.text.names import nearest
from toolchain.wit.text.resolver import Resolved, resolve
from toolchain.wit.text.sources import read_packages
from toolchain.wit.text.worlds import Member, Members


class Wit:
    """A package with its dependencies, read once for any number of its worlds."""

    def __init__(self, path: Path, features: Collection[str], *, strict: bool) -> None:
        """Read a `.wit` file, `-`, or a package folder with its `deps/`.

        With `strict`, a misnamed file and a feature that the text never names are refused.
        """
        own, dependencies = read_packages(path, features, strict)
        packages = resolve([*own, *dependencies], features)
        self._path = path
        self._roots = [packages[str(package.name)] for package in own]
        self._packages = list(packages.values())
        self._every = {it.scope.id: it for package in self._packages for it in package.worlds.values()}

    def world(self, name: str | None, *, merge: bool) -> World:
        """With no name, the worlds of the main package and of those nested in its files are merged.

        When several export one call, the first gives its type. Several are refused if `merge` is off.
        """
        if name is not None:
            return _flatten([_choose(name, self._every, self._roots, self._packages, self._path)])
        worlds = [members for package in self._roots for members in package.worlds.values()]
        if len(worlds) > 1 and not merge:
            message = f"the package has several worlds: {listed(members.scope.id for members in worlds)}"
            help = "name the component's as `world` in bundle.toml"
            raise refusal("wit/unknown-world", message, files.place(self._path), help)
        return _flatten(worlds)


def _choose(
    world: str, every: dict[str, Members], roots: list[Resolved], packages: list[Resolved], path: Path
) -> Members:
    """Find the world that the user named, with or without its package and version."""
    if exact := every.get(world) or roots[0].worlds.get(world):
        return exact
    found = [package.worlds[world] for package in roots if world in package.worlds]
    found += [members for name, members in every.items() if name.partition("@")[0] == world]
    if len(found) == 1:
        return found[0]
    if found:
        help = f"write one of {listed(members.scope.id for members in found)}"
        raise refusal("wit/unknown-world", f"`{world}` names more than one world", files.place(path), help)
    for scope in (scope for package in packages for scope in package.scopes.values()):
        named = world in (scope.block.name.text, scope.id, scope.id.partition("@")[0])
        if named and scope.block.kind == "world" and not scope.on:
            feature = scope.block.gate.feature
            message = f"the world `{world}` is left out, because the feature `{feature}` is off"
            raise scope.block.name.refusal("wit/unknown-world", message)
    plain = {name: None for package in roots for name in package.worlds}
    elsewhere = [name for name, members in every.items() if members.scope.block.name.text == world]
    wants_full_name = ":" in world or not plain
    hint = nearest(world, elsewhere or (every if wants_full_name else plain))
    raise refusal("wit/unknown-world", f"there is no world `{world}`", files.place(path), hint)


def _flatten(worlds: list[Members]) -> World:
    """List the functions of these worlds by their calls."""
    budget = Budget(MAX_PARTS, "written out in full, the functions have more than the limit of {} parts")
    exports = _functions(_each_once(worlds, "export"), budget)
    imports = _functions(_each_once(worlds, "import"), budget)
    return World(exports, imports)


def _functions(members: list[Member], budget: Budget) -> dict[str, Function]:
    """List the functions of these members by their calls. The first of a call gives its type."""
    functions: dict[str, Function] = {}
    for member in members:
        renamed = dict(member.renamed)
        growth = name_parts(max(renamed.values(), key=len, default=""))
        for call, signature in member.calls():
            place = signature.name.place
            if signature.depth > MAX_DEPTH:
                message = f"a type of `{call}` nests deeper than the limit of {MAX_DEPTH} levels"
                raise too_large(message, place)
            budget.spend(name_parts(call) + signature.parts * growth, place)
            function = _rename(signature.function, renamed, {}) if renamed else signature.function
            functions.setdefault(call, function)
    return functions


def _each_once(worlds: list[Members], side: str) -> list[Member]:
    """The members of all the worlds, without the repeats of those that several worlds share."""
    found: dict[object, Member] = {}
    for world in worlds:
        for member in world.sides[side].values():
            found.setdefault((member.name.text, id(member.target)), member)
    return list(found.values())


def _rename(node: Any, names: dict[int, str], done: dict[int, Any]) -> Any:
    """A copy of a function or type in which the handles in `names` have their new resource names."""
    if id(node) in names:
        return replace(node, detail=names[id(node)])
    if id(node) not in done:
        if isinstance(node, tuple):
            done[id(node)] = tuple([_rename(item, names, done) for item in node])
        elif is_dataclass(node) and not isinstance(node, type):
            parts = {field.name: _rename(getattr(node, field.name), names, done) for field in fields(node)}
            done[id(node)] = replace(node, **parts)
    return done.get(id(node), node)
