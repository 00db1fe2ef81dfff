"""The rules for trusting an in-toto statement in a DSSE envelope. There is no I/O here.

The only parser of a statement is inside `verify`, which first checks the signatures over those
same bytes. A key id is not signed, so it never counts for a signature.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from toolchain.base.diagnostics import Diagnostic, Place, Refused, clipped, counted, listed, refusal
from toolchain.bundle.signing import keys, sigstore
from toolchain.bundle.signing.dsse import Envelope, malformed
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json

STATEMENT_TYPE = "https://in-toto.io/Statement/v1"
# cosign writes v0.1, which has the same keys.
STATEMENT_TYPES = (STATEMENT_TYPE, "https://in-toto.io/Statement/v0.1")
PREDICATE_TYPE = "urn:planish:bundle:v1"


class Subject(NamedTuple):
    name: str
    """ID@VERSION, or the name of the file that cosign was given."""
    identity: str


@dataclass(frozen=True)
class Statement:
    """What enough trusted keys signed. Only `verify` makes one."""

    subject: Subject
    predicate: dict[str, Json]
    """What the signers say of the subject, such as the receipt that it rests on."""
    payload: bytes
    """The bytes that were signed, which a further signer must sign too."""
    signers: tuple[str, ...]
    """The sorted ids of the trusted keys that signed."""
    place: Place


def new_payload(subject: Subject, predicate: Json) -> bytes:
    """The bytes of a statement that is yet to be signed."""
    about = {"name": subject.name, "digest": {"sha256": subject.identity.removeprefix("sha256:")}}
    return jsontext.dumps(
        {"_type": STATEMENT_TYPE, "subject": [about], "predicateType": PREDICATE_TYPE, "predicate": predicate}
    )


def by_statement(envelopes: Sequence[Envelope]) -> list[list[Envelope]]:
    """Group the envelopes whose payloads have the same bytes, in the order given."""
    groups: dict[bytes, list[Envelope]] = {}
    for envelope in envelopes:
        groups.setdefault(envelope.payload, []).append(envelope)
    return list(groups.values())


def verify(envelopes: Sequence[Envelope], trusted: Mapping[str, keys.PublicKey], threshold: int) -> Statement:
    """The first envelope's statement, if `threshold` distinct trusted keys signed it in any of them."""
    payload = envelopes[0].payload
    place = envelopes[0].place
    signatures = tuple(signature for envelope in envelopes for signature in envelope.signatures)
    joined = Envelope(payload, signatures, place)
    signers = tuple(sorted(set(joined.signers(trusted))))
    if len(signers) < max(threshold, 1):
        raise _too_few(joined, len(signers), trusted, threshold)
    try:
        value = jsontext.Document(payload).value
    except Refused as refused:
        raise malformed(f"in its payload, {refused}", place) from None
    match value:
        case {"_type": str(kind)} if kind not in STATEMENT_TYPES:
            raise malformed(f"its statement type is `{clipped(kind)}`, not in-toto's v1 or v0.1", place)
        case {"predicateType": str(kind)} if kind != PREDICATE_TYPE:
            fault = f"its predicate type is `{clipped(kind)}`, not `{PREDICATE_TYPE}`"
            raise malformed(fault, place, f"give cosign `--type {PREDICATE_TYPE}`")
        case {"subject": list(subjects)} if len(subjects) != 1:
            raise malformed(f"its statement has {counted(len(subjects), 'subject')}, not one", place)
        case {"predicate": predicate} if not isinstance(predicate, dict):
            raise malformed("its predicate is not a JSON object", place)
        case {"_type": str(), "predicateType": str(), "subject": [{"digest": {"sha256": str(hex)}} as about]}:
            subject = Subject(str(about.get("name", "")), f"sha256:{hex}")
            return Statement(subject, value.get("predicate", {}), payload, signers, place)
    raise malformed("its statement needs `_type`, `predicateType` and a subject with a SHA-256 digest", place)


def require_unaltered(envelopes: Iterable[Envelope], trusted: Mapping[str, keys.PublicKey]) -> None:
    """Raise `Refused` if an envelope names a trusted key, and no trusted key signed it."""
    names = {*trusted, *map(sigstore.hint, trusted.values())}
    for envelope in envelopes:
        claimed = {envelope.hint, *(signature.keyid for signature in envelope.signatures)}
        if names & claimed and not any(envelope.signers(trusted)):
            message = "the envelope was altered: a signature names a trusted key, but does not verify"
            raise refusal("signature/invalid", message, envelope.place)


def _too_few(
    envelope: Envelope, count: int, trusted: Mapping[str, keys.PublicKey], threshold: int
) -> Refused:
    if not envelope.signatures:
        message = "the bundle is unsigned: its envelope holds no signature"
        return refusal("signature/missing", message, envelope.place)
    if count:
        message = f"the bundle is signed by {counted(count, 'trusted key')}, and {threshold} must sign"
        return refusal("signature/below-threshold", message, envelope.place)
    claimed = dict.fromkeys(clipped(each.keyid) for each in envelope.signatures if each.keyid)
    notes = (f"it claims {listed(claimed) if claimed else 'no key id'}", f"you trust {listed(trusted)}")
    message = "wrong key: the bundle is signed, but by no trusted key"
    return Refused(Diagnostic("signature/untrusted-key", message, envelope.place, notes=notes))
