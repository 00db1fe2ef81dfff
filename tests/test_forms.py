"""Forms in the real `@a2ui/web_core`, and what `act` makes of them."""

import json
import random

import pytest

from tests.driver import planish, save, slow
from tests.generators import INTEGERS, random_type, random_value
from toolchain.a2ui import client
from toolchain.a2ui.actions import act
from toolchain.a2ui.client import proof
from toolchain.a2ui.lower import Lowering, lower
from toolchain.base.diagnostics import Findings, Refused
from toolchain.surface.reader import read_surface

VERSIONS = pytest.mark.parametrize("version", ["0.9.2", None], ids=["oldest", "pinned"])
TEXT = {"option": "string"}
WHICH = {"variant": [{"name": "all"}, {"name": "first", "type": "u8"}, {"name": "first-of", "type": TEXT}]}
STYLES = {
    "string": [{"format": format} for format in ("multiline", "code")],
    "number": [{"format": "percent"}, {"format": "timestamp"}, {"format": "bytes"}, {"unit": "m"}],
    "integer": [{"decimals": 2, "unit": "USD"}, {"decimals": 20}],
}


def form(*inputs, fields=(), **intent):
    """A surface whose rows each have one intent, `save`."""
    section = {"name": "rows", "collection": True, "fields": list(fields), "intents": ["save"]}
    context = [{"name": "x", "input": True, **input} for input in inputs]
    intents = {"save": {"label": "Save", "context": context, "call": "a:b/c#save", **intent}}
    return {"version": 2, "id": "s", "title": "S", "sections": [section], "intents": intents}


def args(surface, sent):
    """The arguments for a context, or the code that refuses it."""
    try:
        return act(surface, {"name": "save", "surfaceId": "s", "context": sent}).args
    except Refused as refused:
        return refused.diagnostics[0].code


def play(screens, version):
    """Play each raw surface with its rows and its entries."""
    payloads = [
        client.Payload(lower(read_surface(raw), {"rows": rows}), fill=fill) for raw, rows, fill in screens
    ]
    results = client.play(payloads, version=version)
    assert [fault for played in results for fault in played.diagnostics] == []
    return results


def edit_form(rng):
    fields = []
    inputs = []
    for name in "abcd"[: rng.randint(1, 4)]:
        type = rng.choice([random_type(rng), random_type(rng), random_type(rng, 0), {"list": "string"}])
        styles = STYLES["string"] if type == "string" else []
        if type in ("f32", "f64", *INTEGERS):
            styles = STYLES["number"] + STYLES["integer"] * (type in INTEGERS)
        style = rng.choice([{}, *styles])
        type = {"option": type} if rng.random() < 0.2 else type
        fields.append({"name": name, "role": "hidden", "type": type})
        if rng.random() < 0.15:
            fields.append({"name": f"{name}s", "role": "hidden", "type": {"list": type}})
            style = {**style, "choices": f"rows.{name}s"}
        inputs.append({"name": name, "type": type, "initial": f"rows.{name}", **style})
    raw = form(*inputs, fields=fields, **({"confirm": "Really?"} if rng.random() < 0.2 else {}))
    return raw, random_value(rng, {"list": {"record": fields}}), {"intent.save.sure": True}


@VERSIONS
@pytest.mark.parametrize("count", [12, *slow(80)])
def test_an_untouched_form_sends_its_rows_values_and_nothing_else_is_sent(version, count):
    rng = random.Random(15)
    screens = [edit_form(rng) for _ in range(count)]
    for (raw, rows, _), played in zip(screens, play(screens, version), strict=True):
        names = [input["name"] for input in raw["intents"]["save"]["context"]]
        sent = [(action["name"], args(read_surface(raw), action["context"])) for action in played.actions]
        assert sent == [("save", [row[name] for name in names]) for row in rows], raw


