"""What a stack of layers shows, and how many places it looks in to find out."""

import os
from functools import reduce
from pathlib import Path
from unittest import mock

import pytest

from tests.driver import link, save
from toolchain.base import fs, paths
from toolchain.tasks.copy.layers import Changes, Layer, View


def layer(number, written=(), removed=()):
    """A layer in which each written file holds the layer's number."""
    made = Layer(
        paths.real(f"../{number}"), Changes(frozenset(written), frozenset(removed)), task=str(number)
    )
    for name in written:
        save(place_in(made, name), str(number))
    return made


def view_of(*layers):
    return reduce(View.with_layer, layers, View(paths.real(".")))


def place_in(made, name):
    return made.place_of(paths.joined(paths.real("."), name))


def shown(view, name):
    source = view.source(name)
    return source and ("folder" if os.path.isdir(source) else Path(source).read_text())


@pytest.mark.parametrize(
    ("changes", "name", "expected"),
    [
        pytest.param([(["b"], [])], "d/a", "real", id="untouched"),
        pytest.param([(["d/a"], []), (["d/a"], []), (["b"], [])], "d/a", "1", id="highest-writer"),
        pytest.param([(["d/a"], []), ([], ["d/a"])], "d/a", None, id="removed"),
        pytest.param([(["d/a"], []), ([], ["d"])], "d/a", None, id="folder-removed"),
        pytest.param([([], ["d"]), (["d/a"], [])], "d/a", "1", id="written-again"),
        pytest.param([(["e"], []), (["e/a"], [])], "e", "folder", id="file-became-folder"),
        pytest.param([(["../beside"], [])], "../beside", "0", id="outside"),
    ],
)
def test_a_view_shows_the_last_change(changes, name, expected):
    save("d/a", "real")
    layers = [layer(number, *change) for number, change in enumerate(changes)]
    assert shown(view_of(*layers), name) == expected


@pytest.mark.posix
def test_a_view_shows_what_lies_behind_a_link_of_a_layer():
    made = layer(0, ["d/a"])
    link(place_in(made, "e"), "d")
    made = made._replace(changes=Changes(frozenset({"d/a", "e"})))
    assert shown(view_of(made), "e/a") == "0"


def test_a_view_stays_as_it_is_whatever_is_made_from_it():
    save("a", "real")
    save("b", "real")
    first = view_of(layer(0, ["a"]))
    second = first.with_layer(layer(1, ["a"], ["b"]))
    other = first.with_layer(layer(2, ["b"]))
    views = [first, second, other, second.hiding(["a"]), second.without_layer_of("1")]
    assert [(shown(view, "a"), shown(view, "b")) for view in views] == [
        ("0", "real"),
        ("1", None),
        ("0", "2"),
        (None, None),
        ("0", "real"),
    ]


@pytest.mark.posix
def test_a_file_that_took_the_place_of_a_link_hides_what_lay_behind_it():
    save("d/a", "real")
    link("e", "d")
    assert shown(view_of(layer(0, ["e"], ["e"])), "e/a") is None


def test_only_files_that_a_layer_wrote_and_that_are_still_there_are_generated():
    save("d/real", "real")
    view = view_of(layer(0, ["d/a", "d/gone", "other"]), layer(1, ["d/e/b"], ["d/gone"]))
    assert sorted(view.generated_near("d")) == ["d/a", "d/e/b"]
    assert list(view.generated_near("other/inner")) == ["other"]
    assert [view.is_generated(name) for name in ("d/a", "d/real", "d")] == [True, False, False]


@pytest.mark.parametrize("folder", ["out", "../beside"])
def test_the_work_of_a_view_grows_with_its_layers_and_no_faster(folder):
    names = [f"{folder}/{number}" for number in range(30)]
    view = view_of(*(layer(number, [name], [name]) for number, name in enumerate(names)))
    with mock.patch.object(fs, "lexists", wraps=fs.lexists) as looks:
        assert sorted(view.files(view.written())) == sorted(names)
    assert (looks.call_count, len(view.hidden_paths())) == (30, 0)
