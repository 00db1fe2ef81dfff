"""Gather the two contracts that `planish diff` compares."""

from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused, refusal
from toolchain.bundle import views
from toolchain.bundle.contract import BundleContract, Contract, ResourceContract, paired
from toolchain.bundle.integrity import open_bundle
from toolchain.bundle.recipe import Item, Recipe
from toolchain.project.bundles import read_recipes, recipe_paths
from toolchain.project.diff.baseline import Baseline, baseline
from toolchain.project.settings import Project
from toolchain.project.sources import Sources
from toolchain.surface.reader import Source, load_surface
from toolchain.wit.sources import load_world


def since(project: Project, ref: str, findings: Findings) -> tuple[Contract, Contract]:
    """Gather the project's contract at the merge base with `ref`, and its contract now.

    The new side comes from the sources, so a change shows even before it is built.
    """
    with baseline(project, ref, findings) as base:
        old_surfaces, old_bundles = _committed(base)
    surfaces = Sources(project, findings).read(findings)
    recipes = read_recipes(recipe_paths(project), findings)
    findings.refuse_if_failed()
    old, new = paired(old_bundles, list(map(_declared, recipes)))
    return Contract(old_surfaces, old), Contract(surfaces, new)


def of_path(path: Path) -> Contract:
    """Gather the contract of a surface file, or of a packed bundle."""
    if not (path.is_dir() or path.suffix == ".zip"):
        source = load_surface(path)
        return Contract({source.surface.id: source})
    with open_bundle(path) as packed:
        manifest = packed.manifest
        surfaces = {id: views.view(packed, id) for id in manifest.views}
        worlds = {c.id: world for c in manifest.components if (world := views.world_of(packed, c))}
    resources = {
        resource.path: ResourceContract(resource.kind, resource.sha256)
        for resource in manifest.resources
        if resource.kind != "surface"
    }
    return Contract(surfaces, {manifest.id: BundleContract(manifest, resources, worlds, files.place(path))})


def _committed(base: Baseline) -> tuple[dict[str, Source], list[BundleContract]]:
    """Read the surfaces and the bundles of the earlier project."""
    project, history = base
    if project is None:
        return {}, []
    findings = Findings()
    places = [project.surfaces, *project.surface_files.values(), *filter(None, [project.bundles])]
    history.require_inside(*places)
    history.export(*places)
    surfaces = {source.surface.id: source for source in map(load_surface, project.surface_paths())}
    # A project that commits no JSON must not pass for one that had no surfaces.
    if not surfaces and project.exporter:
        message = "no surface JSON was committed, and an old exporter is never run"
        raise refusal("project/no-surfaces", message, files.place(project.settings_file))
    if not surfaces and project.models:
        history.require_inside(project.models)
        history.export(project.models)
        surfaces = Sources(project, findings).read(findings)
    recipes = read_recipes(recipe_paths(project), findings)
    findings.refuse_if_failed()
    for recipe in recipes:
        history.export(
            *(interface.wit for interface in recipe.interfaces.values()),
            *(item.source for item in recipe.items),
        )
    return surfaces, list(map(_declared, recipes))


def _declared(recipe: Recipe) -> BundleContract:
    """Gather the contract that a recipe declares.

    A file that is built, and so is not in git, has no digest and is known by its path alone.
    """
    resources = {
        path: ResourceContract(item.kind, _digest(source))
        for item in recipe.items
        for path, source in _sources(item).items()
    }
    worlds = {id: load_world(*interface) for id, interface in recipe.interfaces.items()}
    return BundleContract(recipe.manifest, resources, worlds, files.place(recipe.path))


def _sources(item: Item) -> dict[str, Path]:
    """List the item's files, by their paths in the bundle."""
    if not item.is_folder:
        return {item.path: item.source}
    return {item.path + path.relative_to(item.source).as_posix(): path for path in files.walk(item.source)}


def _digest(source: Path) -> str | None:
    try:
        return files.digest(files.read(source))
    except Refused:
        return None
