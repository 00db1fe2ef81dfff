"""What the task engine asks of a real disk, on every system."""

import errno
import genericpath
import os
import stat
import sys
import time
from pathlib import Path

import pytest

from tests.driver import planish, save
from tests.tasks.driver import displaced, only, until
from toolchain.base import atomic, files, fs, git, paths
from toolchain.base.diagnostics import Findings, Refused
from toolchain.tasks.cache.entry import Products
from toolchain.tasks.cache.programs import program_parts
from toolchain.tasks.execute.outputs import Outputs, products_of
from toolchain.tasks.execute.shelf import Shelf
from toolchain.tasks.graph.patterns import Pattern
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import clock, stamp_at

ignoring_case = pytest.mark.skipif(not paths.IGNORES_CASE, reason="case counts in names on this system")
DEEP = "/".join(["long" * 15] * 6)


@pytest.fixture
def max_path(monkeypatch):
    """On Windows, refuse long names as a machine with the usual settings does. Wine never would."""

    def limited(call):
        def guarded(path, *arguments, **options):
            if not isinstance(path, int):
                whole = os.path.abspath(os.fsdecode(path))
                if len(whole) >= 260 and not whole.startswith("\\\\?\\"):
                    raise FileNotFoundError(errno.ENOENT, "the name is too long", path)
            return call(path, *arguments, **options)

        return guarded

    if os.name == "nt":
        for name in ("stat", "lstat", "scandir", "listdir", "mkdir", "open", "chmod", "unlink", "rmdir"):
            monkeypatch.setattr(os, name, limited(getattr(os, name)))
        for name in ("builtins.open", "io.open"):
            monkeypatch.setattr(name, limited(open))
        monkeypatch.setattr(os.path, "isdir", genericpath.isdir)


def here():
    return Checkout(".", os.environ)


def python(code, *options):
    return planish("exec", "--format", "json", *options, "--", sys.executable, "-I", "-S", "-c", code)


def restore(checkout, name, content):
    save("stored", content)
    task = Task("t", outputs=(name,))
    wanted = Products({name: checkout.disk.state("stored")}, (), {})
    outputs = Outputs(task, Plan(checkout.root, {"t": task}), checkout)
    return outputs.restore(wanted, lambda *_: "stored", Findings(), force=False)


def link_to_folder(target, path):
    try:
        fs.symlink(paths.absolute(target), path)
    except OSError as error:
        if getattr(error, "winerror", None) != 50:
            raise
        pytest.skip("this disk has no junctions")


