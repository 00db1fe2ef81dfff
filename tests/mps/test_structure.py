import pytest

from tests.driver import REPOSITORY
from tests.mps.samples import load
from toolchain.mps.nodes import ATTRIBUTES, BASE_CONCEPT
from toolchain.mps.structure import Enumeration, Link, Property, Structure

NEW = Enumeration({"1": "low", "2": "high"}, "low")
MIGRATED = Enumeration({"1": "low", "2": "high"}, "low", {"1": "high"})


@pytest.mark.parametrize(
    ("type", "text", "value"),
    [
        (NEW, "", "low"),
        (NEW, "2/high", "high"),
        (NEW, "2/low", "high"),
        (NEW, "2", "high"),
        (MIGRATED, "1", "high"),
        (MIGRATED, "1/low", "low"),
        (Enumeration({"1": "low"}), "", None),
        ("boolean", "", False),
        ("boolean", "false", False),
        ("boolean", "true", True),
        ("integer", "", None),
        ("integer", "-2147483648", -(2**31)),
        ("string", "", None),
    ],
)
def test_saved_text_becomes_a_value(type, text, value):
    assert Property("key", "name", type).decode(text) == value


@pytest.mark.parametrize(
    ("type", "text"),
    [(NEW, "3/high"), (NEW, "high"), ("boolean", "True"), ("integer", "007"), ("integer", "2147483648")],
)
def test_text_of_another_type_is_refused(type, text):
    with pytest.raises(ValueError, match=f"`{text}`"):
        Property("key", "name", type).decode(text)


def test_the_default_member_is_not_written():
    assert [NEW.encode("low"), NEW.encode("high")] == ["", "2/high"]


def test_our_structure_model_describes_our_examples():
    project = load(REPOSITORY / "models")
    structure = Structure.of(project)
    examples = [project.models[id] for id, module in project.owners.items() if module.kind == "solution"]
    assert len(examples) > 1
    for node in (node for model in examples for node in model.nodes.values() if not node.commented_out):
        assert BASE_CONCEPT in structure.ancestry(node.concept)
        features = {feature.key: feature for feature in structure.features(node.concept).values()}
        assert all(isinstance(features[key], Property) for key in node.properties)
        targets = [(child.role, child) for child in node.children if child.role != ATTRIBUTES]
        targets += [(key, project.target(reference)) for key, reference in node.references.items()]
        for key, target in targets:
            assert isinstance(features[key], Link)
            assert features[key].child == (key not in node.references)
            assert features[key].target in structure.ancestry(target.concept)
