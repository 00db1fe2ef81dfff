"""Collect components as they are made. Each method adds some, and returns the outermost one's id."""

from collections.abc import Callable

from toolchain.a2ui import fields, markdown
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Field


class Canvas:
    def __init__(self, literal: Callable[[str], str], *, plain: bool) -> None:
        self.literal = literal
        self.plain = plain
        self.made: list[Json] = []

    def label(self, id: str, text: str, variant: str | None = None, **more: Json) -> str:
        """Add the author's own text. It keeps its variant only if no renderer can find markup in it."""
        if variant and not self.plain and markdown.is_inert(text):
            return self.add(id, "Text", text=text, variant=variant, **more)
        return self.add(id, "Text", text=self.literal(text), **more)

    def shown(self, id: str, field: Field, path: str, **more: Json) -> str:
        """Add what draws the value that `fields.shown` made, which is at `path`."""
        if not fields.is_split(field, plain=self.plain):
            return self.add(id, "Text", text={"path": path}, **more)
        return self.lines(id, path, **more)

    def lines(self, id: str, path: str, **more: Json) -> str:
        """Add a Text for each string in the list at `path`."""
        return self.repeat(id, self.add(f"{id}.line", "Text", text={"path": "."}), path, **more)

    def repeat(self, id: str, template: str, path: str, component: str = "Column", **more: Json) -> str:
        """Add a container that draws the template once for each item of the list at `path`."""
        return self.add(id, component, children={"componentId": template, "path": path}, **more)

    def add(self, id: str, component: str, **properties: Json) -> str:
        self.made.append({"id": id, "component": component, **properties})
        return id
