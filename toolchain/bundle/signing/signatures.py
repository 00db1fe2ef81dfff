"""Sign a bundle, and verify one. Both recompute the identity from the bundle's bytes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from toolchain.base import files, locks
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, refusal
from toolchain.bundle.integrity import Packed
from toolchain.bundle.signing import keys, trust
from toolchain.bundle.signing.trust import Envelope, Statement, Subject
from toolchain.formats.jsontext import Json


@dataclass(frozen=True)
class Verified:
    signers: dict[str, Path]
    """The file of each trusted key that signed, by the key's id."""
    predicate: dict[str, Json]


def signature_path(bundle: Path) -> Path:
    """Where a bundle's envelope is kept: beside it, as NAME.sig.json."""
    named = bundle.resolve() if bundle.name in ("", "..") else bundle
    return named.with_name(f"{named.name}.sig.json")


def sign(packed: Packed, key: keys.Signer, predicate: Json = None) -> tuple[Path, Envelope]:
    """Write the envelope, or add to the one that is there."""
    path = signature_path(packed.contents.location)
    statement = Statement(_subject(packed), predicate or {})
    with locks.held(locks.of_file(path)):
        envelope = trust.signed(_envelope_to_join(path, statement), key)
        files.write(path, trust.envelope_bytes(envelope))
    return path, envelope


def verify(
    packed: Packed, key_files: Sequence[Path], threshold: int = 1, signature: Path | None = None
) -> Verified:
    """Require that `threshold` of the keys in `key_files` signed this very bundle."""
    trusted: dict[str, keys.PublicKey] = {}
    key_file_of: dict[str, Path] = {}
    # In reverse, so that a key which is in several files is reported with the first.
    for key_file in reversed(key_files):
        for key in keys.load_public(key_file):
            keyid = keys.key_id(key)
            trusted[keyid] = key
            key_file_of[keyid] = key_file
    location = packed.contents.location
    path = signature or signature_path(location)
    if path != files.STDIN and not path.exists():
        message = f"the bundle is unsigned: there is no `{files.shown(path)}`"
        help = "run `planish bundle sign`, or name an envelope that is elsewhere with `--signature`"
        raise refusal("signature/missing", message, files.place(location), help)
    statement, signers = trust.verify(_load(path), trusted, threshold)
    signed = statement.subject
    actual = _subject(packed)
    if signed != actual:
        message = f"the bundle was altered: it is not the `{signed.name}` that was signed"
        place = files.place(location)
        raise Refused(
            Diagnostic("signature/bundle-altered", message, place, None, signed.identity, actual.identity)
        )
    return Verified({keyid: key_file_of[keyid] for keyid in sorted(signers)}, statement.predicate)


def expect(packed: Packed, id: str | None, version: str | None) -> None:
    """Require the bundle to have this id and version, where they are given.

    A signature alone does not stop another bundle, or an older release, from the same signer.
    """
    findings = Findings()
    manifest = packed.manifest
    for noun, wanted, found in (("id", id, manifest.id), ("version", version, manifest.version)):
        if wanted not in (None, found):
            message = f"the bundle's {noun} is `{found}`, not `{wanted}`"
            findings.append(
                Diagnostic("signature/other-bundle", message, packed.locate((noun,)), None, wanted, found)
            )
    findings.refuse_if_failed()


def _envelope_to_join(path: Path, statement: Statement) -> Envelope:
    if not path.exists():
        return trust.new_envelope(statement)
    envelope = _load(path)
    trust.require_joinable(envelope, statement)
    return envelope


def _subject(packed: Packed) -> Subject:
    return Subject(f"{packed.manifest.id}@{packed.manifest.version}", packed.identity)


def _load(path: Path) -> Envelope:
    return trust.read_envelope(files.read(path, files.MIB), files.shown(path))
