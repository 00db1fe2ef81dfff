"""A surface's components, which depend on the surface alone and never on its data.

Ids are made of the surface's names, so goldens diff well. Data goes only into body
Text, the one variant that every renderer treats alike.
"""

from collections.abc import Callable, Iterator
from itertools import groupby

from toolchain.a2ui import markdown, view
from toolchain.a2ui.actions import context_key
from toolchain.a2ui.display import humanized
from toolchain.a2ui.inputs import Slot, widget_for
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Section, Surface

# A Row does not wrap, so longer runs are broken up.
BUTTONS_IN_A_ROW = 4
CONTROLS_IN_A_ROW = 2


def components(surface: Surface, literal: Callable[[str], str], *, headings: bool) -> list[Json]:
    """Make the surface's components, in reading order.

    Without `headings` all Text is body text, because some hosts show a heading's Markdown as it is.
    """
    layout = _Layout(surface, literal, headings)
    layout.root()
    return _in_reading_order({component["id"]: component for component in layout.made})


def input_slot(intent: Intent, parameter: Parameter, base: str = "") -> Slot:
    """Give an input its id, its path in the data model and its label."""
    label = parameter.label or humanized(parameter.name)
    return Slot(f"input.{intent.name}.{parameter.name}", f"{base}{view.PARAMETER}{parameter.name}", label)


