"""Intents as MCP tools: what an agent is told, and that a tool's schema and `act` agree."""

import asyncio
import calendar
import itertools
import json
import math
import random
import re
import sys
from collections import Counter

import mcp
import pytest
from jsonschema import Draft202012Validator

from tests.driver import REPOSITORY, planish, report, save
from tests.generators import INTEGERS, random_surface, random_value, scopes_of
from tests.test_forms import form
from toolchain import api
from toolchain.a2ui.drafts import bound_form, context_key
from toolchain.a2ui.inputs import widget_of
from toolchain.formats import jsontext
from toolchain.formats.ranges import range_pattern
from toolchain.surface.model import NUMBER_FORMATS, TEXT_FORMATS, Constant, Input, case_names
from toolchain.wit.types import type_json
from toolchain.wit.values import read_value

TRACKER = REPOSITORY / "examples/tracker/surfaces/tracker.main.surface.json"
SAFE = 2**53 - 1
ENDS = sorted(
    {end + step for span in (*INTEGERS.values(), (-SAFE, SAFE)) for end in span for step in (-1, 0, 1)}
)
F32_OVERFLOW = 2.0**128 - 2.0**103
NUMBERS = [*ENDS, *map(float, ENDS), 1.5, -0.0, 0.1, 0.1000000001, 0.0999999999, 1e-50, 10**400, math.inf]
NUMBERS += [F32_OVERFLOW, -F32_OVERFLOW, math.nextafter(F32_OVERFLOW, 0), int(F32_OVERFLOW) - 1, True]
DIGITS = [*map(str, ENDS), "5", "5\n", "\n5", "05", "-0", "+5", "5.0", "1e3", "٥", "1٥", " 5"]
TEXTS = ["", "a", "a\n", "😀", "😀😀", "e\u0301", "abcd", "null", "[]"]
TEXTS += [
    "2028-02-29",
    "2027-02-29",
    "2027-01-02\n",
    "2027-1-2",
    "https://example.com/é",
    "a:b\n",
]
SHAPES = [None, False, [], {}, [None], {"some": None}, {"some": {"some": None}}, {"ok": None, "err": None}]


def tools(raw):
    return api.list_tools(api.read_surface(raw))["tools"]


def accepted(check, *arguments):
    """The call, or None if it is refused."""
    try:
        return check(*arguments)
    except api.Refused:
        return None


def random_keys(rng, type):
    """Keys that may fit an input of the type."""
    item = type.get("option", type) if isinstance(type, dict) else type
    if item == "string":
        return [{"format": rng.choice(TEXT_FORMATS)}, {"min": rng.randint(0, 2)}, {"max": rng.randint(1, 30)}]
    if isinstance(item, str):
        style = rng.choice(
            [{"format": rng.choice(NUMBER_FORMATS)}, {"unit": "m"}, {"unit": "m", "decimals": 2}]
        )
        return [style, {"min": random_value(rng, item)}, {"max": random_value(rng, item)}]
    names = case_names(api.read_surface(form({"type": item})).intents["save"].context[0].type)
    return [{"cases": {name: {"label": "L", "tone": "good"} for name in names}}]


