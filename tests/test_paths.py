"""Windows' and macOS's rules for paths, as values, so that every system tests them."""

import pytest

from toolchain.base import fs, paths
from toolchain.base.diagnostics import Findings
from toolchain.tasks.cache.entry import Products
from toolchain.tasks.cache.remote import vetting
from toolchain.tasks.copy import redirection
from toolchain.tasks.execute import keeping
from toolchain.tasks.graph import patterns
from toolchain.tasks.graph.ordering import with_writers
from toolchain.tasks.graph.owners import Owners
from toolchain.tasks.graph.rules import check_plan
from toolchain.tasks.graph.task import Plan, Task
from toolchain.tasks.noxfile import plan_text
from toolchain.tasks.state.checkout import Checkout
from toolchain.tasks.state.disk import Disk
from toolchain.tasks.state.states import Kind, Stamp, State

SYSTEMS = {"windows": (True, True), "macos": (False, True), "linux": (False, False)}


def forget():
    for function in (paths.parents, paths._way_up, patterns.parse, patterns.select, patterns.tail_regex):
        function.cache_clear()


@pytest.fixture
def like(monkeypatch):
    def become(system):
        has_drives, ignores_case = SYSTEMS[system]
        monkeypatch.setattr(paths, "HAS_DRIVES", has_drives)
        monkeypatch.setattr(paths, "IGNORES_CASE", ignores_case)
        forget()

    yield become
    forget()


def checkout_at(root):
    checkout = Checkout(".", {})
    checkout.root = checkout.repository = root
    return checkout


def plan_of(**tasks):
    return Plan("/p", {name: Task(name, argv=("x",), **fields) for name, fields in tasks.items()})


def faults(plan):
    findings = Findings()
    check_plan(plan, findings)
    return [it.message for it in findings]


@pytest.mark.parametrize(
    ("function", "arguments", "result"),
    [
        (paths.entered, [r"d:\Work\a"], "D:/Work/a"),
        (paths.entered, [r"\\?\c:\a"], "C:/a"),
        (paths.entered, [r"\??\C:\a"], "C:/a"),
        (paths.entered, [r"\\?\UNC\host\share\a"], "//HOST/SHARE/a"),
        (paths.entered, [r"\\host\share"], "//HOST/SHARE/"),
        (paths.entered, [r"\\.\pipe\a"], "//./pipe/a"),
        (paths.entered, [r"src\*.py"], "src/*.py"),
        (paths.parents, ["C:/a/b"], ("C:/a", "C:/")),
        (paths.parents, ["//HOST/SHARE/a/b"], ("//HOST/SHARE/a", "//HOST/SHARE/")),
        (paths.parents, ["a/b"], ("a", "")),
        (paths.joined, ["C:/a", "../../b"], "C:/b"),
        (paths.joined, ["C:/", "."], "C:/"),
        (paths.joined, ["C:/a", "D:/b"], "D:/b"),
        (paths.joined, ["D:/a", "/b"], "D:/b"),
        (paths.joined, ["//HOST/SHARE/a", "../.."], "//HOST/SHARE/"),
        (paths.child, ["C:/", "a"], "C:/a"),
        (paths.is_within, ["C:/a", "C:/"], True),
        (paths.is_within, ["D:/a", "C:/"], False),
        (paths.is_within, ["C:/Äb/c", "C:/äB"], True),
        (paths.is_within, ["C:/abc", "C:/AB"], False),
        (paths.is_within, ["Straße/a", "STRASSE"], False),
        (paths.search_folders, [r'c:\a;"D:\b c";;'], ["C:/a", "D:/b c"]),
        (patterns.parse, [r"c:\*.txt"], ("C:/", "*.txt")),
        (patterns.parse, ["C:/**"], ("C:/", "")),
        (patterns.parse, [r".\src\**\*.py"], ("src", "**/*.py")),
    ],
)
def test_a_path_on_windows(like, function, arguments, result):
    like("windows")
    assert function(*arguments) == result


