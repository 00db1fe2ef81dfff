"""Open the key that `--key` names: a file, or the URI of a key that never leaves its token or service.

securesystemslib signs with the latter. It is an extra, and is imported only for a URI.

Invariant: no message holds a secret. A URI is repeated only once it has matched a form with no room for one.
"""

from __future__ import annotations

import base64
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_pem_public_key

from toolchain.base.diagnostics import CannotRun, Diagnostic, Refused, refusal
from toolchain.bundle.signing import keys

if TYPE_CHECKING:
    from securesystemslib.signer import SSlibKey

Ask = Callable[[], bytes | None]
"""Gets a secret from the user, if it can."""
AskPin = Callable[[str], str]
"""The same for a PIN, in the shape that securesystemslib calls."""


@dataclass(frozen=True)
class Service:
    """A kind of place that keeps keys."""

    extra: str
    form: str
    """Its URIs, as the manual writes them."""
    pattern: str
    find: Callable[[re.Match[str], AskPin], tuple[str, SSlibKey]]
    """Gives the URI of the key's exact version, and its public half."""


@dataclass(frozen=True)
class KeyUri:
    service: Service
    parts: re.Match[str]

    def __str__(self) -> str:
        return self.parts.string


def locate(text: str) -> Path | KeyUri:
    """Tell a file from a URI, and check the URI's form. No service is asked."""
    scheme = keys.uri_scheme(text)
    if not scheme:
        return Path(text)
    service = SERVICES.get(scheme)
    if not service:
        message = f"the key is no file, and `{scheme}:` starts no key URI that Planish knows"
        forms = ", ".join(f"`{known.form}`" for known in SERVICES.values())
        raise refusal("key/uri", message, help=f"the forms are {forms}")
    parts = re.fullmatch(service.pattern, text, re.ASCII)
    if not parts:
        help = "a PIN or token never goes in the URI"
        raise refusal("key/uri", f"the key's URI is not of the form `{service.form}`", help=help)
    return KeyUri(service, parts)


def load(key: Path | KeyUri, passphrase: Ask, pin: Ask) -> keys.Signer:
    """Open a key. A secret is asked for only when it is needed, and only once."""
    if isinstance(key, Path):
        return keys.load_private(key, passphrase)

    @cache
    def ask_pin(_name: str) -> str:
        if secret := pin():
            return secret.decode(errors="surrogateescape")
        help = "set PLANISH_KEY_PIN, or run in a terminal to be asked"
        raise refusal("key/pin", f"`{key}` needs its PIN", help=help)

    with _explaining(key):
        from securesystemslib.signer import Signer

        exact_uri, described = key.service.find(key.parts, ask_pin)
        public = _public_key(described)
        if not keys.is_supported(public):
            raise _unsupported(str(key))
        remote = Signer.from_priv_key_uri(exact_uri, described, ask_pin)

    def sign(message: bytes) -> bytes:
        with _explaining(key):
            return bytes.fromhex(remote.sign(message).signature)

    return keys.Signer(public, sign)


def _find_in_token(uri: re.Match[str], ask_pin: AskPin) -> tuple[str, SSlibKey]:
    from securesystemslib.signer import HSMSigner

    label = uri["label"] and unquote_plus(uri["label"])
    return HSMSigner.import_(int(uri["id"]), label, ask_pin)


def _find_in_vault(uri: re.Match[str], _ask_pin: AskPin) -> tuple[str, SSlibKey]:
    """Read the public key with hvac, since `VaultSigner.import_` reads only the newest, and only Ed25519."""
    import hvac  # type: ignore[import-untyped]
    from securesystemslib.signer import SSlibKey

    # Without an address, hvac would send the token to whoever listens on a port of this machine.
    if not os.environ.get("VAULT_ADDR"):
        raise ValueError("VAULT_ADDR is not set")
    try:
        key = hvac.Client().secrets.transit.read_key(uri["name"])["data"]
    except hvac.exceptions.InvalidPath:
        raise ValueError("Vault has no such key under `transit/`") from None
    if key["type"] not in ("ecdsa-p256", "ed25519"):
        raise _unsupported(uri.string)
    version = uri["version"] or str(key["latest_version"])
    if version not in key["keys"]:
        raise ValueError(f"Vault has no version {version} of it; the newest is {key['latest_version']}")
    encoded = key["keys"][version]["public_key"]
    public = (
        Ed25519PublicKey.from_public_bytes(base64.b64decode(encoded))
        if key["type"] == "ed25519"
        else load_pem_public_key(encoded.encode())
    )
    return f"hv:{uri['name']}/{version}", SSlibKey.from_crypto(public)


