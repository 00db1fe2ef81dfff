"""A surface's canonical JSON: one key order, and nothing written that can be left out."""

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface import model
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Scope, Section, Surface
from toolchain.wit.types import type_json


def surface_bytes(surface: Surface) -> bytes:
    return jsontext.dumps(surface_json(surface))


def surface_json(surface: Surface) -> dict[str, Json]:
    intents = {name: _intent(intent, surface.placements[name]) for name, intent in surface.intents.items()}
    return {
        **_set(version=model.VERSION, id=surface.id, title=surface.title, meaning=surface.meaning),
        "sections": [_section(section) for section in surface.sections],
        **_set(intents=intents),
    }


def _section(section: Section) -> Json:
    return _set(
        name=section.name,
        label=section.label,
        meaning=section.meaning,
        collection=section.collection,
        empty=section.empty,
        fields=[_field(field) for field in section.fields],
        sections=[_section(inner) for inner in section.sections],
        intents=list(section.intents),
    )


def _field(field: Field) -> Json:
    return _set(
        name=field.name,
        label=field.label,
        meaning=field.meaning,
        role=field.role,
        empty=field.empty,
        type=type_json(field.type),
    )


def _intent(intent: Intent, scope: Scope) -> Json:
    return _set(
        label=intent.label,
        meaning=intent.meaning,
        when=intent.when and str(intent.when),
        context=[_parameter(parameter, scope) for parameter in intent.context],
        call=intent.call,
    )


def _parameter(parameter: Parameter, scope: Scope) -> Json:
    source = parameter.source
    written = _set(
        name=parameter.name, label=parameter.label, meaning=parameter.meaning, type=type_json(parameter.type)
    )
    if isinstance(source, Constant):
        written["value"] = source.value
    elif isinstance(source, Input):
        written["input"] = True
        if source.default:
            written["default"] = source.default.value
    elif source != model.nearest(parameter.name, scope):
        written["field"] = str(source)
    return written


def _set(**members: Json) -> dict[str, Json]:
    return {key: value for key, value in members.items() if value}
