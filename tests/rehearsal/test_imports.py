"""A step's `imports` lists every call that the guest makes of its host."""

import json
import tomllib

import jsonschema
import pytest

from tests.driver import planish
from tests.rehearsal.conftest import LAMP, bundle, rehearse

pytestmark = pytest.mark.usefixtures("lamp")

SAY = 'call = "say"\nargs = ["hi"]\nimports = '
LOG = '{ name = "log", args = ["hi"] }'
CHANGED = '{ name = "planish:host/events@0.1.0#view-changed", args = ["lamp"] }'
LOGGED = 'planish:host/logging@0.1.0#log("hi")'
EMITTED = 'planish:host/events@0.1.0#view-changed("lamp")'
METER = "other:host/meter@1.0.0"
CLOCK = "wasi:clocks/monotonic-clock@0.2.0"
# `pass` hands its argument on to the import `send`.
RELAY = """(component
  (type $inner TYPE)
  (import "item" (type $item (eq $inner)))
  (import "send" (func $send (param "items" (list $item))))
  (core module $heap
    (memory (export "memory") 1)
    (global $free (mut i32) (i32.const 0))
    (func (export "realloc") (param i32 i32 i32 i32) (result i32)
      (global.set $free (i32.add (global.get $free) (i32.const 1024)))
      (global.get $free)))
  (core instance $heap (instantiate $heap))
  (alias core export $heap "memory" (core memory $memory))
  (core func $send (canon lower (func $send) (memory $memory)))
  (core module $code
    (import "host" "send" (func $send (param i32 i32)))
    (func (export "pass") (param i32 i32) (call $send (local.get 0) (local.get 1))))
  (core instance $core (instantiate $code (with "host" (instance (export "send" (func $send))))))
  (func (export "pass") (param "items" (list $item))
    (canon lift (core func $core "pass") (memory $memory) (realloc (core func $heap "realloc")))))"""
POINT = '(record (field "x" u8) (field "y" (option string)))'


def relay(type, sent, listed, wat=RELAY):
    bundle("relay", wat.replace("TYPE", type))
    step = f'call = "pass"\nargs = [{sent}]\nimports = [{{ name = "send", args = [{listed}] }}]'
    return rehearse(step, top='import = [{ name = "send" }]', install="relay")


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param([f"{SAY}[{LOG}, {CHANGED}]"], id="in order"),
        pytest.param([f'{SAY}[{{ name = "log" }}, {{ name = "view-changed" }}]'], id="any arguments"),
        pytest.param([f"{SAY}[{LOG}, {CHANGED}]", 'call = "draw"\nimports = []'], id="each step apart"),
        pytest.param(['revoke = "log:write"', f'{SAY}[{LOG}]\nexpect = "denied"'], id="denied"),
        pytest.param(['call = "measure"\nexpect = "trap"\nimports = [{ name = "read" }]'], id="unanswered"),
    ],
)
def test_the_calls_that_were_made_pass(steps):
    assert rehearse(*steps).diagnostics == []


@pytest.mark.parametrize(
    ("listed", "at", "expected", "observed"),
    [
        pytest.param("", "/0", "no call", LOGGED, id="none"),
        pytest.param(LOG, "/1", "no call", EMITTED, id="too few"),
        pytest.param(f"{LOG}, {CHANGED}, {LOG}", "/2", LOGGED, "no call", id="too many"),
        pytest.param(f"{CHANGED}, {LOG}", "/0/name", EMITTED, LOGGED, id="another order"),
        pytest.param('{ name = "read" }', "/0/name", f"{METER}#read(...)", LOGGED, id="another import"),
        pytest.param(LOG.replace("hi", "ho"), "/0/args/0", LOGGED.replace("hi", "ho"), LOGGED, id="argument"),
        pytest.param(
            LOG.replace('"hi"', ""), "/0/args", LOGGED.replace('"hi"', ""), LOGGED, id="no argument"
        ),
    ],
)
def test_other_calls_fail(listed, at, expected, observed):
    run = rehearse(f"{SAY}[{listed}]")
    (found,) = run.diagnostics
    assert (run.status, found["code"], found["line"]) == (1, "rehearsal/unexpected", 7)
    assert found["message"] == f"call `say`: unexpected `imports` at `{at}`"
    assert (found["expected"], found["observed"]) == (expected, observed)


