"""What follows from formats, bounds and confirmation: messages, `diff`, starter data and schemas."""

import json

import jsonschema
import pytest

from tests.driver import planish, report, save
from toolchain.surface import model
from toolchain.surface.changes import surface_changes
from toolchain.surface.data import read_data
from toolchain.surface.reader import read_surface
from toolchain.surface.samples import sample_data
from toolchain.surface.schema import data_schema
from toolchain.wit import types

SECRET = {"format": "secret", "type": "string"}
TEXT = {"type": "string"}


def surface(field=None, parameter=None, **intent):
    fields = [{"name": "state", "type": {"enum": ["a", "b"]}}, {"name": "f", "type": "u8", **(field or {})}]
    go = {"label": "Go", "context": [{"name": "p", "type": "u8", **(parameter or {})}], "call": "a:b/c#d"}
    sections = [{"name": "s", "collection": True, "fields": fields, "intents": ["go"]}]
    return {"version": 2, "id": "t", "title": "T", "sections": sections, "intents": {"go": go | intent}}


def typed(**keys):
    return surface(parameter=keys)


def shown_for(*cases):
    return surface(when="state", **{"is": list(cases)})


@pytest.mark.parametrize(
    ("document", "message"),
    [
        (
            surface({"decimals": 2, "type": "f64"}),
            "`decimals` fits an integer, or an option or a list of that, but `f` is `f64`",
        ),
        (typed(format="url"), "the format `url` fits a string, or an option of that, but `p` is `u8`"),
        (
            typed(type="bool", max=1),
            "`max` fits a number or a string, or an option of that, but `p` is `bool`",
        ),
        (typed(**TEXT, default="abc", max=2), "the default of `p` must have a length of at most 2"),
        (typed(choices="f"), "`choices` needs a field of `list<u8>`, but `s.f` is `u8`"),
    ],
)
def test_a_refusal_says_what_would_fit(document, message):
    assert [found["message"] for found in report("validate", save("s.json", document)).diagnostics] == [
        message
    ]


@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        (typed(max=9), typed(max=8), ["breaking bound-narrowed"]),
        (typed(min=2, max=8), typed(min=1), ["safe bound-widened"] * 2),
        (typed(), typed(min=0, max=255), ["safe bound-widened"] * 2),
        (typed(**TEXT), typed(**TEXT, min=1), ["breaking bound-narrowed"]),
        (typed(type="u64", max=2**60 + 1), typed(type="u64", max=2**60), ["breaking bound-narrowed"]),
        (typed(field="f"), typed(max=8), ["warning source-changed", "breaking bound-narrowed"]),
        (typed(**TEXT), typed(**TEXT, format="date"), ["breaking format-required"]),
        (surface(TEXT), surface(TEXT | {"format": "date"}), ["warning format-changed"]),
        (typed(**TEXT), typed(**TEXT, format="multiline"), ["safe display-changed"]),
        (typed(**SECRET), typed(**TEXT), ["breaking secret-exposed"]),
        (surface(SECRET), surface(TEXT), ["breaking secret-exposed"]),
        (surface({"decimals": 2}), surface({"decimals": 3}), ["breaking decimals-changed"]),
        (typed(decimals=2), typed(), ["breaking decimals-changed"]),
        (typed(unit="s"), typed(unit="ms"), ["warning unit-changed"]),
        (surface(confirm="Sure?"), surface(), ["breaking confirm-removed"]),
        (surface(confirm="Sure?"), surface(confirm="Really?"), ["safe display-changed"]),
        (shown_for("a", "b"), shown_for("a"), ["warning condition-changed"]),
        (shown_for("a", "b"), shown_for("b", "a"), ["safe reordered"]),
    ],
)
def test_diff_judges_a_change(old, new, changes):
    found = surface_changes(read_surface(old), read_surface(new))
    assert [f"{change.level} {change.code.removeprefix('diff/')}" for change in found] == changes


@pytest.mark.parametrize("key", ["value", "default"])
def test_diff_does_not_quote_what_has_become_a_secret(key):
    old = save("old.json", typed(**TEXT, **{key: "hunter2"}))
    run = planish("diff", old, save("new.json", surface(parameter=SECRET, call="a:b/c#e")))
    assert "diff/call-changed" in run.stdout + run.stderr
    assert "hunter2" not in run.stdout + run.stderr


@pytest.mark.parametrize("key", ["value", "default"])
def test_a_refusal_of_a_stored_secret_does_not_quote_it(key):
    run = report("validate", save("s.json", typed(**SECRET, **{key: 271828})))
    assert (run.codes, "271828" in json.dumps(run.json)) == (["surface/exposed-secret"], False)


@pytest.mark.parametrize(
    "rows", [[{"state": "a", "f": "271828"}], [{"state": "a", "f": [271828]}], ["271828"]]
)
def test_no_fault_in_data_quotes_a_secret(rows):
    save("planish.toml", "models = false\nbundles = false")
    path = save("surfaces/t.surface.json", surface(SECRET | {"type": {"list": "string"}}, {"input": True}))
    case = save("goldens/t/a.data.json", {"s": rows})
    for command in (["validate", path, "--data", case], ["lower", path, case], ["build"], ["check"]):
        run = report(*command)
        assert "value/wrong-type" in run.codes
        assert "271828" not in json.dumps(run.json)


def test_a_fault_beside_a_secret_is_still_quoted():
    data = save("d.json", {"s": [{"state": 7, "f": ""}]})
    run = report("validate", save("s.json", surface(SECRET)), "--data", data)
    assert "the number 7" in [found.get("observed") for found in run.diagnostics]


def test_starter_data_has_a_row_for_a_button_that_only_a_late_case_shows():
    document = shown_for("e", "d")
    document["sections"][0]["fields"][0]["type"] = {"enum": list("abcde")}
    assert [row["state"] for row in sample_data(read_surface(document))["s"]] == list("abcd")


@pytest.mark.parametrize("format", model.FORMATS)
def test_starter_data_is_canonical_for_every_type_that_a_format_fits(format):
    for type in ["string"] if format in model.TEXT_FORMATS else [*types.INTEGERS, *types.FLOATS]:
        read = read_surface(surface({"format": format, "type": {"option": type}}))
        data = sample_data(read)
        assert read_data(read, data) == data
        jsonschema.validate(data, data_schema(read))


@pytest.mark.parametrize(
    ("field", "value", "description"),
    [
        ({"format": "date", **TEXT}, "2030-01-01", "A day, as YYYY-MM-DD."),
        ({"format": "percent", "type": "f32"}, 0.25, "A share of 1."),
        ({"unit": "USD", "decimals": 2}, 1, "In steps of 0.01 USD, so 100 is 1 USD."),
        ({"unit": "ms"}, 1, "In ms."),
    ],
)
def test_starter_data_and_the_schema_follow_how_a_field_reads(field, value, description):
    read = read_surface(surface(field))
    assert sample_data(read)["s"][0]["f"] == value
    assert data_schema(read)["properties"]["s"]["items"]["properties"]["f"]["description"] == description
