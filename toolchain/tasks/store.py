"""The content-addressed store, laid out as Bazel's HTTP cache is: `ac/KEY` and `cas/SHA256`.

Every file arrives by a rename and is verified when it is read, so a killed run, a full
disk or a damaged file costs a rerun and nothing else. An entry is written last.
"""

import json
import marshal
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from hashlib import file_digest, sha256
from typing import Any, NamedTuple
from zlib import crc32

from toolchain.base.machine import cache_folder
from toolchain.tasks.disk import Memo, is_file, is_of_machine

MOST_RESULTS = 8
_CHUNK = 1 << 18
_parsed_once = lru_cache(16)(json.loads)


class Result(NamedTuple):
    """One pass."""

    facts: dict[str, str]
    """What it observed, beyond what it declared."""
    outputs: dict[str, str]
    log: str
    """The digest of its output, or the empty string."""
    remote: bool = False

    def blobs(self) -> list[str]:
        return [state[:64] for state in (*self.outputs.values(), self.log) if is_file(state)]


class Entry(NamedTuple):
    """All that is known under one key. The newest result comes first."""

    declared: dict[str, str]
    results: list[Result]

    def with_result(self, result: Result) -> "Entry":
        others = (other for other in self.results if other.facts != result.facts)
        return Entry(self.declared, [result, *others][:MOST_RESULTS])

    def encode(self, key: str) -> bytes:
        """The facts about the machine get a line of their own, because most tasks have the same ones."""
        lines: list[object] = []
        for result in self.results:
            machine = {fact: value for fact, value in sorted(result.facts.items()) if is_of_machine(fact)}
            own = {fact: value for fact, value in result.facts.items() if fact not in machine}
            lines += [result._replace(facts=own), machine]
        body = "\n".join(json.dumps(line, separators=(",", ":")) for line in (self.declared, *lines)).encode()
        return _seal(key, body) + body

    @classmethod
    def decode(cls, key: str, content: bytes) -> "Entry | None":
        if content[:65] != _seal(key, body := content[65:]):
            return None
        declared, *lines = body.decode().split("\n")
        results = []
        for own, machine in zip(lines[::2], lines[1::2], strict=True):
            facts, *rest = json.loads(own)
            results.append(Result(_parsed_once(machine) | facts, *rest))
        return cls(json.loads(declared), results)


class Store:
    """Reading never fails. Writing raises `OSError`."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.parts = [f"{folder}/{name}".replace(os.sep, "/") for name in ("ac", "cas", "memos")]
        """All that is ours. The folder may hold more, even the project."""

    def entry(self, key: str) -> Entry | None:
        return Entry.decode(key, _read(f"{self.folder}/ac/{key}"))

    def add(self, key: str, declared: dict[str, str], result: Result) -> None:
        entry = (self.entry(key) or Entry(declared, [])).with_result(result)
        self._write(f"ac/{key}", [entry.encode(key)])

    def withdraw(self, key: str) -> None:
        with suppress(OSError):
            os.unlink(f"{self.folder}/ac/{key}")

    def touch(self, key: str) -> None:
        """Pruning goes by the time of last use."""
        try:  # noqa: SIM105
            os.utime(f"{self.folder}/ac/{key}")
        except OSError:
            pass

    def blob_path(self, digest: str) -> str:
        return f"{self.folder}/cas/{digest}"

    def blob(self, digest: str) -> bytes | None:
        if sha256(content := _read(self.blob_path(digest))).hexdigest() == digest:
            return content
        self.discard(digest)
        return None

    def verify(self, digest: str) -> None:
        """Drop a blob if it is damaged."""
        with suppress(OSError), open(self.blob_path(digest), "rb") as stream:
            if file_digest(stream, "sha256").hexdigest() != digest:
                self.discard(digest)

    def discard(self, digest: str) -> None:
        with suppress(OSError):
            os.unlink(self.blob_path(digest))

    def put(self, content: bytes) -> str:
        digest = sha256(content).hexdigest()
        self.put_chunks(digest, [content])
        return digest

    def put_chunks(self, digest: str, chunks: Iterable[bytes]) -> None:
        """Raises `ValueError` if the bytes do not have that digest. A damaged blob is replaced."""
        self.verify(digest)
        try:
            os.utime(self.blob_path(digest))
        except OSError:
            self._write(f"cas/{digest}", chunks, digest)

    def memo(self, name: str) -> Memo:
        """Notes that only save work. They stay on this machine, so marshal will do."""
        content = _read(f"{self.folder}/memos/{name}")
        body = memoryview(content)[8:]
        found: Memo = marshal.loads(body) if body and content[:8] == _checksum(body) else {}
        return found

    def update_memo(self, name: str, changes: Memo) -> None:
        """Read again just before writing, so that runs side by side lose little of each other's notes."""
        body = marshal.dumps(self.memo(name) | changes)
        self._write(f"memos/{name}", [_checksum(body), body])

    def _write(self, name: str, chunks: Iterable[bytes], digest: str | None = None) -> None:
        write_verified(f"{self.folder}/{name}", chunks, digest)


def default_folder() -> str:
    return os.path.realpath(os.environ.get("PLANISH_CACHE") or os.path.join(cache_folder(), "tasks"))


def file_chunks(path: str) -> Iterable[bytes]:
    with open(path, "rb", buffering=0) as stream:
        while chunk := stream.read(_CHUNK):
            yield chunk


def write_verified(
    path: str, chunks: Iterable[bytes], digest: str | None, *, executable: bool = False
) -> None:
    """Write aside and rename. Raises `ValueError`, and changes nothing, if the bytes have another digest."""
    folder = os.path.dirname(path)
    draft = f"{folder}/.planish-{os.urandom(6).hex()}.tmp"
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    try:
        descriptor = os.open(draft, flags, 0o777 if executable else 0o666)
    except FileNotFoundError:
        os.makedirs(folder, exist_ok=True)
        descriptor = os.open(draft, flags, 0o777 if executable else 0o666)
    try:
        seen = sha256()
        with open(descriptor, "wb") as stream:
            for chunk in chunks:
                stream.write(chunk)
                if digest:
                    seen.update(chunk)
        if digest not in (None, seen.hexdigest()):
            raise ValueError(f"the bytes for {path} do not have their digest")
        os.replace(draft, path)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.filename in (None, draft):
            error.filename = path
        raise


def make_writable(folder: str) -> None:
    """Some tools leave their folders read-only, and nothing in those could be replaced."""
    with suppress(OSError):
        if stat.S_ISDIR(mode := os.lstat(folder).st_mode) and ~mode & stat.S_IRWXU:
            os.chmod(folder, mode | stat.S_IRWXU)


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as stream:
            return stream.readall()
    except OSError:
        return b""


def _seal(key: str, body: bytes) -> bytes:
    """Shows that an entry is whole, and that it is the one for this key."""
    return sha256(key.encode() + body).hexdigest().encode() + b"\n"


def _checksum(body: Any) -> bytes:
    return crc32(body).to_bytes(8)
