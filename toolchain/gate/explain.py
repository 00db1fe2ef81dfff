"""Explain a drift: what differs, which source is behind that, and, where git can tell, which side moved."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from toolchain.base import files, git
from toolchain.base.diagnostics import Diagnostic, Place, clipped, counted
from toolchain.formats import jsontext
from toolchain.gate.compare import BOM, Artifact, Drift, visible

DIFF_LINES = 12
# Asking for a file's history costs two runs of git, so only the first few files get it.
MOST_HISTORIES = 10


def report(drifted: Sequence[Drift], root: Path, repairs: Mapping[Path, str]) -> list[Diagnostic]:
    """Make one diagnostic for each drift. `repairs` gives each path's help line."""
    changed = [drift for drift in drifted if drift.kind == "changed"]
    sources = {source for drift in changed if drift.expected for source in drift.expected.sources}
    committed = git.stored(root, sources | {drift.path for drift in changed})
    edited = {path for path in sources if visible(committed.get(path, b"")) != visible(files.read(path))}
    line_end_advice = cache(lambda: _line_end_advice(root))
    diagnostics = []
    for number, drift in enumerate(drifted):
        name = files.shown(drift.path)
        place = files.place(drift.path)
        repair = repairs[drift.path]
        if drift.expected is None:
            message = f"`{name}` is orphaned: nothing generates it"
            diagnostics.append(Diagnostic("gate/orphaned", message, place, repair))
        elif drift.found is None:
            notes = _whole_origin_note(drift.expected)
            diagnostics.append(Diagnostic("gate/missing", f"`{name}` is missing", place, repair, notes=notes))
        else:
            history = _History(
                root, committed.get(drift.path), edited, line_end_advice, deep=number < MOST_HISTORIES
            )
            diagnostics.append(_changed(drift.path, drift.expected, drift.found, history, repair))
    return diagnostics


def committed_edits(root: Path, drifted: Sequence[Drift]) -> list[Path]:
    """Find the files that hold a committed hand edit: none of their sources has changed since."""
    edits = []
    for drift in [drift for drift in drifted if drift.kind == "changed"][:MOST_HISTORIES]:
        if drift.expected and visible(drift.expected.content) != visible(drift.found or b""):
            paths = [drift.path, *drift.expected.sources]
            committed = git.stored(root, paths)
            is_clean = all(visible(committed.get(path, b"")) == visible(files.read(path)) for path in paths)
            if is_clean and git.last_commit(root, paths) == git.last_commit(root, [drift.path]):
                edits.append(drift.path)
    return edits


@dataclass(frozen=True)
class _History:
    root: Path
    committed: bytes | None
    """What HEAD holds at the file's path."""
    edited_sources: set[Path]
    line_end_advice: Callable[[], str]
    deep: bool
    """Whether earlier commits may be asked about."""


def _changed(path: Path, artifact: Artifact, found: bytes, history: _History, repair: str) -> Diagnostic:
    """Explain a file that is there, but differs from what is generated."""
    name = files.shown(path)
    invisible = _invisible_differences(artifact.content, found)
    notes = [history.line_end_advice()] if _CRLF in invisible else []
    if visible(artifact.content) == visible(found):
        message = f"`{name}` differs only in what an editor hides: {'; '.join(invisible)}"
        return Diagnostic("gate/changed", message, files.place(path, 1), repair, notes=tuple(notes))
    source = artifact.source_kind
    fault = f"differs from what its {source} generates" if source else "is not in canonical form"
    changed = Diagnostic("gate/changed", f"`{name}` {fault}", Place(name), repair)
    who_moved = _who_moved(path, artifact, found, history)
    if b"\0" in artifact.content or b"\0" in found:
        # A binary file has no lines to quote.
        expected, observed = map(_size_and_digest, (artifact.content, found))
        notes += [*invisible, *_whole_origin_note(artifact), *who_moved]
        return changed._replace(expected=expected, observed=observed, notes=tuple(notes))
    ours = _lines(artifact.content)
    theirs = _lines(found)
    first = _first_difference(ours, theirs)
    origin = _origin(artifact, ours, theirs, first)
    return changed._replace(
        place=Place(name, first + 1, origin.subject if origin else None),
        expected=clipped(ours[first].strip(), 200),
        observed=clipped(theirs[first].strip(), 200),
        notes=(*notes, *invisible, *_origin_note(origin), *who_moved),
        diff=_short_diff(theirs, ours, first),
    )


def _size_and_digest(content: bytes) -> str:
    return f"{counted(len(content), 'byte')}, sha256:{files.digest(content)}"


def _lines(content: bytes) -> list[str]:
    return visible(content).decode(errors="replace").split("\n")


