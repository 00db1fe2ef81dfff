"""Check a call against the data of the screen that it came from.

Invariant: a call passes if some button that `lower` draws for that data could make it. `Drafts` decides
both. The one difference is that a row counts even if its list is too long for the client to draw it.
"""

from collections.abc import Iterator

from toolchain.a2ui.drafts import Drafts, context_key
from toolchain.base.diagnostics import Findings, listed, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json, Locate
from toolchain.surface.model import Input, Intent, Parameter, Scope, Surface, Target

_CODE = "action/not-offered"

# The entries of each list of choices, by the parameter's name and the list's identity. Rows may share a list.
_Lists = dict[tuple[str, int], dict[str, Json]]


def require_offered(surface: Surface, intent: Intent, args: list[Json], data: Json, locate: Locate) -> None:
    """Raise `Refused` unless some row of the canonical data offers the intent with these arguments.

    `locate` leads into the action's context. If several rows fit the bound values, one that offers is enough.
    """
    drafts = Drafts(surface, {}, plain=True)
    drafts.enter_shared(surface.sections, data)
    sent = list(zip(intent.context, args, strict=True))
    bound = [(each.source, value) for each, value in sent if isinstance(each.source, Target)]
    scope = surface.placements[intent.name]
    fields = listed(str(target) for target, _ in bound)
    fault = f"no row has these values of {fields}" if bound else f"`{scope[-1].name}` has no row"
    unlisted: list[Parameter] = []
    lists: _Lists = {}
    for _ in _each_row(scope, data, drafts.rows):
        if any(drafts.value(target) != value for target, value in bound):
            continue
        if intent.when and not drafts.is_met(intent.when, intent.is_):
            fault = f"its condition on `{intent.when}` does not hold"
            continue
        unlisted = [each for each, value in sent if not _may_pick(drafts, each, value, lists)]
        if not unlisted:
            return
    if not unlisted:
        raise refusal(_CODE, f"`{intent.name}` is not offered: {fault}", locate(()))
    findings = Findings()
    for parameter in unlisted:
        message = f"`{intent.name}`: the value of `{parameter.name}` is not one of its choices"
        findings.error(_CODE, message, locate((context_key(parameter.name),)))
    findings.refuse_if_failed()


def _each_row(scope: Scope, owner: Json, rows: dict[str, Json]) -> Iterator[None]:
    """Put each row of the scope's section into `rows` in turn, with the rows around it."""
    if not scope:
        yield
        return
    section = scope[0]
    value = owner[section.name]
    for row in value if section.collection else [value]:
        rows[section.name] = row
        yield from _each_row(scope[1:], row, rows)


def _may_pick(drafts: Drafts, parameter: Parameter, value: Json, lists: _Lists) -> bool:
    source = parameter.source
    if not (isinstance(source, Input) and source.choices):
        return True
    key = (parameter.name, id(drafts.value(source.choices)))
    if key not in lists:
        lists[key] = drafts.entries(parameter, source.choices, None)
    text = jsontext.inline(value)
    seed = drafts.seed(source)
    return text in lists[key] or (seed is not None and text == jsontext.inline(seed.value))
