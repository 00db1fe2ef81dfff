"""An HTTP cache in Bazel's layout, shared between machines.

Nothing from it is believed until it is verified. The first thing that goes wrong
ends fetching for the rest of the run, with one warning. A server that still answers is
still written to, so that the rerun mends what was damaged. No redirect is followed and
no proxy is used, so the token goes to the one origin that was named.
"""

import base64
import http.client
import os
import re
import socket
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from urllib.parse import unquote, urlsplit

from toolchain.base import paths
from toolchain.base.diagnostics import Findings
from toolchain.tasks.cache.entry import Entry, Result, decode_entry
from toolchain.tasks.cache.key import Parts
from toolchain.tasks.cache.store import Store
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.task import Task
from toolchain.tasks.known_tools import CACHES
from toolchain.tasks.state.placing import file_chunks
from toolchain.tasks.state.states import State

PATIENCE_SECONDS = 5
"""For the whole run: how far requests may, in sum, exceed what is usual for their sizes."""
USUAL_SECONDS = 0.5
SLOWEST_BYTES_A_SECOND = 256 << 10
MAX_ENTRY_BYTES = 64 << 20
MAX_BLOB_BYTES = 4 << 30

# What a damaged or missing answer raises, as against no answer at all.
_WRONG = (ValueError, TypeError, LookupError, AttributeError, RecursionError, FileNotFoundError)
_FAILURES = (*_WRONG, OSError, http.client.HTTPException)


class Remote:
    def __init__(self, environ: Mapping[str, str], store: Store, findings: Findings) -> None:
        self._environ, self._store, self._findings = environ, store, findings
        self._working = threading.Semaphore()
        self._delays: list[float] = []
        self._fetching, self._writing = True, environ.get("PLANISH_REMOTE_CACHE_WRITE") == "1"

    def fetch(self, key: str, task: Task, holds: Callable[[Result], bool]) -> Result | None:
        """A result whose facts hold here, with its blobs put into the local store."""
        with self._guard():
            entry = self._entry(key) if self._fetching else None
            for result in entry.results if entry else ():
                _require_declared(result, task)
                if holds(result):
                    for digest in result.blobs():
                        self._fetch_blob(digest)
                    return result._replace(remote=True)
        return None

    def offer(self, key: str, parts: Parts, result: Result) -> None:
        if not self._writing or not all(_is_plain_file(*output) for output in result.outputs.items()):
            return
        with self._guard():
            for digest in result.blobs():
                path = self._store.blob_path(digest)
                self._put(f"cas/{digest}", file_chunks(path), os.path.getsize(path))
            results = []
            with suppress(*_WRONG):
                results = (self._entry(key) or Entry({}, [])).results
            content = Entry(parts, results).with_result(result).encode(key)
            self._put(f"ac/{key}", [content], len(content))

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except _FAILURES as error:
            self._fetching = False
            self._writing &= isinstance(error, _WRONG)
            if self._working.acquire(blocking=False):
                message = (
                    f"the remote cache is left out of this run: {getattr(error, 'strerror', None) or error}"
                )
                self._findings.warn("cache/remote-failed", message, help="check PLANISH_REMOTE_CACHE")

    def _entry(self, key: str) -> Entry | None:
        try:
            content = b"".join(self._request("GET", f"ac/{key}", MAX_ENTRY_BYTES))
        except FileNotFoundError:
            return None
        if (entry := decode_entry(key, content)) is None:
            raise ValueError("it sent a damaged entry")
        return entry

    def _fetch_blob(self, digest: str) -> None:
        try:
            self._store.put_chunks(digest, self._request("GET", f"cas/{digest}", MAX_BLOB_BYTES))
        except ValueError:
            raise ValueError(f"it sent the wrong bytes for cas/{digest}") from None

    def _put(self, name: str, chunks: Iterable[bytes], size: int) -> None:
        b"".join(self._request("PUT", name, 1 << 20, chunks, size))

    def _request(
        self, method: str, name: str, limit: int, body: Iterable[bytes] | None = None, size: int = 0
    ) -> Iterator[bytes]:
        url = urlsplit(self._environ["PLANISH_REMOTE_CACHE"])
        if url.scheme not in ("http", "https") or not url.hostname:
            raise ValueError("its address must start with http:// or https://")
        headers = {"Content-Length": str(size)} if body is not None else {}
        if token := self._environ.get("PLANISH_REMOTE_CACHE_TOKEN", "").strip():
            if not (token.isascii() and token.isprintable()):
                raise ValueError("its token holds a character that HTTP cannot carry")
            headers["Authorization"] = f"Bearer {token}"
        elif url.username:
            pair = f"{unquote(url.username)}:{unquote(url.password or '')}"
            headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        with closing(kind(url.hostname, url.port, timeout=PATIENCE_SECONDS)) as connection:
            started = time.monotonic()
            connection.connect()
            with _Deadline(connection.sock, started, size, self._delays) as deadline:
                connection.request(method, f"{url.path.rstrip('/')}/{name}", body, headers)
                with connection.getresponse() as response:
                    if response.status not in range(200, 300):
                        failure = FileNotFoundError if response.status == 404 else OSError
                        raise failure(f"{method} gave HTTP {response.status}")
                    while chunk := response.read(1 << 16):
                        deadline.moved += len(chunk)
                        if deadline.moved - size > limit:
                            raise ValueError("it sent more than an entry or an output may hold")
                        yield chunk


