"""How a surface changed, and whether a client written for the old one still works.

The plugin sends the data, so an old client is safe only if the data's type allows no new value.
The client sends an intent's context, so it is safe only if that type still allows every old value.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.attributes import attributes_of, stated
from toolchain.surface.calls import invocation_text, source_text
from toolchain.surface.data import MASK
from toolchain.surface.model import (
    Case,
    Constant,
    Field,
    Input,
    Intent,
    Parameter,
    Section,
    Surface,
    Target,
    without_option,
)
from toolchain.surface.writer import bounds_json
from toolchain.wit import types
from toolchain.wit.exports import CallName
from toolchain.wit.types import (
    Enum,
    Flags,
    List,
    Option,
    Primitive,
    Record,
    Result,
    Tuple,
    Type,
    Variant,
    type_text,
)

Level = Literal["breaking", "warning", "safe"]
Direction = Literal["data", "context"]
_Named = TypeVar("_Named", Section, Parameter)
_Part = TypeVar("_Part")

# The level of a change that lets a type hold more values, and of one that lets it hold fewer.
_WIDER: dict[Direction, Level] = {"data": "breaking", "context": "safe"}
_NARROWER: dict[Direction, Level] = {"data": "safe", "context": "breaking"}


class Change(NamedTuple):
    code: str
    level: Level
    subject: str
    """A path that starts with the id of a surface or a bundle."""
    message: str


def surface_changes(old: Surface, new: Surface) -> Iterator[Change]:
    yield from _attributes(old, new, new.id)
    yield from _members(_by_name(old.sections), _by_name(new.sections), f"{new.id}/data")
    for name in {**old.intents, **new.intents}:
        at = f"{new.id}/intents/{name}"
        if name not in new.intents:
            yield Change("diff/intent-removed", "breaking", at, f"the intent `{name}` was removed")
        elif name not in old.intents:
            yield Change("diff/intent-added", "safe", at, f"the intent `{name}` was added")
        else:
            yield from _intent(old.intents[name], new.intents[name], at)
            section = new.placements[name][-1].name
            if section != old.placements[name][-1].name:
                yield Change("diff/display-changed", "safe", at, f"its button moved to `{section}`")
    for name, scope in new.scopes.items():
        if name in old.scopes:
            yield from _order(old.scopes[name][-1].intents, scope[-1].intents, f"{new.id}/intents")


def are_swapped(old: Sequence[str], new: Sequence[str]) -> bool:
    """Whether a named argument took another's place. To move up for an added or removed one is no swap."""
    if len(old) == len(new):
        return any(before != after and before in new for before, after in zip(old, new, strict=True))
    return _are_reordered(old, new)


def _members(
    old: Mapping[str, Field | Section], new: Mapping[str, Field | Section], around: str
) -> Iterator[Change]:
    return _keyed(old, new, around, _member, added=lambda _: "safe")


def _keyed(
    old: Mapping[str, _Part],
    new: Mapping[str, _Part],
    around: str,
    compare: Callable[[_Part, _Part, str], Iterator[Change]],
    added: Callable[[_Part], Level],
) -> Iterator[Change]:
    """Compare the members of a section or the fields of a record. `added` gives the level of a new one."""
    for name in {**old, **new}:
        at = f"{around}/{name}"
        if name not in new:
            yield Change("diff/field-removed", "breaking", at, f"`{name}` was removed")
        elif name not in old:
            yield Change("diff/field-added", added(new[name]), at, f"`{name}` was added")
        else:
            yield from compare(old[name], new[name], at)
    yield from _order(list(old), list(new), around)


def _member(old: Field | Section, new: Field | Section, at: str) -> Iterator[Change]:
    yield from _attributes(old, new, at)
    if isinstance(old, Section) and isinstance(new, Section) and old.collection == new.collection:
        yield from _members(old.members, new.members, at)
    else:
        yield from _types(old.type, new.type, at, "data")
    if isinstance(old, Field) and isinstance(new, Field):
        yield from _style(old, new, at)


