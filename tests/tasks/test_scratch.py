"""Scratch is kept while it cannot decide a result, and emptied otherwise."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.driver import needs, save
from tests.tasks.driver import noxfile, only, run, shell
from tests.tasks.observing import execute, python, status, undeclared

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


def test_what_was_set_aside_comes_back_with_its_modes_and_empty_folders():
    save("build/private/key", "mine").parent.chmod(0o500)
    os.mkdir("build/empty")
    assert execute("touch build/a", "--scratch=build").codes == []
    assert sorted(os.listdir("build")) == ["a", "empty", "private"]
    assert os.stat("build/private").st_mode & 0o777 == 0o500


def test_a_release_built_by_hand_outlasts_the_next_run(warm):
    save("build/release", "mine")
    save("src/a", "new")
    assert (make(), Path("build/release").read_text()) == (("ran", ["a", "b"]), "mine")


def test_a_scratch_folder_that_was_there_does_not_hide_an_undeclared_read():
    save("build/old", "by hand")
    save("tests/a", "a")
    assert execute("cat tests/a > build/a", "--scratch=build").codes == ["task/undeclared-input"]


def test_scratch_may_be_another_file_system():
    if subprocess.run([needs("unshare"), "-rm", "true"], capture_output=True).returncode:
        pytest.skip("mounts cannot be made here")
    os.mkdir("build")
    task = f"{sys.executable} -m toolchain exec --force --scratch=build -- sh -c 'ls build; touch build/a'"
    script = f"mount -t tmpfs none build && echo mine > build/notes && {task} && {task} && cat build/notes"
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "mine\n"), done.stderr


def test_a_warm_pass_stays_in_its_checkout(warm, monkeypatch):
    save("src/a", "new")
    assert make() == ("ran", ["a"])
    monkeypatch.chdir(shutil.copytree(".", "../clone", ignore=shutil.ignore_patterns("build", ".planish")))
    assert make() == ("ran", ["a", "b"])


def test_a_header_that_the_makefile_forgot_is_built():
    save("Makefile", "test: build/a\n\t! grep bad build/a\nbuild/a: src/a\n\tcat src/a src/h > $@\n")
    save("src/a", "code")
    save("src/h", "good")
    task = ([needs("make")], "--input=src", "--input=Makefile", "--scratch=build")
    assert status(execute(*task)) == "ran"
    time.sleep(0.02)
    save("src/h", "bad")
    assert status(execute(*task)) == "failed"


def test_a_warm_run_compiles_only_the_python_that_changed():
    save("kept.py", "")
    save("edited.py", "VALUE = 1")
    task = (python("import kept, edited; assert edited.VALUE < 3"), "--input=*.py", "--scratch=build")
    time.sleep(0.02)
    assert status(execute(*task)) == "ran"
    (bytecode,) = Path("__pycache__").glob("kept.*")
    compiled = bytecode.stat().st_ctime_ns
    # Python tells times apart by whole seconds, so it notices neither edit by itself.
    later = time.time_ns() // 10**9 * 10**9 + 100 * 10**9
    for value, verdict in ((2, "ran"), (3, "failed")):
        time.sleep(0.02)
        os.utime(save("edited.py", f"VALUE = {value}"), ns=(later, later + value))
        assert status(execute(*task)) == verdict
        assert bytecode.stat().st_ctime_ns == compiled
