"""A task in a mirror sees what it would see in the real tree, and changes nothing real."""

import os
import shutil
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.driver import commit, needs, save
from tests.tasks.observing import PYTHON
from tests.tasks.tracing import calling, traced, uses
from toolchain.tasks.execute.processes.launch import Launch
from toolchain.tasks.execute.processes.pool import Processes
from toolchain.tasks.observe.trace import Mirror
from toolchain.tasks.state.states import stamp_at

pytestmark = pytest.mark.observer


@pytest.fixture
def mirror(tmp_path, project):
    save("a", "A\n")
    save("dir/b", "B\n")
    save("dir/deep/c", "C\n")
    save("run", "#!/bin/sh\necho ran\n").chmod(0o751)
    save("../corpus/case", "case\n")
    os.mkdir("empty", 0o750)
    os.symlink("dir/deep", "relative")
    os.symlink(project / "dir", "absolute")
    os.symlink("nowhere", "broken")
    return Mirror(str(tmp_path / "top"), (str(tmp_path / "upper"),), (), (str(project),))


def snapshot(folder="."):
    return {path: stamp_at(str(path)) for path in [Path(folder), *Path(folder).rglob("*")]}


def output(command, mirror, **variables):
    """What it prints, having passed with nothing refused and nothing real changed."""
    before = snapshot()
    ended = traced(command, mirror, **variables)
    assert (ended.status, ended.trace.gaps, ended.trace.refused_writes) == (0, [], ()), ended.log
    assert snapshot() == before
    return ended.log.decode()


@pytest.mark.parametrize(
    "command",
    [
        "cat a dir/deep/c relative/c relative/../b absolute/b ../corpus/case; ./run",
        "find . -mindepth 1 -printf '%p %y %m %T@\\n' | sort; find . -type f -printf '%s\\n' | sort",
        "cat dir/b; stat -c %y dir; ls dir; stat -c %y dir",
        "ls; cat a; ls dir; cat dir/b",
        "rm a; ! cat a; ls",
        "ls; rm a; echo new > a; cat a",
        "echo more >> a; cat a",
        "ls; echo more >> a; truncate -s 1 dir/b; chmod 700 run",
        "! rmdir dir; rmdir empty; ! mkdir dir; ! mkdir a",
        "rm -r dir; mkdir dir; ! cat dir/b; ls dir",
        "mv dir moved; cat moved/deep/c; mkdir dir; ! cat dir/b",
        "ls dir; mv dir/b dir/deep/c; cat dir/deep/c",
        "mkdir new; ! mv -T new dir; mv -T dir empty; cat empty/deep/c",
        "rm relative; mkdir relative; ! cat relative/c",
        "rm -r dir; ln -s ../corpus dir; cat dir/case; ! cat dir/b",
        "cd dir; mv ../dir ../other; cat deep/c",
        "echo new > absolute/b; cat dir/b; echo made > broken; cat nowhere",
        "ls; ln a hard; echo more >> hard; cat a",
        "cp -a dir copy; tar cf - dir run | tar tvf - | sort",
        "exec 5<dir; cat /dev/fd/5/b /proc/self/cwd/a",
        "for i in 1 2 3 4; do cat dir/deep/c & done; wait",
    ],
)
def test_it_behaves_as_the_real_tree(command, mirror):
    command += "; find . -printf '%p %y %m\\n' | sort; find . -type f | sort | xargs cat"
    assert output(command, mirror) == traced(command).log.decode()


def test_an_exchange_moves_both_folders_whole(mirror):
    exchange = "assert libc.renameat2(-100, b'empty', -100, b'dir', 2) == 0\n"
    assert output(calling(exchange + "print(os.listdir('dir'), *open('empty/deep/c'))"), mirror) == "[] C\n\n"


def test_a_listing_copies_no_content_and_a_read_copies_one_file(mirror, project):
    copy = Path(mirror.top + str(project))
    ended = traced(calling("os.listdir(); open('a')"), mirror)
    assert ((copy / "run").stat().st_size, os.listdir(copy / "dir")) == (0, [])
    assert sorted(ended.trace.listings[str(copy)]) == sorted(os.listdir())
    assert (uses(ended, copy / "a"), uses(ended, copy / "run"), uses(ended, "a")) == ({"READ"}, set(), set())
    before = {access.path: access.before for access in ended.trace.accesses}
    assert before[f"{copy}/a"] == stamp_at(f"{copy}/a")
    assert not (copy / "a").samefile("a")


