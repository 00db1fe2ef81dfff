"""`preview --against`: what it finds, and how the page lists and marks it."""

import copy
import json
import random
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.driver import commit, edit, needs, planish, report, save
from toolchain.a2ui.lower import lower
from toolchain.preview.differences import differences
from toolchain.preview.drawn import drawn
from toolchain.surface.reader import read_surface

PAGE = ".planish/preview.html"
FILE = "surfaces/s.surface.json"
CALL = "a:b/c@0.1.0#go"
SURFACE = {
    "version": 2,
    "id": "s",
    "title": "Tasks",
    "sections": [
        {
            "name": "rows",
            "collection": True,
            "table": True,
            "fields": [
                {"name": "id", "role": "hidden", "type": "u32"},
                {"name": "title", "role": "title", "type": "string"},
                {"name": "state", "type": "string"},
            ],
            "intents": ["edit"],
        },
        {"name": "foot", "fields": [{"name": "owner", "type": "string"}], "intents": ["approve"]},
    ],
    "intents": {
        "approve": {
            "label": "Approve",
            "context": [{"name": "allow", "type": "bool", "value": True}],
            "call": CALL,
        },
        "edit": {
            "label": "Edit",
            "context": [
                {"name": "id", "type": "u32"},
                {"name": "note", "label": "Note", "type": "string", "input": True, "default": "hunter2"},
            ],
            "call": CALL,
        },
    },
}


def data(count=3):
    rows = [{"id": n, "title": f"Task {n}", "state": "open"} for n in range(count)]
    return {"rows": rows, "foot": {"owner": "nobody"}}


def found(old, new, surface=SURFACE):
    sides = (lower(read_surface(SURFACE), old), lower(read_surface(surface), new))
    return differences(*(drawn(messages, plain=False) for messages in sides))


def add_column(surface, data):
    surface["sections"][0]["fields"].append({"name": "size", "type": "u32"})
    for row in data["rows"]:
        row["size"] = row["id"]


def rename_field(surface, data):
    surface["sections"][1]["fields"][0]["name"] = "keeper"
    data["foot"] = {"keeper": "nobody"}


def rename_intent(surface, data):
    surface["intents"]["accept"] = surface["intents"].pop("approve")
    surface["sections"][1]["intents"] = ["accept"]


def remove_intent(surface, data):
    del surface["intents"]["edit"]
    surface["sections"][0]["intents"] = []


def note(surface):
    return surface["intents"]["edit"]["context"][1]


EDITS = {
    "nothing": (lambda s, d: None, []),
    "label": (lambda s, d: s["intents"]["approve"].update(label="*OK*"), ["“Approve” became “*OK*”"]),
    "label-in-dialogs": (lambda s, d: note(s).update(label="Remark"), ["“Note” became “Remark” ×3"]),
    "default": (lambda s, d: note(s).update(default="x"), ["“Note” starts with another value ×3"]),
    "cell": (lambda s, d: d["rows"][1].update(state="a_\nb"), ["State: “open” became “a_  ⏎b”"]),
    "title": (lambda s, d: d["rows"][1].update(title="Other"), ["Title: “Task 1” became “Other”"]),
    "hidden-field": (lambda s, d: d["rows"][1].update(id=9), ["“Edit” sends something else"]),
    "row-added": (
        lambda s, d: d["rows"].insert(0, {"id": 9, "title": "New", "state": "open"}),
        ["The row “New · open · Edit…” was added"],
    ),
    "row-removed": (lambda s, d: d["rows"].pop(1), ["The row “Task 1 · open · Edit…” was removed"]),
    "row-moved": (
        lambda s, d: d["rows"].append(d["rows"].pop(0)),
        ["The row “Task 0 · open · Edit…” was moved"],
    ),
    "column-added": (add_column, ["“Size” was added", "“0” was added ×3"]),
    "field-removed": (
        lambda s, d: (s["sections"][1]["fields"].clear(), d["foot"].clear()),
        ["“Owner · nobody” was removed"],
    ),
    "field-renamed": (rename_field, ["“Owner” became “Keeper”"]),
    "intent-renamed": (rename_intent, ["“Approve” sends something else"]),
    "intent-removed": (remove_intent, ["“Edit…” was removed ×3"]),
}


