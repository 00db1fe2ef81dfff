"""Sigstore bundles, with the real cosign. More cases are in `conformance/signatures.json`."""

import ast
import base64
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, planish, report, save, snapshot
from toolchain import api
from toolchain.formats import jsontext

ZIP = "dist/plain-1.0.0.zip"
ENVELOPE = Path(f"{ZIP}.sig.json")
SIGSTORE = Path(f"{ZIP}.sigstore.json")
OURS = "urn:planish:bundle:v1"
# With no service and no root to fetch, cosign opens no connection.
OFFLINE = ("--key", "cosign.key", "--signing-config", "no-services.json", "--trusted-root", "no-roots.json")
OLD_FORMAT = (
    "--key",
    "cosign.key",
    "--use-signing-config=false",
    "--tlog-upload=false",
    "--new-bundle-format=false",
)


@pytest.fixture(autouse=True)
def _keys(plain, monkeypatch):
    monkeypatch.delenv("PLANISH_KEY_PASSPHRASE", raising=False)
    monkeypatch.setenv("COSIGN_PASSWORD", "")
    assert planish("bundle", "keygen", "a").status == 0
    assert planish("bundle", "keygen", "b", "--algorithm", "ed25519").status == 0


@pytest.fixture(scope="module")
def cosign_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cosign")
    for arguments in (
        ["generate-key-pair"],
        ["signing-config", "create", "--out", "no-services.json"],
        ["trusted-root", "create", "--out", "no-roots.json"],
    ):
        environment = {**os.environ, "COSIGN_PASSWORD": ""}
        subprocess.run([needs("cosign"), *arguments], cwd=folder, env=environment, check=True)
    save(folder / "predicate.json", {})
    return folder


@pytest.fixture
def cosign(cosign_files):
    shutil.copytree(cosign_files, ".", dirs_exist_ok=True)
    return lambda *arguments: subprocess.run(["cosign", *arguments], check=True, timeout=120)


def sign(key):
    return report("bundle", "sign", ZIP, "--key", f"{key}.key")


def verify(*options):
    return report("bundle", "verify", ZIP, "--key", *options)


def digest():
    return report("bundle", "id", ZIP).json["identity"].removeprefix("sha256:")


def repack():
    save("src/assets/a.txt", "altered")
    assert planish("bundle", "pack", "src").status == 0


def beside():
    return {path.as_posix() for path in Path("dist").glob("*.json")}


def attest(cosign, kind=OURS):
    about = ("--hash", digest(), "listing")
    cosign(
        "attest-blob", *OFFLINE, "--type", kind, "--predicate", "predicate.json", "--bundle", SIGSTORE, *about
    )


def manual(marker, **words):
    """Run the manual's block of commands that has `marker`, and give its status."""
    needs("cosign")
    blocks = re.findall(
        r"```sh\n(.*?)```", (REPOSITORY / "docs/guides/release/signing.md").read_text("utf-8"), re.DOTALL
    )
    [script] = [block for block in blocks if marker in block]
    for word, value in {**words, "PATH": ZIP, "HEX": digest(), "ID@VERSION": "plain@1.0.0"}.items():
        script = script.replace(word, value)
    script = script.replace("planish bundle", f"'{sys.executable}' -m toolchain bundle")
    done = subprocess.run([needs("sh"), "-ec", script], capture_output=True, timeout=120)
    assert b"deprecated" not in done.stderr
    return done.returncode


def cosign_verifies(file, key):
    return manual("verify-blob-attestation", **{"PATH.sigstore.json": file, "release.pub": key}) == 0


def test_each_signer_has_one_file_that_verifies_alone():
    first = sign("a").json["sigstore"]
    second = sign("b").json["sigstore"]
    assert first == SIGSTORE.as_posix()
    assert re.fullmatch(rf"{ZIP}\.key-[0-9a-f]{{16}}\.sigstore\.json", second)
    before = snapshot("dist")
    assert [sign(key).json["sigstore"] for key in "ba"] == [second, first]
    assert snapshot("dist") == before
    ENVELOPE.unlink()
    both = ("a.pub", "b.pub", "--threshold", "2")
    assert verify(*both).codes == []
    assert verify(*both, "--signature", first, "--signature", second).codes == []
    assert verify(*both, "--signature", first, "--signature", first).codes == ["signature/below-threshold"]


