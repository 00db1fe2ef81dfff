import random
from pathlib import Path

import pytest

from tests.driver import planish, report, save
from tests.mps.samples import ID, LANGUAGE, NODES, model, only_model
from toolchain.base.diagnostics import Findings, Refused
from toolchain.mps import listing, markup, repository, writer


def nested(depth):
    return "".join(f'<node concept="c" id="n{n}" role="k">' for n in range(depth)) + "</node>" * depth


def changed(old, new):
    assert old in model()
    return model().replace(old, new, 1)


def listed_json(path):
    return listing.list_models(listing.load_checkout(path, Findings(), (), {}), Findings())


def test_inspect_prints_names_ids_and_text():
    save("m.mps", model())
    empty = {"concept": "menu.structure.Item", "properties": {}, "references": {}, "children": {}}
    part = {**empty, "id": "b", "references": {"like": {"model": ID, "node": "a", "resolve": "tea"}}}
    root = {**empty, "id": "a", "properties": {"label": 'Tea & "café"\n'}, "children": {"parts": [part]}}
    models = [{"name": "shop", "id": ID, "roots": [root]}]
    assert planish("inspect", "m.mps").json == {"models": models}
    assert report("inspect", ".").json == {"ok": True, "diagnostics": [], "models": models}


def test_a_commented_out_node_is_read_but_not_listed():
    path = save("m.mps", changed('concept="c" id="b"', 'concept="comment" id="b"'))
    assert planish("inspect", path).json["models"][0]["roots"][0]["children"] == {}
    assert [node.commented_out for node in only_model(path).nodes.values()] == [False, True]


def test_two_features_with_one_name_are_both_listed():
    text = changed("<reference ", '<property id="5" name="label" index="q" /><reference ')
    save("m.mps", text.replace("<property role", '<property role="q" value="old" /><property role'))
    properties = planish("inspect", "m.mps").json["models"][0]["roots"][0]["properties"]
    assert properties == {"label": 'Tea & "café"\n', "label#5": "old"}


@pytest.mark.parametrize(
    ("written", "target"),
    [
        ('to="o:x"', ("r:other", "x")),
        ('to="o:~A.b(int):void"', ("r:other", "~A.b(int):void")),
        ('to=":x"', (None, "x")),
        ('to="unlisted:^"', (None, "^")),
        ('node="gone"', (ID, "gone")),
    ],
)
def test_each_form_of_reference_is_read_and_printed(written, target):
    path = save("m.mps", changed('node="a"', written))
    read = only_model(path)
    assert read.nodes["b"].references[f"{LANGUAGE}/1/3"][:2] == target
    assert writer.print_file(read.files[0]) == path.read_bytes()


@pytest.mark.parametrize(
    "text",
    [
        model().replace("\n", "\r\n"),
        "\ufeff" + model(),
        model()[:-1],
        model()[:-2],
        changed("<ref ", '<uo k="k" />\n      <ref '),
    ],
    ids=["crlf", "bom", "one-newline", "no-newline", "user-object"],
)
def test_a_file_as_people_save_it_reads_the_same(text):
    assert planish("inspect", save("m.mps", text)) == planish("inspect", save("clean.mps", model()))
    printed = writer.print_file(only_model(Path("m.mps")).files[0])
    assert sorted(printed.splitlines(keepends=True)) == sorted(text.encode().splitlines(keepends=True))


DOCTYPE = '<!DOCTYPE model [<!ENTITY e "text">]>\n<model '
REFUSALS = {
    "binary": (b"\x91\xab\xab\xa9\0\0\4\0", "binary-model", "binary persistence (.mpb)"),
    "lionweb": ('{"serializationFormatVersion": "2023.1"}', "lionweb", "is LionWeb JSON"),
    "older": (changed('version="9"', 'version="8"'), "persistence-version", "version 8, and Planish reads"),
    "newer": (changed('version="9"', 'version="10"'), "persistence-version", "version 10, and"),
    "pre-release": (changed("<imports>", "<debugInfo /><imports>"), "persistence-version", "pre-release"),
    "conflict": (model(f"<<<<<<< ours\n=======\n{NODES}>>>>>>> theirs\n"), "merge-conflict", "markers"),
    "half-a-conflict": (model(f"{NODES}>>>>>>> theirs\n"), "merge-conflict", "markers"),
    "same-node-id": (changed('id="b"', 'id="a"'), "duplicate-id", "`a` is already used at m.mps:19"),
    "doctype": (changed("<model ", DOCTYPE), "malformed", "has a DOCTYPE"),
    "entity": (changed("&amp;", "&e;"), "malformed", "undefined entity"),
    "deep-nodes": (model(nested(markup.MAX_DEPTH + 1)), "too-deep", "limit of 250 levels"),
    "deep-head": ("<a>" * 10_000 + "</a>" * 10_000, "too-deep", "limit of 250 levels"),
    "empty": ("", "malformed", "it is empty"),
    "cut-short": (model()[:-30], "malformed", "not well-formed"),
    "latin-1": (model().encode("latin-1"), "malformed", "is not UTF-8"),
    "unknown-encoding": (changed("UTF-8", "UTF-9"), "malformed", "unknown encoding"),
    "utf-16-declared-as-utf-8": (model().encode("utf-16"), "malformed", "is not UTF-8"),
    "utf-32": (model().encode("utf-32"), "malformed", "is not UTF-8"),
    "other-xml": ("<html />", "malformed", "its root element is `html`"),
    "unknown-index": (changed('role="p"', 'role="z"'), "malformed", "uses the index `z`"),
    "no-node-id": (changed(' id="b"', ""), "malformed", "`node` lacks its `id`"),
    "unknown-element": (changed("<ref ", "<link "), "malformed", "`link` is not an element of a node"),
    "node-in-a-leaf": (
        changed('"tea" />', '"tea"><node concept="c" id="z" /></ref>'),
        "malformed",
        "out of place",
    ),
    "late-imports": (model(NODES + "<imports />"), "malformed", "`imports` is out of place"),
    "index-twice": (changed('index="comment"', 'index="c"'), "malformed", "`c` has two meanings"),
    "bad-concept-id": (changed('id="1"', 'id="one"'), "malformed", "`one` is not the id of a concept"),
    "misplaced-entry": (changed("<child ", "<concept "), "malformed", "`concept` does not belong"),
}


