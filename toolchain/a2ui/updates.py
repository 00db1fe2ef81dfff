"""The `updateDataModel` messages that turn a screen of old data into one of new data.

What is being typed lives in the client alone, and a message can only overwrite it. So both data are
lowered, and the new model is written over the old one wherever they differ or a draft must be reset.
docs/reference/lowering.md gives the exact rules, and the terms *form*, *key*, *continue* and *survive*.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import getitem
from typing import NamedTuple

from toolchain.a2ui import drafts, view
from toolchain.a2ui.actions import act
from toolchain.a2ui.lower import Lowering, Screen
from toolchain.base import collector
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.surface.data import read_data
from toolchain.surface.model import Intent, Section, Surface, Target

# About the bytes of a message without its path and its value.
_ENVELOPE = 80
# Stands in the old model for what must be reset. It equals no value, so the new one is written whole.
_STALE = object()


class Move(NamedTuple):
    """What the client held at `source` before the messages belongs at `target` after them."""

    source: str
    target: str


@dataclass(frozen=True)
class Updates:
    messages: list[Json]
    moves: list[Move]


class FormName(NamedTuple):
    """An intent, and the text of the values that one of its forms binds."""

    intent: str
    bound: str


@collector.paused()
def updates(
    surface: Surface, old: Json, new: Json, lowering: Lowering | None = None, *, sent: Iterable[Json] = ()
) -> Updates:
    """Make the updates that turn a screen of `old` into one of `new`, and clear the forms that were `sent`.

    `sent` holds actions. Raises `Refused` if one of them, or either data, does not fit the surface.
    """
    forms = [sent_form(surface, action) for action in sent]
    screen = Screen(surface, lowering or Lowering())
    return between(screen, read_data(surface, old), read_data(surface, new), forms)


def sent_form(surface: Surface, action: Json, locate: Locate = jsontext.by_pointer) -> FormName:
    """Name the form that an action came from. Raises `Refused` if `act` does."""
    arguments = act(surface, action, locate).args
    intent = surface.intents[action.get("action", action)["name"]]
    pairs = zip(intent.context, arguments, strict=True)
    bound = [drafts.bound_form(each.type, value) for each, value in pairs if isinstance(each.source, Target)]
    return FormName(intent.name, repr(bound))


def between(screen: Screen, old: Json, new: Json, sent: Iterable[FormName] = ()) -> Updates:
    """Make the updates between two canonical data, and clear the forms that were `sent`."""
    held = screen.model(old)
    wanted = screen.model(new)
    before = {form.path: form for form in _forms(screen.surface.sections, held)}
    after = list(_forms(screen.surface.sections, wanted))
    origins = _origins(screen.surface, list(before.values()), after, set(sent))
    survivors = {form.path: _surviving(origins[form.path], form) for form in after if form.path in origins}

    kept: set[Pointer] = set()
    for form in after:
        there = before.get(form.path)
        if there and there is origins.get(form.path):
            there.draft.update({name: _STALE for name in form.draft if name not in survivors[form.path]})
            if survivors[form.path]:
                kept.update(_prefixes((*form.path, drafts.DRAFT)))
        elif there:
            *way, last = form.path
            reduce(getitem, way, held)[last] = _STALE
    writes = _writes(held, wanted, (), kept)

    written = {path for path, _ in writes}
    moves = [
        Move(_text((*origin.path, drafts.DRAFT, name)), _text((*path, drafts.DRAFT, name)))
        for path, origin in origins.items()
        if origin.path != path or not written.isdisjoint(_prefixes(path))
        for name in survivors[path]
        if name != drafts.SURE
    ]
    return Updates([screen.write(_text(path), value) for path, value in writes], moves)


class _Form(NamedTuple):
    name: FormName
    path: Pointer
    draft: dict[str, Json]
    row: Json
    """The object that holds it, which is a row or a section that is no collection."""
    around: tuple[Json, ...]
    """The row of each collection that it is in."""


def _forms(
    sections: tuple[Section, ...], model: Json, at: Pointer = (), around: tuple[Json, ...] = ()
) -> Iterator[_Form]:
    """Find every form in a data model that has a draft. No other holds anything that could be lost."""
    for section in sections:
        if section.collection:
            key = view.ROWS + section.name
            for index, row in enumerate(model[key]):
                yield from _forms_of_row(section, row, (*at, key, index), (*around, row))
        else:
            key = view.SECTION + section.name
            yield from _forms_of_row(section, model[key], (*at, key), around)


def _forms_of_row(section: Section, row: Json, at: Pointer, around: tuple[Json, ...]) -> Iterator[_Form]:
    yield from _forms(section.sections, row, at, around)
    for intent in section.intents:
        key = drafts.INTENT + intent
        form = row[key]
        path = (*at, key)
        if form and isinstance(form, list):
            form = form[0]
            path = (*path, 0)
        if drafts.DRAFT in form:
            bound = [value for name, value in form.items() if name.startswith(drafts.PARAMETER)]
            yield _Form(FormName(intent, repr(bound)), path, form[drafts.DRAFT], row, around)


def _origins(
    surface: Surface, before: list[_Form], after: list[_Form], sent: set[FormName]
) -> dict[Pointer, _Form]:
    """Find the old form that each new form continues, by the new form's path."""
    before = [form for form in before if form.name not in sent]
    vague = {name for name, intent in surface.intents.items() if not _binds_its_row(surface, intent)}
    shared = _repeated(form.name for form in before) | _repeated(form.name for form in after)

    def key(form: _Form) -> Hashable:
        if form.name.intent in vague or form.name in shared:
            return form.name, repr([_own_fields(row) for row in form.around])
        return form.name

    old = [(key(form), form) for form in before]
    new = [(key(form), form) for form in after]
    alike = _repeated(key for key, _ in old) | _repeated(key for key, _ in new)

    def told_apart(keyed: list[tuple[Hashable, _Form]]) -> dict[Hashable, _Form]:
        """Forms that nothing else tells apart are matched by their place."""
        return {(key, form.path if key in alike else None): form for key, form in keyed}

    earlier = told_apart(old)
    return {form.path: earlier[key] for key, form in told_apart(new).items() if key in earlier}


