"""Edits to a model and to its JSON survive `build`, `adopt`, git, and saves in the middle of a command."""

import contextlib
import os
import random
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

from tests.driver import commit, edit, git, planish, report, save, spawn
from toolchain.base import atomic
from toolchain.project import generate

FILE = Path("surfaces/s.surface.json")
COPY = Path("copy.json")
MODEL = Path("models/solutions/p/models/p.s/s.mpsr")
SLOTS = "abcdef"
# More can be run by hand, as in `SEEDS=500 pytest tests/test_no_edit_lost.py`.
SEEDS = int(os.environ.get("SEEDS", "12"))


@pytest.fixture(autouse=True)
def _project(monkeypatch):
    """One surface, whose six labels are `@a0` to `@f0`."""
    save("p/planish.toml", "bundles = false\n")
    monkeypatch.chdir("p")
    fields = [{"name": slot, "label": f"@{slot}0", "type": "string"} for slot in SLOTS]
    save(FILE, {"version": 2, "id": "s", "title": "T", "sections": [{"name": "m", "fields": fields}]})
    assert planish("adopt", FILE).status == 0
    commit()


def labels(path):
    return set(re.findall(r"@([a-z]\d+)", path.read_text("utf-8")))


def relabel(path, label):
    save(path, re.sub(rf"@{label[0]}\d+", f"@{label}", path.read_text("utf-8")))


def adopts(path=FILE):
    wanted = labels(path)
    return (report("adopt", path).errors, labels(MODEL), planish("check").status) == ([], wanted, 0)


def kept():
    return {label for path in Path(".planish/displaced").glob("*/*") for label in labels(path)}


@contextlib.contextmanager
def at_draft(number, action):
    """Do something once a command has written the draft with this number, and before it renames that."""
    fill, numbers = atomic._fill, iter(range(1000))

    def fill_and_act(*arguments, **options):
        fill(*arguments, **options)
        if next(numbers) == number:
            action()

    with mock.patch.object(atomic, "_fill", fill_and_act):
        yield


class History:
    """Random work by an author. Each edit writes a label that was never used, and so can be followed."""

    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.count = 0
        self.log = []
        self.committed = labels(FILE)
        self.made_in = {}
        self.replaces = {}
        self.generated = labels(MODEL)

    def edit(self, path):
        self.count += 1
        label = f"{self.rng.choice(SLOTS)}{self.count}"
        (old,) = (other for other in labels(path) if other[0] == label[0])
        self.replaces[label] = {old, *self.replaces.get(old, ())}
        self.made_in[label] = path
        self.log.append(f"{path.name}: {old} -> {label}")
        relabel(path, label)

    def git(self, *arguments):
        self.log.append(arguments)
        with contextlib.suppress(subprocess.CalledProcessError):
            git(*arguments)

    def commit(self):
        self.git("add", self.rng.choice([".", ".", FILE, MODEL]))
        self.git("commit", "-qm", "Save")
        self.committed |= set(re.findall(r"@([a-z]\d+)", git("show", f"HEAD:{FILE}")))

    def command(self, *arguments):
        """Run a command, perhaps with a save in the middle, and require that it lost nothing."""
        held = {path: labels(path) for path in (MODEL, FILE)}

        def save_meanwhile():
            path = self.rng.choice([MODEL, FILE])
            earlier = labels(path)
            self.edit(path)
            held[path] = (held[path] & labels(path)) | (labels(path) - earlier)

        with at_draft(self.rng.randrange(16), save_meanwhile):
            run = report(*arguments)
        self.log.append((arguments, run.codes))
        assert run.status in (0, 1), self.log
        result = labels(MODEL) | labels(FILE)
        accounted = result | kept() | {old for label in result for old in self.replaces.get(label, ())}
        for label in held[MODEL] - accounted:
            # Only the file that brought an edit can take it back.
            assert arguments[0] == "adopt", self.log
            assert self.made_in.get(label) == arguments[1], (label, self.log)
        for label in held[FILE] - accounted - self.committed - self.generated:
            pytest.fail(f"{label} is lost: {self.log}")
        self.generated |= held[MODEL] | labels(MODEL)

    def live(self, steps):
        shutil.copy(FILE, COPY)
        choice = self.rng.choice
        moves = [
            (3, lambda: self.edit(MODEL)),
            (4, lambda: self.edit(choice([FILE, FILE, COPY]))),
            (3, lambda: self.command("build")),
            (4, lambda: self.command("adopt", choice([FILE, FILE, COPY]))),
            (1, lambda: self.command(*choice([("build",), ("adopt", FILE)]), "--force")),
            (2, self.commit),
            (2, lambda: self.git("checkout", choice(["HEAD", "HEAD~"]), "--", choice([FILE, MODEL, "."]))),
            (1, lambda: self.log.append(shutil.copy(FILE, COPY))),
        ]
        weights, actions = zip(*moves, strict=True)
        for action in self.rng.choices(actions, weights, k=steps):
            action()


