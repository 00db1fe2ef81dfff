"""A stream of A2UI messages, and the two ways in which a file holds one."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import Diagnostic, Place, Refused, clipped
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Document, Json, Locate, Pointer

VERSIONS = ("v0.9", "v0.9.1")
KINDS = ("createSurface", "updateComponents", "updateDataModel", "deleteSurface")
# A v0.8 message states no version.
_V08_KINDS = frozenset({"beginRendering", "surfaceUpdate", "dataModelUpdate"})


@dataclass(frozen=True)
class Payload:
    """The messages to play."""

    messages: Json
    locate: Locate = jsontext.by_pointer
    fill: Mapping[str, Json] = field(default_factory=dict)
    """By the id of an input: what is entered in each instance of it before any button is pressed."""


def load_messages(path: Path) -> Payload:
    """Read a JSON array, JSON Lines, one message, or the protocol's `{"messages": [...]}` wrapper."""
    content = files.read(path)
    file = files.shown(path)
    if lines := _json_lines(content):
        documents = [_line(text, file, number) for number, text in lines]

        def locate(pointer: Pointer) -> Place:
            number, _ = lines[int(pointer[0]) if pointer else 0]
            return Place(file, number, jsontext.pointer_text(pointer[1:]) or None)

        return Payload([document.value for document in documents], locate)
    whole = Document(content, file)
    if not isinstance(whole.value, dict):
        return Payload(whole.value, whole.locate)
    if "messages" in whole.value:
        return Payload(whole.value["messages"], lambda pointer: whole.locate(("messages", *pointer)))
    return Payload([whole.value], lambda pointer: whole.locate(pointer[1:]))


def other_version(payload: Payload) -> Diagnostic | None:
    """Name the first message of another protocol version. By v0.9's rules, all else would be wrong too."""
    for index, message in enumerate(payload.messages if isinstance(payload.messages, list) else ()):
        # A file that holds no messages, such as a surface, may have a `version` too.
        if not isinstance(message, dict) or message.keys().isdisjoint({*KINDS, *_V08_KINDS}):
            continue
        version = message.get("version", "v0.8" if _V08_KINDS & message.keys() else VERSIONS[0])
        if version not in VERSIONS:
            found = clipped(jsontext.inline(version))
            text = f'the protocol version is {found}, and only "v0.9" and "v0.9.1" are supported'
            return Diagnostic("client/version", text, payload.locate((index,)))
    return None


def _json_lines(content: bytes) -> list[tuple[int, str]]:
    """Number the lines that are not blank, if there are several and the first is a whole object."""
    try:
        text = content.decode(json.detect_encoding(content))
        # Not `splitlines`: a JSON string may hold U+2028 as it is.
        lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
        return lines if len(lines) > 1 and isinstance(json.loads(lines[0][1]), dict) else []
    except (ValueError, RecursionError):
        # Reading it as one document names the cause.
        return []


def _line(text: str, file: str, number: int) -> Document:
    """Parse one line of JSON Lines, and place any fault on that line of the file."""
    try:
        return Document(text.encode(), file)
    except Refused as refused:
        moved = (d._replace(place=d.place._replace(line=number)) for d in refused.diagnostics)
        raise Refused(*moved) from None
