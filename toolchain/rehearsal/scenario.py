"""Read a scenario file. Every mistake in it is reported before any step runs.

TOML has no null, so an empty table stands for it.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from toolchain.base.diagnostics import clipped, listed, suggest
from toolchain.formats import jsontext, tomltext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.shapes import ShapeReader
from toolchain.rehearsal.imports import Canned
from toolchain.rehearsal.sandbox import Limits

OUTCOMES = ("ok", "error", "invalid", "denied", "unavailable", "gone", "refused", "bad-data", "trap")
EXPECTATIONS = ("expect", "reason", "events", "log", "calls")
# By the key that says what a step does: the other keys that only such a step has.
VERBS = {
    "install": (),
    "open": ("as",),
    "render": ("data", "keep"),
    "act": ("view", "context", "surface", "returns"),
    "call": ("args", "returns"),
    "replace": (),
    "revoke": (),
    "unpublish": (),
}


@dataclass(frozen=True)
class Step:
    verb: str
    subject: str
    keys: Mapping[str, Json]
    """As written and checked, with `expect` and an action's `view` filled in."""
    at: Pointer


@dataclass(frozen=True)
class Scenario:
    path: Path
    locate: Locate
    limits: Limits
    render: str | None
    canned: Mapping[str, Canned]
    steps: tuple[Step, ...]


def read_scenario(path: Path) -> Scenario:
    document = tomltext.Document(path)
    reader = _Reader(document.locate)
    optional = ("import", "render-export", "seconds", "memory-mib")
    top = reader.members(document.value, (), "scenario", ("step",), optional)
    limits = Limits(
        reader.number(top, "seconds", (), 0.001, 3600) or Limits.seconds,
        reader.number(top, "memory-mib", (), 1, 4096) or Limits.memory_mib,
    )
    canned: dict[str, Canned] = {}
    for item, at in reader.items(top, "import", ()):
        reader.add_canned(item, at, canned)
    steps = tuple(filter(None, (reader.step(item, at) for item, at in reader.items(top, "step", ()))))
    if top["step"] == []:
        reader.error("scenario/invalid", "the scenario has no step, so it would prove nothing", ("step",))
    render = reader.string(top, "render-export", ()) or None
    reader.finish()
    return Scenario(path, document.locate, limits, render, canned, steps)


class _Reader(ShapeReader):
    WRONG_TYPE = MISSING_KEY = "scenario/invalid"
    UNKNOWN_KEY = "scenario/unknown-key"

    def __init__(self, locate: Locate) -> None:
        super().__init__(locate)
        self.opened: list[str] = []

    def step(self, item: Json, at: Pointer) -> Step | None:
        if not self.is_a(dict, "a table for the step", item, at):
            return None
        if len(verbs := [key for key in item if key in VERBS]) != 1:
            known = [*VERBS, *EXPECTATIONS, *(key for keys in VERBS.values() for key in keys)]
            self.members(item, at, "step", (), known)
            if item.keys() <= set(known):
                message = f"a step does one thing, and this has {listed(verbs) or 'none'}"
                self.error("scenario/invalid", message, at, f"give it one of {listed(VERBS)}")
            return None
        verb = verbs[0]
        keys = {"expect": "ok", **self.members(item, at, f"`{verb}` step", verbs, VERBS[verb] + EXPECTATIONS)}
        for key in (verb, "expect", "reason", "as", "view", "surface", "keep"):
            if key in keys:
                keys[key] = self.string(keys, key, at)
        for key in ("events", "log"):
            for line, where in self.items(keys, key, at):
                self.is_a(str, "a string", line, where)
        self.number(keys, "calls", at, 0, 1_000_000)
        self.values(keys, at)
        self.outcome(keys, at)
        self.view(verb, keys, at)
        return Step(verb, keys[verb], keys, at)

    def values(self, keys: dict[str, Json], at: Pointer) -> None:
        for key in ("args", "context", "data", "returns"):
            if key in keys and (keys[key] != {} or key == "returns"):
                keys[key] = self.value(keys[key], (*at, key))
        for key, kind, wanted in (("args", list, "an array"), ("context", dict, "a table")):
            if key in keys:
                self.is_a(kind, wanted, keys[key], (*at, key))
        if keys.get("data") == {}:
            self.error("scenario/invalid", "an empty `data` would compare nothing", (*at, "data"))
        if keys.get("keep") and not re.fullmatch(r"[A-Za-z0-9][\w-]{0,99}", keys["keep"], re.ASCII):
            message = f"`{clipped(keys['keep'])}` is not the name of a case"
            self.error("scenario/invalid", message, (*at, "keep"), "use letters, digits, `-` and `_`")

    def outcome(self, keys: dict[str, Json], at: Pointer) -> None:
        if (expect := keys["expect"]) and expect not in OUTCOMES:
            message = f"`{clipped(expect)}` is not an outcome"
            self.error("scenario/invalid", message, (*at, "expect"), suggest(expect, OUTCOMES))
        elif expect:
            for key in ("reason",) if expect == "ok" else ("data", "keep"):
                if key in keys:
                    self.error("scenario/invalid", f"the outcome `{expect}` has no `{key}`", (*at, key))

    def view(self, verb: str, keys: dict[str, Json], at: Pointer) -> None:
        key = {"render": "render", "act": "view"}.get(verb)
        if verb == "open":
            self.opened.append(str(keys.setdefault("as", keys["open"])))
        elif key and not self.opened:
            if not self.broken:
                self.error("scenario/invalid", "no view is open", (*at, verb), "add an `open` step before it")
        elif key and (name := keys.setdefault(key, self.opened[-1])) and name not in self.opened:
            message = f"no earlier step opens `{clipped(name)}`"
            self.error("scenario/invalid", message, (*at, key), suggest(name, self.opened))

    def add_canned(self, item: Json, at: Pointer, canned: dict[str, Canned]) -> None:
        keys = self.members(item, at, "import", ("name",), ("returns", "permission"))
        if (name := self.string(keys, "name", at)) and name in canned:
            self.error("scenario/invalid", f"`{name}` has an answer already", (*at, "name"))
        canned[name] = Canned(
            self.value(keys.get("returns", {}), (*at, "returns")),
            self.string(keys, "permission", at) or None,
            lambda inner: self.locate((*at, *inner)),
        )

    def number(self, owner: dict[str, Json], key: str, at: Pointer, least: float, most: int) -> Json:
        """Whole, if `least` is. None if it is absent."""
        value, kinds = owner.get(key), (int, type(least))
        if value is not None and not (type(value) in kinds and least <= value <= most):
            wanted = f"a {'whole ' * isinstance(least, int)}number from {least} to {most:,}"
            self.error("scenario/invalid", f"expected {wanted}, found {jsontext.describe(value)}", (*at, key))
        return value

    def value(self, value: Json, at: Pointer) -> Json:
        if len(at) > jsontext.MAX_DEPTH:
            self.error("scenario/invalid", f"a value nests more than {jsontext.MAX_DEPTH} levels", at[:3])
        elif isinstance(value, dict):
            return {key: self.value(item, (*at, key)) for key, item in value.items()} or None
        elif isinstance(value, list):
            return [self.value(item, (*at, index)) for index, item in enumerate(value)]
        elif not (isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value))):
            self.error("scenario/invalid", f"JSON has no value like `{value}`", at, "put a text in quotes")
        return value
