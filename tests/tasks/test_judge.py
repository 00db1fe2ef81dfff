"""The rules that judge a trace, as data. No process runs, and none of these paths exists."""

import stat

import pytest

from toolchain.tasks.cache.facts import Hidden
from toolchain.tasks.graph.patterns import select
from toolchain.tasks.known_tools import GitFolders
from toolchain.tasks.observe.installed import Machine
from toolchain.tasks.observe.judge import Aftermath, Scope, judge
from toolchain.tasks.observe.trace import Access, Trace, Use
from toolchain.tasks.state.states import Stamp

ROOT = "/code/project"
MACHINE = Machine(ROOT, ROOT, "/home/me", GitFolders(*[f"{ROOT}/.git"] * 3))
SCOPE = Scope(
    "/temporary",
    keyed={f"{ROOT}/src/a", f"{ROOT}/src/m.py"},
    readable=select(("vendor",)),
    hidden=Hidden(select(("out",)), select(("mine", "theirs")).included),
    scratch=select(("mine",)),
)
FILE = Stamp(stat.S_IFREG, 1, 1, 1, 1)
NEWER = FILE._replace(changed=2)
FOLDER = FILE._replace(mode=stat.S_IFDIR)
PIPE = FILE._replace(mode=stat.S_IFIFO)
LOOKED, READ, WROTE, READ_LATER, APPENDED, FOUND_FREE, CHANGED = Use


def verdict(*steps, listings=None, **aftermath):
    """Each step is a path, what was there before and after, and what the task did. Gives lines of text."""

    def absolute(path):
        return path if path.startswith("/") else f"{ROOT}/{path}".rstrip("/")

    accesses = [Access(absolute(path), before, uses) for path, before, _, uses in steps]
    stamps = {absolute(path): after for path, _, after, _ in steps}
    sources = {
        path: path.replace("__pycache__/", "").replace(".pyc", ".py") for path in stamps if ".pyc" in path
    }
    listed = {absolute(path): names for path, names in (listings or {}).items()}
    found = judge(Trace(accesses, listed, []), Aftermath(stamps, sources, **aftermath), SCOPE, MACHINE)

    def spelled(fact):
        return f"{fact.about} {'~/' * fact.in_home}{fact.name}".strip()

    return [
        *(f"{spelled(fact)} is {state.text}" for fact, state in found.answered.items()),
        *(f"ask {spelled(fact)}" for fact in dict.fromkeys(found.to_ask)),
        *(f"{spelled(fact)} holds {' '.join(names)}" for fact, names in found.listed.items()),
        *(f"undeclared {name}" for name in found.undeclared),
        *found.spoilers,
    ]


ONE_PATH = {
    "a declared file is in the key already": (("src/a", FILE, FILE, READ), []),
    "an undeclared read": (("b", FILE, FILE, READ), ["ask file b", "undeclared b"]),
    "a look needs no declaration": (("b", FILE, FILE, LOOKED), ["ask file b"]),
    "a declared tool": (("vendor/x", FILE, FILE, READ), ["ask file vendor/x"]),
    "a system tool": (("/usr/bin/cc", FILE, FILE, READ), ["ask file /usr/bin/cc"]),
    "a package in the project": (("node_modules/x", FILE, FILE, READ), ["ask tool node_modules/x"]),
    "a setting of the user's": (
        ("/home/me/.rc", FILE, FILE, READ),
        ["ask file /home/me/.rc", "ask file ~/.rc"],
    ),
    "a neighbour holds by either way to it": (
        ("/code/cases/a", FILE, FILE, LOOKED),
        ["ask file /code/cases/a", "ask file ../cases/a"],
    ),
    "a failed look": (("b", None, None, LOOKED), ["file b is absent"]),
    "a failed search up the parents": (
        ("/code/tool.toml", None, None, LOOKED),
        ["file /code/tool.toml is absent", "above tool.toml is absent"],
    ),
    "a file that appeared meanwhile": (
        ("b", None, FILE, LOOKED),
        ["file b is absent", "b changed while it ran"],
    ),
    "its own file": (("b", None, FILE, WROTE | READ_LATER), []),
    "a lock that it took and dropped": (("lock", None, None, WROTE | FOUND_FREE), ["file lock is absent"]),
    "a log": (("/log", FILE, NEWER, APPENDED), []),
    "a write that failed": (("b", FILE, FILE, WROTE | READ_LATER), ["ask file b", "undeclared b"]),
    "its output": (("out/a", None, FILE, LOOKED | WROTE), []),
    "its scratch": (("mine/a", FILE, FILE, READ), []),
    "another task's scratch": (("theirs/a", FILE, FILE, READ), ["ask file theirs/a", "undeclared theirs/a"]),
    "its temporary folder": (("/temporary/a", FILE, FILE, READ), []),
    "the kernel's files": (("/proc/uptime", FILE, NEWER, READ), []),
    "a cache of downloads": (("/home/me/.cache/pip/a", FILE, NEWER, READ), []),
    "a pipe": (("p", PIPE, PIPE, READ), ["ask file p", "it read from the pipe p, which it did not make"]),
    "whether this is a checkout": ((".git", FOLDER, FOLDER, LOOKED), ["ask exists .git"]),
    "what git excludes": ((".git/info/exclude", FILE, FILE, READ), ["ask exists .git", "ask ignored"]),
}


@pytest.mark.parametrize(("step", "expected"), ONE_PATH.values(), ids=ONE_PATH)
def test_one_path(step, expected):
    assert verdict(step) == expected


def test_a_marked_folder_holds_tools():
    assert verdict(("env/x", FILE, FILE, READ), marked={f"{ROOT}/env"}) == ["ask tool env/x"]


def test_a_search_that_would_succeed_higher_up_holds_only_for_the_place_that_was_tried():
    found = verdict(("/code/rc", None, None, LOOKED), found_above={"rc"})
    assert found == ["file /code/rc is absent", "file ../rc is absent"]


def test_bytecode_stands_for_its_source():
    cached = ("src/__pycache__/m.pyc", FILE, FILE, READ)
    assert verdict(cached, ("src/m.py", FILE, FILE, LOOKED)) == []
    stale = verdict(cached, ("src/m.py", NEWER, NEWER, LOOKED))
    assert stale == ["it used src/__pycache__/m.pyc, which is older than its source"]
    assert "undeclared n.py" in verdict(("__pycache__/n.pyc", FILE, FILE, READ), ("n.py", FILE, FILE, LOOKED))


def test_a_listing_leaves_out_logs_and_what_the_task_tidied_away():
    steps = [("d/log", FILE, NEWER, APPENDED), ("d/draft", None, None, WROTE)]
    assert verdict(*steps, listings={"d": ["a", "log", "draft"]}) == ["list d holds a"]


def test_a_walk_through_git_that_reads_nothing_does_not_count():
    assert verdict((".git/HEAD", FILE, FILE, LOOKED), listings={".git": ["HEAD"]}) == []
