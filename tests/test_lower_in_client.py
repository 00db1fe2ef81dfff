"""The lowering, played in the real `@a2ui/web_core`."""

import json
import random

import pytest

from tests.driver import REPOSITORY
from tests.generators import nearest, random_data, random_surface, random_value, scopes_of
from toolchain.a2ui import client
from toolchain.a2ui.actions import act
from toolchain.a2ui.characters import readable
from toolchain.a2ui.client import proof
from toolchain.a2ui.lower import Lowering, lower
from toolchain.surface.reader import load_surface, read_surface
from toolchain.surface.samples import sample_data

pytestmark = pytest.mark.slow

VERSIONS = pytest.mark.parametrize("version", ["0.9.2", None], ids=["oldest", "pinned"])


def rows_of(raw, data):
    """Each drawn row with its scope and the rows in reach, inner rows before the one around them."""

    def visit(sections, value, scope, reach):
        for section in sections:
            for row in value[section["name"]] if section.get("collection") else [value[section["name"]]]:
                inner = (*scope, section), {**reach, section["name"]: row}
                yield from visit(section.get("sections", []), row, *inner)
                yield inner

    everything = list(visit(raw["sections"], data, (), {}))
    shared = {
        s[-1]["name"]: reach[s[-1]["name"]]
        for s, reach in everything
        if not any(x.get("collection") for x in s)
    }
    return [(scope, shared | reach) for scope, reach in everything]


def expected_calls(raw, data):
    surface = read_surface(raw)
    types = {
        (s[-1]["name"], f["name"]): f["type"]
        for s in scopes_of(raw["sections"])
        for f in s[-1].get("fields", [])
    }
    for scope, reach in rows_of(raw, data):
        for name in scope[-1].get("intents", []):
            intent = raw["intents"][name]
            if "when" in intent:
                section, member = intent["when"].split(".")
                optional = "option" in types.get((section, member), "")
                if reach[section][member] is None or not (optional or reach[section][member]):
                    continue
            args = []
            for parameter, typed in zip(
                intent.get("context", []), surface.intents[name].context, strict=True
            ):
                if "value" in parameter:
                    args.append(parameter["value"])
                elif "input" in parameter:
                    args.append(parameter["default"] if "default" in parameter else proof.filled_value(typed))
                else:
                    implied = (
                        f"{(nearest(parameter['name'], scope)[0] or {}).get('name')}.{parameter['name']}"
                    )
                    section, member = parameter.get("field", implied).split(".")
                    args.append(reach[section][member])
            yield name, args


def leaves(value):
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from leaves(part)
    elif isinstance(value, str | int) and not isinstance(value, bool):
        yield readable(str(value))


@VERSIONS
def test_generated_screens_show_every_value_and_send_their_own_rows(version):
    rng = random.Random(11)
    raws = [random_surface(rng) for _ in range(120)]
    screens = [(raw, read_surface(raw), random_data(rng, raw)) for raw in raws]
    payloads = [
        client.Payload(lower(surface, data, Lowering(plain=number % 4 > 0)), fill=proof.fill(surface))
        for number, (_, surface, data) in enumerate(screens)
    ]
    keys = set()
    for number, ((raw, surface, data), played) in enumerate(
        zip(screens, client.play(payloads, version=version), strict=True)
    ):
        # Plain text is for hosts that render no Markdown, so there that one warning is beside the point.
        faults = [d for d in played.diagnostics if not (number % 4 and d.code == "client/markdown")]
        assert (faults, played.disabled) == ([], [])
        assert [(a["name"], act(surface, a).args) for a in played.actions] == list(expected_calls(raw, data))
        keys.update(key for action in played.actions for key in action["context"])
        shown = "\0".join(played.texts)
        for scope, reach in rows_of(raw, data) if number % 4 else ():
            for field in scope[-1].get("fields", []):
                if field.get("role") != "hidden":
                    assert all(text in shown for text in leaves(reach[scope[-1]["name"]][field["name"]]))
    assert {"p_path", "p_call", "constructor"} <= keys


@VERSIONS
def test_approve_sends_exactly_its_id(version):
    surface = load_surface(REPOSITORY / "surfaces/sessions.main.surface.json").surface
    (played,) = client.play(
        [client.load_messages(REPOSITORY / "goldens/sessions.main/typical.a2ui.json")], version=version
    )
    (approve,) = [action for action in played.actions if action["name"] == "approve"]
    assert (approve["context"], act(surface, approve).args) == ({"id": "s1"}, ["s1", True])


@VERSIONS
def test_a_surface_at_every_limit_of_depth_is_drawn(version):
    type = "u8"
    for _ in range(31):
        type = {"record": [{"name": "path", "type": type}]}
    context = [
        {"name": "a", "type": type},
        {"name": "b", "type": type, "default": random_value(random.Random(1), type)},
    ]
    context += [{"name": name, "type": "bool"} for name in "cde"]
    fields = [
        {"name": "a", "type": type},
        {"name": "many", "role": "status", "label": "L", "type": {"list": type}},
    ]
    section = {"name": "s0", "collection": True, "fields": fields, "intents": ["go"]}
    for level in range(1, 12):
        section = {"name": f"s{level}", "collection": True, "sections": [section]}
    intents = {"go": {"label": "Go", "when": "s0.many", "context": context, "call": "a:b/c#d"}}
    surface = read_surface(
        json.loads(
            json.dumps({"version": 2, "id": "deep", "title": "T", "sections": [section], "intents": intents})
        )
    )
    (played,) = client.play(
        [client.Payload(lower(surface, sample_data(surface)), fill=proof.fill(surface))], version=version
    )
    assert played.diagnostics == []
    assert [len(act(surface, action).args) for action in played.actions] == [5, 5]
