"""The data model that a surface's components are bound to.

It holds what is shown, what is sent and what is being typed, never the raw data. A
template cannot reach an outer item, so each intent gets its own copy of what it sends.
A condition is a list of one item or none. `layout` binds to the keys named here.
"""

from collections.abc import Callable

from toolchain.a2ui.characters import readable
from toolchain.a2ui.display import EMPTY, display
from toolchain.a2ui.drafts import Drafts
from toolchain.a2ui.fields import MAX_ROWS, shown
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Section, Surface, without_option
from toolchain.wit.types import List, Type

# Every key has a prefix, so that none is `path`, `constructor` or a number.
SHOW = "show_"
LINES = "lines_"
SECTION = "in_"
ROWS = "rows_"
NOTE = "note_"


def listed_item(type: Type) -> Type | None:
    """Return the item type of a field that is shown one item to a line, or None for any other field."""
    type = without_option(type)
    return type.item if isinstance(type, List) else None


class View:
    """Makes the data models of one surface. `literal` keeps text from being read as markup."""

    def __init__(self, surface: Surface, literal: Callable[[str], str], *, plain: bool) -> None:
        self.surface = surface
        self.plain = plain
        self.literal = literal
        # The row at hand of each section, by its name. Bound parameters and conditions read from it.
        self.rows: dict[str, Json] = {}
        self.drafts = Drafts(surface, self.rows, plain=plain)

    def model(self, data: Json) -> Json:
        """Make the data model for canonical data."""
        self.drafts.enter_shared(self.surface.sections, data)
        return self.members(self.surface.sections, data)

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
                model[LINES + field.name] = [
                    shown(field, item, part, plain=self.plain) for part in items[:MAX_ROWS]
                ]
                empty = "" if items else display(field.type, value, field.empty)
                model[NOTE + field.name] = self.note(len(items), empty)
            else:
                model[SHOW + field.name] = shown(field, field.type, value, field.empty, plain=self.plain)
        if section.sections:
            model |= self.members(section.sections, row)
        if section.intents:
            model |= self.drafts.of(section)
        return model

    def note(self, count: int, empty: str) -> list[str]:
        """Make the line under a list that is empty or was cut short. Any other list gets none."""
        if count > MAX_ROWS:
            return [f"… and {count - MAX_ROWS:,} more"]
        return [] if count else [self.literal(readable(empty))]
