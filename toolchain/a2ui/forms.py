"""The components of intents: buttons, the forms around them, and the dialogs that hold closed forms."""

from collections.abc import Iterator
from itertools import groupby

from toolchain.a2ui import checks, choices, drafts
from toolchain.a2ui.canvas import Canvas
from toolchain.a2ui.controls import Control, Slot, control
from toolchain.a2ui.display import humanized
from toolchain.a2ui.inputs import widget_of
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Constant, Input, Intent, Parameter, Section, Surface

# A Row does not wrap, so longer runs are broken up.
BUTTONS_IN_A_ROW = 4
CONTROLS_IN_A_ROW = 2
SURE = "Tick to confirm"

# A Button must have an action. This one runs in the client, so that opening a dialog sends nothing.
_NO_ACTION = {"functionCall": checks.call("not", value=True)}


def input_slot(intent: Intent, parameter: Parameter, base: str = "") -> Slot:
    """Give an input its id, its path in the data model and its label."""
    label = parameter.label or humanized(parameter.name)
    return Slot(f"input.{intent.name}.{parameter.name}", f"{base}{drafts.PARAMETER}{parameter.name}", label)


def confirmation_id(intent: Intent) -> str:
    return f"intent.{intent.name}.sure"


class Forms:
    """Adds intents to a canvas. `base` is the data path that they bind under."""

    def __init__(self, canvas: Canvas, surface: Surface) -> None:
        self.canvas = canvas
        self.surface = surface

    def intents(self, section: Section, base: str) -> Iterator[str]:
        """Add a section's intents. Each open form stands alone, and neighbouring buttons share a Row."""
        made = [self.intent(self.surface.intents[name], section, base) for name in section.intents]
        in_a_row = len(made) if section.table else BUTTONS_IN_A_ROW
        for is_open_form, group in groupby(made, key=lambda pair: pair[1]):
            run = [id for id, _ in group]
            if is_open_form:
                yield from run
                continue
            for start in range(0, len(run), in_a_row):
                yield self.canvas.add(f"row.{run[start]}", "Row", children=run[start : start + in_a_row])

    def intent(self, intent: Intent, section: Section, around: str) -> tuple[str, bool]:
        """Add an intent. Return its id, and whether it is an open form and not just a button."""
        path = f"{around}{drafts.INTENT}{intent.name}"
        base = "" if intent.when else f"{path}/"
        controls = list(self.controls(intent, f"{base}{drafts.DRAFT}/"))
        is_closed = self.is_closed(intent, section, len(controls))
        is_open_form = bool(controls) and not is_closed
        if is_closed:
            whole = self.dialog(intent, section, base, controls)
        elif controls:
            whole = self.open_form(intent, section, base, controls)
        else:
            whole = self.button(intent, section, base, controls)
        if intent.when:
            # A Column takes the whole width, which would push a lone button away from its neighbours.
            container = "Column" if is_open_form else "Row"
            whole = self.canvas.repeat(f"intent.{intent.name}.when", whole, path, container)
        return whole, is_open_form

    def is_closed(self, intent: Intent, section: Section, controls: int) -> bool:
        """Decide whether an intent goes into a dialog, which keeps rows short and a table's on one line."""
        if intent.confirm or (section.table and controls):
            return True
        is_in_row = any(around.collection for around in self.surface.scopes[section.name])
        return is_in_row and controls > CONTROLS_IN_A_ROW

    def controls(self, intent: Intent, base: str) -> Iterator[Control]:
        for parameter in intent.context:
            if not isinstance(parameter.source, Input):
                continue
            slot = input_slot(intent, parameter, base)
            if parameter.source.choices:
                yield choices.picker(self.canvas, slot)
            else:
                yield from widget_of(parameter).controls(slot)
        if intent.confirm:
            # A dialog stays open after its button is pressed, and may then be over another row.
            # New data clears this box, so one more click cannot act on that row.
            slot = Slot(confirmation_id(intent), base + drafts.SURE, SURE)
            box = control("CheckBox", slot)
            yield box._replace(checks=[checks.check({"path": slot.path}, SURE)])

    def open_form(self, intent: Intent, section: Section, base: str, controls: list[Control]) -> str:
        id = f"intent.{intent.name}"
        button = self.button(intent, section, base, controls)
        if len(controls) > CONTROLS_IN_A_ROW:
            return self.canvas.add(f"{id}.form", "Column", children=self.stacked(id, controls, button))
        for part in controls:
            # A CheckBox keeps its own width, and so stays beside the control that it switches on.
            weight = {} if part.component["component"] == "CheckBox" else {"weight": 1}
            self.canvas.made.append(part.component | weight)
        line = [*(part.slot.id for part in controls), button]
        form = self.canvas.add(f"{id}.form", "Row", children=line, align="end")
        notes = self.notes(id, controls)
        return self.canvas.add(f"{id}.noted", "Column", children=[form, *notes]) if notes else form

    def dialog(self, intent: Intent, section: Section, base: str, controls: list[Control]) -> str:
        id = f"intent.{intent.name}"
        children = [self.canvas.label(f"{id}.heading", intent.label, "h4")]
        if title := section.row_title:
            children.append(self.canvas.shown(f"{id}.subject", title, base + drafts.SUBJECT))
        if intent.confirm:
            children.append(self.canvas.label(f"{id}.confirm", intent.confirm))
        children += self.stacked(
            id, controls, self.button(intent, section, base, controls, variant="primary")
        )
        trigger = self.canvas.add(
            f"{id}.open",
            "Button",
            child=self.canvas.label(f"{id}.open.label", f"{intent.label.removesuffix('…')}…"),
            action=_NO_ACTION,
            **_spoken(intent, section, base),
        )
        form = self.canvas.add(f"{id}.form", "Column", children=children)
        return self.canvas.add(f"{id}.dialog", "Modal", trigger=trigger, content=form)

    def stacked(self, id: str, controls: list[Control], button: str) -> list[str]:
        """Add controls that stand one under another, above their notes and their button."""
        self.canvas.made += [part.component for part in controls]
        send = self.canvas.add(f"{id}.send", "Row", children=[button])
        return [*(part.slot.id for part in controls), *self.notes(id, controls), send]

    def notes(self, id: str, controls: list[Control]) -> list[str]:
        """Add the reasons for a disabled button that no control shows by itself."""
        required: dict[str, list[str]] = {}
        for slot in (part.slot for part in controls if part.required):
            required.setdefault(f" if {slot.gate.words}" if slot.gate else "", []).append(slot.label)
        notes = [f"Required{when}: {'; '.join(labels)}" for when, labels in required.items()]
        # The official renderer draws no message under a ChoicePicker.
        for part in controls:
            if part.slot.gate and part.component["component"] == "ChoicePicker":
                notes.append(f"Pick nothing under “{part.slot.label}” unless {part.slot.gate.words}")
        return [self.canvas.label(f"{id}.note-{index}", note, "caption") for index, note in enumerate(notes)]

    def button(
        self, intent: Intent, section: Section, base: str, controls: list[Control], **more: Json
    ) -> str:
        id = f"intent.{intent.name}"
        context = {
            drafts.context_key(parameter.name): {"path": base + drafts.path_of(parameter)}
            for parameter in intent.context
            if not isinstance(parameter.source, Constant)
        }
        demands = [check for part in controls for check in part.checks]
        return self.canvas.add(
            id,
            "Button",
            child=self.canvas.label(f"{id}.label", intent.label),
            action={"event": {"name": intent.name, "context": context}},
            **more,
            **({"checks": demands} if demands else {}),
            **_spoken(intent, section, base),
        )


def _spoken(intent: Intent, section: Section, base: str) -> dict[str, Json]:
    """Make the property that tells a screen reader which row a button is for, and what it does."""
    spoken: dict[str, Json] = {}
    if section.row_title:
        spoken["label"] = {"path": base + drafts.SPOKEN}
    if intent.meaning:
        spoken["description"] = intent.meaning
    return {"accessibility": spoken} if spoken else {}
