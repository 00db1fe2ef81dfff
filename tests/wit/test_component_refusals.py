"""Files that are not components, or are damaged or too complex, get a diagnostic and nothing else."""

import random
import tracemalloc

import pytest
import wasmtime

from tests.wit.test_component import COMPONENTS, compiled, passed_on
from toolchain.base.diagnostics import Refused
from toolchain.wit.component import read_component
from toolchain.wit.exports import functions_json

HEADER = b"\0asm\x0d\0\1\0"
TEXT = "text-format: this is WebAssembly text, not a binary"


def leb(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + leb(number >> 7)


def section(id, body):
    return bytes([id]) + leb(len(body)) + body


def refused(content):
    with pytest.raises(Refused) as caught:
        read_component(content, "x.wasm")
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.place.file == "x.wasm"
    return f"{diagnostic.code.removeprefix('component/')}: {diagnostic.message}"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"", "truncated: the file is empty"),
        (b"\0as", "truncated: the file ends within its header"),
        (HEADER + b"\1\x10abc", "truncated: the file ends after 13 bytes, in the middle of a section"),
        (bytes(wasmtime.wat2wasm("(module)")), "core-module: this is a core module, not a component"),
        (b"(component)", TEXT),
        (b"\xef\xbb\xbf\r\n;; hello\r\n(component)", TEXT),
        ("(component)".encode("utf-16"), TEXT),
        (
            b"version https://git-lfs.github.com/spec/v1\n",
            "lfs-pointer: this is a Git LFS pointer, not the component that it stands for",
        ),
        (b"PK\3\4", "not-wasm: this is not WebAssembly: it does not start with `\\0asm`"),
        (
            b"\0asm\x0e\0\1\0",
            "unsupported: the binary format's version is `0e 00 01 00`; only `0d 00 01 00` is supported",
        ),
        (HEADER + b"\x20\0", "unsupported: unsupported section `0x20` at byte 8, so the exports are unknown"),
        (
            HEADER + section(8, b"\1\x7e"),
            "unsupported: unsupported canonical opcode `0x7e` at byte 11, so the exports are unknown",
        ),
        (
            HEADER + section(7, b"\1\x30"),
            "unsupported: unsupported type `0x30` at byte 11, so the exports are unknown",
        ),
    ],
)
def test_a_refusal_names_its_cause(content, expected):
    assert refused(content) == expected


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (HEADER + section(7, b"\xff\xff\xff\xff\x0f\x7f"), "an entry runs past the end of its section"),
        (HEADER + section(7, b"\1\x7f\x7f"), "a section goes on after its last entry"),
        (HEADER + section(7, b"\x80" * 9), "a number is too long"),
        (HEADER + section(7, b"\1\x70\0"), "there is no type 0"),
        (HEADER + section(7, b"\1\x6d\1\1\xff"), "a name is not UTF-8"),
        (compiled("(type u8) (type (own 0))"), "a handle's type is not a resource"),
        (compiled("(type (func)) (type (list 0))"), "type 0 is not a value type"),
        (compiled('(import "f" (func)) (import "f" (func))'), "the name `f` is given twice"),
        (compiled('(instance) (alias export 0 "f" (func))'), "an instance exports no function `f`"),
    ],
)
def test_damage_is_named(content, fault):
    message = refused(content)
    assert message.startswith("malformed: the component is damaged near byte ")
    assert message.endswith(fault)


def chain(form, levels, first="u8"):
    links = "".join(f"(type $t{n + 1} {form.replace('_', f'$t{n}')})" for n in range(levels))
    return compiled(passed_on(f'(type $t0 {first}) {links} (export "f" (func (result $t{levels})))'))


def nested(levels, uses):
    content = HEADER
    for _ in range(levels):
        content = HEADER + section(4, content) + section(5, leb(uses) + b"\0\0\0" * uses)
    return content


def instances(levels, names):
    links = (" ".join(f'(export "{name}" (instance {n}))' for name in names) for n in range(levels))
    return compiled(
        "(instance)" + "".join(f"(instance {x})" for x in links) + f'(export "i" (instance {levels}))'
    )


PARTS = "its functions, written out, have more than 1,000,000 parts"
LEVELS = "definitions nest more than 100 levels deep"
PAST_A_LIMIT = {
    "deep type": (chain("(list _)", 101), "a type nests more than 100 levels deep"),
    "doubling type": (chain("(tuple _ _)", 60), PARTS),
    "repeated long name": (chain("(tuple _ _)", 10, f'(enum "{"a" * 90_000}")'), PARTS),
    "deep instances": (instances(101, "a"), "instances nest more than 100 levels deep"),
    "doubling instances": (instances(60, "ab"), PARTS),
    "deep components": (nested(101, 1), LEVELS),
    "deep instance types": (HEADER + section(7, b"\1" + b"\x42\1\1" * 5000), LEVELS),
    "doubling components": (nested(60, 2), "reading its definitions takes more than 1,000,000 steps"),
}


@pytest.mark.parametrize("name", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(name):
    content, reason = PAST_A_LIMIT[name]
    assert refused(content) == f"too-complex: the component is too complex: {reason}"


def test_input_at_the_depth_limit_can_be_compared_and_printed():
    first, second = (read_component(chain('(record (field "a" _))', 100), "x.wasm") for _ in range(2))
    assert first == second
    assert str(functions_json(first.exports)).count("record") == 100
    assert read_component(nested(100, 1), "x.wasm").exports == {}


def test_a_core_module_is_skipped_without_a_copy():
    content = HEADER + section(4, HEADER + section(1, bytes(20_000_000))) + section(5, b"\1\0\0\0")
    tracemalloc.start()
    try:
        read_component(content, "x.wasm")
        assert tracemalloc.get_traced_memory()[1] < 1_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("seed", range(4))
def test_changed_bytes_give_a_world_or_a_diagnostic(seed):
    chance = random.Random(seed)
    originals = [compiled(body) for body in COMPONENTS.values() if body]
    codes = set()
    for _ in range(1000):
        content = bytearray(chance.choice(originals))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(HEADER), len(content))
            byte = chance.choice([chance.randrange(6), chance.randrange(256)])
            content[at : at + chance.choice([1, 1, 1, 1, 0, 3])] = [byte]
        try:
            functions_json(read_component(bytes(content), "x.wasm").exports)
        except Refused as refusal:
            codes.add(refusal.diagnostics[0].code)
    assert codes == {"component/malformed", "component/truncated", "component/unsupported"}
