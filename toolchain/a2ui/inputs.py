"""The controls for each type of input, and the form in which they send its value.

A widget makes its components, the draft that seeds them, and the value behind what
they send. Keeping the three together keeps `act` the inverse of `lower`. A draft's keys
start with `_`, as no name does, so a draft cannot be taken for a value.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from toolchain.a2ui import checks
from toolchain.a2ui.controls import Control, Gate, Slot, State, control
from toolchain.a2ui.display import NONE, case_text, humanized
from toolchain.a2ui.numerals import Numeral, Timestamp
from toolchain.base.diagnostics import Refused
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Constant, Input, Parameter, without_option
from toolchain.wit import types
from toolchain.wit.types import Enum, Flags, List, Option, Primitive, Record, Result, Tuple, Type, Variant

# Each level of a form adds a level to the data model, whose depth the client limits.
MAX_FORM_DEPTH = 4

_TEXT_VARIANTS = {"multiline": "longText", "code": "longText", "secret": "obscured"}
_HINTS = {"percent": "%", "bytes": "bytes", "timestamp": "YYYY-MM-DD hh:mm, UTC"}


class Unused(Exception):
    """Something was entered in a control that does not count. The argument says when it would."""


class Widget(ABC):
    """Edits one value. Widgets are never compared or printed, and each generated method slows every start."""

    @abstractmethod
    def controls(self, slot: Slot) -> Iterator[Control]:
        """Make the controls, bound to the slot's path."""

    @abstractmethod
    def draft(self, given: Constant | None) -> Json:
        """Make what the controls hold when they show `given`, or when they are blank."""

    @abstractmethod
    def value(self, sent: Json) -> Json:
        """Turn a draft into its value. Anything else comes back as it is, for the type check to refuse."""

    def is_filled(self, sent: Json) -> bool:
        entries = (part.entry(sent) for part in self.controls(Slot("", "", "")))
        return any(entry and entry != [NONE] for entry in entries)


def widget_of(parameter: Parameter) -> Widget:
    """Choose the widget for an input that is not picked from data."""
    widget = _widget(parameter.type, parameter)
    is_scaled = parameter.decimals or parameter.format in ("percent", "timestamp")
    return _Scaled(widget) if is_scaled else widget


def from_json_text(sent: Json) -> Json:
    """Parse a string that holds JSON. Anything else comes back as it is."""
    if not isinstance(sent, str):
        return sent
    try:
        return jsontext.Document(sent.encode(errors="surrogatepass")).value
    except Refused:
        return sent


def _widget(type: Type, parameter: Parameter, depth: int = 0) -> Widget:
    """Choose the widget for an input's type, or for a part of it. What no form can hold is typed as JSON."""

    def inner(part: Type) -> Widget:
        return _widget(part, parameter, depth + 1)

    style = parameter if type in (parameter.type, without_option(parameter.type)) else None
    optional = isinstance(type, Option)
    item = without_option(type)
    match type:
        case Primitive("bool"):
            return _CheckBox()
        case Primitive("string"):
            return _Text(style, optional=False)
        case Option(Primitive("string")):
            return _OptionalText(_Text(style, optional=True))
        case Primitive("char") | Option(Primitive("char")):
            return _Character(optional)
        case _ if isinstance(item, Primitive) and item != types.BOOL:
            hint = (style.unit or _HINTS.get(style.format or "")) if style else None
            return _Number(_numeral(item, style), optional, hint)
        case Enum(names) | Option(Enum(names)):
            return _Choice(names, style, optional)
        case Flags():
            return _Flags(type.names, style)
        case List(Primitive("string")) if isinstance(parameter.source, Input) and parameter.source.initial:
            return _RowLines(_Lines(None))
        case List(Primitive() as line) if line.name not in ("bool", "char"):
            return _Lines(None if line == types.STRING else Numeral(line))
        case Option() if depth < MAX_FORM_DEPTH:
            return _Optional(inner(item), wrapped=isinstance(item, Option))
        case Record() if depth < MAX_FORM_DEPTH:
            return _Group({name: inner(part) for name, part in type.fields})
        case Tuple() if depth < MAX_FORM_DEPTH:
            return _Group({index: inner(part) for index, part in enumerate(type.items)})
        case Variant() | Result() if depth < MAX_FORM_DEPTH:
            choice = _Choice(tuple(name for name, _ in type.cases), style, optional=False)
            return _Cases(choice, {name: inner(part) for name, part in type.cases if part})
        case _:
            return _JsonText(type)


