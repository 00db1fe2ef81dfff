"""What users stored with release 0.1.0 still opens. `released/README.md` says how it was made."""

import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, report, snapshot
from toolchain import api

FROZEN = REPOSITORY / "tests/released/0.1.0"
IDENTITY = "sha256:b291d75d2c6119d560d94d8a2b510105eba9060ce859b4f6ceedb7a1689e0871"
PADDED_IDENTITY = "sha256:159456a3dcec32a3e765fbd4612a6ebda3390a4fecb8231c80845e595056337e"
RECEIPT_DIGEST = "sha256:80eabc5b764c55687cd2d17aeed2f8e357eb800a6a94d697368ea72b43e0b0da"
FOLDER = "dist/example.todo-0.1.0"
ZIP = f"{FOLDER}.zip"
PLAIN = "../keys/throwaway-plain"
LOCKED = "../keys/throwaway-locked"


@pytest.fixture(autouse=True)
def _in_a_copy_of_the_project(tmp_path, monkeypatch):
    shutil.copytree(FROZEN, tmp_path / "copy")
    monkeypatch.chdir(tmp_path / "copy/project")


def passing(*arguments):
    run = report(*arguments)
    assert (run.status, run.errors) == (0, [])
    return run.json


def authored_files():
    """The project, less the goldens and what serves MPS alone, which a later `build` may bring up to date."""
    return {
        name: content
        for name, content in snapshot().items()
        if not name.startswith(("models/languages/", ".planish/"))
        and not name.endswith((".a2ui.json", ".msd", "migration.xml"))
    }


def test_the_project_passes_after_a_build_that_keeps_its_surface_and_sources():
    commit()
    before = authored_files()
    passing("build")
    passing("check")
    assert authored_files() == before


def test_the_project_packs_to_the_same_bytes():
    commit()
    passing("build")
    assert passing("bundle", "pack", "--out", "again")["identity"] == IDENTITY
    assert Path("again/example.todo-0.1.0.zip").read_bytes() == Path(ZIP).read_bytes()


def test_the_noxfile_still_declares_its_tasks():
    tasks = passing("run", "--dry-run")["tasks"]
    assert [task["name"] for task in tasks] == ["check", "pack"]


@pytest.mark.parametrize("bundle", [FOLDER, ZIP])
def test_the_bundle_has_its_identity(bundle):
    assert passing("bundle", "check", bundle)["identity"] == IDENTITY


def test_both_signatures_verify_and_name_the_receipt():
    verified = passing("bundle", "verify", ZIP, "--key", f"{PLAIN}.pub", f"{LOCKED}.pub", "--threshold", 2)
    assert verified["identity"] == IDENTITY
    assert verified["receipt"]["digest"] == RECEIPT_DIGEST
    assert verified["receipt"]["tasks"] == ["check", "pack"]


def test_a_host_loads_the_bundle():
    bundle = api.check_bundle(ZIP, [f"{PLAIN}.pub"])
    assert (bundle.identity, list(bundle.surfaces)) == (IDENTITY, ["todo.main"])
    assert bundle.components == (api.Component("todo", "wasm-component", "todo.wasm", ("todo.main",), ()),)


@pytest.mark.parametrize("key", [PLAIN, LOCKED])
def test_an_old_key_signs(key, monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "throwaway")
    passing("bundle", "sign", FOLDER, "--key", f"{key}.key", "--receipt", "../receipt")
    assert passing("bundle", "verify", FOLDER, "--key", f"{key}.pub")["receipt"]["digest"] == RECEIPT_DIGEST


def test_a_new_key_joins_the_old_signatures():
    passing("bundle", "keygen", "new")
    passing("bundle", "sign", ZIP, "--key", "new.key", "--receipt", "../receipt")
    passing("bundle", "verify", ZIP, "--key", "new.pub", f"{PLAIN}.pub", f"{LOCKED}.pub", "--threshold", 3)


def test_the_store_holds_the_bundle_and_takes_another():
    staged = passing("bundle", "stage", ZIP, "../store")
    assert (staged["new"], staged["identity"]) == (False, IDENTITY)
    assert passing("bundle", "stage", "../padded/padded-1.0.0-01.zip", "../store")["new"]


def test_a_bundle_whose_version_is_not_strict_semver_verifies():
    verified = passing("bundle", "verify", "../padded/padded-1.0.0-01.zip", "--key", f"{PLAIN}.pub")
    assert (verified["version"], verified["identity"]) == ("1.0.0-01", PADDED_IDENTITY)


@pytest.mark.parametrize("built", [True, False], ids=["with its outputs", "in a fresh clone"])
def test_the_receipt_vouches_for_its_tree(built):
    if not built:
        shutil.rmtree("dist")
    commit()
    receipt = passing("receipt", "../receipt")
    assert (receipt["intact"], receipt["vouches"], receipt["digest"]) == (True, True, RECEIPT_DIGEST)


@pytest.mark.parametrize(
    "file",
    [
        pytest.param("surfaces/todo.main.surface.json", id="an input"),
        pytest.param(f"{FOLDER}/plugin.json", id="an output"),
        pytest.param("noxfile.py", id="the noxfile"),
    ],
)
def test_the_receipt_does_not_vouch_for_an_edited_tree(file):
    commit()
    edit(file, "\n", " \n")
    run = report("receipt", "../receipt")
    assert (run.status, run.codes) == (1, ["receipt/stale"])
    assert (run.json["intact"], run.json["vouches"]) == (True, False)
    assert f"changed {file}" in run.errors[0][1]


def test_an_edited_receipt_is_not_intact():
    edit("../receipt/receipt.json", '"dirty": false', '"dirty": true')
    assert report("receipt", "../receipt").codes == ["receipt/damaged"]