def test_the_engine_wins_over_upper_and_upper_over_the_real_tree(mirror, project):
    for name in ("a", "dir/b", "dir/new", "empty"):
        save(f"{mirror.layers[0]}{project}/{name}", "upper\n")
    save(f"{mirror.top}{project}/dir/b", "engine\n")
    shown = output("cat a empty dir/b dir/new dir/deep/c; ls dir", mirror)
    assert shown.split() == ["upper", "upper", "engine", "upper", "C", "b", "deep", "new"]


def test_what_is_hidden_is_absent_unless_upper_has_it(mirror, project):
    save(f"{mirror.layers[0]}{project}/dir/deep/new", "")
    mirror = mirror._replace(hidden=(f"{project}/a", f"{project}/dir", f"{project}/empty"))
    shown = output("test ! -e a; test ! -e dir/b; mkdir empty; find . -type f | sort", mirror)
    assert shown.split() == ["./dir/deep/new", "./run"]


def test_a_worker_shows_each_task_only_the_layers_of_its_mirror(tmp_path, project):
    save("a", "real")
    for layer in "123":
        save(f"{tmp_path}/{layer}{project}/a", layer)
        save(f"{tmp_path}/{layer}{project}/d/{layer}", "")
    shown = []
    with closing(Processes()) as processes:
        for stack in ("21", "1", "31", "321", ""):
            layers = tuple(f"{tmp_path}/{layer}" for layer in stack)
            mirror = Mirror(f"{tmp_path}/top{stack}", layers, (), (str(project),))
            launch = Launch(
                ["/bin/sh", "-c", "echo $(cat a) d*/*"], f"{mirror.top}{project}", {}, mirror=mirror
            )
            processes.run(launch, lambda _, chunk: shown.append(chunk))
    expected = ["2 d/1 d/2", "1 d/1", "3 d/1 d/3", "3 d/1 d/2 d/3", "real d*/*"]
    assert b"".join(shown).decode().splitlines() == expected


def test_a_folder_of_a_layer_takes_nothing_from_a_link_below_it(mirror, project):
    save(f"{mirror.layers[0]}{project}/relative/new", "")
    assert output("test ! -e relative/c; ls relative", mirror) == "new\n"


def test_a_file_of_a_layer_names_this_mirror_in_place_of_each_earlier_one(mirror, project, tmp_path):
    save(f"{mirror.layers[0]}{project}/a", f"{tmp_path}/on {tmp_path}/one/x {tmp_path}/off {tmp_path}/old")
    mirror = mirror._replace(origins=(f"{tmp_path}/one", f"{tmp_path}/old"))
    assert output("cat a", mirror) == f"{tmp_path}/on {mirror.top}/x {tmp_path}/off {mirror.top}"


def test_a_read_only_folder_is_filled_and_stays_read_only(mirror):
    os.chmod("dir", 0o555)
    assert output("cat dir/b; ls dir; stat -c %a dir", mirror).split() == ["B", "b", "deep", "555"]
    os.chmod("dir", 0o755)


def test_a_file_that_cannot_be_brought_is_a_gap(mirror, project):
    mirror = mirror._replace(protected=())
    ended = traced(calling(f"os.listdir(); os.unlink('{project}/a'); os.stat('a')"), mirror)
    assert ended.trace.gaps == [f"{project}/a could not be copied (No such file or directory)"]


def test_a_link_that_reaches_the_project_by_another_name_leads_into_the_copy(mirror, tmp_path):
    os.symlink(tmp_path, "../alias")
    os.symlink(tmp_path / "alias/project/a", "indirect")
    assert output("echo new > indirect; cat a", mirror) == "new\n"


