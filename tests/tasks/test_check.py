"""`--check` is red whenever a run is red or would change a tracked file, and it touches nothing real."""

import os
import random
import socket
import subprocess
import sys
import threading
import venv
from hashlib import sha256
from pathlib import Path

import pytest

from tests.driver import commit, git, needs, report, save
from tests.tasks.driver import noxfile, run, shell, statuses
from tests.tasks.observing import PYTHON
from toolchain.tasks.execute import staging
from toolchain.tasks.state import checkout
from toolchain.tasks.state.states import stamp_at

pytestmark = pytest.mark.slow

observer = pytest.mark.observer


@pytest.fixture(
    params=[
        pytest.param("observe", marks=observer),
        pytest.param("prefilled", marks=observer),
        "unobservable",
    ]
)
def system(request, monkeypatch):
    if request.param == "prefilled":
        monkeypatch.setattr(staging, "_OBSERVER_FILLS", False)
    if request.param == "unobservable":
        monkeypatch.delenv("PLANISH_ISOLATION", raising=False)
        monkeypatch.setattr(checkout, "_why_unobservable", lambda: "this is a test")
    return request.param


def untouched(*arguments, folder="."):
    """Run a command, which must leave the bytes and times of every file but Planish's own."""

    def stamps():
        found = (path for path in Path(folder).rglob("*") if ".planish" not in path.parts)
        return {path: stamp_at(str(path)) for path in found}

    before = stamps()
    done = report(*arguments)
    assert stamps() == before
    return done


def errors(*arguments, **options):
    done = untouched("run", "--check", *arguments, **options)
    assert done.status == bool(done.errors), done.stderr
    return [code for code, _ in done.errors]


def plain(script, name, requires=()):
    return (
        f"@nox.session(python=False, requires={list(requires)!r})\n"
        f"def {name}(session): session.run('sh', '-ec', {script!r}, external=True)\n"
    )


def test_a_plain_session_counts(system):
    noxfile(plain("false", "tests"))
    assert errors() == ["task/failed"]


def test_a_system_that_cannot_observe_says_so_once(system):
    noxfile(shell("true", "a") + shell("true", "b"))
    assert run("--check").codes == ["task/not-observed"] * (system == "unobservable")


@observer
def test_an_undeclared_file_is_noticed_whatever_is_in_scratch():
    save("src/a.txt", "a"), save("src/b.md", "b"), save("build/old", "")
    noxfile(shell("test ! -e build/old && cat src/*", inputs=["src/*.txt"], scratch=["build"]))
    assert errors() == ["task/undeclared-input"]


@pytest.mark.parametrize(
    ("script", "codes"),
    [
        ("echo new > a", ["gate/changed"]),
        ("echo old > a", []),
        ("rm a", ["gate/orphaned"]),
        ("mv a b", ["gate/orphaned"]),
        ("chmod +x a", ["gate/changed"]),
        ("echo new > untracked", []),
    ],
)
@pytest.mark.parametrize("cache", [True, False])
def test_a_change_to_a_tracked_file_is_red(script, codes, cache, system):
    save("a", "old\n")
    noxfile(shell(script, inputs=["a"], cache=cache))
    commit()
    assert errors() == codes


def test_a_binary_output_is_shown_by_size_and_digest():
    save("out", b"\0old")
    noxfile(shell("head -c 9 /dev/zero > out", outputs=["out"], committed=True))
    (found,) = report("run", "--check").json["diagnostics"]
    old, new = (sha256(content).hexdigest() for content in (b"\0old", bytes(9)))
    assert (found["expected"], found["observed"]) == (f"9 bytes, sha256:{new}", f"4 bytes, sha256:{old}")
    assert found.get("line") is None


def test_a_rewritten_input_is_red_without_git(isolation):
    save("a", "old\n")
    noxfile(shell("echo new > a", inputs=["a"]))
    assert errors() == ["gate/changed"]


