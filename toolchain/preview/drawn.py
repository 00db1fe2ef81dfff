"""What the messages of a golden draw: its texts and controls, in reading order, and its lists of rows.

An old golden may have been edited by hand, so whatever is not as the lowering writes it draws nothing here.
"""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from toolchain.a2ui import drafts
from toolchain.formats.jsontext import Json

_CONTAINERS = ("Column", "Row", "Card", "Divider")
# The keys of a component that are no properties of its piece, or whose bindings are not to be followed.
_APART = ("id", "component", "child", "weight", "checks")
# A list under such a key has one item or none. It shows or hides an intent or a picker, and has no rows.
_CONDITION = re.compile(rf"{drafts.INTENT}.+|_of_[0-9]+")
# A dialog repeats the title of its row, which is compared where it stands.
_SUBJECT = re.compile(r"intent\.[^.]+\.subject")
_ESCAPE = re.compile(r"\\([!-/:-@[-`{-~])|&#?\w+;")
_LINK = re.compile(r"\[(.*)\]\(.*\)")


class Spot(NamedTuple):
    """Where something is on a screen. The page finds its element by `id` and `path`."""

    id: str
    path: str
    """The data path of its row. Every row of a list has the same ids."""
    dialog: "Spot | None" = None
    """The dialog that must be open to see it."""


class Piece(NamedTuple):
    """A text, a button or an input."""

    spot: Spot
    kind: str
    words: str
    """Its text or its label."""
    properties: dict[str, Json]
    """All else about it, with each binding replaced by its value."""
    content: str
    """The same for any two pieces that are equal but for their spots."""


@dataclass(frozen=True)
class Row:
    """One item of a list, or the whole screen."""

    spot: Spot
    parts: "list[Piece | Rows]"

    @cached_property
    def pieces(self) -> list[Piece]:
        return [piece for part in self.parts for piece in pieces_of(part)]


@dataclass(frozen=True)
class Rows:
    spot: Spot
    rows: list[Row]
    kind: str = "Rows"


def pieces_of(part: Piece | Rows) -> list[Piece]:
    return [part] if isinstance(part, Piece) else [piece for row in part.rows for piece in row.pieces]


def data_model(messages: Sequence[Json]) -> Json:
    match messages:
        case [_, _, {"updateDataModel": {"value": model}}]:
            return model
    return None


def drawn(messages: Sequence[Json], *, plain: bool) -> Row:
    """Work out what a golden's three messages draw."""
    components = {}
    match messages:
        case [_, {"updateComponents": {"components": [*listed]}}, _]:
            components = {str(each.get("id")): each for each in listed if isinstance(each, dict)}
    return _Drawing(components, data_model(messages), plain).row(Spot("root", "/"), ())


@dataclass(frozen=True)
class _Drawing:
    """In each method, `around` holds the ids of the enclosing components, so that a cycle ends."""

    components: dict[str, Json]
    model: Json
    plain: bool

    def row(self, spot: Spot, around: tuple[str, ...]) -> Row:
        return Row(spot, list(self.parts(spot, around)))

    def parts(self, spot: Spot, around: tuple[str, ...]) -> Iterator[Piece | Rows]:
        if spot.id in around or _SUBJECT.fullmatch(spot.id):
            return
        around = (*around, spot.id)
        component = self.components.get(spot.id)
        match component:
            case {"children": {"componentId": str(id), "path": str(path)}}:
                path = _joined(spot.path, path)
                items = self.at(path)
                count = len(items) if isinstance(items, list) else 0
                rows = [self.row(Spot(id, f"{path}/{n}", spot.dialog), around) for n in range(count)]
                if _CONDITION.fullmatch(path.rpartition("/")[2]):
                    yield from (part for row in rows for part in row.parts)
                else:
                    yield Rows(spot, rows)
            case {"children": [*ids]}:
                for id in ids:
                    yield from self.parts(Spot(str(id), spot.path, spot.dialog), around)
            case {"component": "Card", "child": str(id)}:
                yield from self.parts(spot._replace(id=id), around)
            case {"trigger": str(trigger), "content": str(content)}:
                yield from self.parts(spot._replace(id=trigger), around)
                yield from self.parts(Spot(content, spot.path, dialog=spot), around)
            case {"component": str(kind)} if kind not in _CONTAINERS:
                yield self.piece(spot, kind, component)

    def piece(self, spot: Spot, kind: str, component: Json) -> Piece:
        label = self.components.get(str(component.get("child")), {})
        stated = {key: value for key, value in component.items() if key not in _APART}
        properties = self.resolved(stated, spot.path, with_drafts=kind != "Button")
        spoken = properties.pop("accessibility", None)
        spoken = spoken if isinstance(spoken, dict) else {}
        text = properties.pop("text", label.get("text"))
        if text is None:
            words = str(properties.pop("label", spoken.get("label", "")))
        else:
            words = str(text) if self.plain else _without_markdown(str(text))
        # A spoken label and the message of a check only repeat other labels, so they are left out.
        properties["description"] = spoken.get("description")
        if isinstance(checks := component.get("checks"), list):
            properties["checks"] = [check.get("condition") for check in checks if isinstance(check, dict)]
        return Piece(spot, kind, words, properties, repr((kind, words, properties)))

    def resolved(self, value: Json, base: str, *, with_drafts: bool) -> Json:
        """Replace each binding by its value. A draft counts for its input, and not for the button too."""
        if isinstance(value, list):
            return [self.resolved(item, base, with_drafts=with_drafts) for item in value]
        if not isinstance(value, dict):
            return value
        if value.keys() == {"path"}:
            path = _joined(base, str(value["path"]))
            return self.at(path) if with_drafts or f"/{drafts.DRAFT}/" not in path else None
        return {key: self.resolved(item, base, with_drafts=with_drafts) for key, item in value.items()}

    def at(self, path: str) -> Json:
        value = self.model
        for key in path.split("/")[1:]:
            if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
                value = value[int(key)]
            else:
                value = value.get(key) if isinstance(value, dict) else None
        return value


def _joined(base: str, path: str) -> str:
    if path == ".":
        return base
    return path if path.startswith("/") else f"{base.removesuffix('/')}/{path}"


def _without_markdown(text: str) -> str:
    """Undo what `a2ui.markdown` does to code, to a link and to any other text."""
    if text.startswith("`"):
        return text.strip("`").strip("\n")
    if link := _LINK.fullmatch(text):
        text = link[1]
    return _ESCAPE.sub(lambda found: found[1] or html.unescape(found[0]), text)
