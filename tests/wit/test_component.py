"""Our reading of components, against wasmtime's."""

import random

import pytest
import wasmtime
from wasmtime import component as peer

from benchmarks.components import SHOP, python_component
from toolchain.wit import types
from toolchain.wit.component import read_component
from toolchain.wit.exports import Function, World, functions_json
from toolchain.wit.sources import load_world

CODE = """
    (core module $m
      (memory (export "memory") 1)
      (func (export "none"))
      (func (export "take") (param i32))
      (func (export "give") (result i32) (i32.const 0)))
    (core instance $core (instantiate $m))
"""
NONE, TAKE, GIVE = (f'(canon lift (core func $core "{name}"))' for name in ("none", "take", "give"))


PASS_ON = '(export "a:b/out@1.0.0" (instance $i))'


def passed_on(declarations):
    """A component that exports the instance that it imports, and so needs no code for any type."""
    return f'(import "a:b/in" (instance $i {declarations})) {PASS_ON}'


def taking(type):
    return passed_on(
        f'(export "r" (type $r (sub resource))) (type $d {type}) (export "t" (type $t (eq $d)))'
        '(export "f" (func (param "x" $t)))'
    )


TYPES = [
    *types.PRIMITIVES,
    "(list (list u8))",
    "(option (option string))",
    "(tuple u8 char f32)",
    '(record (field "b" u8) (field "a" (list s64)))',
    '(variant (case "none") (case "some" string))',
    '(enum "z" "a")',
    '(flags "read" "WRITE")',
    "(result)",
    "(result u8)",
    "(result (error u8))",
    "(result string (error u8))",
    "(own $r)",
    "(list (borrow $r))",
    "(stream u8)",
    "(future string)",
]

COMPONENTS = {
    **{type: taking(type) for type in TYPES},
    "empty": "",
    "bare function": f'{CODE} (func (export "run") (param "n" u8) {TAKE})',
    "export of an export": f'{CODE} (func $f {NONE}) (export $e "a" (func $f)) (export "b" (func $e))',
    "imported function lifted again": """
        (import "f" (func $f (result u8)))
        (core func $lowered (canon lower (func $f)))
        (func (export "g") (result s16) (canon lift (core func $lowered)))""",
    "only imported": '(import "a:b/c@0.1.0" (instance (export "f" (func)))) (import "g" (func))',
    "async function": passed_on('(export "f" (func async (param "n" u8) (result string)))'),
    "two-byte type index": "(type (list u8))" * 70
    + f'{CODE} (type $t (tuple u8)) (func (export "f") (param "x" $t) {TAKE})',
    "alias of a function": f"""{CODE}
        (func $u (param "x" u8) {TAKE})
        (func $s (param "x" s8) {TAKE})
        (instance $i (export "a" (func $u)) (export "b" (func $s)))
        (alias export $i "b" (func $b))
        (instance $o (export "c" (func $b)))
        (export "label" (instance $o))""",
    "type used from another interface": """
        (import "a:b/types" (instance $types (type $e (enum "p" "q")) (export "e" (type (eq $e)))))
        (alias export $types "e" (type $e))
    """
    + passed_on(
        '(alias outer 1 $e (type $o)) (export "e" (type $t (eq $o))) (export "f" (func (result $t)))'
    ),
    "stated type hides a function": f"""{CODE}
        (func $f {NONE})
        (instance $i (export "shown" (func $f)) (export "hidden" (func $f)))
        (export "i" (instance $i) (instance (export "shown" (func))))""",
    "argument narrowed by its import": f"""{CODE}
        (func $f {NONE})
        (instance $i (export "shown" (func $f)) (export "hidden" (func $f)))
        (component $c (import "x" (instance $x (export "shown" (func)))) (export "y" (instance $x)))
        (instance $made (instantiate $c (with "x" (instance $i))))
        (export "o" (instance $made "y"))""",
    "instance in an instance": passed_on('(export "inner" (instance (export "f" (func))))'),
    "shim with a resource": f"""{CODE}
        (type $r (resource (rep i32) (dtor (core func $core "take"))))
        (core func (canon resource.new $r))
        (core func (canon resource.rep $r))
        (core func (canon resource.drop $r))
        (func $new (result (own $r)) {GIVE})
        (func $poke (param "self" (borrow $r)) {TAKE})
        (component $shim
          (import "import-type-file" (type $in (sub resource)))
          (import "import-new" (func $new (result (own $in))))
          (import "import-poke" (func $poke (param "self" (borrow $in))))
          (export $file "file" (type $in))
          (export "[constructor]file" (func $new) (func (result (own $file))))
          (export "[method]file.poke" (func $poke) (func (param "self" (borrow $file)))))
        (instance $i (instantiate $shim
          (with "import-type-file" (type $r))
          (with "import-new" (func $new))
          (with "import-poke" (func $poke))))
        (export "a:b/files@0.2.0" (instance $i))""",
    "outer aliases, two levels": f"""
        (type $t (func (param "n" u16)))
        (component $leaf {CODE} (alias outer 1 $t (type $f)) (func (export "f") (type $f) {TAKE}))
        (component $middle
          (component $inner
            (alias outer 2 $leaf (component $c))
            (instance $i (instantiate $c))
            (export "g" (func $i "f")))
          (instance $i (instantiate $inner))
          (export "h" (func $i "g")))
        (instance $i (instantiate $middle))
        (export "deep" (instance $i))""",
    "component as an argument": f"""
        (component $leaf {CODE} (func (export "f") (result u8) {GIVE}))
        (component $user
          (import "c" (component $c (export "f" (func (result u8)))))
          (instance $i (instantiate $c))
          (export "g" (func $i "f")))
        (instance $i (instantiate $user (with "c" (component $leaf))))
        (export "i" (instance $i))""",
    "lowering with options": f"""{CODE}
        (import "log" (func $log (param "text" string)))
        (alias core export $core "memory" (core memory $memory))
        (core func (canon lower (func $log) (memory $memory) string-encoding=utf16))
        (func (export "f") (result string)
          (canon lift (core func $core "give") (memory $memory) string-encoding=latin1+utf16
            (post-return (core func $core "take"))))""",
    "async built-ins": f"""{CODE}
        (alias core export $core "memory" (core memory $memory))
        (type $s (stream u8))
        (type $u (future u8))
        (core func (canon task.return (result u8)))
        (core func (canon task.cancel))
        (core func (canon context.get i32 0))
        (core func (canon backpressure.inc))
        (core func (canon subtask.drop))
        (core func (canon stream.new $s))
        (core func (canon stream.read $s async (memory $memory)))
        (core func (canon stream.cancel-read $s))
        (core func (canon future.write $u async (memory $memory)))
        (core func (canon future.drop-readable $u))
        (core func (canon waitable-set.new))
        (core func (canon waitable-set.wait (memory $memory)))
        (core func (canon waitable.join))
        (func (export "f") {NONE})""",
    "core module type": passed_on("""
        (export "m" (core module
          (import "a" "f" (func (param i32 f64) (result i64)))
          (import "a" "t" (table 1 200 funcref))
          (export "m" (memory 1 300))
          (export "g" (global (mut i32)))))
        (export "f" (func))"""),
}


