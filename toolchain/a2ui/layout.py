"""A surface's components, which depend on the surface alone and never on its data.

Ids are made of the surface's names, so goldens diff well. Data goes only into body
Text, the one variant that every renderer treats alike.
"""

from collections.abc import Callable, Iterator
from functools import partial

from toolchain.a2ui import columns, view
from toolchain.a2ui.canvas import Canvas
from toolchain.a2ui.display import humanized
from toolchain.a2ui.forms import Forms
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field, Section, Surface


def components(surface: Surface, literal: Callable[[str], str], *, plain: bool) -> list[Json]:
    """Make the surface's components, in reading order.

    For a `plain` host all Text is body text, because some hosts show a heading's Markdown as it is.
    """
    layout = _Layout(surface, literal, plain)
    layout.root()
    return _in_reading_order({component["id"]: component for component in layout.made})


class _Layout(Canvas):
    """Each method adds components and returns their ids. `base` is the data path that they bind under."""

    def __init__(self, surface: Surface, literal: Callable[[str], str], plain: bool) -> None:
        super().__init__(literal, plain=plain)
        self.surface = surface

    def root(self) -> None:
        children = [self.label("title", self.surface.title, "h2")]
        for section in self.surface.sections:
            children += self.section(section, "/", top=True)
        self.add("root", "Column", children=children)

    def section(self, section: Section, base: str, *, top: bool = False) -> Iterator[str]:
        id = f"section.{section.name}"
        if section.label:
            yield self.label(f"{id}.label", section.label, "h4" if top else "h5")
        if section.table:
            table = self.table(section, id, base, top=top)
            yield self.add(f"{id}.card", "Card", child=table) if top else table
            return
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
        if section.intents:
            yield from Forms(self, self.surface).intents(section, base)

    def table(self, section: Section, id: str, base: str, *, top: bool) -> str:
        """Add a collection as one line of headings and a line for each row.

        The catalog has no grid. Columns line up because every line shares out its width by the same weights.
        """
        fields = [field for field in section.fields if field.role != "hidden"]
        headings = [self.heading(section, field) for field in fields]
        cells = [self.cell(section, field) for field in fields]
        below = [part for inner in section.sections for part in self.section(inner, "")]
        # A Card sets subsections off from the rows. One at every level would nest too deep for the client.
        if below and top:
            below = [
                self.add(f"{id}.inner", "Card", child=self.add(f"{id}.content", "Column", children=below))
            ]
        if section.intents:
            weight = columns.buttons_weight(self.surface.intents[name] for name in section.intents)
            headings.append(self.add(f"{id}.buttons.label", "Text", text="", weight=weight))
            buttons = list(Forms(self, self.surface).intents(section, ""))
            cells.append(self.add(f"{id}.buttons", "Column", children=buttons, weight=weight))
        row = self.add(f"{id}.cells", "Row", children=cells, align="center")
        if below:
            row = self.add(f"{id}.row", "Column", children=[row, *below, self.add(f"{id}.end", "Divider")])
        parts = [
            self.add(f"{id}.headings", "Row", children=headings, align="end"),
            self.add(f"{id}.rule", "Divider"),
            self.repeat(id, row, f"{base}{view.ROWS}{section.name}"),
            self.lines(f"{id}.note", f"{base}{view.NOTE}{section.name}"),
        ]
        return self.add(f"{id}.table", "Column", children=parts)

    def heading(self, section: Section, field: Field) -> str:
        id = f"field.{section.name}.{field.name}.label"
        return self.in_column(field, partial(self.label, id, columns.heading(field), "caption"))

    def cell(self, section: Section, field: Field) -> str:
        return self.in_column(field, partial(self.value, section, field, ""))

    def in_column(self, field: Field, add: Callable[..., str]) -> str:
        """Add a component with the weight of a field's column. Numbers stand at its right edge."""
        weight = columns.weight(field)
        if not columns.is_number(field):
            return add(weight=weight)
        inner = add()
        return self.add(f"{inner}.right", "Row", children=[inner], justify="end", weight=weight)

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
            return self.shown(id, field, f"{base}{view.SHOW}{field.name}", **more)
        item = self.shown(f"{id}.items.line", field, ".")
        items = self.repeat(f"{id}.items", item, f"{base}{view.LINES}{field.name}")
        note = self.lines(f"{id}.note", f"{base}{view.NOTE}{field.name}")
        return self.add(id, "Column", children=[items, note], **more)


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
        elif "trigger" in component:
            pending += [component["content"], component["trigger"]]
    return ordered
