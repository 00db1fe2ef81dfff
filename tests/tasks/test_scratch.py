"""Scratch is kept while it cannot decide a result, and emptied otherwise."""

import os
import time
from pathlib import Path

import pytest

from tests.driver import needs, save
from tests.tasks.driver import noxfile, only, run, shell
from tests.tasks.observing import execute, status, undeclared

pytestmark = pytest.mark.observer

MAKEFILE = """
test: build/a build/b
\t! grep bad $^
build/%: src/%
\ttool/copy $< $@
\techo $* >> ../built
"""


def make(*options):
    """The status, and what make had to build."""
    save("../built", "")
    done = execute(["make"], "--input=src", "--input=Makefile", "--tool=tool", "--scratch=build", *options)
    return status(done), Path("../built").read_text().split()


@pytest.fixture
def warm():
    save("Makefile", MAKEFILE)
    save("tool/copy", '#!/bin/sh\ncp "$@"').chmod(0o755)
    save("src/a", "one")
    save("src/b", "two")
    needs("make")
    assert make() == ("ran", ["a", "b"])
    # File times come from a coarse clock.
    time.sleep(0.02)


def test_an_ordinary_edit_builds_only_what_changed(warm):
    save("src/a", "new")
    assert make() == ("ran", ["a"])
    assert make() == ("cached", [])


def test_an_edit_that_keeps_size_and_time_is_built(warm):
    before = os.stat("src/a")
    save("src/a", "bad")
    os.utime("src/a", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert make() == ("failed", ["a", "b"])


def test_a_warm_pass_still_depends_on_the_tool_that_it_did_not_run(warm):
    save("Makefile", MAKEFILE + "\n")
    assert make() == ("ran", [])
    save("tool/copy", "#!/bin/sh\necho bad > $2")
    assert make() == ("failed", ["a", "b"])


@pytest.mark.parametrize("touched", ["build/b", "build/new", "src/c"])
def test_anything_but_an_edit_starts_cold(warm, touched):
    save("src/a", "new")
    save(touched, "other")
    assert make() == ("ran", ["a", "b"])


def test_a_failure_and_force_start_cold(warm):
    save("src/a", "bad")
    assert make() == ("failed", ["a"])
    save("src/a", "new")
    assert make() == ("ran", ["a", "b"])
    assert make("--force") == ("ran", ["a", "b"])


def test_a_folder_of_the_users_is_never_emptied():
    save("build/mine", "precious")
    done = execute("true", "--scratch", "build")
    assert (done.codes, os.listdir("build")) == ([], ["mine"])


def test_another_tasks_scratch_is_no_input():
    noxfile(shell("echo 1 > build/x", "a", scratch=["build"]) + shell("cat build/x", "b"))
    assert only(run("a"))[0] == "ran"
    assert undeclared(run("b")) == ["build/x"]