NUMERALS = [
    "",
    "-",
    "0",
    "-0",
    "007",
    "1.",
    ".5",
    "0.05",
    "0.049",
    "1.5",
    "12.345",
    "-12.34",
    "-12.35",
    "x",
    " 5",
]
NUMERALS += ["100", "100.0", "100.01", "12.50", "12.51", "-5", "-4", "-41", "-40", "1,000"]
NUMERALS += [
    str(end + step) for name in ("s8", "u64", "s64") for end in INTEGERS[name] for step in (-1, 0, 1)
]
TYPED = [
    *(({"type": type}, "x", NUMERALS) for type in ("s8", "u64", "s64", {"option": "u32"})),
    ({"type": "s32", "min": -40, "max": -5}, "x", NUMERALS),
    ({"type": "f64", "min": 0.05, "max": 12.5}, "x", NUMERALS),
    ({"type": "s64", "decimals": 2, "min": -1234, "max": 1250}, "x.text", NUMERALS),
    ({"type": "f64", "format": "percent", "min": 0, "max": 1}, "x.text", NUMERALS),
    ({"type": "u64", "format": "timestamp"}, "x.text", ["", "2030-01-31", "2030-01-31 09:30", "2030-13-01"]),
    ({"type": "string", "min": 2, "max": 3}, "x", ["", "a", "ab", "abc", "abcd", "a\nb", "abc\n"]),
    ({"type": "string", "min": 5000, "max": 5001}, "x", ["a" * size for size in range(4999, 5003)]),
    ({"type": "string", "max": 4096}, "x", ["", "a" * 4096, "a" * 4097]),
    ({"type": "string", "format": "date"}, "x", ["", "2028-02-29", "2100-02-29", "2027-1-2", "2027-01-02\n"]),
    ({"type": TEXT, "format": "url"}, "x.value", ["", "example.com", "https://a.example/😀", "a:b c", "a:"]),
    ({"type": TEXT, "min": 2}, "x.value", ["", "a", "ab"]),
    ({"type": "char"}, "x", ["", "a", "ab", "😀", "a😀", "😀a"]),
    ({"type": {"list": "u8"}}, "x", ["", "1\n\n2\n", "1\nx"]),
    ({"type": {"option": {"list": "string"}}}, "x.value", ["", "typed"]),
    ({"type": {"option": "bool"}}, "x.value", [False, True]),
    ({"type": {"option": WHICH}}, "x.value.case", [[], ["(none)"], ["all"]]),
    ({"type": WHICH}, "x.case", [[], ["all"], ["first"], ["first-of"]]),
    ({"type": WHICH, "default": {"first": 1}}, "x.case", [["all"], ["first"], ["first-of"]]),
]


@VERSIONS
def test_a_button_is_disabled_exactly_when_act_would_refuse(version):
    assert_buttons_follow_act(TYPED, version)


def test_the_client_counts_an_emoji_as_one_character():
    entries = ["😀" * count for count in range(6)]
    assert_buttons_follow_act([({"type": "string", "min": 2, "max": 3}, "x", entries)], None)


def assert_buttons_follow_act(typed, version):
    # One surface for each input would take too long, so each entry is written into a row of its own.
    for_each = []
    for input, control, entries in typed:
        surface = read_surface(form(input))
        messages = json.loads(json.dumps(lower(surface, {"rows": [{}] * len(entries)})))
        drafts = [row["do_save"]["draft"] for row in messages[2]["updateDataModel"]["value"]["rows_rows"]]
        *keys, last = ["p_x", *(f"_{key}" for key in control.split(".")[1:])]
        for draft, entry in zip(drafts, entries, strict=True):
            for key in keys:
                draft = draft[key]
            draft[last] = entry
        accepted = [d["p_x"] for d in drafts if isinstance(args(surface, {"x": d["p_x"]}), list)]
        assert 0 < len(accepted) < len(entries), input
        for_each.append((client.Payload(messages), accepted))
    results = client.play([payload for payload, _ in for_each], version=version)
    for (_, accepted), played in zip(for_each, results, strict=True):
        assert (played.diagnostics, [action["context"]["x"] for action in played.actions]) == ([], accepted)
        assert all(played.reasons)
        assert "18446744073709551615" not in str(played.reasons)


