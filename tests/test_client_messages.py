"""Files of messages as people save them, and the schema check against the specification's cases."""

import json
from functools import partial

import pytest
from referencing.exceptions import Unresolvable

from tests.driver import needs, save
from toolchain.a2ui import client
from toolchain.a2ui.client.player import PINNED, find
from toolchain.a2ui.client.schema import BASE, Protocol
from toolchain.base.diagnostics import Place, Refused
from toolchain.formats.schemas import Schemas


@pytest.mark.parametrize(
    ("content", "line", "subject"),
    [
        pytest.param('[{"a": 1},\n{"b": "\u2028"}]', 2, "/1/b", id="array"),
        pytest.param('{"a": 1}\n{"b": "\u2028"}', 2, "/b", id="lines"),
        pytest.param('\ufeff\r\n{"a": 1}\r\n\r\n{"b": "\u2028"}\r\n', 4, "/b", id="lines from Windows"),
        pytest.param('{"a": 1}\n{"b": "\u2028"}'.encode("utf-16"), 2, "/b", id="lines in UTF-16"),
        pytest.param('{"messages": [\n{"a": 1},\n{"b": "\u2028"}]}', 3, "/messages/1/b", id="wrapper"),
    ],
)
def test_each_form_gives_the_same_messages(content, line, subject):
    payload = client.load_messages(save("m.json", content))
    assert payload.messages == [{"a": 1}, {"b": "\u2028"}]
    assert payload.locate((1, "b")) == Place("m.json", line, subject)


def test_one_message_is_a_stream_of_one():
    payload = client.load_messages(save("m.json", {"a": 1}))
    assert (payload.messages, payload.locate((0, "a"))) == ([{"a": 1}], Place("m.json", 2, "/a"))


def test_a_broken_line_is_named():
    with pytest.raises(Refused) as refused:
        client.load_messages(save("m.jsonl", '{"a": 1}\n\n{"b":\n'))
    assert [(d.code, d.place.line) for d in refused.value.diagnostics] == [("json/malformed", 3)]


@pytest.mark.parametrize(
    ("format", "valid", "invalid"),
    [
        ("date", "2024-02-29", "2023-02-29"),
        ("time", "23:59:59.5+01:00", "23:59:59"),
        ("date-time", "2024-02-29T12:00:00Z", "2023-02-29T12:00:00Z"),
        ("uri", "https://example.com/a%20b?c#d", "https://example.com/a b"),
    ],
)
def test_each_format_of_the_protocol_is_checked(format, valid, invalid):
    schemas = Schemas({"urn:test": {"format": format}})
    assert schemas.violations("urn:test", valid) == []
    (violation,) = schemas.violations("urn:test", invalid)
    assert violation.message == f"the string \"{invalid}\" is not a '{format}'"


def test_a_schema_that_is_not_at_hand_is_not_read():
    with pytest.raises(Unresolvable):
        Schemas({}).violations(save("other.json", {}).resolve().as_uri(), 1)


@pytest.mark.corpora
@pytest.mark.parametrize("version", ["0.9.2", PINNED])
def test_the_schema_check_agrees_with_the_specifications_cases(corpora, version):
    needs("node")
    package = find(version=version)
    from_client = json.loads((package / "src/v0_9/schemas/client_to_server.json").read_bytes())
    checks = {
        "server_to_client.json": Protocol(package).violations,
        "client_to_server.json": partial(Schemas({BASE: from_client}).violations, BASE),
    }
    suites = [json.loads(path.read_bytes()) for path in sorted(corpora.glob("a2ui/test/cases/*.json"))]
    cases = [(checks[suite["schema"]], case) for suite in suites for case in suite["tests"]]
    assert len(cases) == 76
    assert [case["description"] for check, case in cases if any(check(case["data"])) == case["valid"]] == []


@pytest.mark.corpora
def test_the_specifications_example_plays(corpora):
    needs("node")
    (played,) = client.play([client.load_messages(corpora / "a2ui/test/cases/contact_form_example.jsonl")])
    assert played.diagnostics == []
