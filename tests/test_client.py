"""Payloads in the real client: what it shows and sends, and each fault that it would swallow."""

import functools
import itertools
import shutil
from pathlib import Path

import pytest

from tests.driver import needs, save, slow
from toolchain.a2ui.client import Payload, load_messages, play, player
from toolchain.a2ui.client.player import PINNED
from toolchain.a2ui.client.stream import OUTDATED_CATALOG
from toolchain.a2ui.lower import BASIC_CATALOG
from toolchain.base.diagnostics import CannotRun

OLDEST = "0.9.2"
VERSIONS = [OLDEST, "0.10.7", "0.12.0", PINNED]


@pytest.fixture(autouse=True)
def _node():
    needs("node")


def message(kind, surface="s", **body):
    return {"version": "v0.9", kind: {"surfaceId": surface, **body}}


def screen(*components, data=None, catalog=BASIC_CATALOG, surface="s"):
    return [
        message("createSurface", surface, catalogId=catalog),
        message("updateComponents", surface, components=list(components)),
        message("updateDataModel", surface, path="/", value=data or {}),
    ]


def at(path):
    return {"path": path}


def text(value, id="root"):
    return {"id": id, "component": "Text", "text": value}


def column(children, id="root"):
    return {"id": id, "component": "Column", "children": children}


def rows(path="/rows"):
    return column({"componentId": "row", "path": path})


def button(context=None, id="root", **more):
    action = {"event": {"name": "go", "context": context or {}}}
    return {"id": id, "component": "Button", "child": "label", "action": action, **more}, text("Go", "label")


def field(path, **more):
    return {"id": "field", "component": "TextField", "label": "Field", "value": at(path), **more}


def matches(value, pattern):
    condition = {"call": "regex", "args": {"value": value, "pattern": pattern}, "returnType": "boolean"}
    return [{"condition": condition, "message": "No match"}]


def formatted(template):
    return {"call": "formatString", "args": {"value": template}, "returnType": "string"}


def call(name, **args):
    return {"call": name, "args": args, "returnType": "boolean"}


def gated(condition, control, **data):
    """Make a screen with one control, and a button with one check."""
    checks = [{"condition": condition, "message": "Not yet"}]
    return screen(*button(id="go", checks=checks), control, column(["field", "go"]), data=data)


def control(component, **more):
    return {"id": "field", "component": component, "value": at("/a"), **more}


def versioned(version):
    return [{**each, "version": version} for each in PLAIN]


BOX = control("CheckBox", label="Box")
SLIDER = control("Slider", max=10)
PICKER = {"id": "root", "component": "ChoicePicker", "options": [{"label": "A", "value": "a"}], "value": []}
OPEN = {"functionCall": {"call": "openUrl", "args": {"url": "https://example.com"}, "returnType": "void"}}
FIRST, SECOND = "/1/updateComponents/components/0", "/1/updateComponents/components/1"
CONTEXT = f"{FIRST}/action/event/context"
PLAIN = screen(text("a"))
NEVER = f"never-enabled {FIRST}/checks/0"
USER = {"user": {"name": "Ann"}}

