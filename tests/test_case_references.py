"""In a model, `cases`, `is`, `initial` and `choices` are references, which follow their targets."""

import json
import random
import re
import shutil
from pathlib import Path

from tests.corpus import corpus
from tests.driver import REPOSITORY, planish, report, save
from tests.test_language import LANGUAGE, Models
from toolchain.language import definition
from toolchain.mps import writer
from toolchain.mps.nodes import Node

FILE = Path("surfaces/t.surface.json")
COPY = "models" / definition.STRUCTURE
RELEASED = REPOSITORY / "tests/released/0.1.0/project"


def surface(*, first="open", text="text", styled=True):
    state = {"name": "state", "cases": {first: {"tone": "bad"}}, "type": {"enum": [first, "shut"]}}
    fields = [state, {"name": text, "type": "string"}, {"name": f"{text}s", "type": {"list": "string"}}]
    typed = {"name": "p", "type": "string", "input": True, "initial": f"s.{text}", "choices": f"s.{text}s"}
    go = {"label": "Go", "when": "s.state", "is": [first], "context": [typed], "call": "a:b/c#d"}
    if not styled:
        del state["cases"], go["when"], go["is"]
    sections = [{"name": "s", "fields": fields, "intents": ["go"]}]
    return {"version": 2, "id": "t", "title": "T", "sections": sections, "intents": {"go": go}}


def adopt(document):
    save("planish.toml", "goldens = false\nbundles = false")
    assert report("adopt", save(f"surfaces/{document['id']}.surface.json", document)).diagnostics == []


def built():
    assert report("build").diagnostics == []
    return json.loads(FILE.read_bytes())


def test_a_rename_in_the_model_reaches_every_use():
    adopt(surface())
    models = Models()
    models.set("t > s > state > EnumType > open", "name", "new")
    models.set("t > s > text", "name", "body")
    models.set("t > s > texts", "name", "bodys")
    models.save()
    assert built() == surface(first="new", text="body")


def test_a_rename_in_the_json_keeps_every_node():
    adopt(surface())
    before = [node.id for node in Models().nodes()]
    adopt(surface(first="new", text="body"))
    assert [node.id for node in Models().nodes()] == before


def test_adopt_refers_to_the_cases_of_a_named_type_in_another_model():
    adopt(surface(styled=False))
    adopt({"version": 2, "id": "other", "title": "O", "sections": []})
    models = Models()
    named = models["t > s > state > EnumType"]
    home = models["other"].file
    shape = LANGUAGE.named["TypeDefinition"]
    shared = Node(shape.key, home, "shared")
    shared.properties[shape.keys["name"]] = "State"
    shared.add(shape.keys["type"], models.copy(named))
    home.roots = [shared]
    named.concept = LANGUAGE.named["NamedType"].key
    named.children = []
    named.references[LANGUAGE.named["NamedType"].keys["definition"]] = writer.reference_to(shared, named.file)
    models.save()
    assert built() == surface(styled=False)

    adopt(surface())
    models = Models()
    assert models["t > s > state > NamedType"]
    models.set("State > EnumType > open", "name", "new")
    models.save()
    assert built() == surface(first="new")


def test_a_case_has_one_style():
    adopt(surface())
    models = Models()
    style = models["t > s > state > CaseStyle"]
    style.parent.add(style.role, twin := models.copy(style))
    models.save()
    assert report("check").codes == ["surface/duplicate-name"]
    models.comment_out(twin)
    models.save()
    assert built() == surface()


def test_a_use_of_a_commented_out_case_is_an_error():
    adopt(surface())
    models = Models()
    models.comment_out(models["t > s > state > EnumType > open"])
    models.save()
    assert report("check").codes == ["model/commented-target"] * 2


def test_an_edited_copy_of_the_old_language_stays_and_stops_nothing():
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    edited = save(COPY, COPY.read_bytes().replace(b"one screen", b"our screen")).read_bytes()
    adopt(surface())
    assert (built(), planish("check").status, COPY.read_bytes()) == (surface(), 0, edited)


def test_every_published_id_keeps_its_meaning():
    def declarations(path):
        return set(
            re.findall(r'value="(\d{19})" />\s*(?:<property role="20lmBu".*\s*)?(.*)', path.read_text())
        )

    published = declarations(RELEASED / COPY)
    assert len(published) > 70
    assert published <= declarations(definition.shipped(definition.STRUCTURE))


def test_adopt_turns_any_surface_of_the_corpus_into_another():
    save("planish.toml", "goldens = false\nbundles = false")
    documents = [case["canonical"] for case in corpus("surfaces") if "canonical" in case]
    rng = random.Random(15)
    for _ in range(6):
        rng.shuffle(documents)
        wanted = {f"surfaces/m.s{n}.surface.json": it | {"id": f"m.s{n}"} for n, it in enumerate(documents)}
        assert planish("adopt", "--force", *(save(path, it) for path, it in wanted.items())).status == 0
        shutil.rmtree("surfaces")
        assert planish("build").status == 0
        assert {path: json.loads(Path(path).read_bytes()) for path in wanted} == wanted
