"""The live page in headless Chromium."""

import json
import runpy
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium
from tests.driver import REPOSITORY, edit, interrupt, planish, save
from tests.live.conftest import live


@contextmanager
def opened(address=""):
    """The page of a new preview. On leaving, it must have asked no other server and logged no error."""
    requests, errors = [], []
    with chromium(loopback=True) as browser, live() as preview:
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        page.set_default_timeout(60_000)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda line: line.type == "error" and errors.append(line.text))
        page.goto(preview.url + address)
        yield page
        assert errors == []
        interrupt(preview.process)
        sees(page, "The preview has ended")
    assert all(url.startswith(preview.url) for url in requests)


def shown(page, text):
    return page.locator("main").get_by_text(text).filter(visible=True)


def sees(page, text):
    expect(shown(page, text).first).to_be_visible(timeout=60_000)


def misses(page, text):
    expect(shown(page, text)).to_have_count(0, timeout=60_000)


def press(page, label):
    page.get_by_role("button", name=label, exact=True).first.click()


def call(page, export, **arguments):
    page.get_by_label("Export").select_option(label=export)
    for name, text in arguments.items():
        page.locator("#live-panel").get_by_label(name, exact=True).fill(text)
    press(page, "Call")


def copy_agents():
    for folder in ("surfaces", "goldens", "bundles/agents"):
        shutil.copytree(REPOSITORY / folder, folder)
    save("planish.toml", "models = false\n")
    runpy.run_path(str(REPOSITORY / "bundles/build_guests.py"))["main"](["agents"])


def test_the_starter_is_pressed_edited_and_kept():
    assert planish("init", ".").status == 0
    surface = "surfaces/todo.main.surface.json"
    markup = "<b>Milk</b> & *eggs*"
    with opened() as page:
        sees(page, "Nothing to do")
        typed = page.locator("#screens input")
        typed.fill(markup)
        press(page, "Add")
        sees(page, markup)
        expect(typed).to_have_value("")

        typed.fill("half a thou")
        call(page, "add", text="Bread")
        sees(page, "Bread")
        page.get_by_label("Name of the case").fill("milk")
        press(page, "Keep")
        sees(page, "Kept as goldens/todo.main/milk.data.json")
        page.get_by_role("link", name="milk").click()
        expect(page.get_by_role("button", name="Undo")).to_be_hidden()
        page.get_by_role("link", name="Live").click()
        expect(typed).to_have_value("half a thou")
        press(page, "Add")
        sees(page, "half a thou")

        call(page, "set-done", id="-1")
        sees(page, "set-done was refused, and the guest was not called")
        press(page, "Dismiss")
        misses(page, "was refused")

        edit(surface, '"Add"', '"Remember"')
        sees(page, "holds content that exists nowhere else")
        press(page, "Adopt")
        sees(page, "Remember")
        misses(page, "does not build")
        sees(page, markup)

        (model,) = (path for path in Path("models").rglob("*.mpsr") if b"Remember" in path.read_bytes())
        whole = model.read_bytes()
        save(model, whole[:500])
        sees(page, "mps/malformed")
        save(model, whole.replace(b"Remember", b"Note down"))
        sees(page, "Note down")
        press(page, "Restart")
        sees(page, "Nothing to do")
    assert planish("check").status == 0


@pytest.mark.slow
def test_a_session_is_created_its_request_approved_and_its_transcript_changes():
    copy_agents()
    with opened("#sessions.main") as page:
        sees(page, "No sessions yet")
        press(page, "New session")
        sees(page, "Idle")

        call(page, "request", session="s1", call="a", title="Run the tests")
        sees(page, "Needs approval")
        sees(page, "Running")
        press(page, "Approve")
        sees(page, "Working")
        misses(page, "Needs approval")
        expect(page.get_by_label("Activity")).to_contain_text("logged s1: allowed Run the tests")

        call(page, "tool-call", session="s1", call="a", title="Run the tests", done="true")
        sees(page, "Done")
        misses(page, "Running")
        call(page, "request", session="s1", call="b", title="Delete the branch")
        press(page, "Deny")
        sees(page, "Denied")

        press(page, "New session")
        sees(page, "s2")
        press(page, "Close…")
        page.get_by_role("checkbox").check()
        page.get_by_role("dialog").get_by_role("button").last.click()
        misses(page, "Denied")
        misses(page, "Close this session?")

        call(page, "request", session="s9")
        sees(page, "unknown-session")
        page.get_by_role("link", name="sessions.usage").click()
        sees(page, "Input tokens")
        sees(page, "s2")
        page.get_by_role("link", name="welcome").last.click()
        sees(page, "no component has the view")


@pytest.mark.slow
def test_a_draft_follows_its_row_and_neither_focus_nor_dialog_passes_to_another():
    copy_agents()
    with opened("#sessions.main") as page:
        for id in ("s1", "s2", "s3", "s4", "s5"):
            press(page, "New session")
            sees(page, id)
        typed = page.locator("#screens input[type=text]")

        def close(id):
            """Close a session as another tab would, which leaves the focus where it is."""
            body = {
                "view": "sessions.main",
                "export": "bearpunch:agents/control@0.1.0#close",
                "arguments": [id],
            }
            post = "async (body) => (await fetch('call', { method: 'POST', body })).json()"
            assert page.evaluate(post, json.dumps(body)) == {"done": None}
            expect(page.locator("#screens").get_by_text(id, exact=True)).to_have_count(0, timeout=60_000)

        def drafts():
            return [each.input_value() for each in typed.all()]

        typed.nth(1).fill("for the second")
        close("s5")
        assert drafts() == ["", "for the second", "", ""]
        expect(typed.nth(1)).to_be_focused()

        close("s1")
        page.keyboard.type("stray")
        assert drafts() == ["for the second", "", ""]

        page.get_by_role("button", name="Close…").nth(1).click()
        page.get_by_role("checkbox").check()
        close("s3")
        expect(page.get_by_role("dialog")).to_have_count(0)
        assert drafts() == ["for the second", ""]

        typed.nth(1).fill("for the fourth")
        press(page, "Say")
        expect(typed.first).to_have_value("", timeout=60_000)
        assert drafts() == ["", "for the fourth"]
