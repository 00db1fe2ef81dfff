"""A host's own catalog: in the check, in the gallery, and when its file is wrong."""

import functools
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.driver import needs, planish, save
from tests.test_client import FIRST, SECOND, at, call, field, findings, formatted, gated, screen, text
from toolchain.a2ui.client import Payload, load_messages, npm, play, player
from toolchain.a2ui.client.catalog import COMMON, load_catalog
from toolchain.a2ui.lower import BASIC_CATALOG
from toolchain.base.diagnostics import Refused
from toolchain.preview import renderer

pytestmark = pytest.mark.slow


def ref(name, document="common_types.json"):
    return {"$ref": f"{document}#/$defs/{name}"}


def having(**properties):
    return {"type": "object", "properties": properties, "additionalProperties": False}


# Each component is written in another style.
SHOP = {
    "catalogId": "shop",
    "components": {
        "Text": having(text={"$ref": COMMON + "DynamicString"}),
        "Split": having(left=ref("ComponentId"), right=ref("ComponentId", "")),
        "Shelf": having(groups={"type": "array", "items": ref("group", "catalog.json")}),
        "Box": having(children={"type": "array", "items": {"type": "string"}}),
        "Price": having(
            amount={"oneOf": [{"type": "number"}, {**having(path={"type": "string"}), "required": ["path"]}]},
            content={"type": "string", "pattern": r"^\p{L}+$"},
        ),
        "Stars": {
            "allOf": [
                ref("ComponentCommon"),
                ref("Checkable"),
                {"properties": {"value": ref("DynamicNumber")}},
            ]
        },
        "Buy": {"allOf": [ref("Checkable"), {"properties": {"onBuy": ref("Action")}}]},
    },
    "functions": [
        {"name": "formatString", "returnType": "string", "parameters": having(value=ref("DynamicString"))},
        {"name": "shout", "returnType": "string", "parameters": having(value=ref("DynamicString"))},
    ],
    "$defs": {"group": having(title=ref("DynamicString"), items=ref("ChildList"))},
}


def shop(*components, **data):
    return screen(*components, data=data, catalog="shop")


def made(component, id="root", **properties):
    return {"id": id, "component": component, **properties}


def buy(id="root", **more):
    return made("Buy", id, onBuy={"event": {"name": "buy", "context": {"sku": at("sku")}}}, **more)


def shelf(title="Fruit"):
    return made("Shelf", groups=[{"title": title, "items": {"componentId": "row", "path": "/rows"}}])


def shout(value):
    return {"call": "shout", "args": {"value": value}, "returnType": "string"}


STORE = shop(
    shelf(),
    made("Split", "row", left="name", right="box"),
    text(formatted("${sku}!"), "name"),
    made("Box", "box", children=["price", "buy"]),
    made("Price", "price", amount=at("cost"), content="euro"),
    buy("buy"),
    rows=[{"sku": "fig", "cost": 3}, {"sku": "yam", "cost": 4}],
)
RATED = [{"condition": at("/stars"), "message": "Rate it"}]
CASES = {
    "every style": (STORE, []),
    "another catalog's id": (screen(text("a")), ["error catalog /0/createSurface/catalogId"]),
    "a basic component that it lacks": (shop(made("Divider")), [f"error schema {FIRST}/component"]),
    "unknown property": (shop(made("Price", cost=1)), [f"error schema {FIRST}"]),
    "a pattern of JavaScript's": (shop(made("Price", content="1")), ["error rejected /1/updateComponents"]),
    "dangling slot": (shop(made("Split", left="gone")), [f"error dangling-id {FIRST}/left"]),
    "cycle": (shop(made("Box", children=["root"])), [f"error cycle {FIRST}/children/0"]),
    "dead binding": (shop(made("Price", amount=at("/a"))), [f"error dead-path {FIRST}/amount"]),
    "dead template": (shop(shelf(), text("a", "row")), [f"error dead-path {FIRST}/groups/0/items"]),
    "object as a title": (
        shop(shelf(at("/a")), text("a", "row"), a={}, rows=[]),
        [f"error not-text {FIRST}/groups/0/title"],
    ),
    "lost key": (shop(buy()), [f"error lost-key {FIRST}/onBuy/event/context/sku"]),
    "its own function": (shop(text(shout(at("/a"))), a="x"), []),
    "dead argument": (shop(text(shout(at("/a")))), [f"error dead-path {FIRST}/text"]),
    "enabled by its own input": (
        shop(
            made("Box", children=["a", "b"]),
            buy("a", checks=RATED),
            made("Stars", "b", value=at("/stars")),
            sku="x",
        ),
        [],
    ),
    "enabled by nothing": (
        shop(made("Box", children=["a"]), buy("a", checks=RATED), sku="x", stars=""),
        [f"error never-enabled {SECOND}/checks/0"],
    ),
}


