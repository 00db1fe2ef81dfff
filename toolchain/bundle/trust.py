"""DSSE envelopes over in-toto statements, and the rules for trusting one. There is no I/O here.

A signature is checked over the payload's bytes as received, and only then are those
bytes parsed. A key id is not signed, so it never counts for a signature.
"""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolchain.base.diagnostics import NOWHERE, Diagnostic, Place, Refused, clipped, counted, listed, refusal
from toolchain.bundle import keys
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json

PAYLOAD_TYPE = "application/vnd.in-toto+json"
STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
PREDICATE_TYPE = "urn:planish:bundle:v1"
MAX_SIGNATURES = 100


class Subject(NamedTuple):
    name: str
    """ID@VERSION"""
    identity: str


@dataclass(frozen=True)
class Envelope:
    payload: bytes
    signatures: tuple[tuple[str, str], ...] = ()
    """Each one's key id and its base64 text."""
    place: Place = NOWHERE

    @property
    def signed_bytes(self) -> bytes:
        kind = PAYLOAD_TYPE.encode()
        return b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(self.payload), self.payload)


def new_envelope(subject: Subject, predicate: Json) -> Envelope:
    about = {"name": subject.name, "digest": {"sha256": subject.identity.removeprefix("sha256:")}}
    statement = {
        "_type": STATEMENT_TYPE,
        "subject": [about],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate,
    }
    return Envelope(jsontext.dumps(statement))


def read_envelope(content: bytes, file: str) -> Envelope:
    place = Place(file)
    match jsontext.Document(content, file).value:
        case {"payloadType": str(kind), "payload": str(text), "signatures": list(entries)}:
            if kind != PAYLOAD_TYPE:
                raise _malformed(f"its payload type is `{clipped(kind)}`, not `{PAYLOAD_TYPE}`", place)
            if (payload := _decode(text)) is None:
                raise _malformed("its payload is not base64", place)
            if len(entries) > MAX_SIGNATURES:
                raise _malformed(f"it has more than the limit of {MAX_SIGNATURES} signatures", place)
            sound = (e for e in entries if isinstance(e, dict) and isinstance(e.get("sig"), str))
            signatures = tuple((str(entry.get("keyid") or ""), entry["sig"]) for entry in sound)
            return Envelope(payload, signatures, place)
    raise _malformed("it needs `payloadType`, `payload` and `signatures`", place)


def envelope_bytes(envelope: Envelope) -> bytes:
    signatures = [{"keyid": id, "sig": text} for id, text in envelope.signatures]
    payload = base64.b64encode(envelope.payload).decode()
    return jsontext.dumps({"payloadType": PAYLOAD_TYPE, "payload": payload, "signatures": signatures})


def signed(envelope: Envelope, key: keys.PrivateKey) -> Envelope:
    """The envelope with this key's signature, once."""
    if has_signed(envelope, key.public_key()):
        return envelope
    # One more would make the envelope unreadable, and so void the signatures that it has.
    if len(envelope.signatures) >= MAX_SIGNATURES:
        message = f"the envelope already holds the limit of {MAX_SIGNATURES} signatures"
        raise refusal("artifact/too-large", message, envelope.place)
    signature = base64.b64encode(keys.sign(key, envelope.signed_bytes)).decode()
    return replace(envelope, signatures=(*envelope.signatures, (keys.key_id(key.public_key()), signature)))


def has_signed(envelope: Envelope, key: keys.PublicKey) -> bool:
    message = envelope.signed_bytes
    return any(keys.verifies(key, _decode(text) or b"", message) for _, text in envelope.signatures)


def trusted_signers(envelope: Envelope, trusted: Mapping[str, keys.PublicKey], threshold: int) -> list[str]:
    """The ids of the distinct trusted keys that signed. Raises `Refused` if they are too few."""
    signers = [id for id, key in trusted.items() if has_signed(envelope, key)]
    if len(signers) >= max(threshold, 1):
        return signers
    claimed = [id for id, _ in envelope.signatures]
    if not claimed:
        message = "the bundle is unsigned: its envelope holds no signature"
        raise refusal("signature/missing", message, envelope.place)
    if signers:
        message = f"the bundle is signed by {counted(len(signers), 'trusted key')}, and {threshold} must sign"
        raise refusal("signature/below-threshold", message, envelope.place)
    if any(id in trusted for id in claimed):
        message = "the envelope was altered: a signature names a trusted key, but does not verify"
        raise refusal("signature/invalid", message, envelope.place)
    notes = (f"it claims {listed(clipped(id) for id in claimed)}", f"you trust {listed(trusted)}")
    message = "wrong key: the bundle is signed, but by no trusted key"
    raise Refused(Diagnostic("signature/untrusted-key", message, envelope.place, notes=notes))


def statement(envelope: Envelope) -> tuple[Subject, dict[str, Json]]:
    """What the envelope says, and its predicate. It is hearsay until `trusted_signers` has passed."""
    try:
        value = jsontext.Document(envelope.payload).value
    except Refused as refused:
        raise _malformed(f"in its payload, {refused}", envelope.place) from None
    match value:
        case {
            "_type": kind,
            "predicateType": about,
            "subject": [{"name": str(name), "digest": {"sha256": str(hex)}}],
        }:
            predicate = value.get("predicate", {})
            if (kind, about) == (STATEMENT_TYPE, PREDICATE_TYPE) and isinstance(predicate, dict):
                return Subject(name, f"sha256:{hex}"), predicate
    raise _malformed(f"it is not a statement of the type `{PREDICATE_TYPE}` about one bundle", envelope.place)


def _decode(text: str) -> bytes | None:
    """DSSE allows both base64 alphabets."""
    standard = text.translate(str.maketrans("-_", "+/")).rstrip("=")
    try:
        return base64.b64decode(standard + "=" * (-len(standard) % 4), validate=True)
    except ValueError:
        return None


def _malformed(fault: str, place: Place) -> Refused:
    return refusal("signature/malformed", f"this is not a bundle's signature: {fault}", place)
