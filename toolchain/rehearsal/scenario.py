"""Read a scenario file. Every mistake in it is reported before any step runs.

TOML has no null, so an empty table stands for it.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from toolchain.base.diagnostics import clipped, listed, suggest
from toolchain.formats import jsontext, tomltext
from toolchain.formats.jsontext import Json, Locate, Pointer
from toolchain.formats.shapes import ShapeReader, is_json_scalar
from toolchain.rehearsal.imports import Canned
from toolchain.rehearsal.sandbox import Limits

OUTCOMES = ("ok", "error", "invalid", "denied", "unavailable", "gone", "refused", "bad-data", "trap")
CASE_NAME = re.compile(r"[A-Za-z0-9][\w-]{0,99}", re.ASCII)
EXPECTATIONS = ("expect", "reason", "events", "log", "imports", "calls")
# A verb is the key that says what a step does. Each allows these keys, besides the EXPECTATIONS.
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
        reader.whole_number(top, "memory-mib", (), 1, 4096) or Limits.memory_mib,
    )
    canned: dict[str, Canned] = {}
    for item, at in reader.items(top, "import", ()):
        reader.add_canned(item, at, canned)
    steps = [reader.step(item, at) for item, at in reader.items(top, "step", ())]
    if top["step"] == []:
        reader.error("scenario/invalid", "the scenario has no step, so it would prove nothing", ("step",))
    render = reader.string(top, "render-export", ()) or None
    reader.finish()
    return Scenario(path, document.locate, limits, render, canned, tuple(filter(None, steps)))


class _Reader(ShapeReader):
    WRONG_TYPE = MISSING_KEY = "scenario/invalid"
    UNKNOWN_KEY = "scenario/unknown-key"

    def __init__(self, locate: Locate) -> None:
        super().__init__(locate)
        self.opened: list[str] = []

    def step(self, item: Json, at: Pointer) -> Step | None:
        if not self.is_a(dict, "a table for the step", item, at):
            return None
        verbs = [key for key in item if key in VERBS]
        if len(verbs) != 1:
            known = [*VERBS, *EXPECTATIONS, *(key for keys in VERBS.values() for key in keys)]
            self.members(item, at, "step", (), known)
            # An unknown key is probably the verb, misspelt, and has just been reported.
            if item.keys() <= set(known):
                message = f"a step does one thing, and this has {listed(verbs) or 'none'}"
                self.error("scenario/invalid", message, at, f"give it one of {listed(VERBS)}")
            return None
        verb = verbs[0]
        written = self.members(item, at, f"`{verb}` step", verbs, VERBS[verb] + EXPECTATIONS)
        keys = {"expect": "ok", **written}
        for key in (verb, "expect", "reason", "as", "view", "surface", "keep"):
            if key in keys:
                keys[key] = self.string(keys, key, at)
        for key in ("events", "log"):
            for line, where in self.items(keys, key, at):
                self.is_a(str, "a string", line, where)
        if "imports" in keys:
            keys["imports"] = [self.import_call(*entry) for entry in self.items(keys, "imports", at)]
        if "calls" in keys:
            keys["calls"] = self.whole_number(keys, "calls", at, 0, 1_000_000)
        self.values(keys, at)
        self.outcome(keys, at)
        self.view(verb, keys, at)
        return Step(verb, keys[verb], keys, at)

    def import_call(self, item: Json, at: Pointer) -> dict[str, Json]:
        """Read one of a step's `imports`."""
        keys = dict(self.members(item, at, "import call", ("name",), ("args",)))
        keys["name"] = self.string(keys, "name", at)
        self.arguments(keys, at)
        return keys

    def arguments(self, keys: dict[str, Json], at: Pointer) -> None:
        if "args" in keys and self.is_a(list, "an array", keys["args"], (*at, "args")):
            keys["args"] = self.value(keys["args"], (*at, "args"))

    def values(self, keys: dict[str, Json], at: Pointer) -> None:
        """Turn the values that a step sends or expects into JSON."""
        if "returns" in keys:
            keys["returns"] = self.value(keys["returns"], (*at, "returns"))
        self.arguments(keys, at)
        # These two are always tables, so an empty one does not stand for null.
        for key in ("context", "data"):
            if key in keys and self.is_a(dict, "a table", keys[key], (*at, key)):
                keys[key] = self.value(keys[key], (*at, key)) or {}
        if keys.get("data") == {}:
            self.error("scenario/invalid", "an empty `data` would compare nothing", (*at, "data"))
        if keys.get("keep") and not CASE_NAME.fullmatch(keys["keep"]):
            message = f"`{clipped(keys['keep'])}` is not the name of a case"
            self.error("scenario/invalid", message, (*at, "keep"), "use letters, digits, `-` and `_`")

    def outcome(self, keys: dict[str, Json], at: Pointer) -> None:
        """Check `expect`, and that the step has no key that only another outcome can have."""
        expect = keys["expect"]
        if expect and expect not in OUTCOMES:
            message = f"`{clipped(expect)}` is not an outcome"
            self.error("scenario/invalid", message, (*at, "expect"), suggest(expect, OUTCOMES))
        elif expect:
            forbidden = ("reason",) if expect == "ok" else ("data", "keep")
            for key in forbidden:
                if key in keys:
                    self.error("scenario/invalid", f"the outcome `{expect}` has no `{key}`", (*at, key))

    def view(self, verb: str, keys: dict[str, Json], at: Pointer) -> None:
        """Note the view that a step opens, or check that the one it uses was opened before."""
        if verb == "open":
            keys.setdefault("as", keys["open"])
            self.opened.append(keys["as"])
        if verb not in ("render", "act"):
            return
        if not self.opened:
            # An earlier mistake may have hidden the `open` step.
            if not self.broken:
                self.error("scenario/invalid", "no view is open", (*at, verb), "add an `open` step before it")
            return
        key = "render" if verb == "render" else "view"
        name = keys.setdefault(key, self.opened[-1])
        if name and name not in self.opened:
            message = f"no earlier step opens `{clipped(name)}`"
            self.error("scenario/invalid", message, (*at, key), suggest(name, self.opened))

    def add_canned(self, item: Json, at: Pointer, canned: dict[str, Canned]) -> None:
        keys = self.members(item, at, "import", ("name",), ("returns", "permission"))
        name = self.string(keys, "name", at)
        if name and name in canned:
            self.error("scenario/invalid", f"`{name}` has an answer already", (*at, "name"))
        canned[name] = Canned(
            self.value(keys.get("returns", {}), (*at, "returns")),
            self.string(keys, "permission", at) or None,
            lambda inner: self.locate((*at, *inner)),
        )

    def number(self, owner: dict[str, Json], key: str, at: Pointer, least: float, most: int) -> float | None:
        """Read an optional number within bounds. The result is None if it is absent or wrong."""
        value: float | None = owner.get(key)
        if value is None or _is_between(value, least, most):
            return value
        self.unexpected(f"a number from {least} to {most:,}", value, (*at, key))
        return None

    def whole_number(
        self, owner: dict[str, Json], key: str, at: Pointer, least: int, most: int
    ) -> int | None:
        """Like `number`, for one without a fraction. As in JSON, `1.0` is whole."""
        value = owner.get(key)
        if value is None:
            return None
        if _is_between(value, least, most) and value == int(value):
            return int(value)
        self.unexpected(f"a whole number from {least} to {most:,}", value, (*at, key))
        return None

    def unexpected(self, wanted: str, value: Json, at: Pointer) -> None:
        self.error("scenario/invalid", f"expected {wanted}, found {jsontext.describe(value)}", at)

    def value(self, value: Json, at: Pointer) -> Json:
        """Turn a TOML value into JSON, with null for each empty table."""
        if len(at) > jsontext.MAX_DEPTH:
            step_key = at[:3]
            self.error("scenario/invalid", f"a value nests more than {jsontext.MAX_DEPTH} levels", step_key)
        elif isinstance(value, dict):
            return {key: self.value(item, (*at, key)) for key, item in value.items()} or None
        elif isinstance(value, list):
            return [self.value(item, (*at, index)) for index, item in enumerate(value)]
        elif not is_json_scalar(value):
            self.error("scenario/invalid", f"JSON has no value like `{value}`", at, "put a text in quotes")
        return value


def _is_between(value: Json, least: float, most: float) -> bool:
    return type(value) in (int, float) and least <= value <= most
