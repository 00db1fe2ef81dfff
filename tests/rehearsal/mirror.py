"""A guest for componentize-py. Each view in `views.json` returns its data in the generated classes.

Members are matched by position, so this knows nothing of how Planish respells their names.
"""

import dataclasses
import importlib
import json
import typing
from pathlib import Path

from componentize_py_types import Err, Ok, Some


def choices(hint):
    members = typing.get_args(hint) if typing.get_origin(hint) is typing.Union else [hint]
    return [member for member in members if member is not type(None)]


def holds_data(type):
    return "record" not in type or any(holds_data(field["type"]) for field in type["record"])


def make(hints, type, value):
    if type is None or isinstance(type, str):
        return {"u64": int, "s64": int, "f32": float, "f64": float}.get(type, lambda same: same)(value)
    ((kind, detail),) = type.items()
    hint = hints[0]
    inner = [choices(argument) for argument in typing.get_args(hint)]
    match kind:
        case "option" if value is None:
            return None
        case "option":
            return (
                Some(make(inner[0], detail, value["some"]))
                if "option" in detail
                else make(hints, detail, value)
            )
        case "list" if hint is bytes:
            return bytes(item % 256 for item in value)
        case "list":
            return [make(inner[0], detail, item) for item in value]
        case "tuple":
            return tuple(map(make, inner, detail, value))
        case "record" if not holds_data(type):
            return hint.EMPTY
        case "record":
            kept = [field for field in detail if holds_data(field["type"])]
            return hint(
                *(make(slot, f["type"], value[f["name"]]) for slot, f in zip(slots(hint), kept, strict=True))
            )
        case "enum":
            return hint(detail.index(value))
        case "flags" if inner:
            return [inner[0][0](detail.index(name)) for name in value]
        case "flags":
            return hint(sum(1 << detail.index(name) for name in value))
    ((name, payload),) = value.items()
    if kind == "result":
        (side,) = typing.get_args(hints[name == "err"])
        return (Ok if name == "ok" else Err)(make(choices(side), detail.get(name), payload))
    position = [case["name"] for case in detail].index(name)
    case = hints[position]
    return case(*(make(slot, detail[position]["type"], payload) for slot in slots(case)))


def slots(cls):
    return [choices(field.type) for field in dataclasses.fields(cls)]


for module, (data_type, data) in json.loads(Path(__file__).with_name("views.json").read_bytes()).items():
    made = make([importlib.import_module(f"wit_world.exports.{module}").Data], data_type, data)
    name = module.title().replace("_", "")
    globals()[name] = type(name, (), {"render": lambda self, made=made: made})
