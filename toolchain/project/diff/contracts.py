"""Gather the two contracts that `planish diff` compares."""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, Refused, listed
from toolchain.bundle import views
from toolchain.bundle.contract import Acceptance, BundleContract, Contract, ResourceContract, paired
from toolchain.bundle.integrity import open_bundle
from toolchain.bundle.manifest import WASM_DRIVER
from toolchain.bundle.recipe import Item, Recipe
from toolchain.project.bundles import read_recipes, recipe_paths
from toolchain.project.diff.baseline import baseline
from toolchain.project.diff.snapshot import Snapshot
from toolchain.project.diff.sparse import WholeTree
from toolchain.project.settings import GOLDEN_SUFFIX, Project
from toolchain.project.sources import Sources
from toolchain.surface.reader import Source, load_surface
from toolchain.wit.component import read_component
from toolchain.wit.exports import World
from toolchain.wit.sources import Worlds

_Side = tuple[dict[str, Source], list[BundleContract]]


def since(project: Project, ref: str, findings: Findings) -> tuple[Contract | None, Contract]:
    """Gather the project's contract at the merge base with `ref`, if it is found, and its contract now.

    The new side comes from the sources, so a change shows even before it is built.
    """
    with baseline(project, ref, Findings()) as (earlier, history):
        old_surfaces, old_bundles = _committed(earlier, history) if earlier else ({}, [])
        traces = _traces(earlier, history, old_bundles) if earlier else set()
    surfaces, bundles = _current(project, findings)
    old, new = paired(old_bundles, bundles)
    now = Contract(surfaces, new, project.lowering.catalog_id, _acceptances(project))
    if earlier is None:
        return None, now
    then = Contract(old_surfaces, old, earlier.lowering.catalog_id, _acceptances(earlier))
    _require_really_new(project, then, now, traces, ref)
    return then, now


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
    bundle = BundleContract(manifest, resources, {}, worlds, files.place(path), packed.identity)
    return Contract(surfaces, {manifest.id: bundle})


def _committed(project: Project, history: Snapshot) -> _Side:
    """Read the earlier project. A surface is its committed JSON, or else what its model gave."""
    findings = Findings()
    models = [] if project.exporter else project.model_folders
    places = [project.surfaces, *project.surface_files.values(), *models]
    history.export(*places)
    history.require_inside(*places)
    surfaces = {source.surface.id: source for source in map(load_surface, project.surface_paths())}
    if models:
        surfaces |= Sources(project, findings).read(findings, lambda id: id not in surfaces)
    if project.bundles:
        history.export(project.bundles, lfs=False)
        history.require_inside(project.bundles)
        history.export(*recipe_paths(project))
    recipes = read_recipes(recipe_paths(project), findings)
    findings.refuse_if_failed()
    wits = [interface.wit for recipe in recipes for interface in recipe.interfaces.values()]
    history.export(*wits)
    history.require_inside(*wits)
    history.export(*(item.source for recipe in recipes for item in recipe.items), lfs=False)

    def in_history(path: Path) -> Path:
        # What lies beside the repository is today's file, and must not stand in for the earlier one.
        return path if history.holds(path) else project.settings_file / "absent"

    root = history.in_working_tree(history.here)
    return surfaces, _all_declared(recipes, in_history, root)


def _current(project: Project, findings: Findings) -> _Side:
    """Read the project as it is in the working tree."""
    with files.temporary_folder() as folder:
        tree = WholeTree(project.root, folder)
        whole = project._replace(
            models=project.models and tree.whole(project.models),
            more_models=tuple(map(tree.whole, project.more_models)),
            path_variables={name: tree.whole(path) for name, path in project.path_variables.items()},
            surfaces=tree.whole(project.surfaces),
            surface_files={id: tree.whole(path) for id, path in project.surface_files.items()},
            bundles=project.bundles and tree.whole(project.bundles),
        )
        surfaces = Sources(whole, findings).read(findings)
        recipes = read_recipes(recipe_paths(whole), findings)
        findings[:] = (found._replace(place=tree.place(found.place)) for found in findings)
        findings.refuse_if_failed()
        bundles = _all_declared(recipes, tree.whole, project.root)

    def placed(source: Source) -> Source:
        return Source(source.surface, lambda at: tree.place(source.locate(at)))

    return (
        {id: placed(source) for id, source in surfaces.items()},
        [bundle._replace(place=tree.place(bundle.place)) for bundle in bundles],
    )


