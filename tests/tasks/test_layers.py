"""What a stack of layers shows, and how many places it looks in to find out."""

import os
from pathlib import Path
from unittest import mock

import pytest

from tests.driver import link, save
from toolchain.base import fs, paths
from toolchain.tasks.copy.layers import Changes, Layer, View


def layer(number, written=(), removed=()):
    """A layer in which each written file holds the layer's number."""
    made = Layer(paths.real(f"../{number}"), Changes(frozenset(written), frozenset(removed)))
    for name in written:
        save(place_in(made, name), str(number))
    return made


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
    assert shown(View(paths.real("."), layers), name) == expected


@pytest.mark.posix
def test_a_view_shows_what_lies_behind_a_link_of_a_layer():
    made = layer(0, ["d/a"])
    link(place_in(made, "e"), "d")
    made = made._replace(changes=Changes(frozenset({"d/a", "e"})))
    assert shown(View(paths.real("."), [made]), "e/a") == "0"


def test_the_work_of_a_view_grows_with_its_layers_and_no_faster():
    names = [f"out/{number}" for number in range(30)]
    view = View(paths.real("."), [layer(number, [name], [name]) for number, name in enumerate(names)])
    with mock.patch.object(fs, "lexists", wraps=fs.lexists) as looks:
        assert sorted(view.files(view.written())) == sorted(names)
    assert (looks.call_count, len(view.hidden_paths())) == (30, 30)
