"""The work of a command grows in step with its input. Work is counted in calls of functions, not timed."""

import cProfile
import difflib
import random
import shutil
import zipfile
from contextlib import chdir
from pathlib import Path
from subprocess import CalledProcessError
from unittest import mock

import pytest

from tests.driver import commit, git, link, planish, save
from toolchain.base.diagnostics import suggest

FIELD = {"name": "text", "type": "string"}
ONLY_JSON = "models = false\ngoldens = false\n"


def save_surfaces(count, *fields):
    sections = [{"name": "main", "fields": [{"name": "first", "type": "string"}, *fields]}]
    for n in range(count):
        surface = {"version": 2, "id": f"app.s{n}", "title": "Title", "sections": sections}
        save(f"surfaces/app.s{n}.surface.json", surface)


def adopt(count, *fields):
    save("planish.toml", "bundles = false\ngoldens = false\n")
    save(".gitignore", ".planish\n")
    save_surfaces(count, *fields)
    assert planish("adopt", *sorted(Path("surfaces").iterdir())).status == 0


def save_bundles(count, component=""):
    for n in range(count):
        save(f"bundles/b{n}/entry", "text")
        save(
            f"bundles/b{n}/bundle.toml",
            f'id = "b{n}"\nversion = "0.1.0"\nresource = [{{ path = "entry" }}]\n[[component]]\n'
            f'id = "a"\ndriver = "own"\nentry = "entry"\nviews = ["app.s{n}"]\n{component.format(n=n)}',
        )


def merging(ours, theirs):
    """Each side gives every surface these fields in place of `FIELD`."""

    def prepare(count):
        adopt(count, FIELD)
        commit()
        for branch, fields in (("theirs", theirs), ("ours", ours)):
            git("switch", "-c", branch, "main")
            shutil.rmtree(".planish")
            adopt(count, *fields)
            commit()
        with pytest.raises(CalledProcessError):
            git("merge", "theirs")

    return prepare


def shared_wit(count):
    save("planish.toml", ONLY_JSON)
    save_surfaces(count)
    planish("build")
    worlds = "".join(f"world w{n} {{ export run: func(); }}\n" for n in range(count))
    save("shared.wit", f"package a:b;\n{worlds}")
    save_bundles(count, 'wit = "../../shared.wit"\nworld = "w{n}"\n')
    commit()


def linked_files(count):
    shared_wit(count)
    for n in range(count):
        link(f"bundles/b{n}/licence", "../../shared.wit")
    commit()


def scenarios(count):
    shared_wit(count)
    for n in range(count):
        save(f"bundles/b{n}/a.scenario.toml", '[[step]]\ninstall = "."\n')


def jar(count):
    adopt(count)
    with zipfile.ZipFile("a-src.jar", "w") as archive:
        for path in Path("models/solutions").rglob("*"):
            archive.write(path)


def shared_choices(count):
    """Every row offers one list, and only the last row also offers the value that is sent."""
    source = {"input": True, "choices": "top.all", "initial": "rows.text"}
    intent = {"label": "Go", "call": "a:b/c#d", "context": [FIELD | source]}
    sections = [
        {"name": "top", "fields": [{"name": "all", "type": {"list": "string"}}]},
        {"name": "rows", "collection": True, "fields": [FIELD], "intents": ["go"]},
    ]
    save("s.json", {"version": 2, "id": "a.b", "title": "A", "sections": sections, "intents": {"go": intent}})
    rows = [{"text": "other"}] * count + [{"text": "last"}]
    save("data.json", {"top": {"all": [str(n) for n in range(count)]}, "rows": rows})
    save("action.json", {"name": "go", "surfaceId": "a.b", "context": {"text": "last"}})


def calls(folder, prepare, count, command):
    folder.mkdir()
    with chdir(folder):
        prepare(count)
        with cProfile.Profile() as profile:
            run = planish(*command.split())
    assert run.status == 0, run.stderr
    return sum(entry.callcount for entry in profile.getstats())


@pytest.mark.parametrize(
    ("prepare", "command"),
    [
        pytest.param(merging([], [FIELD | {"label": "A"}]), "resolve --take ours", id="removed and changed"),
        pytest.param(
            merging([FIELD, {"name": "new", "type": "u8"}], [FIELD, {"name": "new", "type": "u32"}]),
            "resolve --take ours",
            id="added by both sides",
        ),
        pytest.param(
            merging([FIELD | {"format": "url"}], [FIELD | {"type": "u8"}]),
            "resolve --take ours",
            id="wrong only when merged",
        ),
        pytest.param(shared_wit, "check", id="checking bundles that share WIT"),
        pytest.param(linked_files, "diff HEAD", id="comparing bundles that share WIT and hold links"),
        pytest.param(scenarios, "rehearse", id="a scenario for each bundle"),
        pytest.param(jar, "inspect a-src.jar", id="roots in a jar"),
        pytest.param(shared_choices, "act s.json action.json --data data.json", id="rows that share choices"),
    ],
)
def test_each_further_item_costs_the_same(tmp_path, prepare, command):
    # The first run pays for imports.
    counts = (1, 2, 10, 18)
    _, few, more, most = (calls(tmp_path / f"p{count}", prepare, count, command) for count in counts)
    # The margin is for small searches that remain, such as the listing of a folder for each bundle.
    assert most - more < 1.2 * (more - few)


def test_a_suggestion_is_what_difflib_finds_nearest():
    chance = random.Random(0)
    for _ in range(500):
        word, *known = ("".join(chance.choices("abc.", k=chance.randrange(7))) for _ in range(12))
        nearest = difflib.get_close_matches(word, known, n=1)
        assert suggest(word, known).startswith(f"did you mean `{nearest[0]}`" if nearest else "the choices")


def test_a_suggestion_compares_only_the_likely_names():
    ratio = difflib.SequenceMatcher.ratio
    with mock.patch.object(difflib.SequenceMatcher, "ratio", autospec=True, side_effect=ratio) as compared:
        assert suggest("apq.s123", [f"app.s{n}" for n in range(1000)]) == "did you mean `app.s123`?"
    assert compared.call_count < 10
