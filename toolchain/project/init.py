"""Start a working project. Nothing that exists is overwritten.

The settings come last, so half a project is no project, and the same command finishes it.
"""

import os
import tempfile
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.project.adopt import adopt
from toolchain.project.build import build
from toolchain.project.settings import SETTINGS_FILES, find_project

STARTER = Path(__file__).with_name("starter")
# A repository often has these already, and the project works with the owner's version.
KEPT_IF_PRESENT = (".gitattributes", ".gitignore")


def init(folder: Path, findings: Findings, *, mps: bool = True) -> list[Path]:
    """The files that were written."""
    starter = _project_files(files.real(folder).name, mps)
    contents = {folder / path: content for path, content in starter.items()}
    settings = folder / SETTINGS_FILES[0]
    for path in list(contents):
        blocker = next(place for place in (path, *path.parents) if os.path.lexists(place))
        if blocker == path and path.name in KEPT_IF_PRESENT:
            lacking = _lines(contents.pop(path)) - _lines(files.read(path))
            if lacking and path.parent == folder:
                help = "add " + ", ".join(f"`{line}`" for line in sorted(lacking))
                message = f"`{files.shown(path)}` was left as it is"
                findings.warn("init/kept", message, files.place(path), help)
        elif path != settings and path.is_file() and files.read(path) == contents[path]:
            del contents[path]
        elif blocker == path or not blocker.is_dir():
            message = f"`{files.shown(blocker)}` already exists, so nothing was written"
            findings.error("init/exists", message, files.place(blocker), "choose a new or empty folder")
    findings.refuse_if_failed()
    for path in sorted(contents, key=lambda path: path == settings):
        files.write(path, contents[path])
    return [path for path in contents if ".planish" not in path.relative_to(folder).parts]


def _project_files(name: str, mps: bool) -> dict[Path, bytes]:
    """Build the starter aside with the ordinary commands, so that it is what they would make."""
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch).resolve() / (name or "plugin")
        for path in files.walk(STARTER, {"__pycache__"}):
            # Under their own names these files would take effect in Planish's repository.
            target = path.relative_to(STARTER).with_name(path.name.replace("dot-", "."))
            content = files.read(path)
            files.write(root / target, content if mps else _without_models(content))
        project = find_project(root)
        if mps:
            adopt(project, project.surface_paths(), None, Findings())
        else:
            build(project, (), Findings())
        made = filter(Path.is_file, sorted(root.rglob("*")))
        return {path.relative_to(root): path.read_bytes() for path in made}


def _without_models(content: bytes) -> bytes:
    return content.replace(b'# models = "models"', b"\nmodels = false").replace(b'"models", ', b"")


def _lines(content: bytes) -> set[str]:
    return {line.strip() for line in content.decode(errors="replace").splitlines() if line and line[0] != "#"}
