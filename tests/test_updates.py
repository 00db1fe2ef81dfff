"""The updates between two states of a screen: their rules, their size, and their effect in the client."""

import copy
import itertools
import json
import random
import re
import subprocess

import pytest

from tests.driver import REPOSITORY, needs, planish, report, save, slow
from tests.generators import random_data, random_surface
from toolchain import api
from toolchain.a2ui import client
from toolchain.a2ui.client import proof
from toolchain.a2ui.client.player import find
from toolchain.a2ui.drafts import context_key
from toolchain.surface.model import Input, Target

TRACKER = REPOSITORY / "examples/tracker"
OLDEST = "0.9.2"
BETWEEN = slow("0.10.7", "0.12.0")
VERSIONS = pytest.mark.parametrize("version", [OLDEST, *BETWEEN, None])


def field(name, type="string", **more):
    return {"name": name, "type": type, **more}


def intent(*context, **more):
    return {"label": "Go", "context": list(context), "call": "test:board/api@1.0.0#run", **more}


TEXT = field("text", input=True)
BOARD = {
    "version": 2,
    "id": "board",
    "title": "Board",
    "sections": [
        {
            "name": "top",
            "fields": [field("teams", {"list": "string"}, role="hidden"), field("token", format="secret")],
            "intents": ["login"],
        },
        {
            "name": "cards",
            "collection": True,
            "fields": [
                field("id", "u32", role="hidden"),
                field("title", role="title"),
                field("votes", "u32"),
                field("open", "bool"),
            ],
            "sections": [
                {"name": "notes", "collection": True, "fields": [field("n", "u32")], "intents": ["reply"]}
            ],
            "intents": ["say", "edit", "drop"],
        },
    ],
    "intents": {
        "login": intent(field("text", input=True, format="secret")),
        "say": intent(field("id", "u32"), TEXT, when="cards.open"),
        "edit": intent(
            field("id", "u32"),
            TEXT,
            field("name", input=True, initial="cards.title"),
            field("team", input=True, choices="top.teams"),
        ),
        "drop": intent(field("id", "u32"), confirm="Sure?"),
        "reply": intent(field("id", "u32"), field("n", "u32"), TEXT),
    },
}
SURFACE = api.read_surface(BOARD)


def card(id, **changes):
    return {"id": id, "title": f"Card {id}", "votes": 0, "open": True, "notes": []} | changes


def board(*cards, **top):
    return {"top": {"teams": ["a", "b"], "token": "hunter2"} | top, "cards": list(cards)}


def paths(updates):
    return [message["updateDataModel"]["path"] for message in updates.messages]


@pytest.mark.parametrize(
    ("new", "written"),
    [
        pytest.param(board(card(1), card(2)), [], id="nothing"),
        pytest.param(board(card(1), card(2), token="another"), [], id="a secret"),
        pytest.param(board(card(1), card(2), card(3)), ["2"], id="appended"),
        pytest.param(board(card(1), card(2, votes=1)), ["1/do_drop/draft/sure", "1/show_votes"], id="a cell"),
        pytest.param(
            board(card(1, open=False), card(2)),
            ["0/do_say", "0/do_drop/draft/sure", "0/show_open"],
            id="when",
        ),
        pytest.param(
            board(card(1), card(2), teams=["b"]),
            [f"{row}/{path}" for row in "01" for path in ("do_edit/draft/p_team", "do_drop/draft/sure")],
            id="choices",
        ),
        pytest.param(board(card(1), card(3)), ["1"], id="replaced"),
    ],
)
def test_only_what_changed_is_written(new, written):
    updates = api.updates(SURFACE, board(card(1), card(2)), new)
    assert (paths(updates), updates.moves) == ([f"/rows_cards/{path}" for path in written], [])


def notes_surface(*context):
    section = {
        "name": "notes",
        "collection": True,
        "fields": [field("kind"), field("body")],
        "intents": ["say"],
    }
    return api.read_surface({**BOARD, "sections": [section], "intents": {"say": intent(*context, TEXT)}})


@pytest.mark.parametrize("context", [[], [field("kind")]], ids=["binds nothing", "binds the same"])
def test_rows_that_bound_values_do_not_tell_apart_are_known_by_what_they_show(context):
    a, b, c = ({"kind": "same", "body": body} for body in "abc")
    updates = api.updates(notes_surface(*context), {"notes": [a, b]}, {"notes": [a, c, b]})
    assert paths(updates) == ["/rows_notes/1", "/rows_notes/2"]
    assert updates.moves == [("/rows_notes/1/do_say/draft/p_text", "/rows_notes/2/do_say/draft/p_text")]


def test_rows_that_nothing_tells_apart_keep_their_places():
    row = {"kind": "same", "body": "same"}
    updates = api.updates(notes_surface(), {"notes": [row] * 2}, {"notes": [row] * 3})
    assert (paths(updates), updates.moves) == (["/rows_notes/2"], [])


