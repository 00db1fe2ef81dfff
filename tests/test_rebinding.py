"""Where the JSON is the source, an edit cannot move a parameter to another field of its name unnoticed."""

import json
import shutil
from pathlib import Path

import pytest

from tests.driver import commit, git, planish, report, save, snapshot

SURFACE = Path("surfaces/a.surface.json")
SLIP = ("surface/unstated-source", "`id` of `go` was bound to `inner.id`, and would be bound to `outer.id`")


def write(inner_name, **source):
    inner = {"name": "inner", "fields": [{"name": inner_name, "type": "u32"}], "intents": ["go"]}
    outer = {"name": "outer", "fields": [{"name": "id", "type": "u32"}], "sections": [inner]}
    go = {"label": "Go", "context": [{"name": "id", "type": "u32", **source}], "call": "a:b/c#go"}
    save(SURFACE, {"version": 2, "id": "a", "title": "A", "sections": [outer], "intents": {"go": go}})
    save("goldens/a/typical.data.json", {"outer": {"id": 1, "inner": {inner_name: 2}}})


@pytest.fixture(autouse=True)
def _project(_own_folder):
    save("planish.toml", "models = false\nbundles = false\n")
    write("id")
    assert planish("build").status == 0


@pytest.mark.parametrize("is_a_fresh_clone", [False, True])
def test_a_slip_is_refused_and_nothing_is_written(is_a_fresh_clone):
    if is_a_fresh_clone:
        shutil.rmtree(".planish")
        commit()
    write("key")
    before = [snapshot("surfaces"), snapshot("goldens")]
    assert report("build").errors == [SLIP]
    assert [snapshot("surfaces"), snapshot("goldens")] == before
    assert planish("check").status == 1


def test_a_stated_field_is_asked_for_once():
    commit()
    write("key", field="outer.id")
    assert planish("build").status == 0
    assert "field" not in json.loads(SURFACE.read_bytes())["intents"]["go"]["context"][0]
    save("goldens/a/other.data.json", {"outer": {"id": 3, "inner": {"key": 4}}})
    assert planish("build").status == 0


def test_a_checkout_is_no_edit():
    commit()
    write("key", field="outer.id")
    assert planish("build").status == 0
    commit()
    git("checkout", "-q", "HEAD~")
    Path("goldens/a/typical.a2ui.json").unlink()
    assert report("build").errors == []


@pytest.mark.parametrize(
    "names", [("a:inner.id", "key"), ("a:outer.id", "key"), ("a:inner", "row"), ("a:go", "run")]
)
def test_a_rename_is_no_slip(names):
    assert planish("rename", *names).status == 0
    Path("goldens/a/typical.a2ui.json").unlink()
    assert report("build").errors == []
