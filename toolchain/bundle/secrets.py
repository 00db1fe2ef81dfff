"""Keep private keys out of a bundle."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from pathlib import Path

from toolchain.base import files
from toolchain.base.diagnostics import refusal

# The header alone is also in programs that handle keys, so some of a body must follow.
_PEM = re.compile(
    rb"PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])++(?:[\w-]++: [^\r\n]*+\s++){0,8}+[A-Za-z0-9+/]{40}"
)
# PKCS#8, SEC 1 and PKCS#1 all open a sequence with a version of 0 or 1.
_DER = re.compile(
    rb"\x30(?:[\x20-\x7f]|\x81.|\x82..)\x02\x01(?:[\x00\x01]\x30.\x06|\x01\x04|\x00\x02\x82)", re.DOTALL
)
# This much of a chunk is searched again with the next one, in case a key starts at its end.
_OVERLAP_BYTES = 600


def without_keys(chunks: Iterator[bytes], source: Path) -> Iterator[bytes]:
    """Pass the chunks on. Raises `Refused` before one that holds a key in PEM, UTF-16 PEM or DER."""
    tail = b""
    is_utf16 = False
    for chunk in chunks:
        is_first = not tail
        if is_first:
            is_utf16 = chunk.startswith((BOM_UTF16_LE, BOM_UTF16_BE))
        text = tail + chunk
        narrow = text.replace(b"\0", b"") if is_utf16 else text
        if _PEM.search(narrow) or (is_first and _DER.match(chunk)):
            message = f"`{files.shown(source)}` holds a private key, which is never packed"
            help = "move the key out of the bundle"
            raise refusal("package/private-key", message, files.place(source), help)
        tail = text[-_OVERLAP_BYTES:]
        yield chunk
