"""A surface's canonical JSON: one key order, and nothing written that can be left out."""

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface import model
from toolchain.surface.attributes import stated
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Scope, Section, Surface
from toolchain.wit.types import type_json
from toolchain.wit.values import MAX_SAFE_INTEGER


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


def bounds_json(parameter: Parameter) -> dict[str, Json]:
    """The `min` and `max` that are set, each spelled as a value of its type is."""
    bounds = {"min": parameter.min, "max": parameter.max}
    return {
        key: str(bound) if isinstance(bound, int) and abs(bound) > MAX_SAFE_INTEGER else bound
        for key, bound in bounds.items()
        if bound is not None
    }


def _section(section: Section) -> Json:
    contents = _unless_empty(
        fields=[_field(field) for field in section.fields],
        sections=[_section(inner) for inner in section.sections],
        intents=list(section.intents),
    )
    return {"name": section.name, **stated(section), **contents}


def _field(field: Field) -> Json:
    return {"name": field.name, **_style(field), "type": type_json(field.type)}


def _intent(intent: Intent, scope: Scope) -> Json:
    when = str(intent.when) if intent.when else None
    context = [_parameter(parameter, scope) for parameter in intent.context]
    optional = _unless_empty(when=when, **{"is": list(intent.is_)}, context=context)
    return {**stated(intent), **optional, "call": intent.call}


def _parameter(parameter: Parameter, scope: Scope) -> Json:
    written = {"name": parameter.name, **_style(parameter), "type": type_json(parameter.type)}
    source = parameter.source
    if isinstance(source, Constant):
        written["value"] = source.value
    elif isinstance(source, Input):
        written["input"] = True
        if source.default:
            written["default"] = source.default.value
        targets = {"initial": source.initial, "choices": source.choices}
        written |= {key: str(target) for key, target in targets.items() if target}
        written |= bounds_json(parameter)
    elif source != model.nearest(parameter.name, scope):
        written["field"] = str(source)
    return written


def _style(part: Field | Parameter) -> dict[str, Json]:
    written = stated(part)
    if part.cases:
        written["cases"] = {name: stated(case) for name, case in part.cases.items()}
    return written


def _unless_empty(**members: Json) -> dict[str, Json]:
    return {key: value for key, value in members.items() if value}