@pytest.mark.parametrize(
    ("input", "sent", "expected"),
    [
        ({"type": "u64", "decimals": 2}, "5", [5]),
        ({"type": "u64", "decimals": 2}, {"_text": "5"}, [500]),
        ({"type": "u32", "decimals": 2}, "5", "value/wrong-type"),
        ({"type": "u64", "decimals": 2}, {"_text": "1234.5"}, [123450]),
        ({"type": "u64", "format": "percent"}, {"_text": "50"}, "value/wrong-type"),
        ({"type": "f64", "format": "percent"}, {"_text": "7"}, [0.07]),
        ({"type": "f64", "format": "percent"}, 7, [7.0]),
        ({"type": "u64", "format": "timestamp"}, {"_text": "1970-01-02 00:01"}, [86_460_000]),
        ({"type": "u8", "max": 5}, 6, "action/out-of-bounds"),
        ({"type": "string", "max": 1}, "😀", ["😀"]),
        ({"type": TEXT, "min": 1}, None, [None]),
        ({"type": TEXT}, {"_some": False, "_value": "typed"}, ["typed"]),
        ({"type": TEXT}, {"_some": False, "_value": ""}, [None]),
        ({"type": {"option": "bool"}}, {"_some": False, "_value": True}, "action/unused-entry"),
        ({"type": {"list": "string"}}, "a\n\nb\n", [["a", "", "b"]]),
    ],
)
def test_what_act_reads(input, sent, expected):
    assert args(read_surface(form(input)), {"x": sent}) == expected


@pytest.mark.parametrize("sent", ["hunter2", ["hunter2"], {"hunter2": 1}, 20_242_024])
@pytest.mark.parametrize("format", ["text", "json"])
def test_a_refusal_never_quotes_a_secret(sent, format):
    surface = save("s.json", form({"type": "string", "format": "secret", "min": 10}))
    action = save("a.json", {"name": "save", "surfaceId": "s", "context": {"x": sent}})
    run = planish("act", surface, action, "--format", format)
    output = f"{run.stdout}{run.stderr}"
    assert (run.status, "hunter2" in output, "20242024" in output) == (1, False, False)


TEAMS = [{"name": "teams", "role": "hidden", "type": {"list": "string"}}]


@VERSIONS
def test_a_choice_of_any_length_arrives_as_picked(version):
    raw = form({"type": "string", "choices": "rows.teams"}, fields=TEAMS)
    rows = [{"teams": [f"t{index}" for index in range(count)]} for count in range(15)]
    fill = {f"input.save.x.of-{count}": [str(count - 1)] for count in range(1, 13)}
    (played,) = play([(raw, rows, fill)], version)
    picked = [args(read_surface(raw), action["context"]) for action in played.actions]
    assert picked == [[f"t{index}"] for index in (*range(12), 0, 0)]
    assert played.reasons == [["There is nothing to choose from"]]
    assert "There is nothing to choose from" in played.texts


def test_a_button_shows_for_its_cases_only():
    fields = [{"name": "which", "type": WHICH}, {"name": "state", "type": {"enum": ["all", "other"]}}]
    rows = [{"which": {"all": None}, "state": "other"}, {"which": {"first": 1}, "state": "all"}]
    bound = [{"name": "state", "type": fields[1]["type"]}]
    raws = [form(fields=fields, context=bound, when=f"rows.{f['name']}", **{"is": ["all"]}) for f in fields]
    results = play([(raw, rows, {}) for raw in raws], None)
    assert [[action["context"]["state"] for action in r.actions] for r in results] == [["other"], ["all"]]


def test_the_proof_reaches_a_button_behind_a_confirmation(tmp_path):
    inputs = [
        {"name": "team", "type": "string", "choices": "rows.teams"},
        {"name": "token", "type": "string", "format": "secret", "min": 40},
        {"name": "cost", "type": "u64", "decimals": 2, "min": 500},
    ]
    surface = read_surface(form(*inputs, fields=TEAMS, confirm="Really?"))
    payload = client.Payload(lower(surface, {"rows": [{"teams": ["a"]}, {"teams": []}]}))
    findings = Findings()
    assert (len(proof.prove([(surface, payload)], tmp_path, Lowering(), findings)), findings) == (1, [])


def test_a_choice_that_starts_picked_is_not_called_required():
    choice = {"type": {"enum": ["a", "b"]}}
    raw = form({"name": "blank", **choice}, {"name": "picked", "default": "a", **choice})
    run = planish("lower", save("s.surface.json", raw), save("data.json", {"rows": []}))
    assert '"Required: Blank"' in run.stdout
