"""What a live screen shows, and the A2UI messages that take a page from one showing to the next."""

from dataclasses import dataclass

from toolchain.a2ui.lower import Lowering, lower
from toolchain.a2ui.updates import Updates
from toolchain.a2ui.updates import updates as data_updates
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Surface


@dataclass(frozen=True)
class Showing:
    surface: Surface
    lowering: Lowering
    data: Json
    """As the guest gave it, secrets included. Only its lowering may leave the process."""
    sent: tuple[Json, ...] = ()
    """The view's actions that the guest has accepted since it was started, oldest first."""


def updates(old: Showing | None, new: Showing) -> Updates:
    """Make the updates that turn a screen of `old` into one of `new`, and clear the forms sent in between.

    If their messages create the surface, the page starts a new screen with them.
    """
    if old == new:
        return Updates([], [])
    if old is None or (old.surface, old.lowering) != (new.surface, new.lowering):
        return Updates(lower(new.surface, new.data, new.lowering), [])
    is_same_run = new.sent[: len(old.sent)] == old.sent
    sent = new.sent[len(old.sent) :] if is_same_run else new.sent
    return data_updates(new.surface, old.data, new.data, new.lowering, sent=sent)
