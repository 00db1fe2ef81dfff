"""Each format that `receipt.json` has had, and how an earlier one becomes today's.

Invariant: a receipt of any release can still be read. This module sees only JSON values.
"""

from toolchain.formats.jsontext import Json
from toolchain.tasks.cache.facts import About
from toolchain.tasks.evidence.foreign import System
from toolchain.tasks.execute.outcome import Status
from toolchain.tasks.graph.task import Isolation
from toolchain.tasks.state.states import ABSENT

FORMAT = 3


def upgraded(value: Json) -> Json:
    """Give a record today's keys, or return None if it is of no known format. Its `format` is kept."""
    if isinstance(value, dict):
        # Earlier receipts do not name their system.
        value = {"system": System.LINUX, **value}
    if _fits(value, _FORMAT_1_SHAPE) and value["format"] == 1:
        return _from_format_2(_from_format_1(value))
    if _fits(value, _FORMAT_2_SHAPE) and value["format"] == 2:
        return _from_format_2(value)
    return value if _fits(value, _RECORD_SHAPE) and value["format"] == FORMAT else None


def _from_format_1(value: Json) -> Json:
    """A record of 0.1.0 as one of format 2. It has no `tree`, so an uncached task's looks are unknown."""

    def looks(files: Json, listed: Json, *, everything: bool) -> Json:
        return {
            "facts": {About.FILE.value: files},
            "listed": listed,
            "everything": everything,
            "history": False,
        }

    def with_looks(task: Json) -> Json:
        files = task["seen"] | dict.fromkeys(task["absent"], ABSENT.text)
        is_uncached = bool(task["key"]) and task["isolation"] == Isolation.NONE
        return {**task, "looks": looks(files, task["listed"], everything=is_uncached)}

    # What a task built in a copy was never in the tree.
    in_copies = [task for task in value["tasks"] if not (task["key"] or task["committed"])]
    return {
        **value,
        "loading": looks({}, {}, everything=False),
        "scratch": [*value["scratch"], *(glob for task in in_copies for glob in task["writes"])],
        "leftovers": [],
        "left": {},
        "tree": None,
        "tasks": list(map(with_looks, value["tasks"])),
    }


def _from_format_2(value: Json) -> Json:
    """A record of format 2 with today's keys. It does not say where files came from."""
    origin = {"built": {}, "uncommitted": [], "unchecked": "was not traced to the commit"}
    new = {"requires": [], "arguments": [], "untouched": [], "origin": origin}
    tasks = [task | new for task in value["tasks"]]
    return {**value, "origin": origin, "tasks": tasks}


def _fits(value: Json, shape: Json) -> bool:
    """Whether a value has a shape.

    A shape is a type, a set of choices, `[ITEM]`, `{str: VALUE}`, or an object with the shape of each
    required key. A tuple offers several shapes.
    """
    if isinstance(shape, tuple):
        return any(_fits(value, choice) for choice in shape)
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, set):
        return isinstance(value, str) and value in shape
    if shape is str:
        return isinstance(value, str) and value != "" and "\0" not in value
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    if str in shape:
        return all(_fits(key, str) and _fits(item, shape[str]) for key, item in value.items())
    return all(key in value and _fits(value[key], inner) for key, inner in shape.items())


_STATES = {str: str}
_LOOKS_SHAPE = {
    "facts": {str: {str: str}},
    "listed": {str: [str]},
    "everything": bool,
    "history": bool,
}
_TASK_SHAPE = {
    "name": str,
    "status": set(Status),
    "isolation": set(Isolation),
    "reasons": list,
    "key": str | None,
    "sound": bool,
    "remote": bool,
    "inputs": [{"pattern": str, "except": [str], "files": _STATES}],
    "outputs": _STATES,
    "writes": [str],
    "committed": bool,
    "log": str,
}
_RUN_SHAPE = {
    "format": int,
    "system": set(System),
    "commit": str | None,
    "dirty": bool | None,
    "folder": str,
    "command": list,
    "noxfile": _STATES,
    "scratch": [str],
    "ok": bool,
    "controls": [{"name": object, "task": str, "caught": bool, "log": str}],
}
_FORMAT_1_SHAPE = {
    **_RUN_SHAPE,
    "tasks": [{**_TASK_SHAPE, "seen": _STATES, "absent": [str], "listed": {str: [str]}}],
}
_FORMAT_2_SHAPE = {
    **_RUN_SHAPE,
    "loading": _LOOKS_SHAPE,
    "leftovers": [str],
    "left": _STATES,
    "tree": (_STATES, type(None)),
    "tasks": [{**_TASK_SHAPE, "looks": _LOOKS_SHAPE}],
}
_ORIGIN_SHAPE = {"built": {str: str}, "uncommitted": [str], "unchecked": str | None}
_TRACED_SHAPE = {"requires": [str], "arguments": list, "untouched": [str], "origin": _ORIGIN_SHAPE}
_RECORD_SHAPE = {
    **_FORMAT_2_SHAPE,
    "origin": _ORIGIN_SHAPE,
    "tasks": [{**_TASK_SHAPE, "looks": _LOOKS_SHAPE, **_TRACED_SHAPE}],
}
