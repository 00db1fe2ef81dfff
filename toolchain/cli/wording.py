"""The lines of one diagnostic, which text, annotations and SARIF share."""

from toolchain.base.diagnostics import Diagnostic, Place, clipped

_MOST_CHARACTERS = 2_000


def details(diagnostic: Diagnostic) -> list[str]:
    """List the lines that follow a diagnostic's message and its file."""
    lines = []
    if subject := diagnostic.place.subject:
        lines.append(f"{'at' if subject.startswith('/') else 'node'}: {subject}")
    if diagnostic.diff:
        lines += [f"| {line}" for line in diagnostic.diff.split("\n")]
    else:
        for label, value in (("expected", diagnostic.expected), ("observed", diagnostic.observed)):
            if value and value not in diagnostic.message:
                lines.append(f"{label}: {value}")
    lines += [f"note: {note}" for note in diagnostic.notes]
    if diagnostic.help:
        lines.append(f"help: {diagnostic.help}")
    return [clipped_line(line) for line in lines]


def file_and_line(place: Place) -> str:
    return clipped_line(place.file or "") + (f":{place.line}" if place.line else "")


def clipped_line(text: str) -> str:
    return clipped(text, _MOST_CHARACTERS)
