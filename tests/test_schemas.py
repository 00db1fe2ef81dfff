"""The five published schemas accept what their readers accept, and refuse what they refuse.

Each format has valid samples that use all its keys. Seeded edits of them go to both sides.
"""

import json
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator, ValidationError, validators

from tests.driver import REPOSITORY, save
from tests.mutations import mutants
from toolchain.base.diagnostics import Findings, Refused
from toolchain.bundle.manifest import KINDS, read_manifest
from toolchain.bundle.recipe import read_recipe
from toolchain.formats import jsontext
from toolchain.project.settings import project_in
from toolchain.rehearsal.scenario import OUTCOMES, read_scenario
from toolchain.surface import model
from toolchain.surface.model import ROLES
from toolchain.surface.reader import RESERVED_PARAMETERS, read_surface
from toolchain.wit.types import PRIMITIVES

# The rules that JSON Schema cannot express, by code. Where a code also covers rules that it can express,
# the pattern picks the inexpressible ones by their message.
OF_BUNDLES = {
    "manifest/invalid": "listed twice|nests deeper",
    "manifest/resource-path-invalid": "listed twice|collides|composed form|too long|UTF-8",
}
BEYOND_A_SCHEMA = {
    "surface": {
        "surface/duplicate-name": "",
        "surface/unknown-intent": "",
        "surface/misplaced-intent": "",
        "surface/unknown-field": r"`[A-Za-z][\w-]*(\.[A-Za-z][\w-]*)?(\.\.\.)?`",
        "surface/out-of-scope": "",
        "surface/invalid-when": "",
        "surface/type-mismatch": "",
        "surface/unfit-key": "",
        "surface/unknown-case": "",
        "surface/invalid-bounds": "",
        "surface/exposed-secret": "",
        "surface/conflicting-source": "is not an input",
        "surface/too-large": "",
        "surface/invalid-text": r"holds U\+D[89A-F]",
        "value/wrong-type": "",
        "value/out-of-range": "",
    },
    "manifest": OF_BUNDLES,
    "bundle": {**OF_BUNDLES, "package/resource-missing": "is not a resource"},
    "settings": {"settings/invalid": r"the same path|[^\x00-\x7f].* cannot be the name of a Python function"},
    "scenario": {"scenario/invalid": "no view is open|no earlier step opens|has an answer already"},
}


def surface(*, section=None, **more):
    return {"version": 2, "id": "a.b", "title": "T", "sections": [{"name": "s", **(section or {})}], **more}


def surface_with_type(type):
    return surface(section={"fields": [{"name": "f", "type": type}]})


def surface_with_intent(**keys):
    rows = {"name": "rows", "collection": True, "fields": [{"name": "f", "type": "u8"}]}
    fields = [{"name": "on", "type": "bool"}, {"name": "n", "type": "u8"}]
    fields += [{"name": "k", "type": {"enum": ["a"]}}, {"name": "ns", "type": {"list": "u8"}}]
    section = {"fields": fields, "sections": [rows], "intents": ["go"]}
    return surface(section=section, intents={"go": {"label": "L", "call": "a:b/c#d", **keys}})


