"""Sigstore v0.3 bundles, which wrap a DSSE envelope with one signature, and cosign's other files.

Only a statement that a key signed is read. Anything else that cosign writes is refused by name.
"""

import base64
import re
from dataclasses import replace
from hashlib import sha256

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from toolchain.base.diagnostics import Place, Refused, clipped, counted, refusal
from toolchain.bundle.signing import dsse, keys
from toolchain.bundle.signing.dsse import Envelope
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json

MEDIA_TYPE = "application/vnd.dev.sigstore.bundle.v0.3+json"
MEDIA_TYPES = (MEDIA_TYPE, "application/vnd.dev.sigstore.bundle+json;version=0.3")
UNSUPPORTED = "signature/unsupported"
_UNCHECKED = {"tlogEntries": "transparency log entry", "timestampVerificationData": "timestamp"}
_BARE_SIGNATURE = re.compile(rb"[A-Za-z0-9+/]{80,}=*\s*")


def read(content: bytes, file: str) -> Envelope:
    """The envelope in a signature file, which is a Sigstore bundle or a bare envelope."""
    place = Place(file)
    if _BARE_SIGNATURE.fullmatch(content):
        raise unsupported("a bare signature, as `cosign sign-blob` writes,", place)
    match value := jsontext.Document(content, file).value:
        case {"payloadType": _}:
            return dsse.read(value, place)
        case {"base64Signature": _}:
            raise unsupported("cosign's old bundle format", place)
        case {"mediaType": str(kind)} if kind not in MEDIA_TYPES:
            raise unsupported(f"the media type `{clipped(kind)}`", place)
        case {"verificationMaterial": {"certificate": _} | {"x509CertificateChain": _}}:
            raise unsupported("a signature with a certificate, as in keyless signing,", place)
        case {"messageSignature": _}:
            raise unsupported("a message signature, as `cosign sign-blob` writes,", place)
        case {"mediaType": str(), "verificationMaterial": {"publicKey": dict(key)} as material}:
            envelope = dsse.read(value.get("dsseEnvelope"), place)
            if (count := len(envelope.signatures)) != 1:
                fault = f"it has {counted(count, 'signature')}, and a Sigstore bundle must have one"
                raise dsse.malformed(fault, place)
            unchecked = tuple(noun for name, noun in _UNCHECKED.items() if material.get(name))
            return replace(envelope, hint=str(key.get("hint", "")), unchecked=unchecked)
    raise dsse.malformed("it is neither a DSSE envelope nor a Sigstore bundle with a public key", place)


def to_json(envelope: Envelope, key: keys.PublicKey) -> Json:
    """The Sigstore bundle of the signature that this key made in the envelope."""
    signature = envelope.signature_of(key)
    assert signature
    # cosign refuses a key id that is not the key's OpenSSH fingerprint.
    alone = Envelope(envelope.payload, (signature._replace(keyid=keys.key_id(key)),))
    material = {"publicKey": {"hint": hint(key)}}
    return {"mediaType": MEDIA_TYPE, "verificationMaterial": material, "dsseEnvelope": dsse.to_json(alone)}


def key_digest(key: keys.PublicKey) -> bytes:
    """The SHA-256 of a public key in DER, by which Sigstore names it."""
    return sha256(key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)).digest()


def hint(key: keys.PublicKey) -> str:
    return base64.b64encode(key_digest(key)).decode()


def unsupported(what: str, place: Place) -> Refused:
    help = "use `planish bundle sign`, or `cosign attest-blob --key KEY --hash HEX --bundle FILE` of cosign 3"
    return refusal(UNSUPPORTED, f"{what} is not supported", place, help)
