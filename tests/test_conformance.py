"""The published corpus in conformance/, run on our own readers."""

import json

import jsonschema
import pytest

from tests.driver import REPOSITORY, report, save
from toolchain.base.diagnostics import Findings, Refused
from toolchain.formats import jsontext
from toolchain.surface.reader import read_surface
from toolchain.surface.syntax import Syntax
from toolchain.surface.writer import surface_bytes
from toolchain.wit.values import read_value


def cases(name):
    return [pytest.param(case, id=case["name"]) for case in corpus(name)]


def corpus(name):
    return json.loads((REPOSITORY / "conformance" / f"{name}.json").read_bytes())


@pytest.mark.parametrize("case", cases("values"))
def test_values(case):
    type = Syntax(jsontext.by_pointer, Findings()).type(case["type"], ())
    try:
        canonical = read_value(type, jsontext.Document(case["json"].encode()).value)
    except Refused as refused:
        codes = [diagnostic.code for diagnostic in refused.diagnostics]
    else:
        assert jsontext.inline(canonical) == case["canonical"]
        assert read_value(type, canonical) == canonical
        return
    assert codes == [case["code"]]


@pytest.mark.parametrize("case", cases("surfaces"))
def test_surfaces(case):
    run = report("validate", save("s.json", case["surface"]))
    errors = [(d["code"], d.get("subject", "")) for d in run.diagnostics if d["severity"] == "error"]
    if "code" in case:
        assert (run.status, errors) == (1, [(case["code"], case["at"])])
    else:
        assert (run.status, errors) == (0, [])
        assert surface_bytes(read_surface(case["surface"])) == jsontext.dumps(case["canonical"])


# These break a rule that relates one part of a surface to another, which JSON Schema cannot express.
REFUSED_BY_THE_READER_ALONE = {
    "repeated field",
    "subsection named like a field",
    "section name used at another level",
    "repeated parameter",
    "unplaced intent",
    "intent placed twice",
    "placed intent is absent",
    "null for a string",
    "default out of range",
    "default on a bound parameter",
    "nearest field has another type",
    "unknown field",
    "a subsection is no field",
    "field of an inner collection",
    "when on a string",
    "table on a plain section",
    "decimals on a float",
    "unit on a string",
    "text format on a number",
    "number format on a string",
    "format on an input of a list",
    "format beside unit",
    "cases on a bool",
    "unknown name in cases",
    "when on an enum without is",
    "is on a list",
    "unknown name in is",
    "initial of another type",
    "choices that are no list",
    "initial out of reach",
    "choices out of reach",
    "min above max",
    "bound outside the type",
    "negative length",
    "default outside the bounds",
    "bound on a bool",
    "secret with a default",
    "secret with an initial",
    "secret with choices",
    "initial from a secret",
    "bound to a secret",
    "secret as a title",
}


@pytest.mark.parametrize("case", cases("surfaces"))
def test_the_schema_agrees_on_all_that_a_schema_can_say(case):
    schema = json.loads((REPOSITORY / "schemas/surface.schema.json").read_bytes())
    valid = jsonschema.Draft202012Validator(schema).is_valid(case["surface"])
    assert valid == ("code" not in case or case["name"] in REFUSED_BY_THE_READER_ALONE)
