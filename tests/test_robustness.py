"""Input past a limit, odd streams and odd names: a clear result, and never a traceback."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, edit, link, planish, report, save, spawn
from toolchain.formats import jsontext
from toolchain.project.bundles import recipe_paths
from toolchain.project.settings import find_project

SURFACE = "surfaces/todo.main.surface.json"
MODEL = "models/solutions/demo/models/demo.todo/todo.main.mpsr"
DATA = "goldens/todo.main/typical.data.json"
TOO_DEEP = "nests deeper than the limit of 200 levels"


@pytest.fixture(autouse=True)
def _demo(monkeypatch):
    assert planish("init", "我的 plugins/demo").status == 0
    monkeypatch.chdir("我的 plugins/demo")
    monkeypatch.delenv("PLANISH_TRACEBACK")


def shell(line):
    line = f'planish() {{ "{sys.executable}" -m toolchain "$@"; }}; {line}'
    return subprocess.run(["sh", "-c", line], capture_output=True, text=True, timeout=60)


@pytest.mark.parametrize(
    "path", [MODEL, DATA, "planish.toml", "bundles/todo/bundle.toml", "bundles/todo/wit/todo.wit"]
)
def test_a_source_as_editors_save_it(path):
    text, clean = Path(path).read_text(), planish("bundle", "pack").stdout
    save(path, "\ufeff" + text.replace("  ", "\t").replace("\n", "\r\n").rstrip())
    assert (report("check").diagnostics, planish("bundle", "pack").stdout) == ([], clean)
    save(path, text.encode("utf-16"))
    run = planish("check")
    assert run.status == 0 if path == DATA else "UTF-8" in run.stderr


@pytest.mark.parametrize("depth", [201, 600, 100_000])
def test_json_has_the_same_depth_limit_on_every_python(depth):
    assert jsontext.Document(b"[" * 200 + b"]" * 199 + b",[]]").value
    deep = save("deep.json", "[" * depth + "]" * depth)
    for command in (["act", SURFACE], ["lower", SURFACE], ["validate"], ["preview"]):
        assert report(*command, deep).errors == [("json/too-large", f"the JSON {TOO_DEEP}")]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("[surface-files" + ".a" * 3000 + "]", id="table"),
        pytest.param("a" + ' . "a"' * 30_000 + "=1", id="key"),
        pytest.param("a=" + "[" * 5000 + "]" * 5000, id="array"),
        pytest.param("surface-files=" + ("{a" + ".a" * 99 + "=") * 20 + "1" + "}" * 20, id="both"),
    ],
)
def test_deep_toml(text):
    save("planish.toml", text)
    assert report("check").errors == [("toml/malformed", f"the TOML {TOO_DEEP}")]


def test_a_model_cannot_generate_a_surface_that_is_too_large_to_read():
    edit(MODEL, '"To do"', '"' + "x" * (16 << 20) + '"')
    assert report("build").codes == ["surface/too-large"]


def test_a_huge_name_does_not_flood_the_terminal():
    save(DATA, {"k" * 1_000_000: 1})
    run = planish("check")
    assert (run.status, len(run.stderr) < 5000) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this cap")
def test_running_out_of_memory_is_not_called_a_bug():
    save(DATA, "[" + "[]," * 5_000_000 + "[]]")
    done = shell("ulimit -v 200000; planish check")
    assert (done.returncode, done.stderr.split("\n")[0]) == (3, "error[system/failed]: out of memory")


@pytest.mark.parametrize("folder", ["bundles", "bundles/todo"])
@pytest.mark.posix
def test_a_bundle_that_may_not_be_looked_at_is_not_taken_for_absent(folder):
    project, user = find_project(), os.geteuid()
    os.chmod(folder, 0o444)
    # Root may look at anything.
    os.seteuid(user or 65534)
    try:
        with pytest.raises(PermissionError):
            recipe_paths(project)
    finally:
        os.seteuid(user)
        os.chmod(folder, 0o755)


def test_a_link_that_leads_to_itself():
    link("loop", "loop")
    assert report("init", "loop").codes == ["init/exists"]
    assert report("bundle", "stage", "loop", "store").codes == ["file/missing"]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("planish check >&-", 0),
        ("planish bundle pack 2>&-", 0),
        ("planish validate - <&-", 1),
        ("planish --help >/dev/full", 3),
        ("planish nope --format json >/dev/full", 3),
        ("planish validate absent 2>/dev/full", 3),
    ],
)
@pytest.mark.posix
def test_closed_and_full_streams(line, status):
    if "/dev/full" in line and not os.path.exists("/dev/full"):
        pytest.skip("there is no /dev/full")
    done = shell(line)
    assert (done.returncode, "Traceback" in done.stderr) == (status, False)


@pytest.mark.parametrize(("arguments", "status"), [(["check"], 0), (["validate", "absent"], 1)])
def test_a_reader_that_left_changes_no_verdict(arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        done = subprocess.run([sys.executable, "-m", "toolchain", *arguments], stdout=pipe, stderr=pipe)
    assert done.returncode == status


@pytest.mark.posix
def test_a_file_name_starts_no_line_and_no_workflow_command():
    save("goldens/todo.main/a\n::error::##[b].data.json", Path(DATA).read_bytes())
    assert planish("build").stdout.split("\n")[0] == r"wrote goldens/todo.main/a\n::error::##\x5bb].a2ui.json"
    planish("bundle", "pack", "--out", "::out")
    planish("bundle", "keygen", "k")
    signed = planish("bundle", "sign", "::out/example.todo-0.1.0", "--key", "k.key")
    assert signed.stdout.split("\n")[1].startswith(r"\x3a:out/")
    assert r"(a\nb\x07)" in planish("lower", "x", "y", "a\nb\a").stderr


def test_an_ascii_locale_packs_the_same_bundle():
    save("bundles/todo/assets/图 1.txt", "x")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert spawn("bundle", "pack", env=ascii_only).stdout == planish("bundle", "pack").stdout != ""


@pytest.mark.posix
def test_only_the_code_for_windows_needs_one_system_to_be_imported():
    modules = [
        ".".join(path.relative_to(REPOSITORY).with_suffix("").parts)
        for path in (REPOSITORY / "toolchain").rglob("*.py")
        if "starter" not in path.parts and "windows" not in path.relative_to(REPOSITORY).as_posix()
    ]
    script = """
import importlib, os, signal, sys
import nox, shutil, subprocess  # These choose by the real platform.
for name in ("fcntl", "resource", "pwd", "grp", "termios", "pty", "tty"):
    sys.modules[name] = None
for name in "fork killpg getuid setsid sched_getaffinity O_NOFOLLOW O_NONBLOCK O_DIRECTORY O_PATH".split():
    vars(os).pop(name, None)
for name in "SIGKILL SIGHUP SIGPIPE SIGCHLD SIGALRM SIGQUIT".split():
    delattr(signal, name)
for name in sys.argv[1:]:
    importlib.import_module(name)
"""
    subprocess.run([sys.executable, "-c", script, *modules], check=True)
