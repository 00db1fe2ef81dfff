"""Carry a bundle's signature files to a copy of it, which may have some already. No signature is lost."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toolchain.base import files
from toolchain.base.diagnostics import NOWHERE, Findings, Refused
from toolchain.bundle.integrity import Packed
from toolchain.bundle.signing import dsse, signatures
from toolchain.bundle.signing.signatures import ALSO, ENVELOPE, SIGSTORE
from toolchain.formats import jsontext


class SignatureFile(NamedTuple):
    suffix: str
    """What follows the bundle's name, unless another file has that."""
    content: bytes


def to_carry(packed: Packed, contents: Mapping[Path, bytes], findings: Findings) -> list[SignatureFile]:
    """Choose the files that a copy should get. Raises `Refused` for a damaged one.

    A file about other bytes is left out with a warning. An unsupported one is kept for other verifiers.
    """
    envelopes = signatures.read_supported(contents, Findings())
    suffixes = {path: suffix for suffix, path in signatures.signature_files(packed.contents.location).items()}
    carried = []
    for path, content in contents.items():
        if path in envelopes and not signatures.mentions(envelopes[path], packed.identity):
            message = "this file is not about this bundle's identity, so it was not kept"
            findings.warn("signature/ignored", message, files.place(path))
        elif _bare_envelope(content):
            carried.append(SignatureFile(ENVELOPE, content))
        else:
            suffix = suffixes.get(path, "")
            carried.append(SignatureFile(suffix if suffix.endswith(SIGSTORE) else SIGSTORE, content))
    return carried


def add(bundle: Path, carried: Iterable[SignatureFile]) -> list[Path]:
    """Put the signatures of these files beside `bundle`, and return the files that gained any."""
    held = signatures.read_files(signatures.signature_files(bundle).values())
    written = []
    for file in carried:
        if file.content not in held.values():
            path, content = _placed(bundle, file, held)
            held[path] = content
            if files.write(path, content):
                written.append(path)
    return list(dict.fromkeys(written))


def _placed(bundle: Path, file: SignatureFile, held: Mapping[Path, bytes]) -> tuple[Path, bytes]:
    """Choose where a file's signatures go, and give the new content of that place."""
    if file.suffix == ENVELOPE:
        for path, content in held.items():
            if joined := _joined(content, file.content):
                return path, joined
    path = signatures.signature_path(bundle, file.suffix)
    if path in held:
        kind = ENVELOPE if file.suffix == ENVELOPE else SIGSTORE
        path = signatures.signature_path(bundle, f"{ALSO}{files.digest(file.content)[:16]}{kind}")
    return path, file.content


def _joined(ours: bytes, theirs: bytes) -> bytes | None:
    """One envelope with the signatures of both, if they hold the same statement and fit in one file."""
    old = _bare_envelope(ours)
    new = _bare_envelope(theirs)
    if not old or not new or old.payload != new.payload:
        return None
    further = [signature for signature in new.signatures if signature not in old.signatures]
    if not further:
        return ours
    envelope = replace(old, signatures=(*old.signatures, *further))
    content = jsontext.dumps(dsse.to_json(envelope))
    fits = len(envelope.signatures) <= dsse.MAX_SIGNATURES and len(content) <= signatures.MAX_FILE_BYTES
    return content if fits else None


def _bare_envelope(content: bytes) -> dsse.Envelope | None:
    with suppress(Refused):
        return dsse.read(jsontext.Document(content).value, NOWHERE)
    return None
