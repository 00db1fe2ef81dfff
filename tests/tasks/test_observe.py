"""Whatever a task looked at, by whatever route, decides whether its pass is replayed."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from tests.driver import commit, needs, save
from tests.tasks.driver import noxfile, only, run, shell
from tests.tasks.observing import execute, python, settle, status, undeclared

pytestmark = pytest.mark.observer

READS = {
    "plainly": "cat data/golden",
    "up-and-down": "cd data; cat ../data/./golden",
    "link": "ln -s $PWD/data $TMPDIR/link; cat $TMPDIR/link/golden",
    "dots-after-a-link": "ln -s $PWD/data/inner $TMPDIR/link; cat $TMPDIR/link/../golden",
    "proc-cwd": "cd data; cat /proc/self/cwd/golden",
    "proc-root": "cat /proc/self/root$PWD/data/golden",
    "dev-fd": "exec 5<data; cat /dev/fd/5/golden",
    "reopened": "exec 5>>data/golden; cat /dev/fd/5",
    "read-write": "cat <>data/golden",
    "hard-link": "ln data/golden own; cat own; rm own",
    "rename": "mv data/golden own; cat own; mv own data/golden",
    "folder-rename": "mv data own; cat own/golden; mv own data",
    "orphan": "(cat data/golden &) | cat",
    "thread": python("import threading as t; t.Thread(target=lambda: open('data/golden').read()).start()"),
    "mmap": python("import mmap, os; mmap.mmap(os.open('data/golden', 0), 0, prot=mmap.PROT_READ)"),
    "folder-descriptor": python("import os; os.open('golden', 0, dir_fd=os.open('data', os.O_PATH))"),
}


@pytest.mark.parametrize("command", READS.values(), ids=READS)
def test_an_undeclared_read_fails_every_time(command):
    save("data/golden", "1")
    os.mkdir("data/inner")
    for _ in range(2):
        assert undeclared(execute(command)) == ["data/golden"]


def test_the_error_gives_the_line_to_add():
    save("golden", "1")
    save("../corpus/case", "1")
    noxfile(shell("cat golden ../corpus/case"))
    assert [d["help"] for d in run().diagnostics] == [
        'add `corpora=["../corpus/case"]` and `inputs=["golden"]` to the task'
    ]


def test_many_undeclared_reads_are_one_error_with_a_few_folders():
    for name in (
        "src/app/a",
        "src/app/deep/b",
        "tests/a",
        "tests/b",
        "one/only",
        "top",
        "../cases/a",
        "../cases/b",
    ):
        save(name, "1")
    noxfile(shell("cat src/*/a src/*/*/b tests/* one/* top ../cases/*"))
    (error,) = run().diagnostics
    assert error["message"] == "`t` read `../cases/a` and 7 more files, which it does not declare"
    assert (
        error["help"]
        == 'add `corpora=["../cases"]` and `inputs=["one/only", "src/app", "tests", "top"]` to the task'
    )


@pytest.mark.parametrize(
    ("command", "change", "reason"),
    [
        ("! test -f data/new", "touch data/new", "added data/new"),
        ("! test -f no/such/file", "mkdir -p no/such; touch no/such/file", "added no/such/file"),
        ("! test -e data/broken", "touch data/nowhere", "added data/nowhere"),
        ("! test -f ../new", "touch ../new", "added {parent}/new"),
        ("! ls data | grep new", "touch data/new", "the files in data changed"),
        ("test -s data/old", ": > data/old", "changed data/old"),
        ("! test -x data/old", "chmod +x data/old", "changed the executable bit of data/old"),
        ("test $(readlink data/broken) = nowhere", "ln -sf old data/broken", "changed data/broken"),
        ("mkdir lock && rmdir lock", "mkdir lock", "added lock"),
        ("! unlink lock", "touch lock", "added lock"),
        ("test -f data/old && echo > data/old", "rm data/old", "removed data/old"),
        ("ls data | grep old; ! test -f '~/x'", "mkdir '~'; touch '~/x'", "added ~/x"),
        ("! test -f ~/.cache/pipe", "mkdir ~/.cache; touch ~/.cache/pipe", "added ~/.cache/pipe"),
        ("! test -f ~/.setting", "touch ~/.setting", "added ~/.setting"),
    ],
)
def test_a_look_counts(command, change, reason, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(save("../home/file", "").parent.resolve()))
    save("data/old", "1")
    os.symlink("nowhere", "data/broken")
    settle(command)
    subprocess.run(change, shell=True, check=True)
    outcome, reasons = only(execute(command))
    assert outcome == "failed"
    assert reason.format(parent=tmp_path) in reasons


def test_a_task_that_depends_on_what_it_removes_is_not_replayed():
    save("marker", "")
    assert [status(execute("unlink marker")) for _ in range(2)] == ["ran", "failed"]


@pytest.mark.parametrize(
    "command",
    [
        "echo >> count; test $(wc -l < count) = 1",
        "cat <> state > $TMPDIR/x; test ! -s state && echo 1 > state",
        "echo >> count",
        "echo >> ../count",
        "ls; echo >> count",
        "ls -l; echo >> count",
        "echo 1 > own; cat own",
        "echo 1 > own.$$; ls; cat own.$$; rm own.$$",
        "mkdir own; echo 1 > own/a; mv own other; cat other/a; rm -r other",
        "cat /proc/uptime; head -c1 /dev/zero",
    ],
)
def test_its_own_files_neither_fail_a_task_nor_stop_hits(command):
    settle(command)
    assert status(execute(command, "--force")) == "ran"
    assert only(execute(command)) == ("cached", [])


def test_a_search_that_only_walks_through_git_survives_a_commit():
    commit()
    settle("find . -size +1M")
    settle("grep -r main . | sort")
    commit("Again")
    assert (status(execute("find . -size +1M")), status(execute("grep -r main . | sort"))) == (
        "cached",
        "ran",
    )


def test_a_pipe_that_it_did_not_make_spoils_the_pass():
    os.mkfifo("pipe")
    assert execute("true <> pipe").codes == ["task/not-stored"]


def test_a_file_that_changes_under_the_task_spoils_the_pass():
    save("tool/setting", "1")
    done = execute("cat tool/setting; touch tool/setting", "--tool", "tool")
    assert done.diagnostics[0]["message"].endswith("was not stored: tool/setting changed while it ran")


@pytest.mark.parametrize("linked", [False, True])
def test_a_warm_pycache_hides_no_edit(linked):
    module = save("real/value.py" if linked else "value.py", "VALUE = 1")
    if linked:
        os.symlink(module, "value.py")
    command = python("import value; assert value.VALUE == 1")
    subprocess.run(command, check=True, env={})
    assert os.listdir("__pycache__")
    assert execute(command).codes == ["task/undeclared-input"]
    settle(command, "--input", "value.py")
    before = module.stat()
    save(module, "VALUE = 2")
    os.utime(module, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert only(execute(command, "--input", "value.py")) == ("failed", ["changed value.py"])


def script(path, text):
    save(path, text).chmod(0o755)


def test_a_tool_that_is_changed_or_shadowed_runs_again(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}/early:{tmp_path}/late:{os.environ['PATH']}")
    script("../late/tool", "#!/bin/sh\n")
    settle(["tool"])
    script("../late/tool", "#!/bin/sh\ntrue")
    assert only(execute(["tool"])) == ("ran", [f"changed {tmp_path}/late/tool"])
    script("../early/tool", "#!/bin/sh\nfalse")
    assert only(execute(["tool"])) == ("failed", [f"added {tmp_path}/early/tool"])


def test_a_scripts_interpreter_counts():
    shutil.copy(shutil.which("true"), save("tool/run", ""))
    script("script", "#! tool/run -x\n")
    assert execute(["./script"], "--input", "script").codes == ["task/undeclared-input"]
    settle(["./script"], "--input", "script", "--tool", "tool")
    shutil.copy(shutil.which("false"), "tool/run")
    assert only(execute(["./script"], "--input", "script", "--tool", "tool"))[0] == "failed"


def test_an_elf_interpreter_counts():
    loader = next(word for word in Path("/proc/self/maps").read_text().split() if "/ld-" in word)
    shutil.copy(loader, "loader")
    save("main.c", "int main(void) { return 0; }")
    subprocess.run([needs("gcc"), "main.c", "-Wl,--dynamic-linker=./loader"], check=True)
    assert undeclared(execute(["./a.out"], "--input", "a.out")) == ["loader"]


@pytest.mark.parametrize("name", ["tool.toml", ".gitignore", "node_modules/package/index.js"])
def test_a_search_up_the_parents_is_repeated_in_another_checkout(name):
    search = f'while test "$PWD" != /; do cd ..; test -f {name} && exit 1; done; true'
    os.makedirs("../deeper/down/second")
    settle(search)
    assert status(execute(search, cwd="../deeper/down/second")) == "cached"
    save(f"../deeper/{name}", "")
    assert status(execute(search, cwd="../deeper/down/second")) == "failed"


def test_a_package_above_one_checkout_does_not_serve_another():
    save("../first/node_modules/a.js", "")
    for folder in ("../first/project", "../second/project"):
        os.makedirs(folder)
    assert status(execute("cat ../node_modules/a.js", cwd="../first/project")) == "ran"
    assert status(execute("cat ../node_modules/a.js", cwd="../second/project")) == "failed"


ADDRESSES = {
    "tcp": (socket.AF_INET, socket.SOCK_STREAM, ("127.0.0.1", 0)),
    "udp": (socket.AF_INET, socket.SOCK_DGRAM, ("127.0.0.1", 0)),
}
if os.name == "posix":
    ADDRESSES["unix"] = (socket.AF_UNIX, socket.SOCK_STREAM, "socket")
    ADDRESSES["abstract"] = (socket.AF_UNIX, socket.SOCK_STREAM, f"\0planish-test-{os.getpid()}")


@pytest.mark.parametrize(("family", "kind", "address"), ADDRESSES.values(), ids=ADDRESSES)
def test_only_its_own_server_leaves_a_pass_sound(family, kind, address):
    start = f"import os, socket; s, c = (socket.socket({family:d}, {kind:d}) for _ in 'sc')\n"
    listen = "s.listen(); " * (kind == socket.SOCK_STREAM)
    own = f"os.chdir(os.environ['TMPDIR']); s.bind({address!r}); {listen}c.connect(s.getsockname())"
    settle(python(start + own))
    with socket.socket(family, kind) as server:
        server.bind(address)
        if listen:
            server.listen()
        theirs = server.getsockname()
        use = f"c.connect({theirs!r})" if listen else f"c.sendmsg([b'x'], [], 0, {theirs!r})"
        # Trying to take the address first does not make the server its own.
        command = python(f"{start}try: s.bind({theirs!r})\nexcept OSError: {use}")
        for _ in range(2):
            done = execute(command)
            assert (status(done), done.codes) == ("ran", ["task/not-stored"])
            assert done.diagnostics[0]["message"].endswith("which it did not start")


def test_a_closed_port_spoils_the_pass_unless_the_task_then_opens_it():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    knock = f"import socket; socket.socket().connect_ex({address})"
    assert execute(python(knock)).codes == ["task/not-stored"]
    settle(python(f"{knock}; s = socket.create_server({address}); {knock}"))


def test_io_uring_is_absent():
    call = "import ctypes as c; c.CDLL(None, use_errno=True).syscall(425, 1, c.create_string_buffer(120))"
    assert status(execute(python(f"{call}; import errno; assert c.get_errno() == errno.ENOSYS"))) == "ran"
