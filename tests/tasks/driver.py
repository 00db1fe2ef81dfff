"""Write a noxfile, run it, and see what became of each task."""

import os
import re
import subprocess
import sys
import textwrap
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.driver import Run, planish, save, snapshot


def posix_shell():
    """The words that start a shell script. Windows skips the test."""
    if os.name != "posix":
        pytest.skip("particular to POSIX: its task is a shell script")
    return ["sh", "-c"]


def noxfile(text, path="noxfile.py"):
    if re.search("""['"]sh['"]""", text):
        posix_shell()
    save(path, "import nox\nfrom toolchain.nox import command, control, task\n" + textwrap.dedent(text))


def shell(script, name="t", **options):
    """The line of a noxfile that declares a task which runs `script`."""
    return f"command({name!r}, ['sh', '-c', {script!r}], **{options!r})\n"


def run(*arguments):
    return planish("run", "--format", "json", *arguments)


def statuses(done):
    return {task["name"]: task["status"] for task in done.json["tasks"]}


def only(done):
    """The status and the reasons of the one task in a run."""
    (task,) = done.json["tasks"]
    return task["status"], task["reasons"]


def execute(script, *options):
    """Run a shell script through `planish exec`."""
    return planish("exec", "--format", "json", *options, "--", *posix_shell(), script)


def nox(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "nox", *arguments], capture_output=True, text=True, timeout=120
    )
    return Run(done.returncode, done.stdout, done.stderr)


@contextmanager
def started(script, *options):
    """`planish exec` as a process of its own, which does not outlive the block."""
    argv = [
        sys.executable,
        "-m",
        "toolchain",
        "exec",
        "--format",
        "json",
        *options,
        "--",
        *posix_shell(),
        script,
    ]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def project_files():
    return {
        name: content.decode() for name, content in snapshot().items() if not name.startswith(".planish/")
    }


def displaced():
    return sorted(path.read_text() for path in Path(".planish/displaced").glob("*"))