def test_a_stamp_saves_hashing_and_shows_an_edit_that_keeps_size_and_time(monkeypatch):
    save("a.txt", "one")
    until(lambda: stamp_at("a.txt").is_settled(clock()))
    disk = here().disk
    first = disk.state("a.txt")
    with monkeypatch.context() as patch:
        patch.delattr(fs, "open_to_read")
        assert disk.state("a.txt") == first
    before = os.stat("a.txt")
    save("a.txt", "two")
    os.utime("a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert disk.state("a.txt").content == files.digest(b"two")


def test_a_walk_gives_the_stamp_that_a_look_gives():
    save("src/a.txt", "one")
    (seen,) = here().disk.scan(Pattern("src", "")).files().values()
    assert seen.stamp == stamp_at("src/a.txt")
    assert seen.stamp.inode == os.stat("src/a.txt").st_ino


def test_read_only_files_are_replaced_and_removed():
    for name in ("tree/inner/a", "b"):
        save(name, "old")
        os.chmod(name, stat.S_IREAD)
    os.chmod("tree/inner", stat.S_IREAD | stat.S_IEXEC)
    atomic.write("b", [b"new"])
    fs.remove_tree("tree")
    assert Path("b").read_bytes() == b"new"
    assert not os.path.exists("tree")


def test_a_link_to_a_folder_is_neither_entered_nor_deleted_through():
    save("precious/a", "mine")
    save("out/b", "made")
    link_to_folder("precious", "out/link")
    states = here().disk.scan(Pattern("out", ""), inputs=False).states()
    assert {name: state.kind for name, state in states.items()} == {"out/b": "file", "out/link": "link"}
    assert [names for _, names in fs.walk("out")] == [["b"]]
    fs.remove_tree("out")
    assert not os.path.exists("out")
    assert Path("precious/a").read_text() == "mine"


@pytest.mark.usefixtures("max_path")
def test_a_bundle_with_a_long_name_is_packed_and_staged():
    save("src/bundle.toml", 'id = "deep"\nversion = "1.0.0"\n[[resource]]\npath = "assets/"\n')
    files.write(Path(f"src/assets/{DEEP}/a.txt"), b"deep")
    # Wine 8 cannot give the real path of a folder with a long name, so only what is in the store has one.
    store = "s" * (230 - len(os.getcwd()))
    for _ in range(2):
        assert planish("bundle", "pack", "src").status == 0
        staged = planish("bundle", "stage", "--format", "json", "dist/deep-1.0.0", store).json["path"]
    assert files.read(Path(staged, "assets", DEEP, "a.txt")) == b"deep"
    assert planish("bundle", "check", staged).status == 0


@pytest.mark.usefixtures("max_path")
def test_a_long_name_is_restored_hashed_shelved_and_removed():
    checkout = here()
    name = f"out/{DEEP}/a.txt"
    assert restore(checkout, name, "deep") == [name]
    shelf = Shelf(checkout, "t")
    shelf.move_in(name)
    assert not fs.lexists(name)
    shelf.empty(Plan(checkout.root, {}), Findings())
    assert checkout.disk.scan(Pattern("out", "")).states()[name].content == files.digest(b"deep")
    assert files.read(Path(name)) == b"deep"
    fs.remove_tree("out")
    assert not fs.lexists("out")


def test_a_far_folder_is_shelved_and_put_back():
    with files.temporary_folder() as far:
        save(far / "state/a", "far")
        checkout = here()
        shelf = Shelf(checkout, "t")
        shelf.move_in(paths.real(far / "state"))
        assert os.listdir(far) == []
        shelf.empty(Plan(checkout.root, {}), Findings())
        assert (far / "state/a").read_text() == "far"


def test_a_folder_is_not_read_as_a_file():
    os.mkdir("folder")
    with pytest.raises(Refused, match="is a folder, not a file"):
        files.read(Path("folder"))
    with pytest.raises(Refused, match="does not exist"):
        files.read(Path("a*b.json"))


@ignoring_case
def test_a_restored_output_displaces_a_file_in_another_case():
    save("out.txt", "mine")
    restore(here(), "Out.txt", "made")
    assert displaced() == ["mine"]
    assert "Out.txt" in os.listdir()


@ignoring_case
def test_an_output_restored_into_a_folder_in_another_case_stays_ours():
    os.mkdir("Dist")
    checkout = here()
    assert restore(checkout, "dist/a", "one") == ["Dist/a"]
    assert restore(checkout, "dist/a", "one") == []
    restore(checkout, "dist/a", "two")
    assert displaced() == []


@ignoring_case
@pytest.mark.parametrize("isolation", ["tree", pytest.param("observe", marks=pytest.mark.windows)])
def test_what_is_typed_in_another_case_and_with_backslashes_is_cached(isolation):
    save("Src/In.txt", "one")
    code = "import shutil; shutil.copy('src/in.txt', 'out.exe')"
    options = ("--input", r".\SRC\*.TXT", "--output", "OUT.exe", "--isolation", isolation)
    assert only(python(code, *options))[0] == "ran"
    assert only(python(code, *options))[0] == "cached"
    save("Src/In.txt", "two")
    assert only(python(code, *options)) == ("ran", ["changed Src/In.txt"])
    assert Path("out.exe").read_text() == "two"
    assert displaced() == []


@pytest.mark.windows
@pytest.mark.parametrize(
    "write",
    ["open('OUT.txt', 'w').write('made')", "open('t', 'w').write('made'); os.replace('t', 'OUT.txt')"],
)
def test_a_task_displaces_a_file_in_another_case(write):
    save("out.txt", "mine")
    assert only(python(f"import os; {write}", "--output", "Out.txt"))[0] == "ran"
    assert only(python(f"import os; {write}", "--output", "Out.txt"))[0] == "cached"
    assert displaced() == ["mine"]
    assert Path("out.txt").read_text() == "made"


@pytest.mark.windows
def test_a_file_that_was_missed_under_another_case_reruns_the_task():
    code = "import os; assert not os.path.exists('conf/local.txt')"
    save("Conf/other.txt", "")
    assert [only(python(code))[0] for _ in range(2)] == ["ran", "cached"]
    save("Conf/LOCAL.txt", "")
    assert only(python(code))[0] == "failed"


@pytest.mark.windows
@pytest.mark.parametrize("isolation", ["observe", "tree"])
def test_another_script_on_path_reruns_the_task(isolation, monkeypatch):
    def status():
        return only(planish("exec", "--format", "json", "--isolation", isolation, "--", "tool"))[0]

    with files.temporary_folder() as tools:
        save(tools / "First/readme", "")
        save(tools / "Second/Tool.CMD", "@exit 0")
        monkeypatch.setenv("PATH", f"{tools}\\FIRST;{tools}\\second\\;{os.environ['PATH']};")
        assert [status(), status()] == ["ran", "cached"]
        save(tools / "Second/Tool.CMD", "@exit  0")
        assert status() == "ran"
        save(tools / "First/TOOL.bat", "@exit 1")
        assert status() == "failed"


@pytest.mark.windows
def test_no_mode_is_made_up():
    for name in ("out/a.exe", "out/b.cmd", "out/c.txt"):
        save(name, "x")
    disk = here().disk
    states = disk.scan(Pattern("out", "")).states()
    assert not any(state.executable for state in states.values())
    assert products_of(states, ["out"], disk, umask=0).modes == {}


@pytest.mark.windows
@pytest.mark.parametrize("argv", [("tool",), ("TOOL.cmd",), ("cmd", "/c", "Tool"), (r".\bin\tool",)])
def test_a_program_enters_the_key_by_its_ending(argv):
    def parts(content):
        save("bin/tool.CMD", content)
        checkout = Checkout(".", {"PATH": f'"{Path("BIN").absolute()}";', "PATHEXT": ".EXE;.CMD"})
        return program_parts(Task("t", argv=argv), Plan(checkout.root, {}), checkout)

    assert parts("echo 1") == parts("echo 1") != parts("echo 2")


@pytest.mark.windows
@pytest.mark.parametrize(
    "change", [lambda: fs.unlink("a"), lambda: fs.rename("a", "b"), lambda: atomic.write("a", [b"new"])]
)
def test_an_open_file_is_waited_for(change, monkeypatch):
    save("a", "old")
    with open("a") as held:
        monkeypatch.setattr(time, "sleep", lambda _: held.close())
        change()
        assert held.closed
    assert not (os.path.exists("a") and Path("a").read_text() == "old")


@pytest.mark.windows
def test_a_file_that_stays_open_is_named_and_kept(monkeypatch):
    monkeypatch.setattr("toolchain.base.fs_windows.PATIENCE", 0)
    save("a", "old")
    with open("a"), pytest.raises(PermissionError) as raised:
        atomic.write("a", [b"new"])
    assert raised.value.filename == "a"
    assert Path("a").read_text() == "old"
    assert not list(Path().glob(atomic.DRAFTS))


@pytest.mark.windows
def test_two_versions_of_a_locked_file_never_share_a_state(monkeypatch):
    import _winapi

    def locked_state(modified):
        save("a", "x")
        os.utime("a", (modified, modified))
        handle = _winapi.CreateFile("a", _winapi.GENERIC_WRITE, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
        try:
            return Disk(paths.real(".")).state("a")
        finally:
            _winapi.CloseHandle(handle)

    monkeypatch.setattr("toolchain.base.fs_windows.PATIENCE", 0)
    first = locked_state(1_000_000)
    assert first.kind == "unreadable"
    assert first != locked_state(2_000_000)


@pytest.mark.windows
def test_windows_own_forms():
    from toolchain.base import fs_windows

    assert fs.long("D:/a/../b") == r"\\?\D:\b"
    assert fs.long("//HOST/SHARE/a") == r"\\?\UNC\HOST\SHARE\a"
    assert paths.relative("C:/a", "D:/b") == git.relative(Path("C:/a"), Path("D:/b")) == "C:/a"
    folder = stat.FILE_ATTRIBUTE_DIRECTORY
    assert stat.S_ISLNK(fs_windows._mode(folder, stat.IO_REPARSE_TAG_MOUNT_POINT))
    in_onedrive = 0x9000601A
    assert stat.S_ISDIR(fs_windows._mode(folder, in_onedrive))
