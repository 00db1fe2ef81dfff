"""The plan is replayed only while all that the noxfile looked at is unchanged."""

import os
import shutil
from contextlib import chdir

import pytest

from tests.driver import save, spawn
from tests.tasks.driver import noxfile, only, run, shell

pytestmark = pytest.mark.observer

COUNT = "import os\nopen('../loads', 'a').write('.')\n"


def loads():
    return os.path.getsize("../loads")


def test_a_run_with_nothing_to_do_loads_neither_nox_nor_the_noxfile():
    noxfile(COUNT + shell("echo 1 > out", outputs=["out"]))
    env = {"PYTHONPROFILEIMPORTTIME": "1"}
    assert spawn("run", env=env).status == 0
    again = spawn("run", env=env)
    imported = {line.rpartition("|")[2].strip() for line in again.stderr.splitlines()}
    assert (again.status, loads()) == (0, 1)
    assert "toolchain.tasks.execute.engine" in imported
    assert "nox" not in imported


@pytest.mark.parametrize(
    "failing",
    [
        "open('settings/value.py').read() != 'V = 1'",
        "os.path.exists('settings/new')",
        "len(os.listdir('settings')) > 1",
        "os.sys.path.append('settings') or __import__('value').V != 1",
        "os.environ.get('MODE')",
        "'MODE' in os.environ",
        "dict(os.environ).get('MODE')",
        "os.system('test -z $MODE')",
    ],
)
def test_what_the_noxfile_reads_is_watched(failing, monkeypatch):
    before = save("settings/value.py", "V = 1").stat()
    noxfile(f"import os\ncommand('t', ['false' if {failing} else 'true'])")
    assert only(run())[0] == "ran"
    if "MODE" in failing:
        monkeypatch.setenv("MODE", "x")
    elif "value" in failing:
        os.utime(save("settings/value.py", "V = 2"), ns=(before.st_atime_ns, before.st_mtime_ns))
    else:
        save("settings/new", "")
    assert only(run()) == ("failed", ["changed the command"])


def test_a_path_built_from_the_noxfiles_parent_is_built_again_in_another_checkout():
    noxfile("""
        from pathlib import Path
        golden = str(Path(__file__).parent.parent / "golden")
        command("t", ["grep", "good", golden], corpora=[golden])
    """)
    save("../golden", "good")
    save("../other/golden", "bad")
    shutil.copytree(".", "../other/second")
    assert only(run())[0] == "ran"
    with chdir("../other/second"):
        assert only(run())[0] == "failed"


def test_a_second_checkout_shares_the_plan():
    noxfile(COUNT + shell("true"))
    shutil.copytree(".", "../second")
    assert only(run())[0] == "ran"
    with chdir("../second"):
        assert (only(run())[0], loads()) == ("cached", 1)