# Each case has its messages and its findings: on every client, or on the oldest and on the latest.
CASES = {
    "no messages": ([], ["error no-surface None"]),
    "no array": (5, ["error schema None"]),
    "v0.9.1": (versioned("v0.9.1"), ["error rejected /0/createSurface"], []),
    "a later version": (versioned("v1.0"), ["error version /0"]),
    "a version that is no string": (versioned([]), ["error version /0"]),
    "v0.8": ([{"surfaceUpdate": {}}, {"beginRendering": {}}], ["error version /0"]),
    "no message": ([5], ["error schema /0"]),
    "unknown property": (screen({**text("a"), "colour": "red"}), [f"error schema {FIRST}"]),
    "unknown component": (screen({"id": "root", "component": "Txt"}), [f"error schema {FIRST}/component"]),
    "null in a context": (screen(*button({"a": None})), [f"error schema {CONTEXT}/a"]),
    "never created": (PLAIN[1:], ["error no-surface /0/updateComponents/surfaceId"]),
    "created twice": ([PLAIN[0], *PLAIN], ["error surface-exists /1/createSurface"]),
    "no root": (screen(text("a", "top")), ["error no-root /0/createSurface"]),
    "no components": (PLAIN[:1], ["error no-root /0/createSurface"]),
    "dangling id": (screen(column(["gone"])), [f"error dangling-id {FIRST}/children/0"]),
    "dangling id in an empty list": (
        screen(rows(), data={"rows": []}),
        [f"error dangling-id {FIRST}/children/componentId"],
    ),
    "cycle": (screen(column(["a"]), column(["root"], "a")), [f"error cycle {SECOND}/children/0"]),
    "duplicate id": (screen(text("a"), text("b")), [f"error duplicate-id {SECOND}/id"]),
    "orphan": (screen(text("a"), text("b", "lost")), [], ["warning strict /1"]),
    "dead path": (screen(text(at("/a"))), [f"error dead-path {FIRST}/text"]),
    "dead path in a format": (screen(text(formatted("${/a}"))), [f"error dead-path {FIRST}/text"]),
    "dotted path": (screen(text(formatted("${user.name}")), data=USER), [f"error dead-path {FIRST}/text"]),
    "dead path in a call in a format": (
        screen(text(formatted("${formatNumber(value: /nope)}"))),
        [f"error dead-path {FIRST}/text"],
    ),
    "dead path in a context's format": (
        screen(*button({"a": formatted("${/user.name}")}), data=USER),
        [f"error dead-path {CONTEXT}/a"],
    ),
    "escaped format": (screen(text(formatted(r"\${/a} ${'b'} ${/user/name}")), data=USER), []),
    "object as an image": (
        screen({"id": "root", "component": "Image", "url": at("/user")}, data=USER),
        [f"error not-text {FIRST}/url"],
    ),
    "object in a field": (screen(field("/user", id="root"), data=USER), [f"error not-text {FIRST}/value"]),
    "object in a box": (screen(BOX | {"id": "root"}, data={"a": {}}), [f"error wrong-type {FIRST}/value"]),
    "objects in a picker": (
        screen(PICKER | {"value": at("/a")}, data={"a": [{}]}),
        [f"error wrong-type {FIRST}/value"],
    ),
    "check on its field": (gated(call("required", value=at("/a")), field("/a"), a=""), []),
    "check on its box": (gated(at("/a"), BOX, a=False), []),
    "check on another field": (
        gated(call("required", value=at("/b")), field("/a"), a="", b=""),
        [f"error {NEVER}"],
    ),
    "check on another box": (gated(at("/b"), BOX, a=False, b=False), [f"error {NEVER}"]),
    "check on the host's flag": (gated(at("/b"), field("/a"), a="", b=False), [f"warning {NEVER}"]),
    "one of two demands on another field": (
        gated(
            call("and", values=[call("required", value=at(p)) for p in ("/a", "/b")]), field("/a"), a="", b=""
        ),
        [],
        [f"error {NEVER}"],
    ),
    "constant check": (gated(False, field("/a"), a=""), [], [f"error {NEVER}"]),
    "crossed bounds": (
        gated(call("length", value=at("/a"), min=5, max=2), field("/a"), a=""),
        [f"error {NEVER}"],
    ),
    "bound within a slider": (gated(call("numeric", value=at("/a"), min=4, max=5), SLIDER, a=0), []),
    "bound beyond a slider": (
        gated(call("numeric", value=at("/a"), min=50), SLIDER, a=0),
        [f"error {NEVER}"],
    ),
    "button that some rows disable": (
        screen(rows(), *button(id="row", checks=matches(at("."), "x")), data={"rows": ["", "x"]}),
        [],
    ),
    "dead template path": (screen(rows(), text("a", "row")), [f"error dead-path {FIRST}/children"]),
    "absolute path in a row": (
        screen(rows(), text(at("/a"), "row"), data={"rows": [{"a": "x"}]}),
        [f"error dead-path {SECOND}/text"],
    ),
    "path that some rows lack": (
        screen(rows(), text(at("a"), "row"), data={"rows": [{"a": "x"}, {}]}),
        [f"warning dead-path {SECOND}/text"],
    ),
    "dead path on a deleted surface": (
        [*screen(text(at("/a"))), message("deleteSurface")],
        [f"error dead-path {FIRST}/text"],
    ),
    "object as text": (screen(text(at("/a")), data={"a": {"b": 1}}), [f"error not-text {FIRST}/text"]),
    "object as rows": (
        screen(rows(), text("a", "row"), data={"rows": {}}),
        [f"error not-a-list {FIRST}/children"],
    ),
    "too many rows": (
        screen(rows(), {"id": "row", "component": "Divider"}, data={"rows": [0] * 10_001}),
        [f"warning dropped-rows {FIRST}/children"],
        [f"error dropped-rows {FIRST}/children"],
    ),
    "empty template path": (
        screen(rows(), column({"componentId": "a", "path": ""}, "row"), text("a", "a"), data={"rows": [[1]]}),
        [f"error dropped-rows {SECOND}/children"],
    ),
    "lost key": (screen(*button({"a": at("/a")})), [f"error lost-key {CONTEXT}/a"]),
    "lost key on a disabled button": (
        screen(*button({"a": at("/a")}, checks=matches("x", "y"))),
        [f"error lost-key {CONTEXT}/a", f"error never-enabled {FIRST}/checks/0"],
    ),
    "unseeded input": (
        screen(*button({"a": at("/a")}, "go"), field("/a"), column(["field", "go"])),
        [f"warning lost-key {CONTEXT}/a"],
    ),
    "context key named path": (
        screen(*button({"path": at("/a")}), data={"a": "x"}),
        [f"warning reserved-key {CONTEXT}/path", f"error dead-button {FIRST}/action"],
        [f"warning reserved-key {CONTEXT}/path"],
    ),
    "context key named call": (
        screen(*button({"call": "x"})),
        [f"warning reserved-key {CONTEXT}/call", f"error dead-button {FIRST}/action"],
        [f"warning reserved-key {CONTEXT}/call", "error rejected /1/updateComponents"],
    ),
    "data key named path": (
        screen(text("a"), data={"path": "~/x"}),
        ["warning reserved-key /2/updateDataModel/value/path"],
        ["warning reserved-key /2/updateDataModel/value/path", "error rejected /2/updateDataModel"],
    ),
    "bad pattern": (
        screen(*button(checks=matches("x", "("))),
        [f"error bad-regex {FIRST}/checks/0/condition/args/pattern"],
    ),
    "long pattern": (
        screen(*button(checks=matches("x" * 300, "x" * 300))),
        [],
        [f"error bad-regex {FIRST}/checks/0/condition/args/pattern"],
    ),
    "failing function": (screen(text(formatted("${nothing()}"))), [f"error expression {FIRST}"]),
    "binding through a prototype": (
        screen(text(at("/constructor"))),
        [f"error forbidden-path {FIRST}/text/path"],
    ),
    "update through a prototype": (
        [*PLAIN, message("updateDataModel", path="/__proto__/a", value=1)],
        ["error forbidden-path /3/updateDataModel/path"],
    ),
    "outdated catalog": (
        screen(text("a"), catalog=OUTDATED_CATALOG),
        [],
        ["error catalog /0/createSurface/catalogId"],
    ),
    "custom catalog": (screen(text("a"), catalog="mine"), ["warning catalog /0/createSurface/catalogId"]),
    "accidental bullet": (screen(text("* tax included")), [f"warning markdown {FIRST}/text"]),
    "picker on two surfaces": (
        screen(PICKER) + screen(PICKER, surface="t"),
        ["warning shared-picker /4/updateComponents/components/0/id"],
    ),
    "a real list": (screen(text("- a\n- b")), []),
    "null is a value": (screen(*button({"a": at("/a")}), data={"a": None}), []),
    "a link": (screen(*button(action=OPEN)), []),
    "deleted and created again": ([*PLAIN, message("deleteSurface"), *PLAIN], []),
    "sent in parts": (
        [*screen(column(["a"])), message("updateComponents", components=[text("a", "a")])],
        [],
        ["warning strict /1"],
    ),
}


