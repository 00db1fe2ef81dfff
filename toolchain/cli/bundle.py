"""The `bundle` commands."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from toolchain.cli.command import PATH, Outcome, command, directory_option
from toolchain.cli.progress import progress_line

if TYPE_CHECKING:
    from toolchain.base.diagnostics import Findings
    from toolchain.bundle.integrity import Packed
    from toolchain.bundle.signing.keys import Signer

PASSPHRASE = "PLANISH_KEY_PASSPHRASE"
PIN = "PLANISH_KEY_PIN"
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


@command()
@click.argument("path", type=PATH)
@click.argument("store", type=PATH)
def stage(findings: Findings, path: Path, store: Path) -> Outcome:
    """Put a bundle into an immutable store."""
    from toolchain.bundle.admission import admit_components
    from toolchain.bundle.integrity import open_bundle
    from toolchain.bundle.signing import copies, signatures
    from toolchain.bundle.store import stage

    with progress_line("staging") as progress, open_bundle(path, progress) as packed:
        admit_components(packed, findings)
        contents = signatures.read_files(signatures.signature_files(path).values())
        staged = stage(packed, copies.to_carry(packed, contents, findings), store, progress)
    about = {**_about(packed), "path": staged.path.as_posix(), "new": staged.new}
    state = "staged" if staged.new else "already staged, and intact"
    kept = [each.as_posix() for each in staged.signed]
    lines = [f"{state}: {staged.path.as_posix()}", *(f"kept {each}" for each in kept)]
    return Outcome({**about, "kept": kept}, lines)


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
    """Sign a bundle's identity into PATH.sig.json and PATH.sigstore.json."""
    from toolchain.base.diagnostics import counted
    from toolchain.bundle.signing import evidence, keys, signatures

    if receipt and trust:
        raise click.UsageError("give `--receipt` to make a statement, or `--trust` to sign one that is there")
    private = _signer(key)
    packed = _admit(path, findings)
    if trust:
        payload = signatures.verify(packed, trust, findings).statement.payload
    else:
        payload = signatures.new_payload(packed, evidence.predicate_for(packed, receipt) if receipt else None)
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
    ]
    return Outcome(about, lines)


@command(gates=True)
@click.argument("path", type=PATH)
@click.argument("more_keys", metavar="", nargs=-1, type=PATH)
@click.option(
    "--key",
    "keys",
    required=True,
    multiple=True,
    type=PATH,
    metavar="PUB...",
    help="The trusted public keys.",
)
@click.option(
    "--threshold",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="How many distinct keys must have signed.",
)
@click.option("--id", metavar="ID", help="The id that the bundle must have.")
@click.option("--version", metavar="V", help="The version that the bundle must have.")
@click.option(
    "--signature",
    "signature_files",
    multiple=True,
    type=PATH,
    metavar="FILE",
    help="An envelope or a Sigstore bundle to read, in place of those beside PATH. It may be repeated.",
)
@click.option(
    "--require-task",
    "required_tasks",
    multiple=True,
    metavar="NAME",
    help="A task that must have passed on what was packed. It may be repeated.",
)
@click.option("--require-clean", is_flag=True, help="Every packed source must come from the signed commit.")
def verify(
    findings: Findings,
    path: Path,
    more_keys: tuple[Path, ...],
    keys: tuple[Path, ...],
    threshold: int,
    id: str | None,
    version: str | None,
    signature_files: tuple[Path, ...],
    required_tasks: tuple[str, ...],
    require_clean: bool,
) -> Outcome:
    """Check a bundle and its signatures."""
    from toolchain.bundle.signing import requirements, signatures
    from toolchain.cli.evidence import describe_claim

    if path.suffix in (".pub", ".pem"):
        raise click.UsageError("name the bundle first, and then `--key` with the keys")
    packed = _admit(path, findings)
    verified = signatures.verify(packed, [*keys, *more_keys], findings, threshold, signature_files)
    signatures.expect(packed, id, version)
    claim = requirements.require(verified.statement, required_tasks, require_clean)
    signers = [{"keyid": keyid, "key": file.as_posix()} for keyid, file in verified.signers.items()]
    about = _about(packed)
    lines = ["verified {id} {version}: {identity}".format_map(about)]
    lines += ["signed by {key} ({keyid})".format_map(signer) for signer in signers]
    keys_of_claim, lines_of_claim = describe_claim(claim)
    return Outcome({**about, "signers": signers, **keys_of_claim}, lines + lines_of_claim)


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
