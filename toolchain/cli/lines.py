"""The one way by which a line of ours reaches a terminal or a log.

Invariant: users' text stays text. It cannot move the cursor, break or reorder a line, or start a command
of a CI runner. Callers pass plain text, and escape nothing. A task's own output does not come this way.
"""

import os
import re
import sys
from collections.abc import Callable
from typing import TextIO

from toolchain.base.diagnostics import HIDDEN, RUNNER_COMMAND, inert

# A line or lines for a person, or a function that makes a JSON document.
Text = str | list[str] | Callable[[], bytes]

_COLORS = {"bold": 1, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


class Artifact(bytes):
    """A JSON document that a gate compares byte for byte, so that only a terminal gets it escaped."""


def write(line: str, stream: TextIO, color: str | None = None, colored: int | None = None) -> None:
    """Print one line. See `shown` for its colour."""
    print(shown(line, stream, color, colored), file=stream, flush=True)


def write_text(text: Text) -> None:
    """Print a command's result on standard output."""
    if callable(text):
        write_json(text())
    elif text:
        lines = [text] if isinstance(text, str) else text
        print("\n".join(shown(line, sys.stdout) for line in lines), flush=True)


def write_json(document: bytes) -> None:
    """Print JSON on standard output. It is escaped in JSON's own way, so its values stay the same."""
    if not isinstance(document, Artifact) or sys.stdout.isatty():
        document = _inert_json(document)
    sys.stdout.buffer.write(document)
    sys.stdout.buffer.flush()


def shown(line: str, stream: TextIO, color: str | None = None, colored: int | None = None) -> str:
    """Spell a line for a stream. On a terminal, the first `colored` characters get the colour, or all do."""
    line = inert(line)
    if not line.isascii():
        encoding = stream.encoding or "utf-8"
        line = line.encode(encoding, "backslashreplace").decode(encoding)
    if not color or not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return line
    end = colored or len(line)
    return f"\x1b[{_COLORS[color]}m{line[:end]}\x1b[0m{line[end:]}"


def _inert_json(document: bytes) -> bytes:
    # Most documents are spared the compiling of two patterns.
    if document.isascii() and b"\x7f" not in document and b"##" not in document:
        return document
    text = re.sub(f"[{HIDDEN}]", lambda match: f"\\u{ord(match[0]):04x}", document.decode())
    return re.sub(RUNNER_COMMAND, r"\1\\u005b", text).encode()
