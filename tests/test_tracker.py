"""The tracker example passes its gate, and uses all that a surface can say.

The nox task `tracker` plays it in the real client and rehearses its guest.
"""

import json
import shutil

from tests.browser import chromium, visit
from tests.driver import REPOSITORY, needs, planish
from toolchain.surface.model import FORMATS, TONES

TRACKER = REPOSITORY / "examples/tracker"
SURFACE = TRACKER / "surfaces/tracker.main.surface.json"


def test_the_gate_passes():
    run = planish("-C", TRACKER, "check")
    assert run.status == 0, f"run `planish -C examples/tracker build`\n{run.stderr}"


def test_a_model_made_from_it_gives_the_same_bytes(tmp_path):
    copy = shutil.copytree(TRACKER, tmp_path / "tracker")
    (copy / "planish.toml").write_text("")
    surface = copy / SURFACE.relative_to(TRACKER)
    assert planish("-C", copy, "adopt", surface).status == 0
    surface.unlink()
    assert planish("-C", copy, "build").status == 0
    assert surface.read_bytes() == SURFACE.read_bytes()


def test_a_change_of_state_in_the_browser_keeps_the_rest_of_the_issue(tmp_path):
    needs("npm")
    assert planish("-C", TRACKER, "preview", "--out", tmp_path / "page.html").status == 0
    with chromium() as browser, visit(browser, "page.html", "#tracker.main/typical") as page:
        assert "example-token" not in page.content()
        page.get_by_role("button", name="Edit").first.click()
        form = page.get_by_role("dialog")
        form.get_by_role("button", name="Blocked").click()
        form.get_by_role("button", name="Edit").click()
        action = page.locator("#action pre").inner_text()
    title = "Export drops the last row"
    body = "Export a list of three rows as CSV.\n\nThe file has only two."
    call = planish("act", SURFACE, "-", stdin=action.encode()).json
    assert call["args"] == [1, title, body, "blocked", "Platform", "2027-02-15", 123450]


def test_it_uses_every_key_format_and_tone():
    surface = json.loads(SURFACE.read_bytes())
    fields = [field for section in surface["sections"] for field in section["fields"]]
    intents = list(surface["intents"].values())
    parameters = [parameter for intent in intents for parameter in intent["context"]]
    parts = [surface, *surface["sections"], *fields, *intents, *parameters]
    definitions = planish("schema", "surface").json["$defs"]
    kinds = ("section", "field", "intent", "parameter")
    keys = {key for kind in kinds for key in definitions[kind]["properties"]}
    assert keys - {key for part in parts for key in part} == set()
    assert {part["format"] for part in parts if "format" in part} == set(FORMATS)
    assert {case["tone"] for field in fields for case in field.get("cases", {}).values()} == set(TONES)