@functools.cache
def outcomes(version):
    played = play([Payload(case[0]) for case in CASES.values()], version=version)
    return dict(zip(CASES, played, strict=True))


def findings(played):
    return [f"{d.severity} {d.code.removeprefix('client/')} {d.place.subject}" for d in played.diagnostics]


@pytest.mark.parametrize("version", [OLDEST, PINNED])
@pytest.mark.parametrize("name", CASES)
def test_a_payload_has_exactly_its_findings(name, version):
    assert findings(outcomes(version)[name]) == CASES[name][1 if version == OLDEST else -1]


def test_a_finding_names_the_cause_and_the_way_out():
    (slash,) = outcomes(PINNED)["absolute path in a row"].diagnostics
    assert slash.message == "`row` reads `/a`, where the data model has nothing"
    assert slash.help == "write `a`: in a template, only a path with no leading slash starts at the row"
    (dotted,) = outcomes(PINNED)["dotted path"].diagnostics
    assert dotted.help == "write `user/name`: the steps of a path are joined by `/`"
    (never,) = outcomes(PINNED)["check on another field"].diagnostics
    assert never.message == "no input can enable `go`: its check reads `/b`, which no input writes"
    assert outcomes(PINNED)["unknown component"].diagnostics[0].help == "did you mean `Text`?"


