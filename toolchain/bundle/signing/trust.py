"""DSSE envelopes over in-toto statements, and the rules for trusting one. There is no I/O here.

A `Statement` comes out of an envelope only through `verify`, which checks the signatures over
the payload's bytes as received and then parses those bytes.
A key id is not signed, so it never counts for a signature.
"""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from toolchain.base.diagnostics import NOWHERE, Diagnostic, Place, Refused, clipped, counted, listed, refusal
from toolchain.bundle.signing import keys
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


class Statement(NamedTuple):
    subject: Subject
    predicate: dict[str, Json]
    """What the signers say of the subject, such as the receipt that it rests on."""


class Signature(NamedTuple):
    keyid: str
    encoded: str
    """In base64."""


@dataclass(frozen=True)
class Envelope:
    payload: bytes
    signatures: tuple[Signature, ...] = ()
    place: Place = NOWHERE

    @property
    def signed_bytes(self) -> bytes:
        """What a signature covers: DSSE's encoding of the payload and its type."""
        kind = PAYLOAD_TYPE.encode()
        return b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(self.payload), self.payload)


def new_envelope(statement: Statement) -> Envelope:
    subject, predicate = statement
    about = {"name": subject.name, "digest": {"sha256": subject.identity.removeprefix("sha256:")}}
    payload = {
        "_type": STATEMENT_TYPE,
        "subject": [about],
        "predicateType": PREDICATE_TYPE,
        "predicate": predicate,
    }
    return Envelope(jsontext.dumps(payload))


def read_envelope(content: bytes, file: str) -> Envelope:
    """Read an envelope, and leave its payload unparsed. An entry that holds no signature is skipped."""
    place = Place(file)
    match jsontext.Document(content, file).value:
        case {"payloadType": str(kind), "payload": str(text), "signatures": list(entries)}:
            if kind != PAYLOAD_TYPE:
                raise _malformed(f"its payload type is `{clipped(kind)}`, not `{PAYLOAD_TYPE}`", place)
            if (payload := _decode(text)) is None:
                raise _malformed("its payload is not base64", place)
            if len(entries) > MAX_SIGNATURES:
                raise _malformed(f"it has more than the limit of {MAX_SIGNATURES} signatures", place)
            signatures = tuple(
                Signature(str(entry.get("keyid") or ""), entry["sig"])
                for entry in entries
                if isinstance(entry, dict) and isinstance(entry.get("sig"), str)
            )
            return Envelope(payload, signatures, place)
    raise _malformed("it needs `payloadType`, `payload` and `signatures`", place)


def envelope_bytes(envelope: Envelope) -> bytes:
    signatures = [{"keyid": keyid, "sig": encoded} for keyid, encoded in envelope.signatures]
    payload = base64.b64encode(envelope.payload).decode()
    return jsontext.dumps({"payloadType": PAYLOAD_TYPE, "payload": payload, "signatures": signatures})


def signed(envelope: Envelope, key: keys.Signer) -> Envelope:
    """Add this key's signature to the envelope, unless it is there already."""
    if _has_signed(envelope, key.public):
        return envelope
    # One more would make the envelope unreadable, and so void the signatures that it has.
    if len(envelope.signatures) >= MAX_SIGNATURES:
        message = f"the envelope already holds the limit of {MAX_SIGNATURES} signatures"
        raise refusal("artifact/too-large", message, envelope.place)
    encoded = base64.b64encode(key.sign(envelope.signed_bytes)).decode()
    signature = Signature(keys.key_id(key.public), encoded)
    return replace(envelope, signatures=(*envelope.signatures, signature))


def verify(
    envelope: Envelope, trusted: Mapping[str, keys.PublicKey], threshold: int
) -> tuple[Statement, list[str]]:
    """The envelope's statement, and the ids of the trusted keys that signed it.

    Raises `Refused` if fewer than `threshold` did.
    """
    signers = _trusted_signers(envelope, trusted, threshold)
    return _parse_statement(envelope), signers


def require_joinable(envelope: Envelope, ours: Statement) -> None:
    """Raise `Refused` unless the envelope states `ours`, because a signer vouches for the whole statement."""
    theirs = _parse_statement(envelope)
    if theirs == ours:
        return
    if theirs.subject == ours.subject:
        what = "another receipt"
        help = "sign with the same `--receipt` as the first signer, or delete the envelope"
    else:
        what = "other bytes"
        help = "if the bundle was packed again on purpose, delete the old envelope"
    message = f"`{envelope.place.file}` is about {what}, so this signature cannot join it"
    identities = ours.subject.identity, theirs.subject.identity
    raise Refused(Diagnostic("signature/stale-envelope", message, envelope.place, help, *identities))


def _has_signed(envelope: Envelope, key: keys.PublicKey) -> bool:
    message = envelope.signed_bytes
    return any(keys.verifies(key, _decode(each.encoded) or b"", message) for each in envelope.signatures)


def _trusted_signers(envelope: Envelope, trusted: Mapping[str, keys.PublicKey], threshold: int) -> list[str]:
    """The ids of the distinct trusted keys that signed. Raises `Refused` if they are too few."""
    signers = [id for id, key in trusted.items() if _has_signed(envelope, key)]
    if len(signers) >= max(threshold, 1):
        return signers
    claimed = [signature.keyid for signature in envelope.signatures]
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


def _parse_statement(envelope: Envelope) -> Statement:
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
                return Statement(Subject(name, f"sha256:{hex}"), predicate)
    raise _malformed(f"it is not a statement of the type `{PREDICATE_TYPE}` about one bundle", envelope.place)


def _decode(text: str) -> bytes | None:
    """Decode base64 in either alphabet, as DSSE allows. Gives None for other text."""
    standard = text.translate(str.maketrans("-_", "+/")).rstrip("=")
    try:
        return base64.b64decode(standard + "=" * (-len(standard) % 4), validate=True)
    except ValueError:
        return None


def _malformed(fault: str, place: Place) -> Refused:
    return refusal("signature/malformed", f"this is not a bundle's signature: {fault}", place)
