"""Sign a bundle, and verify one. Both recompute the identity from the bundle's bytes.

A bundle's signature files lie beside it: one envelope with every signature that `sign` made, and a
Sigstore bundle for each signer.
"""

import fnmatch
import glob
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from hashlib import file_digest
from pathlib import Path

from toolchain.base import files, fs, locks
from toolchain.base.diagnostics import Diagnostic, Findings, Refused, clipped, refusal
from toolchain.bundle.integrity import Packed
from toolchain.bundle.signing import dsse, keys, sigstore, trust
from toolchain.bundle.signing.dsse import Envelope
from toolchain.bundle.signing.trust import Statement, Subject
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json

ENVELOPE = ".sig.json"
SIGSTORE = ".sigstore.json"
ALSO = ".also-"
"""Starts the suffix of a file that reached a store after another had taken its name."""
MAX_FILE_BYTES = files.MIB


@dataclass(frozen=True)
class Signed:
    envelope: Path
    count: int
    """How many signatures the envelope holds."""
    sigstore: Path
    """This signer's Sigstore bundle."""
    removed: list[Path]
    """The Sigstore bundles of an earlier statement that are gone."""


@dataclass(frozen=True)
class TrustedKey:
    key: keys.PublicKey
    file: Path


@dataclass(frozen=True)
class Verified:
    statement: Statement
    signers: dict[str, Path]
    """The file of each trusted key that signed, by the key's id."""
    contents: dict[Path, bytes]
    """The signature files, as they were read."""


def signature_path(bundle: Path, suffix: str = ENVELOPE) -> Path:
    """The path beside a bundle that has its name and this suffix."""
    named = bundle.resolve() if bundle.name in ("", "..") else bundle
    return named.with_name(named.name + suffix)


def signature_files(bundle: Path) -> dict[str, Path]:
    """The signature files that a bundle has, by their suffix, with the envelope first."""
    named = signature_path(bundle, "")
    beside = sorted(fs.names_in(named.parent))
    endings = (f".key-*{SIGSTORE}", f"{ALSO}*.json")
    further = [
        named.with_name(it) for end in endings for it in fnmatch.filter(beside, glob.escape(named.name) + end)
    ]
    paths = [signature_path(bundle), signature_path(bundle, SIGSTORE), *further]
    return {path.name.removeprefix(named.name): path for path in paths if files.exists(path)}


def read_files(paths: Iterable[Path]) -> dict[Path, bytes]:
    """Read each signature file once."""
    return {path: files.read(path, MAX_FILE_BYTES) for path in dict.fromkeys(paths)}


def read_supported(contents: Mapping[Path, bytes], unsupported: Findings) -> dict[Path, Envelope]:
    """The envelope in each file of a kind that we read. Raises `Refused` for a damaged file."""
    envelopes = {}
    for path, content in contents.items():
        try:
            envelopes[path] = sigstore.read(content, files.shown(path))
        except Refused as refused:
            if refused.diagnostics[0].code != sigstore.UNSUPPORTED:
                raise
            unsupported.extend(refused.diagnostics)
    return envelopes


def mentions(envelope: Envelope, text: str) -> bool:
    """Whether a payload holds this text. `sign` trusts no key, so it may not parse what others signed."""
    return f'"{text.removeprefix("sha256:")}"'.encode() in envelope.payload


def new_payload(packed: Packed, predicate: Json = None) -> bytes:
    """The statement about a bundle, as the bytes to sign."""
    return trust.new_payload(_subject(packed), predicate or {})


def sign(packed: Packed, key: keys.Signer, payload: bytes) -> Signed:
    """Add a signature to the envelope, and write it as a Sigstore bundle too.

    `payload` comes from `new_payload`, or from a statement that was verified for this bundle.
    """
    bundle = packed.contents.location
    path = signature_path(bundle)
    public = key.public
    with locks.held(locks.of_file(path)):
        joined = _load(path) if files.exists(path) else Envelope(payload)
        if joined.payload != payload:
            raise Refused(_cannot_join(joined, packed))
        others = [each for each in signature_files(bundle).values() if each != path]
        wrapped = read_supported(read_files(others), Findings())
        trust.require_unaltered(wrapped.values(), {keys.key_id(public): public})
        stale = _stale(wrapped, payload, packed, public)
        envelope = dsse.signed(joined, key)
        for each in stale:
            fs.unlink(each)
        files.write(path, jsontext.dumps(dsse.to_json(envelope)))
        own = [
            each for each, held in wrapped.items() if held.payload == payload and held.signature_of(public)
        ]
        written = own[0] if own else _write_sigstore(bundle, envelope, public)
    return Signed(path, len(envelope.signatures), written, [each for each in stale if each != written])


def load_trusted(key_files: Sequence[Path]) -> dict[str, TrustedKey]:
    """Read public keys, by their ids. One that is in several files is listed with the first."""
    return {
        keys.key_id(key): TrustedKey(key, file)
        for file in reversed(key_files)
        for key in keys.load_public(file)
    }


