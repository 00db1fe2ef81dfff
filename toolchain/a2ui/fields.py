"""A field's value as the data model holds it: as Markdown, or as text for a `plain` host."""

import re

from toolchain.a2ui import markdown
from toolchain.a2ui.characters import unfolded
from toolchain.a2ui.display import display
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field
from toolchain.wit.types import Type

# The client draws this many items of a template, and drops the rest without a word.
MAX_ROWS = 10_000

# What becomes a link. It has no room for a user name, which could pass for the host.
_WEB_ADDRESS = re.compile(r"(?ai:https?)://(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]{1,5})?(?:[/?#]\S*)?")


def shown(field: Field, type: Type, value: Json, empty: str | None = None, *, plain: bool) -> str | list[str]:
    """Make what shows a field's value, or one item of it: a text, or its lines if it `is_split`."""
    text = display(type, value, empty, field)
    if plain:
        if not is_split(field, plain=plain):
            return text
        return _lines(text.replace("\t", "⇥") if field.format == "code" else text.expandtabs(4))
    if field.format == "code" and value:
        return markdown.code(text)
    # An address that differs from its text holds a character that could not be seen.
    if field.format == "url" and text == value and _WEB_ADDRESS.fullmatch(text):
        return markdown.link(text)
    return markdown.escape(text)


def is_split(field: Field, *, plain: bool) -> bool:
    """Say if each line of a field's text is a Text of its own. Without Markdown, only that keeps it one."""
    return plain and field.format in ("multiline", "code")


def _lines(text: str) -> list[str]:
    lines = [unfolded(line) for line in re.split(r"\r\n?|\n", text)]
    if len(lines) > MAX_ROWS:
        lines[MAX_ROWS - 1 :] = [f"… and {len(lines) - MAX_ROWS + 1:,} more"]
    return lines
