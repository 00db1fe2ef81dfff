"""A surface and its data, as the three A2UI v0.9 messages that draw them."""

from dataclasses import dataclass
from functools import cached_property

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
        literal = str if lowering.plain else markdown.escape
        components = layout.components(surface, literal, plain=lowering.plain)
        self._opening = [
            self._message("createSurface", catalogId=lowering.catalog_id),
            self._message("updateComponents", components=components),
        ]
        self._view = view.View(surface, literal, plain=lowering.plain)

    def messages(self, data: Json, locate: Locate = jsontext.by_pointer) -> list[Json]:
        return [*self._opening, self._data_message(data, locate)]

    def golden(self, data: Json, locate: Locate = jsontext.by_pointer) -> bytes:
        """Serialize the messages. Those that all data share are serialized once."""
        return jsontext.joined(self._opening_bytes, jsontext.dumps([self._data_message(data, locate)]))

    def model(self, data: Json) -> Json:
        """Make the data model for canonical data."""
        return self._view.model(data)

    def write(self, path: str, value: Json) -> Json:
        """Make the message that puts a value into the client's data model."""
        return self._message("updateDataModel", path=path, value=value)

    @cached_property
    def _opening_bytes(self) -> bytes:
        # The only numbers in components are weights and lengths. Every value travels in the data model.
        return jsontext.dumps(self._opening, has_floats=False)

    def _data_message(self, data: Json, locate: Locate) -> Json:
        return self.write("/", self.model(read_data(self.surface, data, locate)))

    def _message(self, kind: str, **body: Json) -> Json:
        return {"version": "v0.9", kind: {"surfaceId": self.surface.id, **body}}