def test_a_tracked_output_counts_although_it_is_not_declared_committed(isolation):
    save("out", "old\n")
    noxfile(shell("echo new > out", outputs=["out"]))
    commit()
    assert errors() == ["gate/changed"]


def test_a_task_may_not_rewrite_the_committed_output_of_another(system):
    save("out", "a\n")
    first = shell("echo a > out", "gen", outputs=["out"], committed=True)
    noxfile(first + plain("echo b > out", "tidy", ["gen"]))
    commit()
    assert errors() == ["gate/changed"]


def test_a_later_task_finds_what_a_plain_session_built_and_misses_what_it_removed(system):
    save("junk", ""), save("draft", "built\n"), save(".gitignore", "built\n")
    first = plain("mkdir built; cp draft built/x; mv built/x built/a; rm junk", "build")
    noxfile(first + shell("grep built built/a && test ! -e junk", inputs=["built"], requires=["build"]))
    git("init", "-q")
    assert errors() == []


def test_an_input_that_a_requirement_deletes_is_missing(system):
    save("junk", "")
    noxfile(plain("rm junk", "clean") + shell("true", inputs=["junk"], requires=["clean"]))
    assert errors() == ["task/missing-input"]


@observer
def test_a_product_of_a_build_by_hand_does_not_hide_a_broken_source():
    save("src", "bad\n"), save("dist/a", "good\n"), save(".gitignore", "dist\n")
    build = shell("mkdir -p dist; test -e dist/a || cp src dist/a", "b", inputs=["src"], outputs=["dist"])
    noxfile(build + shell("grep good dist/a", requires=["b"]))
    commit()
    assert statuses(untouched("run", "--check")) == {"b": "ran", "t": "failed"}


def test_a_generator_on_path_writes_in_the_copy(project, monkeypatch, isolation):
    save("bin/gen", '#!/bin/sh\ncd "$(dirname "$0")/.." && echo a > out\n').chmod(0o755)
    save("out", "an edit\n")
    monkeypatch.setenv("PATH", f"{project}/bin:{os.environ['PATH']}")
    noxfile("command('t', ['gen'], inputs=['bin'], outputs=['out'], committed=True)")
    assert errors() == ["gate/changed"]


def test_a_fault_does_not_reach_installed_packages(project, isolation):
    save("node_modules/package/x", "real"), save("patch", "good"), save("own/x", "real")
    os.symlink(project / "own", "node_modules/own")
    script = (
        "cp patch node_modules/package/x; cp patch node_modules/own/y; grep -q good patch || ! echo wrong"
    )
    control = "control('c', task='t', file='patch', replace=('good', 'bad'), expect='wrong')"
    noxfile(shell(script, inputs=["patch", "own"]) + control)
    assert untouched("controls").status == 0


@pytest.mark.parametrize("in_worktree", [False, True])
def test_git_works_on_a_repository_of_the_copy(in_worktree, system, project, monkeypatch):
    identity = "-c user.name=n -c user.email=n@example.org -c commit.gpgsign=false"
    script = f"git diff --exit-code; git {identity} commit --allow-empty -m Next; git log | grep Save"
    noxfile(plain(script, "release"))
    commit()
    if in_worktree:
        git("worktree", "add", "../second")
        monkeypatch.chdir("../second")
    assert errors(folder=project) == []


@observer
@pytest.mark.parametrize(
    ("script", "codes"),
    [
        ("cat {}/src", []),
        ("grep old {}/out/a", ["task/left-the-copy"]),
        ("test ! -e {}/out/b", ["task/left-the-copy"]),
        ("! ls {}/out | grep b", ["task/left-the-copy"]),
        ("echo > {}/src; true", ["task/left-the-copy"]),
        ("echo > {}/../corpus/case; true", ["task/left-the-copy"]),
    ],
)
def test_the_real_tree_may_be_read_only_where_the_copy_is_the_same(script, codes, project):
    save("src", "new\n"), save("out/a", "old\n"), save("../corpus/case", "")
    save("script", script.format(project))
    first = shell("cp src out/a; cp src out/b", "gen", inputs=["src"], outputs=["out"])
    corpora = [str(project.parent / "corpus")]
    noxfile(first + shell("sh script", inputs=["src", "script"], corpora=corpora, requires=["gen"]))
    assert errors() == codes