def _intent(old: Intent, new: Intent, at: str) -> Iterator[Change]:
    secrets = {parameter.name for parameter in new.context if parameter.format == "secret"}
    old = replace(old, context=tuple(_masked(it) if it.name in secrets else it for it in old.context))
    yield from _attributes(old, new, at)
    if old.when != new.when:
        yield _display_change("when", _target_json(new.when), at)
    if old.is_ != new.is_:
        yield _cases_shown(old, new, at)
    if old.confirm and not new.confirm:
        yield Change("diff/confirm-removed", "breaking", at, "it no longer asks a person to confirm")
    elif new.confirm and not old.confirm:
        yield Change("diff/confirm-added", "warning", at, "it now asks a person to confirm")
    elif old.confirm != new.confirm:
        yield _display_change("confirm", new.confirm, at)
    yield from _call(old, new, at)
    before = _by_name(old.context)
    after = _by_name(new.context)
    for name, parameter in {**before, **after}.items():
        here = f"{at}/{name}"
        if name in before and name in after:
            yield from _parameter(before[name], after[name], here)
        elif isinstance(parameter.source, Constant):
            message = f"the constant `{name}` was {'added' if name in after else 'removed'}"
            yield Change("diff/constant-changed", "warning", here, message)
        elif name in after:
            yield Change("diff/parameter-added", "breaking", here, f"clients must now send `{name}`")
        else:
            yield Change("diff/parameter-removed", "breaking", here, f"clients may no longer send `{name}`")


def _masked(parameter: Parameter) -> Parameter:
    """Mask the constant or the default that a parameter had before it became a secret."""
    source = parameter.source
    if isinstance(source, Constant):
        source = Constant(MASK)
    elif isinstance(source, Input) and source.default:
        source = replace(source, default=Constant(MASK))
    return replace(parameter, source=source)


def _cases_shown(old: Intent, new: Intent, at: str) -> Change:
    if set(old.is_) == set(new.is_):
        return Change("diff/reordered", "safe", at, "the order of `is` changed")
    return Change(
        "diff/condition-changed", "warning", at, _became("is", list(old.is_) or None, list(new.is_) or None)
    )


def _call(old: Intent, new: Intent, at: str) -> Iterator[Change]:
    """Compare what the action would call. Arguments are passed by position, so their order counts."""
    message = f"it called `{invocation_text(old)}`, and now calls `{invocation_text(new)}`"
    if old.call != new.call:
        yield Change("diff/call-changed", "warning", at, message)
    if CallName.of(old.call).function != CallName.of(new.call).function:
        return
    before = _values(old)
    after = _values(new)
    if are_swapped(list(_by_name(old.context)), list(_by_name(new.context))):
        yield Change("diff/arguments-swapped", "breaking", at, message)
    elif before != after and sorted(before) == sorted(after):
        message = f"it passed ({', '.join(before)}), and now passes ({', '.join(after)})"
        yield Change("diff/arguments-swapped", "breaking", at, message)


def _values(intent: Intent) -> list[str]:
    """Say what each argument holds. Two constants or fields can trade places while the names stay."""
    return [it.name if isinstance(it.source, Input) else source_text(it) for it in intent.context]


def _parameter(old: Parameter, new: Parameter, at: str) -> Iterator[Change]:
    yield from _attributes(old, new, at)
    before = source_text(old)
    after = source_text(new)
    message = f"it was {before}, and is now {after}"
    match old.source, new.source:
        case Constant(), Constant():
            if old.type != new.type:
                was = f"{before} of `{type_text(old.type)}`"
                now = f"{after} of `{type_text(new.type)}`"
                yield Change("diff/constant-changed", "warning", at, f"it was {was}, and is now {now}")
            elif before != after:
                yield Change("diff/constant-changed", "warning", at, message)
        case (Constant(), _) | (_, Constant()):
            yield Change("diff/supply-changed", "breaking", at, message)
        case Input() as was_input, Input() as now_input:
            yield from _types(old.type, new.type, at, "context")
            yield from _style(old, new, at)
            if was_input.default != now_input.default:
                yield Change("diff/display-changed", "safe", at, message)
            if was_input.initial != now_input.initial:
                yield _display_change("initial", _target_json(now_input.initial), at)
            if was_input.choices != now_input.choices:
                message = _became("choices", _target_json(was_input.choices), _target_json(now_input.choices))
                yield Change("diff/choices-changed", "warning" if now_input.choices else "safe", at, message)
            yield from _bounds(old, new, at)
        case _:
            yield from _types(old.type, new.type, at, "context")
            if before != after:
                yield Change("diff/source-changed", "warning", at, message)
            yield from _bounds(old, new, at)


