"""Tables, code, links and secrets, as the official renderer draws them in Chromium."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import chromium, visit
from tests.driver import commit, needs, planish, save
from toolchain.preview.secrets import NOTICE

pytestmark = pytest.mark.slow

PAGE = ".planish/preview.html"
CALL = "a:b/c@0.1.0#go"
HOSTS = pytest.mark.parametrize("plain", [False, True], ids=["markdown", "plain"])
SEVERITY = {
    "name": "severity",
    "type": {"enum": ["error", "warning"]},
    "cases": {"error": {"label": "Error", "tone": "bad"}, "warning": {"tone": "warning"}},
}
FINDINGS = {
    "name": "rows",
    "collection": True,
    "table": True,
    "fields": [
        SEVERITY,
        {"name": "message", "role": "title", "type": "string"},
        {"name": "file", "type": "string", "format": "code"},
        {"name": "line", "type": "u32"},
        {"name": "cost", "type": "u32", "unit": "USD", "decimals": 2},
        {"name": "fixable", "role": "hidden", "type": "bool"},
    ],
    "intents": ["open", "fix"],
}
BUTTONS = {
    "open": {"label": "Open", "context": [{"name": "line", "type": "u32"}], "call": CALL},
    "fix": {"label": "Apply fix", "when": "rows.fixable", "call": CALL},
}
# The left and right edge of each cell in each line that has six.
EDGES = """lines => lines.map(line => [...line.children].map(cell => {
    const box = (cell.querySelector(":scope > .a2ui-text") ?? cell).getBoundingClientRect();
    return [Math.round(box.left), Math.round(box.right)];
})).filter(cells => cells.length == 6)"""


@pytest.fixture(scope="module")
def browser():
    needs("npm")
    with chromium() as browser:
        yield browser


def write(section, rows, intents=None, *, plain=False):
    save("planish.toml", f"models = false\nbundles = false\nplain-text = {json.dumps(plain)}")
    surface = {"version": 2, "id": "s", "title": "S", "sections": [section], "intents": intents or {}}
    save("surfaces/s.surface.json", surface)
    save("goldens/s/typical.data.json", {"rows": rows})


def preview(*arguments):
    run = planish("preview", *arguments)
    assert run.status == 0, run.stderr


def preview_values(format, values, *, plain=False):
    field = {"name": "x", "type": "string", "format": format}
    write({"name": "rows", "collection": True, "fields": [field]}, [{"x": x} for x in values], plain=plain)
    preview()


def findings(count):
    return [
        {
            "severity": "warning" if line % 2 else "error",
            "message": "The result of connect is never checked" if line % 3 else "Unused import",
            "file": "src/net/client.rs",
            "line": line,
            "cost": line * 123450,
            "fixable": line % 2 == 0,
        }
        for line in range(count)
    ]


def remove_theme(page):
    """Leave the renderer's own styles alone on the page, as in a host that adds none."""
    expect(page.locator(".a2ui-text").first).to_be_visible()
    page.locator("a2ui-surface").evaluate(
        """({ shadowRoot: root }) => {
            const isTheme = (sheet) => [...sheet.cssRules].some((rule) => rule.selectorText == ".bad");
            if (!root.adoptedStyleSheets.some(isTheme)) throw new Error("no theme was found");
            root.adoptedStyleSheets = root.adoptedStyleSheets.filter((sheet) => !isTheme(sheet));
            document.querySelector("head style").remove();
        }"""
    )


def test_300_findings_take_under_15000_pixels(browser):
    write(FINDINGS, findings(300), BUTTONS)
    preview()
    with visit(browser, PAGE) as page:
        expect(page.locator(".frame p > code")).to_have_count(300, timeout=60_000)
        assert 300 * 20 < page.locator(".frame").bounding_box()["height"] < 15_000
        page.locator(".a2ui-button", has_text="Open").last.click()
        assert json.loads(page.locator("#action pre").inner_text())["action"]["context"] == {"line": 299}


def test_every_number_stands_at_the_right_of_its_column():
    write(FINDINGS, findings(1), BUTTONS)
    assert planish("build").status == 0
    components = json.loads(Path("goldens/s/typical.a2ui.json").read_bytes())[1]["updateComponents"][
        "components"
    ]
    right = [each["children"][0] for each in components if each.get("justify") == "end"]
    assert right == [f"field.rows.{name}.{part}" for part in ("label", "value") for name in ("line", "cost")]


