"""Many patterns answer as a search of them all would, and try only the near ones."""

import random
from unittest import mock

from toolchain.base import paths
from toolchain.tasks.graph.patterns import Pattern, Patterns, parse

GLOBS = [".", "*.c", "a", "a/*", "a/b", "a/b/**/*.c", "ab", "d/e/f.c", "../up", "../up/*.c", "/far", "/far/x"]
PATHS = ["", "..", "/", "a", "a/b", "a/b/c/d.c", "ab/c", "d", "d/e/f.c", "x.c", "../up/x.c", "/far/x/y"]


def test_they_agree_with_a_search_of_all():
    rng = random.Random(3)
    for _ in range(300):
        some = Patterns(map(parse, rng.sample(GLOBS, rng.randint(0, len(GLOBS)))))
        path, other = rng.sample(PATHS, 2)
        assert some.matches(path) == any(it.matches(path) for it in some)
        assert some.lies_under(path) == any(paths.is_within(it.base, path) for it in some)
        assert some.touching(path) == sorted(it for it in some if it.touches(path))
        assert some.unmet_by([path, other]) == {
            it for it in some if not (it.matches(path) or it.matches(other))
        }


def test_only_the_patterns_near_a_path_are_tried():
    many = Patterns(parse(f"p/{number}/out") for number in range(100))
    with mock.patch.object(Pattern, "matches", autospec=True, side_effect=Pattern.matches) as tried:
        assert (many.matches("p/7/out/a"), many.matches("p/7/in")) == (True, False)
    assert tried.call_count == 1
