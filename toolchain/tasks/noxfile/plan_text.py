"""A plan as JSON, in which the host hands it over and the store keeps it."""

import json
import re
from collections.abc import Iterator
from typing import Any

from toolchain.tasks.graph.task import Control, Isolation, Plan, Task, TaskKind
from toolchain.tasks.state.checkout import Checkout


def encode_plan(plan: Plan) -> str:
    """The plan without its root. A task has only the fields that differ from their defaults."""
    tasks = [
        {field: value for field, value in task._asdict().items() if value != Task._field_defaults.get(field)}
        for task in plan.tasks.values()
    ]
    fields = {**plan._asdict(), "tasks": tasks, "controls": [control._asdict() for control in plan.controls]}
    del fields["root"]
    return json.dumps(fields)


def decode_plan(text: str, root: str) -> Plan:
    fields = json.loads(text, object_hook=_typed)
    fields["tasks"] = {task["name"]: Task(**task) for task in fields["tasks"]}
    fields["controls"] = tuple(Control(**control) for control in fields["controls"])
    return Plan(root, **fields)


def to_portable(plan: Plan, checkout: Checkout) -> bytes:
    """The plan as the store keeps it, with a mark wherever it names the repository."""
    # JSON escapes backslashes and all that is not ASCII, so each string is looked at as it was written.
    marked = _STRING.sub(lambda match: json.dumps(checkout.portable(json.loads(match[0]))), encode_plan(plan))
    return marked.encode()


def from_portable(content: bytes, checkout: Checkout) -> Plan:
    text = content.decode()
    for mark, spelling in checkout.marks.items():
        text = text.replace(_in_json(mark), _in_json(spelling))
    return decode_plan(text, checkout.root)


def texts_of(plan: Plan) -> Iterator[str]:
    """Every string in the plan, but for its root."""
    pending: list[object] = [plan._replace(root="", tasks={}), *plan.tasks.values()]
    for value in pending:
        if isinstance(value, tuple):
            pending += value
        elif type(value) is str:
            yield value


_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_ENUMS = {"kind": TaskKind, "isolation": Isolation}


def _typed(fields: dict[str, Any]) -> dict[str, Any]:
    for name, value in fields.items():
        if type(value) is list:
            fields[name] = tuple(value)
        elif name in _ENUMS and type(value) is str:
            fields[name] = _ENUMS[name](value)
    return fields


def _in_json(text: str) -> str:
    return json.dumps(text)[1:-1]
