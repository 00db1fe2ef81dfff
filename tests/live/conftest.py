"""The real command in a process of its own, and a client that speaks to it as the page does."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import wasmtime

from tests.driver import interrupt, needs, save
from tests.rehearsal.conftest import LAMP, surface

PATIENCE = 180
RECIPE = """id = "example.lamp"
version = "0.1.0"
[[component]]
id = "lamp"
driver = "wasm-component"
entry = "lamp.wasm"
views = ["lamp"]
permissions = ["log:write"]
[[resource]]
path = "lamp.wasm"
from = "../../build/lamp.wasm"
kind = "wasm"
"""


class Preview:
    """`news` is the latest from the server, with the cases, and each view's data model as a page has it."""

    def __init__(self, process, url):
        self.process = process
        self.url = url
        self.address = urlsplit(url)
        self.news = None
        self.entries = []
        self.models = {}
        self.stream = self.connect("GET", self.address.path + "news")

    def connect(self, method, path, body=None, headers=None):
        with closing(HTTPConnection(self.address.netloc, timeout=PATIENCE)) as connection:
            connection.request(method, path, body, headers or {})
            return connection.getresponse()

    def until(self, condition):
        """Read news until the server is idle and the condition holds."""
        quiet = 0
        while not (self.news and not self.news["busy"] and condition(self.news)):
            line = self.stream.readline().decode()
            quiet += line == ":\n"
            assert line, "the preview has ended"
            assert quiet < 8, self.news
            if line.startswith("data: "):
                self.take(line)
        return self.news

    def take(self, line):
        self.news = json.loads(line.removeprefix("data: "))
        self.entries = self.news["entries"] or self.entries
        for id, view in self.news["views"].items():
            for message in view["messages"] or ():
                if update := message.get("updateDataModel"):
                    *steps, last = (id + update["path"].rstrip("/")).split("/")
                    parent = self.models
                    for step in steps:
                        parent = parent[int(step) if isinstance(parent, list) else step]
                    if isinstance(parent, list):
                        parent[int(last) : int(last) + 1] = [update["value"]]
                    else:
                        parent[last] = update["value"]

    def post(self, verb, **body):
        """Make a request, and return the code and message of each refusal."""
        with self.connect("POST", self.address.path + verb, json.dumps(body)) as response:
            return [(each["code"], each["message"]) for each in json.load(response).get("refused", ())]

    def step(self, verb, view="lamp", **body):
        """Press or call, and return what Activity then says of it."""
        name = self.news["views"][view]["plugin"]
        before = self.news["plugins"][name]["steps"]
        assert self.post(verb, view=view, **body) == []
        return self.until(lambda news: news["plugins"][name]["steps"] != before)["plugins"][name]["activity"][
            -1
        ]

    def press(self, intent, view="lamp", **context):
        return self.step("press", view, action={"name": intent, "surfaceId": view, "context": context})

    def call(self, export, *arguments):
        return self.step("call", export=export, arguments=arguments)

    def stop(self, how):
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)


@contextmanager
def live():
    """Start the preview, and wait for its first build. It must leave no traceback and no temporary file."""
    needs("npm")
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as errors:
        command = [sys.executable, "-m", "toolchain", "preview", "--live"]
        env = {**os.environ, "TMPDIR": scratch}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=errors, text=True, env=env) as process:
            try:
                preview = Preview(process, process.stdout.readline().removeprefix("open ").strip())
                with closing(preview.stream):
                    preview.until(lambda _: True)
                    yield preview
                interrupt(process)
            finally:
                process.kill()
        errors.seek(0)
        preview.errors = errors.read()
        assert "Traceback" not in preview.errors
        assert list(Path(scratch).glob("planish-*")) == [] or os.name == "nt"


def build_lamp(wat=LAMP):
    save("build/lamp.wasm", bytes(wasmtime.wat2wasm(wat)))


@pytest.fixture
def lamp():
    """A project of JSON surfaces, whose one guest counts how often it was told to say something."""
    save("planish.toml", "models = false\n")
    save("surfaces/lamp.surface.json", surface("lamp", "string"))
    save("bundles/lamp/bundle.toml", RECIPE)
    build_lamp()
