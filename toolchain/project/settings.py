"""Find the project, and read its settings.

Every path here is relative to the working directory, so that a report can be followed
from where it was asked for.
"""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from toolchain import files
from toolchain.a2ui.lower import Lowering
from toolchain.diagnostics import Findings, Place, refusal, suggest

T = TypeVar("T")

SURFACE_SUFFIX = ".surface.json"
FOLDERS = ("models", "surfaces", "goldens", "bundles")


@dataclass(frozen=True)
class Project:
    root: Path
    settings_file: Path
    surfaces: Path
    models: Path | None
    goldens: Path | None
    bundles: Path | None
    surface_files: Mapping[str, Path]
    lowering: Lowering

    def surface_path(self, id: str) -> Path:
        return self.surface_files.get(id) or self.surfaces / f"{id}{SURFACE_SUFFIX}"

    def surface_paths(self) -> list[Path]:
        """The surface files that exist."""
        in_folder = (
            path for path in files.walk(self.surfaces, {"node_modules"}) if is_named(path, SURFACE_SUFFIX)
        )
        return sorted({*in_folder, *(path for path in self.surface_files.values() if path.exists())})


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
        root = files.normal(start.joinpath(*[os.pardir] * height))
        if (path := root / "planish.toml").is_file():
            return _project(path, read_toml(path))
        # Another project's broken pyproject.toml is not ours to report.
        if (path := root / "pyproject.toml").is_file() and b"planish" in files.read(path):
            tools = read_toml(path).get("tool")
            if isinstance(tools, dict) and isinstance(tools.get("planish"), dict):
                return _project(path, tools["planish"])
    return None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(files.read(path, files.MIB).decode("utf-8-sig") + "\n")
    except UnicodeDecodeError:
        raise refusal(
            "toml/malformed", "the text is not UTF-8", files.place(path), "save it as UTF-8"
        ) from None
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        help = (
            "in double quotes a backslash starts an escape; write paths with `/`"
            if "\\" in str(error)
            else None
        )
        raise refusal(
            "toml/malformed", f"this is not TOML: {error}", files.place(path, line and int(line[1])), help
        ) from None


def key_place(path: Path, key: str) -> Place:
    """The first line of a TOML file that sets `key`, or opens a table of that name."""
    text = files.read(path).decode("utf-8-sig")
    found = re.search(rf"""^[ \t]*(\[+(\w+\.)*)?["']?{re.escape(key)}["']?[ \t]*[]=.]""", text, re.MULTILINE)
    return files.place(path, text.count("\n", 0, found.start()) + 1 if found else None)


def _project(path: Path, settings: dict[str, Any]) -> Project:
    findings = Findings()

    def invalid(key: str, wanted: str) -> None:
        findings.error("settings/invalid", f"`{key}` must be {wanted}", key_place(path, key))

    def location(key: str, value: object, wanted: str) -> Path:
        if not isinstance(value, str) or not value or "\0" in value:
            invalid(key, wanted)
        return files.normal(path.parent / str(value).replace("\\", "/"))

    def folder(key: str) -> Path | None:
        value = settings.get(key, True)
        return (
            None if value is False else location(key, key if value is True else value, "a folder or `false`")
        )

    def plain_value(key: str, default: T, wanted: str) -> T:
        value: T = settings.get(key, default)
        if type(value) is not type(default) or value == "":
            invalid(key, wanted)
        return value

    known = (*FOLDERS, "surface-files", "catalog-id", "plain-text")
    for key in settings.keys() - known:
        findings.error(
            "settings/unknown-key", f"`{key}` is not a setting", key_place(path, key), suggest(key, known)
        )
    moved = settings.get("surface-files", {})
    if not isinstance(moved, dict):
        invalid("surface-files", "a table of paths by surface id")
        moved = {}
    surface_files = {
        id: location(id, file, "a path; quote an id that has dots") for id, file in moved.items()
    }
    if len(set(surface_files.values())) < len(surface_files):
        invalid("surface-files", "a different path for each surface")
    project = Project(
        path.parent,
        path,
        location("surfaces", settings.get("surfaces", "surfaces"), "a folder"),
        folder("models"),
        folder("goldens"),
        folder("bundles"),
        surface_files,
        Lowering(
            plain_value("catalog-id", Lowering.catalog_id, "a string"),
            plain_value("plain-text", Lowering.plain, "`true` or `false`"),
        ),
    )
    findings.refuse_if_failed()
    return project
