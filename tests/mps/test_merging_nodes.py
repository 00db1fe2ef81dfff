"""The merge of nodes, on small models of a made-up language."""

from pathlib import Path

import pytest

from toolchain.formats.threeway import Merger
from toolchain.mps.merging.nodes import Merge
from toolchain.mps.merging.printing import print_models
from toolchain.mps.merging.table import Table
from toolchain.mps.reader import read_file

PATH = Path("m.mps")
LANGUAGE = "3b1f6c52-8d47-4e0a-9c35-6a2e7d90f4b1"
MODEL = """<?xml version="1.0" encoding="UTF-8"?>
<model ref="r:1(m)">
  <persistence version="9" />
  <languages>{uses}</languages>
  <imports>{imports}</imports>
  <registry>
    <language id="{language}" name="tree">
      <concept id="1" name="tree.structure.Box" flags="ng" index="B">
        <reference id="2" name="like" index="like" />
        <child id="3" name="boxes" index="boxes" />
        <child id="4" name="lid" index="lid" />
      </concept>
    </language>
    <language id="ceab5195-25ea-4f22-9b92-103b95ca8c0c" name="jetbrains.mps.lang.core">
      <concept id="1169194658468" name="jetbrains.mps.lang.core.structure.INamedConcept" index="N">
        <property id="1169194664001" name="name" index="name" />
      </concept>
    </language>
  </registry>
  {root}
</model>
"""


def box(name, *inner, id=None, role="boxes"):
    named = f'<property role="name" value="{name}" />'
    return f'<node concept="B" id="{id or name}" role="{role}">{named}{"".join(inner)}</node>'


def like(id):
    return f'<ref role="like" {"to" if ":" in id else "node"}="{id}" />'


def model(*inner, imports="", uses=""):
    return MODEL.format(language=LANGUAGE, root=box("top", *inner), imports=imports, uses=uses).encode()


def merge(*versions, winner="ours"):
    """Give the merged file, and each conflict as a sentence."""
    met = []

    def choose(conflict):
        met.append(f"{' > '.join(conflict.names)}: {conflict.ours}; {conflict.theirs}")
        return winner

    tables = (Table([read_file(PATH, content)]) for content in versions)
    merged = Merge(*tables, Merger(choose), {f"{LANGUAGE}/1/3": True})
    return read_file(PATH, print_models(merged)[PATH]), met


def outline(node):
    saved = node.file.saved
    links = [f"->{saved[to.node].name if to.via is None else to.model}" for to in node.references.values()]
    inner = " ".join(map(outline, node.children))
    return node.name + "".join(links) + (f"({inner})" if inner else "")


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "conflicts", "results"),
    [
        pytest.param(
            [],
            [box("a", id="1")],
            [box("b", box("c"), id="1"), box("d", like("1"))],
            [],
            ["top(a b(c) d->b)"],
            id="one id for two nodes",
        ),
        pytest.param(
            [],
            [box("a", box("b", id="1"), id="2")],
            [box("a", box("b", id="3"), id="4"), box("d", like("3"))],
            [],
            ["top(a(b) d->b)"],
            id="two ids for one node",
        ),
        pytest.param(
            [box("a"), box("b")],
            [box("a", box("b"))],
            [box("b", box("a"))],
            ["top > a: has it in `top`; has it in `top > a > b`"],
            ["top(a(b))", "top(b(a))"],
            id="each moved into the other",
        ),
        pytest.param(
            [box("a"), box("b")],
            [box("b")],
            [box("a", box("b"))],
            ["top > a: removes it; changes it"],
            ["top(b)", "top(a(b))"],
            id="moved into what was removed",
        ),
        pytest.param(
            [box("a", box("b"))],
            [box("b")],
            [box("a", box("c", id="b"))],
            [],
            ["top(c)"],
            id="renamed, and moved out of what was removed",
        ),
        pytest.param(
            [box("a")],
            [box("b", id="a")],
            [box("a"), box("b", box("c"))],
            ['top > b: has Box("b"); has Box("b", Box("c"))'],
            ["top(b)", "top(a b(c))"],
            id="renamed to a name that was added",
        ),
        pytest.param(
            [box("a", role="lid")],
            [box("b", role="lid")],
            [box("c", role="lid")],
            ['top > b: has Box("b"); has Box("c")'],
            ["top(b)", "top(c)"],
            id="two children for a role of one",
        ),
        pytest.param(
            [box("a", role="lid")],
            [box("b", role="lid")],
            [box("c", id="a", role="lid")],
            ["top > c: replaces it; changes it"],
            ["top(b)", "top(c)"],
            id="replaced against edited",
        ),
    ],
)
def test_a_merge(base, ours, theirs, conflicts, results):
    for winner, result in zip(("ours", "theirs"), results, strict=False):
        file, met = merge(model(*base), model(*ours), model(*theirs), winner=winner)
        assert (outline(file.roots[0]), met) == (result, conflicts)


def test_each_sides_languages_and_imports_are_kept_under_indexes_of_their_own():
    def side(name):
        imports = f'<import index="m0" ref="r:{name}({name})" implicit="true" />'
        return model(box(name, like("m0:x")), imports=imports, uses=f'<use id="{name}" name="{name}" />')

    file, met = merge(model(), side("a"), side("b"))
    assert (outline(file.roots[0]), met) == ("top(a->r:a b->r:b)", [])
    assert [use.attributes["id"] for use in file.head.find("languages", "use")] == ["a", "b"]
