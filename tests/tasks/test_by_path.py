"""A table by path gives what a search of all its rows would, however the rows change."""

import random

from toolchain.base import paths
from toolchain.tasks.state.by_path import ByPath
from toolchain.tasks.state.memo import Memo, Table

PATHS = ["a", "a/b", "a/b/c", "a/bc", "ab", "d/e/f", "../up", "../up/x", "/far", "/far/x"]
FOLDERS = ["", "..", "/", "d", "d/e", *PATHS]


def test_it_agrees_with_a_search_of_all_rows():
    rng = random.Random(5)
    table = Table(Memo(), "rows", dict, dict)
    index = ByPath(table.changes, table.get)
    for step in range(200):
        for _ in range(rng.randint(0, 2)):
            table.set(rng.choice("xyz"), dict.fromkeys(rng.sample(PATHS, rng.randint(0, 3)), step) or None)
        entries = sorted((task, *item) for task, row in table.items() for item in row.items())
        place = rng.choice(FOLDERS)
        assert sorted(index.within(place)) == [it for it in entries if paths.is_within(it[1], place)]
        assert sorted(index.around(place)) == [it for it in entries if paths.is_within(place, it[1])]
        assert sorted(index.at(place)) == [it for it in entries if it[1] == place]


def test_it_reads_only_the_rows_that_have_changed():
    table = Table(Memo(), "rows", dict, dict)
    read = []
    index = ByPath(table.changes, lambda task: read.append(task) or table.get(task))
    for task in "xyz":
        table.set(task, {task: 1})
        assert len(index.within("")) == len(read)
    assert read == ["x", "y", "z"]


def test_it_follows_what_another_run_saves():
    ours, theirs = (Table(Memo("memo"), "rows", dict, dict) for _ in range(2))
    index = ByPath(ours.changes, ours.get)
    assert index.within("a") == []
    theirs.set("x", {"a/b": 1})
    theirs.memo.save()
    ours.memo.reload()
    assert index.within("a") == [("x", "a/b", 1)]
