import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.driver import planish, report, save, snapshot
from toolchain.base import locks
from toolchain.bundle import store


def revisions():
    return sorted(Path("store").glob("plain/*/"))


def packed(version, text):
    """Pack a bundle `plain` whose one file holds `text`, and give its folder."""
    save(f"{text}/bundle.toml", f'id = "plain"\nversion = "{version}"\n[[resource]]\npath = "a"\n')
    save(f"{text}/a", text)
    return report("bundle", "pack", text, "--out", f"{text}.dist").json["bundles"][0]["folder"]


def test_staging_is_idempotent_from_a_folder_or_a_zip(plain):
    first = report("bundle", "stage", f"{plain}.zip", "store").json
    assert (first["path"], first["new"]) == (f"store/plain/{first['identity'].removeprefix('sha256:')}", True)
    assert snapshot(first["path"]) == snapshot(plain)
    assert report("bundle", "stage", plain, "store").json == {**first, "new": False}


def test_a_revision_is_never_overwritten(plain):
    save(Path(report("bundle", "stage", plain, "store").json["path"], "assets/a.txt"), "altered")
    before = snapshot("store")
    assert (report("bundle", "stage", plain, "store").codes, snapshot("store")) == (
        ["package/identity-conflict"],
        before,
    )


def test_a_bundle_that_fails_is_not_staged(plain):
    save(plain / "extra", "")
    assert (planish("bundle", "stage", plain, "store").status, Path("store").exists()) == (1, False)


def test_killed_and_simultaneous_runs_leave_one_whole_revision(plain):
    for number in range(1500):
        save(f"src/assets/{number}", "x")
    assert planish("bundle", "pack", "src").status == 0
    command = [sys.executable, "-m", "toolchain", "bundle", "stage", plain, "store"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as doomed:
        while doomed.poll() is None and not any(Path("store").glob(".*/assets")):
            time.sleep(0.001)
        doomed.kill()
    assert all(snapshot(revision) == snapshot(plain) for revision in revisions())
    rivals = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [rival.wait() for rival in rivals] == [0, 0, 0]
    assert [snapshot(revision) for revision in revisions()] == [snapshot(plain)]


@pytest.mark.parametrize(
    ("old", "new", "reused"),
    [
        ("1.0.0", "1.0.0", True),
        ("1.0.0", "1.0.0+2", True),
        ("1.0.0-rc.1+a", "1.0.0-rc.1+b-c", True),
        ("1.0.0-rc.1", "1.0.0", False),
        ("1.0.1", "1.0.0", False),
    ],
)
def test_a_version_names_one_bundle(old, new, reused):
    first = packed(old, "first")
    second = packed(new, "second")
    assert report("diff", first, second).codes == ["diff/version-reused"] * reused
    assert report("bundle", "stage", first, "store").codes == []
    assert report("bundle", "stage", second, "store").codes == ["package/version-reused"] * reused
    assert len(revisions()) == (1 if reused else 2)


def test_diff_passes_the_same_bytes_and_an_accepted_reuse(plain):
    assert planish("diff", plain, f"{plain}.zip").status == 0
    other = packed("1.0.0", "other")
    assert planish("diff", plain, other).status == 1
    assert planish("diff", plain, other, "--accept", "diff/version-reused:plain/version").status == 0


def test_a_store_that_already_holds_a_version_twice_still_opens():
    twins = [packed("1.0.0", text) for text in ("first", "second")]
    for twin in twins:
        identity = report("bundle", "id", twin).json["identity"]
        shutil.copytree(twin, f"store/plain/{identity.removeprefix('sha256:')}")
    assert [report("bundle", "stage", twin, "store").json["new"] for twin in twins] == [False, False]
    assert report("bundle", "stage", packed("1.0.0", "third"), "store").codes == ["package/version-reused"]
    assert report("bundle", "stage", packed("1.0.1", "fourth"), "store").json["new"]


def test_a_revision_without_its_manifest_does_not_free_its_version(plain):
    Path(report("bundle", "stage", plain, "store").json["path"], "plugin.json").unlink()
    assert report("bundle", "stage", packed("1.0.0", "other"), "store").codes == ["package/identity-conflict"]


def test_of_simultaneous_rivals_for_a_version_one_wins():
    commands = [
        [sys.executable, "-m", "toolchain", "bundle", "stage", packed("1.0.0", text), "store"]
        for text in "abc"
    ]
    rivals = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for command in commands]
    assert sorted(rival.wait() for rival in rivals) == [0, 1, 1]
    assert len(revisions()) == 1


def test_no_rival_can_take_a_version_while_it_is_being_written(plain, monkeypatch):
    rival_got_in = []
    copy = store.copy

    def copy_beside_a_rival(*arguments):
        with locks.held("store/plain/.lock", give_up=lambda: True) as held:
            rival_got_in.append(held)
        return copy(*arguments)

    monkeypatch.setattr(store, "copy", copy_beside_a_rival)
    assert planish("bundle", "stage", plain, "store").status == 0
    assert set(rival_got_in) == {False}
