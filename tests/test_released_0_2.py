"""What users stored with release 0.2.0 still opens. `released/README.md` says how it was made."""

import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, report

DIGEST = "12054698762e6a58024588fe49d0840a7d957b1fc9a8a3cf6f48ce73b246388a"
ZIP = "../example.todo-0.1.0.zip"
STAGED = f"../store/example.todo/{DIGEST}"
KEY = "../keys/throwaway-locked"


@pytest.fixture(autouse=True)
def _in_a_copy_of_the_project(tmp_path, monkeypatch):
    shutil.copytree(REPOSITORY / "tests/released/0.2.0", tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy/project")


def test_the_project_packs_to_the_same_bytes():
    commit()
    assert report("build").status == report("check").status == report("bundle", "pack").status == 0
    assert Path("dist", Path(ZIP).name).read_bytes() == Path(ZIP).read_bytes()


@pytest.mark.parametrize("bundle", [ZIP, STAGED])
@pytest.mark.parametrize("suffix", [".sig.json", ".sigstore.json"])
def test_each_signature_shows_a_clean_release(bundle, suffix):
    policy = ["--key", f"{KEY}.pub", "--require-task", "rehearse", "--require-clean"]
    run = report("bundle", "verify", bundle, "--signature", bundle + suffix, *policy)
    assert (run.errors, run.json["identity"]) == ([], f"sha256:{DIGEST}")


def test_the_key_signs(monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "throwaway")
    copy = shutil.copy(ZIP, "copy.zip")
    assert report("bundle", "sign", copy, "--key", f"{KEY}.key").status == 0
    assert report("bundle", "verify", copy, "--key", f"{KEY}.pub").status == 0


def test_the_receipt_vouches_for_a_fresh_clone():
    commit()
    run = report("receipt", "../receipt")
    assert (run.errors, run.json["vouches"]) == ([], True)
