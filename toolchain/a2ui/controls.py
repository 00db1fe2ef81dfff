"""One control of a form, with the checks that it brings to the form's button.

A control's own checks pass while it is blank, so that an untouched form shows no red.
That it must be filled is checked on the button alone, and said beside the button.
"""

from typing import NamedTuple

from toolchain.a2ui import checks
from toolchain.formats.jsontext import Json


class State(NamedTuple):
    """A state of one control: the expression that reads it, and the pattern of what that gives."""

    expression: str
    pattern: str

    @staticmethod
    def ticked(path: str, value: bool) -> "State":
        return State(f"${{{path}}}", str(value).lower())

    @staticmethod
    def picked(path: str, pattern: str) -> "State":
        # Clients write a list of one name as `a` or as `["a"]`.
        return State(f"${{{path}}}", rf'\[?"?(?:{pattern})"?\]?')

    @staticmethod
    def empty(path: str) -> "State":
        return State(f"${{required(value: ${{{path}}})}}", "false")


class Gate(NamedTuple):
    """The state in which a control counts, such as a variant's case being chosen."""

    state: State
    words: str


class Slot(NamedTuple):
    """Where a control goes."""

    id: str
    path: str
    label: str
    gate: Gate | None = None

    def inner(self, key: str, label: str | None = None, gate: Gate | None = None) -> "Slot":
        return Slot(f"{self.id}.{key[1:]}", f"{self.path}/{key}", label or self.label, gate or self.gate)


class Control(NamedTuple):
    slot: Slot
    component: Json
    checks: list[Json]
    """What the button must check for this control."""
    required: bool

    def entry(self, draft: Json) -> Json:
        """Find what the control holds in its input's draft, whose own key starts the slot's path."""
        for key in self.slot.path.split("/")[1:]:
            draft = draft.get(key) if isinstance(draft, dict) else None
        return draft


def control(
    kind: str, slot: Slot, *own: Json, required: bool = False, blank: State | None = None, **properties: Json
) -> Control:
    """Make a control with its `own` checks. It is `blank` in that state, or else while it is empty."""
    shown = list(own)
    filled = checks.filled(slot.path)
    if slot.gate:
        counts = slot.gate.state
        blank = blank or State.empty(slot.path)
        both = f"{counts.expression}:{blank.expression}"
        filled = checks.negated(checks.spells(both, f"^{counts.pattern}:{blank.pattern}$"))
        kept = checks.spells(both, f"^{counts.pattern}:|:{blank.pattern}$")
        shown.append(checks.check(kept, f"Clear this: it counts only if {slot.gate.words}"))
    component = {"id": slot.id, "component": kind, "label": slot.label, "value": {"path": slot.path}}
    component |= properties | ({"checks": shown} if shown else {})
    demands = [checks.check(filled, f"{slot.label} is required")] if required else []
    return Control(slot, component, demands + shown, required)
