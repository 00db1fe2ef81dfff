"""An exporter's questions about a team's own language, with that language at hand, elsewhere or missing."""

import re
import shutil
from pathlib import Path

import pytest

from tests.driver import REPOSITORY, commit, edit, planish, report, save, snapshot
from toolchain import api
from toolchain.project import watch
from toolchain.project.settings import find_project

RISK = "11111111-1111-4111-8111-111111111111"
CORE = """
<language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
  <concept id="1133920641626" name="jetbrains.mps.lang.core.structure.BaseConcept" index="B">
    <property id="1193676396447" name="virtualPackage" index="folder" />
  </concept>
  <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" index="N">
    <property id="1169194664001" name="name" index="name" />
  </concept>
</language>"""
DESCRIPTOR = f"""<language namespace="risk" uuid="{RISK}">
<models><modelRoot contentPath="${{module}}"><sourceRoot location="models" /></modelRoot></models>
</language>"""


def concept(id, name, extends, *parts):
    about = f'<property role="name" value="{name}" /><ref role="extends" {extends} />'
    return f'<node concept="C" id="{id}">{about}{"".join(parts)}</node>'


def implements(id, target):
    return f'<node concept="I" id="{id}" role="implements"><ref role="intfc" to="core:{target}" /></node>'


def child(id, role, specializes=""):
    about = f'<property role="role" value="{role}" /><property role="kind" value="fLJjDmT/aggregation" />'
    special = specializes and f'<ref role="specializes" {specializes} />'
    return f'<node concept="L" id="{id}" role="links">{about}{special}</node>'


URGENT = """<node concept="P" id="8" role="properties">
<property role="name" value="urgent" /><ref role="type" to="core:fKAQMTB" /></node>"""
CONCEPTS = [
    concept(1, "Hazard", 'to="core:gw2VY9q"', implements("a", "h0TrEE$"), child(2, "text"), URGENT),
    concept(3, "Rated", 'node="1"', child(4, "rating", 'node="2"')),
    concept(5, "Graded", 'node="3"', child(6, "grade", 'node="4"'), implements("b", "hOwnYed")),
    concept(7, "Formula", 'to="base:1"', child("c", "term", 'to="base:9"')),
]
STRUCTURE = f"""<model ref="r:structure(risk.structure)"><persistence version="9" />
<imports>
  <import index="core" ref="r:00000000-0000-4000-0000-011c89590288(jetbrains.mps.lang.core.structure)" />
  <import index="base" ref="r:base(jetbrains.mps.baseLanguage.structure)" />
</imports>
<registry><language id="c72da2b9-7cce-4447-8389-f407dc1158b7" name="jetbrains.mps.lang.structure">
  <concept id="1169125787135" index="A">
    <child id="1071489727083" index="links" /><child id="1071489727084" index="properties" />
  </concept>
  <concept id="1071489090640" index="C">
    <reference id="1071489389519" index="extends" /><child id="1169129564478" index="implements" />
  </concept>
  <concept id="1169127622168" index="I"><reference id="1169127628841" index="intfc" /></concept>
  <concept id="1071489288299" index="P"><reference id="1082985295845" index="type" /></concept>
  <concept id="1071489288298" index="L">
    <property id="1071599776563" index="role" /><property id="1071599937831" index="kind" />
    <reference id="1071599698500" index="specializes" />
  </concept>
</language>{CORE}</registry>{"".join(CONCEPTS)}</model>"""
RISKS = f"""<model ref="r:risks(risks)"><persistence version="9" />
<registry><language id="{RISK}" name="risk">
  <concept id="1" name="risk.structure.Hazard" index="H">
    <property id="8" name="urgent" index="urgent" /><child id="2" name="text" index="text" />
  </concept>
  <concept id="3" name="risk.structure.Rated" index="R" />
  <concept id="5" name="risk.structure.Graded" index="G" />
  <concept id="7" name="risk.structure.Formula" index="F" />
</language>
<language id="f3061a53-9226-4cc5-a443-f952ceaf5816" name="jetbrains.mps.baseLanguage">
  <concept id="1" name="jetbrains.mps.baseLanguage.structure.Expression" index="E">
    <child id="9" name="operand" index="operand" />
  </concept>
</language>{CORE}</registry>
<node concept="H" id="a">
  <property role="name" value="a" /><property role="folder" value="road" />
  <property role="urgent" value="false" />
</node>
<node concept="R" id="b"><property role="name" value="b" /></node>
<node concept="G" id="c"><property role="name" value="c" />
  <node concept="F" id="d" role="text"><node concept="H" id="e" role="operand" /></node>
</node>
</model>"""
EXPORTER = """
def surfaces(models):
    title = " ".join(root.name for root in models.roots("Hazard"))
    return {"version": 2, "id": "risks", "title": title, "sections": [{"name": "s"}]}
"""
CANNOT_TELL = "exporter/unknown-language"
MISSPELT = "exporter/unknown-name"


