"""Pack a bundle aside for the live preview, and read the scenarios in its folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.bundle.pack import draft
from toolchain.bundle.recipe import Recipe
from toolchain.project.settings import SCENARIO_SUFFIX, is_named
from toolchain.rehearsal.scenario import Scenario, read_scenario


@dataclass(frozen=True)
class Version:
    """A bundle as it was at one save."""

    source: Path
    """The folder of its recipe."""
    folder: Path
    views: tuple[str, ...]
    scenarios: Mapping[str, Scenario]
    """By name, in the order of their names."""
    scratch: TemporaryDirectory[str]
    """Holds `folder`. Whoever drops the version cleans it up."""


def scenario_paths(recipe: Recipe) -> list[Path]:
    return sorted(path for path in recipe.path.parent.iterdir() if is_named(path, SCENARIO_SUFFIX))


def read_scenarios(recipe: Recipe, findings: Findings) -> dict[str, Scenario]:
    """Read the scenarios beside a recipe. One with a mistake is reported and left out."""
    scenarios = {}
    for path in scenario_paths(recipe):
        with findings.collecting():
            scenarios[path.name.removesuffix(SCENARIO_SUFFIX)] = read_scenario(path)
    return scenarios


def packed(recipe: Recipe, surfaces: Mapping[str, bytes], scenarios: Mapping[str, Scenario]) -> Version:
    """Pack and admit a bundle, which the host then compiles. Raises `Refused` if it cannot be packed."""
    _require_built(recipe)
    scratch = TemporaryDirectory(prefix="planish-")
    place = Path(scratch.name, "draft")
    try:
        place.mkdir()
        release = draft(recipe, surfaces, place, Findings(), compiles=False).publish()
    except BaseException:
        scratch.cleanup()
        raise
    return Version(recipe.path.parent, release.folder, tuple(recipe.manifest.views), scenarios, scratch)


def _require_built(recipe: Recipe) -> None:
    entries = {component.entry for component in recipe.manifest.components}
    for item in recipe.items:
        if item.path in entries and not item.source.exists():
            message = f"the component `{files.shown(item.source)}` is not built yet"
            help = "build it; the preview starts it as soon as the file is there"
            raise refusal("live/not-built", message, recipe.locate(item.at), help)
