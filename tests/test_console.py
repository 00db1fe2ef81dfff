"""Text on Windows: code pages, consoles and pipes."""

import os
import subprocess
import sys

import pytest

from tests.driver import REPOSITORY, planish, save, spawn
from tests.windows_console import in_console
from toolchain.base import console
from toolchain.tasks.execute.logs import LogWriter
from toolchain.tasks.execute.outcome import UNWATCHED

WORDS = {"cp950": "成功 許蓋", "cp1252": "déjà vu €"}


def log_of(printed, size, secrets=()):
    log = LogWriter("t", secrets, UNWATCHED)
    for start in range(0, len(printed), size):
        log.write(1, printed[start : start + size])
    return bytes(log.finish()).decode()


@pytest.mark.parametrize("code_page", WORDS)
def test_a_log_is_utf8_whatever_its_lines_were_in(code_page, monkeypatch):
    monkeypatch.setattr(console, "code_pages", lambda: [code_page])
    words = WORDS[code_page]
    printed = f"{words}\r\n".encode(code_page) + f"✓ {words}\n".encode() + words.encode(code_page)
    for size in (1, 2, 3, 5, 100):
        assert log_of(printed, size) == f"{words}\r\n✓ {words}\n{words}"


def test_a_secret_is_masked_in_every_code_page(monkeypatch):
    monkeypatch.setattr(console, "code_pages", lambda: ["cp850", "cp1252"])
    secret = "pässwörd"
    printed = b"\n".join(secret.encode(name) for name in ("utf-8", "cp850", "cp1252"))
    assert log_of(printed, 100, [secret]) == "***\n***\n***"


def printing(code_page):
    """Save a task that prints one line in the code page, and one that the code page cannot hold."""
    line = f"old {WORDS[code_page]}\n".encode(code_page)
    save("say.py", f"import os\nos.write(1, {line!r})\nprint('new Ж')\n")
    argv = [sys.executable, "-S", "say.py"]
    declared = f"command('say', {argv!r}, inputs=['say.py'], isolation='tree')"
    save("noxfile.py", f"from toolchain.nox import command\n{declared}\n")
    return argv


@pytest.mark.windows
@pytest.mark.parametrize("code_page", WORDS)
def test_a_task_is_readable_in_a_pipe_and_replayed_on_a_console(code_page):
    printing(code_page)
    status, piped = in_console("run", code_page=int(code_page[2:]), piped=True)
    assert (status, piped.splitlines()[:2]) == (0, [f"old {WORDS[code_page]}", "new Ж"])
    status, screen = in_console("run", code_page=437)
    assert (status, "1 cached" in screen) == (0, True)
    assert f"old {WORDS[code_page]} new Ж" in screen


@pytest.mark.windows
def test_exec_is_readable_on_a_console():
    status, screen = in_console("exec", "--input", "say.py", "--", *printing("cp950"), code_page=950)
    assert (status, f"old {WORDS['cp950']} new Ж" in screen) == (0, True)


@pytest.mark.windows
def test_what_planish_prints_into_a_pipe_is_utf8_with_line_feeds():
    save("日本.json", {"Ж": 1})
    wit = ["schema", REPOSITORY / "surfaces/board.triage.surface.json", "--wit"]
    for arguments in (["validate", "日本.json"], ["validate", "日本.json", "--format", "json"], wit):
        run = spawn(*arguments)
        assert run == planish(*arguments)
        assert "\r" not in run.stdout + run.stderr
        assert "Ж" in run.stdout + run.stderr or "record" in run.stdout


def test_a_reader_that_has_gone_is_no_failure():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "toolchain", "explain", "gate/changed"]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, timeout=300)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")
