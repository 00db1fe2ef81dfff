"""Signing keys, P-256 or Ed25519, in the PEM files that openssl and cosign read.

The algorithm always comes from the key, never from a signature.
"""

import base64
import os
import re
from codecs import BOM_UTF8
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import TypeGuard

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, PublicFormat

from toolchain.base import files
from toolchain.base.diagnostics import Findings, Refused, refusal

PrivateKey = ec.EllipticCurvePrivateKey | ed25519.Ed25519PrivateKey
PublicKey = ec.EllipticCurvePublicKey | ed25519.Ed25519PublicKey

PRIVATE_BLOCK = re.compile(rb"-----BEGIN [A-Z ]*PRIVATE KEY-----.*?-----END [A-Z ]*PRIVATE KEY-----", re.S)


@dataclass(frozen=True)
class Signer:
    """A private key that can sign, wherever it is kept."""

    public: PublicKey
    unchecked_sign: Callable[[bytes], bytes]

    def sign(self, message: bytes) -> bytes:
        """Sign `message`, and refuse a signature that the public key does not verify."""
        signature = self.unchecked_sign(message)
        if not verifies(self.public, signature, message):
            fault = f"the key {key_id(self.public)} made a signature that its public half does not verify"
            raise refusal("key/invalid", fault)
        return signature


def generate(
    name: Path, algorithm: str, passphrase: bytes | None, findings: Findings
) -> tuple[Path, Path, str]:
    """Write NAME.key and NAME.pub, and overwrite neither. Returns them and the key's id."""
    private = Path(f"{name}.key")
    public = Path(f"{name}.pub")
    key = None if os.path.lexists(public) else _from_interrupted_keygen(private, algorithm, passphrase)
    if key:
        message = f"`{files.shown(private)}` already existed, so only its public half was written"
        findings.warn("key/exists", message, files.place(private), "for a new key, choose another name")
    else:
        for path in filter(os.path.lexists, (private, public)):
            message = f"`{files.shown(path)}` already exists, and a key is never overwritten"
            raise refusal("key/exists", message, files.place(path), "choose another name")
        key = _new_key(algorithm)
        files.create(private, _private_pem(key, passphrase), 0o600)
    files.create(public, public_pem(key.public_key()))
    return private, public, key_id(key.public_key())


def load_private(path: Path, passphrase: Callable[[], bytes | None]) -> Signer:
    """Read a private key. `passphrase` is called only if the key is encrypted."""
    key = _private_key(files.read(path, files.MIB), path, passphrase)
    return Signer(key.public_key(), partial(_sign, key))


def encrypt(path: Path, passphrase: bytes) -> str:
    """Encrypt a key file in place, or stretch its passphrase anew. Returns the key's id.

    Whatever else the file holds, such as a certificate, stays.
    """
    pem = files.read(path, files.MIB)
    key = _private_key(pem, path, lambda: passphrase)
    block, *others = PRIVATE_BLOCK.findall(pem)
    if others:
        raise _invalid(path, "holds several private keys", "give each a file of its own")
    renewed = pem.replace(block, _private_pem(key, passphrase).rstrip())
    # This may be the only copy of the key, so the new bytes must open before they replace it.
    reopened = _private_key(renewed, path, lambda: passphrase)
    files.write(path, renewed, durable=True)
    return key_id(reopened.public_key())


def load_public(path: Path) -> list[PublicKey]:
    """Read every public key in the file, so that a team's keys can share one."""
    # The URI is not repeated, since it may hold a secret.
    if scheme := uri_scheme(str(path)):
        message = f"the key is no file, and a URI such as `{scheme}:...` cannot stand for a public key"
        help = "save its public half with `planish bundle pubkey URI > NAME.pub`, and name that file"
        raise refusal("key/invalid", message, help=help)
    pem = files.read(path, files.MIB)
    if b"PRIVATE KEY-----" in pem:
        raise _invalid(path, "is a private key", "verify with the public key, NAME.pub")
    found = []
    _, *blocks = pem.split(b"-----BEGIN ")
    if not blocks:
        raise _invalid(path, "is not a PEM public key")
    for block in blocks:
        try:
            key = serialization.load_pem_public_key(b"-----BEGIN " + block)
        except (ValueError, UnsupportedAlgorithm):
            raise _invalid(path, "is not a PEM public key") from None
        if not is_supported(key):
            raise _invalid(path, "is neither a P-256 nor an Ed25519 key")
        found.append(key)
    return found


