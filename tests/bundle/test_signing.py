import base64
import json
import shutil
from pathlib import Path

import pytest

from tests.driver import planish, report, save
from tests.test_permissions import is_private
from toolchain.bundle.signing import dsse

ENVELOPE = Path("dist/plain-1.0.0.sig.json")


@pytest.fixture(autouse=True)
def _keys(monkeypatch):
    monkeypatch.delenv("PLANISH_KEY_PASSPHRASE", raising=False)
    assert planish("bundle", "keygen", "p256").status == 0
    assert planish("bundle", "keygen", "ed25519", "--algorithm", "ed25519").status == 0


@pytest.fixture
def signed(plain):
    assert planish("bundle", "sign", plain, "--key", "p256.key").status == 0
    return plain


def verify(bundle, *options):
    return report("bundle", "verify", bundle, *(options or ("--key", "p256.pub")))


def repack():
    save("src/assets/a.txt", "altered")
    return report("bundle", "pack", "src").json["identity"]


def test_a_private_key_is_its_owners_alone_and_never_overwritten():
    before = Path("p256.key").read_bytes()
    assert is_private("p256.key")
    assert (report("bundle", "keygen", "p256").codes, Path("p256.key").read_bytes()) == (
        ["key/exists"],
        before,
    )


def test_verify_prints_id_version_and_signers(signed):
    lines = planish("bundle", "verify", signed, "--key", "ed25519.pub", "p256.pub").stdout.splitlines()
    assert [line.split(":")[0] for line in lines] == [
        "verified plain 1.0.0",
        "signed by p256.pub (SHA256",
        "no receipt is signed, so no task is known to have passed",
    ]
    assert verify(f"{signed}.zip", "--key", "p256.pub", "--signature", ENVELOPE).status == 0


def test_unsigned_wrong_key_and_altered_are_told_apart(signed):
    assert verify(f"{signed}.zip").codes == ["signature/missing"]
    assert verify(signed, "--key", "ed25519.pub").codes == ["signature/untrusted-key"]
    repack()
    assert verify(signed).codes == ["signature/bundle-altered"]
    save(signed / "assets/a.txt", "again")
    assert verify(signed).codes == ["package/resource-digest-mismatch"]


def test_verify_needs_a_trusted_key_and_a_threshold_of_one(signed):
    assert planish("bundle", "verify", signed).status == 2
    assert verify(signed, "--key", "p256.pub", "--threshold", "0").status == 2
    assert verify(signed, "--key", "p256.key").codes == ["key/invalid"]


@pytest.mark.parametrize("option", [("--id", "other"), ("--version", "1.0.1")])
def test_another_bundle_of_the_same_signer(signed, option):
    assert verify(signed, "--key", "p256.pub", *option).codes == ["signature/other-bundle"]


def test_a_threshold_counts_distinct_keys(signed):
    envelope = json.loads(ENVELOPE.read_bytes())
    envelope["signatures"] += [{**envelope["signatures"][0], "keyid": "another"}, {"sig": "?"}]
    save(ENVELOPE, envelope)
    shutil.copy("p256.pub", "copy.pub")
    options = ("--key", "p256.pub", "--key", "copy.pub", "--key", "ed25519.pub", "--threshold", "2")
    assert verify(signed, *options).codes == ["signature/below-threshold"]
    assert planish("bundle", "sign", signed, "--key", "-", stdin=Path("ed25519.key").read_bytes()).status == 0
    assert len(verify(signed, *options).json["signers"]) == 2


def test_a_signature_counts_for_the_key_that_made_it_whichever_it_names(signed):
    other = report("bundle", "pubkey", "ed25519.key").json["keyid"]
    envelope = json.loads(ENVELOPE.read_bytes())
    envelope["signatures"][0]["keyid"] = other
    save(ENVELOPE, envelope)
    verified = verify(signed, "--signature", ENVELOPE, "--key", "ed25519.pub", "p256.pub")
    assert [signer["key"] for signer in verified.json["signers"]] == ["p256.pub"]


@pytest.mark.parametrize("uri", ["hv:release", "hv://s3cret@release"])
@pytest.mark.parametrize("command", [("verify", "--key"), ("sign", "--key", "p256.key", "--trust")])
def test_a_uri_is_no_public_key_and_is_not_repeated(signed, command, uri):
    (found,) = report("bundle", command[0], signed, *command[1:], uri).diagnostics
    assert (found["code"], found["message"], found["help"]) == (
        "key/invalid",
        "the key is no file, and a URI such as `hv:...` cannot stand for a public key",
        "save its public half with `planish bundle pubkey URI > NAME.pub`, and name that file",
    )
    assert uri not in str(found)


def test_a_second_signer_does_not_join_an_envelope_about_other_bytes(signed):
    before = ENVELOPE.read_bytes()
    repack()
    assert report("bundle", "sign", signed, "--key", "ed25519.key").codes == ["signature/stale-envelope"]
    assert ENVELOPE.read_bytes() == before


def test_a_rewritten_payload_does_not_verify(signed):
    envelope = json.loads(ENVELOPE.read_bytes())
    statement = json.loads(base64.b64decode(envelope["payload"]))
    statement["subject"][0]["digest"]["sha256"] = repack().removeprefix("sha256:")
    save(ENVELOPE, {**envelope, "payload": base64.b64encode(json.dumps(statement).encode()).decode()})
    assert verify(signed).codes == ["signature/invalid"]


def test_either_base64_alphabet_is_read(signed):
    envelope = json.loads(ENVELOPE.read_bytes())
    for owner, key in ((envelope, "payload"), (envelope["signatures"][0], "sig")):
        owner[key] = base64.urlsafe_b64encode(base64.b64decode(owner[key])).decode().rstrip("=")
    save(ENVELOPE, envelope)
    assert verify(signed).status == 0


def test_a_passphrase_comes_from_the_environment(plain, monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "correct horse")
    assert planish("bundle", "keygen", "locked").status == 0
    for passphrase, codes in (("", ["key/passphrase"]), ("wrong", ["key/passphrase"]), ("correct horse", [])):
        monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", passphrase)
        assert report("bundle", "sign", plain, "--key", "locked.key").codes == codes


def test_a_file_may_hold_several_trusted_keys(signed):
    save("team.pub", Path("ed25519.pub").read_bytes() + Path("p256.pub").read_bytes())
    assert verify(signed, "--key", "team.pub").status == 0


def test_a_full_envelope_takes_no_further_signature(signed):
    envelope = json.loads(ENVELOPE.read_bytes())
    envelope["signatures"] *= dsse.MAX_SIGNATURES
    save(ENVELOPE, envelope)
    before = ENVELOPE.read_bytes()
    run = report("bundle", "sign", signed, "--key", "ed25519.key")
    assert [(d["code"], d["message"]) for d in run.diagnostics] == [
        ("artifact/too-large", "the envelope already holds the limit of 100 signatures")
    ]
    assert ENVELOPE.read_bytes() == before
    assert verify(signed).status == 0
    assert planish("bundle", "sign", signed, "--key", "p256.key").status == 0
