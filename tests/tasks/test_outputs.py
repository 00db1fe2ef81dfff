"""Outputs: restoring them, gating committed ones, and never losing a file of the user's."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.driver import commit, needs, save, snapshot
from tests.tasks.driver import (
    displaced,
    execute,
    nox,
    noxfile,
    only,
    project_files,
    run,
    shell,
    started,
    statuses,
    until,
)
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.observe.trace import Unobservable

COPY = ("mkdir -p out; cp in/* out", "--input=in", "--output=out")


@pytest.mark.observer
def test_a_log_that_git_ignores_only_grows():
    save(".gitignore", "*.log")
    commit()
    save("build.log", "mine\n")
    for text in ("one\n", "two\n"):
        save("in", text)
        done = execute("cat in >> build.log", "--input=in")
        assert (only(done)[0], done.diagnostics) == ("ran", [])
    assert Path("build.log").read_text() == "mine\none\ntwo\n"


def test_outputs_come_back_whole(isolation):
    make = (
        "mkdir -p out/deep; echo x > out/deep/run; chmod +x out/deep/run; ln -s deep/run out/link",
        "--output=out",
    )
    execute(*make)
    shutil.rmtree("out")
    assert only(execute(*make)) == ("cached", ["restored out/deep/run", "restored out/link"])
    assert os.readlink("out/link") == "deep/run"
    assert os.access("out/link", os.X_OK)
    save("out/deep/run", "mine")
    assert only(execute(*make, "--dry-run")) == (
        "cached",
        ["would displace out/deep/run", "would restore out/deep/run"],
    )
    assert only(execute(*make)) == ("cached", ["restored out/deep/run"])
    assert (Path("out/deep/run").read_text(), displaced()) == ("x\n", ["mine"])


def test_a_file_of_the_users_is_neither_stored_nor_removed_but_an_old_output_goes(isolation):
    save("in/a", "1")
    save("out/notes", "mine")
    execute(*COPY)
    os.rename("in/a", "in/b")
    execute(*COPY)
    assert project_files() == {"in/b": "1", "out/b": "1", "out/notes": "mine"}
    os.rename("in/b", "in/a")
    assert only(execute(*COPY))[0] == "cached"
    assert project_files() == {"in/a": "1", "out/a": "1", "out/notes": "mine"}
    shutil.rmtree("out")
    assert only(execute(*COPY)) == ("cached", ["restored out/a"])


def test_a_leftover_does_not_pass_for_an_output(isolation):
    save("out", "old")
    assert execute("true", "--output=out").codes == ["task/missing-output"]
    assert project_files() == {"out": "old"}


@pytest.mark.parametrize("mine", ["out/a", "out/a/b", "out/a/b/c/d"])
def test_a_file_in_the_way_of_an_output_is_kept(isolation, mine):
    save(mine, "mine")
    assert execute("mkdir -p out/a; printf new > out/a/b", "--output=out").status == 0
    assert (project_files(), displaced()) == ({"out/a/b": "new"}, ["mine"])


@pytest.mark.parametrize("committed", [[], ["--committed"]])
def test_a_failure_loses_nothing(isolation, committed):
    save("out/notes", "mine")
    assert execute("mkdir -p out; false", "--output=out", *committed).status == 1
    assert project_files() == {"out/notes": "mine"}


@pytest.mark.observer
@pytest.mark.parametrize("sign", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_interrupted_run_loses_nothing(sign):
    save("out/notes", "mine")
    save("out/a", "edited")
    with started("printf half > out/a; touch ../begun; sleep 60", "--output=out", "--committed") as process:
        until(Path("../begun").exists)
        process.send_signal(signal.Signals[sign])
        assert process.wait(30) == (-signal.SIGKILL if sign == "SIGKILL" else 130)
    if sign == "SIGKILL":
        execute("true")
        assert (project_files(), displaced()) == ({"out/a": "half", "out/notes": "mine"}, ["edited"])
    else:
        assert project_files() == {"out/a": "edited", "out/notes": "mine"}


def test_a_half_restored_file_is_swept_up():
    save("in/a", "1")
    execute(*COPY, "--committed")
    os.rename("out/a", "out/.planish-0123456789ab.tmp")
    assert only(execute(*COPY, "--committed")) == ("cached", ["restored out/a"])
    assert os.listdir("out") == ["a"]


def test_a_hand_edit_of_a_committed_output_fails_until_forced(isolation):
    save("in/a", "1")
    execute(*COPY, "--committed")
    save("in/a", "2")
    assert execute(*COPY, "--committed").status == 0
    save("out/a", "edited")
    assert execute(*COPY, "--committed").codes == ["task/output-edited"]
    assert execute(*COPY, "--committed", "--dry-run").codes == ["task/output-edited"]
    save("in/a", "3")
    assert execute(*COPY, "--committed").codes == ["task/output-edited"]
    assert Path("out/a").read_text() == "edited"
    assert execute(*COPY, "--committed", "--force").status == 0
    assert Path("out/a").read_text() == "3"


def test_what_git_holds_may_be_replaced_but_is_not_deleted(isolation):
    save("in/a", "new")
    save("out/a", "old")
    save("out/orphan", "old")
    commit()
    done = execute(*COPY, "--committed")
    assert (done.status, done.codes, displaced()) == (0, ["task/foreign-output"], [])
    assert project_files() == {"in/a": "new", "out/a": "new", "out/orphan": "old"}


def test_check_gates_bytes_and_writes_nothing():
    for name in ("same", "changed", "missing", "mode"):
        save(f"in/{name}", "1")
        save(f"out/{name}", "1")
    assert execute(*COPY, "--check").status == 0
    save("out/changed", "1\n")
    os.rename("out/missing", "out/orphan")
    os.chmod("out/mode", 0o755)
    before = snapshot()
    done = execute(*COPY, "--check")
    assert (done.status, snapshot()) == (1, before)
    assert [(found["code"], found["file"]) for found in done.diagnostics] == [
        ("gate/changed", "out/changed"),
        ("gate/missing", "out/missing"),
        ("gate/changed", "out/mode"),
        ("gate/orphaned", "out/orphan"),
    ]


def test_check_feeds_a_chain_with_what_was_just_generated():
    save("in", "1")
    noxfile(
        shell("cp in middle", "a", inputs=["in"], outputs=["middle"])
        + shell("cp middle golden", "b", requires=["a"], outputs=["golden"], committed=True)
    )
    save("golden", "1")
    before = snapshot()
    assert (statuses(run("--check")), snapshot()) == ({"a": "ran", "b": "ran"}, before)
    save("middle", "1")
    save("in", "2")
    assert run("--check").codes == ["gate/changed"]


def test_check_does_not_write_through_a_tool_folder_that_is_an_output():
    save("node_modules/lib/index.js", "old")
    script = "mkdir -p node_modules/lib; printf new > node_modules/lib/index.js"
    assert execute(script, "--output=node_modules", "--check").codes == ["gate/changed"]
    assert project_files() == {"node_modules/lib/index.js": "old"}


def test_globs_that_meet_only_in_a_real_name_conflict():
    noxfile(shell("touch x.txt", "a", outputs=["*.txt"]) + shell("touch x.md", "b", outputs=["x.*"]))
    assert run("a").errors == [("task/output-conflict", "`a` and `b` both write `x.txt`")]


def test_a_read_only_checkout_checks_runs_and_hits(isolation, project, tmp_path):
    if subprocess.run([needs("unshare"), "-rm", "true"], capture_output=True).returncode:
        pytest.skip("mounts cannot be made here")
    save("in/a", "1")
    save("out/a", "1")
    shutil.copytree(project, tmp_path / "frozen")
    execute(*COPY, "--committed")
    task = f"--committed {' '.join(COPY[1:])} -- sh -c '{COPY[0]}'"
    planish = f"{sys.executable} -m toolchain exec"
    script = f"""mount --bind -o ro ../frozen ../frozen && cd ../frozen && ! touch x 2>/dev/null &&
        {planish} {task} && {planish} --check {task} && {planish} --input=in cat in/a"""
    done = subprocess.run(["unshare", "-rm", "sh", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "1"), done.stderr
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["cached", "ran", "ran"]


@pytest.mark.observer
@pytest.mark.parametrize("option", ["--output", "--scratch"])
def test_a_read_only_folder_that_a_task_left_does_not_stop_its_next_run(option):
    script = "mkdir -p made/inner && touch made/inner/a && chmod 555 made/inner"
    # Root may write anywhere, so it gives that right up.
    as_user = [needs("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    argv = [
        *as_user,
        sys.executable,
        "-m",
        "toolchain",
        "exec",
        "--force",
        option,
        "made",
        "--",
        "sh",
        "-c",
        script,
    ]
    assert [subprocess.run(argv, capture_output=True).returncode for _ in range(2)] == [0, 0]


def mode(path):
    return os.stat(path).st_mode & 0o777


def test_modes_and_empty_folders_come_back(isolation):
    make = (
        "mkdir -p out/logs out/shut; touch out/key; chmod 600 out/key; chmod 700 out/shut",
        "--output=out",
    )
    execute(*make)
    shutil.rmtree("out")
    assert only(execute(*make))[0] == "cached"
    assert (mode("out/key"), mode("out/shut"), os.listdir("out/logs")) == (0o600, 0o700, [])


def test_every_displaced_version_is_kept_and_reported(isolation):
    save("in/a", "1")
    for text in ("first", "second", "third"):
        save("out/a", text)
        assert execute(*COPY).codes == ["task/displaced"]
    assert (displaced(), mode(".planish/displaced")) == (["first", "second", "third"], 0o700)


def test_an_output_may_turn_from_a_file_into_a_folder_and_back(isolation):
    make = ("cp -r in/a out", "--input=in", "--output=out")
    for source, expected in [("a", "ran"), ("a/b", "ran"), ("a", "cached"), ("a/b", "cached")]:
        shutil.rmtree("in", ignore_errors=True)
        save(f"in/{source}", "1")
        done = execute(*make)
        assert (only(done)[0], done.codes) == (expected, [])
        assert project_files() == {f"in/{source}": "1", f"out{source[1:]}": "1"}


@pytest.mark.observer
@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize("ending", ["true", "false"])
def test_a_file_saved_during_a_run_stays_the_users(exists, ending):
    save("in/a", "1")
    if exists:
        save("out/notes", "draft")
    script = f"{COPY[0]}; while [ -e ../hold ]; do sleep 0.01; done; {ending}"
    save("../hold", "")
    with started(script, *COPY[1:]) as process:
        until(Path("out/a").exists)
        save("out/notes", "an afternoon")
        os.unlink("../hold")
        process.wait(30)
    save("in/a", "2")
    execute(script, *COPY[1:])
    assert Path("out/notes").read_text() == "an afternoon"
    assert b"an afternoon" not in snapshot(os.environ["PLANISH_CACHE"]).values()


@pytest.mark.observer
def test_a_file_that_a_task_removed_is_kept_though_its_trace_is_lost():
    save("out/notes", "mine")
    # The parent of a task is the process that watches it.
    assert execute("rm -r out; kill -9 $PPID", "--output=out").codes == ["task/worker-lost"]
    assert project_files() == {"out/notes": "mine"}


@pytest.mark.observer
def test_a_killed_run_remembers_what_its_finished_tasks_made():
    save("in/a", "1")
    noxfile(
        shell(COPY[0], inputs=["in"], outputs=["out"])
        + shell("touch ../begun; sleep 60", "slow", requires=["t"])
    )
    with subprocess.Popen([sys.executable, "-m", "toolchain", "run"], stdout=subprocess.DEVNULL) as process:
        until(Path("../begun").exists)
        process.kill()
    os.rename("in/a", "in/b")
    assert (run("t").codes, os.listdir("out")) == ([], ["b"])


@pytest.mark.observer
def test_a_run_that_waited_for_another_knows_what_that_one_made():
    save("in/a", "1")
    script = f"{COPY[0]}; sleep 0.5"
    with started(script, *COPY[1:]):
        until(Path("out/a").exists)
        os.rename("in/a", "in/b")
        assert (execute(script, *COPY[1:]).codes, os.listdir("out")) == ([], ["b"])


@pytest.mark.observer
def test_a_file_behind_a_link_among_the_outputs_is_kept():
    save("in/a", "1")
    save("real", "mine")
    os.mkdir("out")
    os.symlink("../real", "out/a")
    assert execute(*COPY).status == 0
    assert b"mine" in snapshot(".planish/displaced").values()


@pytest.mark.observer
def test_an_output_behind_a_link_is_refused_with_its_cause():
    os.mkdir("../far")
    os.symlink("../far", "out")
    (error,) = execute("touch out/a", "--output=out/a").diagnostics
    assert error["help"] == "`out` is a link; declare the output by the path that it leads to"


def test_nox_keeps_the_users_files_too():
    save("out/a", "mine")
    save("in/a", "1")
    noxfile(shell(COPY[0], inputs=["in"], outputs=["out"]))
    assert nox("-s", "t").status == 0
    assert (Path("out/a").read_text(), displaced()) == ("1", ["mine"])


def test_where_nothing_can_be_observed_a_task_runs_plainly_and_nothing_is_lost(monkeypatch):
    def refuse(self, launch, *arguments):
        if launch.observe:
            raise Unobservable("it is not allowed here")
        return launch_really(self, launch, *arguments)

    launch_really = Processes.run
    monkeypatch.setattr(Processes, "run", refuse)
    monkeypatch.setenv("PLANISH_ISOLATION", "observe")
    save("out/a", "mine")
    save("out/notes", "notes")
    save("build/state", "warm")
    for text in "122":
        save("in/a", text)
        done = execute(f"{COPY[0]}; grep warm build/state", *COPY[1:], "--scratch=build")
        assert (only(done)[0], "task/not-observed" in done.codes) == ("ran", True)
    assert (snapshot("out"), displaced()) == ({"a": b"2", "notes": b"notes"}, ["mine"])
