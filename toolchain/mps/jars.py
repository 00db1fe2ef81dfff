"""Read files that may lie in a jar, as a packaged module's do. Nothing is unpacked.

A member's path goes on from the jar's own: `risk-src.jar/module/risk.mpl`.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from toolchain.base import files
from toolchain.base.diagnostics import Refused, refusal

if TYPE_CHECKING:
    from zipfile import ZipFile

SUFFIX = ".jar"


def holding(path: Path) -> Path | None:
    """The jar that a path names or leads into, if any."""
    if SUFFIX not in str(path):
        return None
    return next((step for step in (path, *path.parents) if step.suffix == SUFFIX and step.is_file()), None)


def read(path: Path) -> bytes:
    """The bytes of a file, in a jar or not."""
    if not (jar := holding(path)):
        return files.read(path)
    with _opened(jar) as archive:
        member = archive.getinfo(path.relative_to(jar).as_posix())
        if member.file_size > files.MAX_BYTES:
            raise _refusal(jar, f"`{member.filename}` is larger than {files.MAX_BYTES // files.MIB} MiB")
        return archive.read(member)


def names_in(folder: Path) -> list[str]:
    """The names in a folder, in a jar or not."""
    if jar := holding(folder):
        return [path.name for path in members(jar) if path.parent == folder]
    return os.listdir(folder)


def members(jar: Path) -> list[Path]:
    """The files in a jar."""
    with _opened(jar) as archive:
        names = sorted(name for name in archive.namelist() if not name.endswith("/"))
    if any(name.endswith(".mpb") for name in names):
        raise _refusal(jar, "its models are in MPS's binary persistence")
    return [jar / name.lstrip("/") for name in names]


@contextmanager
def _opened(jar: Path) -> Iterator["ZipFile"]:
    import zipfile
    import zlib

    try:
        with zipfile.ZipFile(jar) as archive:
            yield archive
    # `zipfile` raises `RuntimeError` for an encrypted member, and for a method that it does not know.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise _refusal(jar, str(error)) from None


def _refusal(jar: Path, fault: str) -> Refused:
    help = "name the module's `-src.jar`, which holds its descriptor and its models as XML"
    return refusal("mps/archive", f"`{files.shown(jar)}` cannot be read: {fault}", files.place(jar), help)