def compiled(body):
    return bytes(wasmtime.wat2wasm(f"(component {body})"))


def peer_type(type):
    match type:
        case None:
            return None
        case peer.ListType():
            return types.List(peer_type(type.element))
        case peer.OptionType():
            return types.Option(peer_type(type.payload))
        case peer.TupleType():
            return types.Tuple(tuple(map(peer_type, type.elements)))
        case peer.RecordType():
            return types.Record(peer_members(type.fields))
        case peer.VariantType():
            return types.Variant(peer_members(type.cases))
        case peer.EnumType():
            return types.Enum(tuple(type.names))
        case peer.FlagsType():
            return types.Flags(tuple(type.names))
        case peer.ResultType():
            return types.Result(peer_type(type.ok), peer_type(type.err))
        case peer.StreamType() | peer.FutureType():
            name = "stream" if isinstance(type, peer.StreamType) else "future"
            return types.Special(name, (peer_type(type.payload),) if type.payload else ())
        case peer.OwnType() | peer.BorrowType():
            return types.Special("own" if isinstance(type, peer.OwnType) else "borrow")
    return types.PRIMITIVES[type.__class__.__name__.lower()]


def peer_members(members):
    return tuple((name, peer_type(type)) for name, type in members)


def peer_functions(engine, externs, owner=""):
    for name, extern in externs.items():
        if isinstance(type := extern.ty, peer.FuncType):
            yield owner + name, Function(peer_members(type.params), peer_type(type.result))
        elif isinstance(type, peer.ComponentInstanceType):
            yield from peer_functions(engine, type.exports(engine), f"{owner}{name}#")


def nameless(value):
    """The same JSON without the names of resources, which wasmtime does not tell."""
    if isinstance(value, dict):
        return {key: None if key in ("own", "borrow") else nameless(item) for key, item in value.items()}
    return list(map(nameless, value)) if isinstance(value, list) else value


def peer_world(content):
    engine = wasmtime.Engine()
    type = peer.Component(engine, content).type
    return [dict(peer_functions(engine, externs)) for externs in (type.exports(engine), type.imports(engine))]


