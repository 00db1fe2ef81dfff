"""A surface's intents as tools for agents, in the form of the Model Context Protocol (MCP).

Invariant: `check_tool_call` accepts the arguments that fit a tool's `inputSchema`, and no others.
`act` makes the same call of them, and the arguments of any call that `act` makes fit the schema.
"""

import hashlib
from collections.abc import Iterator

from toolchain.a2ui.actions import Call, checked_call
from toolchain.a2ui.drafts import context_key
from toolchain.base.diagnostics import clipped, refusal, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate
from toolchain.surface.model import Case, Constant, Field, Input, Intent, Parameter, Surface, Target
from toolchain.surface.schema import argument_schema, closed_object, reading
from toolchain.wit.types import BOOL, Option, Variant
from toolchain.wit.values import read_value

# MCP allows 128 characters, but the APIs of models, to which clients pass the names, allow 64.
_LONGEST_NAME = 64


def list_tools(surface: Surface) -> dict[str, Json]:
    """Describe each intent as a tool. The result is the answer to MCP's `tools/list`."""
    return {"tools": [_tool(surface, intent) for intent in surface.intents.values()]}


def check_tool_call(surface: Surface, name: str, arguments: Json = None, *, data: Json = None) -> Call:
    """Check the arguments of a tool, and return the call that they stand for.

    None stands for no arguments, as in MCP. With `data`, the screen of that data must offer the call.
    Raises `Refused` with every fault.
    """
    intents = {_name(intent): intent for intent in surface.intents.values()}
    if name not in intents:
        message = f"`{surface.id}` has no tool `{clipped(name)}`"
        raise refusal("action/unknown-intent", message, help=suggest(name, intents))
    context = {} if arguments is None else arguments
    return checked_call(surface, intents[name], context, data, jsontext.by_pointer, _read)


def _read(parameter: Parameter, sent: Json, locate: Locate) -> Json:
    """Read an argument as a value only, never as what a control sends."""
    return read_value(parameter.type, sent, locate, safe_integers=True)


def _name(intent: Intent) -> str:
    if len(intent.name) <= _LONGEST_NAME:
        return intent.name
    ending = "-" + hashlib.sha256(intent.name.encode()).hexdigest()[:8]
    return intent.name[: _LONGEST_NAME - len(ending)] + ending


def _tool(surface: Surface, intent: Intent) -> Json:
    properties = {
        context_key(parameter.name): _property(surface, parameter)
        for parameter in intent.context
        if not isinstance(parameter.source, Constant)
    }
    return {
        "name": _name(intent),
        "title": intent.label,
        "description": "\n".join(_about_intent(surface, intent)),
        "inputSchema": closed_object(properties, required=list(properties)),
        # MCP takes a missing hint for true, so false must be written too.
        "annotations": {"destructiveHint": bool(intent.confirm)},
    }


def _about_intent(surface: Surface, intent: Intent) -> Iterator[str]:
    yield intent.meaning or intent.label
    if intent.when:
        condition = _condition(surface, intent.when, intent.is_)
        yield f"Applies only while {_place(surface, intent.when)} {condition}."
    if intent.confirm:
        yield f"Destructive. A person must first agree to this: {intent.confirm}"


def _condition(surface: Surface, when: Target, cases: tuple[str, ...]) -> str:
    type = surface.member(when).type
    if cases:
        verb = "has the case" if isinstance(type, Variant) else "is"
        return f"{verb} " + " or ".join(f"`{case}`" for case in cases)
    if type == BOOL:
        return "is true"
    return "is not null" if isinstance(type, Option) else "is not empty"


def _property(surface: Surface, parameter: Parameter) -> Json:
    source = parameter.source
    # A bound value reads as its field does.
    style = surface.member(source) if isinstance(source, Target) else parameter
    assert isinstance(style, Field | Parameter)
    rules = argument_schema(parameter)
    lines = [
        parameter.meaning or style.meaning,
        reading(style),
        _cases(style),
        *_origin(surface, parameter),
        rules.pop("description", None),
    ]
    notes = {
        "title": parameter.label or style.label,
        "description": "\n".join(filter(None, lines)),
        "writeOnly": parameter.format == "secret",
    }
    schema = {key: note for key, note in notes.items() if note} | rules
    if isinstance(source, Input) and source.default:
        schema["default"] = source.default.value
    return schema


def _cases(style: Field | Parameter) -> str | None:
    """Say how people know the cases, since the agent must send their names."""
    known = [f"`{name}` is {_shown(name, case)}" for name, case in style.cases.items()]
    return f"On the screen, {', '.join(known)}." if known else None


def _shown(name: str, case: Case) -> str:
    label = f"“{case.label or name}”"
    return f"{label} ({case.tone})" if case.tone else label


def _origin(surface: Surface, parameter: Parameter) -> Iterator[str]:
    """Say where in the surface's data a parameter's value is to be found."""
    source = parameter.source
    if isinstance(source, Target):
        yield f"Send the value of {_place(surface, source)}."
    if isinstance(source, Input) and source.initial:
        yield f"To leave it as it is, send the value of {_place(surface, source.initial)}."
    if isinstance(source, Input) and source.choices:
        yield f"Pick it from {_place(surface, source.choices)}."


def _place(surface: Surface, target: Target) -> str:
    """Write the way to a field from the top of the data, such as `issues[].id`."""
    scope = surface.scopes[target.section]
    steps = [section.name + "[]" * section.collection for section in scope]
    in_row = " in the row to act on" if any(section.collection for section in scope) else ""
    return f"`{'.'.join(steps)}.{target.name}`{in_row}"
