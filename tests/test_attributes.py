"""Every attribute of a surface reaches the reader, the writer, the schema, the models, `diff` and the manual.

The attributes are found in the model's classes, so a new one fails here until it has an example.
"""

import copy
import dataclasses
import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import jsonschema
import pytest

from tests.driver import REPOSITORY, edit, planish, save
from toolchain.formats import jsontext
from toolchain.language.definition import language
from toolchain.surface import model
from toolchain.surface.attributes import Choice, attributes
from toolchain.surface.changes import surface_changes
from toolchain.surface.reader import read_surface
from toolchain.surface.writer import surface_json

SCHEMA = json.loads((REPOSITORY / "schemas/surface.schema.json").read_bytes())
CLASSES = [value for value in vars(model).values() if getattr(value, "__module__", "") == model.__name__]
PARTS = {part.__name__: part for part in CLASSES if dataclasses.is_dataclass(part)}

ENUM = {"enum": ["x", "y"]}
FIELDS = [
    {"name": "f", "type": "u8"},
    {"name": "on", "type": "bool"},
    {"name": "k", "cases": {"x": {}}, "type": ENUM},
    {"name": "all", "type": {"list": "u8"}},
]
GO = {
    "label": "Go",
    "context": [{"name": "p", "type": "u8", "input": True}, {"name": "c", "type": "u8", "value": 1}],
    "call": "a:b/c#d",
}
BASE = {
    "version": 2,
    "id": "s",
    "title": "T",
    "sections": [{"name": "a", "fields": FIELDS, "intents": ["go"]}],
    "intents": {"go": GO},
}

DISPLAY = ["diff/display-changed"]
RENAMED = ["diff/field-removed", "diff/field-added"]


class Example:
    """Keys to set on BASE's first part of some class, and the codes that `diff` then gives."""

    def __init__(self, codes, **keys):
        self.codes = codes
        self.keys = keys


STYLES = {
    "format": Example(["diff/format-changed"], format="bytes"),
    "unit": Example(["diff/unit-changed"], unit="USD"),
    "decimals": Example(["diff/decimals-changed"], decimals=2),
    "cases": Example(["diff/type-changed", *DISPLAY], type=ENUM, cases={"y": {"label": "New"}}),
}
EXAMPLES = {
    "Surface.title": Example(DISPLAY, title="New"),
    "Surface.meaning": Example(DISPLAY, meaning="New"),
    "Surface.sections": Example(["diff/field-added"], sections=[*BASE["sections"], {"name": "b"}]),
    "Surface.intents": Example(DISPLAY, intents={"go": {**GO, "label": "New"}}),
    "Section.name": Example([*RENAMED, *DISPLAY], name="b"),
    "Section.label": Example(DISPLAY, label="New"),
    "Section.meaning": Example(DISPLAY, meaning="New"),
    "Section.collection": Example(["diff/type-changed"], collection=True),
    "Section.empty": Example(DISPLAY, empty="New"),
    "Section.fields": Example(["diff/field-removed"], fields=FIELDS[:-1]),
    "Section.sections": Example(["diff/field-added"], sections=[{"name": "b"}]),
    "Field.name": Example(RENAMED, name="g"),
    "Field.label": Example(DISPLAY, label="New"),
    "Field.meaning": Example(DISPLAY, meaning="New"),
    "Field.role": Example(DISPLAY, role="status"),
    "Field.empty": Example(DISPLAY, empty="New"),
    "Field.type": Example(["diff/number-widened"], type="u16"),
    "Intent.label": Example(DISPLAY, label="New"),
    "Intent.meaning": Example(DISPLAY, meaning="New"),
    "Intent.when": Example(DISPLAY, when="a.on"),
    "Intent.context": Example(["diff/arguments-swapped"], context=GO["context"][::-1]),
    "Intent.call": Example(["diff/call-changed"], call="a:b/c#e"),
    "Parameter.name": Example(["diff/parameter-removed", "diff/parameter-added"], name="q"),
    "Parameter.label": Example(DISPLAY, label="New"),
    "Parameter.meaning": Example(DISPLAY, meaning="New"),
    "Parameter.type": Example(["diff/number-widened"], type="u16"),
    "Parameter.source": Example(["diff/source-changed"], input=None, field="a.f"),
    "Input.default": Example(DISPLAY, default=0),
    "Input.initial": Example(DISPLAY, initial="a.f"),
    "Input.choices": Example(["diff/choices-changed"], choices="a.all"),
    "Parameter.min": Example(["diff/bound-narrowed"], min=1),
    "Parameter.max": Example(["diff/bound-narrowed"], max=0),
    **{f"{part}.{key}": example for part in ("Field", "Parameter") for key, example in STYLES.items()},
    "Case.label": Example(DISPLAY, label="New"),
    "Case.tone": Example(DISPLAY, tone="good"),
    "Section.table": Example([*DISPLAY, "diff/type-changed"], collection=True, table=True),
    "Intent.confirm": Example(["diff/confirm-added"], confirm="Sure?"),
    "Intent.is_": Example([*DISPLAY, "diff/condition-changed"], when="a.k", **{"is": ["y"]}),
    "Constant.value": Example(["diff/constant-changed"], value=2),
}
# These only name a surface or an intent. Every example needs them, so no stage can miss them.
IDENTITIES = {"Surface.id", "Intent.name", "Section.intents"}

