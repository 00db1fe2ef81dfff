"""An input that is picked from a list in the data.

A ChoicePicker's options are fixed, and only their labels can be bound. So there is one picker
for each length of list, and the draft draws the one that fits. A longer list gets tick boxes.
No check can reach into a picker that may not be drawn, so one entry is always picked.
"""

from toolchain.a2ui import checks
from toolchain.a2ui.canvas import Canvas
from toolchain.a2ui.controls import Control, Slot
from toolchain.a2ui.inputs import from_json_text
from toolchain.formats.jsontext import Json

MOST_CHIPS = 12
NOTHING = "There is nothing to choose from"


def picker(canvas: Canvas, slot: Slot) -> Control:
    """Add the pickers to the canvas, and return the control that holds them."""

    def branch(key: str, template: str) -> str:
        return canvas.repeat(f"{template}.when", template, f"{slot.path}/{key}")

    branches = [branch("_of_0", canvas.label(f"{slot.id}.of-0", NOTHING))]
    for count in range(1, MOST_CHIPS + 1):
        chips = canvas.add(
            f"{slot.id}.of-{count}",
            "ChoicePicker",
            value={"path": "_picked"},
            variant="mutuallyExclusive",
            displayStyle="chips",
            options=[{"label": {"path": f"_{index}"}, "value": str(index)} for index in range(count)],
            accessibility={"label": slot.label},
        )
        branches.append(branch(f"_of_{count}", chips))
    box = canvas.add(f"{slot.id}.box", "CheckBox", label={"path": "_label"}, value={"path": "_ticked"})
    branches.append(branch("_boxes", box))
    # An empty branch still claims a gap, which in a Row adds no height.
    children = [
        canvas.label(f"{slot.id}.label", slot.label, "caption"),
        canvas.lines(f"{slot.id}.note", f"{slot.path}/_note"),
        canvas.add(f"{slot.id}.entries", "Row", children=branches),
    ]
    component = {"id": slot.id, "component": "Column", "children": children}
    return Control(slot, component, [checks.check(checks.filled(f"{slot.path}/_values"), NOTHING)], False)


def draft(values: list[str], labels: list[str], picked: int) -> Json:
    """Make the draft that offers values, each as JSON text, under their labels."""
    is_long = len(values) > MOST_CHIPS
    chips = {"_picked": [str(picked)], **{f"_{index}": label for index, label in enumerate(labels)}}
    boxes = [{"_label": label, "_ticked": index == picked} for index, label in enumerate(labels)]
    return {
        "_values": values,
        **{f"_of_{count}": [chips] if count == len(values) else [] for count in range(MOST_CHIPS + 1)},
        "_boxes": boxes if is_long else [],
        "_note": ["Tick only one"] if is_long else [],
    }


def value(sent: Json) -> Json:
    """Find the one value that a draft has picked. Anything else comes back as it is."""
    match sent:
        case {"_values": list(values), "_boxes": list(boxes)}:
            picked = [str(index) for index, box in enumerate(boxes) if _is_ticked(box)]
            match sent.get(f"_of_{len(values)}"):
                case [{"_picked": list(chips)}]:
                    picked = chips
            for index, text in enumerate(values):
                if picked == [str(index)]:
                    return from_json_text(text)
    return sent


def _is_ticked(box: Json) -> bool:
    return isinstance(box, dict) and box.get("_ticked") is True
