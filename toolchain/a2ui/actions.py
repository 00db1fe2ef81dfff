"""Check an action that came back from a client, and make the call that it stands for.

This is the inverse of the lowering. A value is read as an agent would send it, or else
in the form that its own control or binding sends. Nothing more is coerced.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from toolchain.a2ui import choices
from toolchain.a2ui.drafts import context_key, is_nested
from toolchain.a2ui.inputs import Unused, from_json_text, widget_of
from toolchain.a2ui.offers import require_offered
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, clipped, refusal, suggest
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.surface.data import read_data
from toolchain.surface.model import Constant, Input, Intent, Parameter, Surface
from toolchain.wit.types import type_text
from toolchain.wit.values import read_value

# Turns what was sent for a parameter into its canonical value, or raises `Refused`.
Read = Callable[[Parameter, Json, Locate], Json]


@dataclass(frozen=True)
class Call:
    """A function that a plugin exports, with its arguments."""

    call: str
    args: list[Json]
    """Canonical values, in the order of the function's parameters."""


def act(surface: Surface, action: Json, locate: Locate = jsontext.by_pointer, *, data: Json = None) -> Call:
    """Check an action against the surface, and return the call that it stands for.

    `action` is the message or its inner object. With `data`, the screen of that data must offer the call.
    Raises `Refused` with every fault.
    """
    at: Pointer = ()
    if isinstance(action, dict) and "action" in action:
        if action.get("version", "v0.9") not in ("v0.9", "v0.9.1"):
            message = f"`version` is {jsontext.describe(action['version'])}, and Planish reads A2UI v0.9"
            raise refusal("action/malformed", message, locate(("version",)))
        action = action["action"]
        at = ("action",)
    intent = _intent(surface, action, at, locate)
    context = action.get("context", {})
    return checked_call(surface, intent, context, data, lambda inner: locate((*at, "context", *inner)), _read)


def checked_call(
    surface: Surface, intent: Intent, context: Json, data: Json, locate: Locate, read: Read
) -> Call:
    """Check the keys of a context, read and check each of its values, and add the constants."""
    if not isinstance(context, dict):
        message = f"`{intent.name}`: `context` must be an object, not {jsontext.describe(context)}"
        raise refusal("action/malformed", message, locate(()))
    findings = Findings()
    _check_keys(intent, context, locate, findings)
    args = []
    for parameter in intent.context:
        if isinstance(parameter.source, Constant):
            args.append(read_value(parameter.type, parameter.source.value))
        elif (key := context_key(parameter.name)) in context:
            with findings.collecting():
                args.append(_argument(intent, parameter, context[key], locate, read))
    findings.refuse_if_failed()
    if data is not None:
        require_offered(surface, intent, args, read_data(surface, data), locate)
    return Call(intent.call, args)


def _intent(surface: Surface, action: Json, at: Pointer, locate: Locate) -> Intent:
    """Find the intent that the action names, after checking that it is meant for this surface."""
    if not isinstance(action, dict):
        message = f"an action is an object, not {jsontext.describe(action)}"
        raise refusal("action/malformed", message, locate(at))
    for key in ("name", "surfaceId"):
        if not isinstance(action.get(key), str):
            raise refusal("action/malformed", f"the action needs a string `{key}`", locate((*at, key)))
    name = clipped(action["name"])
    sent_id = clipped(action["surfaceId"])
    if action["surfaceId"] != surface.id:
        message = f"`{name}` was sent for the surface `{sent_id}`, not for `{surface.id}`"
        place = locate((*at, "surfaceId"))
        fault = Diagnostic("action/wrong-surface", message, place, expected=surface.id, observed=sent_id)
        raise Refused(fault)
    if action["name"] not in surface.intents:
        message = f"`{surface.id}` has no intent `{name}`"
        raise refusal("action/unknown-intent", message, locate((*at, "name")), suggest(name, surface.intents))
    return surface.intents[action["name"]]


def _check_keys(intent: Intent, context: dict[str, Json], locate: Locate, findings: Findings) -> None:
    """Report each key that the context lacks, and each that it must not have."""
    by_key = {context_key(parameter.name): parameter for parameter in intent.context}
    constants = {key: each for key, each in by_key.items() if isinstance(each.source, Constant)}
    wanted = {key: each for key, each in by_key.items() if key not in constants}
    for key, parameter in wanted.items():
        if key not in context:
            type = type_text(parameter.type)
            message = f"{_about(intent, parameter)} is missing"
            help = f"send it under the key `{key}`" if key != parameter.name else None
            findings.append(Diagnostic("action/missing-key", message, locate((key,)), help, expected=type))
    for key in context:
        if constant := constants.get(context_key(key)):
            message = f"{_about(intent, constant)} is a constant"
            findings.error("action/constant-override", message, locate((key,)), "leave it out of the context")
        elif key not in wanted:
            message = f"`{intent.name}` takes no key `{clipped(str(key))}`"
            findings.error("action/unknown-key", message, locate((key,)), suggest(str(key), wanted))


def _argument(intent: Intent, parameter: Parameter, sent: Json, locate: Locate, read: Read) -> Json:
    """Read what was sent for a parameter, and check it against the parameter's bounds."""
    key = context_key(parameter.name)
    about = _about(intent, parameter)
    try:
        value = read(parameter, sent, lambda inner: locate((key, *inner)))
    except Unused as unused:
        message = f"{about} holds an entry that would be lost, because it counts only if {unused}"
        raise refusal("action/unused-entry", message, locate((key,))) from None
    except Refused as refused:
        if parameter.format == "secret":
            message = f"{about} does not have its type; it is a secret, so it is not quoted"
            raise refusal(refused.diagnostics[0].code, message, locate((key,))) from None
        raise Refused(*(d._replace(message=f"{about}: {d.message}") for d in refused.diagnostics)) from None
    # A number just beyond a bound is refused even if it would round to the bound as an `f32`.
    is_number = isinstance(sent, int | float) and isinstance(value, float)
    if fault := parameter.out_of_bounds(sent if is_number else value):
        raise refusal("action/out-of-bounds", f"{about} must {fault}", locate((key,)))
    return value


def _read(parameter: Parameter, sent: Json, locate: Locate) -> Json:
    """Read a sent value as a canonical one, or else as the form that its control or binding sends."""
    with suppress(Refused):
        return read_value(parameter.type, sent)
    return read_value(parameter.type, _from_client_form(parameter, sent), locate)


def _about(intent: Intent, parameter: Parameter) -> str:
    return f"`{intent.name}`: the parameter `{parameter.name}` (`{type_text(parameter.type)}`)"


def _from_client_form(parameter: Parameter, sent: Json) -> Json:
    """Turn what a binding or a control sends into the value that it stands for."""
    if not isinstance(parameter.source, Input):
        value = from_json_text(sent)
        return value if is_nested(value) else sent
    if parameter.source.choices:
        return choices.value(sent)
    widget = widget_of(parameter)
    default = parameter.source.default
    # An untouched control stands for its default, even one that it cannot show, such as an empty line.
    if default and jsontext.same(sent, widget.draft(default)):
        return default.value
    return widget.value(sent)
