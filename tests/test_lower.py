import html
import json
import random
import re

import pytest
from markdown_it import MarkdownIt

from tests.driver import REPOSITORY, planish, report, save
from tests.generators import TEXTS, random_data, random_surface
from toolchain.a2ui import markdown
from toolchain.a2ui.lower import BASIC_CATALOG, Lowering, lower
from toolchain.surface.reader import read_surface

SESSIONS = REPOSITORY / "surfaces/sessions.main.surface.json"
TYPICAL = REPOSITORY / "goldens/sessions.main/typical.data.json"
OPTION = {"option": "u8"}


def one_field(type, **more):
    section = {"name": "a", "fields": [{"name": "x", "type": type, **more}]}
    return {"version": 2, "id": "s", "title": "T", "sections": [section]}


def model_of(surface, data):
    return lower(read_surface(surface), data, Lowering(plain=True))[2]["updateDataModel"]["value"]


def test_lower_prints_the_golden():
    run = planish("lower", SESSIONS, TYPICAL)
    assert run.stdout.encode() == TYPICAL.with_name("typical.a2ui.json").read_bytes()
    assert [list(message) for message in run.json] == [
        ["version", kind] for kind in ("createSurface", "updateComponents", "updateDataModel")
    ]
    assert run.json[0]["createSurface"] == {"surfaceId": "sessions.main", "catalogId": BASIC_CATALOG}
    assert report("lower", SESSIONS, TYPICAL).json["messages"] == run.json


def test_data_is_checked_first():
    data = json.loads(TYPICAL.read_bytes())
    data["sessions"][1]["id"] = 2
    run = report("lower", SESSIONS, save("d.json", data))
    assert [(d["subject"], d["message"]) for d in run.diagnostics] == [
        ("/sessions/1/id", "expected `string`, found the number 2")
    ]
    assert (run.status, "messages" in run.json) == (1, False)


def test_flags_override_settings():
    save("planish.toml", 'catalog-id = "ours"\nplain-text = true')
    files = save("s.json", one_field("string")), save("d.json", {"a": {"x": "*a*"}})

    def lowered(*flags):
        create, components, data = planish("lower", *files, *flags).json
        title = components["updateComponents"]["components"][1]
        return (
            create["createSurface"]["catalogId"],
            title.get("variant"),
            data["updateDataModel"]["value"]["in_a"],
        )

    assert lowered() == ("ours", None, {"show_x": "*a*"})
    assert lowered("--markdown", "--catalog-id", "other") == ("other", "h2", {"show_x": "\\*a\\*"})


@pytest.mark.parametrize(
    ("type", "value", "shown"),
    [
        ("bool", False, ["no"]),
        ("u64", 2**53 + 1, ["9007199254740993"]),
        ("f32", 0.10000000149011612, ["0.1"]),
        ("f64", 2.0, ["2"]),
        ("string", "", ["nothing"]),
        ("string", "a\x1b", ["a␛"]),
        ("char", " ", ["“ ”"]),
        (OPTION, None, ["nothing"]),
        (OPTION, 0, ["0"]),
        ({"option": "string"}, "", ["(empty)"]),
        ({"option": "string"}, "(none)", ["“(none)”"]),
        ({"option": OPTION}, {"some": None}, ["set to (none)"]),
        ({"option": OPTION}, {"some": 5}, ["5"]),
        ({"option": {"list": "u8"}}, None, ["nothing"]),
        ({"option": {"list": "u8"}}, [], ["(empty)"]),
        ({"list": "u8"}, [], ["nothing"]),
        ({"list": OPTION}, [None, 0], ["(none)", "0"]),
        ({"list": {"list": {"list": "string"}}}, [[["a, b", "c"], []]], ["[“a, b”, c], (empty)"]),
        ({"flags": ["r", "w"]}, ["w", "r"], ["r, w"]),
        ({"flags": ["r", "w"]}, [], ["nothing"]),
        (
            {"record": [{"name": "at", "type": {"tuple": ["u8", "bool"]}}]},
            {"at": [1, True]},
            ["At: (1, yes)"],
        ),
        (
            {"record": [{"name": "file-name", "type": "string"}, {"name": "line", "type": "u8"}]},
            {"file-name": "a · b", "line": 3},
            ["File name: “a · b” · Line: 3"],
        ),
        ({"result": {"err": "string"}}, {"ok": None}, ["ok"]),
        ({"result": {"err": "string"}}, {"err": "no, never"}, ["err: no, never"]),
    ],
)
def test_how_a_value_reads(type, value, shown):
    row = model_of(one_field(type, empty="nothing"), {"a": {"x": value}})["in_a"]
    assert ([row["show_x"]] if "show_x" in row else row["lines_x"] + row["note_x"]) == shown


def test_a_hidden_field_that_nothing_sends_stays_out_of_the_messages():
    assert model_of(one_field("string", role="hidden"), {"a": {"x": "secret"}}) == {"in_a": {}}


def test_rows_past_the_clients_limit_are_counted():
    surface = one_field({"list": "u8"})
    surface["sections"][0]["collection"] = True
    model = model_of(surface, {"a": [{"x": [0] * 10_001}] + [{"x": []}] * 11_233})
    assert (len(model["rows_a"]), model["note_a"]) == (10_000, ["… and 1,234 more"])
    assert (len(model["rows_a"][0]["lines_x"]), model["rows_a"][0]["note_x"]) == (10_000, ["… and 1 more"])


def test_components_never_depend_on_the_data():
    rng = random.Random(3)
    for _ in range(50):
        raw = random_surface(rng)
        first, second = (lower(read_surface(raw), random_data(rng, raw)) for _ in range(2))
        assert first[:2] == second[:2]


def test_components_hold_no_float_that_a_golden_would_have_to_respell():
    rng = random.Random(4)
    bounded = {"name": "p", "type": "f64", "input": True, "min": 0.5, "max": 1e21, "default": 2.5}
    form = one_field("u8") | {"intents": {"go": {"label": "Go", "context": [bounded], "call": "a:b/c#d"}}}
    form["sections"][0]["intents"] = ["go"]
    for raw in [form, *(random_surface(rng) for _ in range(50))]:
        opening = lower(read_surface(raw), random_data(rng, raw))[:2]
        json.loads(json.dumps(opening), parse_float=pytest.fail)


def test_escaped_text_renders_as_written():
    rng = random.Random(4)
    pieces = [*"\\`*_[]()<>&#;!~|-+=.:/1a é\n\t", "    ", "amp", "```", "\n\n", "\r\n", "---", "1."]
    renderer = MarkdownIt("js-default", {"html": True})
    for text in [*TEXTS, *("".join(rng.choices(pieces, k=rng.randint(1, 9))) for _ in range(20_000))]:
        rendered = re.sub("</?p>|<br>", "", renderer.render(markdown.escape(text)))
        assert ("<" in rendered, html.unescape(rendered).split()) == (False, text.split()), text


@pytest.mark.parametrize(
    "text", ["needs-approval", "snake_case", "-5", "1.5", "a | b", "C# & F#", "2027-01-02"]
)
def test_ordinary_text_needs_no_escape(text):
    assert markdown.escape(text) == text
