"""A surface's canonical JSON: one key order, and nothing written that can be left out."""

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface import model
from toolchain.surface.attributes import stated
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Scope, Section, Surface
from toolchain.wit.types import type_json


def surface_bytes(surface: Surface) -> bytes:
    return jsontext.dumps(surface_json(surface))


def surface_json(surface: Surface) -> dict[str, Json]:
    intents = {name: _intent(intent, surface.placements[name]) for name, intent in surface.intents.items()}
    return {
        "version": model.VERSION,
        "id": surface.id,
        **stated(surface),
        "sections": [_section(section) for section in surface.sections],
        **_unless_empty(intents=intents),
    }


def _section(section: Section) -> Json:
    contents = _unless_empty(
        fields=[_field(field) for field in section.fields],
        sections=[_section(inner) for inner in section.sections],
        intents=list(section.intents),
    )
    return {"name": section.name, **stated(section), **contents}


def _field(field: Field) -> Json:
    return {"name": field.name, **stated(field), "type": type_json(field.type)}


def _intent(intent: Intent, scope: Scope) -> Json:
    when = str(intent.when) if intent.when else None
    context = [_parameter(parameter, scope) for parameter in intent.context]
    return {**stated(intent), **_unless_empty(when=when, context=context), "call": intent.call}


def _parameter(parameter: Parameter, scope: Scope) -> Json:
    written = {"name": parameter.name, **stated(parameter), "type": type_json(parameter.type)}
    source = parameter.source
    if isinstance(source, Constant):
        written["value"] = source.value
    elif isinstance(source, Input):
        written["input"] = True
        if source.default:
            written["default"] = source.default.value
    elif source != model.nearest(parameter.name, scope):
        written["field"] = str(source)
    return written


def _unless_empty(**members: Json) -> dict[str, Json]:
    return {key: value for key, value in members.items() if value}
