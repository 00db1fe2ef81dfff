import json
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.driver import commit, edit, git, needs, planish, report, save, snapshot
from tests.tasks.driver import execute, noxfile, run, shell
from toolchain.base import files

GRAPH = shell("mkdir -p out; cat src/* > out/all; echo made", "gen", inputs=["src"], outputs=["out"])
GRAPH += shell("test ! -e veto && cat out/all ../corpus/g", "test", requires=["gen"], corpora=["../corpus"])


@pytest.fixture
def receipt(isolation):
    save("src/a", "a"), save("../corpus/g", "g"), save(".gitignore", "out\n")
    noxfile(GRAPH)
    commit()
    assert run("--receipt", "../r").status == 0
    return Path("../r").resolve()


def record(folder):
    return json.loads(Path(folder, "receipt.json").read_bytes())


def test_what_a_receipt_holds(receipt, isolation):
    first = record(receipt)
    assert (first["commit"], first["dirty"], first["ok"]) == (git("rev-parse", "HEAD"), False, True)
    assert first["command"] == ["planish", "run", "--format", "json", "--receipt", "../r"]
    gen = first["tasks"][0]
    assert (gen["status"], gen["isolation"], gen["outputs"]) == (
        "ran",
        isolation,
        {"out/all": files.digest(b"a")},
    )
    assert (receipt / gen["log"]).read_text() == "made\n"
    subprocess.run([needs("sha256sum"), "--check", "--quiet", "SHA256SUMS"], cwd=receipt, check=True)
    save("veto", ""), save("src/a", "a")
    edit("noxfile.py", "test ! -e veto", "false")
    assert run("--receipt", "r2").status == 1
    second = record("r2")
    assert (second["dirty"], [task["status"] for task in second["tasks"]]) == (True, ["cached", "failed"])
    assert report("receipt", "r2").codes == ["receipt/failed"]


def test_it_is_never_overwritten(receipt):
    before = snapshot(receipt)
    assert (run("--receipt", receipt).codes, snapshot(receipt)) == (["receipt/exists"], before)


def test_it_survives_a_commit_and_the_loss_of_its_worktree(receipt, project, monkeypatch):
    save("README", "unrelated")
    commit()
    git("clone", ".", "../clone")
    monkeypatch.chdir("../clone/src")
    shutil.rmtree(project)
    assert report("receipt", receipt).json["vouches"]


def test_any_change_to_what_it_ran_on_makes_it_stale(receipt, isolation):
    for name in ["src/a", "src/new", "../corpus/g", "noxfile.py", *["veto"] * (isolation == "observe")]:
        before = Path(name).read_bytes() if Path(name).exists() else None
        save(name, "# changed")
        (diagnostic,) = report("receipt", receipt).diagnostics
        assert (diagnostic["code"], diagnostic["message"].endswith(name)) == ("receipt/stale", True)
        save(name, before) if before else Path(name).unlink()
    assert report("receipt", receipt).status == 0


def test_any_damage_is_noticed(receipt):
    for name in ("receipt.json", "logs/001-gen.log", "SHA256SUMS", "extra"):
        copy = shutil.copytree(receipt, f"../{name.replace('/', '')}.copy")
        with open(Path(copy, name), "ab") as stream:
            stream.write(b" ")
        assert report("receipt", copy).codes == ["receipt/damaged"]
    (receipt / "logs/002-test.log").unlink()
    assert report("receipt", receipt).codes == ["receipt/damaged"]


def test_no_secret_enters_it(monkeypatch):
    monkeypatch.setenv("HANDED", "hunter2"), monkeypatch.setenv("MY_TOKEN", "swordfish-9")
    noxfile("@nox.session(python=False)\ndef plain(s): s.run('sh', '-c', 'echo $MY_TOKEN', external=True)")
    assert run("--receipt", "r/plain").status == 0
    assert report("receipt", "r/plain").codes == ["receipt/unobserved"]
    assert planish("exec", "--receipt", "r/exec", "--passenv", "HANDED", "--", "echo", "hunter2").status == 0
    everything = b"".join(snapshot("r").values())
    assert (b"***" in everything, b"hunter2" in everything, b"swordfish" in everything) == (
        True,
        False,
        False,
    )


def test_a_signature_binds_only_a_receipt_that_is_evidence_for_the_bundle():
    def sign(receipt):
        return report("bundle", "sign", bundle, "--key", "../k.key", "--receipt", receipt).codes

    bundle = "dist/example.todo-0.1.0.zip"
    assert planish("init", ".").status == planish("bundle", "keygen", "../k").status == 0
    assert run("check", "--receipt", "../sources").status == run("--receipt", "../packed").status == 0
    assert planish("exec", "--receipt", "../failed", "--", "false").status == 1
    assert (sign("../sources"), sign("../failed")) == (["receipt/not-covering"], ["receipt/failed"])

    remote = Path(shutil.copytree("../packed", "../remote"))
    before = files.digest((remote / "receipt.json").read_bytes())
    edit(remote / "receipt.json", '"remote": false', '"remote": true')
    edit(remote / "SHA256SUMS", before, files.digest((remote / "receipt.json").read_bytes()))
    assert (sign(remote), sign("../packed")) == (["receipt/remote"], [])

    digest = report("receipt", "../packed").json["digest"]
    assert report("bundle", "verify", bundle, "--key", "../k.pub").json["receipt"]["digest"] == digest
    assert f"receipt {digest}" in planish("bundle", "verify", bundle, "--key", "../k.pub").stdout
    save("bundles/todo/assets/later.txt", "x")
    assert (planish("bundle", "pack").status, sign("../packed")) == (0, ["receipt/not-covering"])


@pytest.mark.observer
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("rm flag", "removed flag"),
        ("touch README", "added README"),
        ("mkdir veto", "added veto"),
        ("touch cases/b", "added cases/b"),
        ("echo 2 > js/made.js", "changed js/made.js"),
        ("echo 2 > js/mine.js", "changed js/mine.js"),
        ("rm js/made.js; mkdir cases/__pycache__", None),
    ],
)
def test_it_covers_what_a_task_only_looked_at_and_what_it_built(change, reason):
    save("flag", ""), save("cases/a", ""), save("js/mine.js", "1")
    looks = shell("test -e flag && test ! -d veto && ls . cases && cat js/*", inputs=["js"], requires=["gen"])
    noxfile(shell("echo 1 > js/made.js", "gen", outputs=["js/*.js"]) + looks)
    assert run("--receipt", "cases/r").status == 0
    subprocess.run(change, shell=True, check=True)
    found = [message.partition("differed: ")[2] for _, message in report("receipt", "cases/r").errors]
    assert found == ([reason] if reason else [])


def test_a_place_that_cannot_hold_it_is_refused_before_the_run():
    save("file", "")
    done = execute("touch ran", "--receipt", "file/r")
    assert (done.codes, Path("ran").exists()) == (["file/not-a-folder"], False)
    said = report("receipt", "file").json
    assert (said["intact"], said["vouches"]) == (False, False)