TEXTS = {"label": "L", "meaning": "M"}
FIELD = {"name": "f", **TEXTS, "role": "title", "empty": "E", "type": "u8"}
SECTION = {
    **TEXTS,
    "collection": True,
    "table": True,
    "empty": "E",
    "fields": [FIELD],
    "sections": [{"name": "t"}],
}
SURFACES = [
    surface(section=SECTION, meaning="M"),
    surface_with_intent(meaning="M", when="s.on", call="a-b:C/d@1.0.0-rc.1+b#e"),
    surface_with_intent(context=[{"name": "p", **TEXTS, "type": "u8", "input": True, "default": 1}]),
    surface_with_intent(context=[{"name": "p", "type": "u8", "value": 1}]),
    surface_with_intent(context=[{"name": "p", "type": "bool", "field": "on", "input": False}]),
    surface_with_intent(context=[{"name": "n", "type": "u8"}, {"name": "q", "type": "u8", "default": 1}]),
    surface_with_intent(confirm="C", when="k", **{"is": ["a"]}),
    surface_with_intent(
        context=[{"name": "p", "type": "u8", "initial": "n", "choices": "ns", "min": 1, "max": 2}]
    ),
    surface(section={"fields": [{"name": "f", "unit": "U", "decimals": 2, "type": "u8"}]}),
    surface(section={"fields": [{"name": "f", "role": "title", "format": "code", "type": "string"}]}),
    surface(
        section={
            "fields": [{"name": "f", "cases": {"a": {"label": "L", "tone": "bad"}}, "type": {"enum": ["a"]}}]
        }
    ),
    surface_with_type({"tuple": [{"option": {"list": "u8"}}, {"enum": ["a"]}, {"flags": ["a"]}]}),
    surface_with_type({"record": [{"name": "a", "type": {"result": {"ok": "u8", "err": "u8"}}}]}),
    surface_with_type({"variant": [{"name": "a", "type": "u8"}]}),
]
SETTINGS = [
    {"models": "m", "surfaces": "s", "goldens": False, "bundles": True, "exporter": "a.py:run"},
    {"accept": ["diff/field-removed:s/data/a/x: `x` was removed"]},
    {"more-models": ["../languages"], "path-variables": {"team.home": "../team", "lib": {"home": "lib"}}},
    {"catalog-id": "c", "plain-text": True, "surface-files": {"a.b": "b.json", "c": {"d": "d.json"}}},
]
HEAD = {"id": "a.b", "version": "1.0.0-rc.1+b", "metadata": {"k": "v"}}
COMPONENT = {"id": "c", "driver": "d", "entry": "e", "views": ["v"], "permissions": ["p"], "metadata": {}}
RESOURCE = {"path": "a/b.c", "sha256": "0" * 64, "size": 0, "kind": "data"}
MANIFESTS = [{"format": 1, **HEAD, "components": [COMPONENT], "resources": [RESOURCE]}]
RECIPES = [
    {**HEAD, "resource": [{"path": "a/b.c", "from": "f", "kind": "data"}, {"path": "d/"}]},
    {
        "id": "a",
        "version": "1.0.0",
        "component": [
            {**COMPONENT, "wit": "w", "world": "w", "features": ["f"]},
            {"id": "other", "driver": "d", "entry": "e"},
        ],
        "resource": [{"path": "e"}],
    },
]
OPEN = {"open": "v", "as": "w"}
SCENARIOS = [
    {
        "render-export": "r",
        "seconds": 1,
        "memory-mib": 1,
        "import": [{"name": "n", "returns": 1, "permission": "p"}],
        "step": [{"install": "i", "expect": "error", "reason": "r", "events": ["e"], "log": ["l"]}],
    },
    {"step": [OPEN, {"render": "w", "data": {"a": 1}, "keep": "k", "expect": "ok", "calls": 1}]},
    {"step": [OPEN, {"act": "a", "view": "w", "context": {}, "surface": "s", "returns": 1}]},
    {"step": [{"call": "c", "args": []}, {"replace": "r"}, {"revoke": "r"}, {"unpublish": "u"}]},
    {"step": [{"call": "c", "expect": "trap", "reason": "r"}, {"call": "c"}]},
    {"step": [{"call": "c", "imports": [{"name": "n", "args": [1]}, {"name": "n"}]}]},
]
PATHS = ["..", "a/../b", "a//b", "-", "C:a", "con", "a/NUL .txt", "com1.x", "conin$", "console", "e\u0301"]
VERSIONS = ["1.0", "01.0.0", "1.0.0-01", "1.0.0-0a", "1.0.0+01", f"1.0.{10**19}", f"1.0.{10**20}"]
CALLS = [f"a:b/c@{version}#d" for version in VERSIONS]
SURFACE_FILES = ["a.data.json", "a.a2ui.json", ".json", "a/.json", "a.JSON", "data.json", "d.json"]
TARGETS = ["s.n", "rows.f"]
DEEP_TYPE = json.loads('{"list": ' * 33 + '"u8"' + "}" * 33)
EXPORTERS = [":", ":run", "C:/a.py:run"]


