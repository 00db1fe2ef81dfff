"""How the functions that a component exports and imports have changed, and how much each change matters."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from toolchain.base.diagnostics import listed
from toolchain.formats import jsontext
from toolchain.surface.calls import function_text
from toolchain.surface.changes import Change, Level, are_swapped
from toolchain.wit.exports import CallName, Function, World
from toolchain.wit.types import Type, type_json


def export_changes(old: World, new: World, renders: Collection[str], at: str) -> Iterator[Change]:
    """Compare the exports. The typed `renders` follow their surfaces, whose changes are judged already."""
    served = {call: new.exported.find(call) for call in sorted(old.exports)}
    for call, successor in served.items():
        if successor is None:
            yield Change("diff/export-removed", "breaking", f"{at}/exports/{call}", "the export was removed")
        elif call not in renders and old.exports[call] != new.exports[successor]:
            subject = f"{at}/exports/{call}"
            yield _function_change("diff/export-changed", old.exports[call], new.exports[successor], subject)
    for call in sorted(new.exports.keys() - served.values()):
        yield Change("diff/export-added", "safe", f"{at}/exports/{call}", "the export was added")


def import_changes(old: World, new: World, at: str) -> Iterator[Change]:
    """Compare the imports. An interface is one change, since one from WASI has dozens of functions.

    A new import only warns, because the host may well provide it. One with other types breaks, because
    a host that served the old types cannot serve the new ones under the same name.
    """
    earlier = {call: old.imported.find(call) for call in sorted(new.imports)}
    kept = {call: before for call, before in earlier.items() if before}
    for interface, names in _by_interface(earlier.keys() - kept.keys()):
        message = f"the host must now provide {names}"
        yield Change("diff/import-added", "warning", f"{at}/imports/{interface}", message)
    for interface, names in _by_interface(old.imports.keys() - kept.values()):
        message = f"it no longer needs {names}"
        yield Change("diff/import-removed", "safe", f"{at}/imports/{interface}", message)
    moves = {_interface(call): _interface(before) for call, before in kept.items() if call != before}
    for interface, before in moves.items():
        message = f"it was `{before}`, and some hosts compare versions as text"
        yield Change("diff/import-changed", "warning", f"{at}/imports/{interface}", message)
    for call, before in kept.items():
        if old.imports[before] != new.imports[call]:
            subject = f"{at}/imports/{call}"
            yield _function_change("diff/import-changed", old.imports[before], new.imports[call], subject)


def _interface(call: str) -> str:
    """The interface of a call, with its version. A function outside any interface stands for itself."""
    return call.rpartition("#")[0] or call


def _by_interface(calls: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each interface among the calls, with the names of its functions as text."""
    functions = defaultdict(list)
    for call in sorted(calls):
        functions[_interface(call)].append(CallName.of(call).function)
    return ((interface, listed(names)) for interface, names in functions.items())


def _function_change(code: str, old: Function, new: Function, at: str) -> Change:
    """Describe how two functions differ. Only a parameter's new name is harmless."""

    def shape(function: Function) -> object:
        return [type for _, type in function.params], function.result, function.is_async

    def in_full(type: Type) -> str:
        return jsontext.inline(type_json(type))

    is_swapped = are_swapped(list(dict(old.params)), list(dict(new.params)))
    level: Level = "breaking" if is_swapped or shape(old) != shape(new) else "safe"
    before = function_text(old)
    after = function_text(new)
    # Types are abbreviated, so two different signatures can read the same.
    if before == after:
        before = function_text(old, in_full)
        after = function_text(new, in_full)
    return Change(code, level, at, f"it was `{before}`, and is now `{after}`")
