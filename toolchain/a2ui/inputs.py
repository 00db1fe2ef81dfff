"""The control for each type of input, and the form in which it sends its value.

A widget makes its components, the draft that seeds them, and the value behind what
they send. Keeping the three together keeps `act` the inverse of `lower`. A draft's keys
start with `_`, as no name does, so a draft cannot be taken for a value.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from toolchain.a2ui.display import NONE, humanized
from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Constant
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant

# Each level of a form adds a level to the data model, whose depth the client limits.
MAX_FORM_DEPTH = 4


@dataclass(frozen=True)
class Slot:
    """Where a control goes. In a branch that may not be chosen, `needed` is false."""

    id: str
    path: str
    label: str
    needed: bool = True

    def inner(self, key: str, label: str, *, needed: bool = True) -> "Slot":
        return Slot(f"{self.id}.{key[1:]}", f"{self.path}/{key}", label, self.needed and needed)


class Widget(ABC):
    @abstractmethod
    def controls(self, slot: Slot) -> Iterator[Json]:
        """Make the components, bound to the slot's path."""

    @abstractmethod
    def draft(self, given: Constant | None) -> Json:
        """Make what the controls hold when they show `given`, or when they are blank."""

    @abstractmethod
    def value(self, sent: Json) -> Json:
        """Turn a draft into its value. Anything else comes back as it is, for the type check to refuse."""


def widget_for(type: Type, depth: int = 0) -> Widget:
    """Choose the widget for a type. What no form can hold is typed in as JSON."""
    match type:
        case Primitive("bool"):
            return _CheckBox()
        case Primitive():
            return _Text(type, optional=False)
        case Option(Primitive() as item) if item not in (types.BOOL, types.STRING):
            return _Text(item, optional=True)
        case Enum():
            return _Choice(type.names)
        case Option(Enum(names)):
            return _Choice((NONE, *names))
        case Flags():
            return _Flags(type.names)
        case List(Primitive() as item) if item.name not in ("bool", "char"):
            return _Lines(item)
        case Option() if depth < MAX_FORM_DEPTH:
            return _Optional(widget_for(type.item, depth + 1), wrapped=isinstance(type.item, Option))
        case Record() if depth < MAX_FORM_DEPTH:
            return _Group({name: widget_for(item, depth + 1) for name, item in type.fields})
        case Tuple() if depth < MAX_FORM_DEPTH:
            return _Group({index: widget_for(item, depth + 1) for index, item in enumerate(type.items)})
        case Variant() | Result() if depth < MAX_FORM_DEPTH:
            return _Cases({name: widget_for(item, depth + 1) if item else None for name, item in type.cases})
        case _:
            return _JsonText(type)


def from_json_text(sent: Json) -> Json:
    """Parse a string that holds JSON. Anything else comes back as it is."""
    if not isinstance(sent, str):
        return sent
    try:
        return jsontext.Document(sent.encode(errors="surrogatepass")).value
    except Refused:
        return sent


_WHOLE = r"-?\d{1,40}"
_REAL = r"-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"


def _control(component: str, slot: Slot, *checks: Json, **more: Json) -> Json:
    control = {
        "id": slot.id,
        "component": component,
        "label": slot.label,
        "value": {"path": slot.path},
        **more,
    }
    return control | {"checks": list(checks)} if checks else control


def _check(call: str, slot: Slot, message: str, **arguments: Json) -> Json:
    condition = {"call": call, "args": {"value": {"path": slot.path}, **arguments}, "returnType": "boolean"}
    return {"condition": condition, "message": message}


def _typed(type: Primitive, text: str) -> Json:
    """Read typed text as a number, if the type is one and the text spells one."""
    if type.name in types.INTEGERS and re.fullmatch(_WHOLE, text, re.ASCII):
        return int(text)
    if type.name in types.FLOATS and re.fullmatch(_REAL, text, re.ASCII):
        return float(text)
    return text


def _spelled(value: Json) -> str:
    return jsontext.number_text(value) if isinstance(value, float) else str(value)