def test_signing_other_bytes_removes_the_stale_files():
    sign("a")
    stale = sign("b").json["sigstore"]
    repack()
    before = snapshot("dist")
    assert sign("b").codes == ["signature/stale-envelope"]
    assert snapshot("dist") == before
    ENVELOPE.unlink()
    assert verify("a.pub").codes == ["signature/bundle-altered"]
    assert sign("b").json["removed"] == [stale]
    assert beside() == {ENVELOPE.as_posix(), SIGSTORE.as_posix()}
    assert verify("b.pub", "--signature", SIGSTORE).codes == []
    assert verify("a.pub").codes == ["signature/untrusted-key"]


def test_another_statement_about_the_same_bytes_replaces_only_the_signers_own(monkeypatch):
    shutil.copytree(REPOSITORY / "tests/released/0.1.0", "old")
    monkeypatch.chdir("old/project")
    command = ("bundle", "sign", "dist/example.todo-0.1.0", "--key")
    first = report(*command, "../../a.key").json
    os.remove(first["signature"])
    before = snapshot("dist")
    message = (
        f"`{first['sigstore']}` holds another statement about this bundle, so this signature cannot join it"
    )
    run = report(*command, "../../b.key", "--receipt", "../receipt")
    assert (run.errors, snapshot("dist")) == ([("signature/stale-envelope", message)], before)
    assert report(*command, "../../a.key", "--receipt", "../receipt").json["sigstore"] == first["sigstore"]
    run = report("bundle", "verify", "dist/example.todo-0.1.0", "--key", "../../a.pub")
    assert (run.codes, run.json["receipt"]["tasks"]) == ([], ["check", "pack"])


def test_sign_does_not_pass_over_its_own_altered_file():
    sign("a")
    wrapped = json.loads(SIGSTORE.read_bytes())
    wrapped["dsseEnvelope"]["signatures"][0]["sig"] = "AAAA"
    save(SIGSTORE, wrapped)
    assert sign("a").codes == verify("a.pub").codes == ["signature/invalid"]


def test_a_neighbours_files_are_not_the_bundles():
    sign("a")
    sign("b")
    assert report("bundle", "verify", "dist/plain-1.0.0", "--key", "a.pub").codes == ["signature/missing"]


def test_a_log_entry_and_a_timestamp_are_reported_as_unchecked():
    sign("a")
    wrapped = json.loads(SIGSTORE.read_bytes())
    wrapped["verificationMaterial"]["tlogEntries"] = [{"logIndex": "1"}]
    wrapped["verificationMaterial"]["timestampVerificationData"] = {"rfc3161Timestamps": [{}]}
    save(SIGSTORE, wrapped)
    assert [(each.code, each.message) for each in api.check_bundle(ZIP, ["a.pub"]).warnings] == [
        ("signature/unchecked", "the transparency log entry in this file is not checked"),
        ("signature/unchecked", "the timestamp in this file is not checked"),
    ]


def test_a_payload_is_parsed_only_by_the_function_that_verified_it(monkeypatch):
    sign("a")
    payload = base64.b64decode(json.loads(ENVELOPE.read_bytes())["payload"])
    parsers = []
    document = jsontext.Document

    def watched(content, *more, **options):
        if content == payload:
            caller = sys._getframe(1)
            parsers.append((caller.f_globals["__name__"], caller.f_code.co_name))
        return document(content, *more, **options)

    monkeypatch.setattr(jsontext, "Document", watched)
    assert verify("b.pub").codes == ["signature/untrusted-key"]
    assert verify("a.pub", "b.pub", "--threshold", "2").codes == ["signature/below-threshold"]
    assert sign("b").codes == []
    assert parsers == []
    assert verify("a.pub").codes == []
    assert parsers == [("toolchain.bundle.signing.trust", "verify")]


