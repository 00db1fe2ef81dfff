"""Make a new surface a view of the bundle whose WIT it is drafted from. If there is none, start one."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files, git
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, listed, refusal
from toolchain.bundle.manifest import WASM_DRIVER
from toolchain.bundle.recipe import RECIPE, Interface, Recipe
from toolchain.formats import jsontext
from toolchain.project.authoring.session import Session
from toolchain.project.authoring.tomlfile import TomlFile
from toolchain.project.bundles import read_recipes, recipe_paths
from toolchain.project.init import HOST_WIT
from toolchain.project.journal import Write
from toolchain.wit.exports import World
from toolchain.wit.sources import is_component, load_world


class Home(NamedTuple):
    world: World
    recipe: Path | None
    """The bundle.toml that lists the surface. None if the project sets `bundles = false`."""
    unbuilt: Path | None = None
    """Where a bundle that was just started expects its component."""


class _Owner(NamedTuple):
    """A component, by its position in a recipe, with the source of its exports."""

    recipe: Recipe
    position: int
    interface: Interface


def home_for(session: Session, id: str, path: Path, world: str | None) -> Home:
    """List the id in the `views` of the component that `path` belongs to, and read what that exports."""
    if not files.exists(path):
        raise refusal("file/missing", f"`{files.shown(path)}` does not exist", files.place(path))
    bundles = session.project.bundles
    if not bundles:
        return Home(_exports(Interface(_package(path), world, ())), None)
    mistakes = Findings()
    recipes = read_recipes(recipe_paths(session.project), mistakes)
    mistakes.refuse_if_failed()
    owners = [owner for recipe in recipes for owner in _owners_in(recipe, path)]
    owners = [owner for owner in owners if world and owner.interface.world == world] or owners
    if not owners:
        source = _package(path)
        return _new_bundle(
            session, _free_folder(bundles, recipes, id, source), id, Interface(source, world, ())
        )
    if len(owners) > 1:
        names = listed(recipe.manifest.components[index].id for recipe, index, _ in owners)
        message = f"`{files.shown(path)}` belongs to several components: {names}"
        help = "name one bundle's folder in its place, or choose with `--world`"
        raise refusal("author/several-components", message, files.place(path), help)
    recipe, index, interface = owners[0]
    exports = _exports(interface._replace(world=world or interface.world))
    if id not in recipe.manifest.components[index].views:
        session.journal.take([TomlFile(recipe.path).with_item(("component", index), "views", id)])
    return Home(exports, recipe.path)


def _owners_in(recipe: Recipe, path: Path) -> Iterator[_Owner]:
    """Find the recipe's components of which `path` is the WIT, the binary or the bundle."""
    named = files.real(path)
    home = files.real(recipe.path.parent)
    is_the_bundle = named in (home, files.real(recipe.path))
    sources = {item.path: item.source for item in recipe.items}
    for index, component in enumerate(recipe.manifest.components):
        binary = sources.get(component.entry)
        is_named = is_the_bundle or (binary is not None and named == files.real(binary))
        if interface := recipe.interfaces.get(component.id):
            wit = files.real(interface.wit)
            if is_named or named == wit or (path.is_file() and named.parent == wit):
                yield _Owner(recipe, index, interface)
        elif is_named:
            if binary:
                yield _Owner(recipe, index, Interface(binary, None, ()))
        elif named.is_relative_to(home):
            yield _Owner(recipe, index, Interface(_package(path), None, ()))


def _free_folder(bundles: Path, recipes: Sequence[Recipe], id: str, source: Path) -> Path:
    """Choose a new bundle's folder: the one around its WIT, if that is under `bundles`, or else by the id."""
    top = files.real(bundles)
    around = (
        place for place in (source.parent, source) if place.is_dir() and top in files.real(place).parents
    )
    folder = next(around, bundles / id.partition(".")[0])
    chosen = files.real(folder)
    for recipe in recipes:
        other = files.real(recipe.path.parent)
        if other != top and (other.is_relative_to(chosen) or chosen.is_relative_to(other)):
            name = files.shown(recipe.path.parent)
            message = f"a bundle for `{files.shown(source)}` would overlap the bundle `{name}`"
            help = "name that bundle's WIT, move this WIT, or choose an id with another first part"
            raise refusal("author/taken", message, files.place(recipe.path), help)
    return folder


def _new_bundle(session: Session, folder: Path, id: str, interface: Interface) -> Home:
    """Start a bundle around some WIT. A lone file is copied in, because only a folder can have `deps/`."""
    source = interface.wit
    steps = []
    copy = folder / "wit" / f"{source.stem}.wit"
    if source.is_file() and not is_component(source):
        interface = interface._replace(wit=copy.parent)
        steps += [
            Write(copy, None, files.read(source)),
            Write(copy.parent / "deps/host.wit", None, files.read(HOST_WIT)),
        ]
    name = re.sub("[^a-z0-9-]+", "-", id.partition(".")[0])
    steps.append(Write(folder / RECIPE, None, _recipe_text(name, id, interface, folder).encode()))
    for step in steps:
        if files.exists(step.path):
            message = f"`{files.shown(step.path)}` is in the way of a new bundle"
            raise refusal("author/taken", message, files.place(step.path), "move it away")
    session.journal.take(steps)
    try:
        exports = _exports(interface)
    except Refused as refused:
        # The copy is about to be undone, so a mistake in it is shown in the file that the author has.
        copied = (files.shown(copy), files.shown(copy.parent))
        faults = (_placed_in(source, f) if f.place.file in copied else f for f in refused.diagnostics)
        raise Refused(*faults) from None
    return Home(exports, folder / RECIPE, None if is_component(source) else folder / f"{name}.wasm")


def _placed_in(path: Path, fault: Diagnostic) -> Diagnostic:
    return fault._replace(place=fault.place._replace(file=files.shown(path)))


def _recipe_text(name: str, id: str, interface: Interface, folder: Path) -> str:
    written = jsontext.inline(git.relative(interface.wit, folder))
    world = f"world = {jsontext.inline(interface.world)}\n" if interface.world else ""
    origin = f"from = {written}\n" if is_component(interface.wit) else ""
    return (
        f'id = "{name}"\n'
        'version = "0.1.0"\n\n'
        "[[component]]\n"
        f'id = "{name}"\n'
        f'driver = "{WASM_DRIVER}"\n'
        f'entry = "{name}.wasm"\n'
        f"wit = {written}\n"
        f"{world}"
        f'views = ["{id}"]\n\n'
        "[[resource]]\n"
        f'path = "{name}.wasm"\n'
        f"{origin}"
        'kind = "wasm"\n'
    )


def _package(path: Path) -> Path:
    """Give the folder of a WIT file that is part of a package there, and any other path as it is."""
    is_part = path.suffix == ".wit" and files.real(path).parent.name == "wit"
    return path.parent if is_part and path.is_file() else path


def _exports(interface: Interface) -> World:
    try:
        return load_world(*interface, merge=False)
    except Refused as refused:
        first, *others = refused.diagnostics
        if first.code == "wit/unknown-world" and not interface.world:
            first = first._replace(help="choose one with `--world`")
        raise Refused(first, *others) from None
