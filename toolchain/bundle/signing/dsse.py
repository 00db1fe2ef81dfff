"""DSSE envelopes: a payload, and signatures over its bytes. The payload is never parsed here."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from toolchain.base.diagnostics import NOWHERE, Place, Refused, clipped, refusal
from toolchain.bundle.signing import keys
from toolchain.formats.jsontext import Json

PAYLOAD_TYPE = "application/vnd.in-toto+json"
MAX_SIGNATURES = 100


class Signature(NamedTuple):
    keyid: str
    encoded: str
    """In base64."""


@dataclass(frozen=True)
class Envelope:
    payload: bytes
    signatures: tuple[Signature, ...] = ()
    place: Place = NOWHERE
    hint: str = ""
    """How the Sigstore bundle around the envelope names its key. Like a key id, it is not signed."""
    unchecked: tuple[str, ...] = ()
    """What else that Sigstore bundle holds, such as a transparency log entry."""

    @property
    def signed_bytes(self) -> bytes:
        """What a signature covers: DSSE's encoding of the payload and its type."""
        kind = PAYLOAD_TYPE.encode()
        return b"DSSEv1 %d %s %d %s" % (len(kind), kind, len(self.payload), self.payload)

    def signature_of(self, key: keys.PublicKey) -> Signature | None:
        """The first signature that verifies with this key."""
        return next((signature for signature in self.signatures if self._verifies(signature, key)), None)

    def signers(self, trusted: Mapping[str, keys.PublicKey]) -> Iterator[str]:
        """The id of the trusted key that made each signature. A key id only says which key to try first."""
        for signature in dict.fromkeys(self.signatures):
            named = [signature.keyid] if signature.keyid in trusted else []
            for id in chain(named, trusted):
                if self._verifies(signature, trusted[id]):
                    yield id
                    break

    def _verifies(self, signature: Signature, key: keys.PublicKey) -> bool:
        return keys.verifies(key, _decode(signature.encoded) or b"", self.signed_bytes)


def read(value: Json, place: Place) -> Envelope:
    """Read an envelope. An entry that holds no signature is skipped."""
    match value:
        case {"payloadType": str(kind), "payload": str(text), "signatures": list(entries)}:
            if kind != PAYLOAD_TYPE:
                raise malformed(f"its payload type is `{clipped(kind)}`, not `{PAYLOAD_TYPE}`", place)
            if (payload := _decode(text)) is None:
                raise malformed("its payload is not base64", place)
            if len(entries) > MAX_SIGNATURES:
                raise malformed(f"it has more than the limit of {MAX_SIGNATURES} signatures", place)
            signatures = tuple(
                Signature(str(entry.get("keyid") or ""), entry["sig"])
                for entry in entries
                if isinstance(entry, dict) and isinstance(entry.get("sig"), str)
            )
            return Envelope(payload, signatures, place)
    raise malformed("it needs `payloadType`, `payload` and `signatures`", place)


def to_json(envelope: Envelope) -> Json:
    signatures = [{"keyid": keyid, "sig": encoded} for keyid, encoded in envelope.signatures]
    payload = base64.b64encode(envelope.payload).decode()
    return {"payloadType": PAYLOAD_TYPE, "payload": payload, "signatures": signatures}


def signed(envelope: Envelope, key: keys.Signer) -> Envelope:
    """Add this key's signature to the envelope, unless it is there already."""
    if envelope.signature_of(key.public):
        return envelope
    # One more would make the envelope unreadable, and so void the signatures that it has.
    if len(envelope.signatures) >= MAX_SIGNATURES:
        message = f"the envelope already holds the limit of {MAX_SIGNATURES} signatures"
        raise refusal("artifact/too-large", message, envelope.place)
    encoded = base64.b64encode(key.sign(envelope.signed_bytes)).decode()
    signature = Signature(keys.key_id(key.public), encoded)
    return replace(envelope, signatures=(*envelope.signatures, signature))


def malformed(fault: str, place: Place, help: str | None = None) -> Refused:
    return refusal("signature/malformed", f"this is not a bundle's signature: {fault}", place, help)


def _decode(text: str) -> bytes | None:
    """Decode base64 in either alphabet, as DSSE allows. Gives None for other text."""
    standard = text.translate(str.maketrans("-_", "+/")).rstrip("=")
    try:
        return base64.b64decode(standard + "=" * (-len(standard) % 4), validate=True)
    except ValueError:
        return None
