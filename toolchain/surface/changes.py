"""How a surface changed, and whether a client written for the old one still works.

Data, which the plugin sends, may only narrow. A context, which the client sends, may only widen.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from toolchain.formats import jsontext
from toolchain.surface.calls import source_text
from toolchain.surface.model import Constant, Field, Input, Intent, Parameter, Section, Surface
from toolchain.wit import types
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

# What it means for a type to allow more values, and fewer.
_WIDER: dict[Direction, Level] = {"data": "breaking", "context": "safe"}
_NARROWER: dict[Direction, Level] = {"data": "safe", "context": "breaking"}


class Change(NamedTuple):
    code: str
    level: Level
    subject: str
    """A path that starts with the id of a surface or a bundle."""
    message: str


def surface_changes(old: Surface, new: Surface) -> Iterator[Change]:
    yield from _texts(old, new, new.id, ("title", "meaning"))
    before, after = ({section.name: section for section in side.sections} for side in (old, new))
    yield from _members(before, after, f"{new.id}/data")
    for name in {**old.intents, **new.intents}:
        at = f"{new.id}/intents/{name}"
        if name not in new.intents:
            yield Change("diff/intent-removed", "breaking", at, f"the intent `{name}` was removed")
        elif name not in old.intents:
            yield Change("diff/intent-added", "safe", at, f"the intent `{name}` was added")
        else:
            yield from _intent(old.intents[name], new.intents[name], at)
            if (section := new.placements[name][-1].name) != old.placements[name][-1].name:
                yield Change("diff/display-changed", "safe", at, f"its button moved to `{section}`")
    for name in [name for name in new.scopes if name in old.scopes]:
        yield from _order(old.scopes[name][-1].intents, new.scopes[name][-1].intents, f"{new.id}/intents")


def _members(
    old: Mapping[str, Field | Section], new: Mapping[str, Field | Section], around: str
) -> Iterator[Change]:
    for name in {**old, **new}:
        before, after, at = old.get(name), new.get(name), f"{around}/{name}"
        if after is None:
            yield Change("diff/field-removed", "breaking", at, f"`{name}` was removed")
        elif before is None:
            yield Change("diff/field-added", "safe", at, f"`{name}` was added")
        elif (
            isinstance(before, Section)
            and isinstance(after, Section)
            and before.collection == after.collection
        ):
            yield from _texts(before, after, at, ("label", "meaning", "empty"))
            yield from _members(before.members, after.members, at)
        else:
            yield from _texts(before, after, at, ("label", "meaning", "empty", "role"))
            yield from _types(before.type, after.type, at, "data")
    yield from _order(list(old), list(new), around)


def _intent(old: Intent, new: Intent, at: str) -> Iterator[Change]:
    yield from _texts(old, new, at, ("label", "meaning", "when"))
    if old.call != new.call:
        yield Change("diff/call-changed", "warning", at, f"it calls `{new.call}` instead of `{old.call}`")
    before, after = ({parameter.name: parameter for parameter in intent.context} for intent in (old, new))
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
    yield from _order(list(before), list(after), at)


def _parameter(old: Parameter, new: Parameter, at: str) -> Iterator[Change]:
    yield from _texts(old, new, at, ("label", "meaning"))
    before, after = source_text(old), source_text(new)
    message = f"it was {before}, and is now {after}"
    constants = [isinstance(parameter.source, Constant) for parameter in (old, new)]
    if all(constants):
        if old.type != new.type:
            was, now = type_text(old.type), type_text(new.type)
            message = f"it was {before} of `{was}`, and is now {after} of `{now}`"
        if (old.type, before) != (new.type, after):
            yield Change("diff/constant-changed", "warning", at, message)
    elif any(constants):
        yield Change("diff/supply-changed", "breaking", at, message)
    else:
        yield from _types(old.type, new.type, at, "context")
        if before != after and isinstance(old.source, Input) and isinstance(new.source, Input):
            yield Change("diff/display-changed", "safe", at, message)
        elif before != after:
            yield Change("diff/source-changed", "warning", at, message)


def _types(old: Type, new: Type, at: str, direction: Direction) -> Iterator[Change]:
    if old == new:
        return
    wider, narrower = _WIDER[direction], _NARROWER[direction]
    message = f"`{type_text(old)}` became `{type_text(new)}`"
    match old, new:
        # An option of an option wraps its values, so gaining or losing that level respells them all.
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
            yield from _fields(dict(old.fields), dict(new.fields), at, direction)
        case (Enum(), Enum()) | (Flags(), Flags()) | (Variant(), Variant()) | (Result(), Result()):
            yield from _cases(_cases_of(old), _cases_of(new), at, direction)
        case Primitive(), Primitive() if _holds(new.name, old.name):
            # JavaScript is exact only to 2^53, so a client must learn the string spelling.
            level: Level = "warning" if wider == "safe" and new.name in ("u64", "s64") else wider
            yield Change("diff/number-widened", level, at, message)
        case Primitive(), Primitive() if _holds(old.name, new.name):
            yield Change("diff/number-narrowed", narrower, at, message)
        case _:
            yield Change("diff/type-changed", "breaking", at, message)


def _fields(
    old: dict[str, Type], new: dict[str, Type], around: str, direction: Direction
) -> Iterator[Change]:
    for name in {**old, **new}:
        at = f"{around}/{name}"
        if name not in new:
            yield Change("diff/field-removed", "breaking", at, f"`{name}` was removed")
        elif name not in old:
            harmless = direction == "data" or isinstance(new[name], Option)
            yield Change("diff/field-added", "safe" if harmless else "breaking", at, f"`{name}` was added")
        else:
            yield from _types(old[name], new[name], at, direction)
    yield from _order(list(old), list(new), around)


def _cases(
    old: dict[str, Type | None], new: dict[str, Type | None], around: str, direction: Direction
) -> Iterator[Change]:
    for name in {**old, **new}:
        before, after, at = old.get(name), new.get(name), f"{around}/{name}"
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


def _cases_of(type: Type) -> dict[str, Type | None]:
    if isinstance(type, Enum | Flags):
        return dict.fromkeys(type.names)
    return dict(type.cases) if isinstance(type, Variant | Result) else {}


def _holds(wide: str, narrow: str) -> bool:
    if wide in types.INTEGERS and narrow in types.INTEGERS:
        inner, outer = types.INTEGERS[narrow], types.INTEGERS[wide]
        return inner[0] in outer and inner[-1] in outer
    return (wide, narrow) == ("f64", "f32")


def _order(old: Sequence[str], new: Sequence[str], at: str) -> Iterator[Change]:
    shared = set(old).intersection(new)
    if [name for name in old if name in shared] != [name for name in new if name in shared]:
        yield Change("diff/reordered", "safe", at, "the order changed")


def _texts(old: object, new: object, at: str, keys: Sequence[str]) -> Iterator[Change]:
    for key in keys:
        before, after = (getattr(side, key, None) for side in (old, new))
        if before != after:
            now = jsontext.inline(str(after)) if after else "unset"
            yield Change("diff/display-changed", "safe", at, f"its `{key}` is now {now}")