def _find_in_aws(uri: re.Match[str], _ask_pin: AskPin) -> tuple[str, SSlibKey]:
    from securesystemslib.signer import AWSSigner

    return AWSSigner.import_(uri["name"])


def _find_in_google(uri: re.Match[str], _ask_pin: AskPin) -> tuple[str, SSlibKey]:
    from securesystemslib.signer import GCPSigner

    return GCPSigner.import_(uri["name"])


def _find_in_azure(uri: re.Match[str], _ask_pin: AskPin) -> tuple[str, SSlibKey]:
    from securesystemslib.signer import AzureSigner

    return AzureSigner.import_(uri["vault"], uri["name"])


SERVICES = {
    "hsm": Service(
        "hsm",
        "hsm:ID[?label=TOKEN]",
        r"hsm:(?P<id>\d+)(\?label=(?P<label>[^&;?=]+))?",
        _find_in_token,
    ),
    "hv": Service(
        "vault",
        "hv:NAME[/VERSION]",
        r"hv:(?P<name>\w[\w.-]*)(/(?P<version>[1-9]\d*))?",
        _find_in_vault,
    ),
    "awskms": Service(
        "awskms",
        "awskms:KEY",
        r"awskms:(?P<name>\w[\w:/-]*)",
        _find_in_aws,
    ),
    "gcpkms": Service(
        "gcpkms",
        "gcpkms:projects/P/locations/L/keyRings/R/cryptoKeys/K/cryptoKeyVersions/N",
        r"gcpkms:(?P<name>projects/[\w.:-]+/locations/[\w-]+/keyRings/[\w-]+"
        r"/cryptoKeys/[\w-]+/cryptoKeyVersions/\d+)",
        _find_in_google,
    ),
    "azurekms": Service(
        "azurekms",
        "azurekms://VAULT.vault.azure.net/keys/NAME",
        r"azurekms://(?P<vault>[\w-]+)\.vault\.azure\.net/keys/(?P<name>[\w-]+)",
        _find_in_azure,
    ),
}


def _public_key(described: SSlibKey) -> object:
    encoded = described.keyval["public"]
    if described.keytype == "ed25519":
        return Ed25519PublicKey.from_public_bytes(bytes.fromhex(encoded))
    return load_pem_public_key(encoded.encode())


def _unsupported(uri: str) -> Refused:
    return refusal("key/invalid", f"`{uri}` is neither a P-256 nor an Ed25519 key")


@contextmanager
def _explaining(key: KeyUri) -> Iterator[None]:
    """Turn what a service's library raises into a diagnostic.

    The libraries share no base class, and any of them may be absent, so their errors are told by name.
    """
    try:
        yield
    except Refused:
        raise
    except Exception as error:
        kind = type(error).__name__
        if kind in ("PinIncorrect", "PinInvalid", "PinLenRange"):
            help = "a token may lock itself after a few wrong tries"
            raise refusal("key/pin", f"the PIN does not open `{key}`", help=help) from None
        if kind in ("ModuleNotFoundError", "UnsupportedLibraryError"):
            message = f"`{key}` needs an extra; run `pip install 'planish[{key.service.extra}]'`"
        else:
            message = f"cannot use `{key}`: {_without_secrets(error) or kind}"
        raise CannotRun(Diagnostic("key/unavailable", message)) from None


def _without_secrets(error: Exception) -> str:
    """A library's message on one line, less the credentials that it may quote."""
    if isinstance(error, UnicodeEncodeError):
        return "the PIN or access token holds a character that cannot be sent, such as a byte order mark"
    reason = str(error)
    # HTTP libraries quote a header that they cannot send, and that is where a token goes.
    if "header value" in reason:
        return "the access token holds a line break or starts with a space"
    return " ".join(re.sub(r"//\S*@", "//", reason).split())
