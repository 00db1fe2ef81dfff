"""The part of the data model that intents are bound to.

Each intent has an object in its row. What it binds is directly in there, and all that a
person can change is under the one key `draft`.
"""

from toolchain.a2ui import choices, fields
from toolchain.a2ui.display import display, field_text
from toolchain.a2ui.inputs import widget_of
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.model import (
    Constant,
    Input,
    Intent,
    Parameter,
    Section,
    Surface,
    Target,
    without_option,
)
from toolchain.wit.types import List, Option, Primitive, Type

INTENT = "do_"
PARAMETER = "p_"
DRAFT = "draft"
SURE = "sure"
SPOKEN = "spoken"
SUBJECT = "subject"


def path_of(parameter: Parameter) -> str:
    """Say where a parameter's value is, within its intent's object."""
    key = PARAMETER + parameter.name
    return f"{DRAFT}/{key}" if isinstance(parameter.source, Input) else key


def context_key(name: str) -> str:
    """Name the key under which a parameter travels in an action's context.

    A key named `path` or `call` breaks the button in the client, so those two get a prefix.
    """
    return f"p_{name}" if name in ("path", "call") else name


def bound_form(type: Type, value: Json) -> Json:
    """Put a bound value in the form that the data model carries, and so that the client sends back."""
    item = without_option(type)
    if value is not None and isinstance(item, Primitive) and item.name in ("u64", "s64"):
        return str(value)
    # The client takes a `path` key in any object for a pointer, so no object is given to it.
    return jsontext.inline(value) if is_nested(value) else value


def is_nested(value: Json) -> bool:
    if isinstance(value, list):
        return any(isinstance(item, dict | list) for item in value)
    return isinstance(value, dict)


class Drafts:
    """Makes what the intents of one surface need. `rows` holds the row at hand of each section."""

    def __init__(self, surface: Surface, rows: dict[str, Json], *, plain: bool) -> None:
        self.surface = surface
        self.plain = plain
        self.rows = rows
        self.widgets = {
            (intent.name, parameter.name): widget_of(parameter)
            for intent in surface.intents.values()
            for parameter in intent.context
            if isinstance(parameter.source, Input)
        }

    def enter_shared(self, sections: tuple[Section, ...], data: Json) -> None:
        """Note the row of each section that is outside every collection, since any intent can reach it."""
        for section in sections:
            if not section.collection:
                self.rows[section.name] = data[section.name]
                self.enter_shared(section.sections, data[section.name])

    def of(self, section: Section) -> dict[str, Json]:
        """Make the keys that a section's intents add to its row at hand."""
        return {INTENT + name: self.intent(self.surface.intents[name], section) for name in section.intents}

    def intent(self, intent: Intent, section: Section) -> Json:
        """Make one intent's object. With a condition it is in a list, which is empty to hide the button."""
        if intent.when and not self.is_met(intent.when, intent.is_):
            return []
        model = {}
        draft = {}
        for parameter in intent.context:
            source = parameter.source
            if isinstance(source, Target):
                model[PARAMETER + parameter.name] = bound_form(parameter.type, self.value(source))
            elif isinstance(source, Input):
                draft[PARAMETER + parameter.name] = self.draft(intent, parameter, source)
        if intent.confirm:
            draft[SURE] = False
        if draft:
            model[DRAFT] = draft
        if title := section.row_title:
            value = self.rows[section.name][title.name]
            model[SPOKEN] = f"{intent.label}: {field_text(title, value)}"
            if draft:
                model[SUBJECT] = fields.shown(title, title.type, value, title.empty, plain=self.plain)
        return [model] if intent.when else model

    def draft(self, intent: Intent, parameter: Parameter, source: Input) -> Json:
        seed = self.seed(source)
        if source.choices:
            return self.choice(parameter, source.choices, seed)
        return self.widgets[intent.name, parameter.name].draft(seed)

    def seed(self, source: Input) -> Constant | None:
        return Constant(self.value(source.initial)) if source.initial else source.default

    def choice(self, parameter: Parameter, listed: Target, seed: Constant | None) -> Json:
        """Make the draft of an input that is picked from a list."""
        offered = self.entries(parameter, listed, seed)
        picked = list(offered).index(jsontext.inline(seed.value)) if seed else 0
        labels = [display(parameter.type, value, style=parameter) for value in offered.values()]
        return choices.draft(list(offered), labels, picked)

    def entries(self, parameter: Parameter, listed: Target, seed: Constant | None) -> dict[str, Json]:
        """Find the values that can be picked, by their JSON text. The seed is one even if not listed."""
        type = parameter.type
        values = self.value(listed)
        if isinstance(type, Option):
            if isinstance(type.item, Option) and self.surface.member(listed).type == List(type.item):
                values = [{"some": value} for value in values]
            values = [None, *values]
        offered = {jsontext.inline(value): value for value in values if not parameter.out_of_bounds(value)}
        if seed and (text := jsontext.inline(seed.value)) not in offered:
            return {text: seed.value, **offered}
        return offered

    def is_met(self, condition: Target, cases: tuple[str, ...]) -> bool:
        value = self.value(condition)
        if cases:
            return (next(iter(value)) if isinstance(value, dict) else value) in cases
        return value is not None if isinstance(self.surface.member(condition).type, Option) else bool(value)

    def value(self, target: Target) -> Json:
        return self.rows[target.section][target.name]