def _first_difference(ours: list[str], theirs: list[str]) -> int:
    """Find the index of the first line that differs, or of the last common one if one side only goes on."""
    common = min(len(ours), len(theirs))
    return next((index for index in range(common) if ours[index] != theirs[index]), common - 1)


_CRLF = "it has CRLF line ends, where LF is generated"


def _invisible_differences(expected: bytes, found: bytes) -> list[str]:
    """Name each difference that an editor would not show."""

    def final_newlines(content: bytes) -> int:
        return content[len(content.rstrip(b"\r\n")) :].count(b"\n")

    has_bom = found.startswith(BOM)
    wants_bom = expected.startswith(BOM)
    extra_crlf = found.count(b"\r\n") - expected.count(b"\r\n")
    extra_newlines = final_newlines(found) - final_newlines(expected)
    facts = {
        "it starts with a UTF-8 byte order mark (BOM)": has_bom and not wants_bom,
        "it lacks the generated byte order mark (BOM)": wants_bom and not has_bom,
        "it is saved as UTF-16, where UTF-8 is generated": found.startswith((b"\xff\xfe", b"\xfe\xff")),
        _CRLF: extra_crlf > 0,
        "it has LF line ends, where CRLF is generated": extra_crlf < 0,
        "the final newline is missing": extra_newlines < 0,
        "it has an extra final newline": extra_newlines > 0,
    }
    if differences := [fact for fact, holds in facts.items() if holds]:
        return differences
    return ["its line ends differ"] if visible(expected) == visible(found) else []


def _line_end_advice(root: Path) -> str:
    state = " is on here, and" if git.setting(root, "core.autocrlf") == "true" else ", where it is on,"
    remedy = "`*.json text eol=lf` in .gitattributes prevents that"
    return f"git's `core.autocrlf`{state} writes CRLF on checkout; {remedy}"


def _origin(artifact: Artifact, ours: list[str], theirs: list[str], first: int) -> Place | None:
    """Find the source of the value on the first line that differs. `first` is that line's index."""
    if artifact.locate is None:
        return None
    # An added or removed item first shows as a comma on the line before it.
    only_a_comma = ours[first].rstrip(",") == theirs[first].rstrip(",")
    line = first + (2 if only_a_comma else 1)
    text = ours[min(line, len(ours)) - 1]
    earlier: jsontext.Pointer = ()
    pointer: jsontext.Pointer = ()
    for pointer, start in jsontext.value_lines(artifact.content.decode()):
        if start >= line:
            break
        earlier = pointer
    # A closing bracket means that the file has more than the source: blame the value that closes.
    if text.strip(" ,") in ("]", "}"):
        depth = (len(text) - len(text.lstrip())) // 2
        pointer = earlier[:depth]
    return artifact.locate(pointer)


def _whole_origin_note(artifact: Artifact) -> tuple[str, ...]:
    return _origin_note(artifact.locate(()) if artifact.locate else None)


def _origin_note(origin: Place | None) -> tuple[str, ...]:
    if origin is None or origin.file is None:
        return ()
    return (f"generated from {origin.file}" + (f":{origin.line}" if origin.line else ""),)


def _who_moved(path: Path, artifact: Artifact, found: bytes, history: _History) -> tuple[str, ...]:
    """Make a note that says whether the file, its source or both changed, if git can tell."""
    source = artifact.source_kind
    if history.committed is None or not artifact.sources:
        return ()
    file_edited = visible(found) != visible(history.committed)
    if visible(artifact.content) == visible(history.committed):
        return (f"the file moved: it was edited since the last commit, and the {source} still gives the old",)
    if history.edited_sources.intersection(artifact.sources):
        if file_edited:
            return (f"both moved: the {source} and the file changed since the last commit",)
        return (f"the {source} moved: it was edited since the last commit, and the file was not",)
    if file_edited or not history.deep:
        return ()
    of_file = git.last_commit(history.root, [path])
    of_sources = git.last_commit(history.root, artifact.sources)
    if of_file == of_sources:
        return ()
    if git.last_commit(history.root, [path, *artifact.sources]) == of_file:
        return (f"the file moved: commit {of_file} changed it without the {source}",)
    return (f"the {source} moved: commit {of_sources} changed it without the file",)


def _short_diff(found: list[str], expected: list[str], first: int) -> str:
    from difflib import unified_diff

    # A window keeps difflib, which is quadratic, quick on a large file.
    window = slice(max(0, first - 1), first + 200)
    # The first three lines are difflib's own headings.
    lines = list(unified_diff(found[window], expected[window], n=1, lineterm=""))[3:]
    shown = ["..." if line.startswith("@@") else clipped(line, 160) for line in lines[:DIFF_LINES]]
    if len(lines) > DIFF_LINES:
        shown.append("...")
    return "\n".join(["--- on disk", "+++ generated", *shown])
