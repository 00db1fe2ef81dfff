"""The real command line, run in this process or in a new one, and a few ways to set the scene."""

import contextlib
import io
import json
import os
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import pytest

from toolchain.cli import main

REPOSITORY = Path(__file__).resolve().parent.parent
# Maintenance would start another git after each commit.
_GIT_SETTINGS = (
    "user.name=Test",
    "user.email=test@example.com",
    "commit.gpgsign=false",
    "maintenance.auto=false",
)


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def diagnostics(self):
        return self.json["diagnostics"]

    @property
    def codes(self):
        return [diagnostic["code"] for diagnostic in self.diagnostics]

    @property
    def errors(self):
        """The code and message of each error."""
        return [(d["code"], d["message"]) for d in self.diagnostics if d["severity"] == "error"]


def planish(*arguments, stdin=b""):
    """Run a command in the working directory. Its lines end as on Linux."""
    streams = [io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True) for _ in range(2)]
    with (
        mock.patch.object(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)), "utf-8")),
        contextlib.redirect_stdout(streams[0]),
        contextlib.redirect_stderr(streams[1]),
        pytest.raises(SystemExit) as ended,
    ):
        main([str(argument) for argument in arguments])
    return Run(ended.value.code, *(stream.buffer.getvalue().decode() for stream in streams))


def report(*arguments, **options):
    """Run a command with `--format json`."""
    return planish(*arguments, "--format", "json", **options)


def spawn(*arguments, cwd=None, env=None, **options):
    """Run a command as a process of its own."""
    done = subprocess.run(
        [sys.executable, "-m", "toolchain", *map(str, arguments)],
        cwd=cwd,
        env={**os.environ, **(env or {})},
        capture_output=True,
        timeout=300,
        **options,
    )
    return Run(done.returncode, *(output.decode(errors="replace") for output in (done.stdout, done.stderr)))


def interrupt(process):
    """End a command as Ctrl-C does. Windows can send that only to a whole console, so there it is killed."""
    if os.name == "nt":
        process.kill()
        process.wait(300)
    else:
        process.send_signal(signal.SIGINT)
        assert process.wait(300) == 130


def git(*arguments, cwd=None):
    settings = (word for setting in _GIT_SETTINGS for word in ("-c", setting))
    command = [needs("git"), *settings, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, check=True, capture_output=True)
    return done.stdout.decode().strip()


def commit(message="Save", cwd=None):
    git("init", "-q", "-b", "main", cwd=cwd)
    git("add", "-A", cwd=cwd)
    git("commit", "-q", "--allow-empty", "-m", message, cwd=cwd)
    return git("log", "-1", "--format=%h", cwd=cwd)


def save(path, content):
    """Write bytes, text, or any other value as JSON."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def edit(path, old, new):
    """Replace the first `old`, which must be there."""
    text = Path(path).read_bytes().decode()
    assert old in text
    save(path, text.replace(old, new, 1))


def link(path, target):
    """Make a symbolic link. Windows allows that only in Developer Mode, and Wine makes none."""
    path = Path(path)
    with contextlib.suppress(*[OSError] if os.name == "nt" else []):
        path.symlink_to(target, target_is_directory=(path.parent / target).is_dir())
    if not path.is_symlink():
        pytest.skip("this user cannot make symbolic links")


def snapshot(folder="."):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file() and ".git" not in path.parts
    }


def slow(*values):
    """Cases of a parameter that only the slow tests run, such as further seeds or a larger size."""
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


def needs(program):
    """The path of a program. Without it a test skips, except in CI on Linux, which installs them all."""
    if not (path := shutil.which(program)):
        installs_all = os.environ.get("CI") and sys.platform == "linux"
        (pytest.fail if installs_all else pytest.skip)(f"{program} is not installed")
    return path
