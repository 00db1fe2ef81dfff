"""A surface and its data, as the three A2UI v0.9 messages that draw them."""

from dataclasses import dataclass

from toolchain.a2ui import layout, markdown, view
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate
from toolchain.surface.data import read_data
from toolchain.surface.model import Surface

BASIC_CATALOG = "https://a2ui.org/specification/v0_9/catalogs/basic/catalog.json"


@dataclass(frozen=True)
class Lowering:
    """What the host's renderer is like."""

    catalog_id: str = BASIC_CATALOG
    plain: bool = False
    """True if it renders no Markdown, so that nothing must be escaped."""


def lower(
    surface: Surface, data: Json, lowering: Lowering | None = None, locate: Locate = jsontext.by_pointer
) -> list[Json]:
    """Make the messages that draw the data. Raises `Refused` if it does not have the surface's type."""
    return Screen(surface, lowering or Lowering()).messages(data, locate)


class Screen:
    """Lowers any number of data for one surface. The components are made once, and shared."""

    def __init__(self, surface: Surface, lowering: Lowering) -> None:
        self.surface = surface
        self._lowering = lowering
        literal = str if lowering.plain else markdown.escape
        self._components = layout.components(surface, literal, plain=lowering.plain)
        self._view = view.View(surface, literal, plain=lowering.plain)

    def messages(self, data: Json, locate: Locate = jsontext.by_pointer) -> list[Json]:
        model = self._view.model(read_data(self.surface, data, locate))
        bodies: dict[str, Json] = {
            "createSurface": {"catalogId": self._lowering.catalog_id},
            "updateComponents": {"components": self._components},
            "updateDataModel": {"path": "/", "value": model},
        }
        return [
            {"version": "v0.9", kind: {"surfaceId": self.surface.id, **body}} for kind, body in bodies.items()
        ]
