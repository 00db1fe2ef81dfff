"""Each rule of the WIT reader on a small case of our own."""

import io
import random
import re
from pathlib import Path

import pytest

from toolchain.base.diagnostics import Refused
from toolchain.wit.exports import functions_json
from toolchain.wit.sources import load_world

HEAD = "package a:b@1.0.0;\n"
SHOP = """\
package my:shop@1.2.0;
use other:kit/money@0.1.0 as cash; /* a /* nested */ comment */
interface cart {
  use cash.{price as cost};
  record line { %type: kind, cost: cost, }
  enum kind { book, MP3-file }
  resource basket { constructor() -> result<basket, u8>; add: func(line: line); all: static async func(); }
  @since(version = 1.0.0) @deprecated(version = 1.1.0)
  odd: func(m: map<string, list<u8, 4>>, s: stream<future>) -> result<_, error-context>;
  @unstable(feature = beta) next: func();
}
world base { export run: func(); import log: interface { say: func(text: string); } }
world shop { include base with { run as start } export cart; @external-id("x") import till: cash; }
package other:kit@0.1.0 { interface money { variant price { free, cents(u32) } round: func(); } }
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def read(source, world=None, features=()):
        tree = source if isinstance(source, dict) else {"a.wit": source}
        for name, content in tree.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_world(Path() if tree is source else Path("a.wit"), world, features, strict=False)

    return read


def fault(read, *arguments):
    with pytest.raises(Refused) as refused:
        read(*arguments)
    [found] = refused.value.diagnostics
    return f"{found.place.file}:{found.place.line} {found.code}: {found.message}" + (
        f" [{found.help}]" if found.help else ""
    )


def signatures(world):
    return {
        call: ({param["name"]: param["type"] for param in each["params"]}, each["result"])
        for call, each in functions_json(world.exports).items()
    }


def test_a_world_gives_its_calls_and_their_types(read):
    world = read(SHOP, "shop")
    price = {"variant": [{"name": "free"}, {"name": "cents", "type": "u32"}]}
    line = [{"name": "type", "type": {"enum": ["book", "MP3-file"]}}, {"name": "cost", "type": price}]
    table = {"map": {"key": "string", "value": {"fixed-list": {"type": "u8", "length": 4}}}}
    cart = "my:shop/cart@1.2.0#"
    assert signatures(world) == {
        "start": ({}, None),
        f"{cart}[constructor]basket": ({}, {"result": {"ok": {"own": "basket"}, "err": "u8"}}),
        f"{cart}[method]basket.add": ({"self": {"borrow": "basket"}, "line": {"record": line}}, None),
        f"{cart}[static]basket.all": ({}, None),
        f"{cart}odd": ({"m": table, "s": {"stream": {"future": None}}}, {"result": {"err": "error-context"}}),
    }
    assert set(world.imports) == {"log#say", "till#round", "other:kit/money@0.1.0#round"}


def test_a_feature_adds_its_items(read):
    assert set(read(SHOP, None, ["beta"]).exports) - set(read(SHOP).exports) == {"my:shop/cart@1.2.0#next"}


@pytest.mark.parametrize("saved", ["\ufeff" + SHOP, SHOP.replace("\n", "\r\n"), SHOP.replace("\n", "\r")])
def test_the_way_a_file_was_saved_changes_nothing(read, saved):
    assert read(saved) == read(SHOP)
    assert fault(read, saved + "?") == "a.wit:15 wit/syntax: unexpected character `?`"


def test_standard_input_is_read(read, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(SHOP.encode()))))
    assert load_world(Path("-")) == read(SHOP)


def test_a_folder_is_one_package_with_its_deps(read):
    tree = {
        "one.wit": "world w { export c:d/i; export e:f/j; }",
        "two.wit": HEAD,
        "._one.wit": b"\0\5",
        "deps/README.md": "not WIT",
        "deps/any/x.wit": "package c:d; interface i { f: func(); } world unused { export h: func(); }",
        "deps/y.wit": "package e:f; interface j { g: func(); }",
    }
    assert set(read(tree).exports) == {"c:d/i#f", "e:f/j#g"}
    assert set(read(tree, "c:d/unused").exports) == {"h"}


def test_of_merged_worlds_the_first_written_gives_a_shared_call_its_type(read):
    text = HEAD + "world x { include z; } world y { export f: func() -> u8; } world z { export f: func(); }"
    assert signatures(read(text)) == {"f": ({}, None)}
    for name in ("y", "a:b/y", "a:b/y@1.0.0"):
        assert signatures(read(text, name)) == {"f": ({}, "u8")}


def test_with_renames_a_resource_and_no_other_of_that_name(read):
    world = read(
        HEAD + "interface i { resource r; } "
        "world x { use i.{r as q}; resource r { m: func(); } export f: func(a: list<borrow<r>>) -> q; } "
        "world y { include x with { r as s } } world z { include y with { s as t } }",
        "z",
    )
    assert signatures(world) == {"f": ({"a": {"list": {"borrow": "t"}}}, {"own": "r"})}
    assert functions_json(world.imports) == {
        "[method]t.m": {"params": [{"name": "self", "type": {"borrow": "t"}}], "result": None}
    }


@pytest.mark.parametrize(
    ("world", "expected"),
    [
        ("shap", "None wit/unknown-world: there is no world `shap` [did you mean `shop`?]"),
        ("v", "None wit/unknown-world: `v` names more than one world [write one of `c:d/v`, `e:f/v`]"),
        ("off", "2 wit/unknown-world: the world `off` is left out, because the feature `x` is off"),
    ],
)
def test_a_wrong_world_is_refused(read, world, expected):
    text = "world shop {} @unstable(feature = x) world off {}"
    text += "package c:d { world v {} } package e:f { world v {} }"
    assert fault(read, HEAD + text, world) == f"a.wit:{expected}"


IN_INTERFACE = """
type t = lst<u8>; => syntax: expected `;`, found `<`
type list = u8; => syntax: expected a name, found `list` [write `%list` to use this keyword as a name]
type myType = u8; => syntax: `myType` is not a valid name
type a_b = u8; => syntax: `a_b` is not a valid name
type a--b = u8; => syntax: `a--b` is not a valid name
type é = u8; => syntax: `é` is not a valid name
/* /* */ => syntax: this comment is never closed
f: func() -> (a: u8); => syntax: expected a type, found `(` [a function has one result or none
type t = list<u8, 0>; => syntax: expected a length from 1 to 4,294,967,295, found `0`
@since(version = 1.0) f: func(); => syntax: expected a version such as `1.2.0`, found `1.0`
@sinse(version = 1.0.0) f: func(); => syntax: there is no attribute `@sinse` [did you mean `since`?]
/* \u202e */ => encoding: the character U+202E is not allowed in WIT, even in a comment
type t = float32; => unknown-name: the interface `i` has no type `float32` [did you mean `f32`?]
f: func(); type t = f; => wrong-kind: `f` is a function, not a type
resource r; type o = own<r>; type t = borrow<o>; => wrong-kind: `borrow` needs a resource, and `o` is not one
type t = list<u>; type u = t; => cycle: the type `t` depends on itself, through `u`
use i.{t}; => cycle: the interface or world `i` depends on itself
record r { a: u8, A: u8 } => duplicate: `A` appears twice in the record `r` [the other is on line 2 as `a`
flags f { a, a } => duplicate: `a` appears twice in the flags `f`
f: func(); type f = u8; => duplicate: `f` appears twice in the interface `i`
resource r { m: func(self: u8); } => duplicate: `self` appears twice in the parameters of `m`
resource r { m: func(); m: static func(); } => duplicate: `m` appears twice in the resource `r`
resource r { constructor(); constructor(); } => duplicate: `constructor` appears twice in the resource `r`
enum e {} => invalid-type: the enum `e` has no cases
type t = map<f32, u8>; => invalid-type: a map's key must be an integer, `char`, `bool` or `string`, not `f32`
resource r { m: func() -> list<borrow<r>>; } => invalid-type: `m` returns a `borrow`
resource r { constructor() -> r; } => invalid-type: a constructor can declare only `result<r>` or
@unstable(feature = x) type t = u8; f: func(a: t); => gate: `t` is left out, because the feature `x` is off
@unstable(feature = x) f: func(a: t); => unknown-name: the interface `i` has no type `t`
@since(version = 1.0.1) f: func(); => gate: `@since` names 1.0.1, which is later than the package `a:b@1.0.0`
@deprecated(version = 1.0.0) f: func(); => gate: `@deprecated` needs `@since` or `@unstable` too
@since(version = 1.0.0) @unstable(feature = x) f: func(); => gate: an item cannot be both
@unstable(feature = x) @unstable(feature = y) f: func(); => gate: `@unstable` is given twice
"""
IN_PACKAGE = """
package c:d; => syntax: expected `{`, found `;` [only the first item of a file can be `package NAME;`]
package c:d { package e:f {} } => syntax: a nested package cannot hold another package
package c:d {} package c:d {} => duplicate: `c:d` appears twice in the packages
package c:d { @since(version = 1.0.0) world w {} } => gate: `@since` needs a version on the package `c:d`
world w { import a:b/i@1.0.0; } => cycle: the package `a:b@1.0.0` depends on itself
world w { import c:d/i; } => unknown-package: the package `c:d` was not found [put it in `deps/`
world w { import i; } => unknown-name: the package `a:b@1.0.0` has no interface `i`
world w { import w; } => wrong-kind: `w` is a world, not an interface
interface i {} world w { include i; } => wrong-kind: `i` is an interface, not a world
interface i {} world i {} => duplicate: `i` appears twice in the package `a:b@1.0.0`
interface i {} use i; => duplicate: `i` appears twice in this file
interface i {} use i as j; world w { export i; export j; } => duplicate: `a:b/i@1.0.0` appears twice in the
world w { type f = u8; import f: func(); } => duplicate: `f` appears twice in the imports of the world `w`
world v { export f: func(); } world w { include v; export f: func(); } => duplicate: `f` appears twice in the
world v {} world w { include v with { f as g } } => unknown-name: the world `v` has no import or export with
@unstable(feature = x) interface i {} world w { import i; } => gate: `i` is left out, because the feature `x`
@unstable(feature = x) interface i { type t = u8; } => gate: `i` is left out, because the feature `x` is off
"""


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"interface i {{ {a} }}", b) for a, b in re.findall("(.+) => (.+)", IN_INTERFACE)),
        *re.findall("(.+) => (.+)", IN_PACKAGE),
        ("world a" + "-1" * 60 + "_ {}", f"syntax: `a{'-1' * 28}...` is not a valid name"),
        (
            "interface i { type t = u8; } interface j { use i.{t}; } interface k { use j.{t}; } "
            "world w { export i; export k; }",
            "world: an export uses `a:b/j@1.0.0`, which is imported but uses the export `a:b/i@1.0.0`",
        ),
    ],
)
def test_a_broken_rule_is_named(read, text, expected):
    assert fault(read, HEAD + text).startswith(f"a.wit:2 wit/{expected}")


@pytest.mark.parametrize(
    ("tree", "expected"),
    [
        ({"a.txt": ""}, ".:None wit/package: the folder `.` has no `.wit` file"),
        ({"a.wit": "world w {}"}, "a.wit:1 wit/package: no file declares the package"),
        (
            {"a.wit": HEAD, "b.wit": "package a:b;"},
            "b.wit:1 wit/package: this file declares `a:b`, but a.wit",
        ),
        (
            {"a.wit": HEAD, "deps/x.wasm": b"\0asm"},
            "deps/x.wasm:1 wit/encoded-package: `x.wasm` is an encoded",
        ),
        ({"a.wit": HEAD.encode("utf-16")}, "a.wit:1 wit/encoding: the file is UTF-16, not UTF-8"),
        ({"a.wit": b"\n// caf\xe9\n"}, "a.wit:2 wit/encoding: the file is not UTF-8 text"),
    ],
)
def test_a_wrong_file_is_named(read, tree, expected):
    assert fault(read, tree).startswith(expected)


def chain(link, count):
    return " ".join(link.replace("NEW", f"n{n + 1}").replace("OLD", f"n{n}") for n in range(count))


def exporting(link, count):
    return HEAD + f"world w {{ type n0 = u8; {chain(link, count)} export f: func() -> n{count}; }}"


@pytest.mark.parametrize(
    "text",
    [
        exporting("type NEW = OLD;", 2000),
        exporting("type NEW = list<OLD>;", 99),
        HEAD + "world n0 { export f: func(); } " + chain("world NEW { include OLD; }", 2000),
        HEAD
        + "world w { use n2000.{t}; export f: func() -> t; } interface n0 { type t = u8; } "
        + chain("interface NEW { use OLD.{t}; }", 2000),
        HEAD
        + "world w { include p:n2000/w; } package p:n0 { world w { export f: func(); } } "
        + chain("package p:NEW { world w { include p:OLD/w; } }", 2000),
        HEAD
        + f"world w {{ resource n0; {chain('record NEW { a: OLD }', 99)} export f: func() -> n99; }} "
        + "world v { include w with { n0 as r, f as g } }",
    ],
    ids=["aliases", "deepest", "includes", "uses", "packages", "deepest-renamed"],
)
def test_long_chains_are_read(read, text):
    assert "f" in functions_json(read(text).exports)


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        (exporting("type NEW = tuple<OLD, OLD>;", 60), "1,000,000 parts"),
        (exporting("type NEW = list<OLD>;", 100), "100 levels"),
        (exporting("type NEW = list<OLD>;", 3000), "100 levels"),
        (HEAD + "interface i { type t = " + "tuple<" * 3000, "100 levels"),
        (HEAD + "world " + "w" * 1001, "1,000 characters"),
    ],
    ids=["doubling", "deep", "very-deep", "nested", "name"],
)
def test_what_passes_a_limit_is_refused(read, text, limit):
    assert re.fullmatch(f"a.wit:2 wit/too-large: .* the limit of {limit}", fault(read, text))


@pytest.mark.parametrize(
    ("limit", "value", "unit"),
    [
        ("sources.MAX_FILES", 1, "files"),
        ("sources.MAX_BYTES", len(SHOP), "bytes"),
        ("sources.MAX_TOKENS", 100, "tokens"),
        ("resolver.MAX_PARTS", 5, "imports and exports in all"),
    ],
)
def test_the_input_as_a_whole_is_bounded(read, monkeypatch, limit, value, unit):
    monkeypatch.setattr(f"toolchain.wit.text.{limit}", value)
    found = fault(read, {"a.wit": SHOP, "deps/b.wit": HEAD})
    assert re.search(f"wit/too-large: .* the limit of {value} {unit}", found)


def test_mangled_text_gives_a_world_or_a_placed_diagnostic(read):
    chance = random.Random(4)
    pieces = re.findall(r"[\w%-]+\s*|.\s*", SHOP)
    words = [at for at, piece in enumerate(pieces) if piece[0].isalpha()]
    outcomes = set()
    for _ in range(1500):
        mangled = list(pieces)
        # Swapping one word for another often still parses, and so reaches the resolver.
        among = chance.choice([words, words, range(len(pieces))])
        for _ in range(chance.choice([1, 1, 3])):
            mangled[chance.choice(among)] = chance.choice(["", *[pieces[chance.choice(among)]] * 5])
        try:
            world = read("".join(mangled[: chance.choice([None] * 9 + [chance.choice(among)])]))
            functions_json({**world.imports, **world.exports})
            outcomes.add("read")
        except Refused as refused:
            outcomes |= {found.code if found.place.line else "unplaced" for found in refused.diagnostics}
    assert outcomes >= {"read", "wit/syntax", "wit/unknown-name", "wit/unknown-package", "wit/duplicate"}
    assert "unplaced" not in outcomes
