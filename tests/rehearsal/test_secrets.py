"""A rehearsal compares secrets, and never reports or keeps one."""

import json
from pathlib import Path

import pytest

from tests.driver import report, save
from tests.rehearsal import conftest
from tests.rehearsal.conftest import LAMP, bundle, rehearse

OPEN = 'open = "lamp"'


@pytest.fixture(autouse=True)
def vault(lamp, monkeypatch):
    """The lamp logs a secret that it is told, and its level is the secret `zq7x`."""
    secret = conftest.surface("lamp", "string")
    secret["intents"]["say"]["context"][0]["format"] = "secret"
    secret["sections"][0]["fields"][0] |= {"format": "secret", "type": "string"}
    monkeypatch.setattr(conftest, "surface", lambda id, _: secret | {"id": id})
    bundle("lamp", LAMP.replace(":0}}", r":\"zq7x\"}}").replace(r"\14\00", r"\19\00"))


@pytest.mark.parametrize(
    "step",
    [
        pytest.param('act = "say"\ncontext.text = "zq7x"\nlog = []', id="logged"),
        pytest.param('act = "say"\ncontext.text = "a\\"\\nzq7x"\nlog = []', id="escaped"),
        pytest.param(f'act = "say"\ncontext.text = "{"zq7x" * 200}!"\nlog = []', id="cut short"),
        pytest.param('call = "say"\nargs = ["zq7x"]\nlog = []', id="called directly"),
        pytest.param('act = "say"\ncontext.text = "zq7x"\nimports = []', id="passed to an import"),
        pytest.param('call = "say"\nargs = [271828]', id="of the wrong type"),
        pytest.param('render = "lamp"\ndata.lamp.level = "271828"', id="another was expected"),
        pytest.param('render = "lamp"\ndata.lamp.lever = 1', id="within its section"),
    ],
)
def test_a_surprise_does_not_quote_a_secret(step):
    run = rehearse(OPEN, step)
    text = json.dumps(run.diagnostics)
    assert (run.codes, "secret" in text) == (["rehearsal/unexpected"], True)
    assert ("zq7x" in text, "271828" in text) == (False, False)


def test_a_kept_case_holds_no_secret():
    save("planish.toml", "models = false")
    keep = 'render = "lamp"\ndata.lamp.level = "zq7x"\nkeep = "a"'
    assert rehearse(OPEN, keep).codes == ["rehearsal/no-case"]
    assert report("rehearse", "--keep-new", "a.scenario.toml").status == 0
    assert json.loads(Path("goldens/lamp/a.data.json").read_bytes()) == {"lamp": {"level": "(secret)"}}
    assert rehearse(OPEN, keep).codes == []
    save("goldens/lamp/a.data.json", {"lamp": {"level": ""}})
    assert rehearse(OPEN, keep).codes == ["rehearsal/case-differs"]


@pytest.mark.parametrize("secret", ["zq7x", "zq7x" * 200])
def test_a_secret_that_is_passed_to_an_import_as_bytes_is_masked(secret):
    sink = LAMP.replace("planish:host/logging", "other:host/sink")
    bundle("lamp", sink.replace('"message" string', '"message" (list u8)'))
    answer = 'import = [{ name = "other:host/sink@0.1.0#log", returns.ok = {} }]'
    step = f'call = "say"\nargs = ["{secret}"]\nimports = [{{ name = "log", args = [{[0] * len(secret)}] }}]'
    (found,) = rehearse(step, top=answer).diagnostics
    assert found["observed"].startswith("other:host/sink@0.1.0#log([(secret)")
    assert "122" not in found["observed"]
