import json
import random
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, git, planish, report, save, slow, snapshot
from tests.generators import random_surface
from toolchain.formats import jsontext

SMALL = {"version": 2, "id": "small.main", "title": "Small", "sections": [{"name": "a"}]}
MODELS = "models/solutions/planish.examples/models"


@pytest.mark.parametrize("count", [100, *slow(200)])
def test_any_surface_adopted_and_built_gives_back_its_canonical_bytes(count):
    rng = random.Random(7)
    surfaces = [random_surface(rng, f"m{number % 5}.s{number}") for number in range(count)]
    texts = [json.dumps(surface) for surface in surfaces]
    assert all(
        any(part in text for text in texts)
        for part in ('"value": null', '"default": null', '"field"', '"when"')
    )
    save("planish.toml", "goldens = false\nbundles = false")
    assert (
        planish("adopt", *(save(f"in/{number}.json", text) for number, text in enumerate(texts))).status == 0
    )
    shutil.rmtree("surfaces")
    assert planish("build").status == 0
    assert snapshot("surfaces") == {f"{s['id']}.surface.json": jsontext.dumps(s) for s in surfaces}


def test_a_project_without_models_can_take_them_up():
    shutil.copytree(REPOSITORY / "surfaces", "surfaces")
    save("planish.toml", "models = false\ngoldens = false\nbundles = false")
    paths = sorted(Path("surfaces").iterdir())
    assert report("adopt", *paths).codes == ["adopt/no-models"]
    edit("planish.toml", "models = false", "")
    assert planish("adopt", *paths).status == 0
    assert (planish("check").status, snapshot("surfaces")) == (0, snapshot(REPOSITORY / "surfaces"))


@pytest.mark.parametrize(
    ("model", "written"),
    [
        ([], ["planish.examples.small/.model", "planish.examples.small/small.main.mpsr"]),
        (["--model", "probe"], ["planish.examples.probe.mps"]),
        (["--model", "planish.examples.board"], ["planish.examples.board/small.main.mpsr"]),
    ],
)
def test_where_a_new_root_goes(examples, model, written):
    path = save("surfaces/small.main.surface.json", json.dumps(SMALL))
    in_models = [f"{MODELS}/{name}" for name in written]
    assert report("adopt", path, *model).json["written"] == [*in_models, path.as_posix()]
    assert planish("check").status == 0
    assert report("adopt", path, *model).json["written"] == []


@pytest.mark.parametrize("model", ["todo", "other"], ids=["the starter's model", "a model that both add"])
def test_two_branches_that_each_add_a_surface_merge_without_a_conflict(model):
    assert planish("init", ".").status == 0
    start = commit()
    for name in ("left", "right"):
        git("checkout", "-q", "-b", name, start)
        path = save(f"surfaces/{model}.{name}.surface.json", {**SMALL, "id": f"{model}.{name}"})
        assert planish("adopt", path).status == 0
        commit()
    git("merge", "left")
    run = report("check")
    assert (run.status, set(run.json["surfaces"])) == (0, {"todo.main", f"{model}.left", f"{model}.right"})


@pytest.mark.parametrize("deleted", ["models", "models/solutions/demo/models"])
def test_a_deleted_surface_does_not_come_back_unasked_even_if_no_model_is_left(deleted, monkeypatch):
    assert planish("init", "demo").status == 0
    monkeypatch.chdir("demo")
    shutil.rmtree(deleted)
    assert report("adopt", "surfaces/todo.main.surface.json").codes == ["adopt/model-moved"]
    assert planish("adopt", "--force", "surfaces/todo.main.surface.json").status == 0
    assert planish("check").status == 0


def test_a_model_keeps_its_line_ends_and_its_lines(examples):
    model = Path(MODELS, "planish.examples.probe.mps")
    before = model.read_bytes().replace(b"\n", b"\r\n")
    save(model, before)
    assert planish("adopt", save("s.json", SMALL), "--model", "probe").status == 0
    assert model.read_bytes().startswith(before.removesuffix(b"</model>\r\n\r\n"))
    assert b"\n" not in model.read_bytes().replace(b"\r\n", b"")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["good.json", "bad.json"], "surface/invalid-text"),
        (["good.json", "twin.json"], "surface/duplicate-id"),
        (["good.json", "absent.json"], "file/missing"),
        (["good.json", "--model", "../x"], "adopt/invalid-model"),
        (["good.json", "--model", "welcome"], "adopt/would-lose"),
    ],
)
def test_a_refused_adoption_writes_nothing(examples, arguments, code):
    save("good.json", SMALL), save("twin.json", SMALL), save("bad.json", {**SMALL, "id": "b", "title": ""})
    edit(f"{MODELS}/planish.examples.welcome.mps", "<imports", "<!-- keep me --><imports")
    before = snapshot()
    assert (report("adopt", *arguments).codes, snapshot()) == ([code], before)


def test_a_surface_that_was_its_own_source_is_not_removed_later():
    save("planish.toml", "models = false\ngoldens = false\nbundles = false")
    first = save("surfaces/small.main.surface.json", SMALL)
    save("surfaces/other.surface.json", {**SMALL, "id": "other"})
    assert planish("build").status == 0
    edit("planish.toml", "models = false", "")
    assert (planish("adopt", first).status, report("build").codes) == (0, ["build/hand-edited"])


def test_no_model_is_written_if_the_build_would_stop(examples):
    save("surfaces/small.main.surface.json", {**SMALL, "title": "Mine"})
    path, before = save("s.json", SMALL), snapshot()
    assert (report("adopt", path).codes, snapshot()) == (["build/hand-edited"], before)


def test_a_case_that_no_longer_fits_is_said_to_leave_its_golden_stale():
    assert planish("init", ".").status == 0
    surface = "surfaces/todo.main.surface.json"
    edit(surface, '"name": "due"', '"name": "owner", "type": "string"}, {"name": "due"')
    adopted = report("adopt", surface)
    helps = {found["code"]: found.get("help") for found in adopted.json["diagnostics"]}
    assert (adopted.status, helps["adopt/stale-golden"]) == (0, "correct the case, then run `planish build`")
    assert planish("check").status == 1
    case = Path("goldens/todo.main/typical.data.json")
    save(case, case.read_text().replace('"due"', '"owner": "me", "due"'))
    assert planish("build").status == planish("check").status == 0
