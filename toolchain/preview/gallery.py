"""Gather the entries of a project or of A2UI files, and write the gallery."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toolchain.a2ui.client.messages import load_messages, other_version
from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused, refusal
from toolchain.formats.jsontext import Json
from toolchain.preview.comparison import compared
from toolchain.preview.entries import entries_of
from toolchain.preview.page import SIGNATURE, Comparison, Entry, page_bytes
from toolchain.preview.renderer import load_renderer
from toolchain.project.generate import generate
from toolchain.project.settings import Project, find_project, nearest_project
from toolchain.project.sources import Sources


class Written(NamedTuple):
    path: Path
    entries: list[Entry]


def write_gallery(
    paths: Sequence[Path],
    out: Path | None,
    findings: Findings,
    against: str | None = None,
    catalog: Path | None = None,
) -> Written:
    """Write the gallery of the files, or of the project if there are none."""
    project = nearest_project() if paths else find_project()
    out = out or (project.root / ".planish" if project else Path()) / "preview.html"
    _refuse_to_overwrite(out)
    comparison: Comparison | None = None
    if project and not paths:
        title = project.root.resolve().name
        generated = generate(Sources(project, findings), (), findings)
        if against and not findings.failed:
            entries, comparison = compared(project, against, generated, findings)
        else:
            entries = entries_of(project, generated, generated.sources)
    else:
        plain = bool(project and project.lowering.plain)
        title = "A2UI files"
        entries = file_entries(paths, findings, plain=plain)
    findings.refuse_if_failed()
    document = None
    if catalog:
        entries, document = _with_catalog(entries, catalog)
    files.write(out, page_bytes(title, entries, load_renderer(), comparison=comparison, catalog=document))
    return Written(out, entries)


def project_entries(project: Project, findings: Findings) -> list[Entry]:
    """Lower every case afresh, so that the gallery never shows a stale golden."""
    generated = generate(Sources(project, findings), (), findings)
    return entries_of(project, generated, generated.sources)


def file_entries(paths: Sequence[Path], findings: Findings, *, plain: bool) -> list[Entry]:
    entries = []
    for path in dict.fromkeys(paths):
        with findings.collecting():
            entries.append(Entry(files.shown(path), "", _messages(path), plain=plain))
    return entries


def _with_catalog(entries: list[Entry], path: Path) -> tuple[list[Entry], Json]:
    """Give each entry the parts of its components. Return the entries and the catalog's document."""
    # jsonschema is slow to import, and only a custom catalog needs it.
    from toolchain.a2ui.client.catalog import load_catalog
    from toolchain.a2ui.client.player import find
    from toolchain.a2ui.client.schema import Protocol

    catalog = load_catalog(path, find)
    protocol = Protocol(find(), catalog)
    parted = []
    for entry in entries:
        parts = [[list(map(list, found)) for found in protocol.parts(message)] for message in entry.messages]
        parted.append(replace(entry, parts=parts))
    return parted, catalog.document


def _messages(path: Path) -> list[Json]:
    """Read a file of messages. Faulty ones are kept, but a file with nothing to draw is refused."""
    payload = load_messages(path)
    if fault := other_version(payload):
        raise Refused(fault)
    messages = payload.messages
    if isinstance(messages, list) and any(isinstance(m, dict) and "createSurface" in m for m in messages):
        return messages
    message = f"`{files.shown(path)}` holds no A2UI v0.9 `createSurface` message"
    help = "to draw a surface, run `planish preview` in its project, or give it the output of `planish lower`"
    raise refusal("preview/no-surface", message, files.place(path), help)


def _refuse_to_overwrite(out: Path) -> None:
    """Raise `Refused` if something other than an earlier gallery is at `out`."""
    if not out.exists():
        return
    if out.is_file():
        with open(out, "rb") as stream:
            if stream.read(len(SIGNATURE)) == SIGNATURE:
                return
    message = f"`{out.as_posix()}` exists, and is not an earlier gallery"
    raise refusal("preview/would-overwrite", message, files.place(out), "name another file with `--out`")
