"""Pack a project's bundles. Only surfaces that pass the gate go into one."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.bundle.integrity import Progress
from toolchain.bundle.manifest import WASM_DRIVER
from toolchain.bundle.pack import Release, draft
from toolchain.bundle.recipe import RECIPE, Recipe
from toolchain.project.bundles import check_recipe, read_recipes, recipe_paths, report_skipped_recipes
from toolchain.project.check import judge
from toolchain.project.generate import artifacts
from toolchain.project.settings import Project, find_project, nearest_project
from toolchain.project.sources import Sources
from toolchain.surface.reader import Source
from toolchain.wit.sources import Worlds


class Compiled(NamedTuple):
    """All the surfaces of a project, with what was found in reading them, and the WIT read so far."""

    sources: Sources
    surfaces: dict[str, Source]
    findings: Findings
    worlds: Worlds


def pack(
    folders: Sequence[Path],
    out: Path | None,
    findings: Findings,
    progress: Progress | None,
    *,
    compiles: bool = True,
    compiled: dict[Path, Compiled] | None = None,
) -> list[Release]:
    """Pack the named bundles, or all of the project's. If one fails, none appears.

    A caller that goes on to compile the components itself may switch `compiles` off. One that packs
    several times passes the same `compiled`, in which each project's surfaces are then kept.
    """
    project = (nearest_project(folders[0]) or nearest_project()) if folders else find_project()
    paths = _all_recipes(project) if project and not folders else [_recipe_in(folder) for folder in folders]
    recipes = read_recipes(list(dict.fromkeys(paths)), findings)
    findings.refuse_if_failed()
    if project and not folders:
        report_skipped_recipes(project, recipes, findings)
        findings.refuse_if_failed()
    surfaces = _gated_surfaces(recipes, project, {} if compiled is None else compiled, findings)
    out = out or (project.root if project else Path()) / "dist"
    with ExitStack() as stack:
        drafts = []
        for recipe in recipes:
            with findings.collecting():
                place = stack.enter_context(files.folder_aside(out))
                drafts.append(draft(recipe, surfaces, place, findings, progress, compiles=compiles))
        findings.refuse_if_failed()
        return [made.publish() for made in drafts]


def _all_recipes(project: Project) -> list[Path]:
    if paths := recipe_paths(project):
        return paths
    message = f"the project has no `{RECIPE}`" if project.bundles else "the project sets `bundles = false`"
    raise refusal("project/no-bundles", message, files.place(project.settings_file))


def _recipe_in(folder: Path) -> Path:
    """Find the recipe in a bundle's folder. The recipe's own path is taken too."""
    path = files.normal(folder)
    return path if path.name == RECIPE else path / RECIPE


def _gated_surfaces(
    recipes: Sequence[Recipe], project: Project | None, compiled: dict[Path, Compiled], findings: Findings
) -> dict[str, bytes]:
    """Put the views of the recipes through the gate, and return the bytes of each by its id."""
    if not (views := [view for recipe in recipes for view in recipe.manifest.views]):
        return {}
    project = project or find_project()
    surfaces_alone = project._replace(goldens=None, bundles=None)
    if project.root not in compiled:
        mistakes = Findings()
        sources = Sources(surfaces_alone, mistakes)
        compiled[project.root] = Compiled(sources, sources.read(mistakes), mistakes, Worlds(merge=False))
    sources, surfaces, mistakes, worlds = compiled[project.root]
    findings.extend(mistakes)
    sources.check_named(views, findings)
    generated = artifacts(surfaces_alone, surfaces, set(views).__contains__, findings)
    judge(surfaces_alone, generated, findings)
    findings.refuse_if_failed()
    for recipe in recipes:
        check_recipe(_checkable_only_by_wit(recipe), generated.sources, None, worlds, findings)
    findings.refuse_if_failed()
    return {id: generated.expected[project.surface_path(id)].content for id in views}


def _checkable_only_by_wit(recipe: Recipe) -> Recipe:
    """Keep only the components that have a `wit` and are not WebAssembly.

    `draft` checks a WebAssembly component's calls against its real exports. No other entry can be read.
    """
    components = tuple(
        component
        for component in recipe.manifest.components
        if component.id in recipe.interfaces and component.driver != WASM_DRIVER
    )
    return replace(recipe, manifest=replace(recipe.manifest, components=components))