@pytest.mark.parametrize("seed", range(SEEDS))
def test_every_edit_is_in_the_result_or_a_command_refused(seed):
    History(seed).live(30)


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("cloned", [False, True])
def test_one_label_can_be_edited_again_and_again(committed, cloned):
    for label in ("a1", "a2", "a3"):
        relabel(FILE, label)
        if committed:
            commit()
        if cloned and (committed or label == "a1"):
            shutil.rmtree(".planish")
        assert adopts()
        if committed:
            commit()


def test_a_label_that_a_pull_has_changed_can_be_edited():
    relabel(MODEL, "a1")
    relabel(FILE, "a1")
    commit()
    relabel(FILE, "a2")
    assert adopts()


def test_a_file_can_take_back_its_own_edit():
    for label in ("a1", "a0"):
        relabel(FILE, label)
        assert adopts()


def test_a_fresh_copy_is_adopted_and_a_stale_one_is_told_what_it_would_undo():
    shutil.copy(FILE, "stale.json")
    relabel(MODEL, "a1")
    planish("build")
    shutil.copy(FILE, COPY)
    relabel(COPY, "b1")
    assert adopts(COPY)
    commit()
    (diagnostic,) = report("adopt", "stale.json").diagnostics
    assert diagnostic["notes"] == [
        'sections > m > fields > a > label: the model has "@a1", the file "@a0"',
        'sections > m > fields > b > label: the model has "@b1", the file "@b0"',
    ]
    assert (report(*diagnostic["fixes"][0]["argv"][1:]).codes, {"a1", "b1"} <= kept()) == (
        ["build/displaced"],
        True,
    )


def test_a_file_that_has_the_models_change_is_adopted():
    relabel(MODEL, "a1")
    relabel(FILE, "a1")
    relabel(FILE, "b1")
    assert adopts()


@pytest.mark.parametrize("checked_out", [FILE, MODEL])
def test_a_checkout_of_one_side_is_not_mistaken_for_an_edit(checked_out):
    relabel(MODEL, "a1")
    planish("build")
    git("checkout", checked_out)
    relabel(FILE, "b1")
    assert report("adopt", FILE).codes == ["adopt/model-moved"]


def test_with_no_record_at_all_it_refuses():
    shutil.rmtree(".planish")
    os.rename(".git", "old-git")
    relabel(FILE, "a1")
    assert report("adopt", FILE).codes == ["adopt/unknown-base"]


@pytest.mark.parametrize("side", ["--ours", "--theirs"])
@pytest.mark.parametrize("concluded", [False, True])
def test_a_hand_merged_file_is_adopted_over_a_goldens_conflict(side, concluded):
    for branch, changes in (("other", ["a1", "c1", "d1"]), ("mine", ["a2", "f2"])):
        git("checkout", "-qb", branch, "main")
        for label in changes:
            relabel(MODEL, label)
        planish("build")
        commit()
    with pytest.raises(subprocess.CalledProcessError):
        git("merge", "other")
    git("checkout", side, MODEL, FILE)
    for label in ("a3", "c1", "d1", "f2"):
        relabel(FILE, label)
    if concluded:
        commit()
    assert adopts()


