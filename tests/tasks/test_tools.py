"""Real tools pass, hit on the very next run, hit from other checkouts, and notice a fault."""

import json
import os
import subprocess
import sys
from contextlib import chdir
from pathlib import Path

import pytest

from tests.driver import commit, git, needs, save
from tests.tasks.driver import noxfile, only, run, shell, started, until

pytestmark = pytest.mark.observer
slow = pytest.mark.slow

PYTHON_FILES = {
    "pyproject.toml": '[tool.pytest.ini_options]\nfilterwarnings = ["error"]\n',
    "src/one.py": "def one() -> int:\n    return 111\n",
    "src/test_one.py": "from one import one\n\n\ndef test_one() -> None:\n    assert one() == 111\n",
}
NODE_FILES = {
    "package.json": {"name": "one", "scripts": {"test": "node src/one.js"}},
    "src/one.js": "require('assert').equal(require('./value.js'), require('expected'))\n",
    "src/value.js": "module.exports = 111\n",
}
C_FILES = {
    "Makefile": "test: build/one\n\tbuild/one\nbuild/one: src/one.c\n\tgcc -o $@ $<\n",
    "src/one.c": "#include <stdlib.h>\nint main(void) { return 111 != 37 * 3; }\n",
}
RUST_FILES = {
    "Cargo.toml": '[package]\nname = "one"\nversion = "0.1.0"\nedition = "2021"\n',
    "Cargo.lock": 'version = 3\n\n[[package]]\nname = "one"\nversion = "0.1.0"\n',
    "src/main.rs": "fn main() { assert_eq!(111, 37 * 3); }\n",
}
SESSION = """
@task(inputs=["src", "pyproject.toml"])
def t(session):
    session.install("iniconfig==2.1.0")
    session.run("python", "-c", "import iniconfig, src.one; assert src.one.one() == 37 * 3")
"""


def command(words, files, **options):
    inputs = sorted({name.partition("/")[0] for name in files})
    return f"command('t', {words.split()!r}, inputs={inputs!r}, **{options!r})", files


def node_modules():
    save("node_modules/expected/index.js", "module.exports = 111\n")


def venv():
    subprocess.run([sys.executable, "-m", "venv", ".venv"], check=True)
    subprocess.run([".venv/bin/pip", "install", "-q", "pytest"], check=True)


@pytest.mark.parametrize(
    ("program", "declaration", "files", "install"),
    [
        pytest.param("pytest", *command("pytest -q", PYTHON_FILES), None, id="pytest"),
        pytest.param(
            "pytest",
            *command("pytest -p no:cacheprovider", PYTHON_FILES),
            None,
            id="pytest-without-cache",
            marks=slow,
        ),
        pytest.param("sh", *command(".venv/bin/pytest", PYTHON_FILES), venv, id="own-venv", marks=slow),
        pytest.param("mypy", *command("mypy src", PYTHON_FILES), None, id="mypy", marks=slow),
        pytest.param("ruff", *command("ruff check src", PYTHON_FILES), None, id="ruff"),
        pytest.param("npm", *command("npm test", NODE_FILES), node_modules, id="npm"),
        pytest.param("gcc", *command("make", C_FILES, scratch=["build"]), None, id="make"),
        pytest.param(
            "cargo",
            *command("cargo run --offline --locked", RUST_FILES, scratch=["target"]),
            None,
            id="cargo",
            marks=slow,
        ),
        pytest.param("sh", SESSION, PYTHON_FILES, None, id="session", marks=slow),
    ],
)
def test_a_tool_hits_and_is_never_stale(program, declaration, files, install, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.path.dirname(sys.executable)}:{os.environ['PATH']}")
    needs(program)
    use_fresh_home(tmp_path, monkeypatch)
    for name, content in files.items():
        save(name, content)
    save(".gitignore", "node_modules\n.venv\nbuild\ntarget\n.nox\n")
    noxfile(declaration)
    commit()
    git("clone", "-q", ".", tmp_path / "deeper/down/clone")
    git("worktree", "add", "-q", tmp_path / "worktree")
    for folder in (".", tmp_path / "deeper/down/clone", tmp_path / "worktree") if install else ():
        with chdir(folder):
            install()

    first = run()
    assert (only(first)[0], first.diagnostics) == ("ran", []), first.stdout
    assert only(run()) == ("cached", [])
    for folder in ("deeper/down/clone", "worktree"):
        with chdir(tmp_path / folder):
            assert (done := only(run())) == ("cached", []), (folder, *done)

    source = Path(next(name for name, text in files.items() if "111" in text))
    before = source.stat()
    source.write_text(source.read_text().replace("111", "bad"))
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert only(run()) == ("failed", [f"changed {source}"])


