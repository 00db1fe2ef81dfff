"""Who gets an answer, and how the command starts and ends. Each test asks only the server that it started."""

import json
import signal
import socket
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from unittest import mock
from urllib.parse import urlsplit

import pytest

from tests.driver import needs, planish, spawn
from tests.live.conftest import live
from toolchain.base.diagnostics import CannotRun, Diagnostic
from toolchain.live.server import serving


def test_only_the_page_itself_is_answered(lamp):
    with live() as preview:
        path = preview.address.path
        own = preview.address.netloc
        press = json.dumps(
            {"view": "lamp", "action": {"name": "say", "surfaceId": "lamp", "context": {"text": ""}}}
        )
        assert preview.address.hostname == "127.0.0.1"
        for start, headers in [
            ("/", {}),
            (path[:-2] + "/", {}),
            (path[:-1] + "x/", {}),
            (path, {"Host": f"example.com:{preview.address.port}"}),
            (path, {"Host": "127.0.0.1.example.com"}),
            (path, {"Host": ""}),
            (path, {"Origin": "https://example.com"}),
            (path, {"Origin": "http://127.0.0.1"}),
            (path, {"Origin": "null"}),
        ]:
            for method, rest in [("GET", ""), ("GET", "news"), ("POST", "press")]:
                with preview.connect(
                    method, start + rest, press.encode() * (method == "POST"), headers
                ) as answer:
                    assert answer.status == 403, (start, headers, rest)
        for headers in ({"Origin": f"http://{own}"}, {"Host": "localhost:8000"}):
            with preview.connect("GET", path, None, headers) as answer:
                assert (answer.status, answer.headers["Content-Security-Policy"]) == (
                    200,
                    "frame-ancestors 'none'",
                )
        with preview.connect("GET", path + "../planish.toml") as answer:
            assert answer.status == 404
        preview.press("say", text="a")
        assert preview.models["lamp"]["in_lamp"]["show_level"] == "1"


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.posix
def test_it_ends_quietly_even_during_a_call(lamp, how):
    def spin():
        with suppress(OSError):
            preview.post("call", view="lamp", export="spin", arguments=[])

    with live() as preview:
        caller = threading.Thread(target=spin)
        caller.start()
        # A slow guest keeps no page from loading.
        with preview.connect("GET", preview.address.path) as answer:
            assert b"<html" in answer.read()
        assert preview.stop(how) == 130
        caller.join()
    assert "error" not in preview.errors


def test_a_port_that_is_taken_is_named(lamp):
    needs("npm")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = spawn("preview", "--live", "--port", port, "--format", "json")
        with socket.socket() as second, pytest.raises(OSError, match=r"\d") as refused:
            second.bind(("127.0.0.1", port))
    message = f"cannot listen on port {port}: {refused.value.strerror.lower()}"
    assert (run.status, run.errors) == (3, [("live/cannot-listen", message)])


@pytest.mark.parametrize(
    "options", ["--live a.json", "--live --out a", "--live --against main", "--port 8000"]
)
def test_options_that_do_not_go_together(options):
    assert planish("preview", *options.split()).status == 2


def test_a_fault_of_the_machine_is_told_to_the_page():
    needs("npm")
    session = mock.Mock(project=mock.Mock(root=Path()))
    session.adopt.side_effect = CannotRun(Diagnostic("system/failed", "git is broken"))
    with serving(session, 0) as url, closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("POST", urlsplit(url).path + "adopt", "{}")
        (refusal,) = json.load(connection.getresponse())["refused"]
    assert (refusal["code"], refusal["message"]) == ("system/failed", "git is broken")
