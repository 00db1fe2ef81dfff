"""A memo keeps the rows of all who save to it, and a save costs what it changed."""

import os
from pathlib import Path

import pytest

from toolchain.tasks.state.memo import Memo, Table


def table():
    return Table(Memo("memo"), "words", str, str)


def saved(**rows):
    words = table()
    for name, value in rows.items():
        words.set(name, value)
    words.memo.save()


def test_a_save_appends_only_its_news():
    saved(large="x" * 10_000)
    before = Path("memo").read_bytes()
    saved(small="y")
    assert len(Path("memo").read_bytes().removeprefix(before)) < 100
    assert dict(table().items()) == {"large": "x" * 10_000, "small": "y"}


def test_a_reader_follows_a_file_that_is_written_anew_and_keeps_its_own_rows():
    saved(own="theirs", gone="soon")
    reader = table()
    reader.set("own", "ours")
    saved(own="later", gone=None)
    for number in range(100):
        saved(row=f"{number:10000}")
    assert os.path.getsize("memo") < 100_000
    reader.memo.reload()
    assert dict(reader.items()) == {"own": "ours", "row": f"{99:10000}"}


@pytest.mark.parametrize("lost", [1, 20, 30])
def test_half_a_record_costs_only_that_record(lost):
    saved(first="1")
    saved(second="2")
    os.truncate("memo", os.path.getsize("memo") - lost)
    saved(third="3")
    assert dict(table().items()) == {"first": "1", "third": "3"}


def test_one_name_can_be_saved_alone():
    words = table()
    words.set("done", "1")
    words.set("running", "2")
    words.memo.save("done")
    assert (table().items(), words.memo.has_news("done"), words.memo.has_news()) == (
        [("done", "1")],
        False,
        True,
    )


def test_a_hard_linked_copy_is_left_alone():
    saved(first="1")
    os.link("memo", "copy")
    before = Path("copy").read_bytes()
    saved(second="2")
    assert Path("copy").read_bytes() == before