def test_a_new_hard_link_to_an_installed_file_spoils_no_pass(tmp_path):
    node_modules()
    installed = "node_modules/expected/index.js"
    script = f"cat {installed}; test -e ../go; touch ../read; until test -e ../go; do sleep 0.01; done"
    with started(script) as process:
        until((tmp_path / "read").exists)
        os.link(installed, tmp_path / "link")
        save("../go", "")
        (warning,) = json.loads(process.communicate()[0])["diagnostics"]
    # The signal to go on does spoil it, and is the only thing that does.
    assert warning["message"].endswith("/go changed while it ran")
    assert not warning.get("notes")


def test_an_empty_folder_on_path_does_not_count_in_a_search_of_all(tmp_path, monkeypatch):
    noxfile(shell("IFS=:; ls $PATH >/dev/null || true"))
    for folder in ("one", "two", "new"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("PATH", f"{tmp_path}/one:{tmp_path}/two:{os.environ['PATH']}")
    assert only(run())[0] == "ran"
    monkeypatch.setenv("PATH", f"{tmp_path}/new:{os.environ['PATH']}")
    assert only(run()) == ("cached", [])
    save(tmp_path / "new/program", "")
    assert only(run())[0] == "ran"


def test_git_hits_until_the_tree_changes():
    save("a.txt", "a")
    noxfile("command('t', ['git', 'status', '--short'], inputs=['**'])")
    commit()
    assert [only(run())[0] for _ in range(2)] == ["ran", "cached"]
    commit("Again")
    assert only(run())[0] == "ran"


def test_git_hits_from_another_clone_of_the_same_origin(tmp_path):
    noxfile("command('t', ['git', 'rev-parse', 'HEAD'])")
    commit()
    for folder, expected in (("first", "ran"), ("first", "cached"), ("deeper/second", "cached")):
        if not (tmp_path / folder).exists():
            git("clone", "-q", ".", tmp_path / folder)
        with chdir(tmp_path / folder):
            assert only(run())[0] == expected


def test_a_linter_in_a_worktree_depends_on_what_git_excludes(tmp_path):
    save("good.py", "")
    save("bad.py", "undefined\n")
    noxfile(f"command('t', [{sys.executable!r}, '-m', 'ruff', 'check', '--exclude=nox*'], inputs=['*.py'])")
    commit()
    git("worktree", "add", "-q", "../worktree")
    save(".git/info/exclude", "bad.py\n")
    with chdir("../worktree"):
        assert only(run())[0] == "ran"
    assert only(run()) == ("cached", [])
    save(".git/info/exclude", "")
    with chdir("../worktree"):
        assert only(run()) == ("failed", ["changed .git/info/exclude"])


def test_planishs_own_data_is_part_of_the_tool():
    noxfile(f"command('t', [{sys.executable!r}, '-P', '-m', 'toolchain', 'explain', 'gate/changed'])")
    assert [only(run())[0] for _ in range(2)] == ["ran", "cached"]


def use_fresh_home(tmp_path, monkeypatch):
    monkeypatch.setenv("RUSTUP_HOME", os.environ.get("RUSTUP_HOME", os.path.expanduser("~/.rustup")))
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
