"""An intent's call: how to show it, and whether anything vouches for it."""

from toolchain import jsontext
from toolchain.diagnostics import Findings, counted
from toolchain.jsontext import Json
from toolchain.surface.model import Constant, Input, Intent, Parameter
from toolchain.surface.reader import Source
from toolchain.wit.types import type_json, type_text


def report_unchecked(source: Source, findings: Findings) -> None:
    if count := len(source.surface.intents):
        message = f"{counted(count, 'call')} of `{source.surface.id}` went unchecked: no exports are known"
        findings.warn("call/unchecked", message, source.locate(("intents",)))


def call_text(intent: Intent) -> str:
    lines = [f"    {p.name}: {type_text(p.type)} = {source_text(p)}" for p in intent.context]
    return "\n".join([f"{intent.name} -> {intent.call}", *lines])


def source_text(parameter: Parameter) -> str:
    source = parameter.source
    if isinstance(source, Constant):
        return f"constant {jsontext.inline(source.value)}"
    if isinstance(source, Input):
        return "input" + (f", default {jsontext.inline(source.default.value)}" if source.default else "")
    return f"field {source}"


def call_json(intent: Intent) -> Json:
    params = [{"name": p.name, "type": type_json(p.type), "source": source_text(p)} for p in intent.context]
    return {"intent": intent.name, "call": intent.call, "params": params}
