"""Each command that writes, killed at each of its steps and on a disk that takes no more."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, planish, report, save, snapshot
from toolchain.base.diagnostics import Findings
from toolchain.bundle.admission import admit
from toolchain.bundle.signing import keys, signatures
from toolchain.formats import jsontext

pytestmark = pytest.mark.slow

SURFACE = "surfaces/todo.main.surface.json"
MODEL = "models/solutions/demo/models/demo.todo/todo.main.mpsr"
ZIP = "dist/example.todo-0.1.0.zip"


@pytest.fixture(autouse=True)
def _demo(monkeypatch):
    assert planish("init", "demo").status == 0
    monkeypatch.chdir("demo")


def init():
    return ["init", "other"]


def build():
    edit(MODEL, '"Done"', '"Finish"')
    return ["build"]


def adopt_several():
    edit(SURFACE, '"Done"', '"Finish"')
    return ["adopt", SURFACE, save("new.json", Path(SURFACE).read_text().replace("todo.main", "new.main"))]


def adopt_first():
    shutil.rmtree("models")
    shutil.rmtree(".planish")
    return ["adopt", SURFACE]


def pack():
    return ["bundle", "pack"]


def stage():
    planish(*pack())
    return ["bundle", "stage", ZIP, "store"]


def sign():
    planish(*pack())
    for name in "ab":
        planish("bundle", "keygen", name)
    planish("bundle", "sign", ZIP, "--key", "a.key")
    return ["bundle", "sign", ZIP, "--key", "b.key"]


def sweep(how, *arguments):
    command = [sys.executable, "-m", "tests.killing", how, os.getcwd(), *map(str, arguments)]
    steps = json.loads(subprocess.check_output(command, cwd=REPOSITORY))
    assert steps
    return steps


@pytest.mark.parametrize(("how", "status"), [("kill", -9), ("fill", 3)])
@pytest.mark.parametrize("scene", [init, build, adopt_several, adopt_first, pack, stage, sign])
@pytest.mark.posix
def test_nothing_is_lost_and_the_next_run_recovers(scene, how, status):
    steps = sweep(how, *scene())
    assert steps == [{"status": status, "torn": [], "lost": [], "again": 0, "wrong": []}] * len(steps)


@pytest.mark.posix
def test_a_killed_keygen_can_be_run_again_and_leaves_no_key_for_git_to_add():
    assert [step["again"] for step in sweep("kill", "bundle", "keygen", "k")] == [0, 0]
    secrets = [name for name, content in snapshot("..").items() if b"PRIVATE KEY" in content]
    assert {Path(name).suffix for name in secrets} == {".key"}


def test_keygen_completes_only_the_pair_that_it_would_have_made():
    planish("bundle", "keygen", "k")
    pair = snapshot()
    os.remove("k.pub")
    assert report("bundle", "keygen", "k", "--algorithm", "ed25519").errors[0][0] == "key/exists"
    run = report("bundle", "keygen", "k")
    assert (run.status, run.codes, snapshot()) == (0, ["key/exists"], pair)


def test_signers_at_the_same_moment_all_count():
    planish(*pack())
    packed, names = admit(Path(ZIP), Findings()), [f"k{number}" for number in range(8)]
    private = [keys.generate(Path(name), "ed25519", None, Findings())[0] for name in names]
    payload = signatures.new_payload(packed)
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(lambda path: signatures.sign(packed, keys.load_private(path, bytes), payload), private))
    assert len(list(Path("dist").glob("*.sigstore.json"))) == len(names)
    assert len(jsontext.read(Path(f"{ZIP}.sig.json")).value["signatures"]) == len(names)
