"""Each value of a TOML file is found on its own line."""

import pytest

from tests.driver import REPOSITORY, save
from toolchain.formats import tomltext

# Each integer is the number of its own line.
NUMBERED = "\n".join(
    [
        "views = [  # ] is no end",
        "  2, 'a#]', 2,",
        "",
        "  [4,",
        "   5],",
        '  { id = 6, "a.b".c = [',
        "    7] },",
        "]",
        'text = """',
        'views = 1 \\"""',
        '[not.a.table]"""""',
        "literal = ['''",
        "\\''', 13, '', \"\\\\\", 1979-05-27 07:32:00Z, 13]",
        '"\\u00e9\\"" . \'x y\' = 14',
        "[[step]]",
        "[[ step.expect ]]",
        "at = 17",
        "[[step]]",
        "[[step.expect]]",
        "[[step.expect]]",
        "at = 21",
        "[step.expect.inner]",
        "at = 23  # at = 1",
        "empty = [[], {}, 24]",
    ]
)


def values(value, at=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*at, key), item
            yield from values(item, (*at, key))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_value_is_found_on_its_line(newline):
    document = tomltext.Document(save("a.toml", NUMBERED.replace("\n", newline)))
    numbers = {at: value for at, value in values(document.value) if isinstance(value, int)}
    assert len(numbers) == 13
    assert {at: document.locate(at).line for at in numbers} == numbers


@pytest.mark.parametrize(
    ("pointer", "line"),
    [(("step", 1, "absent"), 18), (("views", 4, "absent"), 6), (("not",), None), (("step",), 15)],
)
def test_an_absent_value_is_placed_at_the_nearest_one_around_it(pointer, line):
    assert tomltext.Document(save("a.toml", NUMBERED)).locate(pointer).line == line


def test_the_keys_of_the_example_bundles_are_on_lines_that_hold_them():
    paths = sorted(REPOSITORY.glob("bundles/*/*.toml"))
    assert paths
    for path in paths:
        document = tomltext.Document(path)
        lines = path.read_text("utf-8").split("\n")
        for at, _ in values(document.value):
            assert isinstance(at[-1], int) or at[-1] in lines[document.locate(at).line - 1], (path, at)