class _Deadline(threading.Thread):
    """A socket's time-out starts again with every byte, so a server that drips needs cutting off."""

    def __init__(self, connection: socket.socket, started: float, moved: int, delays: list[float]) -> None:
        """`delays` holds how late the run's earlier requests were, and this one joins it."""
        super().__init__(daemon=True)
        self.connection, self.started, self.moved, self.delays = connection, started, moved, delays
        self.over, self.missed = threading.Event(), False

    def __enter__(self) -> "_Deadline":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.over.set()
        if (delay := self.delay()) > 0:
            self.delays.append(delay)
        if self.missed:
            raise TimeoutError("it is too slow")

    def delay(self) -> float:
        return time.monotonic() - self.started - USUAL_SECONDS - self.moved / SLOWEST_BYTES_A_SECOND

    def run(self) -> None:
        patience = PATIENCE_SECONDS - sum(self.delays)
        while not self.over.wait(0.05):
            if self.delay() > patience:
                self.missed = True
                with suppress(OSError):
                    self.connection.shutdown(socket.SHUT_RDWR)
                return


_DIGEST = re.compile("[0-9a-f]{64}")


def _is_plain_file(path: str, state: State) -> bool:
    """Whether it is a regular file, at a path that means the same on every system."""
    names = path.lower().split("/")
    return (
        state.is_file
        and _DIGEST.fullmatch(state.content) is not None
        and (CACHES | {"", ".", ".."}).isdisjoint(names)
        and not re.search(r"[\\\0:\ud800-\udfff]", path)
        and len(path.encode()) < 2048
        and all(len(name.encode()) < 256 for name in names)
    )


def _require_declared(result: Result, task: Task) -> None:
    """A fetched result may write regular files among the task's declared outputs, and nothing else."""
    if not all(isinstance(fact.name, str) for fact in result.observed.all()):
        raise ValueError("it sent a damaged entry")
    if result.log != "" and not re.fullmatch("[0-9a-f]{64}", result.log):
        raise ValueError("it sent a damaged entry")
    declared, scratch = patterns.select(task.outputs), patterns.select(task.scratch)
    for path, state in result.outputs.items():
        if not _is_plain_file(path, state) or not declared.matches(path) or scratch.matches(path):
            raise ValueError(
                f"it sent an entry that would write `{path[:200]}`, which `{task.name}` does not declare"
            )
        if not result.outputs.keys().isdisjoint(paths.parents(path)):
            raise ValueError("it sent an entry in which one path is both a file and a folder")
    if not all(any(map(pattern.matches, result.outputs)) for pattern in declared.included):
        raise ValueError(f"it sent an entry that lacks an output of `{task.name}`")
