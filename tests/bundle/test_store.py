import subprocess
import sys
import time
from pathlib import Path

from tests.driver import planish, report, save, snapshot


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
    assert all(snapshot(revision) == snapshot(plain) for revision in Path("store").glob("plain/*"))
    rivals = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(3)]
    assert [rival.wait() for rival in rivals] == [0, 0, 0]
    assert [snapshot(revision) for revision in Path("store/plain").iterdir()] == [snapshot(plain)]
