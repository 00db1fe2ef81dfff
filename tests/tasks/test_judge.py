"""The rules that judge a trace, as data. No process runs, and none of these paths exists."""

import stat

import pytest

from toolchain.tasks.cache.facts import About, Hidden
from toolchain.tasks.graph.patterns import Patterns, select
from toolchain.tasks.known_tools import GitFolders
from toolchain.tasks.observe.installed import Machine
from toolchain.tasks.observe.judge import LANDMARKS, Aftermath, Scope, judge
from toolchain.tasks.observe.trace import Access, Trace, Use
from toolchain.tasks.state.states import Stamp

ROOT = "/code/project"
PATH = ("/opt/bin", "/usr/local/bin", "/usr/bin")
MACHINE = Machine(ROOT, ROOT, "/home/me", GitFolders(*[f"{ROOT}/.git"] * 3), program_folders=PATH)
SCOPE = Scope(
    "/temporary",
    keyed={f"{ROOT}/src/a", f"{ROOT}/src/m.py"},
    is_readable=select(("vendor",)).matches,
    hidden=Hidden(select(("out",)), Patterns(select(("mine", "theirs")).included)),
    scratch=select(("mine",)),
)
FILE = Stamp(stat.S_IFREG, 1, 1, 1, 1)
NEWER = FILE._replace(changed=2)
FOLDER = FILE._replace(mode=stat.S_IFDIR)
PIPE = FILE._replace(mode=stat.S_IFIFO)
LOOKED, READ, WROTE, READ_LATER, APPENDED, FOUND_FREE, CHANGED = Use


def judged(*steps, listings=None, scope=SCOPE, **aftermath):
    """Each step is a path, what was there before and after, and what the task did."""

    def absolute(path):
        return path if path.startswith("/") else f"{ROOT}/{path}".rstrip("/")

    accesses = [Access(absolute(path), before, uses) for path, before, _, uses in steps]
    stamps = {absolute(path): after for path, _, after, _ in steps}
    sources = {
        path: path.replace("__pycache__/", "").replace(".pyc", ".py") for path in stamps if ".pyc" in path
    }
    listed = {absolute(path): names for path, names in (listings or {}).items()}
    return judge(Trace(accesses, listed, []), Aftermath(stamps, sources, **aftermath), scope, MACHINE)


def verdict(*steps, **options):
    """The same as lines of text."""
    found = judged(*steps, **options)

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
    "a system tool": (("/usr/lib/libc", FILE, FILE, READ), ["ask file /usr/lib/libc"]),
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
    "a leftover that it first looked for": (("b", None, FILE, LOOKED | WROTE), []),
    "the same outside the checkout": (
        ("/far/b", None, FILE, LOOKED | WROTE),
        ["file /far/b is absent", "above far/b is absent"],
    ),
    "a tool's state needs no declaration": (("a.tsbuildinfo", FILE, FILE, READ), ["ask file a.tsbuildinfo"]),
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


RUNNABLE = FILE._replace(mode=stat.S_IFREG | 0o755)
PLAIN = FILE._replace(mode=stat.S_IFREG | 0o644)
REWRITTEN = PLAIN._replace(changed=2)
FOOTPRINTS = {
    "a new file": ([("a", None, PLAIN, WROTE)], {"created": {"a"}}),
    "a file written over": ([("a", PLAIN, REWRITTEN, WROTE)], {"changed": {"a"}}),
    "one that keeps its rare mode": (
        [("a", RUNNABLE, RUNNABLE._replace(changed=2), WROTE)],
        {"changed": {"a"}, "read": {"a"}},
    ),
    "one that was out of date": (
        [("a", PLAIN, REWRITTEN, LOOKED | WROTE)],
        {"changed": {"a"}, "compared": {"a"}},
    ),
    "a read": ([("a", PLAIN, PLAIN, READ)], {"looked_at": {"a"}, "read": {"a"}}),
    "a write that failed": ([("a", PLAIN, PLAIN, WROTE)], {"looked_at": {"a"}}),
    "a temporary file": ([("a", None, None, WROTE)], {"removed": {"a"}}),
    "a renamed file is not its own": (
        [("a", PLAIN, None, WROTE), ("b", None, REWRITTEN, WROTE)],
        {"removed": {"a"}},
    ),
    "a log": ([("a", PLAIN, REWRITTEN, APPENDED)], {"changed": {"a"}, "read": {"a"}, "logs": {"a"}}),
    "no log in a folder that it made": (
        [("d", None, FOLDER, WROTE), ("d/a", None, PLAIN, APPENDED)],
        {"created": {"d", "d/a"}, "folders": {"d"}},
    ),
    "git's files": ([(".git/index", PLAIN, REWRITTEN, WROTE)], {}),
    "a file outside the checkout": ([("/far/a", None, PLAIN, WROTE)], {"elsewhere": {"/far/a"}}),
    "a wheel that uv built from a folder": (
        [(WHEEL := "/home/me/.cache/uv/sdists-v9/path/1/a.whl", None, PLAIN, WROTE)],
        {"created": {WHEEL}},
    ),
}


