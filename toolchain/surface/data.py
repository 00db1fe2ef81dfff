"""A surface's data: one value of the type that the surface implies."""

from pathlib import Path

from toolchain import files, jsontext
from toolchain.jsontext import Json
from toolchain.surface.model import Surface
from toolchain.wit.values import read_value


def load_data(surface: Surface, path: Path) -> Json:
    """The canonical data in a file. Raises `Refused` with each fault."""
    document = jsontext.Document(files.read(path), files.shown(path))
    return read_value(surface.data_type, document.value, document.locate)
