"""Keys in a real PKCS#11 token and a real Vault, both of which these tests set up."""

import os
import re
import socket
import subprocess
from pathlib import Path

import hvac
import pytest

from tests.driver import REPOSITORY, needs, planish, report, save, spawn

PIN = "pin-s3cret"
IN_TOKEN = "hsm:16?label=Release+keys"
RELEASED = REPOSITORY / "tests/released/0.1.0/keys"


@pytest.fixture
def token(monkeypatch):
    """A SoftHSM token with a released P-256 key. Use `spawn`: a process reads its tokens only once."""
    util = needs("softhsm2-util")
    Path("tokens").mkdir()
    settings = save("softhsm2.conf", f"directories.tokendir = {Path('tokens').resolve()}\n")
    monkeypatch.setenv("SOFTHSM2_CONF", str(settings.resolve()))
    monkeypatch.setenv("PYKCS11LIB", str(Path(util).resolve().parents[1] / "lib/softhsm/libsofthsm2.so"))
    monkeypatch.setenv("PLANISH_KEY_PIN", PIN)
    for arguments in (
        ["--init-token", "--free", "--label", "Release keys", "--so-pin", "throwaway"],
        ["--import", RELEASED / "throwaway-plain.key", "--token", "Release keys", "--label=k", "--id=10"],
    ):
        subprocess.run([util, *arguments, "--pin", PIN], check=True, capture_output=True)


@pytest.fixture(scope="module")
def vault_server(tmp_path_factory):
    """Vault in dev mode, with its transit engine. Gives a client that holds the root token."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [needs("vault"), "server", "-dev", "-dev-no-store-token", f"-dev-listen-address={address}"]
    home = tmp_path_factory.mktemp("vault")
    # Dev mode also opens the next port for its cluster, which may be taken.
    command.append(f"-config={save(home / 'vault.hcl', 'disable_clustering = true')}")
    env = {"HOME": str(home), "PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as server:
        try:
            root = next(found[1] for line in server.stdout if (found := re.match(r"Root Token: (\S+)", line)))
            client = hvac.Client(f"http://{address}", root, timeout=120)
            client.sys.enable_secrets_engine("transit")
            yield client
            client.adapter.close()
        finally:
            server.kill()


@pytest.fixture
def transit(vault_server, monkeypatch):
    monkeypatch.setenv("VAULT_ADDR", vault_server.url)
    monkeypatch.setenv("VAULT_TOKEN", vault_server.token)
    return vault_server.secrets.transit


def assert_signs(bundle, uri):
    """Sign with `uri`, and have Planish and cosign verify with its public key alone."""
    save("k.pub", spawn("bundle", "pubkey", uri).stdout)
    signed = spawn("bundle", "sign", bundle, "--key", uri, "--format", "json")
    assert (signed.status, signed.stderr) == (0, "")
    assert planish("bundle", "verify", bundle, "--key", "k.pub").status == 0
    stranger = RELEASED / "throwaway-locked.pub"
    assert report("bundle", "verify", bundle, "--key", stranger).codes == ["signature/untrusted-key"]

    cosign = [needs("cosign"), "verify-blob-attestation", "--insecure-ignore-tlog"]
    cosign += ["--type", "urn:planish:bundle:v1", "--bundle", f"{bundle}.sigstore.json"]
    cosign += ["--digestAlg", "sha256", "--digest", signed.json["identity"].removeprefix("sha256:")]
    runs = [subprocess.run([*cosign, "--key", key], capture_output=True) for key in ("k.pub", stranger)]
    assert [run.returncode for run in runs] == [0, 1]


def test_a_key_in_a_token_signs(plain, token):
    assert_signs(plain, IN_TOKEN)
    assert Path("k.pub").read_text() == (RELEASED / "throwaway-plain.pub").read_text()


@pytest.mark.parametrize(
    ("uri", "pin", "code", "message"),
    [
        (IN_TOKEN, "", "key/pin", "`{}` needs its PIN"),
        (IN_TOKEN, "wrong-s3cret", "key/pin", "the PIN does not open `{}`"),
        ("hsm:3", PIN, "key/unavailable", "cannot use `{}`: could not find ECDSA key on the PKCS#11 token"),
        ("hsm:16?label=x", PIN, "key/unavailable", "cannot use `{}`: No PKCS#11 token found for label x"),
    ],
)
def test_a_token_that_refuses_leaves_no_signature(plain, token, uri, pin, code, message):
    run = spawn("bundle", "sign", plain, "--key", uri, "--format", "json", env={"PLANISH_KEY_PIN": pin})
    assert run.errors == [(code, message.format(uri))]
    assert "s3cret" not in run.stdout + run.stderr
    assert not list(Path("dist").glob("*.json"))


@pytest.mark.parametrize("kind", ["ecdsa-p256", "ed25519"])
def test_a_key_in_vault_signs(plain, transit, kind):
    transit.create_key(kind, key_type=kind)
    assert_signs(plain, f"hv:{kind}")


def test_a_version_names_one_key_through_rotations(plain, transit):
    transit.create_key("rotated", key_type="ecdsa-p256")
    save("first.pub", planish("bundle", "pubkey", "hv:rotated").stdout)
    transit.rotate_key("rotated")
    assert planish("bundle", "sign", plain, "--key", "hv:rotated").status == 0
    assert report("bundle", "verify", plain, "--key", "first.pub").codes == ["signature/untrusted-key"]
    assert planish("bundle", "sign", plain, "--key", "hv:rotated/1").status == 0
    assert planish("bundle", "verify", plain, "--key", "first.pub").status == 0
    message = "cannot use `hv:rotated/3`: Vault has no version 3 of it; the newest is 2"
    assert report("bundle", "pubkey", "hv:rotated/3").errors == [("key/unavailable", message)]


@pytest.mark.parametrize("kind", ["ecdsa-p384", "aes256-gcm96"])
def test_another_kind_of_key_in_vault_is_refused(transit, kind):
    transit.create_key(kind, key_type=kind)
    message = f"`hv:{kind}` is neither a P-256 nor an Ed25519 key"
    assert report("bundle", "pubkey", f"hv:{kind}").errors == [("key/invalid", message)]


@pytest.mark.parametrize(
    ("variable", "value", "reason"),
    [
        ("VAULT_ADDR", "{}", "Vault has no such key under `transit/`"),
        ("VAULT_ADDR", "", "VAULT_ADDR is not set"),
        ("VAULT_TOKEN", "s3cret", "permission denied"),
        ("VAULT_TOKEN", "s3cret\n", "the access token holds a line break"),
        ("VAULT_TOKEN", "\ufeffs3cret", "such as a byte order mark"),
    ],
)
def test_a_failure_of_vault_is_explained_without_the_token(transit, monkeypatch, variable, value, reason):
    monkeypatch.setenv(variable, value.format(os.environ[variable]))
    run = report("bundle", "pubkey", "hv:absent")
    [(code, message)] = run.errors
    assert (code, reason in message) == ("key/unavailable", True)
    assert "s3cret" not in run.stdout + run.stderr


def test_a_password_in_the_address_of_vault_is_not_printed(transit, monkeypatch):
    monkeypatch.setenv("VAULT_ADDR", os.environ["VAULT_ADDR"].replace("//", "//user:s3cret@"))
    monkeypatch.setenv("VAULT_TOKEN", "wrong")
    run = report("bundle", "pubkey", "hv:absent")
    assert run.codes == ["key/unavailable"]
    assert "s3cret" not in run.stdout + run.stderr
