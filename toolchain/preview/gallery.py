"""Gather the entries of a project or of A2UI files, and write the gallery."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toolchain import files
from toolchain.a2ui.messages import load_messages
from toolchain.diagnostics import Findings, refusal
from toolchain.jsontext import Json
from toolchain.preview.page import SIGNATURE, Entry, page_bytes
from toolchain.preview.renderer import load_renderer
from toolchain.project.generate import generate
from toolchain.project.settings import Project, find_project, nearest_project


class Written(NamedTuple):
    path: Path
    entries: list[Entry]


def write_gallery(paths: Sequence[Path], out: Path | None, findings: Findings) -> Written:
    """Write the gallery of the files, or of the project if there are none."""
    project = nearest_project() if paths else find_project()
    out = out or (project.root / ".planish" if project else Path()) / "preview.html"
    _refuse_to_overwrite(out)
    if project and not paths:
        title, entries = project.root.resolve().name, project_entries(project, findings)
    else:
        title, entries = (
            "A2UI files",
            file_entries(paths, findings, plain=bool(project and project.lowering.plain)),
        )
    findings.refuse_if_failed()
    files.write(out, page_bytes(title, entries, load_renderer()))
    return Written(out, entries)


def project_entries(project: Project, findings: Findings) -> list[Entry]:
    """Every case, lowered afresh, so that the gallery never shows a stale golden."""
    generated = generate(project, (), findings)
    entries = []
    for id, source in generated.sources.items():
        cases = {case.name: case.messages for case in generated.cases if case.surface_id == id}
        # The typical case is the one to meet first. A surface with no case still has a contract.
        names = sorted(cases, key=lambda name: (name != "typical", name)) or [""]
        entries += [
            Entry(id, name, cases.get(name, []), source.surface, plain=project.lowering.plain)
            for name in names
        ]
    return entries


def file_entries(paths: Sequence[Path], findings: Findings, *, plain: bool) -> list[Entry]:
    entries = []
    for path in dict.fromkeys(paths):
        with findings.collecting():
            entries.append(Entry(files.shown(path), "", _messages(path), plain=plain))
    return entries


def _messages(path: Path) -> list[Json]:
    """Faulty messages are drawn as far as they go, but a file with nothing to draw is refused."""
    messages = load_messages(path).messages
    if isinstance(messages, list) and any(isinstance(m, dict) and "createSurface" in m for m in messages):
        return messages
    message = f"`{files.shown(path)}` holds no A2UI v0.9 `createSurface` message"
    help = "to draw a surface, run `planish preview` in its project, or give it the output of `planish lower`"
    raise refusal("preview/no-surface", message, files.place(path), help)


def _refuse_to_overwrite(out: Path) -> None:
    if not out.exists():
        return
    if out.is_file():
        with open(out, "rb") as stream:
            if stream.read(len(SIGNATURE)) == SIGNATURE:
                return
    message = f"`{out.as_posix()}` exists, and is not an earlier gallery"
    raise refusal("preview/would-overwrite", message, files.place(out), "name another file with `--out`")
