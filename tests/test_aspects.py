"""The language module that MPS loads: it follows from the table, and is built as MPS's own files are."""

import re
from pathlib import Path

import pytest

from tests import aspects
from tests.aspects import features, get
from tests.driver import REPOSITORY
from toolchain.base.diagnostics import Findings
from toolchain.language import definition, table
from toolchain.language.aspects.module import module_files
from toolchain.language.definition import CONSTRAINTS, DESCRIPTOR, EDITOR, STRUCTURE
from toolchain.mps import reader
from toolchain.mps.nodes import Model
from toolchain.mps.structure import Structure

corpora_test = pytest.mark.corpora


class Module:
    """The committed language, with the first match of a pattern in one file replaced."""

    def __init__(self, path=None, pattern="", replacement=""):
        texts = {it: definition.shipped(it).read_text() for it in (DESCRIPTOR, *definition.MODELS)}
        if path:
            texts[path], count = re.subn(pattern, replacement, texts[path], count=1)
            assert count
        self.descriptor = texts.pop(DESCRIPTOR)
        self.models = [Model([reader.read_file(it, text.encode())]) for it, text in texts.items()]
        self.structure, self.editor, self.constraints = self.models
        self.aspects = [self.editor, self.constraints]

    def faults(self):
        """The faults that can be found without a corpus."""
        return (
            aspects.miscounted(self.aspects)
            or aspects.misfits(self.aspects, self.structure)
            or aspects.uncovered(self.editor, self.structure)
            or aspects.bad_headers(self.models, self.descriptor)
        )


def stale():
    return [
        path for path, content in module_files().items() if definition.shipped(path).read_bytes() != content
    ]


def test_the_committed_language_follows_from_the_table():
    assert stale() == [], "run `python -m toolchain.language.aspects`"
    assert sorted((REPOSITORY / "models" / STRUCTURE.parent).iterdir()) == sorted(
        map(definition.shipped, definition.MODELS)
    )


def test_a_change_to_the_table_makes_it_stale(monkeypatch):
    monkeypatch.setitem(table.CONCEPTS, "Case", table.CONCEPTS["Case"]._replace(layout="case {name}"))
    assert stale() == [EDITOR]


def test_no_id_is_used_twice():
    for model in Module().models:
        assert len(model.nodes) == model.files[0].saved_count


def test_the_compiler_knows_the_language_as_its_structure_model_declares_it():
    structure = Structure({table.ID: Module().structure})
    shapes = definition.language().shapes
    assert shapes.keys() == {key for key in structure.concepts if key.startswith(table.ID)}
    for key, shape in shapes.items():
        declared = {it.key: it for it in structure.features(key).values() if it.name in shape.keys}
        assert shape.properties | shape.links == declared
        assert shape.ancestry in (set(), set(structure.ancestry(key)))


def test_every_concept_is_typed_by_its_alias_or_by_the_name_of_its_target():
    for concept in table.CONCEPTS.values():
        if concept.kind in ("concrete", "root"):
            shape = definition.language().named[concept.name]
            only_refers = len(shape.keys) == 1 and any(not link.child for link in shape.links.values())
            assert bool(concept.alias) != only_refers


def test_each_reference_to_a_member_has_a_scope():
    scopes = [scope for root in Module().constraints.roots for scope in root.children]
    assert [get(scope, "applicableLink").resolve for scope in scopes] == [
        "when",
        "field",
        "initial",
        "choices",
    ]


def shown(cell):
    """The text of a cell, as its styles lay it out. A feature stands as its name in capitals."""
    styles = {it.short_concept_name.removesuffix("StyleClassItem") for it in cell.children}
    if relation := get(cell, "relationDeclaration"):
        text = relation.resolve.upper()
    elif cell.short_concept_name == "CellModel_Collection":
        parts = (shown(it) for name, it in features(cell) if name == "childCellModel")
        text = re.sub(" ?(?:~ ?)+| (?=\n)", "", " ".join(parts))
    else:
        text = get(cell, "text") or "ALIAS"
    before = "\n  " if styles >= {"IndentLayoutOnNewLine", "IndentLayoutIndent"} else ""
    return before + "~" * ("PunctuationLeft" in styles) + text + "~" * ("PunctuationRight" in styles)


@pytest.mark.parametrize(
    ("concept", "text"),
    [
        ("Surface", 'surface NAME "TITLE"\n  SECTIONS'),
        ("Field", 'NAME "LABEL" ROLE: TYPE'),
        ("Intent", 'intent NAME "LABEL" when WHEN is IS\n  calls CALL\n  CONTEXT'),
        ("ResultType", "ALIAS<OK, ERR>"),
        ("NamedType", "DEFINITION"),
    ],
)
def test_an_editor_reads_like_source(concept, text):
    editors = {get(root, "conceptDeclaration").resolve: root for root in Module().editor.roots}
    assert shown(get(editors[concept], "cellModel")) == text


def test_counts_fit_coverage_and_headers_are_right():
    assert Module().faults() == []