class _Layout:
    """Each method adds components and returns their ids. `base` is the data path that they bind under."""

    def __init__(self, surface: Surface, literal: Callable[[str], str], headings: bool) -> None:
        self.surface = surface
        self.literal = literal
        self.headings = headings
        self.made: list[Json] = []

    def root(self) -> None:
        children = [self.label("title", self.surface.title, "h2")]
        for section in self.surface.sections:
            children += self.section(section, "/", top=True)
        self.add("root", "Column", children=children)

    def section(self, section: Section, base: str, *, top: bool = False) -> Iterator[str]:
        id = f"section.{section.name}"
        if section.label:
            yield self.label(f"{id}.label", section.label, "h4" if top else "h5")
        inner = "" if section.collection else f"{base}{view.SECTION}{section.name}/"
        content = list(self.content(section, id, inner))
        if section.collection:
            row = self.add(f"{id}.row", "Card", child=self.add(f"{id}.content", "Column", children=content))
            yield self.repeat(id, row, f"{base}{view.ROWS}{section.name}")
            yield self.lines(f"{id}.note", f"{base}{view.NOTE}{section.name}")
        elif top and content:
            yield self.add(id, "Card", child=self.add(f"{id}.content", "Column", children=content))
        else:
            yield from content

    def content(self, section: Section, id: str, base: str) -> Iterator[str]:
        titles = [field for field in section.fields if field.role == "title"]
        statuses = [field for field in section.fields if field.role == "status"]
        header = [self.value(section, field, base, weight=1) for field in titles]
        header += [self.status(section, field, base) for field in statuses]
        if header:
            yield self.add(f"{id}.header", "Row", children=header, align="center")
        yield from (self.field(section, field, base) for field in section.fields if field.role is None)
        for inner in section.sections:
            yield from self.section(inner, base)
        yield from self.intents(section, base)

    def intents(self, section: Section, base: str) -> Iterator[str]:
        """Add a section's intents. Each form stands alone, and neighbouring buttons share a Row."""
        intents = (self.surface.intents[name] for name in section.intents)
        for is_form, group in groupby(intents, key=lambda intent: any(map(_is_input, intent.context))):
            run = [self.intent(intent, section, base) for intent in group]
            if is_form:
                yield from run
                continue
            for start in range(0, len(run), BUTTONS_IN_A_ROW):
                yield self.add(f"row.{run[start]}", "Row", children=run[start : start + BUTTONS_IN_A_ROW])

    def field(self, section: Section, field: Field, base: str) -> str:
        id = f"field.{section.name}.{field.name}"
        label = self.label(f"{id}.label", field.label or humanized(field.name), "caption", weight=1)
        value = self.value(section, field, base, weight=3)
        return self.add(id, "Row", children=[label, value], align="start")

    def status(self, section: Section, field: Field, base: str) -> str:
        value = self.value(section, field, base)
        if not field.label:
            return value
        id = f"field.{section.name}.{field.name}"
        label = self.label(f"{id}.label", field.label, "caption")
        return self.add(id, "Row", children=[label, value], align="center")

    def value(self, section: Section, field: Field, base: str, **more: Json) -> str:
        id = f"field.{section.name}.{field.name}.value"
        if not view.listed_item(field.type):
            return self.add(id, "Text", text={"path": f"{base}{view.SHOW}{field.name}"}, **more)
        items = self.lines(f"{id}.items", f"{base}{view.LINES}{field.name}")
        note = self.lines(f"{id}.note", f"{base}{view.NOTE}{field.name}")
        return self.add(id, "Column", children=[items, note], **more)

    def intent(self, intent: Intent, section: Section, around: str) -> str:
        id = f"intent.{intent.name}"
        path = f"{around}{view.INTENT}{intent.name}"
        base = "" if intent.when else f"{path}/"
        controls = [
            control
            for parameter in filter(_is_input, intent.context)
            for control in widget_for(parameter.type).controls(input_slot(intent, parameter, base))
        ]
        checks = [check for control in controls for check in control.get("checks", ())]
        whole = self.button(intent, section, base, checks)
        control_ids = [control["id"] for control in controls]
        if len(controls) > CONTROLS_IN_A_ROW:
            self.made += controls
            send = self.add(f"{id}.send", "Row", children=[whole])
            whole = self.add(f"{id}.form", "Column", children=[*control_ids, send])
        elif controls:
            # A CheckBox keeps its own width, and so stays beside the control that it switches on.
            for control in controls:
                self.made.append(control if control["component"] == "CheckBox" else {**control, "weight": 1})
            whole = self.add(f"{id}.form", "Row", children=[*control_ids, whole], align="end")
        if not intent.when:
            return whole
        # A Column takes the whole width, which would push a lone button away from its neighbours.
        return self.repeat(f"{id}.when", whole, path, "Column" if controls else "Row")

    def button(self, intent: Intent, section: Section, base: str, checks: list[Json]) -> str:
        id = f"intent.{intent.name}"
        context = {
            context_key(parameter.name): {"path": f"{base}{view.PARAMETER}{parameter.name}"}
            for parameter in intent.context
            if not isinstance(parameter.source, Constant)
        }
        spoken: dict[str, Json] = {}
        if view.row_title(section):
            spoken["label"] = {"path": base + view.SPOKEN}
        if intent.meaning:
            spoken["description"] = intent.meaning
        return self.add(
            id,
            "Button",
            child=self.label(f"{id}.label", intent.label),
            action={"event": {"name": intent.name, "context": context}},
            **({"checks": checks} if checks else {}),
            **({"accessibility": spoken} if spoken else {}),
        )

    def label(self, id: str, text: str, variant: str | None = None, **more: Json) -> str:
        """Add the author's own text. It keeps its variant only if no renderer can find markup in it."""
        if variant and self.headings and markdown.is_inert(text):
            return self.add(id, "Text", text=text, variant=variant, **more)
        return self.add(id, "Text", text=self.literal(text), **more)

    def lines(self, id: str, path: str) -> str:
        return self.repeat(id, self.add(f"{id}.line", "Text", text={"path": "."}), path)

    def repeat(self, id: str, template: str, path: str, component: str = "Column") -> str:
        return self.add(id, component, children={"componentId": template, "path": path})

    def add(self, id: str, component: str, **properties: Json) -> str:
        self.made.append({"id": id, "component": component, **properties})
        return id


def _is_input(parameter: Parameter) -> bool:
    return isinstance(parameter.source, Input)


def _in_reading_order(by_id: dict[str, Json]) -> list[Json]:
    ordered = []
    pending = ["root"]
    while pending:
        component = by_id[pending.pop()]
        ordered.append(component)
        if children := component.get("children"):
            pending += [children["componentId"]] if isinstance(children, dict) else reversed(children)
        elif "child" in component:
            pending.append(component["child"])
    return ordered
