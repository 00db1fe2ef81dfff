"""Sign a bundle, and verify one. Both recompute the identity from the bundle's bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files, locks
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, refusal
from toolchain.bundle import keys, trust
from toolchain.bundle.admission import Packed
from toolchain.bundle.trust import Envelope, Subject
from toolchain.formats.jsontext import Json


@dataclass(frozen=True)
class Verified:
    signers: dict[str, Path]
    """The file of each trusted key that signed, by the key's id."""
    predicate: dict[str, Json]


def signature_path(bundle: Path) -> Path:
    named = bundle.resolve() if bundle.name in ("", "..") else bundle
    return named.with_name(f"{named.name}.sig.json")


def sign(packed: Packed, key: keys.PrivateKey, predicate: Json = None) -> tuple[Path, Envelope]:
    """Write the envelope, or add to the one that is there."""
    path = signature_path(packed.contents.location)
    with locks.held(locks.of_file(path)):
        envelope = trust.signed(_envelope_to_join(path, _subject(packed), predicate or {}), key)
        files.write(path, trust.envelope_bytes(envelope))
    return path, envelope


def verify(
    packed: Packed, key_files: Sequence[Path], threshold: int = 1, signature: Path | None = None
) -> Verified:
    trusted = {
        keys.key_id(key): (key, path) for path in reversed(key_files) for key in keys.load_public(path)
    }
    location = packed.contents.location
    path = signature or signature_path(location)
    if path != files.STDIN and not path.exists():
        message = f"the bundle is unsigned: there is no `{files.shown(path)}`"
        help = "run `planish bundle sign`, or name an envelope that is elsewhere with `--signature`"
        raise refusal("signature/missing", message, files.place(location), help)
    envelope = _load(path)
    signers = trust.trusted_signers(envelope, {id: key for id, (key, _) in trusted.items()}, threshold)
    signed, predicate = trust.statement(envelope)
    if signed != (actual := _subject(packed)):
        message = f"the bundle was altered: it is not the `{signed.name}` that was signed"
        place = files.place(location)
        raise Refused(
            Diagnostic("signature/bundle-altered", message, place, None, signed.identity, actual.identity)
        )
    return Verified({id: trusted[id][1] for id in sorted(signers)}, predicate)


def expect(packed: Packed, id: str | None, version: str | None) -> None:
    """A signature alone does not stop another bundle, or an older release, from the same signer."""
    findings, manifest = Findings(), packed.manifest
    for noun, wanted, found in (("id", id, manifest.id), ("version", version, manifest.version)):
        if wanted not in (None, found):
            message = f"the bundle's {noun} is `{found}`, not `{wanted}`"
            findings.append(
                Diagnostic("signature/other-bundle", message, packed.locate((noun,)), None, wanted, found)
            )
    findings.refuse_if_failed()


def _envelope_to_join(path: Path, subject: Subject, predicate: Json) -> Envelope:
    if not path.exists():
        return trust.new_envelope(subject, predicate)
    envelope = _load(path)
    earlier, earlier_predicate = trust.statement(envelope)
    # A signer vouches for the whole statement, so it must be the one that they would have written.
    if (earlier, earlier_predicate) == (subject, predicate):
        return envelope
    if earlier == subject:
        what = "another receipt"
        help = "sign with the same `--receipt` as the first signer, or delete the envelope"
    else:
        what = "other bytes"
        help = "if the bundle was packed again on purpose, delete the old envelope"
    message = f"`{files.shown(path)}` is about {what}, so this signature cannot join it"
    identities = subject.identity, earlier.identity
    raise Refused(Diagnostic("signature/stale-envelope", message, envelope.place, help, *identities))


def _subject(packed: Packed) -> Subject:
    return Subject(f"{packed.manifest.id}@{packed.manifest.version}", packed.identity)


def _load(path: Path) -> Envelope:
    return trust.read_envelope(files.read(path, files.MIB), files.shown(path))
