"""The cache's soundness and its hits, on every system that can observe. No task here needs `sh`."""

import importlib.util
import os
import shutil
import socket
from contextlib import closing
from pathlib import Path

import pytest

from tests.driver import needs, save
from tests.tasks.driver import noxfile, only, run
from tests.tasks.observing import PYTHON, execute, settle, status, undeclared
from toolchain.base import fs, paths
from toolchain.tasks.execute.processes.launch import Launch
from toolchain.tasks.execute.processes.pool import Processes

pytestmark = pytest.mark.observer
windows = pytest.mark.windows


def python(code):
    """Without the working folder on its path, Python lists only what the code does."""
    return [PYTHON, "-I", "-S", "-c", f"import os\n{code}"]


def node(code):
    return [needs("node"), "-e", f"const fs = require('fs'); {code}"]


def cmd(line):
    return ["cmd", "/d", "/c", line]


def child(code):
    return f"import subprocess; subprocess.run({python(code)!r}, check=True)"


def program(path, word):
    """Write a program that prints a word."""
    if os.name == "nt":
        save(f"{path}.cmd", f"@echo {word}\r\n")
    else:
        save(path, f"#!/bin/sh\necho {word}\n").chmod(0o755)


def on_path(monkeypatch, *folders):
    monkeypatch.setenv("PATH", os.pathsep.join([*map(os.path.abspath, folders), os.environ["PATH"]]))


READ = "open('data/a.txt').read()"


@pytest.mark.parametrize(
    ("language", "code"),
    [
        pytest.param(python, READ, id="python"),
        pytest.param(
            python, f"import threading; threading.Thread(target=lambda: {READ}).start()", id="thread"
        ),
        pytest.param(python, child(child(READ)), id="grandchild"),
        pytest.param(python, "os.chdir('data'); open('../data/./a.txt', 'r+').read()", id="to update"),
        pytest.param(python, "os.rename('data/a.txt', 'b'); os.rename('b', 'data/a.txt')", id="renamed"),
        pytest.param(python, "os.rename('data', 'b'); os.rename('b', 'data')", id="in a renamed folder"),
        pytest.param(python, "os.link('data/a.txt', 'b'); os.unlink('b')", id="hard link"),
        pytest.param(node, "fs.promises.readFile('data/a.txt')", id="node"),
        pytest.param(cmd, r"type DATA\A.TXT", id="cmd in another case", marks=windows),
        pytest.param(
            python, r"open('\\\\?\\' + os.path.abspath('data/a.txt'))", id="long form", marks=windows
        ),
    ],
)
def test_an_undeclared_read_fails(language, code):
    save("data/a.txt", "one")
    assert undeclared(execute(language(code))) == ["data/a.txt"]


@pytest.mark.parametrize(
    ("language", "code", "changed", "reason"),
    [
        pytest.param(python, "os.path.exists('b')", "b", "added b", id="absence"),
        pytest.param(python, "os.path.exists('x/y/b')", "x/y/b", "added x/y/b", id="absent folder"),
        pytest.param(python, "os.stat('data/a.txt')", "data/a.txt", "changed data/a.txt", id="stat"),
        pytest.param(python, "os.listdir('data')", "data/b", "the files in data changed", id="listing"),
        pytest.param(
            python,
            "[entry.stat().st_size for entry in os.scandir('data')]",
            "data/a.txt",
            "changed data/a.txt",
            id="size in a listing",
        ),
        pytest.param(node, "fs.existsSync('b')", "b", "added b", id="node absence"),
        pytest.param(
            node, "fs.readdirSync('data')", "data/b", "the files in data changed", id="node listing"
        ),
        pytest.param(cmd, "if exist b exit 0", "b", "added b", id="cmd absence", marks=windows),
        pytest.param(
            cmd, r"dir /b data\*.txt", "data/b.txt", "the files in data changed", id="wildcard", marks=windows
        ),
    ],
)
def test_what_a_task_only_looked_at_reruns_it(language, code, changed, reason):
    save("data/a.txt", "one")
    assert status(execute(language(code))) == "ran"
    save("elsewhere.txt", "no task looks here")
    assert status(execute(language(code))) == "cached"
    save(changed, "another")
    assert only(execute(language(code))) == ("ran", [reason])