def keyed_surface(rng):
    """A random surface, with each further key that the reader allows where chance puts it."""
    raw = random_surface(rng)
    shared = {"name": "shared", "table": True, "collection": True, "fields": []}
    raw["sections"].append(shared)
    shared["fields"].append({"name": "state", "type": {"enum": ["on", "off"]}})
    simple = ["string", "string", "u64", "s64", "f32", "f64", "s8", {"enum": ["a", "b"]}]
    context = [{"name": name, "type": rng.choice(simple), "input": True} for name in ("path", "call")]
    context[1]["type"] = {"option": context[1]["type"]}
    context.append({"name": "text", "type": "string", "input": True})
    shared["intents"] = ["keyed"]
    keyed = {"label": "K", "when": "shared.state", "is": ["on"], "context": context, "call": "a:b/c#d"}
    raw.setdefault("intents", {})["keyed"] = keyed | rng.choice([{}, {"confirm": "Sure?"}])
    for *_, section in scopes_of(raw["sections"]):
        intents = [raw["intents"][name] for name in section.get("intents", [])]
        for input in (p for intent in intents for p in intent.get("context", []) if p.get("input")):
            fields = section.setdefault("fields", [])
            name = f"extra{len(fields)}"
            key, type = rng.choice([("initial", input["type"]), ("choices", {"list": input["type"]})])
            fields.append({"name": name, "type": type})
            for keys in [*random_keys(rng, input["type"]), {key: f"{section['name']}.{name}"}]:
                input.update(keys)
                if rng.random() < 0.35 or not accepted(api.read_surface, raw):
                    for key in keys:
                        del input[key]
    return raw


def mutated(rng, value):
    """The value with one part replaced, dropped, repeated or added."""
    if isinstance(value, dict | list) and value and rng.random() < 0.8:
        copy = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        roll = rng.random()
        if roll < 0.7:
            copy[key] = mutated(rng, value[key])
        elif roll < 0.85:
            del copy[key]
        elif isinstance(value, list):
            copy.append(value[key])
        else:
            copy[rng.choice(["extra", "path", "call", "x", "ok"])] = value[key]
        return copy
    return rng.choice(rng.choice([NUMBERS, DIGITS, TEXTS, SHAPES]))


def candidates(rng, parameter):
    """Values for a parameter: good, near a bound, at an edge, broken, and as a client sends them."""
    type = type_json(parameter.type)
    good = [random_value(rng, type) for _ in range(4)]
    bounds = [bound for bound in (parameter.min, parameter.max) if bound is not None]
    near = [bound + step for bound in bounds for step in (-1, 0, 1, 1e-10, -1e-10)]
    near += [*map(str, near), *(letter * int(size) for size in near if 0 <= size < 40 for letter in "a😀")]
    edges = [*TEXTS, *rng.sample(NUMBERS, 10), *rng.sample(DIGITS, 10)] if bounds or parameter.format else []
    if isinstance(parameter.source, Input):
        sent = [widget_of(parameter).draft(Constant(value)) for value in good]
    else:
        sent = [bound_form(parameter.type, value) for value in good]
    return [*good, *near, *edges, *sent, *(mutated(rng, value) for value in good * 3)]


def trials(seed, count):
    """Yield a surface, a tool of it, and contexts for that tool."""
    rng = random.Random(seed)
    for _ in range(count):
        surface = api.read_surface(keyed_surface(rng))
        # An agent gets the schema as the command prints it.
        printed = json.loads(jsontext.dumps(api.list_tools(surface)))
        for tool in printed["tools"]:
            parameters = [
                p for p in surface.intents[tool["name"]].context if not isinstance(p.source, Constant)
            ]
            values = {context_key(p.name): candidates(rng, p) for p in parameters}
            schemas = {key: Draft202012Validator(it) for key, it in tool["inputSchema"]["properties"].items()}
            base = {key: next(filter(schemas[key].is_valid, values[key]), None) for key in values}
            contexts = [base | {key: value} for key in values for value in values[key]]
            yield surface, tool, [base, *contexts, *(mutated(rng, base) for _ in range(8))]


def is_plain(parameter, sent):
    """Whether what was sent is a value of the type, with no integer that a double cannot hold."""
    return accepted(lambda: [read_value(parameter.type, sent, safe_integers=True)])