def agreed(content, exports, imports):
    ours = read_component(content, "x.wasm")
    assert nameless(functions_json(ours.exports)) == functions_json(exports)
    assert nameless(functions_json(ours.imports)) == functions_json(imports)
    return ours


def agreed_on_text(body):
    # wasmtime loads no component that exports an imported function, so it describes the import instead.
    exports, imports = peer_world(compiled(body.replace(PASS_ON, "")))
    if PASS_ON in body:
        exports = {call.replace("a:b/in#", "a:b/out@1.0.0#"): f for call, f in imports.items()}
    return agreed(compiled(body), exports, imports)


@pytest.mark.parametrize("name", COMPONENTS)
def test_wasmtime_agrees(name):
    world = agreed_on_text(COMPONENTS[name])
    assert bool(world.exports) == (name not in ("empty", "only imported"))


@pytest.mark.parametrize("seed", range(20))
def test_wasmtime_agrees_on_random_types(seed):
    choose = random.Random(seed).choice
    forms = [
        "(list {})",
        "(option {})",
        "(tuple {} {})",
        "(result {} (error {}))",
        '(record (field "a" {}) (field "b" {}))',
        '(variant (case "a" {}) (case "b") (case "c" {}))',
    ]
    known, declarations = list(types.PRIMITIVES), ""
    for n in range(40):
        declarations += f"""
            (type $d{n} {choose(forms).format(choose(known), choose(known))})
            (export "t{n}" (type $t{n} (eq $d{n})))
            (export "f{n}" (func (param "x" {choose(known)}) (result $t{n})))"""
        known.append(f"$t{n}")
    assert len(agreed_on_text(passed_on(declarations)).exports) == 40


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(map string u8)", types.Special("map", (types.STRING, types.PRIMITIVES["u8"]))),
        ("(list bool 300)", types.Special("fixed-list", (types.BOOL,), 300)),
        ("error-context", types.Special("error-context")),
        # wasmtime's Python binding reports an absent payload as `bool`.
        ("(stream)", types.Special("stream")),
        ("(future)", types.Special("future")),
        ("(own $r)", types.Special("own", detail="r")),
    ],
)
def test_types_that_wasmtime_cannot_describe(text, expected):
    function = Function((("x", expected),), None)
    world = read_component(compiled(taking(text)), "x.wasm")
    assert world == World({"a:b/out@1.0.0#f": function}, {"a:b/in#f": function})


def test_each_use_of_a_shim_keeps_the_name_of_its_own_resource():
    world = agreed_on_text(
        f"""{CODE}
        (import "cat" (type $cat (sub resource)))
        (import "dog" (type $dog (sub resource)))
        (func $cats (result (own $cat)) {GIVE})
        (func $dogs (result (own $dog)) {GIVE})
        (component $shim
          (import "t" (type $t (sub resource)))
          (import "f" (func $f (result (own $t))))
          (export $pet "pet" (type $t))
          (export "get" (func $f) (func (result (own $pet)))))
        (instance $a (instantiate $shim (with "t" (type $cat)) (with "f" (func $cats))))
        (instance $b (instantiate $shim (with "t" (type $dog)) (with "f" (func $dogs))))
        (export "a" (instance $a))
        (export "b" (instance $b))"""
    )
    assert {call: f.result.detail for call, f in world.exports.items()} == {"a#get": "cat", "b#get": "dog"}


def test_an_imported_function_can_be_exported():
    content = compiled('(import "f" (func $f (result bool))) (export "g" (func $f))')
    function = Function((), types.BOOL)
    assert read_component(content, "x.wasm") == World({"g": function}, {"f": function})


def test_a_version_suffix_is_rejoined():
    # wasmtime's text format has no suffix, so a name of the same size makes room for one.
    content = compiled('(import "a:b/c@0.2.6000" (instance (export "f" (func))))')
    content = content.replace(b"\0\x0ea:b/c@0.2.6000", b"\2\x09a:b/c@0.2\1\1\2.6")
    assert read_component(content, "x.wasm").imports == {"a:b/c@0.2.6#f": Function((), None)}


@pytest.mark.slow
def test_a_component_from_componentize_py_agrees_with_wasmtime_and_its_wit(tmp_path):
    content = python_component(tmp_path).read_bytes()
    world = agreed(content, *peer_world(content))
    wit = load_world(SHOP / "shop.wit", "shop")
    assert len(wit.exports) == 5
    assert {call: world.exports[call] for call in wit.exports} == wit.exports
    assert {call: world.imports[call] for call in wit.imports} == wit.imports
