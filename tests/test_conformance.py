"""The published corpus in conformance/, run on Planish itself, and the command that writes it out."""

import hashlib
import json
import re
from pathlib import Path

import jsonschema
import pytest

from tests.corpus import FOLDER, bundles, content_of, corpus, lowering, signatures, updates
from tests.driver import REPOSITORY, planish, report, save, snapshot
from toolchain.base.diagnostics import Findings, Refused
from toolchain.cli.codes import explanations
from toolchain.formats import jsontext
from toolchain.surface.reader import read_surface
from toolchain.surface.syntax import Syntax
from toolchain.surface.writer import surface_bytes
from toolchain.wit.values import read_value


def cases(name):
    return [pytest.param(case, id=case["name"]) for case in corpus(name)]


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


ADVICE = "if this change is meant, mend docs/reference/lowering.md and run: python -m tests.corpus {} {!r}"


@pytest.mark.parametrize("case", cases("lowering"))
def test_lowering(case):
    result = lowering(case)
    advice = ADVICE.format("lowering", case["name"])
    for key in ("components", "model"):
        # As text, so that the order of keys counts, and `true` is not `1`.
        assert jsontext.dumps(result[key]) == jsontext.dumps(case.get(key, result[key])), advice
    assert result["sha256"] == case["sha256"], advice


@pytest.mark.parametrize("case", cases("updates"))
def test_updates(case):
    expected = {key: case[key] for key in ("messages", "moves")}
    assert jsontext.dumps(updates(case)) == jsontext.dumps(expected), ADVICE.format("updates", case["name"])


def test_the_example_on_the_page_of_the_lowering():
    page = (REPOSITORY / "docs/reference/lowering.md").read_text("utf-8")
    blocks = re.findall(r"^```json (\S+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    surface, data, messages = (save(*block) for block in blocks)
    assert planish("lower", surface, data).stdout.encode() == jsontext.dumps(
        json.loads(messages.read_bytes())
    )


@pytest.mark.parametrize("case", cases("bundles"))
def test_bundles(case):
    assert bundles(case) == {key: case[key] for key in ("identity", "code") if key in case}


def test_each_identity_follows_from_the_rule_in_the_manual():
    for case in corpus("bundles"):
        if "files" in case and "identity" in case:
            digests = {path.encode(): hashlib.sha256(content_of(it)) for path, it in case["files"].items()}
            lines = [b"%s  %s\n" % (digests[path].hexdigest().encode(), path) for path in sorted(digests)]
            assert case["identity"] == "sha256:" + hashlib.sha256(b"".join(lines)).hexdigest()


@pytest.mark.parametrize("case", cases("signatures"))
def test_signatures(case):
    assert signatures(case) == {key: case[key] for key in ("signers", "code") if key in case}


def test_each_refusal_of_a_bundle_or_a_signature_has_a_case():
    of_writing = {
        "package/litter",
        "package/private-key",
        "package/placeholder",
        "package/not-checked-out",
        "package/conflict",
        "package/misspelt-driver",
        "package/output-exists",
        "package/identity-conflict",
        "package/version-reused",
        "signature/stale-envelope",
    }
    needs_a_race = {"package/changed"}
    of_a_policy = {"signature/not-clean", "signature/task-not-shown"}
    warnings = {"signature/ignored", "signature/unchecked"}
    codes = {code for code in explanations() if code.startswith(("manifest/", "package/", "signature/"))}
    covered = {case.get("code") for case in corpus("bundles") + corpus("signatures")}
    assert codes - covered == of_writing | needs_a_race | of_a_policy | warnings


def test_the_readme_names_every_file_and_none_holds_a_private_key():
    readme = (FOLDER / "README.md").read_text("utf-8")
    for path in FOLDER.glob("*.json"):
        assert f"`{path.name}`" in readme
        assert b"PRIVATE KEY" not in path.read_bytes()


def test_the_command_writes_the_corpus_once():
    assert report("conformance", "out").json["written"] == [
        f"out/{name}" for name in sorted(snapshot(FOLDER))
    ]
    assert snapshot("out") == snapshot(FOLDER)
    assert planish("conformance", "out").stdout == "out is up to date\n"


def test_the_command_takes_other_line_ends_for_no_edit():
    save("out/values.json", (FOLDER / "values.json").read_bytes().replace(b"\n", b"\r\n"))
    assert planish("conformance", "out").status == 0
    assert snapshot("out") == snapshot(FOLDER)


def test_the_command_replaces_a_differing_file_only_when_forced():
    mine = {"values.json": b"mine", "notes.txt": b"mine"}
    for name, content in mine.items():
        save(f"out/{name}", content)
    message = "`out/values.json` differs from the corpus, so nothing was written"
    assert report("conformance", "out").errors == [("conformance/differs", message)]
    assert snapshot("out") == mine
    assert planish("conformance", "out", "--force").status == 0
    assert snapshot("out") == mine | snapshot(FOLDER)


def test_the_command_writes_nothing_where_a_file_or_a_folder_is_in_the_way():
    save("file", "mine")
    Path("out/values.json").mkdir(parents=True)
    assert report("conformance", "file", "--force").codes == ["file/not-a-folder"]
    assert report("conformance", "out", "--force").codes == ["file/not-a-file"]
    assert snapshot() == {"file": b"mine"}
