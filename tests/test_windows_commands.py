"""The commands that wait for Ctrl-C or split their work, on Windows."""

import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest

from tests.driver import planish, save
from tests.windows_console import PIPED, in_console
from toolchain.preview import renderer
from toolchain.project import check

pytestmark = pytest.mark.windows

SURFACE = "surfaces/board.summary.surface.json"


@pytest.fixture(autouse=True)
def _project(tmp_path_factory, monkeypatch):
    """One surface, and a cache that has a renderer already, so that npm need not fetch one."""
    monkeypatch.setenv("LOCALAPPDATA", str(tmp_path_factory.mktemp("local")))
    monkeypatch.setattr(renderer, "_bundle", lambda _: renderer.Renderer("", ""))
    renderer.load_renderer()
    save("planish.toml", "models = false\nbundles = false\n")
    assert planish("new", "board.summary").status == 0
    assert planish("build").status == 0


@contextmanager
def running(*arguments):
    with ThreadPoolExecutor(1) as thread:
        ending = thread.submit(in_console, *arguments, until="enough", piped=True)

        def printed(pattern):
            """Wait until the command has printed a match, and return it."""
            deadline = time.monotonic() + 120
            while not (
                match := re.search(pattern, Path(PIPED).read_text("utf-8") if Path(PIPED).exists() else "")
            ):
                assert not ending.done(), ending.result()
                assert time.monotonic() < deadline
                time.sleep(0.05)
            return match[0]

        try:
            yield printed
        finally:
            save("enough", "")
        assert ending.result()[0] == 130


def test_watch_builds_after_a_save():
    shutil.rmtree("goldens")
    with running("build", "--watch") as printed:
        printed("wrote goldens/")
        save(SURFACE, "{")
        printed(r"error\[json/")


def test_the_live_preview_serves_and_reloads():
    with running("preview", "--live") as printed:
        url = printed(r"http://127\.0\.0\.1:\S+(?=\n)")
        with build_opener(ProxyHandler({})).open(url, timeout=60) as page:
            assert b"LIVE_STYLE" in page.read()
        printed("screens? live")
        save(SURFACE, "{")
        printed(r"error\[json/")


def test_a_check_that_linux_would_split_finds_the_same_faults(monkeypatch):
    monkeypatch.setattr(check, "SURFACES_FOR_A_PROCESS", 1)
    assert planish("check").status == 0
    shutil.rmtree("goldens")
    assert planish("check").status == 1
