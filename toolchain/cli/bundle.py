"""The `bundle` commands."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from toolchain.cli import verifying
from toolchain.cli.command import PATH, Outcome, command, directory_option
from toolchain.cli.progress import progress_line

if TYPE_CHECKING:
    from toolchain.base.diagnostics import Findings
    from toolchain.bundle.integrity import Packed
    from toolchain.bundle.signing.keys import Signer
    from toolchain.bundle.signing.requirements import Claim
    from toolchain.bundle.signing.signatures import Verified

PASSPHRASE = "PLANISH_KEY_PASSPHRASE"
PIN = "PLANISH_KEY_PIN"
PUBLIC_SUFFIXES = (".pub", ".pem")
# It stays text, because a `Path` would drop a slash from the `//` of a URI.
KEY = click.Path(allow_dash=True, readable=False)


@command(gates=True)
@click.argument("folders", metavar="[DIR]...", nargs=-1, type=PATH)
@click.option("--out", type=PATH, metavar="DIR", help="Where to write. The default is dist/ in the project.")
def pack(findings: Findings, folders: tuple[Path, ...], out: Path | None) -> Outcome:
    """Write ID-VERSION/ and ID-VERSION.zip."""
    from toolchain.project.pack import pack

    with progress_line("packing") as progress:
        releases = pack(folders, out, findings, progress)
    packed = [
        {**vars(release), "folder": release.folder.as_posix(), "zip": release.zip.as_posix()}
        for release in releases
    ]
    only = {"identity": releases[0].identity} if len(releases) == 1 else {}
    lines = [f"{release.identity}  {release.zip.as_posix()}" for release in releases]
    return Outcome({"bundles": packed, **only}, lines)


@command("id")
@click.argument("path", type=PATH)
def identify(findings: Findings, path: Path) -> Outcome:
    """Print the identity of a bundle that passes."""
    about = _about(_admit(path, findings))
    return Outcome(about, about["identity"])


@command(gates=True)
@click.argument("path", type=PATH)
def check(findings: Findings, path: Path) -> Outcome:
    """Check a packed folder or zip, with no side effects."""
    about = _about(_admit(path, findings))
    return Outcome(about, "{id} {version} is whole: {identity}".format_map(about))


@command(gates=True)
@click.argument("path", type=PATH)
@click.argument("store", type=PATH)
@verifying.options(key_required=False)
def stage(findings: Findings, path: Path, store: Path, **options: Any) -> Outcome:
    """Put a bundle and its signatures into a store.

    With --key it first verifies them, as `verify` does.
    """
    from toolchain.bundle.admission import admit_components
    from toolchain.bundle.integrity import open_bundle
    from toolchain.bundle.signing import copies, signatures
    from toolchain.bundle.store import stage

    demands = verifying.Demands(**options)
    if demands.keys and (path.suffix in PUBLIC_SUFFIXES or store.suffix in PUBLIC_SUFFIXES):
        raise click.UsageError("name the bundle and the store first, and then `--key` with the keys")
    with progress_line("staging") as progress, open_bundle(path, progress) as packed:
        admit_components(packed, findings)
        if demands.keys:
            verified, claim = demands.check(packed, demands.signature_files, findings)
            contents = verified.contents
            about, lines = _verified(packed, verified, claim)
        else:
            contents = signatures.read_files(
                demands.signature_files or signatures.signature_files(path).values()
            )
            about = _about(packed)
            lines = []
        staged = stage(packed, copies.to_carry(packed, contents, findings), store, progress)
    if demands.keys:
        demands.check_copy(packed, staged.path)
    place = staged.path.as_posix()
    kept = [each.as_posix() for each in staged.signed]
    state = "staged" if staged.new else "already staged, and intact"
    lines += [f"{state}: {place}", *(f"kept {each}" for each in kept)]
    return Outcome({**about, "path": place, "new": staged.new, "kept": kept}, lines)


@command()
@click.argument("name", type=PATH)
@click.option(
    "--algorithm", "--type", type=click.Choice(["p256", "ed25519"]), default="p256", show_default=True
)
@click.option("--encrypt", is_flag=True, help=f"Ask for a passphrase. One in {PASSPHRASE} is always used.")
def keygen(findings: Findings, name: Path, algorithm: str, encrypt: bool) -> Outcome:
    """Write a private NAME.key and its public NAME.pub."""
    from toolchain.bundle.signing import keys

    passphrase = _passphrase(confirm=True) if encrypt or os.environ.get(PASSPHRASE) else None
    if encrypt and not passphrase:
        raise click.UsageError(f"`--encrypt` needs a terminal to ask on, or {PASSPHRASE}")
    private, public, id = keys.generate(name, algorithm, passphrase, findings)
    # `generate` warns only when it keeps a private key that was already there.
    verb = "kept" if findings else "wrote"
    text = [f"{verb} {private}, which stays secret", f"wrote {public}, {id}"]
    return Outcome({"private": private.as_posix(), "public": public.as_posix(), "keyid": id}, text)


@command()
@click.argument("key", type=click.Path(path_type=Path, exists=True, dir_okay=False))
def encrypt(findings: Findings, key: Path) -> Outcome:
    """Encrypt a key file, or strengthen an older one."""
    from toolchain.bundle.signing import keys

    if not key.is_file():
        raise click.UsageError("`encrypt` rewrites the key in place, so it must be a regular file")
    passphrase = _passphrase(confirm=True)
    if not passphrase:
        raise click.UsageError(f"`encrypt` needs a terminal to ask on, or {PASSPHRASE}")
    id = keys.encrypt(key, passphrase)
    return Outcome({"private": key.as_posix(), "keyid": id}, f"encrypted {key}, {id}")


@command()
@click.argument("key", type=KEY)
def pubkey(findings: Findings, key: str) -> Outcome:
    """Print the public half of a key file or URI."""
    from toolchain.bundle.signing import keys

    public = _signer(key).public
    pem = keys.public_pem(public).decode()
    return Outcome({"pem": pem, "keyid": keys.key_id(public)}, pem.splitlines())


@command()
@click.argument("path", type=PATH)
@click.option(
    "--key",
    required=True,
    type=KEY,
    metavar="KEY",
    help="The private key: a file, - for standard input, or the URI of a key in an HSM, Vault or a KMS.",
)
@click.option("--receipt", type=PATH, metavar="DIR", help="Bind this receipt into the signed statement.")
@click.option(
    "--trust",
    multiple=True,
    type=PATH,
    metavar="PUB",
    help="Sign the statement that this public key signed, once it verifies. It may be repeated.",
)
def sign(findings: Findings, path: Path, key: str, receipt: Path | None, trust: tuple[Path, ...]) -> Outcome:
    """Sign a bundle's identity.

    This writes PATH.sig.json and PATH.sigstore.json.
    """
    from toolchain.base.diagnostics import counted
    from toolchain.bundle.signing import evidence, keys, requirements, signatures
    from toolchain.cli.evidence import describe_cleanness

    if receipt and trust:
        raise click.UsageError("give `--receipt` to make a statement, or `--trust` to sign one that is there")
    private = _signer(key)
    packed = _admit(path, findings)
    if trust:
        statement = signatures.verify(packed, signatures.load_trusted(trust), findings).statement
        payload, predicate = statement.payload, statement.predicate
    else:
        predicate = evidence.predicate_for(packed, receipt) if receipt else {}
        payload = signatures.new_payload(packed, predicate or None)
    claim = requirements.claim_in(predicate)
    signed = signatures.sign(packed, private, payload)
    about = {
        **_about(packed),
        "signature": signed.envelope.as_posix(),
        "sigstore": signed.sigstore.as_posix(),
        "removed": [each.as_posix() for each in signed.removed],
        "keyid": keys.key_id(private.public),
    }
    lines = [
        "signed {id} {version}: {identity}".format_map(about),
        f"{about['signature']} holds {counted(signed.count, 'signature')}",
        f"{about['sigstore']} holds this one as a Sigstore bundle",
        *(f"removed {each}, which held an earlier statement" for each in about["removed"]),
        *(describe_cleanness(claim) if claim else ()),
    ]
    return Outcome(about, lines)


@command(gates=True)
@click.argument("path", type=PATH)
@verifying.options(key_required=True)
def verify(findings: Findings, path: Path, **options: Any) -> Outcome:
    """Check a bundle and its signatures."""
    if path.suffix in PUBLIC_SUFFIXES:
        raise click.UsageError("name the bundle first, and then `--key` with the keys")
    demands = verifying.Demands(**options)
    packed = _admit(path, findings)
    verified, claim = demands.check(packed, demands.signature_files, findings)
    return Outcome(*_verified(packed, verified, claim))


bundle = click.Group(
    "bundle",
    [pack, identify, check, stage, keygen, encrypt, pubkey, sign, verify],
    params=[directory_option()],
    help="Pack, check and sign bundles.",
)


def _admit(path: Path, findings: Findings) -> Packed:
    from toolchain.bundle.admission import admit

    with progress_line("hashing") as progress:
        return admit(path, findings, progress)


def _about(packed: Packed) -> dict[str, str]:
    return {"id": packed.manifest.id, "version": packed.manifest.version, "identity": packed.identity}


def _verified(packed: Packed, verified: Verified, claim: Claim | None) -> tuple[dict[str, Any], list[str]]:
    """Describe a bundle that verified, as JSON and as lines of text."""
    from toolchain.cli.evidence import describe_claim

    signers = [{"keyid": keyid, "key": file.as_posix()} for keyid, file in verified.signers.items()]
    about = _about(packed)
    lines = ["verified {id} {version}: {identity}".format_map(about)]
    lines += ["signed by {key} ({keyid})".format_map(signer) for signer in signers]
    keys_of_claim, lines_of_claim = describe_claim(claim)
    return {**about, "signers": signers, **keys_of_claim}, lines + lines_of_claim


def _signer(key: str) -> Signer:
    from toolchain.bundle.signing import signers

    return signers.load(signers.locate(key), _passphrase, lambda: _secret(PIN, "PIN"))


def _passphrase(*, confirm: bool = False) -> bytes | None:
    return _secret(PASSPHRASE, "Passphrase", confirm=confirm)


def _secret(variable: str, prompt: str, *, confirm: bool = False) -> bytes | None:
    """A secret from the environment, or else from the terminal if there is one."""
    text = os.environ.get(variable)
    if not text and sys.stderr.isatty():
        text = click.prompt(prompt, hide_input=True, confirmation_prompt=confirm, err=True)
    return text.encode(errors="surrogateescape") if text else None
