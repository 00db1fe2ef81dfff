"""The first form of a new surface: a blank one, or one with an intent for each exported function."""

import re
from collections import Counter
from itertools import chain
from typing import NamedTuple

from toolchain.base.diagnostics import Refused
from toolchain.formats.jsontext import Json
from toolchain.mps.markup import NOT_XML
from toolchain.surface.model import VERSION, Surface
from toolchain.surface.reader import CALL, read_surface
from toolchain.wit.exports import CallName, Function, World
from toolchain.wit.types import first_special, type_json, type_text


class Draft(NamedTuple):
    surface: Surface
    left_out: dict[str, str]
    """Why a function has no intent, by its call."""


def blank(id: str) -> Draft:
    section = {"name": "main", "fields": [{"name": "message", "type": "string"}]}
    return Draft(_surface(id, [section], {}), {})


def from_exports(id: str, world: World) -> Draft:
    """Draft a section for each interface, with a form for each of its functions."""
    reasons = {call: _obstacle(call, function) for call, function in world.exports.items()}
    calls = {call: CallName.of(call) for call, reason in reasons.items() if not reason}
    uses_of_name = Counter(name.function for name in calls.values())
    sections: dict[str, list[str]] = {}
    intents: dict[str, Json] = {}
    for call, name in calls.items():
        section = name.interface.rpartition("/")[2]
        wanted = name.function if uses_of_name[name.function] == 1 else f"{section}-{name.function}"
        numbered = (f"{wanted}-{number}" for number in range(2, len(calls) + 2))
        intent = next(candidate for candidate in chain([wanted], numbered) if candidate not in intents)
        intents[intent] = _intent(call, world.exports[call])
        sections.setdefault(section, []).append(intent)
    listed = [{"name": name, "label": _label(name), "intents": placed} for name, placed in sections.items()]
    surface = _surface(id, listed, intents) if intents else blank(id).surface
    return Draft(surface, {call: reason for call, reason in reasons.items() if reason})


def _obstacle(call: str, function: Function) -> str | None:
    """Say why a function can have no intent, if it cannot."""
    name = CallName.of(call)
    if name.function == "render" and name.interface.startswith(("planish:host/", "surface:")):
        return "the host calls it to get a view's data"
    if name.function.startswith("["):
        return "it belongs to a resource"
    if not CALL.fullmatch(call):
        return "it is not in an interface of a package"
    sides = [(f"`{parameter}`", type) for parameter, type in function.params]
    for side, type in [*sides, ("its result", function.result)]:
        if special := first_special(type):
            return f"{side} holds `{type_text(special)}`, for which JSON has no value"
    try:
        _surface("trial", [{"name": "main", "intents": ["trial"]}], {"trial": _intent(call, function)})
    except Refused as refused:
        return refused.diagnostics[0].message
    return None


def _intent(call: str, function: Function) -> Json:
    context = [
        {"name": name, "label": _label(name), "type": type_json(type), "input": True}
        for name, type in function.params
    ]
    meaning = re.sub(NOT_XML, "", function.doc)
    described = {"meaning": meaning} if meaning else {}
    return {"label": _label(CallName.of(call).function), **described, "context": context, "call": call}


def _surface(id: str, sections: list[Json], intents: dict[str, Json]) -> Surface:
    raw = {"version": VERSION, "id": id, "title": _label(id), "sections": sections, "intents": intents}
    return read_surface(raw)


def _label(name: str) -> str:
    """Turn a name such as `set-done` into `Set done`."""
    words = re.sub("[._-]+", " ", name).strip()
    return words[0].upper() + words[1:]