def _numeral(type: Primitive, style: Parameter | None) -> Numeral:
    if style is None:
        return Numeral(type)
    if style.format == "timestamp":
        return Timestamp(type)
    places = -2 if style.format == "percent" else style.decimals or 0
    return Numeral(type, places, style.min, style.max)


class _CheckBox(Widget):
    def controls(self, slot: Slot) -> Iterator[Control]:
        yield control("CheckBox", slot, blank=State.ticked(slot.path, False))

    def draft(self, given: Constant | None) -> Json:
        return bool(given and given.value)

    def value(self, sent: Json) -> Json:
        return sent


@dataclass(eq=False, repr=False)
class _Text(Widget):
    """A string, in a text field or a date picker."""

    style: Parameter | None
    optional: bool

    def controls(self, slot: Slot) -> Iterator[Control]:
        style = self.style
        own = []
        if style and style.min and style.min > 1:
            long_enough = checks.negated(checks.length(slot.path, 1, int(style.min) - 1))
            own.append(checks.check(long_enough, f"At least {style.min} characters"))
        if style and style.max is not None:
            short_enough = checks.length(slot.path, 0, int(style.max))
            own.append(checks.check(short_enough, f"At most {style.max} characters"))
        if style and style.spelling:
            spelled = checks.matches(slot.path, f"^(?:{style.spelling.pattern})?$")
            own.append(checks.check(spelled, f"A {style.spelling.words}"))
        required = bool(style and (style.min or style.spelling)) and not self.optional
        format = style.format if style else None
        if format == "date":
            yield control("DateTimeInput", slot, *own, required=required, enableDate=True, enableTime=False)
        else:
            variant = _TEXT_VARIANTS.get(format or "", "shortText")
            yield control("TextField", slot, *own, required=required, variant=variant)

    def draft(self, given: Constant | None) -> Json:
        return (given.value or "") if given else ""

    def value(self, sent: Json) -> Json:
        return sent


@dataclass(eq=False, repr=False)
class _OptionalText(Widget):
    """A text field that is none while it is blank. `_some` is true only for a seed of empty text."""

    text: _Text

    def controls(self, slot: Slot) -> Iterator[Control]:
        return self.text.controls(slot.inner("_value"))

    def draft(self, given: Constant | None) -> Json:
        return {"_some": given == Constant(""), "_value": self.text.draft(given)}

    def value(self, sent: Json) -> Json:
        match sent:
            case {"_some": bool(some), "_value": str(text), **rest} if not rest:
                return text if text or some else None
        return sent


@dataclass(eq=False, repr=False)
class _Character(Widget):
    """A text field for one character."""

    optional: bool

    def controls(self, slot: Slot) -> Iterator[Control]:
        # Older clients count an emoji as two, so two are too many only if one of them is no half of an emoji.
        longer = checks.matches(slot.path, r"^[\u0000-\ud7ff][\s\S]|[\s\S][\u0000-\ud7ff]|^[\s\S]{3}")
        own = checks.check(checks.negated(longer), "One character")
        yield control("TextField", slot, own, required=not self.optional, variant="shortText")

    def draft(self, given: Constant | None) -> Json:
        return (given.value or "") if given else ""

    def value(self, sent: Json) -> Json:
        return None if self.optional and sent == "" else sent


