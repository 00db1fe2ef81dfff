"""Collect components as they are made. Each method adds some, and returns the outermost one's id."""

from collections.abc import Callable

from toolchain.a2ui import markdown
from toolchain.formats.jsontext import Json


class Canvas:
    def __init__(self, literal: Callable[[str], str], headings: bool) -> None:
        self.literal = literal
        self.headings = headings
        self.made: list[Json] = []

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
