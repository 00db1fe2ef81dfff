"""Key files, and telling them from the URIs of keys."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, planish, report, save, spawn
from tests.test_permissions import is_private
from toolchain.base import permissions
from toolchain.base.diagnostics import Refused
from toolchain.bundle.signing import keys, signers

RELEASED = REPOSITORY / "tests/released/0.1.0/keys"
GOOGLE_NAME = "projects/p/locations/global/keyRings/r/cryptoKeys/k/cryptoKeyVersions/1"


@pytest.fixture(autouse=True)
def _passphrase(monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "throwaway")


def openssl(*arguments, **options):
    return subprocess.check_output([needs("openssl"), *arguments], encoding="utf-8", **options)


def assert_stretched(private, public):
    fields = [line.rpartition(":")[2] for line in openssl("asn1parse", "-in", private).splitlines()]
    assert {"PBES2", "PBKDF2", f"{600_000:06X}", "hmacWithSHA256", "aes-256-cbc"} <= set(fields)
    passphrase = os.environ["PLANISH_KEY_PASSPHRASE"]
    opened = openssl("pkey", "-in", private, "-passin", "stdin", "-pubout", input=passphrase)
    assert opened == planish("bundle", "pubkey", private).stdout == Path(public).read_text()


@pytest.mark.parametrize("algorithm", ["p256", "ed25519"])
def test_a_new_key_is_stretched_and_openssl_opens_it(algorithm, monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "pâte à 日本")
    assert planish("bundle", "keygen", "k", "--algorithm", algorithm).status == 0
    assert_stretched("k.key", "k.pub")


@pytest.mark.parametrize("name", ["throwaway-locked", "throwaway-plain"])
def test_encrypt_stretches_a_released_key(name):
    shutil.copy(RELEASED / f"{name}.key", "k.key")
    permissions.change("k.key", 0o600)
    assert planish("bundle", "encrypt", "k.key").status == 0
    assert_stretched("k.key", RELEASED / f"{name}.pub")
    assert is_private("k.key")


def test_encrypt_keeps_the_rest_of_the_file():
    public = (RELEASED / "throwaway-plain.pub").read_bytes()
    save("k.key", b"For releases\n" + (RELEASED / "throwaway-plain.key").read_bytes() + public)
    assert planish("bundle", "encrypt", "k.key").status == 0
    after = Path("k.key").read_bytes()
    assert after.startswith(b"For releases\n-----BEGIN ENCRYPTED PRIVATE KEY-----\n")
    assert after.endswith(b"\n-----END ENCRYPTED PRIVATE KEY-----\n" + public)


@pytest.mark.parametrize(
    ("sources", "code"),
    [
        pytest.param(["locked.key"], "key/passphrase", id="wrong passphrase"),
        pytest.param(["plain.pub"], "key/invalid", id="public key"),
        pytest.param(["plain.key", "plain.key"], "key/invalid", id="two keys"),
    ],
)
def test_a_refused_encrypt_changes_nothing(sources, code, monkeypatch):
    monkeypatch.setenv("PLANISH_KEY_PASSPHRASE", "another")
    before = b"".join((RELEASED / f"throwaway-{source}").read_bytes() for source in sources)
    save("k.key", before)
    assert report("bundle", "encrypt", "k.key").codes == [code]
    assert Path("k.key").read_bytes() == before


def test_a_signature_that_does_not_verify_is_never_written(plain, monkeypatch):
    [other] = keys.load_public(RELEASED / "throwaway-locked.pub")
    mixed = keys.Signer(other, keys.load_private(RELEASED / "throwaway-plain.key", bytes).sign)
    monkeypatch.setattr(signers, "load", lambda *_: mixed)
    assert report("bundle", "sign", plain, "--key", "k.key").codes == ["key/invalid"]
    assert not list(Path("dist").glob("*.json"))


@pytest.mark.parametrize("text", [r"C:\k.key", "c:/k.key", "C:k.key", "k.key", "./hv:k", "keys/a:b", "-"])
def test_a_path_is_no_uri(text):
    assert signers.locate(text) == Path(text)


def test_a_file_with_a_colon_in_its_name_is_a_file():
    path = save("release:2.key", "")
    assert signers.locate("release:2.key") == path


@pytest.mark.parametrize(
    ("uri", "parts"),
    [
        ("hsm:2", {"id": "2", "label": None}),
        ("hv:release.v2/3", {"name": "release.v2", "version": "3"}),
        ("awskms:alias/release", {"name": "alias/release"}),
        ("awskms:arn:aws:kms:eu-west-1:1:key/a-b", {"name": "arn:aws:kms:eu-west-1:1:key/a-b"}),
        (f"gcpkms:{GOOGLE_NAME}", {"name": GOOGLE_NAME}),
        ("azurekms://our-keys.vault.azure.net/keys/release", {"vault": "our-keys", "name": "release"}),
    ],
)
def test_a_uri_is_parsed(uri, parts):
    assert signers.locate(uri).parts.groupdict() == parts


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("pkcs11:token=a?pin-value=s3cret", "key/uri"),
        ("hsm:2?label=a&pin=s3cret", "key/uri"),
        ("hv://s3cret@release", "key/uri"),
        ("awskms:///alias/s3cret", "key/uri"),
        ("gcpkms:projects/s3cret", "key/uri"),
        ("azurekms://example.com/keys/s3cret", "key/uri"),
        ("-----BEGIN PRIVATE KEY-----\ns3cret", "key/invalid"),
    ],
)
def test_what_is_no_key_uri_is_refused_and_not_repeated(text, code):
    with pytest.raises(Refused) as refused:
        signers.locate(text)
    assert [diagnostic.code for diagnostic in refused.value.diagnostics] == [code]
    assert "s3cret" not in repr(refused.value.diagnostics)


@pytest.mark.parametrize(
    ("uri", "module", "extra"),
    [("hsm:2", "securesystemslib", "hsm"), ("hsm:2", "pkcs11", "hsm"), ("hv:k", "hvac", "vault")],
)
def test_a_missing_extra_is_named(uri, module, extra):
    save("site/sitecustomize.py", f"import sys; sys.modules['{module}'] = None")
    env = {"PYTHONPATH": "site", "VAULT_ADDR": "", "PYKCS11LIB": ""}
    message = f"`{uri}` needs an extra; run `pip install 'planish[{extra}]'`"
    assert spawn("bundle", "pubkey", uri, "--format", "json", env=env).errors == [
        ("key/unavailable", message)
    ]
