"""Print a result as text, JSON, GitHub annotations or SARIF.

Users' text stays text: a control character in it reaches no terminal, and it can start
no workflow command.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TextIO

from toolchain.base.diagnostics import Diagnostic, Findings, clipped, counted, in_order

# A line or lines for a person, or a function that makes exact bytes.
Text = str | list[str] | Callable[[], bytes]


def render(findings: Findings, format: str, keys: dict[str, Any], text: Text = "") -> None:
    """Print the findings. `keys` join a JSON document, and `text` follows lines or annotations."""
    diagnostics = in_order(findings)
    if format == "json":
        listed = [diagnostic.to_json() for diagnostic in diagnostics]
        _write_json({"ok": not findings.failed, "diagnostics": listed, **keys})
    elif format == "sarif":
        _write_json(_sarif(diagnostics))
    else:
        for diagnostic in diagnostics:
            if format == "github":
                write(_annotation(diagnostic))
            else:
                write("\n".join(_text(diagnostic)) + "\n", sys.stderr)
        _write_text(text)
        if errors := sum(diagnostic.severity == "error" for diagnostic in diagnostics):
            write(styled(f"failed: {counted(errors, 'error')}", "bold"), sys.stderr)


def write(line: str, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    print(encodable(line, stream), file=stream, flush=True)


def encodable(text: str, stream: TextIO) -> str:
    """Escape what the encoding of the stream lacks."""
    encoding = stream.encoding or "utf-8"
    return text if text.isascii() else text.encode(encoding, "backslashreplace").decode(encoding)


def styled(text: str, color: str | None, stream: TextIO | None = None) -> str:
    """Colour the text, if the stream is a terminal that wants that. The default is standard error."""
    unwanted = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    if not color or unwanted or not (stream or sys.stderr).isatty():
        return text
    return f"\x1b[{_COLORS[color]}m{text}\x1b[0m"


def printable(text: str) -> str:
    """Escape the characters that would move the cursor, break the line or reorder the text."""
    if text.isprintable():
        return text
    return re.sub(_UNPRINTABLE, lambda match: match[0].encode("unicode_escape").decode(), text)


def inert(line: str) -> str:
    """Make one line safe for a log.

    GitHub's runner takes `::` at the start of a line, or `##[` anywhere in it, for a command.
    """
    return re.sub(r"^(\s*):(?=:)", r"\1\\x3a", printable(line)).replace("##[", "##\\x5b")


_MOST_CHARACTERS = 2_000
_COLORS = {"bold": 1, "red": 31, "green": 32, "yellow": 33, "cyan": 36}
_DIFF_COLORS = {"| +": "green", "| -": "red"}
_UNPRINTABLE = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]"


def _write_text(text: Text) -> None:
    if callable(text):
        _write_bytes(text())
    elif text:
        lines = [text] if isinstance(text, str) else text
        write("\n".join(map(inert, lines)))


def _write_json(document: Any) -> None:
    from toolchain.formats import jsontext

    _write_bytes(jsontext.dumps(document))


def _write_bytes(content: bytes) -> None:
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


def _line(text: str) -> str:
    return inert(clipped(text, _MOST_CHARACTERS))


def _text(diagnostic: Diagnostic) -> Iterator[str]:
    color = "red" if diagnostic.severity == "error" else "yellow"
    heading = styled(f"{diagnostic.severity}[{diagnostic.code}]", color)
    yield f"{heading}: {_line(diagnostic.message)}"
    file, line, _ = diagnostic.place
    if file:
        yield f"  --> {_line(file)}" + (f":{line}" if line else "")
    for detail in _details(diagnostic):
        yield "  " + styled(_line(detail), _DIFF_COLORS.get(detail[:3]))


def _details(diagnostic: Diagnostic) -> Iterator[str]:
    if subject := diagnostic.place.subject:
        yield f"{'at' if subject.startswith('/') else 'node'}: {subject}"
    if diagnostic.diff:
        yield from (f"| {line}" for line in diagnostic.diff.split("\n"))
    else:
        for label, value in (("expected", diagnostic.expected), ("observed", diagnostic.observed)):
            if value and value not in diagnostic.message:
                yield f"{label}: {value}"
    yield from (f"note: {note}" for note in diagnostic.notes)
    if diagnostic.help:
        yield f"help: {diagnostic.help}"


def _full_message(diagnostic: Diagnostic) -> str:
    return "\n".join(map(_line, [diagnostic.message, *_details(diagnostic)]))


def _annotation(diagnostic: Diagnostic) -> str:
    def escaped(text: str, special: str) -> str:
        return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", text)

    file, line, _ = diagnostic.place
    if file:
        # GitHub reads a path from the top of the checkout, whichever folder the step ran in.
        checkout = os.environ.get("GITHUB_WORKSPACE") or "."
        file = os.path.relpath(file, checkout).replace(os.sep, "/")
    about = {"file": file, "line": line, "title": diagnostic.code}
    pairs = (f"{key}={escaped(printable(str(value)), ':,')}" for key, value in about.items() if value)
    properties = ",".join(pairs)
    return f"::{diagnostic.severity} {properties}::{escaped(_full_message(diagnostic), '')}"


def _sarif(diagnostics: Sequence[Diagnostic]) -> Any:
    from urllib.parse import quote

    def result(diagnostic: Diagnostic) -> Any:
        file, line, _ = diagnostic.place
        # In a SARIF message, brackets would start a link.
        text = re.sub(r"([][\\])", r"\\\1", _full_message(diagnostic))
        made: Any = {"ruleId": diagnostic.code, "level": diagnostic.severity, "message": {"text": text}}
        if file:
            region = {"region": {"startLine": line}} if line else {}
            location = {"artifactLocation": {"uri": quote(os.fsencode(file))}, **region}
            made["locations"] = [{"physicalLocation": location}]
        return made

    rules = [{"id": code} for code in sorted({diagnostic.code for diagnostic in diagnostics})]
    tool = {"driver": {"name": "planish", "rules": rules}}
    run = {"tool": tool, "results": [result(diagnostic) for diagnostic in diagnostics]}
    return {"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]}