@pytest.fixture(autouse=True)
def _files():
    save("languages/risk.mpl", DESCRIPTOR)
    save("languages/models/structure.mps", STRUCTURE)
    save("models/risks.mps", RISKS)


def answer(question, more_models):
    """Evaluate a question in which nodes go by their ids. Gives ids for nodes, or a refusal's code."""
    models = api.load_models("models", more_models)
    roots = [root for root in models.roots() if root.model == "risks"]
    nodes = {node.id: node for root in roots for node in (root, *root.descendants())}
    try:
        found = eval(question, {"roots": models.roots, **nodes})
    except api.Refused as refused:
        return refused.diagnostics[0].code
    return "".join(node.id for node in found) if isinstance(found, list) else found


@pytest.mark.parametrize(
    ("question", "with_language", "without"),
    [
        ('roots("Hazard")', "abc", CANNOT_TELL),
        ('roots("risk.Rated")', "bc", CANNOT_TELL),
        ('roots("Hazzard")', MISSPELT, MISSPELT),
        ('roots("")', MISSPELT, MISSPELT),
        ('roots("BaseConcept")', "abc", "abc"),
        ('roots("INamedConcept")', "abc", "abc"),
        ('roots("IDeprecatable")', "c", CANNOT_TELL),
        ('a.is_a("Rated")', False, CANNOT_TELL),
        ('c.is_a("Hazard")', True, True),
        ('d.is_a("Hazard")', False, CANNOT_TELL),
        ('d.is_a("Expression")', True, True),
        ('d.is_a("INamedConcept")', CANNOT_TELL, CANNOT_TELL),
        ('c.children("text")', "d", "d"),
        ('c.children("rating")', "d", CANNOT_TELL),
        ('c.children("grade")', "d", CANNOT_TELL),
        ('d.children("term")', "e", CANNOT_TELL),
        ('a.children("text")', "", ""),
        ('a.children("rating")', MISSPELT, CANNOT_TELL),
        ('a.children("smodelAttribute")', "", ""),
        ('a.value("virtualPackage")', "road", "road"),
        ('b.value("virtualPackage")', None, None),
        ('a.value("urgent")', False, CANNOT_TELL),
        ('c.value("urgent")', False, CANNOT_TELL),
        ('a.text("urgent")', "false", "false"),
        ('c.value("nmae")', MISSPELT, CANNOT_TELL),
        ('d.value("nmae")', CANNOT_TELL, CANNOT_TELL),
        ('a.target("text")', MISSPELT, CANNOT_TELL),
    ],
)
def test_an_answer_is_whole_or_refused(question, with_language, without):
    assert answer(question, ["languages"]) == with_language
    assert answer(question, []) == without


def test_a_parent_from_a_third_language_may_extend_ours():
    edit("languages/models/structure.mps", "jetbrains.mps.baseLanguage", "vendor.maths")
    assert answer('d.is_a("Hazard")', ["languages"]) == CANNOT_TELL


def test_a_type_from_a_missing_language_is_not_taken_for_text():
    edit("languages/models/structure.mps", "core:fKAQMTB", "base:enum")
    assert answer('b.value("urgent")', ["languages"]) == CANNOT_TELL


def test_a_link_that_specializes_one_of_a_missing_language():
    edit("languages/models/structure.mps", "base:9", "base:a")
    assert answer('d.children("term")', ["languages"]) == CANNOT_TELL
    edit("models/risks.mps", '<node concept="H" id="e" role="operand" />', "")
    assert answer('d.children("term")', ["languages"]) == ""


