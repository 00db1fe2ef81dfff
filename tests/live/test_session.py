"""What presses, calls and saves do, as the server tells it to a page."""

import json
from pathlib import Path

from tests.driver import edit, planish, save, snapshot
from tests.live.conftest import build_lamp, live
from tests.rehearsal.conftest import LAMP, surface

SURFACE = "surfaces/lamp.surface.json"
RECIPE = "bundles/lamp/bundle.toml"
START = '[[step]]\ninstall = "."\n[[step]]\nopen = "lamp"\n'


def level(preview):
    return preview.models["lamp"]["in_lamp"]["show_level"]


def codes(diagnostics):
    return [diagnostic["code"] for diagnostic in diagnostics]


def faults(news, view="lamp"):
    return codes(news["views"][view]["faults"])


def test_each_outcome_is_told_and_undo_takes_back_a_trap(lamp):
    with live() as preview:
        assert preview.press("say", text="hello") == {
            "title": "say",
            "outcome": "ok",
            "sent": '"hello"',
            "returned": "",
            "reasons": [],
            "events": ["lamp"],
            "log": ["hello"],
        }
        assert level(preview) == "1"
        assert preview.press("say", text=5)["outcome"] == "invalid"
        # The page gets nothing to play, so what was typed stays.
        assert preview.news["views"]["lamp"]["messages"] == []
        assert (preview.call("crash")["outcome"], level(preview)) == ("trap", "0")
        preview.step("undo")
        assert level(preview) == "1"

        preview.call("spoil")
        assert preview.news["views"]["lamp"]["reasons"]
        assert level(preview) == "1"
        preview.step("restart", scenario="")
        assert (preview.news["views"]["lamp"]["reasons"], level(preview)) == ([], "0")

        assert (
            preview.press("\ud800")["outcome"] == preview.press("say", text="\ud800")["outcome"] == "invalid"
        )
        assert preview.call("grow", "1")["returned"] == "1"
        assert preview.call("grow", "-1")["outcome"] == "invalid"
        for verb, body in [
            ("call", {"view": "lamp", "export": "grow", "arguments": ["{"]}),
            ("call", {"view": "lamp", "export": "grow", "arguments": [1]}),
            ("call", {"view": "lamp", "export": "grow", "arguments": ["\ud800"]}),
            ("call", {"view": "lamp", "export": "absent", "arguments": []}),
            ("press", {"view": "absent", "action": {}}),
            ("restart", {"view": "lamp", "scenario": "../other"}),
            ("dance", {}),
        ]:
            assert len(preview.post(verb, **body)) == 1, body


def test_every_kind_of_save_reloads_and_a_broken_one_loses_nothing(lamp):
    with live() as preview:
        preview.press("say", text="a")
        for path in (SURFACE, "goldens/lamp/typical.data.json", RECIPE, "planish.toml"):
            whole = Path(path).read_bytes()
            save(path, whole[:9])
            assert preview.until(lambda news: news["problems"])["problems"][0]["file"] == path
            assert Path(path).read_bytes() == whole[:9]
            assert preview.press("say", text="still running")["outcome"] == "ok"
            save(path, whole)
            preview.until(lambda news: not news["problems"])

        edit(SURFACE, '"Say"', '"Speak"')
        preview.until(lambda news: "Speak" in json.dumps(news["views"]["lamp"]["messages"]))
        assert level(preview) == "5"
        assert planish("check").status == 0

        save("build/lamp.wasm", Path("build/lamp.wasm").read_bytes()[:100])
        assert preview.until(faults)["views"]["lamp"]["plugin"] == RECIPE
        build_lamp(LAMP.replace('level\\":0', 'level\\":2'))
        preview.until(lambda news: not faults(news))
        assert level(preview) == "7"

        edit(RECIPE, '"log:write"', "")
        preview.until(lambda news: news["plugins"][RECIPE]["activity"][-1]["outcome"] == "denied")


def test_a_surface_that_cannot_be_live_says_why_and_keeps_its_cases(lamp):
    save("surfaces/alone.surface.json", surface("alone", "string"))
    Path("build/lamp.wasm").unlink()
    with live() as preview:
        assert (faults(preview.news), faults(preview.news, "alone")) == (
            ["live/not-built"],
            ["live/no-component"],
        )
        assert [(entry["group"], entry["case"]) for entry in preview.entries] == [
            ("alone", "typical"),
            ("lamp", "typical"),
        ]
        build_lamp(LAMP.replace("planish:host/views", "other:host/views"))
        preview.until(lambda news: faults(news) == ["host/no-render"])
        save("bundles/lamp/a.scenario.toml", f'render-export = "draw"\n{START}')
        preview.until(lambda news: news["views"]["lamp"]["plugin"])
        assert level(preview) == "0"
    assert "warning[live/not-built]: the component `build/lamp.wasm` is not built yet" in preview.errors


