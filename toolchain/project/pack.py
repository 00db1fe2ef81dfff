"""Pack a project's bundles. Only surfaces that pass the gate go into one."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.bundle.integrity import Progress
from toolchain.bundle.manifest import WASM_DRIVER
from toolchain.bundle.pack import Release, draft
from toolchain.bundle.recipe import RECIPE, Recipe
from toolchain.project.bundles import check_recipe, read_recipes, recipe_paths
from toolchain.project.check import judge
from toolchain.project.generate import Choice
from toolchain.project.settings import Project, find_project, nearest_project
from toolchain.project.sources import Sources


def pack(
    folders: Sequence[Path], out: Path | None, findings: Findings, progress: Progress | None
) -> list[Release]:
    """Pack the named bundles, or all of the project's. If one fails, none appears."""
    project = (nearest_project(folders[0]) or nearest_project()) if folders else find_project()
    paths = [folder if folder.name == RECIPE else folder / RECIPE for folder in map(files.normal, folders)]
    if project and not folders and not (paths := recipe_paths(project)):
        message = (
            f"the project has no `{RECIPE}`" if project.bundles else "the project sets `bundles = false`"
        )
        raise refusal("project/no-bundles", message, files.place(project.settings_file))
    recipes = read_recipes(list(dict.fromkeys(paths)), findings)
    findings.refuse_if_failed()
    surfaces = _gated_surfaces(recipes, project, findings)
    out = out or (project.root if project else Path()) / "dist"
    with ExitStack() as stack:
        drafts = []
        for recipe in recipes:
            with findings.collecting():
                place = stack.enter_context(files.folder_aside(out))
                drafts.append(draft(recipe, surfaces, place, findings, progress))
        findings.refuse_if_failed()
        return [made.publish() for made in drafts]


def _gated_surfaces(
    recipes: Sequence[Recipe], project: Project | None, findings: Findings
) -> dict[str, bytes]:
    """The bytes of every view, which must pass the gate."""
    if not (views := [view for recipe in recipes for view in recipe.manifest.views]):
        return {}
    project = project or find_project()
    surfaces_alone = replace(project, goldens=None, bundles=None)
    generated = judge(Sources(surfaces_alone, findings), Choice(tuple(views)), findings)
    findings.refuse_if_failed()
    # Nothing but `wit` can vouch for the calls of a driver whose entry we cannot read.
    for recipe in recipes:
        with_wit = (c for c in recipe.manifest.components if c.id in recipe.interfaces)
        manifest = replace(recipe.manifest, components=tuple(c for c in with_wit if c.driver != WASM_DRIVER))
        check_recipe(replace(recipe, manifest=manifest), generated.sources, None, findings)
    findings.refuse_if_failed()
    return {id: generated.expected[project.surface_path(id)].content for id in views}