def _number_check(type: Primitive, slot: Slot, required: bool) -> Json:
    """Make the check that a text field holds a number of this type."""
    if span := types.INTEGERS.get(type.name):
        least, most = span[0], span[-1]
        message = f"A whole number from {least} to {most}"
        pattern = f"-?(?:{_up_to(most)})|{least}" if least else _up_to(most)
    else:
        message = "A number"
        pattern = _REAL
    return _check("regex", slot, message, pattern=f"^(?:{pattern})$" if required else f"^(?:{pattern})?$")


def _up_to(most: int) -> str:
    """Make a pattern for the numbers from 0 to `most`.

    The client limits a pattern's length, so for 64 bits the pattern only counts digits.
    """
    digits = str(most)
    if len(digits) > 10:
        return rf"\d{{1,{len(digits)}}}"
    branches = [rf"\d{{1,{len(digits) - 1}}}", digits]
    for place, digit in enumerate(digits):
        if digit != "0":
            rest = len(digits) - place - 1
            branches.append(f"{digits[:place]}[0-{int(digit) - 1}]" + (rf"\d{{{rest}}}" if rest else ""))
    return "|".join(branches)


class _CheckBox(Widget):
    def controls(self, slot: Slot) -> Iterator[Json]:
        yield _control("CheckBox", slot)

    def draft(self, given: Constant | None) -> Json:
        return bool(given and given.value)

    def value(self, sent: Json) -> Json:
        return sent


@dataclass
class _Text(Widget):
    """A text field. A number gets `shortText` too, because the `number` variant loses keystrokes."""

    type: Primitive
    optional: bool

    def controls(self, slot: Slot) -> Iterator[Json]:
        required = slot.needed and not self.optional
        checks = []
        if self.type.name == "char":
            # Older clients count an emoji as two.
            checks = [_check("length", slot, "One character", min=int(required), max=2)]
        elif self.type != types.STRING:
            checks = [_number_check(self.type, slot, required)]
        yield _control("TextField", slot, *checks, variant="shortText")

    def draft(self, given: Constant | None) -> Json:
        return "" if given is None or given.value is None else _spelled(given.value)

    def value(self, sent: Json) -> Json:
        if not isinstance(sent, str):
            return sent
        return None if self.optional and not sent else _typed(self.type, sent)


@dataclass
class _Lines(Widget):
    item: Primitive

    def controls(self, slot: Slot) -> Iterator[Json]:
        # It has no check, because the client's regex fails any text longer than 4,096 characters.
        yield _control("TextField", slot, label=f"{slot.label} (one a line)", variant="longText")

    def draft(self, given: Constant | None) -> Json:
        return "\n".join(map(_spelled, given.value)) if given else ""

    def value(self, sent: Json) -> Json:
        if not isinstance(sent, str):
            return sent
        return [_typed(self.item, line) for line in re.split(r"\r?\n", sent) if line]


@dataclass
class _JsonText(Widget):
    type: Type

    def controls(self, slot: Slot) -> Iterator[Json]:
        checks = [_check("required", slot, "A JSON value")] if slot.needed else []
        label = f"{slot.label} (JSON: {types.type_text(self.type)})"
        yield _control("TextField", slot, *checks, label=label, variant="longText")

    def draft(self, given: Constant | None) -> Json:
        if given:
            return jsontext.inline(given.value)
        return {List: "[]", Option: "null"}.get(type(self.type), "")

    def value(self, sent: Json) -> Json:
        return from_json_text(sent)


@dataclass
class _Choice(Widget):
    names: tuple[str, ...]

    def controls(self, slot: Slot) -> Iterator[Json]:
        checks = [_check("required", slot, "Choose one")] if slot.needed and NONE not in self.names else []
        yield _picker(slot, self.names, "mutuallyExclusive", *checks)

    def draft(self, given: Constant | None) -> Json:
        if given and given.value:
            return [given.value]
        return [NONE] if NONE in self.names else []

    def value(self, sent: Json) -> Json:
        if NONE in self.names and sent in ([], [NONE]):
            return None
        return sent[0] if isinstance(sent, list) and len(sent) == 1 and isinstance(sent[0], str) else sent