def test_a_tools_schema_and_act_agree():
    seen = Counter()
    formats = set()
    for surface, tool, contexts in trials(seed=17, count=60):
        name = tool["name"]
        validator = Draft202012Validator(tool["inputSchema"])
        keyed = {context_key(p.name): p for p in surface.intents[name].context}
        formats |= {parameter.format for parameter in keyed.values()}
        for context in (context for context in contexts if context is not None):
            about = (tool["inputSchema"], context)
            call = accepted(api.act, surface, {"name": name, "surfaceId": surface.id, "context": context})
            fits = validator.is_valid(context)
            assert accepted(api.check_tool_call, surface, name, context) == (call if fits else None), about
            assert call or not fits, about
            if call:
                assert fits == all(is_plain(keyed[key], sent) for key, sent in context.items()), about
                values = {key: arg for key, arg in zip(keyed, call.args, strict=True) if key in context}
                assert validator.is_valid(values), about
                assert api.check_tool_call(surface, name, values) == call, about
            seen["fits" if fits else "respelled" if call else "refused"] += 1
    assert min(seen["fits"], seen["respelled"], seen["refused"]) > 300, seen
    assert formats == {None, *TEXT_FORMATS, *NUMBER_FORMATS}


def test_generated_tools_are_what_mcp_takes():
    rng = random.Random(3)
    for raw in (keyed_surface(rng) for _ in range(10)):
        listed = mcp.types.ListToolsResult.model_validate({"tools": tools(raw)}, strict=True)
        assert [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed.tools] == tools(raw)
        for tool in listed.tools:
            Draft202012Validator.check_schema(tool.input_schema)
            assert tool.annotations.destructive_hint is ("confirm" in raw["intents"][tool.name])


def test_a_range_pattern_matches_its_range_and_nothing_else():
    rng = random.Random(5)
    for _ in range(300):
        least, most = sorted(
            rng.choice([rng.randint(-1200, 1200), rng.choice([-100, 0, 1, 99, 1000])]) for _ in "ab"
        )
        pattern = re.compile(range_pattern(least, most))
        assert [n for n in range(-1300, 1300) if pattern.fullmatch(str(n))] == list(range(least, most + 1))


def test_a_date_is_a_day_that_exists():
    parameter = api.read_surface(form({"type": "string", "format": "date"})).intents["save"].context[0]
    for year, month, day in itertools.product((1900, 2000, *range(2095, 2117)), range(14), range(33)):
        exists = 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
        assert (parameter.out_of_bounds(f"{year}-{month:02}-{day:02}") is None) == exists


def test_what_an_agent_is_told():
    cases = {"low": {"label": "Can wait"}, "high": {"tone": "bad"}}
    fields = [
        {"name": "price", "meaning": "What it costs", "unit": "USD", "decimals": 2, "type": "u8"},
        {"name": "level", "type": {"enum": ["low", "high"]}},
        {"name": "sizes", "type": {"list": "u8"}},
    ]
    raw = form(
        {
            "name": "path",
            "label": "Level",
            "cases": cases,
            "type": fields[1]["type"],
            "initial": "rows.level",
        },
        {"name": "size", "meaning": "How big", "type": "u8", "max": 9, "default": 3, "choices": "rows.sizes"},
        fields=fields,
        meaning="Store the row",
        confirm="Overwrite it?",
        when="rows.sizes",
    )
    raw["intents"]["save"]["context"] += [
        {"name": "price", "type": "u8"},
        {"name": "k", "type": "u8", "value": 1},
    ]
    properties = {
        "p_path": {
            "title": "Level",
            "description": "On the screen, `low` is “Can wait”, `high` is “high” (bad).\n"
            "To leave it as it is, send the value of `rows[].level` in the row to act on.",
            "type": "string",
            "enum": ["low", "high"],
        },
        "size": {
            "description": "How big\nPick it from `rows[].sizes` in the row to act on.",
            "type": "integer",
            "minimum": 0,
            "maximum": 9,
            "default": 3,
        },
        "price": {
            "description": "What it costs\nIn steps of 0.01 USD, so 100 is 1 USD.\n"
            "Send the value of `rows[].price` in the row to act on.",
            "type": "integer",
            "minimum": 0,
            "maximum": 255,
        },
    }
    tool = {
        "name": "save",
        "title": "Save",
        "description": "Store the row\nApplies only while `rows[].sizes` in the row to act on is not empty.\n"
        "Destructive. A person must first agree to this: Overwrite it?",
        "inputSchema": {
            "type": "object",
            "properties": properties,
            "required": ["p_path", "size", "price"],
            "additionalProperties": False,
        },
        "annotations": {"destructiveHint": True},
    }
    path = save("s.json", raw)
    assert planish("schema", path, "--tools").json == {"tools": [tool]}
    assert report("schema", path, "--tools").json["tools"] == [tool]


