"""The form with which a person calls an export, in place of the plugin's own host.

Each argument is typed as text. A string or an enum's case stands for itself, and any other value is JSON.
"""

from collections.abc import Sequence

from toolchain.base.diagnostics import clipped, counted, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.rehearsal.host import Host
from toolchain.rehearsal.values import is_plain
from toolchain.surface.samples import sample_value
from toolchain.wit.exports import CallName, Function
from toolchain.wit.types import STRING, Enum, Type, type_text

# componentize-py leaves this in every component. It has run while the component was built.
_BUILD_STEP = "exports#init"


def forms(host: Host) -> list[Json]:
    """Describe each export that can be called. Those that no button calls come first."""
    pressed = host.pressed_exports()
    return [
        {
            "export": export,
            "name": CallName.of(export).function,
            "pressed": export in pressed,
            "parameters": [_parameter(name, type) for name, type in function.params],
        }
        for export, function in sorted(host.exports().items(), key=lambda item: item[0] in pressed)
        if export != _BUILD_STEP and _is_callable(function)
    ]


def arguments(host: Host, export: str, texts: Sequence[str]) -> list[Json]:
    """Turn what was typed into values. The host checks them against their types."""
    function = host.exports().get(export)
    if not function or len(function.params) != len(texts):
        message = f"nothing exports `{clipped(export)}` with {counted(len(texts), 'parameter')}"
        raise refusal("host/wrong-request", message)
    return [
        text if _is_text(type) else jsontext.Document(text.encode(errors="surrogatepass"), name).value
        for (name, type), text in zip(function.params, texts, strict=True)
    ]


def _is_callable(function: Function) -> bool:
    return is_plain(function.result) and all(is_plain(type) for _, type in function.params)


def _parameter(name: str, type: Type) -> Json:
    return {
        "name": name,
        "type": type_text(type),
        "choices": list(type.names) if isinstance(type, Enum) else None,
        "sample": "" if _is_text(type) else jsontext.inline(sample_value(type, name)),
    }


def _is_text(type: Type) -> bool:
    return type == STRING or isinstance(type, Enum)