def _binds_its_row(surface: Surface, intent: Intent) -> bool:
    """Say if an intent binds a field of the nearest collection around it."""
    nearest = [section for section in surface.placements[intent.name] if section.collection][-1:]
    targets = [each.source for each in intent.context if isinstance(each.source, Target)]
    return any(section in nearest for target in targets for section in surface.scopes[target.section])


def _repeated(keys: Iterable[Hashable]) -> set[Hashable]:
    return {key for key, count in Counter(keys).items() if count > 1}


def _own_fields(row: Json) -> list[Json]:
    """List what a row shows, leaving out its intents and the collections in it."""
    return [
        _own_fields(value) if key.startswith(view.SECTION) else value
        for key, value in row.items()
        if key.startswith((view.SHOW, view.LINES, view.SECTION))
    ]


def _surviving(old: _Form, new: _Form) -> list[str]:
    """Name the inputs that keep what they hold when `new` continues `old`."""
    names = [name for name, seed in new.draft.items() if seed == old.draft[name]]
    if drafts.SURE in names and (old.path != new.path or old.row != new.row):
        names.remove(drafts.SURE)
    return names


def _writes(old: Json, new: Json, at: Pointer, kept: set[Pointer]) -> list[tuple[Pointer, Json]]:
    """List the paths and values that make `new` of `old`. `kept` has each path with a survivor under it."""
    if old == new:
        return []
    whole = [(at, new)]
    changed: list[Json]
    if isinstance(old, dict):
        changed = sorted([key for key in new if old[key] != new[key]], key=_turn)
        # A form that binds other values is another form, and a button must never send a mix of the two.
        if at[-1:] != (drafts.DRAFT,) and any(key.startswith(drafts.PARAMETER) for key in changed):
            return whole
        added = []
    elif isinstance(old, list) and len(old) <= len(new):
        changed = [index for index, item in enumerate(old) if item != new[index]]
        added = [((*at, index), new[index]) for index in range(len(old), len(new))]
    else:
        return whole
    parts = [write for key in changed for write in _writes(old[key], new[key], (*at, key), kept)] + added
    return whole if len(parts) > 1 and at not in kept and _size(whole) < _size(parts) else parts


def _turn(key: str) -> tuple[bool, bool]:
    """Order the keys of an object for writing: its intents, then its sections, then what it shows."""
    return not key.startswith(drafts.INTENT), not key.startswith((view.SECTION, view.ROWS))


def _size(writes: list[tuple[Pointer, Json]]) -> int:
    return sum(_ENVELOPE + len(_text(path)) + len(jsontext.compact(value)) for path, value in writes)


def _prefixes(path: Pointer) -> list[Pointer]:
    return [path[:length] for length in range(len(path) + 1)]


def _text(path: Pointer) -> str:
    return "/" + "/".join(map(str, path))
