"""Serve a session to the browser of the person who started it, and to nobody else.

The server listens on loopback, where other users and any web page can still reach it. So every request
must name a loopback host, must come from no other origin, and must have the run's random key in its path.
The key is no cookie, because a browser sends cookies to every port of a host.
"""

import re
import secrets
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer

from toolchain.base import files
from toolchain.base.diagnostics import CannotRun, Diagnostic, Refused, refusal
from toolchain.formats import jsontext
from toolchain.formats.jsontext import Json
from toolchain.live.session import Session
from toolchain.live.state import diagnostics_json
from toolchain.preview.page import page_bytes
from toolchain.preview.renderer import load_renderer

ASSETS = Path(__file__).parent / "assets"
ADDRESS = "127.0.0.1"
MAX_REQUEST_BYTES = 16 * files.MIB
QUIET_SECONDS = 15

# Any port is taken, so that the page also works through a forwarded one.
_LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:[0-9]+)?")
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serving(session: Session, port: int) -> Iterator[str]:
    """Serve during the block, which is given the page's address. Port 0 stands for any free one."""
    page = _page(session.project.root.resolve().name)
    try:
        server = _Server(session, page, port)
    except OSError as error:
        message = f"cannot listen on port {port}: {str(error.strerror).lower()}"
        help = "name another port, or leave `--port` out to get a free one"
        raise CannotRun(Diagnostic("live/cannot-listen", message, help=help)) from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), daemon=True).start()
        try:
            yield f"http://{ADDRESS}:{server.server_address[1]}/{server.key}/"
        finally:
            server.shutdown()


def _page(title: str) -> bytes:
    """Make the gallery's page with no entries. `live.js` gets them from the server."""
    # A browser turns CRLF into LF before it hashes a script, and so does `read_text`.
    style = jsontext.inline((ASSETS / "live.css").read_text("utf-8"))
    script = (ASSETS / "live.js").read_text("utf-8")
    return page_bytes(title, [], load_renderer(), f"const LIVE_STYLE = {style};\n{script}")


class _Server(ThreadingTCPServer):
    daemon_threads = True
    # On Windows this option would let another user's program take the port.
    allow_reuse_address = sys.platform != "win32"
    request_queue_size = 64

    def __init__(self, session: Session, page: bytes, port: int) -> None:
        super().__init__((ADDRESS, port), _Handler)
        self.session = session
        self.page = page
        self.key = secrets.token_urlsafe(24)

    def handle_error(self, request: object, client_address: object) -> None:
        """Say nothing of a page that has gone away."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)  # type: ignore[arg-type]


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 60

    def do_GET(self) -> None:
        match self._admitted_path():
            case None:
                pass
            case "":
                self._answer(HTTPStatus.OK, "text/html", self.server.page)
            case "news":
                self._answer(HTTPStatus.OK, "text/event-stream", b"")
                for news in self.server.session.feed.follow(QUIET_SECONDS):
                    self.wfile.write(f"data: {jsontext.inline(news)}\n\n".encode() if news else b":\n\n")
            case _:
                self._answer(HTTPStatus.NOT_FOUND, "text/plain", b"There is no such page.\n")

    def do_POST(self) -> None:
        if (verb := self._admitted_path()) is None:
            return
        # A refusal is an ordinary answer. A browser would log any other status as an error of the page.
        try:
            answer = {"done": _perform(self.server.session, verb, self._body())}
        except Refused as refused:
            answer = {"refused": diagnostics_json(refused.diagnostics)}
        except CannotRun as error:
            answer = {"refused": diagnostics_json([error.diagnostic])}
        except OSError as error:
            answer = {"refused": diagnostics_json([Diagnostic("system/failed", str(error))])}
        self._answer(HTTPStatus.OK, "application/json", jsontext.dumps(answer))

    def log_message(self, format: str, *args: object) -> None:
        """Log no request, since its path holds the key."""

    def _admitted_path(self) -> str | None:
        """Return the path after the key. Refuse any request that is not the page's own, and return None."""
        host = self.headers.get("Host", "")
        origin = f"http://{host}"
        key, slash, rest = self.path.partition("?")[0].removeprefix("/").partition("/")
        is_same_origin = self.headers.get("Origin", origin) == origin
        has_key = secrets.compare_digest(f"{key}{slash}".encode(), f"{self.server.key}/".encode())
        if _LOOPBACK_HOST.fullmatch(host) and is_same_origin and has_key:
            return rest
        text = b"Open the whole address that `planish preview --live` printed. Each run has its own.\n"
        self._answer(HTTPStatus.FORBIDDEN, "text/plain", text)
        return None

    def _body(self) -> Json:
        length = self.headers.get("Content-Length", "")
        if not re.fullmatch("[0-9]{1,12}", length) or int(length) > MAX_REQUEST_BYTES:
            message = f"a request must state its length, of at most {MAX_REQUEST_BYTES // files.MIB} MiB"
            raise refusal("host/wrong-request", message)
        return jsontext.Document(self.rfile.read(int(length))).value

    def _answer(self, status: HTTPStatus, type: str, body: bytes) -> None:
        """Start the answer. It ends when the connection is closed."""
        self.send_response(status)
        for name, value in (_HEADERS | {"Content-Type": f"{type}; charset=utf-8"}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


def _perform(session: Session, verb: str, body: Json) -> Json:
    """Do what a page asks, and return what the page is to be told."""
    match verb, body:
        case "press", {"view": str(view), "action": dict(action)}:
            session.press(view, action)
        case "call", {"view": str(view), "export": str(export), "arguments": list(texts)} if _are_text(texts):
            session.call(view, export, texts)
        case "restart", {"view": str(view), "scenario": str(scenario)}:
            session.restart(view, scenario)
        case "undo", {"view": str(view)}:
            session.undo(view)
        case "adopt", {}:
            session.adopt()
        case "keep", {"view": str(view), "name": str(name)}:
            return session.keep(view, name)
        case _:
            raise refusal("host/wrong-request", "the live preview has no such request")
    return None


def _are_text(values: list[Json]) -> bool:
    return all(isinstance(value, str) for value in values)