@dataclass
class _Flags(Widget):
    names: tuple[str, ...]

    def controls(self, slot: Slot) -> Iterator[Json]:
        yield _picker(slot, self.names, "multipleSelection")

    def draft(self, given: Constant | None) -> Json:
        return given.value if given else []

    def value(self, sent: Json) -> Json:
        return sent


def _picker(slot: Slot, names: tuple[str, ...], variant: str, *checks: Json) -> Json:
    options = [{"label": name, "value": name} for name in names]
    return _control("ChoicePicker", slot, *checks, variant=variant, displayStyle="chips", options=options)


@dataclass
class _Optional(Widget):
    """A tick box before the control, which keeps none apart from an empty or false value."""

    item: Widget
    wrapped: bool
    """True if the item is an option too, so that its value is written as `{"some": ...}`."""

    def controls(self, slot: Slot) -> Iterator[Json]:
        yield _control("CheckBox", slot.inner("_some", f"{slot.label}: set"))
        yield from self.item.controls(slot.inner("_value", slot.label, needed=False))

    def draft(self, given: Constant | None) -> Json:
        if given is None or given.value is None:
            return {"_some": False, "_value": self.item.draft(None)}
        inner = Constant(given.value["some"]) if self.wrapped else given
        return {"_some": True, "_value": self.item.draft(inner)}

    def value(self, sent: Json) -> Json:
        is_draft = isinstance(sent, dict) and sent.keys() == {"_some", "_value"}
        if not (is_draft and isinstance(sent["_some"], bool)):
            return sent
        if not sent["_some"]:
            return None
        value = self.item.value(sent["_value"])
        if self.wrapped:
            return {"some": value}
        # A ticked box must not come out as none.
        return sent if value is None else value


@dataclass
class _Group(Widget):
    """One control for each field of a record, or for each place of a tuple."""

    parts: dict[Json, Widget]

    def controls(self, slot: Slot) -> Iterator[Json]:
        for key, part in self.parts.items():
            name = key + 1 if isinstance(key, int) else humanized(key)
            yield from part.controls(slot.inner(f"_{key}", f"{slot.label}: {name}"))

    def draft(self, given: Constant | None) -> Json:
        return {
            f"_{key}": part.draft(given and Constant(given.value[key])) for key, part in self.parts.items()
        }

    def value(self, sent: Json) -> Json:
        if not isinstance(sent, dict) or sent.keys() != {f"_{key}" for key in self.parts}:
            return sent
        values = {key: part.value(sent[f"_{key}"]) for key, part in self.parts.items()}
        is_tuple = 0 in self.parts
        return list(values.values()) if is_tuple else values


class _Cases(Widget):
    """A choice of case, then the controls of every payload: A2UI cannot show them by the choice."""

    def __init__(self, cases: dict[str, Widget | None]) -> None:
        self.choice = _Choice(tuple(cases))
        self.payloads = {name: payload for name, payload in cases.items() if payload}

    def controls(self, slot: Slot) -> Iterator[Json]:
        yield from self.choice.controls(slot.inner("_case", slot.label))
        for name, payload in self.payloads.items():
            yield from payload.controls(slot.inner(f"_if_{name}", f"{slot.label}, if {name}", needed=False))

    def draft(self, given: Constant | None) -> Json:
        chosen = given.value if given else {}
        drafts = {
            f"_if_{name}": payload.draft(Constant(chosen[name]) if name in chosen else None)
            for name, payload in self.payloads.items()
        }
        return {"_case": list(chosen), **drafts}

    def value(self, sent: Json) -> Json:
        if not isinstance(sent, dict) or sent.keys() != {"_case", *(f"_if_{name}" for name in self.payloads)}:
            return sent
        if not isinstance(name := self.choice.value(sent["_case"]), str):
            return sent
        return {name: self.payloads[name].value(sent[f"_if_{name}"]) if name in self.payloads else None}
