"""Keep an edit of surface JSON from changing, unnoticed, where a parameter gets its value.

A parameter that states no source is bound by its name. So renaming, moving or adding a field
can turn it into an input, or bind it to another field, while its own text stays the same.
"""

from collections.abc import Iterator

from toolchain.base.diagnostics import Diagnostic
from toolchain.surface.model import Input, Intent, Surface, Target
from toolchain.surface.reader import Source


def lost_bindings(old: Surface, new: Source) -> Iterator[Diagnostic]:
    """Report each parameter that was bound in `old`, and has left its field without saying so."""
    for name, position in new.implied:
        intent = new.surface.intents[name]
        parameter = intent.context[position]
        was = _earlier_field(old, new.surface, intent, position)
        now = parameter.source
        if was is None or was == now:
            continue
        # Two cases are no slip. If the old field is gone and the new one is new, the field was moved or
        # its section renamed. If both fields are in both surfaces, the author edited the intent itself.
        if isinstance(now, Target) and _has(new.surface, was) == _has(old, now):
            continue
        becomes = f"be bound to `{now}`" if isinstance(now, Target) else "become an input"
        message = f"`{parameter.name}` of `{name}` was bound to `{was}`, and would {becomes}"
        yield _unstated(new, name, position, message)


def implied_inputs(source: Source) -> Iterator[Diagnostic]:
    """Report each parameter that is an input only because no field has its name."""
    for name, position in source.implied:
        parameter = source.surface.intents[name].context[position]
        if isinstance(parameter.source, Input):
            message = f"no field has the name of `{parameter.name}` of `{name}`, which makes it an input"
            yield _unstated(source, name, position, message)


def _earlier_field(old: Surface, new: Surface, intent: Intent, position: int) -> Target | None:
    """The field that a parameter was bound to, even if it or its intent has been renamed."""
    gone = (other for other in old.intents.values() if other.name not in new.intents)
    same_call = (other for other in gone if other.call == intent.call)
    earlier = old.intents.get(intent.name) or next(same_call, None)
    if earlier is None:
        return None
    names = {parameter.name for parameter in intent.context}
    same = [other for other in earlier.context if other.name == intent.context[position].name]
    # With a new name, it continues the parameter that had its position. But if the new name
    # binds it to a field, that is taken for the purpose of the rename.
    if not same and isinstance(intent.context[position].source, Input):
        same = [other for other in earlier.context[position : position + 1] if other.name not in names]
    return next((other.source for other in same if isinstance(other.source, Target)), None)


def _has(surface: Surface, target: Target) -> bool:
    scope = surface.scopes.get(target.section)
    return scope is not None and target.name in scope[-1].members


def _unstated(source: Source, intent: str, position: int, message: str) -> Diagnostic:
    place = source.locate(("intents", intent, "context", position))
    help = 'say which you mean: add `"field": "SECTION.FIELD"` or `"input": true` to the parameter'
    return Diagnostic("surface/unstated-source", message, place, help)
