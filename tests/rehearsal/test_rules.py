"""The host's rules, each as a scenario, and what happens when a scenario is wrong."""

import json
import shutil
import tomllib
from pathlib import Path

import jsonschema
import pytest

from tests.driver import REPOSITORY, edit, planish, report, save, snapshot
from tests.rehearsal.conftest import HERE, LAMP, bundle, rehearse, surface

pytestmark = pytest.mark.usefixtures("lamp")

SCENARIOS = sorted((HERE / "scenarios").iterdir())
OPEN, SAY = 'open = "lamp"', 'act = "say"\ncontext.text = "hi"'


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.name.partition(".")[0])
def test_a_rule_holds(path):
    bundle("altered")
    edit("altered/surfaces/lamp.surface.json", "Lamp", "Limp")
    bundle("stillborn", LAMP.replace("(func $start)", "(func $start (drop (call $read)))"))
    bundle("unsound", LAMP.replace("(func $start)", "(func $start drop)"))
    bundle("stranger", id="example.stranger")
    bundle("powerless", permissions=())
    run = report("rehearse", shutil.copy(path, "."))
    assert (run.diagnostics, run.json["scenarios"]) == ([], [{"file": path.name, "ok": True}])


@pytest.mark.parametrize(
    ("step", "line", "expected", "observed"),
    [
        (f'{SAY}\nexpect = "denied"', 9, "`denied`", "`ok`"),
        ('call = "crash"', 6, "`ok`", "`trap`"),
        ('act = "say"\nexpect = "invalid"\nreason = "rain"', 9, '"rain"', "action/missing-key: "),
        (f"{SAY}\nevents = []", 9, "[]", '["lamp"]'),
        (f'{SAY}\nlog = ["ho"]', 9, '"ho"', '"hi"'),
        (f"{SAY}\ncalls = 0", 9, "0", "1"),
        ('call = "grow"\nargs = [0]\nreturns = true', 9, "true", "1"),
        ('call = "grow"\nargs = [0]\nreturns = {}', 9, "null", "1"),
        ('call = "crash"\nexpect = "trap"\nreturns = {}', 9, "null", "no value"),
        ('render = "lamp"\ndata.lamp.level = 3', 8, "3", "0"),
        ('render = "lamp"\ndata.lamp.lever = {}', 8, '{"lever": null}', '{"level": 0}'),
        ('render = "lamp"\ndata.lamp = {}', 8, "null", '{"level": 0}'),
    ],
)
def test_a_surprise_fails_and_ends_the_scenario(step, line, expected, observed):
    run = rehearse(OPEN, step, 'call = "crash"')
    (found,) = run.diagnostics
    assert (run.status, found["code"], found["file"]) == (1, "rehearsal/unexpected", "a.scenario.toml")
    assert (found["line"], found["expected"], found["observed"][: len(observed)]) == (
        line,
        expected,
        observed,
    )


@pytest.mark.parametrize(
    ("top", "step", "message"),
    [
        ("", 'opne = "lamp"', "`opne` is not a key of the step"),
        ("", f'{OPEN}\nrender = "lamp"', "a step does one thing, and this has `open`, `render`"),
        ("", f"{OPEN}\ndata.a = 1", "`data` is not a key of the `open` step"),
        ("", f'{OPEN}\nexpect = "fine"', "`fine` is not an outcome"),
        ("", f'{OPEN}\nreason = "x"', "the outcome `ok` has no `reason`"),
        ("", f"{OPEN}\ncalls = true", "expected a whole number from 0 to 1,000,000, found `true`"),
        ("", f"{OPEN}\ncalls = 2020-01-01", "expected a whole number"),
        ("", "open = [1]", "expected a string, found an array"),
        ("", SAY, "no view is open"),
        ("", f'{OPEN}\n[[step]]\nrender = "lump"', "no earlier step opens `lump`"),
        ("", f'{OPEN}\n[[step]]\nrender = "lamp"\ndata = {{}}', "an empty `data` would compare nothing"),
        ("", f'{OPEN}\n[[step]]\nrender = "lamp"\nkeep = "../x"', "`../x` is not the name of a case"),
        ("", 'call = "grow"\nargs = [nan]', "JSON has no value like `nan`"),
        ("", 'replace = "nowhere"\nexpect = "refused"', "`nowhere` does not exist"),
        ("seconds = 0", OPEN, "expected a number from 0.001 to 3,600"),
        ('import = [{ name = "other:host/meter@1.0.0#read", returns = 256 }]', OPEN, "expected `u8`, found"),
        ('import = [{ name = "other:host/meter#read", returns = 1 }]', OPEN, "no component imports `other:"),
    ],
)
def test_a_mistake_in_a_scenario_has_a_line(top, step, message):
    (found,) = rehearse(step, top=top).diagnostics
    assert found["message"].startswith(message)
    assert (found["file"], found["line"] == 1) == ("a.scenario.toml", bool(top))