def test_a_sent_form_is_cleared_and_does_not_move():
    old = board(card(1), card(2))
    sent = [{"name": "say", "surfaceId": "board", "context": {"id": 2, "text": "hi"}}]
    assert paths(api.updates(SURFACE, old, old, sent=sent)) == ["/rows_cards/1/do_say/0"]
    moved = [move.source for move in api.updates(SURFACE, old, board(card(2), card(1)), sent=sent).moves]
    assert [path for path in moved if "do_say" in path] == ["/rows_cards/0/do_say/0/draft/p_text"]


def test_a_number_beyond_64_bits_is_sent():
    raw = copy.deepcopy(BOARD)
    raw["sections"][1]["fields"][2]["type"] = "f64"
    raw["intents"]["drop"]["context"].append(field("votes", "f64"))
    old = save("old.json", board(card(1)))
    new = save("new.json", board(card(1, votes=1e20)))
    run = planish("lower", save("board.surface.json", raw), new, "--since", old)
    assert run.json[0]["updateDataModel"]["value"]["p_votes"] == 1e20


def test_the_command_prints_messages_and_names_the_file_at_fault():
    surface = save("board.surface.json", BOARD)
    old = save("old.json", board(card(1), card(2)))
    new = save("new.json", board(card(2)))
    login = save("login.json", {"action": {"name": "login", "surfaceId": "board", "context": {"text": "pw"}}})
    assert planish("lower", surface, old, "--since", old).stdout == "[]\n"
    assert planish("lower", surface, old, "--since", old, "--sent", login).json == [
        {
            "version": "v0.9",
            "updateDataModel": {
                "surfaceId": "board",
                "path": "/in_top/do_login",
                "value": {"draft": {"p_text": ""}},
            },
        }
    ]
    found = report("lower", surface, new, "--since", old).json
    assert found["messages"] == planish("lower", surface, new, "--since", old).json
    assert found["moves"][0] == {
        "source": "/rows_cards/1/do_say/0/draft/p_text",
        "target": "/rows_cards/0/do_say/0/draft/p_text",
    }

    bad = save("bad.json", board(card(1, votes="many")))
    for arguments in ([new, "--since", bad], [bad, "--since", old], [new, "--since", old, "--sent", bad]):
        run = report("lower", surface, *arguments)
        assert (run.status, {each["file"] for each in run.diagnostics}) == (1, {"bad.json"})
    assert planish("lower", surface, new, "--sent", login).status == 2


@pytest.mark.parametrize("rows", [100, *slow(10_000)])
def test_one_changed_cell_among_many_rows_is_under_1_kb(rows):
    """A title is the dearest cell, since each button of its row repeats it and one input starts from it."""
    data = json.loads((TRACKER / "goldens/tracker.main/typical.data.json").read_text("utf-8"))
    data["issues"] = [data["issues"][0] | {"id": id, "title": f"Issue {id}"} for id in range(rows)]
    old = save("old.json", json.dumps(data))
    data["issues"][-10]["title"] = "A new title"
    new = save("new.json", json.dumps(data))
    run = planish("lower", TRACKER / "surfaces/tracker.main.surface.json", new, "--since", old)
    assert "A new title" in run.stdout
    assert len(run.stdout.encode()) < 1000


def played(version, stories, *, types=False, carries=False):
    """Play stories, each a surface and its states. Return each step's two data and the client's answer."""
    needs("npm")
    jobs = []
    pairs = []
    for surface, states in stories:
        steps = []
        for old, new in itertools.pairwise(states):
            steps.append(vars(api.updates(surface, old, new)) | {"afresh": api.lower(surface, new)})
            pairs.append((old, new))
        jobs.append(
            {"first": api.lower(surface, states[0]), "steps": steps, "types": types, "carries": carries}
        )
    command = ["node", REPOSITORY / "tests/js/updates.mjs", find(version=version)]
    done = subprocess.run(command, input=json.dumps(jobs).encode(), capture_output=True, timeout=600)
    assert done.returncode == 0, done.stderr.decode()
    told = [step for story in json.loads(done.stdout) for step in story]
    return [(*pair, step) for pair, step in zip(pairs, told, strict=True)]


def blended(rng, old, other, section):
    """Edit a row with values and rows of another, and shuffle and cut its collections."""
    row = {each["name"]: rng.choice([old] * 4 + [other])[each["name"]] for each in section.get("fields", [])}
    for inner in section.get("sections", []):
        mine, theirs = old[inner["name"]], other[inner["name"]]
        if not inner.get("collection"):
            row[inner["name"]] = blended(rng, mine, theirs, inner)
            continue
        rows = [blended(rng, each, rng.choice([each, *theirs]), inner) for each in mine if rng.random() < 0.9]
        if theirs and rng.random() < 0.4:
            rows.insert(rng.randint(0, len(rows)), theirs[0])
        if rng.random() < 0.15:
            rng.shuffle(rows)
        row[inner["name"]] = rows
    return row


def random_story(rng):
    while "intents" not in (raw := random_surface(rng)):
        pass
    states = [random_data(rng, raw)]
    for _ in range(3):
        states.append(blended(rng, states[-1], random_data(rng, raw), raw))
    return api.read_surface(raw), states


