"""An HTTP server that takes GET and PUT.

All requests go through one pool of connections to the origin that was named. No redirect is
followed and no proxy is used, so the token reaches no other.
"""

from base64 import b64encode
from collections.abc import Generator
from typing import BinaryIO
from urllib.parse import SplitResult, unquote

import urllib3
from urllib3.exceptions import HTTPError, ProtocolError

from toolchain.tasks.cache.remote.backend import CHUNK_BYTES, IDLE_CONNECTIONS, first_cause

_MAX_UNWANTED_BYTES = 1 << 20


class Http:
    def __init__(self, address: SplitResult, token: str, timeout: float) -> None:
        self._folder = address.path.rstrip("/")
        self._query = f"?{address.query}" if address.query else ""
        self._headers = _authorization(address, token)
        kind = urllib3.HTTPSConnectionPool if address.scheme == "https" else urllib3.HTTPConnectionPool
        self._pool = kind(
            address.hostname or "",
            address.port,
            timeout=timeout,
            retries=False,
            maxsize=IDLE_CONNECTIONS,
            blocksize=CHUNK_BYTES,
        )

    def get(self, name: str) -> Generator[bytes, None, None]:
        return self._exchange("GET", name, self._headers, None)

    def put(self, name: str, body: BinaryIO, size: int) -> None:
        for _ in self._exchange("PUT", name, {**self._headers, "Content-Length": str(size)}, body):
            pass

    def _exchange(
        self, method: str, name: str, headers: dict[str, str], body: BinaryIO | None
    ) -> Generator[bytes, None, None]:
        """Send a request, and yield the body of a successful answer to GET."""
        try:
            try:
                response = self._send(method, name, headers, body)
            except ProtocolError:
                # A server may close an idle connection just as it is used again.
                response = self._send(method, name, headers, body)
            with response:
                succeeded = response.status in range(200, 300)
                if succeeded and method == "GET":
                    yield from response.stream(CHUNK_BYTES)
                else:
                    # A connection is used again only if its last answer was read to the end.
                    response.read(_MAX_UNWANTED_BYTES)
        except HTTPError as error:
            raise first_cause(error) from None
        if not succeeded:
            failure = FileNotFoundError if response.status == 404 else OSError
            raise failure(f"{method} gave HTTP {response.status}")

    def _send(
        self, method: str, name: str, headers: dict[str, str], body: BinaryIO | None
    ) -> urllib3.BaseHTTPResponse:
        if body:
            body.seek(0)
        target = f"{self._folder}/{name}{self._query}"
        return self._pool.urlopen(
            method, target, body, headers, redirect=False, preload_content=False, decode_content=False
        )


def _authorization(address: SplitResult, token: str) -> dict[str, str]:
    if not (token.isascii() and token.isprintable()):
        raise ValueError("its token holds a character that HTTP cannot carry")
    if token:
        return {"Authorization": f"Bearer {token}"}
    if address.username:
        pair = f"{unquote(address.username)}:{unquote(address.password or '')}"
        return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
    return {}
