"""`planish resolve`, with real git."""

import json
import random
import shutil
import subprocess
from contextlib import chdir, suppress
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, planish, report, save, snapshot
from toolchain.formats import jsontext, markers
from toolchain.surface.reader import load_surface
from toolchain.surface.samples import sample_data

MAIN = "surfaces/todo.main.surface.json"
CASE = "goldens/todo.main/typical.data.json"
RECIPE = "bundles/todo/bundle.toml"


@pytest.fixture(scope="module")
def starters(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starters")
    assert planish("init", folder / "mps").status == 0
    assert planish("init", folder / "json", "--no-mps").status == 0
    shutil.copytree(folder / "mps", folder / "single")
    with chdir(folder / "single"):
        to_single_file()
    return folder


@pytest.fixture
def project(starters, request):
    shutil.copytree(starters / getattr(request, "param", "mps"), ".", dirs_exist_ok=True)
    commit("Start")


both_sources = pytest.mark.parametrize("project", ["mps", "json"], indirect=True)


def to_single_file():
    (header,) = Path("models/solutions").rglob(".model")
    languages = header.read_text().partition("  <languages>")[2].partition("</languages>")[0]
    text = root_file().read_text().replace(' content="root"', "")
    text = text.replace("  <imports", f"  <languages>{languages}</languages>\n  <imports", 1)
    shutil.rmtree(header.parent)
    save(f"{header.parent}.mps", text)


def root_file():
    return next(p for p in sorted(Path("models/solutions").rglob("*.mps*")) if "todo.main" in p.read_text())


def read(path=MAIN):
    return json.loads(Path(path).read_bytes())


def fields():
    return read()["sections"][0]["fields"]


def names():
    return [field["name"] for field in fields()]


def take_in(path, *options):
    """Carry a surface's file into the project."""
    ran = planish("adopt", *options, path) if Path("models").exists() else planish("build")
    assert ran.status == 0, ran.stderr


def change(how, *options):
    """Make a step that edits the starter's surface, and keeps its case in step as an author would."""

    def step():
        surface = read()
        how(surface)
        save(MAIN, surface)
        data = read(CASE)
        fresh = sample_data(load_surface(Path(MAIN)).surface)
        for row, sample in zip(data["items"], fresh["items"] * 9, strict=False):
            values = {name: row.get(name, sample[name]) for name in sample}
            row.clear()
            row.update(values)
        save(CASE, jsontext.dumps({name: data.get(name, fresh[name]) for name in fresh}))
        take_in(MAIN, *options)

    return step


def add_field(name, type="string", at=99, **more):
    return change(lambda s: s["sections"][0]["fields"].insert(at, {"name": name, "type": type, **more}))


def set_field(field, **values):
    return change(lambda s: next(f for f in s["sections"][0]["fields"] if f["name"] == field).update(values))


def remove_field(name):
    """Unforced, `adopt` takes the removal of the newest field for a stale copy of the file."""
    return change(lambda s: s["sections"][0]["fields"].pop(names().index(name)), "--force")


def move_field(name, to):
    def how(surface):
        listed = surface["sections"][0]["fields"]
        listed.insert(to, listed.pop(names().index(name)))

    return change(how)


def add_surface(id):
    def step():
        sections = [{"name": "about", "fields": [{"name": "text", "type": "string"}]}]
        take_in(
            save(f"surfaces/{id}.surface.json", {"version": 2, "id": id, "title": id, "sections": sections})
        )
        edit(RECIPE, '"todo.main"', f'"todo.main", "{id}"')

    return step


def run(*arguments):
    def step():
        assert planish(*arguments).status == 0

    return step


def rename_root(id):
    """Rename the surface, and leave the rest of the starter out of it."""

    def step():
        run("rename", "todo.main", id)()
        git("checkout", "noxfile.py", "bundles/todo/todo.scenario.toml")

    return step


def branches(ours, theirs):
    """Commit each side's steps, to `main` and to `other`."""
    git("branch", "other")
    for branch, steps in (("other", theirs), ("main", ours)):
        git("checkout", "-q", branch)
        for step in steps:
            step()
        git("add", "-A")
        git("commit", "-q", "--allow-empty", "-m", f"Work on {branch}")


def try_git(*arguments):
    with suppress(subprocess.CalledProcessError):
        git(*arguments)
        return True
    return False


def merge(ours, theirs):
    branches(ours, theirs)
    return try_git("merge", "--no-commit", "other")


def resolves(*options):
    """Run `resolve`, which must leave a green project, all staged, and make no commit."""
    head = git("rev-parse", "HEAD")
    ran = report("resolve", *options)
    assert (ran.status, ran.diagnostics) == (0, [])
    assert planish("check").status == 0
    assert git("ls-files", "--unmerged", "--modified", "--others", "--exclude-standard") == ""
    assert git("rev-parse", "HEAD") == head
    return ran


def conflicts(*options):
    """Run `resolve`, which must leave conflicts that stop both `check` and a commit. Give their messages."""
    ran = report("resolve", *options)
    assert ran.status == 1
    assert set(ran.codes) == {"resolve/conflict"}
    assert planish("check").status == 1
    assert not try_git("commit", "-m", "Too early")
    return [message for _, message in ran.errors]


OURS = [add_field("owner"), add_surface("todo.stats")]
THEIRS = [add_field("urgent", "bool"), add_surface("todo.help")]


def assert_has_all_four():
    assert names()[:4] == ["id", "text", "state", "due"]
    assert sorted(names()[4:]) == ["owner", "urgent"]
    assert report("check").json["surfaces"] == ["todo.help", "todo.main", "todo.stats"]
    assert all(f'"todo.{name}"' in Path(RECIPE).read_text() for name in ("main", "help", "stats"))


@pytest.mark.parametrize("project", ["mps", "single", "json"], indirect=True)
def test_a_merge_keeps_both_fields_and_both_surfaces(project):
    assert not merge(OURS, THEIRS)
    assert all("`planish resolve`" in found["help"] for found in report("check").diagnostics)
    resolves()
    assert_has_all_four()
    before = snapshot("surfaces"), snapshot("models"), snapshot("goldens")
    resolves()
    assert (snapshot("surfaces"), snapshot("models"), snapshot("goldens")) == before
    git("commit", "-m", "Merge")


@pytest.mark.parametrize("command", ["rebase", "cherry-pick", "merge --squash"])
def test_other_ways_to_merge(project, command):
    branches(OURS, THEIRS)
    assert not try_git(*command.split(), "other")
    resolves()
    assert_has_all_four()
    if command != "merge --squash":
        git("-c", "core.editor=true", command, "--continue")
        assert planish("check").status == 0


def test_a_rebase_that_stops_twice(project):
    branches([add_field("a"), commit, add_field("b"), add_case], [add_field("c")])
    assert not try_git("rebase", "other")
    resolves()
    assert not try_git("-c", "core.editor=true", "rebase", "--continue")
    resolves("--force")
    git("-c", "core.editor=true", "rebase", "--continue")
    assert names()[4:] == ["c", "a", "b"]
    assert list(read(CASE)["items"][0])[4:] == ["c", "a", "b"]


def test_a_revert(project):
    for name in ("first", "second"):
        add_field(name, "bool")()
        commit()
    assert not try_git("revert", "HEAD^")
    resolves()
    assert names()[4:] == ["second"]


def test_a_stash(project):
    for steps, keep in ((THEIRS, ("stash", "-u")), (OURS, ("commit", "-m", "Ours"))):
        for step in steps:
            step()
        git("add", "-A")
        git(*keep)
    assert not try_git("stash", "pop")
    resolves()
    assert_has_all_four()


def test_a_subfolder_of_a_linked_worktree_with_crlf(starters, tmp_path, monkeypatch):
    shutil.copytree(starters / "mps", "first/my plugin")
    save("first/my plugin/.gitattributes", "* text=auto eol=lf\n*.mpsr eol=crlf\n*.toml eol=crlf\n")
    commit(cwd="first")
    with chdir("first/my plugin"):
        branches(OURS, THEIRS)
        git("worktree", "add", tmp_path / "second")
    monkeypatch.chdir(tmp_path / "second/my plugin")
    assert not try_git("merge", "other")
    assert planish("resolve", "-C", "surfaces").status == 0
    resolves()
    assert_has_all_four()
    for content in (root_file().read_bytes(), Path(RECIPE).read_bytes()):
        assert content.count(b"\n") == content.count(b"\r\n")


@pytest.mark.parametrize("seed", range(6))
def test_any_separate_edits_are_all_kept(starters, seed):
    chance = random.Random(seed)
    shutil.copytree(starters / ("mps", "single", "json")[seed % 3], ".", dirs_exist_ok=True)
    commit()
    types = ["bool", "s64", {"option": "string"}, {"list": "u8"}, {"enum": ["a", "b"]}]
    added = {
        f"{side}{number}": chance.choice(types) for side in "ab" for number in range(chance.randint(1, 2))
    }
    labelled = dict(zip("ab", chance.sample(["text", "state", "due"], 2), strict=True))

    def steps(side):
        made = [add_field(name, type, chance.randint(0, 5)) for name, type in added.items() if side in name]
        made += [
            add_surface(f"{chance.choice(['todo', 'extra'])}.{side}"),
            set_field(labelled[side], label=side),
        ]
        return chance.sample(made, len(made))

    branches(steps("a"), steps("b"))
    assert not try_git(("merge", "rebase")[seed % 2], "other")
    resolves()
    merged = {field["name"]: field for field in fields()}
    assert {name: merged[name]["type"] for name in added} == added
    assert {merged[name]["label"]: name for name in labelled.values()} == labelled
    assert [name for name in merged if name not in added] == ["id", "text", "state", "due"]
    assert len(report("check").json["surfaces"]) == 3


def add_case():
    data = read(CASE)
    data["items"][0]["due"] = "at noon"
    save("goldens/todo.main/more.data.json", data)
    assert planish("build").status == 0


@both_sources
def test_an_edit_and_a_new_case_follow_a_rename(project):
    ours = [set_field("due", name="until"), add_field("owner")]
    merge(ours, [set_field("due", meaning="The last day"), add_case])
    assert resolves().json["fitted"] == ["goldens/todo.main/more.data.json"]
    assert (fields()[3]["name"], fields()[3]["meaning"]) == ("until", "The last day")
    row = read("goldens/todo.main/more.data.json")["items"][0]
    assert (row["until"], row["owner"]) == ("at noon", "Example owner 1")


def test_an_edit_follows_a_renamed_root_file(project):
    merge([rename_root("todo.list")], [add_field("owner"), add_case])
    resolves()
    assert read("surfaces/todo.list.surface.json")["sections"][0]["fields"][4]["name"] == "owner"
    assert [path.name for path in Path("models/solutions").rglob("*.mpsr")] == ["todo.list.mpsr"]


def test_two_new_ids_for_one_surface(project):
    merge([rename_root("todo.a")], [rename_root("todo.b")])
    assert conflicts() == [
        'conflict 2, at `component > todo > views > todo.main`: ours has "todo.a", and theirs has "todo.b"',
        'conflict 1, at `todo.a`, name: ours has "todo.a", and theirs has "todo.b"',
    ]
    resolves("--take", "theirs")
    assert report("check").json["goldens"] == ["goldens/todo.b/typical.a2ui.json"]


def test_an_edit_follows_a_change_of_persistence(project):
    merge([to_single_file], [add_field("owner"), add_surface("todo.help")])
    resolves()
    assert names()[4:] == ["owner"]
    assert [path.suffix for path in Path("models/solutions").rglob("*.mps*")] == [".mps"]


def move_intent(surface):
    surface["sections"][0]["intents"].append("add")
    del surface["sections"][1]["intents"]
    surface["sections"][1]["fields"] = []


def test_an_edit_follows_a_move_and_a_reordering(project):
    relabel = change(lambda surface: surface["intents"]["add"].update(label="Append"))
    merge([change(move_intent), move_field("due", 1)], [relabel, add_field("owner", at=2)])
    resolves()
    assert names() == ["id", "due", "text", "owner", "state"]
    assert read()["sections"][0]["intents"] == ["finish", "add"]
    assert read()["intents"]["add"]["label"] == "Append"


@both_sources
def test_the_same_field_from_both_sides_is_one_field(project):
    merge([add_field("owner", at=1)], [set_field("text", label="Text"), add_field("owner")])
    resolves()
    assert names().count("owner") == 1


@pytest.mark.parametrize("concluded", [False, True])
def test_a_merge_that_git_calls_clean_and_that_lacks_a_registry_entry(project, concluded):
    add_field("first", "s16", at=0, role="hidden")()
    commit()
    assert merge([remove_field("first")], [add_field("second", "s16", at=4, role="hidden")])
    if concluded:
        git("commit", "-m", "Merge")
    assert "mps/malformed" in report("check").codes
    resolves()
    assert names() == ["id", "text", "state", "second", "due"]


def use_due(surface):
    surface["intents"]["finish"]["when"] = "items.due"


def add_intent(section):
    def how(surface):
        surface["sections"][section]["intents"].append("again")
        surface["intents"]["again"] = surface["intents"]["add"] | {"label": f"Again {section}"}

    return change(how)


def due():
    return next((field for field in fields() if field["name"] == "due"), {})


@pytest.mark.parametrize(
    ("ours", "theirs", "message", "look", "results"),
    [
        pytest.param(
            set_field("due", label="By"),
            set_field("due", label="Until"),
            '`todo.main > items > due`, label: ours has "By", and theirs has "Until"',
            lambda: due()["label"],
            ["By", "Until"],
            id="one property",
        ),
        pytest.param(
            remove_field("due"),
            set_field("due", label="Until"),
            "`todo.main > items > due`: ours removes it, and theirs changes it",
            lambda: due().get("label"),
            [None, "Until"],
            id="delete against edit",
        ),
        pytest.param(
            remove_field("due"),
            change(use_due),
            "`todo.main > items > due`: ours removes it, and theirs uses it in `todo.main > items > finish`",
            lambda: read()["intents"]["finish"].get("when"),
            [None, "items.due"],
            id="a reference to what was deleted",
        ),
        pytest.param(
            add_field("size", "u8"),
            add_field("size", "u16", at=1),
            '`todo.main > items > size`: ours has Field("size", U8Type), '
            'and theirs has Field("size", U16Type)',
            lambda: [field["type"] for field in fields() if field["name"] == "size"],
            [["u8"], ["u16"]],
            id="one name",
        ),
        pytest.param(
            move_field("id", 1),
            move_field("id", 2),
            "`todo.main > items`, order of fields: ours has text, id, state, due, "
            "and theirs has text, state, id, due",
            lambda: names().index("id"),
            [1, 2],
            id="two orders",
        ),
        pytest.param(
            add_intent(0),
            add_intent(1),
            "`todo.main`, the whole surface, because in the merged one there is already an intent named "
            "`again`: ours changes it, and theirs changes it",
            lambda: read()["intents"]["again"]["label"],
            ["Again 0", "Again 1"],
            id="a rule that only both break",
        ),
    ],
)
def test_a_true_conflict_stands_until_a_side_is_taken(project, ours, theirs, message, look, results):
    merge([ours], [theirs])
    assert conflicts() == [f"conflict 1, at {message}"]
    assert "<<<<<<< ours" in Path(MAIN).read_text()
    assert conflicts() == [f"conflict 1, at {message}"]
    copy = shutil.copytree(".", f"{Path.cwd()}-copy")
    for folder, side, result in zip((".", copy), ("ours", "1=theirs"), results, strict=True):
        with chdir(folder):
            resolves("--take", side)
            resolves()
            assert look() == result


def test_two_types_are_one_conflict(project):
    def retype(type):
        def how(surface):
            surface["intents"]["add"]["context"][0]["type"] = type

        return change(how)

    merge([retype("u8")], [retype({"list": "u16"})])
    assert conflicts() == [
        "conflict 1, at `todo.main > new > add > text > type`, concept: "
        "ours has U8Type, and theirs has ListType"
    ]
    # The plugin's WIT still takes a string.
    assert report("resolve", "--take", "ours").codes == ["call/signature-mismatch"]
    assert read()["intents"]["add"]["context"][0]["type"] == "u8"


def two_labels():
    ours = [set_field("due", label="By"), set_field("text", label="What"), add_field("owner")]
    merge(ours, [set_field("due", label="Until"), set_field("text", label="Task"), add_field("urgent")])


def settle(path, replacements):
    """Take our side of every conflict in a file, and then edit it."""
    save(path, markers.sides(Path(path).read_bytes())[0])
    for old, new in replacements.items():
        edit(path, old, new)


@both_sources
def test_each_conflict_has_its_own_winner(project):
    two_labels()
    assert len(conflicts()) == 2
    assert len(conflicts("--take", "1=ours")) == 1
    assert report("resolve", "--take", "3=ours").errors == [
        ("resolve/conflict", "there is no conflict 3: the merge has 2 conflicts")
    ]
    resolves("--take", "1=ours", "--take", "theirs")
    assert (fields()[1]["label"], due()["label"], names()[4:]) == ("What", "Until", ["owner", "urgent"])


@both_sources
def test_a_conflict_is_settled_in_the_json_with_a_third_value(project):
    two_labels()
    conflicts()
    assert Path(MAIN).read_text().count("<<<<<<<") == 2
    settle(MAIN, {'"By"': '"Deadline"'})
    assert resolves().json["kept"] == [MAIN]
    assert (fields()[1]["label"], due()["label"], names()[4:]) == ("What", "Deadline", ["owner", "urgent"])


def test_checking_out_one_sides_json_loses_no_other_edit(project):
    two_labels()
    git("checkout", "--theirs", MAIN)
    resolves()
    assert (due()["label"], names()[4:]) == ("Until", ["owner", "urgent"])


def test_a_half_done_file_is_left_alone_and_force_keeps_a_copy(project):
    merge(OURS, THEIRS)
    edit(root_file(), '"Due"', '"Mine"')
    before = snapshot("models"), snapshot("surfaces")
    assert report("resolve").codes == ["resolve/half-done"]
    assert (snapshot("models"), snapshot("surfaces")) == before
    assert report("resolve", "--force").codes == ["build/displaced"]
    assert b'"Mine"' in b"".join(snapshot(".planish/displaced").values())
    assert_has_all_four()


def test_a_finished_file_and_an_unrelated_edit_stay(project):
    add_surface("todo.about")()
    commit()
    merge([set_field("due", label="By")], [set_field("due", label="Until")])
    settle(root_file(), {'"By"': '"Mine"'})
    unrelated = root_file().with_name("todo.about.mpsr")
    edit(unrelated, '"text"', '"words"')
    edit("goldens/todo.about/typical.data.json", '"text"', '"words"')
    assert planish("resolve").status == 0
    assert due()["label"] == "Mine"
    assert '"words"' in unrelated.read_text()
    assert "todo.about" not in git("diff", "--cached", "--name-only")


def test_a_hand_edit_of_the_json_is_not_overwritten(project):
    merge(OURS, THEIRS)
    edit(MAIN, '"Due"', '"Mine"')
    assert report("resolve").codes == ["build/hand-edited"]
    assert '"Mine"' in Path(MAIN).read_text()
    assert not try_git("commit", "-m", "Too early")


def test_a_json_that_was_merged_by_hand_can_be_adopted(project):
    merge([add_field("owner")], [add_field("urgent")])
    settle(MAIN, {'"Due"': '"Mine"'})
    surface = read()
    surface["sections"][0]["fields"].append({"name": "urgent", "type": "string"})
    save(MAIN, surface)
    assert report("resolve").codes == ["build/hand-edited"]
    assert planish("adopt", MAIN).status == 0
    resolves()
    assert (due()["label"], names()[4:]) == ("Mine", ["owner", "urgent"])


def test_a_removed_surface_against_an_edit(project):
    add_surface("todo.about")()
    commit()

    Path("bundles/todo/todo.scenario.toml").unlink()
    edit(CASE, "Water the plants", "Buy milk")
    planish("build")
    commit()
    merge([run("remove", "todo.main")], [set_field("due", label="Until")])
    assert conflicts() == ["conflict 1, at `todo.main`: ours removes it, and theirs changes it"]
    assert planish("resolve", "--take", "theirs").status == 0
    assert (due()["label"], read(CASE)["items"][0]["text"]) == ("Until", "Buy milk")


def test_descriptors_are_merged_and_other_files_are_named(project):
    (descriptor,) = Path("models/solutions").rglob("*.msd")

    def depend(name):
        def step():
            line = f'    <module reference="{name}({name})" version="0" />\n'
            edit(descriptor, "  </dependencyVersions>", f"{line}  </dependencyVersions>")
            save("README.md", name)

        return step

    before = descriptor.read_text()
    merge([depend("a")], [depend("b")])
    ran = report("resolve")
    assert (ran.status, ran.codes) == (0, ["resolve/left-to-you"])
    added = "".join(f'    <module reference="{name}({name})" version="0" />\n' for name in "ab")
    assert descriptor.read_text() == before.replace("  </dependencyV", f"{added}  </dependencyV")


def test_there_must_be_a_merge(project):
    assert report("resolve").codes == ["resolve/no-merge"]
    assert planish("resolve", "--take", "both").status == 2
