"""A task gives what it gives on a clean checkout, whatever earlier builds have left."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.driver import commit, git, save, snapshot
from tests.tasks.driver import displaced, noxfile, only, project_files, run, shell, statuses
from tests.tasks.observing import execute, settle, status

pytestmark = pytest.mark.observer

PACK = ("rm -rf dist; mkdir dist; cp -r src/* dist", "--input=src", "--output=dist")
BUNDLE = ("cat in > app; ! grep bad in && cat in > app.map", "--input=in", "--output=app")


def by_hand(script):
    subprocess.run(["sh", "-c", script], check=True)


@pytest.mark.parametrize("state", ["app.tsbuildinfo", "node_modules/.tmp/app.tsbuildinfo"])
@pytest.mark.parametrize("built_by_hand", [False, True])
def test_an_incremental_compiler_emits_everything(state, built_by_hand):
    script = f"""mkdir -p dist $(dirname {state}); cp src/style dist
        cmp -s src/code {state} || {{ cp src/code dist; cp src/code {state}; }}"""
    save("src/code", "code")
    if built_by_hand:
        save("src/style", "old")
        by_hand(script)
        os.unlink("dist/code")
    for style in ("one", "two"):
        save("src/style", style)
        assert execute(script, "--input=src", "--output=dist").status == 0
        assert snapshot("dist") == {"code": b"code", "style": style.encode()}


@pytest.mark.parametrize("old", ["old", "inner/old", "gone/old"])
@pytest.mark.parametrize("has_a_pass", [False, True])
def test_a_task_that_clears_its_folder_ships_no_product_of_a_build_by_hand(old, has_a_pass):
    save("src/inner/a", "a")
    if has_a_pass:
        settle(*PACK)
    save(f"dist/{old}", "old")
    assert execute(*PACK).codes == ["task/displaced"]
    assert (snapshot("dist"), displaced()) == ({"inner/a": b"a"}, ["old"])
    assert status(execute(*PACK)) == "cached"


def test_a_generator_that_writes_only_what_differs_owns_all_its_committed_outputs():
    save("in", "1")
    save("gen/api", "1")
    commit()
    generate = ("cmp -s in gen/api || cp in gen/api", "--input=in", "--output=gen", "--committed")
    settle(*generate)
    os.unlink("gen/api")
    assert only(execute(*generate)) == ("cached", ["restored gen/api"])


def test_a_snapshot_that_is_a_committed_output_still_fails_its_test():
    save("code", "regression")
    save("snap", "good")
    commit()
    script = "if [ -e snap ]; then cmp code snap; else cp code snap; fi"
    assert execute(script, "--input=code", "--output=snap", "--committed").codes == ["task/failed"]
    assert Path("snap").read_text() == "good"


def test_a_source_map_follows_an_edit_that_is_undone():
    for text in ("one", "two", "one"):
        save("in", text)
        assert execute(*BUNDLE).codes == []
        assert project_files() == {"in": text, "app": text, "app.map": text}


@pytest.mark.parametrize("fails_first", [False, True])
def test_an_edit_of_a_leftover_is_kept(fails_first):
    save("in", "one")
    settle(*BUNDLE)
    save("app.map", "mine")
    if fails_first:
        save("in", "bad")
        assert execute(*BUNDLE).codes == ["task/failed"]
        save("in", "one")
    assert execute(*BUNDLE).codes == ["task/displaced"]
    assert (Path("app.map").read_text(), displaced()) == ("one", ["mine"])


@pytest.mark.parametrize("ignored", ["", "target"])
def test_tasks_that_share_a_leftover_do_not_take_it_for_the_users(ignored):
    save(".gitignore", ignored)
    commit()
    script = "mkdir -p target; (cat in; echo {}) > target/report"
    noxfile("".join(shell(script.format(name), name, inputs=["in"]) for name in "ab"))
    for text in "123":
        save("in", text)
        assert (run("-j1").codes, displaced()) == ([], [])


def test_a_folder_of_build_state_that_git_has_taken_in_is_not_set_aside():
    save(".gitignore", "vendor")
    commit()
    script = "mkdir -p vendor; touch vendor/stamp; ! grep bad vendor/*"
    assert execute(script).status == 0
    save("vendor/code", "bad")
    git("add", "-f", "vendor")
    assert execute(script, "--force").status == 1


def test_a_file_that_is_no_longer_an_output_stays():
    save("in", "1")
    noxfile(shell("cp in a; cp in b", inputs=["in"], outputs=["a", "b"]))
    assert run().status == 0
    noxfile(shell("cp b a", inputs=["b"], outputs=["a"]))
    assert (statuses(run()), Path("b").read_text()) == ({"t": "ran"}, "1")


@pytest.mark.parametrize("loss", ["ledger", "copy"])
def test_a_checkout_that_was_copied_or_has_lost_its_ledger_is_still_right(loss, monkeypatch):
    save("in", "one")
    settle(*BUNDLE)
    if loss == "ledger":
        os.unlink(".planish/tasks")
    else:
        monkeypatch.chdir(shutil.copytree(".", "../copy"))
    for text in ("two", "one"):
        save("in", text)
        assert execute(*BUNDLE).status == 0
        assert project_files() == {"in": text, "app": text, "app.map": text}


def test_a_project_in_a_subfolder_sets_aside_the_state_of_its_repository(monkeypatch):
    save(".gitignore", "target")
    save("part/in", "new")
    commit()
    save("target/made", "old")
    monkeypatch.chdir("part")
    script = "mkdir -p ../target; [ -e ../target/made ] || cp in ../target/made; cp ../target/made out"
    noxfile(shell(script, inputs=["in"], outputs=["out"]))
    assert (run().status, Path("out").read_text(), displaced()) == (0, "new", ["old"])
    assert statuses(run()) == {"t": "cached"}


@pytest.mark.parametrize("inputs", ["src", "src/**/*.c"])
@pytest.mark.parametrize("is_ignored", [False, True])
def test_a_source_that_another_task_made_is_checked(inputs, is_ignored):
    save("in", "bad")
    save("src/a.c", "good")
    save(".gitignore", "new" if is_ignored else "")
    make = shell("mkdir src/new; cp in src/new/b.c", "make", inputs=["in"])
    noxfile(make + shell("! grep -r bad src", inputs=[inputs]))
    commit()
    assert run("t").status == run("make").status == 0
    if is_ignored:
        assert statuses(run("t")) == {"t": "cached"}
        git("add", "--force", "src/new")
    assert run("t").codes == ["task/failed"]


def test_a_leftover_among_the_inputs_of_a_later_task_is_made_in_a_fresh_clone():
    save("in", "1")
    save("src/a", "a")
    save(".gitignore", "version")
    reader = shell("cat src/version", inputs=["src"], requires=["make"])
    noxfile(shell("cp in src/version", "make", inputs=["in"]) + reader)
    commit()
    assert run().status == 0
    git("clean", "-fdx")
    assert statuses(run()) == {"make": "ran", "t": "cached"}
    assert statuses(run()) == {"make": "cached", "t": "cached"}


def test_a_git_that_refuses_does_not_stop_a_run():
    save(".git", "gitdir: gone")
    for text, codes in (("1", []), ("2", ["git/refused"])):
        save("in", text)
        done = execute(*BUNDLE)
        assert (done.status, done.codes, Path("app.map").read_text()) == (0, codes, text)


def test_an_output_that_holds_a_secret_is_never_replayed(monkeypatch):
    for token in ("first-secret", "second-secret"):
        monkeypatch.setenv("TOKEN", token)
        done = execute("printf $TOKEN > out", "--passenv=TOKEN", "--output=out")
        assert (done.status, done.codes, Path("out").read_text()) == (0, ["task/not-stored"], token)


@pytest.mark.parametrize("options", [(), ("--check",)])
def test_to_ask_for_another_tasks_output_is_to_require_it(options):
    save("in", "1")
    save(".gitignore", "out")
    make = shell("cp in out", "make", inputs=["in"], outputs=["out"])
    noxfile(make + shell("test -f out") + shell("ls -l >/dev/null", "search"))
    commit()
    assert run("make").status == run("search", *options).status == 0
    assert run("t", *options).codes == ["task/undeclared-input"]
    noxfile(make + shell("test -f out", requires=["make"]))
    assert run("t", *options).status == 0


def test_no_replay_skips_the_deletion_of_a_file():
    for _ in range(2):
        save("stale", "")
        assert execute("rm -f stale").status == 0
        assert not Path("stale").exists()