def test_a_project_that_is_broken_from_the_start_recovers(lamp):
    save(SURFACE, "{")
    with live() as preview:
        assert (len(preview.news["problems"]), preview.news["views"]) == (1, {})
        save(SURFACE, surface("lamp", "string"))
        preview.until(lambda _: preview.models)
        assert preview.news["problems"] == []


def test_scenarios_answer_imports_and_set_the_scene(lamp):
    def answer(number):
        return f'[[import]]\nname = "other:host/meter@1.0.0#read"\nreturns = {number}\n'

    say = '[[step]]\nact = "say"\ncontext = { text = "a" }\n'
    with live() as preview:
        assert "which the host does not provide" in preview.call("measure")["reasons"][0]["message"]
        save("bundles/lamp/a.scenario.toml", answer(7) + START + say + "calls = 9\n" + say)
        save("bundles/lamp/b.scenario.toml", answer(8) + START + say + say)
        preview.until(lambda news: news["plugins"][RECIPE]["scenarios"] == ["a", "b"])
        assert preview.call("measure")["returned"] == "7"

        assert preview.step("restart", scenario="b")["title"] == "Played b (4 steps)"
        assert (level(preview), preview.call("measure")["returned"]) == ("2", "8")
        assert codes(preview.step("restart", scenario="a")["reasons"]) == ["rehearsal/unexpected"]
        assert level(preview) == "1"


def test_a_view_whose_render_traps_costs_the_others_nothing(lamp):
    save("surfaces/bad.surface.json", surface("bad", "string"))
    edit(RECIPE, '["lamp"]', '["lamp", "bad"]')
    # Once the level is above 0, `render` traps for a view whose id is three letters long.
    is_lit = "(i32.gt_u (i32.load8_u (i32.const 49)) (i32.const 48))"
    is_bad = f"(i32.and (i32.eq (local.get 1) (i32.const 3)) {is_lit})"
    render = '(export "render") (param i32 i32) (result i32)'
    build_lamp(LAMP.replace(render, f"{render} (if {is_bad} (then unreachable))"))
    with live() as preview:
        preview.press("say", text="a")
        preview.press("say", text="b")
        assert (level(preview), codes(preview.news["views"]["bad"]["reasons"])) == ("2", ["guest/trap"])


def test_a_kept_case_is_new_holds_no_secret_and_passes_check():
    assert planish("init", ".").status == 0
    path = "surfaces/todo.main.surface.json"
    todo = json.loads(Path(path).read_bytes())
    todo["intents"]["add"]["context"][0]["format"] = "secret"
    assert planish("adopt", save(path, todo)).status == 0
    with live() as preview:
        # The guest repeats the secret in a field that is not one.
        assert preview.press("add", "todo.main", text="hunter2")["sent"] == '"(secret)"'
        before = snapshot("goldens")
        for name in ("typical", "TYPICAL", "../up", "", "a.b"):
            assert [code for code, _ in preview.post("keep", view="todo.main", name=name)] == [
                "live/not-kept"
            ]
        assert snapshot("goldens") == before

        assert preview.post("keep", view="todo.main", name="one") == []
        assert planish("check").status == 0
        kept = json.loads(Path("goldens/todo.main/one.data.json").read_bytes())
        assert kept == {"items": [{"id": 1, "text": "(secret)", "state": "open", "due": None}], "new": {}}
        preview.until(lambda _: "one" in [entry["case"] for entry in preview.entries])
        assert not any(b"hunter2" in content for content in snapshot().values())

        edit("bundles/todo/wit/todo.wit", "add:", "append:")
        assert "add" in preview.until(lambda news: news["problems"])["problems"][0]["message"]


def test_a_surface_from_wit_is_live_before_the_guest_can_render_it():
    assert planish("init", ".").status == 0
    assert planish("new", "todo.admin", "--from-wit", "bundles/todo/wit").status == 0
    with live() as preview:
        view = preview.news["views"]["todo.admin"]
        assert (bool(view["messages"]), bool(view["reasons"])) == (True, True)
        assert preview.press("add", "todo.admin", text="Tea")["outcome"] == "ok"
        assert "Tea" in json.dumps(preview.models["todo.main"])

        edit(
            "bundles/todo/todo.scenario.toml", "[[step]]", 'render-export = "no:such/views#render"\n[[step]]'
        )
        news = preview.until(lambda news: faults(news, "todo.main") == ["host/no-render"])
        assert codes(news["views"]["todo.admin"]["reasons"]) == ["host/no-render"]
        assert preview.press("add", "todo.admin", text="Tea")["outcome"] == "ok"
