import pytest

from tests.driver import edit, planish, report, save
from toolchain.wit.exports import Calls

WIT = """
package a:b@0.1.2;
interface api { record at { line: u32 } open: func(file: string, place: at); }
interface host { log: func(text: string); }
world plugin { export api; import host; }
"""
AT = {"record": [{"name": "line", "type": "u32"}]}


@pytest.mark.parametrize(
    ("call", "types", "code", "reason"),
    [
        ("api@0.1.2#open", ["string", AT], None, None),
        (
            "api@0.1.0#open",
            ["string", AT],
            "compatible-version",
            "`a:b/api@0.1.0#open` is served by the compatible `a:b/api@0.1.2#open`",
        ),
        (
            "api@0.2.0#open",
            ["string", AT],
            "missing-interface",
            "the component exports no interface `a:b/api@0.2.0`",
        ),
        ("api#open", ["string", AT], "missing-interface", "the component exports no interface `a:b/api`"),
        (
            "api@0.1.2-rc.1#open",
            [],
            "missing-interface",
            "the component exports no interface `a:b/api@0.1.2-rc.1`",
        ),
        ("api@0.1.2#opn", [], "missing-function", "`a:b/api@0.1.2` exports no function `opn`"),
        (
            "host@0.1.2#log",
            ["string"],
            "only-imported",
            "the component imports `a:b/host@0.1.2#log`, and does not export it",
        ),
        ("api@0.1.2#open", ["string"], "signature-mismatch", "it passes 1 argument, but `open` takes 2"),
        (
            "api@0.1.2#open",
            [AT, "string"],
            "signature-mismatch",
            "it passes the arguments of `open` in another order",
        ),
        (
            "api@0.1.2#open",
            ["string", "u32"],
            "signature-mismatch",
            "`p1` is `u32`, but `open` takes `record { line: u32 }` there",
        ),
    ],
)
def test_a_call_against_the_exports(call, types, code, reason):
    context = [{"name": f"p{index}", "type": type} for index, type in enumerate(types)]
    intents = {"go": {"label": "Go", "context": context, "call": f"a:b/{call}"}}
    surface = {
        "version": 2,
        "id": "s",
        "title": "T",
        "sections": [{"name": "a", "intents": ["go"]}],
        "intents": intents,
    }
    run = report("validate", save("s.json", surface), "--exports", save("p.wit", WIT))
    assert [(d["code"], d["message"]) for d in run.diagnostics] == (
        [(f"call/{code}", f"view `s`, intent `go`: {reason}")] if code else []
    )
    assert run.status == (code not in (None, "compatible-version"))
    if code == "signature-mismatch":
        help = "change the intent's `context` or the function, so that the two agree"
        assert run.diagnostics[0]["help"] == help
    elif run.status:
        assert (
            run.diagnostics[0]["help"]
            == "the nearest export is `a:b/api@0.1.2#open(file: string, place: record { line: u32 })`"
        )


def test_a_fault_names_the_component_that_may_not_have_been_built_again():
    assert planish("init", ".", "--no-mps").status == 0
    edit("bundles/todo/wit/todo.wit", "example:todo@0.1.0", "example:todo@0.2.0")
    for function in ("add", "set-done"):
        edit("surfaces/todo.main.surface.json", f"@0.1.0#{function}", f"@0.2.0#{function}")
    assert planish("check").status == 0
    note = "note: the exports are those of `todo.wasm`, which must be built again if the WIT has changed\n"
    assert planish("bundle", "pack").stderr.count(note) == 2


def test_the_nearest_of_many_exports_is_found_by_its_name_or_its_place():
    calls = Calls([f"a:b/{api}@2.0.0#{api}-n{number}" for api in ("api", "other") for number in range(500)])
    assert calls.nearest("a:b/api@1.0.0#api-n250") == "a:b/api@2.0.0#api-n250"
    assert calls.nearest("a:b/other@2.0.0#other-n250x") == "a:b/other@2.0.0#other-n250"
    assert Calls([]).nearest("a:b/api#any") is None
