"""Fetch and offer passes, in Bazel's layout: `ac/KEY` and `cas/SHA256`.

Nothing that is fetched is believed until it is verified. The first thing that goes wrong
ends fetching for the rest of the run, with one warning. A server that still answers is
still written to, so that the rerun mends what was damaged.
"""

import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from io import BytesIO
from typing import BinaryIO, TypeVar

from toolchain.base.diagnostics import Findings
from toolchain.tasks.cache.entry import Entry, Result, decode_entry
from toolchain.tasks.cache.key import Parts
from toolchain.tasks.cache.remote.action_result import ActionResult, decode_action_result
from toolchain.tasks.cache.remote.address import open_backend
from toolchain.tasks.cache.remote.backend import Backend
from toolchain.tasks.cache.remote.patience import Patience, Transfer
from toolchain.tasks.cache.remote.vetting import may_travel, require_declared
from toolchain.tasks.cache.store import Store
from toolchain.tasks.graph.task import Task
from toolchain.tasks.state.placing import WrongBytes

MAX_ENTRY_BYTES = 64 << 20
MAX_BLOB_BYTES = 4 << 30

# What a damaged or missing answer raises, as against no answer at all.
_WRONG = (ValueError, TypeError, LookupError, AttributeError, RecursionError, FileNotFoundError)

T = TypeVar("T")


class Remote:
    def __init__(self, environ: Mapping[str, str], store: Store, findings: Findings) -> None:
        self._environ = environ
        self._store = store
        self._findings = findings
        self._patience = Patience()
        self._lock = threading.Lock()
        self._opened: Backend | None = None
        self._fetching = True
        self._writing = environ.get("PLANISH_REMOTE_CACHE_WRITE") == "1"

    def fetch(self, key: str, task: Task, holds: Callable[[Result], bool]) -> Result | None:
        """Return a result whose facts hold here, with its blobs put into the local store."""
        if not self._fetching:
            return None
        with self._guard():
            results, _ = self._known(key)
            for result in results:
                require_declared(result, task)
                if holds(result):
                    for digest in result.blobs():
                        self._fetch_blob(digest)
                    return result._replace(remote=True)
        return None

    def offer(self, key: str, parts: Parts, result: Result) -> None:
        """Upload a result, if this run may write. The entry goes last, so no reader misses a blob."""
        if not self._writing or not may_travel(result):
            return
        with self._guard():
            sizes = {digest: self._put_blob(digest) for digest in set(result.blobs())}
            others: list[Result] = []
            with suppress(*_WRONG):
                others, their_sizes = self._known(key)
                sizes = their_sizes | sizes
            entry = Entry(parts, others).with_result(result)
            needed = {digest for kept in entry.results for digest in kept.blobs()}
            sizes = {digest: size for digest, size in sizes.items() if digest in needed}
            content = ActionResult(entry.encode(key), sizes).encode()
            self._put(f"ac/{key}", BytesIO(content), len(content))

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Turn the run's first failure into a warning, and drop the later ones."""
        try:
            yield
        except (*_WRONG, OSError) as error:
            with self._lock:
                is_first = self._fetching
                self._fetching = False
                has_answered = isinstance(error, _WRONG)
                self._writing = self._writing and has_answered
            if is_first:
                cause = getattr(error, "strerror", None) or error
                message = f"the remote cache is left out of this run: {cause}"
                self._findings.warn("cache/remote-failed", message, help="check PLANISH_REMOTE_CACHE")

    def _known(self, key: str) -> tuple[list[Result], dict[str, int]]:
        """Return the results that are stored under a key, and the sizes of their blobs."""
        try:
            content = self._get(f"ac/{key}", MAX_ENTRY_BYTES, b"".join)
        except FileNotFoundError:
            return [], {}
        wrapped = decode_action_result(content)
        if wrapped is None or (entry := decode_entry(key, wrapped.entry)) is None:
            raise ValueError("it sent a damaged entry")
        return entry.results, wrapped.sizes

    def _fetch_blob(self, digest: str) -> None:
        try:
            self._get(f"cas/{digest}", MAX_BLOB_BYTES, lambda chunks: self._store.put_chunks(digest, chunks))
        except WrongBytes:
            raise ValueError(f"it sent the wrong bytes for cas/{digest}") from None

    def _put_blob(self, digest: str) -> int:
        """Upload a blob of the local store, and return its size."""
        with open(self._store.blob_path(digest), "rb") as body:
            size = os.fstat(body.fileno()).st_size
            self._put(f"cas/{digest}", body, size)
        return size

    def _get(self, name: str, limit: int, consume: Callable[[Iterator[bytes]], T]) -> T:
        backend = self._backend()

        def download(transfer: Transfer) -> T:
            with closing(backend.get(name)) as chunks:
                return consume(transfer.metered(chunks, limit))

        return self._patience.wait_for(download)

    def _put(self, name: str, body: BinaryIO, size: int) -> None:
        backend = self._backend()
        self._patience.wait_for(lambda _: backend.put(name, body, size), sent=size)

    def _backend(self) -> Backend:
        with self._lock:
            if self._opened is None:
                self._opened = open_backend(self._environ, self._patience.seconds)
            return self._opened
