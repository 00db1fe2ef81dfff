"""Machines that share a remote cache, and small servers on loopback for them to use."""

import os
import socket
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.driver import save, snapshot
from tests.tasks.driver import only
from tests.tasks.observing import execute
from toolchain.tasks.cache.remote import patience

FETCHED = ("cached", ["from the remote cache", "restored out/a"])


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Run the task in a new checkout with an empty local cache."""
    monkeypatch.setenv("PLANISH_ISOLATION", "tree")
    # A busy machine must not make a sound server seem too slow.
    monkeypatch.setattr(patience, "PATIENCE_SECONDS", 120)

    def run(url, *, token="", write=False, content="one"):
        folder = tmp_path / f"machine-{len(os.listdir(tmp_path))}"
        monkeypatch.chdir(save(folder / "checkout/in", content).parent)
        monkeypatch.setenv("PLANISH_CACHE", str(folder / "cache"))
        monkeypatch.setenv("PLANISH_REMOTE_CACHE", url)
        monkeypatch.setenv("PLANISH_REMOTE_CACHE_TOKEN", token)
        monkeypatch.setenv("PLANISH_REMOTE_CACHE_WRITE", "1" * write)
        done = execute("mkdir -p out; cp in out/a; echo made", "--input", "in", "--output", "out")
        assert snapshot("out") == {"a": content.encode()}
        return done

    return run


def outcome(done):
    """The status, and the cause in each warning."""
    return only(done)[0], [d["message"].partition("this run: ")[2] for d in done.diagnostics]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def reply(request, status, body=b"", **headers):
    request.send_response_only(status)
    for header in {"Content-Length": len(body), **headers}.items():
        request.send_header(*header)
    request.end_headers()
    request.wfile.write(body)


def body_of(request):
    return request.rfile.read(int(request.headers["Content-Length"]))


def keeping(files):
    """The answers of a server that keeps whatever it is sent in `files`."""

    def answer(request):
        if request.command == "PUT":
            files[request.path] = body_of(request)
        reply(request, 200 if request.path in files else 404, files.get(request.path, b""))

    return answer


@contextmanager
def serving(answer, protocol="HTTP/1.0"):
    members = dict.fromkeys(("do_GET", "do_PUT"), lambda request: answer(request))
    members |= {"protocol_version": protocol, "disable_nagle_algorithm": True}
    with ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (BaseHTTPRequestHandler,), members)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
