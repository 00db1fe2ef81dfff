"""The guide to a guest in Python works as it is written, from WIT to a live screen."""

import pytest

from tests.driver import edit, planish, report
from tests.live.test_browser import opened, press, sees
from tests.tasks.observing import _observable  # noqa: F401
from tests.test_manual import follow


@pytest.mark.slow
@pytest.mark.observer
def test_the_guide_leads_to_a_live_screen(monkeypatch):
    follow("docs/guides/author/guest.md")
    monkeypatch.chdir("demo")
    with opened("#poll.main") as page:
        sees(page, "Nothing is proposed yet")
        page.locator("#screens input").fill("Coffee")
        press(page, "Propose")
        sees(page, "Coffee")
        for votes in "12":
            press(page, "Vote")
            page.locator("#screens").get_by_text(votes, exact=True).filter(visible=True).wait_for()

    edit("surfaces/poll.main.surface.json", '"u32"', '"u64"')
    assert planish("build").status == 0
    assert "call/render-mismatch" in report("check").codes
