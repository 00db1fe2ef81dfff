"""The remote cache, against nginx as the manual sets it up, and against servers that misbehave."""

import json
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, needs, save, snapshot
from tests.tasks.driver import noxfile, only, run, shell
from tests.tasks.remotes import FETCHED, free_port, keeping, outcome, reply, serving
from toolchain.tasks.cache.entry import sealed
from toolchain.tasks.cache.remote import client, patience
from toolchain.tasks.cache.remote.action_result import ActionResult, decode_action_result

DIGEST = sha256(b"one").hexdigest()


@pytest.fixture
def nginx(tmp_path):
    port, home = free_port(), tmp_path / "nginx"
    (server,) = re.findall(
        r"```nginx\n(.*?)```", (REPOSITORY / "docs/guides/ci/remote-cache.md").read_text(), re.DOTALL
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
    with serving(keeping(files)) as url:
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
        {"facts": [["file", "in", False, [], 0, 1]]},
        {"folders": ["../x"]},
        {"folders": ["out/a"]},
        {"modes": {"out/a": 0o4755}},
        {"modes": {"in": 0o777}},
        {"leftovers": {"x": 1}},
        {"log": "../../in"},
        {"log": None},
    ],
)
def test_an_entry_can_write_only_declared_files(machine, filled, change):
    url, files = filled
    (key,) = (path[4:] for path in files if path.startswith("/ac/"))
    _, parts, own, machine_facts = decode_action_result(files[f"/ac/{key}"]).entry.splitlines()
    result = (
        dict(
            zip(
                ["facts", "outputs", "folders", "modes", "log", "remote", "leftovers", "installs"],
                json.loads(own),
                strict=True,
            )
        )
        | change
    )
    entry = sealed(key, b"\n".join([parts, json.dumps([*result.values()]).encode(), machine_facts]))
    files[f"/ac/{key}"] = ActionResult(entry, {}).encode()
    done = machine(url)
    assert (only(done)[0], done.codes) == ("ran", ["cache/remote-failed"])
    assert sorted(os.listdir("..")) == ["cache", "checkout"]


def test_the_token_goes_to_the_one_origin(machine, monkeypatch):
    elsewhere, tokens = [], []

    def redirect(request):
        tokens.append(request.headers["Authorization"])
        reply(request, 307, Location=other + request.path)

    with serving(elsewhere.append) as other, serving(redirect) as url:
        monkeypatch.setenv("http_proxy", other)
        monkeypatch.setenv("no_proxy", "")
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


def test_one_connection_carries_every_request(machine):
    files = {}
    ports = []

    def answer(request):
        ports.append(request.client_address[1])
        keeping(files)(request)

    with serving(answer, "HTTP/1.1") as url:
        assert outcome(machine(url, write=True)) == ("ran", [])
        assert only(machine(url)) == FETCHED
    assert [ports.count(port) for port in dict.fromkeys(ports)] == [5, 3]


def test_a_connection_that_closes_as_it_is_reused_is_opened_again(machine):
    files = {}

    def answer_once(request):
        request.close_connection = hasattr(request, "used")
        request.used = True
        if not request.close_connection:
            keeping(files)(request)

    with serving(answer_once, "HTTP/1.1") as url:
        assert outcome(machine(url, write=True)) == ("ran", [])
        assert only(machine(url)) == FETCHED


@pytest.mark.parametrize("limit", ["MAX_ENTRY_BYTES", "MAX_BLOB_BYTES"])
def test_an_answer_that_is_too_large_is_refused(machine, filled, monkeypatch, limit):
    url, _ = filled
    monkeypatch.setattr(client, limit, 2)
    assert outcome(machine(url)) == ("ran", ["it sent more than an entry or an output may hold"])


def test_the_path_query_and_password_of_the_address_are_sent(machine):
    asked = []

    def answer(request):
        asked.append((re.sub("[0-9a-f]{64}", "HASH", request.path), request.headers["Authorization"]))
        keeping({})(request)

    with serving(answer) as url:
        done = machine(url.replace("//", "//me:a%2Fb@") + "/team/?sig=a%2Bb&v=1", write=True)
    assert outcome(done) == ("ran", [])
    assert set(asked) == {(f"/team/{kind}/HASH?sig=a%2Bb&v=1", "Basic bWU6YS9i") for kind in ("ac", "cas")}


@pytest.mark.parametrize(
    "address",
    [
        "http://me:made-up@127.0.0.1:PORT",
        "http://127.0.0.1:PORT/?sig=made-up",
        "http://me:made-up/x@127.0.0.1:PORT",
        "http://me:made-up#x@127.0.0.1:PORT",
        "http://me:[made-up]@127.0.0.1:PORT",
        "http://me:made-up\N{ACCOUNT OF}@127.0.0.1:PORT",
        "me:made-up@127.0.0.1:PORT",
    ],
)
def test_a_secret_in_the_address_reaches_no_message(machine, address):
    done = machine(address.replace("PORT", str(free_port())), write=True)
    assert done.codes == ["cache/remote-failed"]
    assert "made-up" not in done.stdout + done.stderr


@pytest.mark.parametrize("page", ["remote-cache.md", "gates.md"])
def test_the_workflow_of_the_manual_is_valid(page):
    text = (REPOSITORY / "docs/guides/ci" / page).read_text()
    (workflow,) = re.findall(r"```yaml\n(on:.*?)```", text, re.DOTALL)
    done = subprocess.run([needs("actionlint"), "-"], input=workflow, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_a_run_with_no_remote_loads_none_of_its_code():
    argv = [sys.executable, "-X", "importtime", "-m", "toolchain", "exec", "--", "true"]
    loaded = subprocess.run(argv, capture_output=True, text=True, check=True).stderr
    assert "toolchain.tasks.cache.store" in loaded
    assert re.findall(r"cache\.remote|urllib3|botocore", loaded) == []


def test_a_server_that_still_drips_does_not_keep_planish_from_ending(monkeypatch):
    def drip(request):
        with suppress(OSError):
            request.wfile.write(b"HTTP/1.1 200 OK\r\nX: ")
            while request.wfile.write(b"x"):
                time.sleep(0.02)

    hurry = f"import {patience.__name__} as patience; patience.PATIENCE_SECONDS = 0.2"
    argv = [sys.executable, "-c", f"{hurry}; from toolchain.cli import main; main()", "exec", "--", "true"]
    with serving(drip) as url:
        monkeypatch.setenv("PLANISH_REMOTE_CACHE", url)
        done = subprocess.run(argv, capture_output=True, text=True, timeout=30, check=True)
    assert "it is too slow" in done.stdout + done.stderr