def test_no_other_function_makes_a_statement_or_parses_json():
    calls = {
        (path.name, function.name, name)
        for path in (REPOSITORY / "toolchain/bundle/signing").glob("*.py")
        for function in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(function, ast.FunctionDef)
        for call in ast.walk(function)
        if isinstance(call, ast.Call)
        if (name := ast.unparse(call.func).rpartition(".")[2]) in ("Statement", "Document", "loads")
    }
    assert calls == {
        # These two parse an envelope, and leave its payload as bytes.
        ("copies.py", "_bare_envelope", "Document"),
        ("sigstore.py", "read", "Document"),
        ("trust.py", "verify", "Document"),
        ("trust.py", "verify", "Statement"),
    }


def test_cosign_verifies_each_signers_file_and_no_other_key_or_bytes():
    first = sign("a").json["sigstore"]
    second = sign("b").json["sigstore"]
    assert cosign_verifies(first, "a.pub")
    assert cosign_verifies(second, "b.pub")
    assert not cosign_verifies(first, "b.pub")
    repack()
    assert not cosign_verifies(first, "a.pub")


def test_we_verify_what_the_manual_has_cosign_sign(cosign):
    assert manual("--predicate") == 0
    assert verify("a.pub").codes == ["signature/untrusted-key"]
    repack()
    assert verify("cosign.pub").codes == ["signature/bundle-altered"]
    before = snapshot("dist")
    assert (sign("a").codes, snapshot("dist")) == (["signature/stale-envelope"], before)


def test_cosign_joins_our_statement_and_counts_towards_a_threshold(cosign):
    sign("a")
    assert manual("--statement") == 0
    assert verify("a.pub", "cosign.pub", "--threshold", "2").codes == []


def test_cosigns_own_statement_does_not_add_to_ours(cosign):
    sign("a")
    attest(cosign)
    assert verify("a.pub", "cosign.pub", "--threshold", "2").codes == ["signature/below-threshold"]
    assert verify("a.pub", "cosign.pub").codes == ["signature/ignored"]
    assert [signer["key"] for signer in verify("cosign.pub").json["signers"]] == ["cosign.pub"]


def test_cosigns_bare_envelope_is_read_and_its_old_bundle_is_named(cosign):
    outputs = ("--output-signature", ENVELOPE, "--bundle", "old.json")
    about = ("--type", OURS, "--predicate", "predicate.json", "--hash", digest(), "listing")
    cosign("attest-blob", *OLD_FORMAT, *outputs, *about)
    assert verify("cosign.pub").codes == []
    assert verify("cosign.pub", "--signature", "old.json").errors == [
        ("signature/unsupported", "cosign's old bundle format is not supported")
    ]


def test_another_predicate_type_is_named_and_left_alone(cosign):
    attest(cosign, "urn:other")
    message = f"this is not a bundle's signature: its predicate type is `urn:other`, not `{OURS}`"
    assert verify("cosign.pub").errors == [("signature/malformed", message)]
    before = SIGSTORE.read_bytes()
    assert sign("a").status == 0
    assert SIGSTORE.read_bytes() == before


def test_a_statement_about_the_zip_file_is_not_called_altered(cosign):
    cosign(
        "attest-blob", *OFFLINE, "--type", OURS, "--predicate", "predicate.json", "--bundle", SIGSTORE, ZIP
    )
    message = "a statement about the zip file's digest, in place of the bundle's identity, is not supported"
    assert verify("cosign.pub").errors == [("signature/unsupported", message)]


def test_a_message_signature_is_named_and_left_alone(cosign):
    cosign("sign-blob", *OFFLINE, "--bundle", SIGSTORE, ZIP)
    before = SIGSTORE.read_bytes()
    assert verify("cosign.pub").errors == [
        ("signature/unsupported", "a message signature, as `cosign sign-blob` writes, is not supported")
    ]
    save("bare.sig", json.loads(before)["messageSignature"]["signature"])
    assert verify("cosign.pub", "--signature", "bare.sig").errors == [
        ("signature/unsupported", "a bare signature, as `cosign sign-blob` writes, is not supported")
    ]
    assert cosign_verifies(sign("a").json["sigstore"], "a.pub")
    run = verify("a.pub")
    assert (run.status, run.codes, SIGSTORE.read_bytes()) == (0, ["signature/ignored"], before)
