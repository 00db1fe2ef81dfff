"""Write the files of a bundle's folder, for a pack and for the store."""

import os
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from toolchain.base import fs


def copy(chunks: Iterable[bytes], folder: Path, path: str) -> tuple[str, int]:
    """Write a new file into a bundle's folder. Returns its digest and size."""
    target = fs.long(os.path.join(folder, os.fsdecode(path.encode())))
    if not os.path.isdir(parent := os.path.dirname(target)):
        os.makedirs(parent)
    digest = sha256()
    size = 0
    with open(target, "xb") as stream:
        for chunk in chunks:
            digest.update(chunk)
            size += stream.write(chunk)
    return digest.hexdigest(), size
