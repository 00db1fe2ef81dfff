"""The remote cache, against nginx as the manual sets it up, and against servers that misbehave."""

import json
import os
import re
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, save, snapshot
from tests.tasks.driver import noxfile, only, run, shell
from tests.tasks.observing import execute
from toolchain.tasks.cache.entry import sealed
from toolchain.tasks.cache.remote import patience
from toolchain.tasks.cache.remote.action_result import ActionResult, decode_action_result

FETCHED = ("cached", ["from the remote cache", "restored out/a"])
DIGEST = sha256(b"one").hexdigest()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    """Run the task in a new checkout with an empty local cache."""
    monkeypatch.setenv("PLANISH_ISOLATION", "tree")

    def run(url, *, token="", write=False):
        folder = tmp_path / f"machine-{len(os.listdir(tmp_path))}"
        monkeypatch.chdir(save(folder / "checkout/in", "one").parent)
        monkeypatch.setenv("PLANISH_CACHE", str(folder / "cache"))
        monkeypatch.setenv("PLANISH_REMOTE_CACHE", url)
        monkeypatch.setenv("PLANISH_REMOTE_CACHE_TOKEN", token)
        monkeypatch.setenv("PLANISH_REMOTE_CACHE_WRITE", "1" * write)
        done = execute("mkdir -p out; cp in out/a; echo made", "--input", "in", "--output", "out")
        assert snapshot("out") == {"a": b"one"}
        return done

    return run


@pytest.fixture
def nginx(tmp_path):
    port, home = free_port(), tmp_path / "nginx"
    (server,) = re.findall(
        r"```nginx\n(.*?)```", (REPOSITORY / "docs/remote-cache.md").read_text(), re.DOTALL
    )
    server = server.replace("8080", f"127.0.0.1:{port}").replace("/var/cache/planish", str(home))
    folders = "".join(f"{kind}_temp_path {home}/{kind};" for kind in ("proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid {home}/pid; events {{}}"
    config = save(home / "nginx.conf", f"{main} http {{ access_log off; {folders} {server} }}")
    with subprocess.Popen([needs("nginx"), "-e", "stderr", "-c", config]) as process:
        while not (home / "pid").exists():
            assert process.poll() is None
            time.sleep(0.01)
        yield f"http://127.0.0.1:{port}"
        process.kill()


def test_another_machine_hits_from_nginx(machine, nginx, isolation):
    assert outcome(machine(nginx, token="WRITE-TOKEN")) == ("ran", [])
    assert not Path("../../nginx/data").exists()
    assert outcome(machine(nginx, token="READ-TOKEN", write=True)) == ("ran", ["PUT gave HTTP 403"])
    assert outcome(machine(nginx, token="WRITE-TOKEN", write=True)) == ("ran", [])
    assert only(machine(nginx, token="READ-TOKEN")) == FETCHED
    assert outcome(machine(nginx)) == ("ran", ["GET gave HTTP 403"])


@pytest.fixture
def filled(machine):
    """The address of a server that holds the task's result, and its files."""
    files = {}

    def answer(request):
        if request.command == "PUT":
            files[request.path] = request.rfile.read(int(request.headers["Content-Length"]))
        reply(request, 200 if request.path in files else 404, files.get(request.path, b""))

    with serving(answer) as url:
        assert outcome(machine(url, write=True)) == ("ran", [])
        yield url, files


@pytest.mark.parametrize("damaged", [f"/cas/{DIGEST}", "/ac/"])
@pytest.mark.parametrize("content", [b"two", b""])
def test_damage_costs_a_warning_and_a_writer_mends_it(machine, filled, damaged, content):
    url, files = filled
    files.update({path: content for path in files if path.startswith(damaged)})
    fault = "it sent a damaged entry" if damaged == "/ac/" else f"it sent the wrong bytes for cas/{DIGEST}"
    assert outcome(machine(url, write=True)) == ("ran", [fault])
    assert only(machine(url)) == FETCHED


@pytest.mark.parametrize(
    "change",
    [
        *(
            {"outputs": {"out/a": DIGEST, path: DIGEST}}
            for path in ("in", "../x", "out/../../x", "out/.git/config", "out/a/b", "out/" + "x" * 300)
        ),
        {"outputs": {"out/a": "link:../in"}},
        {"outputs": {"out/a": "0" * 64}},
        {"outputs": {}},
        {"outputs": []},
        {"facts": [["file", "in", False, [], 1]]},
        {"log": "../../in"},
        {"log": None},
    ],
)
def test_an_entry_can_write_only_declared_files(machine, filled, change):
    url, files = filled
    (key,) = (path[4:] for path in files if path.startswith("/ac/"))
    _, parts, own, machine_facts = decode_action_result(files[f"/ac/{key}"]).entry.splitlines()
    result = dict(zip(["facts", "outputs", "log", "remote"], json.loads(own), strict=True)) | change
    entry = sealed(key, b"\n".join([parts, json.dumps([*result.values()]).encode(), machine_facts]))
    files[f"/ac/{key}"] = ActionResult(entry, {}).encode()
    done = machine(url)
    assert (only(done)[0], done.codes) == ("ran", ["cache/remote-failed"])
    assert sorted(os.listdir("..")) == ["cache", "checkout"]


def test_the_token_goes_to_the_one_origin(machine):
    elsewhere, tokens = [], []

    def redirect(request):
        tokens.append(request.headers["Authorization"])
        reply(request, 307, Location=other + request.path)

    with serving(elsewhere.append) as other, serving(redirect) as url:
        done = machine(url, token="made-up-token", write=True)
    assert (outcome(done), tokens, elsewhere) == (
        ("ran", ["GET gave HTTP 307"]),
        ["Bearer made-up-token"],
        [],
    )
    assert not any(b"made-up-token" in content for content in snapshot("..").values())


@pytest.mark.parametrize("start", [None, b"HTTP/1.1 200 OK\r\nX: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_server_that_hangs_or_drips_is_cut_off(machine, monkeypatch, start):
    monkeypatch.setattr(patience, "PATIENCE_SECONDS", 0.2)
    over = threading.Event()

    def drip(request):
        with suppress(OSError):
            request.wfile.write(start or b"")
            while not over.wait(0.02):
                request.wfile.write(b"x" if start else b"")

    with serving(drip) as url:
        done = machine(url, write=True)
        over.set()
    assert (only(done)[0], done.codes) == ("ran", ["cache/remote-failed"])


def test_a_server_that_is_always_nearly_too_slow_is_cut_off(monkeypatch):
    monkeypatch.setattr(patience, "PATIENCE_SECONDS", 0.25)
    monkeypatch.setattr(patience, "USUAL_SECONDS", 0)
    noxfile("".join(shell("true", f"t{number}") for number in range(6)))
    asked = []

    def dawdle(request):
        asked.append(time.sleep(0.15))
        with suppress(OSError):
            reply(request, 404)

    with serving(dawdle) as url:
        monkeypatch.setenv("PLANISH_REMOTE_CACHE", url)
        done = run("-j1")
    assert (done.status, done.codes, len(asked) < 4) == (0, ["cache/remote-failed"], True)


def test_a_server_that_is_down_or_misspelled_costs_a_warning(machine):
    assert outcome(machine(f"http://127.0.0.1:{free_port()}", write=True)) == ("ran", ["Connection refused"])
    assert outcome(machine("cache")) == ("ran", ["its address must start with http://, https:// or s3://"])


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


@contextmanager
def serving(answer):
    methods = dict.fromkeys(("do_GET", "do_PUT"), lambda request: answer(request))
    with ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (BaseHTTPRequestHandler,), methods)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
