import json
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, planish, report, save, snapshot

DATA, GOLDEN = "goldens/welcome/typical.data.json", "goldens/welcome/typical.a2ui.json"


@pytest.fixture(autouse=True)
def _with_goldens(examples):
    shutil.copytree(REPOSITORY / "goldens", "goldens")
    edit("planish.toml", "goldens = false", "")
    assert report("build").json["written"] == []


def test_changed_missing_and_orphaned_goldens_fail_until_built():
    edit(DATA, "Open a project", "Open a folder")
    Path("goldens/welcome/empty.data.json").rename("goldens/welcome/bare.data.json")
    cases = {path: content for path, content in snapshot().items() if path.endswith(".data.json")}
    assert [(d["code"], Path(d["file"]).name) for d in report("check").diagnostics] == [
        ("gate/missing", "bare.a2ui.json"),
        ("gate/orphaned", "empty.a2ui.json"),
        ("gate/changed", "typical.a2ui.json"),
    ]
    assert planish("check", "probe.http").status == 0
    assert (planish("build").status, planish("check").status) == (0, 0)
    assert cases.items() <= snapshot().items()


def test_a_surface_with_no_case_fails_and_gets_a_starter():
    shutil.rmtree("goldens")
    assert report("check").codes == ["golden/no-case"] * 9
    assert report("build", "welcome").json["written"] == [GOLDEN, DATA]
    assert (planish("build").status, planish("check").status) == (0, 0)


def test_a_mistake_in_a_case_holds_back_its_golden_alone():
    edit(DATA, '"id": 1', '"id": 256')
    edit("goldens/welcome/empty.data.json", "Welcome back", "Hello")
    run = report("build")
    assert (run.status, run.codes, run.json["removed"]) == (1, ["value/out-of-range"], [])
    assert run.json["written"] == ["goldens/welcome/empty.a2ui.json"]
    assert report("check").codes == ["value/out-of-range"]


@pytest.mark.parametrize("settings", ["", "models = false\n"])
def test_a_hand_edited_golden_is_regenerated_and_kept(settings):
    edit("planish.toml", "bundles", settings + "bundles")
    edit(GOLDEN, "Open a project", "Mine")
    assert (report("check").codes, report("build").codes) == (["gate/changed"], ["build/displaced"])
    (kept,) = Path(".planish/displaced").glob("*/*")
    assert ("Mine" in kept.read_text("utf-8"), planish("check").status) == (True, 0)


def test_the_cases_of_a_removed_surface_stay():
    Path("models/solutions/planish.examples/models/planish.examples.welcome.mps").unlink()
    assert GOLDEN in report("build").json["removed"]
    run = report("check")
    assert (run.status, run.codes, Path(DATA).exists()) == (1, ["golden/unused-case"], True)


def test_a_case_gives_the_same_golden_however_it_was_saved():
    save(DATA, Path(DATA).read_text("utf-8").replace("\n", "\r\n").replace("  ", "\t").encode("utf-8-sig"))
    assert planish("check").status == 0


def test_every_example_works_in_the_real_client():
    run = planish("check", "--client")
    assert (run.status, run.stderr) == (0, "")
    assert "`act` accepted all" in run.stdout


def test_the_client_check_fails_when_act_refuses_what_a_button_sends(monkeypatch):
    monkeypatch.setattr("toolchain.a2ui.drafts.bound_form", lambda type, value: [value])
    assert planish("build", "welcome").status == 0
    assert set(report("check", "welcome", "--client").codes) == {"value/wrong-type"}


def test_what_is_in_a_case_folder_by_mistake_is_named():
    save("goldens/welcome/second.json", {})
    Path(GOLDEN).unlink()
    Path(GOLDEN).mkdir()
    assert report("check").codes == ["golden/unused-case", "file/not-a-file"]


@pytest.mark.parametrize("depth", [0, 20])
def test_the_client_check_judges_labels_and_bounds_nested_calls(depth):
    label = {"path": "/in_greeting"}
    for _ in range(depth):
        label = {"call": "formatString", "args": {"value": label}, "returnType": "string"}
    messages = json.loads(Path(GOLDEN).read_bytes())
    messages[1]["updateComponents"]["components"] = [
        {"id": "root", "component": "CheckBox", "label": label, "value": True}
    ]
    assert report("validate", save("m.json", messages), "--client").codes == [
        "client/schema" if depth else "client/not-text"
    ]
