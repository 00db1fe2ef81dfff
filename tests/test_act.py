import json

import pytest

from tests.corpus import corpus
from tests.driver import REPOSITORY, planish, report, save
from toolchain import api

SESSIONS = REPOSITORY / "surfaces/sessions.main.surface.json"
ACTIONS = corpus("actions")


def action(name, **context):
    return {"name": name, "surfaceId": "sessions.main", "context": context}


@pytest.mark.parametrize("case", [pytest.param(case, id=case["name"]) for case in ACTIONS["cases"]])
def test_the_corpus(case):
    run = report("act", save("s.json", ACTIONS["surface"]), save("a.json", case["action"]))
    if "code" in case:
        assert (run.status, run.codes, "args" in run.json) == (1, [case["code"]], False)
    else:
        assert (run.status, json.dumps(run.json["args"])) == (0, json.dumps(case["args"]))


def test_approve_becomes_respond():
    message = json.dumps({"version": "v0.9", "action": action("approve", id="s1")})
    run = planish("act", SESSIONS, "-", stdin=message.encode())
    assert run.json == {"call": "bearpunch:agents/control@0.1.0#respond", "args": ["s1", True]}


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        ({**action("say"), "surfaceId": "x"}, "`say` was sent for the surface `x`, not for `sessions.main`"),
        (action("aprove"), "`sessions.main` has no intent `aprove`"),
        (action("say", id="s1"), "`say`: the parameter `text` (`string`) is missing"),
        (action("approve", id="s1", more=1), "`approve` takes no key `more`"),
        (action("approve", id="s1", allow=False), "`approve`: the parameter `allow` (`bool`) is a constant"),
        (
            action("say", id="s1", text=5),
            "`say`: the parameter `text` (`string`): expected `string`, found the number 5",
        ),
    ],
)
def test_a_refusal_names_the_intent_the_parameter_and_the_type(sent, message):
    assert [text for _, text in report("act", SESSIONS, save("a.json", sent)).errors] == [message]


ASSIGN = {
    "label": "Assign",
    "when": "issues.open",
    "context": [
        {"name": "team", "type": "string", "field": "teams.name"},
        {"name": "id", "type": "u64"},
        {
            "name": "to",
            "type": {"option": "string"},
            "input": True,
            "initial": "issues.owner",
            "choices": "teams.members",
        },
        {"name": "path", "type": "string", "input": True, "choices": "site.paths"},
    ],
    "call": "a:b/c#assign",
}
ISSUES = {
    "name": "issues",
    "collection": True,
    "fields": [
        {"name": "id", "type": "u64"},
        {"name": "open", "type": "bool"},
        {"name": "owner", "type": {"option": "string"}},
    ],
    "intents": ["assign"],
}
TEAM_FIELDS = [{"name": "name", "type": "string"}, {"name": "members", "type": {"list": "string"}}]
BOARD = {
    "version": 2,
    "id": "board",
    "title": "Board",
    "sections": [
        {
            "name": "teams",
            "collection": True,
            "fields": TEAM_FIELDS,
            "sections": [ISSUES],
            "intents": ["add"],
        },
        {"name": "site", "fields": [{"name": "paths", "type": {"list": "string"}}]},
    ],
    "intents": {"assign": ASSIGN, "add": {"label": "Add", "call": "a:b/c#add"}},
}
RED = [{"id": 1, "open": True, "owner": "gone"}, {"id": 2, "open": False}]
BLUE = [{"id": 3, "open": False}, {"id": 3, "open": True}]
SHOWN = {
    "teams": [
        {"name": "red", "members": ["ann"], "issues": RED},
        {"name": "blue", "members": ["bob"], "issues": BLUE},
    ],
    "site": {"paths": ["a"]},
}
NO_ROW = "`assign` is not offered: no row has these values of `teams.name`, `issues.id`"
UNLISTED = "`assign`: the value of `{}` is not one of its choices"


@pytest.mark.parametrize(
    ("changes", "messages"),
    [
        pytest.param({}, [], id="a listed choice"),
        pytest.param({"id": "1"}, [], id="another spelling"),
        pytest.param({"to": None}, [], id="none"),
        pytest.param({"to": "gone"}, [], id="the value that it starts from"),
        pytest.param({"team": "blue", "id": 3, "to": "bob"}, [], id="the second of two rows alike"),
        pytest.param({"to": "bob"}, [UNLISTED.format("to")], id="another row's choice"),
        pytest.param({"to": "", "p_path": ""}, [UNLISTED.format("to"), UNLISTED.format("path")], id="two"),
        pytest.param({"id": 9}, [NO_ROW], id="no such row"),
        pytest.param({"id": 3}, [NO_ROW], id="a row of another owner"),
        pytest.param(
            {"id": 2}, ["`assign` is not offered: its condition on `issues.open` does not hold"], id="hidden"
        ),
    ],
)
def test_with_data_only_what_that_offers_is_accepted(changes, messages):
    context = {"team": "red", "id": 1, "to": "ann", "p_path": "a", **changes}
    paths = (
        save("s.json", BOARD),
        save("a.json", {"name": "assign", "surfaceId": "board", "context": context}),
    )
    assert planish("act", *paths).status == 0
    run = report("act", *paths, "--data", save("d.json", SHOWN))
    assert run.errors == [("action/not-offered", message) for message in messages]


def test_a_tool_call_is_checked_against_the_data_too():
    surface = api.read_surface(BOARD)
    assert api.check_tool_call(surface, "add", data=SHOWN).args == []
    with pytest.raises(api.Refused, match=r"^`add` is not offered: `teams` has no row$"):
        api.check_tool_call(surface, "add", data={**SHOWN, "teams": []})


def test_data_that_does_not_fit_is_refused_at_its_own_place():
    sent = save("a.json", {"name": "add", "surfaceId": "board"})
    run = report("act", save("s.json", BOARD), sent, "--data", save("d.json", "null"))
    assert [(found["code"], found["file"]) for found in run.diagnostics] == [("value/wrong-type", "d.json")]