@pytest.mark.parametrize(
    ("language", "code"),
    [
        pytest.param(python, "open('out', 'w').write(open('in').read())", id="python"),
        pytest.param(
            node, "fs.writeFileSync('draft', fs.readFileSync('in')); fs.renameSync('draft', 'out')", id="node"
        ),
        pytest.param(cmd, "copy /b in out", id="cmd", marks=windows),
    ],
)
def test_a_second_run_a_revert_and_another_checkout_hit(language, code):
    def build(cwd="."):
        return status(execute(language(code), "--input=in", "--output=out", cwd=cwd)), Path(
            cwd, "out"
        ).read_text()

    save("in", "one")
    assert [build(), build()] == [("ran", "one"), ("cached", "one")]
    save("in", "two")
    assert build() == ("ran", "two")
    save("in", "one")
    assert build() == ("cached", "one")
    save("../另一個 checkout/in", "one")
    assert build("../另一個 checkout") == ("cached", "one")


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("import tempfile; tempfile.TemporaryFile(dir='.').write(b'x')", id="deleted on close"),
        pytest.param("os.mkdir('d'); open('d/f', 'w').close(); os.unlink('d/f'); os.rmdir('d')", id="tidied"),
        pytest.param("open('log', 'a').write('more')", id="appended to"),
        pytest.param("from multiprocessing.connection import Pipe; Pipe()", id="own pipe"),
    ],
)
def test_what_is_a_tasks_own_does_not_keep_it_from_hitting(code):
    save("log", "earlier")
    settle(python(code))


def test_a_deletion_is_not_replayed_where_the_file_is():
    for _ in range(2):
        save("junk", "x")
        assert status(execute(python("os.unlink('junk')"))) == "ran"
        assert not os.path.exists("junk")


def test_a_write_in_place_is_not_taken_for_a_log():
    for _ in range(2):
        save("a", "one")
        execute(python("os.write(os.open('a', os.O_WRONLY), b'other')"))
        assert Path("a").read_text() == "other"


@pytest.mark.parametrize("through_a_shell", [False, True])
def test_a_program_on_path_that_is_edited_or_shadowed_reruns_it(monkeypatch, through_a_shell):
    command = python("assert not os.system('tool')") if through_a_shell else ["tool"]
    os.mkdir("../first")
    program("../second/tool", "one")
    on_path(monkeypatch, "../first", "../second")
    settle(command)
    program("../second/tool", "two")
    assert status(execute(command)) == "ran"
    program("../first/tool", "three")
    assert status(execute(command)) == "ran"


def test_a_link_that_leads_elsewhere_reruns_it():
    save("one/a", "1")
    save("two/a", "2")
    try:
        fs.symlink(paths.real("one"), "link")
    except OSError:
        pytest.skip("this system cannot make a link to a folder")
    command = python("open('link/a').read()")
    settle(command, "--input=one", "--input=two")
    fs.unlink("link")
    fs.symlink(paths.real("two"), "link")
    assert only(execute(command, "--input=one", "--input=two")) == ("ran", ["changed link"])


def test_a_server_that_it_did_not_start_keeps_a_pass_from_being_stored():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        code = f"import socket; socket.socket().connect({address})"
        (warning,) = execute(python(code)).diagnostics
        assert f"it connected to 127.0.0.1 port {address[1]}, which it did not start" in warning["message"]
        save("../tools/pip", code)
        settle([PYTHON, "-I", "-S", "../tools/pip"], "--input=../tools/pip")


def test_a_server_that_it_started_is_its_own():
    if os.name == "nt":
        from toolchain.tasks.observe.windows import kernel

        with socket.create_server(("127.0.0.1", 0)) as server:
            if kernel.listeners(server.getsockname()[1]) == {0}:
                pytest.skip("this system does not say whose a port is")
    settle(
        python(
            "from socket import *; own = create_server(('127.0.0.1', 0)); socket().connect(own.getsockname())"
        )
    )


def test_a_datagram_to_a_stranger_keeps_a_pass_from_being_stored():
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        code = f"from socket import *; socket(type=SOCK_DGRAM).sendto(b'x', {server.getsockname()})"
        assert execute(python(code)).codes == ["task/not-stored"]


def test_a_file_that_the_noxfile_reads_loads_it_again():
    loads = Path("../loads").resolve()
    save("name", "first")
    noxfile(f"""
        with open({str(loads)!r}, "a") as log, open("name") as name:
            log.write("x")
            command(name.read(), {python("")!r}, inputs=["name"])
    """)
    assert [(it["name"], it["status"]) for _ in range(2) for it in run().json["tasks"]] == [
        ("first", "ran"),
        ("first", "cached"),
    ]
    assert loads.read_text() == "x"
    save("name", "other")
    assert run().json["tasks"][0]["name"] == "other"


