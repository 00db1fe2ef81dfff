"""`planish check` beside itself on a tenth of the input, for each direction in which a project can grow."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.timing import Comparison, peak_megabytes, process
from toolchain.base import files


class Input(NamedTuple):
    sections: list[dict[str, Any]]
    intents: dict[str, Any] | None = None
    cases: tuple[dict[str, Any], ...] = ()
    """With none, the surface gets the first case that Planish makes up."""
    ids: tuple[str, ...] = ("app.main",)
    """One surface for each. An id's first part names its model."""
    has_bundles: bool = False
    """Whether each surface is in a bundle of its own, with its own world in one package of WIT."""


def comparisons(scratch: Path) -> Iterator[Comparison]:
    for number, (what, (size, make)) in enumerate(DIRECTIONS.items()):
        large = _project(scratch / f"{number}-large", make(10 * size))
        small = _project(scratch / f"{number}-small", make(size))
        memory = " and ".join(str(peak_megabytes(["planish", "check"], folder)) for folder in (large, small))
        tenth = {"a tenth": process("planish", "check", cwd=small)}
        job = f"`check`, {10 * size:,} {what}, {memory} MB"
        yield Comparison(job, process("planish", "check", cwd=large), tenth, 1 / 12, rounds=3)


def _project(folder: Path, given: Input) -> Path:
    files.write(folder / "planish.toml", b"" if given.has_bundles else b"bundles = false\n")
    if given.has_bundles:
        _write_bundles(folder, given.ids)
    paths = [f"surfaces/{id}.surface.json" for id in given.ids]
    for id, path in zip(given.ids, paths, strict=True):
        surface = {"version": 2, "id": id, "title": "Title", "sections": given.sections}
        files.write(folder / path, json.dumps(surface | {"intents": given.intents or {}}).encode())
        for number, data in enumerate(given.cases):
            files.write(folder / f"goldens/{id}/{number}.data.json", json.dumps(data).encode())
    process("planish", "adopt", *paths, cwd=folder)()
    return folder


def _write_bundles(folder: Path, ids: tuple[str, ...]) -> None:
    wit = "package a:b;\n"
    for n, id in enumerate(ids):
        wit += f"interface i{n} {{ run: func(text: string); }}\nworld w{n} {{ export i{n}; }}\n"
        recipe = (
            f'id = "b{n}"\nversion = "0.1.0"\nresource = [{{ path = "entry" }}]\n[[component]]\nid = "a"\n'
            f'driver = "own"\nentry = "entry"\nwit = "../../all.wit"\nworld = "w{n}"\nviews = ["{id}"]\n'
        )
        files.write(folder / f"bundles/b{n}/bundle.toml", recipe.encode())
    files.write(folder / "all.wit", wit.encode())


def _section(fields: int, type: Any = "string", **more: Any) -> dict[str, Any]:
    return {"name": "main", "fields": [{"name": f"f{n}", "type": type} for n in range(fields)], **more}


def _surfaces(count: int) -> Input:
    return Input([_section(8)], ids=tuple(f"app.s{n}" for n in range(count)))


def _models(count: int) -> Input:
    return Input([_section(8)], ids=tuple(f"app{n}.main" for n in range(count)))


def _bundles(count: int) -> Input:
    return _surfaces(count)._replace(has_bundles=True)


def _fields(count: int) -> Input:
    return Input([_section(count)])


def _intents(count: int) -> Input:
    """Each binds a field of its own."""
    intents = {
        f"i{n}": {"label": "Go", "call": "a:b/c#d", "context": [{"name": f"f{n}", "type": "string"}]}
        for n in range(count)
    }
    return Input([_section(count, collection=True, intents=list(intents))], intents)


def _enum_cases(count: int) -> Input:
    """Each is in a row."""
    names = [f"c{n}" for n in range(count)]
    rows = [{"f0": name} for name in names]
    return Input([_section(1, {"enum": names}, collection=True)], cases=({"main": rows},))


def _cases(count: int) -> Input:
    return Input([_section(1)], cases=tuple({"main": {"f0": str(n)}} for n in range(count)))


def _rows(count: int) -> Input:
    rows = [{f"f{field}": str(n) for field in range(5)} for n in range(count)]
    return Input([_section(5, collection=True)], cases=({"main": rows},))


def _levels(count: int) -> Input:
    type: Any = "string"
    for _ in range(count):
        type = {"record": [{"name": "inner", "type": type}]}
    return Input([_section(200, type)])


def _characters(count: int) -> Input:
    line = "- *a* & b\n"
    return Input([_section(1)], cases=({"main": {"f0": line * (count // len(line))}},))


# Each with the smaller of its two sizes.
DIRECTIONS: dict[str, tuple[int, Callable[[int], Input]]] = {
    "surfaces in one model": (100, _surfaces),
    "models": (100, _models),
    "bundles that share a package of WIT": (50, _bundles),
    "fields": (1000, _fields),
    "intents": (500, _intents),
    "cases of an enum": (1000, _enum_cases),
    "cases of a surface": (200, _cases),
    "rows": (1000, _rows),
    "levels of nesting in types": (3, _levels),
    "characters of text": (200_000, _characters),
}
