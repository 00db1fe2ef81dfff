import json
import random
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, planish, report, save, snapshot
from tests.generators import random_surface
from toolchain.formats import jsontext

SMALL = {"version": 2, "id": "small.main", "title": "Small", "sections": [{"name": "a"}]}
MODELS = "models/solutions/planish.examples/models"


def test_any_surface_adopted_and_built_gives_back_its_canonical_bytes():
    rng = random.Random(7)
    surfaces = [random_surface(rng, f"m{number % 5}.s{number}") for number in range(200)]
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
        ([], "planish.examples.small.mps"),
        (["--model", "probe"], "planish.examples.probe.mps"),
        (["--model", "planish.examples.board"], "planish.examples.board/small.main.mpsr"),
    ],
)
def test_where_a_new_root_goes(examples, model, written):
    path = save("surfaces/small.main.surface.json", json.dumps(SMALL))
    assert report("adopt", path, *model).json["written"] == [f"{MODELS}/{written}", path.as_posix()]
    assert planish("check").status == 0
    assert report("adopt", path, *model).json["written"] == []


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