def uri_scheme(key: str) -> str | None:
    """The scheme of a key that is given as a URI, or None for a file.

    Raises `Refused` for the text of a private key, which no later message may repeat.
    """
    if "PRIVATE KEY-----" in key:
        help = "name its file, or give `-` and send the key to standard input"
        raise refusal("key/invalid", "a private key itself does not belong on the command line", help=help)
    # One letter before the colon is a Windows drive.
    scheme = re.match(r"([A-Za-z][A-Za-z0-9+.-]+):", key)
    return scheme[1] if scheme and not os.path.lexists(key) else None


def public_pem(key: PublicKey) -> bytes:
    return key.public_bytes(Encoding.PEM, PublicFormat.SubjectPublicKeyInfo)


def is_supported(key: object) -> TypeGuard[PublicKey]:
    if isinstance(key, ec.EllipticCurvePublicKey):
        return isinstance(key.curve, ec.SECP256R1)
    return isinstance(key, ed25519.Ed25519PublicKey)


def key_id(key: PublicKey) -> str:
    """OpenSSH's fingerprint, the one kind of id that cosign accepts in all its modes."""
    _algorithm, encoded = key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).split()
    digest = sha256(base64.b64decode(encoded)).digest()
    return "SHA256:" + base64.b64encode(digest).decode().rstrip("=")


def verifies(key: PublicKey, signature: bytes, message: bytes) -> bool:
    try:
        if isinstance(key, ed25519.Ed25519PublicKey):
            key.verify(signature, message)
        else:
            key.verify(signature, message, ec.ECDSA(hashes.SHA256()))
    except InvalidSignature:
        return False
    return True


def _private_key(pem: bytes, path: Path, passphrase: Callable[[], bytes | None]) -> PrivateKey:
    if b"PUBLIC KEY-----" in pem and b"PRIVATE KEY-----" not in pem:
        raise _invalid(path, "is a public key", "sign with the private key, NAME.key")
    encrypted = b"BEGIN ENCRYPTED PRIVATE KEY" in pem or b"Proc-Type: 4,ENCRYPTED" in pem
    secret = passphrase() if encrypted else None
    if encrypted and not secret:
        help = "set PLANISH_KEY_PASSPHRASE, or run in a terminal to be asked"
        message = f"`{files.shown(path)}` needs its passphrase"
        raise refusal("key/passphrase", message, files.place(path), help)
    try:
        key = serialization.load_pem_private_key(pem.removeprefix(BOM_UTF8), secret)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        if encrypted:
            message = f"the passphrase does not open `{files.shown(path)}`"
            raise refusal("key/passphrase", message, files.place(path)) from None
        help = "make one with `planish bundle keygen NAME`"
        raise _invalid(path, "is not a PKCS#8 PEM private key", help) from None
    if not isinstance(key, PrivateKey) or not is_supported(key.public_key()):
        raise _invalid(path, "is neither a P-256 nor an Ed25519 key")
    return key


def _private_pem(key: PrivateKey, passphrase: bytes | None) -> bytes:
    if not passphrase:
        return key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    # Its imports would slow `verify`, which needs none of them.
    from toolchain.bundle.signing import pkcs8

    plain = key.private_bytes(Encoding.DER, PrivateFormat.PKCS8, NoEncryption())
    return pkcs8.encrypted_pem(plain, passphrase)


def _sign(key: PrivateKey, message: bytes) -> bytes:
    if isinstance(key, ed25519.Ed25519PrivateKey):
        return key.sign(message)
    return key.sign(message, ec.ECDSA(hashes.SHA256(), deterministic_signing=True))


def _new_key(algorithm: str) -> PrivateKey:
    if algorithm == "ed25519":
        return ed25519.Ed25519PrivateKey.generate()
    return ec.generate_private_key(ec.SECP256R1())


def _from_interrupted_keygen(path: Path, algorithm: str, passphrase: bytes | None) -> PrivateKey | None:
    """The private key at `path`, if this same command could have written it before it was cut short."""
    try:
        key = serialization.load_pem_private_key(files.read(path, files.MIB), passphrase)
    except (Refused, ValueError, TypeError, UnsupportedAlgorithm):
        return None
    if not isinstance(key, PrivateKey) or not is_supported(key.public_key()):
        return None
    its_algorithm = "ed25519" if isinstance(key, ed25519.Ed25519PrivateKey) else "p256"
    return key if its_algorithm == algorithm else None


def _invalid(path: Path, fault: str, help: str | None = None) -> Refused:
    return refusal("key/invalid", f"`{files.shown(path)}` {fault}", files.place(path), help)
