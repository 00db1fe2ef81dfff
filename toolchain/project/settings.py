"""Find the project, and read its settings.

Every path here is relative to the working directory, so that a report can be followed
from where it was asked for.
"""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from toolchain.a2ui.lower import Lowering
from toolchain.base import files
from toolchain.base.diagnostics import clipped, refusal
from toolchain.formats import tomltext
from toolchain.formats.jsontext import Json, Locate
from toolchain.formats.shapes import ShapeReader

SURFACE_SUFFIX = ".surface.json"
DATA_SUFFIX = ".data.json"
GOLDEN_SUFFIX = ".a2ui.json"
SCENARIO_SUFFIX = ".scenario.toml"
FOLDERS = ("models", "surfaces", "goldens", "bundles")
KEYS = (
    *FOLDERS,
    "more-models",
    "path-variables",
    "surface-files",
    "catalog-id",
    "plain-text",
    "exporter",
    "accept",
)
SETTINGS_FILES = ("planish.toml", "pyproject.toml")


class Project(NamedTuple):
    """A project's settings. A folder that is None was switched off there."""

    root: Path
    settings_file: Path
    locate: Locate
    """The place of a setting."""
    surfaces: Path
    models: Path | None
    goldens: Path | None
    bundles: Path | None
    surface_files: Mapping[str, Path]
    lowering: Lowering
    exporter: tuple[Path, str] | None
    """A file, and the name of a function in it."""
    accept: tuple[str, ...] = ()
    """Breaking changes that are meant, each as `CODE:SUBJECT: MESSAGE`."""
    more_models: tuple[Path, ...] = ()
    path_variables: Mapping[str, Path] = MappingProxyType({})

    @property
    def model_folders(self) -> list[Path]:
        """Every place that the settings name for models to be read from."""
        return [self.models, *self.more_models, *self.path_variables.values()] if self.models else []

    def surface_path(self, id: str) -> Path:
        return self.surface_files.get(id) or self.surfaces / f"{id}{SURFACE_SUFFIX}"

    def surface_paths(self) -> list[Path]:
        """The surface files that exist."""
        present = files.walk(self.surfaces, {"node_modules"})
        in_folder = (path for path in present if is_named(path, SURFACE_SUFFIX))
        return list(dict.fromkeys([*in_folder, *filter(files.exists, self.surface_files.values())]))


def is_named(path: Path, suffix: str) -> bool:
    """Whether a file has this suffix and is not hidden, as the copies that editors leave behind are."""
    return path.name.endswith(suffix) and not path.name.startswith(".")


def find_project(start: Path = Path()) -> Project:
    """The nearest project. Raises `Refused` if there is none."""
    if project := nearest_project(start):
        return project
    wanted = "`planish.toml`, or `pyproject.toml` with `[tool.planish]`"
    message = f"there is no {wanted}, here or in a folder above"
    help = "pass `-C DIR` for a project in another folder, or run `planish init DIR` to make one"
    raise refusal("project/not-found", message, help=help)


def nearest_project(start: Path = Path()) -> Project | None:
    """The project in `start`, or else in the nearest folder above it."""
    # Going up by `..` keeps the project's paths relative.
    folder = files.normal(start)
    for _ in range(len(start.resolve().parents) + 1):
        if project := project_in(folder):
            return project
        folder = files.normal(folder / os.pardir)
    return None


def project_in(root: Path) -> Project | None:
    """The project whose settings are in this very folder, if there is one."""
    own, shared = (root / name for name in SETTINGS_FILES)
    if os.path.lexists(own):
        document = tomltext.Document(own)
        return _project(own, document.value, document.locate)
    # Another project's broken pyproject.toml is not ours to report.
    if shared.exists() and not shared.is_dir() and b"planish" in files.read(shared):
        document = tomltext.Document(shared)
        tools = document.value.get("tool")
        if isinstance(tools, dict) and "planish" in tools:
            return _project(shared, tools["planish"], lambda at: document.locate(("tool", "planish", *at)))
    return None


