"""Find a project's bundles, and check their calls against WIT."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, suggest
from toolchain.bundle.recipe import RECIPE, Recipe, read_recipe
from toolchain.project.settings import Project
from toolchain.surface.calls import check_calls, report_unchecked
from toolchain.surface.reader import Source
from toolchain.wit.sources import load_world


def recipe_paths(project: Project) -> list[Path]:
    """Find the project's bundle.toml files, at any depth but not within another bundle."""
    if not (project.bundles and files.is_folder(project.bundles)):
        return []
    found = []
    pending = [project.bundles]
    for folder in pending:
        if is_bundle := files.exists(folder / RECIPE):
            found.append(folder / RECIPE)
        if not is_bundle or folder == project.bundles:
            inner = (
                path for path in folder.iterdir() if not path.name.startswith(".") and files.is_folder(path)
            )
            # A link could lead in a circle, so one is followed only if it leads straight to a bundle.
            pending += (path for path in inner if not path.is_symlink() or files.exists(path / RECIPE))
    return sorted(found)


def read_recipes(paths: Sequence[Path], findings: Findings) -> list[Recipe]:
    """Read the recipes, and report any two that have the same id and version."""
    recipes: dict[tuple[str, str], Recipe] = {}
    for path in paths:
        with findings.collecting():
            recipe = read_recipe(path)
            first = recipes.setdefault((recipe.manifest.id, recipe.manifest.version), recipe)
            if first is not recipe:
                message = f"`{files.shown(first.path)}` has the same id and version"
                findings.error("manifest/invalid", message, recipe.locate(("id",)))
    return list(recipes.values())


def check_bundles(
    project: Project, sources: Mapping[str, Source], every_id: Collection[str] | None, findings: Findings
) -> None:
    """Check each bundle.toml, and the calls of `sources` against the WIT of their components.

    `every_id` holds the id of every surface in the project. If it is given, each view must be one of
    them, and every component's WIT is read, even if none of `sources` is its view.
    """
    unread = Findings()
    is_default = project.bundles == project.root / "bundles"
    if project.bundles and not is_default and not project.bundles.is_dir():
        message = f"`bundles` names `{files.shown(project.bundles)}`, which is not a folder"
        unread.error("settings/invalid", message, project.locate(("bundles",)))
    recipes = read_recipes(recipe_paths(project), unread)
    findings.extend(unread)
    for recipe in recipes:
        check_recipe(recipe, sources, every_id, findings)
    # A recipe that could not be read may be the one that lists a surface.
    if not unread.failed:
        owned = {view for recipe in recipes for view in recipe.manifest.views}
        for id in sources.keys() - owned:
            help = "list it in the `views` of a bundle.toml"
            report_unchecked(sources[id], "it is a view of no bundle", findings, help)


def check_recipe(
    recipe: Recipe, sources: Mapping[str, Source], every_id: Collection[str] | None, findings: Findings
) -> None:
    """Check one recipe, as `check_bundles` describes."""
    for index, component in enumerate(recipe.manifest.components):
        for id in component.views:
            if every_id is not None and id not in every_id:
                place = recipe.locate(("component", index, "views"))
                message = f"there is no surface `{id}`"
                findings.error("project/unknown-surface", message, place, suggest(id, every_id))
        views = [sources[id] for id in component.views if id in sources]
        with findings.collecting():
            interface = recipe.interfaces.get(component.id)
            world = load_world(*interface, merge=False) if interface and (views or every_id) else None
            for source in views:
                if world:
                    check_calls(source, world, findings)
                else:
                    help = "give it one in bundle.toml"
                    report_unchecked(source, "its component has no `wit`", findings, help)