@pytest.mark.parametrize(
    ("listed", "code", "help"),
    [
        ('[{ name = "lgo" }]', "scenario/unknown-import", "did you mean `log`?"),
        (f'[{{ name = "{METER}#red" }}]', "scenario/unknown-import", f"did you mean `{METER}#read`?"),
        ('[{ name = "log", arg = ["hi"] }]', "scenario/unknown-key", "did you mean `args`?"),
        ('[{ args = ["hi"] }]', "scenario/invalid", None),
        ('[{ name = "log", args = "hi" }]', "scenario/invalid", None),
        ('["log"]', "scenario/invalid", None),
        ("{}", "scenario/invalid", None),
    ],
)
def test_a_mistake_is_an_error(listed, code, help):
    (found,) = rehearse(SAY + listed).diagnostics
    assert (found["code"], found["line"], found.get("help")) == (code, 7, help)
    schema = jsonschema.Draft202012Validator(planish("schema", "scenario").json)
    assert schema.is_valid({"step": [tomllib.loads(SAY + listed)]}) == (code == "scenario/unknown-import")


def test_a_name_that_two_interfaces_have_must_be_whole():
    bundle("lamp", LAMP.replace("(component", '(component (import "a:b/c" (instance (export "log" (func))))'))
    (found,) = rehearse(f"{SAY}[{LOG}, {CHANGED}]").diagnostics
    assert found["message"] == "`log` could be any of `a:b/c#log`, `planish:host/logging@0.1.0#log`"


def test_an_install_step_has_the_calls_made_while_starting():
    start = "(func $start (call $changed (i32.const 16) (i32.const 4)))"
    bundle("eager", LAMP.replace("(func $start)", start))
    assert rehearse(f'replace = "eager"\nimports = [{CHANGED}]').codes == []
    assert rehearse('replace = "eager"\nimports = []').codes == ["rehearsal/unexpected"]


@pytest.mark.parametrize(
    ("interface", "function"), [(CLOCK, "now"), ("wasi:random/random@0.2.0", "get-random-u64")]
)
def test_what_the_sandbox_provides_is_not_seen_and_cannot_be_listed(interface, function):
    wat = LAMP.replace(METER, interface).replace('"read" (func (result u8', f'"{function}" (func (result u64')
    wat = wat.replace('$meter "read"', f'$meter "{function}"').replace(
        "$read (result i32", "$read (result i64"
    )
    bundle("lamp", wat.replace("(call $read)", "(i32.wrap_i64 (call $read))"))
    listed = f'call = "measure"\nimports = [{{ name = "{function}" }}]'
    assert rehearse('call = "measure"\nimports = []').codes == []
    assert rehearse(listed).codes == ["scenario/unknown-import"]
    if interface == CLOCK:
        assert rehearse(listed, top=f'import = [{{ name = "{CLOCK}#now", returns = 1 }}]').codes == []


@pytest.mark.parametrize(
    ("type", "sent", "right", "wrong"),
    [
        ("bool", "[true]", "[true]", "[1]"),
        ("u8", "[0, 255]", "[0, 255]", "[0]"),
        ("u64", f"[{2**63 - 1}]", f"[{2**63 - 1}]", f"[{2**63 - 2}]"),
        ("f32", "[0.1]", "[0.1]", "[0.2]"),
        ("(option u8)", "[{}, 0]", "[{}, 0]", "[0, 0]"),
        ('(variant (case "a" u32) (case "b" bool))', "[{ b = true }]", "[{ b = true }]", "[{ a = 1 }]"),
        pytest.param(POINT, '[{ x = 1, y = "ü" }]', '[{ y = "ü" }]', '[{ z = "ü" }]', id="misspelt field"),
    ],
)
def test_arguments_are_compared_as_json(type, sent, right, wrong):
    assert relay(type, sent, right).codes == []
    assert relay(type, sent, wrong).codes == ["rehearsal/unexpected"]


def test_an_argument_that_json_cannot_hold_is_named():
    spoil = "(f64.store (local.get 0) (f64.const nan)) (call $send"
    wat = RELAY.replace("(call $send", spoil).replace("$code\n", '$code (import "heap" "memory" (memory 1))')
    wat = wat.replace("(instantiate $code", '(instantiate $code (with "heap" (instance $heap))')
    (found,) = relay("f64", "[1.0]", "[1.0]", wat).diagnostics
    assert found["observed"] == f"send({json.dumps('(no JSON value)')})"
