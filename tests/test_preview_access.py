"""The gallery by keyboard, by screen reader and in a small window, in headless Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.driver import needs, planish, save

pytestmark = pytest.mark.slow

PAGE = ".planish/preview.html"
CALL = "a:b/c@0.1.0#go"
INPUTS = {
    "Words": {"type": "string"},
    "Essay": {"type": "string", "format": "multiline"},
    "Token": {"type": "string", "format": "secret"},
    "Day": {"type": "string", "format": "date"},
    "Count": {"type": "u32"},
    "Urgent": {"type": "bool"},
    "Colour": {"type": {"enum": ["red", "green"]}},
    "Rights": {"type": {"flags": ["read", "write"]}},
    "Team": {"type": "string", "choices": "top.teams"},
}
# The label of the focused control, and whether it has a ring and can be seen from top to bottom.
FOCUS = """() => {
    const node = Access.focused();
    const box = node.getBoundingClientRect();
    const isOnTop = y => node.contains(node.getRootNode().elementFromPoint(box.left + box.width / 2, y));
    const hasRing = getComputedStyle(node).outlineStyle != "none";
    return [node.ariaLabel ?? node.innerText, hasRing && isOnTop(box.top + 2) && isOnTop(box.bottom - 2)];
}"""
# The words of these elements that stand on more than one line.
BROKEN_WORDS = r"""nodes => nodes.flatMap(node => {
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    const broken = [];
    while (walker.nextNode()) {
        for (const word of walker.currentNode.data.matchAll(/\w+/g)) {
            const range = new Range();
            range.setStart(walker.currentNode, word.index);
            range.setEnd(walker.currentNode, word.index + word[0].length);
            if (range.getClientRects().length > 1) broken.push(word[0]);
        }
    }
    return broken;
})"""


@pytest.fixture(scope="module")
def browser():
    needs("npm")
    with chromium() as browser:
        yield browser


@pytest.fixture
def gallery():
    def intent(label, *context):
        return {"label": label, "context": list(context), "call": CALL}

    def ask(label):
        return {"name": label.lower(), "label": label, "input": True, **INPUTS.get(label, {"type": "string"})}

    def fields(*labels):
        return [
            {"name": name, "label": label, "type": "string"}
            for name, label in zip("abc", labels, strict=True)
        ]

    labels = fields("Internationalization", "Responsibilities", "Acknowledgements")
    teams = {"name": "teams", "role": "hidden", "type": {"list": "string"}}
    sections = [
        {"name": "top", "fields": [teams], "intents": ["send"]},
        {"name": "cards", "collection": True, "fields": labels, "intents": ["say", "edit"]},
        {"name": "table", "collection": True, "table": True, "fields": labels},
    ]
    intents = {
        "send": intent("Send"),
        "say": intent("Congratulate", ask("Congratulations")),
        "edit": intent("Edit", *map(ask, INPUTS)),
    }
    rows = [{"a": "x" * 80, "b": "y", "c": "z"}] * 3
    save("planish.toml", "models = false\nbundles = false\n")
    save(
        "surfaces/s.surface.json",
        {"version": 2, "id": "s", "title": "S", "sections": sections, "intents": intents},
    )
    save("goldens/s/typical.data.json", {"top": {"teams": ["a", "b"]}, "cards": rows, "table": rows})
    run = planish("preview")
    assert run.status == 0, run.stderr


def test_a_link_to_something_missing_says_so(browser, gallery):
    with visit(browser, PAGE, "#s/gone") as page:
        expect(page.get_by_role("alert")).to_have_text("The surface “s” has no case “gone” in this gallery.")
        expect(page.locator("a2ui-surface")).to_have_count(0)
        page.evaluate("location.hash = '100%/typical'")
        expect(page.get_by_role("alert")).to_have_text("There is no surface “100%” in this gallery.")
        page.locator(".missing").get_by_role("link", name="s").click()
        expect(page.get_by_role("button", name="Send")).to_be_visible()


def test_every_input_has_a_name_in_rows_and_dialogs(browser, gallery):
    with visit(browser, PAGE) as page:
        expect(page.get_by_role("textbox", name="Congratulations")).to_have_count(3)
        page.get_by_role("button", name="Edit…").last.click()
        dialog = page.get_by_role("dialog", name="Edit")
        for label in INPUTS:
            expect(dialog.get_by_label(label, exact=True)).to_have_count(1)
        count = dialog.get_by_role("textbox", name="Count")
        count.fill("many")
        expect(count).to_have_attribute("aria-invalid", "true")
        expect(count).to_have_accessible_description(dialog.locator(".a2ui-error-message").inner_text())


def test_the_inputs_of_other_producers_have_names(browser):
    components = [
        {"id": "root", "component": "Column", "children": ["a", "b"]},
        {"id": "a", "component": "Slider", "label": "Volume", "max": 9, "value": 1},
        {
            "id": "b",
            "component": "DateTimeInput",
            "label": "Start",
            "value": "",
            "enableTime": True,
            "enableDate": True,
        },
    ]
    messages = [
        {"version": "v0.9", "createSurface": {"surfaceId": "s", "catalogId": "any"}},
        {"version": "v0.9", "updateComponents": {"surfaceId": "s", "components": components}},
    ]
    assert planish("preview", save("a.json", messages)).status == 0
    with visit(browser, "preview.html") as page:
        for index, name in enumerate(["Volume", "Start, date", "Start, time"]):
            expect(page.locator("input").nth(index)).to_have_accessible_name(name)


@pytest.mark.parametrize("width", [360, 1440])
def test_the_focus_is_never_under_the_sheet_and_escape_closes_it(browser, gallery, width):
    with visit(browser, PAGE, width=width, height=600) as page:
        expect(page.get_by_role("textbox", name="Congratulations")).to_have_count(3)
        page.get_by_role("button", name="Send").press("Enter")
        expect(page.locator("#sent")).to_have_css("position", "fixed")
        for label in ["Congratulations", "Congratulate", "Edit…"] * 3:
            page.keyboard.press("Tab")
            assert page.evaluate(FOCUS) == [label, True]
        page.keyboard.press("Escape")
        expect(page.locator("#sent")).to_have_css("position", "static")
        assert page.evaluate(FOCUS) == ["Edit…", True]


def test_the_focus_stays_above_the_sheet_when_the_screen_grows(browser, gallery):
    # The page must not have scrolled yet, or the browser itself would hold the focused control in place.
    with visit(browser, PAGE, width=360, height=1200) as page:
        page.get_by_role("button", name="Send").press("Enter")
        page.get_by_role("textbox", name="Congratulations").first.focus()
        page.locator(".a2ui-card").first.evaluate("card => card.append('more '.repeat(300))")
        page.locator("a2ui-surface").evaluate("view => new Promise(requestAnimationFrame)")
        assert page.evaluate(FOCUS) == ["Congratulations", True]


def test_a_dialog_holds_the_focus_above_the_sheet_and_gives_it_back(browser, gallery):
    with visit(browser, PAGE, width=360, height=600) as page:
        page.get_by_role("button", name="Send").press("Enter")
        opener = page.get_by_role("button", name="Edit…").nth(1)
        opener.press("Enter")
        dialog = page.get_by_role("dialog")
        expect(dialog).to_be_focused()
        for key in ["Shift+Tab", "Tab", "Tab"]:
            page.keyboard.press(key)
            assert page.evaluate(FOCUS)[1]
        expect(dialog.get_by_label("Words")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.locator("#action pre")).to_have_count(0)
        expect(dialog).to_be_visible()
        page.keyboard.press("Escape")
        expect(opener).to_be_focused()
        expect(dialog).to_have_count(0)


def test_labels_do_not_break_inside_a_word(browser, gallery):
    with visit(browser, PAGE, width=320) as page:
        expect(page.get_by_role("textbox", name="Congratulations")).to_have_count(3)
        assert page.locator(".a2ui-text-caption, label, button").evaluate_all(BROKEN_WORDS) == []
        assert page.locator(".frame").evaluate("frame => frame.scrollWidth <= frame.clientWidth")


def test_the_choice_of_colours_is_kept(browser, gallery):
    with visit(browser, PAGE, "#no-surface", color_scheme="light") as page:
        page.get_by_role("button", name="Dark").click()
        page.reload()
        expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 24)")


def test_the_colours_switch_where_storage_is_denied(browser, gallery):
    with visit(browser, PAGE, color_scheme="light") as page:
        page.add_init_script(
            "Object.defineProperty(window, 'localStorage', {get() { throw new Error('Denied') }})"
        )
        page.reload()
        page.get_by_role("button", name="Dark").click()
        expect(page.locator("html")).to_have_class("a2ui-dark")
