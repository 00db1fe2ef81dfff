"""Keep the WIT that `schema --wit` wrote for a surface in step with a rename."""

from collections.abc import Iterator
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Findings
from toolchain.gate.compare import BOM, visible
from toolchain.project.bundles import read_recipes, recipe_paths
from toolchain.project.journal import Move, Write
from toolchain.project.settings import Project
from toolchain.surface.model import Surface
from toolchain.surface.wit import data_wit, view_interface


def wit_steps(project: Project, old: Surface, new: Surface) -> tuple[list[Write], list[Move]]:
    """Plan to write each unedited copy of that WIT again. With a new id, its name and its export follow."""
    writes = []
    moves = []
    generated = visible(data_wit(old).encode())
    for path in _wit_files(project, old.id):
        content = files.read(path)
        if visible(content) == generated:
            writes.append(Write(path, content, _saved_like(content, data_wit(new).encode())))
            if path.name == f"{old.id}.wit" and old.id != new.id:
                moves.append(Move(path, path.with_name(f"{new.id}.wit")))
        elif old.id != new.id:
            exported = content.replace(view_interface(old.id).encode(), view_interface(new.id).encode())
            writes.append(Write(path, content, exported))
    return [write for write in writes if write.before != write.after], moves


def _wit_files(project: Project, id: str) -> Iterator[Path]:
    """List the WIT files of the components that have this view, with those in `deps/`."""
    folders = {
        interface.wit
        for recipe in read_recipes(recipe_paths(project), Findings())
        for component in recipe.manifest.components
        if id in component.views and (interface := recipe.interfaces.get(component.id))
    }
    return (path for folder in sorted(folders) for path in files.walk(folder) if path.suffix == ".wit")


def _saved_like(earlier: bytes, content: bytes) -> bytes:
    """Give the content the byte order mark and the line ends of the file that it replaces."""
    bom = BOM if earlier.startswith(BOM) else b""
    return bom + (content.replace(b"\n", b"\r\n") if b"\r\n" in earlier else content)
