"""Find a project's bundles, and check their calls against WIT."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from toolchain.base import files, fs
from toolchain.base.diagnostics import Findings, Refused, suggest
from toolchain.bundle.recipe import RECIPE, Recipe, gather, read_recipe
from toolchain.project.settings import Project
from toolchain.project.skipped import report_skipped, resembles
from toolchain.surface.calls import check_calls, report_unchecked
from toolchain.surface.reader import Source
from toolchain.wit.sources import Worlds

# Other tools fill these folders, with far too many files to look through.
FOREIGN_FOLDERS = ("node_modules", "target", "__pycache__")


def bundle_files(project: Project) -> list[Path]:
    """List the files under the bundles folder, at any depth."""
    if not project.bundles:
        return []
    present = dict.fromkeys(files.walk(project.bundles, FOREIGN_FOLDERS))
    # A bundle may itself have the name of a foreign folder.
    for recipe in recipe_paths(project):
        if not set(recipe.parts).isdisjoint(FOREIGN_FOLDERS):
            present |= dict.fromkeys(files.walk(recipe.parent, FOREIGN_FOLDERS))
    return list(present)


def report_skipped_recipes(project: Project, recipes: Sequence[Recipe], findings: Findings) -> None:
    """Report each recipe that is misnamed or misplaced, unless it is a resource of a bundle."""
    folders = {recipe.path.parent for recipe in recipes}
    elsewhere = (path for path in bundle_files(project) if path.parent not in folders)
    skipped = [path for path in elsewhere if path.name == RECIPE or _is_misnamed_recipe(path)]
    if project.bundles and not files.exists(project.bundles):
        for folder in project.root.iterdir():
            if folder.name.lower() in ("bundle", "bundles"):
                skipped += (path for path in files.walk(folder, FOREIGN_FOLDERS) if path.name == RECIPE)
    if not skipped:
        return
    known = {files.real(recipe.path) for recipe in recipes}
    for recipe in recipes:
        with suppress(Refused):
            known.update(files.real(item.source) for item in gather(recipe))
    for path in skipped:
        if files.real(path) not in known:
            help = f"name it `{RECIPE}`, in the bundles folder but within no other bundle"
            report_skipped(path, "bundle's recipe", help, findings)


def _is_misnamed_recipe(path: Path) -> bool:
    # Web bundlers write files such as `bundle.json`.
    is_for_the_web = path.suffix in (".json", ".html", ".xml")
    return path.name.endswith(f".{RECIPE}") or (not is_for_the_web and resembles(path, RECIPE))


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
            pending += (path for path in inner if not fs.is_link(path) or files.exists(path / RECIPE))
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
    if every_id is not None and not unread.failed:
        report_skipped_recipes(project, recipes, unread)
    findings.extend(unread)
    worlds = Worlds(merge=False)
    for recipe in recipes:
        check_recipe(recipe, sources, every_id, worlds, findings)
    # A recipe that could not be read may be the one that lists a surface.
    if not unread.failed:
        owned = {view for recipe in recipes for view in recipe.manifest.views}
        for id in sources.keys() - owned:
            help = "list it in the `views` of a bundle.toml"
            report_unchecked(sources[id], "it is a view of no bundle", findings, help)


def check_recipe(
    recipe: Recipe,
    sources: Mapping[str, Source],
    every_id: Collection[str] | None,
    worlds: Worlds,
    findings: Findings,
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
            world = worlds.load(*interface) if interface and (views or every_id) else None
            for source in views:
                if world:
                    check_calls(source, world, findings)
                else:
                    help = "give it one in bundle.toml"
                    report_unchecked(source, "its component has no `wit`", findings, help)
