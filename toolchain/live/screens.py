"""What a live screen shows, and the A2UI messages that take a page from one showing to the next."""

from dataclasses import dataclass

from toolchain.a2ui.lower import Lowering, lower
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Surface


@dataclass(frozen=True)
class Showing:
    surface: Surface
    lowering: Lowering
    data: Json
    """As the guest gave it, secrets included. Only its lowering may leave the process."""


def updates(old: Showing | None, new: Showing) -> list[Json]:
    """Make the messages that turn a screen of `old` into one of `new`.

    If they create the surface, the page starts a new screen with them.
    """
    if old == new:
        return []
    messages = lower(new.surface, new.data, new.lowering)
    if old is None or (old.surface, old.lowering) != (new.surface, new.lowering):
        return messages
    return [message for message in messages if "updateDataModel" in message]