@functools.cache
def outcomes():
    needs("node")
    catalog = load_catalog(save("catalog.json", SHOP), player.find)
    return dict(zip(CASES, play([Payload(case[0]) for case in CASES.values()], catalog=catalog), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_payload_has_exactly_its_findings(name):
    assert findings(outcomes()[name]) == CASES[name][1]


def test_every_row_of_a_custom_list_is_read_and_pressed():
    played = outcomes()["every style"]
    assert played.texts == ["fig!", "yam!"]
    assert [action["context"] for action in played.actions] == [{"sku": "fig"}, {"sku": "yam"}]


@pytest.mark.parametrize(("name", "failing"), [("basic", {"native-grid"}), ("minimal", set())])
def test_the_official_catalogs_pass_their_examples(name, failing):
    needs("node")
    folder = player.find() / "src/v0_9/schemas/catalogs" / name
    payloads = [load_messages(path) for path in sorted(folder.glob("examples/*.json"))]
    played = play(payloads, catalog=load_catalog(folder / "catalog.json", player.find))
    found = [d for each in played for d in each.diagnostics if d.severity == "error" or "enabled" in d.code]
    assert len(payloads) > 5
    assert {Path(d.place.file).stem for d in found} == failing


def basic(pointer):
    return {"$ref": f"{BASIC_CATALOG}#/{pointer}"}


def test_a_catalog_may_refer_to_the_basic_one():
    needs("node")
    components = {
        "Column": {**basic("components/Column"), "description": "Ours"},
        "Text": {**basic("components/Text"), "required": ["variant"]},
        "Badge": {"allOf": [basic("$defs/CatalogComponentCommon")], "properties": {"n": {"type": "number"}}},
    }
    functions = {"formatString": basic("functions/formatString")}
    document = {"catalogId": "shop", "components": components, "functions": functions}
    title = {**text(formatted("${/a}!"), "title"), "variant": "h1"}
    payloads = [
        shop(made("Column", children=["title", "b"]), title, made("Badge", "b", n=1, weight=2), a="x"),
        shop(made("Column", children=["gone"])),
        shop(made("Badge", weight="heavy")),
        shop(text("no variant")),
    ]
    catalog = load_catalog(save("catalog.json", document), player.find)
    played = play(list(map(Payload, payloads)), catalog=catalog)
    assert list(map(findings, played)) == [
        [],
        [f"error dangling-id {FIRST}/children/0"],
        [f"error schema {FIRST}/weight"],
        [f"error schema {FIRST}"],
    ]
    assert played[0].texts == ["x!"]


def with_slot(schema):
    return {"catalogId": "a", "components": {"A": having(slot=schema)}}


SLOT = {"$ref": "#/components/A/properties/slot"}


@pytest.mark.parametrize("pattern", [r"\p{L}", "a{99999999999}", "[[a]"])
def test_a_pattern_that_python_cannot_read_as_it_is_meant_is_left_to_the_client(pattern):
    catalog = load_catalog(save("catalog.json", with_slot({"pattern": pattern})), player.find)
    assert (catalog.document, catalog.checkable) == (with_slot({"pattern": pattern}), with_slot({}))


@pytest.mark.parametrize(
    ("document", "subject", "words"),
    [
        ([], None, 'expected the type "object"'),
        ({"components": {}}, None, "'catalogId' is a required property"),
        ({"catalogId": "a", "components": []}, "/components", 'expected the type "object"'),
        ({**SHOP, "protocolVersion": "1.0"}, "/protocolVersion", "expected one of"),
        (with_slot({"allOf": 5}), "/components/A/properties/slot/allOf", 'expected the type "array"'),
        (with_slot(ref("gone", "")), "/components/A/properties/slot/$ref", "leads to no schema"),
        (with_slot({"$ref": "#/catalogId"}), "/components/A/properties/slot/$ref", "leads to no schema"),
        (
            with_slot({"anyOf": [{}, SLOT]}),
            "/components/A/properties/slot/anyOf/1/$ref",
            "is defined by itself",
        ),
        *(
            (with_slot({keyword: SLOT}), f"/components/A/properties/slot/{keyword}/$ref", "defined by itself")
            for keyword in ("not", "if", "then", "else")
        ),
        (
            with_slot({"dependentSchemas": {"x": SLOT}}),
            "/components/A/properties/slot/dependentSchemas/x/$ref",
            "is defined by itself",
        ),
        (with_slot(ref("slot", "other.json")), "/components/A/properties/slot/$ref", "no `$ref` is fetched"),
        (with_slot(ref("gone", BASIC_CATALOG)), "/components/A/properties/slot/$ref", "basic catalog has no"),
    ],
)
def test_a_bad_catalog_is_refused(document, subject, words):
    save("other.json", {"$defs": {"slot": {}}})
    with pytest.raises(Refused) as refused:
        load_catalog(save("catalog.json", document), player.find)
    (fault,) = refused.value.diagnostics
    assert (fault.code, fault.place.subject) == ("client/bad-catalog", subject)
    assert words in fault.message


def test_the_gallery_draws_a_placeholder_with_its_children():
    needs("npm")
    arguments = (save("m.json", STORE), "--catalog", save("catalog.json", SHOP))
    assert planish("validate", "--client", *arguments).status == 0
    assert planish("preview", *arguments).status == 0
    with chromium() as browser, visit(browser, "preview.html") as page:
        expect(page.locator("legend")).to_have_text(["Shelf", *["Split", "Box", "Price", "Buy"] * 2])
        expect(page.locator(".placeholder dd")).to_have_text(["Fruit", "3", "euro", "4", "euro"])
        expect(page.locator(".placeholder .a2ui-text")).to_have_text(["fig!", "yam!"])
        page.get_by_role("button", name="onBuy").last.click()
        expect(page.locator("#action pre")).to_contain_text('"sku": "yam"')
        expect(page.locator(".fault")).to_have_count(0)


def test_the_gallery_draws_each_example_that_the_check_passes():
    needs("npm")
    paths = sorted(player.find().glob("src/v0_9/schemas/catalogs/basic/examples/*.json"))
    streams = [load_messages(path).messages for path in paths if path.stem != "native-grid"]
    messages = json.loads(json.dumps(streams).replace('"v0.9"', '"v0.9.1"').replace("https://", "data:,"))
    names = [save(f"{number}.json", stream).name for number, stream in enumerate(messages)]
    assert planish("preview", *names).status == 0
    with chromium() as browser, visit(browser, "preview.html") as page:
        for name in names:
            page.get_by_role("link", name=name, exact=True).click()
            expect(page.locator("#name")).to_have_text(name)
            expect(page.locator("a2ui-surface *").first).to_be_attached()
            assert page.locator(".fault").all_inner_texts() == [], name


def test_a_check_on_an_untouched_input_is_no_fault_in_the_gallery():
    needs("npm")
    path = save("m.json", gated(call("email", value=at("/a")), field("/a")))
    assert planish("validate", "--client", path).status == planish("preview", path).status == 0
    with chromium() as browser, visit(browser, "preview.html") as page:
        expect(page.get_by_role("button", name="Go")).to_be_disabled()
        expect(page.locator(".fault")).to_have_count(0)


def test_the_gallery_and_the_check_run_one_client():
    assert npm.requested(renderer.LOCK.read_bytes())[player.PACKAGE] == player.PINNED
