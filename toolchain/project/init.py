"""Start a working project. Nothing that exists is overwritten.

The settings file is written last. So an interrupted run leaves nothing that counts as a project,
and the same command can finish it.
"""

import os
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings, refusal
from toolchain.gate import ledger
from toolchain.project.adopt import adopt
from toolchain.project.build import build
from toolchain.project.settings import SETTINGS_FILES, find_project, project_in

STARTER = Path(__file__).with_name("starter")
HOST_WIT = Path(__file__).parents[1] / "rehearsal/host.wit"
# A repository often has these already, and the project works with the owner's version.
KEPT_IF_PRESENT = (".gitattributes", ".gitignore")


def init(folder: Path, findings: Findings, *, mps: bool = True) -> list[Path]:
    """Write the starter project into the folder, and return the files that were written."""
    starter = _project_files(files.real(folder).name, mps)
    contents = {folder / path: content for path, content in starter.items()}
    settings = folder / SETTINGS_FILES[0]
    if not os.path.lexists(settings) and (project := project_in(folder)):
        message = (
            f"`{files.shown(project.settings_file)}` already has Planish's settings, so nothing was written"
        )
        raise refusal("init/exists", message, project.locate(()), "choose a new or empty folder")
    for path in list(contents):
        # The path itself if something is there, or else the nearest thing above it that exists.
        blocker = next(place for place in (path, *path.parents) if os.path.lexists(place))
        if blocker == path and path.name in KEPT_IF_PRESENT:
            lacking = _lines(contents.pop(path)) - _lines(files.read(path))
            if lacking and path.parent == folder:
                _report_kept(path, lacking, findings)
        elif path != settings and path.is_file() and files.read(path) == contents[path]:
            del contents[path]
        elif blocker == path or not blocker.is_dir():
            message = f"`{files.shown(blocker)}` already exists, so nothing was written"
            findings.error("init/exists", message, files.place(blocker), "choose a new or empty folder")
    findings.refuse_if_failed()
    for path in sorted(contents, key=lambda path: path == settings):
        files.write(path, contents[path])
    return [path for path in contents if ".planish" not in path.relative_to(folder).parts]


def _report_kept(path: Path, lacking: set[str], findings: Findings) -> None:
    help = "add " + ", ".join(f"`{line}`" for line in sorted(lacking))
    findings.warn("init/kept", f"`{files.shown(path)}` was left as it is", files.place(path), help)


def _project_files(name: str, mps: bool) -> dict[Path, bytes]:
    """Build the starter in a temporary folder, with the ordinary commands, and return its files."""
    with files.temporary_folder() as scratch:
        root = scratch / (name or "plugin")
        for path in files.walk(STARTER, {"__pycache__"}):
            # Under their own names these files would take effect in Planish's repository.
            target = path.relative_to(STARTER).with_name(path.name.replace("dot-", "."))
            content = files.read(path)
            files.write(root / target, content if mps else _without_models(content))
        files.write(root / "bundles/todo/wit/deps/host.wit", files.read(HOST_WIT))
        project = find_project(root)
        if mps:
            adopt(project, project.surface_paths(), None, Findings())
        else:
            build(project, (), Findings())
        # The starter's task may then replace the component before git holds it.
        ledger.record(root, {path: files.read(path) for path in root.glob("bundles/*/*.wasm")})
        made = filter(Path.is_file, sorted(root.rglob("*")))
        return {path.relative_to(root): path.read_bytes() for path in made}


def _without_models(content: bytes) -> bytes:
    """Change a starter file for `--no-mps`: switch off the `models` setting, and drop that task input."""
    return content.replace(b'# models = "models"', b"\nmodels = false").replace(b'"models", ', b"")


def _lines(content: bytes) -> set[str]:
    """Return the lines of a file of git's that are not comments."""
    lines = content.decode(errors="replace").splitlines()
    return {line.strip() for line in lines if line and not line.startswith("#")}