@HOSTS
def test_columns_line_up_with_or_without_the_theme(browser, plain):
    notes = {"name": "notes", "collection": True, "fields": [{"name": "text", "type": "string"}]}
    rows = [row | {"notes": [{"text": "Seen"}] * row["line"]} for row in findings(3)]
    write(FINDINGS | {"sections": [notes]}, rows, BUTTONS, plain=plain)
    preview()
    with visit(browser, PAGE) as page:
        expect(page.locator(".frame")).to_contain_text("2,469.00 USD")
        expect(page.locator(".frame").get_by_text("✘ Error")).to_have_count(2)
        for restyle in (lambda _: None, remove_theme):
            restyle(page)
            headings, *lines = page.locator("a2ui-basic-row").evaluate_all(EDGES)
            assert lines == [headings] * 3


def test_a_wide_table_scrolls_on_a_phone(browser):
    write(FINDINGS, findings(2), BUTTONS)
    preview()
    with visit(browser, PAGE, width=390) as page:
        page.locator(".a2ui-button", has_text="Apply fix").click()
        expect(page.locator("#action pre")).to_contain_text('"fix"')
        assert page.locator(".frame").evaluate("frame => frame.scrollWidth <= frame.clientWidth")


def test_code_is_the_command_in_a_host_with_no_theme(browser):
    commands = ["ls -l *.py", "echo `id`", "  a  b\tc  ", "\na\n\n```\n<b>&amp;\\\n", "` `"]
    preview_values("code", commands)
    with visit(browser, PAGE) as page:
        code = page.locator(".frame code")
        expect(code).to_have_count(len(commands))
        remove_theme(page)
        assert [text.removesuffix("\n") for text in code.all_inner_texts()] == commands


def test_plain_code_keeps_its_spaces_in_a_host_with_no_theme(browser):
    preview_values("code", ["  a  b\tc \n\nd"], plain=True)
    with visit(browser, PAGE) as page:
        remove_theme(page)
        lines = page.locator("a2ui-basic-row a2ui-basic-column .a2ui-text").all_inner_texts()
    assert [line.replace("\xa0", " ") for line in lines] == ["  a  b⇥c ", " ", "d"]


@HOSTS
def test_a_confirmation_shows_its_rows_command_exactly(browser, plain):
    field = {"name": "command", "role": "title", "type": "string", "format": "code"}
    section = {"name": "rows", "collection": True, "fields": [field], "intents": ["allow"]}
    intent = {"label": "Allow", "confirm": "Run it?", "call": CALL}
    write(section, [{"command": "rm  *a*"}], {"allow": intent}, plain=plain)
    preview()
    with visit(browser, PAGE) as page:
        page.locator(".a2ui-button", has_text="Allow…").click()
        expect(page.get_by_text("Run it?", exact=True)).to_be_visible()
        remove_theme(page)
        texts = page.locator(".a2ui-text", has_text="rm").all_inner_texts()
    assert [text.replace("\xa0", " ").rstrip("\n") for text in texts] == ["rm  *a*"] * 2


def test_right_to_left_arguments_keep_their_places(browser):
    preview_values("code", ["cp א ב 1"])
    with visit(browser, PAGE) as page:
        lefts = page.locator(".frame code").evaluate(
            """({ firstChild: text }) => [..."pאב1"].map((letter) => {
                const range = new Range();
                range.setStart(text, text.data.indexOf(letter));
                range.setEnd(text, text.data.indexOf(letter) + 1);
                return range.getBoundingClientRect().left;
            })"""
        )
    assert lefts == sorted(set(lefts))


@HOSTS
def test_text_keeps_its_blank_lines_in_a_host_with_no_theme(browser, plain):
    preview_values("multiline", ["a\nb\nc\nd\ne", "\na\n\n\nb", "a"], plain=plain)
    with visit(browser, PAGE) as page:
        expect(page.locator(".a2ui-card p")).to_have_count(0 if plain else 3)
        remove_theme(page)
        full, spaced, short = (card.bounding_box()["height"] for card in page.locator(".a2ui-card").all())
    assert full == spaced > short


