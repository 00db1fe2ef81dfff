"""The real page, opened from disk in headless Chromium. `visit` fails on any request or console error."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.driver import REPOSITORY, needs, planish, save
from toolchain.base.diagnostics import Findings
from toolchain.preview.gallery import project_entries
from toolchain.preview.page import page_bytes
from toolchain.preview.renderer import load_renderer
from toolchain.project.settings import find_project

PAGE = ".planish/preview.html"
MARKUP = "</script><!--<script><b>x</b> {data} &amp;"
AWKWARD = [
    *("__init__.py", r"C:\*.o", "-", "+", "* tax included", "1. one", "1) one", "# top", "> quote", "---"),
    *("`code`", "**bold**", "~~gone~~", "[a](b.html)", "![a](b.png)", "<b>bold</b>", "&lt;", "a | b", "\\"),
    *("${/secret}", "https://example.com/a_b_", '"quoted" -- (c)...', "-5", "עברית 日本語 🙂", MARKUP),
]


@pytest.fixture(scope="module")
def browser():
    needs("npm")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def examples_page(browser, tmp_path_factory):
    entries = project_entries(find_project(REPOSITORY), Findings())
    return save(tmp_path_factory.mktemp("gallery") / "page.html", page_bytes("x", entries, load_renderer()))


def project(sections, data, settings="", **surface):
    save("planish.toml", f"models = false\nbundles = false\n{settings}")
    save("surfaces/s.surface.json", {"version": 2, "id": "s", "title": "S", "sections": sections, **surface})
    save("goldens/s/typical.data.json", data)
    run = planish("preview")
    assert run.status == 0, run.stderr


def messages(text, catalog="any catalog", id="root"):
    components = [
        {"id": id, "component": "Button", "child": "t", "action": {"event": {"name": text}}},
        {"id": "t", "component": "Text", "text": text},
    ]
    return [
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": catalog}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
    ]


def press(page, label):
    page.get_by_role("button", name=label).first.click()
    return json.loads(page.locator("#action pre").inner_text())


@pytest.mark.parametrize("plain", [False, True], ids=["markdown", "plain"])
def test_awkward_strings_appear_as_written(browser, plain):
    section = {"name": "rows", "collection": True, "fields": [{"name": "text", "type": "string"}]}
    settings = f'plain-text = {json.dumps(plain)}\ncatalog-id = "ours"'
    project([section], {"rows": [{"text": text} for text in AWKWARD]}, settings, intents={})
    assert b'"catalogId":"ours"' in Path(PAGE).read_bytes()
    with visit(browser, PAGE) as page:
        values = page.locator(".a2ui-card a2ui-basic-text:last-child")
        expect(values.locator("p")).to_have_count(0 if plain else len(AWKWARD))
        expect(values).to_have_text(AWKWARD)


def test_an_authors_words_stay_text(browser):
    section = {"name": "a", "label": MARKUP, "meaning": MARKUP, "intents": ["go"]}
    context = [{"name": "path", "type": "string", "value": MARKUP}]
    intent = {"label": MARKUP, "meaning": MARKUP, "context": context, "call": "a:b/c@0.1.0#go"}
    project([section], {"a": {}}, title=MARKUP, meaning=MARKUP, intents={"go": intent})
    with visit(browser, PAGE) as page:
        assert press(page, MARKUP)["action"]["context"] == {}
        expect(page.locator(".bound .type")).to_have_text(f'constant "{MARKUP}"')
        expect(page.locator("#meaning, #contract .hint")).to_have_text([MARKUP] * 3)
        expect(page.locator(".a2ui-text")).to_have_text([MARKUP] * 3)
        expect(page.locator("#groups a")).to_contain_text(MARKUP)
        expect(page.locator("b")).to_have_count(0)


def test_typing_a_negative_number_reaches_the_call(browser, examples_page):
    with visit(browser, examples_page, "#probe.intents") as page:
        field = page.locator("a2ui-basic-textfield", has=page.get_by_text("By", exact=True)).locator("input")
        field.select_text()
        page.keyboard.type("-")
        expect(page.get_by_role("button", name="Nudge")).to_be_disabled()
        page.keyboard.type("5")
        sent = press(page, "Nudge")
    assert sent["action"]["context"] == {"by": "-5", "priority": 2}
    run = planish("act", REPOSITORY / "surfaces/probe.intents.surface.json", save("action.json", sent))
    assert run.json == {"call": "bearpunch:probe/echo@0.1.0#nudge", "args": [-5, 2]}


def test_a_click_shows_the_call_with_its_constants(browser, examples_page):
    with visit(browser, examples_page, "#sessions.main/typical") as page:
        assert press(page, "Approve")["action"]["context"] == {"id": "s1"}
        expect(page.locator(".bound code")).to_have_text(
            ["bearpunch:agents/control@0.1.0#respond", "id", '"s1"', "allow", "constant true"]
        )


def test_navigation_reaches_every_case_and_each_fits_a_phone(browser, examples_page):
    seen = []
    with visit(browser, examples_page, width=390) as page:
        for group in page.locator("#groups a").all():
            group.dispatch_event("click")
            expect(group).to_have_attribute("aria-current", "page")
            for case in page.locator("#cases a").all():
                case.dispatch_event("click")
                expect(case).to_have_attribute("aria-current", "page")
                expect(page.locator(".a2ui-text").first).to_be_visible()
                expect(page.locator(".fault")).to_have_count(0)
                assert page.locator(".frame").evaluate("frame => frame.scrollWidth <= frame.clientWidth")
                seen.append(page.url.partition("#")[2] + ".a2ui.json")
        page.go_back()
        expect(page.locator("#cases [aria-current]")).to_have_text("awkward")
    goldens = REPOSITORY / "goldens"
    assert sorted(seen) == sorted(p.relative_to(goldens).as_posix() for p in goldens.rglob("*.a2ui.json"))


def test_a_long_row_of_buttons_stays_usable(browser):
    intents = {f"go{n}": {"label": f"Reconsider all {n}", "call": "a:b/c@0.1.0#go"} for n in range(9)}
    project([{"name": "a", "intents": list(intents)}], {"a": {}}, intents=intents)
    with visit(browser, PAGE, width=390) as page:
        expect(page.locator(".a2ui-button p")).to_have_count(9)
        boxes = [button.bounding_box() for button in page.locator(".a2ui-button").all()]
    assert all(box["x"] + box["width"] < 390 and box["height"] < 40 for box in boxes)


def test_the_scheme_follows_the_system_and_the_switch(browser, examples_page):
    with visit(browser, examples_page, color_scheme="dark") as page:
        text = page.locator(".a2ui-text").first
        expect(text).to_have_css("color", "rgb(228, 231, 238)")
        page.get_by_role("button", name="Light").click()
        expect(text).to_have_css("color", "rgb(28, 34, 48)")


def test_the_page_carries_the_licences(browser, examples_page):
    with visit(browser, examples_page) as page:
        page.get_by_role("button", name="Licences").click()
        notices = page.get_by_role("dialog").inner_text()
    for words in (
        "== @a2ui/web_core 0.18.0",
        "== markdown-it ",
        "== dompurify ",
        "Apache License",
        "hereby granted",
    ):
        assert words in notices


def test_files_of_any_producer_are_drawn(browser):
    save("a #1 &amp; 100%.json", messages("One"))
    save("b.jsonl", "\r\n".join(map(json.dumps, messages("Two", "another catalog"))))
    assert planish("preview", "b.jsonl", "a #1 &amp; 100%.json").status == 0
    with visit(browser, "preview.html") as page:
        assert press(page, "Two")["action"]["name"] == "Two"
        page.get_by_role("link", name="a #1 &amp; 100%.json").click()
        assert press(page, "One")["action"]["name"] == "One"


def test_what_the_client_cannot_draw_is_said_on_the_page(browser):
    save("a.json", [*messages("One", id="top"), messages("One")[0]])
    assert planish("preview", "a.json").status == 0
    with visit(browser, "preview.html") as page:
        expect(page.locator(".fault")).to_contain_text(["already exists", 'no component with the id "root"'])


@pytest.mark.parametrize(
    ("component", "words"),
    [({"component": "Card", "child": "root"}, "Circular reference"), ({"component": "Map"}, 'has no "Map"')],
    ids=["cycle", "unknown-component"],
)
def test_a_component_that_cannot_be_drawn_is_named(browser, component, words):
    stream = messages("One")
    stream[1]["updateComponents"]["components"][1] = {"id": "t", **component}
    assert planish("preview", save("a.json", stream)).status == 0
    with visit(browser, "preview.html") as page:
        expect(page.locator(".fault")).to_contain_text(words)


def test_a_project_without_goldens_still_shows_its_contracts(browser):
    shutil.copytree(REPOSITORY / "surfaces", "surfaces")
    save("planish.toml", "models = false\ngoldens = false\n")
    assert planish("preview").status == 0
    with visit(browser, PAGE, "#probe.intents") as page:
        expect(page.locator(".frame")).to_have_text("There is nothing to draw.")
        expect(page.locator("#contract")).to_contain_text("option<option<u32>>")