@pytest.fixture(params=["exactly", "by-anchors"])
def _matching(request, monkeypatch):
    """Match short lists as usual, and then as long ones are matched."""
    if request.param == "by-anchors":
        monkeypatch.setattr("toolchain.preview.differences._MOST_MATCHED_EXACTLY", 0)


@pytest.mark.usefixtures("_matching")
@pytest.mark.parametrize(("change", "expected"), EDITS.values(), ids=EDITS)
def test_each_edit_is_put_into_words(change, expected):
    surface = copy.deepcopy(SURFACE)
    new = data()
    change(surface, new)
    listed = [it.text + (f" ×{it.rows}" if it.rows > 1 else "") for it in found(data(), new, surface)]
    assert listed == expected


def test_one_of_many_equal_rows_is_found():
    rows = [{"id": 0, "title": "Same", "state": ("open", "done")[n % 2]} for n in range(300)]
    old = data() | {"rows": rows}
    new = data() | {"rows": [*rows[:150], rows[0] | {"state": "lost"}, *rows[151:]]}
    assert {spot.path for it in found(old, new) for spot in (*it.before, *it.after)} == {"/rows_rows/150"}


def test_a_long_text_is_quoted_where_it_differs():
    old, new = ({"rows": [], "foot": {"owner": "word " * 40 + end}} for end in ("one", "two"))
    assert [it.text for it in found(old, new)] == [
        "Owner: “…word word word word one” became “…word word word word two”"
    ]


@pytest.mark.usefixtures("_matching")
@pytest.mark.parametrize("seed", range(20))
def test_the_marked_rows_are_exactly_those_that_were_edited(seed):
    chance = random.Random(seed)
    new = data(40)
    edited, removed, neighbour = chance.sample(range(0, 40, 3), 3)
    new["rows"][edited]["state"] = "done"
    new["rows"].insert(neighbour, {"id": 99, "title": "New", "state": "open"})
    new["rows"] = [row for row in new["rows"] if row["id"] != removed]

    def ids(spots, rows):
        return [rows[int(spot.path.split("/")[2])]["id"] for spot in spots]

    marked = {
        it.kind: (ids(it.before, data(40)["rows"]), ids(it.after, new["rows"])) for it in found(data(40), new)
    }
    assert marked == {"changed": ([edited], [edited]), "removed": ([removed], []), "added": ([], [99])}


def start(rows=3):
    needs("npm")
    save("planish.toml", "models = false\nbundles = false\n")
    save(FILE, SURFACE)
    save("goldens/s/typical.data.json", data(rows))
    save("goldens/s/empty.data.json", data(0))
    assert planish("build").status == 0
    commit()


def compare():
    """Write the gallery, and return the data in it."""
    run = planish("preview", "--against", "main")
    assert run.status == 0, run.stderr
    return json.loads(re.search(r'id="data">(.*?)</script>', Path(PAGE).read_text("utf-8"), re.S)[1])


def steps():
    entries = compare()["entries"]
    return {f"{it['group']}/{it['case']}": [step["text"] for step in it["differences"]] for it in entries}


def test_cases_are_added_removed_and_renamed():
    start()
    Path("goldens/s/empty.data.json").rename("goldens/s/blank.data.json")
    Path("goldens/s/typical.data.json").unlink()
    save("goldens/s/one.data.json", data(1))
    assert steps() == {
        "s/blank": ["The case was renamed from `empty`"],
        "s/one": ["The case was added"],
        "s/typical": ["The case was removed"],
    }


def test_a_surface_with_the_same_goldens_is_shown_only_for_a_change_of_its_contract():
    start()
    assert steps() == {}
    edit(FILE, '"value": true', '"value": false')
    assert list(steps()) == ["s/typical"]


def test_a_renamed_surface_stands_beside_its_old_self():
    start()
    Path(FILE).unlink()
    save("surfaces/t.surface.json", SURFACE | {"id": "t", "title": "Jobs"})
    shutil.move("goldens/s", "goldens/t")
    both = ["The surface was renamed from `s`", "“Tasks” became “Jobs”"]
    assert steps() == {"t/typical": both, "t/empty": both}


def test_a_surface_is_removed_and_another_added():
    start()
    Path(FILE).unlink()
    shutil.rmtree("goldens/s")
    save(
        "surfaces/t.surface.json",
        SURFACE | {"id": "t", "sections": [{"name": "a"}], "intents": {}, "title": "T"},
    )
    removed = ["The case was removed"]
    assert steps() == {"s/empty": removed, "s/typical": removed, "t/typical": ["The case was added"]}