@pytest.mark.parametrize("version", VERSIONS)
def test_every_row_is_read_filled_and_pressed(version):
    messages = screen(
        rows(),
        column(["name", "field", "go"], "row"),
        text(at("id"), "name"),
        field("n"),
        *button({"id": at("id"), "n": at("n")}, "go", checks=matches(at("n"), "^-?[0-9]+$")),
        data={"rows": [{"id": "a", "n": ""}, {"id": "b", "n": "1"}]},
    )
    filled, bare = play([Payload(messages, fill={"field": "-5"}), Payload(messages)], version=version)
    assert filled.diagnostics == bare.diagnostics == []
    assert filled.texts == ["a", "Go", "b", "Go"]
    assert [action["context"] for action in filled.actions] == [
        {"id": "a", "n": "-5"},
        {"id": "b", "n": "-5"},
    ]
    assert [action["context"] for action in bare.actions] == [{"id": "b", "n": "1"}]
    assert (filled.disabled, bare.disabled) == ([], ["go"])


@pytest.mark.parametrize("version", [OLDEST, PINNED])
def test_the_hosts_settings_are_heeded(version):
    payloads = [Payload(screen(text("-"), catalog=name)) for name in ("mine", BASIC_CATALOG)]
    same, other = play(payloads, version=version, catalog_id="mine", markdown=False)
    assert (findings(same), same.texts) == ([], ["-"])
    assert findings(other) == ["error catalog /0/createSurface/catalogId"]


@pytest.mark.parametrize("version", [OLDEST, *slow(*VERSIONS[1:-1]), PINNED])
def test_the_clients_own_examples_have_no_error(version):
    paths = sorted((player.find() / "src/v0_9/schemas/catalogs/basic/examples").glob("*.json"))
    played = play([load_messages(path) for path in paths], version=version)
    failed = {Path(d.place.file).stem for each in played for d in each.diagnostics if d.severity == "error"}
    assert len(paths) > 40
    # That one has components from outside the basic catalog.
    assert failed == {"native-grid"}


def test_a_surface_that_doubles_at_each_level_is_refused():
    ids = ["root", *(f"level{number}" for number in range(40))]
    levels = [column([inner, inner], outer) for outer, inner in itertools.pairwise(ids)]
    (played,) = play([Payload(screen(*levels, text("a", ids[-1])))], max_instances=2_000)
    found = [(diagnostic.code, diagnostic.message) for diagnostic in played.diagnostics]
    assert ("client/too-large", "the surface draws more than 2,000 components") in found


def test_without_node_nothing_passes(monkeypatch):
    player.find()
    monkeypatch.setenv("PATH", "")
    with pytest.raises(CannotRun) as stopped:
        play([Payload(PLAIN)])
    assert stopped.value.diagnostic.code == "client/no-node"


@pytest.fixture
def own_copy(tmp_path):
    shutil.copytree(player.find(version=OLDEST).parent.parent, tmp_path / "node_modules")
    return tmp_path / "node_modules" / player.PACKAGE


def test_the_projects_own_copy_comes_first(own_copy):
    payloads = [Payload(CASES["outdated catalog"][0])]
    assert findings(play(payloads, Path("plugins/one"))[0]) == []
    assert findings(play(payloads)[0]) == ["error catalog /0/createSurface/catalogId"]


@pytest.mark.parametrize("source", ["throw new Error('broken')", "process.exit(0)", "for (;;);"])
def test_a_client_that_crashes_or_hangs_is_no_pass(own_copy, monkeypatch, source):
    monkeypatch.setattr(player, "PATIENCE_SECONDS", 1)
    save(own_copy / "src/v0_9/index.js", source)
    with pytest.raises(CannotRun) as stopped:
        play([Payload(PLAIN)], Path())
    assert stopped.value.diagnostic.code == "client/crashed"


def test_a_copy_without_schemas_is_not_passed_over():
    save(f"node_modules/{player.PACKAGE}/package.json", {})
    with pytest.raises(CannotRun) as stopped:
        play([Payload(PLAIN)], Path())
    assert stopped.value.diagnostic.code == "client/unusable"
