"""Bring a path to a wanted state, from bytes that are checked on the way."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from toolchain.base import atomic, fs
from toolchain.tasks.state.disk import CHUNK
from toolchain.tasks.state.states import State

Source = Callable[[str, State], str]
"""Where the bytes of a file can be read, given its path and its state."""


class WrongBytes(ValueError):
    """A source does not hold the bytes that it was meant to."""


def place(path: str, state: State, source: str, mode: int | None = None) -> None:
    """Put a file or a link at `path`. Raises `WrongBytes`, and then changes no file.

    With no mode, the file gets the usual one.
    """
    if fs.is_folder(path):
        for folder, _ in reversed(list(fs.walk(path))):
            fs.rmdir(folder)
    if state.is_link:
        with suppress(FileNotFoundError):
            fs.unlink(path)
        os.makedirs(fs.long(os.path.dirname(path)), exist_ok=True)
        fs.symlink(state.content, path)
    elif os.path.isfile(fs.long(source)) and os.access(fs.long(source), os.R_OK):
        usual = 0o777 if state.executable else 0o666
        chunks = verified(file_chunks(source), state.content)
        atomic.write(path, chunks, usual if mode is None else mode, exact_mode=mode is not None)
    else:
        raise WrongBytes(f"the bytes for {path} are gone")


def file_chunks(path: str) -> Iterator[bytes]:
    with open(fs.open_to_read(path), "rb", buffering=0) as stream:
        while chunk := stream.read(CHUNK):
            yield chunk


def verified(chunks: Iterable[bytes], digest: str) -> Iterator[bytes]:
    """Hand on the chunks, and raise `WrongBytes` after the last unless they have this digest."""
    seen = sha256()
    for chunk in chunks:
        seen.update(chunk)
        yield chunk
    if seen.hexdigest() != digest:
        raise WrongBytes(f"the bytes do not have the digest {digest}")