def test_tools_need_a_surface_and_no_other_option():
    assert planish("schema", "surface", "--tools").status == 2
    assert planish("schema", TRACKER, "--tools", "--wit").status == 2


def test_long_names_are_cut_and_stay_apart():
    raw = form()
    names = ["a" * 64, "a" * 70 + "b", "a" * 70 + "c"]
    raw["intents"] = {name: {"label": "L", "call": f"a:b/c#f{index}"} for index, name in enumerate(names)}
    raw["sections"][0]["intents"] = names
    cut = [tool["name"] for tool in tools(raw)]
    assert (cut[0], set(map(len, cut))) == (names[0], {64})
    calls = [api.check_tool_call(api.read_surface(raw), name).call for name in cut]
    assert calls == ["a:b/c#f0", "a:b/c#f1", "a:b/c#f2"]


def test_a_secret_is_never_shown():
    secret = {"type": "string", "format": "secret", "min": 10}
    run = planish("schema", save("s.json", form(secret | {"default": "hunter2-hunter2"})), "--tools")
    assert (run.status, "hunter2" in run.stdout + run.stderr) == (1, False)
    assert tools(form(secret))[0]["inputSchema"]["properties"]["x"]["writeOnly"] is True
    for sent in ("hunter2", ["hunter2"], {"hunter2": 1}):
        with pytest.raises(api.Refused) as refused:
            api.check_tool_call(api.read_surface(form(secret)), "save", {"x": sent})
        assert "hunter2" not in repr(refused.value.diagnostics)


def test_an_id_that_a_client_may_have_rounded_is_refused():
    surface = api.read_surface(form({"type": "u64"}))
    assert api.check_tool_call(surface, "save", {"x": str(2**53 + 1)}).args == [str(2**53 + 1)]
    with pytest.raises(api.Refused) as refused:
        api.check_tool_call(surface, "save", {"x": 2**53})
    assert "write it as a string" in refused.value.diagnostics[0].help


def test_the_documented_server_with_a_real_client():
    server = REPOSITORY / "examples/mcp_server.py"
    assert server.read_text() in (REPOSITORY / "docs/guides/host/agents.md").read_text("utf-8")

    async def talk():
        started = mcp.StdioServerParameters(command=sys.executable, args=[str(server), str(TRACKER)])
        with open("server.log", "w") as log:
            async with mcp.Client(mcp.stdio_client(started, errlog=log)) as client:
                calls = [("delete", {"number": 7}), ("delete", {"number": "7"}), ("delet", None)]
                return await client.list_tools(), [await client.call_tool(*call) for call in calls]

    listed, results = asyncio.run(talk())
    printed = planish("schema", TRACKER, "--tools").json["tools"]
    assert [tool.model_dump(by_alias=True, exclude_none=True) for tool in listed.tools] == printed
    call = api.load_surface(TRACKER).intents["delete"].call
    fault = 'expected `u32`, found the string "7"; write a whole number'
    assert [(result.is_error, result.content[0].text) for result in results] == [
        (False, json.dumps({"call": call, "args": [7]})),
        (True, f"`delete`: the parameter `number` (`u32`): {fault}"),
        (True, "`tracker.main` has no tool `delet`; did you mean `delete`?"),
    ]
