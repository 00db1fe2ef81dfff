"""A surface's components, which depend on the surface alone and never on its data.

Ids are made of the surface's names, so goldens diff well. Data goes only into body
Text, the one variant that every renderer treats alike.
"""

from collections.abc import Callable, Iterator

from toolchain.a2ui import view
from toolchain.a2ui.canvas import Canvas
from toolchain.a2ui.display import humanized
from toolchain.a2ui.forms import Forms
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field, Section, Surface


def components(surface: Surface, literal: Callable[[str], str], *, headings: bool) -> list[Json]:
    """Make the surface's components, in reading order.

    Without `headings` all Text is body text, because some hosts show a heading's Markdown as it is.
    """
    layout = _Layout(surface, literal, headings)
    layout.root()
    return _in_reading_order({component["id"]: component for component in layout.made})


class _Layout(Canvas):
    """Each method adds components and returns their ids. `base` is the data path that they bind under."""

    def __init__(self, surface: Surface, literal: Callable[[str], str], headings: bool) -> None:
        super().__init__(literal, headings)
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
        yield from Forms(self, self.surface).intents(section, base)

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
