"""Files that MPS itself saved."""

import pytest

from tests.driver import REPOSITORY, report, save
from tests.mps.samples import assert_agrees_with_mps_cli, assert_prints_back, entries, load, only_model
from toolchain.mps import markup
from toolchain.mps.document import read_elements
from toolchain.mps.structure import Enumeration, Structure

pytestmark = pytest.mark.corpora


@pytest.fixture
def real(corpora):
    assert len(entries(corpora / "mps")) >= 24
    return corpora / "mps"


def enum_values(structure, model):
    return [
        feature.value(node)
        for node in model.nodes.values()
        for feature in structure.features(node.concept).values()
        if isinstance(getattr(feature, "type", None), Enumeration)
    ]


def test_every_model_prints_back(real):
    for path in entries(real):
        assert_prints_back(path)


def test_every_descriptor_prints_back(real):
    for path in [*real.rglob("*.mpl"), *real.rglob("*.msd")]:
        # A dependency is the one kind of element with text, which nothing here reads or writes.
        if b"</dependency>" not in (content := path.read_bytes()):
            assert markup.print_element(read_elements(content, path), "") == content.rstrip(), path


def test_every_model_agrees_with_mps_cli(real):
    for path in entries(real):
        if path.name == "broken_refs.mps":
            # mps-cli fails on an empty import index, so it gets a copy with local references instead.
            path = save("mended.mps", path.read_bytes().replace(b' to=":', b' node="'))
        assert_agrees_with_mps_cli(path)


def test_references_cross_models_and_solutions(real):
    project = load(real / "file_per_root")
    crossings = set()
    for model in project.models.values():
        for reference in (r for node in model.nodes.values() for r in node.references.values()):
            assert project.target(reference).name == reference.resolve
            same_module = project.owners[model.id] is project.owners[reference.model]
            crossings.add((model.id == reference.model, same_module))
    assert {(False, True), (False, False)} <= crossings


@pytest.mark.parametrize(
    ("declaration", "instance", "values"),
    [
        ("enums_old/structure.mps", "enums_old/sandbox.mps", ["Value2"]),
        ("enums_new/structure.mps", "enums_new/sandbox.mps", ["Value2"]),
        ("single/enum_default.structure.mps", "single/enum_default_left.mps", ["default"]),
        ("single/enum_default.structure.mps", "single/enum_default_right.mps", ["firstMember"]),
    ],
)
def test_a_structure_model_decodes_enums(real, declaration, instance, values):
    model = only_model(real / instance)
    structure = Structure({model.roots[0].concept.partition("/")[0]: only_model(real / declaration)})
    assert enum_values(structure, model) == values


def test_the_languages_of_one_project_describe_the_models_of_another(real):
    structure = Structure.of(load(real / "library_project"))
    models = load(real / "file_per_root").models.values()
    for node in (node for model in models for node in model.nodes.values()):
        declared = {feature.key for feature in structure.features(node.concept).values()}
        assert {*node.properties, *node.references, *(child.role for child in node.children)} <= declared
    assert any(enum_values(structure, model) for model in models)


def test_our_language_spells_the_structure_language_as_mps_does(real):
    spellings = {}
    for file in (file for path in entries(real) for file in only_model(path).files):
        for tag, listed in file.registry.items():
            for key, entry in listed.items():
                spellings.setdefault((tag, key), []).append(entry)
    (file,) = only_model(next(REPOSITORY.glob("models/languages/*/models/*.structure.mps"))).files
    ours = {(tag, key): entry for tag, listed in file.registry.items() for key, entry in listed.items()}
    assert [entry for key, entry in ours.items() if entry not in spellings.get(key, [])] == []


@pytest.mark.parametrize(
    ("folder", "models", "codes"),
    [
        ("library_project", 3, []),
        ("file_per_root", 3, []),
        ("enums_old", 2, []),
        ("enums_new", 2, []),
        ("lionweb", 1, []),
        ("single", 12, []),
        ("binary", 0, ["mps/binary-model"]),
        # enums_old and enums_new are two revisions of the same two models.
        (".", 22, ["mps/binary-model", "mps/duplicate-id"]),
    ],
)
def test_inspect_on_each_folder(real, folder, models, codes):
    run = report("inspect", real / folder)
    assert (run.status, len(run.json.get("models", [])), run.codes) == (int(not models), models, codes)


def test_inspect_on_each_file(real):
    refused = {".mpb": "mps/binary-model", ".json": "mps/lionweb"}
    refused |= dict.fromkeys([".txt", ".md", ".xml"], "mps/malformed")
    for path in filter(lambda path: path.is_file(), real.rglob("*")):
        expected = (1, [refused[path.suffix]]) if path.suffix in refused else (0, [])
        run = report("inspect", path)
        assert (run.status, run.codes) == expected, path
