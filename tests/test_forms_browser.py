"""Forms in the official renderer, in headless Chromium."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.driver import needs, planish, save
from tests.test_forms import TEAMS, WHICH, args, form
from toolchain.surface.reader import read_surface

pytestmark = pytest.mark.slow

PAGE = ".planish/preview.html"
TITLE = {"name": "title", "role": "title", "type": "string"}


@pytest.fixture(scope="module")
def browser():
    needs("npm")
    with chromium() as browser:
        yield browser


def gallery(raw, *rows):
    save("planish.toml", "models = false\nbundles = false\n")
    save("surfaces/s.surface.json", raw)
    save("goldens/s/typical.data.json", {"rows": list(rows)})
    run = planish("preview")
    assert run.status == 0, run.stderr


def button(page, label):
    return page.locator(".a2ui-button").filter(has=page.get_by_text(label, exact=True))


def field(page, label):
    return page.locator("a2ui-basic-textfield", has=page.get_by_text(label, exact=True)).locator("input")


def sent(page, raw):
    return args(read_surface(raw), json.loads(page.locator("#action pre").inner_text())["action"]["context"])


def test_a_confirmed_intent_sends_nothing_on_the_first_click(browser):
    raw = form(fields=[TITLE], context=[{"name": "title", "type": "string"}], confirm="It cannot be undone.")
    gallery(raw, {"title": "one"}, {"title": "two"})
    with visit(browser, PAGE) as page:
        button(page, "Save…").last.click()
        expect(page.get_by_role("dialog")).to_contain_text("It cannot be undone.")
        expect(button(page, "Save")).to_be_disabled()
        expect(page.locator("#action pre")).to_have_count(0)
        page.get_by_role("checkbox").check()
        button(page, "Save").click()
        assert sent(page, raw) == ["two"]


@pytest.mark.parametrize("count", [3, 20], ids=["chips", "boxes"])
def test_a_choice_arrives_as_picked(browser, count):
    raw = form({"type": "string", "choices": "rows.teams"}, fields=TEAMS)
    gallery(raw, *({"teams": [f"{row}{index}" for index in range(count)]} for row in "ab"))
    with visit(browser, PAGE) as page:
        page.get_by_text("b2", exact=True).click()
        if count > 12:
            page.get_by_text("b0", exact=True).click()
        button(page, "Save").last.click()
        assert sent(page, raw) == ["b2"]
        button(page, "Save").first.click()
        assert sent(page, raw) == ["a0"]


def test_a_secret_appears_nowhere_on_the_page(browser):
    gallery(form({"type": {"option": "string"}, "format": "secret"}), {})
    with visit(browser, PAGE) as page:
        expect(field(page, "X")).to_have_attribute("type", "password")
        field(page, "X").fill("hunter2")
        button(page, "Save").click()
        expect(page.locator("#action pre")).to_contain_text("save")
        expect(page.get_by_text("hunter2")).to_have_count(0)
        assert "hunter2" not in page.content()


def test_a_long_form_is_closed_starts_without_red_and_drops_nothing(browser):
    raw = form({"name": "count", "type": "u64"}, {"name": "which", "type": WHICH})
    gallery(raw, {})
    with visit(browser, PAGE) as page:
        expect(page.locator("a2ui-basic-textfield")).to_have_count(0)
        button(page, "Save…").click()
        expect(page.get_by_role("dialog")).to_contain_text("Required: Count; Which")
        expect(page.locator(".a2ui-error-message, .a2ui-invalid")).to_have_count(0)
        expect(button(page, "Save")).to_be_disabled()
        field(page, "Count").fill("7")
        page.get_by_role("button", name="all", exact=True).click()
        expect(button(page, "Save")).to_be_enabled()
        field(page, "Which, if first").fill("3")
        expect(page.locator(".a2ui-error-message")).to_have_text(
            "Clear this: it counts only if “Which” is first"
        )
        expect(button(page, "Save")).to_be_disabled()
        page.get_by_role("button", name="first", exact=True).click()
        button(page, "Save").click()
        assert sent(page, raw) == [7, {"first": 3}]


def test_a_table_keeps_even_a_short_form_off_its_line(browser):
    raw = form({"type": "string", "initial": "rows.title"}, fields=[TITLE])
    raw["sections"][0]["table"] = True
    gallery(raw, {"title": "one"}, {"title": "two"})
    with visit(browser, PAGE) as page:
        expect(button(page, "Save…")).to_have_count(2)
        first, second = (trigger.bounding_box()["y"] for trigger in button(page, "Save…").all())
        assert second - first < 45
        button(page, "Save…").last.click()
        button(page, "Save").click()
        assert sent(page, raw) == ["two"]
