import itertools
import json
import re

import pytest

from tests.driver import REPOSITORY, report, save
from toolchain.formats.versions import is_semver, is_stored_version, may_break, precedence, track

VALID = ["0.0.0", "1.2.3", "1.0.0-0", "1.0.0-rc.1", "1.0.0-0a", "1.0.0-a-01", "1.0.0+01", "1.0.0-a+b-01"]
PADDED = ["1.0.0-01", "1.0.0-rc.00", "1.0.0-01+b"]
INVALID = ["1.0", "01.0.0", "1.0.0.0", "1.0.0-a..b", "1.0.0+", "v1.0.0", "1.0.0-é"]


@pytest.mark.parametrize("version", [*VALID, *PADDED, *INVALID])
def test_a_recipe_its_schema_and_wit_take_the_same_versions(version):
    save("src/bundle.toml", f'id = "plain"\nversion = "{version}"\n')
    save("a.wit", f"package a:b@{version};\nworld w {{}}\n")
    schema = json.loads((REPOSITORY / "schemas/bundle.schema.json").read_bytes())
    verdicts = {
        is_semver(version),
        report("bundle", "pack", "src").status == 0,
        report("inspect", "a.wit").status == 0,
        bool(re.search(schema["properties"]["version"]["pattern"], version)),
    }
    assert verdicts == {version in VALID}
    assert is_stored_version(version) == (version not in INVALID)


def test_a_padded_version_in_a_recipe_is_explained():
    save("src/bundle.toml", 'id = "plain"\nversion = "1.0.0-01"\n')
    (diagnostic,) = report("bundle", "pack", "src").diagnostics
    assert [diagnostic[key] for key in ("code", "line", "message", "help")] == [
        "manifest/invalid",
        2,
        "`1.0.0-01` is not a SemVer version",
        "a number in a pre-release has no leading zero: write `rc.1`, not `rc.01`",
    ]


def test_the_order_of_versions():
    rising = ["nonsense", "0.0.1", "0.2", "0.10.0", "1.0.0-01", "1.0.0-2", "1.0.0-10", "1.0.0-a", "1.0.0-a.1"]
    rising += ["1.0.0", "1.9.0", "1.10.0+build", "2"]
    for lower, higher in itertools.combinations(rising, 2):
        assert precedence(lower) < precedence(higher)
    assert precedence("1.0.0+a") == precedence("1.0.0+b")


@pytest.mark.parametrize(
    ("version", "expected"),
    [("1.2.3", "1"), ("0.2.3+b", "0.2"), ("0.0.3+b", "0.0.3"), ("1.2.3-rc.1", "1.2.3-rc.1"), ("", "")],
)
def test_the_track_of_a_version(version, expected):
    assert track(version) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        pytest.param("1.0.0", "2.0.0", True, id="a new major"),
        pytest.param("0.1.0", "0.2.0-rc.1", True, id="a new minor before 1"),
        pytest.param("2.0.0-rc.1", "2.0.0", True, id="from a pre-release that opens its track"),
        pytest.param("2.0.0-01", "2.0.0-2", True, id="from a padded pre-release"),
        pytest.param("1.1.0-rc.1", "1.1.0", False, id="from a pre-release within a track"),
        pytest.param("1.0.0", "1.1.0", False, id="the same track"),
        pytest.param("2.0.0", "1.0.0", False, id="backwards"),
    ],
)
def test_which_moves_may_break(old, new, expected):
    assert may_break(old, new) == expected