@pytest.fixture
def exporter():
    save("exporter.py", EXPORTER)
    return save("planish.toml", 'exporter = "exporter.py:surfaces"\nmore-models = ["languages"]\n')


def test_the_refusal_names_the_language_and_the_setting(exporter):
    edit(exporter, "more-models", "# more-models")
    (found,) = report("build").diagnostics
    assert (found["message"], found["subject"], found["help"]) == (
        "cannot tell whether a `Rated` is a `Hazard`: that needs declarations of `risk` that are not here",
        "b",
        "add the folder of each language to the setting `more-models`, or compare `node.concept` instead",
    )


def test_a_change_in_another_folder_is_watched_and_fails_the_gate(exporter):
    assert planish("build").status == 0
    assert '"title": "a b c"' in Path("surfaces/risks.surface.json").read_text("utf-8")
    before = watch.stamps(find_project())
    edit("languages/models/structure.mps", 'role="extends" node="3"', 'role="extends" to="core:gw2VY9q"')
    assert watch.stamps(find_project()) != before
    assert set(report("check").codes) == {"gate/changed"}


def test_a_language_in_a_jar(exporter):
    Path(shutil.make_archive("risk", "zip", base_dir="languages")).rename("risk-src.jar")
    edit(exporter, "languages", "risk-src.jar")
    assert planish("build").status == 0
    assert Path("risk-src.jar") in watch.stamps(find_project())
    commit()
    edit("models/risks.mps", 'value="b"', 'value="z"')
    assert set(report("check").codes) == {"gate/changed"}


def test_a_build_needs_every_path_variable(exporter):
    entry = '<projectModules><modulePath path="${team.home}/risk.mpl" /></projectModules>'
    save("team/.mps/modules.xml", f"<project><component>{entry}</component></project>")
    edit(exporter, '["languages"]', '["team"]')
    assert (report("build").status, report("build").codes) == (1, ["mps/unknown-macro"])
    save(exporter, exporter.read_text("utf-8") + 'path-variables = { team.home = "languages" }')
    assert planish("build").status == 0
    assert Path("languages/models/structure.mps") in watch.stamps(find_project())


def test_more_models_takes_no_descriptor(exporter):
    edit(exporter, "languages", "languages/risk.mpl")
    assert report("build").codes == ["settings/invalid"]


def test_inspect_selects_subconcepts_at_any_depth():
    def selected(*options):
        run = report("inspect", "models", "--concept", "Hazard", *options)
        return [node["id"] for model in run.json["models"] for node in model["nodes"]], run.codes

    assert selected("--more-models", "languages") == (["a", "b", "c", "e"], [])
    assert selected() == (["a", "c", "e"], ["mps/unknown-language"])
    assert report("inspect", "models", "--concept", "Hazzard").codes == ["mps/no-match"]


def test_surfaces_in_another_folder_are_diffed_and_adopted():
    shutil.rmtree("models")
    shutil.copytree(REPOSITORY / "models", "shared")
    save("planish.toml", 'more-models = ["shared"]\ngoldens = false')
    assert planish("build").status == 0
    welcome = Path("surfaces/welcome.surface.json")
    edit(welcome, '"title": "', '"title": "New ')
    other = save("other.json", welcome.read_text("utf-8").replace('"id": "welcome"', '"id": "other"'))
    assert planish("adopt", welcome, other).status == 0
    assert [path.name for path in Path().rglob("other.mps*") if path.parts[0] == "models"] == ["other.mpsr"]
    shutil.rmtree("surfaces")
    commit()
    edit("planish.toml", 'more-models = ["shared"]', "")
    assert set(report("diff", "HEAD").codes) == {"diff/surface-removed"}


def test_a_build_leaves_the_project_beside_it_alone(monkeypatch):
    shutil.copytree(REPOSITORY / "models", "theirs")
    descriptor = next(Path("theirs/solutions").rglob("*.msd"))
    save(descriptor, re.sub("(?s)<facets>.*</facets>", "<facets />", descriptor.read_text("utf-8")))
    before = snapshot("theirs")
    save("ours/planish.toml", 'models = "."\nmore-models = ["../theirs"]\ngoldens = false')
    monkeypatch.chdir("ours")
    assert planish("build").status == 0
    monkeypatch.chdir("..")
    assert snapshot("theirs") == before