def _style(old: Field | Parameter, new: Field | Parameter, at: str) -> Iterator[Change]:
    """Compare how a value reads. Some of that is what the value means, to whoever sends or receives it."""
    if old.format != new.format:
        message = _became("format", old.format, new.format)
        if old.format == "secret":
            yield Change("diff/secret-exposed", "breaking", at, "it is no longer a secret")
        elif isinstance(new, Parameter) and new.spelling:
            yield Change("diff/format-required", "breaking", at, f"{message}, so other text is refused")
        elif {old.format, new.format} <= {None, "multiline", "code"}:
            yield _display_change("format", new.format, at)
        else:
            yield Change("diff/format-changed", "warning", at, message)
    if old.unit != new.unit:
        level: Level = "warning" if old.unit else "safe"
        yield Change("diff/unit-changed", level, at, _became("unit", old.unit, new.unit))
    if old.decimals != new.decimals:
        yield Change("diff/decimals-changed", "breaking", at, _became("decimals", old.decimals, new.decimals))
    for name in {**old.cases, **new.cases}:
        yield from _attributes(old.cases.get(name, Case()), new.cases.get(name, Case()), f"{at}/{name}")


def _bounds(old: Parameter, new: Parameter, at: str) -> Iterator[Change]:
    """Compare `min` and `max`. A bound refuses an old value only if the old type and bounds allowed it."""
    least, most = _span(old)
    narrowed = {"min": new.min is not None and new.min > least, "max": new.max is not None and new.max < most}
    before = bounds_json(old)
    after = bounds_json(new)
    for key, is_narrower in narrowed.items():
        message = _became(key, before.get(key), after.get(key))
        if is_narrower:
            yield Change("diff/bound-narrowed", "breaking", at, message)
        elif before.get(key) != after.get(key):
            yield Change("diff/bound-widened", "safe", at, message)


def _span(parameter: Parameter) -> tuple[float, float]:
    """The least and the most that a parameter's number, or its text's length, can be."""
    type = without_option(parameter.type)
    least: float = 0 if type == types.STRING else -math.inf
    most = math.inf
    if isinstance(type, Primitive) and (integers := types.INTEGERS.get(type.name)):
        least = integers[0]
        most = integers[-1]
    return (
        least if parameter.min is None else parameter.min,
        most if parameter.max is None else parameter.max,
    )