@dataclass(eq=False, repr=False)
class _Number(Widget):
    """A `shortText` field, because the `number` variant loses keystrokes."""

    numeral: Numeral
    optional: bool
    hint: str | None

    def controls(self, slot: Slot) -> Iterator[Control]:
        label = f"{slot.label} ({self.hint})" if self.hint else slot.label
        own = self.numeral.checks(slot.path)
        yield control("TextField", slot, *own, required=not self.optional, label=label, variant="shortText")

    def draft(self, given: Constant | None) -> Json:
        return "" if given is None or given.value is None else self.numeral.text(given.value)

    def value(self, sent: Json) -> Json:
        if not isinstance(sent, str):
            return sent
        return None if self.optional and not sent else self.numeral.value(sent)


@dataclass(eq=False, repr=False)
class _Lines(Widget):
    """A list of strings, or else of numbers, with one item on each line."""

    numeral: Numeral | None

    def controls(self, slot: Slot) -> Iterator[Control]:
        own = []
        if self.numeral:
            # The client's regex fails any long text, so the check looks for a fault and is negated.
            stray = r"[^\d\r\n.eE+-]" if self.numeral.type.name in types.FLOATS else r"[^\d\r\n-]"
            faultless = checks.negated(checks.matches(slot.path, stray))
            own.append(checks.check(faultless, f"{self.numeral.wanted} on each line"))
        yield control("TextField", slot, *own, label=f"{slot.label} (one a line)", variant="longText")

    def draft(self, given: Constant | None) -> Json:
        return "\n".join(map(self.numeral.text if self.numeral else str, given.value)) if given else ""

    def value(self, sent: Json) -> Json:
        if not isinstance(sent, str):
            return sent
        lines = re.split(r"\r?\n", sent)
        if self.numeral:
            return [self.numeral.value(line) for line in lines if line]
        # The last line end closes its line, and starts no other.
        return lines if lines[-1] else lines[:-1]


@dataclass(eq=False, repr=False)
class _JsonText(Widget):
    """Any value that no form can hold, typed as JSON."""

    type: Type

    def controls(self, slot: Slot) -> Iterator[Control]:
        label = f"{slot.label} (JSON: {types.type_text(self.type)})"
        required = not isinstance(self.type, List | Option)
        yield control("TextField", slot, required=required, label=label, variant="longText")

    def draft(self, given: Constant | None) -> Json:
        return jsontext.inline(given.value) if given else ""

    def value(self, sent: Json) -> Json:
        if sent == "" and isinstance(self.type, List | Option):
            return [] if isinstance(self.type, List) else None
        return from_json_text(sent)


@dataclass(eq=False, repr=False)
class _Scaled(Widget):
    """A number whose text is not its value. Typed `5` may be 500, while an agent's `"5"` is 5."""

    number: Widget

    def controls(self, slot: Slot) -> Iterator[Control]:
        return self.number.controls(slot.inner("_text"))

    def draft(self, given: Constant | None) -> Json:
        return {"_text": self.number.draft(given)}

    def value(self, sent: Json) -> Json:
        match sent:
            case {"_text": str(text), **rest} if not rest:
                value = self.number.value(text)
                # Digits that are no valid text here would still pass as a 64-bit integer.
                return sent if value == text and text.lstrip("-").isdigit() else value
        return sent


@dataclass(eq=False, repr=False)
class _RowLines(Widget):
    """Lines that start from a row's own list. It travels with them, since an item may hold a line end."""

    lines: _Lines

    def controls(self, slot: Slot) -> Iterator[Control]:
        return self.lines.controls(slot.inner("_text"))

    def draft(self, given: Constant | None) -> Json:
        return {"_text": self.lines.draft(given), "_items": given.value if given else []}

    def value(self, sent: Json) -> Json:
        match sent:
            case {"_text": str(text), "_items": list(items), **rest} if not rest:
                return items if text == self.lines.draft(Constant(items)) else self.lines.value(text)
        return sent