TITLE = 'to="n9d2:5\\$ePKDHOLfj" resolve="title"'


@pytest.mark.parametrize(
    ("path", "pattern", "replacement", "fault"),
    [
        (EDITOR, f"<ref .*{TITLE} />", "", "CellModel_Property lacks relationDeclaration"),
        (
            EDITOR,
            r'(<node concept="l2Vlx" id=")(.*)',
            r"\1\2\1a\2",
            "CellModel_RefNodeList repeats cellLayout",
        ),
        (EDITOR, TITLE, 'to="n9d2:5$ePKDHOLfl" resolve="sections"', "sections is no property of Surface"),
        (EDITOR, TITLE, 'to="n9d2:5$ePKDHOLfo" resolve="label"', "label is no property of Surface"),
        (CONSTRAINTS, 'Lfq" resolve="IMember"', 'Lfz" resolve="Field"', "the scope of when offers Field"),
        (EDITOR, TITLE, 'to="tpck:h0TrG11" resolve="name"', "Surface.name has 2 cells"),
        (EDITOR, r'(?s)\n  <node concept="24kQdi".*?\n  </node>', "", "Surface has no editor"),
        (EDITOR, "<imports>", '<imports><import index="a" ref="r:1(a)" />', "the import a is unused"),
        (EDITOR, '<import index="tpco".*', "", "no import has the index tpco"),
        (EDITOR, 'version="14"', 'version="15"', "the versions of jetbrains.mps.lang.editor differ"),
        (DESCRIPTOR, ".*lang.smodel.*", "", "the descriptor lacks jetbrains.mps.lang.smodel"),
        (DESCRIPTOR, "<dependency .*", "", "the descriptor lacks jetbrains.mps.kernel"),
    ],
)
def test_a_planted_fault_is_caught(path, pattern, replacement, fault):
    assert Module(path, pattern, replacement).faults()[0] == fault


@pytest.fixture(scope="module")
def saved_by_mps(corpora):
    paths = [*(corpora / "mps-editor").glob("*.mps"), corpora / "mps/single/enum_default.structure.mps"]
    assert len(paths) >= 18
    return {path.stem: reader.read_model(path, Findings()) for path in paths}


@corpora_test
def test_mps_has_saved_all_that_the_aspects_are_made_of(saved_by_mps):
    module = Module()
    assert aspects.unseen(module.aspects, saved_by_mps.values()) == []
    assert aspects.misregistered(module.models, saved_by_mps.values()) == []


@corpora_test
@pytest.mark.parametrize(
    ("pattern", "replacement", "fact"),
    [
        ("g1_k_vY/BOLD", "g1_k_vZ/BOLD", "FontStyleStyleClassItem style"),
        ("2wZex4PafBj", "2wZex4PafBk", "CellModel_Component editorComponent"),
        ('<node concept="l2Vlx"', '<node concept="3F0ifn"', "CellModel_RefNodeList cellLayout"),
    ],
)
def test_what_mps_never_saved_is_caught(saved_by_mps, pattern, replacement, fact):
    unseen = aspects.unseen(Module(EDITOR, pattern, replacement).aspects, saved_by_mps.values())
    assert [f"{concept} {feature}" for concept, feature, _ in unseen] == [fact]


@corpora_test
@pytest.mark.parametrize(
    ("pattern", "replacement", "entry"),
    [
        ('flags="ig" index="2wURMF"', 'flags="ng" index="2wURMF"', "BaseEditorComponent"),
        ("730538219796134133", "730538219796134134", "CellModel_Property"),
        ('id="1073389577007"', 'id="1073389577008"', "text"),
    ],
)
def test_a_wrong_registry_entry_is_caught(saved_by_mps, pattern, replacement, entry):
    assert aspects.misregistered(Module(EDITOR, pattern, replacement).aspects, saved_by_mps.values()) == [
        entry
    ]


@corpora_test
def test_the_checks_accept_what_mps_saved(saved_by_mps):
    for name, aspect in [("entities", "editor"), ("diagram", "constraints")]:
        real = [saved_by_mps[f"{name}.{aspect}"]]
        assert aspects.miscounted(real) == []
        assert aspects.misfits(real, saved_by_mps[f"{name}.structure"]) == []


@corpora_test
def test_the_descriptor_lists_versions_as_mps_does(corpora):
    def entries(path):
        return re.findall(r"<(?:language slang|module reference|facet )=?.*", Path(path).read_text())

    older = entries(
        corpora / "mps/library_project/languages/mps.cli.landefs.people/mps.cli.landefs.people.mpl"
    )
    newer = entries(corpora / "mps/single/minimal_language.mpl")
    ours = entries(definition.shipped(DESCRIPTOR))
    assert set(older) & set(newer) <= set(ours)
    unseen = [re.search(r"\((.*)\)", entry)[1] for entry in ours if entry not in older]
    assert unseen == ["jetbrains.mps.kernel", "planish.surface"]