def test_a_scenario_without_steps_fails():
    for text in ("", "step = []"):
        assert report("rehearse", save("a.toml", text)).codes == ["scenario/invalid"]


def test_a_case_is_kept_once_and_never_overwritten():
    save("planish.toml", "")
    keep, case = 'render = "lamp"\nkeep = "dark"', Path("goldens/lamp/dark.data.json")
    assert rehearse(OPEN, f"{keep}\ndata.lamp.level = 1").codes == ["rehearsal/unexpected"]
    assert not case.exists()
    run = rehearse(OPEN, keep)
    assert (run.status, run.codes, case.exists()) == (1, ["rehearsal/no-case"], False)
    assert report(*run.diagnostics[0]["fixes"][0]["argv"][1:]).codes == ["rehearsal/case-kept"]
    assert json.loads(case.read_bytes()) == {"lamp": {"level": 0}}
    save(case, text := '{ "lamp": { "level": 0.0 } }')
    assert rehearse(OPEN, keep).codes == []
    message = "the view's data differs from `goldens/lamp/dark.data.json` at `/lamp/level`"
    assert rehearse(OPEN, SAY, keep).errors == [("rehearsal/case-differs", message)]
    assert case.read_text() == text


def test_a_project_s_scenarios_are_found_and_its_source_is_packed_aside():
    save("planish.toml", "models = false\n")
    save("surfaces/lamp.surface.json", surface("lamp", "string"))
    assert planish("build").status == 0
    component = 'id = "lamp"\ndriver = "wasm-component"\nentry = "lamp.wasm"\nviews = ["lamp"]'
    resource = 'path = "lamp.wasm"\nfrom = "../../lamp/lamp.wasm"\nkind = "wasm"'
    recipe = f'id = "lamp"\nversion = "1.0.0"\n[[component]]\n{component}\n[[resource]]\n{resource}'
    save("bundles/lamp/bundle.toml", recipe)
    assert report("rehearse").codes == ["project/no-scenarios"]
    save("bundles/lamp/a.scenario.toml", f"[[step]]\n{OPEN}")
    save("bundles/lamp/b.scenario.toml", f'[[step]]\ninstall = "."\n[[step]]\n{OPEN}')
    before = snapshot().keys()
    run = planish("rehearse")
    assert (run.status, run.stdout.splitlines()) == (
        1,
        [
            "failed  bundles/lamp/a.scenario.toml",
            "ok      bundles/lamp/b.scenario.toml (2 steps)",
            "1 of 2 scenarios went as expected; compiled 1 component",
        ],
    )
    assert {path.partition("/")[0] for path in snapshot().keys() - before} == {"cache"}


def test_a_component_is_compiled_once_unless_the_cache_is_damaged():
    def compiled():
        run = rehearse(OPEN, SAY)
        assert run.diagnostics == []
        return run.json["compiled"]

    assert [compiled(), compiled()] == [1, 0]
    (entry,) = Path("cache/components").iterdir()
    whole = entry.read_bytes()
    for damaged in (b"", whole[:-1], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        entry.write_bytes(damaged)
        assert [compiled(), compiled()] == [1, 0]
    bundle("lamp", LAMP.replace("(func $start)", "(func $start nop)"))
    assert compiled() == 1
    shutil.rmtree("cache")
    save("cache", "not a folder")
    assert [compiled(), compiled()] == [1, 1]


def test_machine_code_in_a_bundle_is_refused():
    rehearse()
    (entry,) = Path("cache/components").iterdir()
    bundle("native", entry.read_bytes().partition(b"\n")[2])
    (found,) = rehearse(install="native").diagnostics
    assert (found["observed"], found["notes"][0].partition(":")[0]) == ("`refused`", "component/not-wasm")


def test_the_schema_fits_every_scenario():
    schema = jsonschema.Draft202012Validator(planish("schema", "scenario").json)
    for path in (*SCENARIOS, *REPOSITORY.glob("bundles/*/*.scenario.toml")):
        schema.validate(tomllib.loads(path.read_text("utf-8")))
    assert not schema.is_valid({"step": [{"open": "lamp", "args": []}]})


def test_the_manual_shows_the_interface_that_is_shipped():
    shipped = (REPOSITORY / "toolchain/rehearsal/host.wit").read_text("utf-8")
    assert shipped in (REPOSITORY / "docs/guides/author/rehearsal.md").read_text("utf-8")
