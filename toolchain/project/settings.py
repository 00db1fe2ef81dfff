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

from toolchain import files, tomltext
from toolchain.a2ui.lower import Lowering
from toolchain.diagnostics import refusal
from toolchain.jsontext import Json, Locate
from toolchain.shapes import ShapeReader

SURFACE_SUFFIX = ".surface.json"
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
        in_folder = (
            path for path in files.walk(self.surfaces, {"node_modules"}) if is_named(path, SURFACE_SUFFIX)
        )
        return list(dict.fromkeys([*in_folder, *filter(files.exists, self.surface_files.values())]))


def is_named(path: Path, suffix: str) -> bool:
    """Editors and file managers leave hidden twins of a file, which do not count."""
    return path.name.endswith(suffix) and not path.name.startswith(".")


def find_project(start: Path = Path()) -> Project:
    if project := nearest_project(start):
        return project
    message = (
        "there is no `planish.toml`, or `pyproject.toml` with `[tool.planish]`, here or in a folder above"
    )
    raise refusal("project/not-found", message, help="run `planish init DIR` to make a project")


def nearest_project(start: Path = Path()) -> Project | None:
    for height in range(len(start.resolve().parents) + 1):
        if project := project_in(files.normal(start.joinpath(*[os.pardir] * height))):
            return project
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

    moved = raw.get("surface-files", {})
    moved = _dotted(moved) if reader.is_a(dict, "a table of paths by id", moved, ("surface-files",)) else {}
    surface_files = {id: files.beside(path, reader.string(moved, id, ("surface-files",))) for id in moved}
    for id, target in surface_files.items():
        if target.suffix != ".json" or target.name.endswith((".data.json", ".a2ui.json")):
            reader.error(
                "settings/invalid",
                "a surface's file must end in `.json`, and be no case or golden",
                ("surface-files", id),
            )
    if len(set(surface_files.values())) < len(surface_files):
        reader.error("settings/invalid", "two surfaces are moved to the same path", ("surface-files",))
    file, _, function = reader.string(raw, "exporter", ()).rpartition(":")
    if function and not (file and function.isidentifier() and raw.get("models") is not False):
        reader.error(
            "settings/invalid", "`exporter` is written `file.py:function`, and needs `models`", ("exporter",)
        )
    project = Project(
        path.parent,
        path,
        reader.locate,
        files.beside(path, reader.string(raw, "surfaces", ()) or "surfaces"),
        folder("models"),
        folder("goldens"),
        folder("bundles"),
        surface_files,
        Lowering(
            reader.string(raw, "catalog-id", ()) or Lowering.catalog_id, reader.flag(raw, "plain-text", ())
        ),
        (files.beside(path, file), function) if file else None,
    )
    reader.finish()
    return project


def _dotted(table: dict[str, Json]) -> dict[str, Json]:
    """TOML reads an unquoted `sessions.main` as a table within a table."""
    flat: dict[str, Json] = {}
    for key, value in table.items():
        inner = _dotted(value) if isinstance(value, dict) else None
        flat |= {key: value} if inner is None else {f"{key}.{rest}": item for rest, item in inner.items()}
    return flat
