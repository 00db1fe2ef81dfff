"""The merge of plain values, and of the files that hold them."""

from pathlib import Path

import pytest

from toolchain.base.diagnostics import Refused
from toolchain.formats.threeway import Merger
from toolchain.project.resolve.texts import merge_text


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        pytest.param(["a"], ["a", "b"], ["c", "a", "b"], ["c", "a", "b"], id="additions"),
        pytest.param(list("abcd"), list("bacd"), list("abdc"), list("badc"), id="two reorderings"),
        pytest.param({"a": 1}, {"a": True}, {"a": 1, "b": 2}, {"a": True, "b": 2}, id="true is not 1"),
        pytest.param({"a": 1}, {"b": 1}, {"a": 2}, {"b": 2}, id="a renamed key"),
        pytest.param(
            {"a": 1}, {"a": 1, "l": [1]}, {"a": 1, "l": [2]}, {"a": 1, "l": [1, 2]}, id="a new list"
        ),
        pytest.param(
            [{"t": "x"}, {"t": "y"}],
            [{"t": "x", "n": 1}, {"t": "y", "n": 2}],
            [{"t": "w"}, {"t": "x"}, {"t": "y"}],
            [{"t": "w"}, {"t": "x", "n": 1}, {"t": "y", "n": 2}],
            id="rows with no id",
        ),
        pytest.param(
            [{"id": 1, "a": 0, "b": 0}, {"id": 2, "a": 0, "b": 0}],
            [{"id": 2, "a": 5, "b": 0}],
            [{"id": 1, "a": 0, "b": 0}, {"id": 2, "a": 0, "b": 6}],
            [{"id": 2, "a": 5, "b": 6}],
            id="rows with ids",
        ),
    ],
)
def test_separate_changes_merge(base, ours, theirs, merged):
    assert repr(Merger(pytest.fail).value(base, ours, theirs)) == repr(merged)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "conflict"),
    [
        ([1, 2], [3, 2], [4, 2], (("item 1",), "", "has 3", "has 4")),
        ({"a": 1, "b": 1}, {"b": 1}, {"a": 2, "b": 1}, (("a",), "", "removes it", "has 2")),
        (list("abc"), list("bac"), list("acb"), ((), "order", "has b, a, c", "has a, c, b")),
        (
            [],
            [{"name": "x", "a": 1}],
            [{"name": "x"}],
            (("x",), "", 'has {"name": "x", "a": 1}', 'has {"name": "x"}'),
        ),
    ],
)
def test_a_disagreement_is_asked_about(base, ours, theirs, conflict):
    met = []
    assert Merger(lambda asked: met.append(asked[1:]) or "theirs").value(base, ours, theirs) == theirs
    assert met == [conflict]


def test_edited_rows_are_found_among_many_that_share_their_other_values():
    base = [{"title": f"t{n}", "owner": "a", "state": "open", "size": 1, "note": n} for n in range(200)]
    ours = [{**row, "state": "done", "note": "new"} for row in base[150:]]
    theirs = [*base[:150], *({**row, "size": 2} for row in base[150:])]
    assert Merger(pytest.fail).value(base, ours, theirs) == [{**row, "size": 2} for row in ours]


def test_a_recipe_keeps_its_layout_or_is_left_alone():
    def recipe(*lines):
        views = "".join(f"  {line}\n" for line in ('"a",  # first', *lines))
        return f"# Shop\n[[component]]\nid = 'x'\nviews = [\n{views}]\n".encode()

    def merge(theirs):
        return merge_text(Path("bundle.toml"), [recipe(), recipe('"b",'), theirs], None, Merger(pytest.fail))

    assert merge(recipe('"c",')) == recipe('"b",', '"c",')
    with pytest.raises(Refused, match="a comment or a value would be lost"):
        merge(recipe('"c",  # new'))
