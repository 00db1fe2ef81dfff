"""Known installers may reach a package index, and nothing that they start may."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.driver import needs, save
from tests.tasks.driver import noxfile, only, run, shell
from tests.tasks.observing import python
from tests.tasks.tracing import traced
from toolchain.tasks.observe.installers import is_installer
from toolchain.tasks.observe.trace import INSTALLING

pytestmark = pytest.mark.observer


@pytest.fixture
def index():
    """The port of an index on loopback that has no package."""

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    with ThreadingHTTPServer(("127.0.0.1", 0), Empty) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server.server_port
        server.shutdown()


def network(command, **variables):
    ended = traced(command, npm_config_update_notifier="false", npm_config_cache="cache", **variables)
    return ended.trace.reached_index, ended.trace.gaps


def stranger(port):
    return [f"it connected to 127.0.0.1 port {port}, which it did not start"]


def test_pip_may_reach_an_index(index):
    options = ["--isolated", "--disable-pip-version-check", "--no-cache-dir"]
    download = [sys.executable, "-m", "pip", *options, "download", "absent"]
    url = f"http://127.0.0.1:{index}"
    assert network([*download, "-i", url], PIP_CONFIG_FILE="/dev/null") == (True, [])
    assert network([*download, "--no-index"], PIP_CONFIG_FILE="/dev/null") == (False, [])


def test_a_pass_that_reached_an_index_lasts_a_day_and_no_longer(index, monkeypatch):
    pip = f"{sys.executable} -m pip --isolated --no-cache-dir --disable-pip-version-check"
    noxfile(shell(f"! PIP_CONFIG_FILE=/dev/null {pip} download absent -i http://127.0.0.1:{index}"))
    assert only(run())[0] == "ran"
    now = time.time

    def run_after(hours):
        monkeypatch.setattr(time, "time", lambda: now() + hours * 3600)
        return only(run())

    assert run_after(23.9) == ("cached", [])
    assert run_after(24.1) == ("ran", ["it reached a package index more than a day ago"])
    assert run_after(24.2) == ("cached", [])


def test_npm_may_reach_an_index_but_its_test_script_may_not(index):
    url = f"http://127.0.0.1:{index}"
    save("package.json", json.dumps({"scripts": {"test": "node check.js npm"}}))
    save("check.js", f"fetch('{url}')")
    assert network([needs("npm"), "install", "--registry", url, "absent"]) == (True, [])
    assert network(["npm", "test", "--registry", url]) == (False, stranger(index))


def test_any_process_of_session_install_may(index):
    command = python(f"import socket; socket.create_connection(('127.0.0.1', {index}))")
    assert network(command, **{INSTALLING: "1"}) == (True, [])
    assert network(command) == (False, stranger(index))


@pytest.mark.parametrize(
    ("executable", "line", "expected"),
    [
        ("uv", "uv|sync", True),
        ("cargo", "cargo|build", True),
        ("python3.11", "python|/venv/bin/pip3.11|install|.", True),
        ("python3.13t", "python|-X|utf8|-Im|pip|install", True),
        ("python3", "python|-mpip|install", True),
        ("python3", "python|/site/pip/__pip-runner__.py|install", True),
        ("node", "npm install left|||", True),
        ("node", "node|--no-warnings|/lib/pnpm.cjs|install", True),
        ("node", "node|.yarn/releases/yarn-4.1.0.cjs", True),
        ("cargo", "cargo|publish", False),
        ("node", "npm publish|||", False),
        ("python3", "python|-m|pytest|pip", False),
        ("python3", "python|-mpytest|pip", False),
        ("python3", "python|-c|pip", False),
        ("python3", "python|./go", False),
        ("python3", "python|pip.py", False),
        ("python3", "python", False),
        ("node", "node|node_modules/npm/test.js", False),
        ("node", "node (vitest 1)||", False),
        ("curl", "pip|install", False),
    ],
)
def test_an_installer_is_known_by_what_it_runs_itself(executable, line, expected):
    assert is_installer(f"/usr/bin/{executable}", f"{line}|".split("|")) == expected
