"""The reader against the reference parser's own cases, and against real packages."""

import json
import re

import pytest

from toolchain.base.diagnostics import Refused
from toolchain.wit.exports import functions_json
from toolchain.wit.sources import load_world
from toolchain.wit.text.resolver import resolve
from toolchain.wit.text.sources import read_packages

pytestmark = pytest.mark.corpora

# The reference's words for a fault, and ours. The first row that matches counts.
REASONS = [
    (r"depends on itself|dependency cycle", r"wit/cycle"),
    (r"expected .*, found", r"wit/syntax: expected"),
    (r"feature not being activated", r"wit/gate: .* is left out"),
    (r"unreleased version", r"wit/gate: .* later than"),
    (
        r"conflicts with prior|more than once|duplicate (item|name|function|constr)|two different",
        r"wit/duplicate",
    ),
    (r"must be a resource", r"wit/wrong-kind: .* needs a resource"),
    (r"is defined as a", r"wit/wrong-kind: .* is a world"),
    (r"cannot use function", r"wit/wrong-kind: .* is a function"),
    (r"package '.*' not found", r"wit/unknown-package"),
    (r"does not exist|not found in|not defined in", r"wit/unknown-name|wit/wrong-kind: `\S+` is a"),
    (r"no import or export kebab-name", r"wit/unknown-name: .* plain name"),
    (r"empty (enum|variant)", r"wit/invalid-type: .* no cases"),
    (r"contains a `borrow", r"wit/invalid-type: .* returns a `borrow`"),
    (r"resource being constructed", r"wit/invalid-type: a constructor"),
    (r"incompatible ways", r"wit/world"),
    (r"no `package` header", r"wit/package: no file"),
    (r"does not match previous package", r"wit/package: this file declares"),
]
# These faults span two places, and we name the other one: the gate rather than its item, the link that
# closes a cycle, the later of two names, and the `use` that names a world.
OTHER_END = r"unreleased version|depends on itself|dependency cycle|prior type|an interface, not a world"


def cases(folder, suffix):
    for expected in sorted(folder.glob(f"*.wit.{suffix}")):
        source = expected.with_suffix("")
        yield source if source.exists() else source.with_suffix(""), expected.read_text(encoding="utf-8")


class Reference:
    """A `.wit.json` file, with its indices expanded into the JSON that `inspect` prints."""

    def __init__(self, text):
        self.data = json.loads(text)

    def id(self, item):
        name, at, version = self.data["packages"][item["package"]]["name"].partition("@")
        return f"{name}/{item['name']}{at}{version}"

    def resource(self, index):
        entry = self.data["types"][index]
        return entry["name"] if entry["kind"] == "resource" else self.resource(entry["kind"]["type"])

    def member(self, member):
        return {"name": member["name"]} | (
            {} if member["type"] is None else {"type": self.type(member["type"])}
        )

    def type(self, index):
        if not isinstance(index, int):
            return index
        [(kind, body)] = self.data["types"][index]["kind"].items()
        match kind:
            case "type":
                return self.type(body)
            case "handle":
                return {how: self.resource(resource) for how, resource in body.items()}
            case "list" | "option" | "stream" | "future":
                return {kind: self.type(body)}
            case "tuple":
                return {kind: [self.type(item) for item in body["types"]]}
            case "record" | "variant":
                return {kind: [self.member(each) for each in body["fields" if kind == "record" else "cases"]]}
            case "enum" | "flags":
                return {kind: [each["name"] for each in body["cases" if kind == "enum" else "flags"]]}
            case "result":
                return {kind: {side: self.type(item) for side, item in body.items() if item is not None}}
        raise AssertionError(kind)

    def function(self, function):
        params = [self.member(param) for param in function["params"]]
        return {"params": params, "result": self.type(function.get("result"))}

    def functions(self, interface):
        return {name: self.function(function) for name, function in interface["functions"].items()}

    def calls(self, items):
        calls = {}
        for key, item in items.items():
            if "function" in item:
                calls[key] = self.function(item["function"])
            elif "interface" in item:
                interface = self.data["interfaces"][item["interface"]["id"]]
                owner = self.id(interface) if re.fullmatch(r"interface-\d+", key) else key
                calls |= {f"{owner}#{name}": each for name, each in self.functions(interface).items()}
        return calls


def printed(signatures):
    return functions_json({name: signature.function for name, signature in signatures})


def test_every_valid_case_gives_the_types_of_the_reference(corpora):
    found = list(cases(corpora / "wit/parser/ok", "json"))
    assert len(found) >= 46
    for source, text in found:
        reference = Reference(text)
        own, dependencies = read_packages(source, (), strict=False)
        packages = resolve([*own, *dependencies], ["active"]).values()
        assert {
            scope.id: printed(scope.functions.items())
            for package in packages
            for scope in package.scopes.values()
            if scope.on and scope.block.kind == "interface"
        } == {reference.id(i): reference.functions(i) for i in reference.data["interfaces"] if i["name"]}, (
            source
        )
        worlds = {world.scope.id for package in packages for world in package.worlds.values()}
        assert worlds == {reference.id(world) for world in reference.data["worlds"]}, source
        for expected in reference.data["worlds"]:
            world = load_world(source, reference.id(expected), ["active"], strict=False)
            assert functions_json(world.exports) == reference.calls(expected["exports"]), source
            assert functions_json(world.imports) == reference.calls(expected["imports"]), source
        load_world(source, features=["active"], strict=False)


def test_every_invalid_case_is_refused_for_the_reason_of_the_reference(corpora):
    folder = corpora / "wit/parser/fail"
    found = list(cases(folder, "result"))
    assert len(found) >= 98
    for source, text in found:
        with pytest.raises(Refused) as refused:
            load_world(source, features=["active"], strict=False)
        [fault] = refused.value.diagnostics
        reason = next((ours for theirs, ours in REASONS if re.search(theirs, text)), None)
        assert reason, text
        assert re.match(reason, f"{fault.code}: {fault.message}"), (fault, text)
        file = fault.place.file.removeprefix(folder.as_posix())
        assert file.startswith(f"/{source.name}")
        assert fault.place.line >= 1
        if ".wit:" in text:
            assert (f"{file}:" if re.search(OTHER_END, text) else f"{file}:{fault.place.line}:") in text, (
                fault
            )


@pytest.mark.parametrize(
    ("folder", "world", "call", "params", "imported"),
    [
        (
            "wasi-p2",
            "wasi:http/proxy",
            "wasi:http/incoming-handler@0.2.12#handle",
            [{"own": "incoming-request"}, {"own": "response-outparam"}],
            "wasi:io/poll@0.2.12#[method]pollable.block",
        ),
        (
            "wasi-p3",
            "wasi:http/service",
            "wasi:http/handler@0.3.0#handle",
            [{"own": "request"}],
            "wasi:http/types@0.3.0#[constructor]fields",
        ),
    ],
)
def test_wasi_loads(corpora, folder, world, call, params, imported):
    chosen = load_world(corpora / "wit/real" / folder, world)
    assert {
        name: [p["type"] for p in each["params"]] for name, each in functions_json(chosen.exports).items()
    } == {call: params}
    assert imported in chosen.imports
    assert call in load_world(corpora / "wit/real" / folder).exports