def toml(value):
    """A JSON value as TOML text on one line. Raises `TypeError` for null, which TOML lacks."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(key)} = {toml(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(toml, value)) + "]"
    if value is None:
        raise TypeError
    return json.dumps(value, ensure_ascii=False)


def toml_file(name, document):
    # Some file systems flush a file that is overwritten, which is slow.
    Path(name).unlink(missing_ok=True)
    return save(name, "\n".join(f"{toml(key)} = {toml(value)}" for key, value in document.items()))


def fits_toml(document):
    return isinstance(document, dict) and "null" not in json.dumps(document)


def parsed(document):
    """The document as Planish's JSON reader gives it, with `1.0` as a whole number."""
    return jsontext.Document(json.dumps(document).encode()).value


def check_manifest(document):
    findings = Findings()
    read_manifest(parsed(document), jsontext.by_pointer, findings)
    findings.refuse_if_failed()


@dataclass
class Format:
    read: Callable
    samples: list
    extras: list
    """Values to try in place of each string, which are near the edge of some rule of this format."""
    is_toml: bool = False

    def faults(self, document):
        try:
            self.read(document)
        except Refused as refused:
            return refused.diagnostics
        return ()


FORMATS = {
    "surface": Format(
        lambda document: read_surface(parsed(document)),
        SURFACES,
        [*ROLES, *model.FORMATS, *PRIMITIVES, *RESERVED_PARAMETERS, *CALLS, *TARGETS, DEEP_TYPE, "\ud800"],
    ),
    "manifest": Format(check_manifest, MANIFESTS, [*KINDS, *PATHS, *VERSIONS, DEEP_TYPE, "\ud800"]),
    "settings": Format(
        lambda document: project_in(toml_file("planish.toml", document).parent),
        SETTINGS,
        [*SURFACE_FILES, *EXPORTERS],
        is_toml=True,
    ),
    "bundle": Format(
        lambda document: read_recipe(toml_file("bundle.toml", document)),
        RECIPES,
        [*KINDS, *PATHS, *VERSIONS],
        is_toml=True,
    ),
    "scenario": Format(
        lambda document: read_scenario(toml_file("a.scenario.toml", document)),
        SCENARIOS,
        list(OUTCOMES),
        is_toml=True,
    ),
}


def pattern(validator, source, value, schema):
    """JSON Schema's `pattern`, whose `$` does not match before a final line end as Python's does."""
    if isinstance(value, str) and not re.search(re.sub(r"(?<!\\)\$", r"\\Z", source), value):
        yield ValidationError(f"{value!r} does not match {source!r}")


def schema(name):
    return json.loads(Path(REPOSITORY, f"schemas/{name}.schema.json").read_bytes())


def validator(name):
    return validators.extend(Draft202012Validator, {"pattern": pattern})(schema(name))


def edits(format):
    for edit, document in mutants(random.Random(12), format.samples, format.extras):
        if not format.is_toml or fits_toml(document):
            yield edit, document


def objects(value):
    if isinstance(value, dict):
        yield value
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from objects(inner)


@pytest.mark.parametrize("name", FORMATS)
def test_the_samples_are_valid_and_use_every_key_of_the_schema(name):
    Draft202012Validator.check_schema(schema(name))
    for sample in FORMATS[name].samples:
        FORMATS[name].read(sample)
        validator(name).validate(sample)
    described = {key for part in objects(schema(name)) for key in part.get("properties", ())}
    used = {key for part in objects(FORMATS[name].samples) for key in part}
    assert described - used == set()


@pytest.mark.parametrize("name", FORMATS)
def test_a_schema_and_its_reader_agree_on_edited_documents(name):
    format = FORMATS[name]
    beyond = BEYOND_A_SCHEMA[name]
    is_valid = validator(name).is_valid
    disagreements = []
    excused = set()
    for edit, document in edits(format):
        faults = format.faults(document)
        if not is_valid(document):
            if not faults:
                disagreements.append(f"only the reader accepts {edit}")
            continue
        for fault in faults:
            if fault.code in beyond and re.search(beyond[fault.code], fault.message, re.ASCII):
                excused.add(fault.code)
            else:
                disagreements.append(f"only the schema accepts {edit}: {fault.message}")
    assert disagreements == []
    assert excused == beyond.keys()
