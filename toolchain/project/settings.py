"""Find the project, and read its settings.

Every path here is relative to the working directory, so that a report can be followed
from where it was asked for.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from pathlib import Path

from toolchain.a2ui.lower import Lowering
from toolchain.base import files
from toolchain.base.diagnostics import refusal
from toolchain.formats import tomltext
from toolchain.formats.jsontext import Json, Locate
from toolchain.formats.shapes import ShapeReader

SURFACE_SUFFIX, DATA_SUFFIX, GOLDEN_SUFFIX = ".surface.json", ".data.json", ".a2ui.json"
FOLDERS = ("models", "surfaces", "goldens", "bundles")
KEYS = (*FOLDERS, "surface-files", "catalog-id", "plain-text", "exporter")
SETTINGS_FILES = ("planish.toml", "pyproject.toml")


@dataclass(frozen=True)
class Project:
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

    def surface_path(self, id: str) -> Path:
        return self.surface_files.get(id) or self.surfaces / f"{id}{SURFACE_SUFFIX}"

    def surface_paths(self) -> list[Path]:
        """The surface files that exist."""
        present = files.walk(self.surfaces, {"node_modules"})
        in_folder = (path for path in present if is_named(path, SURFACE_SUFFIX))
        return list(dict.fromkeys([*in_folder, *filter(files.exists, self.surface_files.values())]))


def is_named(path: Path, suffix: str) -> bool:
    """Editors and file managers leave hidden twins of a file, which do not count."""
    return path.name.endswith(suffix) and not path.name.startswith(".")


def find_project(start: Path = Path()) -> Project:
    if project := nearest_project(start):
        return project
    wanted = "`planish.toml`, or `pyproject.toml` with `[tool.planish]`"
    message = f"there is no {wanted}, here or in a folder above"
    raise refusal("project/not-found", message, help="run `planish init DIR` to make a project")


def nearest_project(start: Path = Path()) -> Project | None:
    # Going up by `..` keeps the project's paths relative.
    folder = files.normal(start)
    for _ in range(len(start.resolve().parents) + 1):
        if project := project_in(folder):
            return project
        folder = files.normal(folder / os.pardir)
    return None


def project_in(root: Path) -> Project | None:
    own, shared = (root / name for name in SETTINGS_FILES)
    if own.is_file():
        return _project(tomltext.Document(own), ())
    # Another project's broken pyproject.toml is not ours to report.
    if shared.is_file() and b"planish" in files.read(shared):
        document = tomltext.Document(shared)
        if isinstance(tools := document.value.get("tool"), dict) and "planish" in tools:
            return _project(document, ("tool", "planish"))
    return None


class _Reader(ShapeReader):
    WRONG_TYPE, UNKNOWN_KEY, MISSING_KEY = "settings/invalid", "settings/unknown-key", "settings/invalid"


def _project(document: tomltext.Document, table: tuple[str, ...]) -> Project:
    path = document.path
    reader = _Reader(lambda pointer: document.locate((*table, *pointer)))
    raw = reader.members(reduce(getitem, table, document.value), (), "settings", (), KEYS)

    def folder(key: str) -> Path | None:
        if isinstance(raw.get(key), bool):
            return path.parent / key if raw[key] else None
        return files.beside(path, reader.string(raw, key, ()) or key)

    surface_files, exporter = _surface_files(reader, raw, path), _exporter(reader, raw, path)
    surfaces = files.beside(path, reader.string(raw, "surfaces", ()) or "surfaces")
    models, goldens, bundles = folder("models"), folder("goldens"), folder("bundles")
    catalog_id = reader.string(raw, "catalog-id", ()) or Lowering.catalog_id
    lowering = Lowering(catalog_id, reader.flag(raw, "plain-text", ()))
    reader.finish()
    return Project(
        path.parent,
        path,
        reader.locate,
        surfaces,
        models,
        goldens,
        bundles,
        surface_files,
        lowering,
        exporter,
    )


def _surface_files(reader: _Reader, raw: dict[str, Json], settings: Path) -> dict[str, Path]:
    table, at = raw.get("surface-files", {}), ("surface-files",)
    if not reader.is_a(dict, "a table of paths by id", table, at):
        return {}
    written = _dotted(table)
    paths = {id: files.beside(settings, reader.string(written, id, at)) for id in written}
    for id, path in paths.items():
        if path.suffix != ".json" or path.name.endswith((DATA_SUFFIX, GOLDEN_SUFFIX)):
            message = "a surface's file must end in `.json`, and be no case or golden"
            reader.error("settings/invalid", message, (*at, id))
    if len(set(paths.values())) < len(paths):
        reader.error("settings/invalid", "two surfaces are moved to the same path", at)
    return paths


def _exporter(reader: _Reader, raw: dict[str, Json], settings: Path) -> tuple[Path, str] | None:
    file, _, function = reader.string(raw, "exporter", ()).rpartition(":")
    if function and not (file and function.isidentifier() and raw.get("models") is not False):
        message = "`exporter` is written `file.py:function`, and needs `models`"
        reader.error("settings/invalid", message, ("exporter",))
    return (files.beside(settings, file), function) if file else None


def _dotted(table: dict[str, Json]) -> dict[str, Json]:
    """TOML reads an unquoted `sessions.main` as a table within a table."""
    flat: dict[str, Json] = {}
    for key, value in table.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{rest}": item for rest, item in _dotted(value).items()}
        else:
            flat[key] = value
    return flat