@observer
def test_a_control_is_not_judged_on_the_real_file(project):
    save("src", "good"), save("script", f"grep -q good {project}/src || ! echo wrong")
    control = "control('c', task='t', file='src', replace=('good', 'bad'), expect='wrong')"
    noxfile(shell("sh script", inputs=["src", "script"]) + control)
    assert untouched("controls").codes == ["control/wrong-failure"]
    assert "task/left-the-copy" in Path(".planish/controls/c.log").read_text()


@observer
def test_a_venv_in_the_project_is_used_and_changed_in_the_copy(project, monkeypatch):
    venv.create(".venv", symlinks=True)
    (site,) = Path(".venv").glob("lib/*/site-packages")
    save(site / "ours.pth", f"{project}/src")
    save("src/ours.py", "value = 'good'")
    code = "import ours, sys; open(sys.prefix + '/installed', 'w'); assert ours.value == 'good', 'wrong'"
    save(".venv/bin/tool", f"#!{project}/.venv/bin/python\n{code}").chmod(0o755)
    monkeypatch.setenv("PATH", f"{project}/.venv/bin:{os.environ['PATH']}")
    control = "control('c', task='t', file='src/ours.py', replace=('good', 'bad'), expect='Error: wrong')"
    noxfile(shell("tool", inputs=["src"]) + control)
    assert (errors(), untouched("controls").codes) == ([], [])


@observer
def test_what_a_requirement_wrote_may_name_its_copy():
    make = f'{PYTHON} -m venv --without-pip env; echo "#!$PWD/env/bin/python" > tool; chmod +x tool'
    link = 'ln -s "$PWD/data" link; echo "$PWD/data" > where'
    save("data", "")
    noxfile(plain(f"{make}; {link}", "setup") + plain("./tool; cat link $(cat where)", "use", ["setup"]))
    assert errors() == []


@observer
def test_a_plain_session_can_go_on_from_a_cmake_build_by_hand():
    project = "cmake_minimum_required(VERSION 3.10)\nproject(a NONE)\n"
    save("CMakeLists.txt", project + "add_custom_target(a ALL touch made)"), save(".gitignore", "build\n")
    noxfile(plain("cmake -B build; cmake --build build; test -e build/made", "build"))
    commit()
    subprocess.run([needs("cmake"), "-B", "build"], check=True, capture_output=True)
    assert errors() == []


def test_a_session_gets_a_venv(system):
    noxfile("@task(inputs=['noxfile.py'])\ndef t(session): session.run('python', '-c', 'import pip')")
    assert errors() == []


def test_an_npm_workspace_sees_the_fault(system):
    save("package.json", {"private": True, "workspaces": ["packages/*"]})
    save("packages/lib/package.json", {"name": "lib", "version": "1.0.0"})
    save("packages/lib/index.js", "module.exports = 1")
    subprocess.run([needs("npm"), "install", "--offline", "--no-audit"], check=True, capture_output=True)
    control = "control('c', task='t', file='packages/lib/index.js', append='; oops', expect='oops')"
    noxfile(shell("node -e 'require(\"lib\")'", inputs=["packages", "package.json"]) + control)
    assert untouched("controls").status == 0


@observer
def test_a_call_after_which_no_file_could_be_guarded_is_refused():
    save("jail.py", "import os\ntry: os.chroot('.')\nexcept PermissionError: print('kept out')")
    noxfile(shell(f"{PYTHON} jail.py", inputs=["jail.py"]))
    done = untouched("run", "--check")
    why = "`t` ran in a copy, and could not be followed there: it changed its view of the file system"
    assert done.errors == [("task/left-the-copy", why)]


