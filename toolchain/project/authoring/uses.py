"""Find where a project names a surface or a part of one, outside the surface itself."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Findings
from toolchain.bundle.manifest import MANIFEST
from toolchain.bundle.recipe import RECIPE, read_recipe
from toolchain.formats.jsontext import Json, Pointer, Word
from toolchain.project.authoring.tomlfile import TomlFile
from toolchain.project.bundles import FOREIGN_FOLDERS, bundle_files, recipe_paths
from toolchain.project.settings import SCENARIO_SUFFIX, SETTINGS_FILES, Project, is_named, nearest_project
from toolchain.wit.exports import CallName

NOXFILE = "noxfile.py"
MOST_MENTIONS = 10


@dataclass
class ScenarioUses:
    """Where one scenario uses one surface."""

    file: TomlFile
    ids: list[Pointer] = field(default_factory=list)
    """The strings that are its id."""
    acts: list[tuple[Pointer, Json]] = field(default_factory=list)
    """The name of each of its intents that is sent."""
    data: list[tuple[Pointer, Json]] = field(default_factory=list)
    """The data that is expected of it."""
    reasons: list[Pointer] = field(default_factory=list)
    """The `reason` of each step on it."""
    aliases: list[Json] = field(default_factory=list)
    """The names that `as` gives to any view."""

    def in_reasons(self, pattern: str) -> list[Word]:
        return self.file.matches_at(self.reasons, pattern)


def views_entries(project: Project, id: str) -> Iterator[tuple[TomlFile, Pointer]]:
    """Find each entry of `views` that is this id."""
    for path in recipe_paths(project):
        if id.encode() in files.read(path):
            recipe = TomlFile(path)
            for index, component in enumerate(read_recipe(path).manifest.components):
                if id in component.views:
                    yield recipe, ("component", index, "views", component.views.index(id))


def surface_files_key(project: Project, id: str) -> tuple[TomlFile, Pointer, Pointer]:
    """Find an id that `surface-files` has: the settings, the pointer to that table, and the key's parts."""
    settings = TomlFile(project.settings_file)
    is_shared = project.settings_file.name == SETTINGS_FILES[1]
    table = (*(("tool", "planish") if is_shared else ()), "surface-files")
    within = (word.pointer[len(table) :] for word in settings.scalars if word.pointer[: len(table)] == table)
    return settings, table, next(parts for parts in within if ".".join(map(str, parts)) == id)


def scenario_uses(project: Project, id: str) -> Iterator[ScenarioUses]:
    """Find the uses of a surface in each scenario of the project that names it."""
    present = {*bundle_files(project), *files.walk(project.root, (*FOREIGN_FOLDERS, "site-packages"))}
    by_real_path = {files.real(path): path for path in sorted(present) if is_named(path, SCENARIO_SUFFIX)}
    for path in by_real_path.values():
        if id.encode() in files.read(path):
            yield _in_scenario(project, TomlFile(path), id)


def mentions(project: Project, name: str, ignoring: Collection[str] = ()) -> list[str]:
    """List the lines of the noxfile and of the bundles' text files that have `name` as a word.

    Files whose suffix is in `ignoring` are passed over.
    """
    word = re.compile(rb"(?<![\w.-])%s(?![\w-])" % re.escape(name.encode()))
    found = []
    for path in (project.root / NOXFILE, *bundle_files(project)):
        is_small = path.is_file() and path.stat().st_size < files.MIB
        if is_small and path.suffix not in ignoring and b"\0" not in (content := files.read(path)):
            lines = enumerate(content.splitlines(), start=1)
            found += [f"{files.shown(path)}:{number}" for number, line in lines if word.search(line)]
    return found


def report_mentions(project: Project, id: str, help: str, findings: Findings) -> None:
    """Warn if code still has an id that no surface has any more."""
    if places := mentions(project, id):
        findings.append(still_named(f"code that Planish cannot change still names `{id}`", help, places))


def still_named(message: str, help: str, places: list[str]) -> Diagnostic:
    """Warn of code that Planish cannot change, and list where to look."""
    more = [f"and {len(places) - MOST_MENTIONS} more"] if len(places) > MOST_MENTIONS else []
    notes = (*(f"see {place}" for place in places[:MOST_MENTIONS]), *more)
    return Diagnostic("author/still-named", message, help=help, notes=notes, severity="warning")


def _in_scenario(project: Project, file: TomlFile, id: str) -> ScenarioUses:
    """Follow a scenario's steps as the host would. A malformed one is for `rehearse` to report."""
    uses = ScenarioUses(file)
    serves_ours = True
    is_the_surface: dict[str, bool] = {}
    is_named_by_id = False
    opened_last = ""
    for index, step in _items(file.value.get("step")):
        if not isinstance(step, dict):
            continue
        at = ("step", index)
        bundle = step.get("install") or step.get("replace")
        if isinstance(bundle, str) and step.get("expect", "ok") == "ok":
            serves_ours = _is_made_from(project, files.beside(file.path, bundle))
        if "open" in step:
            opened_last = str(step.get("as", step["open"]))
            is_the_surface[opened_last] = serves_ours and step["open"] == id
            if opened_last == id:
                is_named_by_id = serves_ours and "as" not in step
            if "as" in step:
                uses.aliases.append(step["as"])
        if is_the_surface.get(str(step.get("render") or step.get("view") or opened_last)):
            uses.reasons += [(*at, "reason")] if step.keys() & {"open", "render", "act"} else []
            uses.acts += [((*at, "act"), step["act"])] if "act" in step else []
            uses.data += [((*at, "data"), step["data"])] if "data" in step else []
        named = {(key,): step.get(key) for key in ("render", "view") if is_named_by_id}
        if serves_ours:
            named |= {(key,): step.get(key) for key in ("open", "surface")}
        uses.ids += [(*at, *key) for key, value in named.items() if value == id]
        lists = ("events", "args") if CallName.of(str(step.get("call"))).function == "render" else ("events",)
        for key in lists if serves_ours else ():
            uses.ids += [(*at, key, position) for position, item in _items(step.get(key)) if item == id]
    return uses


def _is_made_from(project: Project, bundle: Path) -> bool:
    """Whether a bundle is packed from the project as it is. An earlier release keeps its names."""
    if files.real(bundle).is_relative_to(files.real(project.root / "dist")):
        return True
    if not (bundle / RECIPE).exists() or (bundle / MANIFEST).exists():
        return False
    return files.real((nearest_project(bundle) or project).root) == files.real(project.root)


def _items(value: Json) -> Iterator[tuple[int, Json]]:
    return enumerate(value if isinstance(value, list) else ())