@pytest.mark.parametrize(("content", "code", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_names_the_file_and_the_cause(content, code, cause):
    run = report("inspect", save("m.mps", content))
    assert (run.status, run.codes, run.diagnostics[0]["file"]) == (1, [f"mps/{code}"], "m.mps")
    assert cause in run.diagnostics[0]["message"]


@pytest.mark.parametrize("options", [(), ("--format", "json")])
def test_the_deepest_model_is_listed(options):
    run = planish("inspect", save("m.mps", model(nested(markup.MAX_DEPTH))), *options)
    assert (run.status, run.stdout.count("menu.structure.Item")) == (0, markup.MAX_DEPTH)


def lines_of(content):
    return [diagnostic["line"] for diagnostic in report("inspect", save("m.mps", content)).diagnostics]


# Each text is put before the first node, with the number of lines that it adds.
PREAMBLES = {
    "nothing": ("", 0),
    "past-line-65535": ("\n" * 70_000, 70_000),
    "markup-that-is-no-element": ("<!-- <node>\n --><?tool <node ?><![CDATA[<node>\n]]>", 2),
}


@pytest.mark.parametrize(("preamble", "added"), PREAMBLES.values(), ids=PREAMBLES)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_diagnostic_names_the_line_on_which_the_tag_starts(preamble, added, newline):
    def lines(old, new):
        return lines_of(model(preamble + NODES.replace(old, new)).replace("\n", newline))

    assert lines('id="b"', '\n\nid="a"') == [21 + added]
    assert lines('role="r"', '\n\nrole="z"') == [22 + added]


@pytest.mark.parametrize(
    ("content", "line"),
    [
        pytest.param(changed("<model ", "<!-- a\n-->\n" + DOCTYPE), 4, id="doctype"),
        pytest.param(changed("<ref ", "<!-- <ref "), 22, id="open-comment"),
        pytest.param(model("\n" * 70_000 + "<node &>"), 70_019, id="not-xml-past-line-65535"),
        pytest.param(model(nested(5000).replace("><", ">\n<")), 19 + markup.MAX_DEPTH, id="far-too-deep"),
        pytest.param(model().encode("latin-1"), 20, id="latin-1"),
        pytest.param(changed('role="r"', 'role="z"').partition("\n")[2].encode("utf-16"), 21, id="utf-16"),
    ],
)
def test_a_refusal_names_the_line(content, line):
    assert lines_of(content) == [line]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16"])
def test_a_doctype_makes_no_other_file_be_read(encoding):
    # Reading this file, as a DTD or as an entity, would give a syntax error in place of the refusal.
    other = save("other.txt", "<").resolve().as_uri()
    doctype = f'<!DOCTYPE model SYSTEM "{other}" [<!ENTITY e SYSTEM "{other}">]><model '
    text = model(NODES + "&e;").replace("<model ", doctype).replace("UTF-8", encoding)
    (diagnostic,) = report("inspect", save("m.mps", text.encode(encoding))).diagnostics
    assert diagnostic["message"] == "the file has a DOCTYPE, which MPS never writes"


def test_a_property_can_be_larger_than_the_parser_allows_by_default():
    long = "x" * 11_000_000
    read = only_model(save("m.mps", changed("Tea", long)))
    assert read.nodes["a"].properties[f"{LANGUAGE}/1/2"].startswith(long)


def test_damage_is_refused_at_its_line_by_loading_alone():
    findings = Findings()
    repository.load(save("m.mps", changed('role="r"', 'role="z"')), findings)
    assert [(found.code, found.place.line) for found in findings] == [("mps/malformed", 22)]


def test_a_node_is_the_same_however_it_is_reached():
    read = only_model(save("m.mps", model()))
    by_id = read.nodes["b"]
    assert by_id.parent is read.roots[0]
    assert read.roots[0].children == [by_id]


def test_a_damaged_model_gives_diagnostics_or_prints():
    chance = random.Random(2)
    pieces = [b"", b"<", b'"', b"&", b"\xff", b"\0", b":", b"/", b"x", b"-", b"\n"]
    outcomes = set()
    for _ in range(1000):
        lines = model().encode().splitlines(keepends=True)
        at, other = chance.randrange(len(lines)), chance.randrange(len(lines))
        if chance.random() < 0.5:
            cut = chance.randrange(len(lines[at]))
            lines[at] = lines[at][:cut] + chance.choice(pieces) + lines[at][cut + chance.randrange(4) :]
        else:
            lines[at : at + chance.randrange(2)] = lines[other : other + chance.randrange(3)]
        path = save("m.mps", b"".join(lines))
        try:
            listed = listed_json(path)
        except Refused as refused:
            outcomes.update(diagnostic.code for diagnostic in refused.diagnostics)
            continue
        (read,) = repository.load(path, Findings()).models.values()
        writer.refresh(read.files[0], {})
        assert listed_json(save(path, writer.print_file(read.files[0]))) == listed
        outcomes.add("read")
    assert {"read", "mps/malformed", "mps/persistence-version"} <= outcomes
