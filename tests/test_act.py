import json

import pytest

from tests.corpus import corpus
from tests.driver import REPOSITORY, planish, report, save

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
