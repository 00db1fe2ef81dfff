"""Read files that may lie in a jar, as a packaged module's do. Nothing is unpacked.

A member's path goes on from the jar's own: `risk-src.jar/module/risk.mpl`.
"""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from functools import cached_property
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
    with _opened(jar) as opened:
        member = opened.archive.getinfo(path.relative_to(jar).as_posix())
        if member.file_size > files.MAX_BYTES:
            raise _refusal(jar, f"`{member.filename}` is larger than {files.MAX_BYTES // files.MIB} MiB")
        return opened.archive.read(member)


def names_in(folder: Path) -> list[str]:
    """The names in a folder, in a jar or not."""
    if jar := holding(folder):
        with _opened(jar) as opened:
            return opened.names_by_folder.get(folder, [])
    return os.listdir(folder)


def members(jar: Path) -> list[Path]:
    """The files in a jar."""
    with _opened(jar) as opened:
        return opened.members


@contextmanager
def kept_open() -> Iterator[None]:
    """Open each jar only once within the block. Opening one reads the list of all that it holds."""
    with ExitStack() as stack:
        stack.callback(_kept.reset, _kept.set((stack, {})))
        yield


class _Jar:
    def __init__(self, path: Path, archive: "ZipFile") -> None:
        self.path = path
        self.archive = archive

    @cached_property
    def members(self) -> list[Path]:
        names = sorted(name for name in self.archive.namelist() if not name.endswith("/"))
        if any(name.endswith(".mpb") for name in names):
            raise _refusal(self.path, "its models are in MPS's binary persistence")
        return [self.path / name.lstrip("/") for name in names]

    @cached_property
    def names_by_folder(self) -> dict[Path, list[str]]:
        names: dict[Path, list[str]] = {}
        for path in self.members:
            names.setdefault(path.parent, []).append(path.name)
        return names


# Within `kept_open`: what closes the jars, and those that are open.
_kept: ContextVar[tuple[ExitStack, dict[Path, _Jar]]] = ContextVar("kept")


@contextmanager
def _opened(jar: Path) -> Iterator[_Jar]:
    import zipfile
    import zlib

    try:
        with ExitStack() as own:
            stack, jars = _kept.get((own, dict[Path, _Jar]()))
            if jar not in jars:
                jars[jar] = _Jar(jar, stack.enter_context(zipfile.ZipFile(jar)))
            yield jars[jar]
    # `zipfile` raises `RuntimeError` for an encrypted member, and for a method that it does not know.
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise _refusal(jar, str(error)) from None


def _refusal(jar: Path, fault: str) -> Refused:
    help = "name the module's `-src.jar`, which holds its descriptor and its models as XML"
    return refusal("mps/archive", f"`{files.shown(jar)}` cannot be read: {fault}", files.place(jar), help)