@pytest.mark.parametrize(("steps", "expected"), FOOTPRINTS.values(), ids=FOOTPRINTS)
def test_a_footprint(steps, expected):
    footprint = vars(judged(*steps).footprint)
    assert {kind: names for kind, names in footprint.items() if names and kind != "used"} == expected


LOOK_UPS = {
    "found at once": ([FILE], 1),
    "found after a miss": ([None, FILE], 1),
    "a shim that hands on to the next": ([FILE, None, FILE], 2),
    "found nowhere": ([None, None, None], 1),
    "found, and the search went on": ([FILE, None], 2),
}


@pytest.mark.parametrize(("found", "places"), LOOK_UPS.values(), ids=LOOK_UPS)
def test_a_look_up_on_path_is_asked_again_as_far_as_it_went(found, places):
    steps = [(f"{folder}/cc", it, it, LOOKED) for folder, it in zip(PATH, found, strict=False)]
    asked = [(fact.name, fact.number) for fact in judged(*steps).to_ask if fact.about is About.PROGRAM]
    assert asked == [("cc", places)]


def test_to_list_two_folders_on_path_is_to_search_all_of_it():
    assert "ask program" not in verdict(listings={PATH[0]: ["a"]})
    assert "ask program" in verdict(listings={PATH[0]: ["a"], PATH[1]: ["b"]})


def test_of_a_listing_above_the_repository_only_landmarks_count():
    found = verdict(listings={"/code": ["project", "package.json"]})
    assert found == verdict(listings={"/code": ["project", "package.json", "stranger.txt"]})
    assert "exists /code/package.json is present" in found
    assert {f"above {name} is absent" for name in LANDMARKS if name != "package.json"} <= set(found)


def test_a_listing_leaves_out_leftovers():
    steps = [("d/new.map", None, FILE, WROTE)]
    scope = SCOPE._replace(is_leftover="d/theirs.map".__eq__)
    assert verdict(*steps, listings={"d": ["a", "new.map", "theirs.map"]}, scope=scope) == ["list d holds a"]


def test_a_cache_folder_counts_only_if_it_was_asked_for_by_name():
    look = ("d/.pytest_cache", FOLDER, FOLDER, LOOKED)
    assert verdict(look) == ["ask file d/.pytest_cache"]
    assert verdict(look, listings={"d": [".pytest_cache"]}) == ["list d holds .pytest_cache"]


def test_a_folder_that_it_made_has_no_listing():
    assert verdict(("d", None, FOLDER, WROTE), listings={"d": ["a"]}) == []


def test_state_that_was_set_aside_is_no_fact_once_it_is_made_anew():
    scope = SCOPE._replace(aside={"build"})
    missed = ("build/cache", None, None, LOOKED)
    assert verdict(missed, scope=scope) == ["file build/cache is absent"]
    assert verdict(missed, ("build/a", None, FILE, WROTE), scope=scope) == []


@pytest.mark.parametrize(
    ("path", "uses", "expected"),
    [
        (".cache/pip/http-v2/a", READ, True),
        (".cache/uv/simple-v18/pypi/a.rkyv", READ, True),
        (".cache/uv/simple-v18/pypi/a.rkyv", LOOKED, False),
        (".cache/uv/archive-v0/a", READ, False),
    ],
)
def test_to_read_the_cached_answer_of_an_index_is_to_reach_it(path, uses, expected):
    assert judged((f"/home/me/{path}", FILE, FILE, uses)).reached_index == expected