class _Reader(ShapeReader):
    WRONG_TYPE = "settings/invalid"
    UNKNOWN_KEY = "settings/unknown-key"
    MISSING_KEY = "settings/invalid"


def _project(path: Path, table: Json, locate: Locate) -> Project:
    reader = _Reader(locate)
    raw = reader.members(table, (), "settings", (), KEYS)

    def folder(key: str) -> Path:
        return files.beside(path, reader.string(raw, key, ()) or key)

    def optional_folder(key: str) -> Path | None:
        if isinstance(raw.get(key), bool):
            return path.parent / key if raw[key] else None
        return folder(key)

    catalog_id = reader.string(raw, "catalog-id", ()) or Lowering.catalog_id
    project = Project(
        root=path.parent,
        settings_file=path,
        locate=locate,
        surfaces=folder("surfaces"),
        models=optional_folder("models"),
        goldens=optional_folder("goldens"),
        bundles=optional_folder("bundles"),
        surface_files=_surface_files(reader, raw, path),
        lowering=Lowering(catalog_id, reader.flag(raw, "plain-text", ())),
        exporter=_exporter(reader, raw, path),
        accept=_accept(reader, raw),
        more_models=tuple(files.beside(path, written) for written in reader.strings(raw, "more-models", ())),
        path_variables=_path_variables(reader, raw, path),
    )
    for key in ("more-models", "path-variables"):
        if key in raw and project.models is None:
            reader.error("settings/invalid", f"`{key}` needs `models`", (key,))
    reader.finish()
    return project


def _surface_files(reader: _Reader, raw: dict[str, Json], settings: Path) -> dict[str, Path]:
    at = ("surface-files",)
    table = raw.get("surface-files", {})
    if not reader.is_a(dict, "a table of paths by id", table, at):
        return {}
    by_id = _dotted(table)
    paths = {}
    for id in by_id:
        written = reader.string(by_id, id, at)
        if not written:
            continue
        if not re.search(r"[^/\\]\.json\Z", written) or written.endswith((DATA_SUFFIX, GOLDEN_SUFFIX)):
            message = "a surface's file must end in `.json`, and be no case or golden"
            reader.error("settings/invalid", message, (*at, id))
        paths[id] = files.beside(settings, written)
    if len(set(paths.values())) < len(paths):
        reader.error("settings/invalid", "two surfaces are moved to the same path", at)
    return paths


def _path_variables(reader: _Reader, raw: dict[str, Json], settings: Path) -> dict[str, Path]:
    at = ("path-variables",)
    table = raw.get("path-variables", {})
    if not reader.is_a(dict, "a table of folders by name", table, at):
        return {}
    by_name = _dotted(table)
    return {name: files.beside(settings, reader.string(by_name, name, at)) for name in by_name}


def _exporter(reader: _Reader, raw: dict[str, Json], settings: Path) -> tuple[Path, str] | None:
    written = reader.string(raw, "exporter", ())
    if not written:
        return None
    file, _, function = written.rpartition(":")
    if not file or not function or raw.get("models") is False:
        message = "`exporter` is written `file.py:function`, and needs `models`"
        reader.error("settings/invalid", message, ("exporter",))
    elif not function.isidentifier():
        message = f"`{clipped(function)}` cannot be the name of a Python function"
        reader.error("settings/invalid", message, ("exporter",))
    return files.beside(settings, file), function


def _accept(reader: _Reader, raw: dict[str, Json]) -> tuple[str, ...]:
    lines = reader.strings(raw, "accept", ())
    for index, line in enumerate(lines):
        if not re.match(r"diff/[a-z-]+:[^ ][\s\S]*: ", line):
            message = "an accepted change is written `CODE:SUBJECT: MESSAGE`, as `planish diff` prints it"
            reader.error("settings/invalid", message, ("accept", index))
    return lines


def _dotted(table: dict[str, Json]) -> dict[str, Json]:
    """Flatten inner tables into dotted keys, because TOML reads an unquoted `sessions.main` as one."""
    flat: dict[str, Json] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{rest}": item for rest, item in _dotted(value).items()}
        else:
            flat[key] = value
    return flat