each_attribute = pytest.mark.parametrize("name", EXAMPLES)


class Home(NamedTuple):
    """Where a class of the model is in the JSON and in the typed surface, and what the manual calls it."""

    object: dict
    value: object
    noun: str


def home(part, document):
    surface = read_surface(document)
    section = document["sections"][0]
    intent = document["intents"]["go"]
    first, second = surface.intents["go"].context
    return {
        "Surface": Home(document, surface, "surface"),
        "Section": Home(section, surface.sections[0], "section"),
        "Field": Home(section["fields"][0], surface.sections[0].fields[0], "field"),
        "Case": Home(section["fields"][2]["cases"]["x"], surface.sections[0].fields[2].cases["x"], "case"),
        "Intent": Home(intent, surface.intents["go"], "intent"),
        "Parameter": Home(intent["context"][0], first, "parameter"),
        "Input": Home(intent["context"][0], first.source, "parameter"),
        "Constant": Home(intent["context"][1], second.source, "parameter"),
    }[part]


def changed(name):
    """BASE with an attribute's example applied. A key that is set to None is removed."""
    document = copy.deepcopy(BASE)
    owner = home(name.partition(".")[0], document).object
    for key, value in EXAMPLES[name].keys.items():
        if value is None:
            del owner[key]
        else:
            owner[key] = value
    return document


def schema_of(noun):
    return SCHEMA if noun == "surface" else SCHEMA["$defs"][noun]


def keys_in_manual(noun):
    manual = (REPOSITORY / "docs/reference/surfaces.md").read_text("utf-8")
    table = re.search(rf"^### An? {noun}\n(.*?)^#", manual, re.MULTILINE | re.DOTALL)[1]
    return re.findall(r"^\| `([\w-]+)` \|", table, re.MULTILINE)


def test_every_attribute_has_an_example():
    declared = {f"{name}.{field.name}" for name, part in PARTS.items() for field in dataclasses.fields(part)}
    assert declared == EXAMPLES.keys() | IDENTITIES


@each_attribute
def test_the_reader_keeps_it(name):
    part, _, attribute = name.partition(".")
    before = getattr(home(part, BASE).value, attribute)
    after = getattr(home(part, changed(name)).value, attribute)
    assert before != after


@each_attribute
def test_the_writer_writes_it(name):
    assert surface_json(read_surface(changed(name))) == changed(name)


@each_attribute
def test_the_schema_allows_it(name):
    jsonschema.Draft202012Validator(SCHEMA).validate(changed(name))


@each_attribute
def test_diff_reports_it(name):
    changes = surface_changes(read_surface(BASE), read_surface(changed(name)))
    assert [change.code for change in changes] == EXAMPLES[name].codes


@each_attribute
def test_the_manual_lists_it_where_it_is_written(name):
    written = home(name.partition(".")[0], surface_json(read_surface(changed(name))))
    assert list(written.object) == [key for key in keys_in_manual(written.noun) if key in written.object]


@pytest.mark.parametrize("first", ["base", "changed"])
def test_a_model_keeps_each_one_through_an_edit_in_either_direction(first):
    steps = [dict.fromkeys(EXAMPLES, BASE), {name: changed(name) for name in EXAMPLES}]
    save("planish.toml", "goldens = false\nbundles = false")
    for step in steps if first == "base" else reversed(steps):
        documents = {name.lower(): {**document, "id": name.lower()} for name, document in step.items()}
        paths = [save(f"in/{id}.json", document) for id, document in documents.items()]
        assert planish("adopt", "--force", *paths).status == 0
        shutil.rmtree("surfaces")
        assert planish("build").status == 0
        for id, document in documents.items():
            assert jsontext.read(Path(f"surfaces/{id}.surface.json")).value == document


def test_a_choice_saved_with_its_default_member_is_unset():
    save("planish.toml", "goldens = false\nbundles = false")
    assert planish("adopt", save("in.json", changed("Field.role"))).status == 0
    shape = language().named["Field"]
    roles = shape.properties[shape.keys["role"]].type
    ids = {name: id for id, name in roles.members.items()}
    (saved,) = (path for path in Path("models/solutions").rglob("*.mps*") if "/status" in path.read_text())
    edit(saved, f"{ids['status']}/status", f"{ids['plain']}/plain")
    assert planish("build").status == 0
    assert jsontext.read(Path("surfaces/s.surface.json")).value == BASE


@pytest.mark.parametrize("noun", ["surface", "section", "field", "intent", "parameter", "case"])
def test_the_schema_and_the_manual_have_no_other_key(noun):
    homes = [home(name.partition(".")[0], changed(name)) for name in EXAMPLES]
    used = {key for found in homes if found.noun == noun for key in found.object}
    assert set(schema_of(noun)["properties"]) == used
    assert set(keys_in_manual(noun)) == used


def test_the_schema_and_the_language_offer_the_same_choices():
    choices = [
        (name, key, kind.names)
        for name, part in PARTS.items()
        for key, kind, _ in attributes(part)
        if isinstance(kind, Choice)
    ]
    assert choices
    for part, key, names in choices:
        shape = language().named[{"Parameter": "InputParameter", "Case": "CaseStyle"}.get(part, part)]
        enumeration = shape.properties[shape.keys[key]].type
        assert set(enumeration.members.values()) - {enumeration.default} == set(names)
        assert schema_of(part.lower())["properties"][key]["enum"] == list(names)
