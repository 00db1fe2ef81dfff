"""The store under damage, a full disk and several runs, and pruning it."""

import errno
import json
import os
import shutil
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.driver import report, save, snapshot, spawn
from tests.tasks.driver import execute, only, started, until
from tests.tasks.remotes import keeping, serving
from toolchain.base import atomic

MAKE = ("echo said; cp in out", "--input=in", "--output=out")


@pytest.fixture
def store():
    save("in", "content")
    return Path(os.environ["PLANISH_CACHE"])


@pytest.mark.parametrize("part", ["ac", "cas", "memos"])
@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-1] + bytes([b[-1] ^ 1])], ids=["empty", "flipped"]
)
def test_damage_costs_one_rerun_at_most(store, part, damage):
    execute(*MAKE)
    for file in (store / part).iterdir():
        file.write_bytes(damage(file.read_bytes()))
    statuses = []
    for _ in range(3):
        os.unlink("out")
        done = execute(*MAKE)
        assert (done.codes, Path("out").read_text()) == ([], "content")
        assert "said\n" in done.stderr
        statuses.append(only(done)[0])
    assert statuses == ["cached" if part == "memos" else "ran", "cached", "cached"]


@pytest.mark.posix
def test_a_full_disk_costs_a_warning(store):
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    script = "ulimit -f unlimited; head -c 200000 /dev/zero"
    done = spawn("exec", "--format=json", "sh", "-c", script, preexec_fn=limit)
    assert (done.status, done.codes) == (0, ["cache/write-failed"])
    assert not list(store.rglob("*.tmp"))
    assert [only(execute(script))[0] for _ in "12"] == ["ran", "cached"]


def test_a_store_that_cannot_be_made_costs_a_warning(monkeypatch):
    monkeypatch.setenv("PLANISH_CACHE", str(save("../file", "")))
    done = execute("true")
    assert (done.status, done.codes) == (0, ["cache/write-failed"])


def test_a_run_killed_while_it_stores_leaves_no_half_result(store):
    make = (
        "mkdir -p out; for n in $(seq 300); do echo $n > out/$n; done",
        "--output=out",
        "--isolation=tree",
    )
    with started(*make):
        until(lambda: (store / "cas").is_dir() and os.listdir(store / "cas"))
    assert execute(*make).status == 0
    shutil.rmtree("out")
    assert only(execute(*make))[0] == "cached"
    assert snapshot("out") == {str(n): b"%d\n" % n for n in range(1, 301)}


def test_runs_at_once_do_the_work_once(store, isolation):
    with ExitStack() as stack:
        processes = [stack.enter_context(started("sleep 0.2; cp in out", *MAKE[1:])) for _ in range(3)]
        reports = [json.loads(process.communicate(timeout=60)[0]) for process in processes]
    assert sorted(report["tasks"][0]["status"] for report in reports) == ["cached", "cached", "ran"]
    assert Path("out").read_text() == "content"


def test_no_value_of_a_variable_is_stored(store, isolation, monkeypatch):
    monkeypatch.setenv("MODE", "keyed-value")
    monkeypatch.setenv("TOKEN", "secret-value")
    options = ('echo "token $TOKEN"', "--env=MODE", "--passenv=TOKEN")
    assert "token ***" in execute(*options).stderr
    stored = b"".join(snapshot(store).values())
    assert b"token ***" in stored
    assert b"keyed-value" not in stored
    assert b"secret-value" not in stored
    monkeypatch.setenv("TOKEN", "another")
    assert only(execute(*options))[0] == "cached"


@pytest.mark.parametrize("option", ["--max-age=1d", "--max-size=1500K"])
def test_prune_drops_what_was_used_longest_ago(store, option):
    old, used = [(f"yes {word} | head -c 1000000 > {word}", f"--output={word}") for word in ("old", "used")]
    for make in (used, old):
        execute(*make)
    foreign = save(store / "cas/notes.txt", "")
    for file in [*store.glob("ac/*"), *store.glob("cas/*")]:
        os.utime(file, (time.time() - 200_000,) * 2)
    execute(*used)
    pruned = report("cache", "prune", option).json
    assert (pruned["removed"], pruned["kept"]) == (1, 1)
    assert pruned["freed"] > 1_000_000
    os.unlink("used")
    assert (only(execute(*used))[0], only(execute(*old))[0]) == ("cached", "ran")
    assert foreign.exists()


def test_a_failed_write_names_its_file():
    def full():
        yield b"start"
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space left on device: 'out/a'"):
        atomic.write("out/a", full())
    assert os.listdir("out") == []


@pytest.mark.parametrize(
    ("closing", "is_private"), [("true", False), ("chmod 600 out/key", True), ("chmod 700 out", True)]
)
def test_a_private_output_is_private_in_the_store_and_never_uploaded(
    store, isolation, monkeypatch, closing, is_private
):
    uploads = {}
    with serving(keeping(uploads)) as url:
        monkeypatch.setenv("PLANISH_REMOTE_CACHE", url)
        monkeypatch.setenv("PLANISH_REMOTE_CACHE_WRITE", "1")
        assert (
            execute(f"umask 022; mkdir out; printf made-up > out/key; {closing}", "--output=out").codes == []
        )
    (blob,) = (store / name for name, content in snapshot(store).items() if content == b"made-up")
    assert (blob.stat().st_mode & 0o077 == 0, not uploads) == (is_private, is_private)
