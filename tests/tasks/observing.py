"""Whether this system can observe a task, and short ways to run one that is observed."""

import functools
import os
import sys
from contextlib import chdir, closing

import pytest

from tests.driver import planish
from tests.tasks.driver import only, posix_shell
from toolchain.tasks.execute.processes.launch import Launch
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.observe.trace import Unobservable

PYTHON = os.path.realpath(sys.executable)


@pytest.fixture(autouse=True)
def _observable(request, monkeypatch, _own_folder):
    """Where nothing can be observed a test uses the tree. One marked `observer` skips, except in CI."""
    if reason := _why_not():
        monkeypatch.setenv("PLANISH_ISOLATION", "tree")
        if request.node.get_closest_marker("observer"):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def execute(command, *options, cwd="."):
    """Run a shell script, or a list of words, as the one task of `planish exec`."""
    words = [*posix_shell(), command] if isinstance(command, str) else command
    with chdir(cwd):
        return planish("exec", "--format", "json", *options, "--", *words)


def python(code):
    return [PYTHON, "-S", "-c", code]


def status(done):
    return only(done)[0]


def undeclared(done):
    """The files that the errors name, all of which must be for undeclared reads."""
    assert {code for code, _ in done.errors} == {"task/undeclared-input"}
    return [message.split("`")[3] for _, message in done.errors]


def settle(command, *options):
    """It runs with no warning, and then hits."""
    first = execute(command, *options)
    assert (status(first), first.diagnostics) == ("ran", []), first.stdout
    assert only(execute(command, *options)) == ("cached", [])


@functools.cache
def _why_not():
    if sys.platform not in ("linux", "win32"):
        return "only Linux and Windows can observe a task"
    with closing(Processes()) as processes:
        try:
            processes.run(Launch(python(""), os.path.dirname(PYTHON), dict(os.environ), observe=True))
        except Unobservable as error:
            return str(error)
    return None
