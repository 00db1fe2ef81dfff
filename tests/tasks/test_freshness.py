"""When a pass is replayed, when it is not, and what the run says about it."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.driver import commit, git, planish, save
from tests.tasks.driver import execute, nox, noxfile, only, project_files, run, shell, statuses

CACHED = ("cached", [])


@pytest.mark.parametrize("way", ["run", "nox", "exec"])
def test_an_external_golden_decides_the_result(isolation, way):
    script = "cmp mine ../cases/golden"
    noxfile(shell(script, inputs=["mine"], corpora=["../cases/**"]))
    save("mine", "a")
    golden = save("../cases/golden", "a")

    def step():
        if way == "nox":
            done = nox("-s", "t")
            return done.status, done.stdout.splitlines()[-1].split()[0], done.stdout + done.stderr
        done = run() if way == "run" else execute(script, "--input=mine", "--corpus=../cases/**")
        return done.status, only(done)[0], done.stdout

    assert step()[:2] == (0, "ran")
    assert step()[:2] == (0, "cached")
    save(golden, "b")
    status, word, text = step()
    assert (status, word) == (1, "failed")
    assert "changed ../cases/golden" in text
    save(golden, "a")
    assert step()[:2] == (0, "cached")
    golden.unlink()
    status, word, text = step()
    assert (status, word) == (1, "failed")
    assert "task/missing-corpus" in text


def test_an_undeclared_read_fails_the_first_run(isolation):
    save("secret.txt", "x")
    done = execute("cat secret.txt")
    assert done.codes == ["task/undeclared-input" if isolation == "observe" else "task/failed"]
    assert "secret.txt" in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("option", "code", "ending"),
    [
        ("--input=src/b.txt", "task/missing-input", "the input `src/b.txt` does not exist"),
        ("--input=src/*.tx", "task/missing-input", "the input `src/*.tx` matches no file"),
        ("--corpus=../gone/**", "task/missing-corpus", "the corpus `../gone/**` does not exist"),
    ],
)
def test_a_typo_fails_by_name(option, code, ending):
    save("src/a.txt", "a")
    ((found, message),) = execute("true", option).errors
    assert found == code
    assert message.endswith(ending)


def test_every_kind_of_change_reruns_with_its_reason(isolation, monkeypatch, tmp_path):
    save(".gitignore", "ignored\n")
    for name in ("in/ignored", "in/plain", "in/ab/own", "in/a/hidden", "../far/file", "../far/folder/inner"):
        save(name, "1")
    absolute = save(tmp_path / "absolute", "1")
    os.symlink("../../far/file", "in/link")
    os.symlink("../../far/folder", "in/folder")
    os.symlink("..", "in/ab/loop")
    os.symlink("../a", "in/ab/neighbour")
    commit()
    monkeypatch.setenv("MODE", "1")

    def keeping_time(path):
        before = os.stat(path)
        save(path, "2")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))

    def step():
        return only(execute("true", "--input=in", "--input=!in/a", f"--corpus={absolute}", "--env=MODE"))

    assert step() == ("ran", ["no earlier pass is stored"])
    for change, reason in [
        (lambda: save("in/ignored", "2"), "changed in/ignored"),
        (lambda: save(absolute, "2"), f"changed {absolute}"),
        (lambda: keeping_time("in/plain"), "changed in/plain"),
        (lambda: save("../far/file", "2"), "changed in/link"),
        (lambda: save("../far/folder/inner", "2"), "changed in/folder/inner"),
        (lambda: save("in/a/hidden", "2"), "changed in/ab/neighbour/hidden"),
        (lambda: os.chmod("in/plain", 0o755), "changed the executable bit of in/plain"),
        (lambda: save("in/new", ""), "added in/new"),
        (lambda: os.unlink("in/ignored"), "removed in/ignored"),
        (lambda: monkeypatch.setenv("MODE", "2"), "changed the variable MODE"),
        (lambda: monkeypatch.delenv("MODE"), "removed the variable MODE"),
    ]:
        assert step() == CACHED
        change()
        assert step() == ("ran", [reason])
    os.utime("in/plain")
    assert step() == CACHED


def test_an_undeclared_variable_is_hidden(isolation, monkeypatch):
    monkeypatch.setenv("MODE", "fast")
    assert execute('test -z "$MODE"').status == 0
    assert execute('test "$MODE" = fast', "--passenv=MODE").status == 0


def tool(path, script):
    save(path, f"#!/bin/sh\n{script}\n").chmod(0o755)


@pytest.fixture
def tools(tmp_path, monkeypatch):
    folder = tmp_path / "installed/bin"
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    return folder


@pytest.mark.parametrize("program", ["checker", ".venv/bin/checker"])
def test_a_changed_tool_reruns(isolation, tools, program):
    save(".venv/pyvenv.cfg", "")
    file = program if "/" in program else tools / program
    tool(file, "true")
    assert [only(planish("exec", "--format=json", program))[0] for _ in "12"] == ["ran", "cached"]
    tool(file, "false")
    status, reasons = only(planish("exec", "--format=json", program))
    assert status == "failed"
    assert "checker" in reasons[0]


@pytest.mark.parametrize("name", ["in", "../in"])
def test_an_input_edited_and_put_back_during_the_run_stores_nothing(isolation, name):
    """In a tree, the first path leads to the copy and the second to the original."""
    file = save(name, "1").resolve()
    script = f"printf 2 > {file}; printf 1 > {file}"
    assert execute(script, f"--input={name}").codes == ["task/not-stored"]
    assert only(execute(script, f"--input={name}")) == ("ran", ["its last pass was not stored"])


def test_a_failure_is_never_cached(isolation):
    assert only(execute("false"))[0] == "failed"
    assert only(execute("false")) == ("failed", ["its last run failed"])


def test_a_forced_failure_withdraws_the_older_pass(isolation, monkeypatch):
    options = ('test -z "$BROKEN"', "--passenv=BROKEN")
    assert execute(*options).status == 0
    monkeypatch.setenv("BROKEN", "1")
    assert only(execute(*options, "--force")) == ("failed", ["forced"])
    assert only(execute(*options))[0] == "failed"


def test_a_changed_definition_and_command_are_named():
    save("a", "")
    noxfile(shell("true"))
    run()
    noxfile(shell("true", inputs=["a"]))
    assert only(run()) == ("ran", ["changed the definition"])
    noxfile(shell("true; true", inputs=["a"]))
    assert only(run()) == ("ran", ["changed the command"])


def test_a_dry_run_says_why_and_touches_nothing():
    save("in", "1")
    noxfile(
        shell("cp in a.out", "a", inputs=["in"], outputs=["a.out"])
        + shell("cat a.out", "b", requires=["a"])
        + shell("cat in", "lint", inputs=["in"])
        + shell("true", "after", requires=["lint"])
    )
    run()
    save("in", "2")
    before = project_files()
    assert [(t["name"], t["status"], t["reasons"]) for t in run("--dry-run").json["tasks"]] == [
        ("a", "would-run", ["changed in"]),
        ("b", "would-run", ["it waits for a"]),
        ("lint", "would-run", ["changed in"]),
        ("after", "cached", []),
    ]
    assert planish("run", "--dry-run").stdout.endswith("1 cached, 3 would run\n")
    assert project_files() == before


def test_a_second_worktree_hits_at_once(isolation, monkeypatch):
    save("in", "1")
    save("../cases/a", "")
    noxfile(
        shell("cat in ../cases/a > out", inputs=["in"], corpora=["../cases"], outputs=["out"])
        + "@task(requires=['t'], venv_backend='none')\ndef s(session): assert open('out').read() == '1'\n"
    )
    commit()
    assert statuses(run()) == {"t": "ran", "s": "ran"}
    git("worktree", "add", "../second")
    monkeypatch.chdir("../second")
    assert statuses(run()) == {"t": "cached", "s": "cached"}
    assert Path("out").read_text() == "1"


def test_spaces_and_chinese_in_every_path(isolation, monkeypatch, tmp_path):
    save("../我的 项目/源 码/文 件.txt", "你好")
    monkeypatch.chdir("../我的 项目")
    monkeypatch.setenv("PLANISH_CACHE", str(tmp_path / "缓 存"))
    noxfile(shell("mkdir -p 出; cat 源*/* > '出/结 果'", "构建", inputs=["源 码/*.txt"], outputs=["出"]))
    assert statuses(run("构建")) == {"构建": "ran"}
    shutil.rmtree("出")
    assert only(run()) == ("cached", ["restored 出/结 果"])
    assert Path("出/结 果").read_text() == "你好"


def test_a_store_within_the_project_is_no_input(isolation, monkeypatch):
    monkeypatch.setenv("PLANISH_CACHE", ".cache/tasks")
    save("in", "")
    assert [only(execute("ls", "--input=."))[0] for _ in "12"] == ["ran", "cached"]


def test_the_starter_project_runs_and_then_hits(isolation, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}{os.pathsep}{os.environ['PATH']}")
    assert planish("init", "shop").status == 0
    monkeypatch.chdir("shop")
    tasks = ("guest", "check", "rehearse", "pack")
    done = run()
    assert (statuses(done), done.codes) == (dict.fromkeys(tasks, "ran"), [])
    assert statuses(run()) == dict.fromkeys(tasks, "cached")


class TestWhatTreeCannotSee:
    """Each of these is named in docs/reference/tasks.md. Observation sees them all."""

    def test_a_read_by_absolute_path(self, isolation):
        file = save("../elsewhere", "good").resolve()
        first = execute(f"grep good {file}")
        save(file, "bad")
        if isolation == "tree":
            assert only(execute(f"grep good {file}")) == CACHED
        else:
            assert first.codes == ["task/undeclared-input"]

    def changed(self, isolation, script, change):
        assert execute(script).status == 0
        change()
        assert only(execute(script))[0] == ("cached" if isolation == "tree" else "failed")

    def test_a_program_that_another_one_starts(self, isolation, tools):
        tool(tools / "outer", "inner")
        tool(tools / "inner", "true")
        self.changed(isolation, "outer", lambda: tool(tools / "inner", "false"))

    def test_an_installed_package(self, isolation):
        save("node_modules/lib/index.js", "good")
        script = "grep good node_modules/lib/index.js"
        self.changed(isolation, script, lambda: save("node_modules/lib/index.js", "bad"))

    def test_a_setting_in_the_home_folder(self, isolation, tmp_path, monkeypatch):
        monkeypatch.setenv("HOME", str(tmp_path / "home"))
        save("../home/.toolrc", "good")
        self.changed(isolation, "grep good ~/.toolrc", lambda: save("../home/.toolrc", "bad"))

    def test_an_undeclared_file_that_the_task_only_looks_for(self, isolation):
        self.changed(isolation, "test ! -e golden", lambda: save("golden", ""))


@pytest.mark.parametrize("name", ["CI", "CFLAGS", "RUSTFLAGS", "NODE_OPTIONS", "PYTEST_ADDOPTS"])
def test_a_variable_that_changes_verdicts_is_passed_and_keyed(isolation, monkeypatch, name):
    monkeypatch.delenv(name, raising=False)
    assert execute(f'[ -z "${name}" ]').status == 0
    monkeypatch.setenv(name, "1")
    assert execute(f'[ -z "${name}" ]').codes == ["task/failed"]


@pytest.mark.observer
def test_a_folder_on_path_reruns_only_the_task_whose_program_it_holds(monkeypatch, tmp_path):
    execute("cat /dev/null")
    monkeypatch.setenv("PATH", f"{tmp_path}/first:{os.environ['PATH']}:{tmp_path}/last")
    assert only(execute("cat /dev/null")) == ("cached", [])
    save("../first/cat", "#!/bin/sh\nexit 1").chmod(0o755)
    assert only(execute("cat /dev/null"))[0] == "failed"


def test_a_dry_run_in_a_fresh_clone_foresees_the_hits_of_a_chain(isolation, monkeypatch):
    save("pkg/src", "x")
    noxfile(
        shell("mkdir pkg/dist; cp pkg/src pkg/dist", "build", inputs=["pkg/src"], outputs=["pkg/dist"])
        + shell("cat pkg/dist/*", "test", requires=["build"])
        + shell("cat pkg/dist/src", "lint", inputs=["pkg"])
    )
    clone = shutil.copytree(".", "../clone")
    assert run().status == 0
    monkeypatch.chdir(clone)
    assert statuses(run("--dry-run")) == {"build": "cached", "test": "cached", "lint": "cached"}
    assert os.listdir("pkg") == ["src"]
    assert set(statuses(run()).values()) == {"cached"}


@pytest.mark.observer
@pytest.mark.parametrize("script", ["pwd > out", 'ln -s "$PWD/in" out'])
def test_an_output_that_names_its_checkout_is_not_given_to_another(script, monkeypatch):
    assert [only(execute(script, "--output=out"))[0] for _ in range(2)] == ["ran", "cached"]
    os.mkdir("../other")
    monkeypatch.chdir("../other")
    assert only(execute(script, "--output=out"))[0] == "ran"