@dataclass(eq=False, repr=False)
class _Choice(Widget):
    """One of some names, picked from chips."""

    names: tuple[str, ...]
    style: Parameter | None
    optional: bool

    def controls(self, slot: Slot) -> Iterator[Control]:
        # A single choice cannot be cleared, so one that may have to be blank gets an entry for that.
        clearable = self.optional or slot.gate
        names = (NONE, *self.names) if clearable else self.names
        source = self.style.source if self.style else None
        always_picked = not clearable and isinstance(source, Input) and (source.default or source.initial)
        yield control(
            "ChoicePicker",
            slot,
            required=not (self.optional or always_picked),
            blank=State.picked(slot.path, r"\(none\)|"),
            **_chips(names, self.style, "mutuallyExclusive"),
        )

    def draft(self, given: Constant | None) -> Json:
        if given and given.value:
            return [given.value]
        return [NONE] if self.optional else []

    def value(self, sent: Json) -> Json:
        if self.optional and sent in ([], [NONE]):
            return None
        return sent[0] if isinstance(sent, list) and len(sent) == 1 and isinstance(sent[0], str) else sent


@dataclass(eq=False, repr=False)
class _Flags(Widget):
    """Any of some names, picked from chips."""

    names: tuple[str, ...]
    style: Parameter | None

    def controls(self, slot: Slot) -> Iterator[Control]:
        yield control("ChoicePicker", slot, **_chips(self.names, self.style, "multipleSelection"))

    def draft(self, given: Constant | None) -> Json:
        return given.value if given else []

    def value(self, sent: Json) -> Json:
        return sent


def _chips(names: tuple[str, ...], style: Parameter | None, variant: str) -> dict[str, Json]:
    options = [{"label": case_text(name, style), "value": name} for name in names]
    return {"variant": variant, "displayStyle": "chips", "options": options}


@dataclass(eq=False, repr=False)
class _Optional(Widget):
    """A tick box before the controls, which keeps none apart from an empty or false value."""

    item: Widget
    wrapped: bool
    """True if the item is an option too, so that its value is written as `{"some": ...}`."""

    def controls(self, slot: Slot) -> Iterator[Control]:
        box = slot.inner("_some", f"{slot.label}: set")
        yield from _CheckBox().controls(box)
        gate = Gate(State.ticked(box.path, True), f"“{box.label}” is ticked")
        yield from self.item.controls(slot.inner("_value", gate=gate))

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
            if self.item.is_filled(sent["_value"]):
                raise Unused("its box is ticked")
            return None
        value = self.item.value(sent["_value"])
        if self.wrapped:
            return {"some": value}
        # A ticked box must not come out as none.
        return sent if value is None else value


@dataclass(eq=False, repr=False)
class _Group(Widget):
    """One control for each field of a record, or for each place of a tuple."""

    parts: dict[Json, Widget]

    def controls(self, slot: Slot) -> Iterator[Control]:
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


@dataclass(eq=False, repr=False)
class _Cases(Widget):
    """A choice of case, then the controls of every payload: A2UI cannot show them by the choice."""

    choice: _Choice
    payloads: dict[str, Widget]

    def controls(self, slot: Slot) -> Iterator[Control]:
        case = slot.inner("_case")
        yield from self.choice.controls(case)
        for name, payload in self.payloads.items():
            label = case_text(name, self.choice.style)
            gate = Gate(State.picked(case.path, name), f"“{slot.label}” is {label}")
            yield from payload.controls(slot.inner(f"_if_{name}", f"{slot.label}, if {label}", gate))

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
        for other, payload in self.payloads.items():
            if other != name and payload.is_filled(sent[f"_if_{other}"]):
                raise Unused(f"the case `{other}` is chosen")
        return {name: self.payloads[name].value(sent[f"_if_{name}"]) if name in self.payloads else None}
