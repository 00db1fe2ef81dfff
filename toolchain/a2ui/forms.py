"""The components of intents: buttons, and the forms around them."""

from collections.abc import Iterator
from itertools import groupby

from toolchain.a2ui import drafts
from toolchain.a2ui.actions import context_key
from toolchain.a2ui.canvas import Canvas
from toolchain.a2ui.display import humanized
from toolchain.a2ui.inputs import Slot, widget_for
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Constant, Input, Intent, Parameter, Section, Surface

# A Row does not wrap, so longer runs are broken up.
BUTTONS_IN_A_ROW = 4
CONTROLS_IN_A_ROW = 2


def input_slot(intent: Intent, parameter: Parameter, base: str = "") -> Slot:
    """Give an input its id, its path in the data model and its label."""
    label = parameter.label or humanized(parameter.name)
    return Slot(f"input.{intent.name}.{parameter.name}", f"{base}{drafts.PARAMETER}{parameter.name}", label)


class Forms:
    """Adds intents to a canvas. `base` is the data path that they bind under."""

    def __init__(self, canvas: Canvas, surface: Surface) -> None:
        self.canvas = canvas
        self.surface = surface

    def intents(self, section: Section, base: str) -> Iterator[str]:
        """Add a section's intents. Each form stands alone, and neighbouring buttons share a Row."""
        intents = (self.surface.intents[name] for name in section.intents)
        for is_form, group in groupby(intents, key=lambda intent: any(map(_is_input, intent.context))):
            run = [self.intent(intent, section, base) for intent in group]
            if is_form:
                yield from run
                continue
            for start in range(0, len(run), BUTTONS_IN_A_ROW):
                yield self.canvas.add(
                    f"row.{run[start]}", "Row", children=run[start : start + BUTTONS_IN_A_ROW]
                )

    def intent(self, intent: Intent, section: Section, around: str) -> str:
        id = f"intent.{intent.name}"
        path = f"{around}{drafts.INTENT}{intent.name}"
        base = "" if intent.when else f"{path}/"
        controls = [
            control
            for parameter in filter(_is_input, intent.context)
            for control in widget_for(parameter.type).controls(input_slot(intent, parameter, base))
        ]
        checks = [check for control in controls for check in control.get("checks", ())]
        whole = self.button(intent, section, base, checks)
        control_ids = [control["id"] for control in controls]
        if len(controls) > CONTROLS_IN_A_ROW:
            self.canvas.made += controls
            send = self.canvas.add(f"{id}.send", "Row", children=[whole])
            whole = self.canvas.add(f"{id}.form", "Column", children=[*control_ids, send])
        elif controls:
            # A CheckBox keeps its own width, and so stays beside the control that it switches on.
            for control in controls:
                self.canvas.made.append(
                    control if control["component"] == "CheckBox" else {**control, "weight": 1}
                )
            whole = self.canvas.add(f"{id}.form", "Row", children=[*control_ids, whole], align="end")
        if not intent.when:
            return whole
        # A Column takes the whole width, which would push a lone button away from its neighbours.
        return self.canvas.repeat(f"{id}.when", whole, path, "Column" if controls else "Row")

    def button(self, intent: Intent, section: Section, base: str, checks: list[Json]) -> str:
        id = f"intent.{intent.name}"
        context = {
            context_key(parameter.name): {"path": f"{base}{drafts.PARAMETER}{parameter.name}"}
            for parameter in intent.context
            if not isinstance(parameter.source, Constant)
        }
        spoken: dict[str, Json] = {}
        if drafts.row_title(section):
            spoken["label"] = {"path": base + drafts.SPOKEN}
        if intent.meaning:
            spoken["description"] = intent.meaning
        return self.canvas.add(
            id,
            "Button",
            child=self.canvas.label(f"{id}.label", intent.label),
            action={"event": {"name": intent.name, "context": context}},
            **({"checks": checks} if checks else {}),
            **({"accessibility": spoken} if spoken else {}),
        )


def _is_input(parameter: Parameter) -> bool:
    return isinstance(parameter.source, Input)