def test_a_protected_folder_cannot_be_changed():
    save("kept/a", "one")
    os.mkdir("kept/free")
    attempts = ["open('kept/a', 'w')", "os.unlink('kept/a')", "os.mkdir('kept/b')", "os.rename('kept', 'c')"]
    code = "".join(f"try: {it}\nexcept OSError: pass\n" for it in attempts) + "open('kept/free/d', 'w')"
    here = paths.real(".")
    launch = Launch(python(code), here, dict(os.environ), observe=True)
    with closing(Processes()) as processes:
        ended = processes.run(launch._replace(protected=(f"{here}/kept",), writable=(f"{here}/kept/free",)))
    assert ended.status == 0
    assert ended.trace.refused_writes == (f"{here}/kept", f"{here}/kept/a", f"{here}/kept/b")
    assert sorted(os.listdir("kept")) == ["a", "free"]
    assert Path("kept/a").read_text() == "one"


@windows
def test_a_program_with_another_ending_earlier_on_path_reruns_it(monkeypatch):
    save("../second/tool.bat", "@echo one")
    program("../first/tool", "two")
    on_path(monkeypatch, "../second")
    settle(["tool"])
    on_path(monkeypatch, "../first")
    assert status(execute(["tool"])) == "ran"


@windows
def test_a_library_is_read():
    shutil.copy(importlib.util.find_spec("_overlapped").origin, "own.dll")
    assert undeclared(execute(python("import ctypes; ctypes.CDLL('./own.dll')"))) == ["own.dll"]


@windows
def test_a_short_name_stands_for_the_long_one():
    import ctypes

    save("A Long Name.text", "one")
    short = ctypes.create_unicode_buffer(260)
    assert ctypes.windll.kernel32.GetShortPathNameW("A Long Name.text", short, 260)
    assert undeclared(execute(python(f"open({short.value!r})"))) == ["A Long Name.text"]


@windows
def test_an_output_may_be_asked_for_in_one_case_and_made_in_another():
    settle(python("os.path.exists('OUT'); open('out', 'w').close(); open('Out').read()"), "--output=out")


def why_not_stored(code):
    done = execute(python(code))
    assert (status(done), done.codes) == ("ran", ["task/not-stored"]), done.stdout
    return done.diagnostics[0]["message"]


@windows
def test_a_pipe_that_it_did_not_make_keeps_a_pass_from_being_stored():
    from multiprocessing.connection import Listener

    with Listener(family="AF_PIPE") as server:
        assert "it connected to the pipe pyc-" in why_not_stored(f"os.open({server.address!r}, os.O_RDWR)")


@windows
@pytest.mark.parametrize(
    ("code", "reason"),
    [
        pytest.param(
            "import subprocess; subprocess.Popen('cmd /c exit', creationflags=1)",
            "it started a process that could not be watched",
            id="a child with its own debugger",
        ),
        pytest.param(
            "import ctypes, msvcrt, struct; volume = open(os.environ['TMP'] + '/f', 'w');"
            "handle = ctypes.c_void_p(msvcrt.get_osfhandle(volume.fileno()));"
            "name = struct.pack('IIQ8x', 24, 0, os.fstat(volume.fileno()).st_ino);"
            "ctypes.windll.kernel32.OpenFileById(handle, name, 0, 7, None, 0)",
            "it opened a file by its id",
            id="an id",
        ),
        pytest.param(
            "try: open('a.txt:notes', 'w')\nexcept OSError: pass", "it used the stream ", id="a second stream"
        ),
    ],
)
def test_what_goes_unseen_keeps_a_pass_from_being_stored(code, reason):
    assert reason in why_not_stored(code)


@windows
@pytest.mark.parametrize(
    ("target", "value", "fault"),
    [
        ("debugger.STUB_START", b"\xe9", "its calls of NtCreateFile could not be watched"),
        ("debugger.CALLS", {}, "the file `read` went unseen"),
        ("kernel.Process.is_32_bit", lambda _: True, "it ran a 32-bit program"),
        ("kernel.Process.name_of", lambda *_: None, "it used a file that has no path"),
    ],
)
def test_an_observer_that_fails_its_self_test_is_not_used(monkeypatch, request, target, value, fault):
    from toolchain.tasks.execute.processes.windows_observed import why_unproven

    why_unproven.cache_clear()
    request.addfinalizer(why_unproven.cache_clear)
    monkeypatch.setattr(f"toolchain.tasks.observe.windows.{target}", value)
    for _ in range(2):
        done = execute(cmd("exit 0"))
        assert (status(done), done.codes) == ("ran", ["task/not-observed"])
        assert f"the observer failed its self-test: {fault}" in done.diagnostics[0]["message"]