@pytest.mark.parametrize("system", SYSTEMS)
def test_case_counts_in_the_rules_only_where_it_counts_on_disk(like, system):
    like(system)
    folds = system != "linux"
    rivals = plan_of(a={"outputs": ("Out.txt",)}, b={"outputs": ("out.txt",)})
    assert faults(rivals) == (["`a` and `b` both write `Out.txt`"] if folds else [])
    in_git = plan_of(a={"outputs": (".GIT/hooks",)})
    assert faults(in_git) == (["`a`: `.GIT/hooks` must not lie in `.git`"] if folds else [])
    plan = plan_of(reader={"inputs": ("gen/a.txt",)}, writer={"outputs": ("Gen/*.TXT",)})
    assert Owners(plan).of("gen/a.txt") == (["writer"] if folds else [])
    assert with_writers(plan).writers == ({"reader": ("writer",)} if folds else {})


def test_files_are_named_as_the_disk_names_them(like, tmp_path):
    like("macos")
    for name in ("Src/App.py", "Src/.GIT/config.py", "Src/Gen/b.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("")
    disk = Disk(paths.real(tmp_path))
    typed = (patterns.parse("src/**/*.PY"), (patterns.parse("SRC/gen"),))
    assert disk.group(*typed).names() == ["Src/App.py"]
    (tmp_path / "Src/New.py").write_text("")
    disk.forget(["Src/New.py"])
    assert disk.group(*typed).names() == ["Src/App.py", "Src/New.py"]
    assert fs.spelled_as_on_disk("src/gen/Later/x", disk.path) == "Src/Gen/Later/x"


@pytest.mark.parametrize(
    ("text", "moved"),
    [
        (r"--in=D:\Work\app\a.txt", r"--in=C:\Temp\copy\a.txt"),
        ("d:/work/APP/a.txt", "C:/Temp/copy/a.txt"),
        (r"open('D:\\Work\\app')", r"open('C:\\Temp\\copy')"),
        (r"D:\Work\apple", r"D:\Work\apple"),
    ],
)
def test_every_spelling_of_the_repository_is_moved(like, text, moved):
    like("windows")
    assert redirection.moved(text, "D:/Work/app", "C:/Temp/copy") == moved


@pytest.mark.parametrize(
    ("system", "here", "there", "argv", "expected"),
    [
        ("windows", "D:/a", "C:/b/c", (r"D:\a\x", "D:/a/x"), (r"C:\b\c\x", "C:/b/c/x")),
        ("linux", "/我/a", "/我/b", ("/我/a/x",), ("/我/b/x",)),
    ],
)
def test_a_stored_plan_names_the_checkout_that_loads_it(like, system, here, there, argv, expected):
    first = checkout_at(here)
    second = checkout_at(there)
    like(system)
    stored = plan_text.to_portable(Plan(here, {"t": Task("t", argv=argv)}), first)
    assert plan_text.from_portable(stored, second).tasks["t"].argv == expected


@pytest.mark.parametrize(
    ("content", "is_found"),
    [
        (rb"at d:\work\APP\a.c", True),
        (rb'{"file": "D:\\Work\\app"}', True),
        (b"file:///D:/Work/app/a.js", True),
        (r"D:\Work\app".encode("utf-16"), True),
        (rb"D:\Work\other", False),
    ],
)
def test_an_output_is_seen_to_name_its_checkout(like, tmp_path, content, is_found):
    (tmp_path / "out").write_bytes(content)
    disk = Disk(paths.real(tmp_path))
    like("windows")
    products = Products({"out": State(Kind.FILE)}, (), {})
    assert any(keeping._holding(keeping._any_spelling("D:/Work/app"), products, disk)) == is_found


@pytest.mark.parametrize("path", [".GIT/config", ".git./config", "GIT~1/config", "a /b", "a:stream"])
def test_no_result_travels_with_another_name_for_a_file(like, path):
    like("windows")
    assert not vetting._is_plain(path)
    assert vetting._is_plain("dist/vendors~2.js")


def test_a_disk_without_change_times_never_saves_hashing():
    assert Stamp(0, 1, 5, 5, 1).is_settled(10)
    assert not Stamp(0, 1, 5, 0, 1).is_settled(10**18)