def test_only_a_web_address_opens(browser):
    address = "https://example.invalid/a_b_?c=(1)&d"
    scripts = ["javascript:document.title='ran'", "JaVa\nScript:document.title='ran'", "[a](javascript:b())"]
    preview_values("url", [*scripts, address])
    with visit(browser, PAGE) as page:
        page.context.route(address, lambda route: route.fulfill(body="opened"))
        values = page.locator(".a2ui-card p")
        expect(values).to_have_text([*scripts, address])
        expect(page.locator(".frame a")).to_have_text([address])
        for value in values.all()[:-1]:
            value.click(position={"x": 5, "y": 10})
        assert (page.title(), page.context.pages) == (f"s · {Path.cwd().name}", [page])
        with page.expect_popup() as popup:
            page.locator(".frame a").click()
        expect(popup.value).to_have_url(address)
        expect(page.locator("#action pre")).to_have_count(0)


@HOSTS
def test_a_secret_appears_nowhere_on_the_page(browser, plain):
    fields = [
        {"name": "name", "role": "title", "type": "string"},
        {"name": "token", "type": "string", "format": "secret"},
        {"name": "spares", "type": {"list": {"option": "string"}}, "format": "secret"},
    ]
    context = [{"name": "new", "type": "string", "input": True, "format": "secret"}]
    section = {"name": "rows", "collection": True, "fields": fields, "intents": ["set"]}
    intents = {"set": {"label": "Replace", "context": context, "call": CALL}}
    write(section, [{"name": "Main", "token": "hunter2", "spares": ["hunter2"]}], intents, plain=plain)
    assert planish("build").status == 0
    preview()
    for path in (PAGE, "goldens/s/typical.a2ui.json"):
        assert b"hunter2" not in Path(path).read_bytes()
    with visit(browser, PAGE) as page:
        expect(page.locator(".frame").get_by_text("••••••••")).to_have_count(2)
        page.locator("input[type=password]").fill("hunter2")
        page.locator(".a2ui-button").click()
        expect(page.locator("#action pre")).to_contain_text('"new": "••••••••"')
        expect(page.get_by_text("hunter2")).to_have_count(0)
        assert "hunter2" not in page.content()


def test_an_old_golden_that_shows_a_secret_is_left_out(browser):
    def build(label, **keys):
        field = {"name": "token", "label": label, "type": "string", **keys}
        write({"name": "rows", "fields": [field]}, {"token": "_hunter2*"})
        assert planish("build").status == 0

    build("Token")
    commit()
    build("Token", format="secret")
    preview("--against", "main")
    assert b"hunter2" not in Path(PAGE).read_bytes()
    with visit(browser, PAGE, "#s") as page:
        expect(page.locator(".frame")).to_contain_text([NOTICE, "••••••••"])
    commit()
    build("Key", format="secret")
    preview("--against", "main")
    assert NOTICE.encode() not in Path(PAGE).read_bytes()


def test_tables_at_the_limit_of_depth_are_drawn():
    needs("npm")
    context = [{"name": name, "type": {"option": "bool"}, "input": True} for name in "abc"]
    fields = [{"name": "lines", "type": {"list": "string"}, "format": "code"}]
    section = {"name": "rows", "collection": True, "table": True, "fields": fields, "intents": ["go"]}
    row = {"lines": ["a"]}
    for level in range(11):
        row = {section["name"]: [row]}
        section = {"name": f"s{level}", "collection": True, "table": True, "sections": [section]}
    intent = {"label": "Go", "when": "rows.lines", "confirm": "Sure?", "context": context, "call": CALL}
    write(section, [], {"go": intent}, plain=True)
    save("goldens/s/typical.data.json", {section["name"]: [row]})
    assert planish("build").status == 0
    run = planish("check", "--client")
    assert run.status == 0, run.stderr


def test_the_contract_shows_every_key(browser):
    size = {"name": "size", "type": "u32", "initial": "rows.line", "input": True, "min": 0, "max": 9}
    intent = {"label": "Go", "confirm": "<b>Sure?", "when": "rows.severity", "is": ["error"], "call": CALL}
    write(FINDINGS | {"intents": ["go"]}, [], {"go": intent | {"context": [size]}})
    preview()
    with visit(browser, PAGE) as page:
        expect(page.locator("#contract h3 .note")).to_have_text(["when rows.severity is error", "table"])
        expect(page.locator("#contract .key")).to_have_text(
            [
                *("confirm <b>Sure?", "min 0", "max 9", "initial rows.line"),
                *("error: ✘ Error", "warning: ⚠ warning", "format code", "unit USD", "decimals 2"),
            ]
        )