def test_the_contract_changes_are_those_of_diff_and_fail_nothing():
    start()
    edit(FILE, '"value": true', '"value": false')
    edit(FILE, '"default": "hunter2"', '"default": "hunter2", "max": 9')
    run = report("diff", "main")
    assert run.status == 1
    assert compare()["comparison"]["changes"] == [it | {"excuse": None} for it in run.json["changes"]]


def test_screens_are_compared_even_if_contracts_cannot_be():
    start()
    save("planish.toml", "models = false\n")
    save("bundles/a/bundle.toml", "not toml")
    edit(FILE, "Approve", "Allow")
    assert "the contracts were not compared" in planish("preview", "--against", "main").stderr
    assert compare()["comparison"]["fault"].startswith("the contracts were not compared: ")
    assert steps()["s/typical"] == ["“Approve” became “Allow”"]


@pytest.mark.parametrize(
    "components",
    [
        7,
        [7],
        [{"id": "root", "children": ["root", {}]}],
        [{"id": "root", "component": "Text", "checks": [1]}],
    ],
)
def test_an_old_golden_that_was_edited_by_hand_is_no_crash(components):
    start()
    save("goldens/s/empty.a2ui.json", [{}, {"updateComponents": {"components": components}}, None])
    commit()
    assert list(steps()) == ["s/empty"]


def test_a_change_to_the_messages_alone_is_said():
    start()
    save("planish.toml", 'models = false\nbundles = false\ncatalog-id = "ours"')
    assert steps()["s/empty"] == ["Its messages changed, but no text or control did"]


def test_the_old_default_of_an_input_that_became_secret_is_left_out():
    start()
    edit(FILE, '"default": "hunter2"', '"format": "secret"')
    assert "The old screen showed what is now a secret" in steps()["s/typical"]
    assert b"hunter2" not in Path(PAGE).read_bytes()


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def expect_current(page, texts):
    """The current change is marked on both screens, and in sight on both."""
    marks = page.locator("[data-current]:not(.a2ui-modal-trigger)")
    expect(marks).to_have_text(texts)
    for mark in marks.all():
        expect(mark).to_be_in_viewport(ratio=0.95)


def test_the_page_lists_every_change_and_steps_to_each(browser):
    start(rows=60)
    new = data(60)
    new["rows"][50]["state"] = "done"
    save("goldens/s/typical.data.json", new)
    edit(FILE, '"Note"', '"<b>Remark</b>"')
    edit(FILE, '"value": true', '"value": false')
    compare()
    with visit(browser, PAGE, width=960) as page:
        expect(page.locator("h1")).to_have_text("What changed since main")
        expect(page.locator(".changes .words")).to_contain_text(
            [
                "it was constant true, and is now constant false",
                'its label is now "<b>Remark</b>"',
                "“Note” became “<b>Remark</b>”",
                "State: “open” became “done”",
            ]
        )
        page.locator("li", has_text="“done”").get_by_role("link").click()
        expect_current(page, ["open", "done"])
        expect(page.get_by_role("status")).to_contain_text("row 51")
        expect(page.locator(".a2ui-modal-trigger[data-change]")).to_have_count(120)
        old, new = (figure.bounding_box() for figure in page.locator("figure").all())
        assert old["y"] == new["y"]
        assert old["x"] + old["width"] < new["x"]

        page.get_by_role("button", name="Previous").click()
        expect_current(page, ["Note", "<b>Remark</b>"])
        expect(page.get_by_role("dialog")).to_have_count(2)

        page.get_by_role("button", name="Previous").click()
        expect_current(page, ["Approve", "Approve"])
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert page.url.endswith("#s/typical/1")


def test_the_page_says_when_there_is_nothing_to_see(browser):
    start()
    assert compare()["entries"] == []
    with visit(browser, PAGE) as page:
        expect(page.locator("#screens")).to_have_text("Nothing changed: no screen, and no contract.")
        edit(FILE, '"title": "Tasks"', '"title": "Tasks", "meaning": "What is to do"')
        compare()
        page.reload()
        expect(page.locator(".changes .words")).to_contain_text('its meaning is now "What is to do"')
        expect(page.locator(".changes .hint")).to_have_text("No screen looks different for it.")
        page.evaluate("location.hash = 's/empty'")
        expect(page.get_by_role("alert")).to_have_text("There is no surface “s” among those that changed.")
