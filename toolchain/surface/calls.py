"""An intent's call: whether the plugin exports it, and how to show it."""

from collections.abc import Callable, Iterable

from toolchain.base.diagnostics import Diagnostic, Findings, counted
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.surface.model import Constant, Input, Intent, Parameter
from toolchain.surface.reader import Source
from toolchain.surface.render import render_fault
from toolchain.wit.exports import CallName, Function, World
from toolchain.wit.types import Type, type_json, type_text


def check_calls(source: Source, world: World, findings: Findings) -> None:
    """Report each intent whose call does not match an export of `world`, and a typed `render` that is old.

    Parameters are matched by position and type. Their names need not agree.
    """
    surface = source.surface
    for intent in surface.intents.values():
        if fault := _fault(intent, world):
            message = f"view `{surface.id}`, intent `{intent.name}`: {fault.message}"
            place = source.locate(("intents", intent.name, "call"))
            findings.append(_noting_binary(fault._replace(message=message, place=place), world))
    if fault := render_fault(surface, world):
        findings.append(_noting_binary(fault._replace(place=source.locate(("sections",))), world))


def report_unchecked(source: Source, reason: str, findings: Findings, help: str | None = None) -> None:
    """Warn that a surface's calls were compared with no exports."""
    if count := len(source.surface.intents):
        message = f"{counted(count, 'call')} of `{source.surface.id}` went unchecked: {reason}"
        findings.warn("call/unchecked", message, source.locate(("intents",)), help)


def call_text(intent: Intent) -> str:
    lines = [f"{intent.name} -> {intent.call}"]
    for parameter in intent.context:
        lines.append(f"    {parameter.name}: {type_text(parameter.type)} = {source_text(parameter)}")
    return "\n".join(lines)


def invocation_text(intent: Intent) -> str:
    """The call that an action makes, with each constant's value and each other argument's name."""

    def argument(parameter: Parameter) -> str:
        source = parameter.source
        return jsontext.inline(source.value) if isinstance(source, Constant) else parameter.name

    return f"{intent.call}({', '.join(map(argument, intent.context))})"


def function_text(function: Function, spell: Callable[[Type], str] = type_text) -> str:
    """A function's signature, as WIT writes it."""
    params = ", ".join(f"{name}: {spell(type)}" for name, type in function.params)
    result = f" -> {spell(function.result)}" if function.result else ""
    return f"{'async ' if function.is_async else ''}func({params}){result}"


def source_text(parameter: Parameter) -> str:
    """Where a parameter gets its value, in words."""
    source = parameter.source
    if isinstance(source, Constant):
        return f"constant {jsontext.inline(source.value)}"
    if isinstance(source, Input):
        return f"input, default {jsontext.inline(source.default.value)}" if source.default else "input"
    return f"field {source}"


def call_json(intent: Intent) -> Json:
    params = [
        {"name": parameter.name, "type": type_json(parameter.type), "source": source_text(parameter)}
        for parameter in intent.context
    ]
    return {"intent": intent.name, "call": intent.call, "params": params}


def _noting_binary(fault: Diagnostic, world: World) -> Diagnostic:
    """Name the component that the exports came from. It may be older than a surface and WIT that agree."""
    if not world.binary:
        return fault
    note = f"the exports are those of `{world.binary}`, which must be built again if the WIT has changed"
    return fault._replace(notes=(note,))


def _fault(intent: Intent, world: World) -> Diagnostic | None:
    """What is wrong with the call, or worth a warning. It has no place yet."""
    if (export := world.exported.find(intent.call)) is None:
        code, reason = _why_absent(intent.call, world)
        return Diagnostic(code, reason, help=_nearest(intent.call, world))
    function = world.exports[export]
    if mismatch := _mismatch(intent, function):
        taken = _signature(function.params)
        passed = _signature((parameter.name, parameter.type) for parameter in intent.context)
        help = "change the intent's `context` or the function, so that the two agree"
        return Diagnostic("call/signature-mismatch", mismatch, help=help, expected=taken, observed=passed)
    if export != intent.call:
        message = f"`{intent.call}` is served by the compatible `{export}`"
        help = "some hosts compare versions as text"
        return Diagnostic("call/compatible-version", message, help=help, severity="warning")
    return None


def _why_absent(call: str, world: World) -> tuple[str, str]:
    """The code and the message for a call that is not exported."""
    wanted = CallName.of(call)
    interface = call.rpartition("#")[0]
    if world.exported.compatible_versions(wanted):
        return "call/missing-function", f"`{interface}` exports no function `{wanted.function}`"
    if world.imported.find(call):
        return "call/only-imported", f"the component imports `{call}`, and does not export it"
    return "call/missing-interface", f"the component exports no interface `{interface}`"


def _nearest(call: str, world: World) -> str:
    if name := world.exported.nearest(call):
        return f"the nearest export is `{name}{_signature(world.exports[name].params)}`"
    return "the component exports no function at all"


def _mismatch(intent: Intent, function: Function) -> str | None:
    """How the intent's parameters differ from the function's, if they do."""
    name = CallName.of(intent.call).function
    passed = [parameter.type for parameter in intent.context]
    taken = [type for _, type in function.params]
    if len(passed) != len(taken):
        return f"it passes {counted(len(passed), 'argument')}, but `{name}` takes {len(taken)}"
    if passed == taken:
        return None
    if sorted(map(repr, passed)) == sorted(map(repr, taken)):
        return f"it passes the arguments of `{name}` in another order"
    pairs = zip(intent.context, taken, strict=True)
    parameter, type = next((parameter, type) for parameter, type in pairs if parameter.type != type)
    ours = type_text(parameter.type)
    theirs = type_text(type)
    # `type_text` abbreviates, so two different types can read the same.
    if ours == theirs:
        ours = jsontext.inline(type_json(parameter.type))
        theirs = jsontext.inline(type_json(type))
    return f"`{parameter.name}` is `{ours}`, but `{name}` takes `{theirs}` there"


def _signature(params: Iterable[tuple[str, Type]]) -> str:
    return "(" + ", ".join(f"{name}: {type_text(type)}" for name, type in params) + ")"
