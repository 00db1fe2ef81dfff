import json
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, planish, report, save, snapshot

SETTINGS = 'exporter = "tools/exporter.py:surfaces"\nbundles = false\n'
COUNTER = """
def surfaces(models):
    print("noise")
    for root in models.roots("planish.surface.Surface"):
        fields = [node for node in root.descendants() if node.is_a("Field")]
        roles = sorted({field.value("role") for field in fields})
        sections = [{"name": role} for role in roles]
        yield root.origin({"version": 2, "id": root.name, "title": root.value("title"), "sections": sections})
"""


@pytest.fixture
def counter(examples):
    """An exporter over our own language, as if it were someone else's."""
    save("planish.toml", SETTINGS + "goldens = false")
    return save("tools/exporter.py", COUNTER)


def test_an_exporter_that_changes_folder_moves_no_file(counter):
    edit(counter, 'print("noise")', 'import os; os.chdir("tools")')
    assert (planish("build").status, list(snapshot("tools"))) == (0, ["exporter.py"])


def test_a_key_that_is_no_string_is_the_exporters_mistake(counter):
    edit(counter, '"version": 2', '"intents": {1: {}}, "version": 2')
    assert set(report("build").codes) == {"surface/wrong-type"}


def test_diff_needs_an_exporters_surfaces_to_be_committed(counter):
    shutil.rmtree("surfaces")
    commit()
    assert report("diff", "HEAD").codes == ["git/unreadable-ref"]


def test_an_exporter_feeds_the_gate(counter):
    assert (planish("check").status, planish("build").status) == (1, 0)
    before = snapshot()
    assert (report("check").json["ok"], snapshot()) == (True, before)
    sections = json.loads(Path("surfaces/welcome.surface.json").read_bytes())["sections"]
    assert sections == [{"name": "hidden"}, {"name": "plain"}, {"name": "title"}]
    assert report("adopt", "surfaces/welcome.surface.json").codes == ["adopt/no-models"]


@pytest.mark.parametrize(
    ("old", "new", "code", "where"),
    [
        ('"role"', '"rol"', "exporter/unknown-name", "agents.clis > clis > name"),
        ('"Field"', '"Feld"', "exporter/unknown-name", None),
        ("def surfaces", "def surface", "exporter/failed", None),
        ('print("noise")', "1 / 0", "exporter/failed", 3),
        ('print("noise")', "raise SystemExit(0)", "exporter/failed", 3),
        ('print("noise")', "print(", "exporter/failed", 3),
        ('print("noise")', "return", "project/no-surfaces", None),
        (
            'print("noise")',
            'raise models.roots("Surface")[0].error("no")',
            "exporter/rejected",
            "agents.clis",
        ),
        ("root.name", "root.name.upper()", "surface/invalid-id", "agents.clis"),
    ],
)
def test_a_faulty_exporter(counter, old, new, code, where):
    edit(counter, old, new)
    run = report("build")
    assert (run.status, set(run.codes)) == (1, {code})
    assert run.diagnostics[0].get("subject", run.diagnostics[0].get("line")) == where


@pytest.mark.parametrize(
    ("target", "fault"),
    [('node="gone', "which does not exist"), ('to=":', "does not say in which model")],
)
def test_a_broken_reference_reads_the_same_as_from_the_compiler(counter, target, fault):
    follow = 'fields = [node.target("field") for node in root.descendants() if node.is_a("BoundParameter")]'
    edit(counter, "fields = [", f"{follow}\n        fields = [")
    for model in Path("models/solutions").rglob("*.mps*"):
        save(model, model.read_text("utf-8").replace('node="', target))
    (from_exporter,) = report("build").diagnostics
    assert from_exporter["code"] == "model/dangling-reference"
    assert from_exporter["message"].endswith(fault)
    save("planish.toml", "bundles = false\ngoldens = false")
    assert from_exporter in report("build").diagnostics


@pytest.mark.corpora
def test_the_example_exporter_on_a_language_that_we_did_not_write(corpora):
    shutil.copytree(corpora / "mps/library_project", "models", copy_function=shutil.copyfile)
    save("tools/exporter.py", (REPOSITORY / "examples/library/exporter.py").read_bytes())
    save("planish.toml", SETTINGS)
    assert (planish("build").status, planish("check", "--client").status) == (0, 0)
    (path,) = Path("surfaces").iterdir()
    surface = json.loads(path.read_bytes())
    assert [section["label"] for section in surface["sections"]] == ["Tom Sawyer, by Mark Twain"]
    # A stale name in an instance changes nothing, and a real edit fails the gate.
    model = next(Path("models/solutions").rglob("*.mps"))
    edit(model, 'name="entities"', 'name="things"')
    assert planish("check").status == 0
    edit(model, "Tom Sawyer", "TOM SAWYER")
    assert report("check").codes == ["gate/changed", "gate/changed"]
