"""Tell whether some bytes hold a private key.

A key is known by its body, not by the quotes, escapes, comment signs or tags around its lines. A header
alone is no key, since programs and manuals that deal with keys have one too.
"""

import re
from base64 import b64decode
from itertools import pairwise

SPAN = 16 * 1024
"""A key is known within this many bytes of its start."""

_HEADER = re.compile(rb"BEGIN[ A-Z0-9%+]{1,40}?(?:PRIVATE|SECRET)(?: |%20|\+)KEY(?: BLOCK)?")
_NEXT_MARKER = re.compile(rb"- ?(?:BEGIN|(?P<footer>END))\b")
_ARMOR_FIELD = re.compile(
    rb"Proc-Type: ?4,ENCRYPTED|DEK-Info: ?[\w-]+,[0-9A-F]{16,32}|(?:Version|Comment|Charset): .{0,80}"
)
# A character as the strings of most languages, XML and URLs escape it.
_ESCAPE = re.compile(
    rb"(?:\\++(?:u00|x)|&(?:amp;)?#x0*|%)(?P<hex>[0-9a-fA-F]{2}|[aAdD](?=;));?"
    rb"|&(?:amp;)?#(?P<decimal>\d{1,3});|\\++(?P<slash>/)|[\\`]++[nrt]"
)
_BASE64_RUN = re.compile(rb"[A-Za-z0-9+/]{16,}")
# The body of an Ed25519 key is the shortest.
_SHORTEST_BODY = 64

# PKCS#8, SEC 1 and PKCS#1 all open a sequence with a version of 0 or 1.
_SEQUENCE = rb"\x30(?P<size>[\x20-\x7f]|\x81.|\x82..)"
_DER = re.compile(_SEQUENCE + rb"\x02\x01(?:[\x00\x01]\x30.\x06|\x01\x04|\x00\x02[\x81\x82])", re.DOTALL)
_DER_IN_BASE64 = re.compile(rb"M(?:[C-H].CAQ[AE]|I[GH].AgE[AB]|II..[AQgw]IBA[AD])")
# This starts with `-----BEGIN`, as a whole PEM file does in a Kubernetes secret.
_PEM_IN_BASE64 = re.compile(rb"LS0tLS1CRUdJTi")
_PKCS = rb"\x2a\x86\x48\x86\xf7\x0d\x01"
_ENCRYPTED_DER = re.compile(_SEQUENCE + rb"\x30\x81?.\x06." + _PKCS + rb"(?:\x05|\x0c\x01)", re.DOTALL)
_PKCS12 = re.compile(_SEQUENCE + rb"\x02\x01\x03\x30.*" + _PKCS + rb"\x0c\x0a\x01[\x01\x02]", re.DOTALL)
# A secret-key packet has a size, the version 4, a date and an algorithm.
_PGP = re.compile(rb"[\x94\x95\xc5]..?\x04....(?:[\x01\x11][\x04-\x10]\0|[\x13\x16].\x2b)", re.DOTALL)
# Each has a word that is quick to search for, and a pattern for the secret.
_OTHER_TEXTS = {
    b"kty": re.compile(rb"""\bd\\*["']?\s*:\s*\\*["'][\w-]{43}"""),  # JWK
    b"Private-Lines: ": re.compile(rb"Private-Lines: \d+(?:\W|\\[rn])+[A-Za-z0-9+/]{40}"),  # PuTTY
    b"AGE-SECRET-KEY-1": re.compile(rb"AGE-SECRET-KEY-1[0-9A-Z]{58}"),
}


def is_binary_key(start: bytes) -> bool:
    """Tell whether a file that starts with these bytes is a key in a binary format."""
    return any(pattern.match(start) for pattern in (_DER, _ENCRYPTED_DER, _PKCS12, _PGP))


def has_pem_key(content: bytes) -> bool:
    """Tell whether there is a key under a header, as PEM, OpenSSH, PGP and cosign write one."""
    return any(_is_body(content[found.end() : found.end() + SPAN]) for found in _HEADER.finditer(content))


def has_headless_key(text: bytes) -> bool:
    """Tell whether a text has a key that is under no such header."""
    return (
        any(_is_whole_der(_decoded(text, found.start())) for found in _DER_IN_BASE64.finditer(text))
        or any(has_pem_key(_decoded(text, found.start())) for found in _PEM_IN_BASE64.finditer(text))
        or any(word in text and secret.search(text) for word, secret in _OTHER_TEXTS.items())
    )


def _is_body(after: bytes) -> bool:
    """Tell whether the bytes after a header are the body of a key."""
    marker = _NEXT_MARKER.search(after)
    section = _ARMOR_FIELD.sub(b"", _unescaped(after[: marker.start()] if marker else after))
    lines = _BASE64_RUN.findall(section)
    if marker and marker["footer"]:
        # Words such as `append` may stand between the lines, but most of the section must be body.
        body = b"".join(lines)
        is_placed = 2 * len(body) > len(re.sub(rb"[^A-Za-z0-9]", b"", section))
    else:
        body = b"".join(lines)[: 4 * _SHORTEST_BODY]
        is_placed = bool(lines) and not re.search(rb"[A-Za-z0-9]", section.partition(lines[0])[0])
    is_abridged = len(body) < 3 * _SHORTEST_BODY and (b"..." in section or "…".encode() in section)
    return is_placed and not is_abridged and len(body) >= _SHORTEST_BODY and _looks_random(body)


def _looks_random(body: bytes) -> bool:
    """Tell base64 from the names, digests and alphabets that a program keeps beside a header."""
    capitals = [letter.isupper() for letter in body.decode()]
    changes = sum(one != other for one, other in pairwise(capitals))
    return min(sum(capitals), changes) > len(body) / 5 and body != body.upper()


def _is_whole_der(content: bytes) -> bool:
    """Tell a key in DER from the first line of one, which manuals quote."""
    if not (key := _DER.match(content)):
        return False
    size = int.from_bytes(key["size"][1:] or key["size"])
    # A last line that is too short for `_BASE64_RUN` is missing from `content`.
    return len(content) >= size - 10


def _decoded(text: bytes, start: int) -> bytes:
    """Decode the base64 from `start` on, whatever stands between its lines."""
    joined = b"".join(_BASE64_RUN.findall(_unescaped(text[start : start + SPAN])))
    return b64decode(joined[: len(joined) // 4 * 4])


def _unescaped(text: bytes) -> bytes:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[bytes]) -> bytes:
    if escape["hex"]:
        return chr(int(escape["hex"], 16)).encode()
    if escape["decimal"]:
        return chr(int(escape["decimal"])).encode()
    return escape["slash"] or b"\n"
