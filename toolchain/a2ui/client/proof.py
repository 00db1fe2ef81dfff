"""Prove lowered messages in the real client: every button is pressed, and `act` must accept what it sends."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from toolchain.a2ui.actions import act
from toolchain.a2ui.choices import NOTHING
from toolchain.a2ui.client.messages import Payload
from toolchain.a2ui.client.player import play
from toolchain.a2ui.forms import confirmation_id, input_slot
from toolchain.a2ui.inputs import widget_of
from toolchain.a2ui.lower import Lowering
from toolchain.base.diagnostics import Findings, Place
from toolchain.formats.jsontext import Json, Pointer
from toolchain.surface.model import Constant, Input, Parameter, Surface
from toolchain.surface.samples import sample_value, within_bounds


def prove(
    screens: Sequence[tuple[Surface, Payload]], root: Path, lowering: Lowering, findings: Findings
) -> list[tuple[str, str]]:
    """Fill every input, press every button and check each action. Return each one's surface id and intent."""
    payloads = [replace(payload, fill=fill(surface)) for surface, payload in screens]
    results = play(payloads, root, catalog_id=lowering.catalog_id, markdown=not lowering.plain)
    pressed = []
    for (surface, payload), played in zip(screens, results, strict=True):
        findings.extend(played.diagnostics)
        disabled = zip(played.disabled, played.reasons, strict=True)
        # A button is rightly disabled while the data gives one of its inputs nothing to choose from.
        for id in dict.fromkeys(id for id, reasons in disabled if set(reasons) != {NOTHING}):
            message = f"the button `{id}` stays disabled although its inputs hold valid values"
            findings.error("golden/dead-button", message, payload.locate(()))
        for action in played.actions:
            pressed.append((surface.id, action["name"]))
            with findings.collecting():
                act(surface, action, partial(_whole, payload))
    return pressed


def filled_value(parameter: Parameter) -> Json:
    """Choose what `fill` enters for an input: its default, or else a sample within its bounds."""
    if isinstance(parameter.source, Input) and parameter.source.default:
        return parameter.source.default.value
    return within_bounds(parameter, sample_value(parameter.type, parameter.name))


def fill(surface: Surface) -> dict[str, Json]:
    """Work out what to enter into each control, by its component's id. A choice from data stays as it is."""
    entries: dict[str, Json] = {}
    for intent in surface.intents.values():
        if intent.confirm:
            entries[confirmation_id(intent)] = True
        for parameter in intent.context:
            if isinstance(parameter.source, Input) and not parameter.source.choices:
                widget = widget_of(parameter)
                draft = widget.draft(Constant(filled_value(parameter)))
                for control in widget.controls(input_slot(intent, parameter)):
                    entries[control.slot.id] = control.entry(draft)
    return entries


def _whole(payload: Payload, _: Pointer) -> Place:
    """Place a fault in an action at the messages that produced it, because the action is in no file."""
    return payload.locate(())
