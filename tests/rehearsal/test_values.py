"""Every type crosses into a real component and back unchanged."""

import json

import pytest
import wasmtime
from wasmtime.component import Component

from tests.rehearsal.conftest import bundle, rehearse
from toolchain.bundle.compiler import Compiler
from toolchain.rehearsal.host import Host
from toolchain.rehearsal.values import type_of
from toolchain.wit.component import read_component

pytestmark = pytest.mark.usefixtures("lamp")

ECHO = """(component
  (core module $code
    (memory (export "memory") 1)
    (global $free (mut i32) (i32.const 8))
    (func (export "realloc") (param i32 i32 i32) (param $size i32) (result i32)
      (global.get $free)
      (global.set $free
        (i32.and (i32.add (global.get $free) (i32.add (local.get $size) (i32.const 7))) (i32.const -8))))
    (func (export "echo") (param i32 i32) (result i32)
      (i32.store (i32.const 0) (local.get 0)) (i32.store (i32.const 4) (local.get 1)) (i32.const 0)))
  (core instance $core (instantiate $code))
  (type $inner TYPE)
  (export $item "item" (type $inner))
  (func (export "echo") (param "items" (list $item)) (result (list $item))
    (canon lift (core func $core "echo")
      (memory (core memory $core "memory")) (realloc (core func $core "realloc")))))"""


@pytest.mark.parametrize(
    ("type", "values"),
    [
        ("bool", [True, False]),
        *((f"u{bits}", [0, 2**bits - 1]) for bits in (8, 16, 32)),
        *((f"s{bits}", [-(2 ** (bits - 1)), 2 ** (bits - 1) - 1]) for bits in (8, 16, 32)),
        ("u64", [1, str(2**64 - 1)]),
        ("s64", [-1, str(-(2**63))]),
        ("f32", [0.1, 2.0]),
        ("f64", [0.1, 1e300]),
        ("char", ["\0", "🌍"]),
        ("string", ["", "grüß\0🌍"]),
        ("(list u8)", [[], [0, 255]]),
        ("(tuple u8 string)", [[1, "a"]]),
        ("(option bool)", [None, False]),
        ("(option (option u8))", [None, {"some": None}, {"some": 0}]),
        ('(record (field "a-b" u8) (field "class" (option string)))', [{"a-b": 1, "class": None}]),
        ('(enum "a" "b")', ["b", "a"]),
        ('(flags "z" "a" "m")', [[], ["z", "a", "m"]]),
        ('(variant (case "a" u32) (case "b" bool) (case "c"))', [{"a": 1}, {"b": True}, {"c": None}]),
        ("(result)", [{"ok": None}, {"err": None}]),
        ("(result (option u32) (error string))", [{"ok": None}, {"ok": 0}, {"err": "no"}]),
    ],
)
def test_a_value_comes_back(type, values, tmp_path):
    binary = bytes(wasmtime.wat2wasm(ECHO.replace("TYPE", type)))
    bundle("echo", binary)
    host = Host(compiler := Compiler())
    assert host.install(tmp_path / "echo").outcome == "ok"
    assert json.dumps(host.call("echo", [values]).value) == json.dumps(values)
    host.close()
    theirs = Component(compiler.engine, binary).type.exports(compiler.engine)["echo"].ty.result
    assert type_of(theirs) == read_component(binary, "echo").exports["echo"].result


def test_a_scenario_spells_none_and_large_numbers():
    bundle("echo", ECHO.replace("TYPE", "(option u64)"))
    step = f'call = "echo"\nargs = [[{{}}, {2**63 - 1}, "{2**64 - 1}"]]\nreturns = [{{}}, %d, "{2**64 - 1}"]'
    assert rehearse(step % (2**63 - 1), install="echo").codes == []
    assert rehearse(step % (2**63 - 2), install="echo").codes == ["rehearsal/unexpected"]
