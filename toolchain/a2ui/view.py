"""The data model that a surface's components are bound to.

It holds what is shown, what is sent and what is being typed, never the raw data. A
template cannot reach an outer item, so each intent gets its own copy of what it sends.
A condition is a list of one item or none. `layout` binds to the keys named here.
"""

import re
from collections.abc import Callable

from toolchain.a2ui import markdown
from toolchain.a2ui.characters import readable, unfolded
from toolchain.a2ui.display import EMPTY, display
from toolchain.a2ui.drafts import Drafts
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field, Section, Surface, without_option
from toolchain.wit.types import List, Type

# The client draws this many items of a template, and drops the rest without a word.
MAX_ROWS = 10_000

# Every key has a prefix, so that none is `path`, `constructor` or a number.
SHOW = "show_"
LINES = "lines_"
SECTION = "in_"
ROWS = "rows_"
NOTE = "note_"

# What becomes a link. It has no room for a user name, which could pass for the host.
_WEB_ADDRESS = re.compile(r"(?ai:https?)://(?:[\w.-]+|\[[0-9A-Fa-f:.]+\])(?::[0-9]{1,5})?(?:[/?#]\S*)?")


def listed_item(type: Type) -> Type | None:
    """Return the item type of a field that is shown one item to a line, or None for any other field."""
    type = without_option(type)
    return type.item if isinstance(type, List) else None


def is_split(field: Field, *, plain: bool) -> bool:
    """Say if each line of a field's text is a Text of its own. Without Markdown, only that keeps it one."""
    return plain and field.format in ("multiline", "code")


class View:
    """Makes the data models of one surface. `literal` keeps text from being read as markup."""

    def __init__(self, surface: Surface, literal: Callable[[str], str], *, plain: bool) -> None:
        self.surface = surface
        self.plain = plain
        self.literal = literal
        # The row at hand of each section, by its name. Bound parameters and conditions read from it.
        self.rows: dict[str, Json] = {}
        self.drafts = Drafts(surface, literal, self.rows)

    def model(self, data: Json) -> Json:
        """Make the data model for canonical data."""
        self.enter_shared(self.surface.sections, data)
        return self.members(self.surface.sections, data)

    def enter_shared(self, sections: tuple[Section, ...], data: Json) -> None:
        """Note the row of each section that is outside every collection, since any intent can reach it."""
        for section in sections:
            if not section.collection:
                self.rows[section.name] = data[section.name]
                self.enter_shared(section.sections, data[section.name])

    def members(self, sections: tuple[Section, ...], data: Json) -> dict[str, Json]:
        model: dict[str, Json] = {}
        for section in sections:
            value = data[section.name]
            if section.collection:
                model[ROWS + section.name] = [self.row(section, row) for row in value[:MAX_ROWS]]
                model[NOTE + section.name] = self.note(len(value), section.empty or EMPTY)
            else:
                model[SECTION + section.name] = self.row(section, value)
        return model

    def row(self, section: Section, row: Json) -> Json:
        self.rows[section.name] = row
        model: dict[str, Json] = {}
        for field in section.fields:
            if field.role == "hidden":
                continue
            value = row[field.name]
            if item := listed_item(field.type):
                items = value or []
                model[LINES + field.name] = [self.shown(field, item, part) for part in items[:MAX_ROWS]]
                empty = "" if items else display(field.type, value, field.empty)
                model[NOTE + field.name] = self.note(len(items), empty)
            else:
                model[SHOW + field.name] = self.shown(field, field.type, value, field.empty)
        if section.sections:
            model |= self.members(section.sections, row)
        return model | self.drafts.of(section)

    def shown(self, field: Field, type: Type, value: Json, empty: str | None = None) -> Json:
        """Make what shows a field's value, or one item of it: a text, or its lines."""
        text = display(type, value, empty, field)
        if field.format is None:
            return self.literal(text)
        if is_split(field, plain=self.plain):
            return self.lines(text.replace("\t", "⇥") if field.format == "code" else text.expandtabs(4))
        # An address that differs from its text holds a character that could not be seen.
        if field.format == "url" and not self.plain and text == value and _WEB_ADDRESS.fullmatch(text):
            return markdown.link(text)
        if field.format == "code" and value:
            return markdown.code(text)
        return self.literal(text)

    def lines(self, text: str) -> list[str]:
        lines = [unfolded(line) for line in re.split(r"\r\n?|\n", text)]
        if len(lines) > MAX_ROWS:
            lines[MAX_ROWS - 1 :] = [f"… and {len(lines) - MAX_ROWS + 1:,} more"]
        return lines

    def note(self, count: int, empty: str) -> list[str]:
        """Make the line under a list that is empty or was cut short. Any other list gets none."""
        if count > MAX_ROWS:
            return [f"… and {count - MAX_ROWS:,} more"]
        return [] if count else [self.literal(readable(empty))]