@pytest.mark.parametrize(
    "keep", [lambda: None, lambda: git("add", "."), commit], ids=["saved", "staged", "committed"]
)
@pytest.mark.parametrize("path", [FILE, MODEL])
def test_the_first_fix_of_a_failed_check_keeps_the_edit(path, keep):
    relabel(path, "a1")
    keep()
    shutil.rmtree(".planish")
    (fix, *_) = next(d["fixes"] for d in report("check").diagnostics if d["file"] == FILE.as_posix())
    assert (fix["destroys"], planish(*fix["argv"][1:]).status, planish("check").status) == (False, 0, 0)
    assert "a1" in labels(FILE)


def test_a_forced_build_says_where_the_edit_is():
    relabel(FILE, "a1")
    (warning,) = report("build", "--force").diagnostics
    assert "a1" in labels(Path(warning["message"].split("`")[3]))


def test_a_source_that_is_saved_during_a_build_wins():
    edit("planish.toml", "bundles", "models = false\nbundles")
    edit(FILE, '"title": ', '"title":')
    with mock.patch("toolchain.project.generate._add_surfaces", wraps=generate._add_surfaces) as step:
        step.side_effect = lambda *_: relabel(FILE, "a1") or mock.DEFAULT
        assert report("build").codes == ["build/saved-meanwhile"]
    assert "a1" in labels(FILE)


@pytest.mark.parametrize("step", range(5))
def test_an_interrupted_build_knows_its_own_files(step):
    relabel(MODEL, "a1")
    with at_draft(step, mock.Mock(side_effect=KeyboardInterrupt)):
        assert report("build").codes == ["system/interrupted"]
    relabel(MODEL, "a2")
    assert report("build").codes == []


def test_adoptions_into_one_model_take_turns():
    text = FILE.read_text("utf-8")
    paths = [save(f"{n}.json", text.replace('"id": "s"', f'"id": "s.n{n}"')) for n in range(4)]
    with ThreadPoolExecutor(len(paths)) as pool:
        assert [run.status for run in pool.map(lambda path: spawn("adopt", path), paths)] == [0] * 4
    assert report("check").json["surfaces"] == ["s", "s.n0", "s.n1", "s.n2", "s.n3"]


@pytest.mark.parametrize("command", [("adopt", FILE), ("bundle", "keygen", "k")])
def test_models_and_keys_are_synced(command):
    relabel(FILE, "a1")
    synced = []
    with mock.patch("os.fsync", lambda descriptor: synced.append(os.fstat(descriptor).st_ino)):
        assert planish(*command).status == 0
    assert os.stat(MODEL if command[0] == "adopt" else "k.key").st_ino in synced


@pytest.mark.parametrize("fresh_clone", [False, True])
def test_an_old_file_does_not_bring_back_a_surface_that_the_model_renamed(fresh_clone):
    shutil.copy(FILE, COPY)
    edit(MODEL, 'value="s"', 'value="t"')
    Path("goldens/s").rename("goldens/t")
    assert planish("build").status == 0
    commit()
    if fresh_clone:
        shutil.rmtree(".planish")
    before = MODEL.read_bytes()
    assert (report("adopt", COPY).codes, MODEL.read_bytes()) == (["adopt/model-moved"], before)
    assert planish("adopt", "--force", COPY).status == 0
    assert FILE.exists()


def test_a_surface_that_was_only_ever_json_is_adopted():
    save("planish.toml", "bundles = false\nmodels = false\n")
    shutil.rmtree("models")
    shutil.rmtree(".planish")
    shutil.move(".git", "../earlier.git")
    assert planish("build").status == 0
    commit()
    save("planish.toml", "bundles = false\n")
    assert adopts()


def test_an_edit_like_one_on_another_branch_is_adopted():
    git("switch", "-qc", "other")
    relabel(FILE, "a1")
    relabel(FILE, "b1")
    assert adopts()
    commit()
    git("switch", "-q", "-")
    relabel(FILE, "a1")
    relabel(FILE, "b2")
    assert adopts()