def board_story(rng):
    ids = itertools.count(1)
    states = [board(*(card(next(ids), notes=[{"n": 0}, {"n": 1}]) for _ in range(2)))]
    for _ in range(5):
        data = copy.deepcopy(states[-1])
        cards = data["cards"]
        for _ in range(rng.randint(1, 2)):
            one = rng.choice(cards or [card(0)])
            match rng.randrange(9):
                case 0:
                    cards.insert(rng.randint(0, len(cards)), card(next(ids), notes=[{"n": 0}]))
                case 1 if cards:
                    cards.remove(one)
                case 2:
                    cards.reverse()
                case 3:
                    one["title"] += "!"
                case 4:
                    one["open"] = not one["open"]
                case 5:
                    one["notes"].insert(rng.randint(0, len(one["notes"])), {"n": 1 + next(ids)})
                case 6:
                    del one["notes"][:1]
                case 7:
                    data["top"]["teams"] = rng.sample("abc", rng.randint(0, 3))
                case _:
                    one["votes"] += 1
        states.append(data)
    return SURFACE, states


def typed(action):
    return re.findall(r'"(typed \d+ [^"]*)"', json.dumps(action))


def bound(surface, action):
    """The intent of an action, and the values that it binds."""
    parameters = surface.intents[action["name"]].context
    keys = [context_key(each.name) for each in parameters if isinstance(each.source, Target)]
    return json.dumps([action["name"], *(action["context"][key] for key in keys)])


@VERSIONS
def test_updates_give_the_screen_that_lowering_afresh_gives(version):
    rng = random.Random(17)
    stories = [*(random_story(rng) for _ in range(12)), *(board_story(rng) for _ in range(2))]
    for _, _, step in played(version, stories):
        assert {"sent": step["after"], "shown": step["shown"]} == step["afresh"]


@VERSIONS
def test_a_draft_is_never_sent_with_other_values_even_between_messages(version):
    rng = random.Random(18)
    stories = [*(random_story(rng) for _ in range(8)), *(board_story(rng) for _ in range(3))]
    surfaces = [surface for surface, states in stories for _ in states[1:]]
    checked = 0
    for surface, (_, _, step) in zip(
        surfaces, played(version, stories, types=True, carries=True), strict=True
    ):
        owners = {text: bound(surface, action) for action in step["before"] for text in typed(action)}
        for action in step["between"] + step["after"]:
            for text in typed(action):
                assert owners[text] == bound(surface, action)
                checked += 1
    assert checked > 300


@pytest.mark.parametrize("carries", [False, True], ids=["messages alone", "with moves"])
def test_what_is_typed_survives_exactly_where_the_manual_says(carries):
    rng = random.Random(19)
    outcomes = set()
    for old, new, step in played(OLDEST, [board_story(rng) for _ in range(4)], types=True, carries=carries):
        before = {bound(SURFACE, action): action["context"] for action in step["before"]}
        for action, fresh in zip(step["after"], step["afresh"]["sent"], strict=True):
            expected = fresh["context"]
            held = before.get(bound(SURFACE, action))
            if survives := held is not None and (carries or stays(old, new, action["context"])):
                seeds = seeds_of(old, held), seeds_of(new, held)
                expected = {
                    key: held[key] if seeds[0].get(key) == seeds[1].get(key) else expected[key]
                    for key in held
                }
            assert action["context"] == expected
            outcomes.add(survives)
    assert outcomes == {True, False}


def card_of(data, context):
    return next((each for each in data["cards"] if each["id"] == context.get("id")), {})


def seeds_of(data, context):
    return {"name": card_of(data, context).get("title"), "team": data["top"]["teams"]}


def stays(old, new, context):
    """Say if a form's row keeps its place, in lists that get no shorter."""

    def keeps_place(before, after, key):
        places = [[row[key] for row in rows].index(context[key]) for rows in (before, after)]
        return places[0] == places[1] and len(before) <= len(after)

    if "id" in context and not keeps_place(old["cards"], new["cards"], "id"):
        return False
    return "n" not in context or keeps_place(
        card_of(old, context)["notes"], card_of(new, context)["notes"], "n"
    )


def test_whatever_the_client_sends_names_its_form():
    rng = random.Random(20)
    screens = [(surface, states[0]) for surface, states in (random_story(rng) for _ in range(40))]
    payloads = [client.Payload(api.lower(*screen), fill=proof.fill(screen[0])) for screen in screens]
    cleared = []
    for (surface, data), screen in zip(screens, client.play(payloads, version=OLDEST), strict=True):
        for action in screen.actions:
            has_input = any(
                isinstance(each.source, Input) for each in surface.intents[action["name"]].context
            )
            cleared.append(bool(api.updates(surface, data, data, sent=[action]).messages))
            assert cleared[-1] == has_input
    assert sum(cleared) > 30


def test_a_tick_lasts_only_while_its_row_stays_as_it_is():
    states = [board(card(1), card(2)), board(card(1), card(2, votes=1)), board(card(2, votes=1), card(1))]
    ticks = [
        [json.loads(line)[3] for line in step["shown"] if line.startswith('["intent.drop.sure"')]
        for _, _, step in played(OLDEST, [(SURFACE, states)], types=True, carries=True)
    ]
    assert ticks == [[True, False], [False, False]]
