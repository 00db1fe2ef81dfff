"""Keep private keys out of a bundle."""

import re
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


def without_keys(chunks: Iterator[bytes], source: Path) -> Iterator[bytes]:
    """The same chunks. Raises `Refused` before one that holds a key in PEM, UTF-16 PEM or DER."""
    tail, wide = b"", False
    for chunk in chunks:
        wide = wide or (not tail and chunk.startswith((b"\xff\xfe", b"\xfe\xff")))
        text = tail + chunk
        if _PEM.search(text.replace(b"\0", b"") if wide else text) or (not tail and _DER.match(chunk)):
            message = f"`{files.shown(source)}` holds a private key, which is never packed"
            help = "move the key out of the bundle"
            raise refusal("package/private-key", message, files.place(source), help)
        tail = text[-600:]
        yield chunk
