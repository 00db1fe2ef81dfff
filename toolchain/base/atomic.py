"""The one way to write a file: into a hidden draft beside it, which then takes its name.

A killed run may leave a draft behind, but never half a file.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress

from toolchain.base import fs, permissions

_PREFIX = ".planish-"
_SUFFIX = ".tmp"
DRAFTS = f"{_PREFIX}*{_SUFFIX}"
"""A glob for the names of drafts."""


def write(
    path: str,
    chunks: Iterable[bytes],
    mode: int = 0o666,
    *,
    exact_mode: bool = False,
    durable: bool = False,
    last_look: Callable[[], None] = lambda: None,
) -> None:
    """Replace the file at `path`. If `chunks` raises, or `last_look` just before the rename, nothing changes.

    The umask applies to `mode`, unless it is exact. A durable file is synced to disk.
    """
    draft = fs.long(draft_beside(path))
    with _drafting(draft, path):
        _fill(draft, chunks, mode, durable)
        if exact_mode:
            os.chmod(draft, mode)
        last_look()
        fs.replace(draft, path)
    if durable:
        _sync_name(path)


def create(path: str, chunks: Iterable[bytes], mode: int = 0o666) -> None:
    """Make a file that must not exist yet. It has its mode from its first moment, and is synced to disk."""
    # With the suffix, whatever keeps `*.key` out of git also covers the draft that a killed run leaves.
    draft = fs.long(draft_beside(path) + os.path.splitext(path)[1])
    with _drafting(draft, path):
        _fill(draft, chunks, mode, durable=True)
        # Windows' rename never replaces a file, and works on FAT, which has no hard links.
        (fs.rename if os.name == "nt" else os.link)(draft, path)
    _sync_name(path)


def draft_beside(path: str) -> str:
    """An unused, hidden name beside `path`, from which a rename is atomic."""
    return os.path.join(os.path.dirname(path), f"{_PREFIX}{os.urandom(6).hex()}{_SUFFIX}")


def is_draft(name: str) -> bool:
    return name.startswith(_PREFIX) and name.endswith(_SUFFIX)


def _fill(draft: str, chunks: Iterable[bytes], mode: int, durable: bool) -> None:
    folder = os.path.dirname(draft)
    if folder and not os.path.isdir(folder):
        os.makedirs(folder, exist_ok=True)
    with open(draft, "xb", opener=lambda name, flags: permissions.create(name, flags, mode)) as stream:
        stream.writelines(chunks)
        if durable:
            stream.flush()
            os.fsync(stream.fileno())


def _sync_name(path: str) -> None:
    """Sync the folder that names a file. Windows and some network drives cannot, which is no error."""
    with suppress(OSError):
        folder = os.open(os.path.dirname(path) or os.curdir, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


@contextmanager
def _drafting(draft: str, path: str) -> Iterator[None]:
    """Remove the draft afterwards, and make an error about it name the file that was meant."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, draft):
            raise OSError(error.errno, error.strerror, path) from error
        raise
    finally:
        with suppress(OSError):
            fs.unlink(draft)
