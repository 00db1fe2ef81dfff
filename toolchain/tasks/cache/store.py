"""The content-addressed store, laid out as Bazel's HTTP cache is: `ac/KEY` and `cas/SHA256`.

Every file arrives by a rename and is verified when it is read, so a killed run, a full
disk or a damaged file costs a rerun and nothing else. An entry is written last.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import file_digest, sha256
from io import FileIO
from zlib import crc32

from toolchain.base import atomic, fs
from toolchain.tasks.cache.entry import Entry, Result, decode_entry, decode_results
from toolchain.tasks.cache.key import Parts
from toolchain.tasks.state.placing import verified
from toolchain.tasks.state.states import State


class Store:
    """Reading never fails. Writing raises `OSError`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder

    def entry(self, key: str) -> Entry | None:
        return decode_entry(key, _read(self._entry_path(key)))

    def results(self, key: str) -> list[Result]:
        return decode_results(key, _read(self._entry_path(key)))

    def checksum(self, key: str) -> int:
        """A number that changes with what is stored under the key."""
        return crc32(_read(self._entry_path(key)))

    def add(self, key: str, parts: Parts, result: Result) -> None:
        entry = Entry(parts, self.results(key)).with_result(result)
        atomic.write(self._entry_path(key), [entry.encode(key)])

    def withdraw(self, key: str) -> None:
        with suppress(OSError):
            fs.unlink(self._entry_path(key))

    def touch(self, key: str) -> None:
        """Note that an entry was used, since pruning goes by the time of last use."""
        with suppress(OSError):
            os.utime(self._entry_path(key))

    def blob_path(self, digest: str) -> str:
        return fs.long(f"{self.folder}/cas/{digest}")

    def source(self, _: str, state: State) -> str:
        """The store as a `Source` of outputs."""
        return self.blob_path(state.content)

    def blob(self, digest: str) -> bytes | None:
        content = _read(self.blob_path(digest))
        if sha256(content).hexdigest() == digest:
            return content
        self._discard(digest)
        return None

    def drop_if_damaged(self, digest: str) -> None:
        with suppress(OSError), open(self.blob_path(digest), "rb") as stream:
            if file_digest(stream, "sha256").hexdigest() != digest:
                self._discard(digest)

    def put(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        self.put_chunks(digest, [content])
        return digest

    def put_chunks(self, digest: str, chunks: Iterable[bytes], *, private: bool = False) -> None:
        """Store a blob, unless it is there and whole. Raises `WrongBytes` if it has another digest."""
        self.drop_if_damaged(digest)
        try:
            os.utime(self.blob_path(digest))
        except OSError:
            atomic.write(self.blob_path(digest), verified(chunks, digest), 0o600 if private else 0o666)

    def _entry_path(self, key: str) -> str:
        return fs.long(f"{self.folder}/ac/{key}")

    def _discard(self, digest: str) -> None:
        with suppress(OSError):
            fs.unlink(self.blob_path(digest))


def _read(path: str) -> bytes:
    try:
        with FileIO(path) as stream:
            return stream.readall()
    except OSError:
        return b""
