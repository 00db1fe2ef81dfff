"""The part of the data model that intents are bound to: what they send, and what is being typed."""

from collections.abc import Callable

from toolchain.a2ui.actions import bound_form
from toolchain.a2ui.display import field_text
from toolchain.a2ui.inputs import widget_for
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field, Input, Intent, Section, Surface, Target
from toolchain.wit.types import Option

INTENT = "do_"
PARAMETER = "p_"
SPOKEN = "spoken"


def row_title(section: Section) -> Field | None:
    """Find the field that tells one row's buttons from another's, for a screen reader."""
    return next((field for field in section.fields if field.role == "title" and section.collection), None)


class Drafts:
    """Makes what the intents of one surface need. `rows` holds the row at hand of each section."""

    def __init__(self, surface: Surface, literal: Callable[[str], str], rows: dict[str, Json]) -> None:
        self.surface = surface
        self.literal = literal
        self.rows = rows
        self.drafts = {
            (intent.name, parameter.name): widget_for(parameter.type).draft(parameter.source.default)
            for intent in surface.intents.values()
            for parameter in intent.context
            if isinstance(parameter.source, Input)
        }

    def of(self, section: Section) -> dict[str, Json]:
        """Make the keys that a section's intents add to its row at hand."""
        row = self.rows[section.name]
        return {
            INTENT + name: self.intent(self.surface.intents[name], section, row) for name in section.intents
        }

    def intent(self, intent: Intent, section: Section, row: Json) -> Json:
        """Make what one button sends. With a condition that is a list, which is empty to hide the button."""
        if intent.when and not self.is_met(intent.when):
            return []
        model = {}
        for parameter in intent.context:
            source = parameter.source
            if isinstance(source, Target):
                value = self.rows[source.section][source.name]
                model[PARAMETER + parameter.name] = bound_form(parameter.type, value)
            elif isinstance(source, Input):
                model[PARAMETER + parameter.name] = self.drafts[intent.name, parameter.name]
        if title := row_title(section):
            model[SPOKEN] = f"{intent.label}: {field_text(title, row[title.name])}"
        return [model] if intent.when else model

    def is_met(self, condition: Target) -> bool:
        value = self.rows[condition.section][condition.name]
        return value is not None if isinstance(self.surface.member(condition).type, Option) else bool(value)