def verify(
    packed: Packed,
    trusted_keys: Mapping[str, TrustedKey],
    findings: Findings,
    threshold: int = 1,
    named: Sequence[Path] = (),
    prefer: Callable[[Statement], bool] = bool,
) -> Verified:
    """Require that `threshold` of the trusted keys signed one statement about this very bundle.

    It reads the `named` signature files, or else those beside the bundle. A damaged file is refused.
    A sound file that does not count gives a warning, if the others are enough. Of several statements
    with enough signers, the first that the caller would `prefer` counts.
    """
    trusted = {keyid: each.key for keyid, each in trusted_keys.items()}
    unsupported = Findings()
    contents = read_files(_files_to_verify(packed, named))
    envelopes = list(read_supported(contents, unsupported).values())
    trust.require_unaltered(envelopes, trusted)
    statements = []
    unused = Findings()
    for group in trust.by_statement(envelopes):
        with unused.collecting():
            statements.append(_statement_about(packed, group, trusted, threshold))
    unused.extend(unsupported)
    if not statements:
        first, *rest = unused
        notes = [f"`{each.place.file}` is judged on its own: {each.message}" for each in rest]
        raise Refused(first._replace(notes=(*first.notes, *notes)))
    statement, *others = sorted(statements, key=prefer, reverse=True)
    for other in others:
        unused.error(
            "signature/ignored", f"it states something else than `{statement.place.file}`", other.place
        )
    for reason in unused:
        findings.warn("signature/ignored", f"this file does not count: {reason.message}", reason.place)
    for envelope in envelopes:
        for noun in envelope.unchecked:
            findings.warn("signature/unchecked", f"the {noun} in this file is not checked", envelope.place)
    return Verified(statement, {keyid: trusted_keys[keyid].file for keyid in statement.signers}, contents)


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


def _stale(
    wrapped: Mapping[Path, Envelope], payload: bytes, packed: Packed, key: keys.PublicKey
) -> list[Path]:
    """The Sigstore bundles that `sign` wrote for an earlier statement, and may now remove.

    Raises `Refused` for one that cosign wrote, or in which another key signed these same bytes.
    """
    stale = []
    findings = Findings()
    for path, envelope in wrapped.items():
        if envelope.payload == payload or not mentions(envelope, trust.PREDICATE_TYPE):
            continue
        # cosign writes no key id.
        is_ours = any(signature.keyid for signature in envelope.signatures)
        if is_ours and (envelope.signature_of(key) or not mentions(envelope, packed.identity)):
            stale.append(path)
        else:
            findings.append(_cannot_join(envelope, packed))
    findings.refuse_if_failed()
    return stale


def _cannot_join(envelope: Envelope, packed: Packed) -> Diagnostic:
    if mentions(envelope, packed.identity):
        what = "holds another statement about this bundle"
        help = (
            "sign with the same `--receipt` as the first signer, or `--trust` their key, or delete the file"
        )
    else:
        what = "is about other bytes"
        help = "if the bundle was packed again on purpose, delete the file"
    message = f"`{envelope.place.file}` {what}, so this signature cannot join it"
    return Diagnostic("signature/stale-envelope", message, envelope.place, help)


def _write_sigstore(bundle: Path, envelope: Envelope, key: keys.PublicKey) -> Path:
    """Write this key's Sigstore bundle under the usual name, or under the key's own if that is taken."""
    path = signature_path(bundle, SIGSTORE)
    if files.exists(path):
        path = signature_path(bundle, f".key-{sigstore.key_digest(key).hex()[:16]}{SIGSTORE}")
    files.write(path, jsontext.dumps(sigstore.to_json(envelope, key)))
    return path


def _files_to_verify(packed: Packed, named: Sequence[Path]) -> Sequence[Path]:
    bundle = packed.contents.location
    paths = named or list(signature_files(bundle).values()) or [signature_path(bundle)]
    for path in paths:
        if path != files.STDIN and not files.exists(path):
            message = f"the bundle is unsigned: there is no `{files.shown(path)}`"
            help = "run `planish bundle sign`, or name a signature that is elsewhere with `--signature`"
            raise refusal("signature/missing", message, files.place(bundle), help)
    return paths


def _statement_about(
    packed: Packed, envelopes: Sequence[Envelope], trusted: Mapping[str, keys.PublicKey], threshold: int
) -> Statement:
    """The verified statement in these envelopes. Raises `Refused` unless its subject is this bundle."""
    statement = trust.verify(envelopes, trusted, threshold)
    signed = statement.subject
    actual = _subject(packed)
    # cosign names a subject after a file. The identity covers the id and the version all the same.
    if signed.identity == actual.identity:
        if signed.name == actual.name or "@" not in signed.name:
            return statement
        message = f"the bundle is `{actual.name}`, but was signed as `{clipped(signed.name)}`"
        raise refusal("signature/bundle-altered", message, statement.place)
    bundle = packed.contents.location
    if os.path.isfile(fs.long(bundle)):
        with open(bundle, "rb") as stream:
            if signed.identity == f"sha256:{file_digest(stream, 'sha256').hexdigest()}":
                what = "a statement about the zip file's digest, in place of the bundle's identity,"
                raise sigstore.unsupported(what, statement.place)
    message = f"the bundle was altered: it is not the `{clipped(signed.name)}` that was signed"
    identities = signed.identity, actual.identity
    raise Refused(Diagnostic("signature/bundle-altered", message, statement.place, None, *identities))


def _subject(packed: Packed) -> Subject:
    return Subject(f"{packed.manifest.id}@{packed.manifest.version}", packed.identity)


def _load(path: Path) -> Envelope:
    return sigstore.read(files.read(path, MAX_FILE_BYTES), files.shown(path))
