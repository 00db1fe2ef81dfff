"""A project's bundles: checking their calls against WIT, and packing them."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal, suggest
from toolchain.bundle.manifest import WASM_DRIVER
from toolchain.bundle.recipe import RECIPE, Recipe, read_recipe
from toolchain.project.generate import Choice
from toolchain.project.settings import Project, find_project, nearest_project
from toolchain.project.sources import Sources
from toolchain.surface.calls import check_calls, report_unchecked
from toolchain.surface.reader import Source
from toolchain.wit.sources import load_world

if TYPE_CHECKING:
    from toolchain.bundle.admission import Progress
    from toolchain.bundle.pack import Release


def recipe_paths(project: Project) -> list[Path]:
    """At any depth, but not within another bundle."""
    if not (project.bundles and files.is_folder(project.bundles)):
        return []
    found, pending = [], [project.bundles]
    for folder in pending:
        if is_bundle := files.exists(folder / RECIPE):
            found.append(folder / RECIPE)
        if not is_bundle or folder == project.bundles:
            inner = (path for path in folder.iterdir() if path.name[0] != "." and files.is_folder(path))
            pending += (path for path in inner if not path.is_symlink() or files.exists(path / RECIPE))
    return sorted(found)


def read_recipes(paths: Sequence[Path], findings: Findings) -> list[Recipe]:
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
    """Check each bundle.toml and the calls of `sources`. With `every_id`, all views and WIT too."""
    unread = Findings()
    if project.bundles and project.bundles != project.root / "bundles" and not project.bundles.is_dir():
        message = f"`bundles` names `{files.shown(project.bundles)}`, which is not a folder"
        unread.error("settings/invalid", message, project.locate(("bundles",)))
    recipes = read_recipes(recipe_paths(project), unread)
    findings.extend(unread)
    for recipe in recipes:
        _check_recipe(recipe, sources, every_id, findings)
    # A recipe that could not be read may be the one that lists a surface.
    if not unread.failed:
        owned = {view for recipe in recipes for view in recipe.manifest.views}
        for id in sources.keys() - owned:
            help = "list it in the `views` of a bundle.toml"
            report_unchecked(sources[id], "it is a view of no bundle", findings, help)


def pack(
    folders: Sequence[Path], out: Path | None, findings: Findings, progress: "Progress | None"
) -> "list[Release]":
    """Pack the named bundles, or all of the project's. If one fails, none appears."""
    from toolchain.bundle.pack import draft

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


def _check_recipe(
    recipe: Recipe, sources: Mapping[str, Source], every_id: Collection[str] | None, findings: Findings
) -> None:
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


def _gated_surfaces(
    recipes: Sequence[Recipe], project: Project | None, findings: Findings
) -> dict[str, bytes]:
    """The bytes of every view, which must pass the gate."""
    from toolchain.project.check import judge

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
        _check_recipe(replace(recipe, manifest=manifest), generated.sources, None, findings)
    findings.refuse_if_failed()
    return {id: generated.expected[project.surface_path(id)].content for id in views}
