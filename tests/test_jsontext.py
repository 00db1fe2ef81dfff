import json
import random
import struct
import subprocess

import pytest

from tests.driver import needs
from tests.generators import TEXTS
from toolchain.base.diagnostics import Place, Refused
from toolchain.formats import jsontext


def test_the_serializer_gives_the_bytes_of_json_stringify():
    rng = random.Random(1)
    floats = [struct.unpack("<d", rng.randbytes(8))[0] for _ in range(2000)]
    floats = [number for number in floats if number - number == 0]
    floats += [
        sign * mantissa * 10.0**power
        for sign in (1, -1)
        for mantissa in (0, 1, 1.5)
        for power in range(-9, 24)
    ]
    value = {"floats": floats, "texts": [*TEXTS, "\x00\x7f\u2028", " 1.0"], "empty": [[], {}], "1.0 e5": 1e21}
    script = "console.log(JSON.stringify(JSON.parse(require('fs').readFileSync(0, 'utf8')), null, 2))"
    node = subprocess.run(
        [needs("node"), "-e", script], input=json.dumps(value).encode(), capture_output=True
    )
    assert jsontext.dumps(value) == node.stdout


def test_depth_and_lone_surrogates_do_not_stop_the_serializer():
    value = ["\ud800", 2.0]
    for _ in range(300):
        value = [value]
    assert json.loads(jsontext.dumps(value)) == value
    assert b"2.0" not in jsontext.dumps(value)


@pytest.mark.parametrize(
    ("text", "code", "message", "line"),
    [
        (b"", "json/malformed", "this is not JSON: the text is empty", 1),
        (b'{\n"a": 1,\n"a": 2}', "json/duplicate-key", "the key `a` is written twice", 3),
        (b"[1,]", "json/malformed", "this is not JSON: JSON allows no comma after the last item", 1),
        (b"{\n// note\n}", "json/malformed", "this is not JSON: JSON has no comments", 2),
        (b"{\n<<<<<<< HEAD\n}", "json/malformed", "this is not JSON: it holds a merge-conflict marker", 2),
        (b"[NaN]", "json/malformed", "`NaN` is not a JSON number", None),
        (b'\n"caf\xe9"', "json/not-utf8", "the text is not UTF-8", 2),
        (b"9" * 5000, "json/too-large", "a number has too many digits", None),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(text, code, message, line):
    with pytest.raises(Refused) as refused:
        jsontext.Document(text, "a.json")
    assert [(d.code, d.message, d.place.line) for d in refused.value.diagnostics] == [(code, message, line)]


def test_endless_nesting_is_refused():
    with pytest.raises(Refused, match="nests deeper"):
        jsontext.Document(b"[" * 1_000_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_value_is_found_on_its_line(encoding):
    document = jsontext.Document('{"a/b": [\r\n  "],\\"",\r\n  {"é": 1}]}'.encode(encoding), "a.json")
    assert document.locate(("a/b", 1, "é")) == Place("a.json", 3, "/a~1b/1/é")
    assert document.locate(("a/b", 1, "absent")).line == 3


@pytest.mark.parametrize("second", [[0], [[], {"a": [1.0, "\n]\n"]}]])
def test_two_arrays_are_joined_to_the_bytes_of_one(second):
    first = [{"a": [[]]}, ["["]]
    assert jsontext.joined(jsontext.dumps(first), jsontext.dumps(second)) == jsontext.dumps(first + second)