@observer
def test_a_server_finds_the_files_that_the_task_never_opened():
    def serve():
        with server.accept()[0] as client:
            client.sendall(Path(client.recv(4096).decode(), "src/a").read_bytes())

    save("src/a", "good")
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, daemon=True).start()
        code = f"s = socket.create_connection({server.getsockname()}); s.send(os.getcwdb())"
        argv = [sys.executable, "-c", f"import os, socket; {code}; assert s.recv(9) == b'good'"]
        noxfile(f"command('t', {argv!r}, inputs=['src'])")
        assert errors() == []


@observer
def test_a_generator_can_write_in_the_copy_of_a_write_protected_checkout():
    save("src", "a\n"), save("out/a", "a\n")
    # Root may write anywhere, so it gives that right up.
    as_user = [needs("setpriv"), "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    noxfile(shell("cp src out/a", inputs=["src"], outputs=["out"], committed=True))
    subprocess.run(["chmod", "-R", "a-w", "."], check=True)
    done = subprocess.run(
        [*as_user, sys.executable, "-m", "toolchain", "run", "--check"], capture_output=True
    )
    subprocess.run(["chmod", "-R", "u+w", "."], check=True)
    assert done.returncode == 0, done


def test_a_folder_that_became_a_link_is_handed_on_as_one(system):
    save("current/a", "old"), save("next/a", "new")
    first = plain("rm -r current; ln -s next current", "switch")
    noxfile(first + plain("grep new current/a; test -L current", "use", ["switch"]))
    assert errors() == []


STEPS = [
    "cat a b > /dev/null",
    "grep -q 1 a",
    "cat c > /dev/null",
    "cp a b",
    "sort -o b b",
    "test ! -e junk",
    "rm -f junk",
    "echo log > {0}.log",
    "test ! -e t0.log",
    "! grep -qs 2 out/t0",
]


@observer
@pytest.mark.parametrize("seed", range(12))
def test_check_is_red_just_when_a_run_is_red_or_changes_a_tracked_file(seed):
    dice = random.Random(seed)
    tasks = ""
    for number in range(dice.randint(1, 3)):
        name = f"t{number}"
        steps = [step.format(name) for step in dice.sample(STEPS, dice.randint(0, 2))]
        options = {"inputs": dice.choice([["a", "b", "c"]] * 3 + [["a", "b"]]), "cache": dice.random() < 0.7}
        options["requires"] = [f"t{earlier}" for earlier in range(number)]
        if dice.random() < 0.7:
            options["committed"] = dice.random() < 0.4
            output = f"{'gen' if options['committed'] else 'out'}/{name}"
            options["outputs"] = [output]
            steps.append(f"mkdir -p {Path(output).parent} && cp a {output}")
            save(output, dice.choice(["1\n"] * 3 + ["2\n"]))
        tasks += shell(" && ".join(steps) or "true", name, **options)
    noxfile(tasks)
    save("a", "1\n"), save("b", dice.choice(["1\n", "2\n1\n"])), save("c", "")
    save(".gitignore", "out\n*.log\njunk\n")
    commit()
    for _ in range(2):
        save("junk", "")
        is_check_red = bool(errors())
        assert is_check_red == bool(run().status or git("status", "--porcelain", "-uno")), tasks
        save("a", dice.choice(["1\n", "2\n"]))
        commit()


@observer
def test_the_folders_of_an_earlier_run_are_not_in_the_copy():
    build = shell("echo attempt; mkdir -p out; mkdir out/app out/empty && touch out/app/a", outputs=["out"])
    noxfile(build + shell("ls out/empty && cat out/app/a", "after", requires=["t"]))
    assert run().status == 0
    save("out/notes", "mine")
    done = run("--check")
    assert (done.status, done.stderr.count("attempt")) == (0, 1)
