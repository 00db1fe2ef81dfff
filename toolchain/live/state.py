"""All that the pages may see, and the news that brings one page up to date."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from toolchain.base.diagnostics import Diagnostic
from toolchain.formats.jsontext import Json
from toolchain.live.screens import Showing, updates

MOST_DIAGNOSTICS = 20


@dataclass(frozen=True)
class View:
    plugin: str | None = None
    """The key in `State.plugins` of the plugin that draws it. With none, it has only its cases."""
    showing: Showing | None = None
    faults: Sequence[Diagnostic] = ()
    """Why its bundle does not run as it was last saved."""
    reasons: Sequence[Diagnostic] = ()
    """Why its last `render` gave no data."""


@dataclass(frozen=True)
class State:
    busy: str = "Building"
    problems: Sequence[Diagnostic] = ()
    """The mistakes in the project as it was last saved."""
    adoptable: Sequence[Path] = ()
    """The surface files among them that were edited by hand."""
    entries: Sequence[Json] = ()
    """The gallery's cases, as of the last good build."""
    views: Mapping[str, View] = field(default_factory=dict)
    plugins: Mapping[str, Json] = field(default_factory=dict)


class Feed:
    """The latest state, for any number of threads to follow."""

    def __init__(self) -> None:
        self.state = State()
        self._changed = threading.Condition()

    def publish(self, state: State) -> None:
        with self._changed:
            self.state = state
            self._changed.notify_all()

    def follow(self, patience: float) -> Iterator[Json]:
        """Yield the news for one page: all of it at first, and then what changes.

        After `patience` seconds with no news it yields None, so that the caller can find a page gone.
        """
        told = None
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self.state is not told, patience)  # noqa: B023
                state = self.state
            yield None if state is told else _news(told, state)
            told = state


def _news(told: State | None, state: State) -> Json:
    before = told.views if told else {}
    return {
        "busy": state.busy,
        "problems": diagnostics_json(state.problems),
        "adoptable": bool(state.adoptable),
        "entries": None if told and told.entries == state.entries else list(state.entries),
        "views": {id: _view(before.get(id, View()), view) for id, view in state.views.items()},
        "plugins": dict(state.plugins),
    }


def _view(before: View, view: View) -> Json:
    found = view.showing and updates(before.showing, view.showing)
    return {
        "plugin": view.plugin,
        "messages": found and found.messages,
        "moves": found and [move._asdict() for move in found.moves],
        "faults": diagnostics_json(view.faults),
        "reasons": diagnostics_json(view.reasons),
    }


def diagnostics_json(diagnostics: Sequence[Diagnostic]) -> list[Json]:
    return [diagnostic.to_json() for diagnostic in diagnostics[:MOST_DIAGNOSTICS]]