@pytest.mark.parametrize(
    ("code", "refused"),
    [
        ("open(R + '/a', 'w')", "/a"),
        ("open(R + '/a', 'a')", "/a"),
        ("open(R + '/a', 'r+')", "/a"),
        ("open(R + '/new', 'x')", "/new"),
        ("os.open(R + '/a', os.O_TRUNC)", "/a"),
        ("os.open(R + '/new', os.O_CREAT)", "/new"),
        ("os.open(R + '/dir', os.O_TMPFILE | os.O_RDWR)", "/dir"),
        ("os.truncate(R + '/a', 0)", "/a"),
        ("os.mkdir(R + '/new')", "/new"),
        ("os.mkfifo(R + '/new')", "/new"),
        ("os.symlink('a', R + '/new')", "/new"),
        ("os.unlink(R + '/a')", "/a"),
        ("os.rmdir(R + '/empty')", "/empty"),
        ("os.rename(R + '/a', 'mine')", "/a"),
        ("os.rename('a', R + '/a')", "/a"),
        ("os.rename(R, 'mine')", ""),
        ("os.link(R + '/a', 'mine')", "/a"),
        ("os.link('a', R + '/new')", "/new"),
        ("os.chmod(R + '/a', 0)", "/a"),
        ("os.chown(R + '/a', -1, -1)", "/a"),
        ("os.utime(R + '/broken', follow_symlinks=False)", "/broken"),
        ("os.setxattr(R + '/a', 'user.x', b'')", "/a"),
        ("os.chmod(os.open(R + '/a', 0), 0)", "/a"),
        ("os.utime(os.open(R + '/a', 0))", "/a"),
        ("open(f'/proc/self/fd/{os.open(R + \"/a\", 0)}', 'w')", "/a"),
        ("os.symlink(R, 'way'); open('way/relative/c', 'w')", "/dir/deep/c"),
        ("os.chdir(R); os.unlink('a')", "/a"),
        ("import socket; os.chdir(R); socket.socket(socket.AF_UNIX).bind('new')", "/new"),
    ],
)
def test_a_change_to_the_real_tree_is_refused(code, refused, mirror, project):
    before = snapshot()
    ended = traced(calling(f"R = {str(project)!r}\n{code}"), mirror)
    assert b"[Errno 30] Read-only file system" in ended.log
    assert ended.trace.refused_writes == (f"{project}{refused}",)
    assert not uses(ended, f"{project}{refused}") & {"WROTE", "CHANGED", "APPENDED"}
    assert snapshot() == before


def test_a_call_that_would_change_nothing_real_is_not_refused(mirror, project):
    assert output(f"mkdir -p {project}/dir; rm -f {project}/none; cat {project}/a", mirror) == "A\n"


def test_the_copy_and_tmpdir_are_writable_within_the_project(mirror, project):
    os.mkdir("tmp")
    mirror = mirror._replace(top=f"{project}/dir/top")
    ended = traced("echo > a; echo > $TMPDIR/x; ls dir", mirror, TMPDIR=f"{project}/tmp")
    assert (ended.status, ended.log, os.listdir("tmp")) == (0, b"b\ndeep\n", ["x"])


def test_a_project_within_tmpdir_is_still_protected(mirror, project, tmp_path):
    ended = traced(f"echo > {project}/a", mirror, TMPDIR=str(tmp_path))
    assert ended.trace.refused_writes == (f"{project}/a",)


def test_python_runs_from_the_copy_of_a_venv(mirror, project):
    subprocess.run([PYTHON, "-m", "venv", "--without-pip", ".venv"], check=True)
    save(next(Path(".venv/lib").glob("*/site-packages")) / "installed.py", "from package import own")
    save("package/own.py", "")
    shown = output(".venv/bin/python -c 'import installed as i; print(i.__file__, i.own.__file__)'", mirror)
    assert [path.startswith(f"{mirror.top}{project}/") for path in shown.split()] == [True, True]


def test_node_finds_a_workspace_and_a_package_above(mirror, project):
    save("packages/own/index.js", "module.exports = __filename")
    save("../node_modules/above/index.js", "module.exports = 'above'")
    os.mkdir("node_modules")
    os.symlink(project / "packages/own", "node_modules/own")
    code = "fs.promises.rm('dir', {recursive: true}); `${require('own')} ${require('above')}`"
    shown = output([needs("node"), "-p", code], mirror)
    assert shown == f"{mirror.top}{project}/packages/own/index.js above\n"


def test_git_commits_in_the_copy(mirror):
    os.unlink("absolute")
    commit()
    shutil.rmtree("dir/deep")
    script = "git status -s; git -c user.name=n -c user.email=n@example.org commit -qam Next; git gc -q"
    shown = output(f"{script}; git fsck; git status -s; git rev-list --count HEAD", mirror)
    assert shown == " D dir/deep/c\n2\n"