def _types(old: Type, new: Type, at: str, direction: Direction) -> Iterator[Change]:
    if old == new:
        return
    wider = _WIDER[direction]
    narrower = _NARROWER[direction]
    message = f"`{type_text(old)}` became `{type_text(new)}`"
    match old, new:
        # An option of an option is written `{"some": VALUE}`, so to gain or lose that level is a new type.
        case Option(before), Option(after) if isinstance(before, Option) == isinstance(after, Option):
            yield from _types(before, after, at, direction)
        case _, Option(after) if not isinstance(old, Option) and not isinstance(after, Option):
            yield Change("diff/became-optional", wider, at, message)
            yield from _types(old, after, at, direction)
        case Option(before), _ if not isinstance(new, Option) and not isinstance(before, Option):
            yield Change("diff/became-required", narrower, at, message)
            yield from _types(before, new, at, direction)
        case List(before), List(after):
            yield from _types(before, after, at, direction)
        case Tuple(befores), Tuple(afters) if len(befores) == len(afters):
            for index, pair in enumerate(zip(befores, afters, strict=True)):
                yield from _types(*pair, f"{at}/{index}", direction)
        case Record(), Record():
            yield from _fields(old, new, at, direction)
        case (Enum(), Enum()) | (Flags(), Flags()) | (Variant(), Variant()) | (Result(), Result()):
            yield from _cases(_cases_of(old), _cases_of(new), at, direction)
        case Primitive(), Primitive() if _includes(new.name, old.name):
            # Beyond 2^53 a number is written as a string, which an old client has never had to do.
            level: Level = "warning" if wider == "safe" and new.name in ("u64", "s64") else wider
            yield Change("diff/number-widened", level, at, message)
        case Primitive(), Primitive() if _includes(old.name, new.name):
            yield Change("diff/number-narrowed", narrower, at, message)
        case _:
            yield Change("diff/type-changed", "breaking", at, message)


def _fields(old: Record, new: Record, around: str, direction: Direction) -> Iterator[Change]:
    def added(type: Type) -> Level:
        return "safe" if direction == "data" or isinstance(type, Option) else "breaking"

    return _keyed(dict(old.fields), dict(new.fields), around, partial(_types, direction=direction), added)


def _cases(
    old: Mapping[str, Type | None], new: Mapping[str, Type | None], around: str, direction: Direction
) -> Iterator[Change]:
    for name in {**old, **new}:
        at = f"{around}/{name}"
        before = old.get(name)
        after = new.get(name)
        if name not in old:
            yield Change("diff/case-added", _WIDER[direction], at, f"the case `{name}` was added")
        elif name not in new:
            yield Change("diff/case-removed", _NARROWER[direction], at, f"the case `{name}` was removed")
        elif before and after:
            yield from _types(before, after, at, direction)
        elif before or after:
            message = f"the case `{name}` {'gained' if after else 'lost'} a payload"
            yield Change("diff/type-changed", "breaking", at, message)
    yield from _order(list(old), list(new), around)


def _cases_of(type: Type) -> Mapping[str, Type | None]:
    return type.payloads if isinstance(type, Enum | Flags | Variant | Result) else {}


def _includes(wide: str, narrow: str) -> bool:
    """Whether every value of the number type `narrow` is also one of `wide`."""
    if wide in types.INTEGERS and narrow in types.INTEGERS:
        inner = types.INTEGERS[narrow]
        outer = types.INTEGERS[wide]
        return inner[0] in outer and inner[-1] in outer
    return (wide, narrow) == ("f64", "f32")


def _order(old: Sequence[str], new: Sequence[str], at: str) -> Iterator[Change]:
    if _are_reordered(old, new):
        yield Change("diff/reordered", "safe", at, "the order changed")


def _are_reordered(old: Sequence[str], new: Sequence[str]) -> bool:
    shared = set(old).intersection(new)
    return [name for name in old if name in shared] != [name for name in new if name in shared]


def _attributes(old: object, new: object, at: str) -> Iterator[Change]:
    """The changes to the plain attributes that only affect display. A field may have become a section."""
    before = stated(old)
    after = stated(new)
    declared = attributes_of(old) + attributes_of(new)
    for key in dict.fromkeys(key for key, kind, _ in declared if kind.display_only):
        if before.get(key) != after.get(key):
            yield _display_change(key, after.get(key), at)


def _display_change(key: str, value: Json, at: str) -> Change:
    return Change("diff/display-changed", "safe", at, f"its `{key}` is now {_shown(value)}")


def _became(key: str, before: Json, after: Json) -> str:
    return f"its `{key}` was {_shown(before)}, and is now {_shown(after)}"


def _shown(value: Json) -> str:
    return "unset" if value is None else jsontext.inline(value)


def _target_json(target: Target | None) -> str | None:
    return str(target) if target else None


def _by_name(parts: Iterable[_Named]) -> dict[str, _Named]:
    return {part.name: part for part in parts}
