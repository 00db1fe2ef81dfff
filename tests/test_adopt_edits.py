"""`adopt` on a surface that already has a model."""

import difflib
import json
import random
import shutil
from pathlib import Path

import pytest

from tests.driver import commit, edit, planish, report, save, slow, snapshot
from tests.generators import edited, random_surface
from tests.test_gate import FILE, MODEL, edit_file, edit_model
from tests.test_language import Models, comment_in_each_role
from toolchain.formats import jsontext


def changed_lines(before):
    after = Path(MODEL).read_bytes().splitlines(keepends=True)
    lines = difflib.diff_bytes(difflib.unified_diff, before.splitlines(keepends=True), after, n=0)
    return [line[:1] + line[1:].lstrip() for line in lines if line[:2] in (b"- ", b"+ ")]


def live_ids():
    return {node.place.subject: node.id for node in Models().nodes() if node.name and not node.commented_out}


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_one_label_is_one_line(examples, newline):
    before = save(MODEL, Path(MODEL).read_bytes().replace(b"\n", newline)).read_bytes()
    edit_file()
    assert report("adopt", FILE).json["written"] == [MODEL]
    removed, added = changed_lines(before)
    assert added == b"+" + removed[1:].replace(b'"Approve"', b'"OK"')
    assert (added.endswith(b"/>" + newline), planish("check").status) == (True, 0)


def test_a_renamed_field_keeps_its_id_and_its_named_type(examples):
    before = Path(MODEL).read_bytes()
    edit(FILE, '"name": "kind"', '"name": "agent"')
    assert planish("adopt", FILE).status == 0
    assert len(changed_lines(before)) == 2


def test_a_named_type_survives_being_wrapped_and_is_never_edited(examples):
    surface, others = json.loads(Path(FILE).read_bytes()), snapshot("surfaces")
    _, _, kind, policy = surface["sections"][1]["fields"]
    kind["type"] = {"option": kind["type"]}
    policy["type"]["enum"].append("never")
    surface["intents"]["set-policy"]["context"][1]["type"] = policy["type"]
    assert report("adopt", save(FILE, surface)).json["written"][0] == MODEL
    assert Models()["sessions.main > sessions > kind > OptionType > NamedType"]
    assert [name for name, content in snapshot("surfaces").items() if content != others[name]] == [
        Path(FILE).name
    ]
    assert planish("check").status == 0


@pytest.mark.parametrize("count", [12, *slow(60)])
def test_random_edits_to_any_surface(count):
    rng = random.Random(8)
    save("planish.toml", "goldens = false\nbundles = false")
    surfaces = [random_surface(rng, f"m.s{number}") for number in range(count)]
    for _ in range(4):
        before = live_ids() if Path("models").exists() else {}
        paths = [save(f"surfaces/{surface['id']}.surface.json", surface) for surface in surfaces]
        assert (report("adopt", *paths).diagnostics, planish("check").status) == ([], 0)
        assert [path.read_bytes() for path in paths] == list(map(jsontext.dumps, surfaces))
        # A type's own members count as touched when the type changes its kind.
        kept = {path: id for path, id in live_ids().items() if path in before and "Type" not in path}
        assert kept.items() <= before.items()
        surfaces = [edited(rng, surface) for surface in surfaces]


def test_no_edit_loses_a_commented_out_node(examples):
    comment_in_each_role(Models())
    comments = {node.id for node in Models().nodes() if node.commented_out}
    rng = random.Random(9)
    for _ in range(6):
        paths = [
            save(path, edited(rng, json.loads(path.read_bytes())))
            for path in sorted(Path("surfaces").iterdir())
        ]
        assert (report("adopt", *paths).diagnostics, planish("check").status) == ([], 0)
    assert comments <= {node.id for node in Models().nodes()}


@pytest.mark.parametrize("record", [".planish", "git"])
def test_it_stops_if_the_model_moved_too(examples, record):
    if record == "git":
        commit()
        shutil.rmtree(".planish")
    edit_model()
    edit(FILE, "Agents at work", "Agents")
    before = snapshot("models"), snapshot("surfaces")
    assert report("adopt", FILE).codes == ["adopt/model-moved"]
    assert (snapshot("models"), snapshot("surfaces")) == before
    assert (planish("adopt", FILE, "--force").status, planish("check").status) == (0, 0)


def test_an_edit_that_was_committed_can_be_adopted_in_a_fresh_clone(examples):
    commit()
    edit_file()
    commit()
    shutil.rmtree(".planish")
    assert (report("adopt", FILE).diagnostics, planish("check").status) == ([], 0)


def test_a_model_that_went_back_to_an_older_version_has_moved(examples):
    commit()
    older = Path(MODEL).read_bytes()
    edit_model()
    planish("build")
    commit()
    save(MODEL, older)
    edit(FILE, "Agents at work", "Agents")
    assert (report("adopt", FILE).codes, Path(MODEL).read_bytes()) == (["adopt/model-moved"], older)


def test_a_copy_does_not_undo_a_change_that_was_built_but_not_committed(examples):
    commit()
    copy = shutil.copy(FILE, "copy.json")
    for old, new in (("Agents at work", "Agents here"), ("Agents here", "Agents")):
        edit(copy, old, new)
        assert report("adopt", copy).diagnostics == []
    edit_model()
    planish("build")
    assert report("adopt", copy).codes == ["adopt/model-moved"]
