"""Encrypt a private key as PKCS#8 (RFC 5958) with PBES2 (RFC 8018), which openssl reads.

cryptography reads this form with any number of rounds, but writes it only with 2,048.
"""

import base64
import os
import textwrap
from hashlib import pbkdf2_hmac

from cryptography.hazmat import asn1
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7
from cryptography.x509 import ObjectIdentifier

ROUNDS = 600_000
"""What OWASP's Password Storage Cheat Sheet asks of PBKDF2 with HMAC-SHA256."""

PBES2 = ObjectIdentifier("1.2.840.113549.1.5.13")
PBKDF2 = ObjectIdentifier("1.2.840.113549.1.5.12")
HMAC_SHA256 = ObjectIdentifier("1.2.840.113549.2.9")
AES_256_CBC = ObjectIdentifier("2.16.840.1.101.3.4.1.42")


def encrypted_pem(plain_der: bytes, passphrase: bytes) -> bytes:
    """Encrypt a plain PKCS#8 key with AES-256-CBC."""
    salt = os.urandom(16)
    iv = os.urandom(16)
    secret = pbkdf2_hmac("sha256", passphrase, salt, ROUNDS)
    padder = PKCS7(algorithms.AES256.block_size).padder()
    padded = padder.update(plain_der) + padder.finalize()
    encryptor = Cipher(algorithms.AES256(secret), modes.CBC(iv)).encryptor()
    encrypted = encryptor.update(padded) + encryptor.finalize()

    stretch = _Stretch(salt=salt, rounds=ROUNDS, function=_Function(id=HMAC_SHA256, parameters=asn1.Null()))
    derivation = _Derivation(id=PBKDF2, stretch=stretch)
    scheme = _Scheme(derivation=derivation, cipher=_Cipher(id=AES_256_CBC, iv=iv))
    der = asn1.encode_der(_EncryptedKey(encryption=_Encryption(id=PBES2, scheme=scheme), data=encrypted))
    body = textwrap.fill(base64.b64encode(der).decode(), 64)
    label = "ENCRYPTED PRIVATE KEY"
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n".encode()


@asn1.sequence
class _Function:
    id: ObjectIdentifier
    parameters: asn1.Null


@asn1.sequence
class _Stretch:
    salt: bytes
    rounds: int
    function: _Function


@asn1.sequence
class _Derivation:
    id: ObjectIdentifier
    stretch: _Stretch


@asn1.sequence
class _Cipher:
    id: ObjectIdentifier
    iv: bytes


@asn1.sequence
class _Scheme:
    derivation: _Derivation
    cipher: _Cipher


@asn1.sequence
class _Encryption:
    id: ObjectIdentifier
    scheme: _Scheme


@asn1.sequence
class _EncryptedKey:
    encryption: _Encryption
    data: bytes