def _traces(project: Project, history: Snapshot, bundles: list[BundleContract]) -> set[str]:
    """Name the surfaces that the earlier project mentions, in its views, settings or goldens.

    Committed models show every surface that there was, so beside them a mention proves nothing.
    """
    if project.models and project.models.exists() and not project.exporter:
        return set()
    folders = {path.parent for path in history.paths if path.name.endswith(GOLDEN_SUFFIX)}
    with_goldens = {folder.name for folder in folders if folder.parent == project.goldens}
    return with_goldens.union(project.surface_files, *(bundle.manifest.views for bundle in bundles))


def _require_really_new(project: Project, old: Contract, new: Contract, traces: set[str], ref: str) -> None:
    """Raise `CannotRun` if a surface or a bundle may look new only because it was never committed."""
    compiled = None if project.exporter else project.models
    homes = {id: compiled or project.surface_path(id) for id in new.surfaces.keys() - old.surfaces.keys()}
    homes |= {id: Path(new.bundles[id].place.file or "") for id in new.bundles.keys() - old.bundles.keys()}
    names = {id: git.relative(home, project.root) for id, home in homes.items()}
    ignored = git.ignored(project.root, set(names.values()))
    lost = {id for id, name in names.items() if name in ignored}
    lost |= traces - old.surfaces.keys()
    if project.exporter and not old.surfaces:
        lost |= new.surfaces.keys()
    if lost:
        message = f"`{ref}` cannot be read: nothing that was committed there gives {listed(sorted(lost))}"
        help = "commit the surface JSON and bundle.toml first; an old exporter is never run"
        raise CannotRun(Diagnostic("git/unreadable-ref", message, help=help))


def _acceptances(project: Project) -> list[Acceptance]:
    return [Acceptance(line, project.locate(("accept", index))) for index, line in enumerate(project.accept)]


def _all_declared(recipes: list[Recipe], at_hand: Callable[[Path], Path], root: Path) -> list[BundleContract]:
    # A misspelling in an old commit cannot be corrected, so that is left for `check` to report.
    worlds = Worlds(strict=False)
    return [_declared(recipe, at_hand, worlds, root) for recipe in recipes]


def _declared(recipe: Recipe, at_hand: Callable[[Path], Path], worlds: Worlds, root: Path) -> BundleContract:
    """Gather the contract that a recipe declares. `at_hand` says where a path that it names can be read.

    A file that is built, and so is not in git, has no digest and is known by its path alone.
    """
    # A file or an inner folder that is listed apart overrides the folder around it, as it does in a pack.
    items = sorted(recipe.items, key=lambda item: len(item.path))
    sources = {
        path: (item.kind, source)
        for item in items
        for path, source in _sources(item._replace(source=at_hand(item.source))).items()
    }
    resources = {path: ResourceContract(kind, _digest(source)) for path, (kind, source) in sources.items()}
    declared = {
        id: worlds.load(at_hand(it.wit), it.world, it.features) for id, it in recipe.interfaces.items()
    }
    built = {}
    for component in recipe.manifest.components:
        if component.driver == WASM_DRIVER and component.entry in sources:
            _, entry = sources[component.entry]
            # Beside a `wit`, the file may be a stand-in for what a build puts there. `pack` judges that.
            with suppress(Refused) if component.id in declared else nullcontext():
                if world := _built(entry, component.entry, root):
                    built[component.id] = world
    return BundleContract(recipe.manifest, resources, declared, built, files.place(recipe.path))


def _built(entry: Path, name: str, root: Path) -> World | None:
    """Read what a component's binary exports. None if it is not built, or is an empty stand-in."""
    content = files.read(entry) if entry.is_file() else b""
    return read_component(git.through_lfs(root, name, content), files.shown(entry)) if content else None


def _sources(item: Item) -> dict[str, Path]:
    """List the item's files, by their paths in the bundle."""
    if not item.is_folder:
        return {item.path: item.source}
    return {item.path + path.relative_to(item.source).as_posix(): path for path in files.walk(item.source)}


def _digest(source: Path) -> str | None:
    try:
        content = files.read(source)
    except Refused:
        return None
    return git.lfs_digest(content) or files.digest(content)
