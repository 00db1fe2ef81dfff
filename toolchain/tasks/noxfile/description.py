"""What loading a noxfile gave, and the JSON in which the host hands that to the engine."""

import json
from typing import NamedTuple

from toolchain.tasks.graph.task import Plan
from toolchain.tasks.noxfile.plan_text import decode_plan, encode_plan


class Fault(NamedTuple):
    code: str
    message: str
    line: int | None = None
    help: str | None = None


class Description(NamedTuple):
    plan: Plan | None
    faults: list[Fault]
    """Why there is no plan."""
    variables: list[str] | None = None
    """All that nox or the noxfile read. None if any variable could have shaped the plan."""


def encode(description: Description) -> str:
    plan = description.plan and encode_plan(description.plan)
    return json.dumps([plan, description.faults, description.variables])


def decode(text: str, root: str) -> Description:
    plan, faults, variables = json.loads(text)
    return Description(plan and decode_plan(plan, root), list(map(Fault._make, faults)), variables)
