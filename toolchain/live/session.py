"""A project under live preview: rebuild it, run its bundles, and tell the pages what there is to see.

One change is made at a time. Each ends by publishing a new `State`, which is all that the pages read,
so a slow guest keeps no page from loading.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import CannotRun, Diagnostic, Findings, Refused, clipped, in_order, refusal
from toolchain.base.parallel import LONGEST_WAIT
from toolchain.bundle.compiler import Compiler
from toolchain.bundle.recipe import Recipe
from toolchain.formats.jsontext import Json
from toolchain.live import calls, packing
from toolchain.live.keeping import keep_case
from toolchain.live.plugin import Plugin, Rendered
from toolchain.live.state import Feed, View
from toolchain.preview.gallery import project_entries
from toolchain.preview.page import entry_json
from toolchain.project import watch
from toolchain.project.adopt import adopt
from toolchain.project.build import Built, build
from toolchain.project.bundles import check_bundles, read_recipes, recipe_paths
from toolchain.project.settings import Project, find_project
from toolchain.project.sources import Sources
from toolchain.surface.model import Surface
from toolchain.surface.writer import surface_bytes


@dataclass
class _Bundle:
    """What became of one recipe. After a broken save, the last good version goes on running."""

    name: str
    views: Sequence[str] = ()
    made_from: object = None
    """All that the last attempt to start it depended on."""
    resources: watch.Stamps = field(default_factory=dict)
    compiler: Compiler = field(default_factory=Compiler)
    plugin: Plugin | None = None
    faults: Findings = field(default_factory=Findings)

    def run(self, plugin: Plugin | None) -> None:
        """Put another plugin, or none, in the place of the one that runs."""
        if old := self.plugin:
            old.host.close()
            if not plugin or plugin.version is not old.version:
                old.version.scratch.cleanup()
        self.plugin = plugin


class Session:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.feed = Feed()
        self._lock = threading.Lock()
        self._surfaces: dict[str, Surface] = {}
        self._bundles: dict[Path, _Bundle] = {}
        self._is_built = False
        self._stamps: watch.Stamps = {}

    def reload(self, findings: Findings) -> Built:
        """Build the project, and start each bundle that has changed. Mistakes join `findings` too."""
        with self._lock:
            try:
                built = self._build(findings)
                if self._is_built:
                    self._start_bundles()
            except (CannotRun, OSError) as error:
                self._publish(problems=[Diagnostic("system/failed", str(error))])
                raise
            finally:
                self._publish(busy="")
        for bundle in self._bundles.values():
            # A project may be previewed long before it has a component.
            findings.extend(fault._replace(severity="warning") for fault in bundle.faults)
        return built

    def wait_for_save(self) -> None:
        watch.wait_for_change(self.project, self._stamps, watch.stamps_with_bundles)

    def running(self) -> list[str]:
        """List the views that are drawn from a guest's data."""
        return sorted(id for id, view in self.feed.state.views.items() if view.showing)

    def press(self, view: str, action: Json) -> None:
        with self._changing(view) as (_, plugin):
            plugin.press(view, action)

    def call(self, view: str, export: str, texts: Sequence[str]) -> None:
        with self._changing(view) as (_, plugin):
            plugin.call(export, calls.arguments(plugin.host, export, texts))

    def restart(self, view: str, scenario: str) -> None:
        with self._changing(view) as (bundle, plugin):
            bundle.run(plugin.restarted(scenario))

    def undo(self, view: str) -> None:
        with self._changing(view) as (bundle, plugin):
            bundle.run(plugin.restarted(plugin.scenario, plugin.steps[:-1]))

    def keep(self, view: str, name: str) -> str:
        """Keep a view's data as a new case, build its golden, and return the case's path."""
        with self._changing(view) as (_, plugin):
            showing = plugin.views.get(view, Rendered()).showing
            if not (self._is_built and showing and showing.surface == self._surfaces.get(view)):
                message = "the screen is not that of the surface as it is saved now"
                raise refusal("live/not-kept", message, help="correct the mistakes that the page shows")
            path = keep_case(self.project, showing, name, plugin.host.secrets)
            # If a save has just broken the build, the next reload says so.
            with suppress(Refused):
                build(self.project, [view], Findings())
            return files.shown(path)

    def adopt(self) -> None:
        """Write the hand edits that stop the build into the models. That is a save like any other."""
        with self._lock:
            if paths := self.feed.state.adoptable:
                adopt(self.project, paths, None, Findings())

    def close(self) -> None:
        """Remove the packed bundles. A guest that is still in a call ends with the process."""
        for bundle in self._bundles.values():
            if bundle.plugin:
                bundle.plugin.version.scratch.cleanup()

    def _build(self, findings: Findings) -> Built:
        """Do what `planish build` does, and publish the cases and the mistakes."""
        built = Built([], [], [])
        entries = self.feed.state.entries
        self._is_built = False
        self._stamps = watch.stamps_with_bundles(self.project)
        with findings.collecting():
            project = find_project()
            # New settings may name folders that were not stamped.
            if project != self.project._replace(locate=project.locate):
                self._stamps = watch.stamps_with_bundles(project)
            self.project = project
            built = build(project, (), findings)
            self._stamps = watch.with_own_writes(project, self._stamps, {*built.written, *built.removed})
            # The build has reported the mistakes that reading the sources again would meet.
            sources = Sources(project, Findings()).read(Findings())
            entries = [entry_json(entry) for entry in project_entries(project, Findings())]
            check_bundles(project, sources, sources.keys(), findings)
            self._surfaces = {id: source.surface for id, source in sources.items()}
            self._is_built = True
        errors = [found for found in in_order(findings) if found.severity == "error"]
        fixes = (fix.argv for error in errors for fix in error.fixes)
        adoptable = [Path(argv[-1]) for argv in fixes if argv[:-1] == ("planish", "adopt")]
        self._publish(entries=entries, problems=errors, adoptable=adoptable)
        return built

    def _start_bundles(self) -> None:
        paths = recipe_paths(self.project)
        for path in self._bundles.keys() - paths:
            self._bundles.pop(path).run(None)
        # `check_bundles` has reported the recipes that cannot be read, and the views that are no surface.
        recipes = read_recipes(paths, Findings())
        for recipe in recipes:
            bundle = self._bundles.setdefault(recipe.path, _Bundle(files.shown(recipe.path)))
            bundle.views = recipe.manifest.views
        for recipe in recipes:
            if recipe.manifest.views and self._surfaces.keys() >= set(recipe.manifest.views):
                self._start(recipe, self._bundles[recipe.path])

    def _start(self, recipe: Recipe, bundle: _Bundle) -> None:
        """Start a bundle if anything that it is made from has changed, and bring back its guests' state."""
        surfaces = {id: surface_bytes(self._surfaces[id]) for id in recipe.manifest.views}
        resources = watch.stamps_of(item.source for item in recipe.items)
        lowering = self.project.lowering
        texts = watch.stamps_of([recipe.path, *packing.scenario_paths(recipe)])
        made_from = (surfaces, lowering, resources, texts)
        if made_from == bundle.made_from:
            return
        self._publish(busy=f"Starting {recipe.manifest.id}")
        if resources != bundle.resources:
            # A compiler holds on to every component that it has loaded, so the old ones go with it.
            bundle.compiler = Compiler()
            bundle.resources = resources
        faults = Findings()
        old = bundle.plugin
        with faults.collecting():
            version = packing.packed(recipe, surfaces, packing.read_scenarios(recipe, faults))
            scenario = old.scenario if old else ""
            steps = old.steps if old else []
            try:
                plugin = _interruptibly(lambda: Plugin(version, lowering, bundle.compiler, scenario, steps))
                bundle.run(plugin)
            except BaseException:
                version.scratch.cleanup()
                raise
        bundle.faults = faults
        bundle.made_from = made_from

    @contextmanager
    def _changing(self, view: str) -> Iterator[tuple[_Bundle, Plugin]]:
        """Give the block the plugin of a view to itself, and publish what becomes of it."""
        with self._lock:
            bundle = self._bundle_of(view)
            if not (bundle and bundle.plugin):
                raise refusal("host/wrong-request", f"no running component has the view `{clipped(view)}`")
            yield bundle, bundle.plugin
            self._publish()

    def _bundle_of(self, view: str) -> _Bundle | None:
        return next((bundle for bundle in self._bundles.values() if view in bundle.views), None)

    def _publish(self, **changes: Json) -> None:
        plugins = {each.name: _described(each.plugin) for each in self._bundles.values() if each.plugin}
        views = {id: self._view(id) for id in self._surfaces}
        self.feed.publish(replace(self.feed.state, views=views, plugins=plugins, **changes))

    def _view(self, id: str) -> View:
        if not (bundle := self._bundle_of(id)):
            help = "list it in the `views` of a component in a bundle.toml"
            message = f"no component has the view `{id}`"
            return View(faults=[Diagnostic("live/no-component", message, help=help)])
        plugin = bundle.plugin
        if not (plugin and (rendered := plugin.views.get(id))):
            return View(faults=bundle.faults)
        # A scenario may be what made the view unavailable. It then stays live, so another can be chosen.
        if rendered.outcome == "unavailable" and not (plugin.scenario or rendered.showing):
            return View(faults=[*bundle.faults, *rendered.reasons])
        return View(bundle.name, rendered.showing, bundle.faults, rendered.reasons)


def _described(plugin: Plugin) -> Json:
    return {
        "scenario": plugin.scenario,
        "scenarios": list(plugin.version.scenarios),
        "steps": len(plugin.steps),
        "activity": plugin.activity(),
        "calls": calls.forms(plugin.host),
    }


def _interruptibly(start: Callable[[], Plugin]) -> Plugin:
    """Start a plugin in another thread, because Ctrl-C cannot reach a thread that is inside wasmtime."""
    started: Future[Plugin] = Future()

    def run() -> None:
        try:
            started.set_result(start())
        except Exception as error:
            started.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    while not started.done():
        wait([started], LONGEST_WAIT)
    return started.result()
