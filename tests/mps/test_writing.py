import pytest

from tests.driver import REPOSITORY
from tests.mps.samples import assert_agrees_with_mps_cli, assert_prints_back, entries
from toolchain.mps import ids, writer


@pytest.mark.parametrize("path", entries(REPOSITORY / "models"), ids=lambda path: path.name)
@pytest.mark.parametrize("check", [assert_prints_back, assert_agrees_with_mps_cli])
def test_our_models(check, path):
    check(path)


@pytest.mark.parametrize(
    ("number", "text"),
    [(0, "0"), (64, "10"), (1169194658468, "h0TrEE$"), (2**63 - 1, "7ZZZZZZZZZZ"), (-1, "fZZZZZZZZZZ")],
)
def test_ids(number, text):
    assert (ids.encode(number), ids.decode(text)) == (text, number)


@pytest.mark.parametrize("text", ["", "~foreign", "^", "1" * 12])
def test_a_foreign_id_has_no_number(text):
    assert ids.decode(text) is None


def test_an_index_comes_from_the_id_and_steps_past_a_clash():
    assert [ids.registry_index("1169194664001", taken) for taken in ([], ["TrG5h"])] == ["TrG5h", "TrG5i"]
    assert ids.registry_index("1", []) == "00001"


@pytest.mark.parametrize(
    ("reference", "parts"),
    [
        ("r:1(a.b@tests)", ("r:1", "a.b@tests")),
        ("m/r:1(module/a.b)", ("r:1", "a.b")),
        ("m/java:java.util(JDK/)", ("m/java:java.util", "")),
    ],
)
def test_model_references(reference, parts):
    assert ids.split_model_reference(reference) == parts


@pytest.mark.parametrize(
    ("root", "taken", "name"),
    [("a/b: ü→\n", [], "a_b_ ü_.mpsr"), ("A", ["a.mpsr", "a2.mpsr"], "A3.mpsr")],
)
def test_root_file_names(root, taken, name):
    assert writer.root_file_name(root, taken) == name
