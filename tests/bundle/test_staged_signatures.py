"""`stage` keeps a bundle's signatures, and with `--key` takes only what verifies."""

import json
import shutil
from pathlib import Path

import pytest

from tests.driver import planish, report, save, snapshot
from toolchain.bundle import store
from toolchain.bundle.signing import dsse, signatures


@pytest.fixture
def signed(plain):
    """Make a copy of the bundle that the named keys signed, and no others."""

    def make(*names):
        copy = Path("by-" + "".join(names), "plain.zip")
        save(copy, Path(f"{plain}.zip").read_bytes())
        for name in names:
            if not Path(f"{name}.key").exists():
                planish("bundle", "keygen", name)
            assert planish("bundle", "sign", copy, "--key", f"{name}.key").status == 0
        return copy

    return make


def stage(path, *options):
    return report("bundle", "stage", path, "store", *options)


def signers(path, *options):
    run = report("bundle", "verify", path, "--key", *sorted(Path().glob("?.pub")), *options)
    assert run.status == 0, run.codes
    return sorted(signer["key"][0] for signer in run.json["signers"])


def beside(path):
    return {suffix: file.read_bytes() for suffix, file in signatures.signature_files(Path(path)).items()}


def test_a_staged_copy_has_each_file_and_verifies(signed):
    source = signed("a", "b")
    first = stage(source).json
    assert len(first["kept"]) == 3
    assert beside(first["path"]) == beside(source)
    assert signers(first["path"]) == ["a", "b"]
    assert stage(source).json == stage(first["path"]).json == {**first, "new": False, "kept": []}


def test_staging_again_adds_signatures_and_loses_none(plain, signed):
    sources = [plain, signed("a"), signed("b"), plain]
    (path,) = {stage(source).json["path"] for source in sources}
    assert signers(path, "--signature", f"{path}.sig.json") == ["a", "b"]
    for source in sources[1:3]:
        assert beside(source)[".sigstore.json"] in beside(path).values()
    assert [stage(source).json["kept"] for source in sources] == [[]] * 4


def test_another_statement_about_the_same_bytes_is_kept_apart(signed, monkeypatch):
    path = stage(signed("a")).json["path"]
    payload = signatures.new_payload
    monkeypatch.setattr(signatures, "new_payload", lambda packed, _: payload(packed, {"other": True}))
    for name in "bc":
        source = signed(name)
        Path(f"{source}.sigstore.json").unlink()
        stage(source)
    assert (signers(path), signers(path, "--threshold", 2)) == (["a"], ["b", "c"])


def test_a_full_envelope_is_not_made_unreadable(signed):
    source = signed("a")
    envelope = json.loads(beside(source)[".sig.json"])
    envelope["signatures"] *= dsse.MAX_SIGNATURES
    save(f"{source}.sig.json", envelope)
    stage(source)
    assert signers(stage(signed("b")).json["path"]) == ["a", "b"]


def test_a_signature_of_other_bytes_is_not_kept(plain, signed):
    source = signed("a")
    save("src/assets/a.txt", "other")
    planish("bundle", "pack", "src")
    shutil.copy(f"{plain}.zip", source)
    run = stage(source)
    assert (run.status, run.codes, run.json["kept"]) == (0, ["signature/ignored"] * 2, [])


def test_a_damaged_signature_file_is_refused(signed):
    source = signed("a")
    save(f"{source}.sig.json", {})
    assert (stage(source).codes, snapshot("store")) == (["signature/malformed"], {})


def test_a_file_for_another_verifier_is_kept(plain):
    save(f"{plain}.sigstore.json", {"messageSignature": {}})
    assert beside(stage(plain).json["path"]) == beside(plain) != {}


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--key", "b.pub"], "signature/untrusted-key"),
        (["--key", "a.pub", "b.pub", "--threshold", 2], "signature/below-threshold"),
        (["--key", "a.pub", "--id", "other"], "signature/other-bundle"),
        (["--key", "a.pub", "--version", "2.0.0"], "signature/other-bundle"),
        (["--key", "a.pub", "--signature", "absent"], "signature/missing"),
        (["--key", "a.pub", "--require-task", "check"], "signature/task-not-shown"),
        (["--key", "a.pub", "--require-clean"], "signature/not-clean"),
    ],
)
def test_what_does_not_verify_is_not_staged(signed, options, code):
    planish("bundle", "keygen", "b")
    assert (stage(signed("a"), *options).codes, Path("store").exists()) == ([code], False)


@pytest.mark.parametrize(
    "options",
    [
        ["a.pub"],
        ["--threshold", 2],
        ["--id", "x"],
        ["--version", ""],
        ["--require-task", "x"],
        ["--require-clean"],
    ],
)
def test_a_demand_without_a_key_is_a_mistake(plain, options):
    assert (planish("bundle", "stage", plain, "store", *options).status, Path("store").exists()) == (2, False)


@pytest.mark.parametrize("options", [[], ["--key", "a.pub"]])
def test_a_signature_from_elsewhere_is_kept(plain, signed, options):
    run = stage(plain, "--signature", f"{signed('a')}.sigstore.json", *options)
    assert (list(beside(run.json["path"])), signers(run.json["path"])) == ([".sigstore.json"], ["a"])


def test_what_changes_after_it_verified_is_not_staged(plain, monkeypatch):
    planish("bundle", "keygen", "a")
    planish("bundle", "sign", plain, "--key", "a.key")
    original = store.stage

    def stage_after_saving(path):
        def late(*arguments):
            save(path, "changed\n")
            return original(*arguments)

        monkeypatch.setattr(store, "stage", late)
        return stage(plain, "--key", "a.pub")

    before = beside(plain)
    path = stage_after_saving(f"{plain}.sig.json").json["path"]
    assert beside(path) == before
    shutil.rmtree("store")
    save(f"{plain}.sig.json", before[".sig.json"])
    assert stage_after_saving(plain / "assets/a.txt").status == 1
    assert list(Path("store").glob("plain/*/")) == []


def test_an_earlier_file_that_fails_the_copy_is_named(signed):
    source = signed("a")
    forged = json.loads(beside(source)[".sigstore.json"])
    forged["dsseEnvelope"]["signatures"][0]["sig"] = "AAAA"
    (kept,) = stage(source, "--signature", save("forged.json", forged)).json["kept"]
    run = stage(source, "--key", "a.pub")
    assert [(each["code"], each["file"]) for each in run.diagnostics] == [("signature/invalid", kept)]
    Path(kept).unlink()
    assert stage(source, "--key", "a.pub").status == 0


def test_a_second_key_is_not_taken_for_the_store(plain):
    assert planish("bundle", "stage", plain, "--key", "a.pub", "b.pub", "store").status == 2
