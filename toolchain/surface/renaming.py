"""Give a surface, or one part of it, another name. Whatever refers to that part follows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from toolchain.formats.jsontext import Json, Pointer
from toolchain.surface.model import Input, Intent, Parameter, Section, Surface, Target


def with_intent_renamed(surface: Surface, old: str, new: str) -> Surface:
    def name(intent: str) -> str:
        return new if intent == old else intent

    def section(part: Section) -> Section:
        return replace(
            part, intents=tuple(map(name, part.intents)), sections=tuple(map(section, part.sections))
        )

    intents = {name(key): replace(intent, name=name(key)) for key, intent in surface.intents.items()}
    return replace(
        surface, sections=tuple(map(section, surface.sections)), intents=dict(sorted(intents.items()))
    )


def with_member_renamed(surface: Surface, keys: Sequence[str], new: str) -> Surface:
    """Rename the section or the field that these keys of the data lead to.

    A parameter keeps its own name, which is part of an action, and stays bound to the same field.
    """
    *around, old = keys
    member = Target(around[-1] if around else "", old)
    is_section = old in surface.scopes and [part.name for part in surface.scopes[old]] == list(keys)

    def target(used: Target) -> Target:
        holder = new if is_section and used.section == old else used.section
        return Target(holder, new if used == member else used.name)

    def parameter(part: Parameter) -> Parameter:
        source = part.source
        if isinstance(source, Target):
            source = target(source)
        elif isinstance(source, Input):
            initial = source.initial and target(source.initial)
            source = replace(source, initial=initial, choices=source.choices and target(source.choices))
        return replace(part, source=source)

    def intent(part: Intent) -> Intent:
        return replace(
            part, when=part.when and target(part.when), context=tuple(map(parameter, part.context))
        )

    def section(part: Section) -> Section:
        fields = (replace(f, name=new) if Target(part.name, f.name) == member else f for f in part.fields)
        name = new if is_section and part.name == old else part.name
        return replace(part, name=name, fields=tuple(fields), sections=tuple(map(section, part.sections)))

    intents = {name: intent(part) for name, part in surface.intents.items()}
    return replace(surface, sections=tuple(map(section, surface.sections)), intents=intents)


def pointers_to(keys: Sequence[str], data: Json, at: Pointer = ()) -> Iterator[Pointer]:
    """Find each place in some data that the keys lead to, through every row. The data need not be whole."""
    if not keys:
        yield at
    elif isinstance(data, list):
        for index, row in enumerate(data):
            yield from pointers_to(keys, row, (*at, index))
    elif isinstance(data, dict) and keys[0] in data:
        yield from pointers_to(keys[1:], data[keys[0]], (*at, keys[0]))
