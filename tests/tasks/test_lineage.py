"""Whether a task's outputs come from the commit alone, and whether other tasks saw the same sources."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.driver import commit, git, needs, save
from tests.tasks.driver import noxfile, run, shell
from toolchain.tasks.evidence.lineage import Lineage
from toolchain.tasks.evidence.receipt import read_receipt

pytestmark = [pytest.mark.observer, pytest.mark.slow]

GIT = "git -c user.name=Test -c user.email=test@example.com -c protocol.file.allow=always"
SAVE = f"git add -A && {GIT} commit -qm more"


def ship(script="cat src/* > out", **options):
    return shell(script, "ship", **{"inputs": ["src"], "outputs": ["out"], **options})


def start(tasks, then=""):
    save("src/a", "a\n"), save("src/b", "b\n"), save("lib", "lib\n")
    save(".gitignore", "out\nbuild\ntarget\nnode_modules\n*.log\n.planish\n__pycache__\n")
    noxfile(tasks)
    commit()
    subprocess.run(then, shell=True, check=True, capture_output=True)


def lineage(*arguments):
    done = run("--receipt", "../r", *arguments)
    assert done.status == 0, done.stdout
    record = read_receipt(Path("../r")).record
    return Lineage(record, next(task for task in record.tasks if task.name == "ship"))


def uncommitted(name, who="`ship`"):
    return [f"{who} depends on uncommitted `{name}`"]


@pytest.mark.parametrize(
    ("change", "file"),
    [
        pytest.param("echo x > notes; echo x > lib", None, id="changes that it does not read"),
        pytest.param("echo x > src/c.log", "src/c.log", id="ignored"),
        pytest.param("echo x > src/c", "src/c", id="untracked"),
        pytest.param("echo x > src/a", "src/a", id="edited"),
        pytest.param("echo x > src/a; git add src", "src/a", id="staged"),
        pytest.param("git rm src/a", "src/a", id="removed"),
        pytest.param("git update-index --assume-unchanged src/a; echo x > src/a", "src/a", id="hidden"),
        pytest.param("git update-index --skip-worktree src/a; rm src/a", "src/a", id="left out"),
        pytest.param("git config core.autocrlf true; rm src/a; git checkout src", None, id="CRLF checkout"),
        pytest.param(r"printf 'a\r\n' > src/a", "src/a", id="CRLF as an edit"),
        pytest.param(
            "git config filter.f.clean 'head -1'; echo '* filter=f' > src/.gitattributes;"
            f" {SAVE}; echo more >> src/a",
            "src/a",
            id="a filter that hides an edit",
        ),
        pytest.param(f"echo x > 'src/\"é\n\\'; {SAVE}", None, id="an odd name"),
        pytest.param(f"ln -s ../lib src/c; {SAVE}", None, id="a committed link"),
        pytest.param("ln -s ../lib src/c.log", "src/c.log", id="an ignored link"),
        pytest.param(
            f"echo x > x.log; ln -s ../x.log src/c; {SAVE}", "src/c", id="a link to an ignored file"
        ),
    ],
)
def test_each_source_must_be_the_commits(change, file):
    start(ship(), change)
    assert lineage().doubts() == (uncommitted(file) if file else [])


def test_a_file_in_lfs_is_the_commits_until_it_is_edited():
    needs("git-lfs")
    start(ship(), f"git lfs install --local; git lfs track 'src/*.bin'; echo big > src/c.bin; {SAVE}")
    assert git("show", "HEAD:src/c.bin").startswith("version https://git-lfs")
    assert lineage().doubts() == []
    os.rename("../r", "../first"), save("src/c.bin", "other")
    assert lineage().doubts() == uncommitted("src/c.bin")


@pytest.mark.parametrize(
    ("change", "file"),
    [
        pytest.param("", None, id="as recorded"),
        pytest.param("echo x > src/sub/s", "src/sub/s", id="edited"),
        pytest.param(f"cd src/sub; echo x > s; {SAVE}", "src/sub/s", id="at another commit"),
        pytest.param("git submodule deinit src/sub", "src/sub", id="not checked out"),
    ],
)
def test_a_submodule_counts_at_the_commit_that_is_recorded(change, file):
    save("../sub/s", "s")
    commit(cwd="../sub")
    add = f"{GIT} submodule add {Path('../sub').resolve()} src/sub; {SAVE}"
    start(ship("cat src/a src/sub/s > out; true"), f"{add}; {change}")
    assert lineage().doubts() == (uncommitted(file) if file else [])


@pytest.mark.parametrize("outputs", [["build"], []], ids=["an output", "a leftover"])
@pytest.mark.parametrize("is_edited", [False, True])
def test_the_chain_is_followed_back_also_from_the_cache(outputs, is_edited):
    build = shell("mkdir -p build; cp lib build/x", "compile", inputs=["lib"], outputs=outputs)
    last = ship("cat build/x > out", tools=["build"], requires=["compile"])
    start(build + last, "echo x > lib" * is_edited)
    assert run().status == 0
    assert lineage().doubts() == (uncommitted("lib", "`compile`") if is_edited else [])


@pytest.mark.parametrize(
    ("file", "options"),
    [
        ("build/x", {"inputs": ["build"]}),
        ("build/x", {"tools": ["build"]}),
        ("node_modules/icons/x", {}),
        ("../corpus/x", {"corpora": ["../corpus"]}),
    ],
)
def test_a_file_that_no_task_built_is_not_clean_wherever_it_lies(file, options):
    start(ship(f"cat {file} > out", **options))
    save(file, "prebuilt")
    assert lineage().doubts() == uncommitted(file)


@pytest.mark.parametrize(
    ("script", "change", "file"),
    [
        ("test -e lib; echo $? > out", "rm lib", "lib"),
        ("test -e x.log; echo $? > out", "touch x.log", "x.log"),
        ("echo * > out", "touch x.log", "x.log"),
        ("echo * > out", "rm lib", "lib"),
    ],
)
def test_what_it_only_looked_at_counts(script, change, file):
    start(ship(script), change)
    assert lineage().doubts() == uncommitted(file)


def test_a_committed_output_must_be_in_the_commit():
    keep = shell("touch build/*", "keep", outputs=["build"], committed=True)
    start(keep + ship("cat build/x > out", requires=["keep"]), "mkdir build; echo prebuilt > build/x")
    assert lineage().doubts() == uncommitted("build/x", "`keep`")


def test_the_noxfile_is_a_source():
    start(ship(), "echo >> noxfile.py")
    assert lineage().doubts() == uncommitted("noxfile.py", "the noxfile")


@pytest.mark.parametrize(
    ("tasks", "doubt"),
    [
        (ship(cache=False), "`ship` was not observed"),
        (ship(isolation="tree"), "`ship` was not observed"),
        (ship("git show HEAD:lib > out"), "`ship` read git's own files, which hold more than the commit"),
    ],
)
def test_what_cannot_be_checked_is_not_clean(tasks, doubt):
    start(tasks)
    assert lineage().doubts() == [doubt]


def test_without_git_nothing_is_clean():
    start(ship(), "rm -rf .git")
    assert lineage().doubts() == ["the run was at no commit of git"]


def test_a_gate_need_be_neither_observed_nor_within_the_commit():
    gates = shell("true", "lint", cache=False) + shell("cat ../corpus/x", corpora=["../corpus"])
    start(gates + ship(requires=["lint", "t"]), "mkdir ../corpus; touch ../corpus/x")
    found = lineage()
    assert (found.doubts(), found.stale()) == ([], {})


@pytest.mark.parametrize(
    ("gate", "script", "stale"),
    [
        pytest.param({"inputs": ["src"]}, "echo x > src/a", {"gate": "src/a"}, id="rewritten"),
        pytest.param({"inputs": ["src"]}, "echo x > src/c.log", {"gate": "src/c.log"}, id="added"),
        pytest.param({"inputs": ["lib"]}, "echo x > src/c.log", {}, id="not its business"),
    ],
)
def test_a_gate_is_stale_if_a_source_changed_after_it(gate, script, stale):
    start(shell("true", "gate", **gate) + shell(script, "late", requires=["gate"]) + ship(requires=["late"]))
    assert lineage().stale() == stale


def test_a_group_is_stale_with_any_of_its_tasks():
    gates = """
@task(inputs=["src"], python=["3"], venv_backend="none")
def gate(session): pass
"""
    start(gates + shell("echo x > src/a", "late", requires=["gate"]) + ship(requires=["late"]))
    assert lineage().stale() == {"gate-3": "src/a", "gate": "src/a"}
